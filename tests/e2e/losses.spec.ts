import { startOAuthProvider } from "../fixtures/oauth-provider";
import { check } from "./support/accessibility";
import { expect, test } from "./support/test";

test("a save that takes something away asks first, and Back keeps the form", async ({ team }) => {
  const bob = await team.join();
  const agent = await bob.api.mint();
  const olga = team.admin.browser;
  await olga.open(team.path(`members/${bob.email}`));

  await olga.press("Edit");
  await olga.field("Role").selectOption("auditor");
  await olga.press("Save");
  await check(olga, `1 token of ${bob.email}`);
  await olga.press("Back");
  await expect(olga.field("Role")).toHaveValue("auditor");
  expect(await agent.status("GET", "members/me/view")).toBe(200);

  await olga.press("Save");
  await olga.confirm("Save anyway");
  await expect.poll(() => agent.status("GET", "members/me/view")).toBe(401);
});

test("an import's one-time config outlives Connect, and a visit to another page", async ({ team }) => {
  const wiki = await startOAuthProvider();
  const olga = team.admin.browser;
  await olga.open(team.path("import"));
  const config = JSON.stringify({ mcpServers: { wiki: { url: wiki.url, oauth: {} }, empty: { url: "" } } });
  await olga.page.getByRole("textbox", { name: "Client config" }).fill(config);
  await olga.press("Preview");
  await olga.press("Confirm import");
  await expect(olga.main).toContainText("leave in your client: empty.");

  const opening = olga.page.context().waitForEvent("page");
  await olga.press("Connect");

  await expect((await opening).getByRole("button", { name: "Continue to wiki" })).toBeVisible();
  await (await opening).close();
  const replacement = await olga.textOf("Replacement config");
  expect(replacement).toContain("tsk_");

  await olga.page.getByRole("link", { name: "See my tools" }).click();
  await olga.seesPage("My tools");
  await olga.goTo("Import");
  await olga.press("Import another");
  await olga.confirm("Cancel");
  expect(await olga.textOf("Replacement config")).toBe(replacement);

  await olga.press("Import another");
  await olga.confirm("Go on anyway");
  await expect(olga.button("Preview")).toBeVisible();
  await wiki.close();
});
