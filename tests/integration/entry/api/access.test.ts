import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, it } from "vitest";
import { operations } from "../../../../lib/entry/api/contract";
import type { Operation } from "../../../../lib/entry/api/contract/operation";
import { startProvider, type TestProvider } from "../../../fixtures/provider";
import { Gateway, memberConfig, PASSWORD, Tenant, tenantConfig, type Caller } from "../../harness";
import { EXPECTATIONS, PACK } from "./expectations";
import { CALLERS, OUTSIDERS, type CallerName, type Expectation } from "./expectations/callers";

const THREAD = "walk";
const HOSTED = "hosted-target";
const SUCCESS = [200, 201, 204];

const gateway = new Gateway();
const walked = new Tenant(gateway, "walked");
let upstream: TestProvider;
let callers: Record<CallerName, Caller>;

function configOf(slug: string, roles: Record<string, string>, more = {}) {
  const members = Object.entries(roles).map(([name, role]) => ({
    ...memberConfig(slug, name, role),
    password: PASSWORD,
    operator: slug === "ops",
  }));
  return tenantConfig(slug, { members, ...more });
}

beforeAll(async () => {
  upstream = await startProvider({ keys: { "a-key": ["search"] } });
  const tools = [{ name: "search", inputSchema: { type: "object" } }];
  const tenants = [
    configOf(
      "walked",
      { ada: "admin", bob: "member", cy: "member", ida: "auditor" },
      {
        profiles: [{ slug: "all", tools: ["*"] }],
        providers: [{ slug: "declared", url: upstream.url, auth: { type: "per-user" }, tools }],
      },
    ),
    configOf("ops", { ada: "admin" }),
    configOf("foreign", { ada: "admin" }),
  ];
  await gateway.start({ config: { tenants } });

  const { ada, bob, ida } = walked;
  const [operator, foreigner] = [new Tenant(gateway, "ops").ada, new Tenant(gateway, "foreign").ada];
  const host = await ada.mint({ access: "host" });
  await host.put("members/hosted-caller");
  callers = {
    visitor: gateway.visitor(),
    operatorSession: await gateway.browserOf(operator.email),
    operatorToken: operator,
    operatorUse: operator.agent,
    adminSession: await gateway.browserOf(ada.email),
    adminToken: ada,
    adminUse: ada.agent,
    adminInThread: await ada.mint({ access: "manage", thread: THREAD }),
    adminInProfile: await ada.mint({ access: "manage", profile: "all" }),
    auditorSession: await gateway.browserOf(ida.email),
    auditorToken: ida,
    memberSession: await gateway.browserOf(bob.email),
    memberToken: bob,
    memberUse: bob.agent,
    host,
    hostedUse: await host.mint({}, "hosted-caller"),
    foreignSession: await gateway.browserOf(foreigner.email),
    foreignToken: foreigner,
    foreignHost: await foreigner.mint({ access: "host" }),
  };
});

afterAll(async () => {
  await gateway.dispose();
  await upstream.close();
});

function routeOf({ method, path }: Operation): string {
  return `${method} ${path.replace(/^\/tenants\/\{tenant\}\/?/, "")}`;
}

/** Restores whatever an allowed call may have removed, and gives the id that the route needs. */
async function prepare(route: string, name: CallerName, member: string): Promise<string> {
  const { ada, cy } = walked;
  // Ending the thread has revoked the token that was bound to it.
  if (route.includes("/threads/"))
    callers.adminInThread = await ada.mint({ access: "manage", thread: THREAD });
  const caller = callers[name].in(walked.slug);
  const { db } = gateway.runtime.store;
  if (member === HOSTED && !(await db.member.count({ where: { handle: HOSTED } })))
    await callers.host.put(`members/${HOSTED}`);
  const needsTracker = route.includes("providers") || route.includes("{provider}");
  if (needsTracker && !(await db.provider.count({ where: { slug: "tracker" } })))
    await ada.post("providers", { slug: "tracker", url: upstream.url, auth: { type: "per-user" } });
  if (route === "PATCH providers/{provider}") await ada.patch("providers/tracker", { name: "Tracker" });
  if (route.endsWith("/publish")) {
    await ada.connect("a-key");
    await ada.turn();
    await ada.post("providers/tracker/publish");
  }
  if (route.endsWith("connections/{provider}")) await caller.connect("a-key", { member });
  if (route.endsWith("{pack}")) await ada.post("packs", PACK);
  if (route.endsWith("invitations/{id}"))
    return (await ada.post("invitations", { email: "eve@invited.test" })).id;
  if (!route.endsWith("tokens/{id}")) return randomUUID();
  if (member === HOSTED) return (await callers.host.mint({}, HOSTED)).credential.tokenId!;
  return (await (member === "me" ? caller : cy).mint({ access: "manage" })).credential.tokenId!;
}

