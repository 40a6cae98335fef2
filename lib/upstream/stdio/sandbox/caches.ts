// A cache holds code that runs at the next start, and whatever a program saves beside that code. So each member has
// one of their own for each provider, in the data folder, which no other program sees.
import { rm } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import type { CacheOwner } from "../../target";
import { inHome } from "./home";
import { entriesIn, realPaths } from "./paths";

const CACHES = "caches";
const SHARED = "shared";

/** Of the providers and members with these ids, those that still exist. */
export type FindExisting = (ids: string[]) => Promise<string[]>;

export function cacheFolderOf(dataDir: string, { providerId, memberId }: CacheOwner): string {
  return path.join(dataDir, CACHES, providerId, memberId ?? SHARED);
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

/** Deletes those whose provider or member is gone, and nothing that Toolscope did not make. */
export async function sweepCaches(dataDir: string, findExisting: FindExisting): Promise<void> {
  const ofProviders = ownersFoldersIn(path.join(dataDir, CACHES));
  const folders = [...ofProviders.flatMap(ownersFoldersIn), ...ofProviders];
  if (folders.length === 0) return;
  const ids = new Set(folders.map((folder) => path.basename(folder)));
  const kept = new Set(await findExisting([...ids]));
  for (const folder of folders) {
    if (!kept.has(path.basename(folder))) await rm(folder, { recursive: true, force: true });
  }
}
