// Reading a large upload takes seconds, for which it would stall every tenant. It is done in another thread.
import { Problem, type ProblemCode } from "../../core/base/problem";
import type { Upload } from "../../core/schemas/upload";
import { ThreadPool } from "./thread-pool";

/** Long enough for the install that follows a quick look at a preview. */
const IDLE_MS = 15_000;
/** Even as YAML, this is read in a few milliseconds. */
const SHORT_UPLOAD = 8192;

/** `name` is that of a reader in `lib/entry/api/upload-worker.ts`. */
export interface ReadingTask {
  readonly name: string;
  readonly args: readonly unknown[];
}

/** An error loses its class on the way between threads. */
export type Reading<Value = unknown> =
  | { readonly value: Value }
  | { readonly code: ProblemCode; readonly detail: string; readonly extra: Problem["extra"] };

const pool = new ThreadPool<ReadingTask, Reading>({ script: "upload-worker.js", idleMs: IDLE_MS });

/** The memory that a message can hand over without a copy. Small buffers share theirs with others. */
export function ownMemoryOf(all: Iterable<Uint8Array>): ArrayBuffer[] {
  const whole = [...all].filter(({ length, buffer }) => length > 0 && length === buffer.byteLength);
  return [...new Set(whole.map(({ buffer }) => buffer as ArrayBuffer))];
}

/** `handOver` cannot be used afterwards. */
export async function readInThread<Value>(
  tenant: string,
  task: ReadingTask,
  handOver: readonly Uint8Array[] = [],
): Promise<Value> {
  const reading = (await pool.run(tenant, task, ownMemoryOf(handOver))) as Reading<Value>;
  if ("value" in reading) return reading.value;
  throw new Problem(reading.code, reading.detail, reading.extra);
}

/** Makes a reader of uploads run in a thread, unless the upload is short. */
export function inThread<Rest extends unknown[], Value>(
  name: string,
  read: (upload: Upload, ...rest: Rest) => Value,
): (tenant: string, upload: Upload, ...rest: Rest) => Promise<Value> {
  return async (tenant, upload, ...rest) => {
    const isShort = (upload.text ?? upload.base64 ?? "").length <= SHORT_UPLOAD;
    return isShort ? read(upload, ...rest) : readInThread(tenant, { name, args: [upload, ...rest] });
  };
}
