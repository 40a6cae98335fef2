import { tool } from "../fixtures/provider";
import { check } from "./support/accessibility";
import { connectAgent, listedBy } from "./support/agent";
import { expect, test } from "./support/test";
import { CLOSE, LIST, TRACKER } from "./support/tracker";

const BIG = "9007199254740993";

test("every tool has a Why?, be it listed, hidden or missing", async ({ team }) => {
  await team.addProvider(TRACKER, { trusted: true });
  await team.addProvider({ keys: {} }, { slug: "wiki", name: "Wiki" });
  const rules = [
    { match: { role: "member", destructive: true }, permission: "deny", note: "Ask Olga instead" },
  ];
  await team.admin.api.put("policy", { rules });
  const { browser: bob, email } = await team.join();
  const step = (name: string) => bob.dialog.getByRole("listitem", { name });

  await bob.open(team.path("tools"));
  await expect(bob.rows("Tools")).toContainText([/close_issue.*ask/, /list_issues.*allow/]);
  await bob.press("Why? tracker__list_issues");
  await expect(step("Result")).toContainText("calls go straight through");
  await expect(bob.dialog).toBeFocused();
  await check(bob, "read-only");
  await bob.page.getByRole("radio", { name: "Off" }).click();
  await expect(step("Rules")).toContainText("own switch says deny");
  await expect(bob.dialog).toContainText("hidden: denied");
  await bob.page.getByRole("radio", { name: "Follow the policy" }).click();
  await expect(step("Result")).toContainText("calls go straight through");
  await bob.press("Close");

  await bob.press("Why? tracker__purge");
  await expect(step("Rules")).toContainText("Ask Olga instead");
  await bob.press("Close");

  await bob.press("Missing a tool?");
  await bob.fill({ "Its name": "wiki__search" });
  await bob.press("Explain");
  await expect(step("Credential")).toContainText("none is stored");
  await bob.dialog.getByRole("link", { name: "Connect" }).click();
  await expect(bob.dialog).toContainText("Your key for Wiki");

  const olga = team.admin.browser;
  await olga.open(team.path(`members/${email}`));
  await olga.press("Why? tracker__purge");
  await expect(olga.dialog).toContainText("Ask Olga instead");
  await expect(olga.page.getByRole("radio")).toHaveCount(0);
  await olga.page.getByRole("link", { name: "Show rule 1" }).click();
  await expect(olga.rows("Rules")).toContainText(["Ask Olga instead"]);
});

test("the try-it form sends exactly what was typed, through the same decision", async ({ team }) => {
  const properties = {
    id: { type: "integer" },
    reason: { enum: ["done", "duplicate"] },
    notify: { type: "object", properties: { by: { anyOf: [{ type: "string" }, { type: "null" }] } } },
    labels: { type: "array" },
  };
  const close = { ...CLOSE, inputSchema: { type: "object", properties, required: ["id"] } };
  const tracker = await team.addProvider({ tools: [close] });
  const olga = team.admin.browser;
  const answer = olga.page.getByRole("region", { name: "Answer" });
  await olga.open(team.path("tools"));
  await olga.press("Try tracker__close_issue");
  await olga.press("Run");
  await expect(olga.field("id")).toHaveAccessibleDescription(/is required/i);

  await olga.fill({ id: BIG, by: "mail", labels: `[${BIG}]` });
  await olga.field("reason").selectOption("done");
  await olga.press("Run");
  await expect(answer).toContainText("The call is held");
  await check(olga, "waiting");
  const opening = olga.page.waitForEvent("popup");
  await olga.page.getByRole("link", { name: "Open the approval" }).click();
  const approval = await opening;
  await expect(approval.getByRole("figure", { name: "Arguments" })).toContainText(`"id": ${BIG}`);
  await approval.getByRole("button", { name: "Approve once" }).click();
  await olga.poll();
  await expect(answer).toContainText("Run it again to send it");
  await approval.close();

  await olga.press("Run");
  await expect(answer).toContainText("close_issue ran");
  expect(tracker.calls().map(({ body }) => body)).toEqual([
    expect.stringContaining(`{"id":${BIG},"reason":"done","notify":{"by":"mail"},"labels":[${BIG}]}`),
  ]);

  await team.admin.api.put("policy", { rules: [{ match: {}, permission: "allow" }] });
  await olga.page.getByRole("radio", { name: "JSON" }).click();
  await expect(olga.field("Arguments")).toHaveValue(new RegExp(`"id": ${BIG}`));
  await olga.fill({ Arguments: '{ "id": 1, "unlisted": true }' });
  await olga.page.getByRole("radio", { name: "Form" }).click();
  await expect(olga.dialog).toContainText("they stay as JSON");
  tracker.fail({ status: 503 }, { method: "tools/call" });
  await olga.press("Run");
  await expect(answer).toContainText(/The call failed.*503/);
});

