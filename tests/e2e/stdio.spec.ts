import { HAS_SANDBOX, STDIO_SERVER } from "../fixtures/stdio-provider";
import { violationsIn } from "./support/accessibility";
import { expect, test } from "./support/test";

test("an operator adds a program and reads its output, which another admin can neither do nor see", async ({
  team,
}) => {
  const olga = team.admin.browser;
  const behaviour = JSON.stringify({ stderr: ["Signed in with $KEY <b>at once</b>\n"] });
  await olga.open(team.path("providers?add=true"));
  await olga.press("Custom server");
  await olga.field("Kind").selectOption("program");
  await olga.field("Authentication").selectOption("per-user");
  await expect(olga.field("Run it in a sandbox")).toBeChecked();
  await olga.field("Run it in a sandbox").setChecked(HAS_SANDBOX);
  await olga.press("Add variable");
  await olga.fill({
    Name: "Local",
    Command: process.execPath,
    Arguments: `${STDIO_SERVER}\n${behaviour}\n`,
    "Working folder": "relative",
    Variable: "MODE",
    Value: "test",
    "Set in variable": "KEY",
  });
  await olga.press("Add provider");
  await expect(olga.field("Working folder")).toHaveAccessibleDescription(/must be an absolute path/i);
  expect(await violationsIn(olga.page, { include: "[role=dialog]" })).toEqual([]);
  await olga.fill({ "Working folder": "" });
  await olga.press("Add provider");
  await expect(olga.dialog).toContainText("process on this server");
  await olga.fill({ key: "the-key-of-olga" });
  await olga.press("Save key");
  await expect(olga.dialog).toContainText(/Local gave \d+ tools/);

  await olga.open(team.path("providers/local"));
  const processes = olga.page.getByRole("region", { name: "Processes" });
  await expect(processes).toContainText("Signed in with [redacted] <b>at once</b>");
  await expect(olga.page.getByText("MCP 2025-06-18 over stdio")).toBeVisible();
  expect(await violationsIn(olga.page)).toEqual([]);
  await olga.press("Edit");
  await olga.fill({ Name: "Renamed" });
  await olga.field("Run it in a sandbox").uncheck();
  await olga.confirm("Save");
  await expect(olga.page.getByText("It has all the rights of the server's user")).toBeVisible();
  await olga.pollUntil(() => expect(processes).toContainText("was stopped", { timeout: 1000 }));
  expect(await team.admin.api.get("providers/local")).toMatchObject({
    connections: 1,
    env: { MODE: "test" },
  });

  const { browser: ada } = await team.join("admin");
  await ada.open(team.path("providers/local"));
  await expect(ada.page.getByText("only operators can change it")).toBeVisible();
  await expect(ada.page.getByRole("main")).not.toContainText(/Processes|Edit|stdio-server/);
  await ada.follow(team.path("providers?add=true"));
  await ada.press("Custom server");
  await expect(ada.field("Address")).toBeVisible();
  await expect(ada.field("Kind").getByRole("option")).toHaveText([/at an address/, /OpenAPI/]);
});

test("an operator shares a program, whose one process is shown as everybody's", async ({ team }) => {
  const { browser: olga, api } = team.admin;
  await api.post("providers", {
    slug: "local",
    command: process.execPath,
    args: [STDIO_SERVER],
    sandbox: HAS_SANDBOX,
  });
  await olga.open(team.path("providers/local"));
  await olga.press("Edit");
  await olga.field("Run one process for all members").check();
  await olga.confirm("Save");
  await expect(olga.page.getByText("Once for all members")).toBeVisible();

  await api.turn();
  await olga.open(team.path("providers/local"));

  await expect(olga.page.getByRole("region", { name: "Processes" })).toContainText("All members");
  expect(await api.get("providers/local")).toMatchObject({ shared: true, relay: null });
});
