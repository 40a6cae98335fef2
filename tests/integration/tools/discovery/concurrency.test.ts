import { describe, expect, it } from "vitest";
import type { TestProvider } from "../../../fixtures/provider";
import {
  ADA_KEY,
  ADA_TOOLS,
  BOB_KEY,
  BOB_TOOLS,
  seen,
  stateOf,
  useGateway,
  type Person,
} from "../../harness";

describe("concurrent turns", () => {
  const gateway = useGateway();

  it("share one discovery for one key, across threads", async () => {
    const { tracker, bob } = await gateway.team();
    const hold = tracker.hold();

    const turns = Promise.all(
      [undefined, undefined, "one", "one", "two", "three"].map((thread) => bob.turn(thread)),
    );
    await hold.arrived;
    hold.release();

    for (const view of await turns) expect(seen(view)).toEqual({ status: "fresh", tools: BOB_TOOLS });
    expect(tracker.listings()).toBe(1);
  });

  it("of two members each use their own key, and neither waits for the other", async () => {
    const { tracker, ada, bob } = await gateway.team();
    const hold = tracker.hold({ key: ADA_KEY });
    const adasTurn = ada.turn();
    await hold.arrived;

    expect(seen(await bob.turn())).toEqual({ status: "fresh", tools: BOB_TOOLS });
    hold.release();
    expect(seen(await adasTurn)).toEqual({ status: "fresh", tools: ADA_TOOLS });
  });

  it("go on when the caller that began the discovery disconnects", async () => {
    const { tracker, bob } = await gateway.team();
    const hold = tracker.hold();
    const hangUp = new AbortController();
    const client = bob.mcp({ era: "legacy" });
    const abandoned = client.fetch("POST", client.message("tools/list"), {}, hangUp.signal);
    await hold.arrived;
    const waiting = bob.turn();

    hangUp.abort();
    await expect(abandoned).rejects.toThrow();
    await bob.view();
    hold.release();

    expect(seen(await waiting)).toEqual({ status: "fresh", tools: BOB_TOOLS });
    expect(tracker.listings()).toBe(1);
    await bob.post("overlays/refresh");
    expect(tracker.listings()).toBe(2);
  });

  it("ask the providers at the same time", async () => {
    const { tenant, tracker, bob } = await gateway.team();
    const wiki = await tenant.addProvider({ tools: ["read_page"] }, { slug: "wiki" });
    const holds = [tracker.hold(), wiki.hold()];

    const turn = bob.turn();
    await Promise.all(holds.map((hold) => hold.arrived));
    for (const hold of holds) hold.release();

    expect((await turn).providers.map((state) => state.status)).toEqual(["fresh", "fresh"]);
  });

  it("show a provider's own timeout as transient, beside the tools of the others", async () => {
    const { tenant, bob } = await gateway.team();
    const wiki = await tenant.addProvider({ tools: ["read_page"] }, { slug: "wiki", timeout: 0.1 });
    wiki.fail("hang");

    const view = await bob.turn();

    expect(seen(view, "wiki")).toEqual({ status: "unreachable", tools: [], failure: "transient" });
    expect(stateOf(view, "wiki").failure!.message).toMatch(/0\.1 s|time/i);
    expect(seen(view)).toEqual({ status: "fresh", tools: BOB_TOOLS });
  });

  type Change = (people: { ada: Person; bob: Person; tracker: TestProvider }) => Promise<unknown>;
  const CHANGES: [string, Change][] = [
    ["an evict", ({ ada }) => ada.post("overlays/evict")],
    ["a new key", ({ bob }) => bob.connect(ADA_KEY)],
    ["the same key stored again", ({ bob }) => bob.connect(BOB_KEY)],
    ["the key's removal", ({ bob }) => bob.delete("members/me/connections/tracker")],
    ["a new address", ({ ada, tracker }) => ada.patch("providers/tracker", { url: `${tracker.url}/v2` })],
    ["the thread's end", ({ bob }) => bob.delete("members/me/threads/one")],
  ];

  describe.each(["a listing", "a rejection"])("%s that is late", (outcome) => {
    it.each(CHANGES)("is not stored after %s", async (_, change) => {
      const team = await gateway.team({ forwardScope: true });
      const { tracker, bob } = team;
      tracker.setKey(BOB_KEY, ["outdated"]);
      if (outcome === "a rejection") tracker.fail({ status: 401 }, { method: "tools/list" });
      const hold = tracker.hold();
      const turn = bob.turn("one");
      await hold.arrived;
      tracker.heal();
      tracker.setKey(BOB_KEY, BOB_TOOLS);

      await change(team);
      hold.release();

      expect(seen(await turn).tools).not.toContain("outdated");
      await gateway.settled();
      expect(seen(await bob.view("one")).tools).not.toContain("outdated");
      expect(await bob.items("failures")).toEqual([]);
    });
  });

  it("after a key change do not join the discovery of the old key", async () => {
    const { tracker, bob } = await gateway.team();
    const hold = tracker.hold({ key: BOB_KEY });
    const oldTurn = bob.turn();
    await hold.arrived;

    await bob.connect(ADA_KEY);

    expect(seen(await bob.turn())).toEqual({ status: "fresh", tools: ADA_TOOLS });
    hold.release();
    await oldTurn;
    await gateway.settled();
    expect(seen(await bob.view())).toEqual({ status: "fresh", tools: ADA_TOOLS });
  });
});

describe("a turn's budget", () => {
  const gateway = useGateway({ discovery: { timeout: 600, turnBudget: 0.2 } });

  it("ends the wait for a provider whose own timeout is longer, as a transient failure", async () => {
    const { tracker, bob } = await gateway.team();
    tracker.fail("hang");

    expect(seen(await bob.turn())).toEqual({ status: "unreachable", tools: [], failure: "transient" });
  });

  it("does not fail an MCP list when it runs out", async () => {
    const { tracker, bob } = await gateway.team();
    tracker.fail("hang", { method: "tools/list" });

    expect(await bob.mcp().names()).toEqual([]);
  });
});
