// What servers really put on the wire.
import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { InMemoryEventStore } from "@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { describe, expect, it, onTestFinished } from "vitest";
import { listenOnLoopback } from "../../fixtures/loopback";
import { LIST_CHANGED } from "../../fixtures/mcp";
import {
  asJson,
  asStream,
  scriptedProvider,
  type Heard,
  type Script,
} from "../../fixtures/scripted-provider";
import { gate, textOf } from "../entry/relay/support";
import { ADA_KEY, useGateway } from "../harness";
import { connect, teamWithWiki } from "../providers/oauth/support";

const gateway = useGateway();
const SSE = "text/event-stream";
const JSON_TYPE = "application/json";

async function clientAt(url: string, auth = "none") {
  const tenant = gateway.tenant();
  const { ada } = tenant;
  await tenant.seed({ slug: "odd", url, auth: { type: auth } });
  const call = (params = {}) => ada.mcp().request("tools/call", { name: "odd__work", ...params });
  return { ada, call, says: async () => textOf(await call()) };
}

async function team(script: Script) {
  const { url, heard } = await scriptedProvider(script);
  const resumedAt = () => heard("GET").flatMap(({ headers }) => headers["last-event-id"] ?? []);
  return { heard, resumedAt, ...(await clientAt(url)) };
}

function progress({ params }: Heard, count: number): string {
  const { progressToken } = params._meta;
  return JSON.stringify({
    jsonrpc: "2.0",
    method: "notifications/progress",
    params: { progressToken, progress: count },
  });
}

const changed = (answer: string, fields: object) => JSON.stringify({ ...JSON.parse(answer), ...fields });

describe("an answer is understood", () => {
  it.each<[string, string | undefined, (answer: string, id: number) => string]>([
    [
      "after an event that is only an id",
      SSE,
      (answer) => `data: \nid: 0\nretry: 3000\n\ndata: ${answer}\n\n`,
    ],
    [
      "after heartbeats",
      SSE,
      (answer) => `: hi\n\nevent: ping\ndata: {"at":1}\n\ndata: ping\n\ndata:${answer}\n\n`,
    ],
    [
      "with CRLF and a mark",
      `${SSE}; charset=utf-8`,
      (answer) => `\ufeffdata: ${answer}\r\n\r\ndata: [DONE]\r\n\r\n`,
    ],
    ["on several data lines", SSE, (answer) => `data: ${answer.replaceAll(",", ",\ndata: ")}\n\n`],
    ["without the closing blank line", "Text/Event-Stream", (answer) => `data: ${answer}`],
    ["as bare JSON that is called a stream", SSE, (answer) => answer],
    ["as events that are called JSON", JSON_TYPE, (answer) => `event: message\r\ndata: ${answer}\r\n\r\n`],
    ["with no content type", undefined, (answer) => answer],
    ["as lines of JSON", "application/x-ndjson", (answer) => `{"jsonrpc":"2.0","method":"x"}\n${answer}\n`],
    ["after a script's warning", "text/html", (answer) => `<b>Deprecated</b>: line 3<br />\n${answer}`],
    ["as a batch of one", JSON_TYPE, (answer) => `[${answer}]`],
    ["with its id as a text", JSON_TYPE, (answer, id) => changed(answer, { id: String(id) })],
    ["with its id as a fraction", JSON_TYPE, (answer, id) => answer.replace(`"id":${id}`, `"id":${id}.0`)],
    ["with null for what it lacks", JSON_TYPE, (answer) => changed(answer, { error: null, method: null })],
  ])("%s", async (_, type, write) => {
    const odd = ({ response, answer, id }: Heard) =>
      response.writeHead(200, type ? { "content-type": type } : {}).end(write(answer, id));
    const { says } = await team({ initialize: odd, "tools/list": odd, "tools/call": odd });

    expect(await says()).toBe("done");
  });

  it.each([
    ["has no id", { id: undefined, error: { code: -32000, message: "Out of quota." } }, -32000],
    ["is only a text", { error: "Out of quota." }, -32603],
    ["has a word for a code", { error: { code: "QUOTA", message: "Out of quota." } }, -32603],
  ])("as an error that %s", async (_, fields, code) => {
    const { call } = await team({
      "tools/call": ({ response, answer }) =>
        asJson(response).end(changed(answer, { result: undefined, ...fields })),
    });

    expect((await call()).error).toEqual({ code, message: "Out of quota." });
  });
});

it.each([
  [200, "null"],
  [200, '{"jsonrpc":"2.0","id":null}'],
  [204, ""],
])("a notification may be answered with %i %s", async (status, body) => {
  const { says } = await team({
    "notifications/initialized": ({ response }) => asJson(response, status).end(body),
  });

  expect(await says()).toBe("done");
});

