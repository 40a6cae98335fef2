import { join } from "node:path";
import { createRemoteJWKSet, decodeJwt, jwtVerify } from "jose";
import { pino } from "pino";
import { expect, inject, it, onTestFinished } from "vitest";
import { systemClock } from "../../../../lib/core/base/clock";
import { readEnvironment } from "../../../../lib/entry/server/environment";
import { writeBackup } from "../../../../lib/store/maintenance/backup";
import { restoreBackup } from "../../../../lib/store/maintenance/restore";
import { rotateKey } from "../../../../lib/store/maintenance/rotate-key";
import { NOTES, startRestService } from "../../../fixtures/rest-service";
import { Gateway, seen, useGateway, type Tenant } from "../../harness";
import { createStorage } from "../../harness/storage";
import { textOf } from "../oauth/support";
import { failureOf, guarded, LOGINS } from "./support";

const gateway = useGateway({ extraTenants: 1 });
const auth = { type: "signed-identity" };

async function keysOf({ url }: Gateway): Promise<any> {
  return (await fetch(`${url}/.well-known/jwks.json`)).json();
}

/** As the manual's verifier: the signature, the issuer and the audience, and nothing else. */
async function verify(token: string, { slug }: Tenant, audience: string) {
  const keys = createRemoteJWKSet(new URL(`${gateway.url}/.well-known/jwks.json`));
  const issuer = `${gateway.runtime.services.links.origin}/t/${slug}`;
  return (await jwtVerify(token, keys, { issuer, audience, currentDate: new Date(gateway.now) })).payload;
}

async function team() {
  const tenant = gateway.tenant();
  const wiki = await guarded(async (token, url) => (await verify(token, tenant, url)).sub?.split("@")[0]);
  await tenant.ada.post("providers", { slug: "wiki", url: wiki.url, auth });
  return { tenant, wiki, ada: tenant.ada, bob: tenant.bob, lastClaims: () => decodeJwt(wiki.tokens.at(-1)!) };
}

if (inject("databaseUrl")) {
  // First, so that the key does not exist yet.
  it("two replicas that make the key at once end with the same one", async () => {
    const second = new Gateway();
    await second.startBeside(gateway);
    onTestFinished(() => second.stop());
    const [here, there] = await Promise.all([keysOf(gateway), keysOf(second)]);
    expect(there).toEqual(here);
  });
}

it("each member and thread has a token and a list of its own", async () => {
  const { tenant, ada, bob, wiki, lastClaims } = await team();
  expect(seen(await ada.turn(), "wiki").tools).toEqual(LOGINS.ada);
  expect(seen(await bob.turn(), "wiki").tools).toEqual(LOGINS.bob);
  expect(lastClaims()).not.toHaveProperty("thread");

  await bob.mcp({ thread: "night" }).call("wiki__read_page");
  const iat = Math.floor(gateway.now / 1000);
  const claims = { sub: bob.email, aud: wiki.url, tenant: tenant.slug, groups: [], thread: "night" };
  expect(lastClaims()).toMatchObject({ ...claims, iat, exp: iat + 300 });
  expect([wiki.tokens.length, wiki.inner.listings()]).toEqual([3, 3]);
  expect((await failureOf(tenant.cy))?.message).toContain("An admin has to");
  expect(await textOf(bob)).toBe("read_page ran as bob");
});

it("changed groups reach the next token, and a new token costs no discovery or session", async () => {
  const { ada, wiki, lastClaims } = await team();
  await ada.put("members/bob", { groups: ["sre"] });
  const platform = await ada.mint({ access: "host" });
  const hosted = await platform.mint({ access: "use" }, "bob");
  await textOf(hosted);
  const statements = gateway.runtime.store.queryCount;
  await textOf(hosted);
  expect(gateway.runtime.store.queryCount).toBe(statements);
  expect([wiki.tokens.length, lastClaims().groups]).toEqual([1, ["sre"]]);

  await ada.put("members/bob", { groups: ["sales"] });
  await textOf(hosted);
  expect([wiki.tokens.length, lastClaims().groups]).toEqual([2, ["sales"]]);

  const setUps = wiki.setUps();
  gateway.advance(301);
  const echoed = await textOf(hosted, "echo");
  expect([wiki.tokens.length, wiki.setUps()]).toEqual([3, setUps]);
  expect(echoed).toBe("Tokens: [redacted] [redacted] [redacted]");
});

