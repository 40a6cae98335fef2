// The values that a grant is narrowed to. They are compared by digest, since an argument can be large.
import { createHash } from "node:crypto";
import { oneLine } from "../../core/base/text";
import { unindented } from "../../core/json/canonical";
import { canonicalPieces } from "../../core/json/pieces";
import { elementsOf, membersOf, objectOf, type RawJson, type RawObject } from "../../core/json/raw";
import type { CallArguments } from "../../core/policy/arguments";
import { EVERY_ARGUMENT } from "../../core/policy/grants";
import { foldedName } from "../../core/schemas/overrides";
import type { Grant } from "../../store/generated/client";
import type { Keys } from "../../store/keys";

const PREVIEW_LENGTH = 160;

export interface GrantedValue {
  readonly path: string;
  readonly digest: string;
  /** The start of its JSON text. Null if the call left it out, and for `*`, which may stand for a secret. */
  readonly value: string | null;
}

/** Whether some server takes the key for that name: `Owner`, `ow_ner`, `owner[]` and `owner.name` for `owner`. */
function couldMean(key: string, folded: string): boolean {
  const [head = ""] = key.split(/[.[]/, 1);
  return foldedName(key) === folded || foldedName(head) === folded;
}

/** The JSON with only what a server could read at that path, under the keys as they were written. */
function partAt(json: RawJson, [step, ...rest]: readonly string[]): RawJson | undefined {
  if (step === "*" && json.startsWith("["))
    return `[${elementsOf(json)
      .map((element) => partAt(element, rest) ?? "{}")
      .join(",")}]`;
  if (step === undefined || !json.startsWith("{")) return json;

  const wanted = foldedName(step);
  const kept: RawObject = new Map();
  for (const [key, value] of membersOf(json)) {
    if (step !== "*" && !couldMean(key, wanted)) continue;
    const part = step === "*" || key === step ? partAt(value, rest) : value;
    if (part !== undefined) kept.set(key, part);
  }
  return kept.size > 0 ? objectOf(kept) : undefined;
}

function digestAt(json: RawJson, path: string): string {
  const hash = createHash("sha256");
  for (const piece of canonicalPieces(partAt(json, path.split(".")) ?? "{}")) hash.update(piece);
  return hash.digest("base64url");
}

/** A member can have many grants for one tool, and mostly on the same paths. */
const digestsOfCalls = new WeakMap<CallArguments, Map<string, string>>();

export function hasValues(given: CallArguments, values: readonly GrantedValue[]): boolean {
  const digests = digestsOfCalls.get(given) ?? new Map<string, string>();
  digestsOfCalls.set(given, digests);
  return values.every(({ path, digest }) => {
    if (!digests.has(path)) digests.set(path, digestAt(given.json, path));
    return digests.get(path) === digest;
  });
}

/** Without the objects that only lead to it. */
function valueIn(part: RawJson, [step = "", ...rest]: readonly string[]): RawJson {
  const members = part.startsWith("{") ? membersOf(part) : undefined;
  const inner = members?.size === 1 ? members.get(step) : undefined;
  if (inner === undefined) return part;
  return rest.length > 0 ? valueIn(inner, rest) : inner;
}

export function hasValueAt(json: RawJson, path: string): boolean {
  return partAt(json, path.split(".")) !== undefined;
}

export function grantedValueAt(json: RawJson, path: string): GrantedValue {
  const steps = path.split(".");
  const part = path === EVERY_ARGUMENT ? undefined : partAt(json, steps);
  const value = part === undefined ? null : oneLine(unindented(valueIn(part, steps)), PREVIEW_LENGTH);
  return { path, digest: digestAt(json, path), value };
}

export function sealNarrowing(keys: Keys, id: string, values: readonly GrantedValue[]): Grant["narrowing"] {
  return values.length === 0 ? null : keys.seal(JSON.stringify(values), `grant values ${id}`);
}

/** Empty for a grant that holds for any arguments. */
export function openNarrowing(
  keys: Keys,
  { id, narrowing }: Pick<Grant, "id" | "narrowing">,
): GrantedValue[] {
  if (narrowing === null) return [];
  const text = keys.open(narrowing, `grant values ${id}`);
  // What cannot be read matches no call.
  if (text === undefined) return [{ path: EVERY_ARGUMENT, digest: "", value: null }];
  return JSON.parse(text) as GrantedValue[];
}
