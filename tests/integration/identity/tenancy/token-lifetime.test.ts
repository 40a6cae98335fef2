import { expect, it } from "vitest";
import { memberConfig, PASSWORD, useGateway, type Caller } from "../../harness";
import { OAuthClient } from "../../harness/oauth-client";

const DAY = 86_400;
const operator = { ...memberConfig("ops", "ada", "admin"), operator: true, password: PASSWORD };
const gateway = useGateway({ tenants: { ops: { members: [operator] } } });

/** A tenant that the config file does not manage, with its admin's browser. */
async function newTenant(slug: string): Promise<Caller> {
  const admin = await gateway.signIn("ada@ops.test", PASSWORD, slug);
  await admin.post("/tenants", { slug });
  return admin;
}

function statuses(...callers: Caller[]): Promise<number[]> {
  return Promise.all(callers.map((caller) => caller.status("GET", "members/me/token")));
}

it("bounds the tokens and clients that exist, as it was told beforehand, and for good", async () => {
  const admin = await newTenant("bounded");
  const old = await admin.mint();
  const oldClient = await OAuthClient.of(admin);
  const oldTokens = await oldClient.connect();
  gateway.advance(2 * DAY);
  const parent = await admin.mint({ access: "manage" });
  gateway.advance(2 * DAY);
  const child = await parent.mint();
  const brief = await admin.mint({ expiresIn: 60 });
  const stream = await old.mcp().listen();
  const body = { maxTokenLifetime: 3 * DAY };

  expect((await admin.post("losses/patch", body)).losses).toMatchObject([
    { kind: "tokens", count: 1, names: ["ada@ops.test"] },
    { kind: "clients", count: 1 },
    { kind: "shortenedTokens", count: 2 },
  ]);
  expect(await statuses(old, parent, child, brief)).toEqual([200, 200, 200, 200]);
  expect(await admin.patch("", body)).toMatchObject(body);

  expect(await statuses(old, parent, child, brief)).toEqual([401, 200, 200, 200]);
  await expect.poll(() => stream.ended).toBe(true);
  const listed = await admin.items("members/me/tokens?sort=expiresAt");
  expect(listed.map(({ expiresAt }) => gateway.secondsUntil(expiresAt))).toEqual([60, DAY, DAY]);

  await admin.patch("", { maxTokenLifetime: null });
  gateway.advance(DAY);
  expect(await statuses(old, parent, child, gateway.tenant("ops").ada)).toEqual([401, 401, 401, 200]);
  expect((await oldClient.refresh(oldTokens)).body.error).toBe("invalid_grant");
});

it("bounds new tokens, and no refresh carries a client past it", async () => {
  const admin = await newTenant("limited");
  const tooShort = await admin.send("PATCH", "", { maxTokenLifetime: 90 });
  await admin.patch("", { maxTokenLifetime: DAY });
  const tooLong = await admin.send("POST", "members/me/tokens", { name: "long", expiresIn: DAY + 1 });
  expect([tooShort.body.errors, tooLong.body.errors]).toMatchObject([
    [{ field: "maxTokenLifetime" }],
    [{ field: "expiresIn", message: expect.stringContaining(String(DAY)) }],
  ]);
  const { expiresAt } = await admin.post("members/me/tokens", { name: "default" });
  expect(gateway.secondsUntil(expiresAt)).toBe(DAY);

  const client = await OAuthClient.of(admin);
  const first = await client.connect();
  gateway.advance(DAY - 60);
  const { body: last } = await client.refresh(first);
  expect([last.expires_in, await client.statusWith(last)]).toEqual([60, 200]);

  gateway.advance(60);
  expect([await client.statusWith(last), (await client.refresh(last)).status]).toEqual([401, 400]);
});

it("is set by the config file, whose own tokens no restart renews", async () => {
  const { ada } = gateway.tenant("ops");
  const maxTokenLifetime = 30 * DAY;
  const config = { tenants: [{ slug: "ops", members: [operator], maxTokenLifetime }] };
  await gateway.start({ config });
  expect(await ada.get("")).toMatchObject({ maxTokenLifetime });
  const { token } = await ada.get("members/me/token");

  gateway.advanceTo(token.expiresAt);
  await gateway.start({ config });

  expect(await statuses(ada)).toEqual([401]);
});
