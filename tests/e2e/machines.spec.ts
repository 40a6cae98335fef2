import { Caller } from "../integration/harness/caller";
import { Scim } from "../integration/identity/scim/support";
import { expect, test } from "./support/test";

test("an admin sets up a service account and a directory", async ({ team }) => {
  await team.addProvider({ keys: { "key-of-the-bot": ["search"] } });
  const { api, browser: olga } = team.admin;
  async function mint(button: string): Promise<Caller> {
    await olga.press(button);
    await olga.fill({ "Token name": "Nightly" });
    await olga.dialog.getByRole("button", { name: "Create token" }).click();
    const token = await olga.textOf("Token");
    await olga.confirm("Done");
    return new Caller(api.server, api.tenant, { token });
  }

  await olga.open(team.path("members"));
  await olga.press("Add service account");
  await olga.fill({ Id: "release-bot" });
  await olga.confirm("Add service account");
  const bot = await mint("Create token");
  await olga.page.getByRole("tab", { name: "Connections" }).click();
  await olga.press("Connect");
  await olga.fill({ Key: "key-of-the-bot" });
  await olga.confirm("Save key");
  expect(await bot.mcp().names()).toContain("tracker__search");

  await olga.goTo("Settings");
  const scim = new Scim(await mint("Create SCIM token"));
  await scim.addGroup("eng", await scim.addUser("dee@example.test"));
  await scim.setActive(await scim.addUser("eve@example.test"), false);
  await olga.poll();
  await expect(olga.main).toContainText("2 users and 1 group");
  await olga.goTo("Members");
  await expect(olga.rows("Members").filter({ hasText: "eve@" })).toContainText(
    "deactivated by the directory",
  );
  await olga.follow(team.path("members/eve@example.test"));
  await expect(olga.main).toContainText("can use no tool");
  await expect(olga.main).not.toContainText("keys are kept");
});
