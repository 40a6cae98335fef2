// On the embedded store, since a replica whose clock jumps takes itself for out of touch with its database.
import { expect, it, onTestFinished, vi } from "vitest";
import { useGateway, type Person } from "../../harness";

const gateway = useGateway({
  tenants: {
    member: { memberCallsPerMinute: 3 },
    racing: { memberCallsPerMinute: 5 },
    both: { memberCallsPerMinute: 2, tenantCallsPerMinute: 3 },
    other: { tenantCallsPerMinute: 3 },
    warm: { memberCallsPerMinute: 100, tenantCallsPerMinute: 100 },
    minute: { memberCallsPerMinute: 1 },
  },
});

const TOOL = "tracker__list_issues";
const call = (person: Pick<Person, "mcp">) => person.mcp().call(TOOL);

async function statusesOf(person: Pick<Person, "mcp">, calls: number) {
  const statuses = [];
  for (let index = 0; index < calls; index += 1) statuses.push((await call(person)).status);
  return statuses;
}

it("a member has one allowance at every door, and past it gets 429 with Retry-After", async () => {
  const { ada, bob, tracker } = await gateway.tenant("member").withTracker();
  const doors = [
    () => call(bob),
    () => bob.mcp({ era: "legacy", path: "/providers/tracker", thread: "other" }).call("list_issues"),
    () => bob.send("POST", "members/me/calls", { name: TOOL }),
  ];

  for (const door of doors) expect((await door()).status).toBe(200);
  for (const door of doors) {
    const { status, headers, text } = await door();
    expect([status, text]).toEqual([429, expect.stringContaining("each member is 3 calls a minute")]);
    expect(headers.get("retry-after")).toMatch(/^([1-9]|[1-5]\d|60)$/);
  }
  expect(tracker.calls()).toHaveLength(3);
  expect(await bob.mcp().names()).toContain(TOOL);
  expect((await call(ada)).status).toBe(200);
});

it("neither racing nor batching gets more calls through", async () => {
  const { bob, tracker } = await gateway.tenant("racing").withTracker();
  const legacy = bob.mcp({ era: "legacy" });
  const batch = Array.from({ length: 10 }, () => legacy.message("tools/call", { name: TOOL }));

  await Promise.all([
    legacy.post(`[${batch.join()}]`, { "mcp-protocol-version": "2025-03-26" }),
    ...Array.from({ length: 3 }, () => call(bob)),
  ]);

  expect(tracker.calls()).toHaveLength(5);
});

it("a tenant's limit is over its own members, and refused calls use none of it", async () => {
  const { ada, bob } = await gateway.tenant("both").withTracker();
  const other = await gateway.tenant("other").withTracker();

  expect(await statusesOf(bob, 4)).toEqual([200, 200, 429, 429]);
  expect(await statusesOf(ada, 3)).toEqual([200, 429, 429]);
  expect((await call(ada)).error?.message).toContain("this tenant is 3 calls");
  expect(await statusesOf(other.bob, 1)).toEqual([200]);
});

it("the allowance is back after Retry-After", async () => {
  const { bob } = await gateway.tenant("minute").withTracker();
  await call(bob);
  const seconds = Number((await call(bob)).headers.get("retry-after"));

  const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + seconds * 1000);
  onTestFinished(() => later.mockRestore());
  expect(await statusesOf(bob, 2)).toEqual([200, 429]);
});

it("counting a warm call reads nothing from the database", async () => {
  const { bob } = await gateway.tenant("warm").withTracker();
  const { store, callLog } = gateway.runtime;
  await statusesOf(bob, 2);
  await callLog.flush();
  const flush = vi.spyOn(callLog, "flush").mockResolvedValue();
  onTestFinished(() => flush.mockRestore());
  const before = store.queryCount;

  expect(await statusesOf(bob, 3)).toEqual([200, 200, 200]);
  expect(store.queryCount).toBe(before);
});
