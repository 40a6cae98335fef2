import pino from "pino";
import { systemClock } from "../../core/base/clock";
import { invalid, Problem } from "../../core/base/problem";
import { hasStore } from "../../store/embedded/data-folder";
import type { Counts } from "../../store/maintenance/apply-revocations";
import { writeBackup } from "../../store/maintenance/backup";
import { withExistingStore } from "../../store/maintenance/existing-store";
import { restoreBackup, type Restored } from "../../store/maintenance/restore";
import { REVOCATIONS_FILE } from "../../store/maintenance/revocation-file";
import { rotateKey as rotate } from "../../store/maintenance/rotate-key";
import type { StoreLocation } from "../../store/open";
import { readEnvironment } from "../server/environment";
import { optimizeOnlyHotWasm } from "./wasm";

export interface MaintenanceOptions {
  readonly dataDir: string;
}

export interface RestoreOptions extends MaintenanceOptions {
  /** The revocation log, or false for none. By default it is the one beside the backup. */
  readonly revocations?: string | false;
}

const MIN_KEY_LENGTH = 32;
const log = pino({ level: "silent" });

/** A mistyped folder must not become a new store whose backup holds nothing. */
function existingStore({ dataDir }: MaintenanceOptions): StoreLocation {
  const { store } = readEnvironment(process.env, dataDir);
  if ("dataDir" in store && !hasStore(dataDir))
    throw new Problem(
      "invalid",
      `${dataDir}: holds no store. Name its folder with --data-dir, or set DATABASE_URL.`,
    );
  return store;
}

export async function backup(file: string, options: MaintenanceOptions): Promise<void> {
  optimizeOnlyHotWasm();
  const rows = await withExistingStore(existingStore(options), systemClock, log, (store) =>
    writeBackup(store, file, new Date()),
  );
  console.log(`Wrote ${rows} rows to ${file}. Restoring it needs the root key, which is not in it.`);
}

function describeCounts(verb: string, counts: Counts): string[] {
  const parts = Object.entries(counts).map(([noun, count]) => `${count} ${noun}${count === 1 ? "" : "s"}`);
  return parts.length > 0 ? [`  ${verb}: ${parts.join(", ")}`] : [];
}

function describeRevocations({ backedUpAt, revocations }: Restored, isSkipped: boolean): string[] {
  if (!revocations) {
    const cause = isSkipped ? "No revocations were applied" : `Found no ${REVOCATIONS_FILE} beside it`;
    return [`${cause}, so any access that was taken away after the backup is back.`];
  }
  const { file, from, until, removed, changed, added } = revocations;
  const counts = [
    ...describeCounts("Removed", removed),
    ...describeCounts("Revoked or changed", changed),
    ...describeCounts("Added", added),
  ];
  const lines =
    counts.length > 0
      ? [`Applied the later revocations in ${file}:`, ...counts]
      : [`Nothing in ${file} changes this backup.`];
  if (from > backedUpAt)
    lines.push(
      `That log begins at ${from.toISOString()}. Access taken away between the backup and then is back.`,
    );
  return [...lines, `Its last entry is of ${until.toISOString()}. Anything later is not in this copy of it.`];
}

export async function restore(file: string, { dataDir, revocations }: RestoreOptions): Promise<void> {
  optimizeOnlyHotWasm();
  const restored = await restoreBackup(readEnvironment(process.env, dataDir).store, file, log, revocations);
  console.log(`Restored ${restored.rows} rows from ${file}, as of ${restored.backedUpAt.toISOString()}.`);
  console.log(describeRevocations(restored, revocations === false).join("\n"));
}

export async function rotateKey(options: MaintenanceOptions): Promise<void> {
  optimizeOnlyHotWasm();
  const newKey = process.env.TOOLSCOPE_NEW_SECRET?.trim() || undefined;
  if (newKey !== undefined && newKey.length < MIN_KEY_LENGTH)
    throw invalid("TOOLSCOPE_NEW_SECRET", `must be ${MIN_KEY_LENGTH} characters or more`);
  const { resealed, oldKeyFile } = await rotate(
    existingStore(options),
    options.dataDir,
    newKey,
    systemClock,
    log,
  );
  console.log(`The store has a new root key, and ${resealed} values were encrypted with it.`);
  console.log(
    oldKeyFile === undefined
      ? "Set TOOLSCOPE_SECRET to it before the next start. Earlier backups need the old key."
      : `Earlier backups need the old key, which is in ${oldKeyFile}. Delete it when you delete them.`,
  );
}
