import path from "node:path";
import { Piscina } from "piscina";
import { PACKAGE_ROOT } from "../../core/base/package";
import { errorCode, Problem } from "../../core/base/problem";
import { Queues } from "../../core/base/queues";
import { formatBytes } from "../../core/base/text";

const MAX_THREADS = 2;

interface PoolOptions {
  /** The worker's file in dist. */
  readonly script: string;
  /** For how long a thread waits for more work. */
  readonly idleMs: number;
  /** For each task. */
  readonly limits?: { readonly seconds: number; readonly memoryBytes: number };
}

/** A task was ended. The message names the limit, such as "60 s". */
export class PastLimit extends Error {}

/** Runs work that would stall every tenant in other threads, of which each tenant holds at most one. */
export class ThreadPool<Task, Result> {
  readonly #threads: Piscina<Task, Result>;
  readonly #limits: PoolOptions["limits"];
  readonly #tenants = new Queues(1);
  /** Tasks wait here and not in Piscina, so that the wait does not count against the time limit. */
  readonly #turns = new Queues(MAX_THREADS);
  readonly #closing = new AbortController();

  constructor({ script, idleMs, limits }: PoolOptions) {
    this.#limits = limits;
    this.#threads = new Piscina({
      filename: path.join(PACKAGE_ROOT, "dist", script),
      minThreads: 0,
      maxThreads: MAX_THREADS,
      idleTimeout: idleMs,
      ...(limits && { resourceLimits: { maxOldGenerationSizeMb: Math.ceil(limits.memoryBytes / 2 ** 20) } }),
      execArgv: [],
      recordTiming: false,
    });
    // An error that belongs to no task, or to one that has been given up, must not end the process.
    this.#threads.on("error", () => undefined);
  }

  /** `handOver` cannot be used afterwards. */
  run(tenant: string, task: Task, handOver: ArrayBuffer[] = []): Promise<Result> {
    return this.#tenants.run(tenant, () => this.#turns.run("", () => this.#runNow(task, handOver)));
  }

  close(): void {
    this.#closing.abort(new Problem("unavailable", "The server is shutting down."));
    void this.#threads.destroy();
  }

  async #runNow(task: Task, handOver: ArrayBuffer[]): Promise<Result> {
    const limits = this.#limits;
    this.#closing.signal.throwIfAborted();
    const signal = limits ? AbortSignal.timeout(Math.ceil(limits.seconds * 1000)) : null;
    try {
      return await this.#threads.run(task, { signal, transferList: handOver as never });
    } catch (error) {
      this.#closing.signal.throwIfAborted();
      if (limits && errorCode(error) === "ERR_WORKER_OUT_OF_MEMORY")
        throw new PastLimit(`${formatBytes(limits.memoryBytes)} of memory`);
      throw limits && signal?.aborted ? new PastLimit(`${limits.seconds} s`) : error;
    }
  }
}
