// A large result is read as an outline. Whatever comes of that must be what comes of reading it whole.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Gatherer, NEVER_LARGE, type Sizes } from "../../../lib/core/json/gatherer";
import { outlineIn, outlineOf, piecesOf, startOf } from "../../../lib/core/json/outline";
import { parseOrUndefined } from "../../../lib/core/json/raw";
import { Rope } from "../../../lib/core/json/rope";
import { answerIn } from "../../../lib/upstream/mcp/exchange";
import { messagesIn, type Message } from "../../../lib/upstream/mcp/messages";
import { redactAnswer, redactLargeResult } from "../../../lib/upstream/redaction/redact";
import { check } from "../property";
import { base64, escaped, inJson, layers, made, secret, shortSecret } from "./hidden-secrets";

const KEY = "sk-9fQx7Lm2Zp4Rt8Vw1";
const SMALL: Sizes = { large: 16, long: 24 };

const chunkLengths = fc.array(fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 1500 })), {
  minLength: 1,
  maxLength: 4,
});

function chunksOf(bytes: Buffer, lengths: number[]): Buffer[] {
  const chunks: Buffer[] = [];
  for (let start = 0; start < bytes.length; start += chunks.at(-1)!.length)
    chunks.push(bytes.subarray(start, start + lengths[chunks.length % lengths.length]!));
  return chunks;
}

function read(bytes: Buffer, sizes: Sizes, lengths = [bytes.length]): Message[] {
  const gatherer = new Gatherer(sizes);
  for (const chunk of chunksOf(bytes, lengths)) gatherer.add(chunk);
  return messagesIn(gatherer.takeText(), gatherer.takeValues());
}

const inMessage = (result: string) => Buffer.from(`{"jsonrpc":"2.0","id":1,"result":${result}}`);

function answerOf(result: string, sizes: Sizes, lengths?: number[]) {
  const answer = answerIn(read(inMessage(result), sizes, lengths)[0]!, 1);
  if (answer?.kind !== "result") throw new Error("It has no result.");
  return answer;
}

describe("reading", () => {
  const LONG = "a long enough value to be taken out, ".repeat(4);
  const unit = fc.constantFrom(...'ab é文😀\n"\\/\u0001\ud83d');
  const data = fc.jsonValue({ stringUnit: unit, maxDepth: 3 });
  const result = fc
    .tuple(fc.string({ unit, maxLength: 90, size: "max" }), data, fc.nat(1))
    .map(([text, other, indent]) =>
      JSON.stringify({ content: [{ text }], structuredContent: { other, LONG }, [LONG]: LONG }, null, indent),
    );
  const byte = fc.constantFrom(...Buffer.from('{}[],:"\\/ \t\n\0\x1f01-+.eEuatn'), 0x80, 0xc3, 0xf0, 0xff);
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(1), fc.array(byte, { maxLength: 2 })), { maxLength: 2 });

  it("gives the same messages, and refuses the same, wherever bytes are cut or damaged", () => {
    const seen = { outlined: 0, refused: 0 };
    check(
      fc.property(result, damage, chunkLengths, fc.nat(400), (json, edits, lengths, length) => {
        const bytes = [...inMessage(json)];
        for (const [at, removed, added] of edits) bytes.splice(at % bytes.length, removed, ...added);
        const plain = read(Buffer.from(bytes), NEVER_LARGE);
        const large = read(Buffer.from(bytes), SMALL, lengths);

        expect(large.map((message) => startOf(message, length))).toEqual(
          plain.map((message) => message.json.slice(0, length)),
        );
        expect(large.map((message) => message.json)).toEqual(plain.map((message) => message.json));
        expect(JSON.stringify(large.map(({ value }) => value))).toBe(
          JSON.stringify(plain.map(({ value }) => value)),
        );
        if (large.some(outlineIn)) seen.outlined += 1;
        if (plain.length === 0) seen.refused += 1;
      }),
      1500,
    );
    expect(seen.outlined).toBeGreaterThan(300);
    expect(seen.refused).toBeGreaterThan(100);
  });

  it("takes out structured content exactly if it is JSON", () => {
    const tokens = String.raw`{ } [ ] , : "a" "a": 0 1 - + . e E true false null nul "\u00e9" "\u00e" "\x" "\/"`;
    const soup = fc.array(fc.constantFrom(" ", "\n", "\v", '"\t"', ...tokens.split(" ")), { maxLength: 6 });
    const number = made("01-+.eE", 1, 6).map((text) => [text]);
    check(
      fc.property(fc.oneof(soup, number), fc.constantFrom("[]", "{}"), (words, [open, close]) => {
        const content = `{"long":"${LONG}","tried":${open}${words.join("")}${close}}`;
        const bytes = inMessage(`{"structuredContent":${content}}`);
        const [message] = read(bytes, SMALL);
        expect(message !== undefined).toBe(parseOrUndefined(bytes.toString()) !== undefined);
        if (parseOrUndefined(content)) expect(outlineOf(message!)).not.toContain("tried");
      }),
      4000,
    );
  });

  it("lets go of all its bytes when a piece is released, and then gives no text at all", () => {
    const answer = answerOf(`{"content":[{"text":"${LONG}"},{"text":"${LONG}"}]}`, SMALL, [9]);
    const [first, second] = piecesOf(answer).filter((piece) => piece instanceof Rope);
    expect(String(second)).toBe(LONG);

    first!.release();

    expect(() => String(second)).toThrow("after its release");
  });

  it("knows UTF-8 across chunks", () => {
    const pieces = ["61", "c3a9", "e69687", "f09f9880", "80", "c3", "e696", "eda080", "c080"];
    check(
      fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 4 }), chunkLengths, (hex, lengths) => {
        const bytes = Buffer.from(hex.join(""), "hex");
        expect(new Rope(chunksOf(bytes, lengths)).isUtf8()).toBe(Buffer.from(bytes.toString()).equals(bytes));
      }),
      1000,
    );
  });
});

