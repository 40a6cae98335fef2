import { describe, expect, it } from "vitest";
import { tool } from "../../../fixtures/provider";
import { BOB_KEY, BOB_TOOLS, DAY, hiddenIn, seen, stateOf, useGateway } from "../../harness";

const CACHE_BYTES = 300_000;
const gateway = useGateway({
  discovery: {
    maxPages: 3,
    maxListingBytes: 200_000,
    maxSchemaNodes: 200,
    maxThreads: 3,
    cacheBytes: CACHE_BYTES,
  },
});

function numbered(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `tool_${index}`);
}

function nested(depth: number): Record<string, unknown> {
  return depth === 0 ? { type: "object" } : { type: "object", properties: { inner: nested(depth - 1) } };
}

describe("a listing", () => {
  it("may have as many pages as the limit, and fails for good with one more", async () => {
    const { tracker, ada, bob } = await gateway.team({}, { pageSize: 1 });
    tracker.setKey(BOB_KEY, numbered(4));

    const view = await bob.turn();

    expect(seen(view)).toEqual({ status: "failed", tools: [], failure: "permanent" });
    expect(stateOf(view).failure!.message).toMatch(/pages.*limit of 3/);
    expect(seen(await ada.turn()).tools).toHaveLength(3);
  });

  it.each(["json", "sse"] as const)(
    "fails for good when its %s pages together are too large",
    async (framing) => {
      const { tracker, bob } = await gateway.team({}, { pageSize: 1, framing });
      const description = "x".repeat(90_000);
      tracker.setKey(
        BOB_KEY,
        numbered(3).map((name) => tool(name, { description })),
      );

      expect(seen(await bob.turn())).toEqual({ status: "failed", tools: [], failure: "permanent" });
    },
  );

  it("shows 1,024 tools and hides the rest", async () => {
    const { tracker, bob } = await gateway.team();
    tracker.setKey(BOB_KEY, numbered(1025));

    const view = await bob.turn();

    expect(view.tools).toHaveLength(1024);
    expect(hiddenIn(view)).toEqual({ tool_1024: "over_limit" });
  });
});

describe("one bad tool", () => {
  const wide = { type: "object", properties: Object.fromEntries(numbered(300).map((name) => [name, {}])) };
  const misdeclared = { type: "object", properties: { size: { type: "number", "x-mcp-header": "Size" } } };

  const BAD = [
    tool("too_deep", { inputSchema: nested(40) }),
    tool("too_many_nodes", { inputSchema: wide }),
    tool("é".repeat(65)),
    tool("schema_that_is_no_object", { inputSchema: "none" }),
    tool("header_on_a_number", { inputSchema: misdeclared }),
    { inputSchema: { type: "object" } },
  ];

  it("of any kind is hidden alone, as invalid", async () => {
    const { tracker, bob } = await gateway.team({}, { era: "modern" });
    tracker.setKey(BOB_KEY, [...BAD, tool("deep", { inputSchema: nested(10) }), "n".repeat(128)]);

    const view = await bob.turn();

    expect(seen(view)).toEqual({ status: "fresh", tools: ["deep", "n".repeat(128)] });
    expect(view.hidden).toMatchObject(BAD.map(() => ({ provider: "tracker", reason: "invalid" })));
  });

  it("that repeats a name is listed once", async () => {
    const { tracker, bob } = await gateway.team();
    tracker.setKey(BOB_KEY, ["twice", "twice"]);

    expect(await bob.mcp().names()).toEqual(["tracker__twice"]);
  });
});

describe("what is kept", () => {
  it("is the overlays of a member's most recently used threads", async () => {
    const { ada, bob } = await gateway.team();
    await ada.turn("old");

    for (const thread of ["one", "two", "three", "one", "four"]) {
      gateway.advance(60);
      await bob.turn(thread);
    }

    expect((await bob.items("overlays")).map(({ thread }) => thread).sort()).toEqual([
      "four",
      "one",
      "three",
    ]);
    expect(await ada.items("overlays?member=me")).toHaveLength(1);
  });

  it("is the last good overlay however old, until it goes unused for 7 days", async () => {
    const { tracker, ada, bob } = await gateway.team();
    await Promise.all([ada.turn(), bob.turn()]);
    tracker.fail({ status: 503 });

    for (let round = 0; round < 2; round++) {
      gateway.advance(6 * DAY);
      await bob.turn();
      await gateway.settled();
      await gateway.runtime.upkeep.run();
    }

    expect(seen(await bob.view())).toEqual({ status: "stale", tools: BOB_TOOLS, failure: "transient" });
    expect(seen(await ada.view())).toEqual({ status: "undiscovered", tools: [] });
    expect(await ada.items("overlays")).toMatchObject([{ member: bob.email }]);
  });

  it("in memory stays within the bound, and what fell out comes from the store", async () => {
    const { tracker, ada } = await gateway.team();
    const host = await ada.mint({ access: "host" });
    const members = numbered(8);
    for (const member of members) {
      tracker.setKey(`key-${member}`, [tool(member, { description: member.padEnd(40_000, ".") })]);
      await host.put(`members/${member}`);
      await host.connect(`key-${member}`, { member });
    }

    for (const member of [...members, ...members]) {
      expect(seen(await host.turn(undefined, member))).toEqual({ status: "fresh", tools: [member] });
      expect(gateway.runtime.cache.size).toBeLessThanOrEqual(CACHE_BYTES);
    }
    expect(gateway.runtime.cache.size).toBeGreaterThan(0);
    expect(tracker.listings()).toBe(members.length);
  });
});
