import { tool } from "../fixtures/provider";
import { tablesWithHiddenActions } from "./support/accessibility";
import { expect, test } from "./support/test";

test("Enter in the command menu waits for its match, and a wide table keeps its actions", async ({
  team,
}) => {
  const { browser: olga, api } = team.admin;
  const member = "guest-7";
  await api.put(`members/${member}`, {});
  await team.addProvider({ keys: { key: ["list"] } });
  const longNamed = "w".repeat(80);
  const host = await api.mint({ access: "host" });
  await host.put(`members/${longNamed}`);
  await host.connect("key", { member: longNamed });
  await host.turn(undefined, longNamed);
  await olga.open(team.path("overlays"));
  await expect(olga.rows("Overlays")).toHaveCount(1);
  await expect(olga.page.getByRole("group", { name: "Overlays table" })).toHaveCSS("overflow-x", "auto");
  expect(await tablesWithHiddenActions(olga.page)).toEqual([]);

  let answer = (): void => undefined;
  const answered = new Promise<void>((resolve) => (answer = resolve));
  await olga.page.route(/members\?.*search=guest/, (route) => answered.then(() => route.continue()));
  await olga.press("Go to…");
  await olga.dialog.getByRole("combobox").fill("server");
  await expect(olga.dialog.getByRole("option", { selected: true })).toContainText("Providers");
  await olga.page.keyboard.press("ArrowDown");
  await expect(olga.dialog.getByRole("option", { selected: true })).toContainText("My tools");
  await olga.dialog.getByRole("combobox").fill("guest");
  await olga.page.keyboard.press("Enter");
  answer();
  await olga.seesPage(member);
});

test("a starting point's preview names trust as the cause, and mends it", async ({ team }) => {
  await team.addProvider({ tools: [tool("list", { annotations: { readOnlyHint: true } })] });
  const { browser: olga, api } = team.admin;
  await api.turn();
  await olga.open(team.path("providers"));
  await expect(olga.main).toContainText("An overlay is the stored list");

  await olga.goTo("Policy");
  await olga.press("Start with these two rules");
  await olga.press("Review and save");
  await expect(olga.dialog).toContainText("hide 1 tool only because Tracker is not trusted");
  await olga.press("Trust Tracker");
  await olga.press("Trust it");

  await expect(olga.dialog).toContainText("Nobody gains or loses a tool");
  await expect(olga.dialog).not.toContainText("not trusted");
  expect(await api.get("policy")).toMatchObject({ version: 0 });
});
