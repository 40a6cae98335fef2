import path from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { SqlDriverAdapter, SqlQueryable, SqlResultSet } from "@prisma/driver-adapter-utils";
import type { Logger } from "pino";
import { Problem, StoreAway, type Trouble } from "../../core/base/problem";
import type { Changes } from "../changes";
import type { Condition, Engine } from "../engine";
import { withOwnBytes } from "./large-values";
import type { Template, WorkerCommand } from "./messages";
import { StoreThread } from "./thread";

const ADAPTER_INFO = { provider: "postgres", adapterName: "toolscope-embedded" } as const;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 5000;
const BEYOND_RECOVERY_MS = 60_000;

/** Keeps a thread running: it replaces one that has failed, for as long as that takes. */
class Supervisor implements Condition {
  #thread: StoreThread;
  #failure: StoreAway | undefined;
  #failedAt = 0;
  #isServing = false;
  #isClosed = false;
  #hasReserve = true;

  constructor(
    private readonly dataDir: string,
    private readonly changes: Changes,
    private readonly log: Logger,
    template?: Template,
  ) {
    this.#thread = this.#spawn(template);
  }

  get trouble(): Trouble | undefined {
    return this.#failure?.trouble ?? (this.#hasReserve ? undefined : "on-reserve");
  }

  /** A new process would find the same disk. */
  get needsRestart(): boolean {
    return this.#failure?.trouble === "stopped" && Date.now() - this.#failedAt > BEYOND_RECOVERY_MS;
  }

  /** Work of several steps keeps to one thread, since the next knows nothing of its transaction. */
  async withThread<Result>(work: (thread: StoreThread) => Promise<Result>): Promise<Result> {
    if (this.#failure) throw this.#failure;
    return work(this.#thread);
  }

  async open(): Promise<void> {
    this.#noteReserve(await this.#thread.ask<boolean>({ kind: "open" }));
    if (this.#thread.ended) throw this.#thread.ended;
    this.#isServing = true;
    this.#failure = undefined;
    // A write that was under way may have been committed, though its caller was told of a failure.
    this.changes.announce(undefined);
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.#thread.close();
  }

  #spawn(template: Template = "blank"): StoreThread {
    return new StoreThread(this.dataDir, template, {
      onReserve: (isHeld) => this.#noteReserve(isHeld),
      onFailure: (failure) => this.#noteFailure(failure),
    });
  }

  #noteReserve(isHeld: boolean): void {
    if (isHeld === this.#hasReserve) return;
    this.#hasReserve = isHeld;
    const { dataDir } = this;
    if (isHeld) this.log.info({ dataDir }, "the disk has room again");
    else this.log.error({ dataDir }, "the disk is full: calls are refused until there is room");
  }

  #noteFailure(failure: StoreAway): void {
    const before = this.#failure;
    if (!this.#isServing && !before) return;
    this.#failure = failure;
    if (failure.trouble !== before?.trouble) this.#failedAt = Date.now();
    if (failure.message !== before?.message) this.log.error({ err: failure }, "lost the embedded store");
    if (this.#isServing) void this.#recover();
  }

  async #recover(): Promise<void> {
    this.#isServing = false;
    for (let wait = FIRST_RETRY_MS; ; wait = Math.min(2 * wait, LONGEST_RETRY_MS)) {
      await Promise.all([this.#thread.exited, delay(wait, undefined, { ref: false })]);
      if (this.#isClosed) return;
      try {
        this.#thread = this.#spawn();
        await this.open();
        this.log.info("the embedded store is back; caches were dropped");
        return;
      } catch {
        // The thread has reported its failure.
      }
    }
  }
}

type Ask = <Value>(command: WorkerCommand) => Promise<Value>;

function forwardQueries(ask: Ask, transaction?: number): SqlQueryable {
  return {
    ...ADAPTER_INFO,
    queryRaw: (query) => ask<SqlResultSet>({ kind: "query", query: withOwnBytes(query), transaction }),
    executeRaw: (query) => ask<number>({ kind: "execute", query: withOwnBytes(query), transaction }),
  };
}

/** A thread that has ended has rolled everything back. */
function ignoreStoreAway(error: unknown): void {
  if (!(error instanceof StoreAway)) throw error;
}

function forwardingAdapter(supervisor: Supervisor): SqlDriverAdapter {
  const ask: Ask = (command) => supervisor.withThread((thread) => thread.ask(command));
  return {
    ...forwardQueries(ask),
    getConnectionInfo: () => ({ supportsRelationJoins: true }),
    executeScript: (script) => ask({ kind: "script", script }),
    startTransaction: () =>
      supervisor.withThread(async (thread) => {
        const transaction = await thread.ask<number>({ kind: "begin" });
        return {
          ...forwardQueries((command) => thread.ask(command), transaction),
          options: { usePhantomQuery: true },
          commit: () => thread.ask({ kind: "commit", transaction }),
          rollback: () => thread.ask<undefined>({ kind: "rollback", transaction }).catch(ignoreStoreAway),
        };
      }),
    dispose: () => Promise.resolve(),
  };
}

/** The caller holds the data folder's lock. */
export async function openEmbedded(
  dataDir: string,
  changes: Changes,
  log: Logger,
  template?: Template,
): Promise<Engine> {
  const supervisor = new Supervisor(path.resolve(dataDir), changes, log, template);
  await supervisor.open().catch(async (error: unknown) => {
    await supervisor.close();
    if (!(error instanceof StoreAway)) throw error;
    const cause = error.trouble === "disk-full" ? "The disk is full: make room on it" : error.message;
    throw new Problem("invalid", `${dataDir}: cannot be opened. ${cause}.`);
  });
  return {
    adapter: { ...ADAPTER_INFO, connect: () => Promise.resolve(forwardingAdapter(supervisor)) },
    condition: supervisor,
    copy: () => supervisor.withThread((thread) => thread.ask({ kind: "copy" })),
    withSession: (work) =>
      supervisor.withThread((thread) => work({ run: (script) => thread.ask({ kind: "script", script }) })),
    close: () => supervisor.close(),
  };
}
