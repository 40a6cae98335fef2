import { expect, it } from "vitest";
import { sweepAudit } from "../../../../lib/store/audit/sweep";
import { sweepDiscovery } from "../../../../lib/tools/discovery/sweep";
import { tool } from "../../../fixtures/provider";
import { BOB_KEY, DAY, STALE_WINDOW, TTL, useGateway, type Caller } from "../../harness";
import { UNMANAGED } from "../../tools/policy/support";

const gateway = useGateway({ ...UNMANAGED, store: { keepChanges: 40 * DAY } });

/** Makes a change at a time of its own, and returns that time. */
async function timeOf(change: () => Promise<unknown>): Promise<string> {
  gateway.advance(60);
  const at = new Date(gateway.runtime.services.clock.now()).toISOString();
  await change();
  gateway.advance(60);
  return at;
}

async function lossesOf(caller: Caller, member = "me", query = ""): Promise<Record<string, unknown>[]> {
  const items = await caller.items(`members/${member}/losses${query}`);
  return items.map(({ tools, cause }) => ({ tools, ...cause }));
}

async function causeOf(caller: Caller, name: string, query = ""): Promise<unknown> {
  return (await caller.get(`members/me/view/cause?provider=tracker&upstreamName=${name}${query}`)).cause;
}

/** Bob has `a`, `b` and `c`. */
async function team(definition: Record<string, unknown> = {}) {
  const started = await gateway.team(definition);
  started.tracker.setKey(BOB_KEY, ["a", "b", "c"]);
  await started.bob.turn();
  const relist = (...tools: (string | Record<string, unknown>)[]) => {
    started.tracker.setKey(BOB_KEY, tools as string[]);
    return timeOf(() => started.bob.post("overlays/refresh", { member: "me", provider: "tracker" }));
  };
  return { ...started, relist };
}

it("tells when the provider stopped listing a tool, through an evict and a new key, and to nobody else", async () => {
  const { ada, bob, cy, tracker, relist } = await team();
  expect(await lossesOf(bob)).toEqual([]);
  await bob.post("overlays/evict", { member: "me" });
  expect(await lossesOf(bob)).toEqual([]);
  expect(await causeOf(bob, "a")).toMatchObject({ kind: "undiscovered" });

  const first = await relist("c", "b");
  await relist("b", "c");
  tracker.setKey("narrow", ["c"]);
  await bob.connect("narrow");
  const second = await timeOf(() => bob.turn());
  const losses = await lossesOf(bob);
  expect(losses).toMatchObject([
    { tools: ["b"], kind: "unlisted", at: second, sentence: expect.stringContaining("key was replaced") },
    { tools: ["a"], kind: "unlisted", at: first, sentence: "No longer listed by tracker for this member." },
  ]);
  expect(await lossesOf(ada, bob.email)).toEqual(losses);
  expect(await causeOf(bob, "c")).toBeNull();
  expect(await causeOf(bob, "z")).toMatchObject({ kind: "never_listed" });
  expect([await lossesOf(ada), await lossesOf(cy)]).toEqual([[], []]);
  expect(await causeOf(cy, "a")).toMatchObject({ kind: "not_connected", at: null });

  await bob.connect(BOB_KEY);
  await relist("a", "b", "c");
  expect(await lossesOf(bob)).toEqual([]);
});

it("dates an outage and a rejection from the first failure, and a removed key from its removal", async () => {
  const { bob, tracker, relist } = await team();
  const tools = ["a", "b", "c"];
  tracker.fail({ status: 503 });
  const began = await relist(...tools);
  expect(await lossesOf(bob)).toEqual([]);
  gateway.advance(TTL + STALE_WINDOW);
  await relist(...tools);
  expect(await lossesOf(bob)).toMatchObject([{ tools, kind: "outage", at: began }]);

  tracker.fail({ status: 401 });
  const rejected = await relist(...tools);
  await relist(...tools);
  expect(await lossesOf(bob)).toMatchObject([{ tools, kind: "key_rejected", at: rejected }]);

  const removed = await timeOf(() => bob.delete("members/me/connections/tracker"));
  expect(await lossesOf(bob)).toMatchObject([{ tools, kind: "key_removed", at: removed, by: bob.email }]);
});

