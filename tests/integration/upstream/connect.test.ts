import { spawn } from "node:child_process";
import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { createInterface } from "node:readline";
import { PassThrough, type Readable, type Writable } from "node:stream";
import { json, text } from "node:stream/consumers";
import { finished } from "node:stream/promises";
import { Client as ClientV2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as StdioV2 } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, it, onTestFinished } from "vitest";
import { Bridge } from "../../../lib/entry/connect/bridge";
import { Endpoint } from "../../../lib/entry/connect/endpoint";
import { LIFETIME_SECONDS } from "../../../lib/entry/gateway/sessions";
import { elicit, liveResource, sample } from "../../fixtures/live/provider";
import { listenOnLoopback } from "../../fixtures/loopback";
import { LEGACY_VERSION, LIST_CHANGED, META, MODERN_VERSION, sseEvent } from "../../fixtures/mcp";
import { tool } from "../../fixtures/provider";
import { SseProvider } from "../../fixtures/sse-provider";
import { accepted, addLive, EVERYTHING, textOf } from "../entry/relay/support";
import { ADA_KEY, BOB_KEY, provider, useGateway } from "../harness";
import { expectBadInput, FLAGS } from "../harness/command";
import { runHere } from "../harness/command-here";
import { operated, withProgram } from "./stdio-team";

const gateway = useGateway({ tenants: { asked: operated("asked") } });
const INFO = { name: "bridged", version: "1.0.0" };
const INITIALIZE = { protocolVersion: LEGACY_VERSION, capabilities: { elicitation: {} }, clientInfo: INFO };
const MODERN = { _meta: { [`${META}protocolVersion`]: MODERN_VERSION, [`${META}clientCapabilities`]: {} } };
const REGIONAL = tool("regional", {
  inputSchema: { type: "object", properties: { region: { type: "string", "x-mcp-header": "Region" } } },
});

function commandFor(url: string, token: string) {
  return {
    command: process.execPath,
    args: [...FLAGS, "bin/toolscope.js", "connect", url],
    env: { TOOLSCOPE_TOKEN: token },
  };
}

/** Standard input, standard output, and how it ends. */
interface Running {
  readonly input: Writable;
  readonly output: Readable;
  readonly ended: Promise<{ code: number; stderr: string }>;
}

function asProcess(url: string, token: string): Running {
  const { command, args, env } = commandFor(url, token);
  const child = spawn(command, args, { env });
  onTestFinished(() => void child.kill("SIGKILL"));
  const ended = Promise.all([once(child, "close"), text(child.stderr)]);
  return {
    input: child.stdin,
    output: child.stdout,
    ended: ended.then(([[code], stderr]) => ({ code, stderr })),
  };
}

function inThisProcess(url: string, token: string): Running {
  const [input, output] = [new PassThrough(), new PassThrough()];
  let stderr = "";
  const pipes = { input, output, warn: (warning: string) => (stderr += warning) };
  const stopping = new Promise((stop) => onTestFinished(stop));
  const running = new Bridge(new Endpoint(new URL(url), token), pipes).run(stopping);
  return {
    input,
    output,
    ended: running.then(() => finished(output.end())).then(() => ({ code: 0, stderr })),
  };
}

/** The bridge with a client that hides nothing. A line of output that is not JSON fails the test. */
function bridge(url: string, token = BOB_KEY, start = inThisProcess) {
  const { input, output, ended } = start(url, token);
  const lines: string[] = [];
  createInterface({ input: output }).on("line", (line) => lines.push(line));
  const messages = (): any[] => lines.map((line) => JSON.parse(line));
  const write = (written: string) => input.write(written);
  const send = (message: object) => write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let lastId = 100;

  async function next(fits: (message: any) => boolean): Promise<any> {
    await expect.poll(() => messages().some(fits), { timeout: 30_000 }).toBe(true);
    return messages().find(fits);
  }
  function request(method: string, params: object = {}): Promise<any> {
    const id = ++lastId;
    send({ id, method, params });
    return next((message) => message.id === id && !message.method);
  }
  async function initialize(): Promise<void> {
    await request("initialize", INITIALIZE);
    send({ method: "notifications/initialized" });
  }
  function end() {
    input.end();
    return ended;
  }
  return { lines, messages, write, send, next, request, initialize, end };
}

