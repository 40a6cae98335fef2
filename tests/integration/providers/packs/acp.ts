import { spawn } from "node:child_process";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { Readable, Writable } from "node:stream";
import { client, ndJsonStream } from "@agentclientprotocol/sdk";
import { onTestFinished } from "vitest";
import { scratch } from "../../../unit/formats/packs/support";
import { FLAGS } from "../../harness/command";

export const SDK_AGENT = [process.execPath, ...FLAGS, resolve("tests/fixtures/acp-agent.mjs")];

/** `toolscope pack run` in a new working folder. `args` name the pack and the persona. */
export async function startRelay(args: string[], agent: string[], env: Record<string, string> = {}) {
  const workdir = join(await scratch(), "work");
  const child = spawn(
    process.execPath,
    [...FLAGS, "bin/toolscope.js", "pack", "run", ...args, "--workdir", workdir, "--", ...agent],
    {
      env: { PATH: process.env.PATH, NODE_ENV: "production", ...env },
    },
  );
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  child.stdin.on("error", () => undefined);
  child.stdout.on("data", (chunk) => stdout.push(chunk));
  child.stderr.on("data", (chunk) => stderr.push(chunk));
  const output = () => ({
    stdout: Buffer.concat(stdout).toString(),
    stderr: Buffer.concat(stderr).toString(),
  });
  const exit = once(child, "close").then(([code, signal]) => ({ code, signal, ...output() }));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exit;
  });
  return { child, workdir, exit, output };
}

/** The same, behind a client on the official SDK that has finished its handshake. */
export async function connectClient(...options: Parameters<typeof startRelay>) {
  const relay = await startRelay(...options);
  const updates: unknown[] = [];
  const { agent } = client({ name: "test-client" })
    .onRequest("fs/read_text_file", ({ params }) => ({ content: `Contents of ${params.path}` }))
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .connect(ndJsonStream(Writable.toWeb(relay.child.stdin), Readable.toWeb(relay.child.stdout) as never));
  const initialized = await agent.request("initialize", { protocolVersion: 2 });

  /** What the agent saw of a new session. */
  const newSession = async (): Promise<any> =>
    (await agent.request("session/new", { cwd: "/elsewhere", mcpServers: [] }))._meta;
  return { ...relay, agent, updates, initialized, newSession };
}