describe("redaction", () => {
  const FILLERS = [
    "Two words.\n",
    "文件 é😀",
    "abcd",
    '{"a":"b"},',
    "%20&amp;\\",
    `${"a".repeat(64)}\n`,
    "K7 ",
  ];
  const filler = fc
    .tuple(fc.constantFrom(...FILLERS), fc.constantFrom(0, 3, 60, 700, 1500), fc.nat(7))
    .map(([words, length, more]) => [...words.repeat(length + more)].slice(0, length + more).join(""));
  const anySecret = fc.oneof(secret, shortSecret, fc.constantFrom(KEY, "1", "e", "two words", "pässwörd-77"));

  const wrapped = (text: string) => text.replace(/.{60}/g, "$&\r\n");
  const ENCODINGS: Record<string, (text: string) => string> = {
    "as it is": (text) => text,
    "left out": () => "",
    "cut short": (text) => text.slice(0, -1),
    "in base64": (text) => base64(`a ${text} b`),
    "in wrapped base64": (text) => wrapped(base64(`${"a".repeat(40)}: ${text} b`)),
  };

  const texts = (...all: string[]) => ({ content: all.map((text) => ({ type: "text", text })) });
  const file = (bytes: string, encoding: BufferEncoding) => base64(Buffer.from(`\0\xff${bytes}`, encoding));
  /** Each gets what comes before the middle of the secret, and what comes after. */
  const PLACES: Record<string, (start: string, end: string) => object | string> = {
    "a text": (start, end) => texts(start + end),
    "a text, twice": (start, end) => texts(start + end + start + end),
    "two texts": (start, end) => texts(start, "", end),
    "structured content": (start, end) => ({ structuredContent: { rows: [{ [start + end]: 1 }] } }),
    "a text and structured content": (start, end) => ({ ...texts(start + end), structuredContent: [start] }),
    "an address": (start, end) => ({ content: [{ type: "resource_link", uri: `a:${start}${end}` }] }),
    "a keyword": (start, end) => ({ content: [{ mimeType: start + end }] }),
    "a private field": (start, end) => ({ nextCursor: start + end }),
    "a text file": (start, end) => ({ contents: [{ blob: base64(start + end) }] }),
    "a wrapped file": (start, end) => ({ contents: [{ blob: wrapped(base64(start + end)) }] }),
    "two files in one": (start, end) => ({ contents: [{ blob: base64(start) + base64(end) }] }),
    "an image": (start, end) => ({ content: [{ mimeType: "a/b", data: file(start + end, "latin1") }] }),
    "a UTF-16 file": (start, end) => ({ contents: [{ blob: file(start + end, "utf16le") }] }),
    "a blob that is no base64": (start, end) => ({ contents: [{ blob: start + end }] }),
    "a repeated key": (start, end) => `{"content":[{"text":"${inJson(start + end)}","text":"a"}]}`,
  };
  const SPELLINGS: Record<string, (json: string) => string> = {
    "as it is": (json) => json,
    "with escaped slashes": (json) => json.replaceAll("/", "\\/"),
    "with more as \\u": (json) =>
      json.replace(/[K&%é]/g, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`),
  };
  const nameIn = (table: object) => fc.constantFrom(...Object.keys(table));

  const sample = fc.record({
    secrets: fc.array(anySecret, { minLength: 1, maxLength: 2 }),
    encoding: nameIn(ENCODINGS),
    names: layers,
    before: filler,
    after: filler,
    middle: fc.nat(),
    place: nameIn(PLACES),
    spelling: nameIn(SPELLINGS),
    lengths: chunkLengths,
  });

  it("removes exactly what it removes from the whole", async () => {
    const seen = { changed: 0, changedInPart: 0, unchanged: 0 };
    await check(
      fc.asyncProperty(sample, async ({ secrets, encoding, names, before, after, middle, ...form }) => {
        const hidden = escaped(ENCODINGS[encoding]!(secrets[0]!), names);
        const cut = middle % (hidden.length + 1);
        const result = PLACES[form.place]!(before + hidden.slice(0, cut), hidden.slice(cut) + after);
        const json = SPELLINGS[form.spelling]!(typeof result === "string" ? result : JSON.stringify(result));
        const large = answerOf(json, SMALL, form.lengths);
        const outline = outlineIn(large);
        fc.pre(outline !== undefined);

        const expected: any = redactAnswer(answerOf(json, NEVER_LARGE), { secrets }, "nextCursor");
        const safe: any = await redactLargeResult(large, outline, { secrets }, "nextCursor");

        expect(safe.json).toBe(expected.json);
        expect(JSON.stringify(safe.value)).toBe(JSON.stringify(expected.value));
        seen[safe.json === json ? "unchanged" : "changed"] += 1;
        if (safe.json !== json && outlineOf(safe) !== safe.json) seen.changedInPart += 1;
      }),
      1500,
    );
    for (const count of Object.values(seen)) expect(count).toBeGreaterThan(60);
  });

  it("finds a secret at any offset, and under as many layers as in the whole", async () => {
    const deep = escaped("a/b-key-77", Array<string>(7).fill("percent-encoded")).replaceAll("%", "\\u0025");
    for (let offset = 2000; offset < 2020; offset += 1) {
      const result = (key: string) =>
        `{"content":[{"text":"a"},{"text":"${"b".repeat(offset)}${key}${" c".repeat(1000)}"}]}`;
      for (const hidden of ["a/b-key-77", deep]) {
        const large = answerOf(result(hidden), SMALL);
        const safe: any = await redactLargeResult(large, outlineIn(large)!, { secrets: ["a/b-key-77"] });
        expect(safe.json).toBe(result("[redacted]"));
      }
    }
  });

  it("decodes only what is near a secret", async () => {
    const words = "Some words of a long text.\n".repeat(20_000);
    const result = (key: string) => JSON.stringify(texts(`${words}${key} ${words}`, base64(words)));
    const large = answerOf(result(KEY), SMALL, [4096]);

    const safe: any = await redactLargeResult(large, outlineIn(large)!, { secrets: [KEY] });

    expect(safe.json).toBe(result("[redacted]"));
    expect(outlineOf(safe).length).toBeLessThan(10_000);
  });
});