describe("under the official stdio client", () => {
  const watching = (onChanged: () => void) => ({ listChanged: { tools: { onChanged, debounceMs: 0 } } });

  it.each(["1.x", "2.x legacy", "2.x modern"])("%s lists, calls, and hears of a change", async (kind) => {
    const onCall = ({ params }: any) => ({
      result: { content: [{ type: "text", text: params.arguments.region }] },
    });
    const { tracker, bob } = await gateway.team({}, { onCall });
    tracker.setKey(BOB_KEY, [REGIONAL]);
    const command = commandFor(bob.mcp().url, bob.agent.credential.token!);
    let changes = 0;
    const options = watching(() => (changes += 1));
    const versionNegotiation = { mode: kind === "2.x modern" ? "auto" : "legacy" } as const;
    const client: any =
      kind === "1.x" ? new ClientV1(INFO, options) : new ClientV2(INFO, { ...options, versionNegotiation });
    await client.connect(kind === "1.x" ? new StdioV1(command) : new StdioV2(command));
    onTestFinished(() => client.close());

    expect(client.getProtocolEra?.() ?? "legacy").toBe(kind === "2.x modern" ? "modern" : "legacy");
    expect((await client.listTools()).tools.map(({ name }: any) => name)).toContain("tracker__regional");
    const called = await client.callTool({ name: "tracker__regional", arguments: { region: "Zürich" } });
    expect(called.content).toEqual([{ type: "text", text: "Zürich" }]);

    // Nothing shows when the stream has opened, so the list goes on changing until one change is heard.
    let turns = 0;
    await expect
      .poll(async () => {
        await bob.connect(turns++ % 2 ? BOB_KEY : ADA_KEY);
        await bob.turn();
        return changes;
      })
      .toBeGreaterThan(0);
  });

  it("a client of either era answers the elicitation and sampling of providers on stdio and HTTP+SSE", async () => {
    const { ada, bob } = await withProgram(gateway.tenant("asked"));
    const old = await new SseProvider({ [BOB_KEY]: ["ask"] }).listen();
    onTestFinished(() => old.close());
    await ada.post("providers", { slug: "old", url: old.url, auth: { type: "per-user" } });
    await bob.connect(BOB_KEY, { provider: "old" });
    await expect.poll(() => bob.mcp().names()).toContain("local__ask");

    for (const mode of ["legacy", "auto"] as const) {
      const words = { role: "assistant", model: "m", content: { type: "text", text: mode } } as const;
      const client = new ClientV2(INFO, { capabilities: EVERYTHING, versionNegotiation: { mode } });
      client.setRequestHandler("elicitation/create", () => accepted(mode) as any);
      client.setRequestHandler("sampling/createMessage", () => words);
      await client.connect(new StdioV2(commandFor(bob.mcp().url, bob.agent.credential.token!)));
      onTestFinished(() => client.close());
      expect(client.getProtocolEra()).toBe(mode === "auto" ? "modern" : "legacy");

      for (const [question, answer] of [
        [elicit("Who?"), accepted(mode)],
        [sample("Say something."), words],
      ]) {
        old.question = question;
        const said = async (name: string) =>
          JSON.parse(textOf({ result: await client.callTool({ name, arguments: { ...question } }) }));
        expect([(await said("local__ask")).result, await said("old__ask")]).toEqual([answer, answer]);
      }
    }
  });
});

