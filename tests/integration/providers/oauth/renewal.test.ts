import { describe, expect, inject, it, onTestFinished, vi } from "vitest";
import { Revoker } from "../../../../lib/providers/oauth/revocation";
import { Gateway, NEGATIVE_TTL, Person, seen, stateOf, useGateway } from "../../harness";
import { connect, CONNECTION, HOUR, teamWithWiki, textOf } from "./support";

// Overlays outlast tokens here, so that only the calls need a token.
const gateway = useGateway({ discovery: { ttl: 100 * HOUR }, extraTenants: 3 });
const RAN = "read_page ran";

async function connected() {
  const team = await teamWithWiki(gateway);
  await connect(team.bob, "bob");
  expect(await textOf(team.bob)).toBe(RAN);
  return { ...team, refreshes: () => team.wiki.grants("refresh_token") };
}

it("a token is refreshed once, before it expires, under the same overlay and upstream session", async () => {
  const { wiki, bob, refreshes } = await connected();
  gateway.advance(HOUR - 600);
  await textOf(bob);
  expect(refreshes()).toBe(0);

  for (const round of [1, 2]) {
    gateway.advance(round === 1 ? 400 : HOUR - 200);
    wiki.expireAccessTokens();
    expect(new Set(await Promise.all(Array.from({ length: 10 }, () => textOf(bob))))).toEqual(new Set([RAN]));
    expect(refreshes()).toBe(round);
  }
  expect([wiki.inner.listings(), wiki.inner.received({ method: "initialize" }).length]).toEqual([1, 1]);
});

it("a 401 gets one refresh, and the call is then made once", async () => {
  const { wiki, bob, refreshes } = await connected();
  wiki.expireAccessTokens();
  expect([await textOf(bob), refreshes(), wiki.inner.calls().length]).toEqual([RAN, 1, 2]);

  wiki.inner.revokeKey("bob");
  expect([await textOf(bob), refreshes()]).toEqual([expect.stringContaining("rejected the credential"), 2]);
});

it("a refused refresh is a rejection that asks nobody again until its time, and a new consent mends it", async () => {
  const { wiki, ada, bob } = await connected();
  await connect(ada, "ada");
  await wiki.revokeGrants();
  const before = wiki.oidc.requests.length;

  expect(await textOf(bob)).toContain("invalid_grant");
  expect(stateOf(await bob.turn(), "wiki")).toMatchObject({
    status: "rejected",
    fixUrl: expect.stringContaining("provider=wiki"),
  });
  expect(seen(await ada.view(), "wiki").failure).toBeUndefined();
  gateway.advance(NEGATIVE_TTL);
  await bob.turn();
  await gateway.settled();

  expect(wiki.oidc.requests.slice(before)).toEqual(["/token", "/token"]);
  await connect(bob, "bob");
  expect(await textOf(bob)).toBe(RAN);
});

const OUTAGES: [name: string, status: number, body: string][] = [
  ["a 503", 503, ""],
  ["a proxy's 403 page", 403, "<h1>Blocked</h1>"],
  ["temporarily_unavailable", 400, '{"error":"temporarily_unavailable"}'],
  ["a redirect", 307, ""],
];

it("an outage of the token endpoint is transient, and keeps the tokens", async () => {
  const { wiki, bob } = await connected();
  for (const [name, status, body] of OUTAGES) {
    wiki.oidc.intercept = (_, response) =>
      Boolean(response.writeHead(status, { location: "/elsewhere" }).end(body));
    gateway.advance(HOUR - 60);
    expect(await textOf(bob), name).toBe(RAN);

    gateway.advance(60);
    expect(await textOf(bob), name).toContain("could not be renewed");
    await bob.post("overlays/refresh");
    expect(seen(await bob.view(), "wiki"), name).toMatchObject({ status: "stale", failure: "transient" });
    expect(wiki.oidc.requests, name).not.toContain("/elsewhere");

    wiki.oidc.intercept = undefined;
    expect(await textOf(bob), name).toBe(RAN);
    await bob.post("overlays/refresh");
    expect(seen(await bob.view(), "wiki").status, name).toBe("fresh");
  }
});

it("renewed tokens are kept even if the database fails just then", async () => {
  const { bob, refreshes } = await connected();
  gateway.advance(HOUR);
  const write = vi
    .spyOn(gateway.runtime.store, "write")
    .mockRejectedValueOnce(new Error("The connection was lost."));
  onTestFinished(() => write.mockRestore());

  expect([await textOf(bob), await textOf(bob), refreshes()]).toEqual([RAN, RAN, 1]);
});

