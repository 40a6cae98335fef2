import { describe, expect, it } from "vitest";
import { consentAt, LOGINS } from "../../../fixtures/oauth-provider";
import { VENDORS } from "../../../fixtures/oauth-vendors";
import { provider, seen, stateOf, useGateway, type Caller } from "../../harness";
import { connect, CONNECTION, consent, HOUR, teamWithWiki, textOf } from "./support";
import { RAN, signIn, teamWithVendor } from "./vendor-support";

const gateway = useGateway({ extraTenants: 1 });
const NOWHERE = "http://127.0.0.1:1";

const refusalOf = async (person: Caller) => (await person.send("POST", `${CONNECTION}/consent`, {})).body;

it("an address is recognised as wanting OAuth, a key or nothing, or as having OAuth that cannot be used", async () => {
  const { wiki, ada } = await teamWithWiki(gateway, { auth: { type: "none" } });
  const inspect = (url: string) => ada.post("mcp/inspect", { url });

  expect(await inspect(wiki.url)).toMatchObject({
    auth: "oauth",
    oauth: { issuer: wiki.oidc.issuer, scopes: ["read"], registration: "dynamic" },
  });
  expect((await inspect((await provider()).url)).auth).toBe("key");
  expect((await inspect((await provider({ tools: [] })).url)).auth).toBe("none");
  expect(await inspect(NOWHERE)).toMatchObject({ auth: "unknown", problem: "The connection was refused." });
  expect(stateOf(await ada.turn(), "wiki").failure?.message).toContain("It asks for OAuth");

  Object.assign(wiki.metadata, { resource: "https://bank.test/mcp" });
  expect(await inspect(wiki.url)).toMatchObject({
    finding: "oauth_unusable",
    problem: expect.stringContaining("another resource"),
  });
});

it("each member consents as themselves and gets their own tools, with one registration and no token in sight", async () => {
  const { wiki, ada, bob, cy, callback } = await teamWithWiki(gateway);
  const { url } = await bob.post(`${CONNECTION}/consent`);
  await connect(ada, "ada");
  await connect(bob, "bob");

  expect(Object.fromEntries(new URL(url).searchParams)).toMatchObject({
    code_challenge_method: "S256",
    resource: wiki.url,
    redirect_uri: callback,
    scope: "read offline_access",
  });
  const views = [await ada.turn(), await bob.turn(), await cy.turn()];
  expect(views.map((view) => seen(view, "wiki").tools)).toEqual([LOGINS.ada, LOGINS.bob, []]);
  expect(await textOf(bob)).toBe("read_page ran");
  expect(wiki.inner.calls().map(({ key }) => key)).toEqual(["bob"]);
  expect(wiki.oidc.requests.filter((path) => path === "/reg")).toHaveLength(1);

  const readable = JSON.stringify([
    await gateway.dump(),
    gateway.logs,
    views,
    await ada.get("providers/wiki"),
  ]);
  expect(wiki.issued).toHaveLength(4);
  for (const token of wiki.issued) {
    expect(readable).not.toContain(token);
    expect(readable).not.toContain(Buffer.from(token).toString("hex"));
  }
  expect(await bob.status("PUT", CONNECTION, { secret: "a-key" })).toBe(400);
});

it.each([0, Number.MAX_SAFE_INTEGER, 4102444800000, null])(
  "a server may write null for what it lacks, and %s for a registration's end",
  async (client_secret_expires_at) => {
    const { wiki, bob } = await teamWithWiki(gateway);
    const real = await fetch(`${wiki.oidc.issuer}/.well-known/openid-configuration`);
    const server = { ...((await real.json()) as object), scopes_supported: null };
    const client = { client_id: "sparse", client_secret: null, redirect_uris: [], client_secret_expires_at };
    wiki.metadata.resource_name = null;
    wiki.oidc.intercept = ({ url }, response) =>
      Boolean(response.end(JSON.stringify(url === "/reg" ? client : server)));

    expect((await bob.post(`${CONNECTION}/consent`)).url).toContain("client_id=sparse");
  },
);

