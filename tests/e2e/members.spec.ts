import type { Locator } from "@playwright/test";
import { expect, test } from "./support/test";
import type { Visitor } from "./support/visitor";

const MEMBER_PAGES = ["My tools", "Approvals", "My connections", "Set up a client"];
const TENANT_PAGES = ["Overview", "Providers", "Members", "Policy", "Access review", "Audit", "Settings"];
const ADMIN_PAGES = [...TENANT_PAGES, ...MEMBER_PAGES];

function linksOf({ page }: Visitor): Locator {
  return page.getByRole("navigation").getByRole("link");
}

test("a removed member's open page says so, and their token stops", async ({ team }) => {
  const bob = await team.join();
  const agent = await bob.api.mint();
  const olga = team.admin.browser;
  await bob.browser.open(team.path("tools"));
  await expect(bob.browser.main).toContainText("No provider is in use");

  await olga.open(team.path("members"));
  await olga.page.getByRole("link", { name: bob.email }).click();
  await olga.press("Remove");
  await expect(olga.dialog).toContainText(`1 token of ${bob.email}`);
  await olga.confirm("Remove member");

  await expect(olga.rows("Members")).toHaveCount(1);
  await bob.browser.poll();
  await expect(bob.browser.main).toContainText("You are no longer a member of this tenant");
  expect(await agent.status("GET", "members/me/view")).toBe(401);
});

test("a new role changes an open page's navigation", async ({ team }) => {
  const { email, browser: bob } = await team.join();
  await bob.open(team.path("members"));
  await expect(linksOf(bob)).toHaveText(MEMBER_PAGES);
  await expect(bob.main).toContainText("Your role cannot open Members");

  const olga = team.admin.browser;
  await olga.open(team.path(`members/${email}`));
  await olga.press("Edit");
  await olga.field("Role").selectOption("admin");
  await olga.fill({ Groups: "eng, on call" });
  await olga.confirm("Save");

  await bob.poll();
  await expect(linksOf(bob)).toHaveText(ADMIN_PAGES);
  await expect(bob.rows("Members").filter({ hasText: email })).toContainText("on call");
});

test("an auditor reads everything and is offered no change", async ({ team }) => {
  await team.addProvider({ tools: ["search"] });
  await team.admin.api.turn();
  const { browser: ida } = await team.join("auditor");

  const pages = {
    overlays: "working",
    providers: "Tracker",
    "providers/tracker": "Nothing is published",
    members: team.admin.email,
    [`members/${team.admin.email}`]: "tracker__search",
    profiles: "No profiles",
    settings: "Longest tool name",
  };
  const changes = /^(Refresh|Evict|Add|Invite|Edit|Disable|Delete|Remove|Preview|Save|Set|New|Trust|Try)/;
  for (const [page, content] of Object.entries(pages)) {
    await ida.follow(team.path(page));
    await expect(ida.main).toContainText(content);
    await expect(ida.main.getByRole("button", { name: changes })).toHaveCount(0);
  }
  await ida.open(team.path("client"));
  await expect(linksOf(ida)).toHaveText(ADMIN_PAGES.filter((name) => name !== "My connections"));
  await expect(ida.field("Access").getByRole("option")).toHaveText(["manage"]);
});

test("an admin goes from the command menu to a member's thread, and revokes their token", async ({
  team,
}) => {
  await team.addProvider({ keys: { usual: ["list_issues"], special: ["deploy"] } });
  const bob = await team.join();
  await bob.api.connect("usual");
  await bob.api.connect("special", { thread: "release" });
  await bob.api.turn();
  await bob.api.turn("release");
  const agent = await bob.api.mint({ name: "Laptop" });

  const olga = team.admin.browser;
  await olga.open(team.path("members"));
  await expect(olga.rows("Members")).toHaveCount(2);
  await olga.page.keyboard.press("ControlOrMeta+k");
  await olga.dialog.getByRole("combobox").fill("bob");
  await expect(olga.dialog.getByRole("option", { selected: true })).toContainText(bob.email);
  await olga.page.keyboard.press("Enter");

  await olga.seesPage(bob.email);
  await olga.seesTools(["tracker__list_issues"]);
  await olga.field("Thread").selectOption("release");
  await olga.seesTools(["tracker__deploy"]);

  await olga.page.getByRole("tab", { name: "Tokens" }).click();
  await olga.press("Revoke Laptop");
  await expect(olga.dialog).toContainText(bob.email);
  await olga.confirm("Revoke");
  expect(await agent.status("GET", "members/me/view")).toBe(401);

  await olga.goTo("Audit");
  await olga.field("Action").selectOption("token.revoke");
  await expect(olga.rows("Audit records")).toContainText([team.admin.email]);
  await expect(olga.rows("Audit records")).toHaveCount(1);
});

test("an admin adds a hosted member and revokes an invitation", async ({ team }) => {
  const { url } = (await team.admin.api.post("invitations", { email: "cy@acme.test" })) as { url: string };
  const olga = team.admin.browser;
  await olga.open(team.path("members"));
  await olga.rows("Open invitations").getByRole("button").click();
  await olga.confirm("Revoke");

  await olga.press("Add hosted member");
  await olga.fill({ Id: "platform|42" });
  await olga.confirm("Add member");
  await olga.page.getByRole("link", { name: "platform|42" }).click();
  await olga.seesPage("platform|42");
  await expect(olga.main.getByText("hosted", { exact: true })).toBeVisible();

  await olga.follow(url);
  await expect(olga.main.getByRole("alert")).toContainText("Ask an admin for a new invitation");
});
