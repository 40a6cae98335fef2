import { expect, it, onTestFinished, vi } from "vitest";
import { SESSION_SECONDS } from "../../../../lib/core/base/dashboard-bridge";
import { createApiClient } from "../../../../lib/entry/api/client";
import { Cache } from "../../../../lib/store/cache";
import { View } from "../../../../lib/tools/view/view";
import { tool } from "../../../fixtures/provider";
import { BOB_KEY, PASSWORD, useGateway, type Caller } from "../../harness";
import { decide, heldId, teamWith, TOOLS } from "../../tools/policy/support";

const gateway = useGateway({ everyTenant: { policy: undefined } });
const VIEW = "members/me/view";

function read(caller: Caller, tag?: string, path = VIEW) {
  return caller.send("GET", path, undefined, { "if-none-match": tag });
}

async function tagOf(caller: Caller, path = VIEW): Promise<string> {
  return (await read(caller, undefined, path)).headers.get("etag")!;
}

function countBuilds() {
  const parts = vi.spyOn(View.prototype, "parts");
  onTestFinished(() => parts.mockRestore());
  return parts;
}

it("answers 304 without building or reading, however a proxy has dressed the tag", async () => {
  const { bob } = await gateway.team();
  await bob.turn();
  const tag = await tagOf(bob);
  const builds = countBuilds();
  const { queryCount } = gateway.runtime.store;
  for (const held of [tag, `W/${tag}`, tag.replace(/"$/, '-gzip"'), `"other", ${tag}`]) {
    const { status, text, headers } = await read(bob, held);
    expect([status, text, headers.get("etag"), headers.get("cache-control")]).toEqual([
      304,
      "",
      tag,
      "no-store",
    ]);
  }
  for (const held of ['"other"', '""', "*", tag.slice(0, 20)])
    expect((await read(bob, held)).status).toBe(200);
  expect(builds).not.toHaveBeenCalled();
  expect(gateway.runtime.store.queryCount).toBe(queryCount);
  expect((await bob.send("POST", "members/me/turns", {}, { "if-none-match": tag })).status).toBe(200);
});

it("authorizes first, and tells nothing that the document does not", async () => {
  const { ada, bob, cy } = await gateway.team();
  const agent = await bob.mint();
  const deny = (note: string) =>
    ada.put("policy", { rules: [{ match: { name: "watch_issue" }, permission: "deny", note }] });
  await deny("One reason");
  await bob.turn();
  const [own, ofAgent] = [await tagOf(bob), await tagOf(agent)];
  expect((await read(cy, own, `members/${bob.email}/view`)).status).toBe(403);
  expect((await read(cy, own)).status).toBe(200);

  await deny("Another reason");
  await ada.turn();
  expect((await read(bob, own)).status).toBe(200);
  expect((await read(agent, ofAgent)).status).toBe(304);
  await bob.delete(`members/me/tokens/${agent.credential.tokenId}`);
  expect((await read(agent, ofAgent)).status).toBe(401);
});

it("gives no 304 to a browser that has lost its access", async () => {
  const tenant = gateway.tenant();
  const { ada, bob } = tenant;
  const { email, session } = await tenant.join("eve", "admin");
  const ofBob = `members/${bob.email}/view`;
  const [own, bobs] = [await tagOf(session), await tagOf(session, ofBob)];
  const statuses = async () => [(await read(session, own)).status, (await read(session, bobs, ofBob)).status];
  expect(await statuses()).toEqual([304, 304]);

  await ada.put(`members/${email}`, { role: "member" });
  expect(await statuses()).toEqual([304, 403]);
  await ada.put(`members/${email}`, { disabled: true });
  expect(await statuses()).toEqual([404, 404]);
  await gateway.runtime.bridge.signOut(session.credential.sessionId!);
  expect(await statuses()).toEqual([401, 401]);
});

it("checks a polling browser with no statement, until its session ends in any way", async () => {
  const tenant = gateway.tenant();
  const { email, session } = await tenant.join("eve");
  const signIn = () => gateway.signIn(email, PASSWORD, tenant.slug);
  const [leaving, stolen] = [await signIn(), await signIn()];
  const tag = await tagOf(session);
  const statuses = () =>
    Promise.all([leaving, stolen, session].map(async (browser) => (await read(browser, tag)).status));
  await statuses();

  const { queryCount } = gateway.runtime.store;
  expect(await statuses()).toEqual([304, 304, 304]);
  expect(gateway.runtime.store.queryCount).toBe(queryCount);
  expect((await read(session, tag, `/tenants/another/${VIEW}`)).status).toBe(404);

  await gateway.runtime.bridge.signOut(leaving.credential.sessionId!);
  expect(await statuses()).toEqual([401, 304, 304]);
  await session.put("/account/password", { current: PASSWORD, password: `another ${PASSWORD}` });
  expect(await statuses()).toEqual([401, 401, 304]);
  gateway.advance(SESSION_SECONDS);
  expect(await statuses()).toEqual([401, 401, 401]);
});

it("builds once for members whose inputs are equal, also when they ask at once", async () => {
  const tenant = gateway.tenant();
  const names = Array.from({ length: 250 }, (_, index) => `tool_${String(index).padStart(3, "0")}`);
  await tenant.addProvider({ tools: names });
  await tenant.ada.turn();
  await tenant.ada.put("policy", { rules: [{ match: {}, permission: "ask" }] });
  const builds = countBuilds();
  const views = await Promise.all([tenant.ada.view(), tenant.bob.view(), tenant.cy.view()]);
  expect(builds).toHaveBeenCalledTimes(1);
  for (const { tools } of views) expect(tools.map(({ upstreamName }) => upstreamName)).toEqual(names);
});

it("has the typed client send the tag, and return what it holds", async () => {
  const { bob, tenant } = await gateway.team();
  const api = createApiClient({ url: gateway.url, token: bob.credential.token });
  const view = () => api("getView", { tenant: tenant.slug, member: "me" });
  const first = await view();
  expect(await view()).toBe(first);
  const changed = await bob.turn();
  expect(await view()).toEqual(changed);
});

/** As a replica that has just started would answer, and without disturbing what this one holds. */
async function readCold(caller: Caller, path: string) {
  const { services } = gateway.runtime;
  const { cache } = services;
  Object.assign(services, { cache: new Cache(services.store.changes, 1e8) });
  return read(caller, undefined, path).finally(() => Object.assign(services, { cache }));
}

it("leaves every reader with what an empty cache would give, after each kind of change", async () => {
  const { tenant, ada, cy, tracker } = await teamWith(gateway);
  const { email, session: eve } = await tenant.join("eve");
  const agent = await eve.mint();
  for (const slug of ["one", "two"]) await ada.post("profiles", { slug, tools: ["tracker__read"] });
  await cy.connect(BOB_KEY);
  await cy.turn();
  // Cy has Eve's catalog, and the profiles differ only in name, so a key that left something out would mix them up.
  const readers = [
    { caller: eve, path: VIEW },
    { caller: eve, path: `${VIEW}?profile=one` },
    { caller: eve, path: `${VIEW}?profile=two` },
    { caller: agent, path: VIEW },
    { caller: cy, path: VIEW },
  ].map((reader) => ({ ...reader, tag: "", text: "" }));

  async function poll(step: string): Promise<number[]> {
    const statuses = [];
    for (const reader of readers) {
      const { status, headers, text } = await read(reader.caller, reader.tag, reader.path);
      if (status !== 304) {
        expect(text, step).not.toBe(reader.text);
        Object.assign(reader, { tag: headers.get("etag"), text });
      }
      const cold = await readCold(reader.caller, reader.path);
      expect([reader.tag, reader.text], step).toEqual([cold.headers.get("etag"), cold.text]);
      statuses.push(status);
    }
    return statuses;
  }

  const rules = [
    { match: { name: "quiet" }, permission: "deny" },
    { match: { name: "delete_all", memberGroup: "ops" }, permission: "allow" },
  ];
  const afterMark = { match: { name: "read", after: "untrusted" }, permission: "deny" };
  const marks = [{ name: "untrusted", match: { name: "write" } }];
  const expire = () => gateway.advance(gateway.runtime.services.settings.discovery.ttl);
  const turn = () => eve.turn().then(() => gateway.settled());
  const steps: Record<string, () => unknown> = {
    key: () => eve.connect(BOB_KEY),
    overlay: turn,
    policy: () => ada.put("policy", { rules }),
    mark: () => ada.put("policy", { rules: [...rules, afterMark], marks }),
    grant: async () => decide(eve, await heldId(agent.mcp().call("tracker__write")), "always"),
    revocation: async () => eve.delete(`grants/${(await eve.items("grants"))[0].id}`),
    switch: () =>
      eve.put("members/me/switches", { provider: "tracker", upstreamName: "write", permission: "deny" }),
    group: () => ada.put(`members/${email}`, { groups: ["ops"] }),
    name: () => ada.patch("providers/tracker", { name: "Issues" }),
    trust: () => ada.patch("providers/tracker", { trusted: false }),
    time: expire,
    list() {
      tracker.setKey(BOB_KEY, [...TOOLS, tool("newer")]);
      return turn();
    },
    pin: () => ada.patch("providers/tracker", { pinned: true }),
    failure() {
      tracker.fail({ status: 503 });
      expire();
      return turn();
    },
    evict: () => ada.post("overlays/evict"),
    disconnect: () => eve.delete("members/me/connections/tracker"),
  };
  await poll("start");
  for (const [step, change] of Object.entries(steps)) {
    await change();
    expect((await poll(step))[0], step).toBe(200);
  }
  await ada.put("profiles/one", { tools: ["tracker__read"], listing: "search" });
  expect(await poll("profile")).toEqual([304, 200, 304, 304, 304]);

  const tag = await tagOf(ada, `members/${email}/view`);
  await ada.put(`members/${email}`, { role: "auditor" });
  expect((await read(ada, tag, `members/${email}/view`)).body.cannotCall).toBe("auditor");
});
