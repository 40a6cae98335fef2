import { groupBy } from "../../core/base/collections";
import { topics } from "../../store/changes";
import { chunksOf } from "../../store/rows";
import type { Services } from "../../store/services";
import type { Db, Write } from "../../store/store";

/** Each has an overlay for every provider, and other tenants wait for each statement on the embedded store. */
const OWNERS_PER_STATEMENT = 20;

/** Notes when overlays were last used, writes that later, and keeps each member's threads within the limit. */
export class OverlayUsage {
  /** By owner, then by thread. */
  readonly #pending = new Map<string, Map<string, number>>();

  constructor(private readonly services: Services) {}

  note(ownerId: string, thread: string): void {
    let threads = this.#pending.get(ownerId);
    if (!threads) this.#pending.set(ownerId, (threads = new Map<string, number>()));
    threads.set(thread, this.services.clock.now());
  }

  async flush(): Promise<void> {
    for (const owners of chunksOf([...this.#pending.keys()], OWNERS_PER_STATEMENT))
      await this.#write(this.services.store.db, owners);
  }

  /** Drops the least recently used threads past the limit. */
  async trimThreads(write: Write, ownerIds: readonly string[]): Promise<void> {
    if (ownerIds.length === 0) return;
    const owners = [...new Set(ownerIds)];
    await this.#write(write.db, owners);
    const surplus = await write.db.$queryRaw<{ ownerId: string; thread: string }[]>`
      SELECT owner AS "ownerId", thread FROM unnest(${owners}::uuid[]) AS owner, LATERAL (
        SELECT thread FROM (
          SELECT id, thread, "usedAt" AS at FROM "Overlay" WHERE "ownerId" = owner
          UNION ALL
          SELECT id, thread, "failedAt" FROM "Failure" WHERE "ownerId" = owner AND thread <> ''
        ) entry
        GROUP BY thread
        ORDER BY max(at) DESC, max(id::text) DESC
        OFFSET ${this.services.settings.discovery.maxThreads}
      ) surplus`;
    if (surplus.length === 0) return;

    const OR = [...groupBy(surplus, ({ ownerId }) => ownerId)].map(([ownerId, rows]) => ({
      ownerId,
      thread: { in: rows.map(({ thread }) => thread) },
    }));
    await write.db.overlay.deleteMany({ where: { OR } });
    // A failure without a thread may stand for all of them.
    await write.db.failure.deleteMany({ where: { OR, thread: { not: "" } } });
    write.touch(...surplus.map(({ ownerId, thread }) => topics.thread(ownerId, thread)));
  }

  async #write(db: Db, owners: readonly string[]): Promise<void> {
    const uses = owners.flatMap((owner) => {
      const threads = [...(this.#pending.get(owner) ?? [])];
      this.#pending.delete(owner);
      return threads.map(([thread, at]) => ({ owner, thread, at }));
    });
    if (uses.length === 0) return;
    // An overlay that another write holds is skipped, since waiting for it could deadlock.
    await db.$executeRaw`
      UPDATE "Overlay" SET "usedAt" = greatest("usedAt", to_timestamp(free.at / 1000))
      FROM (
        SELECT overlay.id, used.at
        FROM json_to_recordset(${JSON.stringify(uses)}::text::json) AS used(owner uuid, thread text, at float8)
        JOIN "Overlay" overlay ON overlay."ownerId" = used.owner AND overlay.thread = used.thread
        FOR UPDATE OF overlay SKIP LOCKED
      ) free
      WHERE "Overlay".id = free.id`;
  }
}