test("a profile is previewed, and its token's snippet gives a client only that part", async ({ team }) => {
  await team.addProvider(TRACKER);
  const olga = team.admin.browser;
  await team.admin.api.turn();
  await olga.open(team.path("profiles"));
  await olga.press("New profile");
  await olga.fill({ Name: "Triage", Tools: "tracker__*\n!*purge\nwiki__*" });
  await expect(olga.rows("Matching tools")).toContainText(["tracker__close_issue", "tracker__list_issues"]);
  await expect(olga.dialog).toContainText("None of your tools is named like wiki__*");
  await olga.field("Send its own instructions to clients").check();
  await olga.fill({ Instructions: "Sort new issues." });
  await check(olga, "2 of your 3 tools");
  await olga.confirm("Add profile");

  await olga.page.getByRole("link", { name: "Set up a client for Triage" }).click();
  await expect(olga.field("Profile")).toHaveValue("triage");
  await olga.fill({ "Token name": "Bot" });
  await olga.press("Create token");
  await olga.page.getByRole("tab", { name: "JSON" }).click();
  await expect(olga.page.getByRole("tabpanel", { name: "JSON" })).toContainText("mcpServers");
  const { url, headers } = JSON.parse(await olga.textOf("Snippet")).mcpServers["ts-triage"];
  const agent = await connectAgent(url, headers);
  expect(await listedBy(agent)).toEqual(["tracker__close_issue", "tracker__list_issues"]);
  expect(agent.getInstructions()).toContain("Sort new issues.");

  await olga.follow(team.path("tools?profile=triage"));
  await expect(olga.rows("Hidden tools")).toContainText([/purge.*outside profile/]);
  await olga.goTo("Profiles");
  await olga.press("Delete Triage");
  await expect(olga.dialog).toContainText("1 token of");
  await olga.confirm("Delete profile");
  await expect(agent.listTools()).rejects.toThrow();
  await agent.close();
});

test("a new provider shows what trust would change, and a pinned one waits for each definition", async ({
  team,
  upstream,
}) => {
  const tracker = await upstream({ tools: [CLOSE, LIST] });
  const { browser: olga, api } = team.admin;
  await olga.open(team.path("providers?add=true"));
  await olga.press("Custom server");
  await olga.field("Authentication").selectOption("none");
  await olga.fill({ Name: "Tracker", Address: tracker.url });
  await olga.press("Add provider");
  await expect(olga.dialog.getByRole("group", { name: "Not trusted" })).toContainText(/now0 allowed 2 ask/);
  const trusted = olga.dialog.getByRole("group", { name: "Trusted", exact: true });
  await expect(trusted).toContainText("1 allowed 1 ask");
  await olga.press("Trust it");
  await expect(trusted).toContainText("now");

  await olga.page.getByRole("link", { name: "Open provider" }).click();
  await olga.press("Edit");
  await olga.field("Pin its definitions").check();
  await olga.press("Save");
  await expect(olga.dialog).toContainText("2 definitions withheld");
  await olga.confirm("Save anyway");
  await olga.press("Review all 2");
  await olga.confirm("Accept");
  await expect(olga.main).toContainText("Nothing to accept");

  tracker.setTools([{ ...CLOSE, description: "Closes every issue." }, LIST, tool("export")]);
  await olga.press("Refresh for everyone");
  await expect(olga.rows("Definitions to accept")).toContainText([/close_issue.*changed/, /export.*new/]);
  await olga.press("Review close_issue");
  await expect(olga.dialog.locator("ins")).toContainText(["Closes every issue."]);
  await olga.confirm("Accept");
  expect((await api.view()).hidden).toMatchObject([{ upstreamName: "export", reason: "definition_changed" }]);
});
