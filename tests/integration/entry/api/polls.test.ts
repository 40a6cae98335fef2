// What open pages ask again and again is answered from memory, and is never out of date for that.
import { expect, it } from "vitest";
import { useGateway, type Caller } from "../../harness";
import { heldId, outcomesIn, teamWith, UNMANAGED } from "../../tools/policy/support";

const gateway = useGateway(UNMANAGED);

async function counted<Result>(work: () => Promise<Result>): Promise<[Result, number]> {
  await gateway.settled();
  const before = gateway.runtime.store.queryCount;
  const result = await work();
  return [result, gateway.runtime.store.queryCount - before];
}

it("knows with no statement that nothing waits, until a call is held or passes to the reader's group", async () => {
  const askOf = (group: string) => [{ match: {}, permission: "ask", approver: { group } }];
  const { tenant, ada, bob } = await teamWith(gateway, askOf("sre"));
  const { email, session: eve } = await tenant.join("eve");
  await ada.put(`members/${email}`, { groups: ["ops"] });
  const listed = async (caller: Caller) => (await caller.items("approvals")).length;
  const each = async () => [await listed(ada), await listed(bob), await listed(eve)];
  await each();
  expect(await counted(each)).toEqual([[0, 0, 0], 0]);

  const client = (await bob.mint()).mcp();
  const id = await heldId(client.call("tracker__write"));
  expect(await each()).toEqual([1, 1, 0]);
  await ada.put("policy", { rules: askOf("ops") });
  expect(await listed(eve)).toBe(0);
  expect(await heldId(client.call("tracker__write"))).toBe(id);
  expect(await each()).toEqual([1, 1, 1]);
});

it("shows and explains a save to each further member with no statement", async () => {
  const { ada, bob } = await teamWith(gateway);
  const deny = (name: string) => ada.put("policy", { rules: [{ match: { name }, permission: "deny" }] });
  const lostBy = async (caller: Caller) =>
    (await caller.items("members/me/losses")).map(({ tools }) => tools);
  await Promise.all([ada.turn(), bob.turn()]);
  gateway.advance(1);
  await deny("read");
  expect(await lostBy(bob)).toEqual([["read"]]);

  gateway.advance(1);
  await deny("write");
  await lostBy(ada);
  expect(await counted(async () => outcomesIn(await bob.view()).write)).toEqual(["denied", 0]);
  expect(await counted(() => lostBy(bob))).toEqual([[["write"]], 0]);
});
