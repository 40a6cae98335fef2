// Reads and edits JSON as text, so that what is passed on keeps its unknown fields and large integers.
// The text must already have passed JSON.parse.

/** The text of one JSON value. */
export type RawJson = string;

/** An object's members in order, each value still as its text. */
export type RawObject = Map<string, RawJson>;

export const QUOTE = 0x22;
export const COLON = 0x3a;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const SPACE = 0x20;

export function opensContainer(code: number): boolean {
  return code === 0x7b || code === 0x5b;
}

export function closesContainer(code: number): boolean {
  return code === 0x7d || code === 0x5d;
}

/** The index just past the string that opens at `start`. */
export function endOfString(text: string, start: number): number {
  let quote = text.indexOf('"', start + 1);
  while (quote !== -1) {
    let before = quote - 1;
    while (text.charCodeAt(before) === BACKSLASH) before -= 1;
    const isEscaped = (quote - before) % 2 === 0;
    if (!isEscaped) return quote + 1;
    quote = text.indexOf('"', quote + 1);
  }
  return text.length;
}

function skipSpace(text: string, start: number): number {
  let index = start;
  while (text.charCodeAt(index) <= SPACE) index += 1;
  return index;
}

function endOfValue(text: string, start: number): number {
  let depth = 0;
  let index = start;
  while (index < text.length) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) {
      index = endOfString(text, index);
      continue;
    }
    if (depth === 0 && (code === COMMA || code <= SPACE || closesContainer(code))) break;
    if (opensContainer(code)) depth += 1;
    else if (closesContainer(code)) depth -= 1;
    index += 1;
  }
  return index;
}

/** Steps over the colon or comma after a value. At the container's end it stays there. */
function startOfNext(text: string, afterValue: number): number {
  const index = skipSpace(text, afterValue);
  return closesContainer(text.charCodeAt(index)) ? index : skipSpace(text, index + 1);
}

export function membersOf(object: RawJson): RawObject {
  const members: RawObject = new Map();
  let index = skipSpace(object, skipSpace(object, 0) + 1);
  while (object.charCodeAt(index) === QUOTE) {
    const keyEnd = endOfString(object, index);
    const spelled = object.slice(index + 1, keyEnd - 1);
    const key = spelled.includes("\\") ? (JSON.parse(`"${spelled}"`) as string) : spelled;
    const valueStart = startOfNext(object, keyEnd);
    const valueEnd = endOfValue(object, valueStart);
    members.set(key, object.slice(valueStart, valueEnd));
    index = startOfNext(object, valueEnd);
  }
  return members;
}

export function* eachElementOf(array: RawJson): Generator<RawJson> {
  let index = skipSpace(array, skipSpace(array, 0) + 1);
  while (index < array.length && !closesContainer(array.charCodeAt(index))) {
    const end = endOfValue(array, index);
    yield array.slice(index, end);
    index = startOfNext(array, end);
  }
}

export function elementsOf(array: RawJson): RawJson[] {
  return [...eachElementOf(array)];
}

const PLAIN_KEY = /^[\w./-]*$/;

/** Setting up `JSON.stringify` costs several times what a short key does. */
function quoted(key: string): RawJson {
  return PLAIN_KEY.test(key) ? `"${key}"` : JSON.stringify(key);
}

/** Joined, they are `objectOf(members)`. No value is copied, as it is once a joined text is read. */
export function objectPiecesOf(members: RawObject): string[] {
  const pieces = ["{"];
  for (const [key, value] of members) pieces.push(`${pieces.length > 1 ? "," : ""}${quoted(key)}:`, value);
  pieces.push("}");
  return pieces;
}

export function objectOf(members: RawObject): RawJson {
  let text = "";
  for (const [key, value] of members) {
    text += `${text ? "," : ""}${quoted(key)}:${value}`;
  }
  return `{${text}}`;
}

/** The members of an object that is itself a member; none where it is absent or no object. */
export function membersAt(parent: RawObject, key: string): RawObject {
  const value = parent.get(key);
  return value?.startsWith("{") ? membersOf(value) : new Map<string, RawJson>();
}

/** Sets a member to an object, or removes it if that is empty. */
export function setMembersAt(parent: RawObject, key: string, members: RawObject): void {
  if (members.size > 0) parent.set(key, objectOf(members));
  else parent.delete(key);
}

/** In valid JSON a line break can only be white space. */
export function onOneLine(json: RawJson): RawJson {
  return json.replace(/[\r\n]/g, " ");
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
