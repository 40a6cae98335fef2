import { describe, expect, it } from "vitest";
import { ADA_KEY, ADA_TOOLS, BOB_KEY, BOB_TOOLS, seen, useGateway } from "../../harness";

const gateway = useGateway();

/** Six overlays: Ada's and Bob's of tracker in two threads, and of wiki in one. */
async function discoveredTeam() {
  const team = await gateway.team({ forwardScope: true });
  const people = [team.ada, team.bob];
  await Promise.all(people.map((person) => person.turn("two")));
  await team.tenant.addProvider({ tools: ["read_page"] }, { slug: "wiki", forwardScope: true });
  await Promise.all(people.map((person) => person.turn("one")));
  return team;
}

describe("refresh", () => {
  it("discovers now, inside the TTL, with each member's own key", async () => {
    const { tracker, ada, bob } = await gateway.team();
    await Promise.all([ada.turn(), bob.turn()]);
    tracker.setKey(ADA_KEY, ["for_ada"]);
    tracker.setKey(BOB_KEY, ["for_bob"]);

    expect(await ada.post("overlays/refresh")).toMatchObject({ count: 2, failed: 0 });

    expect(seen(await ada.view())).toEqual({ status: "fresh", tools: ["for_ada"] });
    expect(seen(await bob.view())).toEqual({ status: "fresh", tools: ["for_bob"] });
  });

  it("ignores retryAt", async () => {
    const { tracker, ada, bob } = await gateway.team();
    tracker.revokeKey(BOB_KEY);
    await bob.turn();
    tracker.setKey(BOB_KEY, BOB_TOOLS);

    await ada.post("overlays/refresh", { member: bob.email });

    expect(seen(await bob.view())).toEqual({ status: "fresh", tools: BOB_TOOLS });
  });

  it("keeps the last good overlay through a transient failure, but not through a rejection", async () => {
    const { tracker, ada, bob } = await gateway.team();
    await Promise.all([ada.turn(), bob.turn()]);
    tracker.fail({ status: 503 }, { key: ADA_KEY });
    tracker.revokeKey(BOB_KEY);

    expect((await ada.post("overlays/refresh")).failed).toBe(2);

    expect(seen(await ada.view())).toEqual({ status: "stale", tools: ADA_TOOLS, failure: "transient" });
    expect(seen(await bob.view())).toEqual({ status: "rejected", tools: [], failure: "rejected" });
  });

  it("asks once for threads that share a discovery", async () => {
    const { tracker, bob } = await gateway.team();
    for (const thread of ["one", "two", "three"]) await bob.turn(thread);

    expect((await bob.post("overlays/refresh")).count).toBe(3);
    expect(tracker.listings()).toBe(2);
  });

  it("of 50 overlays answers when done, and of 51 with a job to watch", async () => {
    const { tracker, ada, bob } = await gateway.team();
    await Promise.all(Array.from({ length: 50 }, (_, index) => bob.turn(`thread-${index}`)));
    expect(await ada.send("POST", "overlays/refresh", {})).toMatchObject({
      status: 200,
      body: { count: 50 },
    });
    await ada.turn();
    tracker.setKey(BOB_KEY, ["other"]);
    const hold = tracker.hold();

    const { status, body } = await ada.send("POST", "overlays/refresh", {});

    expect(status).toBe(202);
    expect(await ada.get(`jobs/${body.job.id}`)).toMatchObject({ state: "running", total: 51 });
    hold.release();
    await expect
      .poll(() => ada.get(`jobs/${body.job.id}`))
      .toMatchObject({ state: "done", done: 51, failed: 0 });
    expect(seen(await bob.view("thread-49")).tools).toEqual(["other"]);
  });
});

describe("evict", () => {
  it("deletes overlays and failures and asks nobody", async () => {
    const { tracker, ada, bob } = await gateway.team();
    tracker.revokeKey(BOB_KEY);
    await Promise.all([ada.turn(), bob.turn()]);

    expect(await ada.post("overlays/evict")).toEqual({ count: 2, overlays: 1, failures: 1 });

    await gateway.settled();
    expect(tracker.listings()).toBe(1);
    expect(seen(await ada.view())).toEqual({ status: "undiscovered", tools: [] });
    expect(seen(await bob.view())).toEqual({ status: "undiscovered", tools: [] });
    tracker.setKey(BOB_KEY, BOB_TOOLS);
    expect(seen(await bob.turn()).status).toBe("fresh");
  });

  it("takes a selection of rows, but of a member's only their own", async () => {
    const { ada, bob } = await discoveredTeam();
    const ids = (await ada.items("overlays?thread=two")).map((overlay) => overlay.id);

    expect((await bob.post("overlays/evict", { ids })).count).toBe(1);
    expect(await ada.items("overlays?thread=two")).toMatchObject([{ member: ada.email }]);
    expect((await ada.get("overlays")).total).toBe(5);
  });
});

describe("the reach of refresh and evict", () => {
  // In this order, since a refresh leaves the overlays in place.
  const VERBS = ["refresh", "evict"];

  it.each([
    [{ provider: "wiki" }, 2],
    [{ thread: "one" }, 4],
    [{ member: "me" }, 3],
    [{ member: "me", provider: "tracker", thread: "two" }, 1],
  ])("for an admin with %j is %i overlays", async (filter, count) => {
    const { ada } = await discoveredTeam();
    expect(await ada.items(`overlays?${new URLSearchParams(filter)}`)).toHaveLength(count);

    for (const verb of VERBS) expect((await ada.post(`overlays/${verb}`, filter)).count, verb).toBe(count);
  });

  it("for a member is their own overlays", async () => {
    const { tracker, ada, bob } = await discoveredTeam();

    for (const verb of VERBS) {
      expect(await bob.status("POST", `overlays/${verb}`, { member: ada.email }), verb).toBe(403);
      expect((await bob.post(`overlays/${verb}`)).count, verb).toBe(3);
      expect(await ada.items("overlays?member=me"), verb).toHaveLength(3);
      expect(tracker.listings(ADA_KEY), verb).toBe(2);
    }
  });

  it("for a token bound to a thread is that thread", async () => {
    const { bob } = await discoveredTeam();
    const bound = await bob.mint({ access: "manage", thread: "two" });

    expect(await bound.items("overlays")).toMatchObject([{ thread: "two" }]);
    for (const verb of VERBS) expect((await bound.post(`overlays/${verb}`)).count, verb).toBe(1);
  });
});

describe("the list of overlays", () => {
  it("comes in pages that together hold each row once", async () => {
    const { ada } = await discoveredTeam();

    const first = await ada.get("overlays?limit=4");
    const second = await ada.get(`overlays?limit=4&cursor=${encodeURIComponent(first.nextCursor)}`);

    expect(second.nextCursor).toBeNull();
    expect(first.items).toHaveLength(4);
    expect([...first.items, ...second.items]).toEqual(await ada.items("overlays"));
  });
});
