// Another gateway, to compare with. It has one credential for all callers, and no policy or audit.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import type { Readable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { createParser } from "eventsource-parser";
import { request } from "undici";
import { PACKAGE_ROOT } from "../../lib/core/base/package";
import { temporaryFolder, type Defer } from "../support/cleanup";
import { CONCURRENCY } from "../support/load";
import { INITIALIZE, nextId, post } from "../support/mcp";
import { Program } from "../support/program";

export const MCP_HUB = "mcp-hub@4.2.1";

const PREFIX = path.join(PACKAGE_ROOT, "node_modules/.cache", MCP_HUB);
const SCRIPT = path.join(PREFIX, "node_modules/mcp-hub/dist/cli.js");

/** Returns the text of the JSON-RPC answer. */
export type Ask = (method: string, params: object) => Promise<string>;

/** With a fresh copy of its marketplace, it does not try to fetch one. */
async function prepareHome(home: string, upstreamUrl: string): Promise<void> {
  const cache = path.join(home, ".mcp-hub/cache");
  await mkdir(cache, { recursive: true });
  const marketplace = { registry: { servers: [{}] }, lastFetchedAt: Date.now(), serverDocumentation: {} };
  await writeFile(path.join(cache, "registry.json"), JSON.stringify(marketplace));
  await writeFile(
    path.join(home, "servers.json"),
    JSON.stringify({ mcpServers: { bench: { url: upstreamUrl } } }),
  );
}

/** A result ends with its id, which spares the load generator parsing a long list. An error does not. */
function idIn(message: string): number {
  const found = /"id":(\d+)\}$/.exec(message.slice(-30)) ?? /"id":(\d+)/.exec(message);
  return Number(found?.[1]);
}

/** It reports its health before its endpoint is there. */
async function openStream(origin: string): Promise<Readable> {
  for (let tries = 0; tries < 100; tries += 1) {
    const { statusCode, body } = await request(`${origin}/mcp`, { bodyTimeout: 0 });
    if (statusCode === 200) return body;
    await body.dump();
    await delay(200);
  }
  throw new Error("mcp-hub opens no stream.");
}

/** HTTP+SSE: requests are posted to an address that the stream names, and answered on the stream. */
async function connect(defer: Defer, origin: string): Promise<Ask> {
  const body = await openStream(origin);
  defer(() => Promise.resolve(body.on("error", () => undefined).destroy()));
  const waiting = new Map<number, (answer: string) => void>();
  const endpoint = await new Promise<string>((resolve) => {
    const parser = createParser({
      onEvent({ event, data }) {
        if (event === "endpoint") resolve(data);
        else waiting.get(idIn(data))?.(data);
      },
    });
    body.on("data", (chunk: Buffer) => parser.feed(chunk.toString()));
  });

  const caller = { origin, path: endpoint, headers: {} };
  const ask: Ask = async (method, params) => {
    const id = nextId();
    const answered = new Promise<string>((resolve) => waiting.set(id, resolve));
    const [answer] = await Promise.all([answered, post(caller, { id, method, params })]);
    waiting.delete(id);
    return answer;
  };
  await ask("initialize", INITIALIZE);
  await post(caller, { method: "notifications/initialized" });
  return ask;
}

/** It listens before it has reached its provider. */
async function untilListed(ask: Ask): Promise<void> {
  for (let tries = 0; tries < 100; tries += 1) {
    if ((await ask("tools/list", {})).includes("tool_0")) return;
    await delay(200);
  }
  throw new Error("mcp-hub lists no tools.");
}

/** Installs it if need be, starts it, and connects as many clients as there are requests under way. */
export async function startMcpHub(
  defer: Defer,
  upstreamUrl: string,
): Promise<{ program: Program; clients: Ask[] }> {
  if (!existsSync(SCRIPT)) {
    const install = ["install", "--prefix", PREFIX, "--ignore-scripts", "--loglevel=error", MCP_HUB];
    execFileSync("npm", install, { stdio: ["ignore", 2, 2] });
  }
  const home = await temporaryFolder(defer);
  await prepareHome(home, upstreamUrl);
  const program = await Program.start({
    script: SCRIPT,
    args: (port) => ["--port", port, "--config", path.join(home, "servers.json")],
    // Where its own request fails it would run curl, which the probe could not hold to loopback.
    env: { HOME: home, PATH: home },
    readyPath: "/api/health",
  });
  defer(() => program.stop());
  await untilListed(await connect(defer, program.url));
  const clients = await Promise.all(Array.from({ length: CONCURRENCY }, () => connect(defer, program.url)));
  return { program, clients };
}