describe("the bridge", () => {
  it("answers piped input in full, keeps ids as written, and survives lines that are no messages", async () => {
    const { bob } = await gateway.team();
    const client = bridge(`${bob.mcp().url}/`, ` Bearer ${bob.agent.credential.token}\n`, asProcess);
    const initialize = { jsonrpc: "2.0", id: 1, method: "initialize", params: INITIALIZE };

    client.write(`\uFEFF${JSON.stringify(initialize)}\r\n\n{broken\n7\n{"id":2}\n[]\n`);
    client.write(
      '[{"jsonrpc":"2.0","id":3,"method":"ping"},{"jsonrpc":"2.0","method":"notifications/initialized"}]\n',
    );
    client.write(
      '{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"name":"tracker__list_issues"}}',
    );

    expect(await client.end()).toEqual({ code: 0, stderr: "" });
    const errors = client.messages().filter(({ error }) => error);
    expect(errors.map(({ id, error }) => `${id} ${error.code}`).sort()).toEqual([
      "2 -32600",
      "null -32600",
      "null -32600",
      "null -32700",
    ]);
    expect(client.messages()).toContainEqual([{ jsonrpc: "2.0", id: 3, result: {} }]);
    expect(client.lines).toContainEqual(expect.stringMatching(/"id":9007199254740993.*list_issues ran/));
  });

  it("mirrors the arguments of a tool that was never listed, and passes refusals whole", async () => {
    const { tracker, bob } = await gateway.team();
    tracker.setKey(BOB_KEY, [REGIONAL]);
    const client = bridge(bob.mcp().url, bob.agent.credential.token);
    const future = { _meta: { ...MODERN._meta, [`${META}protocolVersion`]: "2099-01-01" } };

    const { result } = await client.request("tools/call", {
      ...MODERN,
      name: "tracker__regional",
      arguments: { region: "eu" },
    });

    expect(result.content[0].text).toBe("regional ran");
    expect(tracker.calls()).toHaveLength(1);
    expect((await client.request("tools/list", future)).error).toMatchObject({
      code: -32022,
      data: { requested: "2099-01-01" },
    });
    expect((await client.request("no/such", MODERN)).error.code).toBe(-32601);
  });

  it("answers every request whatever is wrong at the other end, never sends one twice, and never shows the token", async () => {
    const endpoint = await provider();
    const client = bridge(endpoint.url, BOB_KEY, asProcess);
    await client.initialize();
    const failure = async (params = {}) =>
      (await client.request("tools/call", { name: "list_issues", ...params })).error.message;

    for (const [fault, cause] of [
      [{ status: 502 }, "502"],
      ["reset", "reset|closed"],
      ["not-mcp", "without an answer"],
    ] as const) {
      endpoint.fail(fault, { method: "tools/call" });
      expect(await failure()).toMatch(
        new RegExp(`^Toolscope at http://127.0.0.1:${endpoint.port}: .*(${cause})`),
      );
    }
    expect(endpoint.calls()).toHaveLength(3);
    endpoint.heal();
    endpoint.revokeKey(BOB_KEY);
    expect(await failure()).toMatch(/401.*TOOLSCOPE_TOKEN/);
    await endpoint.close();
    expect([await failure(), await failure(MODERN)]).toEqual(
      Array(2).fill(expect.stringMatching(/refused|reset|closed/)),
    );

    const { code, stderr } = await client.end();
    expect(code).toBe(0);
    expect(stderr + client.lines.join()).not.toContain(BOB_KEY);
  });

  it("begins one new session after a 404, listens there, and ends it at the end", async () => {
    const endpoint = await provider();
    const client = bridge(endpoint.url);
    await client.initialize();
    await expect.poll(() => endpoint.listeners()).toBe(1);

    endpoint.forgetSessions();
    const answers = await Promise.all(
      [1, 2, 3].map(() => client.request("tools/call", { name: "list_issues" })),
    );

    expect(answers.map(({ result }) => result.content[0].text)).toEqual(Array(3).fill("list_issues ran"));
    expect(endpoint.received({ method: "initialize" }).map(({ params }) => params)).toEqual([
      INITIALIZE,
      INITIALIZE,
    ]);
    await client.next(({ method }) => method === LIST_CHANGED);
    await client.end();
    expect(client.messages().filter(({ id }) => id !== undefined)).toHaveLength(4);
    expect(endpoint.requests.at(-1)!.httpMethod).toBe("DELETE");
  });

  it("moves its subscriptions and its stream to a new session, though the old stream is still open", async () => {
    const tenant = gateway.tenant();
    const uris = ["notes://kept", "notes://dropped", "notes://later"];
    const [kept, dropped, later] = uris;
    const wiki = await addLive(tenant, { resources: uris.map((uri) => liveResource(uri, "")) });
    const client = bridge(`${tenant.bob.mcp().url}/providers/wiki`, tenant.bob.agent.credential.token);
    await client.initialize();
    for (const uri of [kept, dropped]) await client.request("resources/subscribe", { uri });
    await client.request("resources/unsubscribe", { uri: dropped });
    await expect.poll(() => wiki.subscribed).toEqual([kept]);

    gateway.advance(LIFETIME_SECONDS);
    expect((await client.request("resources/subscribe", { uri: later })).result).toEqual({});

    await expect.poll(() => wiki.subscribed.sort()).toEqual([kept, later]);
    for (const uri of [kept, later]) {
      wiki.announce("notifications/resources/updated", { uri });
      await client.next(({ params }) => params?.uri === uri);
    }
    expect(await client.end()).toEqual({ code: 0, stderr: "" });
  });

  it("keeps a modern subscription through a break, until it is cancelled", async () => {
    const endpoint = await provider({ era: "modern", keys: { [BOB_KEY]: [] } });
    const client = bridge(endpoint.url);
    client.send({
      id: "mine",
      method: "subscriptions/listen",
      params: { ...MODERN, notifications: { toolsListChanged: true } },
    });
    await client.next(({ method }) => method?.endsWith("acknowledged"));

    endpoint.forgetSessions();

    const notice = await client.next(({ method }) => method === LIST_CHANGED);
    expect(notice.params._meta[`${META}subscriptionId`]).toBe("mine");
    client.send({ method: "notifications/cancelled", params: { requestId: "mine" } });
    await expect.poll(() => endpoint.listeners()).toBe(0);
    await client.end();
    expect(client.messages()).toHaveLength(2);
  });

  it("carries a server's request and its answer in mid-call, and a cancellation", async () => {
    const received: any[] = [];
    const calls: { id: number; response: ServerResponse }[] = [];
    const endpoint = await listenOnLoopback(async (request, response) => {
      const message: any = await json(request);
      received.push(message);
      if (message.method === "tools/call") {
        calls.push({ id: message.id, response });
        response.writeHead(200, { "content-type": "text/event-stream" });
        return response.write(
          sseEvent({ jsonrpc: "2.0", id: `ask-${calls.length}`, method: "elicitation/create" }),
        );
      }
      if (message.result)
        calls[0]!.response.end(sseEvent({ jsonrpc: "2.0", id: calls[0]!.id, result: message.result }));
      return response.writeHead(202).end();
    });
    onTestFinished(() => endpoint.close());
    const client = bridge(`${endpoint.origin}/mcp`);

    const answer = client.request("tools/call");
    await client.next(({ id }) => id === "ask-1");
    client.send({ id: "ask-1", result: { action: "accept" } });
    expect((await answer).result).toEqual({ action: "accept" });

    client.send({ id: 7, method: "tools/call" });
    await client.next(({ id }) => id === "ask-2");
    client.send({ method: "notifications/cancelled", params: { requestId: 7 } });
    await client.end();
    expect(received.at(-1).params).toEqual({ requestId: 7 });
    expect(client.messages().map(({ id }) => id)).not.toContain(7);
  });

  it("refuses to start without a token or with a wrong address", async () => {
    const token = { TOOLSCOPE_TOKEN: "a-token" };
    const exits = await Promise.all([
      runHere(["connect", "http://127.0.0.1:1/mcp/acme"]),
      runHere(["connect", "acme"], token),
      runHere(["connect", "http://me:hunter2@127.0.0.1:1/mcp/acme"], token),
    ]);

    expectBadInput(exits[0], /TOOLSCOPE_TOKEN: is required/);
    expectBadInput(exits[1], /URL: must be an MCP endpoint/);
    expectBadInput(exits[2], /^(?!.*hunter2).*password/);
  });
});