it("a session that is renamed in a later answer goes by its new name", async () => {
  const { says, heard } = await team({
    "tools/call": ({ response, answer }) =>
      asJson(response.setHeader("mcp-session-id", "renamed")).end(answer),
  });

  await says();
  await says();

  expect(heard("tools/call")[1]!.headers["mcp-session-id"]).toBe("renamed");
});

describe("a server that accepts requests with 202", () => {
  it.each(["before", "after"])(
    "is heard on the session's stream, where it answers %s that",
    async (order) => {
      const streams = new Map<unknown, ServerResponse>();
      const aside = async ({ response, answer, headers }: Heard) => {
        const stream = streams.get(headers["mcp-session-id"]);
        if (order === "after") response.writeHead(202).end();
        // With no stream open, the answer is lost.
        await new Promise((resolve) => (stream ? stream.write(`data: ${answer}\n\n`, resolve) : resolve(0)));
        if (order === "before") response.writeHead(202).end();
      };
      const GET = ({ response, headers }: Heard) =>
        streams.set(headers["mcp-session-id"], asStream(response));
      const { says, heard } = await team({ GET, "tools/list": aside, "tools/call": aside });

      expect(await Promise.all([says(), says()])).toEqual(["done", "done"]);
      expect([heard("tools/call").length, heard("GET").length]).toEqual([2, streams.size]);
    },
  );

  it("and offers no stream fails the call at once", async () => {
    const { says, heard } = await team({ "tools/call": ({ response }) => response.writeHead(202).end() });

    expect(await says()).toMatch(/202 with no JSON-RPC answer.*405/);
    expect(heard("tools/call")).toHaveLength(1);
  });
});

describe("a server of the old transport", () => {
  const opening = ({ response }: Heard) => asStream(response).write("event: endpoint\ndata: /messages\n\n");

  it("may open its stream for a POST too, and may answer in the body of each POST", async () => {
    let isOpen = false;
    const beforeOpen = (heard: Heard) => {
      heard.response.removeHeader("mcp-session-id");
      return isOpen ? asJson(heard.response).end(heard.answer) : opening(heard);
    };
    const GET = (heard: Heard) => (isOpen = opening(heard) || true);
    const { says } = await team({ GET, "server/discover": beforeOpen, initialize: beforeOpen });

    expect(await says()).toBe("done");
  });
});

describe("our own progress token", () => {
  it.each([200, 400])("is left out for a server that cannot read it, and says so with %i", async (status) => {
    const error = { code: -32602, message: "unknown field `_meta`, expected `name` or `arguments`" };
    const { says, heard } = await team({
      "tools/call": ({ response, params, answer }) =>
        params._meta === undefined
          ? asJson(response).end(answer)
          : asJson(response, status).end(changed(answer, { result: undefined, error })),
    });

    expect([await says(), await says()]).toEqual(["done", "done"]);
    expect(heard("tools/call")).toHaveLength(3);
  });

  it.each([
    [-32602, "No such issue."],
    [-32603, "Cannot read _meta of undefined"],
  ])("is no reason to repeat a call that fails with %i %s", async (code, message) => {
    const error = { code, message };
    const { call, heard } = await team({
      "tools/call": ({ response, answer }) =>
        asJson(response).end(changed(answer, { result: undefined, error })),
    });

    expect((await call()).error).toEqual(error);
    expect(heard("tools/call")).toHaveLength(1);
  });
});

