import { randomUUID } from "node:crypto";
import { describe, expect, it, onTestFinished } from "vitest";
import {
  BOB_KEY,
  Caller,
  Gateway,
  memberConfig,
  PASSWORD,
  secretOf,
  Tenant,
  tenantConfig,
  tokenOf,
  useGateway,
} from "../../harness";
import { send } from "../../entry/config/sending";
import { OAuthClient } from "../../harness/oauth-client";
import { CLIENT, Sso, useIdentityProvider, verified } from "../../harness/sso";
import { GROUP, patchOf, Scim, USER } from "./support";

const ENTERPRISE = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User";

const idp = await useIdentityProvider();
const rules = [
  { tenant: "corp", domains: ["corp.test"], groups: { engineering: "eng" } },
  { tenant: "assigned" },
];
const fromFile = { name: "directory", access: "scim", secret: tokenOf("ops", "ada", "scim") };
const operator = {
  ...memberConfig("ops", "ada", "admin"),
  operator: true,
  password: PASSWORD,
  tokens: [fromFile],
};
const gateway = useGateway({
  signIn: { oidc: { issuer: idp.issuer, ...CLIENT, tenants: rules } },
  tenants: { corp: {}, assigned: {}, ops: { members: [operator] } },
  extraTenants: 5,
});
const sso = new Sso(gateway, idp);

async function connected(slug?: string) {
  const tenant = gateway.tenant(slug);
  return { tenant, ada: tenant.ada, scim: await Scim.of(tenant.ada) };
}

async function tenantsOf(session: Caller): Promise<string[]> {
  return (await session.get("/account")).tenants.map(({ slug }: any) => slug);
}

