// Package managers need their settings to find the right registry, but those also hold the operator's logins.
// So a program reads copies without them.
import { randomUUID } from "node:crypto";
import { link, mkdir, readFile, rm } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";
import writeFileAtomic from "write-file-atomic";
import { decode } from "../../../core/base/decode";
import { digestOf } from "../../../core/catalog/catalog";
import {
  holdsNoSecret,
  looksSecret,
  maskText,
  mayHoldKey,
  mayNameKey,
} from "../../../formats/client-config/secrets";
import { normalizeText } from "../../../formats/input/text-file";
import { inHome } from "./home";
import { realPaths, statOf } from "./paths";

/** In the data folder. A copy is named by its content, so replicas can share it. */
const COPIES = "package-settings";

/** Each with the variable that names another file in its place, if there is one. */
const IN_HOME = {
  ".npmrc": "npm_config_userconfig",
  ".config/pnpm/rc": undefined,
  ".bunfig.toml": undefined,
  ".yarnrc": undefined,
  ".yarnrc.yml": undefined,
  ".cargo/config.toml": undefined,
  ".config/go/env": "GOENV",
  ".gitconfig": "GIT_CONFIG_GLOBAL",
  ".pip/pip.conf": "PIP_CONFIG_FILE",
  ".config/pip/pip.conf": "PIP_CONFIG_FILE",
  ".config/uv/uv.toml": "UV_CONFIG_FILE",
  ".config/mise/config.toml": "MISE_GLOBAL_CONFIG_FILE",
};
const OF_SYSTEM = ["/etc/npmrc", "/etc/gitconfig", "/etc/pip.conf", "/etc/uv/uv.toml"];
const IN_WORKING_FOLDER = [".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", "uv.toml", ".git/config"];

/** A login that ends in a variable is given by the provider's definition. */
const LOGIN_IN_ADDRESS = /(?<=https?:\/\/)[^\s/]*[^\s/}]@/gi;
const SETTING = /^([^=]*?([^=:]*)=\s*["']?)(.*?)(["']?\s*)$/s;
/** Yarn writes `name: value` or `name "value"`. */
const YARN_SETTING = /^[\s#]*"?(?:\S*:)?([\w-]+)"?:?\s+["']?([^=\s].*?)["']?\s*$/;
const COMMENT = /^\s*[#;]/;
const SCOPE = /^\s*["']?@/;
const TABLE_MEMBER = /([\w-]+)\s*=\s*(?:"((?:\\.|[^"\\])*)"|'([^']*)')/g;
/** The program has its own, and could not write to the operator's. */
const CACHE_SETTING = /^\s*(store|cache|state)-dir\s*=/;
const GIT_COMMAND = /=\s*"?!/;
const AUTHORITIES = /^\s*(?:cafile|cert|sslCAInfo)\s*=\s*["']?(.+\.(?:pem|crt|cer))["']?\s*$/gim;
const HOME_AT_START = /^(~|\$\{HOME\})(?=\/)/;

export function settingsInHome(): string[] {
  return inHome(Object.keys(IN_HOME));
}

export function settingsFiles(cwd: string): string[] {
  const ofNode = path.resolve(process.execPath, "../../etc/npmrc");
  return [
    ...settingsInHome(),
    ...OF_SYSTEM,
    ofNode,
    ...IN_WORKING_FOLDER.map((name) => path.join(cwd, name)),
  ];
}

export function variableNaming(file: string): string | undefined {
  return Object.entries(IN_HOME).find(([name]) => realPaths(inHome([name])).includes(file))?.[1];
}

/** A comment in another charset must not cost the file its registry. */
async function readSettings(file: string): Promise<string> {
  return normalizeText(file, decode(await readFile(file), { isLossy: true }) ?? "");
}

/** The files of private authorities that the operator's settings name, without which their registry is refused. */
export async function authoritiesInSettings(): Promise<string[]> {
  const files = [...settingsInHome(), ...OF_SYSTEM];
  const texts = await Promise.all(files.map((file) => readSettings(file).catch(() => "")));
  const named = [...texts.join("\n").matchAll(AUTHORITIES)].map(([, file = ""]) =>
    file.replace(HOME_AT_START, homedir),
  );
  return named.filter((file) => path.isAbsolute(file) && statOf(file)?.isFile());
}

/** Such as Bun's `{ token = "…", url = "…" }`. */
function tableWithoutLogin(table: string): string {
  return table.replace(TABLE_MEMBER, (member, name: string, double?: string, single?: string) =>
    mayNameKey(name) && !holdsNoSecret(double ?? single ?? "") ? `${name} = ""` : member,
  );
}

function isYarnLogin(line: string): boolean {
  const [, name = "", value = ""] = YARN_SETTING.exec(line) ?? [];
  return mayNameKey(name) && !holdsNoSecret(value);
}

/** A registry's address stays, also when it no longer works, or its packages would be taken from the public one. */
function lineWithoutLogin(line: string): string[] {
  if (CACHE_SETTING.test(line) || isYarnLogin(line) || (COMMENT.test(line) && mayHoldKey(line))) return [];
  const [, start, name = "", value = "", end = ""] = SETTING.exec(line) ?? [];
  if (start === undefined || holdsNoSecret(value)) return [line];
  if (mayNameKey(name) && !SCOPE.test(name)) return [];
  if (value.includes("://") || value.startsWith("{"))
    return [start + maskText(tableWithoutLogin(value)) + end];
  return looksSecret(value) ? [] : [line];
}

/** For one variable that is not set, pnpm ignores the whole file and asks the public registry. So it becomes plain text. */
function lineWithoutUnset(line: string, variables: readonly string[]): string {
  if (GIT_COMMAND.test(line)) return line;
  return line.replace(/\$\{(\w+)\}/g, (found, name: string) => (variables.includes(name) ? found : name));
}

/** `variables` are the names of those that the program gets. */
export function withoutLogins(settings: string, variables: readonly string[]): string {
  const lines = settings.split("\n").map((line) => lineWithoutUnset(line, variables));
  return lines.flatMap((line) => lineWithoutLogin(line.replace(LOGIN_IN_ADDRESS, ""))).join("\n");
}

/** Unlike a rename, a link leaves a copy that is already there. A sandbox fails to mount one that is being replaced. */
async function createIfMissing(copy: string, text: string): Promise<void> {
  const draft = `${copy}.${randomUUID()}`;
  await writeFileAtomic(draft, text, { mode: 0o600 });
  // Another start was first, or this file system has no links.
  await link(draft, copy).catch(() => undefined);
  await rm(draft);
}

/** Returns undefined if it cannot be made. */
export async function copyWithoutLogins(
  file: string,
  dataDir: string,
  variables: readonly string[],
): Promise<string | undefined> {
  try {
    const text = withoutLogins(await readSettings(file), variables);
    const copy = path.join(dataDir, COPIES, digestOf(text));
    await mkdir(path.dirname(copy), { recursive: true, mode: 0o700 });
    if (!statOf(copy)) await createIfMissing(copy, text);
    // One that a full disk has cut short may lack its registry.
    const isWhole = (): boolean => statOf(copy)?.size === BigInt(Buffer.byteLength(text));
    if (!isWhole()) await writeFileAtomic(copy, text, { mode: 0o600 });
    return isWhole() ? copy : undefined;
  } catch {
    return undefined;
  }
}
