import type { Clock } from "../core/base/clock";
import type { Trouble } from "../core/base/problem";
import { Queues } from "../core/base/queues";
import type { Changes, Topic } from "./changes";
import type { Engine } from "./engine";
import { PrismaClient, type Prisma } from "./generated/client";
import { intercept, type Interceptor } from "./intercept";
import type { Keys } from "./keys";
import type { BackupFolder } from "./maintenance/backup-folder";
import { withLongText } from "./long-text";
import { encodeMessage, Messages, type ReplicaMessage } from "./messages";
import { WriteOutage } from "./outage";
import { CHANNEL } from "./postgres/replica-channel";

export type Db = Prisma.TransactionClient;

/** One transaction. The embedded store has one connection, so inside it nothing may use `store.db` or the cache. */
export interface Write {
  readonly db: Db;
  readonly now: Date;
  /** Announces these topics, here and on other replicas, once the transaction has ended. */
  touch(...changed: Topic[]): void;
  /** Sends a message to every replica, this one too, after those topics. */
  send(message: ReplicaMessage): void;
}

/**
 * Whom a write excludes. A tenant's changes run one at a time, so each can check and then act.
 * With `ownerId` it only waits for those, and for other writes of the same owner, or of any of the same owners.
 * With neither it excludes everything: for accounts, the list of tenants and the config file.
 */
export interface WriteScope {
  readonly tenantId?: string;
  readonly ownerId?: string | readonly string[];
}

const TRANSACTION_LIMITS = { maxWait: 30_000, timeout: 120_000 };
/** A write that waits for a lock holds a connection, so no tenant gets more than a part of the pool. */
const WRITES_PER_TENANT = 3;

/** Owners are locked in one order, so that two batches cannot deadlock. */
const LOCK = `
  SELECT CASE WHEN level < $3 THEN pg_advisory_xact_lock_shared(level, key) ELSE pg_advisory_xact_lock(level, key) END
  FROM (SELECT level, hashtext(name) AS key FROM unnest($1::int[], $2::text[]) AS wanted(level, name) ORDER BY 1, 2) locks`;

async function lock(db: Db, { tenantId, ownerId }: WriteScope): Promise<void> {
  const levels = ["toolscope", tenantId, ownerId].filter((names) => names !== undefined);
  const locks = levels.flatMap((names, level) =>
    [...new Set([names].flat())].map((name) => ({ level, name })),
  );
  const columns = [locks.map(({ level }) => level), locks.map(({ name }) => name)];
  await db.$executeRawUnsafe(LOCK, ...columns, levels.length - 1);
}

export class Store {
  readonly db: PrismaClient;
  readonly messages = new Messages();
  /** SQL statements so far. */
  queryCount = 0;
  readonly #queues: Queues;
  /** Owners' writes wait here first, so that a change by an admin does not queue behind a crowd of them. */
  readonly #ownerQueues: Queues;
  readonly #writeOutage: WriteOutage;

  constructor(
    private readonly engine: Engine,
    readonly keys: Keys,
    readonly changes: Changes,
    private readonly clock: Clock,
    /** Present where the embedded store serves. */
    readonly backups?: BackupFolder,
  ) {
    this.#writeOutage = new WriteOutage(
      (statement) => this.db.$executeRawUnsafe(statement),
      () => changes.announce(undefined),
    );
    const watch: Interceptor = (run, { isStatement }) => {
      if (isStatement) this.queryCount += 1;
      return engine.condition ? run() : run().catch(this.#writeOutage.noteAndRethrow);
    };
    const adapter = intercept(backups?.revocations.adapter ?? engine.adapter, watch, withLongText);
    // Any other format takes a stack trace for each query, and can repeat its arguments in an error.
    this.db = new PrismaClient({ adapter, errorFormat: "minimal" });
    const writesAtOnce = engine.replicas ? WRITES_PER_TENANT : 1;
    this.#queues = new Queues(writesAtOnce);
    this.#ownerQueues = new Queues(writesAtOnce);
    engine.replicas?.deliverTo(this.messages);
    changes.subscribe((changed) => {
      if (!changed) this.messages.mayHaveMissedSome();
    });
  }

