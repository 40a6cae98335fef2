import type { Logger } from "pino";
import type { Clock } from "../core/base/clock";
import { Problem } from "../core/base/problem";
import { Changes } from "./changes";
import { readOrMakeRootKey, takeDataFolder } from "./embedded/data-folder";
import { openEmbedded } from "./embedded/engine";
import type { Template } from "./embedded/messages";
import type { Engine } from "./engine";
import { Keys } from "./keys";
import { BackupFolder } from "./maintenance/backup-folder";
import { migrate } from "./migrations";
import { openPostgres } from "./postgres/engine";
import { Store } from "./store";

export type StoreLocation =
  | { readonly databaseUrl: string; readonly rootKey: string; readonly trusted?: string[] | undefined }
  | { readonly dataDir: string; readonly rootKey: string | undefined };

export const INSTALLATION = { id: 1 };

export async function openEngine(
  location: StoreLocation,
  changes: Changes,
  log: Logger,
  template?: Template,
): Promise<{ engine: Engine; rootKey: string }> {
  if ("databaseUrl" in location) {
    const engine = await openPostgres(location.databaseUrl, changes, log, location.trusted);
    return { engine, rootKey: location.rootKey };
  }
  const release = await takeDataFolder(location.dataDir);
  try {
    const rootKey = location.rootKey ?? (await readOrMakeRootKey(location.dataDir));
    const engine = await openEmbedded(location.dataDir, changes, log, template);
    return { engine: { ...engine, close: () => engine.close().finally(release) }, rootKey };
  } catch (error) {
    release();
    throw error;
  }
}

export function wrongRootKey(): Problem {
  const cause = "this is not the store's root key. If rotate-key was interrupted, run it again.";
  return new Problem("invalid", `TOOLSCOPE_SECRET: ${cause}`);
}

async function checkRootKey({ db, keys }: Store): Promise<void> {
  await db.installation.createMany({ data: { ...INSTALLATION, keyCheck: keys.check }, skipDuplicates: true });
  const { keyCheck } = await db.installation.findUniqueOrThrow({ where: INSTALLATION });
  if (keyCheck !== keys.check) throw wrongRootKey();
}

export async function openStore(location: StoreLocation, clock: Clock, log: Logger): Promise<Store> {
  const changes = new Changes();
  const { engine, rootKey } = await openEngine(location, changes, log, "migrated");
  const backups = "dataDir" in location ? new BackupFolder(location.dataDir, engine, clock, log) : undefined;
  const store = new Store(engine, new Keys(rootKey), changes, clock, backups);
  try {
    await engine.withSession(migrate);
    await checkRootKey(store);
    await backups?.revocations.start(store.keys.check);
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}
