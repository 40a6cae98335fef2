import { LRUCache } from "lru-cache";
import type { Changes, Topic } from "./changes";
import { stagger } from "./stagger";

/** Names a value that belongs to one tenant. `id` holds every other input of the value. */
export interface TenantKey {
  readonly kind:
    | "setup"
    | "provider-counts"
    | "profile-skills"
    | "records"
    | "personal"
    | "personal-rows"
    | "nothing-waiting"
    | "marks"
    | "own-profiles"
    | "rules"
    | "catalog"
    | "digests"
    | "toolset"
    | "pinned-toolset"
    | "tool-names"
    | "flags"
    | "decisions"
    | "listing"
    | "evidence"
    | "view-lists"
    | "view-summary"
    | "search-listing"
    | "search-index"
    | "content"
    | "pinned-content"
    | "content-listing"
    | "session"
    | "session-notes"
    | "projection";
  readonly tenantId: string;
  readonly id: string;
}

/** The only keys with no tenant: a token or a cookie says which it is, and only its holder can give its hash as `id`. */
interface CredentialKey {
  readonly kind: "token" | "cookie";
  readonly tenantId: null;
  readonly id: string;
}

export type CacheKey = TenantKey | CredentialKey;

export interface Loaded<Value> {
  readonly value: Value;
  /** An estimate of the memory that it holds. Zero keeps it out of the cache. */
  readonly bytes: number;
  /** A change to any of these outdates it. With none, the key alone decides the value. */
  readonly topics: readonly Topic[];
}

interface Entry extends Loaded<unknown> {
  readonly key: CacheKey;
  currentAt: number;
  /** How many entries had been added when it was last moved to the front. */
  usedAt: number;
}

interface Loading {
  readonly startedAt: number;
  /** A crowd that waits for one value must not all go on at once. */
  readonly join: () => Promise<unknown>;
}

const ENTRY_OVERHEAD_BYTES = 400;

function mapAt<Outer, Inner, Value>(maps: Map<Outer, Map<Inner, Value>>, key: Outer): Map<Inner, Value> {
  let map = maps.get(key);
  if (!map) maps.set(key, (map = new Map<Inner, Value>()));
  return map;
}

/** The one bounded cache of the database. The least recently used entry goes first, whatever its kind. */
export class Cache {
  /** By kind, tenant and id. Joining the three into one string would cost every call more than these look-ups. */
  readonly #index = new Map<CacheKey["kind"], Map<CacheKey["tenantId"], Map<string, Entry>>>();
  readonly #entries: LRUCache<Entry, Entry>;
  readonly #loading = new Map<string, Loading>();
  #added = 0;

  constructor(
    private readonly changes: Changes,
    maxBytes: number,
  ) {
    this.#entries = new LRUCache<Entry, Entry>({
      maxSize: maxBytes,
      sizeCalculation: ({ bytes, key }) => Math.ceil(bytes) + key.id.length + ENTRY_OVERHEAD_BYTES,
      dispose: ({ key }) => this.#byId(key).delete(key.id),
    });
  }

  get size(): number {
    return this.#entries.calculatedSize;
  }

  /** Concurrent misses share one load, unless what it depends on has changed since that load began. */
  read<Value>(key: CacheKey, load: () => Promise<Loaded<Value>>): Value | Promise<Value> {
    const entry = this.#get(key);
    if (entry && this.#isCurrent(entry)) return entry.value as Value;

    const name = [key.kind, key.tenantId, key.id].join(":");
    const askedAt = this.changes.tick;
    const running = this.#loading.get(name);
    if (!running) return this.#load(name, key, load);
    if (running.startedAt === askedAt) return running.join() as Promise<Value>;

    // Only its end shows whether the change concerns it. On a busy server, most do not.
    const lookAgain = (): Value | Promise<Value> => {
      const loaded = this.#get(key);
      if (loaded && this.#isCurrent(loaded)) return loaded.value as Value;
      const next = this.#loading.get(name);
      return next && next.startedAt >= askedAt
        ? (next.join() as Promise<Value>)
        : this.#load(name, key, load);
    };
    return running.join().then(lookAgain, lookAgain);
  }

  /** What `remember` has kept under this key, if it is still there. */
  recall(key: TenantKey): unknown {
    return this.#get(key)?.value;
  }

  /** For a value that its key alone decides. That there is none is not remembered. */
  remember<Value>(key: TenantKey, bytes: number, compute: () => Value): Value {
    const entry = this.#get(key);
    if (entry) return entry.value as Value;
    const value = compute();
    if (value !== undefined) this.#set({ key, value, bytes, topics: [], currentAt: 0, usedAt: 0 });
    return value;
  }

  #load<Value>(name: string, key: CacheKey, load: () => Promise<Loaded<Value>>): Promise<Value> {
    const startedAt = this.changes.tick;
    const value = load()
      .then((loaded) => {
        const fresh: Entry = {
          key,
          value: loaded.value,
          bytes: loaded.bytes,
          topics: loaded.topics,
          currentAt: startedAt,
          usedAt: 0,
        };
        if (loaded.bytes > 0 && this.#isCurrent(fresh)) this.#set(fresh);
        return loaded.value;
      })
      .finally(() => {
        if (this.#loading.get(name) === loading) this.#loading.delete(name);
      });
    const loading: Loading = { startedAt, join: stagger(value) };
    this.#loading.set(name, loading);
    return value;
  }

  #byId({ kind, tenantId }: CacheKey): Map<string, Entry> {
    return mapAt(mapAt(this.#index, kind), tenantId);
  }

  #get(key: CacheKey): Entry | undefined {
    const entry = this.#byId(key).get(key.id);
    // Only an addition drops anything, so the order of uses between two additions is not worth keeping.
    if (!entry || entry.usedAt === this.#added) return entry;
    entry.usedAt = this.#added;
    return this.#entries.get(entry);
  }

  #set(entry: Entry): void {
    const replaced = this.#get(entry.key);
    if (replaced) this.#entries.delete(replaced);
    this.#entries.set(entry, entry);
    this.#added += 1;
    // One that is larger than the cache is not taken.
    if (this.#entries.has(entry)) this.#byId(entry.key).set(entry.key.id, entry);
  }

  #isCurrent(entry: Entry): boolean {
    if (entry.topics.length > 0 && this.changes.changedSince(entry.currentAt, entry.topics)) return false;
    entry.currentAt = this.changes.tick;
    return true;
  }
}