describe("a scim token", () => {
  it("opens its own tenant's SCIM endpoint and nothing else, and no other token does", async () => {
    const { tenant, ada, scim } = await connected();
    const { holder } = scim;
    const others = [
      ada,
      ada.agent,
      await ada.mint({ access: "host" }),
      holder.in("corp"),
      holder.in("absent"),
    ];

    expect((await scim.send("GET", "Users")).headers.get("content-type")).toBe("application/scim+json");
    for (const other of others) expect((await new Scim(other).send("GET", "Users")).body.status).toBe("401");
    for (const path of ["", "members", "members/me/token", "scim", "/tenants", "/account"])
      expect(await holder.status("GET", path), path).toBe(403);
    expect((await holder.mcp().request("tools/list")).status).toBe(403);
    expect(await tenant.bob.status("POST", "members/me/tokens", { name: "x", access: "scim" })).toBe(403);
    expect(await ada.status("POST", "members/me/tokens", { name: "x", access: "scim", thread: "a" })).toBe(
      400,
    );
    expect(
      (await new Scim(new Caller(gateway, "ops", { token: fromFile.secret })).send("GET", "Users")).status,
    ).toBe(200);
  });

  it("outlives its maker, whom it cannot bring back, until an admin revokes it", async () => {
    const tenant = gateway.tenant();
    const { email, session } = await tenant.join("eve", "admin");
    const scim = await Scim.of(await session.mint({ access: "manage" }));
    const [eve] = await scim.find("Users", `userName eq "${email}"`);

    const { losses } = await tenant.ada.post(`members/${email}/losses/delete`);
    expect(losses).toContainEqual(expect.objectContaining({ kind: "tokens", count: 1 }));
    expect((await scim.setActive(eve!, false)).status).toBe(200);
    expect((await scim.setActive(eve!, true)).status).toBe(403);
    await scim.ok("DELETE", `Users/${eve}`);
    await scim.addUser("fay@example.test");

    const { tokens } = await tenant.ada.get("scim");
    expect(tokens).toMatchObject([{ madeBy: email, outlivedMaker: true }]);
    expect(await gateway.tenant("corp").ada.status("DELETE", `scim/tokens/${tokens[0].id}`)).toBe(404);
    await tenant.ada.delete(`scim/tokens/${tokens[0].id}`);
    expect((await scim.send("GET", "Users")).status).toBe(401);
  });

  it("ends when its maker stays on without the admin role", async () => {
    const tenant = gateway.tenant();
    const { email, session } = await tenant.join("eve", "admin");
    const first = await Scim.of(session);
    await tenant.ada.put(`members/${email}`, { disabled: true });
    await tenant.ada.put(`members/${email}`, { disabled: false });
    const both = [first, await Scim.of(session)];
    const statuses = () => Promise.all(both.map(async (scim) => (await scim.send("GET", "Groups")).status));
    expect(await statuses()).toEqual([200, 200]);

    await tenant.ada.put(`members/${email}`, { role: "member" });
    await tenant.ada.put(`members/${email}`, { role: "admin" });

    expect(await statuses()).toEqual([401, 401]);
  });

  it("stops while its tenant is suspended, although it has just been used", async () => {
    const ops = await gateway.signIn("ada@ops.test", PASSWORD, "paused");
    await ops.post("/tenants", { slug: "paused" });
    const scim = await Scim.of(ops);
    await scim.ok("GET", "Users");

    await ops.put("suspension", { reason: "Unpaid." });

    expect((await scim.send("GET", "Users")).body.detail).toContain("suspended");
  });

  it("is missed on the overview before and after it ends, unless an admin revokes it there", async () => {
    const tenant = gateway.tenant();
    const { session } = await tenant.join("eve", "admin");
    const alert = async () => (await tenant.ada.get("overview")).directory?.cause;
    expect(await alert()).toBeUndefined();
    await new Scim(await session.mint({ access: "scim", expiresIn: 86_400 })).addUser("fay@example.test");
    expect(await alert()).toBe("expiring");
    await Scim.of(session);
    expect(await alert()).toBeUndefined();

    expect((await session.get("/account/access")).tenants).toMatchObject([{ scimTokens: 2 }]);
    await session.put("/account/password", { current: PASSWORD, password: "another long password" });
    expect(await alert()).toBe("stopped");

    const { id } = await tenant.ada.post("members/me/tokens", { name: "last", access: "scim" });
    await tenant.ada.delete(`scim/tokens/${id}`);
    expect(await alert()).toBeUndefined();
  });

  it("that has outlived its maker is bound by maxTokenLifetime", async () => {
    const ops = await gateway.signIn("ada@ops.test", PASSWORD, "bounded");
    await ops.post("/tenants", { slug: "bounded" });
    const scim = await Scim.of(ops);
    await scim.ok("DELETE", `Users/${await scim.addUser("ada@ops.test")}`);
    await ops.post("operator-membership", { role: "admin" });
    expect((await ops.get("overview")).directory.cause).toBe("outlivedMaker");

    const body = { maxTokenLifetime: 3600 };
    expect((await ops.post("losses/patch", body)).losses).toMatchObject([
      { kind: "shortenedTokens", count: 1, names: ["ada@ops.test"] },
    ]);
    await ops.patch("", body);
    gateway.advance(3600);

    expect((await scim.send("GET", "Users")).status).toBe(401);
    gateway.advance(-3600);
  });
});

