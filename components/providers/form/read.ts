import {
  isIssued,
  providerInput,
  type AuthType,
  type DeclaredTool,
  type Hints,
  type ProviderInput,
} from "@/lib/core/schemas/provider";
import type { ProviderItem } from "@/lib/entry/api/contract/providers";
import { HINTS } from "../../tools/view/hints";
import type { Dependencies } from "../../ui/changes";
import { FieldError, type FormValues } from "../../ui/form-values";
import { readIssued } from "./issued-fields";
import { readOAuth } from "./oauth-fields";
import { readOpenApi } from "./openapi-fields";
import { readRelay } from "./relay-fields";
import { readRevision } from "./revision-field";
import { readTls } from "./tls-fields";

type Definition = Omit<ProviderInput, "slug" | "overrides">;

export const DEFAULT_MAX_TOOLS = providerInput.shape.maxTools.parse(undefined);

function readAuth(values: FormValues, before: ProviderItem | undefined): ProviderInput["auth"] {
  const type = values.text("auth.type") as AuthType;
  if (type === "oauth") return readOAuth(values, before?.auth.scopes);
  if (isIssued(type)) return readIssued(type, values, before?.auth.scopes);
  const fields = values.rows("auth.fields").map((row) => ({
    name: row.text("name").trim(),
    header: row.optional("header"),
    query: row.optional("query"),
    env: row.optional("env"),
    // Not trimmed: "Bearer " ends in a space.
    prefix: row.text("prefix") || undefined,
    redact: row.checked("plain") ? false : undefined,
  }));
  if (fields.length === 0) return { type, secret: values.optional("auth.secret") };

  const secrets: Record<string, string> = {};
  for (const { name } of fields) {
    const secret = values.optional(`auth.secrets.${name}`);
    if (secret !== undefined) secrets[name] = secret;
  }
  return { type, fields, secrets: Object.keys(secrets).length > 0 ? secrets : undefined };
}

function readPairs(values: FormValues, list: "headers" | "env"): Record<string, string> {
  const pairs = new Map<string, string>();
  values.rows(list).forEach((row, index) => {
    const name = row.text("name").trim();
    if (pairs.has(name)) throw new FieldError(`${list}.${index}.name`, "is used twice");
    pairs.set(name, row.text("value"));
  });
  return Object.fromEntries(pairs);
}

/** Untouched text stands for the arguments that it was made from, even empty ones or those of several lines. */
function readArguments(values: FormValues, before: string[]): string[] {
  const text = values.text("args");
  if (text === before.join("\n")) return before;
  return text.split(/\r?\n/).filter((line) => line.trim() !== "");
}

function readHints(row: FormValues): Hints | undefined {
  const stated = HINTS.filter(({ name }) => row.optional(`hints.${name}`));
  if (stated.length === 0) return undefined;
  return Object.fromEntries(stated.map(({ name }) => [name, row.text(`hints.${name}`) === "true"]));
}

function readDeclaredTool(row: FormValues): DeclaredTool {
  const requires = row.list("requires");
  return {
    name: row.text("name"),
    description: row.optional("description"),
    inputSchema: row.json("inputSchema"),
    inputSchemaJson: row.optional("inputSchema")?.match(/\d{16}/)?.input,
    hints: readHints(row),
    group: row.optional("group"),
    permission: row.optional("permission") as DeclaredTool["permission"],
    requires: requires.length > 0 ? requires : undefined,
    internal: row.checked("internal") || undefined,
  };
}

export function readDefinition(values: FormValues, before?: ProviderItem): Definition {
  const isProgram = values.text("kind") === "program";
  return {
    name: values.optional("name"),
    url: isProgram ? null : values.text("url").trim(),
    command: isProgram ? values.text("command") : null,
    args: readArguments(values, before?.args ?? []),
    env: readPairs(values, "env"),
    cwd: values.optional("cwd") ?? null,
    sandbox: !isProgram || values.checked("sandbox"),
    shared: values.checked("shared"),
    openapi: readOpenApi(values),
    auth: readAuth(values, before),
    tls: readTls(values),
    trusted: values.checked("trusted"),
    pinned: values.checked("pinned"),
    mask: values.checked("mask") ? ["secret"] : [],
    recordPayloads: values.checked("recordPayloads"),
    forwardScope: values.checked("forwardScope"),
    headers: readPairs(values, "headers"),
    maxTools: values.number("maxTools") ?? DEFAULT_MAX_TOOLS,
    timeout: values.number("timeout") ?? null,
    capabilities: values.list("capabilities"),
    relay: values.text("kind") === "openapi" ? null : readRelay(values, isProgram, before?.relay ?? null),
    revision: readRevision(values),
    tools: values.rows("tools").map(readDeclaredTool),
  };
}

/** A secret is sent only to the place that its form showed, and replaces only the one that was stored then. */
export const PROVIDER_DEPENDENCIES: Dependencies = {
  auth: ["auth", "fingerprint", "url", "command", "args", "env", "cwd"],
  tls: ["tls", "url"],
};
