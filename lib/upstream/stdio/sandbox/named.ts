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
const SHELL = /(^|\/)(ba|da|z)?sh$/;
const WORD_IN_LINE = /"([^"]*)"|'([^']*)'|(?:\\.|[^\s"';<>&|()])+/g;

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

/** The words that hold others: JSON, and a shell's command line. */
function linesIn({ command, words }: CommandLine): string[] {
  const followsOption = (index: number): boolean => /^-\w*c$/.test(words[index - 1] ?? "");
  return words.filter((word, index) => /^[{[]/.test(word) || (SHELL.test(command) && followsOption(index)));
}

function wordsInLine(line: string): string[] {
  const matches = [...line.matchAll(WORD_IN_LINE)];
  return matches.map(([word, double, single]) => double ?? single ?? word.replace(/\\(.)/g, "$1"));
}

export function isInTemp(file: string): boolean {
  return tempFolders().some((temp) => file !== temp && isWithin(file, temp));
}

/**
 * An inner part may be half a path, so it opens nothing, and the program is told when it cannot write there.
 * In a temp folder it would not be told, and its files would go with the process.
 * The temp folder itself is opened only for a word that is known to be whole.
 */
export function namedFolders(commandLine: CommandLine): string[] {
  const { words, cwd } = commandLine;
  const lines = linesIn(commandLine);
  const foldersOf = (parts: string[]): string[] => parts.flatMap((part) => foldersAt(part, cwd));
  const outer = [
    ...partsOf(words.filter((word) => !lines.includes(word))),
    ...partsOf(lines).filter((part) => !/\s/.test(part)),
  ];
  const inner = innerPartsOf(words).filter((part) => path.isAbsolute(part));
  const whole = partsOf(lines.flatMap(wordsInLine));
  const wholeInTemp = whole.filter((part) => tempFolders().some((temp) => isWithin(part, temp)));
  return [...foldersOf([...outer, ...wholeInTemp]), ...foldersOf(inner).filter(isInTemp)];
}

export function runsBunx({ command, words }: CommandLine): boolean {
  return /(^|[\s/"';&|])bun(x| +(--bun +)?x)\s/.test([command, ...words].join(" "));
}

export function namedFiles({ words, cwd }: CommandLine): string[] {
  return partsOf(words).map((part) => pathOf(part, cwd));
}

/** The program, and the scripts that it is given. */
export function namedCode({ command, words, cwd }: CommandLine): string[] {
  const files = [...partsOf([command, ...words]), ...innerPartsOf(words)].map((part) => pathOf(part, cwd));
  return [...files, ...onPath().map((folder) => path.resolve(folder, command))].filter(isCode);
}
