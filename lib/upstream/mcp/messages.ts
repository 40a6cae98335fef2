import { stripVTControlCharacters } from "node:util";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { Gatherer, NEVER_LARGE } from "../../core/json/gatherer";
import type { LongValues } from "../../core/json/long-values";
import { parseOutline } from "../../core/json/outline";
import { elementsOf, isRecord, membersOf, parseOrUndefined, type RawJson } from "../../core/json/raw";
import { ByteBudget } from "../egress/byte-budget";
import type { EgressResponse } from "../egress/egress";
import { Fault, type RpcError } from "../fault";
import { HeapRoom } from "./heap-room";
import { Lines, readLines } from "./lines";
import { paceInOrder, type PaceReading } from "./read-order";

/** One JSON-RPC message from a provider: its text to pass on, and its value to look at. */
export interface Message {
  readonly json: RawJson;
  readonly value: Record<string, unknown>;
}

/** Nothing more is read from the provider until the promise, if there is one, has settled. */
export type Receive = (message: Message) => Promise<void> | void;

/** How far an event stream has been read, and how long its server wants to be left alone after it ends. */
export interface Cursor {
  id?: string | undefined;
  retryMs?: number;
}

/** A body of very many broken lines must not hold up the server. */
const MAX_LOOSE_LINES = 1000;

const heapRoom = new HeapRoom();

/** Some servers write every field of one class for all messages, and so an answer with a null method. */
function withoutNullMethod(message: Message): Message {
  if (message.value.method === null) delete message.value.method;
  return message;
}

/** With `values`, the text is an outline. */
export function messagesIn(text: string, values?: LongValues): Message[] {
  if (values) {
    heapRoom.keep();
    const message = parseOutline({ text, values });
    return message ? [withoutNullMethod(message)] : messagesIn(values.whole(text));
  }
  const value = parseOrUndefined(text);
  if (isRecord(value)) return [withoutNullMethod({ json: text, value })];
  if (!Array.isArray(value)) return [];
  return elementsOf(text).flatMap((json) => (json.startsWith("{") ? messagesIn(json) : []));
}

function isJsonRpc({ value }: Message): boolean {
  return "jsonrpc" in value;
}

export function paramsOf({ value }: Message): Record<string, unknown> {
  return isRecord(value.params) ? value.params : {};
}

export function rpcErrorIn(message: Message | undefined): RpcError | undefined {
  const error = message?.value.error;
  if (!message || !isRecord(error) || typeof error.code !== "number") return undefined;
  const json = membersOf(message.json).get("error") ?? "{}";
  return { code: error.code, message: typeof error.message === "string" ? error.message : "", json };
}

export function isEventStream(response: EgressResponse): boolean {
  return response.header("content-type")?.toLowerCase().startsWith("text/event-stream") ?? false;
}

function readChunks(response: EgressResponse, budget: ByteBudget, gatherer: Gatherer): Promise<void> {
  const take = (chunk: Buffer): void => {
    budget.spend(chunk.length);
    gatherer.add(chunk);
  };
  return new Promise((resolve, reject) => {
    if (response.arrived) {
      response.arrived.forEach(take);
      resolve();
      return;
    }
    const { body } = response;
    const paceReading = paceInOrder(response.request.tenant);
    body.on("data", (chunk: Buffer) => {
      try {
        take(chunk);
        const turn = gatherer.isLarge ? paceReading(chunk.length) : undefined;
        if (!turn) return;
        body.pause();
        void turn.then(() => body.resume());
      } catch (error) {
        body.destroy(error as Error);
      }
    });
    body.on("end", resolve);
    body.on("error", reject);
  });
}

/** As much of a body as arrives before it breaks off or passes `maxBytes`. */
export async function readStartOfText(response: EgressResponse, maxBytes: number): Promise<string> {
  const gatherer = new Gatherer(NEVER_LARGE);
  await readChunks(response, new ByteBudget(maxBytes), gatherer).catch(() => undefined);
  return gatherer.takeText();
}

/** Hands over the message in a text, or each message of a batch in turn. */
export async function deliver(text: string, receive: Receive, values?: LongValues): Promise<void> {
  for (const message of messagesIn(text, values)) await receive(message);
}

/** A shell's or a logger's terminal codes end in no newline, and so stick to the next message. */
function withoutTerminalCodes(line: string): string {
  if (!line.startsWith("\u001b")) return line;
  const start = line.indexOf('{"');
  return start > 0 && stripVTControlCharacters(line.slice(0, start)).trim() === "" ? line.slice(start) : line;
}

