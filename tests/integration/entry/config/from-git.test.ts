import { describe, expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { reportOf } from "../../../../lib/entry/cli/config/report";
import { listenOnLoopback } from "../../../fixtures/loopback";
import {
  ADA_KEY,
  BOB_TOOLS,
  Gateway,
  KEYS,
  memberConfig,
  PASSWORD,
  Person,
  provider,
  seen,
  Tenant,
  tenantConfig,
  useGateway,
} from "../../harness";
import { run } from "../../harness/command";
import { runHere } from "../../harness/command-here";
import { Scim } from "../../identity/scim/support";
import { fileWith, OPERATORS, send } from "./sending";

const UNLOCKED = { policy: undefined };
const NOWHERE = "https://nowhere.invalid/mcp";
const gateway = useGateway({
  tenants: {
    ops: OPERATORS,
    locked: { providers: [{ slug: "wiki", url: NOWHERE, auth: { type: "shared", secret: ADA_KEY } }] },
  },
  everyTenant: UNLOCKED,
  env: { ONLY_ON_THE_SERVER: "the server's own" },
  extraTenants: 1,
});
const operator = () => gateway.tenant("ops").ada;

const ALLOW = { match: {}, permission: "allow" };
const fileOf = (slug: string, entry: object) => ({ tenants: [{ slug, ...entry }] });
const actionsIn = ({ tenants }: any) =>
  tenants.flatMap(({ changes }: any) => changes.map(({ action, item }: any) => `${action} ${item}`));

/** Every table but those that any request may write to. */
async function stored() {
  const { Token, AuditRecord, Activity, Contact, Installation, ...tables } = await gateway.dump();
  return { ...tables, tokens: Token!.length, changes: AuditRecord!.length };
}

describe("the commands", () => {
  it("check, export, diff and apply, with their exit codes", async () => {
    const { tenant, ada, bob } = await gateway.team();
    await ada.put("policy", { rules: [ALLOW] });
    await bob.turn();
    const env = { TOOLSCOPE_URL: gateway.url, TOOLSCOPE_TOKEN: ada.credential.token! };

    const exported = await runHere(["config", "export"], env);
    const edited = await fileWith(
      `${exported.stdout}      - { match: { name: "\${TOOL}" }, permission: deny }\n`,
    );
    const broken = await listenOnLoopback((request) => void request.destroy());
    onTestFinished(() => broken.close());
    const withTool = { ...env, TOOL: "watch_issue" };
    const [unset, same, differing, unreachable, foreign] = await Promise.all([
      runHere(["config", "check", edited]),
      runHere(["config", "diff", await fileWith(exported.stdout)], env),
      run(["config", "diff", edited], withTool),
      runHere(["config", "diff", edited], { ...withTool, TOOLSCOPE_URL: broken.origin }),
      runHere(["config", "apply", await fileWith("tenants:\n  - slug: ops\n")], env),
    ]);

    expect(unset).toMatchObject({ code: 2, stderr: expect.stringMatching(/line \d+: .*TOOL is not set/) });
    expect(same).toEqual({ code: 0, stdout: "No changes.\n", stderr: "" });
    expect(differing.code).toBe(1);
    expect(differing.stdout).toContain(`    ${bob.email}\n      loses: tracker__watch_issue\n`);
    expect(unreachable.code).toBe(2);
    expect(foreign).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`line 2: tenants[0].slug: is not ${tenant.slug}`),
    });
    expect(seen(await bob.view()).tools).toEqual(BOB_TOOLS);

    expect(await runHere(["config", "apply", edited], withTool)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("1 change applied."),
    });
    expect(seen(await bob.view()).tools).toEqual(["list_issues"]);
  });
});

