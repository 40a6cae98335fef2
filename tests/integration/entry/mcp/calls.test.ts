import { describe, expect, it, onTestFinished, vi } from "vitest";
import { META } from "../../../fixtures/mcp";
import { rawJson, tool } from "../../../fixtures/provider";
import { BOB_KEY, BOB_TOOLS, seen, stateOf, useGateway } from "../../harness";

const gateway = useGateway({ limits: { resultBytes: 100_000 } });
const LIST_ISSUES = "tracker__list_issues";
const NUMBERS = '{"big":9007199254740993,"long":0.10000000000000000001,"huge":1e400}';

describe.each([
  ["legacy", "legacy", "json"],
  ["legacy", "modern", "sse"],
  ["modern", "legacy", "sse"],
  ["modern", "modern", "json"],
] as const)("between a %s client and a %s provider that answers in %s", (era, providerEra, framing) => {
  async function connect(options = {}) {
    const { tracker, bob } = await gateway.team({ trusted: true }, { era: providerEra, framing, ...options });
    return { tracker, client: bob.mcp({ era }) };
  }

  it("a definition passes whole", async () => {
    const definition = tool("rich", {
      title: "Rich",
      inputSchema: {
        type: "object",
        $defs: { id: { type: "string" } },
        properties: { id: { $ref: "#/$defs/id" } },
      },
      outputSchema: { type: "object", "x-vendor": [1, null] },
      icons: [{ src: "data:image/png;base64,AA==" }],
      annotations: { title: "Rich", destructiveHint: true, futureHint: "kept" },
      _meta: { "vendor.test/flag": true },
      unknownField: { nested: ["kept"] },
    });
    const { tracker, client } = await connect();
    tracker.setKey(BOB_KEY, [
      definition,
      tool("wide", { inputSchema: { type: "object", default: rawJson(NUMBERS) } }),
    ]);

    expect((await client.tools())[0]).toEqual({ ...definition, name: "tracker__rich" });
    expect((await client.request("tools/list")).text).toContain(NUMBERS);
  });

  it("arguments, results and JSON-RPC errors pass whole, with their numbers as written", async () => {
    const result = {
      content: [
        { type: "image", data: "AA==", mimeType: "image/png", unknownField: 1 },
        { type: "hologram", frames: 3 },
      ],
      isError: false,
      _meta: { "vendor.test/cost": 2 },
      unknownField: "kept",
    };
    const error = { code: 4711, message: "Out of quota.", data: { retry: "tomorrow" } };
    const answers = [{ result: { ...result, structuredContent: rawJson(NUMBERS) } }, { error }];
    const onCall = () => answers.shift()!;
    const { tracker, client } = await connect({ onCall });
    const extras = { unknownField: "kept", _meta: { "vendor.test/trace": "abc" } };

    const answer = await client.request("tools/call", {
      name: LIST_ISSUES,
      arguments: rawJson(NUMBERS),
      ...extras,
    });

    const [sent] = tracker.calls();
    expect(sent!.body).toContain(NUMBERS);
    expect(sent!.params).toMatchObject({ name: "list_issues", ...extras });
    expect(`${META}protocolVersion` in sent!.params!._meta).toBe(providerEra === "modern");
    expect(answer.text).toContain(NUMBERS);
    expect(answer.result).toMatchObject(era === "modern" ? { ...result, resultType: "complete" } : result);
    expect((await client.call(LIST_ISSUES)).error).toEqual(error);
  });
});

