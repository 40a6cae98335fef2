import type { IncomingMessage } from "node:http";
import type { Awaitable } from "../../core/base/awaitable";
import { decode } from "../../core/base/decode";
import { Problem } from "../../core/base/problem";
import { ScratchBytes } from "../../core/base/scratch-bytes";
import { formatBytes } from "../../core/base/text";

const LARGE_BYTES = 2 ** 18;

export function isJson(request: IncomingMessage): boolean {
  return /^application\/([\w.-]+\+)?json\s*(;|$)/i.test(request.headers["content-type"] ?? "");
}

export function tooLarge(maxBytes: number): Problem {
  return new Problem("too_large", `The request is larger than the limit of ${formatBytes(maxBytes)}.`);
}

/** Gives `take` each chunk of the body. */
function receive(request: IncomingMessage, maxBytes: number, take: (chunk: Buffer) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    const stated = Number(request.headers["content-length"]);
    let bytes = stated > maxBytes ? stated : 0;
    if (bytes > maxBytes) reject(tooLarge(maxBytes));

    // The rest is read and dropped, since a client that is still sending would not see the answer to a reset.
    request.on("data", (chunk: Buffer) => {
      if (bytes > maxBytes) return;
      bytes += chunk.length;
      if (bytes > maxBytes) reject(tooLarge(maxBytes));
      else take(chunk);
    });
    request.on("end", resolve);
    const broken = (): void => reject(new Problem("invalid", "The request was cut short."));
    request.on("error", broken);
    if (request.destroyed) broken();
  });
}

export async function collect(request: IncomingMessage, maxBytes: number): Promise<Buffer[]> {
  const chunks: Buffer[] = [];
  await receive(request, maxBytes, (chunk) => chunks.push(chunk)).catch((error: unknown) => {
    // The request lives on while the rest of it is dropped.
    chunks.length = 0;
    throw error;
  });
  return chunks;
}

/** Refuses as soon as the size is known to be over the limit. */
export function readBody(request: IncomingMessage, maxBytes: number): Awaitable<string> {
  const isAllHere = request.complete && request.readableLength > 0 && request.readableLength <= maxBytes;
  // Asking for more than there is gives all of it and ends the stream. Without a size, newer Nodes give one chunk.
  return isAllHere
    ? textOf(request.read(request.readableLength + 1) as Buffer)
    : awaitBody(request, maxBytes);
}

async function awaitBody(request: IncomingMessage, maxBytes: number): Promise<string> {
  if (Number(request.headers["content-length"]) < LARGE_BYTES)
    return textOf(Buffer.concat(await collect(request, maxBytes)));

  const body = new ScratchBytes(maxBytes);
  try {
    await receive(request, maxBytes, (chunk) => body.add(chunk));
    return textOf(body.bytes);
  } finally {
    body.release();
  }
}

export function textOf(body: Uint8Array): string {
  const text = decode(body);
  if (text === undefined) throw new Problem("invalid", "The request is not UTF-8.");
  return text;
}

/** A request's address without its query, which some monitors add to get past caches. */
export function pathIn(url = ""): string {
  const query = url.indexOf("?");
  return query === -1 ? url : url.slice(0, query);
}
