import type { Page } from "@playwright/test";
import { expect, test } from "./support/test";

/** A headless browser has no tab to put in front. */
function setVisibility(page: Page, value: DocumentVisibilityState): Promise<void> {
  return page.evaluate((state) => {
    Object.defineProperty(document, "visibilityState", { value: state, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  }, value);
}

test("an unchanged view is not sent again, and a hidden tab asks for nothing", async ({
  team,
  sharedServer,
  visit,
}) => {
  await team.addProvider({ tools: ["list_issues", "purge"] });
  // A new browser, since this one's document is tampered with.
  const bob = await visit(sharedServer);
  const { page } = bob;
  await bob.takeSession((await team.join()).email);
  await bob.open(team.path("tools"));
  await bob.seesTools(["tracker__list_issues", "tracker__purge"]);
  await page.waitForResponse((response) => response.url().endsWith("/view") && response.status() === 304);

  await setVisibility(page, "hidden");
  // The browser reports requests in order, so this one comes after all that were made before it.
  const marker = async () => {
    await Promise.all([page.waitForRequest("**/healthz"), page.evaluate(() => void fetch("/healthz"))]);
  };
  await marker();
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url()));
  await team.admin.api.put("policy", { rules: [{ match: { name: "purge" }, permission: "deny" }] });
  await bob.poll();
  await marker();
  expect(asked.filter((url) => url.includes("/api/"))).toEqual([]);

  await setVisibility(page, "visible");
  await bob.seesTools(["tracker__list_issues"]);
  await expect(bob.button("Lost: tracker__purge")).toBeVisible();
});
