import { describe, expect, it } from "vitest";
import { tool } from "../../../fixtures/provider";
import { ADA_KEY, ADA_TOOLS, BOB_KEY, BOB_TOOLS, hiddenIn, prefixed, seen, useGateway } from "../../harness";

const gateway = useGateway({ tenants: { short: { maxToolName: 24 } } });
const OWN_ENDPOINT = { path: "/providers/tracker" };

describe("names on a joined endpoint", () => {
  it("are slug__name, in one page, sorted by provider and name", async () => {
    const { tenant, ada } = await gateway.team({}, { pageSize: 1 });
    await tenant.addProvider({ tools: ["write", "read"] }, { slug: "docs" });

    const { result } = await ada.mcp().request("tools/list");

    expect(result.nextCursor).toBeUndefined();
    expect(await ada.mcp().names()).toEqual(["docs__read", "docs__write", ...prefixed(ADA_TOOLS)]);
  });

  it("are cleaned, cut and made unique, the same for every member, and each reaches its tool", async () => {
    const long = "x".repeat(60);
    const awkward = ["a.b", "a/b", "a_b", "a b", "größe", "日本", "other__tool", `${long}1`, `${long}2`];
    const { tracker, ada, bob } = await gateway.team({}, { era: "modern" });
    tracker.setKey(ADA_KEY, awkward);
    tracker.setKey(BOB_KEY, ["a/b", `${long}2`]);

    const names = await ada.mcp().names();

    expect(new Set(names).size).toBe(awkward.length);
    for (const name of names) expect(name).toMatch(/^tracker__[A-Za-z0-9_-]{1,39}$/);
    expect(names).toEqual(expect.arrayContaining(["tracker__a_b", "tracker__other__tool"]));
    const adasTools = (await ada.view()).tools;
    expect(adasTools).toEqual(expect.arrayContaining((await bob.turn()).tools));
    for (const { name, upstreamName } of adasTools) {
      expect((await ada.mcp().call(name)).result.content[0].text).toBe(`${upstreamName} ran`);
    }
  });

  it("are left alone at exactly the tenant's maxToolName, and cut beyond it", async () => {
    const { tracker, bob } = await gateway.tenant("short").withTracker();
    tracker.setKey(BOB_KEY, ["a".repeat(15), "b".repeat(16)]);

    const [fitting, cut] = await bob.mcp().names();

    expect(fitting).toBe(`tracker__${"a".repeat(15)}`);
    expect(cut).toMatch(/^tracker__b[\w-]{1,14}$/);
  });

  it("keep the longest slug whole", async () => {
    const tenant = gateway.tenant();
    const slug = "s".repeat(32);
    await tenant.addProvider({ tools: ["t".repeat(100)] }, { slug });

    const [name] = await tenant.bob.mcp().names();

    expect(name).toMatch(new RegExp(`^${slug}__[\\w-]{1,14}$`));
  });
});

describe("a single provider's endpoint", () => {
  it("has that provider's own names and nothing else", async () => {
    const { tenant, tracker, bob } = await gateway.team();
    const wiki = await tenant.addProvider({ tools: ["read_page"] }, { slug: "wiki" });
    tracker.setKey(BOB_KEY, ["issues.list/all"]);
    const client = bob.mcp(OWN_ENDPOINT);

    expect((await client.request("tools/list")).result.tools).toEqual([tool("issues.list/all")]);
    expect((await client.call("issues.list/all")).result.isError).toBeUndefined();
    for (const name of ["read_page", "wiki__read_page", "toolscope__connections"]) {
      expect((await client.call(name)).error?.code).toBe(-32602);
    }
    expect(wiki.requests).toEqual([]);
  });

  it("is 404 for a provider that does not exist", async () => {
    const { bob } = gateway.tenant();

    expect((await bob.mcp(OWN_ENDPOINT).request("tools/list")).status).toBe(404);
  });
});

describe("an unlisted tool", () => {
  it("gives exactly the error of one that does not exist, and nothing is sent", async () => {
    const { tracker, ada, bob } = await gateway.team({
      tools: [{ name: "watch_issue", requires: ["webhooks"] }],
    });
    await ada.turn();
    const errorFor = async (name: string) => {
      const { status, text } = await bob.mcp().call(name);
      return { status, text: text.replaceAll(name, "NAME") };
    };

    const unknown = await errorFor("tracker__nothing");

    expect(JSON.parse(unknown.text).error.code).toBe(-32602);
    for (const name of ["tracker__watch_issue", "tracker__purge", "nowhere__purge", "list_issues"]) {
      expect(await errorFor(name)).toEqual(unknown);
    }
    expect(tracker.calls()).toEqual([]);
  });

  it("is explained in the view, but never to a use token", async () => {
    const { bob } = await gateway.team({ maxTools: 1 });

    expect(hiddenIn(await bob.turn())).toEqual({ watch_issue: "over_limit" });
    expect((await bob.agent.turn()).hidden).toEqual([]);
    expect((await bob.agent.view()).hidden).toEqual([]);
  });
});

