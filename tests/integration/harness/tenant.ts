import { onTestFinished } from "vitest";
import { startProvider, type ProviderOptions, type TestProvider } from "../../fixtures/provider";
import { Caller } from "./caller";
import type { Gateway } from "./gateway";
import type { Seed } from "./seed";

export const PASSWORD = "a long enough password";

export const ADA_KEY = "upstream-key-of-ada";
export const BOB_KEY = "upstream-key-of-bob";
export const ADA_TOOLS = ["close_issue", "list_issues", "purge"];
export const BOB_TOOLS = ["list_issues", "watch_issue"];
export const BOTH_KEYS = { ada: ADA_KEY, bob: BOB_KEY };
export const KEYS = { [ADA_KEY]: ADA_TOOLS, [BOB_KEY]: BOB_TOOLS };

const PEOPLE = { ada: "admin", bob: "member", cy: "member", ida: "auditor" };
type Name = keyof typeof PEOPLE;

export function tokenOf(tenant: string, name: string, access: string): string {
  return `${access}-token-of-${name}-in-${tenant}`.padEnd(40, "_");
}

export function memberConfig(tenant: string, name: string, role: string): Record<string, unknown> {
  const accesses = role === "auditor" ? ["manage"] : ["manage", "use"];
  const tokens = accesses.map((access) => ({ name: access, access, secret: tokenOf(tenant, name, access) }));
  return { email: `${name}@${tenant}.test`, role, tokens };
}

/** A tenant's entry in the config file. Every test tenant gets its policy here. */
export function tenantConfig(slug: string, more: Record<string, unknown> = {}): Record<string, unknown> {
  const members = Object.entries(PEOPLE).map(([name, role]) => memberConfig(slug, name, role));
  return { slug, members, policy: [{ match: {}, permission: "allow" }], ...more };
}

/** A provider that lives until the test ends. */
export async function provider(options: ProviderOptions = { keys: KEYS }): Promise<TestProvider> {
  const started = await startProvider(options);
  onTestFinished(() => started.close());
  return started;
}

/** A member who has a `manage` token for the API and a `use` token for MCP. */
export class Person extends Caller {
  readonly email: string;
  readonly agent: Caller;

  constructor(server: { readonly url: string }, tenant: string, name: string) {
    super(server, tenant, { token: tokenOf(tenant, name, "manage") });
    this.email = `${name}@${tenant}.test`;
    this.agent = new Caller(server, tenant, { token: tokenOf(tenant, name, "use") });
  }

  override mcp(...options: Parameters<Caller["mcp"]>) {
    return this.agent.mcp(...options);
  }
}

/** A tenant made by `tenantConfig`: Ada is its admin, Bob and Cy are members, Ida is an auditor. */
export class Tenant implements Record<Name, Person> {
  readonly ada: Person;
  readonly bob: Person;
  readonly cy: Person;
  readonly ida: Person;

  constructor(
    private readonly gateway: Gateway,
    readonly slug: string,
  ) {
    this.ada = new Person(gateway, slug, "ada");
    this.bob = new Person(gateway, slug, "bob");
    this.cy = new Person(gateway, slug, "cy");
    this.ida = new Person(gateway, slug, "ida");
  }

  /** Adds a provider as scenery, and with it members' keys and a policy. */
  seed(provider: Seed["provider"], more: Omit<Seed, "provider"> = {}): Promise<void> {
    return this.gateway.seed(this.slug, { provider, ...more });
  }

  /** Starts a provider and adds it: as "tracker", and per-user if it has keys, unless `definition` differs. */
  async addProvider(
    options: ProviderOptions,
    definition: Record<string, unknown> = {},
    more?: Omit<Seed, "provider">,
  ): Promise<TestProvider> {
    const started = await provider(options);
    const auth = { type: options.keys ? "per-user" : "none" };
    await this.seed({ slug: "tracker", url: started.url, auth, ...definition }, more);
    return started;
  }

  /** Adds "tracker", to which Ada and Bob connect their keys and Cy does not. Nothing is discovered yet. */
  async withTracker(
    definition: Record<string, unknown> = {},
    options: ProviderOptions = {},
    policy?: Seed["policy"],
  ) {
    const tracker = await this.addProvider({ keys: KEYS, ...options }, definition, {
      keys: BOTH_KEYS,
      policy,
    });
    return { tenant: this, tracker, ada: this.ada, bob: this.bob, cy: this.cy, ida: this.ida };
  }

  /** The browser session of someone new who joined by invitation, and so is not managed by the file. */
  async join(name: string, role = "member"): Promise<{ email: string; session: Caller }> {
    const email = `${name}@${this.slug}.test`;
    const { url } = await this.ada.post("invitations", { email, role });
    await this.gateway.visitor().post("/invitation/accept", { link: secretOf(url), password: PASSWORD });
    return { email, session: await this.gateway.browserOf(email, this.slug) };
  }

  /** The same for Cy, which is quicker where any member will do. */
  async signInCy(): Promise<{ email: string; session: Caller }> {
    const { email } = this.cy;
    return { email, session: await this.gateway.browserOf(email, this.slug) };
  }
}

/** The one-time secret of a link. */
export function secretOf(link: string): string {
  return new URL(link).hash.slice(1);
}
