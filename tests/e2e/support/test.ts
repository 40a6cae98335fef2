import { randomUUID } from "node:crypto";
import { test as base, expect } from "@playwright/test";
import { startProvider, type ProviderOptions, type TestProvider } from "../../fixtures/provider";
import { startRegistry } from "../../fixtures/registry";
import { Browsers } from "./browsers";
import { serve, type RunningServer } from "./server";
import { COLLEAGUE, OPERATOR, Team } from "./team";
import { PASSWORD, type Visitor } from "./visitor";

export { expect };

const CONFIG = {
  // So long that no countdown runs out, however slow the machine.
  discovery: { negativeTtl: 3600, timeout: 60, turnBudget: 60 },
  tenants: [
    {
      slug: "home",
      members: [
        { email: OPERATOR, role: "admin", operator: true, password: PASSWORD },
        { email: COLLEAGUE, password: PASSWORD },
      ],
      policy: [{ match: {}, permission: "allow" }],
    },
  ],
};

interface TestFixtures {
  /** A newcomer's first run, for this test alone. */
  ownServer: () => Promise<RunningServer>;
  /** Opens a new browser. The test fails if it logs an error or breaks the content security policy. */
  visit: (server: { url: string }, ...otherOrigins: string[]) => Promise<Visitor>;
  upstream: (options: ProviderOptions) => Promise<TestProvider>;
  team: Team;
}

interface WorkerFixtures {
  /** The shared server's. It is empty unless a test fills it. */
  registry: Awaited<ReturnType<typeof startRegistry>>;
  sharedServer: RunningServer;
  browsers: Browsers;
}

export const test = base.extend<TestFixtures, WorkerFixtures>({
  browsers: [({ browser }, provide) => provide(new Browsers(browser)), { scope: "worker" }],

  registry: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern.
    async ({}, provide) => {
      const registry = await startRegistry();
      await provide(registry);
      await registry.close();
    },
    { scope: "worker" },
  ],

  sharedServer: [
    async ({ registry }, provide) => {
      const server = await serve(CONFIG, { TOOLSCOPE_MCP_REGISTRY: registry.origin });
      await provide(server);
      await server.stop();
    },
    { scope: "worker" },
  ],

  // eslint-disable-next-line no-empty-pattern -- As above.
  async ownServer({}, provide) {
    const servers: RunningServer[] = [];
    await provide(async () => {
      const server = await serve();
      servers.push(server);
      return server;
    });
    await Promise.all(servers.map((server) => server.stop()));
  },

  // It depends on ownServer so that browsers close before their servers do.
  async visit({ browsers, ownServer: _ }, provide) {
    await provide((server, ...otherOrigins) => browsers.visit(server, ...otherOrigins));
    expect(await browsers.endTest()).toEqual([]);
  },

  // eslint-disable-next-line no-empty-pattern -- As above.
  async upstream({}, provide) {
    const providers: TestProvider[] = [];
    await provide(async (options) => {
      const provider = await startProvider(options);
      providers.push(provider);
      return provider;
    });
    await Promise.all(providers.map((provider) => provider.close()));
  },

  // It depends on visit for the check of its browsers.
  async team({ sharedServer, browsers, upstream, visit: _ }, provide) {
    const means = { browserOf: (email: string) => browsers.of(email, sharedServer), upstream };
    await provide(await Team.create(means, `team-${randomUUID().slice(0, 8)}`));
  },
});
