import { describe, expect, it, onTestFinished } from "vitest";
import { LIST_CHANGED } from "../../../fixtures/mcp";
import { StatefulProvider } from "../../../fixtures/provider-with-state";
import { next, textOf } from "../../entry/relay/support";
import { BOB_KEY, BOTH_KEYS, prefixed, seen, TTL, useGateway, type Person } from "../../harness";

const gateway = useGateway();
const BASE = ["count", "enable"];
const ENABLED = [...BASE, "extra"];
const AUTHS = { none: {}, shared: { secret: BOB_KEY }, "per-user": {} };

async function setUp(type: keyof typeof AUTHS) {
  const tenant = gateway.tenant();
  const server = await new StatefulProvider().listen();
  onTestFinished(() => server.close());
  const keys = type === "per-user" ? BOTH_KEYS : {};
  await tenant.seed({ slug: "tracker", url: server.url, auth: { type, ...AUTHS[type] } }, { keys });
  return { server, ada: tenant.ada, bob: tenant.bob };
}

async function said(person: Person, tool: string): Promise<string> {
  return textOf(await person.mcp().call(`tracker__${tool}`));
}

/** The notice comes on another connection than the result, so either may be first. */
async function enable(person: Person): Promise<void> {
  await said(person, "enable");
  await expect.poll(() => person.mcp().names()).toEqual(prefixed(ENABLED));
  await gateway.settled();
}

async function passTtl(person: Person): Promise<void> {
  gateway.advance(TTL + 1);
  await person.turn();
  await gateway.settled();
}

describe.each(["none", "shared", "per-user"] as const)("with auth %s", (type) => {
  it("a tool that a member's first call enables is theirs alone, in every thread and past the TTL", async () => {
    const { ada, bob } = await setUp(type);
    const stream = await bob.mcp().listen();

    await enable(bob);

    await next(stream, LIST_CHANGED);
    expect([await said(bob, "extra"), await said(bob, "count")]).toEqual(["extra ran", "1"]);
    expect(await bob.mcp({ thread: "one" }).names()).toEqual(prefixed(ENABLED));
    expect(await ada.mcp().names()).toEqual(prefixed(BASE));
    expect((await ada.mcp().call("tracker__extra")).error?.code).toBe(-32602);

    await passTtl(ada);
    await passTtl(bob);
    expect(seen(await bob.view())).toEqual({ status: "fresh", tools: ENABLED });
    expect([await said(bob, "extra"), await said(bob, "count")]).toEqual(["extra ran", "2"]);
    expect(seen(await ada.view()).tools).toEqual(BASE);
  });

  it("a refresh that finds a new tool keeps the session, until that tool is called", async () => {
    const { server, bob } = await setUp(type);
    await said(bob, "count");
    server.moreTools = ["newer"];

    await passTtl(bob);

    expect(seen(await bob.view()).tools).toEqual([...BASE, "newer"]);
    expect(await said(bob, "count")).toBe("2");
    expect(await said(bob, "newer")).toBe("newer ran");
  });

  it("enabled tools go when the provider forgets their session", async () => {
    const { server, bob } = await setUp(type);
    await enable(bob);
    server.sessions.clear();

    expect(await said(bob, "count")).toBe("1");

    await expect.poll(() => bob.mcp().names()).toEqual(prefixed(BASE));
    await gateway.settled();
    expect(await bob.items("overlays")).toHaveLength(type === "per-user" ? 1 : 0);
  });
});

it.each(["shared", "per-user"] as const)(
  "a revoked %s key is noticed, though its session still works",
  async (type) => {
    const { server, bob } = await setUp(type);
    await enable(bob);
    server.revoked.add(BOB_KEY);

    await passTtl(bob);

    expect(seen(await bob.view())).toMatchObject({ status: "rejected", tools: [] });
  },
);

it("a revoked key is noticed where notices keep the list young", async () => {
  const { server, bob } = await setUp("per-user");
  await said(bob, "count");
  server.revoked.add(BOB_KEY);
  gateway.advance(TTL - 1);
  await enable(bob);
  gateway.advance(2);

  for (const session of server.sessions.values())
    await session.send({ jsonrpc: "2.0", method: LIST_CHANGED });

  await expect.poll(async () => seen(await bob.turn()).status).toBe("rejected");
});

it("enabled tools come back after an evict, and the access review shows whose they are", async () => {
  const { ada, bob } = await setUp("none");
  await enable(bob);
  await ada.post("overlays/evict");

  expect(await said(bob, "count")).toBe("1");

  await expect.poll(() => bob.mcp().names()).toEqual(prefixed(ENABLED));
  const callers = await ada.items("providers/tracker/callers?upstreamName=extra");
  expect(callers.map(({ member }) => member)).toEqual([bob.email]);
});

it("a server with room for one session is refreshed in that one", async () => {
  const { server, bob } = await setUp("per-user");
  server.hasRoomForOne = true;
  await said(bob, "count");

  await passTtl(bob);

  expect([seen(await bob.view()).status, await said(bob, "count")]).toEqual(["fresh", "2"]);
});

describe("a notice that comes before its call's result", () => {
  const onCall = () => ({
    notifications: [{ jsonrpc: "2.0", method: LIST_CHANGED }],
    result: { content: [] },
  });

  it("is followed up before the caller's next request is answered", async () => {
    const { tracker, bob } = await gateway.team({}, { framing: "sse", onCall });
    await bob.turn();
    tracker.setKey(BOB_KEY, ["list_issues", "other"]);

    await bob.mcp().call("tracker__list_issues");

    expect((await bob.mcp().call("tracker__other")).result).toMatchObject({ content: [] });
  });

  it("holds up no more calls once it has proved empty", async () => {
    const { tracker, bob } = await gateway.team({}, { framing: "sse", onCall });
    for (let round = 0; round < 4; round++) await bob.mcp().call("tracker__list_issues");
    const { release } = tracker.hold();

    for (let round = 0; round < 3; round++) await bob.mcp().call("tracker__list_issues");

    expect(seen(await bob.view()).failure).toBeUndefined();
    release();
  });
});
