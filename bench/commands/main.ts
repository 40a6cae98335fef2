// Each command that needs no server, from start to exit, at an ordinary size and at ten times that.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { createInterface } from "node:readline";
import { PACKAGE_ROOT } from "../../lib/core/base/package";
import { toTarGz } from "../../lib/formats/packs/files/tar";
import { clientConfig, packFiles, projectionFiles, serverConfig } from "../features/inputs";
import { GROWTH_HEADINGS, growthCells } from "../features/scene";
import { temporaryFolder, withCleanup, type Defer } from "../support/cleanup";
import { milliseconds, printTable } from "../support/report";
import { median } from "../support/statistics";

const RUNS = 11;
const SLOWER_RUNS = 3;
const TOOLS_PER_SERVER = 50;
const TOOLSCOPE = path.join(PACKAGE_ROOT, "bin/toolscope.js");
const CALL = JSON.stringify({ hook_event_name: "PreToolUse", tool_name: "mcp__id-0__tool_0_0" });

async function folderWith(defer: Defer, files: Record<string, string | Uint8Array>): Promise<string> {
  const folder = await temporaryFolder(defer);
  for (const [name, content] of Object.entries(files)) {
    await mkdir(path.dirname(path.join(folder, name)), { recursive: true });
    await writeFile(path.join(folder, name), content);
  }
  return folder;
}

function timeOf(cwd: string, args: readonly string[], expected = ""): number {
  const env = { CLAUDE_PROJECT_DIR: cwd } as unknown as NodeJS.ProcessEnv;
  const startedAt = performance.now();
  const { status, stdout } = spawnSync(process.execPath, args, { cwd, env, input: CALL, encoding: "utf8" });
  if (status !== 0 || !stdout.includes(expected)) throw new Error(`${args.join(" ")} failed: ${stdout}`);
  return performance.now() - startedAt;
}

/** The commands that a client waits for: the guard before each tool call, and the sync at each start. */
async function timeHooks(defer: Defer): Promise<void> {
  const rows: string[][] = [];
  for (const serverCount of [2, 100]) {
    const { settings, inventory } = projectionFiles(serverCount);
    const folder = await folderWith(defer, { ".claude/settings.json": settings, "host.json": inventory });
    const cellOf = (args: string[], expected?: string): string =>
      milliseconds(median(Array.from({ length: RUNS }, () => timeOf(folder, args, expected))));
    rows.push([
      (serverCount * TOOLS_PER_SERVER).toLocaleString("en"),
      cellOf(["--eval", ""]),
      cellOf([TOOLSCOPE, "grants", "guard", "--inventory", "host.json"], '"deny"'),
      cellOf([TOOLSCOPE, "grants", "sync", "--hook", "--inventory", "host.json"]),
    ]);
  }
  printTable("From start to exit", ["Tools", "Node alone", "grants guard", "grants sync --hook"], rows);
}

const OTHERS: Record<string, (scale: number, run: number) => string> = {
  "`--help`": () => "--help",
  "`config check`, 50 members, 5 providers and 100 rules": () => "config check toolscope.yaml",
  "`import`, 10 servers": () => "import client.json",
  "`pack validate`, a folder of 4.5 MB": () => "pack validate pack",
  "`pack show`, an archive of it": () => "pack show pack.tar.gz",
  "`pack apply`": (scale, run) => `pack apply pack --persona agent${scale} --workdir work${run}`,
};

async function filesAt(defer: Defer, scale: number): Promise<string> {
  const pack = packFiles(scale);
  return folderWith(defer, {
    ...Object.fromEntries([...pack].map(([name, { bytes }]) => [`pack/${name}`, bytes])),
    "pack.tar.gz": await toTarGz(pack),
    "toolscope.yaml": serverConfig(scale, "http://127.0.0.1:9", 1),
    "client.json": JSON.stringify(clientConfig(scale, "http://127.0.0.1:9")),
  });
}

async function timeOthers(defer: Defer): Promise<void> {
  const [small, large] = [await filesAt(defer, 1), await filesAt(defer, 10)];
  const rows = Object.entries(OTHERS).map(([name, lineOf]) => {
    const timeAt = (folder: string, scale: number): number => {
      const once = (run: number): number => timeOf(folder, [TOOLSCOPE, ...lineOf(scale, run).split(" ")]);
      return median(Array.from({ length: SLOWER_RUNS }, (_, run) => once(run)));
    };
    return [name, ...growthCells(timeAt(small, 1), timeAt(large, 10))];
  });
  printTable("Other commands", ["Command", ...GROWTH_HEADINGS], rows);
}

/** It has one size, and prints nothing until its sample day has been played. */
async function timeDemo(): Promise<void> {
  const startedAt = performance.now();
  const demo = spawn(process.execPath, [TOOLSCOPE, "demo", "--port", "0"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(demo, "exit");
  let took: number | undefined;
  for await (const line of createInterface({ input: demo.stdout })) {
    if (!line.includes("demo is running")) continue;
    took = performance.now() - startedAt;
    demo.kill();
  }
  await exited;
  if (took === undefined) throw new Error("The demo did not start.");
  printTable("Until it prints its address", ["Command", "Time"], [["`demo`", milliseconds(took)]]);
}

await withCleanup(timeHooks);
await withCleanup(timeOthers);
await timeDemo();
