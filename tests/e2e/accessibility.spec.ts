import { THEME_COOKIE } from "../../components/shell/theme";
import { tool } from "../fixtures/provider";
import { check } from "./support/accessibility";
import { PHONE } from "./support/screen";
import type { Team } from "./support/team";
import { expect, test } from "./support/test";

/** Providers in good, bad and middling states, so that every colour is on the pages. */
async function populate(team: Team): Promise<void> {
  const tools = [
    tool("list", { annotations: { readOnlyHint: true } }),
    tool("purge", { annotations: { destructiveHint: true } }),
  ];
  const { api } = team.admin;
  await team.addProvider({ keys: { key: tools } }, { trusted: true, tools: [{ name: "archive" }] });
  await team.addProvider({ keys: {} }, { slug: "billing", name: "Billing" });
  await team.addProvider({ keys: {} }, { slug: "calendar", name: "Calendar" });
  const wiki = await team.addProvider({ tools }, { slug: "wiki", name: "Wiki" });
  await api.connect("key");
  await api.connect("revoked", { provider: "billing" });
  await api.turn();
  wiki.fail({ status: 404 });
  await api.post("overlays/refresh");
  await api.post("invitations", { email: "cy@acme.test", groups: ["eng"] });
  await api.mint({ name: "Laptop" });
}

test("the signed-in pages, the dialogs and a new token are accessible in both themes, and fit a phone", async ({
  team,
}) => {
  await populate(team);
  const olga = team.admin.browser;
  const pages = {
    [`/t/${team.slug}`]: "Get to your first call",
    [team.path("grants")]: "Grants",
    [team.path("tools")]: "Hidden tools",
    [team.path("connections")]: "Replace key",
    [team.path("client")]: "Revoke",
    [team.path("overlays")]: "stale",
    [team.path("failures")]: "Next try",
    [team.path("providers")]: "Billing",
    [team.path("providers/tracker")]: "Published catalog",
    [team.path("members")]: "Open invitations",
    [team.path(`members/${team.admin.email}`)]: "Hidden tools",
    [team.path("audit")]: "provider.",
    [team.path("settings")]: "Longest tool name",
    "/operator": team.slug,
    "/account": "Change password",
    "/operator?tab=accounts": "Reset password",
    "/t/another/tools": "no longer a member",
    "/operator?tab=telemetry": "Nothing is sent to your own tools",
  };
  for (const [path, content] of Object.entries(pages)) {
    await olga.follow(path);
    await check(olga, content);
  }

  await olga.follow(team.path("tools?tool=tracker__list"));
  await check(olga, "inputSchema");
  await olga.follow(team.path("connections?provider=billing"));
  await check(olga, "Save key");

  await olga.open(team.path("providers/tracker"));
  await olga.press("Edit");
  await olga.page.getByText("Headers, limits and declared tools").click();
  await check(olga, "Input schema");
  await olga.page.keyboard.press("Escape");
  await expect(olga.button("Edit")).toBeFocused();

  await olga.press("Go to…");
  await check(olga, "Calendar");
  await olga.open(team.path("client"));
  await olga.fill({ "Token name": "Desktop" });
  await olga.press("Create token");
  await check(olga, "claude mcp add");
});

test("so are the pages that need no session", async ({ team, sharedServer, visit }) => {
  const { url } = (await team.admin.api.post("invitations", { email: "cy@acme.test" })) as { url: string };
  const visitor = await visit(sharedServer);
  await visitor.load("/password-reset#unknown");
  await check(visitor, "Ask an operator");
  await visitor.open("/sign-in");
  await check(visitor, "Password");
  await visitor.open(url);
  await check(visitor, "is invited");
});

test("a phone has the menu, a chosen theme outlasts a reload, and the keyboard has short ways", async ({
  team,
}) => {
  const olga = team.admin.browser;
  const { page } = olga;
  await olga.open(team.path("tools"));
  await expect(olga.main).toContainText("Get to your first call");
  const body = page.locator("body");
  const light = await body.evaluate((element) => getComputedStyle(element).backgroundColor);
  await page.setViewportSize(PHONE);
  await olga.press("Menu");
  await olga.goTo("Members");
  await expect(page.getByRole("navigation")).toBeHidden();

  await olga.press("Menu");
  await olga.press(team.admin.email);
  await page.getByRole("menuitem", { name: "Dark theme" }).click();
  await page.reload();
  await expect(body).not.toHaveCSS("background-color", light);
  // Without the choice, this browser can serve the next test.
  await page.context().clearCookies({ name: THEME_COOKIE });
  await page.evaluate(() => delete document.documentElement.dataset.theme);

  await expect(olga.rows("Members")).toHaveCount(1);
  await page.setViewportSize({ width: 1280, height: 800 });
  await expect(page.getByRole("navigation").getByRole("link").last()).toBeInViewport({ ratio: 1 });

  await page.keyboard.press("Tab");
  await expect(page.getByRole("link", { name: "Skip to content" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("main")).toBeFocused();
  await page.keyboard.type("/a/b");
  await expect(page.getByRole("searchbox", { name: "Search members" })).toHaveValue("a/b");
});

test("style elements need a nonce", async ({ team, sharedServer }) => {
  const answer = await team.admin.browser.page.request.get(sharedServer.url + team.path("members"));
  const policy = answer.headers()["content-security-policy"];
  expect(policy).toMatch(/; style-src 'self' 'nonce-[^']+';/);
});
