import { describe, expect, it } from "vitest";
import { useGateway } from "../../harness";
import { answerAt, CALLBACK, OAuthClient, register } from "../../harness/oauth-client";

const SITE = "https://chat.test";
const PER_MINUTE = 40;
const gateway = useGateway({
  env: { TOOLSCOPE_CLIENT_ORIGINS: `${SITE}/, https://second.test` },
  limits: { registrationsPerMinute: PER_MINUTE, unusedRegistrations: 3 },
});

async function metadataBehind(endpoint: string) {
  const { headers } = await fetch(endpoint, { method: "POST" });
  const address = /resource_metadata="([^"]+)"/.exec(headers.get("www-authenticate") ?? "")![1]!;
  return (await answerAt(address)).body;
}

describe("an endpoint without a token", () => {
  it.each(["t1", "t1/", "t1?thread=a%7Cb", "t1/providers/tracker", "t1/profiles/triage", "no-such-tenant"])(
    "leads from /mcp/%s to metadata that names that very address",
    async (path) => {
      const resource = `${gateway.url}/mcp/${path}`;

      expect(await metadataBehind(resource)).toMatchObject({
        resource,
        authorization_servers: [gateway.url],
      });
    },
  );

  it("keeps the name localhost, and repeats no other query", async () => {
    const resource = `${gateway.url.replace("127.0.0.1", "localhost")}/mcp/t1`;

    expect((await metadataBehind(`${resource}?access_token=secret`)).resource).toBe(resource);
  });

  it("says invalid_token only of a token, and insufficient_scope of a manage token", async () => {
    const { bob } = gateway.tenant();
    const challengeFor = async (authorization?: string) =>
      (await bob.mcp().request("tools/list", {}, { authorization })).headers.get("www-authenticate");

    expect(await challengeFor()).not.toContain("error=");
    expect(await challengeFor("Bearer wrong")).toContain('error="invalid_token"');
    expect(await challengeFor(`Bearer ${bob.credential.token}`)).toContain('error="insufficient_scope"');
  });

  it.each([
    "oauth-protected-resource",
    "oauth-protected-resource/api/v1",
    "oauth-authorization-server/mcp/t1",
  ])("has nothing at /.well-known/%s", async (path) =>
    expect((await answerAt(`${gateway.url}/.well-known/${path}`)).status).toBe(404),
  );
});

describe("a page of another site", () => {
  const preflight = (path: string, origin: string) =>
    fetch(gateway.url + path, {
      method: "OPTIONS",
      headers: { origin, "access-control-request-headers": "authorization,mcp-param-region" },
    });

  it.each(["/.well-known/oauth-authorization-server", "/oauth/register", "/oauth/token", "/oauth/revoke"])(
    "may call %s, without cookies",
    async (path) => {
      for (const { headers } of [
        await preflight(path, "https://any.test"),
        await fetch(gateway.url + path),
      ]) {
        expect(headers.get("access-control-allow-origin")).toBe("*");
        expect(headers.has("access-control-allow-credentials")).toBe(false);
      }
    },
  );

  it("may call an MCP endpoint only if the operator lists it", async () => {
    const { slug, bob } = gateway.tenant();
    const [listed, other] = [
      await preflight(`/mcp/${slug}`, SITE),
      await preflight(`/mcp/${slug}`, "https://any.test"),
    ];
    const refused = await gateway.visitor(slug).mcp().request("tools/list", {}, { origin: SITE });

    expect([listed.status, listed.headers.get("access-control-allow-origin")]).toEqual([204, SITE]);
    expect(listed.headers.get("access-control-allow-headers")).toContain("mcp-param-region");
    expect([other.status, other.headers.get("access-control-allow-origin")]).toEqual([403, null]);
    expect(refused.headers.get("access-control-expose-headers")).toContain("www-authenticate");
    expect((await bob.mcp().request("tools/list", {}, { origin: SITE })).status).toBe(200);
  });
});

describe("registration", () => {
  it.each([
    "https://app.test/cb?a=b",
    "http://localhost/cb",
    "http://[::1]:8/",
    "cursor://app/cb",
    "test.app:/cb",
  ])("takes the redirect address %s", async (uri) => {
    const { status, body } = await register(gateway, { redirect_uris: [uri], logo_uri: null });

    expect([status, body.redirect_uris, body.client_secret]).toEqual([201, [uri], undefined]);
  });

  it.each([
    "http://app.test/cb",
    "http://localhost.app.test/cb",
    "http://localhost:1@app.test/cb",
    "https://app.test/cb#",
    "https://app.test/a b",
    "https://app.test/\0",
    "JavaScript://%0Aalert(1)",
    "data:/text/html,x",
    "file:///cb",
    "/cb",
    "https:/app.test/cb",
    `https://app.test/${"x".repeat(1000)}`,
  ])("refuses the redirect address %#", async (uri) => {
    const { status, body } = await register(gateway, { redirect_uris: [CALLBACK, uri] });

    expect([status, body.error]).toEqual([400, "invalid_redirect_uri"]);
    expect(body.error_description).toContain("redirect_uris.1");
  });

  it.each([
    [{ grant_types: ["client_credentials"] }, 400, "grant_types"],
    [{ response_types: ["token"] }, 400, "response_types"],
    [{ token_endpoint_auth_method: "private_key_jwt" }, 400, "token_endpoint_auth_method"],
    [{ redirect_uris: undefined }, 400, "redirect_uris: is required"],
    [{ client_name: "x".repeat(20_000) }, 413, "limit"],
  ])("refuses bad metadata %#, and names the cause", async (metadata, status, cause) => {
    const answer = await register(gateway, metadata);

    expect([answer.status, answer.body.error_description]).toEqual([status, expect.stringContaining(cause)]);
  });

  it("makes a name one plain line", async () => {
    const { body } = await register(gateway, { client_name: "A\0\n\u202egent\u200b \ud800" });

    expect(body.client_name).toBe("A gent \ufffd");
  });

  it("drops the oldest unused registrations at the limit, and never one in use", async () => {
    const { session } = await gateway.tenant().signInCy();
    const [connected, unused] = [await OAuthClient.of(session), await OAuthClient.of(session)];
    const tokens = await connected.connect();

    for (let count = 0; count < 5; count += 1) await register(gateway);

    expect((await gateway.dump()).ClientRegistration).toHaveLength(4);
    expect((await connected.refresh(tokens)).status).toBe(200);
    expect((await unused.refresh(tokens)).body.error).toBe("invalid_client");
  });

  // Last, since it uses up the minute's allowance.
  it("is limited by the minute", async () => {
    let answer = await register(gateway);
    for (let count = 0; count < 2 * PER_MINUTE && answer.status !== 429; count += 1) {
      answer = await register(gateway, { redirect_uris: [] });
    }

    expect([answer.status, answer.body.error_description]).toEqual([429, expect.stringContaining("40")]);
    expect(Number(answer.headers.get("retry-after"))).toBeGreaterThan(0);
  });
});
