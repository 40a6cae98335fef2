// Gives the tests lib/ as plain modules that Node loads itself. Otherwise Vitest would transform its thousand files,
// and reach each import through a getter.
import { rmSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { ROOT, runOrExit, whenChanged } from "../stamps.mjs";

const SOURCE = path.join(ROOT, "lib/");
const BUILT = path.join(ROOT, "dist/modules/");

export const BUILT_MODULES = /\/dist\/modules\//;

/** Tests also start the built command, and the server its built workers. */
export async function buildForTests() {
  runOrExit(process.execPath, ["scripts/build.mjs", "--server"]);
  await whenChanged({ stamp: "dist/modules/.stamp", inputs: ["dist/.server-stamp"] }, async () => {
    rmSync(BUILT, { recursive: true, force: true });
    await build({
      absWorkingDir: ROOT,
      entryPoints: ["lib/**/*.ts"],
      outbase: SOURCE,
      outdir: BUILT,
      bundle: true,
      splitting: true,
      chunkNames: "chunks/[hash]",
      packages: "external",
      platform: "node",
      format: "esm",
      target: "node20",
      sourcemap: true,
      sourcesContent: false,
    });
  });
}

/** @type {import("vitest/config").Plugin} */
export const useBuiltModules = {
  name: "built-modules",
  enforce: "pre",
  async resolveId(source, importer) {
    const resolved = await this.resolve(source, importer);
    if (!resolved || !path.normalize(resolved.id).startsWith(SOURCE)) return resolved;
    return path.join(BUILT, path.relative(SOURCE, resolved.id)).replace(/\.ts$/, ".js");
  },
};