it("changed groups reach the tool list at once, in every thread", async () => {
  const { ada } = gateway.tenant();
  const wiki = await guarded(async (token) => (decodeJwt(token).groups as string[])[0]);
  await ada.post("providers", { slug: "wiki", url: wiki.url, auth });
  const toolsIn = async (groups: string[]) => {
    await ada.put("members/hosted", { groups });
    const hosted = await (await ada.mint({ access: "host" })).mint({ access: "use" }, "hosted");
    return [seen(await hosted.turn(), "wiki").tools, seen(await hosted.turn("night"), "wiki").tools];
  };

  expect(await toolsIn([])).toEqual([[], []]);
  expect(await toolsIn(["ada"])).toEqual([LOGINS.ada, LOGINS.ada]);
  expect(await toolsIn(["bob"])).toEqual([LOGINS.bob, LOGINS.bob]);
});

it("another tenant that names the same address is turned away", async () => {
  const { bob, wiki } = await team();
  const rival = gateway.tenant();
  await rival.ada.post("providers", { slug: "wiki", url: wiki.url, auth });

  expect(await textOf(bob)).toBe("read_page ran as bob");
  expect(seen(await rival.bob.turn(), "wiki")).toEqual({
    status: "rejected",
    tools: [],
    failure: "rejected",
  });
  expect(await verify(wiki.tokens.at(-1)!, rival, wiki.url)).toMatchObject({ sub: rival.bob.email });
});

it("an OpenAPI service gets a token for its base address", async () => {
  const notes = await startRestService();
  onTestFinished(() => notes.close());
  const tenant = gateway.tenant();
  const openapi = { document: JSON.stringify(NOTES) };
  await tenant.ada.post("providers", { slug: "wiki", url: notes.url, openapi, auth });
  await textOf(tenant.bob, "listNotes");
  const token = notes.requests[0]?.headers.authorization?.replace("Bearer ", "") ?? "";
  expect(await verify(token, tenant, notes.url)).toMatchObject({ sub: tenant.bob.email });
});

it("the key outlives a restore but not a new root key, and only its public part is served", async () => {
  const [source, target] = [new Gateway(), new Gateway()];
  onTestFinished(async () => void (await Promise.all([source.dispose(), target.dispose()])));
  [source.storage, target.storage] = await Promise.all([createStorage(), createStorage()]);
  const [oldKey, newKey] = ["a".repeat(32), "b".repeat(32)];
  const storeOf = ({ storage }: Gateway, TOOLSCOPE_SECRET: string) =>
    readEnvironment({ ...storage!.env, TOOLSCOPE_SECRET }, storage!.dataDir).store;
  const [file, log] = [join(source.storage.folder, "all.backup"), pino({ level: "silent" })];

  await source.start({ env: { TOOLSCOPE_SECRET: oldKey } });
  const keys = await keysOf(source);
  await writeBackup(source.runtime.store, file, new Date());
  await restoreBackup(storeOf(target, oldKey), file, log, false);
  await target.start({ env: { TOOLSCOPE_SECRET: oldKey } });
  expect(await keysOf(target)).toEqual(keys);

  await target.stop();
  await rotateKey(storeOf(target, oldKey), target.storage!.dataDir, newKey, systemClock, log);
  await target.start({ env: { TOOLSCOPE_SECRET: newKey } });
  const [replaced, ...others] = (await keysOf(target)).keys;
  expect([replaced.x === keys.keys[0].x, others]).toEqual([false, []]);
  expect(Object.keys(keys.keys[0]).sort()).toEqual(["alg", "crv", "kid", "kty", "use", "x", "y"]);
});