describe("a diff", () => {
  it("says who gains and loses which tools and what else goes, and changes nothing", async () => {
    const { tenant, ada, bob, cy } = await gateway.team();
    await ada.put("policy", { rules: [ALLOW, { match: { name: "purge" }, permission: "deny" }] });
    await Promise.all([ada.turn(), bob.turn()]);
    await gateway.settled();
    const before = await stored();
    const { url } = await ada.get("providers/tracker");

    const members = [memberConfig(tenant.slug, "ada", "admin"), memberConfig(tenant.slug, "cy", "member")];
    const overrides = { purge: { description: "Removes everything." } };
    const { body } = await send(
      operator(),
      "diff",
      fileOf(tenant.slug, {
        members: [...members, memberConfig(tenant.slug, "ida", "auditor")],
        providers: [
          { slug: "tracker", url, auth: { type: "per-user" }, overrides },
          { slug: "new", url: NOWHERE },
        ],
        policy: [ALLOW, { match: { name: "close_issue" }, permission: "ask" }],
      }),
    );

    const [{ access, losses, undiscovered }] = body.tenants;
    expect(actionsIn(body)).toEqual([
      `disable member ${bob.email}`,
      "create provider new",
      "update provider tracker",
      "update policy",
    ]);
    expect(access).toEqual([
      {
        members: [ada.email],
        tools: [
          { name: "tracker__close_issue", from: "allow", to: "ask" },
          { name: "tracker__purge", from: "deny", to: "allow" },
        ],
      },
      {
        members: [bob.email],
        tools: BOB_TOOLS.map((name) => ({ name: `tracker__${name}`, from: "allow", to: "deny" })),
      },
    ]);
    expect(losses).toEqual([{ kind: "tokens", count: 2, names: [bob.email], moreNames: 0 }]);
    expect(undiscovered).toEqual(["new"]);
    expect(reportOf(body, "would be made")).toContain("tracker are not known for 2 members");
    // The one record tells the tenant that an operator has looked in.
    expect(await stored()).toEqual({ ...before, changes: before.changes + 1 });
    expect((await ada.items("audit"))[0]).toMatchObject({ action: "config.diff", actor: operator().email });
    expect(await cy.status("GET", "members/me")).toBe(200);
  });

  it("tells of conditions, quotas and approvers, although the loosest permission stays", async () => {
    const { tenant, ada, bob } = await gateway.team();
    const watch = { match: { name: "watch_issue" }, permission: "ask" };
    await ada.put("policy", { rules: [ALLOW, watch] });
    await bob.turn();
    const policy = [
      { ...ALLOW, quota: { calls: 20, per: "day" } },
      { ...watch, approver: { group: "sre" } },
      { match: { name: "list_issues", contains: "secret" }, permission: "deny" },
    ];

    const { body } = await send(ada, "diff", fileOf(tenant.slug, { policy }));

    expect(reportOf(body, "would be made")).toContain(
      [
        `    ${bob.email}`,
        "      on other terms: tracker__list_issues",
        "        was: allow",
        "        now: deny where an argument holds a secret; otherwise allow (up to 20 calls a day)",
        "      on other terms: tracker__watch_issue",
        "        was: ask",
        "        now: ask the group sre",
      ].join("\n"),
    );
  });

  it("prints neither the old secret nor the new one", async () => {
    const { slug, ada } = gateway.tenant();
    const wiki = (secret: string) => ({
      slug: "wiki",
      url: NOWHERE,
      headers: { "X-Api-Key": secret },
      auth: { type: "shared", secret },
    });
    await ada.post("providers", wiki("the-old-secret"));

    const { text } = await send(ada, "diff", fileOf(slug, { providers: [wiki("the-new-secret")] }));

    expect(text).toContain("+  secret: (new secret)");
    expect(text).not.toMatch(/the-(old|new)-secret/);
  });
});