describe("users", () => {
  it("take the forms that Entra ID sends", async () => {
    const { ada, scim } = await connected();
    const made = await scim.send("POST", "Users?aadOptscim062020", {
      schemas: [USER, ENTERPRISE],
      userName: "CORP\\Dee",
      externalId: "Ext-1",
      active: "True",
      emails: [{ Primary: true, type: "work", value: "Dee@Example.test" }],
      name: { givenName: "Dee", familyName: "Lane", middleName: null },
      password: "a password to be dropped",
      [ENTERPRISE]: { department: "Sales" },
    });
    const { id } = made.body;
    expect([made.status, made.headers.get("location")]).toEqual([
      201,
      `${(await ada.get("scim")).url}/Users/${id}`,
    ]);
    expect(await ada.get("members/dee@example.test")).toMatchObject({
      name: "Dee Lane",
      pending: true,
      hosted: false,
    });

    const patched = await scim.patch(
      `Users/${id}`,
      { op: "Replace", path: 'emails[type eq "work"].value', value: "dee.ray@example.test" },
      { op: "Add", path: 'emails[type eq "home"].Value', value: "dee@home.test" },
      { op: "Add", path: `${ENTERPRISE}:manager`, value: randomUUID() },
      { op: "Replace", path: 'addresses[type eq "work"].formatted', value: "Room 1" },
      { op: "replace", value: { "name.familyName": "Ray", [`${ENTERPRISE}:employeeNumber`]: "7" } },
    );
    expect(patched).toEqual({
      schemas: [USER],
      id,
      userName: "CORP\\Dee",
      externalId: "Ext-1",
      active: true,
      name: { givenName: "Dee", familyName: "Ray" },
      emails: [
        { primary: true, type: "work", value: "dee.ray@example.test" },
        { type: "home", value: "dee@home.test" },
      ],
      meta: made.body.meta,
    });
    expect((await ada.get("members/dee.ray@example.test")).name).toBe("Dee Ray");
    expect(JSON.stringify(await gateway.dump())).not.toContain("to be dropped");

    const filters = {
      'USERNAME Eq "corp\\\\dee"': [id],
      'externalId eq "Ext-1" and active eq true': [id],
      'externalId eq "ext-1"': [],
      'emails[type eq "work"].value eq "DEE.RAY@example.test"': [id],
      'emails[type eq "work"].value eq "dee@home.test"': [],
      [`${USER}:name.familyName sw "r" or userName eq "\\u0000"`]: [id],
      'externalId pr and not (meta.lastModified lt "2020-01-01T01:00:00+01:00")': [id],
      [`id eq "${id}" and manager eq "x"`]: [],
    };
    for (const [filter, ids] of Object.entries(filters))
      expect(await scim.find("Users", filter), filter).toEqual(ids);
    expect((await scim.patch(`Users/${id}`, { op: "Replace", path: "active", value: "False" })).active).toBe(
      false,
    );
    expect((await scim.ok("PUT", `Users/${id}`, { userName: "dee" })).active).toBe(false);
  });

  it("are looked up and added in few statements", async () => {
    const { scim } = await connected();
    await scim.addUser("fay@example.test");
    const { store } = gateway.runtime;
    const before = store.queryCount;

    expect(await scim.find("Users", 'userName eq "gil@example.test"')).toEqual([]);
    await scim.addUser("gil@example.test");

    expect(store.queryCount - before).toBeLessThan(12);
  });

  it("are the tenant's people, in stable pages with the attributes that are asked for", async () => {
    const { ada, scim } = await connected();
    await ada.put("members/hosted-1");
    await ada.post("service-accounts", { id: "bot" });
    const id = await scim.addUser("dee@example.test", { name: { givenName: "Dee", familyName: "Ray" } });

    expect(await scim.ok("GET", "Users?startIndex=5&count=2&attributes=name.givenName")).toMatchObject({
      totalResults: 5,
      startIndex: 5,
      itemsPerPage: 1,
    });
    expect(
      (await scim.ok("POST", "Users/.search", { startIndex: 5, attributes: ["name.givenName"] })).Resources,
    ).toEqual([{ schemas: [USER], id, name: { givenName: "Dee" } }]);
    expect(await scim.ok("GET", "Users?startIndex=-3&count=-1")).toMatchObject({
      startIndex: 1,
      Resources: [],
    });
    expect((await scim.ok("GET", "ResourceTypes")).Resources.map(({ schema }: any) => schema)).toEqual([
      USER,
      GROUP,
    ]);
    expect((await scim.ok("GET", `Schemas/${USER}`)).attributes[0]).toMatchObject({
      name: "userName",
      required: true,
    });
  });

  it("are not changed by a request that is refused, which is told in SCIM's form", async () => {
    const { tenant, ada, scim } = await connected();
    const foreign = await (await connected()).scim.addUser("far@example.test");
    const id = await scim.addUser("dee@example.test");
    const [user, group] = [`Users/${id}`, `Groups/${await scim.addGroup("eng", id)}`];
    const [bob] = await scim.find("Users", `userName eq "${tenant.bob.email}"`);
    const off = { op: "replace", path: "active", value: false };
    const state = async () => [
      await scim.ok("GET", "Users"),
      await scim.ok("GET", "Groups"),
      await ada.get("audit"),
    ];
    const before = await state();

    const refusals: [string, string, unknown, number, string?][] = [
      ["POST", "Users", "{", 400, "invalidSyntax"],
      ["POST", "Users", { userName: "no-address" }, 400, "invalidValue"],
      ["POST", "Users", { userName: "a\0@example.test" }, 400, "invalidValue"],
      ["POST", "Users", { userName: "DEE@example.test" }, 409, "uniqueness"],
      ["POST", "Users", { userName: "other", emails: [{ value: "dee@example.test" }] }, 409, "uniqueness"],
      ["PUT", user, { userName: tenant.bob.email }, 409, "uniqueness"],
      ["PATCH", user, patchOf(off, { op: "replace", path: "activ", value: false }), 400, "invalidPath"],
      ["PATCH", user, patchOf(off, { op: "replace", path: "__proto__.x", value: 1 }), 400, "invalidPath"],
      ["PATCH", user, patchOf(off, { op: "replace", path: "id", value: bob }), 400, "mutability"],
      ["PATCH", user, patchOf(off, { op: "remove" }), 400, "noTarget"],
      ["PATCH", user, patchOf(off, { op: "remove", path: "userName" }), 400, "invalidValue"],
      ["PATCH", user, patchOf({ ...off, value: "perhaps" }), 400, "invalidValue"],
      ["PATCH", user, patchOf({ ...off, value: null }), 400, "invalidValue"],
      ["PATCH", user, patchOf({ op: "move" }), 400, "invalidValue"],
      ["DELETE", `Users/${foreign}`, undefined, 404],
      ["GET", "Users/not-an-id", undefined, 404],
      ["GET", "Users?filter=userName eq", undefined, 400, "invalidFilter"],
      ["GET", 'Users?filter=nmae eq "x"', undefined, 400, "invalidFilter"],
      ["GET", `Users?filter=userName eq "${"%0A".repeat(500)}`, undefined, 400, "invalidFilter"],
      ["GET", "Users?count=many", undefined, 400, "invalidValue"],
      ["POST", "Groups", { displayName: "ENG" }, 409, "uniqueness"],
      ["PUT", group, { displayName: "renamed", members: [{ value: foreign }] }, 400, "invalidValue"],
      ["DELETE", "Schemas", undefined, 405],
      ["POST", "Bulk", {}, 501],
    ];
    for (const [method, path, body, status, scimType] of refusals) {
      const answer = await scim.send(method, path, body);
      expect
        .soft({ ...answer.body, http: answer.status }, `${method} ${path} ${JSON.stringify(body)}`)
        .toEqual({
          schemas: ["urn:ietf:params:scim:api:messages:2.0:Error"],
          http: status,
          status: String(status),
          scimType,
          detail: expect.any(String),
        });
    }
    expect(await state()).toEqual(before);
  });
});

