// Migrates one store, so that each test's server can start on a copy.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import pg from "pg";
import pino from "pino";
import type { TestProject } from "vitest/node";
import { systemClock } from "../../../lib/core/base/clock";
import { migrate } from "../../../lib/store/migrations";
import { openStore } from "../../../lib/store/open";
import { createDatabase } from "../../fixtures/database";

type TearDown = () => Promise<void>;

async function prepareDatabase(project: TestProject, cluster: string): Promise<TearDown> {
  const database = await createDatabase(cluster);
  const client = new pg.Client(database.url);
  await client.connect();
  await migrate({ run: async (script) => (await client.query(script)).rows ?? [] }).finally(() =>
    client.end(),
  );
  project.provide("template", database.name);
  return database.drop;
}

async function prepareDataFolder(project: TestProject): Promise<TearDown> {
  // As in the workers, optimizing WebAssembly that runs once would cost more than running it.
  setFlagsFromString("--liftoff-only");
  const dataDir = await mkdtemp(join(tmpdir(), "toolscope-test-"));
  const store = await openStore({ dataDir, rootKey: undefined }, systemClock, pino({ enabled: false }));
  await store.close();
  project.provide("template", dataDir);
  return () => rm(dataDir, { recursive: true, force: true });
}

export default function setUp(project: TestProject): Promise<TearDown> {
  const { databaseUrl } = project.getProvidedContext();
  return databaseUrl ? prepareDatabase(project, databaseUrl) : prepareDataFolder(project);
}
