import { check } from "./support/accessibility";
import { agentOf, hold } from "./support/agent";
import { expect, test } from "./support/test";
import { TRACKER } from "./support/tracker";

const CLOSE_ISSUE = "tracker__close_issue";

test("a mark is defined, holds a call that is then granted for one value, and is cleared", async ({
  team,
}) => {
  await team.addProvider(TRACKER, { trusted: true });
  const { browser: olga, api } = team.admin;
  await olga.open(team.path("policy"));
  await olga.press("Add mark");
  await olga.fill({ Name: "untrusted", "Tool name": "list_*" });
  await olga.confirm("Apply");
  await olga.page.getByRole("radio", { name: "YAML" }).click();
  await expect(olga.field("Rules as YAML")).toHaveValue(/^marks:\n- name: untrusted/);
  await olga
    .field("Rules as YAML")
    .fill("- { match: { after: untrusted, name: close_issue }, permission: ask }");
  await olga.field("Rules as YAML").blur();
  await olga.press("Review and save");
  await olga.confirm("Save policy");
  expect(await api.get("policy")).toMatchObject({
    rules: [{ match: { after: "untrusted" } }],
    marks: [{ name: "untrusted", match: { name: "list_*" } }],
  });

  const agent = await agentOf(team, team.admin);
  await agent.callTool({ name: "tracker__list_issues" });
  await olga.follow(await hold(agent, CLOSE_ISSUE, { id: 7, comment: "Done." }));
  await expect(olga.main).toContainText("marked untrusted when it called tracker__list_issues");
  await olga.page.getByRole("checkbox", { name: "id" }).check();
  await check(olga, "with the same id, even when marked untrusted");
  await olga.press("Always allow");
  await expect(olga.main).toContainText("Always allowed");
  await olga.follow(team.path("grants"));
  await expect(olga.rows("Grants")).toContainText(["Only with id 7"]);

  await olga.follow(team.path("marks"));
  await olga.press("Clear the mark untrusted");
  await olga.confirm("Clear");
  await expect(olga.main).toContainText("No conversation is marked");
  await agent.close();
});
