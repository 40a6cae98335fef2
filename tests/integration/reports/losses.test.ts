import { readdir, readFile } from "node:fs/promises";
import { describe, expect, it } from "vitest";
import { tool } from "../../fixtures/provider";
import { BOB_KEY, memberConfig, PASSWORD, provider, seen, useGateway } from "../harness";
import type { Caller, Tenant } from "../harness";
import { OAuthClient } from "../harness/oauth-client";
import { installedDesk, packWith, upload } from "../providers/packs/team";

const operator = { ...memberConfig("ops", "olga", "admin"), operator: true, password: PASSWORD };
const gateway = useGateway({
  tenants: { ops: { members: [operator] } },
  everyTenant: { policy: undefined },
});

const ALLOW_ALL = { match: {}, permission: "allow" };

/** As lines such as "2 tokens: bob cy". */
async function lossesOf(caller: Caller, method: string, path: string, body?: unknown): Promise<string[]> {
  const { losses } = await caller.post(`${path}/losses/${method}`, body);
  return losses.map(({ count, kind, names }: any) => {
    const shortNames = names.map((name: string) => name.split("@")[0]);
    return `${count} ${kind}: ${shortNames.join(" ")}`;
  });
}

/** Gives an admin an open invitation, and a hosted member a token from them. */
async function issueAs(admin: Caller) {
  await admin.post("invitations", { email: "eve@invited.test" });
  const host = await admin.mint({ access: "host" });
  await host.put("members/guest");
  return { host, hosted: await host.mint({}, "guest") };
}

async function withDan(tenant: Tenant, role = "member") {
  const { email, session } = await tenant.join("dan", role);
  return { ada: tenant.ada, dan: session, path: `members/${email}` };
}

describe("counting losses", () => {
  it("stores nothing, announces nothing and ends nothing", async () => {
    const tenant = gateway.tenant();
    const { ada, dan, path } = await withDan(tenant, "admin");
    const { hosted } = await issueAs(dan);
    const announced: unknown[] = [];
    const { changes, db } = gateway.runtime.store;
    const rows = () =>
      Promise.all([
        db.auditRecord.count(),
        db.invitation.count(),
        db.token.count({ where: { revokedAt: null } }),
      ]);
    const before = await rows();
    changes.subscribe((topics) => announced.push(topics));

    expect(await lossesOf(ada, "delete", path)).toEqual(["2 tokens: dan guest", "1 invitations: eve"]);

    expect([await rows(), announced]).toEqual([before, []]);
    expect(await hosted.status("GET", "members/me/view")).toBe(200);
  });

  it("is refused as the change would be", async () => {
    const { ada, bob } = gateway.tenant();

    const answer = await ada.send("POST", `members/${bob.email}/losses/delete`);

    expect(answer.body).toMatchObject({ status: 409, code: "managed" });
  });

  it("finds none in a harmless edit", async () => {
    const { ada, bob } = await gateway.team();
    await bob.turn();

    expect(await lossesOf(ada, "patch", "providers/tracker", { name: "Issues" })).toEqual([]);
  });

  it("names five of those concerned and counts the rest", async () => {
    const { ada } = gateway.tenant();
    const host = await ada.mint({ access: "host" });
    for (const guest of "abcdefg") {
      await host.put(`members/${guest}1`);
      await host.mint({}, `${guest}1`);
    }

    const { losses } = await ada.post(`members/me/tokens/${host.credential.tokenId}/losses/delete`);

    expect(losses).toEqual([
      { kind: "tokens", count: 8, names: ["a1", ada.email, "b1", "c1", "d1"], moreNames: 3 },
    ]);
  });
});

