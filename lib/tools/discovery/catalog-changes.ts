// The history of what each provider listed for each owner, so that a missing tool has a cause and a time.
import { forEachYielding } from "../../core/base/steps";
import { digestOf, toolsPartOf, type StoredCatalog } from "../../core/catalog/catalog";
import { nameOfEntry } from "../../core/catalog/names";
import type { Cache } from "../../store/cache";
import type { CatalogChange } from "../../store/generated/client";
import { newId } from "../../store/ids";
import type { Db, Write } from "../../store/store";
import { keepCatalog } from "./catalogs";
import { given, rowsOf } from "./owner-writes";
import type { ScopedProvider } from "./scope";

export interface Difference {
  readonly added: readonly string[];
  readonly removed: readonly string[];
  readonly redefined: readonly string[];
  /** What had been changed on our side since the list before. */
  readonly after?: "new_key" | "new_setup" | undefined;
}

interface Listed {
  readonly scoped: ScopedProvider;
  readonly catalog: StoredCatalog;
}

/** `tools` is null where the list that has come has the same. */
type Newest = Pick<CatalogChange, "id" | "connectionId" | "epoch" | "tools">;
export type NewestChanges = ReadonlyMap<ScopedProvider, Newest | undefined>;

type Seen = Pick<CatalogChange, "toolsHash" | "connectionId" | "epoch">;

/** A digest of each definition, by the tool's name. */
type Digests = Map<string, string>;

export const HISTORY_DAYS = 30;

const MAX_CHANGES = 20;
const MAX_TOOLS = 4096;
const DIGEST_LENGTH = 8;
const NO_DIFFERENCE: Difference = { added: [], removed: [], redefined: [] };

export function differenceIn({ difference }: CatalogChange): Difference {
  return JSON.parse(difference) as Difference;
}

/** Empty for all but the newest change. */
export function digestsIn({ tools }: Pick<CatalogChange, "tools">): Digests {
  return new Map(JSON.parse(tools ?? "[]") as [string, string][]);
}

/** The text for a change's `tools`. Call it before the transaction, which would hold the embedded store meanwhile. */
export function readDigests(
  cache: Cache,
  tenantId: string,
  catalog: StoredCatalog,
): string | Promise<string> {
  return cache.read({ kind: "digests", tenantId, id: toolsPartOf(catalog.hash) }, async () => {
    const digests: Digests = new Map();
    await forEachYielding(keepCatalog(cache, tenantId, catalog).tools.slice(0, MAX_TOOLS), (json) => {
      const name = nameOfEntry(json);
      if (name !== undefined && !digests.has(name)) digests.set(name, digestOf(json).slice(0, DIGEST_LENGTH));
    });
    const value = JSON.stringify([...digests]);
    return { value, bytes: 2 * value.length, topics: [] };
  });
}

/** The members of a batch mostly have the same list, and had the same one before. */
function parsingOnce(): (tools: string) => Digests {
  const parsed = new Map<string, Digests>();
  return (tools) => {
    const digests = parsed.get(tools) ?? digestsIn({ tools });
    parsed.set(tools, digests);
    return digests;
  };
}

function differenceSince(
  earlier: Newest,
  before: Digests,
  now: Digests,
  { key, provider }: ScopedProvider,
): Difference {
  const names = [...now.keys()];
  const newSetup = earlier.epoch === provider.epoch ? undefined : "new_setup";
  const newKey = earlier.connectionId === key.connectionId ? undefined : "new_key";
  return {
    added: names.filter((name) => !before.has(name)),
    removed: [...before.keys()].filter((name) => !now.has(name)),
    redefined: names.filter((name) => before.has(name) && before.get(name) !== now.get(name)),
    after: newSetup ?? newKey,
  };
}

/** A place whose thread is null stands for all of the owner's threads together. */
async function keepNewest(db: Db, places: readonly object[], count: number): Promise<void> {
  if (places.length === 0) return;
  await db.$executeRaw`
    DELETE FROM "CatalogChange" WHERE id = ANY(ARRAY(
      SELECT surplus.id FROM ${given(places)}, LATERAL (
        SELECT id FROM "CatalogChange" stored
        WHERE stored."ownerId" = given."ownerId" AND stored."providerId" = given."providerId"
          AND COALESCE(stored.thread = given.thread, stored.thread <> '')
        ORDER BY "confirmedAt" DESC, id DESC OFFSET ${count}
      ) surplus
    ))`;
}

