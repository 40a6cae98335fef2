// `npm run bench -- features [WORD…]` times what needs a running server, at an ordinary size and at ten times that.
// With words, it runs only the cases whose names have one of them.
import { createApiClient } from "../../lib/entry/api/client";
import { startOAuthProvider } from "../../tests/fixtures/oauth-provider";
import { temporaryFolder, withCleanup, type Defer } from "../support/cleanup";
import { Neighbour, NEIGHBOUR_HEADINGS } from "../support/neighbour";
import { milliseconds, printTable, progress, verdict } from "../support/report";
import { startToolscope } from "../support/toolscope";
import { startUpstream } from "../support/upstream";
import { settings, type Setting } from "../support/versions";
import { COMMANDS } from "./commands";
import { PEOPLE } from "./people";
import { configOf, GROWTH_HEADINGS, growthCells, TOKEN, watched, type Case, type Work } from "./scene";
import { SIGN_INS, signInConfig } from "./sign-ins";
import { REFUSALS, UPLOADS } from "./uploads";

const MOST_REFUSAL_MS = 2000;

const words = process.argv.slice(2);
const rows: string[][] = [];
const refusalRows: string[][] = [];

function chosen(cases: Record<string, Case>): [string, Case][] {
  return Object.entries(cases).filter(
    ([what]) => words.length === 0 || words.some((word) => what.includes(word)),
  );
}

async function refused(work: Work): Promise<void> {
  const message = await work().then(() => "It was accepted.", String);
  if (!message.includes("limit")) throw new Error(message);
}

async function measure(defer: Defer, { name, root, database, isBaseline }: Setting): Promise<void> {
  const { url: upstream } = await startUpstream(defer);
  const config = await configOf(defer, [
    { slug: "writing", url: `${upstream}/writing/1` },
    ...[1, 10].map((scale) => ({
      slug: `many${scale}`,
      url: `${upstream}/json/${500 * scale}`,
      trusted: true,
      maxTools: 5000,
    })),
  ]);
  const oauth = await startOAuthProvider();
  defer(() => oauth.close());
  const signIn = signInConfig(oauth.oidc.issuer);
  const program = await startToolscope(defer, { ...config, signIn }, await database(defer), root);
  const api = createApiClient({ url: program.url, token: TOKEN });
  const scene = {
    api,
    origin: program.url,
    upstream,
    oauth,
    root,
    folder: await temporaryFolder(defer),
    scale: 1,
  };
  const neighbour = await Neighbour.start(defer, program);

  for (const [what, prepare] of chosen({ ...UPLOADS, ...COMMANDS, ...SIGN_INS, ...PEOPLE })) {
    try {
      const ordinary = await watched(program, neighbour, await prepare(scene));
      const tenfold = await watched(program, neighbour, await prepare({ ...scene, scale: 10 }));
      const cpu = [ordinary, tenfold].map((one) => milliseconds(one.cpu));
      rows.push([what, name, ...growthCells(ordinary.took, tenfold.took), ...cpu, ...tenfold.neighbour]);
    } catch (error) {
      if (!isBaseline) throw new Error(`${what} failed.`, { cause: error });
      progress(`the baseline cannot do this: ${what}`);
    }
  }
  for (const [what, prepare] of chosen(REFUSALS)) {
    const work = await prepare(scene);
    // Without the neighbour, whose requests would count as the refusal's CPU.
    const before = await program.usage();
    const startedAt = performance.now();
    await refused(work);
    const took = performance.now() - startedAt;
    const cpu = (await program.usage()).cpuMilliseconds - before.cpuMilliseconds;
    refusalRows.push([what, name, milliseconds(took), milliseconds(cpu), verdict(cpu <= MOST_REFUSAL_MS)]);
  }
}

for (const setting of settings()) {
  progress(`measuring ${setting.name}`);
  await withCleanup((defer) => measure(defer, setting));
}
const headings = ["Case", "Gateway", ...GROWTH_HEADINGS, "CPU", "CPU at 10×", ...NEIGHBOUR_HEADINGS];
printTable("Through a running server, with the neighbour at 10×", headings, rows);
printTable(
  "Refusals",
  ["Input", "Gateway", "Time", "CPU", `At most ${MOST_REFUSAL_MS / 1000} s`],
  refusalRows,
);
