import { groupBy } from "../../core/base/collections";
import { compareText } from "../../core/base/text";
import {
  catalogIn,
  EMPTY_CATALOG,
  readCatalog,
  type Catalog,
  type StoredCatalog,
} from "../../core/catalog/catalog";
import type { Provider } from "../../providers/tenant-setup";
import type { Cache, TenantKey } from "../../store/cache";
import { Prisma } from "../../store/generated/client";
import { executeWithLongText } from "../../store/long-text";
import type { Db, Write } from "../../store/store";

/** Rows are locked and added in one order, so that replicas cannot deadlock. */
export async function storeCatalogs(
  { db, now }: Write,
  tenantId: string,
  catalogs: readonly StoredCatalog[],
): Promise<void> {
  const missing = new Map(catalogs.map((catalog) => [catalog.hash, catalog]));
  // Renewing an equal one also keeps the sweep from taking it just now.
  const renewed = await db.$queryRaw<{ hash: string }[]>`
    UPDATE "Catalog" SET "storedAt" = ${now}
    WHERE "tenantId" = ${tenantId}::uuid AND hash = ANY(ARRAY(
      SELECT hash FROM "Catalog"
      WHERE "tenantId" = ${tenantId}::uuid AND hash = ANY(${[...missing.keys()]}::text[])
      ORDER BY hash FOR NO KEY UPDATE
    ))
    RETURNING hash`;
  for (const { hash } of renewed) missing.delete(hash);
  const inOrder = [...missing.values()].sort((one, other) => compareText(one.hash, other.hash));
  for (const { hash, body, toolCount } of inOrder) {
    // As text, the embedded store would copy it many times on its way in.
    const text = Prisma.sql`convert_from(${Buffer.from(body)}, 'UTF8')`;
    const insert = Prisma.sql`
      INSERT INTO "Catalog" ("tenantId", hash, body, "toolCount", "storedAt", redacted)
      VALUES (${tenantId}::uuid, ${hash}, ${text}, ${toolCount}, ${now}, true) ON CONFLICT DO NOTHING`;
    await executeWithLongText(db, insert);
  }
}

export async function loadCatalog(db: Db, tenantId: string, hash: string | null): Promise<Catalog> {
  if (hash === null) return EMPTY_CATALOG;
  const { body } = await db.catalog.findUniqueOrThrow({ where: { tenantId_hash: { tenantId, hash } } });
  return readCatalog(body);
}

function keyOf(tenantId: string, hash: string): TenantKey {
  return { kind: "catalog", tenantId, id: hash };
}

/** Keeps a catalog that has just been listed, since whoever waits for it would fetch it straight back. */
export function keepCatalog(cache: Cache, tenantId: string, stored: StoredCatalog): Catalog {
  return cache.remember(keyOf(tenantId, stored.hash), 2 * stored.body.length, () => catalogIn(stored));
}

export function keptCatalog(cache: Cache, tenantId: string, hash: string | null): Catalog | undefined {
  return hash === null ? undefined : (cache.recall(keyOf(tenantId, hash)) as Catalog | undefined);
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