/** It only reads, so call it before the transaction's first write, from which on the embedded store is held. */
export async function readNewestChanges(db: Db, listings: readonly Listed[]): Promise<NewestChanges> {
  if (listings.length === 0) return new Map();
  const rows = listings.map(({ scoped: { key }, catalog }, place) => ({
    ownerId: key.ownerId,
    providerId: key.providerId,
    thread: key.thread,
    place,
    toolsHash: toolsPartOf(catalog.hash),
  }));
  const found = await db.$queryRaw<({ place: number } & Newest)[]>`
    SELECT place, stored.id, stored."connectionId", epoch,
      CASE WHEN stored."toolsHash" <> given."toolsHash" THEN tools END AS tools
    FROM ${given(rows, "place int", `"toolsHash" text`)}
    JOIN "CatalogChange" stored USING ("ownerId", thread, "providerId") WHERE tools IS NOT NULL`;
  const byPlace = new Map(found.map((row) => [row.place, row]));
  return new Map(listings.map(({ scoped }, place) => [scoped, byPlace.get(place)]));
}

async function confirm({ db, now }: Write, unchanged: readonly (Seen & { id: string })[]): Promise<void> {
  if (unchanged.length === 0) return;
  await db.$executeRaw`
    UPDATE "CatalogChange" stored
    SET "confirmedAt" = ${now}, "connectionId" = given."connectionId", epoch = given.epoch,
      "toolsHash" = given."toolsHash"
    FROM ${given(unchanged, "id uuid", "epoch int", `"toolsHash" text`)} WHERE stored.id = given.id`;
}

/** No two may be of the same owner and provider. One statement while the lists stay as they were. */
export async function noteListings(
  write: Write,
  listings: readonly (Listed & { readonly digests: string })[],
  newest: NewestChanges,
  maxThreads: number,
): Promise<void> {
  const { db, now } = write;
  const unchanged: (Seen & { id: string })[] = [];
  const added: CatalogChange[] = [];
  const outdated: Pick<CatalogChange, "id" | "ownerId" | "providerId" | "thread">[] = [];
  const parse = parsingOnce();
  for (const { scoped, catalog, digests: tools } of listings) {
    const { ownerId, memberId, providerId, thread, connectionId } = scoped.key;
    const seen = { toolsHash: toolsPartOf(catalog.hash), connectionId, epoch: scoped.provider.epoch };
    const earlier = newest.get(scoped);
    const difference = earlier?.tools
      ? differenceSince(earlier, parse(earlier.tools), parse(tools), scoped)
      : NO_DIFFERENCE;
    // A list that is only in another order, or has other instructions, is no change of tools.
    if (earlier && difference.added.length + difference.removed.length + difference.redefined.length === 0) {
      unchanged.push({ id: earlier.id, ...seen });
      continue;
    }
    const texts = { difference: JSON.stringify(difference), tools };
    added.push({
      id: newId(),
      ownerId,
      memberId,
      providerId,
      thread,
      at: now,
      confirmedAt: now,
      ...seen,
      ...texts,
    });
    if (earlier) outdated.push({ id: earlier.id, ownerId, providerId, thread });
  }
  await confirm(write, unchanged);
  if (added.length === 0) return;

  const ids = outdated.map(({ id }) => id);
  if (ids.length > 0)
    await db.catalogChange.updateMany({ where: { id: { in: ids } }, data: { tools: null } });
  await db.$executeRaw`INSERT INTO "CatalogChange" ${rowsOf("CatalogChange", added)}`;
  await keepNewest(db, outdated, MAX_CHANGES);
  const inThreads = added.filter(({ thread }) => thread !== "");
  const owners = inThreads.map(({ ownerId, providerId }) => ({ ownerId, providerId }));
  await keepNewest(db, owners, maxThreads + MAX_CHANGES);
}
