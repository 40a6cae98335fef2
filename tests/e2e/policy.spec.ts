import { tool } from "../fixtures/provider";
import { check } from "./support/accessibility";
import { agentOf, listedBy } from "./support/agent";
import { expect, test } from "./support/test";
import { TRACKER } from "./support/tracker";
import type { Visitor } from "./support/visitor";

const DENY_PURGE = { match: { name: "purge" }, permission: "deny" };

function choose(visitor: Visitor, editor: "Form" | "YAML"): Promise<void> {
  return visitor.page.getByRole("radio", { name: editor }).click();
}

test("an admin sees who gains and loses before saving, and can restore an earlier version", async ({
  team,
}) => {
  await team.addProvider(TRACKER, { trusted: true });
  const { browser: olga, api, email } = team.admin;
  await api.put(`members/${email}`, { groups: ["interns"] });
  const agent = await agentOf(team, team.admin);
  expect(await listedBy(agent)).toContain("tracker__purge");

  await olga.open(team.path("policy"));
  await olga.press("Start with these three rules");
  await olga.press("Review and save");
  await expect(olga.rows("Who loses")).toContainText([new RegExp(`tracker__purge${email}askdeny`)]);
  expect(await api.get("policy")).toMatchObject({ version: 0 });
  await check(olga, "Interns never delete");
  await olga.confirm("Save policy");
  expect(await listedBy(agent)).toEqual(["tracker__close_issue", "tracker__list_issues"]);

  await olga.press("Add rule");
  await olga.field("Permission").selectOption("allow");
  await olga.field("Field").selectOption("name");
  await olga.press("Apply");
  await expect(olga.field("Matches")).toHaveAccessibleDescription(/must not be empty/i);
  await olga.fill({ Matches: "{close,open}_*, purge" });
  await olga.confirm("Apply");
  await expect(olga.rows("Rules")).toContainText([
    "1 tool",
    "always overridden",
    "always overridden",
    "2 tools",
  ]);
  await olga.press("Move rule 4 up");
  await expect(olga.button("Move rule 3 up")).toBeFocused();
  await expect(olga.rows("Rules").last()).toContainText(/Interns never delete.*1 tool/);
  await check(olga, "1 tool loosened");
  await olga.press("Review and save");
  await expect(olga.rows("Who gains")).toContainText([/tracker__close_issue.*askallow/]);
  await olga.confirm("Save policy");
  expect((await api.get("policy")).rules[2]).toEqual({
    match: { name: ["{close,open}_*", "purge"] },
    permission: "allow",
  });

  await olga.page.getByRole("tab", { name: "History" }).click();
  await expect(olga.main.locator("ins")).toContainText(["{close,open}_*"]);
  await olga.page.getByRole("button", { name: /^Version 1/ }).click();
  await olga.press("Restore");
  await expect(olga.rows("Who loses")).toContainText([/tracker__close_issue.*allowask/]);
  await olga.confirm("Save policy");
  const [third, , first] = await api.items("policy/versions");
  expect(third).toMatchObject({ version: 3, rules: first.rules });

  await olga.page.getByRole("tab", { name: "Rules" }).click();
  await olga.press("Remove rule 1");
  await olga.press("Review and save");
  await olga.confirm("Save policy");
  await olga.press("Change strategies");
  await olga.field("Strategies").selectOption("method");
  await expect(olga.rows("Who loses")).toContainText([/tracker__list_issues.*allowask/]);
  await olga.confirm("Save strategies");
  expect(await api.get("policy")).toMatchObject({ strategies: ["method"] });
  await agent.close();

  await test.step("a link leads to a version behind the newest dozen, or says that it is not kept", async () => {
    for (let later = 0; later < 12; later++) {
      await api.put("policy", { rules: [{ match: { name: `tool_${later}` }, permission: "deny" }] });
    }
    await olga.open(team.path("policy?tab=history&version=2"));
    await expect(olga.page.getByRole("heading", { level: 2 })).toHaveText("Version 2");
    await olga.open(team.path("policy?tab=history&version=99"));
    await expect(olga.main).toContainText("Version 99 is not among those that are kept.");
  });
});

