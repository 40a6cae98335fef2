import { fileURLToPath } from "node:url";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { buildForTests, BUILT_MODULES, useBuiltModules } from "./scripts/testing/built-modules.mjs";

const databaseUrl = process.env.TOOLSCOPE_TEST_DATABASE_URL;
const EVERY_TEST = "tests/integration/**/*.test.ts";
// Most tests take far less time on a PostgreSQL server, and show nothing more on the embedded store.
const ON_EMBEDDED =
  databaseUrl && !process.env.TOOLSCOPE_TEST_BOTH_STORES
    ? "tests/integration/**/*.{both,embedded}.test.ts"
    : EVERY_TEST;

function integration(
  name: string,
  url: string,
  include: string,
  exclude: string[] = [],
): TestProjectInlineConfiguration {
  return {
    extends: true,
    test: {
      name,
      include: [include],
      exclude,
      provide: { databaseUrl: url },
      globalSetup: "tests/integration/harness/global-setup.ts",
      // Each file has a server and a store of its own, so the modules need loading only once.
      isolate: false,
      expect: { poll: { timeout: 10_000, interval: 20 }, requireAssertions: true },
    },
  };
}

/** Long tests that need only one store. */
function lengthy(name: string, include: string, url = ""): TestProjectInlineConfiguration {
  const { test } = integration(name, url, include);
  return { extends: true, test: { ...test, testTimeout: 600_000, hookTimeout: 600_000 } };
}

await buildForTests();

export default defineConfig({
  plugins: [useBuiltModules],
  resolve: { alias: { "@": fileURLToPath(new URL(".", import.meta.url)) } },
  test: {
    // Optimizing the embedded store's WebAssembly costs a short-lived server more CPU than it saves.
    // A larger young generation saves collections.
    execArgv: ["--liftoff-only", "--min-semi-space-size=32", "--max-semi-space-size=64"],
    server: { deps: { external: [BUILT_MODULES] } },
    // It would not see a change to lib/.
    watch: false,
    silent: "passed-only",
    // Generous: these limits end a hang, and measure nothing.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    projects: [
      { extends: true, test: { name: "unit", include: ["tests/unit/**/*.test.ts"], isolate: false } },
      integration("embedded", "", ON_EMBEDDED, ["**/*.postgres.test.ts"]),
      ...(databaseUrl ? [integration("postgres", databaseUrl, EVERY_TEST, ["**/*.embedded.test.ts"])] : []),
      ...(process.env.TOOLSCOPE_CONFORMANCE_NODE
        ? [lengthy("conformance", "tests/conformance/*.test.ts", databaseUrl)]
        : []),
      ...(process.env.TOOLSCOPE_CONFORMANCE_CLIENT
        ? [lengthy("conformance-client", "tests/conformance/client/*.test.ts")]
        : []),
      {
        extends: true,
        test: {
          name: "package",
          include: ["tests/package/*.test.ts"],
          exclude: process.env.TOOLSCOPE_CURRENT_NODE ? [] : ["**/current-node.test.ts"],
          hookTimeout: 600_000,
        },
      },
      ...(process.env.TOOLSCOPE_PROMISES ? [lengthy("promises", "tests/promises/renew.ts")] : []),
    ],
  },
});
