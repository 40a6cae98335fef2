// Earlier versions left a shared secret in a stored list if it was short, escaped, or in a tool's name.
import { providerOf, type Provider } from "../../providers/tenant-setup";
import { topics } from "../../store/changes";
import type { Store, Write } from "../../store/store";
import { redactCatalog } from "../../upstream/redaction/redact";
import { catalogsInUse, storeCatalogs } from "./catalogs";
import { secretsOf } from "./target";

/** Gives the provider a redacted copy of the catalog in its place. Returns whether it needed one. */
async function replaceCatalog(
  write: Write,
  tenantId: string,
  provider: Provider,
  hash: string,
): Promise<boolean> {
  const { db } = write;
  const stored = await db.catalog.findFirst({ where: { tenantId, hash, redacted: false } });
  if (!stored || !provider.commonCredential) return false;
  const safe = redactCatalog(stored, secretsOf(provider, provider.commonCredential).withheld);
  if (safe === stored) return false;

  await storeCatalogs(write, tenantId, [safe]);
  const { id } = provider;
  await db.overlay.updateMany({
    where: { providerId: id, catalogHash: hash },
    data: { catalogHash: safe.hash },
  });
  await db.provider.updateMany({ where: { id, publishedHash: hash }, data: { publishedHash: safe.hash } });
  return true;
}

async function redactTenant(store: Store, tenantId: string, write: Write): Promise<void> {
  const { db } = write;
  const rows = await db.provider.findMany({ where: { tenantId, sharedSecrets: { not: null } } });
  const providers = rows.map((row) => providerOf(store.keys, row));
  const hashesOf = await catalogsInUse(db, providers);
  for (const provider of providers) {
    for (const hash of new Set([...hashesOf(provider), provider.publishedHash])) {
      if (hash === null || !(await replaceCatalog(write, tenantId, provider, hash))) continue;
      write.touch(topics.tenant(tenantId));
      const isPublished = (await db.provider.count({ where: { tenantId, publishedHash: hash } })) > 0;
      if (!isPublished) await db.catalog.deleteMany({ where: { tenantId, hash, overlays: { none: {} } } });
    }
  }
  await db.catalog.updateMany({ where: { tenantId, redacted: false }, data: { redacted: true } });
}

/** Runs before the server answers. A migration cannot do it, since only the root key opens the secrets. */
export async function redactStoredCatalogs(store: Store): Promise<void> {
  const tenants = await store.db.catalog.groupBy({ by: ["tenantId"], where: { redacted: false } });
  for (const { tenantId } of tenants) {
    await store.write({ tenantId }, (write) => redactTenant(store, tenantId, write));
  }
}