describe("a leaver", () => {
  it.each(["deactivated", "deleted"])("who is %s loses every way in at once, for good", async (how) => {
    const { tenant, ada, scim } = await connected();
    await tenant.withTracker();
    const { email, session } = await tenant.join("eve");
    const id = await scim.addUser(email);
    await session.connect(BOB_KEY);
    const agent = await session.mint();
    const client = await OAuthClient.of(session);
    const tokens = await client.connect();
    const stream = await agent.mcp().listen();

    if (how === "deleted") await scim.ok("DELETE", `Users/${id}`);
    else await scim.setActive(id, false);

    await expect.poll(() => stream.ended).toBe(true);
    expect(await session.status("GET", "members/me")).toBe(404);
    if (how === "deleted") await scim.addUser(email);
    else await scim.setActive(id, true);
    expect((await agent.mcp().request("tools/list")).status).toBe(401);
    expect([await client.statusWith(tokens), (await client.refresh(tokens)).status]).toEqual([401, 400]);
    expect(await ada.get(`members/${email}`)).toMatchObject({
      disabled: false,
      connections: 0,
      tokens: 0,
      clients: 0,
    });
  });

  it("is not let in again by single sign-on, even at a first sign-in", async () => {
    const { ada, scim } = await connected("corp");
    const [joined, early, deleted] = ["joined@corp.test", "early@corp.test", "deleted@corp.test"];
    expect(await tenantsOf(await sso.signIn(verified(joined)))).toEqual(["corp"]);

    await scim.setActive(await scim.addUser(joined), false);
    await scim.ok("PUT", `Users/${await scim.addUser(early)}`, { userName: `0f3a${early}`, active: false });
    await scim.ok("DELETE", `Users/${await scim.addUser(deleted)}`);

    for (const email of [joined, early, deleted])
      expect(await tenantsOf(await sso.signIn(verified(email)))).toEqual([]);
    expect(await ada.status("POST", "invitations", { email: early })).toBe(409);
    await scim.addUser(deleted);
    expect(await tenantsOf(await sso.signIn(verified(deleted)))).toEqual(["corp"]);
  });

  it("whom an admin had disabled stays so, whether that came before or after", async () => {
    const { tenant, ada, scim } = await connected();
    const { email, session } = await tenant.join("eve");
    const id = await scim.addUser(email);
    await ada.put(`members/${email}`, { disabled: true });
    await scim.setActive(id, false);
    await scim.setActive(id, true);
    expect(await ada.get(`members/${email}`)).toMatchObject({ disabled: true, deactivated: false });
    await ada.put(`members/${email}`, { disabled: false });
    await scim.setActive(id, false);
    await ada.put(`members/${email}`, { disabled: true });
    await scim.setActive(id, true);
    expect(await tenantsOf(session)).toEqual([]);
  });

  it("who is the last admin loses access too, and an operator can get in again", async () => {
    const ops = await gateway.signIn("ada@ops.test", PASSWORD, "solo");
    await ops.post("/tenants", { slug: "solo" });
    await ops.send("POST", "operator-membership", { role: "admin" });
    const solo = await Scim.of(ops);
    const last = await solo.addUser("ada@ops.test");

    await solo.setActive(last, false);
    expect(await ops.status("GET", "members")).toBe(404);
    await ops.post("operator-membership", { role: "admin" });
    await solo.ok("DELETE", `Users/${last}`);
    expect(await ops.status("GET", "members")).toBe(404);
  });

  it("loses access on every replica, which also agree on who exists", async () => {
    const { tenant, scim } = await connected();
    const other = gateway.runtime.store.hasReplicas ? new Gateway() : gateway;
    if (other !== gateway) {
      await other.startBeside(gateway);
      onTestFinished(() => other.stop());
    }
    const both = [scim, new Scim(new Caller(other, tenant.slug, scim.holder.credential))];
    const agent = new Tenant(other, tenant.slug).bob.mcp();
    const stream = await agent.listen();
    const made = await Promise.all(
      both.map((one) => one.send("POST", "Users", { userName: tenant.bob.email })),
    );
    expect(made.map(({ status }) => status).sort()).toEqual([201, 409]);

    await scim.setActive(made.find(({ status }) => status === 201)!.body.id, false);

    await expect.poll(() => stream.ended).toBe(true);
    expect((await agent.request("tools/list")).status).toBe(401);
  });
});

