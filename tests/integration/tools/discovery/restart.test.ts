import { expect, it } from "vitest";
import { ADA_KEY, BOB_TOOLS, prefixed, seen, useGateway } from "../../harness";

const gateway = useGateway();

it("keeps overlays, failures, published tools, names, keys and sessions across a restart", async () => {
  const declared = { name: "search", inputSchema: { type: "object" } };
  const { tracker, ada, bob, cy } = await gateway.team({ tools: [declared] });
  tracker.setKey(ADA_KEY, ["a name/that needs cleaning", "long_".repeat(20)]);
  await ada.turn();
  await ada.post("providers/tracker/publish");
  tracker.revokeKey(ADA_KEY);
  await ada.post("overlays/refresh");
  const session = bob.mcp({ era: "legacy", thread: "one" });
  await session.handshake();
  const snapshot = async () => ({
    overlays: await ada.items("overlays"),
    failures: await ada.items("failures"),
    published: await cy.mcp().tools(),
  });
  const before = await snapshot();
  expect([before.overlays.length, before.failures.length, before.published.length]).toEqual([1, 1, 3]);
  const listings = tracker.listings();

  await gateway.start();

  expect(await snapshot()).toEqual(before);
  expect(seen(await ada.turn()).status).toBe("rejected");
  expect(seen(await bob.turn("two"))).toEqual({ status: "fresh", tools: BOB_TOOLS });
  expect(await session.names()).toEqual(prefixed(BOB_TOOLS));
  expect((await session.call("tracker__list_issues")).result.content[0].text).toBe("list_issues ran");
  expect(tracker.listings()).toBe(listings);
});
