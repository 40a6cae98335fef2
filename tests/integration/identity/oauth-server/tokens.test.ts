import { describe, expect, it } from "vitest";
import { BOB_KEY, BOB_TOOLS, prefixed, useGateway, type Tenant } from "../../harness";
import { OAuthClient, register } from "../../harness/oauth-client";

const DAY = 86_400;
const gateway = useGateway({
  limits: { registrationsPerMinute: 1000 },
  tenants: { narrow: { profiles: [{ slug: "triage", tools: ["*"] }] } },
});

async function connected(tenant: Tenant = gateway.tenant(), signingIn = tenant.signInCy()) {
  const { email, session } = await signingIn;
  const client = await OAuthClient.of(session);
  return { tenant, email, session, client, tokens: await client.connect() };
}

/** For somebody who has no tokens, and whom an admin can change. */
function newcomerConnected(tenant = gateway.tenant()) {
  return connected(tenant, tenant.join("eve"));
}

function expectInvalidGrant({ status, body }: { status: number; body: any }): void {
  expect([status, body.error]).toEqual([400, "invalid_grant"]);
}

describe("a code", () => {
  it("is only for its client, verifier, redirect address and resource", async () => {
    const { session, client } = await connected();
    const { code } = await client.decide();

    expectInvalidGrant(await client.redeem(code, { client_id: (await OAuthClient.of(session)).id }));
    expectInvalidGrant(await client.redeem(code, { code_verifier: "x".repeat(43) }));
    expectInvalidGrant(await client.redeem(code, { redirect_uri: "http://127.0.0.1:2/callback" }));
    expect((await client.redeem(code, { code_verifier: undefined })).body.error).toBe("invalid_request");
    expect((await client.redeem(code, { resource: `${gateway.url}/mcp/narrow` })).body.error).toBe(
      "invalid_target",
    );
    expect((await client.redeem(code, { grant_type: "password" })).body.error).toBe("unsupported_grant_type");

    const { headers, body } = await client.redeem(code, {
      resource: `${client.resource.replace("http", "HTTP")}/`,
    });
    expect(body).toMatchObject({ token_type: "Bearer", expires_in: 3600, scope: "use" });
    expect(headers.get("cache-control")).toBe("no-store");
  });

  it("lasts five minutes", async () => {
    const { client } = await connected();
    const { code } = await client.decide();

    gateway.advance(300);

    expectInvalidGrant(await client.redeem(code));
  });

  it("works once, and a second use revokes what the first gave", async () => {
    const { client } = await connected();
    const { code } = await client.decide();

    const answers = await Promise.all([client.redeem(code), client.redeem(code)]);

    expect(answers.map(({ status }) => status).sort()).toEqual([200, 400]);
    expect(await client.statusWith(answers.find(({ status }) => status === 200)!.body)).toBe(401);
  });

  it("of a client with a secret needs that secret, in the header or the form", async () => {
    const { session } = await gateway.tenant().signInCy();
    const { client_id, client_secret } = (await register(gateway, { token_endpoint_auth_method: undefined }))
      .body;
    const client = new OAuthClient(gateway, client_id, session);
    const { code } = await client.decide();
    const basic = (secret: string) => ({ authorization: `Basic ${btoa(`${client_id}:${secret}`)}` });

    for (const { status, body } of [
      await client.redeem(code),
      await client.redeem(code, {}, basic("wrong")),
    ]) {
      expect([status, body.error]).toEqual([401, "invalid_client"]);
    }
    const { body: tokens } = await client.redeem(code, { client_id: undefined }, basic(client_secret));
    expect((await client.refresh(tokens)).status).toBe(401);
    expect((await client.refresh(tokens, { client_secret })).status).toBe(200);
    expect(JSON.stringify(await gateway.dump())).not.toContain(client_secret);
  });
});

