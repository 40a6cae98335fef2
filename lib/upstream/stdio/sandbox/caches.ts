// A cache holds code that runs at the next start, and whatever a program saves beside that code. So each member has
// one of their own for each provider, in the data folder, which no other program sees.
import { rm, utimes } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import type { CacheOwner } from "../../target";
import { inHome } from "./home";
import { entriesIn, realPaths, statOf } from "./paths";

const CACHES = "caches";
const SHARED = "shared";
/** Servers of different stores can have one data folder, so a tenant that this store lacks may be another's. */
const FOREIGN_KEPT_MS = 30 * 86_400_000;

/** Of the tenants, providers and members with these ids, those that still exist. */
export type FindExisting = (ids: string[]) => Promise<string[]>;

export function cacheFolderOf(dataDir: string, { tenantId, providerId, memberId }: CacheOwner): string {
  return path.join(dataDir, CACHES, tenantId, providerId, memberId ?? SHARED);
}

/** Most programs follow the first. The others are for npx, uvx, pnpm and bunx. */
export function cacheVariables(cache: string): Record<string, string> {
  const hasPythons = realPaths(inHome([".local/share/uv/python"])).length > 0;
  return {
    XDG_CACHE_HOME: cache,
    npm_config_cache: path.join(cache, "npm"),
    UV_TOOL_DIR: path.join(cache, "uv-tools"),
    ...(!hasPythons && { UV_PYTHON_INSTALL_DIR: path.join(cache, "uv-python") }),
    PNPM_HOME: path.join(cache, "pnpm"),
    BUN_INSTALL_CACHE_DIR: path.join(cache, "bun"),
  };
}

function ownersFoldersIn(folder: string): string[] {
  return entriesIn(folder).filter((entry) => z.guid().safeParse(path.basename(entry)).success);
}

export async function noteCacheUsed(dataDir: string, { tenantId }: CacheOwner): Promise<void> {
  const now = new Date();
  await utimes(path.join(dataDir, CACHES, tenantId), now, now).catch(() => undefined);
}

function isUsedLately(folder: string): boolean {
  return Date.now() - Number(statOf(folder)?.mtimeMs ?? 0) < FOREIGN_KEPT_MS;
}

/** Deletes those whose owner is gone, and nothing that Toolscope did not make. */
export async function sweepCaches(dataDir: string, findExisting: FindExisting): Promise<void> {
  for (const ofTenant of ownersFoldersIn(path.join(dataDir, CACHES))) {
    const ofProviders = ownersFoldersIn(ofTenant);
    const folders = [ofTenant, ...ofProviders, ...ofProviders.flatMap(ownersFoldersIn)];
    const ids = new Set(folders.map((folder) => path.basename(folder)));
    const existing = new Set(await findExisting([...ids]));
    const gone = folders.filter((folder) => !existing.has(path.basename(folder)));
    if (gone.includes(ofTenant) && isUsedLately(ofTenant)) continue;
    for (const folder of gone) await rm(folder, { recursive: true, force: true });
  }
}
