// Package managers need their settings to find the right registry, but those also hold the operator's logins.
// So a program reads copies without them.
import { createHash } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import path from "node:path";
import {
  isSwitch,
  looksSecret,
  maskText,
  mayHoldKey,
  mayNameKey,
} from "../../../formats/client-config/secrets";
import { isOneVariable } from "../../../formats/client-config/variables";
import { replaceFile } from "../../../store/maintenance/durable-file";
import { inHome } from "./home";
import { realPaths, statOf } from "./paths";

/** In the data folder. A copy is named by its content, so replicas can share it. */
const COPIES = "package-settings";

/** Each with the variable that names another file in its place. */
const IN_HOME = {
  ".npmrc": "npm_config_userconfig",
  ".gitconfig": "GIT_CONFIG_GLOBAL",
  ".pip/pip.conf": "PIP_CONFIG_FILE",
  ".config/pip/pip.conf": "PIP_CONFIG_FILE",
  ".config/uv/uv.toml": "UV_CONFIG_FILE",
  ".config/mise/config.toml": "MISE_GLOBAL_CONFIG_FILE",
};
const OF_SYSTEM = ["/etc/npmrc", "/etc/gitconfig", "/etc/pip.conf", "/etc/uv/uv.toml"];
const IN_WORKING_FOLDER = [".npmrc", ".git/config"];

/** A login that ends in a variable is given by the provider's definition. */
const LOGIN_IN_ADDRESS = /(?<=https?:\/\/)[^\s/]*[^\s/}]@/gi;
const SETTING = /^([^=]*?([^=:]*)=\s*["']?)(.*?)(["']?\s*)$/s;
const COMMENT = /^\s*[#;]/;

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

/** A registry's address stays, also when it no longer works, or its packages would be taken from the public one. */
function lineWithoutLogin(line: string): string[] {
  if (COMMENT.test(line) && mayHoldKey(line)) return [];
  const [, start, name = "", value = "", end = ""] = SETTING.exec(line) ?? [];
  if (start === undefined || isSwitch(value) || isOneVariable(value)) return [line];
  if (mayNameKey(name)) return [];
  if (value.includes("://")) return [start + maskText(value) + end];
  return looksSecret(value) ? [] : [line];
}

export function withoutLogins(settings: string): string {
  return settings.replace(LOGIN_IN_ADDRESS, "").split("\n").flatMap(lineWithoutLogin).join("\n");
}

/** Returns undefined if it cannot be made. */
export async function copyWithoutLogins(file: string, dataDir: string): Promise<string | undefined> {
  try {
    const text = withoutLogins(await readFile(file, "utf8"));
    const copy = path.join(dataDir, COPIES, createHash("sha256").update(text).digest("hex"));
    await mkdir(path.dirname(copy), { recursive: true, mode: 0o700 });
    if (!statOf(copy)) await replaceFile(copy, text);
    return copy;
  } catch {
    return undefined;
  }
}
