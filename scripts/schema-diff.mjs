import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as glue from "@prisma/schema-engine-wasm/schema_engine_bg";
import { PrismaPGlite } from "pglite-prisma-adapter";
import { ROOT } from "./stamps.mjs";

export const MIGRATIONS = path.join(ROOT, "prisma/migrations");
const SCHEMA = path.join(ROOT, "prisma/schema");

/**
 * Prisma's own CLI needs a native engine for this, which it would download; the WebAssembly one is a package.
 * @returns {Promise<typeof import("@prisma/schema-engine-wasm").SchemaEngine>}
 */
async function loadSchemaEngine() {
  const bytes = readFileSync(
    path.join(ROOT, "node_modules/@prisma/schema-engine-wasm/schema_engine_bg.wasm"),
  );
  const imports = /** @type {WebAssembly.ModuleImports} */ (/** @type {unknown} */ (glue));
  const { instance } = await WebAssembly.instantiate(bytes, { "./schema_engine_bg.js": imports });
  /** @type {(exports: unknown) => void} */ (imports.__wbg_set_wasm)(instance.exports);
  /** @type {(() => void) | undefined} */ (instance.exports.__wbindgen_start)?.();
  return glue.SchemaEngine;
}

/**
 * The SQL that takes the committed migrations to prisma/schema; empty when they agree.
 * @returns {Promise<string>}
 */
export async function schemaDiff() {
  const database = await PGlite.create({
    loadDataDir: new Blob([readFileSync(path.join(ROOT, "dist/store-blank.tar.gz"))]),
  });
  const names = readdirSync(MIGRATIONS).sort();
  for (const name of names)
    await database.exec(readFileSync(path.join(MIGRATIONS, name, "migration.sql"), "utf8"));

  const files = readdirSync(SCHEMA)
    .sort()
    .map((name) => ({ path: name, content: readFileSync(path.join(SCHEMA, name), "utf8") }));
  const wanted = { files };
  const SchemaEngine = await loadSchemaEngine();
  const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaPGlite(database));
  const engine = await SchemaEngine.new(
    { datamodels: files.map((file) => [file.path, file.content]) },
    () => undefined,
    adapter,
  );
  const inspection = {
    schema: wanted,
    baseDirectoryPath: "/",
    force: true,
    compositeTypeDepth: 0,
    namespaces: null,
  };
  const found = names.length > 0 ? (await engine.introspect(inspection)).schema : undefined;
  const { stdout } = await engine.diff({
    from: found ? { tag: "schemaDatamodel", ...found } : { tag: "empty" },
    to: { tag: "schemaDatamodel", ...wanted },
    script: true,
    exitCode: null,
    filters: { externalTables: [], externalEnums: [] },
  });
  await database.close();
  return stdout?.includes(";") ? stdout : "";
}
