import { cp, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it } from "vitest";
import {
  Caller,
  memberConfig,
  PASSWORD,
  secretOf,
  Tenant,
  tenantConfig,
  tokenOf,
  type Gateway,
} from "../../harness";
import { runHere } from "../../harness/command-here";
import { OAuthClient } from "../../harness/oauth-client";
import { createStorage } from "../../harness/storage";
import { decide, heldId } from "../../tools/policy/support";
import { newGateway } from "./support";

const NEW_PASSWORD = "another long password";
const ASK = [{ match: {}, permission: "ask" }];

function configWith(isCyOperator: boolean, moreMembers: object[] = []) {
  const members = [
    { ...memberConfig("acme", "ada", "admin"), operator: true, password: PASSWORD },
    memberConfig("acme", "bob", "member"),
    { ...memberConfig("acme", "cy", "member"), operator: isCyOperator },
    ...moreMembers,
  ];
  return { tenants: [tenantConfig("acme", { members, policy: undefined }), tenantConfig("paused")] };
}

async function inviteTo(admin: Caller, gateway: Gateway, email: string): Promise<Caller> {
  const { url } = await admin.post("invitations", { email });
  await gateway.visitor().post("/invitation/accept", { link: secretOf(url), password: PASSWORD });
  return gateway.signIn(email, PASSWORD, admin.tenant);
}