it("a server that lists no way to authenticate may insist on the default one", async () => {
  const configuration = { clientAuthMethods: ["client_secret_basic" as const] };
  const { wiki, bob } = await teamWithWiki(gateway, {}, { configuration });
  const real = await fetch(`${wiki.oidc.issuer}/.well-known/openid-configuration`);
  const server = { ...((await real.json()) as object), token_endpoint_auth_methods_supported: undefined };
  wiki.oidc.intercept = ({ url }, response) =>
    url!.startsWith("/.well-known/") && Boolean(response.end(JSON.stringify(server)));

  await connect(bob, "bob");

  expect(await textOf(bob)).toBe("read_page ran");
});

describe("whoever finishes a flow", () => {
  it("must be who began it, or no token is fetched and the code is spent", async () => {
    const { wiki, bob, cy } = await teamWithWiki(gateway);
    const body = { code: (await consent(cy, "bob")).get("code") };

    expect(await bob.status("POST", `${CONNECTION}/confirm`, body)).toBe(403);
    expect(await cy.status("POST", `${CONNECTION}/confirm`, body)).toBe(400);
    expect(wiki.issued).toEqual([]);
  });

  it("must do so in time, and while the provider is what it was", async () => {
    const { wiki, ada, bob } = await teamWithWiki(gateway);
    const confirm = (query: URLSearchParams) =>
      bob.status("POST", `${CONNECTION}/confirm`, { code: query.get("code") });
    const late = await consent(bob, "bob");
    gateway.advance(900);
    const outdated = await consent(bob, "bob");
    await ada.patch("providers/wiki", { url: `${NOWHERE}/mcp` });

    expect([await confirm(late), await confirm(outdated)]).toEqual([400, 409]);
    expect(wiki.issued).toEqual([]);
  });

  it("is, for a hosted member, the host that confirms the code for that same member", async () => {
    const { ada } = await teamWithWiki(gateway);
    const host = await ada.mint({ access: "host" });
    await Promise.all([host.put("members/guest"), host.put("members/other")]);
    const path = (member: string, step: string) => `members/${member}/connections/wiki/${step}`;
    const codeFor = async (member: string) => {
      const { url } = await host.post(path(member, "consent"), {
        returnUrl: `${NOWHERE}/back?chat=7`,
        thread: "chat-7",
      });
      const back = await consentAt(url, "bob", `${NOWHERE}/back`);
      expect(back.searchParams.get("chat")).toBe("7");
      return { code: back.searchParams.get("code") };
    };

    expect(await host.status("POST", path("other", "confirm"), await codeFor("guest"))).toBe(403);
    const code = await codeFor("guest");
    expect(seen(await host.turn("chat-7", "guest"), "wiki").status).toBe("not_connected");
    expect(await host.post(path("guest", "confirm"), code)).toMatchObject({ thread: "chat-7" });
    expect(seen(await host.turn("chat-7", "guest"), "wiki").tools).toEqual(LOGINS.bob);

    for (const returnUrl of [undefined, "javascript:alert(1)", "http://platform.test/back"]) {
      expect(await host.status("POST", path("guest", "consent"), { returnUrl })).toBe(400);
    }
    expect(await ada.status("POST", path("me", "consent"), { returnUrl: "https://platform.test" })).toBe(400);
  });
});

it("a hosted member's consent address has the server ask, though it may know the client", async () => {
  const { ada } = await teamWithWiki(gateway, { auth: { type: "oauth", scopes: [] } });
  const host = await ada.mint({ access: "host" });
  await host.put("members/guest");

  const own = await ada.post(`${CONNECTION}/consent`);
  const hosted = await host.post("members/guest/connections/wiki/consent", { returnUrl: NOWHERE });

  expect([own, hosted].map(({ url }) => new URL(url).searchParams.get("prompt"))).toEqual([null, "consent"]);
  expect(new Set([own, hosted].map(({ url }) => new URL(url).searchParams.get("client_id"))).size).toBe(2);
});

