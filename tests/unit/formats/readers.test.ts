import { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ByteBudget, MessageBudget } from "../../../lib/upstream/egress/byte-budget";
import type { EgressResponse } from "../../../lib/upstream/egress/egress";
import { Fault } from "../../../lib/upstream/fault";
import { readAnswer } from "../../../lib/upstream/mcp/exchange";
import { messagesIn, readMessageLines, readMessages, type Receive } from "../../../lib/upstream/mcp/messages";
import { RecentOutput } from "../../../lib/upstream/stdio/output";
import { check } from "../property";

type Reader = (chunks: Buffer[], limit: number, receive: Receive) => Promise<unknown>;

function responseOf(type: string, chunks: Iterable<Buffer>): EgressResponse {
  const body = Readable.from(chunks, { highWaterMark: 1 });
  const request = { tenant: "acme" };
  return { statusCode: 200, request, body, header: () => type } as unknown as EgressResponse;
}

const READERS: Record<string, Reader> = {
  "a JSON body": (chunks, limit, receive) =>
    readMessages(responseOf("application/json", chunks), new ByteBudget(limit), receive),
  "an event stream": (chunks, limit, receive) =>
    readMessages(responseOf("text/event-stream", chunks), new ByteBudget(limit), receive),
  "a lasting stream": (chunks, limit, receive) =>
    readMessages(responseOf("text/event-stream", chunks), new MessageBudget(limit), receive),
  lines: (chunks, limit, receive) =>
    readMessageLines(
      Readable.from(chunks, { highWaterMark: 1 }),
      new ByteBudget(limit),
      receive,
      () => undefined,
    ),
};

const message = fc
  .record({
    id: fc.integer({ min: 0, max: 2 }),
    result: fc.dictionary(fc.string({ unit: "binary" }), fc.jsonValue({ maxDepth: 2 })),
  })
  .map((rest) => JSON.stringify({ jsonrpc: "2.0", ...rest }));
const lineEnd = fc.constantFrom("\n", "\r\n", "\r");
const cuts = fc.array(fc.nat(), { maxLength: 30 });
const SYNTAX = [
  "data:",
  "data: ",
  "event: endpoint",
  "id:",
  "retry: x",
  ":",
  "\n",
  "\n\n",
  "\r",
  "\r\n",
  "\uFEFF",
  "\0",
  "[",
  "]",
  ",",
  '"',
  "\\",
  "{",
  "😀",
];
const noise = fc
  .array(
    fc.oneof(
      fc.constantFrom(...SYNTAX),
      message,
      message.map((json) => `\ndata: ${json}\n\n${json}\n`),
      fc.uint8Array({ maxLength: 4 }),
    ),
    { maxLength: 20 },
  )
  .map((parts) => Buffer.concat(parts.map((part) => Buffer.from(part))));

function cut(bytes: Buffer, at: number[]): Buffer[] {
  const ends = [...at.map((place) => place % (bytes.length + 1)), bytes.length].sort(
    (one, other) => one - other,
  );
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}

/** All that a reader hands over, and how it ends. Any error but its own limit is a crash. */
async function outcomeOf(read: Reader, chunks: Buffer[], limit = Infinity): Promise<string[]> {
  const outcome: string[] = [];
  await read(chunks, limit, ({ json }) => void outcome.push(json)).catch((error: unknown) => {
    if (!(error instanceof Fault)) throw error;
    outcome.push(error.message);
  });
  return outcome;
}

describe.each(Object.entries(READERS))("the reader of %s", (_, read) => {
  it("gives the same for any bytes and any limit, however they are cut", () =>
    check(
      fc.asyncProperty(
        fc.oneof(
          noise,
          message.map((json) => Buffer.from(json)),
        ),
        cuts,
        fc.integer({ min: 1, max: 1500 }),
        async (bytes, at, limit) => {
          const whole = await outcomeOf(read, [bytes], limit);
          expect(await outcomeOf(read, cut(bytes, at), limit)).toEqual(whole);
          expect(await outcomeOf(read, cut(bytes, [...bytes.keys()]), limit)).toEqual(whole);
        },
      ),
      150,
    ));
});

