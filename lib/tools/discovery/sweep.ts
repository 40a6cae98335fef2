import { topics } from "../../store/changes";
import type { Services } from "../../store/services";
import { HISTORY_DAYS } from "./catalog-changes";
import { rememberedHashes } from "./last-lists";

const HOUR_MS = 3600 * 1000;
const DAY_MS = 24 * HOUR_MS;

/** Drops a tenant's unused overlays, and whatever nothing refers to any more. */
export function sweepDiscovery({ store, settings }: Services, tenantId: string): Promise<void> {
  return store.write({ tenantId }, async (write) => {
    const { db } = write;
    const olderThan = (milliseconds: number): { lt: Date } => ({
      lt: new Date(write.now.getTime() - milliseconds),
    });
    const unused = olderThan(settings.discovery.keepUnused * 1000);

    const overlays = await db.overlay.deleteMany({ where: { tenantId, usedAt: unused } });
    const failures = await db.failure.deleteMany({ where: { tenantId, retryAt: unused } });
    if (overlays.count + failures.count > 0) write.touch(topics.tenant(tenantId));

    await db.discovery.deleteMany({ where: { tenantId, startedAt: olderThan(DAY_MS) } });
    await db.refreshJob.deleteMany({ where: { tenantId, updatedAt: olderThan(DAY_MS) } });
    const changes = await db.catalogChange.deleteMany({
      where: { provider: { tenantId }, confirmedAt: olderThan(HISTORY_DAYS * DAY_MS) },
    });
    if (changes.count > 0) write.touch(topics.owner(tenantId));

    const providers = await db.provider.findMany({ where: { tenantId }, select: { publishedHash: true } });
    const published = providers.flatMap(({ publishedHash }) => publishedHash ?? []);
    const kept = [...published, ...(await rememberedHashes(db, tenantId))];
    await db.catalog.deleteMany({
      where: { tenantId, hash: { notIn: kept }, overlays: { none: {} }, storedAt: olderThan(HOUR_MS) },
    });
  });
}
