// The instructions of a warm call, which drift less than its time. Valgrind counts those of all threads.
import { execFile, spawnSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { floor, toolscope, type Gateway, type Offer } from "../calls/contenders";
import { temporaryFolder, withCleanup, type Defer } from "../support/cleanup";
import { CLUSTER } from "../support/database";
import { runLoad } from "../support/load";
import { printTable, progress, times } from "../support/report";
import { startUpstream } from "../support/upstream";
import { settings } from "../support/versions";

/** Fewer than `calls` has, since making each takes long here. */
const MEMBERS = 8;
const WARM_UP_CALLS = 8000;
const COUNTED_CALLS = 1000;

type Start = (defer: Defer, offer: Offer) => Promise<Gateway>;

async function countPerCall(defer: Defer, start: Start): Promise<number> {
  const file = path.join(await temporaryFolder(defer), "counts");
  // It runs many times quicker until the counting begins.
  const under = ["valgrind", "--tool=callgrind", "--instr-atstart=no", `--callgrind-out-file=${file}`];
  const gateway = await start(defer, {
    upstream: await startUpstream(defer),
    form: "json",
    toolCount: 1000,
    under,
  });
  const { program, send } = gateway.calls("legacy");
  const tell = (...command: string[]): Promise<unknown> =>
    promisify(execFile)("vgdb", [`--pid=${String(program.pid)}`, ...command]);

  await runLoad(send, WARM_UP_CALLS);
  await tell("instrumentation", "on");
  await runLoad(send, COUNTED_CALLS);
  await tell("dump");
  await tell("instrumentation", "off");
  const [, total] = /^totals: (\d+)/m.exec(await readFile(`${file}.1`, "utf8")) ?? [];
  if (total === undefined) throw new Error("Valgrind wrote no total.");
  return Number(total) / COUNTED_CALLS;
}

async function measure(): Promise<void> {
  const starts = new Map<string, Start>([["floor", floor]]);
  for (const { name, root, database } of settings().filter((setting) =>
    setting.name.endsWith("PostgreSQL"),
  )) {
    starts.set(name, async (defer, offer) =>
      toolscope(defer, offer, { name, root, databaseUrl: await database(defer), members: MEMBERS }),
    );
  }
  const rows: string[][] = [];
  let bare: number | undefined;
  for (const [name, start] of starts) {
    progress(`counting ${name}`);
    const count = await withCleanup((defer) => countPerCall(defer, start));
    bare ??= count;
    rows.push([name, Math.round(count).toLocaleString("en"), times(count / bare)]);
  }
  printTable("Instructions of a warm call", ["Gateway", "Instructions", "Of floor"], rows);
}

if (spawnSync("valgrind", ["--version"]).status !== 0) progress("skipped, since it needs valgrind");
else if (!CLUSTER) progress("skipped, since it needs a PostgreSQL server");
else await measure();