describe("a member", () => {
  it("who becomes an auditor loses their use tokens and connected clients", async () => {
    const { ada, dan, path } = await withDan(gateway.tenant());
    const [use, manage] = [await dan.mint(), await dan.mint({ access: "manage" })];
    await (await OAuthClient.of(dan)).connect();

    expect(await lossesOf(ada, "put", path, { role: "auditor" })).toEqual([
      "1 tokens: dan",
      "1 clients: dan",
    ]);

    await ada.put(path, { role: "auditor" });
    expect(await use.status("GET", "members/me/view")).toBe(401);
    expect(await manage.items("members/me/clients")).toEqual([]);
  });

  it.each([{ role: "member" }, { disabled: true }])(
    "who stops being an admin by %o loses their invitations and hosted members' tokens for good",
    async (edit) => {
      const { ada, dan, path } = await withDan(gateway.tenant(), "admin");
      const { hosted } = await issueAs(dan);

      expect(await lossesOf(ada, "put", path, edit)).toEqual(["1 tokens: guest", "1 invitations: eve"]);

      await ada.put(path, edit);
      expect(await ada.items("invitations")).toEqual([]);
      await ada.put(path, { role: "admin", disabled: false });
      expect([await ada.items("invitations"), await hosted.status("GET", "members/me/view")]).toEqual([
        [],
        401,
      ]);
    },
  );

  it("who is an operator and leaves takes the same from others", async () => {
    const { slug } = gateway.tenant();
    const olga = await gateway.signIn("olga@ops.test", PASSWORD, slug);
    await olga.post("operator-membership", { role: "admin" });
    await issueAs(olga);

    expect(await lossesOf(olga, "delete", "operator-membership")).toEqual([
      "2 tokens: guest olga",
      "1 invitations: eve",
    ]);
    expect(await olga.items("invitations")).toHaveLength(1);
  });

  it("who changes group loses the tools that the rules then deny or hold", async () => {
    const tenant = gateway.tenant();
    const { ada, dan, path } = await withDan(tenant);
    await tenant.addProvider({ tools: ["read", "write", "purge"] });
    const ofInterns = (name: string, permission: string) => ({
      match: { memberGroup: "interns", name },
      permission,
    });
    await ada.put("policy", { rules: [ALLOW_ALL, ofInterns("write", "ask"), ofInterns("purge", "deny")] });
    await dan.turn();

    expect(await lossesOf(ada, "put", path, { groups: ["interns"] })).toEqual([
      "1 tools: dan",
      "1 unaskedTools: dan",
    ]);
    expect(await lossesOf(ada, "put", path, { role: "auditor" })).toEqual(["3 tools: dan"]);

    expect(seen(await dan.turn()).tools).toHaveLength(3);
    await ada.put(path, { groups: ["interns"] });
    expect(seen(await dan.turn()).tools).toEqual(["read", "write"]);
  });

  it("who ends a thread loses what is bound to it", async () => {
    const { bob } = await gateway.team();
    await bob.connect(BOB_KEY, { thread: "one" });
    await bob.mint({ thread: "one" });

    expect(await lossesOf(bob, "delete", "members/me/threads/one")).toEqual([
      "1 tokens: bob",
      "1 connections: bob",
    ]);
  });
});

describe("a provider", () => {
  it("that is pinned while in use withholds its tools", async () => {
    const { ada, bob } = await gateway.team();
    expect(await lossesOf(ada, "patch", "providers/tracker", { pinned: true })).toEqual([
      "1 unlistedProviders: tracker",
    ]);
    await bob.turn();

    expect(await lossesOf(ada, "patch", "providers/tracker", { pinned: true })).toEqual([
      "2 withheldDefinitions: tracker",
    ]);

    expect(seen(await bob.turn()).tools).toHaveLength(2);
    await ada.patch("providers/tracker", { pinned: true });
    expect(seen(await bob.turn()).tools).toEqual([]);
  });

  it("that is no longer trusted has its read-only tools held", async () => {
    const tenant = gateway.tenant();
    const read = tool("read", { annotations: { readOnlyHint: true } });
    await tenant.addProvider({ tools: [read, "write"] }, { trusted: true });
    await tenant.bob.turn();

    expect(await lossesOf(tenant.ada, "patch", "providers/tracker", { trusted: false })).toEqual([
      "1 unaskedTools: ada bob cy",
    ]);
  });

  it.each([
    ["moves", { url: "http://127.0.0.1:1/mcp" }],
    ["takes no keys any more", { auth: { type: "none" } }],
  ])("that %s ends its members' connections", async (_, edit) => {
    const { ada } = await gateway.team();

    expect(await lossesOf(ada, "patch", "providers/tracker", edit)).toEqual(["2 connections: ada bob"]);
  });

  it("that moves loses its shared secret", async () => {
    const tenant = gateway.tenant();
    await tenant.addProvider({ tools: ["read"] }, { auth: { type: "shared", secret: "a-shared-key" } });

    expect(
      await lossesOf(tenant.ada, "patch", "providers/tracker", { url: "http://127.0.0.1:1/mcp" }),
    ).toEqual(["1 sharedSecrets: tracker"]);
  });

  it("takes along what only cascades delete, and at a new path its grants and waiting calls", async () => {
    const { ada, bob, tracker } = await gateway.team();
    await ada.turn();
    await ada.post("providers/tracker/publish");
    await bob.put("members/me/switches", { provider: "tracker", upstreamName: "purge", permission: "deny" });
    await bob.post("members/me/calls", { name: "tracker__list_issues" });
    await bob.post(`approvals/${(await bob.items("approvals"))[0].id}`, { decision: "always" });
    await bob.post("members/me/calls", { name: "tracker__watch_issue" });

    expect(await lossesOf(ada, "delete", "providers/tracker")).toEqual([
      "2 connections: ada bob",
      "1 grants: bob",
      "1 approvals: bob",
      "1 switches: bob",
      "1 publishedCatalogs: tracker",
    ]);
    expect(await lossesOf(ada, "patch", "providers/tracker", { url: `${tracker.url}/v2` })).toEqual([
      "1 unaskedTools: bob",
      "1 grants: bob",
      "1 approvals: bob",
    ]);
  });
});

