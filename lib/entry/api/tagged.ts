// An answer whose entity tag is a digest of all that it says, so that no field can change without it.
import type { IncomingMessage, ServerResponse } from "node:http";
import { digestOf } from "../../core/catalog/catalog";
import { byteLengthOf } from "../../core/json/outline";
import { writeJsonHead } from "../http/respond";
import type { Operation } from "./contract/operation";
import { piecesOf } from "./verbatim";

/** The fields that are too large to build for each request. Their text is read only if it is to be sent. */
export interface LargeFields {
  /** Of that text. */
  readonly digest: string;
  /** Each field's JSON text, in pieces. */
  read(): Promise<Readonly<Record<string, readonly (string | Buffer)[]>>>;
}

const largeFields = new WeakMap<object, LargeFields>();

/** `result` holds a placeholder for each of these fields, so that it passes its operation's schema. */
export function withLargeFields<Result extends object>(result: Result, fields: LargeFields): Result {
  largeFields.set(result, fields);
  return result;
}

export function largeFieldsOf(result: unknown): LargeFields | undefined {
  return largeFields.get(result as object);
}

/** A proxy that compresses marks a tag as weak, or adds the encoding to it, so only the digest is looked for. */
function isHeld({ headers }: IncomingMessage, digest: string): boolean {
  return headers["if-none-match"]?.includes(digest) ?? false;
}

/** The bytes are kept anyway and are not copied, so there is nothing to gain by waiting for the reader. */
async function send(
  response: ServerResponse,
  output: object,
  large: LargeFields,
  headers?: Record<string, string>,
): Promise<void> {
  const pieces = [...piecesOf(output, await large.read())];
  writeJsonHead(response, 200, byteLengthOf(pieces), headers);
  for (const piece of pieces) response.write(piece);
  response.end();
}

export async function sendWithLargeFields(
  response: ServerResponse,
  { tagged }: Operation,
  output: object,
  large: LargeFields,
): Promise<void> {
  if (!tagged) return send(response, output, large);
  const digest = digestOf(large.digest + JSON.stringify(output));
  const etag = `"${digest}"`;
  if (isHeld(response.req, digest)) {
    response.writeHead(304, { etag, "cache-control": "no-store" }).end();
    return;
  }
  await send(response, output, large, { etag });
}