/** Reads a message from each line. The budget is for one line. */
export function readMessageLines(
  source: AsyncIterable<Buffer>,
  budget: ByteBudget,
  receive: Receive,
  onOtherLine: (line: string) => void,
): Promise<void> {
  const gatherer = new Gatherer();
  return readLines(source, new Lines(budget, false, gatherer), async (line) => {
    budget.renew();
    const values = gatherer.takeValues();
    // Many programs log in JSON, and some of them to the wrong stream.
    const messages = messagesIn(withoutTerminalCodes(line), values).filter(isJsonRpc);
    if (messages.length === 0 && line.trim() !== "") onOtherLine(values?.whole(line) ?? line);
    for (const message of messages) await receive(message);
  });
}

/** An event that comes with `values` has an outline as its data. */
export async function readEvents(
  source: AsyncIterable<Buffer> | Iterable<Buffer>,
  budget: ByteBudget,
  onEvent: (event: EventSourceMessage, values: LongValues | undefined) => Promise<void> | void,
  cursor: Cursor = {},
  paceReading?: PaceReading,
): Promise<void> {
  let busy: Promise<void> | void;
  let data = "";
  const gatherer = new Gatherer();
  const parser = createParser({
    onEvent: (event) => {
      ({ data } = event);
      busy = onEvent(event, gatherer.takeValues());
    },
    onRetry: (milliseconds) => (cursor.retryMs = milliseconds),
  });
  let isInEvent = false;
  // Read here, since the parser drops the id of an event without data.
  let { id } = cursor;
  const feed = (line: string): Promise<void> | void => {
    // Some servers call their answer a stream, and send bare JSON.
    const isBare = !isInEvent && line.startsWith("{");
    isInEvent = line !== "" && !isBare && (isInEvent || !line.startsWith(":"));
    if (!isInEvent) budget.betweenMessages();
    busy = undefined;
    data = "";
    parser.feed(isBare ? `data:${line}\n\n` : `${line}\n`);
    // An event without data leaves nothing behind.
    if (!isInEvent) gatherer.takeValues();
    return busy;
  };
  const onLine = (line: string): Promise<void> | void => {
    if (line.startsWith("id:")) id = line.slice(line.startsWith("id: ") ? 4 : 3);
    else if (line === "") cursor.id = id;
    return feed(line);
  };
  await readLines(source, new Lines(budget, true, gatherer), onLine, paceReading);
  // Some servers end the stream without the blank line that closes the last event. One cut short has to come again.
  await feed("");
  if (id !== cursor.id && messagesIn(data).length > 0) cursor.id = id;
}

/** A body that is not one JSON text may be events under the wrong type, lines of JSON, or JSON after a warning. */
function messagesInBody(gatherer: Gatherer): Message[] {
  const outline = gatherer.takeText();
  const values = gatherer.takeValues();
  const whole = messagesIn(outline, values);
  if (whole.length > 0) return whole;
  const text = values?.whole(outline) ?? outline;
  const found: Message[] = [];
  let looked = 0;
  for (const [, json = ""] of text.matchAll(/^(?:data: ?)?(\{[^\r\n]*)/gm)) {
    found.push(...messagesIn(json).filter(isJsonRpc));
    if (++looked === MAX_LOOSE_LINES) break;
  }
  return found;
}

/** Hands over each message of a JSON body or an event stream as it arrives, and settles at the body's end. */
export async function readMessages(
  response: EgressResponse,
  budget: ByteBudget,
  receive: Receive,
  cursor?: Cursor,
): Promise<void> {
  if (!isEventStream(response)) {
    const gatherer = new Gatherer();
    await readChunks(response, budget, gatherer);
    for (const message of messagesInBody(gatherer)) await receive(message);
    return;
  }
  const onEvent = ({ event, data }: EventSourceMessage, values: LongValues | undefined): Promise<void> => {
    // Some servers of the old transport open their stream for a POST too, where others say 405.
    if (event === "endpoint" && response.request.method === "POST" && !response.header("mcp-session-id"))
      throw new Fault("permanent", "It speaks HTTP+SSE at this address.", { status: 405 });
    return deliver(data, receive, values);
  };
  const paceReading = paceInOrder(response.request.tenant);
  await readEvents(response.arrived ?? response.body, budget, onEvent, cursor, paceReading);
}