describe("a request's stream that ends behind an event id", () => {
  /** `onResume` gets each GET that names an event, and the call. */
  async function resuming(onCall: Script[string], onResume: (get: Heard, call: Heard) => unknown) {
    const made = await team({
      "tools/call": onCall,
      GET: (get): unknown =>
        get.headers["last-event-id"]
          ? onResume(get, made.heard("tools/call")[0]!)
          : get.response.writeHead(405).end(),
    });
    return made;
  }
  const answering = ({ response }: Heard, { answer }: Heard) => asStream(response).end(`data: ${answer}\n\n`);

  it("is followed over every connection, after the pause that it asks for, with each message once", async () => {
    const { call, heard, resumedAt } = await resuming(
      (call) => asStream(call.response).end(`retry: 250\nid: a\ndata: ${progress(call, 1)}\n\n`),
      (get, call) => {
        const turn = resumedAt().length;
        if (turn === 1) return get.response.writeHead(409).end();
        const stream = asStream(get.response);
        if (turn === 2) return stream.end(`id: b\ndata: ${progress(call, 2)}\n\nid: c\ndata: {"jsonrpc":"2`);
        return stream.write(`id: c\ndata: ${call.answer}\n\n`);
      },
    );

    const answer = await call({ _meta: { progressToken: "mine" } });

    expect(textOf(answer)).toBe("done");
    expect(answer.notifications.map(({ params }) => params.progress)).toEqual([1, 2]);
    expect(resumedAt()).toEqual(["a", "a", "b"]);
    const first = heard("GET").find(({ headers }) => headers["last-event-id"])!;
    expect(first.headers["mcp-session-id"]).toBe(heard("tools/call")[0]!.headers["mcp-session-id"]);
    // A lower bound, which no load on the machine can break.
    expect(first.at - heard("tools/call")[0]!.at).toBeGreaterThan(240);
    expect(heard("tools/call")).toHaveLength(1);
  });

  it("is resumed after a cut too, from an id that came without data and is not ASCII", async () => {
    const { says, resumedAt } = await resuming(
      ({ response }) => asStream(response).write("id: é→1\n\n", () => response.socket!.end()),
      answering,
    );

    expect(await says()).toBe("done");
    expect(Buffer.from(resumedAt()[0]!, "latin1").toString()).toBe("é→1");
  });

  it.each([400, 401, 404, 405])(
    "and then gets %i fails the call, which is not sent again",
    async (status) => {
      const { says, heard, resumedAt } = await resuming(
        ({ response }) => asStream(response).end("id: a\ndata:\n\n"),
        ({ response }) => response.writeHead(status).end("Session not found"),
      );

      expect(await says()).toMatch(`could not be resumed. HTTP ${status}`);
      expect([heard("tools/call").length, resumedAt().length]).toEqual([1, 1]);
    },
  );

  it("is resumed with a new OAuth token if the old one has expired meanwhile", async () => {
    const { wiki, ada } = await teamWithWiki(gateway);
    const { url, heard } = await scriptedProvider({
      "tools/call": ({ response }) => (wiki.expireAccessTokens(), asStream(response).end("id: a\ndata:\n\n")),
      GET: (get): unknown =>
        get.headers["last-event-id"]
          ? answering(get, heard("tools/call")[0]!)
          : get.response.writeHead(405).end(),
    });
    wiki.passTo(url);
    await connect(ada, "ada");

    expect(textOf(await ada.mcp().call("wiki__work"))).toBe("done");
    expect([heard("tools/call").length, wiki.grants("refresh_token")]).toEqual([1, 1]);
  });

  it("is let go when the client cancels", async () => {
    const { ada, heard, resumedAt } = await resuming(
      ({ response }) => asStream(response).end("id: a\ndata:\n\n"),
      ({ response }) => asStream(response),
    );
    const hangUp = new AbortController();
    ada
      .mcp()
      .send("tools/call", { name: "odd__work" }, hangUp.signal)
      .catch(() => undefined);
    await expect.poll(resumedAt).toEqual(["a"]);

    hangUp.abort();

    await expect.poll(() => heard("notifications/cancelled")).toHaveLength(1);
    await expect.poll(() => heard("GET").every(({ response }) => response.closed)).toBe(true);
  });

  it("works with the official server's own event store", async () => {
    const resumed = gate();
    const server = new McpServer({ name: "polling", version: "1.0.0" });
    server.registerTool("work", {}, async ({ closeSSEStream }) => {
      closeSSEStream!();
      await resumed.opened;
      return { content: [{ type: "text", text: "done" }] };
    });
    const eventStore = new InMemoryEventStore();
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      eventStore,
      retryInterval: 10,
    });
    await server.connect(transport);
    const front = await listenOnLoopback((request, response) => {
      if (request.headers["last-event-id"]) resumed.open();
      return transport.handleRequest(request, response);
    });
    onTestFinished(() => front.close());
    const { ada, says } = await clientAt(front.origin, "per-user");
    await ada.connect(ADA_KEY, { provider: "odd" });

    expect(await says()).toBe("done");
  });
});

it("a session's own stream is resumed, and begun afresh once the server has forgotten the event", async () => {
  const notice = JSON.stringify({ jsonrpc: "2.0", method: LIST_CHANGED });
  const { ada, heard } = await team({
    GET({ response }): unknown {
      const turn = heard("GET").length;
      if (turn === 1) return asStream(response).end("id: a\ndata:\n\n");
      return turn === 2 ? response.writeHead(400).end() : asStream(response).write(`data: ${notice}\n\n`);
    },
  });
  await ada.turn();

  await expect
    .poll(() => heard("GET").map(({ headers }) => headers["last-event-id"]))
    .toEqual([undefined, "a", undefined]);
  await expect.poll(() => ada.turn().then(() => heard("tools/list").length)).toBeGreaterThan(1);
});
