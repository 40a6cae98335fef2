// The history of what each provider listed for each owner, so that a missing tool has a cause and a time.
import { forEachYielding } from "../../core/base/steps";
import { digestOf, toolsPartOf, type StoredCatalog } from "../../core/catalog/catalog";
import { nameOfEntry } from "../../core/catalog/names";
import type { Cache } from "../../store/cache";
import { Prisma, type CatalogChange } from "../../store/generated/client";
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
  /** From `readDigests`. */
  readonly digests: string;
}

/** A digest of each definition, by the tool's name. */
type Digests = Map<string, string>;

export const HISTORY_DAYS = 30;

const MAX_CHANGES = 20;
const MAX_TOOLS = 4096;
const DIGEST_LENGTH = 8;
const NO_DIFFERENCE: Difference = { added: [], removed: [], redefined: [] };
const IS_NEWEST = Prisma.raw(`
  stored."ownerId" = listed."ownerId" AND stored.thread = listed.thread AND stored."providerId" = listed."providerId"
  AND stored.tools IS NOT NULL`);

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

function differenceSince(
  earlier: CatalogChange,
  now: Digests,
  { key, provider }: ScopedProvider,
): Difference {
  const before = digestsIn(earlier);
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

/** One statement while the lists stay as they were. Returns those that have changed, with the newest change of each. */
async function confirmUnchanged(
  { db, now }: Write,
  listings: readonly Listed[],
): Promise<[Listed, CatalogChange | undefined][]> {
  const rows = listings.map(({ scoped: { key, provider }, catalog }, place) => ({
    ...key,
    place,
    epoch: provider.epoch,
    toolsHash: toolsPartOf(catalog.hash),
  }));
  const changed = await db.$queryRaw<({ place: number } & (CatalogChange | { id: null }))[]>`
    WITH listed AS (SELECT * FROM ${given(rows, "place int", "epoch int", `"toolsHash" text`)}),
    confirmed AS (
      UPDATE "CatalogChange" stored
      SET "confirmedAt" = ${now}, "connectionId" = listed."connectionId", epoch = listed.epoch
      FROM listed WHERE ${IS_NEWEST} AND stored."toolsHash" = listed."toolsHash"
      RETURNING place
    )
    SELECT place, stored.* FROM listed LEFT JOIN "CatalogChange" stored ON ${IS_NEWEST}
    WHERE place NOT IN (SELECT place FROM confirmed)`;
  const byPlace = new Map(changed.map((row) => [row.place, row.id === null ? undefined : row]));
  return listings.flatMap((listing, place) => (byPlace.has(place) ? [[listing, byPlace.get(place)]] : []));
}

/** No two may be of the same owner and provider. */
export async function noteListings(
  write: Write,
  listings: readonly Listed[],
  maxThreads: number,
): Promise<void> {
  const { db, now } = write;
  const added: CatalogChange[] = [];
  const outdated: CatalogChange[] = [];
  for (const [{ scoped, catalog, digests: tools }, earlier] of await confirmUnchanged(write, listings)) {
    const { ownerId, memberId, providerId, thread, connectionId } = scoped.key;
    const toolsHash = toolsPartOf(catalog.hash);
    const seen = { toolsHash, confirmedAt: now, connectionId, epoch: scoped.provider.epoch };
    const difference = earlier ? differenceSince(earlier, digestsIn({ tools }), scoped) : NO_DIFFERENCE;
    // A list that is only in another order, or has other instructions, is no change of tools.
    if (earlier && difference.added.length + difference.removed.length + difference.redefined.length === 0) {
      await db.catalogChange.updateMany({ where: { id: earlier.id }, data: seen });
      continue;
    }
    const texts = { difference: JSON.stringify(difference), tools };
    added.push({ id: newId(), ownerId, memberId, providerId, thread, at: now, ...seen, ...texts });
    if (earlier) outdated.push(earlier);
  }
  if (added.length === 0) return;

  const ids = outdated.map(({ id }) => id);
  if (ids.length > 0)
    await db.catalogChange.updateMany({ where: { id: { in: ids } }, data: { tools: null } });
  await db.$executeRaw`INSERT INTO "CatalogChange" ${rowsOf("CatalogChange", added)}`;
  const places = outdated.map(({ ownerId, providerId, thread }) => ({ ownerId, providerId, thread }));
  await keepNewest(db, places, MAX_CHANGES);
  const inThreads = added.filter(({ thread }) => thread !== "");
  const owners = inThreads.map(({ ownerId, providerId }) => ({ ownerId, providerId }));
  await keepNewest(db, owners, maxThreads + MAX_CHANGES);
}
