import { chmod, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Clock } from "../../core/base/clock";
import { errorCode } from "../../core/base/problem";
import { oneLine } from "../../core/base/text";
import { fileProblem } from "../../formats/input/text-file";
import { diskTroubleOf, flushFolder } from "../embedded/disk";

/** Of a write that nobody waits for, to be shown to the operator. */
export interface Failure {
  readonly at: Date;
  readonly cause: string;
}

export function failureOf(error: unknown, clock: Clock): Failure {
  const cause = error instanceof Error ? error.message : String(error);
  return { at: new Date(clock.now()), cause: oneLine(cause, 500) };
}

/** Words a failure of the file system, and leaves any other error as it is. */
export function unwritable(file: string, error: unknown): unknown {
  const isAboutFile = error instanceof Error && "syscall" in error;
  if (!isAboutFile) return error;
  const cause = diskTroubleOf(error) === "disk-full" ? "the disk is full" : (errorCode(error) ?? "error");
  return fileProblem(file, undefined, `cannot be written (${cause})`);
}

/**
 * Afterwards `file` is whole and on disk, or untouched. A link is followed. Only the owner may read the file,
 * unless it is to keep the mode that it has.
 */
export async function replaceFile(
  file: string,
  content: string | AsyncIterable<Buffer>,
  { keepMode = false } = {},
): Promise<void> {
  // The library's own write takes no stream, and takes a write that a full disk has cut short for a whole one.
  async function fill(draft: string): Promise<void> {
    // The draft of a read-only file is read-only too. The library sets the mode again afterwards.
    await chmod(draft, (await stat(draft)).mode | 0o200);
    await writeFile(draft, content);
  }
  try {
    // oxlint-disable-next-line typescript/no-misused-promises -- It is awaited, whatever the types say.
    await writeFileAtomic(file, "", { mode: keepMode ? undefined : 0o600, tmpfileCreated: fill });
    await flushFolder(path.dirname(file));
  } catch (error) {
    throw unwritable(file, error);
  }
}
