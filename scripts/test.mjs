// `npm test`: installs what is missing, builds, then runs every check. It needs only Node.
// With --quick, which is `npm run check`, it runs only lint, types and the unit tests.
// With TOOLSCOPE_TEST_NO_SKIP set, a skipped test is a failure.
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ensureInstalled } from "./install.mjs";
import { findBrowser, NO_BROWSER } from "./testing/browser.mjs";
import { CURRENT_MAJOR, findNode, lacksNode, RUNNER_MAJOR } from "./testing/newer-node.mjs";
import { findPostgres, withCluster } from "./testing/postgres.mjs";
import { catchInterrupts, npx, succeeds, succeedsBeside } from "./testing/programs.mjs";
import { readPlaywrightReport, readVitestReport, slowestFiles } from "./testing/reports.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
catchInterrupts();

const reports = mkdtempSync(join(tmpdir(), "toolscope-reports-"));
process.once("exit", () => rmSync(reports, { recursive: true, force: true }));
const VITEST_REPORT = join(reports, "vitest.json");
const PLAYWRIGHT_REPORT = join(reports, "playwright.json");
/** A larger young generation saves collections. */
const ROOMY_HEAP = "--max-semi-space-size=64";
/** For the type checkers, which are written in Go. Each further thread would work the shared types out again. */
const ONE_THREAD = { GOMAXPROCS: "1", GOGC: "400" };
const SLOWEST_FILES = 15;

// These two need no build, and so use the core that it leaves idle.
const LINT = { lint: ["eslint/bin/eslint.js", "--max-warnings=0", "."] };
const FORMAT = { format: ["oxfmt/bin/oxfmt", "--check"] };
const TYPES = {
  types: ["@typescript/native/bin/tsc", "--checkers", "1"],
  "lint with types": ["oxlint/bin/oxlint", "--max-warnings=0"],
};
const IMPORTS = {
  "import rules": ["dependency-cruiser/bin/dependency-cruise.mjs", "app", "components", "lib"],
};

/** @type {string[]} */
const summary = [];
/** Tests, as their runners report them. Whatever else fails counts as one more failure. */
const totals = { passed: 0, failed: 0 };
/** @type {import("./testing/reports.mjs").FileTime[]} */
const times = [];

/** @typedef {Record<string, string | undefined>} Environment */

/** @param {string} what */
function noteFailed(what) {
  summary.push(`FAILED  ${what}`);
  totals.failed += 1;
}

/** @param {string} what */
function noteSkipped(what) {
  if (process.env.TOOLSCOPE_TEST_NO_SKIP) noteFailed(`no skip is allowed, but skipped ${what}`);
  else summary.push(`SKIPPED ${what}`);
}

/**
 * @param {string} name
 * @param {() => Promise<boolean>} check
 * @param {() => import("./testing/reports.mjs").Results | undefined} [readResults] For a step that runs tests.
 */
async function step(name, check, readResults) {
  console.log(`\n== ${name}`);
  const started = performance.now();
  const passed = await check();
  const seconds = Math.round((performance.now() - started) / 1000);
  summary.push(`${passed ? "passed " : "FAILED "} ${name} (${seconds} s)`);

  const results = readResults?.() ?? { passed: 0, failed: 0, skipped: [], times: [] };
  totals.passed += results.passed;
  totals.failed += Math.max(results.failed, passed ? 0 : 1);
  times.push(...results.times);
  // A run that failed skips whatever depended on the failure.
  if (passed) for (const test of new Set(results.skipped)) noteSkipped(`the test "${test}"`);
  return passed;
}

/**
 * @param {string[]} args
 * @param {Environment} [env]
 */
