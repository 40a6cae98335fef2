import type { Page, Request } from "@playwright/test";
import { expect, test } from "./support/test";

/** A headless browser has no tab to put in front. */
function setVisibility(page: Page, value: DocumentVisibilityState): Promise<void> {
  return page.evaluate((state) => {
    Object.defineProperty(document, "visibilityState", { value: state, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  }, value);
}

// The browser serves later tests too, also after a failure.
test.afterEach(({ team }) => setVisibility(team.admin.browser.page, "visible"));

test("an unchanged view is not sent again, and a hidden tab asks for nothing", async ({ team }) => {
  await team.addProvider({ tools: ["list_issues", "purge"] });
  const olga = team.admin.browser;
  const { page } = olga;
  await olga.open(team.path("tools"));
  await olga.seesTools(["tracker__list_issues", "tracker__purge"]);
  const unchanged = page.waitForResponse(
    (response) => response.url().endsWith("/view") && response.status() === 304,
  );
  await olga.poll();
  await unchanged;

  await setVisibility(page, "hidden");
  // The browser reports requests in order, so this one comes after all that were made before it.
  const marker = async () => {
    await Promise.all([page.waitForRequest("**/healthz"), page.evaluate(() => void fetch("/healthz"))]);
  };
  await marker();
  const asked: string[] = [];
  const note = (request: Request) => asked.push(request.url());
  page.on("request", note);
  await team.admin.api.put("policy", { rules: [{ match: { name: "purge" }, permission: "deny" }] });
  await olga.poll();
  await marker();
  page.off("request", note);
  expect(asked.filter((url) => url.includes("/api/"))).toEqual([]);

  await setVisibility(page, "visible");
  await olga.seesTools(["tracker__list_issues"]);
  await expect(olga.button("Lost: tracker__purge")).toBeVisible();
});
