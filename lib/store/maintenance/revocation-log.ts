// Keeps changes to access in a file beside the backups, where they outlive the store that they were made in.
import { mkdir, open, type FileHandle } from "node:fs/promises";
import path from "node:path";
import type { SqlDriverAdapterFactory, SqlQuery } from "@prisma/driver-adapter-utils";
import type { Logger } from "pino";
import type { Clock } from "../../core/base/clock";
import { Queues } from "../../core/base/queues";
import { parseOrUndefined } from "../../core/json/raw";
import { flushFolder } from "../embedded/disk";
import { onlyReads, type Engine, type SqlSession } from "../engine";
import { failureOf, replaceFile, unwritable, type Failure } from "./durable-file";
import { NEWLINE, rawLinesOf } from "./json-lines";
import { dated, KIND, markLine } from "./revocation-file";
import { CREATE_TRIGGERS, QUEUE } from "./revocation-triggers";

const CHANGES_PER_WRITE = 2000;
const RETRY_AFTER_MS = 1000;

/** An interrupted write leaves half a line, to which nothing must be added. Returns the file's size. */
async function mendLastLine(handle: FileHandle): Promise<number> {
  const { size } = await handle.stat();
  if (size === 0) return 0;
  const { buffer } = await handle.read(Buffer.alloc(1), 0, 1, size - 1);
  if (buffer[0] === NEWLINE) return size;

  const bytes = await handle.readFile();
  const start = bytes.lastIndexOf(NEWLINE) + 1;
  if (parseOrUndefined(bytes.subarray(start).toString()) === undefined) {
    await handle.truncate(start);
    return start;
  }
  await handle.appendFile("\n");
  return size + 1;
}

export class RevocationLog {
  /** Present while changes wait in the store because the file cannot be written. */
  failure: Failure | undefined;
  readonly #turns = new Queues(1);
  /** Absent until `start`. */
  #keyCheck: string | undefined;
  #unwrittenMark: Date | undefined;
  #retry: NodeJS.Timeout | undefined;

  constructor(
    private readonly file: string,
    private readonly engine: Engine,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {}

  /** The engine's adapter, on which a write returns only when its changes to access are in the file. */
  get adapter(): SqlDriverAdapterFactory {
    const factory = this.engine.adapter;
    const flushing =
      <Result>(run: (query: SqlQuery) => Promise<Result>) =>
      (query: SqlQuery): Promise<Result> =>
        onlyReads(query) ? run(query) : run(query).finally(() => this.#flush());
    return {
      ...factory,
      connect: async () => {
        const adapter = await factory.connect();
        return {
          ...adapter,
          queryRaw: flushing((query) => adapter.queryRaw(query)),
          executeRaw: flushing((query) => adapter.executeRaw(query)),
          startTransaction: async (level) => {
            const transaction = await adapter.startTransaction(level);
            return { ...transaction, commit: () => transaction.commit().then(() => this.#flush()) };
          },
        };
      },
    };
  }

  /** Call it on a migrated store. It also writes what a killed process left in the queue. */
  async start(keyCheck: string): Promise<void> {
    await this.engine.withSession(async (session) => {
      await session.run(CREATE_TRIGGERS);
    });
    this.#keyCheck = keyCheck;
    await this.mark(new Date(this.clock.now()));
  }

  /** A backup of this time or later needs only the lines from here on. */
  mark(at: Date): Promise<void> {
    this.#unwrittenMark ??= at;
    return this.#flush();
  }

  /** Drops the lines that no backup of this time or later needs. */
  prune(oldestBackup: Date): Promise<void> {
    const { file } = this;
    async function* needed(): AsyncGenerator<Buffer> {
      let isNeeded = false;
      for await (const line of rawLinesOf(file, KIND)) {
        if (!isNeeded) {
          const at = dated.safeParse(parseOrUndefined(line.toString())).data?.at;
          isNeeded = at !== undefined && at >= oldestBackup;
        }
        if (isNeeded) yield line;
      }
    }
    return this.#turns.run(file, () => replaceFile(file, needed()));
  }

  /** Makes a last try at what is left. */
  async close(): Promise<void> {
    if (this.failure) await this.#flush();
    this.#keyCheck = undefined;
  }

  /** It never throws: the change has been committed and holds. It tries again by itself, since no write may follow. */
  async #flush(): Promise<void> {
    const keyCheck = this.#keyCheck;
    if (keyCheck === undefined) return;
    try {
      await this.#turns.run(this.file, () =>
        this.engine.withSession((session) => this.#emptyQueue(session, keyCheck)),
      );
      this.failure = undefined;
    } catch (error) {
      const cause = unwritable(this.file, error);
      if (!this.failure) this.log.error({ err: cause }, "could not write the revocation log");
      this.failure = failureOf(cause, this.clock);
      clearTimeout(this.#retry);
      this.#retry = setTimeout(() => void this.#flush(), RETRY_AFTER_MS).unref();
    }
  }

  async #emptyQueue(session: SqlSession, keyCheck: string): Promise<void> {
    for (;;) {
      const rows = await session.run(
        `SELECT id, change FROM ${QUEUE} ORDER BY id LIMIT ${CHANGES_PER_WRITE}`,
      );
      const changes = rows.map(({ change }) => change as object);
      if (changes.length > 0 || this.#unwrittenMark) await this.#append(changes, keyCheck);
      if (rows.length > 0) await session.run(`DELETE FROM ${QUEUE} WHERE id <= ${Number(rows.at(-1)?.id)}`);
      if (rows.length < CHANGES_PER_WRITE) return;
    }
  }

  async #append(changes: readonly object[], keyCheck: string): Promise<void> {
    const at = new Date(this.clock.now());
    const folder = path.dirname(this.file);
    const markAt = this.#unwrittenMark;
    if (await mkdir(folder, { recursive: true, mode: 0o700 })) await flushFolder(path.dirname(folder));
    const handle = await open(this.file, "a+", 0o600);
    try {
      const isNew = (await mendLastLine(handle)) === 0;
      const lines = changes.map((change) => `${JSON.stringify({ at, ...change })}\n`);
      if (markAt || isNew) lines.unshift(markLine(markAt ?? at, keyCheck));
      await handle.appendFile(lines.join(""));
      await handle.sync();
      if (isNew) await flushFolder(folder);
    } finally {
      await handle.close();
    }
    if (markAt) this.#unwrittenMark = undefined;
  }
}
