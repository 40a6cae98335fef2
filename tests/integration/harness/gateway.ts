import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { encode } from "next-auth/jwt";
import { startServer } from "../../../lib/entry/server/start";
import { openSession } from "../../../lib/identity/tenancy/browser-sessions";
import { Caller } from "./caller";
import { refuseSecondConnections } from "./one-connection";
import { shareQueryPlans } from "./query-plans";
import { writeSeed, type Seed } from "./seed";
import { createPreparedStorage, type Storage } from "./storage";

type Server = Awaited<ReturnType<typeof startServer>>;

export interface StartOptions {
  /** The config file's text, or a value to write as JSON. */
  config?: string | Buffer | Record<string, unknown>;
  env?: Record<string, string>;
  random?: () => number;
  /** Default: no name resolves, so that nothing can leave this machine. */
  resolve?: (hostname: string) => Promise<string[]>;
}

export const CONFIG_FILE = "toolscope.yaml";

function resolveNothing(hostname: string): Promise<string[]> {
  return Promise.reject(Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), { code: "ENOTFOUND" }));
}

/** A Toolscope server in this process, on a store of its own, whose clock moves only when told to. */
export class Gateway {
  readonly logs: string[] = [];
  now = Date.now();

  /** Set it before the start to choose the store. */
  storage?: Storage;
  private server?: Server;
  private options: StartOptions = {};

  get url(): string {
    return this.server!.url;
  }

  get setupUrl(): string | undefined {
    return this.server!.setupUrl;
  }

  get runtime(): Server["runtime"] {
    return this.server!.runtime;
  }

  /** Stops the server if it runs, and starts it on the same store. */
  async start(options: StartOptions = this.options): Promise<void> {
    await this.stop();
    this.options = options;
    this.storage ??= await createPreparedStorage();
    shareQueryPlans();
    if (this.storage.env.DATABASE_URL) refuseSecondConnections();
    this.server = await startServer({
      port: 0,
      host: "127.0.0.1",
      dataDir: this.storage.dataDir,
      configFile: await this.writeConfig(this.storage.folder),
      env: { ...this.storage.env, ...options.env },
      dashboard: false,
      clock: { now: () => this.now },
      random: options.random,
      resolve: options.resolve ?? resolveNothing,
      logDestination: { write: (line: string) => void this.logs.push(line) },
    });
  }

  /** Starts as another replica on the same database. End it with `stop`. */
  startBeside(other: Gateway): Promise<void> {
    this.storage = other.storage;
    return this.start();
  }

  async stop(): Promise<void> {
    await this.server?.close();
    this.server = undefined;
  }

  async dispose(): Promise<void> {
    await this.stop();
    await this.storage?.remove();
  }

  advance(seconds: number): void {
    this.now += Math.round(seconds * 1000);
  }

  advanceTo(instant: string): void {
    this.now = Date.parse(instant);
  }

  secondsUntil(instant: string): number {
    return (Date.parse(instant) - this.now) / 1000;
  }

  /** Waits for the discoveries that carry on after their turn. */
  settled(): Promise<unknown> {
    return this.runtime.discovery.settled();
  }

  seed(tenant: string, seed: Seed): Promise<void> {
    return writeSeed(this.runtime.store, tenant, seed);
  }

  visitor(tenant = ""): Caller {
    return new Caller(this, tenant, {});
  }

  async signIn(email: string, password: string, tenant = ""): Promise<Caller> {
    const result = await this.runtime.bridge.signIn(email, password, "127.0.0.1");
    if (result.kind !== "signed-in") throw new Error(`${email} could not sign in: ${result.kind}`);
    return this.browserWith(result.sessionId, tenant);
  }

  /** Signs somebody in without the cost of checking a password. */
  async browserOf(email: string, tenant = ""): Promise<Caller> {
    const session = await this.runtime.store.write({}, async (write) =>
      openSession(write, await write.db.account.findUniqueOrThrow({ where: { email } }), "password"),
    );
    return this.browserWith(session.id, tenant);
  }

  /** A browser session, with the cookie that next-auth would set. */
  async browserWith(sessionId: string, tenant = ""): Promise<Caller> {
    const jwt = await encode({
      token: { sid: sessionId },
      secret: this.runtime.store.keys.cookieSecret,
    });
    const prefix = this.runtime.services.links.origin.startsWith("https:") ? "__Secure-" : "";
    return new Caller(this, tenant, {
      cookie: `${prefix}next-auth.session-token=${jwt}`,
      sessionId,
    });
  }

  /** Every row of every table as text, bytes in hexadecimal. */
  async dump(): Promise<Record<string, string[]>> {
    const { db } = this.runtime.store;
    const tables = await db.$queryRawUnsafe<{ name: string }[]>(
      "SELECT tablename::text AS name FROM pg_tables WHERE schemaname = 'public'",
    );
    // As JSON, since the drivers take an array apart a character at a time.
    const columns = tables.map(({ name }) => `to_json(ARRAY(SELECT t::text FROM "${name}" t)) AS "${name}"`);
    const [dump] = await db.$queryRawUnsafe<[Record<string, string[]>]>(`SELECT ${columns.join()}`);
    for (const rows of Object.values(dump)) rows.sort();
    return dump;
  }

  private async writeConfig(folder: string): Promise<string | undefined> {
    const { config } = this.options;
    if (config === undefined) return undefined;
    const file = join(folder, CONFIG_FILE);
    const isText = typeof config === "string" || Buffer.isBuffer(config);
    await writeFile(file, isText ? config : JSON.stringify(config, null, 2));
    return file;
  }
}
