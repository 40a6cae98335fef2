import { OPERATOR } from "./support/team";
import { expect, test } from "./support/test";
import { PASSWORD } from "./support/visitor";

const NEW_PASSWORD = "another long password";
const SIGN_IN = "Sign in to Toolscope";
const WRONG = "The email or the password is wrong.";

test("signing in returns to the page asked for, also under the name localhost", async ({
  sharedServer,
  visit,
}) => {
  const url = sharedServer.url.replace("127.0.0.1", "localhost");
  const olga = await visit({ url });
  await olga.load("/t/home/failures?kind=rejected");
  await olga.signIn(OPERATOR);
  await expect(olga.page).toHaveURL(`${url}/t/home/failures?kind=rejected`);
  await expect(olga.field("Kind")).toHaveValue("rejected");

  await olga.goTo("Set up a client");
  await olga.fill({ "Token name": "A change from localhost" });
  await olga.press("Create token");
  await expect(olga.rows("Tokens")).toContainText(["A change from localhost"]);
});

test("a changed password signs out the account's other browsers, and signing out ends a session", async ({
  team,
  upstream,
  sharedServer,
  visit,
}) => {
  const email = await team.addAccount("bob");
  const [bob, other] = [await visit(sharedServer), await visit(sharedServer)];
  await Promise.all([bob.takeSession(email), other.takeSession(email)]);
  await other.load("/");
  await other.seesPage("My tools");

  await bob.open("/account");
  await bob.fill({ "Current password": "not the password", "New password": NEW_PASSWORD });
  await bob.press("Change password");
  await expect(bob.field("Current password")).toHaveAttribute("aria-invalid", "true");
  await bob.fill({ "Current password": PASSWORD });
  await bob.press("Change password");
  await expect(bob.page.getByText("Your password is changed.")).toBeVisible();

  await other.poll();
  await other.seesPage(SIGN_IN);
  await other.signIn(email);
  await expect(other.main).toContainText(WRONG);
  await test.step("the new one signs in, and a return address on another origin is ignored", async () => {
    const { host } = new URL((await upstream({})).url);
    await other.open(`/sign-in?${new URLSearchParams({ next: `/\\${host}` }).toString()}`);
    await other.signIn(email, NEW_PASSWORD);
    await other.seesPage("My tools");
  });
  await bob.goTo("My tools");

  const withHisCookie = await bob.api(team.slug);
  expect(await withHisCookie.status("GET", "/account")).toBe(200);
  await bob.press(email);
  await bob.page.getByRole("menuitem", { name: "Sign out" }).click();
  await bob.seesPage(SIGN_IN);
  expect(await withHisCookie.status("GET", "/account")).toBe(401);
});

test("an operator's reset link sets a password once, and guesses at it are stopped", async ({
  team,
  sharedServer,
  visit,
}) => {
  const email = await team.addAccount("bob");
  const bob = await visit(sharedServer);
  await bob.takeSession(email);
  const oldSession = await bob.api(team.slug);
  await bob.page.context().clearCookies();
  const olga = team.admin.browser;
  await olga.open("/operator?tab=accounts");
  await olga.rows("Accounts").filter({ hasText: email }).getByRole("button").click();
  await olga.press("Create link");
  const link = await olga.textOf("Reset link");

  await bob.load(link);
  expect(await oldSession.status("GET", "/account")).toBe(200);
  await bob.fill({ "New password": "short" });
  await bob.press("Set password");
  await expect(bob.field("New password")).toHaveAccessibleDescription(/must be 8 characters or more/i);
  await bob.fill({ "New password": NEW_PASSWORD });
  await bob.press("Set password");
  await bob.seesPage("My tools");
  expect(await oldSession.status("GET", "/account")).toBe(401);

  await bob.follow(link);
  await expect(bob.main.getByRole("alert")).toContainText("Ask an operator for a new one");

  await test.step("failed sign-ins then lead to 429, which the form explains", async () => {
    await bob.open("/sign-in");
    await bob.fill({ Email: email, Password: NEW_PASSWORD });
    const statuses: number[] = [];
    while (statuses.length < 30 && statuses.at(-1) !== 429)
      statuses.push(await bob.takeSession(email, "a wrong guess"));
    expect([...new Set(statuses)]).toEqual([401, 429]);

    const answer = bob.page.waitForResponse("**/api/auth/callback/credentials");
    await bob.press("Sign in");
    const withRightPassword = await answer;
    expect(withRightPassword.status()).toBe(429);
    expect(Number(withRightPassword.headers()["retry-after"])).toBeGreaterThan(0);
    await expect(bob.main.getByRole("alert")).toHaveText(
      /Too many failed sign-ins\. Try again in \d+ minute/,
    );
  });
});

test("an operator creates a tenant and switches to it", async ({ team }) => {
  const olga = team.admin.browser;
  await olga.open("/operator");
  await expect(olga.rows("Tenants").first()).toBeVisible();
  await olga.press("New tenant");
  await olga.fill({ "Tenant name": `Sister of ${team.slug}`, Slug: team.slug });
  await olga.press("Create tenant");
  await expect(olga.field("Slug")).toHaveAttribute("aria-invalid", "true");
  await olga.fill({ Slug: `${team.slug}-b` });
  await olga.confirm("Create tenant");

  await olga.page.getByRole("complementary").getByRole("button").first().click();
  await olga.page.getByRole("menuitem", { name: `Sister of ${team.slug}` }).click();
  await expect(olga.page).toHaveURL(new RegExp(`/t/${team.slug}-b$`));
});
