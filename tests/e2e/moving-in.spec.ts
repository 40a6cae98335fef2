import { readFile } from "node:fs/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { tool } from "../fixtures/provider";
import { check } from "./support/accessibility";
import { expect, test } from "./support/test";
import type { Visitor } from "./support/visitor";

const TOOLS = ["get_issue", "delete_issue"];
const SETTINGS = { permissions: { allow: ["mcp__Linear__get_issue"], deny: ["mcp__Linear__delete_issue"] } };

function hostWith(...ids: string[]): object {
  const server = { url: "https://host.test/mcp", tools: TOOLS.map((name) => ({ name })) };
  return { mcpServers: Object.fromEntries(ids.map((id) => [id, server])) };
}

async function upload({ page }: Visitor, field: string, content: object): Promise<void> {
  const choosing = page.waitForEvent("filechooser");
  await page.getByRole("group", { name: field }).getByRole("button", { name: "Choose a file" }).click();
  // As Windows PowerShell saves it.
  const buffer = Buffer.from(`\ufeff${JSON.stringify(content)}\r\n`, "utf16le");
  await (await choosing).setFiles({ name: "saved.json", mimeType: "application/json", buffer });
}

async function downloaded(visitor: Visitor): Promise<unknown> {
  const downloading = visitor.page.waitForEvent("download");
  await visitor.press("Download");
  return JSON.parse(await readFile(await (await downloading).path(), "utf8")).permissions;
}

test("uploaded rules follow a rotation, and an unenforced deny reaches the admin until it is pinned", async ({
  team,
}) => {
  const { browser: bob, email } = await team.join();
  const olga = team.admin.browser;

  await bob.open(team.path("projections"));
  await bob.press("New projection");
  await bob.fill({ Name: "Web app" });
  await bob.page.getByRole("textbox", { name: "Committed rules" }).fill('{"permissions":\n[');
  await bob.press("Project");
  await expect(bob.dialog.getByRole("alert")).toContainText("line 2");
  await upload(bob, "Committed rules", SETTINGS);
  await bob.field("Inventory").selectOption("file");
  await upload(bob, "Host's config", hostWith("7f3a"));
  await bob.confirm("Project");
  await expect(bob.rows("Labels")).toContainText(/aligned.*2 of 2 on 7f3a/);

  await bob.press("Edit");
  await upload(bob, "Host's config", hostWith("91bc", "d204"));
  await bob.confirm("Save");
  await expect(bob.rows("Labels")).toContainText("ambiguous");
  await expect(bob.main.getByRole("alert")).toContainText(/1 unenforced deny.*mcp__Linear__delete_issue/);
  await check(bob, "Keep it in sync");

  await olga.open(`/t/${team.slug}`);
  await check(olga, `1 unenforced deny in Web app, for ${email}`);

  await bob.field("Pin Linear").selectOption("d204");
  await expect(bob.main.getByRole("alert")).toBeHidden();
  expect(await bob.textOf("Command")).toContain("--pin Linear=d204");
  expect(await downloaded(bob)).toEqual({
    allow: ["mcp__d204__get_issue"],
    ask: [],
    deny: ["mcp__d204__delete_issue"],
  });
  await olga.open(`/t/${team.slug}`);
  await expect(olga.main).toContainText("Nothing needs attention");
  await bob.open(`/t/${team.slug}`);
  await bob.seesPage("My tools");
});

test("an imported config works at once, and old rules follow it behind Toolscope", async ({
  team,
  upstream,
}) => {
  const reads = tool("get_issue", { annotations: { readOnlyHint: true } });
  const tracker = await upstream({ keys: { "key-of-olga": [reads, "delete_issue"] } });
  const olga = team.admin.browser;
  const mcpServers = {
    Linear: { url: tracker.url, headers: { Authorization: "Bearer key-of-olga", "X-Toolsets": "issues" } },
    wiki: { url: `${tracker.url}/wiki`, headers: { Authorization: "Bearer revoked-key" } },
    calendar: { url: `${tracker.url}/calendar?team=blue` },
    notes: { url: `${tracker.url}/notes` },
  };

  await olga.open(team.path("import"));
  await expect(olga.button("Preview")).toBeEnabled();
  const dataTransfer = await olga.page.evaluateHandle((text) => {
    const dropped = new DataTransfer();
    dropped.items.add(new File([text], "mcp.json"));
    return dropped;
  }, JSON.stringify({ mcpServers }));
  await olga.page.getByRole("group", { name: "Client config" }).dispatchEvent("drop", { dataTransfer });
  await olga.press("Preview");
  await expect(olga.provider("Linear")).toContainText(/Authorization.*in your own connection/);
  await expect(olga.main).not.toContainText("key-of-olga");
  await expect(olga.provider("calendar")).toContainText(/skipped.*team=\*\*\*/);
  await olga.field("Share team with every member").click();
  await expect(olga.provider("calendar")).toContainText("new provider");
  await olga.provider("notes").getByLabel("Import it").uncheck();
  await olga.provider("Linear").getByLabel("Trust what it says").check();
  await check(olga, "What would be imported");
  expect(tracker.requests).toEqual([]);

  await olga.press("Confirm import");
  await expect(olga.main).toContainText("Made 3 providers, 2 connections and a token.");
  await expect(olga.provider("wiki")).toContainText("rejected");
  await expect(olga.rows("Trust")).toContainText(/0 allowed, 2 ask.*1 allowed, 1 ask.*now/);
  await check(olga, "Replacement config");
  await olga.press("Let members sign in with OAuth");
  await expect(olga.provider("calendar")).toContainText("not connected");
  const { url, headers } = JSON.parse(await olga.textOf("Replacement config")).mcpServers.toolscope;
  const client = new Client({ name: "moved", version: "1.0.0" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  expect(await client.callTool({ name: "linear__get_issue" })).toMatchObject({
    content: [{ text: "get_issue ran" }],
  });
  expect(await client.callTool({ name: "linear__delete_issue" })).toMatchObject({ isError: true });
  await client.close();

  await olga.goTo("Overview");
  await expect(olga.main).toContainText(`wiki rejects the credential of ${team.admin.email}`);
  await expect(olga.page.getByRole("region", { name: "Waiting approvals" })).toContainText(
    "linear__delete_issue",
  );

  await olga.goTo("Projections");
  await olga.press("Export policy");
  expect(await downloaded(olga)).toEqual({
    allow: ["mcp__toolscope__linear__get_issue"],
    ask: ["mcp__toolscope__linear__delete_issue"],
    deny: [],
  });
  await olga.confirm("Close");
  await olga.press("New projection");
  await olga.fill({ Name: "Web app" });
  await upload(olga, "Committed rules", SETTINGS);
  await olga.confirm("Project");
  await expect(olga.rows("Rules").last()).toContainText("mcp__toolscope__linear__delete_issue");

  tracker.setKey("key-of-olga", [reads, "remove_issue"]);
  await team.admin.api.post("overlays/refresh", { provider: "linear" });
  await olga.poll();
  await expect(olga.main.getByRole("alert")).toContainText("1 unenforced deny");
});