function vitest(args, env) {
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${VITEST_REPORT}`];
  return npx(["vitest", "run", ...args, ...reporters], env);
}

/**
 * Runs `work` with the address of a PostgreSQL server, if this machine has one.
 * @param {(url?: string) => Promise<void>} work
 */
function withPostgres(work) {
  const given = process.env.TOOLSCOPE_TEST_DATABASE_URL;
  if (given) return work(given);
  const programs = findPostgres();
  if (programs) return withCluster(programs, work);
  noteSkipped("the integration tests on a PostgreSQL server: none is installed");
  return work();
}

/** @param {Environment} env */
function playwright(env) {
  const command = ["node_modules/@playwright/test/cli.js", "test", "--reporter=list,json", "--forbid-only"];
  // They are the shorter part. Held back a little, they fill the other tests' waits to the end.
  return succeedsBeside(command, {
    env: { ...env, PLAYWRIGHT_JSON_OUTPUT_FILE: PLAYWRIGHT_REPORT },
    niceness: 4,
  });
}

/**
 * These have no time limits, so they can wait for the moments in which the tests leave a core idle.
 * @param {Record<string, string[]>} checks
 */
async function staticChecks(checks) {
  const options = { env: ONE_THREAD, niceness: 10 };
  await Promise.all(
    Object.entries(checks).map(([name, [script = "", ...args]]) =>
      step(name, () => succeedsBeside([ROOMY_HEAP, join("node_modules", script), ...args], options)),
    ),
  );
}

async function findNodes() {
  const current = await findNode(CURRENT_MAJOR);
  const runner = current ?? (await findNode(RUNNER_MAJOR));
  if (!current) noteSkipped(`the start on the current Node: ${lacksNode(CURRENT_MAJOR)}`);
  if (!runner) noteSkipped(`the MCP conformance suite: ${lacksNode(RUNNER_MAJOR)}`);
  return { TOOLSCOPE_CURRENT_NODE: current, TOOLSCOPE_CONFORMANCE_NODE: runner };
}

/**
 * @param {Environment} env
 * @param {boolean} hasBrowser
 */
async function tests(env, hasBrowser) {
  // Side by side, each fills the other's waits. More workers would do that too, but each has to warm up.
  const everyProject = () => vitest([`--maxWorkers=${availableParallelism()}`], env);
  const steps = [
    step("unit, integration, conformance and package tests", everyProject, () =>
      readVitestReport(VITEST_REPORT),
    ),
  ];
  if (hasBrowser)
    steps.push(
      step(
        "browser tests",
        () => playwright(env),
        () => readPlaywrightReport(PLAYWRIGHT_REPORT),
      ),
    );
  else noteSkipped(`the browser tests: ${NO_BROWSER}`);
  await Promise.all(steps);
}

/** @param {string[]} args */
function build(...args) {
  return step("build", () => succeeds(process.execPath, ["scripts/build.mjs", ...args]));
}

/** @param {Environment} nodes */
async function buildAndTest(nodes) {
  const [isBuilt, hasBrowser] = await Promise.all([build(), findBrowser()]);
  if (!isBuilt) return;
  await Promise.all([
    staticChecks({ ...TYPES, ...IMPORTS }),
    withPostgres((url) => tests({ ...nodes, TOOLSCOPE_TEST_DATABASE_URL: url }, hasBrowser)),
  ]);
}

async function checkEverything() {
  // In this order, a Node that is missing is installed while npm blocks this process.
  const [nodes] = await Promise.all([findNodes(), ensureInstalled()]);
  await Promise.all([staticChecks({ ...LINT, ...FORMAT }), buildAndTest(nodes)]);
}

async function checkQuickly() {
  await ensureInstalled();
  if (!(await build("--server"))) return;
  const unitTests = () => vitest(["--project=unit"]);
  await Promise.all([
    staticChecks({ ...LINT, ...TYPES }),
    step("unit tests", unitTests, () => readVitestReport(VITEST_REPORT)),
  ]);
}

try {
  await (process.argv.includes("--quick") ? checkQuickly() : checkEverything());
} catch (error) {
  noteFailed(error instanceof Error ? error.message : String(error));
}
if (times.length > 0) console.log(`\nThe slowest files:\n${slowestFiles(times, SLOWEST_FILES).join("\n")}`);
console.log(`\n${summary.join("\n")}\n\n${totals.passed} passed, ${totals.failed} failed`);
process.exitCode = totals.failed > 0 ? 1 : 0;
