import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Locator } from "@playwright/test";
import { listenOnLoopback } from "../fixtures/loopback";
import { check } from "./support/accessibility";
import { agentOf, connectAgent, hold, listedBy } from "./support/agent";
import { PHONE } from "./support/screen";
import { expect, test } from "./support/test";
import { PASSWORD, type Visitor } from "./support/visitor";

const ADA = { key: "upstream-key-of-ada", tools: ["close_issue", "list_issues", "purge"] };
const BOB = { email: "bob@story.test", key: "upstream-key-of-bob", tools: ["list_issues", "watch_issue"] };
const TRACKER = "Issue tracker";
const SETUP_LINK = /http\S+\/setup#\S+/;

interface JsonSnippet {
  mcpServers: { toolscope: { url: string; headers: Record<string, string> } };
}

function joined(tools: string[]): string[] {
  return tools.map((name) => `issue-tracker__${name}`);
}

async function giveKey(visitor: Visitor, key: string, outcome: string): Promise<void> {
  await visitor.fill({ Key: key });
  await visitor.press("Save key");
  await expect(visitor.dialog).toContainText(outcome);
}

/** Creates a token, and hands the snippet on the page to the official client. */
async function connectClient(visitor: Visitor): Promise<Client> {
  await visitor.goTo("Set up a client");
  await visitor.fill({ "Token name": "Laptop" });
  await visitor.press("Create token");
  await visitor.page.getByRole("tab", { name: "JSON" }).click();
  await expect(visitor.page.getByRole("tabpanel", { name: "JSON" })).toContainText("mcpServers");
  const section = visitor.page.getByRole("region", { name: "Use the token Laptop" });
  await expect(section.getByText("waiting", { exact: true })).toBeVisible();

  const { url, headers } = (JSON.parse(await visitor.textOf("Snippet")) as JsonSnippet).mcpServers.toolscope;
  const client = await connectAgent(url, headers);
  await visitor.poll();
  await expect(section.getByText("connected", { exact: true })).toBeVisible();
  return client;
}

async function expectRejection(visitor: Visitor, entry: Locator): Promise<void> {
  await expect(entry.getByText("rejected", { exact: true })).toBeVisible();
  await expect(entry).toContainText("401");
  await expect(entry).not.toContainText(BOB.key);
  const countdown = entry.getByRole("timer");
  await expect(countdown).toHaveText(/^in \d+:\d\d$/);
  const first = await countdown.innerText();
  await visitor.pollUntil(() => expect(countdown).not.toHaveText(first, { timeout: 1000 }));
}

test("Newcomer: a checklist leads from an empty tenant to its first successful call", async ({
  ownServer,
  visit,
  upstream,
}) => {
  const server = await ownServer();
  const tracker = await upstream({ keys: { [ADA.key]: ADA.tools } });
  const ada = await visit(server);
  const step = ada.page.locator("[aria-current=step]");

  await test.step("the first visitor follows the printed link and names a tenant", async () => {
    await ada.load("/");
    await expect(ada.main).toContainText("Follow the setup link");
    await expect.poll(() => server.printed()).toMatch(SETUP_LINK);
    await ada.load(SETUP_LINK.exec(server.printed())![0]);
    await check(ada, "Tenant name");
    await ada.fill({ Email: "ada@acme.test", Password: PASSWORD, "Tenant name": "Acme Inc." });
    await expect(ada.field("Slug")).toHaveValue("acme-inc");
    await ada.fill({ Slug: "acme" });
    await ada.press("Create account");
    await expect(step).toContainText("Add a provider");
  });

  await test.step("what is wrong with an address is named before it is saved", async () => {
    const closed = await listenOnLoopback(() => undefined);
    await closed.close();
    await step.getByRole("link").click();
    // With no registry to make room for, every popular server is listed.
    await expect(ada.dialog.getByRole("button", { name: /^Slack/ })).toBeVisible();
    await expect(ada.dialog).not.toContainText(/Registry|Show all/);
    await ada.press("Custom server");
    await ada.fill({ Name: TRACKER, Address: `${closed.origin}/mcp` });
    await ada.field("Address").press("Enter");
    await expect(ada.dialog).toContainText("The connection was refused");
    await expect(ada.button("Add anyway")).toBeEnabled();

    tracker.fail({ status: 404 }, { path: "/" });
    await ada.fill({ Address: new URL(tracker.url).origin });
    await ada.field("Address").blur();
    await expect(ada.dialog).toContainText("Nothing is at this path");
    await ada.press("Use that address");
    await expect(ada.dialog).toContainText("It needs a key");
  });

  await test.step("she adds the provider and is led on to her own key", async () => {
    await ada.press("Add provider");
    await expect(ada.dialog).toContainText(`sent only to ${new URL(tracker.url).origin}`);
    await giveKey(ada, ADA.key, "gave 3 tools");
    await ada.confirm("Done");
    await ada.goTo("My tools");
    await expect(step).toContainText("Set up a client");
  });

  await test.step("her first call is held, and the list ends when it has run", async () => {
    const client = await connectClient(ada);
    const approval = (await hold(client, "issue-tracker__list_issues")).split("/").at(-1)!;
    await ada.goTo("My tools");
    await expect(step).toContainText("A call is waiting");

    await (await ada.api("acme")).post(`approvals/${approval}`, { decision: "once" });
    await client.callTool({ name: "issue-tracker__list_issues" });
    await ada.poll();
    await expect(ada.main).toContainText("The first call worked");
    await expect(step).toBeHidden();
    await client.close();
  });
});

