import { closesContainer, COLON, endOfString, opensContainer, parseOrUndefined, QUOTE } from "./raw";

export interface Shape {
  readonly depth: number;
  readonly keys: number;
  readonly containers: number;
}

/** Measures text that need not be valid JSON, without building anything. */
export function shapeOf(text: string): Shape {
  let depth = 0;
  let deepest = 0;
  let keys = 0;
  let containers = 0;
  for (let index = 0; index < text.length; index += 1) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) {
      index = endOfString(text, index) - 1;
    } else if (code === COLON) {
      keys += 1;
    } else if (opensContainer(code)) {
      containers += 1;
      depth += 1;
      deepest = Math.max(deepest, depth);
    } else if (closesContainer(code)) {
      depth -= 1;
    }
  }
  return { depth: deepest, keys, containers };
}

function countKeys(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  let keys = 0;
  if (Array.isArray(value)) for (const element of value) keys += countKeys(element);
  else for (const key in value) keys += 1 + countKeys((value as Record<string, unknown>)[key]);
  return keys;
}

export type StrictParse =
  | { readonly ok: true; readonly value: unknown }
  | { readonly ok: false; readonly isSyntax: boolean; readonly cause: string };

/** Parses a request. A repeated key is refused, since two readers could each take another of its values. */
export function parseStrictly(text: string, maxDepth: number): StrictParse {
  const shape = shapeOf(text);
  if (shape.depth > maxDepth) {
    return { ok: false, isSyntax: false, cause: `is nested deeper than the limit of ${maxDepth} levels` };
  }
  const value = parseOrUndefined(text);
  if (value === undefined) return { ok: false, isSyntax: true, cause: "is not valid JSON" };
  if (countKeys(value) !== shape.keys)
    return { ok: false, isSyntax: false, cause: "has a duplicate JSON key" };
  return { ok: true, value };
}