describe("the authorization server's answer", () => {
  const SPOILT: [string, (answer: URL) => void, string | number][] = [
    [
      "from another issuer",
      (answer) => answer.searchParams.set("iss", `${answer.searchParams.get("iss")}/`),
      "issuer_mismatch",
    ],
    [
      "without the issuer that was promised",
      (answer) => answer.searchParams.delete("iss"),
      "issuer_mismatch",
    ],
    ["with an unknown state", (answer) => answer.searchParams.set("state", "other"), 400],
    [
      "at another provider's address",
      (answer) => (answer.pathname = answer.pathname.replace("wiki", "other")),
      400,
    ],
  ];

  it("gives no code if it is not the one that was asked for", async () => {
    const { bob, callback } = await teamWithWiki(gateway);
    for (const [name, spoil, expected] of SPOILT) {
      const answer = await consentAt((await bob.post(`${CONNECTION}/consent`)).url, "bob", callback);
      spoil(answer);

      const response = await fetch(answer, { redirect: "manual" });

      const next = new URL(response.headers.get("location") ?? NOWHERE).searchParams;
      expect([next.get("error") ?? response.status, next.get("code")], name).toEqual([expected, null]);
    }
  });

  it("that the member said no leaves their connection as it was", async () => {
    const { bob } = await teamWithWiki(gateway);
    await connect(bob, "bob");
    expect((await consent(bob, "bob", {}, "deny")).get("error")).toBe("access_denied");
    expect(await textOf(bob)).toBe("read_page ran");
  });
});

describe("no consent begins", () => {
  const UNUSABLE: [string, object, object, string][] = [
    ["for another resource", { resource: "https://bank.test/mcp" }, {}, "another resource"],
    ["where the server names another issuer", {}, { issuer: "https://honest.test" }, "another issuer"],
    ["without PKCE", {}, { code_challenge_methods_supported: undefined }, "PKCE"],
    [
      "at an address that is no web page",
      {},
      { authorization_endpoint: "file:///consent" },
      "not an HTTPS address",
    ],
    [
      "where a client has to be registered by hand",
      {},
      { registration_endpoint: undefined },
      "sets auth.clientId",
    ],
  ];

  it("with metadata that cannot be used, and the cause is named", async () => {
    const { wiki, bob } = await teamWithWiki(gateway);
    const real = await (await fetch(`${wiki.oidc.issuer}/.well-known/openid-configuration`)).json();
    for (const [name, ofResource, ofServer, cause] of UNUSABLE) {
      Object.assign(wiki.metadata, { resource: wiki.url }, ofResource);
      const server = JSON.stringify({ ...(real as object), ...ofServer });
      wiki.oidc.intercept = ({ url }, response) =>
        url!.startsWith("/.well-known/") && Boolean(response.end(server));

      expect(await refusalOf(bob), name).toMatchObject({
        status: 502,
        detail: expect.stringContaining(cause),
      });
    }
  });
});

