import { tool } from "../fixtures/provider";
import { check, PHONE } from "./support/accessibility";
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

test("every signed-in page is accessible in both themes, and fits a phone", async ({ team }) => {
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
    "/account": "Change password",
    "/operator": team.slug,
    "/operator?tab=accounts": "Reset password",
    "/operator?tab=telemetry": "Nothing is sent to your own tools",
    "/t/another/tools": "no longer a member",
  };
  for (const [path, content] of Object.entries(pages)) {
    await olga.open(path);
    await check(olga, content);
  }
});

test("so are the dialogs, and a new token", async ({ team }) => {
  await populate(team);
  const olga = team.admin.browser;
  await olga.open(team.path("tools?tool=tracker__list"));
  await check(olga, "inputSchema");
  await olga.open(team.path("connections?provider=billing"));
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

test("a chosen theme outlasts a reload, and a phone reaches pages through the menu", async ({ team }) => {
  const olga = team.admin.browser;
  await olga.open(team.path("tools"));
  await expect(olga.main).toContainText("Get to your first call");
  const body = olga.page.locator("body");
  const light = await body.evaluate((element) => getComputedStyle(element).backgroundColor);
  await olga.page.setViewportSize(PHONE);
  await olga.press("Menu");
  await olga.goTo("Members");
  await expect(olga.page.getByRole("navigation")).toBeHidden();

  await olga.press("Menu");
  await olga.press(team.admin.email);
  await olga.page.getByRole("menuitem", { name: "Dark theme" }).click();
  await olga.page.reload();
  await expect(body).not.toHaveCSS("background-color", light);
});

test("every link is in sight, the keyboard has short ways, and style elements need a nonce", async ({
  team,
}) => {
  const { page } = team.admin.browser;
  await team.admin.browser.load(team.path("members"));
  await expect(team.admin.browser.rows("Members")).toHaveCount(1);
  await page.setViewportSize({ width: 1280, height: 800 });
  await expect(page.getByRole("navigation").getByRole("link").last()).toBeInViewport({ ratio: 1 });

  await page.keyboard.press("Tab");
  await expect(page.getByRole("link", { name: "Skip to content" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("main")).toBeFocused();
  await page.keyboard.type("/a/b");
  await expect(page.getByRole("searchbox", { name: "Search members" })).toHaveValue("a/b");

  const policy = (await page.request.get(page.url())).headers()["content-security-policy"];
  expect(policy).toMatch(/; style-src 'self' 'nonce-[^']+';/);
});