describe("an apply", () => {
  it("is recorded under its caller, manages what it names, and removes only that", async () => {
    const { slug, ada } = gateway.tenant();
    await ada.post("providers", { slug: "beside", url: NOWHERE });

    await send(ada, "apply", fileOf(slug, { providers: [{ slug: "wiki", url: NOWHERE }], policy: [ALLOW] }));
    const records = (await ada.items("audit")).slice(0, 3);
    expect(records.map(({ action }) => action)).toEqual(
      expect.arrayContaining(["config.apply", "policy.update"]),
    );
    for (const record of records)
      expect(record).toMatchObject({ actor: ada.email, detail: { via: "manage" } });
    expect(await ada.status("PATCH", "providers/wiki", { name: "Wiki" })).toBe(409);

    const { body } = await send(ada, "apply", fileOf(slug, {}));
    expect(actionsIn(body)).toEqual(["disable provider wiki", "release policy"]);
    expect(await ada.get("policy")).toMatchObject({ rules: [ALLOW], managed: false });
  });

  it("changes many members, tokens and providers with no statement for each", async () => {
    const { slug, ada } = gateway.tenant();
    const { store } = gateway.runtime;
    const names = Array.from({ length: 100 }, (_, index) => `m${index}`);
    const edition = (role: string, origin: string) => ({
      members: [
        memberConfig(slug, "ada", "admin"),
        ...names.map((name) => ({ ...memberConfig(slug, name, role), groups: [`${name}-${role}`] })),
      ],
      providers: names.map((name) => ({ slug: name, url: `${origin}/${name}` })),
    });
    await send(operator(), "apply", fileOf(slug, edition("admin", "https://one.invalid")));
    const last = new Person(gateway, slug, "m99");
    const minted = await last.mint({ access: "use" });

    const before = store.queryCount;
    const { body } = await send(operator(), "apply", fileOf(slug, edition("auditor", "https://two.invalid")));

    expect(store.queryCount - before).toBeLessThan(120);
    expect(body.tenants[0].losses).toMatchObject([{ kind: "tokens", count: 101 }]);
    expect(await minted.status("GET", "members/me/view")).toBe(401);
    expect(await ada.get(`members/${last.email}`)).toMatchObject({
      role: "auditor",
      groups: ["m99-auditor"],
    });
    expect(await ada.get("providers/m99")).toMatchObject({ url: "https://two.invalid/m99" });
    expect(await ada.items(`audit?target=${last.email}&limit=2`)).toMatchObject([
      { action: "member.update", detail: { role: "auditor", before: { role: "admin" } } },
      { action: "token.revoke", detail: { name: "use", revoked: 1 } },
    ]);
  });

  it("locks nothing if it changes nothing, and still removes what a later file leaves out", async () => {
    const { slug, ada } = gateway.tenant();
    const { email } = await gateway.tenant(slug).join("eve");

    expect((await send(ada, "apply", fileOf(slug, { members: [{ email }] }))).body.changed).toBe(false);
    expect(await ada.get(`members/${email}`)).toMatchObject({ managed: false, disabled: false });

    await send(ada, "apply", fileOf(slug, {}));
    expect(await ada.get(`members/${email}`)).toMatchObject({ disabled: true });
  });

  it("leaves the directory's people to the directory, and lets no leaver back in", async () => {
    const tenant = gateway.tenant();
    const { slug, ada } = tenant;
    const [eve, fay] = [await tenant.join("eve"), await tenant.join("fay")];
    const scim = await Scim.of(ada);
    const idOf = async (email: string) => (await scim.find("Users", `userName eq "${email}"`))[0]!;
    const deactivate = async (email: string) =>
      scim.patch(`Users/${await idOf(email)}`, { op: "replace", path: "active", value: false });
    await scim.addGroup("sre", await idOf(eve.email));
    const { text } = await ada.get("config");
    await deactivate(fay.email);

    for (const file of [text, fileOf(slug, { members: [{ email: eve.email }] })]) {
      const named = await send(ada, "apply", file);
      expect([named.status, named.text]).toEqual([403, expect.stringContaining("follows the directory")]);
    }

    const edited = (await ada.get("config")).text.replace("policy: []", `policy: [${JSON.stringify(ALLOW)}]`);
    expect(actionsIn((await send(ada, "apply", edited)).body)).toEqual(["update policy"]);
    await deactivate(eve.email);
    expect(await ada.get(`members/${eve.email}`)).toMatchObject({ disabled: true, groups: ["sre"] });

    // A file from before she left holds up no other change.
    expect(actionsIn((await send(operator(), "apply", text)).body)).toEqual(["update policy"]);
    expect(await ada.get(`members/${fay.email}`)).toMatchObject({ disabled: true, deactivated: true });
  });

  it("says that the server's settings wait for a restart, for as long as they do", async () => {
    const reportAfter = async (limits: object) =>
      reportOf((await send(operator(), "apply", { limits })).body, "applied");

    expect(await reportAfter({ streams: 7 })).toMatch(
      /1 change applied.\nStored, but not in effect: limits\./,
    );
    expect(await reportAfter({ streams: 7 })).toMatch(/^No changes.\nStored, but not in effect: limits\./);
    expect(await reportAfter({})).toMatch(/1 change applied.$/);
  });

  it("is undone as a whole if a late part is refused", async () => {
    const { slug } = gateway.tenant();
    const before = await stored();

    const { status, text } = await send(operator(), "apply", { tenants: [tenantConfig("fresh"), { slug }] });

    expect([status, text]).toEqual([409, expect.stringContaining("without an admin")]);
    expect(await stored()).toEqual(before);
  });

  it("keeps no stored secret for another origin, and names the variable", async () => {
    const { slug, ada } = gateway.tenant();
    await ada.post("providers", { slug: "wiki", url: NOWHERE, auth: { type: "shared", secret: ADA_KEY } });
    const upstream = await provider({ keys: KEYS });
    const moved = (await ada.get("config")).text.replace(NOWHERE, upstream.url);

    const refused = await send(ada, "apply", moved);
    expect([refused.status, refused.text]).toEqual([
      400,
      expect.stringContaining(`set the variable ${slug.toUpperCase()}_WIKI_SECRET`),
    ]);

    await send(ada, "apply", moved, { [`${slug.toUpperCase()}_WIKI_SECRET`]: ADA_KEY });
    expect(seen(await ada.turn(), "wiki").status).toBe("fresh");
  });
});

