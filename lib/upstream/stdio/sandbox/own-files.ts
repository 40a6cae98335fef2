// What a program gets in place of the files that all would share: a cache, a temp folder, and settings without logins.
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import { digestOf } from "../../../core/catalog/catalog";
import type { CacheOwner } from "../../target";
import { cacheFolderOf, cacheVariables, noteCacheUsed } from "./caches";
import { accessTo, type FileRule, type FileRules } from "./file-rules";
import { copyWithoutLogins, variableNaming } from "./package-settings";
import { isWithin, makeFolders, realPaths, statOf, type Link } from "./paths";
import { IS_MAC } from "./wrappers";

const CACHE_IN_TEMP = "/tmp/toolscope-cache";

interface Wanted {
  readonly dataDir: string;
  readonly owner: CacheOwner;
  readonly settings: readonly string[];
  /** The names of the variables that it has so far. */
  readonly given: readonly string[];
  /** It installs its packages in the temp folder, which must then last like a cache. */
  readonly installsInTemp: boolean;
}

interface OwnFiles {
  readonly rules: FileRules;
  readonly variables: Record<string, string>;
}

/** Its own name is not resolved, since a program has had the folder. */
async function madeIn(parent: string, folderAt: (realParent: string) => string): Promise<string | undefined> {
  const folders = realPaths([parent]).map(folderAt);
  await makeFolders(folders);
  return folders.find((folder) => statOf(folder)?.isDirectory());
}

/** Only macOS needs one on disk. Its name is short, since programs put sockets there. */
function tempFolderFor({ providerId, memberId }: CacheOwner): Promise<string | undefined> {
  const digest = digestOf([providerId, memberId].join());
  return madeIn(tmpdir(), (temp) => path.join(temp, `toolscope-${digest.slice(0, 16)}`));
}

/** For the programs that do not read `XDG_CACHE_HOME`. */
function linksToCache(cache: string, { rules, links = [] }: FileRules): Link[] {
  const places = realPaths([homedir()]).map((home) => path.join(home, ".cache"));
  const isTaken = (place: string): boolean => [...rules, ...links].some((one) => isWithin(one.path, place));
  const free = places.filter((place) => accessTo(place, rules) === "empty" && !isTaken(place));
  return free.map((place) => ({ path: place, target: cache }));
}

/** By a short name where it can have one, since a socket's path is limited to about 100 bytes. */
function cacheAsTemp(cache: string, { rules }: FileRules): { name: string; links: Link[] } {
  if (accessTo(CACHE_IN_TEMP, rules) !== "temp") return { name: cache, links: [] };
  return { name: CACHE_IN_TEMP, links: [{ path: CACHE_IN_TEMP, target: cache }] };
}

async function ruleForSettings(
  file: string,
  dataDir: string,
  variables: readonly string[],
): Promise<FileRule> {
  const copy = await copyWithoutLogins(file, dataDir, variables);
  return copy === undefined ? { path: file, access: "none" } : { path: file, access: "read", copy };
}

function variablesNamingCopies(rules: readonly FileRule[]): Record<string, string> {
  const pairs = rules.flatMap(({ path: file, copy }) => {
    const name = variableNaming(file);
    return name && copy ? [[name, copy] as const] : [];
  });
  return Object.fromEntries(pairs);
}

export async function ownFiles(common: FileRules, wanted: Wanted): Promise<OwnFiles> {
  const { dataDir, owner, settings, given, installsInTemp } = wanted;
  const cache = await madeIn(dataDir, (data) => cacheFolderOf(data, owner));
  await noteCacheUsed(dataDir, owner);
  const temp = IS_MAC ? await tempFolderFor(owner) : undefined;
  const folders = [cache, temp].filter((folder) => folder !== undefined);
  // A replica may have no data folder that it can write to. The sandbox's /dev/shm is always the process's own.
  const ofCache = cacheVariables(cache ?? temp ?? "/dev/shm/cache");
  const names = [...given, ...Object.keys(ofCache), "PWD"];
  const copies = await Promise.all(settings.map((file) => ruleForSettings(file, dataDir, names)));
  const writable = folders.map((folder): FileRule => ({ path: folder, access: "write" }));

  const rules = [...common.rules.filter((rule) => !settings.includes(rule.path)), ...copies, ...writable];
  const lasting = installsInTemp && cache && !temp ? cacheAsTemp(cache, common) : undefined;
  const toCache = cache ? linksToCache(cache, { ...common, rules }) : [];
  const links = [...(common.links ?? []), ...toCache, ...(lasting?.links ?? [])];
  const tempName = temp ?? lasting?.name;
  const variables = {
    ...ofCache,
    ...(tempName && { TMPDIR: tempName, TEMP: tempName, TMP: tempName }),
    ...(IS_MAC && variablesNamingCopies(copies)),
  };
  return { rules: { rules, links, fixed: [...common.fixed, ...folders] }, variables };
}
