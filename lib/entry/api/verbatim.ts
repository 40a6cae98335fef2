// Fields of a response that are sent as the JSON text that they are: large numbers stay exact, and large values are
// not copied.
import type { ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { pace } from "../../core/base/pace";
import { errorCode } from "../../core/base/problem";

/** So many characters are sent without queuing behind long work. */
const SHORT_ANSWER = 2 ** 20;

/** Each field's JSON text, in pieces. */
type VerbatimFields = Readonly<Record<string, Iterable<string>>>;

const verbatimFields = new WeakMap<object, VerbatimFields>();

/** `result` holds a placeholder for each of these fields, so that it passes its operation's schema. */
export function withVerbatim<Result extends object>(
  result: Result,
  fields: Partial<Record<keyof Result, Iterable<string>>>,
): Result {
  verbatimFields.set(result, fields as VerbatimFields);
  return result;
}

export function verbatimFieldsOf(result: unknown): VerbatimFields | undefined {
  return verbatimFields.get(result as object);
}

export function* piecesOf<Piece>(
  output: object,
  fields: Readonly<Record<string, Iterable<Piece>>>,
): Generator<Piece | string> {
  const members = Object.entries(output).filter(([, value]) => value !== undefined);
  yield "{";
  for (const [index, [key, value]] of members.entries()) {
    yield `${index > 0 ? "," : ""}${JSON.stringify(key)}:`;
    yield* fields[key] ?? [JSON.stringify(value)];
  }
  yield "}";
}

/** A reader that keeps up never makes a write wait, so nothing else would run until the end of a large answer. */
async function* paced(pieces: Iterable<string>): AsyncGenerator<string> {
  let sent = 0;
  for (const piece of pieces) {
    yield piece;
    sent += piece.length;
    if (sent > SHORT_ANSWER) await pace();
  }
}

export async function sendWithVerbatim(
  response: ServerResponse,
  output: object,
  fields: VerbatimFields,
): Promise<void> {
  response.writeHead(200, {
    "content-type": "application/json",
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
  });
  try {
    await pipeline(Readable.from(paced(piecesOf(output, fields)), { highWaterMark: 1 }), response);
  } catch (error) {
    const hasReaderLeft = errorCode(error) === "ERR_STREAM_PREMATURE_CLOSE";
    if (!hasReaderLeft) throw error;
  }
}