  /** Why no call may be made, if that is so. */
  get trouble(): Trouble | undefined {
    const { replicas, condition } = this.engine;
    if (replicas && !replicas.inTouch) return "unreachable";
    return condition?.trouble ?? this.#writeOutage.trouble;
  }

  /** False where a revocation could not be written, or one on another replica might have gone unheard. */
  get inTouch(): boolean {
    const { trouble } = this;
    return trouble === undefined || trouble === "on-reserve";
  }

  get needsRestart(): boolean {
    return this.engine.condition?.needsRestart ?? false;
  }

  /** Whether other processes may be serving the same store. */
  get hasReplicas(): boolean {
    return this.engine.replicas !== undefined;
  }

  /** What other replicas can tell this one by, and see that it lives. */
  get backend(): number | undefined {
    return this.engine.replicas?.backend;
  }

  /** For how many milliseconds another replica's change may have gone unheard. */
  get unheardFor(): number {
    const { replicas } = this.engine;
    return replicas ? performance.now() - replicas.heardUpTo : 0;
  }

  /** Sends a message that goes with no write to every replica, this one too. */
  async send(message: ReplicaMessage): Promise<void> {
    const line = encodeMessage(message);
    this.messages.deliver(line);
    for (const notice of this.engine.replicas?.noticesFor([line]) ?? []) {
      await this.db.$executeRaw`SELECT pg_notify(${CHANNEL}, ${notice})`;
    }
  }

  write<Result>(scope: WriteScope, work: (write: Write) => Promise<Result>): Promise<Result> {
    const tenant = scope.tenantId ?? "";
    const inTurn = (): Promise<Result> => this.#queues.run(tenant, () => this.#transact(scope, work));
    return scope.ownerId === undefined ? inTurn() : this.#ownerQueues.run(tenant, inTurn);
  }

  /**
   * For a sorted page of a large table with its relations. A join would read the relations of every row before
   * sorting. This reads only the page's, in further statements that all see the store at one moment.
   */
  readInSnapshot<Rows>(
    find: (db: Db, strategy: { relationLoadStrategy: "query" }) => Promise<Rows>,
  ): Promise<Rows> {
    const options = { ...TRANSACTION_LIMITS, isolationLevel: "RepeatableRead" } as const;
    return this.db.$transaction((db) => find(db, { relationLoadStrategy: "query" }), options);
  }

  /** A PostgreSQL server does this by itself; PGlite does not. */
  async vacuum(): Promise<void> {
    if (!this.engine.replicas) await this.db.$executeRaw`VACUUM ANALYZE`;
  }

  async close(): Promise<void> {
    this.#writeOutage.close();
    await this.backups?.revocations.close();
    await this.db.$disconnect();
    await this.engine.close();
  }

  async #transact<Result>(scope: WriteScope, work: (write: Write) => Promise<Result>): Promise<Result> {
    const { replicas } = this.engine;
    const touched = new Set<Topic>();
    const touch = (...changed: Topic[]): void => changed.forEach((topic) => touched.add(topic));
    const sent = new Set<string>();
    const send = (message: ReplicaMessage): void => void sent.add(encodeMessage(message));
    try {
      return await this.db.$transaction(async (db) => {
        if (replicas) await lock(db, scope);
        const result = await work({ db, now: new Date(this.clock.now()), touch, send });
        const notices = replicas?.noticesFor([...touched, ...sent]) ?? [];
        if (notices.length > 0) {
          await db.$executeRaw`SELECT pg_notify(${CHANNEL}, notice) FROM unnest(${notices}::text[]) AS notice`;
        }
        return result;
      }, TRANSACTION_LIMITS);
    } finally {
      // Also after an error, which does not prove that the commit failed.
      if (touched.size > 0) this.changes.announce([...touched]);
      for (const line of sent) this.messages.deliver(line);
    }
  }
}
