// Large JSON a piece at a time, so that hashing, storing or sending it makes no further copy of the whole.
import { compareText } from "../base/text";
import { canonical, unindented } from "./canonical";
import { eachElementOf, endOfString, membersOf, type RawJson } from "./raw";
import { continuesCharacter } from "./rope";

const PIECE_LENGTH = 2 ** 15;
/** Up to that much of a string's inside. It ends within neither an escape nor a surrogate pair, however spelled. */
const STRING_PIECE = /(?:[^\\]{1,128}|\\u.{4}|\\.){1,256}(?:[\udc00-\udfff]|\\u[dD][c-fC-F]..)?/gs;
/** Of a string that is cut off: all but a last escape that is incomplete, or may be the first half of a pair. */
const WHOLE_CHARACTERS = /^(?:[^\\]+|\\[^u]|\\u(?![dD][89abAB]).{4}|\\u.{4}(?=[^\\]|\\[^u]|\\u.{4}))*/s;

/** Slices of about `length`, each of which can be encoded by itself. */
export function* slicesOf(text: string, length = PIECE_LENGTH): Generator<string> {
  for (let start = 0, end: number; start < text.length; start = end) {
    end = start + length;
    const isInsidePair = (text.codePointAt(end - 1) ?? 0) > 0xffff;
    if (isInsidePair) end += 1;
    yield text.slice(start, end);
  }
}

export function* slicesOfAll(texts: readonly string[]): Generator<string> {
  for (const text of texts) yield* slicesOf(text);
}

/** The same, of bytes in UTF-8. */
export function* decodedSlicesOf(bytes: Buffer): Generator<string> {
  for (let start = 0, end: number; start < bytes.length; start = end) {
    end = start + PIECE_LENGTH;
    while (continuesCharacter(bytes[end])) end += 1;
    yield bytes.toString("utf8", start, end);
  }
}

function* respelled(string: RawJson): Generator<string> {
  yield '"';
  for (const [piece] of string.slice(1, -1).matchAll(STRING_PIECE))
    yield canonical(`"${piece}"`).slice(1, -1);
  yield '"';
}

/** Text as it is to be written, or a large value that is still to be taken apart. */
type Part = string | Iterator<Part>;

function partOf(json: RawJson): Part {
  if (json.length <= PIECE_LENGTH) return canonical(json);
  if (json.startsWith('"')) return respelled(json);
  if (json.startsWith("[")) return partsOfArray(json);
  return json.startsWith("{") ? partsOfObject(json) : json;
}

function* partsOfArray(array: RawJson): Generator<Part> {
  yield "[";
  let separator = "";
  for (const element of eachElementOf(array)) {
    yield separator;
    yield partOf(element);
    separator = ",";
  }
  yield "]";
}

function* partsOfObject(object: RawJson): Generator<Part> {
  yield "{";
  const members = [...membersOf(object)].sort(([left], [right]) => compareText(left, right));
  for (const [index, [key, value]] of members.entries()) {
    yield `${index > 0 ? "," : ""}${JSON.stringify(key)}:`;
    yield partOf(value);
  }
  yield "}";
}

/** Joined, they are `canonical(json)`. With `yield*`, each part would pass through every level of nesting. */
export function* canonicalPieces(json: RawJson): Generator<string> {
  const open: Iterator<Part>[] = [[partOf(json)].values()];
  let gathered = "";
  for (let parts = open.at(-1); parts; parts = open.at(-1)) {
    const next = parts.next();
    if (next.done) {
      open.pop();
    } else if (typeof next.value !== "string") {
      open.push(next.value);
    } else if (gathered.length + next.value.length > PIECE_LENGTH) {
      yield gathered;
      gathered = next.value;
    } else {
      gathered += next.value;
    }
  }
  yield gathered;
}

/** Where the string begins that the text ends in, or -1. */
function startOfOpenString(text: string): number {
  const padded = `${text} `;
  let start = padded.indexOf('"');
  for (let end: number; start !== -1; start = padded.indexOf('"', end)) {
    end = endOfString(padded, start);
    if (end === padded.length) break;
  }
  return start;
}

/** Joined, they are `unindented` of the JSON that the slices make up. */
export function* unindentedPieces(slices: Iterable<string>): Generator<string> {
  /** Within a string: a quote that opens it again, and an escape that the last slice cut. */
  let carried = "";
  for (const slice of slices) {
    const text = carried + slice;
    const added = carried === "" ? 0 : 1;
    const open = startOfOpenString(text);
    const end = open === -1 ? text.length : open + (WHOLE_CHARACTERS.exec(text.slice(open))?.[0].length ?? 0);
    yield open === -1 ? unindented(text).slice(added) : unindented(`${text.slice(0, end)}"`).slice(added, -1);
    carried = open === -1 ? "" : `"${text.slice(end)}`;
  }
}

/** The JSON string that holds these pieces of text. */
export function* stringPieces(pieces: Iterable<string>): Generator<string> {
  yield '"';
  for (const piece of pieces) yield JSON.stringify(piece).slice(1, -1);
  yield '"';
}