// The target is this run's kind of store. Every caller goes through `server`, which later leads to the restored one.
it("a restore brings back no access that was taken away after the backup", async () => {
  const source = newGateway();
  source.storage = await createStorage("");
  await source.start({ config: configWith(true) });
  let serving = source;
  const server = {
    get url() {
      return serving.url;
    },
  };
  const follow = ({ tenant, credential }: Caller) => new Caller(server, tenant, credential);
  const acme = new Tenant(source, "acme");
  const { ada, bob, cy } = await acme.withTracker();
  await ada.put("policy", { rules: ASK });
  const member = async (name: string, role?: string) => follow((await acme.join(name, role)).session);
  const [removed, disabled, pardoned] = [await member("rem"), await member("dis"), await member("par")];
  const [demoted, careful, leaving] = [
    await member("dem", "admin"),
    await member("car"),
    await member("lea"),
  ];
  const [revoked, kept] = [follow(await bob.mint()), follow(await bob.mint())];
  const byOldPassword = follow(await careful.mint());
  const clients = [
    await OAuthClient.of(pardoned),
    await OAuthClient.of(pardoned),
    await OAuthClient.of(removed),
  ];
  const [ended, refreshed] = [await clients[0]!.connect(), await clients[1]!.connect()];
  await clients[2]!.connect();
  const invitation = await ada.post("invitations", { email: "late@acme.test" });
  const resetBy = async (operator: Caller, email: string) =>
    secretOf((await operator.post(`/accounts/${email}/password-reset`)).url);
  const [replacedLink, exOperatorsLink] = [await resetBy(ada, bob.email), await resetBy(cy, "par@acme.test")];
  await decide(bob, await heldId(bob.mcp().call("tracker__watch_issue")), "always");
  await decide(ada, await heldId(ada.mcp().call("tracker__purge")), "once");
  await ada.post("/tenants", { slug: "gone" });
  const founder = await source.signIn(ada.email, PASSWORD, "gone");
  await (await OAuthClient.of(await inviteTo(founder, source, "guest@gone.test"))).connect();
  await acme.addProvider({ tools: ["ping"] }, { slug: "doubted", trusted: true });
  await ada.patch("providers/tracker", { name: "Edited before the backup" });
  source.advance(1);
  await source.runtime.upkeep.run();

  source.advance(60);
  await ada.patch("providers/doubted", { trusted: false });
  await bob.delete(`members/me/tokens/${revoked.credential.tokenId}`);
  await clients[0]!.post("revoke", { token: ended.refresh_token });
  const newest = (await clients[1]!.refresh(refreshed)).body;
  await ada.delete("members/rem@acme.test");
  await ada.put("members/dis@acme.test", { disabled: true });
  await ada.put("members/dem@acme.test", { role: "member", groups: ["watched"] });
  for (const isOut of [true, false]) await ada.put("members/par@acme.test", { disabled: isOut });
  await ada.put("members/hosted-later", { disabled: true });
  await careful.put("/account/password", { current: PASSWORD, password: NEW_PASSWORD });
  await ada.delete(`invitations/${invitation.id}`);
  await resetBy(ada, bob.email);
  await ada.delete(`grants/${(await ada.items("grants"))[0].id}`);
  await ada.mcp().call("tracker__purge");
  await ada.put("members/me/switches", {
    provider: "tracker",
    upstreamName: "close_issue",
    permission: "deny",
  });
  await ada.put("policy", { rules: [{ match: { name: "list_*" }, permission: "deny" }, ...ASK] });
  await bob.delete("members/me/connections/tracker");
  await ada.put("/tenants/paused/suspension");
  await ada.delete("/tenants/gone");
  const config = configWith(false, [memberConfig("acme", "new", "member")]);
  const guarded = { secretPatterns: [{ name: "badge", pattern: "B-[0-9]+" }], recordPayloads: true };
  Object.assign(config.tenants[0]!, guarded);
  await source.start({ config });
  const [given] = await ada.items("members/new@acme.test/tokens?search=use");
  await ada.delete(`members/new@acme.test/tokens/${given.id}`);
  await source.runtime.bridge.signOut(leaving.credential.sessionId!);
  // The server has not stopped, so this is all that it wrote before it answered.
  const copy = join(source.storage.folder, "another-disk");
  await cp(join(source.storage.dataDir, "backups"), copy, { recursive: true });

  const env = { TOOLSCOPE_SECRET: (await readFile(join(source.storage.dataDir, "secret"), "utf8")).trim() };
  const target = newGateway();
  const { dataDir, env: targetEnv } = (target.storage = await createStorage());
  const backup = (await readdir(copy)).find((name) => name.endsWith(".backup"))!;
  const exit = await runHere(["restore", join(copy, backup), "--data-dir", dataDir], {
    ...targetEnv,
    ...env,
  });
  expect(exit).toMatchObject({ code: 0, stderr: "" });
  expect(exit.stdout).toMatch(
    /Applied the later revocations in .*revocations\.jsonl:\n +Removed: 1 standing grant,/,
  );
  expect(exit.stdout).not.toContain("is back");
  target.now = source.now;
  await target.start({ env });
  serving = target;

  const restored = new Tenant(target, "acme");
  const visitor = target.visitor();
  const statusOf = (caller: Caller) => caller.status("GET", "members/me/token");
  const clientAt = (index: number) => new OAuthClient(server, clients[index]!.id, pardoned);
  expect({
    tokens: await Promise.all([revoked, byOldPassword, kept].map(statusOf)),
    members: await Promise.all([removed, disabled, leaving, pardoned, careful].map(statusOf)),
    clients: [(await clientAt(0).refresh(ended)).status, (await clientAt(1).refresh(newest)).status],
    invitation: await visitor.status("POST", "/invitation/inspect", { link: secretOf(invitation.url) }),
    links: await Promise.all(
      [replacedLink, exOperatorsLink].map((link) =>
        visitor.status("POST", "/password-reset/inspect", { link }),
      ),
    ),
    operator: await restored.cy.status("GET", "/tenants"),
    suspended: await statusOf(new Tenant(target, "paused").ada),
  }).toEqual({
    tokens: [401, 401, 200],
    members: [404, 404, 401, 200, 200],
    clients: [400, 200],
    invitation: 404,
    links: [404, 404],
    operator: 403,
    suspended: 403,
  });
  expect(await restored.ada.items("providers")).toMatchObject([
    { slug: "doubted", disabled: true },
    { slug: "tracker", disabled: false },
  ]);
  expect(await restored.ada.get("/tenants/acme")).toMatchObject(guarded);
  expect(await demoted.get("members/me")).toMatchObject({ role: "member", groups: ["watched"] });
  expect(await restored.ada.get("members/hosted-later")).toMatchObject({ disabled: true });
  await expect(target.signIn("car@acme.test", PASSWORD)).rejects.toThrow("wrong");
  await target.signIn("car@acme.test", NEW_PASSWORD);
  expect([await restored.ada.items("grants"), await restored.bob.items("members/me/connections")]).toEqual([
    [],
    [],
  ]);
  expect(await restored.ada.mcp().names()).not.toEqual(expect.arrayContaining(["tracker__close_issue"]));
  expect((await restored.ada.get("policy")).rules).toHaveLength(2);
  await heldId(restored.ada.mcp().call("tracker__purge"));
  expect((await restored.ada.items("/tenants")).map(({ slug }) => slug)).toEqual(["acme", "paused"]);
  expect((await target.dump()).AuditRecord!.join()).not.toContain("invitation.accept,guest@gone.test");

  const [inServer] = await restored.ada.items("/audit?action=store.restore");
  expect(inServer).toMatchObject({ target: backup, detail: { revocations: { removed: { tenant: 1 } } } });
  const [inTenant] = await restored.ada.items("audit?action=store.restore");
  expect(Object.keys(inTenant.detail).sort()).toEqual(["backedUpAt", "revocationsUntil"]);

  await target.start({ env, config });
  const givenToken = new Caller(server, "acme", { token: tokenOf("acme", "new", "use") });
  expect(await statusOf(givenToken)).toBe(401);
}, 180_000);
