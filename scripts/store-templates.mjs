// What a new embedded store is unpacked from, which is several times quicker than making one at the first start.
import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { PGlite } from "@electric-sql/pglite";
import { build } from "esbuild";
import { ROOT } from "./stamps.mjs";

/** @returns {Promise<typeof import("../lib/store/migrations")>} */
async function loadMigrations() {
  const outfile = path.join(ROOT, "dist/migrations.mjs");
  const entryPoints = [path.join(ROOT, "lib/store/migrations.ts")];
  await build({ entryPoints, outfile, bundle: true, packages: "external", platform: "node", format: "esm" });
  /** @type {unknown} */
  const loaded = await import(pathToFileURL(outfile).href);
  rmSync(outfile);
  return /** @type {typeof import("../lib/store/migrations")} */ (loaded);
}

/**
 * @param {PGlite} database
 * @param {import("../lib/store/embedded/messages").Template} template
 */
async function save(database, template) {
  // Each new store would otherwise replay the log.
  await database.exec("CHECKPOINT");
  const dump = await database.dumpDataDir("gzip");
  writeFileSync(path.join(ROOT, `dist/store-${template}.tar.gz`), Buffer.from(await dump.arrayBuffer()));
}

export async function makeTemplates() {
  const database = await PGlite.create();
  // No other database is ever made, and these two are two thirds of the files.
  await database.exec("UPDATE pg_database SET datistemplate = false");
  for (const name of ["template0", "template1"]) await database.exec(`DROP DATABASE ${name}`);
  await save(database, "blank");

  const { migrate } = await loadMigrations();
  await migrate({ run: async (script) => (await database.exec(script)).at(-1)?.rows ?? [] });
  await save(database, "migrated");
  await database.close();
}
