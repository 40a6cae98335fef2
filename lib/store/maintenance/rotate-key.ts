import { buffer } from "node:stream/consumers";
import type { Logger } from "pino";
import type { Clock } from "../../core/base/clock";
import { invalid, Problem } from "../../core/base/problem";
import { journalsIn } from "../audit/journal";
import { Recovery } from "../audit/recovery";
import { makeKeyFile, readKeyFile, replaceKeyFile, rootKeyFile } from "../embedded/data-folder";
import { newId } from "../ids";
import { Keys } from "../keys";
import { INSTALLATION, wrongRootKey, type StoreLocation } from "../open";
import { CHANNEL } from "../postgres/replica-channel";
import type { Db, Store } from "../store";
import { storedKeyCheck, withExistingStore } from "./existing-store";
import { readSlices, readValues } from "./rows";
import { listTables, WHOLE_STORE_LIMITS } from "./tables";

export interface Rotation {
  readonly resealed: number;
  /** Where the data folder holds the key: the file in which the old one is kept. */
  readonly oldKeyFile: string | undefined;
}

/** A server that ran on would seal new values with the old key. One that starts now waits for the lock. */
async function refuseIfServing(db: Db): Promise<void> {
  await db.$executeRaw`LOCK TABLE "Installation" IN ACCESS EXCLUSIVE MODE`;
  const listeners = await db.$queryRaw<unknown[]>`
    SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = ${CHANNEL}`;
  // One of them is this command's own.
  if (listeners.length > 1)
    throw new Problem("conflict", "A Toolscope server is using this database: stop every replica first.");
}

async function resealAll(db: Db, keys: Keys, next: Keys): Promise<number> {
  let count = 0;
  for (const table of await listTables(db)) {
    for (const column of table.byteColumns) {
      const update = `UPDATE "${table.name}" SET "${column}" = $1 WHERE ctid = $2::text::tid`;
      for await (const rows of readValues(db, table, `COALESCE(encode("${column}", 'hex'), '')`)) {
        for (const { place, value } of rows) {
          const sealed =
            value === null
              ? await buffer(readSlices(db, table, place, `"${column}"`))
              : Buffer.from(value, "hex");
          const resealed = keys.resealFor(next, sealed);
          if (resealed) count += await db.$executeRawUnsafe(update, resealed, place);
        }
      }
    }
  }
  return count;
}

function moveTo(store: Store, next: Keys): Promise<number> {
  return store.db.$transaction(async (db) => {
    await refuseIfServing(db);
    const keyCheck = await storedKeyCheck(db);
    // An earlier run got this far.
    if (keyCheck === next.check) return 0;
    if (keyCheck !== store.keys.check) throw wrongRootKey();
    const resealed = await resealAll(db, store.keys, next);
    // Whoever had the old root key and a backup can sign identities, so the next use makes a new signing key.
    await db.installation.updateMany({
      where: INSTALLATION,
      data: { keyCheck: next.check, signingKey: null },
    });
    return resealed;
  }, WHOLE_STORE_LIMITS);
}

/** The new key is on disk before the store needs it, so running this again finishes an interrupted run. */
async function rotateKeyFile(store: Store, file: string, now: Date): Promise<Rotation> {
  const nextFile = `${file}.next`;
  const next = new Keys((await readKeyFile(nextFile)) ?? (await makeKeyFile(nextFile)));
  const resealed = await moveTo(store, next);
  const oldKeyFile = `${file}.until-${now.toISOString().replaceAll(":", "-")}`;
  await replaceKeyFile(file, nextFile, oldKeyFile);
  return { resealed, oldKeyFile };
}

/** Encrypts every sealed value anew, in one transaction. `newKey` is needed where TOOLSCOPE_SECRET gives the old one. */
export async function rotateKey(
  location: StoreLocation,
  dataDir: string,
  newKey: string | undefined,
  clock: Clock,
  log: Logger,
): Promise<Rotation> {
  const keyFile =
    "dataDir" in location && location.rootKey === undefined ? rootKeyFile(location.dataDir) : undefined;
  if (keyFile !== undefined && newKey !== undefined)
    throw invalid(
      "TOOLSCOPE_NEW_SECRET",
      `is used only beside TOOLSCOPE_SECRET; unset it to replace ${keyFile}`,
    );
  if (keyFile === undefined && (newKey ?? location.rootKey) === location.rootKey)
    throw invalid("TOOLSCOPE_NEW_SECRET", "must be set to the new root key");

  return withExistingStore(location, clock, log, async (store) => {
    // What a killed server has left in its journal is sealed with the old key too.
    await new Recovery({ store, clock, log }, journalsIn(dataDir), newId()).replayJournals();
    if (keyFile !== undefined) return rotateKeyFile(store, keyFile, new Date(clock.now()));
    return { resealed: await moveTo(store, new Keys(newKey ?? "")), oldKeyFile: undefined };
  });
}
