import { readdirSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, test } from "./support/test";

const PAGES = readdirSync(join(import.meta.dirname, "../../app/(signed-in)"), { recursive: true })
  .map(String)
  .filter((file) => file.endsWith("page.tsx"))
  .map((file) => `/${dirname(file).replaceAll(sep, "/")}`);
const WITH_DIALOGS = ["/t/[tenant]/providers?add=true"];

// Other tests reach most pages without a load. Here the server renders each one, and the browser must take it over
// without an error. That is done before any data is read, so the API is left unasked and the items need not exist.
test("every signed-in page can be loaded by its address", async ({ team, sharedServer, visit }) => {
  const olga = await visit(sharedServer);
  await olga.takeSession(team.admin.email);
  await olga.page.addInitScript(() => {
    const hydrated = new Promise<void>((resolve) => (window.fetch = () => new Promise(() => resolve())));
    Object.assign(window, { hydrated });
  });
  expect(PAGES).toContain("/t/[tenant]/tools");
  for (const page of [...PAGES, ...WITH_DIALOGS]) {
    await test.step(page, async () => {
      await olga.load(page.replace("[tenant]", team.slug).replace(/\[\w+\]/, "unknown"));
      await olga.page.evaluate("hydrated");
    });
  }
});

test("nothing that was read outlives the signed-in pages", async ({ team }) => {
  const { browser: olga, email } = team.admin;
  await olga.open(team.path("members"));
  await expect(olga.rows("Members")).toContainText([email]);

  await olga.leave();
  await olga.page.route("**/api/v1/tenants/*/members?*", () => undefined);
  await olga.open(team.path("members"));
  await olga.seesPage("Members");
  expect(await olga.main.innerText()).not.toContain(email);
});
