// PGlite blocks the thread that it runs on, so it has this one to itself.
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import path from "node:path";
import { parentPort, workerData } from "node:worker_threads";
import type { PGlite } from "@electric-sql/pglite";
import {
  isDriverAdapterError,
  type SqlDriverAdapter,
  type SqlQuery,
  type SqlQueryable,
  type SqlResultSet,
} from "@prisma/driver-adapter-utils";
import { PrismaPGlite } from "pglite-prisma-adapter";
import { StoreAway } from "../../core/base/problem";
import { Connection } from "./connection";
import { COPY_FOLDER, copyStore } from "./copy";
import { openDatabase } from "./database";
import { diskTroubleOf, LOG_FILE_BYTES, MIB, Reserve } from "./disk";
import { DurableFileSystem } from "./file-system";
import { largeBuffersIn, passingAsFiles } from "./large-values";
import type { WorkerCommand, WorkerData, WorkerError, WorkerMessage, WorkerRequest } from "./messages";
import { unpackTemplate } from "./template";
import { Turns, type TransactionInTurn } from "./turns";

type Statement = Extract<WorkerCommand, { query: SqlQuery }>;

const { dataDir, template, progress } = workerData as WorkerData;

const MAX_LOG_BYTES = 64 * MIB;
/** On a disk with little room, the log is cut back early enough to get by with two files. */
const MAX_LOG_BYTES_IF_TIGHT = 4 * MIB;
const LOG_CHECK_AFTER_MS = 2000;
const DISK_CHECK_EVERY_MS = 1000;
/** Bytes are what members send. Text may be larger, since a batch of call records has to get through. */
const LARGE = { bytes: MIB / 16, text: 4 * MIB };

const folder = path.join(dataDir, "store");
const reserve = new Reserve(dataDir);
const turns = new Turns();
const transactions = new Map<number, TransactionInTurn>();
let logCheck: NodeJS.Timeout | undefined;
let wasReserveHeld = true;
let isCopying = false;

function send(message: WorkerMessage, handOver?: ArrayBuffer[]): void {
  parentPort?.postMessage(message, handOver);
}

function noteProgress(): void {
  Atomics.add(progress, 0, 1);
}

function reportReserve(): void {
  if (reserve.isHeld !== wasReserveHeld) send({ kind: "reserve", isHeld: reserve.isHeld });
  wasReserveHeld = reserve.isHeld;
}

function describe(error: unknown): WorkerError {
  if (isDriverAdapterError(error)) return { message: error.message, fault: error.cause };
  if (error instanceof StoreAway) return { message: error.message, trouble: error.trouble };
  return { message: error instanceof Error ? error.message : String(error), trouble: diskTroubleOf(error) };
}

/** Ends this thread only. */
function crash(cause: unknown): never {
  const { message, trouble = "stopped" } = describe(cause);
  send({ kind: "crash", message, trouble });
  process.exit(1);
}

function checkDisk(): void {
  noteProgress();
  try {
    reserve.adjust();
  } catch (error) {
    crash(error);
  }
  reportReserve();
}

/** A killed process may have left one. */
function removeCopy(): Promise<void> {
  return rm(path.join(dataDir, COPY_FOLDER), { recursive: true, force: true });
}

async function open(): Promise<{ database: PGlite; adapter: SqlDriverAdapter }> {
  await removeCopy();
  if (!existsSync(folder)) await unpackTemplate(template, folder, noteProgress);
  checkDisk();
  if (reserve.isDiskFull()) throw new StoreAway("no space left on device", "disk-full");
  const database = await openDatabase(new DurableFileSystem(folder, reserve, noteProgress), crash);
  setInterval(checkDisk, DISK_CHECK_EVERY_MS);
  const connection = await Connection.to(database);
  return { database, adapter: await new PrismaPGlite(connection as unknown as PGlite).connect() };
}

const opening = open().catch(crash);

/** One member's large value must not use up the room that everyone's calls need. */
function refuseIfNoRoom({ args, argTypes }: SqlQuery): void {
  const size = { bytes: 0, text: 0 };
  for (const [index, arg] of args.entries()) {
    const length = typeof arg === "string" || arg instanceof Uint8Array ? arg.length : 0;
    size[argTypes[index]?.scalarType === "bytes" ? "bytes" : "text"] += length;
  }
  if (size.bytes < LARGE.bytes && size.text < LARGE.text) return;
  // It goes into its table and into the log, which may need another file for it.
  const needed = 2 * (size.bytes + size.text) + LOG_FILE_BYTES + MIB;
  if (reserve.isHeld && reserve.freeBytes() >= needed) return;
  throw new StoreAway(`The disk has no room for ${needed} more bytes.`, "no-room");
}

