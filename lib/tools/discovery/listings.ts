// Stores the lists of a batch of discoveries as overlays.
import type { StoredCatalog } from "../../core/catalog/catalog";
import { isPerThread } from "../../core/schemas/provider";
import { topics } from "../../store/changes";
import type { Overlay } from "../../store/generated/client";
import { newId } from "../../store/ids";
import type { Db, Write } from "../../store/store";
import { storeCatalogs } from "./catalogs";
import { given, OF_GIVEN_KEY, rowsOf } from "./owner-writes";
import type { ScopedProvider } from "./scope";

export interface Listing {
  readonly scoped: ScopedProvider;
  readonly startedAt: Date;
  /** Those that wait for it. Other threads that share it have their overlays updated. */
  readonly threads: readonly string[];
  readonly catalog: StoredCatalog;
  readonly digests: string;
  readonly found: Pick<Overlay, "sources" | "eraBound" | "retryAt" | "attempts">;
}

/** Leaves out those for a thread that another connection has taken over. */
export async function stillServed(db: Db, overlays: readonly Overlay[]): Promise<readonly Overlay[]> {
  const atRisk = overlays.filter(({ connectionId, thread }) => connectionId !== null && thread !== "");
  if (atRisk.length === 0) return overlays;
  const takenOver = await db.$queryRaw<{ id: string }[]>`
    SELECT given.id FROM ${given(atRisk, "id uuid")}
    JOIN "Connection" other ON other."memberId" = given."ownerId" AND other.thread = given.thread
      AND other."providerId" = given."providerId" AND other.id <> given."connectionId"`;
  const ids = new Set(takenOver.map(({ id }) => id));
  return overlays.filter(({ id }) => !ids.has(id));
}

/** All are of one tenant, and no two of the same owner and provider. Returns the owners who have gained an overlay. */
export async function storeListings(write: Write, listings: readonly Listing[]): Promise<string[]> {
  const { db, now } = write;
  const catalogs = listings.map(({ catalog }) => catalog);
  if (listings[0]) await storeCatalogs(write, listings[0].scoped.key.tenantId, catalogs);

  const keys = listings.map(({ scoped }) => scoped.key);
  const updates = listings.map(({ scoped: { key, provider }, startedAt, catalog, found }) => {
    const perThread = isPerThread(provider.definition);
    write.touch(perThread ? topics.thread(key.ownerId, key.thread) : topics.owner(key.ownerId));
    return { ...key, ...found, thread: perThread ? key.thread : null, startedAt, hash: catalog.hash };
  });
  const times = { discoveredAt: now, usedAt: now, dueAt: null };
  const overlays = listings.flatMap(({ scoped, threads, catalog, found }) =>
    threads.map((thread): Overlay => {
      const own = { id: newId(), thread, catalogHash: catalog.hash, copyable: true };
      return { ...scoped.key, ...found, ...times, ...own };
    }),
  );
  const columns = `hash text, sources text[], "eraBound" text[], "retryAt" timestamptz, attempts int`;
  // A notice that came after a discovery began may be about a still newer list, so its overlays stay due.
  const created = await db.$queryRaw<{ ownerId: string }[]>`
    WITH cleared AS (DELETE FROM "Failure" stored USING ${given(keys)} WHERE ${OF_GIVEN_KEY}),
    updated AS (
      UPDATE "Overlay" stored SET
        "catalogHash" = given.hash, "discoveredAt" = ${now}, copyable = true, sources = given.sources,
        "eraBound" = given."eraBound", "retryAt" = given."retryAt", attempts = given.attempts,
        "dueAt" = CASE WHEN stored."dueAt" > given."startedAt" THEN stored."dueAt" END
      FROM ${given(updates, columns, `"startedAt" timestamptz`)} WHERE ${OF_GIVEN_KEY}
    )
    INSERT INTO "Overlay" ${rowsOf("Overlay", await stillServed(db, overlays))}
    ON CONFLICT DO NOTHING RETURNING "ownerId"`;
  return created.map(({ ownerId }) => ownerId);
}
