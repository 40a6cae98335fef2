import { describe, expect, it } from "vitest";
import { useGateway } from "../../harness";
import { OAuthClient } from "../../harness/oauth-client";

const MINUTE = 60;
const HOUR = 3600;
const OWNER = { "user-agent": "agent/1.0", "x-forwarded-for": "192.0.2.1" };
const ELSEWHERE = { ...OWNER, "x-forwarded-for": "198.51.100.1" };
const ANOTHER_PROGRAM = { ...OWNER, "user-agent": "curl/8.0" };

const gateway = useGateway({
  env: { TOOLSCOPE_URL: "https://tools.test", TOOLSCOPE_TRUSTED_PROXIES: "127.0.0.1" },
});

async function connected() {
  const tenant = gateway.tenant();
  const { session } = await tenant.signInCy();
  const client = await OAuthClient.of(session);
  const refresh = async ({ refresh_token }: any, sender = OWNER) =>
    (await client.post("token", { grant_type: "refresh_token", refresh_token }, sender)).body;
  const recorded = (action: string) => tenant.ada.items(`audit?action=client.${action}`);
  const endpoint = { resource: `https://tools.test/mcp/${tenant.slug}` };
  return { session, client, endpoint, refresh, recorded, first: await client.connect(endpoint) };
}

describe("a spent refresh token from the same program and network", () => {
  it("catches up with the current one within the hour, and every process stays connected", async () => {
    const { client, refresh, recorded, first } = await connected();
    const third = await refresh(await refresh(first));
    gateway.advance(8 * MINUTE);

    const idle = await refresh(first, { ...OWNER, "user-agent": "agent/0.9" });

    expect(idle.refresh_token).toBe(third.refresh_token);
    expect([await client.statusWith(third), await client.statusWith(idle)]).toEqual([200, 200]);
    expect(await recorded("catch_up")).toHaveLength(1);
    expect(await client.statusWith(await refresh(idle))).toBe(200);
    expect(JSON.stringify(await gateway.dump())).not.toMatch(/192\.0\.2\.1|tsr_/);
  });

  it("gives all who race the same successor", async () => {
    const { client, refresh, first } = await connected();

    const answers = await Promise.all([1, 2, 3, 4, 5, 6].map(() => refresh(first)));

    expect(new Set(answers.map(({ refresh_token }) => refresh_token)).size).toBe(1);
    for (const answer of answers) expect(await client.statusWith(answer)).toBe(200);
  });

  it("does not lengthen its hour by being used, and then is refused without harm to the current one", async () => {
    const { session, client, refresh, recorded, first } = await connected();
    const second = await refresh(first);
    gateway.advance(HOUR - 1);
    expect((await refresh(first)).refresh_token).toBe(second.refresh_token);
    gateway.advance(1);

    expect([await refresh(first), await refresh(first)]).toMatchObject([
      { error: "invalid_grant" },
      { error: "invalid_grant" },
    ]);

    expect(await client.statusWith(await refresh(second))).toBe(200);
    expect(await recorded("dispute")).toHaveLength(1);
    expect(await session.items("members/me/clients")).toMatchObject([
      { disputedAt: new Date(gateway.now).toISOString() },
    ]);
  });

  it("gets nothing if its secret is made up", async () => {
    const { refresh, first } = await connected();
    await refresh(first);

    const forged = { refresh_token: first.refresh_token!.replace(/\..*/, `.${"x".repeat(43)}`) };

    expect((await refresh(forged)).error).toBe("invalid_grant");
  });
});

describe("a stolen refresh token", () => {
  it.each([
    ["after its owner, from elsewhere", OWNER, ELSEWHERE],
    ["after its owner, by another program", OWNER, ANOTHER_PROGRAM],
    ["before its owner", ELSEWHERE, OWNER],
  ])("that is used %s ends the client", async (_, earlier, later) => {
    const { client, refresh, recorded, first } = await connected();
    const second = await refresh(first, earlier);

    expect((await refresh(first, later)).error).toBe("invalid_grant");
    expect(await client.statusWith(second), "for ten seconds it may be a race").toBe(200);
    gateway.advance(10);
    expect((await refresh(first, later)).error).toBe("invalid_grant");

    expect(await client.statusWith(second)).toBe(401);
    expect((await refresh(second, earlier)).error).toBe("invalid_grant");
    expect((await recorded("revoke"))[0].detail.cause).toContain("spent refresh token");
  });

  it("whose thief looks like its owner ends when the refused owner signs in again", async () => {
    const { session, client, endpoint, refresh, first } = await connected();
    const onAnotherMachine = await client.connect(endpoint);
    const stolen = await refresh(first);
    gateway.advance(HOUR);
    expect((await refresh(first)).error).toBe("invalid_grant");

    await (await OAuthClient.of(session)).connect(endpoint);

    expect((await refresh(stolen)).error).toBe("invalid_grant");
    expect(await client.statusWith(await refresh(onAnotherMachine))).toBe(200);
  });
});