it("keeps a thread's own key apart, and forgets it with the thread", async () => {
  const { bob, tracker, relist } = await team();
  tracker.setKey("wide", ["a", "d"]);
  await bob.connect("wide", { thread: "t" });
  await bob.turn("t");
  await relist("a", "b");
  expect(await lossesOf(await bob.mint({ access: "manage", thread: "t" }))).toEqual([]);

  const at = await timeOf(() => bob.delete("members/me/connections/tracker?thread=t"));
  await bob.turn("t");
  expect(await lossesOf(bob, "me", "?thread=t")).toMatchObject([
    { tools: ["d"], kind: "key_removed", at },
    { tools: ["c"], kind: "unlisted" },
  ]);
  await bob.delete("members/me/threads/t");
  expect(await lossesOf(bob, "me", "?thread=t")).toMatchObject([{ tools: ["c"] }]);
});

it("names the version of the policy, the change of groups or the switch that denied a tool", async () => {
  const { tenant, ada } = await team();
  const { email, session: dee } = await tenant.join("dee");
  await dee.connect(BOB_KEY);
  await dee.turn();
  const forGuests = { match: { name: "b", memberGroup: "guests" }, permission: "deny" };
  const forAll = { match: { name: "a" }, permission: "deny", note: "Too risky." };
  await timeOf(() => ada.put("policy", { rules: [forGuests] }));
  const saved = await timeOf(() => ada.put("policy", { rules: [forGuests, forAll] }));
  const moved = await timeOf(() => ada.put(`members/${email}`, { groups: ["guests"] }));
  // Later changes that have no part in it.
  await timeOf(() => ada.put("policy", { rules: [{ match: {}, permission: "allow" }, forGuests, forAll] }));
  await timeOf(() => ada.put(`members/${email}`, { groups: ["guests", "other"] }));
  const own = { provider: "tracker", upstreamName: "c", permission: "deny" };
  const switched = await timeOf(() => dee.put("members/me/switches", own));

  expect(await lossesOf(dee)).toMatchObject([
    { tools: ["c"], kind: "switch", at: switched, by: email },
    { tools: ["b"], kind: "group", at: moved, sentence: "Denied by rule 2 since joining the group guests." },
    {
      tools: ["a"],
      kind: "policy",
      at: saved,
      by: ada.email,
      policyVersion: 2,
      rule: 2,
      detail: "Too risky.",
    },
  ]);

  gateway.advance(31 * DAY);
  expect(await lossesOf(ada, email)).toEqual([]);
  const old = await ada.get(`members/${email}/view/cause?provider=tracker&upstreamName=a`);
  expect(old.cause).toMatchObject({ at: saved, policyVersion: 2 });

  const ofMove = `members/${email}/view/cause?provider=tracker&upstreamName=b`;
  expect((await ada.get(ofMove)).cause).toMatchObject({ kind: "group", at: moved });
  gateway.advance(10 * DAY);
  await sweepAudit(gateway.runtime.services);
  expect((await ada.get(ofMove)).cause).toMatchObject({ kind: "policy", policyVersion: 1 });

  const disabled = await timeOf(() => ada.put(`members/${email}`, { disabled: true }));
  expect(await lossesOf(ada, email)).toMatchObject([{ kind: "member_disabled", at: disabled }]);
});

it("counts a deny as a loss for one who works only in threads, but not for one who connected after it", async () => {
  const { ada, bob, cy } = await gateway.team();
  await bob.turn("chat");
  await timeOf(() => ada.put("policy", { rules: [{ match: { name: "watch_issue" }, permission: "deny" }] }));
  await cy.connect(BOB_KEY);
  await cy.turn();
  expect(await lossesOf(bob)).toMatchObject([{ tools: ["watch_issue"], kind: "policy" }]);
  expect(await lossesOf(cy)).toEqual([]);
  expect(await causeOf(cy, "watch_issue")).toMatchObject({ kind: "policy", policyVersion: 1 });
});

it("names a changed pinned definition, a limit, a declaration and a profile", async () => {
  const { ada, bob, relist } = await team({ pinned: true });
  const hashes = (await ada.items("providers/tracker/definitions")).map(({ hash }) => hash);
  await ada.post("providers/tracker/definitions", { hashes });
  const redefined = await relist(tool("a", { description: "Does more." }), "b", "c");
  const tools = [{ name: "b", permission: "deny" }];
  const declared = await timeOf(() => ada.patch("providers/tracker", { tools }));
  const limited = await timeOf(() => ada.patch("providers/tracker", { maxTools: 1 }));
  expect(await lossesOf(bob)).toMatchObject([
    { tools: ["c"], kind: "limits", at: limited, by: ada.email },
    { tools: ["b"], kind: "declared", at: declared, by: ada.email },
    { tools: ["a"], kind: "definition_changed", at: redefined, by: null },
  ]);

  await ada.post("profiles", { slug: "p", tools: ["tracker__{a,b}"] });
  const narrowed = await timeOf(() => ada.put("profiles/p", { tools: ["tracker__b"] }));
  expect(await lossesOf(bob, "me", "?profile=p")).toMatchObject([
    { tools: ["a"], kind: "profile", at: narrowed, by: ada.email },
    { tools: ["b"] },
  ]);
  expect(await causeOf(bob, "c", "&profile=p")).toMatchObject({ sentence: "Not included in the profile p." });
});

