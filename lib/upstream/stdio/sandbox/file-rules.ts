// What a confined program may do with each file. It writes only where it has to, because almost any other
// file of the server's user could be made to run at the next start, outside the sandbox.
import { homedir } from "node:os";
import path from "node:path";
import { PACKAGE_ROOT } from "../../../core/base/package";
import { holdsMemberName } from "../member-paths";
import { inHome, installedAt, runtimesInHome, surroundingsOf } from "./home";
import { namedCode, namedFiles, namedFolders, onPath, tempFolders, type CommandLine } from "./named";
import { settingsFiles, settingsInHome } from "./package-settings";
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

/** `empty` is a folder that shows only what later rules name. `temp` is one that the process can also fill, for itself. */
export type Access = "write" | "read" | "empty" | "temp" | "none";

export interface FileRule {
  readonly path: string;
  readonly access: Access;
  /** A file that the program reads in its place. */
  readonly copy?: string;
}

export interface FileRules {
  /** Below a root that is read-only. Outermost first, so that a later rule overrides an earlier one. */
  readonly rules: readonly FileRule[];
  /** Writable folders that may not be renamed, since that would move a protected path out from under its rule. */
  readonly fixed: readonly string[];
  /** Those in emptied folders that lead to what is still shown. */
  readonly links?: readonly Link[];
}

export interface Needs extends CommandLine {
  readonly hidden: readonly string[];
  readonly readable: readonly string[];
  readonly parentsOfMemberFolders: readonly string[];
}

interface Folders {
  /** As the program's definition names them. */
  readonly named: readonly string[];
  readonly emptied: ReadonlyMap<string, Access>;
  /** Where some program may have written. */
  readonly reached: readonly string[];
}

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

function toolscopeCode(): string[] {
  const modules = [PACKAGE_ROOT, ...ancestorsOf(PACKAGE_ROOT)].map((above) =>
    path.join(above, "node_modules"),
  );
  const own = CODE.map((name) => path.join(PACKAGE_ROOT, name));
  return realPaths([...own, ...modules, path.dirname(process.execPath)]);
}

/** These stay read-only when a folder above them is named. */
function startsToolscope(): string[] {
  const npm = path.resolve(process.execPath, "../../lib/node_modules");
  return realPaths([PACKAGE_ROOT, npm, ...onPath(), ...SYSTEM, ...inHome(START_UP)]);
}

/** A program that was given all of one keeps it, and a user may have no home folder of their own. */
function foldersToEmpty(folders: readonly string[]): Map<string, Access> {
  const commonFolders = [homedir(), ...tempFolders()];
  // A name that leads through a link could have been made to lead here.
  const isTrusted = (folder: string): boolean =>
    linksTo(folder).length === 0 || commonFolders.includes(folder);
  const named = realPaths(folders.filter(isTrusted));
  const isKept = (folder: string): boolean => folder === "/" || named.some((one) => isWithin(folder, one));
  const temps = realPaths(tempFolders());
  const emptied = realPaths(commonFolders).filter((folder) => !isKept(folder));
  return new Map(emptied.map((folder) => [folder, temps.includes(folder) ? "temp" : "empty"]));
}

function foldersOf(needs: Needs): Folders {
  const named = namedFolders(needs);
  // Others' programs may have the temp folders.
  return { named, emptied: foldersToEmpty(named), reached: realPaths([...tempFolders(), ...named]) };
}

/** A program could have put a link in a writable folder, to be given what it points to. */
function withoutPlanted(files: readonly string[], { emptied, reached }: Folders): string[] {
  const mayBePlanted = (holder: string): boolean =>
    emptied.get(holder) !== "empty" && reached.some((folder) => isWithin(holder, folder));
  return files.filter((file) => !linkFoldersOf(file).some(mayBePlanted));
}

function writableFolders(folders: Folders): string[] {
  const trusted = withoutPlanted(folders.named, folders);
  return realPaths(trusted).filter((folder) => !isWithin(folder, "/proc") && !isWithin(folder, "/dev"));
}

function isEmptied(access: Access): boolean {
  return access === "empty" || access === "temp";
}

