// CPU and latency of calls and lists. `npm run bench -- calls NAME…` runs only the named measures.
import { withCleanup, type Defer } from "../support/cleanup";
import { CLUSTER, createDatabase } from "../support/database";
import { multiplyOverlays } from "../support/overlays";
import type { Program } from "../support/program";
import { milliseconds, printTable, progress, times, verdict } from "../support/report";
import { startUpstream } from "../support/upstream";
import { settings } from "../support/versions";
import { floor, mcpHub, toolscope, type Gateway, type Offer } from "./contenders";
import { measureHanging } from "./hanging";
import { measureRules } from "./rules";
import { compete, type Result } from "./rounds";

type Measure = (defer: Defer, upstream: Program) => Promise<void>;

const CALLS = { rounds: 6, requests: 4000 };
const MOST_OF_FLOOR = 1.5;
const LISTS = { rounds: 6, requests: 400 };

function printAgainstFloor(title: string, results: readonly Result[], mostOfFloor: number): void {
  const [bare, hub] = results;
  if (!bare || !hub) return;
  const rows = results.map((result) => {
    const { name, cpu, databaseCpu, p50, p99, upstreamRequests } = result;
    const isMet = cpu <= mostOfFloor * bare.cpu;
    const ratios = [cpu / bare.cpu, cpu / hub.cpu].map(times);
    const target = result === bare || result === hub ? "" : verdict(isMet);
    return [
      name,
      milliseconds(cpu),
      ...ratios,
      Number.isNaN(databaseCpu) ? "" : milliseconds(databaseCpu),
      milliseconds(p50),
      milliseconds(p99),
      upstreamRequests.toFixed(2),
      target,
    ];
  });
  const target = `At most ${mostOfFloor}×`;
  printTable(
    title,
    ["Gateway", "CPU", "Of floor", "Of mcp-hub", "Database's CPU", "p50", "p99", "Upstream requests", target],
    rows,
  );
}

/** The floor comes first, then mcp-hub. */
async function startGateways(defer: Defer, offer: Offer): Promise<Gateway[]> {
  const gateways = [await floor(defer, offer), await mcpHub(defer, offer)];
  for (const { name, root, database } of settings())
    gateways.push(await toolscope(defer, offer, { name, root, databaseUrl: await database(defer) }));
  return gateways;
}

const json: Measure = async (defer, upstream) => {
  const gateways = await startGateways(defer, { upstream, form: "json", toolCount: 1000 });
  const calls = await compete(
    gateways.map((gateway) => gateway.calls("legacy")),
    { upstream, ...CALLS },
  );
  printAgainstFloor("A call", calls, MOST_OF_FLOOR);
  const modern = await compete(
    gateways.map((gateway) => gateway.calls("modern")),
    { upstream, ...CALLS },
  );
  printAgainstFloor(
    "A call from a 2026-07-28 client (mcp-hub has none, and is called as before)",
    modern,
    MOST_OF_FLOOR,
  );
  const lists = await compete(
    gateways.map((gateway) => gateway.lists()),
    { upstream, ...LISTS },
  );
  printAgainstFloor("A warm list of 1,000 tools", lists, 0.5);
};

function callsTo(form: Offer["form"], title: string, series = CALLS, mostOfFloor = MOST_OF_FLOOR): Measure {
  return async (defer, upstream) => {
    const gateways = await startGateways(defer, { upstream, form, toolCount: 1000 });
    const calls = await compete(
      gateways.map((gateway) => gateway.calls("legacy")),
      { upstream, ...series },
    );
    printAgainstFloor(title, calls, mostOfFloor);
  };
}

const sse = callsTo("sse", "A call that the provider answers as an event stream");
const large = callsTo("large", "A call with a result of 1 MB", { rounds: 6, requests: 100 }, 2);

const growth: Measure = async (defer, upstream) => {
  if (!CLUSTER) {
    progress("skipped, since it needs a PostgreSQL server");
    return;
  }
  const sizes = [
    { overlays: 10_000, toolCount: 100 },
    { overlays: 100_000, toolCount: 100 },
    { overlays: 10_000, toolCount: 1000 },
  ];
  const contenders = [];
  for (const { overlays, toolCount } of sizes) {
    const name = `${overlays.toLocaleString("en")} overlays, ${toolCount.toLocaleString("en")} tools`;
    const databaseUrl = await createDatabase(defer, CLUSTER);
    const gateway = await toolscope(defer, { upstream, form: "json", toolCount }, { name, databaseUrl });
    await multiplyOverlays(databaseUrl, overlays);
    contenders.push(gateway.calls("legacy"));
  }
  const results = await compete(contenders, { upstream, ...CALLS });
  const smallest = results[0]?.cpu ?? NaN;
  const rows = results.map(({ name, cpu, p50, p99 }, index) => [
    name,
    ...[cpu, p50, p99].map(milliseconds),
    ...(index === 0 ? ["", ""] : [times(cpu / smallest), verdict(cpu <= 1.2 * smallest)]),
  ]);
  printTable(
    "A call as the tenant grows, on PostgreSQL",
    ["Size", "CPU", "p50", "p99", "Of the first", "At most 1.2×"],
    rows,
  );
};

const MEASURES = new Map(
  Object.entries({ json, sse, large, rules: measureRules, growth, hanging: measureHanging }),
);

const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : MEASURES.keys()) {
  const measure = MEASURES.get(name);
  if (!measure)
    throw new Error(`There is no measure "${name}". There are: ${[...MEASURES.keys()].join(", ")}.`);
  progress(`measuring ${name}`);
  await withCleanup(async (defer) => measure(defer, await startUpstream(defer)));
}
