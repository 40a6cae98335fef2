// Writers have the store one at a time, but a transaction takes its one connection only when it first writes.
// Until then nothing can change, and there is nothing to hide, so others' reads run between its own.
import type { SqlDriverAdapter, SqlQuery, SqlQueryable, Transaction } from "@prisma/driver-adapter-utils";
import { Queues } from "../../core/base/queues";
import { onlyReads } from "../engine";

export class Turns {
  readonly #writers = new Queues(1);

  write<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#writers.run("", work);
  }

  /** For a statement outside any transaction. */
  run<Result>(query: SqlQuery, work: () => Promise<Result>): Promise<Result> {
    return onlyReads(query) ? work() : this.write(work);
  }

  begin(adapter: SqlDriverAdapter): Promise<TransactionInTurn> {
    return new Promise((resolve) => {
      void this.write(() => new Promise<void>((leave) => resolve(new TransactionInTurn(adapter, leave))));
    });
  }
}

export class TransactionInTurn {
  #begun: Transaction | undefined;
  /** Those that were set before the first write. */
  readonly #savepoints: SqlQuery[] = [];
  /** A rollback must not overtake a statement that waits for the connection. */
  readonly #steps = new Queues(1);

  constructor(
    private readonly adapter: SqlDriverAdapter,
    private readonly leaveTurn: () => void,
  ) {}

  run(query: SqlQuery, work: (target: SqlQueryable) => Promise<unknown>): Promise<unknown> {
    return this.#steps.run("", async () => {
      if (this.#begun || onlyReads(query)) return work(this.#begun ?? this.adapter);
      if (query.sql.startsWith("SAVEPOINT ")) {
        this.#savepoints.push(query);
        return 0;
      }
      this.#begun = await this.adapter.startTransaction();
      for (const savepoint of this.#savepoints) await this.#begun.executeRaw(savepoint);
      return work(this.#begun);
    });
  }

  /** The adapter's own `commit` reports success whatever the outcome, so it only frees the connection here. */
  async end(sql: "commit" | "rollback"): Promise<void> {
    const finish = async (): Promise<void> => {
      try {
        await this.#begun?.executeRaw({ sql, args: [], argTypes: [] });
      } finally {
        await this.#begun?.commit();
      }
    };
    await this.#steps.run("", finish).finally(this.leaveTurn);
  }
}
