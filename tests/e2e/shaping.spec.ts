import { check } from "./support/accessibility";
import { expect, test } from "./support/test";
import { CLOSE, LIST, TRACKER } from "./support/tracker";

test("an override is written beside its tool, outlives the provider's form, and is flagged", async ({
  team,
}) => {
  const tracker = await team.addProvider(TRACKER);
  const { browser: olga, api } = team.admin;
  await olga.open(team.path("tools?tool=tracker__close_issue&panel=shape"));
  await expect(olga.page.getByRole("figure", { name: "As the provider lists it" })).toContainText(
    "Closes an issue.",
  );
  await olga.fill({ "New name": "purge", "Fixed arguments": '{"by": "{member}"}' });
  await olga.press("Save override");
  await expect(olga.dialog).toContainText("another tool's name");
  await olga.fill({ "New name": "finish" });
  await olga.press("Save override");
  await expect(olga.button("Remove override")).toBeVisible();

  tracker.setTools([{ ...CLOSE, description: "Deletes an issue." }, LIST]);
  await api.post("overlays/refresh", { provider: "tracker" });
  await olga.follow(team.path("providers/tracker"));
  await olga.press("Edit");
  await olga.dialog.getByLabel("Name", { exact: true }).fill("Issues");
  await olga.confirm("Save");
  await expect(olga.rows("Overrides")).toContainText([/close_issue.*named finish.*changed/]);
  await olga.press("close_issue");
  await expect(olga.page.getByRole("figure", { name: "What has changed" })).toContainText("Deletes");
  await olga.press("The override still fits");
  await expect(olga.dialog).not.toContainText("has changed");
});

test("a member makes a profile of what they used, and ticks one more tool", async ({ team }) => {
  await team.addProvider(TRACKER, { trusted: true });
  const { browser: mia, api } = await team.join();
  await api.post("members/me/calls", { name: "tracker__list_issues" });
  await mia.open(team.path("profiles"));
  await expect(mia.rows("Use by provider")).toContainText([/Tracker.*1 of 3/]);
  await mia.press("Make that profile");
  await mia.fill({ Name: "Daily" });
  await expect(mia.dialog.getByRole("checkbox", { name: "tracker__list_issues" })).toBeChecked();
  await mia.dialog.getByRole("checkbox", { name: "tracker__close_issue" }).check();
  await check(mia, "2 of your 3 tools");
  await mia.confirm("Add profile");
  await expect(mia.rows("Profiles")).toContainText([/Daily.*only yours.*2 tools/]);

  await mia.page.getByRole("link", { name: "Set up a client for Daily" }).click();
  await mia.fill({ "Token name": "Bot" });
  await mia.press("Create token");
  await expect(mia.page.getByRole("figure", { name: "Snippet" }).last()).toContainText("/profiles/daily");
});
