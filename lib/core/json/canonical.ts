import { compareText } from "../base/text";
import { elementsOf, endOfString, membersOf, objectOf, type RawJson } from "./raw";

/** Only with one of these can `JSON.stringify` spell a string otherwise. */
const RESPELLED = /[\\\ud800-\udfff]/;

/** Equal for two texts that differ only in key order, white space or string escapes. Numbers stay as written. */
export function canonical(json: RawJson): RawJson {
  if (json.startsWith('"')) return RESPELLED.test(json) ? JSON.stringify(JSON.parse(json)) : json;
  if (json.startsWith("[")) return `[${elementsOf(json).map(canonical).join(",")}]`;
  if (!json.startsWith("{")) return json;
  const members = [...membersOf(json)].sort(([left], [right]) => compareText(left, right));
  return objectOf(new Map(members.map(([key, value]) => [key, canonical(value)])));
}

/** Characters that take no room or reorder others, with which a text can look like another. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

function visible(text: string): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(UNSEEN, (character) => character.split("").map(escape).join(""));
}

/** The same JSON with its strings as `indented` shows them, and its own layout. */
export function unindented(json: RawJson): RawJson {
  if (!RESPELLED.test(json) && json.search(UNSEEN) === -1) return json;
  const parts: string[] = [];
  let copied = 0;
  for (let start = json.indexOf('"'), end: number; start !== -1; start = json.indexOf('"', end)) {
    end = endOfString(json, start);
    const written = json.slice(start, end);
    const shown = visible(JSON.parse(written) as string);
    if (shown === written) continue;
    parts.push(json.slice(copied, start), shown);
    copied = end;
  }
  return parts.join("") + json.slice(copied);
}

/** The same JSON laid out for a person who has to judge it. */
export function indented(json: RawJson, indent = ""): RawJson {
  if (json.startsWith('"')) return visible(JSON.parse(json) as string);
  const isArray = json.startsWith("[");
  if (!isArray && !json.startsWith("{")) return json;

  const inner = `${indent}  `;
  const lines = isArray
    ? elementsOf(json).map((element) => indented(element, inner))
    : [...membersOf(json)].map(([key, value]) => `${visible(key)}: ${indented(value, inner)}`);
  const body = lines.length === 0 ? "" : `\n${inner}${lines.join(`,\n${inner}`)}\n${indent}`;
  return isArray ? `[${body}]` : `{${body}}`;
}