describe("a tenant's admin", () => {
  const email = "bob@locked.test";
  const wiki = (secret: string) => ({
    providers: [{ slug: "wiki", url: NOWHERE, auth: { type: "shared", secret } }],
  });
  const bob = memberConfig("locked", "bob", "member");
  const own = (entry: object) => fileOf("locked", entry);
  const exchanging = (auth: object) =>
    own({ providers: [{ slug: "pay", url: NOWHERE, auth: { type: "token-exchange", ...auth } }] });

  it("is refused all that the rest of the API refuses them, and nothing changes", async () => {
    const { ada } = gateway.tenant("locked");
    const token = { name: "mine", secret: "s".repeat(40) };
    const refusals: [object, number, string][] = [
      [fileOf("ops", {}), 403, "is not locked"],
      [fileOf("absent", {}), 403, "is not locked"],
      [{ limits: { streams: 1 } }, 403, "limits"],
      [{ signIn: {} }, 403, "signIn"],
      [own({ members: [{ email: "ada@ops.test" }] }), 403, "invite them"],
      [own({ members: [{ email: "new@locked.test", password: PASSWORD }] }), 403, "invite them"],
      [own({ members: [{ ...bob, operator: true }] }), 403, "operator"],
      [own({ members: [{ email, role: "admin" }] }), 409, "managed"],
      [own({ members: [{ email, tokens: [token] }] }), 409, "managed"],
      [own({ providers: [{ slug: "shell", command: "true" }] }), 403, "stdio"],
      [own({ providers: [{ slug: "rest", url: NOWHERE, openapi: "package.json" }] }), 400, "openapi"],
      [
        own({ providers: [{ slug: "tls", url: NOWHERE, tls: { ca: "package.json" } }] }),
        400,
        "has no certificate",
      ],
      [exchanging({ audience: "payroll" }), 403, "audience"],
      [exchanging({ departures: { omitResource: true } }), 403, "audience"],
      [own({ policy: [] }), 409, "managed"],
      [own({ name: "Renamed" }), 409, "managed"],
    ];
    const before = await stored();

    for (const [config, status, cause] of refusals) {
      const answer = await ada.send("POST", "/config/apply", { config });
      expect.soft([answer.status, answer.text]).toEqual([status, expect.stringContaining(cause)]);
    }
    expect(await stored()).toEqual(before);
  });

  it("cannot give a member a token or a password", async () => {
    const tenant = gateway.tenant();
    const { email: eve } = await tenant.join("eve");
    const apply = (more: object) =>
      send(tenant.ada, "apply", fileOf(tenant.slug, { members: [{ email: eve, ...more }] }));

    expect((await apply({ tokens: [{ name: "hers", secret: "e".repeat(40) }] })).status).toBe(403);
    expect((await apply({ groups: ["sre"], password: "another password" })).status).toBe(200);
    await expect(gateway.signIn(eve, "another password")).rejects.toThrow();
  });

  it("cannot try a guess against a secret that an operator's file manages", async () => {
    const { ada } = gateway.tenant("locked");

    const [right, wrong] = [
      await send(ada, "diff", own(wiki(ADA_KEY))),
      await send(ada, "diff", own(wiki("a-guess"))),
    ];

    expect([right.status, right.text]).toEqual([409, wrong.text]);
    expect((await send(ada, "diff", (await ada.get("/config")).text)).body.changed).toBe(false);
  });

  it("gets no variable filled by the server, and exports no other tenant", async () => {
    const { slug, ada } = gateway.tenant();
    const instructions = "${ONLY_ON_THE_SERVER}";

    await ada.post("/config/apply", {
      config: fileOf(slug, { profiles: [{ slug: "all", tools: [], instructions }] }),
    });

    expect((await ada.items("profiles"))[0].instructions).toBe(instructions);
    expect(parse((await ada.get("/config")).text).tenants).toMatchObject([{ slug }]);
    expect(await ada.status("GET", "/config?tenant=ops")).toBe(404);
  });
});

