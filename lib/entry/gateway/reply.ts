import type { ServerResponse } from "node:http";
import type { Signal } from "../../core/base/abort";
import { byteLengthOf } from "../../core/json/outline";
import { onOneLine, type RawJson } from "../../core/json/raw";
import { Rope } from "../../core/json/rope";
import { sendJson, writeJsonHead } from "../http/respond";

/** A message in pieces, so that a cached list or a large result is sent without being copied. Each is text by itself. */
export type Pieces = readonly (string | Buffer | Rope)[];

/** Gives a stream's events their ids, and may keep them for a client that comes back. */
export interface EventLog {
  readonly lastId: string;
  /** Aborts once a client whose connection has broken is no longer expected back. */
  readonly abandoned?: Signal;
  /** Returns the event's id. */
  add(message: RawJson): string;
  end?(answer: Pieces | undefined): string;
  /** Like `Reply.drained`, once the first connection has gone. */
  caughtUp?(): Promise<void> | undefined;
}

/** A client that has let this much pile up gets no more notifications until it reads. */
const MAX_UNREAD_BYTES = 2 ** 20;

const KEEP_ALIVE_MS = 20_000;

/** For a request that its client has cancelled: the stream just ends. */
export const NO_ANSWER: Pieces = [];

export function resultMessage(id: RawJson, result: Pieces): Pieces {
  return [`{"jsonrpc":"2.0","id":${id},"result":`, ...result, "}"];
}

export function errorMessage(id: RawJson, error: RawJson): Pieces {
  return [`{"jsonrpc":"2.0","id":${id},"error":${error}}`];
}

function chunkOnOneLine(chunk: Buffer): Buffer {
  const hasBreak = chunk.includes("\n") || chunk.includes("\r");
  return hasBreak ? Buffer.from(onOneLine(chunk.toString("latin1")), "latin1") : chunk;
}

function pieceOnOneLine(piece: Pieces[number]): string | Rope {
  return piece instanceof Rope ? new Rope(piece.chunks.map(chunkOnOneLine)) : onOneLine(piece.toString());
}

/** The HTTP answer to one POST or GET: plain JSON, unless something has to be sent ahead of it. */
export class Reply {
  /** Set it before the stream opens, if its events are to have ids. */
  beginLog: (() => EventLog) | undefined;
  /** Whether the client's revision has events that are only an id. */
  takesEmptyEvents = false;

  #log: EventLog | undefined;
  #isStream = false;
  #draining: Promise<void> | undefined;

  constructor(readonly response: ServerResponse) {}

  /** Absent unless the client can come back to this stream. */
  get abandoned(): Signal | undefined {
    return this.#log?.abandoned;
  }

  openStream(): void {
    if (this.#isStream) return;
    this.#isStream = true;
    this.response.writeHead(200, {
      "content-type": "text/event-stream",
      "cache-control": "no-store, no-transform",
      "x-accel-buffering": "no",
    });
    this.response.flushHeaders();
    if (this.response.closed) return;
    this.#log = this.beginLog?.();
    const timer = setInterval(() => this.#keepAlive(), KEEP_ALIVE_MS);
    this.response.once("close", () => clearInterval(timer));
  }

  /** Gives the client an id before there is anything to send, if it can take one. */
  makeResumable(): void {
    if (this.response.headersSent || !this.takesEmptyEvents) return;
    this.openStream();
    if (this.#log) this.prime(this.#log.lastId);
  }

  prime(id: string): void {
    this.openStream();
    if (this.takesEmptyEvents) this.response.write(`id: ${id}\ndata:\n\n`);
  }

  /** For an event that has its id from an earlier connection. */
  replay(id: string, message: RawJson): void {
    this.openStream();
    this.#writeEvent([message], id);
  }

  notify(message: RawJson): void {
    if (this.response.writableLength <= MAX_UNREAD_BYTES) this.send(message);
  }

  /** For a message ahead of the answer that must not be dropped. */
  send(message: RawJson): void {
    if (this.response.writableEnded) return;
    this.openStream();
    this.#writeEvent([message], this.#log?.add(message));
  }

  /** Returns undefined while the client keeps up, and otherwise a promise that settles when the client has caught up, or gone. */
  drained(): Promise<void> | undefined {
    const { response } = this;
    if (response.closed) return this.#log?.caughtUp?.();
    if (!response.writableNeedDrain) return undefined;
    this.#draining ??= new Promise((resolve) => {
      const settle = (): void => {
        response.off("drain", settle).off("close", settle);
        this.#draining = undefined;
        resolve();
      };
      response.on("drain", settle).on("close", settle);
    });
    return this.#draining;
  }

  finish(message: Pieces, status = 200, headers?: Readonly<Record<string, string>>): void {
    if (this.response.writableEnded) return;
    if (message === NO_ANSWER) {
      this.beginLog = undefined;
      this.openStream();
      const id = this.#log?.end?.(undefined);
      if (id !== undefined) this.prime(id);
      this.response.end();
    } else if (this.#isStream) {
      this.#writeEvent(message, this.#log?.end?.(message));
      this.response.end();
    } else if (message.every((piece) => typeof piece === "string")) {
      sendJson(this.response, status, message.join(""), headers);
    } else {
      writeJsonHead(this.response, status, byteLengthOf(message), headers);
      this.#write(message);
      this.response.end();
    }
    // A log keeps the answer for a client that comes back.
    if (!this.#log) for (const piece of message) if (piece instanceof Rope) piece.release();
  }

  #keepAlive(): void {
    if (!this.response.writableEnded && !this.response.writableNeedDrain) this.response.write(":\n\n");
  }

  #write(pieces: Pieces): void {
    this.response.cork();
    for (const piece of pieces) {
      if (piece instanceof Rope) for (const chunk of piece.chunks) this.response.write(chunk);
      else this.response.write(piece);
    }
    this.response.uncork();
  }

  #writeEvent(message: Pieces, id: string | undefined): void {
    const start = `${id === undefined ? "" : `id: ${id}\n`}event: message\ndata: `;
    const line = message.map(pieceOnOneLine);
    if (line.some((piece) => piece instanceof Rope)) this.#write([start, ...line, "\n\n"]);
    else this.response.write(`${start}${line.join("")}\n\n`);
  }
}