describe("requirements", () => {
  const needing = (...requires: string[]) => ({ tools: [{ name: "watch_issue", requires }] });

  it.each([
    ["modern", "elicitation"],
    ["legacy", "elicitation"],
    ["modern", "sampling"],
    ["legacy", "roots"],
  ] as const)("of a %s client's %s are checked when listing and when calling", async (era, capability) => {
    const { tracker, bob } = await gateway.team(needing(`client:${capability}`));
    const able = bob.mcp({ era, capabilities: { [capability]: {} } });
    const unable = bob.mcp({ era });
    await Promise.all([able.handshake(), unable.handshake()]);

    expect(await able.names()).toEqual(prefixed(BOB_TOOLS));
    expect(await unable.names()).toEqual(["tracker__list_issues"]);
    expect((await unable.call("tracker__watch_issue")).error?.code).toBe(-32602);
    await able.call("tracker__watch_issue");
    expect(tracker.calls()).toHaveLength(1);
  });

  it("of any other word are met by the provider's capabilities, all of them", async () => {
    const { ada, bob } = await gateway.team({ ...needing("webhooks", "search"), capabilities: ["search"] });
    expect(hiddenIn(await bob.turn())).toEqual({ watch_issue: "requirement_unmet" });

    await ada.patch("providers/tracker", { capabilities: ["search", "webhooks"] });

    expect(seen(await bob.view()).tools).toEqual(BOB_TOOLS);
  });

  it("of an OAuth scope are not met by a key, nor by a capability of that name", async () => {
    const { bob } = await gateway.team({ ...needing("oauth:repo"), capabilities: ["oauth:repo"] });

    expect(hiddenIn(await bob.turn())).toEqual({ watch_issue: "requirement_unmet" });
  });
});

describe("hints", () => {
  const SAFE = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
  const DANGEROUS = {
    readOnlyHint: false,
    destructiveHint: true,
    idempotentHint: false,
    openWorldHint: true,
  };

  /** The hints that Bob is shown, by tool, where each claims these. */
  async function shownFor(trusted: boolean, claims: Record<string, object>) {
    const { tracker, bob } = await gateway.team({ trusted });
    const tools = Object.entries(claims).map(([name, hints]) =>
      tool(name, { annotations: { title: "Search", ...hints } }),
    );
    tracker.setKey(BOB_KEY, tools);
    const listed = await bob.mcp().tools();
    return Object.fromEntries(listed.map(({ name, annotations }) => [name, annotations]));
  }

  it("an untrusted provider's safe claims are removed, and its dangerous ones count", async () => {
    expect(await shownFor(false, { safe: SAFE, dangerous: DANGEROUS })).toEqual({
      tracker__safe: { title: "Search" },
      tracker__dangerous: { title: "Search", ...DANGEROUS },
    });
  });

  it("a trusted provider's safe claims count, and read-only means not destructive unless it claims both", async () => {
    const both = { readOnlyHint: true, destructiveHint: true };

    expect(await shownFor(true, { safe: SAFE, read_only: { readOnlyHint: true }, both })).toEqual({
      tracker__safe: { title: "Search", ...SAFE },
      tracker__read_only: { title: "Search", readOnlyHint: true, destructiveHint: false },
      tracker__both: { title: "Search", readOnlyHint: false, destructiveHint: true },
    });
  });
});

describe("toolscope__connections", () => {
  it("is listed as read-only and closed, even with no provider", async () => {
    const { result } = await gateway.tenant().bob.mcp().request("tools/list");

    expect(
      result.tools.find(({ name }: { name: string }) => name === "toolscope__connections"),
    ).toMatchObject({
      inputSchema: { type: "object" },
      annotations: { readOnlyHint: true, openWorldHint: false },
    });
  });

  it("gives the caller's own statuses, with the link that fixes each", async () => {
    const { tracker, ada, bob, cy } = await gateway.team();
    tracker.revokeKey(BOB_KEY);

    for (const [person, status] of [
      [ada, "fresh"],
      [bob, "rejected"],
      [cy, "not_connected"],
    ] as const) {
      const [state] = (await person.turn()).providers;
      const { text } = (await person.mcp().call("toolscope__connections")).result.content[0];
      expect(text).toContain("tracker");
      expect(text).toContain(status);
      expect(text.includes(state!.fixUrl ?? gateway.url)).toBe(status !== "fresh");
    }
  });
});