export function accessTo(file: string, rules: readonly FileRule[]): Access {
  return rules.findLast((rule) => isWithin(file, rule.path))?.access ?? "read";
}

function rulesFrom(wanted: ReadonlyMap<string, Access>): FileRule[] {
  const rules: FileRule[] = [];
  for (const [file, access] of [...wanted].sort(([one], [other]) => one.length - other.length)) {
    const inherited = accessTo(file, rules);
    if (inherited !== "none" && (inherited !== access || isEmptied(access))) {
      rules.push({ path: file, access });
    }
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

/** Leaves in the home and temp folders only what the program needs. Returns the links that lead to that. */
function emptyCommonFolders(wanted: Map<string, Access>, needs: Needs, folders: Folders): Link[] {
  const { named, emptied } = folders;
  const code = [...namedCode(needs), process.execPath];
  const trustedCode = withoutPlanted(code, folders);
  const installed = [...runtimesInHome(), ...settingsInHome(), ...onPath().flatMap(installedAt)];
  const needed = [
    ...[PACKAGE_ROOT, ...toolscopeCode()],
    ...withoutPlanted([needs.cwd, ...needs.readable, ...installed, ...named], folders),
  ];
  // In a temp folder every link may be planted, also the one through which a package's command is run.
  const aroundCode = [...emptied].flatMap(([folder, access]) =>
    surroundingsOf(access === "temp" ? code : trustedCode, folder),
  );
  const shown = [...realPaths(needed), ...aroundCode].filter((place) => !emptied.has(place));
  const isInEmptied = (file: string): boolean => ancestorsOf(file).some((above) => emptied.has(above));
  const isLost = (file: string): boolean => {
    const nearest = [file, ...ancestorsOf(file)].find((step) => emptied.has(step) || shown.includes(step));
    return nearest !== undefined && emptied.has(nearest);
  };

  const before = rulesFrom(wanted);
  for (const [file, access] of wanted) {
    if (isLost(file) && access !== "none") wanted.delete(file);
  }
  for (const place of shown.filter(isInEmptied)) wanted.set(place, accessTo(place, before));
  for (const [folder, access] of emptied) {
    if (accessTo(folder, before) !== "none") wanted.set(folder, access);
  }

  const links = [...needed, ...trustedCode].flatMap((file) => linksTo(file));
  return [...new Map(links.map((link) => [link.path, link])).values()];
}

function commonRules(needs: Needs, folders: Folders): FileRules {
  const code = toolscopeCode();
  const wanted = new Map<string, Access>();
  for (const folder of writableFolders(folders)) {
    if (!code.some((part) => isWithin(folder, part))) wanted.set(folder, "write");
  }
  const linkFolders = needs.hidden.flatMap((file) => linkFoldersOf(file));
  for (const file of [...code, ...startsToolscope(), ...linkFolders]) wanted.set(file, "read");
  for (const file of realPaths(needs.hidden)) wanted.set(file, "none");

  hideMemberFolders(wanted, realPaths(needs.parentsOfMemberFolders));
  const links = emptyCommonFolders(wanted, needs, folders);

  const rules = rulesFrom(wanted);
  const above = rules.filter(({ access }) => access !== "write").flatMap((rule) => ancestorsOf(rule.path));
  const fixed = [...new Set(above)].filter((folder) => accessTo(folder, rules) === "write");
  return { rules, fixed, links: links.filter((link) => isEmptied(accessTo(link.path, rules))) };
}

/** The package settings that it could read, though its definition neither names them nor lets it change them. */
function settingsToCopy(needs: Needs, folders: Folders, { rules }: FileRules): string[] {
  const named = realPaths(namedFiles(needs));
  const files = new Set(realPaths(withoutPlanted(settingsFiles(needs.cwd), folders)));
  const isExposed = (file: string): boolean => accessTo(file, rules) === "read" && !named.includes(file);
  return [...files].filter((file) => statOf(file)?.isFile() && isExposed(file));
}

export function fileRulesFor(needs: Needs): { common: FileRules; settings: string[] } {
  const folders = foldersOf(needs);
  const common = commonRules(needs, folders);
  return { common, settings: settingsToCopy(needs, folders, common) };
}
