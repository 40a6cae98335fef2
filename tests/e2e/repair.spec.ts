import type { TestProvider } from "../fixtures/provider";
import type { Team } from "./support/team";
import { expect, test } from "./support/test";

/** Gives each of some hosted members a key named like them, and an overlay. */
async function withOverlays(team: Team, members: string[]): Promise<TestProvider> {
  const tracker = await team.addProvider({
    keys: Object.fromEntries(members.map((member) => [member, ["search"]])),
  });
  const host = await team.admin.api.mint({ access: "host" });
  for (const member of members) {
    await host.put(`members/${member}`);
    await host.connect(member, { member });
    await host.turn(undefined, member);
  }
  return tracker;
}

test("refresh and evict reach a row, a selection or a filter, and nothing else", async ({ team }) => {
  const members = ["ann", "ben", "cal", "dee", "eve"];
  const tracker = await withOverlays(team, members);
  const listings = (): number[] => members.map((key) => tracker.listings(key));
  const olga = team.admin.browser;
  const overlays = olga.rows("Overlays");
  await olga.open(team.path("overlays"));

  await olga.press("Refresh tracker for ann");
  await expect.poll(listings).toEqual([2, 1, 1, 1, 1]);
  await olga.press("Evict tracker for ann");
  await expect(olga.dialog).toContainText("This affects ann.");
  await olga.confirm("Evict");
  await expect(overlays).toHaveCount(4);

  await olga.field("Select tracker for ben").check();
  await olga.field("Select tracker for cal").check();
  await olga.press("Refresh 2 selected");
  await expect.poll(listings).toEqual([2, 2, 2, 1, 1]);
  await olga.press("Evict 2 selected");
  await expect(olga.dialog).toContainText(/This affects (ben, cal|cal, ben)\./);
  await olga.confirm("Evict");
  await expect(overlays).toHaveCount(2);

  await olga.field("Search overlays").fill("DE");
  await olga.press("Refresh 1 matching");
  await expect.poll(listings).toEqual([2, 2, 2, 2, 1]);
  await olga.press("Evict 1 matching");
  await olga.confirm("Evict");
  await expect(olga.main).toContainText("No overlay matches");
  await olga.press("Clear filters");
  await expect(overlays).toHaveText([/eve/]);
});

test("on Failures, a filter leaves working overlays and other kinds alone", async ({ team }) => {
  const tracker = await withOverlays(team, ["ann", "ben", "cal"]);
  tracker.revokeKey("ann");
  tracker.fail({ status: 503 }, { key: "ben" });
  await team.admin.api.post("overlays/refresh");
  const olga = team.admin.browser;
  await olga.open(team.path("failures"));
  await expect(olga.rows("Failures").filter({ hasText: "ben" })).toContainText(/stale.*503/);

  await olga.field("Kind").selectOption("rejected");
  await olga.press("Evict 1 matching");
  await olga.confirm("Evict");
  await olga.field("Kind").selectOption("");
  await expect(olga.rows("Failures")).toHaveText([/ben/]);

  tracker.heal();
  await olga.press("Refresh 1 failure");
  await expect(olga.main).toContainText("No failures");
  expect(tracker.listings("cal")).toBe(2);
});

test("a long list has pages, and a long refresh shows its progress", async ({ team }) => {
  const tracker = await team.addProvider({ tools: ["search"] }, { forwardScope: true });
  for (let thread = 1; thread <= 55; thread++) await team.admin.api.turn(`thread-${thread}`);
  const olga = team.admin.browser;
  await olga.open(team.path("overlays"));
  await expect(olga.rows("Overlays")).toHaveCount(50);
  await olga.press("Next page");
  await expect(olga.rows("Overlays")).toHaveCount(5);

  const hold = tracker.hold();
  await olga.press("Refresh all 55");
  await expect(olga.main).toContainText("Refreshing: 0 of 55");
  hold.release();
  await olga.pollUntil(() => expect(olga.main).toContainText("Refreshed 55 overlays.", { timeout: 1000 }));
  expect(tracker.listings()).toBe(110);
});

test("a member sees and repairs only their own", async ({ team }) => {
  const tracker = await withOverlays(team, ["ann"]);
  tracker.setKey("bob", ["search"]);
  tracker.fail({ status: 404 }, { key: "bob" });
  const { browser: bob, api } = await team.join();
  await api.connect("bob");
  await bob.open(team.path("tools"));
  await expect(bob.provider("Tracker")).toContainText(/failed.*404/);

  tracker.heal();
  await bob.press("Try again");
  await bob.seesTools(["tracker__search"]);
  await bob.goTo("Overlays");
  await bob.press("Evict 1 overlay");
  await bob.confirm("Evict");
  await expect(bob.main).toContainText("No overlays yet");
  expect(await team.admin.api.items("overlays")).toMatchObject([{ member: "ann" }]);
});
