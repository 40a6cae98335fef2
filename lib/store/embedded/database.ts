// PGlite, set up to flush and to own up to a crash.
import { PGlite } from "@electric-sql/pglite";
import type { DurableFileSystem } from "./file-system";

const SETTINGS = [
  "fsync=on",
  // Emscripten ignores fdatasync, which is the default.
  "wal_sync_method=fsync",
  // The default of 128 MB is all resident from the start, and the system caches the files anyway.
  "shared_buffers=32MB",
  // What is printed may go into our log, and lesser messages quote values.
  "log_min_messages=fatal",
  "log_line_prefix=",
];
const START_PARAMS = [
  ...PGlite.defaultStartParams.filter((param) => param !== "-F"),
  ...SETTINGS.flatMap((setting) => ["-c", setting]),
];
/** The status with which PostgreSQL leaves its loop after an ordinary error. */
const STATEMENT_FAILED = 100;

/** `crash` must end the thread: PostgreSQL's memory cannot be trusted after one, and only its log puts that right. */
export async function openDatabase(fs: DurableFileSystem, crash: (cause: unknown) => never): Promise<PGlite> {
  let lastWords: Error | undefined;
  const onStderr = (line: string): boolean => {
    if (/^(PANIC|FATAL):/.test(line)) lastWords = new Error(line);
    return false;
  };
  const fail = (error: unknown): never => crash(fs.fault ?? lastWords ?? error);

  const database = new PGlite({ fs, startParams: START_PARAMS, onStderr });
  await database.waitReady.catch(fail);

  // PGlite swallows whatever this throws and calls it again, for ever if PostgreSQL has aborted.
  const { Module: postgres } = database;
  const step = postgres._PostgresMainLoopOnce;
  postgres._PostgresMainLoopOnce = () => {
    try {
      step();
    } catch (error) {
      if (fs.fault || (error as { status?: unknown }).status !== STATEMENT_FAILED) fail(error);
      throw error;
    }
  };
  await database.exec("SET TIME ZONE 'UTC'");
  return database;
}