describe("a call", () => {
  it("brings the provider's progress to the client, under the client's token", async () => {
    const onCall = ({ params }: { params?: any }) => ({
      notifications: [
        {
          jsonrpc: "2.0",
          method: "notifications/progress",
          params: { ...params._meta, progress: 1, total: 2 },
        },
      ],
      result: { content: [] },
    });
    const { bob } = await gateway.team({}, { framing: "sse", onCall });

    const answer = await bob
      .mcp()
      .request("tools/call", { name: LIST_ISSUES, _meta: { progressToken: "mine" } });

    expect(answer.notifications).toMatchObject([
      { params: { progressToken: "mine", progress: 1, total: 2 } },
    ]);
    expect(answer.result.content).toEqual([]);
  });

  it("is answered under its own id, when members use the same one at once", async () => {
    const onCall = ({ key }: { key?: string }) => ({ result: { content: [], forBob: key === BOB_KEY } });
    const { ada, bob } = await gateway.team({}, { onCall });
    const body = `{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"name":"${LIST_ISSUES}"}}`;

    const answers = await Promise.all(
      [ada, bob, ada, bob].map((person) => person.mcp({ era: "legacy" }).post(body)),
    );

    expect(answers.map(({ result }) => result.forBob)).toEqual([false, true, false, true]);
    for (const { text } of answers) expect(text).toContain('"id":9007199254740993');
  });

  it("that gets 401 is a rejection, with the link that fixes it", async () => {
    const { tracker, ada, bob } = await gateway.team();
    await Promise.all([ada.turn(), bob.turn(), bob.turn("one")]);
    tracker.revokeKey(BOB_KEY);

    const { result } = await bob.mcp().call(LIST_ISSUES);

    expect(result.isError).toBe(true);
    expect(result.content[0].text).toContain(stateOf(await bob.view()).fixUrl);
    expect(seen(await bob.view("one"))).toEqual({ status: "rejected", tools: [], failure: "rejected" });
    expect(seen(await ada.view()).status).toBe("fresh");
  });

  it("that gets 401 for a key since replaced does not reject the new key", async () => {
    const { tracker, bob } = await gateway.team();
    await bob.mcp().call(LIST_ISSUES);
    tracker.revokeKey(BOB_KEY);
    tracker.setKey("a-new-key", BOB_TOOLS);
    const hold = tracker.hold({ method: "tools/call" });
    const call = bob.mcp().call(LIST_ISSUES);
    await hold.arrived;
    await bob.connect("a-new-key");
    await bob.turn();

    hold.release();
    await call;

    expect(seen(await bob.view())).toEqual({ status: "fresh", tools: BOB_TOOLS });
  });

  it("that meets a 403, a 500, a reset or a web page fails alone, and is not sent twice", async () => {
    const { tracker, bob } = await gateway.team();
    const faults = [{ status: 403 }, { status: 500 }, "reset", "not-mcp"] as const;
    for (const [index, fault] of faults.entries()) {
      const name = JSON.stringify(fault);
      tracker.fail(fault, { method: "tools/call" });

      const { result, error } = await bob.mcp().call(LIST_ISSUES);

      expect(error ?? result.isError, name).toBeTruthy();
      expect(tracker.calls(), name).toHaveLength(index + 1);
      expect(seen(await bob.view()), name).toEqual({ status: "fresh", tools: BOB_TOOLS });
    }
  });

  it("opens a new upstream session when the provider has forgotten the old one", async () => {
    const { tracker, bob } = await gateway.team();
    await bob.mcp().call(LIST_ISSUES);
    tracker.forgetSessions();

    expect((await bob.mcp().call(LIST_ISSUES)).result.content[0].text).toBe("list_issues ran");
  });

  it("whose result is too large is an error that names the limit", async () => {
    const onCall = () => ({ result: { content: [{ type: "text", text: "x".repeat(200_000) }] } });
    const { bob } = await gateway.team({}, { onCall });

    const { text } = await bob.mcp().call(LIST_ISSUES);

    expect(text.length).toBeLessThan(2000);
    expect(text).toContain("limit of 100000 bytes");
  });

  it("carries static headers and every secret field", async () => {
    const tenant = gateway.tenant();
    const fields = [
      { name: "key", header: "X-Key" },
      { name: "account", header: "X-Account", prefix: "id=" },
    ];
    const definition = { headers: { "X-Toolsets": "issues" }, auth: { type: "per-user", fields } };
    const tracker = await tenant.addProvider({ keys: { k1: BOB_TOOLS }, keyHeader: "X-Key" }, definition);
    await tenant.bob.put("members/me/connections/tracker", { secrets: { key: "k1", account: "42" } });

    await tenant.bob.mcp().call(LIST_ISSUES);

    const { headers } = tracker.calls()[0]!;
    expect(headers).toMatchObject({ "x-key": "k1", "x-account": "id=42", "x-toolsets": "issues" });
    expect(headers.authorization).toBeUndefined();
  });
});

it.each(["legacy", "modern"] as const)(
  "warm, for a %s client and provider, a call is one upstream request, a list is none, and neither is SQL",
  async (era) => {
    const { tracker, bob } = await gateway.team({}, { era });
    const client = bob.mcp({ era, thread: "one" });
    await client.handshake();
    const costOfThree = async (work: () => Promise<unknown>) => {
      const [requests, statements] = [tracker.requests.length, gateway.runtime.store.queryCount];
      for (let round = 0; round < 3; round++) await work();
      return [tracker.requests.length - requests, gateway.runtime.store.queryCount - statements];
    };

    // Audit records are written in batches on a timer, so this is polled until a run falls between two.
    await expect.poll(() => costOfThree(() => client.names())).toEqual([0, 0]);
    await expect.poll(() => costOfThree(() => client.call(LIST_ISSUES))).toEqual([3, 0]);
  },
);

