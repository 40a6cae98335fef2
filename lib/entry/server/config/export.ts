import type { Steps } from "../../../core/base/steps";
import { isRecord } from "../../../core/json/raw";
import { wordsOf } from "../../../formats/client-config/secrets";
import type { ExportedConfig } from "../../api/contract/config";
import { keyOf, type Kind } from "./ownership";
import type { ProvidedMembers } from "./provided-members";
import { mapSecrets } from "./secrets";
import { keepingReference } from "./stand-ins";
import type { Fields, Item, StoredTenant } from "./stored";
import { mapTexts, valueAt, type Path } from "./values";
import { yamlOf, yamlOfTenants } from "./yaml-text";

const LISTS: Partial<Record<Kind, string>> = {
  member: "members",
  provider: "providers",
  profile: "profiles",
};
const LOOKS_LIKE_VARIABLE = /\$\{[A-Za-z_]\w*(:-[^}]*)?\}/g;
/** They add nothing to a variable's name. */
const PLAIN_STEPS: readonly Path[number][] = ["auth", "secrets", "headers", "env", "tokens"];

/** Hands out a name for each secret, such as ACME_TRACKER_SECRET. */
class VariableNames {
  readonly taken = new Set<string>();

  referenceFor(steps: Path): string {
    const words = wordsOf(steps.join(" ")).filter(Boolean);
    const wanted = words.join("_").toUpperCase().replace(/^\d/, "_$&");
    let name = wanted;
    for (let count = 2; this.taken.has(name); count += 1) name = `${wanted}_${count}`;
    this.taken.add(name);
    return keepingReference(name);
  }
}

function asWritten(fields: Fields, owner: Path, names: VariableNames): Fields {
  const literal = mapTexts(fields, (text) => text.replace(LOOKS_LIKE_VARIABLE, "$$$&"));
  const written = mapSecrets(literal, (_, path) => {
    // By its name, since its position changes when another is added.
    const isToken = path[0] === "tokens";
    const steps = isToken ? [String(valueAt(fields, [...path.slice(0, 2), "name"])), "token"] : path;
    return names.referenceFor([...owner, ...steps.filter((step) => !PLAIN_STEPS.includes(step))]);
  }) as Fields;
  if (isRecord(written.openapi)) written.openapi = names.referenceFor([...owner, "openapi"]);
  return written;
}

function whyLeftOut(item: Item, isOperator: boolean): string | undefined {
  const { kind, managed, disabled, ofPack, fields } = item;
  // A file's member is disabled only by a directory, which naming them does not undo.
  if (disabled && !(managed && kind === "member")) return "it is disabled";
  if (ofPack) return "it belongs to a pack";
  return fields.command !== undefined && !isOperator ? "only operators define stdio providers" : undefined;
}

export interface ExportedTenant extends StoredTenant {
  readonly provided: ProvidedMembers;
}

/** `sections` are those that belong to no tenant. */
export function* exportConfig(
  tenants: readonly ExportedTenant[],
  sections: Record<string, Fields>,
  isOperator: boolean,
): Steps<ExportedConfig> {
  const names = new VariableNames();
  const comments: string[] = [];
  const file: Fields = {};
  for (const [name, fields] of Object.entries(sections)) {
    if (Object.keys(fields).length > 0) file[name] = asWritten(fields, [], names);
  }
  const entries: Fields[] = [];
  for (const { row, items, provided } of tenants) {
    const { slug } = row;
    const entry: Fields = {};
    for (const source of new Set(provided.values()))
      comments.push(`Left out of ${slug}: the members who follow ${source}.`);
    for (const item of items.values()) {
      if (item.kind === "member" && provided.has(item.name ?? "")) continue;
      const cause = whyLeftOut(item, isOperator);
      if (cause) {
        comments.push(`Left out of ${slug}: the ${keyOf(item.kind, item.name)}, since ${cause}.`);
        continue;
      }
      const written = asWritten(item.fields, [slug, item.name ?? ""], names);
      const list = LISTS[item.kind];
      if (list) ((entry[list] ??= []) as Fields[]).push(written);
      else Object.assign(entry, written);
      yield;
    }
    entries.push(entry);
  }

  const variables = [...names.taken];
  if (variables.length > 0) {
    comments.unshift(
      "Where a variable with the default (stored) is not set, the server keeps the value that it has.",
    );
  }
  const heading = comments.map((line) => `# ${line}\n`).join("");
  return { text: heading + (yield* yamlOf(file)) + (yield* yamlOfTenants(entries)), variables };
}