describe("an address that a directory names", () => {
  it("gives it no hold on the account, and no word of one", async () => {
    const home = gateway.tenant();
    const { scim, tenant } = await connected();
    const { email, session } = await home.join("eve");
    const accounts = (await gateway.dump()).Account;

    const [known, unknown] = [await scim.addUser(email), await scim.addUser("nobody@example.test")];
    const [left, right] = await Promise.all(
      [email, "nobody@example.test"].map((name) => tenant.ada.get(`members/${name}`)),
    );
    expect({ ...left, member: "" }).toEqual({ ...right, member: "" });
    await scim.ok("PUT", `Users/${known}`, {
      userName: email,
      password: "chosen by the directory",
      active: false,
    });
    await scim.ok("DELETE", `Users/${known}`);
    await scim.ok("PUT", `Users/${unknown}`, { userName: home.bob.email });

    expect((await gateway.dump()).Account).toEqual(accounts);
    expect(await tenantsOf(session)).toEqual([home.slug]);
    expect(await tenantsOf(await sso.signIn(verified(home.bob.email)))).toEqual([home.slug]);
    await scim.addUser("stranger@example.test");
    expect(await sso.outcome(verified("stranger@example.test"))).toBe("no_account");
  });

  it("becomes a member's once it is proved, in a tenant that takes single sign-on", async () => {
    const { ada, scim } = await connected("assigned");
    const id = await scim.addUser("dee@assigned.test");

    expect(await sso.outcome({ email: "dee@assigned.test" })).toBe("unverified");
    expect(await tenantsOf(await sso.signIn(verified("dee@assigned.test")))).toEqual(["assigned"]);
    await scim.ok("PUT", `Users/${id}`, { userName: "renamed@assigned.test" });
    expect(await ada.get("members/dee@assigned.test")).toMatchObject({ pending: false });
  });

  it("can be taken up by an invitation or an operator, and is out of a host's reach", async () => {
    const { tenant, ada, scim } = await connected();
    const email = "dee@invited.test";
    await scim.addGroup("eng", await scim.addUser(email), await scim.addUser("ada@ops.test"));
    expect(await ada.status("PUT", `members/${email}`, { role: "admin" })).toBe(400);
    expect(await (await ada.mint({ access: "host" })).status("GET", `members/${email}`)).toBe(403);

    const { url } = await ada.post("invitations", { email, role: "auditor", groups: ["audit"] });
    await gateway.visitor().post("/invitation/accept", { link: secretOf(url), password: PASSWORD });
    const ops = await gateway.signIn("ada@ops.test", PASSWORD, tenant.slug);
    await ops.post("operator-membership", { role: "admin" });

    expect(await ops.get(`members/${email}`)).toMatchObject({
      pending: false,
      role: "auditor",
      groups: ["eng", "audit"],
    });
  });
});

