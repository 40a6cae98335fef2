import { expect, it } from "vitest";
import { DAY } from "../../harness";
import { usedGateway } from "./support";

it("records go when their time is up, and the hourly jobs run once", async () => {
  const { gateway, ada } = await usedGateway({
    store: { keepCalls: DAY, keepChanges: 3 * DAY },
  });
  const { upkeep } = gateway.runtime;
  await ada.mcp().request("prompts/get", { name: "tracker__brief" });
  await ada.mcp().request("resources/read", { uri: "toolscope://tracker/pages://7" });
  const kinds = async () =>
    new Set((await ada.items("audit")).map(({ detail }) => ("milliseconds" in detail ? "call" : "change")));
  expect(await ada.items("audit?outcome=unknown")).toHaveLength(2);

  gateway.advance(DAY - 60);
  await upkeep.runIfDue();
  gateway.advance(120);
  await upkeep.runIfDue();
  expect(await kinds()).toEqual(new Set(["call", "change"]));

  for (const left of [["change"], []]) {
    gateway.advance(DAY);
    await upkeep.runIfDue();
    expect(await kinds()).toEqual(new Set(left));
  }

  // A clock that was wrong for a while puts nothing off.
  gateway.advance(-30 * DAY);
  await upkeep.runIfDue();
  const { sweptAt } = await gateway.runtime.store.db.installation.findFirstOrThrow();
  expect(sweptAt?.getTime()).toBe(gateway.runtime.services.clock.now());
});

it("metrics count calls and discoveries by outcome, and name nobody", async () => {
  const { gateway } = await usedGateway();
  const text = await (await fetch(`${gateway.url}/metrics`)).text();

  expect(text).toContain('toolscope_call_seconds_count{outcome="ok"} 1');
  expect(text).toContain('toolscope_call_seconds_count{outcome="held"} 1');
  expect(text).toContain('toolscope_discovery_seconds_count{outcome="listed"} 2');
  expect(text).not.toMatch(/acme|tracker|\bada\b/);
});
