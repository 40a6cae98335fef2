import { setImmediate as nextTurn, setTimeout as delay } from "node:timers/promises";
import type { PGlite, QueryOptions, Results, Transaction } from "@electric-sql/pglite";
import { Queues } from "../../core/base/queues";
import { onlyReads } from "../engine";
import { BEGIN, CREATE_FUNCTION, readAsCommitted } from "./passing-reads";
import { isSmall, Statements, type Statement } from "./statements";

/** Most transactions end sooner, and a read that passes one costs several times as much as one that waits. */
const PASS_AFTER_MS = 20;
/** Of the time that a transaction is open. Busy readers must not draw it out, since every other write waits for it. */
const PASSING_SHARE = 1 / 3;

interface OpenTransaction {
  /** Each read that passes puts it off. */
  passableAt: number;
  readonly ended: Promise<unknown>;
}

/** What Prisma's adapter uses of PGlite. */
export class Connection {
  readonly #statements: Statements;
  /** One at a time, so that a crowd of reads cannot keep the transaction from its next statement. */
  readonly #passing = new Queues(1);
  #open: OpenTransaction | undefined;

  private constructor(private readonly database: PGlite) {
    this.#statements = new Statements(database);
  }

  static async to(database: PGlite): Promise<Connection> {
    await database.exec(CREATE_FUNCTION);
    return new Connection(database);
  }

  async query<Row>(sql: string, params: unknown[] = [], options?: QueryOptions): Promise<Results<Row>> {
    const statement = { sql, params, options };
    const open = this.#open;
    const mayPass = open && onlyReads(statement) && isSmall(statement);
    const passed = mayPass && (await this.#pass<Row>(open, statement));
    return passed || this.database._runExclusiveTransaction(() => this.#run<Row>(statement));
  }

  /** The work must commit by itself. */
  transaction<Result>(work: (transaction: Pick<Transaction, "query">) => Promise<Result>): Promise<Result> {
    const { database } = this;
    return database._runExclusiveTransaction(async () => {
      try {
        await this.#script(BEGIN);
        const working = work({ query: (sql, params = [], options) => this.#run({ sql, params, options }) });
        this.#open = { passableAt: performance.now() + PASS_AFTER_MS, ended: working.catch(() => undefined) };
        return await working;
      } finally {
        this.#open = undefined;
        if (database.isInTransaction()) await this.#script("ROLLBACK");
      }
    });
  }

  /** Returns undefined for a read that must take its ordinary turn. That gives a faulty one its proper error. */
  #pass<Row>(open: OpenTransaction, read: Statement): Promise<Results<Row> | undefined> {
    return this.#passing.run("", async () => {
      const wait = open.passableAt - performance.now();
      if (wait > 0) await Promise.race([open.ended, delay(wait)]);
      if (!this.#open) return undefined;
      // The transaction's next statement may have arrived meanwhile.
      await nextTurn();
      return this.database.runExclusive(async () => {
        const passed = this.#open;
        if (!passed) return undefined;
        const startedAt = performance.now();
        const results = await readAsCommitted<Row>(this.#statements, read).catch(() => undefined);
        passed.passableAt += (performance.now() - startedAt) / PASSING_SHARE;
        return results;
      });
    });
  }

  async #run<Row>(statement: Statement): Promise<Results<Row>> {
    const results = await this.database.runExclusive(() => this.#statements.run<Row>(statement));
    // PostgreSQL reports no error for the commit of a transaction that has failed.
    if (statement.sql === "commit" && results.command === "ROLLBACK")
      throw new Error("The transaction had failed, and was rolled back.");
    return results;
  }

  #script(text: string): Promise<unknown> {
    return this.database.runExclusive(() => this.#statements.script(text));
  }
}
