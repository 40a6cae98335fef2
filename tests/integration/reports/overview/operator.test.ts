import { afterAll, beforeAll, describe, expect, inject, it, onTestFinished } from "vitest";
import { listenOnLoopback } from "../../../fixtures/loopback";
import { startOAuthProvider } from "../../../fixtures/oauth-provider";
import { isRunning } from "../../../fixtures/stdio-provider";
import {
  BOB_KEY,
  BOB_TOOLS,
  Caller,
  Gateway,
  KEYS,
  memberConfig,
  PASSWORD,
  Person,
  prefixed,
  provider,
  secretOf,
  useGateway,
} from "../../harness";
import { OAuthClient } from "../../harness/oauth-client";
import { connect } from "../../providers/oauth/support";
import { heldId, teamWith, UNMANAGED } from "../../tools/policy/support";
import { operated, program, withProgram } from "../../upstream/stdio-team";

const DAY = 86_400;
const REASON = "The invoice is overdue.";

const olga = { ...memberConfig("ops", "olga", "admin"), operator: true, password: PASSWORD };
const gateway = useGateway({
  ...UNMANAGED,
  tenants: { ops: { members: [olga] }, programs: operated("programs") },
});
const operatorIn = (tenant: string): Caller => new Person(gateway, "ops", "olga").in(tenant);

async function entryOf(tenant: string): Promise<any> {
  return (await operatorIn("").items(`/tenants?search=${tenant}`)).find(({ slug }) => slug === tenant);
}

async function changesIn(reader: Caller, path: string): Promise<string[]> {
  return (await reader.items(path)).map(({ action, actor }) => `${action} ${actor}`);
}

