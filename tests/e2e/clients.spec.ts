import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { listenOnLoopback, type LoopbackServer } from "../fixtures/loopback";
import { OAuthMemory } from "../fixtures/oauth-memory";
import { check } from "./support/accessibility";
import { expect, test } from "./support/test";

let app: LoopbackServer;
test.beforeAll(async () => {
  app = await listenOnLoopback((_, response) => {
    response
      .writeHead(200, { "content-type": "text/html" })
      .end('<link rel="icon" href="data:,"><h1>The app</h1>');
  });
});
test.afterAll(() => app.close());

/** The official client, which has been refused and now wants the browser opened. */
async function beginSignIn(address: string) {
  const authProvider = new OAuthMemory(`${app.origin}/callback`);
  const transport = () => new StreamableHTTPClientTransport(new URL(address), { authProvider });
  const client = () =>
    new Client({ name: "desktop", version: "1.0.0" }, { versionNegotiation: { mode: "auto" } });
  const first = transport();
  await expect(client().connect(first)).rejects.toBeInstanceOf(UnauthorizedError);

  async function finish(landing: string): Promise<Client> {
    await first.finishAuth(new URL(landing).searchParams);
    const connected = client();
    await connected.connect(transport());
    return connected;
  }
  return { authorizationUrl: authProvider.authorizationUrl!.href, finish };
}

test("a client that is given only the address is allowed, listed and revoked", async ({
  team,
  visit,
  sharedServer,
}) => {
  await team.addProvider({ tools: ["search"] });
  const { browser: dashboard, email } = team.admin;
  await dashboard.open(team.path("client"));
  await dashboard.field("What it gets").selectOption({ label: "Provider: Tracker" });
  await expect(dashboard.main).toContainText("/providers/tracker");
  await dashboard.page.getByRole("tab", { name: "Other" }).click();
  await expect(dashboard.page.getByRole("tabpanel", { name: "Other" })).toBeVisible();
  const { authorizationUrl, finish } = await beginSignIn(await dashboard.textOf("Setup"));

  const olga = await visit(sharedServer, app.origin);
  await olga.takeSession(email);
  await olga.load(authorizationUrl);
  await olga.seesPage("Connect Desktop agent?");
  await expect(olga.page.getByRole("definition")).toContainText([
    "unverified",
    `:${app.port}`,
    "Acme",
    "tracker",
  ]);
  await check(olga, "Any program on your computer");
  await olga.press("Allow");
  await olga.seesPage("The app");

  await expect(dashboard.main.getByText("waiting", { exact: true })).toBeVisible();
  const client = await finish(olga.page.url());
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["search"]);

  await dashboard.poll();
  await check(dashboard, "Desktop agent made a request");
  await dashboard.press("Revoke Desktop agent");
  await dashboard.confirm("Revoke");
  await expect(client.listTools()).rejects.toBeInstanceOf(UnauthorizedError);
  await client.close();
});

test("the consent page refuses, sends nobody away unasked, and cannot be framed", async ({
  team,
  visit,
  sharedServer,
  page,
}) => {
  const { authorizationUrl } = await beginSignIn(`${sharedServer.url}/mcp/${team.slug}`);
  const olga = await visit(sharedServer, app.origin);
  await olga.takeSession(team.admin.email);
  await olga.load(authorizationUrl.replace("callback", "elsewhere"));
  await expect(olga.main.getByRole("alert")).toContainText("not an address that this client has registered");

  await olga.open(authorizationUrl.replace(team.slug, "another"));
  await expect(olga.main.getByRole("alert")).toContainText("not a member of the tenant another");
  await expect(olga.button("Allow")).toBeHidden();

  await olga.open(authorizationUrl);
  await olga.press("Switch account");
  await olga.signIn(team.admin.email);
  await olga.press("Deny");
  await olga.seesPage("The app");
  expect(new URL(olga.page.url()).searchParams.get("error")).toBe("access_denied");

  // Cookies ignore ports, so this frame would be signed in.
  await page.context().addCookies(await olga.page.context().cookies());
  await page.goto(app.origin);
  const blocked = page.waitForEvent("requestfailed");
  await page.setContent(`<iframe src="${authorizationUrl.replaceAll("&", "&amp;")}"></iframe>`);
  expect((await blocked).failure()?.errorText).toContain("BLOCKED_BY_RESPONSE");
});
