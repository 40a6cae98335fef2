// What a confined program may do with each file. It writes only where it has to, because almost any other
// file of the server's user could be made to run at the next start, outside the sandbox.
import { readdirSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import { PACKAGE_ROOT } from "../../../core/base/package";
import { holdsMemberName } from "../member-paths";
import { inHome, installedAt, runtimesInHome, surroundingsOf } from "./home";
import {
  ancestorsOf,
  entriesIn,
  isWithin,
  linkFoldersOf,
  linksTo,
  realPaths,
  statOf,
  type Link,
} from "./paths";

/** `empty` is a folder that shows only what later rules name. */
export type Access = "write" | "read" | "empty" | "none";

export interface FileRule {
  readonly path: string;
  readonly access: Access;
}

export interface FileRules {
  /** Below a root that is read-only. Outermost first, so that a later rule overrides an earlier one. */
  readonly rules: readonly FileRule[];
  /** Writable folders that may not be renamed, since that would move a protected path out from under its rule. */
  readonly fixed: readonly string[];
  /** Those in the emptied home folder that lead to what it still shows. */
  readonly links?: readonly Link[];
}

export interface Needs {
  readonly hidden: readonly string[];
  readonly command: string;
  /** The arguments, variables and working folder that an operator wrote, and never what a member gave. */
  readonly words: readonly string[];
  readonly cwd: string;
  readonly parentsOfMemberFolders: readonly string[];
}

/** In the home folder: where npx, uvx, pnpm and bunx keep what they download. */
export const CACHES = [".npm", ".cache"];
export const UV_TOOLS = ".local/share/uv";
const OTHER_CACHES = [UV_TOOLS, ".local/share/pnpm/store", ".bun/install/cache", "Library/Caches"];
const ALL_CACHES = [...CACHES, ...OTHER_CACHES];

/** In the home folder: what runs when its user signs in or starts Node. */
const START_UP = [
  ...[".profile", ".bashrc", ".bash_profile", ".bash_login", ".zshenv", ".zprofile", ".zshrc", ".zlogin"],
  ...[".npmrc", ".nvm", ".gitconfig", ".ssh", ".config", ".local", "Library/LaunchAgents"],
];
const SYSTEM = [
  "/",
  "/bin",
  "/boot",
  "/etc",
  "/lib",
  "/lib64",
  "/run",
  "/sbin",
  "/sys",
  "/usr",
  "/var/spool",
];
/** In Toolscope's folder: what it runs, or in a checkout builds from. */
const CODE = ["app", "bin", "components", "dist", "lib", "prisma", "public", "scripts", ".git", ".next"];
const SCRIPT = /\.([cm]?[jt]s|py|rb|php|sh|jar|dll)$/i;

function toolscopeCode(): string[] {
  const modules = [PACKAGE_ROOT, ...ancestorsOf(PACKAGE_ROOT)].map((above) =>
    path.join(above, "node_modules"),
  );
  const own = CODE.map((name) => path.join(PACKAGE_ROOT, name));
  return realPaths([...own, ...modules, path.dirname(process.execPath)]);
}

function onPath(): string[] {
  return (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
}

/** These stay read-only when a folder above them is named. */
function startsToolscope(): string[] {
  const npm = path.resolve(process.execPath, "../../lib/node_modules");
  return realPaths([PACKAGE_ROOT, npm, ...onPath(), ...SYSTEM, ...inHome(START_UP)]);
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
 * The home folder is too much to give for one file.
 */
function foldersAt(word: string, cwd: string): string[] {
  const file = pathOf(word, cwd);
  if (file === "/") return readdirSync(file).map((name) => path.join(file, name));
  const stat = statOf(file);
  if (stat?.isDirectory()) return [file];
  const isPath = stat !== undefined || /^(\/|~\/|\.\.?\/)/.test(word);
  if (!isPath || isCode(file)) return [];
  return stat && path.dirname(file) === homedir() ? [file] : [path.dirname(file)];
}

/** Such as --root=/srv/a, or /srv/a,/srv/b. What follows the scheme of an address is no path. */
function partsOf(words: readonly string[]): string[] {
  const parts = words.flatMap((word) => [word, ...word.split(/[=,]|:(?!\/\/)/)]);
  return [...new Set(parts)].filter((part) => part !== "");
}

function namedFolders({ words, cwd }: Needs): string[] {
  return partsOf(words).flatMap((part) => foldersAt(part, cwd));
}

/** The program, and the scripts that it is given, also inside a shell's command line. */
function namedCode({ command, words, cwd }: Needs): string[] {
  const parts = partsOf([command, ...words, ...words.flatMap((word) => word.split(/[\s"';]+/))]);
  const files = parts.map((part) => pathOf(part, cwd));
  return [...files, ...onPath().map((folder) => path.resolve(folder, command))].filter(isCode);
}

function foldersToWrite(needs: Needs): string[] {
  return [tmpdir(), "/tmp", "/var/tmp", ...inHome(ALL_CACHES), ...namedFolders(needs)];
}

/** Undefined for a program that was given all of it, and for a user who has none of their own. */
function homeToEmpty(needs: Needs): string | undefined {
  const [home] = realPaths([homedir()]);
  if (home === undefined || realPaths(["/", tmpdir()]).includes(home)) return undefined;
  // A name that leads through a link could have been made to lead here.
  const named = namedFolders(needs).filter((folder) => linksTo(folder).length === 0 || folder === homedir());
  return realPaths(named).some((folder) => isWithin(home, folder)) ? undefined : home;
}

/** A program could have put a link in a writable folder, to be given what it points to. */
function withoutPlanted(files: readonly string[], needs: Needs): string[] {
  const reached = realPaths(foldersToWrite(needs));
  const home = homeToEmpty(needs);
  const mayBePlanted = (holder: string): boolean =>
    holder !== home && reached.some((folder) => isWithin(holder, folder));
  return files.filter((file) => !linkFoldersOf(file).some(mayBePlanted));
}

function writableFolders(needs: Needs): string[] {
  const trusted = withoutPlanted(foldersToWrite(needs), needs);
  return realPaths(trusted).filter((folder) => !isWithin(folder, "/proc") && !isWithin(folder, "/dev"));
}

export function accessTo(file: string, rules: readonly FileRule[]): Access {
  return rules.findLast((rule) => isWithin(file, rule.path))?.access ?? "read";
}

function rulesFrom(wanted: ReadonlyMap<string, Access>): FileRule[] {
  const rules: FileRule[] = [];
  for (const [file, access] of [...wanted].sort(([one], [other]) => one.length - other.length)) {
    const inherited = accessTo(file, rules);
    if (inherited !== "none" && (inherited !== access || access === "empty"))
      rules.push({ path: file, access });
  }
  return rules;
}

/** A member's folder may be made later, so the folder around it is emptied, and all else in it is put back. */
function hideMemberFolders(wanted: Map<string, Access>, parents: readonly string[]): void {
  const before = rulesFrom(wanted);
  const shown = parents.filter((parent) => accessTo(parent, before) !== "none");
  for (const parent of shown) {
    const others = entriesIn(parent).filter((file) => !holdsMemberName(path.basename(file)));
    for (const file of others) wanted.set(file, accessTo(file, before));
  }
  for (const parent of shown) wanted.set(parent, "empty");
}

/** Returns the links in it that have to be kept. */
function emptyHome(wanted: Map<string, Access>, needs: Needs): Link[] {
  const home = homeToEmpty(needs);
  if (home === undefined) return [];
  const code = withoutPlanted([...namedCode(needs), process.execPath], needs);
  const installed = [...runtimesInHome(), ...onPath().flatMap(installedAt)];
  const needed = [
    ...[PACKAGE_ROOT, ...toolscopeCode()],
    ...withoutPlanted([needs.cwd, ...installed, ...foldersToWrite(needs)], needs),
  ];
  const isInside = (file: string): boolean => file !== home && isWithin(file, home);
  const shown = [...realPaths(needed), ...surroundingsOf(code, home)].filter(isInside);
  const isShown = (file: string): boolean => shown.some((place) => isWithin(file, place));

  const before = rulesFrom(wanted);
  for (const [file, access] of wanted) {
    if (isInside(file) && !isShown(file) && access !== "none") wanted.delete(file);
  }
  for (const place of shown) wanted.set(place, accessTo(place, before));
  if (accessTo(home, before) !== "none") wanted.set(home, "empty");

  const links = [...needed, ...code].flatMap((file) => linksTo(file));
  const lost = links.filter((link) => isInside(link.path) && !isShown(link.path));
  return [...new Map(lost.map((link) => [link.path, link])).values()];
}

export function fileRulesFor(needs: Needs): FileRules {
  const code = toolscopeCode();
  const wanted = new Map<string, Access>();
  for (const folder of writableFolders(needs)) {
    if (!code.some((part) => isWithin(folder, part))) wanted.set(folder, "write");
  }
  const linkFolders = needs.hidden.flatMap((file) => linkFoldersOf(file));
  for (const file of [...code, ...startsToolscope(), ...linkFolders]) wanted.set(file, "read");
  for (const file of realPaths(needs.hidden)) wanted.set(file, "none");

  hideMemberFolders(wanted, realPaths(needs.parentsOfMemberFolders));
  const links = emptyHome(wanted, needs);

  const rules = rulesFrom(wanted);
  const above = rules.filter(({ access }) => access !== "write").flatMap((rule) => ancestorsOf(rule.path));
  const fixed = [...new Set(above)].filter((folder) => accessTo(folder, rules) === "write");
  return { rules, fixed, links: links.filter((link) => accessTo(link.path, rules) === "empty") };
}