function transactionNamed(id: number): TransactionInTurn {
  const transaction = transactions.get(id);
  if (!transaction) throw new Error("The transaction has already ended.");
  return transaction;
}

/** PGlite makes no checkpoint until it closes, so its log would grow for ever, and be replayed whole after a kill. */
async function checkpointIfDue(database: PGlite): Promise<void> {
  const isTight = reserve.freeBytes() < 2 * MAX_LOG_BYTES;
  const maxBytes = isTight ? MAX_LOG_BYTES_IF_TIGHT : MAX_LOG_BYTES;
  const [due] = await database.exec(
    `SELECT 1 FROM pg_control_checkpoint() WHERE pg_current_wal_lsn() - redo_lsn > ${maxBytes}`,
  );
  if (due?.rows.length && !isCopying) await database.exec("CHECKPOINT");
}

/** One check serves all the writes of a while. One that fails is made again after the next write. */
function checkLogSoon(database: PGlite): void {
  logCheck ??= setTimeout(() => {
    logCheck = undefined;
    checkpointIfDue(database).catch(() => undefined);
  }, LOG_CHECK_AFTER_MS);
}

/** It leaves room for the backup that is made from the copy, and for the writes that go on meanwhile. */
async function copyIfRoom(database: PGlite): Promise<void> {
  await removeCopy();
  const { rows } = await database.query<{ bytes: number }>(
    "SELECT (pg_database_size(current_database()) + sum(size))::float8 AS bytes FROM pg_ls_waldir()",
  );
  const needed = 2 * (rows[0]?.bytes ?? 0) + 2 * MAX_LOG_BYTES;
  if (reserve.freeBytes() < needed) throw new Error(`The disk has no room for ${needed} more bytes.`);
  isCopying = true;
  try {
    await copyStore(database, folder, path.join(dataDir, COPY_FOLDER, "store"));
  } finally {
    isCopying = false;
  }
}

async function end(id: number, sql: "commit" | "rollback"): Promise<void> {
  const transaction = transactionNamed(id);
  transactions.delete(id);
  await transaction.end(sql);
}

async function runStatement(
  database: PGlite,
  adapter: SqlDriverAdapter,
  { kind, query, transaction: id }: Statement,
): Promise<unknown> {
  refuseIfNoRoom(query);
  if (kind === "execute") checkLogSoon(database);
  const runOn = (target: SqlQueryable): Promise<unknown> =>
    passingAsFiles<unknown>(database, query, (passed) =>
      kind === "query" ? target.queryRaw(passed) : target.executeRaw(passed),
    );
  if (id === undefined) return turns.run(query, () => runOn(adapter));
  return transactionNamed(id).run(query, runOn);
}

async function perform(id: number, command: WorkerCommand): Promise<unknown> {
  const { database, adapter } = await opening;
  switch (command.kind) {
    case "open":
      return reserve.isHeld;
    case "close":
      clearTimeout(logCheck);
      return database.close();
    case "copy":
      return copyIfRoom(database);
    case "script":
      return (await turns.write(() => database.exec(command.script))).at(-1)?.rows ?? [];
    case "begin":
      transactions.set(id, await turns.begin(adapter));
      return id;
    case "query":
    case "execute":
      return runStatement(database, adapter, command);
    case "commit":
    case "rollback":
      await end(command.transaction, command.kind);
      checkLogSoon(database);
      return undefined;
  }
}

parentPort?.on("message", ({ id, command }: WorkerRequest) => {
  const reply = (outcome: { value: unknown } | { error: WorkerError }, handOver?: ArrayBuffer[]): void => {
    noteProgress();
    reportReserve();
    send({ kind: "reply", id, ...outcome }, handOver);
  };
  perform(id, command).then(
    (value) =>
      reply({ value }, command.kind === "query" ? largeBuffersIn((value as SqlResultSet).rows.flat()) : []),
    (error: unknown) => reply({ error: describe(error) }),
  );
});