describe("trace context", () => {
  const traceparent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
  const trace = { traceparent, tracestate: "vendor=1" };

  it.each(["legacy", "modern"] as const)(
    "of a %s client reaches the provider for that call only",
    async (era) => {
      const { tracker, bob } = await gateway.team({}, { era });
      const client = bob.mcp({ era });
      const sent = async (params: object, headers = {}) => {
        await client.request("tools/call", { name: LIST_ISSUES, ...params }, headers);
        const { traceparent, tracestate, baggage } = tracker.calls().at(-1)!.headers;
        return { traceparent, tracestate, baggage };
      };

      expect(await sent({}, { ...trace, baggage: "user=bob" })).toEqual(trace);
      expect(await sent({ _meta: trace })).toEqual(trace);
      expect(await sent({ _meta: { traceparent, tracestate: "a\r\nx-injected: 1" } })).toEqual({
        traceparent,
      });
      expect(await sent({}, { ...trace, traceparent: `00-${"0".repeat(32)}-00f067aa0ba902b7-01` })).toEqual(
        {},
      );
      expect(await sent({})).toEqual({});

      const later = { traceparent: `01${traceparent.slice(2)}-more`, tracestate: "a=1,\tb=2" };
      expect(await sent({}, later)).toEqual(later);
      expect(await sent({}, { traceparent: `${traceparent}-more` })).toEqual({});
      expect(await sent({}, { traceparent, tracestate: `vendor=1,long=${"x".repeat(512)}` })).toEqual(trace);
      expect(tracker.calls()).toHaveLength(8);
    },
  );
});

it("a provider's own User-Agent takes the place of Toolscope's, however it is spelt", async () => {
  const { tracker, bob } = await gateway.team({ headers: { "User-Agent": "acme/1" } });

  await bob.mcp().call(LIST_ISSUES);

  expect(tracker.calls()[0]!.headers["user-agent"]).toBe("acme/1");
});

it("names that PostgreSQL cannot hold keep no call from being recorded", async () => {
  const { ada, bob } = await gateway.team();
  const client = bob.mcp({ era: "legacy" });
  const name = `tracker__\0\ud800${"😀".repeat(100)}`;

  await client.call(name);
  await client.request("prompts/get", { name });
  await client.request("resources/read", { uri: name });
  await gateway.runtime.callLog.flush();

  const records = await ada.items("audit");
  expect(records.filter(({ target }) => target.startsWith("tracker__ \ufffd"))).toHaveLength(3);
});

it("a call's record is written within a second, though nobody asks for it", async () => {
  const { slug } = gateway.tenant();
  const { callLog, store } = gateway.runtime;
  const { id: tenantId } = await store.db.tenant.findUniqueOrThrow({ where: { slug } });
  const call = { tenantId, action: "tool.call", actor: "a" };
  await callLog.flush();

  vi.useFakeTimers({ toFake: ["setTimeout"] });
  await callLog.end(callLog.begin({ ...call, thread: undefined, via: undefined }), "ok");
  vi.advanceTimersByTime(999).useRealTimers();

  await expect.poll(() => store.db.auditRecord.count({ where: call })).toBe(1);
});

it.each(["before", "after"])("a batch of records that fails %s its commit is written once", async (when) => {
  const { ada, bob } = await gateway.team();
  const { callLog, store } = gateway.runtime;
  await bob.turn();
  await callLog.flush();
  const commit = store.db.$transaction.bind(store.db);
  const failing = vi.spyOn(store.db, "$transaction").mockImplementationOnce(async (...args) => {
    if (when === "after") await commit(...args);
    throw new Error("The connection was lost.");
  });
  onTestFinished(() => failing.mockRestore());

  await bob.mcp().call(LIST_ISSUES);
  await callLog.flush();
  await bob.mcp().call("tracker__no_such_tool");
  await callLog.flush();

  const { items } = await ada.get("audit?action=tool.call");
  expect(items.map((record: any) => record.outcome)).toEqual(["unknown_tool", "ok"]);
  expect(gateway.logs.join()).toContain("could not write call records");
  expect(callLog.queued).toBe(0);
});
