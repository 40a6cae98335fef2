import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import type { APIResponse } from "@playwright/test";
import { Agent, fetch as fetchWith } from "undici";
import type { LoopbackServer } from "../fixtures/loopback";
import { OAuthMemory } from "../fixtures/oauth-memory";
import { startOidc, type OidcServer } from "../fixtures/oidc";
import { loopbackCertificate, startTlsProxy } from "../fixtures/tls";
import { check } from "./support/accessibility";
import { serve, type RunningServer } from "./support/server";
import { expect, test } from "./support/test";
import { PASSWORD, type Visitor } from "./support/visitor";

const CONTINUE = "Continue with Acme ID";

let idp: OidcServer;
let proxy: LoopbackServer;
let server: RunningServer;
/** Everything here goes through a TLS proxy. */
let site: { url: string };

test.describe.configure({ mode: "serial" });
test.use({ ignoreHTTPSErrors: true });

/** `scope` is all that the identity provider lets Toolscope ask for. */
async function start(passwords: boolean, scope?: string): Promise<void> {
  await idp.addClient({
    client_id: "toolscope",
    client_secret: "secret",
    redirect_uris: [`${proxy.origin}/api/auth/callback/oidc`],
    grant_types: ["authorization_code", "refresh_token"],
    scope,
  });
  const tenants = [
    { tenant: "acme", domains: ["acme.test"], groups: { engineering: "eng" }, roles: { it: "admin" } },
  ];
  const oidc = {
    issuer: idp.issuer,
    clientId: "toolscope",
    clientSecret: "secret",
    name: "Acme ID",
    tenants,
  };
  const members = [{ email: "olga@acme.test", role: "admin", operator: true }];
  const config = { signIn: { passwords, oidc }, tenants: [{ slug: "acme", name: "Acme", members }] };
  server = await serve(config, { TOOLSCOPE_URL: proxy.origin, TOOLSCOPE_EGRESS_ALLOW: "127.0.0.1" });
}

test.beforeAll(async () => {
  proxy = await startTlsProxy(() => server.url);
  site = { url: proxy.origin };
  idp = await startOidc();
  for (const email of ["olga@acme.test", "bob@acme.test", "eve@guest.test"]) {
    idp.people.set(email.split("@")[0]!, { email, email_verified: true, groups: ["engineering"] });
  }
});

test.afterAll(() => Promise.all([proxy.close(), idp.close()]));

async function signInAs(visitor: Visitor, login: string, answer = "Continue"): Promise<void> {
  await visitor.seesPage("Test identity provider");
  await visitor.field("Login").fill(login);
  await visitor.press(answer);
}

async function signedIn(visitor: Visitor, login: string, path: string): Promise<Visitor> {
  await visitor.load(path);
  await visitor.press(CONTINUE);
  await signInAs(visitor, login);
  await expect(visitor.page).toHaveURL(new URL(path, site.url).href);
  return visitor;
}

/** Through the API, which takes a write only from the site's own origin. */
function post({ page }: Visitor, path: string, data: object): Promise<APIResponse> {
  const headers = { origin: site.url };
  return page.request.post(`${site.url}/api/v1${path}`, { data, headers, failOnStatusCode: true });
}

async function invite(admin: Visitor, email: string): Promise<string> {
  const answer = await post(admin, "/tenants/acme/invitations", { email });
  return ((await answer.json()) as { url: string }).url;
}

