import { groupBy } from "../../core/base/collections";
import { EMPTY_CATALOG, readCatalog, type Catalog, type StoredCatalog } from "../../core/catalog/catalog";
import type { Provider } from "../../providers/tenant-setup";
import type { Db, Write } from "../../store/store";

export async function storeCatalog(
  { db, now }: Write,
  tenantId: string,
  catalog: StoredCatalog,
): Promise<void> {
  // Renewing an equal one also keeps the sweep from taking it just now.
  const { count } = await db.catalog.updateMany({
    where: { tenantId, hash: catalog.hash },
    data: { storedAt: now },
  });
  if (count === 0)
    await db.catalog.createMany({
      data: { ...catalog, tenantId, storedAt: now, redacted: true },
      skipDuplicates: true,
    });
}

export async function loadCatalog(db: Db, tenantId: string, hash: string | null): Promise<Catalog> {
  if (hash === null) return EMPTY_CATALOG;
  const { body } = await db.catalog.findUniqueOrThrow({ where: { tenantId_hash: { tenantId, hash } } });
  return readCatalog(body);
}

/** Each provider's different catalogs, by hash. It skips along the index, past however many overlays share each. */
export async function catalogsInUse(
  db: Db,
  providers: readonly Provider[],
  limit?: number,
): Promise<(provider: Provider) => string[]> {
  const ids = JSON.stringify(providers.map(({ id }) => id));
  const rows = await db.$queryRaw<{ id: string; hash: string }[]>`
    WITH RECURSIVE found (id, hash, place) AS (
      SELECT id::uuid, ''::text, 0 FROM json_array_elements_text(${ids}::text::json) AS id
      UNION ALL
      SELECT found.id, next."catalogHash", found.place + 1
      FROM found, LATERAL (
        SELECT "catalogHash" FROM "Overlay"
        WHERE "providerId" = found.id AND "catalogHash" > found.hash
        ORDER BY "providerId", "catalogHash" LIMIT 1
      ) next
      WHERE (found.place >= ${limit ?? null}::int) IS NOT TRUE
    )
    SELECT id::text, hash FROM found WHERE place > 0`;
  const found = groupBy(rows, ({ id }) => id);
  return ({ id }) => (found.get(id) ?? []).map(({ hash }) => hash);
}
