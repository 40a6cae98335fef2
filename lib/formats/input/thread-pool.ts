import { createRequire } from "node:module";
import path from "node:path";
import type * as Pools from "piscina";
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

/** Piscina is loaded here, since most processes never need a thread. */
function openThreads<Task, Result>({ script, idleMs, limits }: PoolOptions): Pools.Piscina<Task, Result> {
  const { Piscina } = createRequire(import.meta.url)("piscina") as typeof Pools;
  const threads = new Piscina<Task, Result>({
    filename: path.join(PACKAGE_ROOT, "dist", script),
    minThreads: 0,
    maxThreads: MAX_THREADS,
    idleTimeout: idleMs,
    ...(limits && { resourceLimits: { maxOldGenerationSizeMb: Math.ceil(limits.memoryBytes / 2 ** 20) } }),
    execArgv: [],
    recordTiming: false,
  });
  // An error that belongs to no task, or to one that has been given up, must not end the process.
  threads.on("error", () => undefined);
  return threads;
}

/** Runs work that would stall every tenant in other threads, of which each tenant holds at most one. */
export class ThreadPool<Task, Result> {
  #threads: Pools.Piscina<Task, Result> | undefined;
  readonly #tenants = new Queues(1);
  /** Tasks wait here and not in Piscina, so that the wait does not count against the time limit. */
  readonly #turns = new Queues(MAX_THREADS);
  readonly #closing = new AbortController();

  constructor(private readonly options: PoolOptions) {}

  /** `handOver` cannot be used afterwards. */
  run(tenant: string, task: Task, handOver: ArrayBuffer[] = []): Promise<Result> {
    return this.#tenants.run(tenant, () => this.#turns.run("", () => this.#runNow(task, handOver)));
  }

  close(): void {
    this.#closing.abort(new Problem("unavailable", "The server is shutting down."));
    void this.#threads?.destroy();
  }

  async #runNow(task: Task, handOver: ArrayBuffer[]): Promise<Result> {
    const { limits } = this.options;
    this.#closing.signal.throwIfAborted();
    this.#threads ??= openThreads(this.options);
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
