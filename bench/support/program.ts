import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import path from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { PACKAGE_ROOT } from "../../lib/core/base/package";
import type { ProbeCommand, Usage } from "../programs/probe";

const START_WITHIN_MS = 180_000;
const KEPT_OUTPUT = 4000;

export interface ProgramOptions {
  readonly script: string;
  readonly args: (port: string) => string[];
  readonly env?: Record<string, string>;
  /** A command that runs Node, such as a profiler. */
  readonly under?: readonly string[] | undefined;
  /** It has started once this path answers 200. */
  readonly readyPath: string;
}

export function builtProgram(name: string): string {
  return path.join(PACKAGE_ROOT, "dist/bench/programs", `${name}.js`);
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A server on loopback in a Node process of its own. It ends when this process does. */
export class Program {
  #output = "";

  private constructor(
    private readonly child: ChildProcess,
    readonly url: string,
  ) {
    child.stderr?.on("data", (chunk: Buffer) => {
      this.#output = (this.#output + chunk.toString()).slice(-KEPT_OUTPUT);
    });
  }

  /** It inherits no variable, since one could point at a real database. */
  static async start({ script, args, env = {}, under = [], readyPath }: ProgramOptions): Promise<Program> {
    const port = String(await freePort());
    const flags = ["--expose-gc", "--import", pathToFileURL(builtProgram("probe")).href];
    const [command = "", ...rest] = [...under, process.execPath, ...flags, script, ...args(port)];
    const child = spawn(command, rest, {
      env: env as NodeJS.ProcessEnv,
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    const program = new Program(child, `http://127.0.0.1:${port}`);
    await program.#ready(readyPath);
    return program;
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  async usage(command: ProbeCommand = "usage"): Promise<Usage> {
    this.child.send(command);
    const [usage] = (await once(this.child, "message")) as [Usage];
    return usage;
  }

  async stop(): Promise<void> {
    if (this.child.exitCode !== null || this.child.signalCode !== null) return;
    this.child.kill();
    await once(this.child, "exit");
  }

  async #ready(readyPath: string): Promise<void> {
    const deadline = Date.now() + START_WITHIN_MS;
    while (this.child.exitCode === null && Date.now() < deadline) {
      const response = await fetch(this.url + readyPath).catch(() => undefined);
      await response?.arrayBuffer();
      if (response?.ok) return;
      await delay(100);
    }
    await this.stop();
    throw new Error(`${this.child.spawnargs.join(" ")} did not start:\n${this.#output}`);
  }
}