it("a profile takes its tokens along", async () => {
  const { ada, bob } = gateway.tenant();
  await ada.post("profiles", { slug: "few", tools: [] });
  await bob.mint({ profile: "few" });

  expect(await lossesOf(ada, "delete", "profiles/few")).toEqual(["1 tokens: bob"]);
});

describe("a pack", () => {
  it("says what an upgrade, its removal and the deletion of its provider take", async () => {
    const { ada, cy, files, scout } = await installedDesk(gateway.tenant());
    await cy.mint({ profile: "editor" });
    const moved = upload({ ...files, "agents/scout.persona.md": scout("http://127.0.0.1:1/mcp") });

    expect(await lossesOf(ada, "post", "packs", moved)).toEqual(["1 connections: bob"]);
    expect(await lossesOf(ada, "delete", "providers/web")).toEqual([
      expect.stringMatching(/^1 personas: scout$/i),
      "1 connections: bob",
    ]);
    expect(await lossesOf(ada, "delete", "packs/desk")).toEqual([
      "1 tokens: cy",
      "1 connections: bob",
      "1 sharedSecrets: spell",
    ]);
  });

  it.each(["its own", "the tenant's"])(
    "serves no stranger under the slug of %s deleted provider",
    async (whose) => {
      const { ada, bob } = gateway.tenant();
      const [web, payroll] = [await provider({ tools: ["find"] }), await provider({ tools: ["pay"] })];
      if (whose === "the tenant's") await ada.post("providers", { slug: "web", url: web.url });
      const pack = upload(packWith([{ name: "web", url: web.url }]));
      await ada.post("packs", pack);
      const agent = await bob.mint({ profile: "solo" });
      const served = async () => (await agent.turn()).tools.map(({ name }) => name);
      expect(await served()).toEqual(["web__find"]);

      await ada.delete("providers/web");
      await ada.post("providers", { slug: "web", url: payroll.url });

      expect(await served()).toEqual([]);
      expect((await ada.get("packs/solo")).servers).toMatchObject([{ state: "missing", owned: false }]);
      expect(await bob.status("GET", "members/me/packs/solo?persona=solo")).toBe(409);
      await ada.post("packs", pack);
      expect(await served()).toEqual(["web-2__find"]);
      expect(await bob.status("GET", "members/me/packs/solo?persona=solo")).toBe(200);
    },
  );

  it("is rid of a stranger that an earlier version let in", async () => {
    const { ada, slug } = gateway.tenant();
    const servers = ["notes", "web"].map((name) => ({ name, url: `http://127.0.0.1:1/${name}` }));
    await ada.post("packs", upload(packWith(servers)));
    const { db } = gateway.runtime.store;
    const stranger = { packId: null, createdAt: new Date(gateway.now + 1000) };
    await db.provider.updateMany({ where: { tenant: { slug }, slug: "web" }, data: stranger });

    const name = (await readdir("prisma/migrations")).find((folder) => folder.endsWith("_persona_providers"));
    await db.$executeRawUnsafe(await readFile(`prisma/migrations/${name}/migration.sql`, "utf8"));

    expect(await ada.items("profiles")).toMatchObject([{ tools: ["notes__*"] }]);
    expect((await ada.get("packs/solo")).servers).toMatchObject([{ state: "enabled" }, { state: "missing" }]);
  });
});
