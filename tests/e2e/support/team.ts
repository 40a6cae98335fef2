import type { ProviderOptions, TestProvider } from "../../fixtures/provider";
import type { Caller } from "../../integration/harness/caller";
import { PASSWORD, type Visitor } from "./visitor";

export const OPERATOR = "olga@home.test";
export const COLLEAGUE = "bob@home.test";

export interface Person {
  readonly email: string;
  readonly browser: Visitor;
  readonly api: Caller;
}

interface Means {
  /** Signed in, and on no page yet. */
  readonly browserOf: (email: string) => Promise<Visitor>;
  readonly upstream: (options: ProviderOptions) => Promise<TestProvider>;
}

async function signedIn({ browserOf }: Means, email: string, tenant: string): Promise<Person> {
  const browser = await browserOf(email);
  return { email, browser, api: await browser.api(tenant) };
}

/** A tenant of one test's own, whose admin is the operator. Her browser is signed in, on no page yet. */
export class Team {
  private constructor(
    private readonly means: Means,
    readonly slug: string,
    readonly admin: Person,
  ) {}

  static async create(means: Means, slug: string): Promise<Team> {
    const admin = await signedIn(means, OPERATOR, slug);
    await admin.api.post("/tenants", { slug, name: "Acme" });
    return new Team(means, slug, admin);
  }

  path(page: string): string {
    return `/t/${this.slug}/${page}`;
  }

  /** Makes a colleague a member. His browser is signed in, on no page yet. */
  async join(role = "member"): Promise<Person> {
    await this.#admit(COLLEAGUE, role);
    return signedIn(this.means, COLLEAGUE, this.slug);
  }

  /** Makes an account that no other test uses, as a member, and returns its email. */
  async addAccount(name: string): Promise<string> {
    const email = `${name}@${this.slug}.test`;
    await this.#admit(email, "member");
    return email;
  }

  async #admit(email: string, role: string): Promise<void> {
    const { url } = (await this.admin.api.post("invitations", { email, role })) as { url: string };
    await this.admin.api.post("/invitation/accept", { link: new URL(url).hash.slice(1), password: PASSWORD });
  }

  /** Starts a server and adds it: as "tracker", and per-user if it has keys, unless `definition` differs. */
  async addProvider(options: ProviderOptions, definition: object = {}): Promise<TestProvider> {
    const server = await this.means.upstream(options);
    const auth = { type: options.keys ? "per-user" : "none" };
    await this.admin.api.post("providers", {
      slug: "tracker",
      name: "Tracker",
      url: server.url,
      auth,
      ...definition,
    });
    return server;
  }
}
