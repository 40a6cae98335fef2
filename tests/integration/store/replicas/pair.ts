import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, vi } from "vitest";
import { FormBrowser } from "../../../fixtures/form-browser";
import { Caller, countTests, PASSWORD, Person, SuiteGateway, tenantConfig } from "../../harness";
import { Program } from "../../harness/command";
import type { Seed } from "../../harness/seed";
import { createStorage } from "../../harness/storage";
import { sql } from "../faults/sql";

export const SWEEP_EVERY = 5;

/** For the tests that take two. */
const SPARE_TENANTS = 1;

const SETTINGS = {
  // Long enough that a test which had to wait for one of them fails.
  discovery: { timeout: 100, turnBudget: 100 },
  limits: { failedSignIns: 2 },
  store: { sweepEvery: SWEEP_EVERY },
};
const POLICY = [
  { match: {}, permission: "allow" },
  { match: { name: "write" }, permission: "ask" },
];
const ENV = { TOOLSCOPE_LOG_LEVEL: "debug" };

/** `toolscope serve` as a process of its own. It has no `runtime`, and its clock is the real one. */
export class Replica extends SuiteGateway {
  program!: Program;
  private address = "";

  override get url(): string {
    return this.address;
  }

  override async start(): Promise<void> {
    const { folder, env } = this.storage!;
    const args = ["serve", "--port", "0", "--config", join(folder, "config.json")];
    this.program = new Program(args, { ...env, ...ENV });
    const printedAddress = () => {
      const [, url] = /running at (\S+)\n/.exec(this.program.stdout) ?? [];
      if (!url) throw new Error(`The replica has not started: ${this.program.stderr}`);
      return url;
    };
    this.address = await vi.waitFor(printedAddress, { timeout: 50_000 });
  }

  override async stop(): Promise<void> {
    await this.program.stop("SIGKILL");
  }

  override async seed(tenant: string, { provider, keys = {}, policy }: Seed): Promise<void> {
    const { ada } = this.tenant(tenant);
    const { slug } = await ada.post("providers", provider);
    for (const [name, secret] of Object.entries(keys))
      await new Person(this, tenant, name).connect(secret, { provider: slug });
    if (policy) await ada.put("policy", policy);
  }

  override async signIn(email: string, password: string, tenant = ""): Promise<Caller> {
    const browser = new FormBrowser({ stopAt: this.url });
    const { csrfToken } = JSON.parse((await browser.open(`${this.url}/api/auth/csrf`)).text);
    await browser.submit(`${this.url}/api/auth/callback/credentials`, { csrfToken, email, password });
    return new Caller(this, tenant, { cookie: browser.cookieFor(this.url) });
  }

  override browserOf(email: string, tenant = ""): Promise<Caller> {
    return this.signIn(email, PASSWORD, tenant);
  }

  /** The same person, coming in here. */
  arrivalOf({ tenant, email }: Person): Person {
    return new Person(this, tenant, email.split("@")[0]!);
  }

  logged(message: string): any[] {
    const lines = this.program.stderr.split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line)).filter(({ msg }) => msg === message);
  }

  sql(statement: string, values?: unknown[]): Promise<any[]> {
    return sql(this.storage!.env.DATABASE_URL!, statement, values);
  }
}

export interface Pair {
  /** The tests take their tenants from this one. */
  readonly first: Replica;
  readonly second: Replica;
}

/** Two processes that start at once, on one empty database and with one config file. */
export function useReplicas(): Pair {
  const [first, second] = [new Replica(), new Replica()];

  // eslint-disable-next-line no-empty-pattern -- Vitest insists on a pattern before the suite.
  beforeAll(async ({}, suite) => {
    first.storage = second.storage = await createStorage();
    first.unused = Array.from({ length: countTests(suite) + SPARE_TENANTS }, (_, index) => `t${index + 1}`);
    const tenants = first.unused.map((slug) => tenantConfig(slug, { policy: POLICY }));
    await writeFile(join(first.storage.folder, "config.json"), JSON.stringify({ ...SETTINGS, tenants }));
    await Promise.all([first.start(), second.start()]);
  });
  afterAll(async () => {
    await second.stop();
    await first.dispose();
  });
  return { first, second };
}

/** A team on the first replica, and Bob as he comes in at the second. */
export async function teamAt({ first, second }: Pair, ...options: Parameters<Replica["team"]>) {
  const made = await first.team(...options);
  const bobThere = second.arrivalOf(made.bob);
  return { ...made, bobThere };
}

/** Ends the connections on which the replicas hear each other, and waits until both have made new ones. */
export async function cutChannels({ first, second }: Pair): Promise<void> {
  const returns = () =>
    [first, second].map((replica) => replica.logged("the database is back; caches were dropped").length);
  const expected = returns().map((count) => count + 1);
  await first.sql(`
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = 'toolscope_changes'`);
  await expect.poll(returns).toEqual(expected);
}