describe("groups", () => {
  it("follow Okta's and Entra ID's edits, also several at once", async () => {
    const { ada, scim } = await connected();
    const ids = await Promise.all(["a", "b", "c"].map((name) => scim.addUser(`${name}@example.test`)));
    const [a, b, c] = ids;
    const id = await scim.addGroup("Eng");
    const path = `Groups/${id}`;
    const inGroup = async (name: string) =>
      (await ada.items(`members?group=${name}`)).map(({ member }) => member[0]).join("");

    await Promise.all(
      ids.map((value) => scim.patch(path, { op: "Add", path: "members", value: [{ $ref: null, value }] })),
    );
    expect(await inGroup("Eng")).toBe("abc");
    await scim.patch(path, { op: "Remove", path: "members", value: [{ $ref: null, value: a }] });
    expect(await inGroup("Eng")).toBe("bc");
    await scim.patch(
      path,
      { op: "remove", path: `members[value eq "${b}"]` },
      { op: "remove", path: `members[value eq "${a}"]` },
    );
    await scim.patch(path, { op: "replace", value: { id, displayName: "Platform" } });
    expect([await inGroup("Eng"), await inGroup("Platform")]).toEqual(["", "c"]);
    expect(await scim.find("Groups", `id eq "${id}" and members eq "${c}"`)).toEqual([id]);
    expect(await scim.find("Groups", `displayName eq "platform" and members[value eq "${a}"]`)).toEqual([]);
    expect(await scim.ok("GET", `${path}?excludedAttributes=members`)).not.toHaveProperty("members");

    await ada.delete("members/c@example.test");
    await scim.patch(path, { op: "replace", path: "members", value: [{ value: a }, { value: c }] });
    expect(await inGroup("Platform")).toBe("a");
    await scim.ok("DELETE", path);
    expect(await inGroup("Platform")).toBe("");
  });

  it("take in many people with no statement for each, and record each", async () => {
    const { ada, scim } = await connected();
    const ids = await Promise.all(
      Array.from({ length: 20 }, (_, index) => scim.addUser(`p${index}@example.test`)),
    );
    const { store } = gateway.runtime;

    const before = store.queryCount;
    await scim.addGroup("all", ...ids);

    expect(store.queryCount - before).toBeLessThan(20);
    expect(await ada.items("members?group=all")).toHaveLength(20);
    expect(await ada.items("audit?action=member.update")).toHaveLength(20);
  });

  it("take away only what the directory gave, which nobody else takes away", async () => {
    const { tenant, ada, scim } = await connected("corp");
    const [given, byHand] = ["given@corp.test", "by-hand@corp.test"];
    const [bob] = await scim.find("Users", `userName eq "${tenant.bob.email}"`);
    await scim.addUser(byHand);
    await ada.put(`members/${byHand}`, { groups: ["eng"] });
    const id = await scim.addGroup("eng", await scim.addUser(given), bob!);
    const groups = () =>
      Promise.all(
        [given, byHand, tenant.bob.email].map(async (name) => (await ada.get(`members/${name}`)).groups),
      );

    await sso.signIn(verified(given, { groups: [] }));
    expect(await ada.status("PUT", `members/${given}`, { groups: [] })).toBe(409);
    await ada.put(`members/${given}`, { groups: ["eng", "oncall"] });
    expect(await groups()).toEqual([["eng", "oncall"], ["eng"], []]);
    // In an applied file, their groups would no longer follow the directory.
    const { text } = await ada.get("config");
    expect([given, tenant.bob.email].map((email) => text.includes(`email: ${email}`))).toEqual([false, true]);
    await scim.patch(`Groups/${id}`, { op: "remove", path: "members" });
    expect(await groups()).toEqual([["oncall"], ["eng"], []]);
  });
});