test.describe("beside passwords", () => {
  test.beforeAll(() => start(true));
  test.afterAll(() => server.stop());

  test("an invited person links on purpose, and cookies and links suit the proxy", async ({ visit }) => {
    const olga = await signedIn(await visit(site, idp.origin), "olga", "/operator?tab=sign-in");
    await check(olga, `${proxy.origin}/api/auth/callback/oidc`);
    const link = await invite(olga, "eve@guest.test");
    expect(link.startsWith(`${proxy.origin}/invitation#`)).toBe(true);

    const eve = await visit(site, idp.origin);
    await post(eve, "/invitation/accept", { link: new URL(link).hash.slice(1), password: PASSWORD });
    await eve.load("/account");
    await eve.press(CONTINUE);
    await signInAs(eve, "eve");
    await check(eve, "exists, but is not linked");

    await eve.signIn("eve@guest.test");
    await eve.seesPage("Account");
    await eve.press("Link");
    await eve.fill({ "Your Toolscope password": PASSWORD });
    await eve.press("Continue");
    await signInAs(eve, "eve");
    await check(eve, "Unlink");

    const own = (await eve.page.context().cookies()).filter(({ name }) => /next-auth|toolscope/.test(name));
    expect(own.map(({ name }) => name)).toContain("__Secure-next-auth.session-token");
    expect(
      own.filter(({ secure, httpOnly, sameSite }) => !secure || !httpOnly || sameSite !== "Lax"),
    ).toEqual([]);
  });

  test("a cancelled sign-in, and one that another browser began, let nobody in", async ({ visit }) => {
    const [bob, other] = [await visit(site, idp.origin), await visit(site, idp.origin)];
    await bob.load("/");
    await bob.press(CONTINUE);
    await signInAs(bob, "bob", "Cancel");
    await expect(bob.main.getByRole("alert")).toContainText("cancelled");

    await other.load("/");
    await other.press(CONTINUE);
    await other.seesPage("Test identity provider");
    const sent = bob.page.waitForRequest(/\/auth\?/);
    await bob.press(CONTINUE);
    await other.load((await sent).url());
    await signInAs(other, "bob");
    await expect(other.main.getByRole("alert")).toContainText("begun in another browser");
  });
});

test.describe("without passwords, where offline_access is rejected", () => {
  test.beforeAll(() => start(false, "openid email profile"));
  test.afterAll(() => server.stop());

  test("a newcomer gives a client the address, joins by domain on the way, allows it, and invites a guest", async ({
    visit,
  }) => {
    const dispatcher = new Agent({ connect: { ca: (await loopbackCertificate()).cert } });
    const fetch: any = (url: string, init: object) => fetchWith(url, { ...init, dispatcher });
    const authProvider = new OAuthMemory(`${idp.origin}/app`);
    idp.intercept = (request, response) =>
      !!request.url?.startsWith("/app") &&
      !!response
        .writeHead(200, { "content-type": "text/html" })
        .end('<link rel="icon" href="data:,">The app');
    const transport = () =>
      new StreamableHTTPClientTransport(new URL(`${proxy.origin}/mcp/acme`), { authProvider, fetch });
    const client = () => new Client({ name: "desktop", version: "1.0.0" });
    const first = transport();
    await expect(client().connect(first)).rejects.toBeInstanceOf(UnauthorizedError);

    idp.people.set("ida", { email: "ida@acme.test", email_verified: true, groups: ["it"] });
    const ida = await visit(site, idp.origin);
    await ida.load(authProvider.authorizationUrl!.href);
    await ida.press(CONTINUE);
    await signInAs(ida, "ida");
    await ida.press("Allow");
    await ida.page.waitForURL(`${idp.origin}/app?*`);
    await first.finishAuth(new URL(ida.page.url()).searchParams);

    const connected = client();
    await connected.connect(transport());
    expect((await connected.listTools()).tools.map(({ name }) => name)).toContain("toolscope__connections");
    await connected.close();
    await dispatcher.destroy();

    await test.step("an invitation still works", async () => {
      const eve = await visit(site, idp.origin);
      await eve.load(await invite(ida, "eve@guest.test"));
      await expect(eve.button(CONTINUE)).toBeEnabled();
      await expect(eve.field("Password")).toBeHidden();
      await eve.press(CONTINUE);
      await signInAs(eve, "eve");
      await eve.seesPage("My tools");
    });
  });
});