it("names a provider that was disabled, moved or removed", async () => {
  const { ada, bob, tracker } = await team();
  const tools = ["a", "b", "c"];
  const disabled = await timeOf(() => ada.patch("providers/tracker", { disabled: true }));
  expect(await lossesOf(bob)).toMatchObject([
    { tools, kind: "provider_disabled", at: disabled, by: ada.email },
  ]);

  const url = tracker.url.replace("127.0.0.1", "localhost");
  const moved = await timeOf(() => ada.patch("providers/tracker", { disabled: false, url }));
  expect(await lossesOf(bob)).toMatchObject([{ tools, kind: "provider_changed", at: moved }]);

  const removed = await timeOf(() => ada.delete("providers/tracker"));
  expect(await causeOf(bob, "a")).toMatchObject({ kind: "provider_removed", at: removed });
  expect(await bob.status("GET", "members/me/view/cause?provider=unknown")).toBe(404);
});

it("keeps 20 changes for 30 days, and the last list for as long as it is confirmed", async () => {
  const { tenant, relist } = await team();
  const { store, services } = gateway.runtime;
  const { id } = await store.db.tenant.findUniqueOrThrow({ where: { slug: tenant.slug } });
  const kept = () => store.db.catalogChange.count({ where: { provider: { tenantId: id } } });
  for (let number = 0; number < 21; number++) await relist(`tool_${number}`);
  expect(await kept()).toBe(20);

  gateway.advance(31 * DAY);
  await relist("tool_20");
  await sweepDiscovery(services, id);
  expect(await kept()).toBe(1);
  gateway.advance(31 * DAY);
  await sweepDiscovery(services, id);
  expect(await kept()).toBe(0);
});

it.each(["unlisted", "key_removed", "provider_disabled"])(
  "does not count as lost (%s) what a rule or a switch already kept from the member",
  async (kind) => {
    const { ada, bob, relist } = await team();
    await timeOf(() => ada.put("policy", { rules: [{ match: { name: "a" }, permission: "deny" }] }));
    const own = { provider: "tracker", upstreamName: "b", permission: "deny" };
    await timeOf(() => bob.put("members/me/switches", own));
    if (kind === "unlisted") await relist("d");
    else if (kind === "key_removed") await timeOf(() => bob.delete("members/me/connections/tracker"));
    else await timeOf(() => ada.patch("providers/tracker", { disabled: true }));
    await timeOf(() => ada.put("policy", { rules: [{ match: { name: "c" }, permission: "deny" }] }));

    expect(await lossesOf(bob)).toMatchObject([{ kind, tools: ["c"] }]);
  },
);

it("does not count as lost a tool that was only published, or that no admin ever accepted", async () => {
  const tools = [{ name: "declared", inputSchema: { type: "object" } }];
  const { ada, bob, cy, relist } = await team({ pinned: true, tools });
  await relist(tool("a", { description: "Does more." }), "b");
  await timeOf(() => ada.put("policy", { rules: [{ match: { name: "declared" }, permission: "deny" }] }));

  expect(await lossesOf(cy)).toEqual([]);
  const lost = (await lossesOf(bob)).flatMap(({ tools }) => tools);
  expect(lost.filter((name) => name !== "declared")).toEqual([]);
});

it("finds whose tool a name is among the member's own lists, and blames nobody for a removed provider's", async () => {
  const { tenant, ada, bob, cy, relist } = await team();
  await tenant.addProvider({ tools: ["page"] }, { slug: "wiki" });
  await bob.turn();
  await relist("b");
  const origins = (caller: Caller, name: string) => caller.get(`members/me/view/origins?name=${name}`);
  expect((await origins(bob, "a")).items).toEqual([{ provider: "tracker", upstreamName: "a" }]);
  expect((await origins(cy, "a")).items).toEqual([]);

  await timeOf(() => ada.delete("providers/wiki"));
  expect(await origins(bob, "page")).toEqual({ items: [], removedProviders: ["wiki"] });
  expect((await origins(bob, "wiki__page")).items).toEqual([{ provider: "wiki", upstreamName: "page" }]);
});