describe("a suspension", () => {
  it("closes every door with its reason, and resuming opens each as it was", async () => {
    const { tenant, tracker, ada, bob } = await teamWith(gateway, [{ match: {}, permission: "allow" }]);
    const operator = operatorIn(tenant.slug);
    const { session } = await tenant.join("eve");
    const client = await OAuthClient.of(session);
    const tokens = await client.connect();
    const invitation = await ada.post("invitations", { email: "late@invited.test" });
    const legacy = bob.mcp({ era: "legacy" });
    await legacy.handshake();
    await bob.mcp().call("tracker__read");
    const streams = [await bob.mcp().listen(), await legacy.listen()];
    const doors = {
      mcp: () => bob.mcp().call("tracker__read"),
      session: () => legacy.request("tools/list"),
      provider: () => bob.mcp({ path: "/providers/tracker" }).request("tools/list"),
      api: () => ada.send("GET", "members"),
      browser: () => session.send("POST", "members/me/turns", {}),
      browserReading: () => session.send("GET", "members/me/tokens"),
      accessToken: () => client.holding(tokens).mcp().request("tools/list"),
      invitation: () =>
        gateway.visitor().send("POST", "/invitation/inspect", { link: secretOf(invitation.url) }),
      refreshToken: () => client.refresh(tokens),
    };

    await operator.put("suspension", { reason: REASON });

    const contacts = tracker.requests.length;
    for (const [door, knock] of Object.entries(doors)) {
      expect(await knock(), door).toMatchObject({ status: 403, text: expect.stringContaining(REASON) });
    }
    expect((await client.inspect()).body.obstacle).toContain(REASON);
    for (const stream of streams) {
      await expect.poll(() => stream.ended).toBe(true);
      expect(JSON.stringify(stream.messages.at(-1))).toContain(REASON);
    }
    expect(tracker.requests).toHaveLength(contacts);
    expect(await entryOf(tenant.slug)).toMatchObject({ health: "suspended", suspendedReason: REASON });

    await operator.delete("suspension");

    for (const [door, knock] of Object.entries(doors)) expect((await knock()).status, door).toBe(200);
    expect(tracker.listings(BOB_KEY)).toBe(1);
    const recorded = ["tenant.resume olga@ops.test", "tenant.suspend olga@ops.test"];
    expect((await changesIn(ada, "audit?action=tenant")).slice(0, 2)).toEqual(recorded);
    expect(await changesIn(operator, `/audit?target=${tenant.slug}`)).toEqual(recorded);
  });

  it("stops what is under way, and keeps events and clients however long it lasts", async () => {
    const { tenant, tracker, ada, bob } = await teamWith(gateway);
    const operator = operatorIn(tenant.slug);
    const client = await OAuthClient.of((await tenant.join("eve")).session);
    const tokens = await client.connect();
    const hook = { status: 500, received: 0 };
    const receiver = await listenOnLoopback((_, response) => {
      hook.received += 1;
      response.writeHead(hook.status).end();
    });
    onTestFinished(() => receiver.close());
    await ada.put("webhook", { url: receiver.origin });
    await heldId(bob.mcp().call("tracker__write"));
    await gateway.runtime.webhooks.settled();
    const asked = bob.mcp({ era: "legacy", capabilities: { elicitation: { url: {} } } });
    await asked.handshake();
    const waiting = await asked.open("tools/call", { name: "tracker__write", arguments: {} });
    const listing = tracker.hold();
    const turn = ada.send("POST", "members/me/turns", {});
    await listing.arrived;

    await operator.put("suspension");

    listing.release();
    expect((await turn).status).toBe(403);
    await expect.poll(() => waiting.messages.at(-1)?.error?.message).toContain("is suspended");
    hook.status = 204;
    gateway.advance(40 * DAY);
    await gateway.runtime.upkeep.run();
    await gateway.runtime.webhooks.settled();
    expect(hook.received).toBe(1);

    await operator.delete("suspension");

    await expect.poll(() => hook.received).toBe(2);
    expect((await client.refresh(tokens)).status).toBe(200);
    expect(await ada.items("failures")).toEqual([]);
  });

  it("ends the tenant's programs, and cannot be ordered with one of its own tokens", async () => {
    const { local, ada } = await withProgram(gateway.tenant("programs"));
    await ada.turn();
    expect(await ada.status("PUT", "suspension", {})).toBe(409);
    expect(local.pids.filter(isRunning)).toHaveLength(1);

    await operatorIn("programs").put("suspension");

    await expect.poll(() => local.pids.filter(isRunning)).toEqual([]);
    await operatorIn("programs").delete("suspension");
  });

  // The embedded store has no replicas.
  if (!inject("databaseUrl")) return;
  describe("on another replica", () => {
    const second = new Gateway();
    beforeAll(() => second.startBeside(gateway));
    afterAll(() => second.stop());

    it("reaches warm tokens and open streams", async () => {
      const { tenant } = await gateway.team();
      const there = new Person(second, tenant.slug, "bob").mcp();
      const status = async () => (await there.request("tools/list")).status;
      expect(await there.names()).toEqual(prefixed(BOB_TOOLS));
      const stream = await there.listen();

      await operatorIn(tenant.slug).put("suspension");
      await expect.poll(() => stream.ended).toBe(true);
      expect(await status()).toBe(403);

      await operatorIn(tenant.slug).delete("suspension");
      await expect.poll(status).toBe(200);
    });
  });
});

