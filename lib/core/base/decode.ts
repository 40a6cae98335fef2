// Node 20's own TextDecoder reads windows-1252 as Latin-1, and so loses the euro sign and curly quotes.
// The lite entry leaves out the tables of East Asian charsets, which a command should not wait for.
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";

interface Options {
  /** A byte-order mark overrides it. */
  readonly charset?: string | undefined;
  /** Marks each invalid byte with U+FFFD, where the rest of the text is still of use. */
  readonly isLossy?: boolean;
}

/** Making a decoder costs more than reading a short request. */
const STRICT_UTF_8 = new TextDecoder("utf-8", { fatal: true });
const LOSSY_UTF_8 = new TextDecoder("utf-8");

/** Turns bytes into text by the Encoding Standard. Returns undefined for invalid bytes or an unknown charset. */
export function decode(bytes: Uint8Array, { charset, isLossy }: Options = {}): string | undefined {
  const encoding = getBOMEncoding(bytes) ?? charset;
  const usual = isLossy ? LOSSY_UTF_8 : STRICT_UTF_8;
  try {
    return (encoding === undefined ? usual : new TextDecoder(encoding, { fatal: !isLossy })).decode(bytes);
  } catch {
    return undefined;
  }
}
