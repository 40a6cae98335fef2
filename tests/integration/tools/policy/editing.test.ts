import { describe, expect, it, onTestFinished } from "vitest";
import { BOB_KEY, Gateway, prefixed, Tenant, tenantConfig, useGateway } from "../../harness";
import { READ, teamWith, UNMANAGED } from "./support";

const ALLOW_ALL = { match: {}, permission: "allow" };
const DENY_WRITE = { match: { name: "write" }, permission: "deny" };

describe("through the API", () => {
  const gateway = useGateway(UNMANAGED);

  it("each save is a version, an untouched one is none, and an outdated one is refused", async () => {
    const { ada } = gateway.tenant();
    const first = await ada.put("policy", { rules: [ALLOW_ALL], version: 0 });
    expect(await ada.put("policy", await ada.get("policy"))).toEqual(first);
    await ada.put("policy", { rules: [DENY_WRITE], version: 1 });

    const outdated = await ada.send("PUT", "policy", { rules: [], version: 1 });

    expect(outdated).toMatchObject({ status: 409, body: { errors: [{ field: "version" }] } });
    expect(await ada.items("policy/versions")).toMatchObject([
      { version: 2, rules: [DENY_WRITE], savedBy: ada.email },
      { version: 1, rules: [ALLOW_ALL] },
    ]);
    expect(await ada.items("audit?action=policy.update")).toHaveLength(2);
  });

  it.each([
    ["rules.0.match.nmae", [{ match: { nmae: "x" }, permission: "deny" }]],
    ["rules.0.match.readOnly", [{ match: { readOnly: "yes" }, permission: "deny" }]],
    ["rules.0.match.name", [{ match: { name: [] }, permission: "deny" }]],
    ["rules.0.match", [{ permission: "deny" }]],
    ["rules.0.permission", [{ match: {}, permission: "block" }]],
    ["rules.0.approver", [{ ...ALLOW_ALL, approver: "admin" }]],
    ["rules", Array.from({ length: 2001 }, () => ALLOW_ALL)],
  ])("a mistake in %s is refused by name, and changes nothing", async (field, rules) => {
    const { ada } = gateway.tenant();
    expect(await ada.send("PUT", "policy", { rules })).toMatchObject({
      status: 400,
      body: { errors: [{ field }] },
    });
    expect((await ada.get("policy")).version).toBe(0);
  });

  it("the preview tells who gains and loses what, flags idle rules, and asks no provider", async () => {
    const { ada, bob, tracker } = await teamWith(gateway);
    await Promise.all([ada.turn(), bob.turn()]);
    const listings = tracker.listings();
    const rules = [
      { match: { name: "write" }, permission: "deny" },
      { match: { name: "write" }, permission: "allow" },
      { match: { name: "read", role: "member" }, permission: "ask", approver: "admin" },
      { match: { name: "wirte" }, permission: "deny" },
      { match: { memberGroup: "nobody" }, permission: "deny" },
    ];

    const preview = await ada.post("policy/preview", { rules });

    expect(preview.changes).toMatchObject([
      {
        upstreamName: "read",
        direction: "loses",
        to: { permission: "ask", approver: "admin" },
        members: [bob.email],
      },
      {
        upstreamName: "write",
        direction: "gains",
        to: { permission: "allow" },
        members: [ada.email, bob.email],
      },
    ]);
    expect(preview.rules.map(({ flag }: { flag: string }) => flag)).toEqual([
      "always_overridden",
      null,
      null,
      "matches_nothing",
      "matches_nothing",
    ]);
    expect(tracker.listings()).toBe(listings);
    expect((await ada.get("policy")).rules).toEqual([]);
  });

  it("the preview shows an edit of a quota alone", async () => {
    const upTo = (calls: number, per = "day", match = {}) => ({
      match,
      permission: "allow",
      quota: { calls, per },
    });
    const { ada, bob } = await teamWith(gateway, [upTo(100)]);
    await bob.turn();
    const changeBy = async (...rules: object[]) =>
      (await ada.post("policy/preview", { rules })).changes.find(
        ({ upstreamName }: { upstreamName: string }) => upstreamName === "write",
      );

    expect(await changeBy(upTo(100))).toBeUndefined();
    expect(await changeBy(upTo(5))).toMatchObject({
      direction: "loses",
      fromTerms: "allow (up to 100 calls a day)",
      toTerms: "allow (up to 5 calls a day)",
    });
    expect(await changeBy(ALLOW_ALL)).toMatchObject({ direction: "gains" });
    expect(await changeBy(upTo(4, "hour"))).toMatchObject({ direction: "loses" });
    expect(await changeBy(upTo(5, "hour"))).toMatchObject({ direction: "differs" });
    expect(await changeBy(upTo(100), upTo(5, "day", { contains: "secret" }))).toMatchObject({
      direction: "loses",
      toTerms:
        "allow (up to 5 calls a day) where an argument holds a secret; otherwise allow (up to 100 calls a day)",
    });
  });

  it("a profile narrows its endpoint from the next request, and its tokens end with it", async () => {
    const { ada, bob, tracker } = await teamWith(gateway, [DENY_WRITE]);
    await ada.post("profiles", {
      slug: "triage",
      tools: ["tracker__{read,write}"],
      instructions: "Triage only.",
    });
    const bound = await bob.mint({ profile: "triage" });
    const client = bound.mcp({ path: "/profiles/triage" });

    expect((await client.handshake()).result.instructions).toBe("Triage only.");
    expect(await client.names()).toEqual(prefixed(["read"]));
    expect((await client.call("tracker__quiet")).error?.code).toBe(-32602);
    expect((await bound.mcp().request("tools/list")).status).toBe(403);

    await ada.put("profiles/triage", { tools: ["tr?cker__*", "!*__read"] });
    expect(await client.names()).toEqual(prefixed(["delete_all", "quiet"]));

    await ada.delete("profiles/triage");
    await ada.post("profiles", { slug: "triage", tools: ["*"] });
    expect((await client.request("tools/list")).status).toBe(401);
    expect(tracker.calls()).toEqual([]);
  });

  it("the try-it door sends the arguments as they were written", async () => {
    const { bob, tracker } = await teamWith(gateway);
    const args = '{"id":9007199254740993}';
    const asObject = await bob.send(
      "POST",
      "members/me/calls",
      `{"name":"tracker__read","arguments":${args}}`,
    );
    await bob.post("members/me/calls", { name: "tracker__read", arguments: args });

    expect(asObject.body).toMatchObject({ outcome: "result", json: expect.stringContaining("read ran") });
    expect(tracker.calls().map(({ body }) => body.includes(args))).toEqual([true, true]);
    expect(
      await bob.status("POST", "members/me/calls", { name: "tracker__read", arguments: '{"a":1,"a":2}' }),
    ).toBe(400);
    expect(await bob.post("members/me/calls", { name: "tracker__write" })).toMatchObject({
      outcome: "held",
      approval: { url: expect.stringContaining("/approvals/") },
    });
  });
});

it("the config file owns the policy while it has one, and its rules stay when it no longer does", async () => {
  const gateway = new Gateway();
  onTestFinished(() => gateway.dispose());
  const start = (entry: Record<string, unknown>) =>
    gateway.start({ config: { tenants: [tenantConfig("acme", entry)] } });
  const acme = new Tenant(gateway, "acme");
  const written = [{ match: { name: "write" }, permission: " Deny " }];

  await start({ policy: written, strategies: [] });
  await start({ policy: written, strategies: [] });
  await acme.withTracker({ trusted: true }, { keys: { [BOB_KEY]: [READ] } });
  expect(await acme.ada.get("policy")).toMatchObject({ rules: [DENY_WRITE], version: 1, managed: true });
  expect((await acme.bob.turn()).tools).toMatchObject([{ upstreamName: "read", permission: "ask" }]);
  expect(await acme.ada.status("PUT", "policy", { rules: [] })).toBe(409);

  await start({ policy: undefined });
  expect(await acme.ada.get("policy")).toMatchObject({ rules: [DENY_WRITE], managed: false });
  expect(await acme.ada.status("PUT", "policy", { rules: [] })).toBe(200);
});