it("deleting a tenant leaves no row, process or upstream token of it, and nothing else is touched", async () => {
  const neighbour = await gateway.team();
  await neighbour.bob.turn();
  const admin = await gateway.signIn("olga@ops.test", PASSWORD, "doomed");
  await gateway.runtime.upkeep.run();
  const before = await gateway.dump();

  const [tracker, wiki, local] = [await provider({ keys: KEYS }), await startOAuthProvider(), program()];
  onTestFinished(() => wiki.close());
  await admin.post("/tenants", { slug: "doomed" });
  await admin.post("providers", {
    slug: "tracker",
    url: tracker.url,
    auth: { type: "per-user" },
    pinned: true,
  });
  await admin.post("providers", { slug: "wiki", url: wiki.url, auth: { type: "oauth" } });
  await admin.post("providers", { slug: "local", ...local.definition });
  await admin.post("profiles", { slug: "all", tools: ["*"] });
  await admin.post("invitations", { email: "late@invited.test" });
  await admin.put("policy", { rules: [{ match: {}, permission: "ask" }] });
  await admin.connect(BOB_KEY);
  await connect(admin, "ada");
  await (await OAuthClient.of(admin)).connect();
  const agent = (await admin.mint()).mcp();
  await agent.names();
  await heldId(agent.call("wiki__read_page"));
  await (await admin.mint({ access: "host" })).put("members/hosted-1");
  expect(await admin.get("contents")).toEqual({
    admins: ["olga@ops.test"],
    ...{ members: 2, providers: 3, connections: 2, oauthConnections: 1, tokens: 2, clients: 1 },
  });
  const liveTokens = async () => {
    const { AccessToken, RefreshToken } = wiki.oidc.provider;
    const found = wiki.issued.map(
      async (token) => (await AccessToken.find(token)) ?? RefreshToken.find(token),
    );
    return (await Promise.all(found)).filter(Boolean).length;
  };
  expect([await liveTokens(), local.pids.filter(isRunning).length]).toEqual([2, 1]);

  let isDeleted = false;
  const statuses = new Set<number>();
  const keepReading = async (path: string) => {
    while (!isDeleted) statuses.add(await admin.status("GET", path));
  };
  const readers = Array.from({ length: 12 }, (_, index) => keepReading(index % 2 ? "/account" : "/accounts"));
  await admin.delete("");
  isDeleted = true;
  await Promise.all(readers);

  expect([...statuses], "reads that meet the deletion").toEqual([200]);
  expect((await agent.request("tools/list")).status).toBe(401);
  await expect.poll(async () => [await liveTokens(), local.pids.filter(isRunning).length]).toEqual([0, 0]);
  await gateway.runtime.callLog.flush();
  // An MCP client's registration belongs to the server, and so does the record of what the operator did.
  const rest = async (dump: Promise<object> | object) => ({
    ...(await dump),
    ClientRegistration: [],
    AuditRecord: [],
  });
  await expect.poll(() => rest(gateway.dump())).toEqual(await rest(before));
  const added = (await gateway.dump()).AuditRecord!.filter((row) => !before.AuditRecord!.includes(row));
  expect(added.map((row) => /tenant\.\w+/.exec(row)?.[0])).toEqual([
    "tenant.create",
    "tenant.suspend",
    "tenant.remove",
  ]);

  expect((await operatorIn(neighbour.tenant.slug).send("DELETE", "")).body).toMatchObject({
    status: 409,
    code: "managed",
  });
  expect(await neighbour.bob.mcp().names()).toEqual(prefixed(BOB_TOOLS));
});

it("an operator sees inside a tenant only after joining it, which its admins can see", async () => {
  const { slug, ada } = gateway.tenant();
  const operator = await gateway.signIn("olga@ops.test", PASSWORD, slug);
  expect(await operator.status("GET", "overview")).toBe(404);

  await operator.post("operator-membership");
  expect(await operator.status("GET", "overview")).toBe(200);
  expect(await operator.status("PUT", "policy", { rules: [] })).toBe(403);
  expect(await operator.status("POST", "operator-membership", { role: "admin" })).toBe(409);
  await operator.delete("operator-membership");

  expect(await operator.status("GET", "overview")).toBe(404);
  expect(await changesIn(ada, "audit?limit=2")).toEqual([
    "member.remove olga@ops.test",
    "tenant.join olga@ops.test",
  ]);
});

it("a tenant's health follows what its providers were seen to do", async () => {
  const tenant = gateway.tenant();
  expect(await entryOf(tenant.slug)).toMatchObject({ health: "empty", members: 4, providers: 0 });
  const { tracker, ada, bob } = await tenant.withTracker();
  await ada.put("policy", { rules: [{ match: {}, permission: "allow" }] });
  expect(await entryOf(tenant.slug)).toMatchObject({ health: "quiet", answeredAt: null });
  await Promise.all([ada.turn(), bob.turn()]);
  expect(await entryOf(tenant.slug)).toMatchObject({ health: "healthy" });

  tracker.revokeKey(BOB_KEY);
  await bob.mcp().call("tracker__list_issues");
  const calls = [...Array<number>(23).fill(0), 1];
  expect(await entryOf(tenant.slug)).toMatchObject({
    health: "degraded",
    rejectedCredentials: 1,
    calls,
    errors: 1,
  });
  tracker.fail({ status: 503 });
  await ada.post("overlays/refresh");
  expect(await entryOf(tenant.slug)).toMatchObject({ health: "outage", providersDown: 1 });
});