describe("the tokens are revoked", () => {
  const live = async ({ oidc: { provider }, issued }: Awaited<ReturnType<typeof teamWithWiki>>["wiki"]) => {
    const found = issued.map(
      async (token) => (await provider.AccessToken.find(token)) ?? provider.RefreshToken.find(token),
    );
    return (await Promise.all(found)).filter(Boolean).length;
  };

  it.each([
    ["on disconnect", `${CONNECTION}?thread=one`],
    ["when their thread ends", "members/me/threads/one"],
    ["when their provider is removed", "providers/wiki"],
  ])("%s", async (_, path) => {
    const { wiki, ada } = await teamWithWiki(gateway);
    await connect(ada, "ada", { thread: "one" });
    expect(await live(wiki)).toBe(2);
    await ada.delete(path);
    await expect.poll(() => live(wiki)).toBe(0);
  });

  it("at a server that publishes only OpenID metadata", async () => {
    const { wiki, ada } = await teamWithWiki(gateway);
    wiki.oidc.intercept = ({ url }, response) =>
      url === "/.well-known/oauth-authorization-server" && Boolean(response.writeHead(404).end());
    await connect(ada, "ada");
    expect(await live(wiki)).toBe(2);
    await ada.delete(CONNECTION);
    await expect.poll(() => live(wiki)).toBe(0);
  });

  it("when their member is removed, and are not looked for when a key is replaced", async () => {
    const { wiki, tenant, ada } = await teamWithWiki(gateway);
    const { bob } = await tenant.withTracker();
    const { email, session } = await tenant.join("eve");
    await connect(session, "eve");
    const run = vi.spyOn(Revoker.prototype, "run");
    onTestFinished(() => run.mockRestore());

    await bob.connect("another key");
    await ada.patch("providers/tracker", { disabled: true });
    expect([run.mock.calls.length, await live(wiki)]).toEqual([0, 2]);

    await ada.delete(`members/${email}`);
    await expect.poll(() => live(wiki)).toBe(0);
  });

  /** Disconnects while the server gives these answers to revocations, the refresh token's first. */
  async function disconnectWith(...answers: [status: number, error?: string][]) {
    const { wiki, bob } = await teamWithWiki(gateway);
    await connect(bob, "bob");
    let asked = 0;
    wiki.oidc.intercept = (_, response) => {
      const [status, error] = answers[asked++]!;
      return Boolean(response.writeHead(status).end(JSON.stringify({ error })));
    };
    await bob.delete(CONNECTION);
    await expect.poll(() => asked).toBe(2);
    wiki.oidc.intercept = undefined;
    const attempts = async () => {
      const rows = await gateway.runtime.store.db.oAuthTokens.findMany({ where: { tenant: bob.tenant } });
      return rows.map(({ revokeAttempts }) => revokeAttempts);
    };
    return { wiki, attempts };
  }

  it("later, if the authorization server refuses or is down", async () => {
    const cases = {
      "refuses the client": await disconnectWith([401, "invalid_client"], [401, "invalid_client"]),
      "refuses the access token without a reason": await disconnectWith([200], [404]),
      "refuses to revoke refresh tokens": await disconnectWith([400, "unsupported_token_type"], [200]),
    };
    const down = await connected();
    down.wiki.oidc.intercept = (_, response) => Boolean(response.writeHead(503).end());
    await down.bob.delete(CONNECTION);
    await expect.poll(() => gateway.logs.join()).toContain(`"tenant":"${down.bob.tenant}","attempts":1`);
    down.wiki.oidc.intercept = undefined;
    const refusing = Object.entries(cases);
    for (const [message, { attempts }] of refusing) await expect.poll(attempts, { message }).toEqual([1]);

    gateway.advance(HOUR / 6);
    await gateway.runtime.upkeep.run();
    for (const [name, { attempts }] of refusing) expect(await attempts(), name).toEqual([1]);

    gateway.advance(HOUR);
    await gateway.runtime.upkeep.run();
    for (const [name, { wiki, attempts }] of refusing)
      expect([await live(wiki), await attempts()], name).toEqual([0, []]);
    expect(await live(down.wiki)).toBe(0);
    expect(await gateway.runtime.store.db.oAuthTokens.count({ where: { tenant: down.bob.tenant } })).toBe(0);
  });

  it("as far as they can be, at a server that revokes no access tokens", async () => {
    const { attempts } = await disconnectWith([200], [400, "unsupported_token_type"]);
    await expect.poll(attempts).toEqual([]);
  });
});

if (inject("databaseUrl")) {
  describe("with a second replica", () => {
    async function withReplica() {
      const team = await connected();
      const second = new Gateway();
      await second.startBeside(gateway);
      onTestFinished(() => second.stop());
      gateway.advance(HOUR);
      second.now = gateway.now;
      return { ...team, second, bobThere: new Person(second, team.tenant.slug, "bob") };
    }

    it("one refresh serves both", async () => {
      const { bob, bobThere, refreshes } = await withReplica();
      const answers = await Promise.all(
        Array.from({ length: 10 }, (_, index) => textOf(index % 2 ? bob : bobThere)),
      );
      expect([new Set(answers), refreshes()]).toEqual([new Set([RAN]), 1]);
    });

    it("one that stalled past its lease, and is then refused, keeps the winner's tokens", async () => {
      const { wiki, bob, bobThere, second } = await withReplica();
      const stalled = new Promise<() => void>((resolve) => {
        wiki.oidc.intercept = (_, response) => {
          resolve(() => response.writeHead(400).end('{"error":"invalid_grant"}'));
          return true;
        };
      });
      const losing = textOf(bob);
      const refuse = await stalled;
      wiki.oidc.intercept = undefined;
      second.advance(60);
      expect(await textOf(bobThere)).toBe(RAN);

      refuse();

      expect([await losing, await textOf(bob), await textOf(bobThere)]).toEqual([RAN, RAN, RAN]);
    });
  });
}
