import { toolsPartOf } from "../../core/catalog/catalog";
import { buildToolset, type Source, type Tool, type Toolset } from "../../core/catalog/toolset";
import type { Provider, TenantSetup } from "../../providers/tenant-setup";
import type { Services } from "../../store/services";
import { keptCatalog, loadCatalog } from "../discovery/catalogs";
import type { ScopedProvider } from "../discovery/scope";
import { noteBaselines } from "./override-baselines";

/** Which of a provider's catalogs is meant. */
export interface CatalogRef {
  readonly provider: Provider;
  readonly source: Source;
  readonly hash: string | null;
}

/** Immutable, and shared by all who have the same catalog. */
export interface IndexedToolset extends Toolset {
  readonly byJoinedName: ReadonlyMap<string, Tool>;
  readonly byListedName: ReadonlyMap<string, Tool>;
  /** By the joined name that each would have without its override. */
  readonly renamed: ReadonlyMap<string, Tool>;
  readonly byUpstreamName: ReadonlyMap<string, Tool>;
  /** Those that have a widget, or are only for widgets. */
  readonly appTools: readonly Tool[];
}

const TOOL_OVERHEAD_BYTES = 1500;

export function publishedRef(provider: Provider): CatalogRef {
  return { provider, source: "published", hash: provider.publishedHash };
}

export function catalogRefOf({ overlay, provider }: ScopedProvider): CatalogRef {
  return overlay ? { provider, source: "overlay", hash: overlay.catalogHash } : publishedRef(provider);
}

/** Names every input of a toolset. */
export function toolsetKey(setup: TenantSetup, { provider, source, hash }: CatalogRef): string {
  return `${provider.id}:${provider.digest}:${setup.maxToolName}:${source}:${toolsPartOf(hash ?? "")}`;
}

export function indexed(toolset: Toolset): IndexedToolset {
  const byUpstreamName = new Map(toolset.tools.map((tool) => [tool.upstreamName, tool]));
  const renamed = toolset.tools.filter(({ listedName, upstreamName }) => listedName !== upstreamName);
  return {
    ...toolset,
    byJoinedName: new Map(toolset.tools.map((tool) => [tool.joinedName, tool])),
    byListedName:
      renamed.length > 0 ? new Map(toolset.tools.map((tool) => [tool.listedName, tool])) : byUpstreamName,
    renamed: new Map(renamed.map((tool) => [(tool.original ?? tool).joinedName, tool])),
    byUpstreamName,
    appTools: toolset.tools.filter(({ app }) => app && (app.widgets.length > 0 || !app.isForModel)),
  };
}

export function readToolset(
  { cache, store, settings, log }: Services,
  setup: TenantSetup,
  ref: CatalogRef,
): IndexedToolset | Promise<IndexedToolset> {
  return cache.read({ kind: "toolset", tenantId: setup.id, id: toolsetKey(setup, ref) }, async () => {
    const { slug, definition } = ref.provider;
    const catalog =
      keptCatalog(cache, setup.id, ref.hash) ?? (await loadCatalog(store.db, setup.id, ref.hash));
    const { maxToolName } = setup;
    const toolset = await buildToolset({
      slug,
      definition,
      catalog,
      source: ref.source,
      maxToolName,
      limits: settings.discovery,
    });
    const value = indexed(toolset);
    if (ref.source === "overlay") {
      await noteBaselines(store.db, ref.provider, toolset.tools).catch((error: unknown) =>
        log.warn({ err: error }, "could not note the definitions of overridden tools"),
      );
    }
    // The text as it was read and as it is served, at up to two bytes a character.
    const characters = catalog.tools.reduce(
      (sum, json) => sum + json.length,
      catalog.instructions?.length ?? 0,
    );
    const entries = 1 + toolset.tools.length + toolset.hidden.length;
    const overridden = toolset.tools.reduce(
      (sum, tool) => sum + (tool.original ? tool.unnamed.modern.length : 0),
      0,
    );
    return { value, bytes: 4 * (characters + overridden) + TOOL_OVERHEAD_BYTES * entries, topics: [] };
  });
}