it("the config file takes up a member whom the directory added, but not for an unproved account", async () => {
  const own = new Gateway();
  onTestFinished(() => own.dispose());
  const startWith = (...more: object[]) => {
    const members = [memberConfig("acme", "ada", "admin"), ...more];
    return own.start({ config: { tenants: [tenantConfig("acme", { members }), tenantConfig("other")] } });
  };
  await startWith();
  const { email: invited } = await new Tenant(own, "other").join("eve");
  const { ada } = new Tenant(own, "acme");
  const scim = await Scim.of(ada);
  await scim.addUser(invited);
  await scim.addUser("dee@acme.test");

  await expect(startWith({ email: invited, role: "admin" })).rejects.toThrow("proves no address");
  await startWith({ email: "dee@acme.test", role: "admin" });

  expect(await ada.get("members/dee@acme.test")).toMatchObject({ pending: false, managed: true });
});

it("the config file's members leave as any others, and no file brings them back", async () => {
  const own = new Gateway();
  onTestFinished(() => own.dispose());
  const ada = { ...memberConfig("acme", "ada", "admin"), operator: true };
  const [bob, cy] = ["bob", "cy"].map((name) => memberConfig("acme", name, "member"));
  const eve = { email: "eve@acme.test", role: "admin", tokens: [fromFile] };
  const fileOf = (...members: unknown[]) => ({ tenants: [tenantConfig("acme", { members })] });
  const config = fileOf(ada, bob, cy, eve);
  await own.start({ config });
  const acme = new Tenant(own, "acme");
  const scim = new Scim(new Caller(own, "acme", { token: fromFile.secret }));
  const exported = async () => (await acme.ada.get("config")).text;
  const earlier = await exported();
  const emails = [acme.bob.email, acme.cy.email, eve.email];
  const [bobId, cyId, eveId] = await Promise.all(emails.map((email) => scim.addUser(email)));

  await scim.setActive(eveId!, false);
  await scim.setActive(bobId!, false);
  await scim.ok("DELETE", `Users/${cyId}`);
  for (const file of [earlier, config]) await own.start({ config: file });

  expect((await send(acme.ada, "apply", config)).body.errors).toMatchObject([
    { field: "tenants.0.members.2.email", message: expect.stringContaining("directory") },
  ]);
  for (const file of [await exported(), fileOf(ada, bob, eve)])
    expect((await send(acme.ada, "apply", file)).body).toMatchObject({ changed: false });
  expect(await acme.ada.items("members")).toMatchObject([
    { member: acme.ada.email, disabled: false },
    { member: acme.bob.email, disabled: true, deactivated: true },
    { member: eve.email, disabled: true, deactivated: true },
  ]);
  expect([await acme.bob.status("GET", ""), await acme.cy.status("GET", "")]).toEqual([401, 401]);

  // Nor does the directory bring back somebody whom the file has dropped meanwhile. Its token outlives Eve.
  await own.start({ config: fileOf(ada) });
  expect((await scim.setActive(bobId!, true)).status).toBe(200);
  expect(await acme.ada.get(`members/${acme.bob.email}`)).toMatchObject({
    disabled: true,
    deactivated: false,
  });
});