describe("a pre-registered client", () => {
  const SECRET = "a client secret: with signs & spaces";
  const auth = { type: "oauth", clientId: "by-hand", clientSecret: SECRET, scopes: ["write"] };

  async function registered() {
    const team = await teamWithWiki(gateway, { auth });
    const grant_types = ["authorization_code", "refresh_token"];
    const register = (client_secret: string) =>
      team.wiki.oidc.addClient({
        client_id: "by-hand",
        client_secret,
        grant_types,
        redirect_uris: [team.callback],
      });
    await register(SECRET);
    await connect(team.bob, "bob");
    return { ...team, register };
  }

  it("hands a person's access to a host only once they have confirmed that here", async () => {
    const { ada, callback } = await registered();
    const host = await ada.mint({ access: "host" });
    await host.put("members/guest");
    const path = "members/guest/connections/wiki";
    const { url } = await host.post(`${path}/consent`, { returnUrl: `${NOWHERE}/back?chat="><b>` });

    const page = await fetch(await consentAt(url, "bob", callback), { redirect: "manual" });

    const html = await page.text();
    expect([page.status, html]).toEqual([
      200,
      expect.stringContaining("Let 127.0.0.1:1 use your wiki account?"),
    ]);
    expect(page.headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
    const link = new URL(/<a href="([^"]+)">/.exec(html)![1]!.replaceAll("&amp;", "&"));
    expect(link.searchParams.get("chat")).toBe('"><b>');
    await host.post(`${path}/confirm`, { code: link.searchParams.get("code") });
    expect(seen(await host.turn(undefined, "guest"), "wiki").tools).toEqual(LOGINS.bob);
  });

  it("is used in place of a registration, and its secret can be rotated but never read", async () => {
    const { wiki, ada, bob, register } = await registered();
    expect(await textOf(bob, "write_page")).toBe("write_page ran");
    expect(wiki.oidc.requests).not.toContain("/reg");
    expect(JSON.stringify([await ada.get("providers/wiki"), await gateway.dump()])).not.toContain(SECRET);

    await register("the next secret");
    await ada.patch("providers/wiki", { auth: { ...auth, clientSecret: "the next secret" } });
    gateway.advance(HOUR);
    expect(await textOf(bob)).toBe("read_page ran");
  });

  it("never gives its secret to the server of an earlier connection with the same client id", async () => {
    const { wiki, ada, bob, callback } = await teamWithWiki(gateway);
    const grant_types = ["authorization_code", "refresh_token"];
    await wiki.oidc.addClient({
      client_id: "by-hand",
      client_secret: SECRET,
      grant_types,
      redirect_uris: [callback],
    });
    await ada.patch("providers/wiki", { auth: { ...auth, issuer: wiki.oidc.issuer } });
    await connect(bob, "bob");
    await ada.patch("providers/wiki", { auth: { ...auth, clientSecret: "elsewhere" } });
    const presented: string[] = [];
    wiki.oidc.intercept = ({ headers }) => !presented.push(atob(headers.authorization?.slice(6) ?? ""));

    gateway.advance(HOUR);
    await textOf(bob);

    expect(presented).toEqual([`by-hand:${encodeURIComponent(SECRET)}`]);
  });

  it("never takes its secret to another authorization server", async () => {
    const { wiki, ada, bob } = await registered();
    const other = await teamWithWiki(gateway);
    wiki.metadata.authorization_servers = [other.wiki.oidc.issuer];
    expect((await refusalOf(bob)).detail).toContain("another authorization server");

    const kept = await ada.patch("providers/wiki", {
      auth: { ...auth, clientSecret: undefined, scopes: [] },
    });
    const moved = await ada.patch("providers/wiki", {
      auth: { ...auth, clientSecret: undefined, issuer: other.wiki.oidc.issuer },
    });
    expect([kept.hasSharedSecret, moved.hasSharedSecret]).toEqual([true, false]);
  });
});

describe("more scopes", () => {
  it("that a call needs are asked for at the next consent, beside those so far", async () => {
    const { bob } = await teamWithWiki(gateway);
    await connect(bob, "bob");

    expect(await textOf(bob, "write_page")).toMatch(
      /needs more access for this call \(write\).*connections\?provider=wiki/,
    );
    expect(stateOf(await bob.view(), "wiki")).toMatchObject({ status: "fresh", missingScopes: ["write"] });
    await connect(bob, "bob");
    expect(await textOf(bob, "write_page")).toBe("write_page ran");

    const { url } = await bob.post(`${CONNECTION}/consent`);
    expect(new URL(url).searchParams.get("scope")).toBe("read write offline_access");
  });

  it("that a declared tool requires decide for each member whether it is listed", async () => {
    const { ada, bob, cy } = await teamWithWiki(gateway, {
      tools: [{ name: "write_page", requires: ["oauth:write"] }],
    });
    await connect(bob, "bob");
    await connect(cy, "bob", { scopes: ["write"] });

    expect([await bob.mcp().names(), await cy.mcp().names()]).toEqual([
      ["wiki__read_page"],
      ["wiki__read_page", "wiki__write_page"],
    ]);
    expect((await bob.mcp().call("wiki__write_page")).error?.code).toBe(-32602);
    expect(stateOf(await ada.view(undefined, bob.email), "wiki").missingScopes).toEqual(["write"]);
  });
});

