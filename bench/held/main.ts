// Peak memory while a call with large arguments is held, shown, approved and sent.
// `npm run bench -- held N…` runs only those contents.
import { createApiClient } from "../../lib/entry/api/client";
import { withCleanup, type Defer } from "../support/cleanup";
import { expectIn, initialize, nextId, post } from "../support/mcp";
import { printTable, progress, times, verdict } from "../support/report";
import { startToolscope } from "../support/toolscope";
import { startUpstream } from "../support/upstream";
import { settings, type Setting } from "../support/versions";

type Step = () => Promise<unknown>;
/** Makes arguments of about that many bytes. */
type Content = (bytes: number) => object;

const BYTES = 15e6;
const WARM_UP_BYTES = 3e5;
const MOST = 4;
const TOKEN = "the-token-of-a-throwaway-benchmark-tenant";
const TOOL = "bench__tool_0";
const STEPS = ["Hold", "Show", "Approve", "Send", "All in a row"];

function timesIn(bytes: number, value: unknown): number {
  return Math.floor(bytes / Buffer.byteLength(JSON.stringify(value)));
}

function textOf(line: string): Content {
  const paragraph = line.repeat(100);
  return (bytes) => ({ query: paragraph.repeat(timesIn(bytes, paragraph)) });
}

function rows(bytes: number): object {
  const rowAt = (index: number): object => ({ row: 100_000 + index, text: `The new text of cell ${index}` });
  return { rows: Array.from({ length: timesIn(bytes, [rowAt(100_000)]) }, (_, index) => rowAt(index)) };
}

const CONTENTS: [string, Content][] = [
  ["ASCII text", textOf('A line of a file, with a "quoted" word.\n')],
  ["Text beyond Latin-1", textOf("A line of a file — with a “quoted” word.\n")],
  ["Rows", rows],
];

/** Each call ends in its own way: by `toolscope__resume`, or by being made again. */
async function measure(
  defer: Defer,
  setting: Setting,
  content: Content,
  resumes: boolean,
): Promise<number[]> {
  const upstream = await startUpstream(defer);
  const tokens = ["manage", "use"].map((access) => ({ name: access, secret: `${TOKEN}-${access}`, access }));
  const tenant = {
    slug: "bench",
    members: [{ email: "admin@bench.test", role: "admin", tokens }],
    providers: [{ slug: "bench", url: `${upstream.url}/large/1` }],
  };
  const database = await setting.database(defer);
  const program = await startToolscope(defer, { tenants: [tenant] }, database, setting.root);
  const api = createApiClient({ url: program.url, token: `${TOKEN}-manage` });
  const headers = { authorization: `Bearer ${TOKEN}-use` };
  const caller = await initialize({ origin: program.url, path: "/mcp/bench", headers });
  const call = async (name: string, args: object): Promise<string> =>
    String(
      (await post(caller, { id: nextId(), method: "tools/call", params: { name, arguments: args } })).body,
    );

  function stepsFor(args: object): Step[] {
    let id = "";
    return [
      async () => (id = /approvals\/([\w-]{36})/.exec(await call(TOOL, args))?.[1] ?? ""),
      () => api("getApproval", { tenant: "bench", id }),
      () => api("decideApproval", { tenant: "bench", id, body: { decision: "once" } }),
      async () => expectIn(await (resumes ? call("toolscope__resume", { id }) : call(TOOL, args)), "echo "),
    ];
  }

  for (let round = 0; round < 3; round += 1)
    for (const step of stepsFor(content(WARM_UP_BYTES))) await step();
  const atRest = (await program.usage("collect garbage")).residentBytes;
  async function peakOf(steps: Step[]): Promise<number> {
    await program.usage("collect garbage");
    await program.usage("forget peak");
    for (const step of steps) await step();
    return ((await program.usage()).peakBytes - atRest) / BYTES;
  }

  const peaks: number[] = [];
  for (const step of stepsFor(content(BYTES))) peaks.push(await peakOf([step]));
  // Now the garbage that one step leaves counts against the next.
  return [...peaks, await peakOf(stepsFor(content(BYTES)))];
}

const named = process.argv.slice(2).map(Number);
const table: string[][] = [];
for (const [name, content] of CONTENTS.filter(
  (_, index) => named.length === 0 || named.includes(index + 1),
)) {
  for (const setting of settings()) {
    for (const resumes of [true, false]) {
      const subject = `${name}, ${resumes ? "resumed" : "made again"}`;
      progress(`measuring ${subject}, ${setting.name}`);
      const peaks = await withCleanup((defer) => measure(defer, setting, content, resumes));
      table.push([
        subject,
        setting.name,
        ...peaks.map(times),
        verdict(Math.max(...peaks.slice(0, -1)) <= MOST),
      ]);
    }
  }
}
printTable(
  "Peak memory for 15 MB of arguments, of their size",
  ["Case", "Gateway", ...STEPS, `Each at most ${MOST}×`],
  table,
);