describe("an access token", () => {
  it("gives its member's tools for an hour, and reads nothing from the database once warm", async () => {
    const { tenant } = await gateway.team();
    const { session, client, tokens } = await connected(tenant);
    await session.connect(BOB_KEY);
    const mcp = client.holding(tokens).mcp();
    expect(await mcp.names()).toEqual(prefixed(BOB_TOOLS));
    await gateway.settled();
    const { tokenUsage, discovery } = gateway.runtime;
    await Promise.all([tokenUsage.flush(), discovery.usage.flush()]);
    await mcp.names();

    const before = gateway.runtime.store.queryCount;
    for (let count = 0; count < 5; count += 1) await mcp.names();
    expect(gateway.runtime.store.queryCount).toBe(before);

    gateway.advance(3600);
    expect(await client.statusWith(tokens)).toBe(401);
  });

  it("works at its own endpoint and nowhere else, the API included", async () => {
    const tenant = gateway.tenant("narrow");
    await tenant.addProvider({ tools: [] });
    const { client } = await connected(tenant);
    const paths = ["", "/providers/tracker", "/profiles/triage"];

    for (const own of paths) {
      const tokens = await client.connect({ resource: client.resource + own });
      for (const path of paths) expect(await client.statusWith(tokens, path)).toBe(path === own ? 200 : 401);
      expect(await client.statusWith(tokens, `${own}/?thread=any`)).toBe(200);
      expect(await client.holding(tokens).status("GET", "members/me/view")).toBe(401);
      expect(await client.statusWith({ access_token: tokens.refresh_token }, own)).toBe(401);
    }
  });

  it("is stored and logged nowhere, nor is the refresh token or the code", async () => {
    const { client } = await connected();
    const { code } = await client.decide();
    const { access_token, refresh_token } = (await client.redeem(code)).body;

    const everything = JSON.stringify([await gateway.dump(), gateway.logs]);

    for (const secret of [code, access_token, ...refresh_token.slice(4).split(".")]) {
      expect(everything).not.toContain(secret);
    }
  });
});

describe("a refresh token", () => {
  it("rotates, and leaves earlier access tokens working", async () => {
    const { client, tokens: first } = await connected();
    const second = (await client.refresh(first)).body;
    const third = (await client.refresh(second)).body;

    expect(new Set([first, second, third].map(({ refresh_token }) => refresh_token)).size).toBe(3);
    expect([await client.statusWith(first), await client.statusWith(third)]).toEqual([200, 200]);
  });

  it("is useless to another client and for another resource, and is not spent by the attempt", async () => {
    const { session, client, tokens } = await connected();
    const other = await OAuthClient.of(session);

    expectInvalidGrant(await other.refresh(tokens));
    expectInvalidGrant(await client.refresh({ refresh_token: "\0" }));
    expect((await other.post("revoke", { token: tokens.refresh_token })).status).toBe(200);
    expect((await other.post("revoke", { token: tokens.access_token })).status).toBe(200);
    const elsewhere = { resource: `${client.resource}/profiles/triage` };
    expect((await client.refresh(tokens, elsewhere)).body.error).toBe("invalid_target");

    expect([await client.statusWith(tokens), (await client.refresh(tokens)).status]).toEqual([200, 200]);
  });

  it("leaves only the last twenty access tokens", async () => {
    const { client, tokens: first } = await connected();
    expect(await client.statusWith(first)).toBe(200);

    let tokens = first;
    for (let count = 0; count < 20; count += 1) tokens = (await client.refresh(tokens)).body;

    expect([await client.statusWith(first), await client.statusWith(tokens)]).toEqual([401, 200]);
  });

  it("dies after 30 idle days, and is then swept away", async () => {
    const { email, tenant, client, tokens } = await connected();
    gateway.advance(29 * DAY);
    const renewed = (await client.refresh(tokens)).body;
    gateway.advance(29 * DAY);
    const last = await client.refresh(renewed);
    gateway.advance(31 * DAY);

    expect(last.status).toBe(200);
    expectInvalidGrant(await client.refresh(last.body));
    expect(await tenant.ada.items(`members/${email}/clients`)).toEqual([]);
    await gateway.runtime.upkeep.run();
    expect((await gateway.dump()).ConnectedClient).toEqual([]);
  });
});

