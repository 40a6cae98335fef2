// The folders and the code that a provider's definition names.
import { readdirSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import { isWithin, statOf } from "./paths";

export interface CommandLine {
  readonly command: string;
  /** The arguments, variables and working folder that an operator wrote, and never what a member gave. */
  readonly words: readonly string[];
  readonly cwd: string;
}

const SCRIPT = /\.([cm]?[jt]s|py|rb|php|sh|jar|dll)$/i;

export function tempFolders(): string[] {
  return [tmpdir(), "/tmp", "/var/tmp"];
}

export function onPath(): string[] {
  return (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
}

function pathOf(word: string, cwd: string): string {
  return path.resolve(cwd, word.replace(/^file:\/\//, "").replace(/^~(?=\/|$)/, homedir()));
}

function isCode(file: string): boolean {
  const stat = statOf(file);
  return !stat?.isDirectory() && (SCRIPT.test(file) || ((stat?.mode ?? 0n) & 0o111n) !== 0n);
}

/**
 * A file stands for its folder, since programs save by renaming and keep journals beside their data.
 * The home folder is too much to give for one file, and so is the root for a word such as `/mcp`.
 */
function foldersAt(word: string, cwd: string): string[] {
  const file = pathOf(word, cwd);
  if (file === "/") return readdirSync(file).map((name) => path.join(file, name));
  const stat = statOf(file);
  if (stat?.isDirectory()) return [file];
  const isPath = stat !== undefined || /^(\/|~\/|\.\.?\/)/.test(word);
  const folder = path.dirname(file);
  if (!isPath || isCode(file)) return [];
  return folder === "/" || (stat && folder === homedir()) ? [file] : [folder];
}

/** Such as --root=/srv/a, or /srv/a,/srv/b. What follows the scheme of an address is no path. */
function partsOf(words: readonly string[]): string[] {
  const parts = words.flatMap((word) => [word, ...word.split(/[=,]|:(?!\/\/)/)]);
  return [...new Set(parts)].filter((part) => part !== "");
}

/** Those inside a shell's command line or JSON. */
function innerPartsOf(words: readonly string[]): string[] {
  return partsOf(words.flatMap((word) => word.split(/[\s"';]+/)));
}

export function isInTemp(file: string): boolean {
  return tempFolders().some((temp) => file !== temp && isWithin(file, temp));
}

/**
 * An inner part may be half a path, so it opens nothing, and the program is told when it cannot write there.
 * In a temp folder it would not be told, and its files would go with the process.
 */
export function namedFolders({ words, cwd }: CommandLine): string[] {
  const foldersOf = (parts: string[]): string[] => parts.flatMap((part) => foldersAt(part, cwd));
  const inner = innerPartsOf(words).filter((part) => path.isAbsolute(part));
  return [...foldersOf(partsOf(words)), ...foldersOf(inner).filter(isInTemp)];
}

export function namedFiles({ words, cwd }: CommandLine): string[] {
  return partsOf(words).map((part) => pathOf(part, cwd));
}

/** The program, and the scripts that it is given. */
export function namedCode({ command, words, cwd }: CommandLine): string[] {
  const files = [...partsOf([command, ...words]), ...innerPartsOf(words)].map((part) => pathOf(part, cwd));
  return [...files, ...onPath().map((folder) => path.resolve(folder, command))].filter(isCode);
}