describe("behind an HTTPS address", () => {
  const ORIGIN = "https://toolscope.test";
  const secure = useGateway({ env: { TOOLSCOPE_URL: ORIGIN, TOOLSCOPE_EGRESS_ALLOW: "127.0.0.1" } });

  it("an authorization server that the operator has not allowed is not asked", async () => {
    const { wiki, bob } = await teamWithWiki(secure);
    wiki.metadata.authorization_servers = [wiki.oidc.issuer.replace("127.0.0.1", "127.0.0.2")];
    expect((await refusalOf(bob)).detail).toContain("TOOLSCOPE_EGRESS_ALLOW");
  });

  describe("that the server cannot reach", () => {
    const isDocument = (fields: URLSearchParams) => fields.get("client_id")!.startsWith(ORIGIN);
    const takesDocuments = { client_id_metadata_document_supported: true };
    const metadata = (origin: string) => ({ ...VENDORS.plain.metadata(origin), ...takesDocuments });
    const refuses = (query: URLSearchParams) => isDocument(query) && "invalid_client";

    it("Toolscope registers itself at the first attempt, and once", async () => {
      const { vendor, ada, bob } = await teamWithVendor(secure, { metadata, refuses });
      await signIn(bob, vendor);
      await signIn(ada, vendor);
      expect([await textOf(bob), vendor.seen.registrations]).toEqual([RAN, 1]);
    });

    it("it registers for the next attempt, where only the token endpoint says so", async () => {
      const { vendor, ada, bob } = await teamWithVendor(secure, { metadata, refusesToken: isDocument });
      await expect(signIn(ada, vendor)).rejects.toThrow("invalid_client");
      await signIn(bob, vendor);
      expect(await textOf(bob)).toBe(RAN);
    });

    it("the member is told the remedy, where the server registers no clients", async () => {
      const { bob } = await teamWithVendor(secure, { metadata: () => takesDocuments, refuses });
      expect((await refusalOf(bob)).detail).toMatch(/cannot use https:.*client\.json.*auth\.clientId/);
    });

    it("oidc-provider's own refusal is understood too", async () => {
      const features: any = { clientIdMetadataDocument: { enabled: true, ack: "draft-03" } };
      const configuration = { features, fetch: () => Promise.reject(new Error("unreachable")) };
      const { wiki, bob } = await teamWithWiki(secure, {}, { configuration });
      const { url } = await bob.post(`${CONNECTION}/consent`);
      expect([isDocument(new URL(url).searchParams), wiki.oidc.requests.includes("/reg")]).toEqual([
        false,
        true,
      ]);
    });
  });

  it("Toolscope is known by its metadata document, where the server takes those", async () => {
    const fetchLocally = (url: unknown) =>
      fetch(String(url).replace(ORIGIN, secure.url), { redirect: "manual" });
    const features: any = { clientIdMetadataDocument: { enabled: true, ack: "draft-03" } };
    const { wiki, bob, tenant, callback } = await teamWithWiki(
      secure,
      {},
      { configuration: { features, fetch: fetchLocally } },
    );

    const { url } = await bob.post(`${CONNECTION}/consent`);
    const back = await fetchLocally(await consentAt(url, "bob", callback));
    await bob.post(`${CONNECTION}/confirm`, {
      code: new URL(back.headers.get("location")!).searchParams.get("code"),
    });

    expect(new URL(url).searchParams.get("client_id")).toBe(
      `${ORIGIN}/connect/${tenant.slug}/wiki/client.json`,
    );
    expect(wiki.oidc.requests).not.toContain("/reg");
    expect(await textOf(bob)).toBe("read_page ran");

    const host = await tenant.ada.mint({ access: "host" });
    await host.put("members/guest");
    const hosted = await host.post("members/guest/connections/wiki/consent", { returnUrl: NOWHERE });
    const id = new URL(hosted.url).searchParams.get("client_id");
    expect(await (await fetchLocally(id)).json()).toMatchObject({
      client_id: id,
      client_name: expect.stringContaining("agent platform"),
    });
  });
});
