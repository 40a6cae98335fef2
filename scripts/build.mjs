// Builds whatever is out of date. With --server it leaves out the dashboard.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { ensureInstalled, noteInstalled } from "./install.mjs";
import { ROOT, runOrExit, whenChanged } from "./stamps.mjs";

// Loading the first four file by file would add half again to `grants sync`, which a client's start waits for.
// Of the others, each start of the server would load dozens of files to use a few functions.
const BUNDLED = ["zod", "jsonc-parser", "smol-toml", "@exodus/bytes", "uuid", "diff", "entities", "mime"];
/**
 * Half of zod is messages in other languages, which every command would parse. It imports English by another path.
 * @type {import("esbuild").Plugin}
 */
const ENGLISH_ONLY = {
  name: "english-only",
  setup: (build) => build.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: "export {};" })),
};
/** @type {unknown} */
const manifest = JSON.parse(readFileSync(path.join(ROOT, "package.json"), "utf8"));
const { dependencies } = /** @type {{ dependencies: Record<string, string> }} */ (manifest);

if (process.env.npm_lifecycle_event !== "prepare") {
  await ensureInstalled();
} else if (["install", "ci"].includes(process.env.npm_command ?? "")) {
  // An install with --omit=dev has nothing to build with, and is meant for what was built earlier.
  if (!existsSync(path.join(ROOT, "node_modules/esbuild"))) process.exit(0);
  await noteInstalled();
}
mkdirSync(path.join(ROOT, "dist"), { recursive: true });

await whenChanged(
  {
    stamp: "lib/store/generated/.stamp",
    inputs: ["prisma/schema", "node_modules/prisma/package.json"],
  },
  () => {
    // `generate` never runs the schema engine, but downloads one unless it is pointed at some executable.
    const env = { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" };
    const generate = ["generate", "--no-hints", "--schema=prisma/schema"];
    runOrExit(process.execPath, ["node_modules/prisma/build/index.js", ...generate], env);
  },
);

await whenChanged(
  {
    stamp: "dist/.template-stamp",
    inputs: [
      "node_modules/@electric-sql/pglite/package.json",
      "prisma/migrations",
      "lib/store/migrations.ts",
      "scripts/store-templates.mjs",
    ],
    announce: "Preparing the embedded store…",
  },
  async () => (await import("./store-templates.mjs")).makeTemplates(),
);

await whenChanged(
  { stamp: "dist/.server-stamp", inputs: ["lib", "package-lock.json", "scripts/build.mjs"] },
  async () => {
    const { build } = await import("esbuild");
    // Chunks are named by their content, so old ones would pile up.
    rmSync(path.join(ROOT, "dist/chunks"), { recursive: true, force: true });
    await build({
      absWorkingDir: ROOT,
      entryPoints: {
        cli: "lib/entry/cli/main.ts",
        "store-worker": "lib/store/embedded/worker.ts",
        "openapi-worker": "lib/upstream/rest/worker.ts",
        "upload-worker": "lib/entry/api/upload-worker.ts",
        "demo-notes": "lib/entry/demo/notes.ts",
      },
      outdir: "dist",
      bundle: true,
      // Each command loads only the chunks that it needs.
      splitting: true,
      chunkNames: "chunks/[name]-[hash]",
      external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
      plugins: [ENGLISH_ONLY],
      mainFields: ["module", "main"],
      platform: "node",
      format: "esm",
      target: "node20",
    });
  },
);

if (!process.argv.includes("--server")) {
  const sharedWithServer = [
    "lib/entry/api/contract",
    "lib/entry/api/client.ts",
    "lib/core/base",
    "lib/core/schemas",
    "lib/core/json",
  ];
  const settings = [
    "next.config.mjs",
    "instrumentation-client.ts",
    "postcss.config.mjs",
    "package-lock.json",
  ];
  await whenChanged(
    {
      stamp: ".next/.stamp",
      inputs: ["app", "components", "public", ...sharedWithServer, ...settings],
      announce: "Building the dashboard…",
    },
    () => {
      runOrExit(process.execPath, ["node_modules/next/dist/bin/next", "build"], {
        NEXT_TELEMETRY_DISABLED: "1",
      });
      // Next notes where it built, which no package should tell and no start needs.
      const notes = path.join(ROOT, ".next/required-server-files.json");
      const here = JSON.stringify(path.resolve(ROOT)).slice(0, -1);
      writeFileSync(notes, readFileSync(notes, "utf8").replaceAll(here, '".'));
    },
  );
}
