import { andThen, type Awaitable } from "../../core/base/awaitable";
import { isPerMember, isPerThread } from "../../core/schemas/provider";
import { readTenantSetup, type Provider, type TenantSetup } from "../../providers/tenant-setup";
import { topics } from "../../store/changes";
import type { Failure } from "../../store/generated/client";
import type { Keys } from "../../store/keys";
import type { Services } from "../../store/services";
import { HeldConnection } from "./held-connection";
import {
  isTenantWide,
  type DiscoveryKey,
  type Scope,
  type ScopedOverlay,
  type ScopedProvider,
} from "./scope";
import { loadScopeRows, type ScopeRows } from "./scope-rows";

export type { ScopeRows };

/** What is stored for one owner and thread, by provider id. */
interface Records {
  readonly connections: ReadonlyMap<string, HeldConnection>;
  readonly overlays: ReadonlyMap<string, ScopedOverlay>;
  /** Those without a thread. For a tenant-wide provider, they hold in every thread. */
  readonly threadless: ReadonlyMap<string, ScopedOverlay>;
  /** By provider id and thread. */
  readonly failures: ReadonlyMap<string, Failure>;
  readonly hasOtherThreads: boolean;
}

const ROW_BYTES = 1200;

function overlaysIn(overlays: readonly ScopedOverlay[], thread: string): Map<string, ScopedOverlay> {
  return new Map(overlays.filter((row) => row.thread === thread).map((row) => [row.providerId, row]));
}

export function recordsOf(keys: Keys, rows: ScopeRows, thread = ""): Records {
  const { connections, overlays, failures, hasOtherThreads = true } = rows;
  return {
    hasOtherThreads,
    connections: new Map(connections.map((row) => [row.providerId, new HeldConnection(keys, row)])),
    overlays: overlaysIn(overlays, thread),
    threadless: overlaysIn(overlays, ""),
    failures: new Map(failures.map((row) => [`${row.providerId}:${row.thread}`, row])),
  };
}

function readRecords(
  { store, cache }: Services,
  tenantId: string,
  ownerId: string,
  thread: string,
): Records | Promise<Records> {
  return cache.read({ kind: "records", tenantId, id: `${ownerId}:${thread}` }, async () => {
    const rows = await loadScopeRows(store, tenantId, { ownerId, thread });
    const { connections, overlays, failures } = rows;
    const value = recordsOf(store.keys, rows, thread);
    const secretBytes = connections.reduce(
      (sum, row) => sum + 2 * row.secrets.length + 3 * (row.oauth?.sealed.length ?? 0),
      0,
    );
    const boundBytes = 2 * overlays.flatMap(({ eraBound }) => eraBound).join().length;
    return {
      value,
      bytes:
        ROW_BYTES * (1 + connections.length + overlays.length + failures.length) + secretBytes + boundBytes,
      topics: [
        topics.besidePolicy(tenantId),
        topics.owner(ownerId),
        ...["", thread].map((name) => topics.thread(ownerId, name)),
      ],
    };
  });
}

/** All that is known for one scope at one moment. */
export class ScopeState {
  constructor(
    readonly scope: Scope,
    readonly setup: TenantSetup,
    private readonly own: Records,
    private readonly tenantWide: Records,
    /** The change tick from before it was read. */
    readonly readAt: number,
  ) {}

  /** Whether the member has an overlay in another thread. A discovery that can be copied outdates this. */
  get hasOtherThreads(): boolean {
    return this.own.hasOtherThreads;
  }

  /** The thread that this scope's connection to a provider is bound to, if it is. */
  boundThreadOf(providerId: string): string {
    return this.own.connections.get(providerId)?.row.thread ?? "";
  }

  scopedProviderOf(provider: Provider): ScopedProvider {
    const { scope } = this;
    const { auth } = provider.definition;
    const isShared = isTenantWide(provider);
    const memberId = isShared && !this.#hasOwnList(provider) ? null : scope.member.id;
    const records = memberId ? this.own : this.tenantWide;
    const connection = isPerMember(auth.type) ? records.connections.get(provider.id) : undefined;
    const connectionId = connection?.row.id ?? null;
    const stored = (isShared ? records.threadless : records.overlays).get(provider.id);
    const obtained = stored?.connectionId === connectionId ? stored : undefined;
    const credential = connection
      ? connection.credentialFor(provider, obtained !== undefined)
      : provider.commonCredential;

    const key: DiscoveryKey = {
      tenantId: scope.tenant.id,
      ownerId: memberId ?? scope.tenant.id,
      memberId,
      providerId: provider.id,
      connectionId,
      thread: isPerThread(provider.definition) ? scope.thread : (connection?.row.thread ?? ""),
    };
    const overlay = credential && obtained;
    const failed =
      records.failures.size > 0 ? records.failures.get(`${provider.id}:${key.thread}`) : undefined;
    const failure = credential && failed?.connectionId === connectionId ? failed : undefined;
    return { scope, provider, credential, key, overlay, failure };
  }

  /** Whether the member's session with a tenant-wide provider has come to list something else. */
  #hasOwnList({ id }: Provider): boolean {
    const { threadless, failures } = this.own;
    return threadless.has(id) || (failures.size > 0 && failures.has(`${id}:`));
  }
}

/** Reads nothing from the database while nothing in this scope has changed. */
export function readScopeState(services: Services, scope: Scope): Awaitable<ScopeState> {
  const readAt = services.store.changes.tick;
  const tenantId = scope.tenant.id;
  return andThen(readTenantSetup(services, tenantId), (setup) =>
    andThen(readRecords(services, tenantId, scope.member.id, scope.thread), (own) =>
      andThen(
        readRecords(services, tenantId, tenantId, ""),
        (tenantWide) => new ScopeState(scope, setup, own, tenantWide, readAt),
      ),
    ),
  );
}