test("no edit is lost: to an error, the other editor, a reload or somebody else's save", async ({ team }) => {
  const { browser: olga, api } = team.admin;
  const odd = { match: { group: ["Sales, EMEA"], readOnly: false }, permission: "ask", approver: "member" };
  await api.put("policy", { rules: [odd] });
  const unsaved = olga.page.getByRole("region", { name: "Unsaved changes" });
  const yaml = olga.field("Rules as YAML");

  await olga.open(team.path("policy"));
  await olga.press("Edit rule 1");
  await olga.confirm("Apply");
  await expect(olga.rows("Rules")).toContainText(["matches nothing"]);
  await expect(unsaved).toBeHidden();

  await choose(olga, "YAML");
  const typed = `${await yaml.inputValue()}# Mine\n- match:\n    nmae: purge\n  permission: deny\n`;
  await yaml.fill(typed);
  await expect(yaml).toHaveAccessibleDescription("Line 9 Rule 2, match.nmae: is not a known field");
  await choose(olga, "Form");
  await expect(olga.button("Review and save")).toBeDisabled();
  await olga.page.reload();
  await expect(yaml).toHaveValue(typed);
  await check(olga, "the YAML has errors");

  await yaml.fill(typed.replace("nmae", "name"));
  await choose(olga, "Form");
  await expect(olga.rows("Rules")).toHaveCount(2);
  await olga.page.keyboard.down("ArrowRight");
  await expect(yaml).toHaveValue(/# Mine/);
  await olga.page.keyboard.up("ArrowRight");
  await expect(olga.page.getByRole("radio", { name: "YAML" })).toBeFocused();

  await olga.press("Review and save");
  const theirs = { match: { provider: "wiki" }, permission: "allow" };
  await api.put("policy", { rules: [theirs, odd] });
  await olga.press("Save policy");
  await expect(olga.dialog).toContainText("Nothing was saved");
  expect(await api.get("policy")).toMatchObject({ version: 2 });
  await olga.poll();
  await olga.press("Merge my edit into version 2");
  await olga.confirm("Save policy");
  expect((await api.get("policy")).rules).toEqual([theirs, odd, DENY_PURGE]);
  await expect(unsaved).toBeHidden();
});

test("any of 2,000 rules can be found, changed and moved", async ({ team }) => {
  const { browser: olga, api } = team.admin;
  const rules = Array.from({ length: 2000 }, (_, index) => ({
    match: { name: `tool_${index + 1}` },
    permission: "deny",
  }));
  await api.put("policy", { rules });
  await olga.open(team.path("policy?rule=1234"));
  await expect(olga.button("Edit rule 1234")).toBeInViewport();

  await olga.field("Search rules").fill("tool_1999");
  await olga.press("Edit rule 1999");
  await olga.fill({ Matches: "purge", Position: "1" });
  await olga.confirm("Apply");
  await olga.press("Review and save");
  await expect(olga.dialog.locator("ins")).toHaveCount(3);
  await olga.confirm("Save policy");
  expect((await api.get("policy")).rules).toEqual([DENY_PURGE, ...rules.toSpliced(1998, 1)]);
});

test("a managed policy, and any policy for an auditor, can only be read", async ({ team }) => {
  await team.admin.api.put("policy", { rules: [DENY_PURGE] });
  const olga = team.admin.browser;
  const { browser: ida } = await team.join("auditor");
  await olga.open("/t/home/policy");
  await expect(olga.main).toContainText("This policy is managed by the config file");
  await ida.open(team.path("approvals"));
  await expect(ida.main).toContainText("Nothing is waiting");
  await ida.page.keyboard.press("Control+k");
  await ida.dialog.getByRole("option", { name: /^Policy/ }).click();

  for (const reader of [olga, ida]) {
    await expect(reader.rows("Rules")).toHaveCount(1);
    await expect(reader.main.getByRole("button")).toHaveCount(0);
    await choose(reader, "YAML");
    await expect(reader.field("Rules as YAML")).not.toBeEditable();
  }
});

test("an admin picks an argument for a rule, and Why? judges a sample call", async ({ team }) => {
  const inputSchema = { type: "object", properties: { amount: { type: "integer" } } };
  await team.addProvider({ tools: [tool("refund", { inputSchema })] });
  const { browser: olga, api } = team.admin;
  await api.put("policy", { rules: [{ match: {}, permission: "allow" }] });
  await api.turn();

  await olga.open(team.path("policy"));
  await olga.press("Add rule");
  await olga.field("Permission").selectOption("deny");
  await olga.fill({ Matches: "tracker" });
  await olga.press("Add argument");
  await expect(olga.field("Argument")).toHaveAttribute("placeholder", "amount");
  await olga.fill({ Argument: "amount", Above: "many" });
  await olga.press("Apply");
  await expect(olga.field("Above")).toHaveAccessibleDescription(/must be a number/i);
  await olga.fill({ Above: "9007199254740993" });
  await olga.confirm("Apply");
  await olga.press("Review and save");
  await expect(olga.rows("Who loses")).toContainText([/tracker__refund.*allowdepends on arguments/]);
  await olga.confirm("Save policy");

  await olga.follow(team.path("tools"));
  await olga.press("Why? tracker__refund");
  await expect(olga.dialog.getByRole("list", { name: "Conditions" })).toContainText(
    "deny where amount is above 9007199254740993",
  );
  await olga.fill({ "Sample arguments": '{"amount": 9007199254740994}' });
  await olga.press("Judge this call");
  await expect(olga.dialog).toContainText("this call is denied");
});
