// The commands that call a server, from start to exit.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, writeFile } from "node:fs/promises";
import path from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { toTarGz } from "../../lib/formats/packs/files/tar";
import { ARGUMENTS, expectIn, INITIALIZE, nextId } from "../support/mcp";
import { builtProgram } from "../support/program";
import { clientConfig, listOf, packFiles, serverConfig } from "./inputs";
import { TENANT, TOKEN, USE_TOKEN, type Case, type Scene } from "./scene";

/** A request on a command's standard input, and a text that its answer must hold. */
type Exchange = readonly [method: string, params: object, expected: string];

async function run(
  { root, folder, origin }: Scene,
  args: readonly string[],
  exchanges: readonly Exchange[] = [],
  token = TOKEN,
): Promise<void> {
  const env = { TOOLSCOPE_URL: origin, TOOLSCOPE_TENANT: TENANT, TOOLSCOPE_TOKEN: token };
  const options = { cwd: folder, env: env as unknown as NodeJS.ProcessEnv };
  const child = spawn(process.execPath, [path.join(root, "bin/toolscope.js"), ...args], options);
  const ended = Promise.all([text(child.stderr), once(child, "exit")]);
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  try {
    for (const [method, params, expected] of exchanges) {
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: nextId(), method, params })}\n`);
      const answer = await answers.next();
      expectIn(answer.done ? (await ended)[0] : answer.value, expected);
    }
  } finally {
    child.stdin.end();
    while (!(await answers.next()).done);
  }
  const [complaints] = await ended;
  if (child.exitCode !== 0) throw new Error(`toolscope ${args.join(" ")} failed: ${complaints}`);
}

/** In `line`, N stands for the scale, and `input` is a file with that content. */
function command(line: string, input?: (scene: Scene) => string | Promise<Buffer>): Case {
  return async (scene) => {
    if (input) await writeFile(path.join(scene.folder, "input"), await input(scene));
    return () => run(scene, line.replace("N", String(scene.scale)).split(" "));
  };
}

function configFile(edition: number): (scene: Scene) => string {
  return ({ scale, upstream }) => serverConfig(scale, upstream, edition);
}

const connect: Case = async (scene) => {
  const { api, origin, scale } = scene;
  const provider = `many${scale}`;
  await api("runTurn", { tenant: TENANT, member: "me", body: { provider } });
  const exchanges: Exchange[] = [
    ["initialize", INITIALIZE, "serverInfo"],
    ["tools/list", {}, `tool_${500 * scale - 1}"`],
    ...listOf<Exchange>(20 * scale, (index) => [
      "tools/call",
      { name: `tool_${index}`, arguments: ARGUMENTS },
      "echo ",
    ]),
  ];
  return () => run(scene, ["connect", `${origin}/mcp/${TENANT}/providers/${provider}`], exchanges, USE_TOKEN);
};

const packRun: Case = async (scene) => {
  const { folder, scale } = scene;
  await writeFile(path.join(folder, "input"), await toTarGz(packFiles(scale)));
  const workdir = await mkdtemp(path.join(folder, "work"));
  const prompt = [{ type: "text", text: ARGUMENTS.query.repeat(20) }];
  const exchanges: Exchange[] = [
    ["initialize", { protocolVersion: 1 }, "agentCapabilities"],
    ["session/new", { cwd: workdir, mcpServers: [] }, `/mcp/${TENANT}`],
    ...listOf<Exchange>(200 * scale, () => ["session/prompt", { sessionId: "one", prompt }, ARGUMENTS.query]),
  ];
  const args = ["pack", "run", "input", "--persona", `agent${scale}`, "--workdir", workdir];
  return () => run(scene, [...args, "--", process.execPath, builtProgram("agent")], exchanges);
};

/** In this order, since some use what an earlier one has made. */
export const COMMANDS: Record<string, Case> = {
  "`tools`, with 500 to discover": command("tools --provider manyN"),
  "`refresh` of those": command("refresh --provider manyN"),
  "`evict` of those": command("evict --provider manyN"),
  "`connect`, with a list of those and 20 calls": connect,
  "`config apply` of a new tenant: 50 members, 5 providers, 100 rules": command(
    "config apply input",
    configFile(1),
  ),
  "`config apply` of a change to each": command("config apply input", configFile(2)),
  "`config diff` of the same file": command("config diff input", configFile(2)),
  "`config export`": command("config export --tenant gitN"),
  "`pack install` of 4.5 MB": command("pack install input", ({ scale }) => toTarGz(packFiles(scale))),
  "`pack run` of that archive, with 200 prompts": packRun,
  "`import --apply` of 10 servers": command(
    `import input --apply --tenant ${TENANT}`,
    ({ scale, upstream }) => JSON.stringify(clientConfig(scale, upstream)),
  ),
};
