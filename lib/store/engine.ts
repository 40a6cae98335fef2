import type { SqlDriverAdapterFactory, SqlQuery } from "@prisma/driver-adapter-utils";
import type { Trouble } from "../core/base/problem";
import type { Messages } from "./messages";

/** No `SELECT` of ours calls a function that writes. */
export function onlyReads({ sql }: Pick<SqlQuery, "sql">): boolean {
  return /^\s*SELECT\b/.test(sql);
}

/** One connection, held for as long as migrations take. */
export interface SqlSession {
  /** Runs any number of statements, and returns the rows of the last. */
  run(script: string): Promise<Record<string, unknown>[]>;
}

/** How replicas that share a database tell each other what they changed. */
export interface Replicas {
  /** The payloads to send with `NOTIFY`, for topics and encoded messages. */
  noticesFor(lines: readonly string[]): string[];
  deliverTo(messages: Messages): void;
  /** False once this replica has gone too long without hearing the others. */
  readonly inTouch: boolean;
  /** When the latest probe that came back was sent, by `performance.now`. Every earlier change has been heard. */
  readonly heardUpTo: number;
  /** The database's process that serves this replica's channel, and ends with it. Absent while that is lost. */
  readonly backend: number | undefined;
}

/** How the embedded store's thread and disk are doing. */
export interface Condition {
  readonly trouble: Trouble | undefined;
  /** Whether it has failed to recover from something that a new process might cure. */
  readonly needsRestart: boolean;
}

/** What differs between the embedded store and a PostgreSQL server. */
export interface Engine {
  readonly adapter: SqlDriverAdapterFactory;
  /** Absent on the embedded store, which has one process and one connection. */
  readonly replicas?: Replicas;
  /** Present on the embedded store. */
  readonly condition?: Condition;
  /** On the embedded store: copies it into `COPY_FOLDER` while it serves. It fails if the disk has no room. */
  copy?(): Promise<void>;
  withSession(work: (session: SqlSession) => Promise<void>): Promise<void>;
  close(): Promise<void>;
}
