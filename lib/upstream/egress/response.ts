import type { IncomingHttpHeaders } from "node:http";
import { Readable } from "node:stream";
import { errors, type Dispatcher } from "undici";
import type { Signal } from "../../core/base/abort";
import { decompressed } from "./decompress";

const BUFFERED_BYTES = 65_536;
/** These are lists, which may come on several lines. */
const LIST_HEADERS = ["www-authenticate", "link", "allow", "content-encoding"];

/** The answer to one outbound request. It takes the cheaper `Signal`, which undici's own `request` does not. */
export class EgressResponse implements Dispatcher.DispatchHandler {
  statusCode = 0;
  /** Settles when the headers have come. */
  readonly started: Promise<void>;

  #onStarted!: () => void;
  #onFailed!: (error: unknown) => void;
  #headers: IncomingHttpHeaders = {};
  #controller: Dispatcher.DispatchController | undefined;
  #chunks: Buffer[] = [];
  #bytes = 0;
  #hasEnded = false;
  #error: Error | undefined;
  #body: Readable | undefined;
  #decoded: Readable | undefined;
  #onSettled: (() => void) | undefined;
  readonly #abort = (): void => this.#fail(this.request.signal.reason as Error);

  constructor(
    /** Where redirects led. */
    readonly url: URL,
    readonly leftOrigin: boolean,
    /** As it was last sent: a 303 makes a write a GET. */
    readonly request: {
      readonly tenant: string;
      readonly method: string;
      readonly signal: Signal;
      readonly isLasting?: boolean;
    },
  ) {
    this.started = new Promise((resolve, reject) => {
      this.#onStarted = resolve;
      this.#onFailed = reject;
    });
    request.signal.addEventListener("abort", this.#abort);
  }

  header(name: string): string | undefined {
    const value = this.#headers[name];
    if (!Array.isArray(value)) return value;
    return LIST_HEADERS.includes(name) ? value.join(", ") : value[0];
  }

  /** Its `Set-Cookie` lines, which cannot be joined. */
  get cookies(): readonly string[] | undefined {
    const lines = this.#headers["set-cookie"] as string | string[] | undefined;
    return typeof lines === "string" ? [lines] : lines;
  }

  /** Whether all of the body has arrived, read or not. */
  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  /** Decompressed as it is read, so that a limit on what is read also stops a bomb. */
  get body(): Readable {
    this.#body ??= this.#openStream();
    return (this.#decoded ??= decompressed(this.#body, this));
  }

  /** A plain body that has all arrived, for reading without the cost of a stream. */
  get arrived(): readonly Buffer[] | undefined {
    const isPlain = this.#headers["content-encoding"] === undefined;
    return this.#hasEnded && isPlain && !this.#body ? this.#chunks : undefined;
  }

  /** The text of a body that says it has at most `maxBytes`. It can still be read afterwards. */
  async peek(maxBytes: number): Promise<string> {
    const isShort = Number(this.header("content-length")) <= Math.min(maxBytes, BUFFERED_BYTES);
    if (!isShort) return "";
    if (!this.#hasEnded && !this.#error) await new Promise<void>((resolve) => (this.#onSettled = resolve));
    return Buffer.concat(this.#chunks).toString("latin1");
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#error) controller.abort(this.#error);
  }

  onResponseStart(_controller: unknown, statusCode: number, headers: IncomingHttpHeaders): void {
    if (statusCode < 200) return;
    this.statusCode = statusCode;
    this.#headers = headers;
    this.#onStarted();
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.#bytes += chunk.length;
    if (!this.#body) this.#chunks.push(chunk);
    const hasRoom = this.#body ? this.#body.push(chunk) : this.#bytes <= BUFFERED_BYTES;
    if (!hasRoom) controller.pause();
  }

  onResponseEnd(): void {
    this.#hasEnded = true;
    this.request.signal.removeEventListener("abort", this.#abort);
    this.#body?.push(null);
    this.#onSettled?.();
  }

  onResponseError(_controller: unknown, error: Error): void {
    this.#controller = undefined;
    this.#fail(error);
  }

  #fail(error: Error): void {
    if (this.#hasEnded || this.#error) return;
    this.#error = error;
    this.request.signal.removeEventListener("abort", this.#abort);
    this.#controller?.abort(error);
    this.#onFailed(error);
    this.#body?.destroy(error);
    this.#onSettled?.();
  }

  #openStream(): Readable {
    const body: Readable = new Readable({
      highWaterMark: BUFFERED_BYTES,
      read: () => this.#controller?.resume(),
      destroy: (error, done) => {
        const cause = error ?? (body.readableEnded ? null : new errors.RequestAbortedError());
        if (cause) this.#fail(cause);
        done(cause);
      },
    });
    // An error that nobody waits for any more must not end the process.
    body.on("error", () => undefined);
    for (const chunk of this.#chunks.splice(0)) body.push(chunk);
    if (this.#error) body.destroy(this.#error);
    else if (this.#hasEnded) body.push(null);
    return body;
  }
}
