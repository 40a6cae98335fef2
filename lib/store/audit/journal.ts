// Holds call records on the local disk until the database has them. Each process has a folder of its own in
// `journal/`, and locks it, so that replicas can share a data folder and still tell what a dead one has left.
import fs from "node:fs";
import { mkdir, open, readdir, readFile, rename, rm, type FileHandle } from "node:fs/promises";
import path from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { errorCode } from "../../core/base/problem";
import { parseOrUndefined, type RawJson } from "../../core/json/raw";
import { flushFolder } from "../embedded/disk";
import { lockFolder } from "../embedded/folder-lock";
import { callRecord, stageOf, type CallRecord } from "./call-records";

const FOLDER_NAME = /^run-([0-9a-f-]{36})$/;
const line = callRecord.array();
/** A flush costs about as much CPU as a call. So while calls overlap, flushes keep this far apart, and more share one. */
const BETWEEN_FLUSHES_MS = 10;

export function journalsIn(dataDir: string): string {
  return path.resolve(dataDir, "journal");
}

function afterThisStep(): Promise<void> {
  return new Promise((resolve) => process.nextTick(resolve));
}

class JournalFile {
  isEmpty = true;

  constructor(readonly handle: FileHandle) {}

  /** One line, which counts wholly or not at all. The break comes first, to end a line that was torn. */
  append(records: readonly RawJson[]): void {
    this.isEmpty = false;
    fs.appendFileSync(this.handle.fd, `\n[${records.join()}]`);
  }
}

interface Files {
  readonly current: JournalFile;
  readonly older: JournalFile;
}

async function openFiles(folder: string): Promise<Files> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const current = new JournalFile(await open(path.join(folder, "a.jsonl"), "a", 0o600));
  const older = new JournalFile(await open(path.join(folder, "b.jsonl"), "a", 0o600));
  for (const above of [".", "..", "../.."]) await flushFolder(path.join(folder, above));
  return { current, older };
}

async function closeFiles({ current, older }: Files): Promise<void> {
  await Promise.all([current.handle.close(), older.handle.close()]);
}

/** Two files take turns: one is appended to, while the other's records go to the database. */
export class Journal {
  readonly #pending: RawJson[] = [];
  #appending: Promise<void> | undefined;
  readonly #toSync: RawJson[] = [];
  #syncing: Promise<void> | undefined;
  #lastSync: Promise<unknown> = Promise.resolve();
  #nextSyncAt = 0;

  private constructor(
    private readonly folder: string,
    private readonly unlock: () => void,
    private files: Files,
  ) {}

  static async open(root: string, processId: string): Promise<Journal> {
    // It gets its name once it is locked, or another replica could take it for a dead one's.
    const unnamed = path.join(root, `new-${processId}`);
    const folder = path.join(root, `run-${processId}`);
    await mkdir(unnamed, { recursive: true, mode: 0o700 });
    const unlock = await lockFolder(unnamed);
    try {
      await rename(unnamed, folder);
      return new Journal(folder, unlock, await openFiles(folder));
    } catch (error) {
      unlock();
      throw error;
    }
  }

  get isEmpty(): boolean {
    return this.files.current.isEmpty && this.files.older.isEmpty;
  }

  /** Resolves once the record would survive the end of this process. Calls that run in step share one write. */
  append(record: RawJson): Promise<void> {
    this.#pending.push(record);
    this.#appending ??= afterThisStep().then(() => {
      this.#appending = undefined;
      this.files.current.append(this.#pending.splice(0));
    });
    return this.#appending;
  }

  /** Resolves once the record would survive a power loss too. All that come before a flush begins share it. */
  appendAndSync(record: CallRecord): Promise<void> {
    this.#toSync.push(JSON.stringify(record));
    this.#syncing ??= this.#syncNext();
    return this.#syncing;
  }

  async sync(): Promise<void> {
    await Promise.all([this.files.current.handle.datasync(), this.files.older.handle.datasync()]);
  }

  /** Sets aside what has been appended, unless an earlier part is still set aside. */
  rotate(): void {
    const { current, older } = this.files;
    if (older.isEmpty) this.files = { current: older, older: current };
  }

  /** Forgets what was set aside, except for these records. */
  async clearOlder(kept: readonly CallRecord[]): Promise<void> {
    const before = this.files;
    if (before.older.isEmpty) return;
    await Promise.all(kept.map((record) => this.appendAndSync(record)));
    await before.older.handle.truncate();
    before.older.isEmpty = true;
    // Files that somebody has deleted would go on taking records, which no later start could find.
    if ((await before.older.handle.stat()).nlink > 0) return;
    this.files = await openFiles(this.folder);
    await closeFiles(before);
  }

  async close({ keep }: { keep: boolean }): Promise<void> {
    await Promise.allSettled([this.#syncing, this.#lastSync]);
    await closeFiles(this.files).finally(this.unlock);
    if (!keep) await rm(this.folder, { recursive: true, force: true });
  }

  async #syncNext(): Promise<void> {
    await Promise.allSettled([this.#lastSync]);
    const wait = this.#nextSyncAt - performance.now();
    await (wait > 0 ? delay(wait) : afterThisStep());
    this.#syncing = undefined;
    this.#lastSync = this.#appendAndSyncNow(this.#toSync.splice(0));
    await this.#lastSync;
  }

  async #appendAndSyncNow(records: readonly RawJson[]): Promise<void> {
    const file = this.files.current;
    file.append(records);
    await file.handle.datasync();
    const overlaps = records.length + this.#toSync.length > 1;
    this.#nextSyncAt = overlaps ? performance.now() + BETWEEN_FLUSHES_MS : 0;
  }
}

/** Returns the furthest that each call is known to have got, oldest first. */
async function readRecords(folder: string): Promise<CallRecord[]> {
  const latest = new Map<string, CallRecord>();
  for (const name of (await readdir(folder)).filter((file) => file.endsWith(".jsonl"))) {
    for (const text of (await readFile(path.join(folder, name), "utf8")).split("\n")) {
      // Nothing was sent on the strength of a torn line.
      for (const record of line.safeParse(parseOrUndefined(text)).data ?? []) {
        const known = latest.get(record.id);
        if (!known || stageOf(record) > stageOf(known)) latest.set(record.id, record);
      }
    }
  }
  return [...latest.values()].sort((a, b) => a.at - b.at);
}

/** Returns the ids of the processes that have a journal here, dead or alive. */
export async function listJournals(root: string): Promise<string[]> {
  const names = fs.existsSync(root) ? await readdir(root) : [];
  return names.flatMap((name) => FOLDER_NAME.exec(name)?.[1] ?? []);
}

/** Gives a dead process's records to `store`, and deletes its journal if that returns true. */
export async function replayJournal(
  root: string,
  processId: string,
  store: (records: CallRecord[]) => Promise<boolean>,
): Promise<void> {
  const folder = path.join(root, `run-${processId}`);
  try {
    const unlock = await lockFolder(folder);
    const isStored = await readRecords(folder).then(store).finally(unlock);
    if (isStored) await rm(folder, { recursive: true, force: true });
  } catch (error) {
    // Its process lives, or another replica is doing this, or has done it.
    if (!["conflict", "ENOENT"].includes(errorCode(error) ?? "")) throw error;
  }
}
