import { expect, test } from "./support/test";

test("an admin records payloads, finds a call by its time, follows its conversation and tries a rule on it", async ({
  team,
}) => {
  const { browser: admin, api } = team.admin;
  await team.addProvider({ tools: ["search", "purge"] });
  const rules = [
    { match: {}, permission: "allow" },
    { match: { name: "purge" }, permission: "deny" },
  ];
  await api.put("policy", { rules });
  await admin.open(team.path("settings"));
  await admin.page.getByRole("checkbox", { name: "Record the arguments and results" }).check();
  await admin.page.getByRole("button", { name: "Save", exact: true }).first().click();
  await expect(admin.page.getByText("The settings are saved.")).toBeVisible();
  const agent = (await api.mint({ access: "use" })).mcp();
  await agent.call("tracker__search", { query: "salaries" });
  await agent.call("tracker__purge");

  await admin.follow(team.path("tools"));
  await expect(admin.main).toContainText("all your calls are recorded");

  await admin.follow(team.path("audit?action=tool.call"));
  const records = admin.rows("Audit records");
  await admin.field("Time").selectOption("Between days");
  await expect(records).toHaveText([/purge.*denied/, /search.*ok/]);
  await admin.field("To").fill("2020-01-02");
  await admin.field("End time").fill("15:00");
  await expect(admin.page).toHaveURL(/until=2020-01-02T15:00/);
  await expect(admin.main).toContainText("No record matches");
  await admin.field("To").fill("2999-01-02");
  await records.first().getByRole("button").click();
  await expect(admin.dialog).toContainText("Rule 2 of version 1");

  await admin.page.getByRole("link", { name: "Show the conversation" }).click();
  const steps = admin.page.getByRole("list", { name: "Calls, oldest first" }).getByRole("listitem");
  await expect(steps).toHaveText([/search/, /purge/]);
  await steps.first().getByRole("button", { name: "Show arguments and result" }).click();
  await expect(steps.first()).toContainText('"query": "salaries"');

  await admin.follow(team.path("policy?editor=yaml"));
  await admin.field("Rules as YAML").fill("- { match: { arguments: { query: sal* } }, permission: deny }");
  await admin.press("Review and save");
  await expect(admin.dialog).toContainText("1 of 2 calls would have been denied, 1 held");
});
