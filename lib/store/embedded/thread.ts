import path from "node:path";
import { Worker } from "node:worker_threads";
import { DriverAdapterError } from "@prisma/driver-adapter-utils";
import { PACKAGE_ROOT } from "../../core/base/package";
import { StoreAway, type Trouble } from "../../core/base/problem";
import { largeBuffersIn } from "./large-values";
import type {
  Template,
  WorkerCommand,
  WorkerData,
  WorkerError,
  WorkerMessage,
  WorkerRequest,
} from "./messages";

const WATCH_EVERY_MS = 1000;
/** Counted in looks and not by the clock, since the whole process may have stood still. */
const STUCK_AFTER_LOOKS = 20;
/** Loading PostgreSQL shows no progress, and takes long on a slow machine. */
const STUCK_AFTER_LOOKS_AT_START = 180;
/** The thread keeps little. By default, tens of megabytes of the values that pass through would wait to be freed. */
const HEAP = { maxYoungGenerationSizeMb: 6 };

interface Waiting {
  resolve(value: unknown): void;
  reject(error: Error): void;
}

export interface ThreadEvents {
  onReserve(isHeld: boolean): void;
  /** The thread has crashed or is stuck. It is not called for a `close`. */
  onFailure(failure: StoreAway): void;
}

function errorOf({ message, fault, trouble }: WorkerError): Error {
  if (fault) return new DriverAdapterError(fault);
  return trouble ? new StoreAway(message, trouble) : new Error(message);
}

/** One life of the store's thread. Once it has ended, it refuses every command. */
export class StoreThread {
  /** Until this settles, the thread may still write to the store's files. */
  readonly exited: Promise<unknown>;
  readonly #worker: Worker;
  readonly #waiting = new Map<number, Waiting>();
  readonly #watchdog: NodeJS.Timeout;
  #lastId = 0;
  #ended: StoreAway | undefined;
  #hasReplied = false;
  #isClosing = false;

  constructor(
    dataDir: string,
    template: Template,
    private readonly events: ThreadEvents,
  ) {
    const dist = path.join(PACKAGE_ROOT, "dist");
    const progress = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    const workerData: WorkerData = {
      dataDir,
      template: path.join(dist, `store-${template}.tar.gz`),
      progress,
    };
    this.#worker = new Worker(path.join(dist, "store-worker.js"), {
      workerData,
      execArgv: [],
      resourceLimits: HEAP,
    });
    this.exited = new Promise((resolve) => this.#worker.once("exit", resolve));
    this.#worker.on("message", (message: WorkerMessage) => this.#receive(message));
    this.#worker.on("error", (error) => this.#end(error.message));
    this.#worker.on("exit", () => this.#end("its thread has ended"));
    this.#watchdog = this.#watch(progress);
  }

  get ended(): StoreAway | undefined {
    return this.#ended;
  }

  ask<Value>(command: WorkerCommand): Promise<Value> {
    if (this.#ended) return Promise.reject(this.#ended);
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject });
      const handOver = "query" in command ? largeBuffersIn(command.query.args) : [];
      this.#worker.postMessage({ id, command } satisfies WorkerRequest, handOver);
    });
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    // Whatever was committed is in the log, so a store that cannot close loses nothing.
    if (this.#hasReplied) await this.ask({ kind: "close" }).catch(() => undefined);
    this.#end("it was closed");
    await this.exited;
  }

  #watch(progress: Int32Array): NodeJS.Timeout {
    let seen = 0;
    let looks = 0;
    const look = (): void => {
      const now = Atomics.load(progress, 0);
      looks = now === seen ? looks + 1 : 0;
      seen = now;
      const limit = this.#hasReplied ? STUCK_AFTER_LOOKS : STUCK_AFTER_LOOKS_AT_START;
      if (looks >= limit) this.#end(`it has made no progress for ${looks} s`);
    };
    return setInterval(look, WATCH_EVERY_MS).unref();
  }

  #receive(message: WorkerMessage): void {
    if (message.kind === "crash") {
      this.#end(message.message, message.trouble);
    } else if (message.kind === "reserve") {
      this.events.onReserve(message.isHeld);
    } else {
      this.#hasReplied = true;
      const waiting = this.#waiting.get(message.id);
      this.#waiting.delete(message.id);
      if (message.error) waiting?.reject(errorOf(message.error));
      else waiting?.resolve(message.value);
    }
  }

  #end(cause: string, trouble: Trouble = "stopped"): void {
    if (this.#ended) return;
    this.#ended = new StoreAway(`The embedded store has stopped: ${cause}`, trouble);
    clearInterval(this.#watchdog);
    void this.#worker.terminate();
    if (!this.#isClosing) this.events.onFailure(this.#ended);
    for (const waiting of this.#waiting.values()) waiting.reject(this.#ended);
    this.#waiting.clear();
  }
}
