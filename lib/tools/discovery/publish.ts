import { fieldProblem, Problem } from "../../core/base/problem";
import { writeCatalog } from "../../core/catalog/catalog";
import { mergeForPublishing, type Merged } from "../../core/catalog/merge";
import { change, type Context } from "../../identity/tenancy/principal";
import { findProviderRow, noSuchProvider } from "../../providers/providers";
import { UNPUBLISHED } from "../../providers/save-providers";
import { definitionOf } from "../../providers/tenant-setup";
import { topics } from "../../store/changes";
import type { Db } from "../../store/store";
import { loadCatalog, storeCatalogs } from "./catalogs";
import { readScopeState } from "./scope-state";

export interface Publication extends Omit<Merged, "catalog"> {
  /** Names the resulting catalog. */
  readonly catalog: string;
}

/** Only ever the caller's own: publishing is the one way in which a credential's list reaches others. */
async function ownOverlayHash(context: Context, slug: string, thread: string): Promise<string> {
  const state = await readScopeState(context, { tenant: context.tenant, member: context.member, thread });
  const provider = state.setup.providers.get(slug);
  if (!provider) throw noSuchProvider(slug);
  const { overlay } = state.scopedProviderOf(provider);
  if (!overlay) {
    throw new Problem(
      "conflict",
      `You have no overlay of ${slug} to publish: connect it and discover its tools first.`,
    );
  }
  return overlay.catalogHash;
}

async function merge(
  { tenant, settings }: Context,
  db: Db,
  slug: string,
  overlayHash: string,
): Promise<Merged> {
  const row = await findProviderRow(db, tenant.id, slug);
  const overlay = await loadCatalog(db, tenant.id, overlayHash);
  const published = await loadCatalog(db, tenant.id, row.publishedHash);
  return mergeForPublishing(overlay, published, definitionOf(row).tools, settings.discovery);
}

export async function previewPublish(context: Context, slug: string, thread: string): Promise<Publication> {
  const merged = await merge(context, context.store.db, slug, await ownOverlayHash(context, slug, thread));
  return { ...merged, catalog: writeCatalog(merged.catalog).hash };
}

export async function publish(
  context: Context,
  slug: string,
  thread: string,
  previewed?: string,
): Promise<Publication> {
  const tenantId = context.tenant.id;
  const overlayHash = await ownOverlayHash(context, slug, thread);
  return change(context, async (write) => {
    const merged = await merge(context, write.db, slug, overlayHash);
    const catalog = writeCatalog(merged.catalog);
    if (previewed !== undefined && previewed !== catalog.hash) {
      throw fieldProblem("conflict", [
        { field: "catalog", message: "has changed since the preview: look again" },
      ]);
    }
    await storeCatalogs(write, tenantId, [catalog]);
    await write.db.provider.update({
      where: { tenantId_slug: { tenantId, slug } },
      data: { publishedHash: catalog.hash, publishedAt: write.now, publishedBy: context.member.handle },
    });
    write.touch(topics.tenant(tenantId));
    await write.audit("provider.publish", slug, { mode: merged.mode, tools: catalog.toolCount });
    return { ...merged, catalog: catalog.hash };
  });
}

export function withdraw(context: Context, slug: string): Promise<void> {
  return change(context, async (write) => {
    const { id, publishedHash } = await findProviderRow(write.db, context.tenant.id, slug);
    if (publishedHash === null) return;
    await write.db.provider.update({ where: { id }, data: UNPUBLISHED });
    write.touch(topics.tenant(context.tenant.id));
    await write.audit("provider.withdraw", slug);
  });
}