it("a restart undoes no apply, until the server's own entry changes", async () => {
  const server = new Gateway();
  onTestFinished(() => server.dispose());
  const start = (more: object) =>
    server.start({
      config: { tenants: [tenantConfig("ops", OPERATORS), tenantConfig("acme", more as never)] },
    });
  const as = (slug: string) => new Tenant(server, slug);
  const { ada, bob } = as("acme");
  await start({});
  await send(ada, "apply", fileOf("acme", { providers: [{ slug: "teams", url: NOWHERE }] }));
  const root = { ...memberConfig("acme", "ada", "admin"), operator: true };
  const applied = tenantConfig("acme", { members: [root], providers: [{ slug: "added", url: NOWHERE }] });
  await send(as("ops").ada, "apply", { tenants: [applied] });
  const enabled = async () =>
    (await ada.items("providers")).filter(({ disabled }) => !disabled).map(({ slug }) => slug);

  await start({});
  expect(await ada.get(`members/${bob.email}`)).toMatchObject({ disabled: true });
  expect(await ada.status("GET", "/tenants")).toBe(200);

  await start({ name: "Renamed" });
  expect(await ada.get(`members/${bob.email}`)).toMatchObject({ disabled: false });
  expect(await ada.status("GET", "/tenants")).toBe(403);
  expect(await enabled()).toEqual(["added", "teams"]);
});

it("names a new tenant's policy among the changes only if the file has one", async () => {
  const actionsFor = async (entry: object) =>
    actionsIn(await operator().post("/config/diff", { config: fileOf("newcomer", entry) }));

  expect(await actionsFor({})).toEqual(["create settings"]);
  expect(await actionsFor({ policy: [ALLOW] })).toEqual(["create settings", "create policy"]);
});

it("shows each rule of a long policy once, in one list", async () => {
  const { slug, ada } = gateway.tenant();
  const names = Array.from({ length: 120 }, (_, index) => `tool_${index}`);
  const policy = names.map((name) => ({ match: { name }, permission: "deny" }));

  const { text } = await send(ada, "diff", fileOf(slug, { policy }));

  const { lines } = JSON.parse(text).tenants[0].changes.find(({ item }: any) => item === "policy");
  const added = lines.filter((line: string) => line.includes("name: ") || line.includes("policy:"));
  expect(added.slice(-names.length)).toEqual(names.map((name) => `+      name: ${name}`));
  expect(added.filter((line: string) => line.endsWith("policy:"))).toHaveLength(1);
});