test("a provider whose address fails the test can be added all the same", async ({ team, upstream }) => {
  const down = await upstream({ tools: [] });
  down.fail({ status: 503 });
  const olga = team.admin.browser;
  await olga.open(team.path("providers?add=true"));
  await olga.press("Custom server");
  await olga.fill({ Name: "Billing", Address: down.url });
  await olga.press("Add provider");
  await expect(olga.dialog).toContainText("HTTP 503");
  expect((await team.admin.api.get("providers")).items).toEqual([]);

  await olga.press("Add anyway");
  await expect(olga.dialog).toContainText("sent only to");
});

test("Member: the first screen says what their agent can use and what to fix", async ({
  team,
  visit,
  sharedServer,
}) => {
  const keys = { [ADA.key]: ADA.tools, [BOB.key]: BOB.tools };
  const tracker = await team.addProvider({ keys }, { slug: "issue-tracker", name: TRACKER });
  await team.admin.api.connect(ADA.key, { provider: "issue-tracker" });
  // Without a rule, each of the calls below would be held for approval.
  await team.admin.api.put("policy", { rules: [{ match: {}, permission: "allow" }] });
  const ada = team.admin.browser;
  const bob = await visit(sharedServer);

  await test.step("a member joins by the admin's link and connects his own key", async () => {
    await ada.open(team.path("members"));
    await ada.press("Invite");
    await ada.fill({ Email: BOB.email });
    await ada.press("Create link");
    await bob.load(await ada.textOf("Invitation link"));
    await ada.confirm("Done");

    await bob.fill({ Password: PASSWORD });
    await bob.press("Join");
    await expect(bob.provider(TRACKER)).toContainText("not connected");
    await expect(bob.button("Connect")).toBeInViewport();
    await bob.press("Connect");
    await giveKey(bob, "a mistyped key", "rejected");
    await bob.press("Use another key");
    await giveKey(bob, BOB.key, "gave 2 tools");
    await bob.confirm("Done");
    await bob.seesTools(joined(BOB.tools));
    await expect(bob.rows("Tools").last()).toBeInViewport();
    await expect(bob.rows("Tools").last()).toContainText(/allow.*~\d+ tokens/);
  });

  const adaClient = await agentOf(team, team.admin);
  const bobClient = await agentOf(team, { api: await bob.api(team.slug) });

  await test.step("each lists and calls only what their own key gives", async () => {
    expect(await listedBy(adaClient)).toEqual(joined(ADA.tools));
    expect(await listedBy(bobClient)).toEqual(joined(BOB.tools));
    expect(await adaClient.callTool({ name: "issue-tracker__purge" })).toMatchObject({
      content: [{ text: "purge ran" }],
    });
    await bobClient.callTool({ name: "issue-tracker__watch_issue" });
    await expect(bobClient.callTool({ name: "issue-tracker__purge" })).rejects.toMatchObject({
      code: -32602,
    });
    expect(tracker.calls().map(({ key, params }) => [key, params?.name as string])).toEqual([
      [ADA.key, "purge"],
      [BOB.key, "watch_issue"],
    ]);
  });

  await test.step("his key is revoked upstream: he and the admin see why, without a reload", async () => {
    await expect(bob.provider(TRACKER)).toContainText("working");
    await ada.goTo("Failures");
    await expect(ada.main).toContainText("No failures");

    tracker.revokeKey(BOB.key);
    expect(await bobClient.callTool({ name: "issue-tracker__list_issues" })).toMatchObject({ isError: true });

    await bob.poll();
    await expectRejection(bob, bob.provider(TRACKER));
    await ada.poll();
    await expect(ada.rows("Failures")).toHaveCount(1);
    await expectRejection(ada, ada.rows("Failures"));
    await ada.rows("Failures").getByRole("link", { name: BOB.email }).click();
    await expectRejection(ada, ada.provider(TRACKER));
  });

  await test.step("the other member notices nothing", async () => {
    await ada.goTo("My tools");
    await expect(ada.provider(TRACKER)).toContainText("working");
    await ada.seesTools(joined(ADA.tools));
    await expect(ada.page.getByRole("heading", { name: "Needs attention" })).toBeHidden();
    expect(await listedBy(adaClient)).toEqual(joined(ADA.tools));
    expect((await adaClient.callTool({ name: "issue-tracker__list_issues" })).isError).toBeFalsy();
  });

  await test.step("a new key mends it, one press away on a phone too", async () => {
    await bob.page.setViewportSize(PHONE);
    await expect(bob.button("Replace key")).toBeInViewport();
    tracker.setKey("a-new-key-for-bob", BOB.tools);
    await bob.press("Replace key");
    await giveKey(bob, "a-new-key-for-bob", "gave 2 tools");
    expect(await listedBy(bobClient)).toEqual(joined(BOB.tools));
  });

  await Promise.all([adaClient.close(), bobClient.close()]);
});
