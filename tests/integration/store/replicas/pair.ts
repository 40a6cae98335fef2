import { join } from "node:path";
import { afterAll, beforeAll, expect, vi } from "vitest";
import { countTests, Person, SuiteGateway, tenantConfig } from "../../harness";
import { Program } from "../../harness/command";
import type { StartOptions } from "../../harness/gateway";
import { sql } from "../faults/sql";

/** For the tests that take two. */
const SPARE_TENANTS = 1;

const SETTINGS = {
  // Long enough that a test which had to wait for one of them fails.
  discovery: { timeout: 100, turnBudget: 100 },
  limits: { failedSignIns: 2 },
};
const POLICY = [
  { match: {}, permission: "allow" },
  { match: { name: "write" }, permission: "ask" },
];
const ENV = { TOOLSCOPE_LOG_LEVEL: "debug" };

/** One in this process, which is quicker. It keeps time with the other. */
export class Replica extends SuiteGateway {
  override start(options: StartOptions = {}): Promise<void> {
    Object.defineProperty(this, "now", { get: Date.now });
    return super.start({ ...options, env: ENV });
  }

  /** The same person, coming in here. */
  arrivalOf({ tenant, email }: Person): Person {
    return new Person(this, tenant, email.split("@")[0]!);
  }

  logged(message: string): any[] {
    return this.logLines.map((line) => JSON.parse(line)).filter(({ msg }) => msg === message);
  }

  sql(statement: string, values?: unknown[]): Promise<any[]> {
    return sql(this.storage!.env.DATABASE_URL!, statement, values);
  }

  protected get logLines(): string[] {
    return this.logs;
  }
}

/** `toolscope serve`, which shares no memory with the other. It has no `runtime`. */
export class ReplicaProcess extends Replica {
  private program!: Program;
  private address = "";

  override get url(): string {
    return this.address;
  }

  override async start(): Promise<void> {
    const { folder, env } = this.storage!;
    const args = ["serve", "--port", "0", "--data-dir", join(folder, "of-the-process")];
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

  protected override get logLines(): string[] {
    return this.program.stderr.split("\n").slice(0, -1);
  }
}

export interface Pair {
  /** The tests take their tenants from this one. */
  readonly first: Replica;
  readonly second: ReplicaProcess;
}

/** Two replicas on one database, in two processes. */
export function useReplicas(): Pair {
  const [first, second] = [new Replica(), new ReplicaProcess()];

  // eslint-disable-next-line no-empty-pattern -- Vitest insists on a pattern before the suite.
  beforeAll(async ({}, suite) => {
    first.unused = Array.from({ length: countTests(suite) + SPARE_TENANTS }, (_, index) => `t${index + 1}`);
    const tenants = first.unused.map((slug) => tenantConfig(slug, { policy: POLICY }));
    await first.start({ config: { ...SETTINGS, tenants } });
    await second.startBeside(first);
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