describe("a connected client", () => {
  type Connected = Awaited<ReturnType<typeof connected>>;
  const idOf = async ({ session }: Connected) => (await session.items("members/me/clients"))[0].id;

  it("is listed once, with its last use, and apart from tokens", async () => {
    const { session, client, tokens } = await newcomerConnected();
    await client.decide();
    const refreshed = (await client.refresh(tokens)).body;
    gateway.advance(60);
    await client.statusWith(refreshed);

    expect(await session.items("members/me/clients")).toMatchObject([
      { name: "Agent", endpoint: client.resource, lastUsedAt: new Date(gateway.now).toISOString() },
    ]);
    expect(await session.items("members/me/tokens")).toEqual([]);
    expect(await session.get("members/me")).toMatchObject({ clients: 1, tokens: 0 });
  });

  it.each<[string, (it: Connected) => Promise<unknown>]>([
    ["its member revokes it", async (it) => it.session.delete(`members/me/clients/${await idOf(it)}`)],
    [
      "an admin revokes it",
      async (it) => it.tenant.ada.delete(`members/${it.email}/clients/${await idOf(it)}`),
    ],
    ["it revokes its refresh token", (it) => it.client.post("revoke", { token: it.tokens.refresh_token })],
    ["its member is removed", (it) => it.tenant.ada.delete(`members/${it.email}`)],
    ["its member is disabled", (it) => it.tenant.ada.put(`members/${it.email}`, { disabled: true })],
  ])("ends at once, with its open stream, when %s", async (_, end) => {
    const all = await newcomerConnected();
    const { client, tokens } = all;
    const stream = await client.holding(tokens).mcp().listen();

    await end(all);

    expect(await client.statusWith(tokens)).toBe(401);
    expectInvalidGrant(await client.refresh(tokens));
    await expect.poll(() => stream.ended).toBe(true);
  });

  it("of a profile ends with it, and does not pass to a new profile of that name", async () => {
    const { tenant, client } = await connected();
    const profile = { slug: "triage", tools: ["*"] };
    await tenant.ada.post("profiles", profile);
    const tokens = await client.connect({ resource: `${client.resource}/profiles/triage` });
    expect(await client.statusWith(tokens, "/profiles/triage")).toBe(200);

    await tenant.ada.delete("profiles/triage");
    await tenant.ada.post("profiles", profile);

    expect(await client.statusWith(tokens, "/profiles/triage")).toBe(401);
    expectInvalidGrant(await client.refresh(tokens));
  });

  it("can revoke one access token and stay connected", async () => {
    const { client, tokens } = await connected();
    await client.statusWith(tokens);

    await client.post("revoke", { token: tokens.access_token });

    expect([await client.statusWith(tokens), (await client.refresh(tokens)).status]).toEqual([401, 200]);
  });

  it("is out of another member's reach", async () => {
    const all = await connected();
    const path = `members/me/clients/${await idOf(all)}`;

    expect(await all.tenant.bob.status("DELETE", path)).toBe(404);
    expect(await all.client.statusWith(all.tokens)).toBe(200);
  });

  it("gets no more tokens once its member is an auditor, nor after they leave and come back", async () => {
    const { tenant, email, client, tokens } = await newcomerConnected();
    const { code } = await client.decide();

    await tenant.ada.put(`members/${email}`, { role: "auditor" });
    expectInvalidGrant(await client.refresh(tokens));
    await tenant.ada.delete(`members/${email}`);
    await tenant.join("eve");

    expectInvalidGrant(await client.refresh(tokens));
    expectInvalidGrant(await client.redeem(code));
  });
});
