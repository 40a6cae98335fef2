// Large JSON is mostly a few long values. Those stay in the bytes in which they arrived, and only the rest, the
// outline, is parsed and edited. Code that knows nothing of this reads `json` or `value` as usual and gets the whole.
import type { LongValues } from "./long-values";
import { isRecord, parseOrUndefined, type RawJson } from "./raw";
import type { Rope } from "./rope";

export interface HasJson {
  readonly json: RawJson;
}

export interface Outline {
  readonly text: RawJson;
  readonly values: LongValues;
}

/** A string in a parsed outline. */
export interface Member {
  readonly holder: object;
  readonly key: string;
  /** The key, or for an element that of its array. */
  readonly field: string;
  readonly value: string;
}

/** A UTF-16 code unit takes at most this many bytes. */
const MAX_UNIT_BYTES = 3;

const OUTLINE = Symbol("outline");
const LAZY = Symbol("lazy values");

/** Neither is enumerable, so a copy with another `json` cannot carry the old bytes along. */
interface Hidden {
  readonly [OUTLINE]?: Outline;
  readonly [LAZY]?: Map<string, () => unknown>;
}

/**
 * V8 keeps a getter, with all that it refers to, until a full garbage collection. So this one refers to no bytes, and
 * those are freed by a quick collection once their result has been sent. A `WeakMap` would also keep them longer.
 */
function getterOf(key: string): (this: Hidden) => unknown {
  return function () {
    return this[LAZY]?.get(key)?.();
  };
}

function defineLazily(holder: Hidden, key: string, compute: () => unknown): void {
  let known: unknown;
  if (!holder[LAZY]) Object.defineProperty(holder, LAZY, { value: new Map() });
  holder[LAZY]?.set(key, () => (known ??= compute()));
  Object.defineProperty(holder, key, { enumerable: true, configurable: true, get: getterOf(key) });
}

function outlined<Fields extends object>(fields: Fields, outline: Outline): Fields & HasJson {
  defineLazily(fields, "json", () => outline.values.whole(outline.text));
  return Object.defineProperty(fields as Fields & HasJson, OUTLINE, { value: outline, configurable: true });
}

/** It does not recurse, since the provider chooses the depth. */
export function* stringsIn(root: object): Generator<Member> {
  const open: [object, string][] = [[root, ""]];
  for (let next = open.pop(); next; next = open.pop()) {
    const [holder, outer] = next;
    for (const [key, value] of Object.entries(holder) as [string, unknown][]) {
      const field = Array.isArray(holder) ? outer : key;
      if (typeof value === "string") yield { holder, key, field, value };
      else if (typeof value === "object" && value !== null) open.push([value, field]);
    }
  }
}

/** Has a parsed outline decode each long value when that is read. */
export function completed(root: Record<string, unknown>, values: LongValues): Record<string, unknown> {
  for (const { holder, key, value } of stringsIn(root)) {
    if (values.areIn(value)) defineLazily(holder, key, () => values.parse(value));
  }
  return root;
}

/** Returns undefined unless it is an object. */
export function parseOutline(
  outline: Outline,
): (HasJson & { readonly value: Record<string, unknown> }) | undefined {
  const root = parseOrUndefined(outline.text);
  return isRecord(root) ? outlined({ value: completed(root, outline.values) }, outline) : undefined;
}

/** Returns undefined if it has no long values. */
export function outlineIn(holder: HasJson): Outline | undefined {
  return (holder as Hidden)[OUTLINE];
}

/** JSON to look at, or to edit for `withOutline`. Only its long values differ from those of `json`. */
export function outlineOf(holder: HasJson): RawJson {
  return outlineIn(holder)?.text ?? holder.json;
}

/** Gives `fields` the `json` of an outline that was made from that of `source`. */
export function withOutline<const Fields extends object>(
  source: HasJson,
  text: RawJson,
  fields: Fields,
): Fields & HasJson {
  const values = outlineIn(source)?.values;
  if (values) return outlined(fields, { text, values });
  const holder = fields as Fields & { json: RawJson };
  holder.json = text;
  return holder;
}

/** Joined, they are `json`. */
export function piecesOf(holder: HasJson): (string | Rope)[] {
  const outline = outlineIn(holder);
  return outline ? outline.values.piecesOf(outline.text) : [holder.json];
}

/** The first `length` characters of `json`, for which no more than that is decoded. */
export function startOf(holder: HasJson, length: number): string {
  let start = "";
  for (const piece of piecesOf(holder)) {
    // One character more, since the cut may break the last.
    start += typeof piece === "string" ? piece : piece.slice(0, (length + 1) * MAX_UNIT_BYTES).toString();
    if (start.length >= length) break;
  }
  return start.slice(0, length);
}

export function byteLengthOf(pieces: readonly (string | Buffer | Rope)[]): number {
  let length = 0;
  for (const piece of pieces) length += typeof piece === "string" ? Buffer.byteLength(piece) : piece.length;
  return length;
}
