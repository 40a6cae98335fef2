import { randomBytes } from "node:crypto";
import type { Role } from "../../core/base/fields";
import type { DemoProviders } from "./providers";

export interface DemoMember {
  readonly tenant: string;
  readonly email: string;
  readonly role: Role;
  readonly groups: string[];
  readonly story: string;
  readonly manageToken: string;
  readonly useToken: string;
}

export interface DemoCast {
  readonly members: Record<"admin" | "developer" | "support" | "newcomer" | "auditor", DemoMember>;
  /** They have no password: only their agents are at work. */
  readonly colleagues: readonly DemoMember[];
  /** The admin of a tenant where all is well. */
  readonly atGlobex: DemoMember;
  /** Two people of a tenant to which the operator does not belong. */
  readonly atInitech: readonly [DemoMember, DemoMember];
  readonly hostToken: string;
  readonly config: object;
  describe(url: string): string;
}

export const DEMO_TENANT = "acme";

function secret(): string {
  return randomBytes(24).toString("base64url");
}

function member(name: string, role: Role, groups: string[], story = "", tenant = DEMO_TENANT): DemoMember {
  const email = `${name}@${tenant}.test`;
  return { tenant, email, role, groups, story, manageToken: secret(), useToken: secret() };
}

function entryOf({
  email,
  role,
  groups,
  manageToken,
  useToken,
}: DemoMember): { tokens: object[] } & Pick<DemoMember, "email" | "role" | "groups"> {
  const tokens = [{ name: "scripts", secret: manageToken, access: "manage" }];
  if (role !== "auditor") tokens.push({ name: "editor", secret: useToken, access: "use" });
  return { email, role, groups, tokens };
}

/** The sample people. Providers are added through the API instead, so that visitors can edit them. */
export function createDemoCast(providers: DemoProviders): DemoCast {
  const password = randomBytes(6).toString("hex");
  const hostToken = secret();
  const members = {
    admin: member("admin", "admin", ["engineering"], "operator, and admin of most tenants"),
    developer: member("developer", "member", ["engineering"], "has a narrower key in the thread triage"),
    support: member("support", "member", ["support"], "has a tracker key that was revoked"),
    newcomer: member("newcomer", "member", [], "has connected nothing yet"),
    auditor: member("auditor", "auditor", [], "reads everything, changes nothing"),
  };

  const colleagues = [member("designer", "member", ["product"]), member("tester", "member", ["engineering"])];
  const atGlobex = member("admin", "admin", [], "", "globex");
  const atInitech = [
    member("admin", "admin", [], "", "initech"),
    member("analyst", "member", [], "", "initech"),
  ] as const;

  const signingIn = Object.values(members).map((person) => {
    const entry = { ...entryOf(person), password, operator: person.role === "admin" };
    if (entry.operator) entry.tokens.push({ name: "agent platform", secret: hostToken, access: "host" });
    return entry;
  });
  const handbook = { slug: "handbook", name: "Handbook", url: providers.urlOf("handbook"), trusted: true };
  const tracker = {
    slug: "tracker",
    name: "Issue tracker",
    url: providers.urlOf("tracker"),
    auth: { type: "per-user" },
    trusted: true,
  };
  const tenants = [
    {
      slug: DEMO_TENANT,
      name: "Acme (sample)",
      members: [...signingIn, ...colleagues.map(entryOf)],
      secretPatterns: [{ name: "deploy-key", pattern: "acme_deploy_[0-9a-f]{24}" }],
    },
    {
      slug: "globex",
      name: "Globex (sample)",
      members: [{ email: members.admin.email, role: "admin" }, entryOf(atGlobex)],
      providers: [handbook],
    },
    { slug: "initech", name: "Initech (sample)", members: atInitech.map(entryOf), providers: [tracker] },
  ];

  return {
    members,
    colleagues,
    atGlobex,
    atInitech,
    hostToken,
    // Lists outlast the day that is played at the start, which then takes only the discoveries of its events.
    config: { discovery: { ttl: 26 * 3600 }, tenants },
    describe: (url) =>
      [
        `The Toolscope demo is running at ${url}`,
        "Its people and services are samples, and its store is deleted when it stops.",
        "",
        ...Object.values(members).map(
          ({ email, story }) => `  Email: ${email.padEnd(20)} Password: ${password}   ${story}`,
        ),
        "",
        "Keys to try under My connections: tracker-reader-key, tracker-owner-key, code-reader-key",
      ].join("\n"),
  };
}
