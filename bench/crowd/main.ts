// 500 members list at once: when nothing has been discovered, after a restart, and warm.
import { temporaryFolder, withCleanup, type Defer } from "../support/cleanup";
import { Neighbour, NEIGHBOUR_HEADINGS, neighbourConfig } from "../support/neighbour";
import type { Program } from "../support/program";
import { milliseconds, printTable, progress, times, verdict } from "../support/report";
import { median } from "../support/statistics";
import { startToolscope } from "../support/toolscope";
import { startUpstream } from "../support/upstream";
import { settings, type Setting } from "../support/versions";
import { crowdConfig, enrol, listAtOnce, MEMBERS, type Burst } from "./members";

const TURN_BUDGET_MS = 12_000;
const MOST_WRITE_MS = 1000;
const MOST_OF_BASELINE = 0.2;
const MOST_OF_WARM = 3;
const MAX_CATCH_UPS = 5;
const WARM_ROUNDS = 3;

interface Round extends Burst {
  readonly cpu: number;
  /** The cells under `NEIGHBOUR_HEADINGS`. */
  readonly waits: string[];
}

interface Measured {
  readonly setting: Setting;
  readonly cold: Round;
  readonly restarted: Round;
  readonly warmCpu: number;
}

async function roundOf(program: Program, neighbour: Neighbour, list: () => Promise<Burst>): Promise<Round> {
  const before = await program.usage();
  let burst: Burst = { whole: 0, lastAfter: NaN, slowestWrite: NaN };
  const waits = await neighbour.during(async () => (burst = await list()));
  return { ...burst, waits, cpu: (await program.usage()).cpuMilliseconds - before.cpuMilliseconds };
}

async function measure(defer: Defer, setting: Setting): Promise<Measured> {
  const config = { tenants: [crowdConfig((await startUpstream(defer)).url), await neighbourConfig(defer)] };
  const [databaseUrl, folder] = [await setting.database(defer), await temporaryFolder(defer)];
  const start = (): Promise<Program> =>
    startToolscope(defer, config, databaseUrl, setting.root, { keptFolder: folder });

  const first = await start();
  const tokens = await enrol(first);
  const cold = await roundOf(first, await Neighbour.start(defer, first), () =>
    listAtOnce(first, tokens, { whileWriting: true }),
  );
  // The next rounds are about members who all have their overlays.
  let { whole } = cold;
  for (let round = 0; whole < MEMBERS && round < MAX_CATCH_UPS; round += 1)
    ({ whole } = await listAtOnce(first, tokens));
  await first.stop();

  const second = await start();
  const neighbour = await Neighbour.start(defer, second);
  const listAgain = (): Promise<Round> => roundOf(second, neighbour, () => listAtOnce(second, tokens));
  const restarted = await listAgain();
  const warm: number[] = [];
  while (warm.length < WARM_ROUNDS) warm.push((await listAgain()).cpu);
  return { setting, cold, restarted, warmCpu: median(warm) };
}

function answerCells({ whole, lastAfter }: Round): string[] {
  const isInTime = whole === MEMBERS && lastAfter <= TURN_BUDGET_MS;
  return [`${whole} of ${MEMBERS}`, milliseconds(lastAfter), verdict(isInTime)];
}

function ratioCells(ratio: number, most: number): string[] {
  return [times(ratio), verdict(ratio <= most)];
}

const results: Measured[] = [];
for (const setting of settings()) {
  progress(`measuring ${setting.name}`);
  results.push(await withCleanup((defer) => measure(defer, setting)));
}

const ANSWER_HEADINGS = ["Gateway", "Whole lists", "The last after", `All in ${TURN_BUDGET_MS / 1000} s`];
printTable(
  `${MEMBERS} members with five providers list at once`,
  [
    ...ANSWER_HEADINGS,
    ...["CPU", "Of baseline", `At most ${MOST_OF_BASELINE}×`],
    ...["An admin's slowest write", `At most ${MOST_WRITE_MS / 1000} s`],
    ...NEIGHBOUR_HEADINGS,
  ],
  results.map(({ setting, cold }, index) => {
    // Each store's baseline is measured just before it.
    const baseline = results[index - 1];
    return [
      setting.name,
      ...answerCells(cold),
      milliseconds(cold.cpu),
      ...(baseline?.setting.isBaseline
        ? ratioCells(cold.cpu / baseline.cold.cpu, MOST_OF_BASELINE)
        : ["", ""]),
      milliseconds(cold.slowestWrite),
      verdict(cold.slowestWrite <= MOST_WRITE_MS),
      ...cold.waits,
    ];
  }),
);
printTable(
  "The same members after a restart",
  [...ANSWER_HEADINGS, "CPU", "Warm CPU", "Of warm", `At most ${MOST_OF_WARM}×`, ...NEIGHBOUR_HEADINGS],
  results.map(({ setting, restarted, warmCpu }) => [
    setting.name,
    ...answerCells(restarted),
    milliseconds(restarted.cpu),
    milliseconds(warmCpu),
    ...ratioCells(restarted.cpu / warmCpu, MOST_OF_WARM),
    ...restarted.waits,
  ]),
);
