// Paths as the kernel sees them, since a sandbox's rules hold for where a link leads and not for its name.
import { lstatSync, readdirSync, readlinkSync, realpathSync, statSync, type BigIntStats } from "node:fs";
import { mkdir } from "node:fs/promises";
import path from "node:path";

function orNothing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Returns undefined for a path that does not exist or cannot be reached. */
export function statOf(file: string): BigIntStats | undefined {
  return orNothing(() => statSync(file, { bigint: true, throwIfNoEntry: false }));
}

/** Those that exist, with their links resolved. */
export function realPaths(files: readonly string[]): string[] {
  return files.flatMap((file) => orNothing(() => realpathSync.native(file)) ?? []);
}

/** Without links, since a mount at one would show whatever it leads to. */
export function entriesIn(folder: string): string[] {
  const entries = orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => !entry.isSymbolicLink()).map(({ name }) => path.join(folder, name));
}

/** Nearest first, down to the root. */
export function ancestorsOf(file: string): string[] {
  const parent = path.dirname(file);
  return parent === file ? [] : [parent, ...ancestorsOf(parent)];
}

export function isWithin(file: string, folder: string): boolean {
  return file === folder || file.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

export interface Link {
  readonly path: string;
  readonly target: string;
}

/** The links on the way to a file. Whoever can write to the folder of one decides where the path leads. */
export function linksTo(file: string, found = new Set<string>()): Link[] {
  if (!statOf(file)) return [];
  return [file, ...ancestorsOf(file)].flatMap((step) => {
    if (found.has(step) || !orNothing(() => lstatSync(step).isSymbolicLink())) return [];
    found.add(step);
    const target = readlinkSync(step);
    return realPaths([path.dirname(step)]).flatMap((folder) => [
      { path: path.join(folder, path.basename(step)), target },
      ...linksTo(path.resolve(folder, target), found),
    ]);
  });
}

export function linkFoldersOf(file: string): string[] {
  return linksTo(file).map((link) => path.dirname(link.path));
}

/** Only what exists can be mounted. A folder that the server cannot make, a program cannot make either. */
export async function makeFolders(folders: readonly string[]): Promise<void> {
  await Promise.allSettled(folders.map((folder) => mkdir(folder, { recursive: true, mode: 0o700 })));
}
