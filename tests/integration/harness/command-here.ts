// A process costs a quarter to a whole second before its command begins. Each group of commands is started as one
// somewhere, and its other cases run here.
import { format } from "node:util";
import { vi } from "vitest";
import { Queues } from "../../../lib/core/base/queues";
import { runCommand } from "../../../lib/entry/cli/run";
import { environmentWith, type Exit } from "./command";

/** The variables, the folder and the output are the whole process's, so commands take turns. */
const turns = new Queues(1);

function setVariables(variables: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) if (!(name in variables)) delete process.env[name];
  Object.assign(process.env, variables);
}

async function runAlone(args: string[], env: Record<string, string>, cwd: string): Promise<Exit> {
  const before = { variables: { ...process.env }, cwd: process.cwd() };
  const printed = { stdout: "", stderr: "" };
  const writer = (stream: keyof typeof printed) => (text: unknown) => {
    printed[stream] += String(text);
    return true;
  };
  const [out, err] = [writer("stdout"), writer("stderr")];
  const spies = [
    vi.spyOn(process.stdout, "write").mockImplementation(out),
    vi.spyOn(process.stderr, "write").mockImplementation(err),
    vi.spyOn(console, "log").mockImplementation((...parts) => out(`${format(...parts)}\n`)),
    vi.spyOn(console, "error").mockImplementation((...parts) => err(`${format(...parts)}\n`)),
  ];
  try {
    setVariables(environmentWith(env));
    process.chdir(cwd);
    const code = (await runCommand(args)) ?? Number(process.exitCode ?? 0);
    return { code, ...printed };
  } finally {
    process.exitCode = undefined;
    process.chdir(before.cwd);
    setVariables(before.variables);
    for (const spy of spies) spy.mockRestore();
  }
}

/** As `run`, but in this process. Not for a command that serves, reads its input or ends the process itself. */
export function runHere(args: string[], env: Record<string, string> = {}, cwd = "."): Promise<Exit> {
  return turns.run("", () => runAlone(args, env, cwd));
}