it("every message of a well-formed stream comes out as it was written", () =>
  check(
    fc.asyncProperty(fc.array(message, { maxLength: 5 }), lineEnd, cuts, async (messages, end, at) => {
      const events = messages.map((json) => `: note${end}event: message${end}data: ${json}`).join(end + end);
      const lines = messages.join("\nnoise\n\n");
      expect(await outcomeOf(READERS["an event stream"]!, cut(Buffer.from(`\uFEFF${events}`), at))).toEqual(
        messages,
      );
      expect(await outcomeOf(READERS.lines!, cut(Buffer.from(`\uFEFF${lines}`), at))).toEqual(messages);
    }),
  ));

it.each([":\r\n", ": ping\n\n", "event: ping\ndata: 12:00\n\n", "id: 1\ndata:\n\n"])(
  "a lasting stream outlives any number of %j, but not one message past the limit",
  async (keepAlive) => {
    const text = `${keepAlive.repeat(100)}data: {}\n\n${"data: [\n:\n".repeat(100)}`;

    expect(await outcomeOf(READERS["a lasting stream"]!, [Buffer.from(text)], 50)).toEqual([
      "{}",
      "The answer is larger than the limit of 50 bytes.",
    ]);
  },
);

it("any response to a request ends in an answer or a fault", () =>
  check(
    fc.asyncProperty(
      fc.constantFrom("application/json", "text/event-stream"),
      noise,
      cuts,
      async (type, bytes, at) => {
        const reading = readAnswer(
          responseOf(type, cut(bytes, at)),
          1,
          new ByteBudget(2000),
          () => undefined,
        );
        const ending = await reading.catch((error: unknown) => error);
        expect(ending instanceof Fault || "json" in (ending as object)).toBe(true);
      },
    ),
  ));

it("a message's text always means what its value does, however deep", async () => {
  const texts = fc.oneof(
    fc.json(),
    fc.array(fc.json()).map((items) => `[ ${items.join(" ,\n")} ]`),
    noise.map(String),
  );
  await check(
    fc.property(texts, (text) => {
      for (const { json, value } of messagesIn(text)) expect(JSON.parse(json)).toEqual(value);
    }),
  );
  expect(messagesIn(`[{"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}]`)).toHaveLength(1);
});

it.each(["an event stream", "lines"])(
  "the reader of %s takes no more while its receiver is busy",
  async (name) => {
    const json = '{"jsonrpc":"2.0","method":"note"}';
    let [produced, received] = [0, 0];
    function* chunks() {
      for (; produced < 1000; produced++)
        yield Buffer.from(name === "lines" ? `${json}\n` : `data: ${json}\n\n`);
    }
    let release = (): void => undefined;
    const held = new Promise<void>((resolve) => (release = resolve));

    const reading = READERS[name]!(chunks() as unknown as Buffer[], Infinity, () => ((received += 1), held));
    for (let turn = 0; turn < 20; turn++) await nextTurn();

    expect([received, produced < 10]).toEqual([1, true]);
    release();
    await reading;
    expect(received).toBe(1000);
  },
);

it("a process's output never shows a part of a secret, at any moment and however it is cut", () => {
  const secret = "QWERTY-0123456789";
  const piece = fc.constantFrom(secret, "\n", "\r", "text ", "\u001b[1m", "x".repeat(490));
  return check(
    fc.property(fc.array(piece, { maxLength: 15 }), cuts, (pieces, at) => {
      const [whole, inParts] = [new RecentOutput([secret]), new RecentOutput([secret])];
      whole.write(pieces.join(""));
      for (const chunk of cut(Buffer.from(pieces.join("")), at)) {
        inParts.write(chunk.toString());
        expect(inParts.lines.join()).not.toMatch(/QW|89/);
      }
      expect(inParts.lines).toEqual(whole.lines);
    }),
  );
});