async function attempt(
  route: string,
  expectation: Expectation,
  name: CallerName,
  member: string,
  id: string,
) {
  const params = {
    member,
    id,
    pack: "solo",
    provider: "tracker",
    profile: "all",
    thread: THREAD,
    email: walked.cy.email,
  };
  const [method, template] = route.split(" ") as [string, string];
  const path = template.replace(/\{(\w+)\}/g, (_, param: keyof typeof params) => params[param]);
  // An auditor may hold only manage tokens.
  const mintsAsAuditor = route === "POST members/{member}/tokens" && name.startsWith("auditor");
  const body = mintsAsAuditor ? { ...expectation.body, access: "manage" } : expectation.body;
  return callers[name].in(walked.slug).send(method, path + (expectation.query ?? ""), body);
}

function refusalFor(route: string, name: CallerName): number {
  if (name === "visitor") return 401;
  const inTenant = !route.includes(" /");
  return inTenant && OUTSIDERS.includes(name) ? 404 : 403;
}

function targetsOf({ allowed }: Expectation): [member: string, allowed: readonly CallerName[]][] {
  if (allowed === "anyone") return [["", CALLERS]];
  if (Array.isArray(allowed)) return [["", allowed]];
  return [
    ["me", allowed.me],
    [walked.cy.email, allowed.person],
    [HOSTED, allowed.hosted],
  ];
}

async function changeCount(): Promise<number> {
  const { db } = gateway.runtime.store;
  const [{ count }] = await db.$queryRaw<
    [{ count: number }]
  >`SELECT count(*)::int FROM "AuditRecord" WHERE outcome = 'ok'`;
  return count;
}

it("has an expectation for every operation, and for nothing else", () => {
  expect(Object.keys(EXPECTATIONS).sort()).toEqual(Object.values(operations).map(routeOf).sort());
});

it.each(Object.values<Operation>(operations))(
  "$method $path admits exactly the expected callers",
  async (operation) => {
    const route = routeOf(operation);
    const expectation = EXPECTATIONS[route]!;
    const readOnly =
      (operation.method === "GET" && !expectation.isRecorded) ||
      route.endsWith("/turns") ||
      expectation.changesNothing === true;

    for (const [member, allowed] of targetsOf(expectation)) {
      const expectRefused = async (name: CallerName, id: string) => {
        const { status } = await attempt(route, expectation, name, member, id);
        expect.soft(status, `${name} on "${member}" is refused`).toBe(refusalFor(route, name));
      };
      const expectAdmitted = async (name: CallerName, id: string) => {
        const { status, text } = await attempt(route, expectation, name, member, id);
        expect
          .soft(status, `${name} on "${member}" is admitted: ${text}`)
          .toBeOneOf(expectation.stopsAt ?? SUCCESS);
        return status;
      };

      const id = await prepare(route, allowed[0] ?? "adminToken", allowed.length > 0 ? member : "me");
      const before = await changeCount();
      const refused = CALLERS.filter((name) => !allowed.includes(name));
      await Promise.all(refused.map((name) => expectRefused(name, id)));
      if (readOnly) await Promise.all(allowed.map((name) => expectAdmitted(name, id)));
      expect.soft(await changeCount(), `refusals and reads on "${member}" leave no record`).toBe(before);
      if (readOnly) continue;

      for (const name of allowed) {
        const ownId = await prepare(route, name, member);
        const recorded = await changeCount();
        if ((await expectAdmitted(name, ownId)) >= 300) continue;
        expect.soft(await changeCount(), `${name} leaves an audit record`).toBeGreaterThan(recorded);
      }
    }
  },
);
