import { createHmac } from "node:crypto";
import { text } from "node:stream/consumers";
import { listenOnLoopback } from "../fixtures/loopback";
import { check } from "./support/accessibility";
import { agentOf, hold } from "./support/agent";
import { expect, test } from "./support/test";
import { CLOSE, LIST, TRACKER } from "./support/tracker";

const CLOSE_ISSUE = "tracker__close_issue";

test("a call is held, approved in the browser, and then goes through", async ({ team }) => {
  const tracker = await team.addProvider(TRACKER, { trusted: true });
  const olga = team.admin.browser;
  const agent = await agentOf(team, team.admin);
  const args = { id: 7, comment: "<b data-from-agent>done</b>\u202e" };
  const inbox = olga.page.getByRole("navigation").getByRole("link", { name: "Approvals" });
  await olga.open(team.path("approvals"));
  await expect(olga.main).toContainText("Nothing is waiting");

  const link = await hold(agent, CLOSE_ISSUE, args);
  await olga.poll();
  await expect(olga.rows("Waiting calls")).toContainText([CLOSE_ISSUE]);
  await expect(inbox).toHaveAccessibleDescription("1 waiting for you");
  await check(olga, "Review");

  await olga.follow(link);
  await olga.seesPage(CLOSE_ISSUE);
  const shown = await olga.textOf("Arguments");
  expect(JSON.parse(shown)).toEqual(args);
  expect(shown).toContain("\\u202e");
  await expect(olga.page.locator("[data-from-agent]")).toHaveCount(0);
  await check(olga, "Approve once");
  expect(tracker.calls()).toEqual([]);

  await olga.press("Approve once");
  await expect(olga.main).toContainText("Tell the agent to carry on");
  expect(await agent.callTool({ name: CLOSE_ISSUE, arguments: args })).toMatchObject({
    content: [{ text: "close_issue ran" }],
  });
  expect(tracker.calls().map(({ params }) => params?.arguments)).toEqual([args]);

  const long = { id: 7, comment: "漢é😀x".repeat(10_000) };
  await olga.open(await hold(agent, CLOSE_ISSUE, long));
  const code = olga.page.getByRole("figure", { name: "Arguments" }).locator("code");
  expect(JSON.parse((await code.textContent()) ?? "")).toEqual(long);
  // What is out of view is not laid out, which is all that `innerText` has.
  expect((await code.innerText()).length).toBeLessThan(long.comment.length);
  await olga.press("Reject");
  await expect(olga.main).toContainText("The call was not sent");
  await expect(inbox).toHaveAccessibleDescription("");
  expect(await agent.callTool({ name: CLOSE_ISSUE, arguments: long })).toMatchObject({ isError: true });
  expect(tracker.calls()).toHaveLength(1);

  await olga.follow(team.path("audit?action=approval.decide"));
  await expect(olga.rows("Audit records")).toContainText(["rejected for", "approved once for"]);
  await olga.rows("Audit records").last().getByRole("button").click();
  await olga.page.getByRole("link", { name: "Open the approval" }).click();
  await expect(olga.main).toContainText("approved and used");
  await agent.close();
});

test("another admin's grant lasts until the tool changes, and the pages show how it did", async ({
  team,
}) => {
  const tracker = await team.addProvider(TRACKER, { trusted: true });
  await team.admin.api.put("policy", {
    rules: [{ match: { readOnly: false }, permission: "ask", approver: "admin" }],
  });
  const member = await team.join();
  const [olga, bob] = [team.admin.browser, member.browser];
  const agent = await agentOf(team, member);

  const link = await hold(agent, CLOSE_ISSUE);
  await bob.open(link);
  await expect(bob.main).toContainText("you cannot approve your own call");
  await expect(bob.button("Approve once")).toHaveCount(0);
  await olga.open(link);
  await olga.press("Always allow");
  await expect(olga.main).toContainText("Always allowed by");
  expect((await agent.callTool({ name: CLOSE_ISSUE, arguments: { id: 8 } })).isError).toBeFalsy();

  tracker.setTools([{ ...CLOSE, description: "Closes an issue and mails it out." }, LIST]);
  await team.admin.api.post("overlays/refresh");
  await olga.open(await hold(agent, CLOSE_ISSUE, { id: 9 }));
  await expect(olga.main.locator("ins")).toContainText(["and mails it out"]);

  await bob.goTo("Grants");
  await expect(bob.rows("Grants")).toContainText([/close_issue.*void/]);
  await bob.press("See what changed");
  await expect(bob.dialog.locator("del")).toContainText(["Closes an issue."]);
  await check(bob, "and mails it out");
  await bob.press("Close");
  await bob.press(`Revoke the grant for ${CLOSE_ISSUE}`);
  await bob.confirm("Revoke");
  await expect(bob.main).toContainText("No standing grants");
  await agent.close();
});

test("the webhook's secret is shown once, and signs its deliveries", async ({ team }) => {
  const deliveries: { headers: Record<string, unknown>; body: string }[] = [];
  let status = 204;
  const receiver = await listenOnLoopback(async (request, response) => {
    deliveries.push({ headers: request.headers, body: await text(request) });
    response.writeHead(status).end();
  });
  const olga = team.admin.browser;
  const section = olga.page.getByRole("region", { name: "Webhook" });
  await olga.open(team.path("settings"));
  await olga.press("Set a webhook");
  await olga.fill({ Address: `${receiver.origin}/hooks/private-path` });
  await olga.press("Set webhook");
  const secret = await olga.textOf("Signing secret");
  await olga.confirm("Done");

  await olga.press("Send a test");
  await expect(section).toContainText("delivered");
  const { headers, body } = deliveries[0]!;
  const signature = createHmac("sha256", Buffer.from(secret.replace("whsec_", ""), "base64"))
    .update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`)
    .digest("base64");
  expect(headers["webhook-signature"]).toBe(`v1,${signature}`);
  expect(await olga.page.content()).not.toContain(secret);
  expect(await olga.page.content()).not.toContain("private-path");

  status = 500;
  await olga.press("Send a test");
  await expect(section).toContainText(/failed.*500/);
  await olga.press("Remove");
  await olga.confirm("Remove webhook");
  await expect(section).toContainText("No webhook");
  await receiver.close();
});
