// A day of the sample tenants' work. Every call goes through the gateway, and the clock alone is moved.
import { request } from "undici";
import type { Clock } from "../../core/base/clock";
import { createApiClient } from "../api/client";
import { DEMO_TENANT, type DemoCast, type DemoMember } from "./cast";
import { MISSING, type DemoProviders } from "./providers";

/** Starts a day behind and is moved up to the present, so that real calls leave a day of history. */
export class DemoClock implements Clock {
  minutesBehind = 24 * 60;

  now(): number {
    return Date.now() - this.minutesBehind * 60_000;
  }
}

interface Stage {
  readonly url: string;
  readonly cast: DemoCast;
  readonly providers: DemoProviders;
  readonly clock: DemoClock;
}

type Errand = readonly [tool: string, args: Record<string, string>];

const HOUR = 60;

/** Acme's calls in each hour, from 23 hours ago to one hour ago. */
const CALLS_BY_HOUR = [8, 11, 14, 16, 13, 10, 7, 5, 6, 3, 2, 1, 1, 2, 2, 4, 7, 10, 13, 17, 15, 16, 12];
/** The minutes ago at which a few more are made, for the chart of the last hour. */
const LAST_HOUR = [41, 23, 0];
const CALLS_IN_A_BURST = 7;

const LIST_ISSUES: Errand = ["tracker__list_issues", { project: "APP" }];
const SEARCH_PAGES: Errand = ["handbook__search_pages", { query: "on call" }];

const ERRANDS: readonly Errand[] = [
  LIST_ISSUES,
  ["code__search_code", { query: "retry" }],
  ["tracker__get_issue", { issue: "APP-12" }],
  SEARCH_PAGES,
  ["code__read_file", { repository: "web", path: "docs/README.md" }],
  ["metrics__query_metric", { metric: "checkout.errors" }],
  ["tracker__search_issues", { query: "timeout" }],
];
const MISTAKE: Errand = ["tracker__get_issue", { issue: MISSING }];
const ONE_MISTAKE_IN = 29;

async function call(url: string, { tenant, useToken }: DemoMember, [name, args]: Errand): Promise<void> {
  const response = await request(`${url}/mcp/${tenant}`, {
    method: "POST",
    headers: { authorization: `Bearer ${useToken}`, "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } }),
  });
  await response.body.dump();
}

/** What happens before the calls of an hour, by minutes ago. */
function eventsOf({ url, cast, providers }: Stage): Map<number, () => unknown> {
  const admin = createApiClient({ url, token: cast.members.admin.manageToken });
  const refresh = (provider: string, member?: string): Promise<unknown> =>
    admin("refresh", { tenant: DEMO_TENANT, body: { provider, member } });

  function withdrawTool(): Promise<unknown> {
    providers.alter("tracker", "tracker-writer-key", (tools) =>
      tools.filter(({ name }) => name !== "assign_issue"),
    );
    return refresh("tracker", cast.members.developer.email);
  }
  function rewordTool(): Promise<unknown> {
    const description = "Read one page, with its comments and who has viewed it.";
    providers.alter("handbook", "", (tools) =>
      tools.map((tool) => (tool.name === "read_page" ? { ...tool, description } : tool)),
    );
    return refresh("handbook");
  }
  function suspendUmbrella(): Promise<unknown> {
    return admin("suspendTenant", { tenant: "umbrella", body: { reason: "The trial has ended." } });
  }
  function endCodeOutage(): Promise<unknown> {
    providers.bringBack("code");
    return refresh("code");
  }
  function beginMetricsOutage(): Promise<unknown> {
    providers.takeDown("metrics");
    return refresh("metrics");
  }

  return new Map<number, () => unknown>([
    [19 * HOUR, () => providers.takeDown("code")],
    [18 * HOUR, endCodeOutage],
    [9 * HOUR, suspendUmbrella],
    [6 * HOUR, withdrawTool],
    [5 * HOUR, rewordTool],
    [3 * HOUR, () => providers.revoke("tracker-former-key")],
    [2 * HOUR, beginMetricsOutage],
  ]);
}

export async function playDay(stage: Stage): Promise<void> {
  const { url, cast, clock } = stage;
  const { admin, developer, support } = cast.members;
  const workers = [admin, developer, ...cast.colleagues];
  const events = eventsOf(stage);
  const steps = [
    ...CALLS_BY_HOUR.map((calls, index) => ({ calls, minutesAgo: (CALLS_BY_HOUR.length - index) * HOUR })),
    ...LAST_HOUR.map((minutesAgo) => ({ calls: CALLS_IN_A_BURST, minutesAgo })),
  ];

  let made = 0;
  function next(): Promise<void> {
    made += 1;
    const errand = made % ONE_MISTAKE_IN === 0 ? MISTAKE : ERRANDS[made % ERRANDS.length];
    return call(url, workers[made % workers.length] ?? admin, errand ?? LIST_ISSUES);
  }

  for (const { calls, minutesAgo } of steps) {
    clock.minutesBehind = minutesAgo;
    await events.get(minutesAgo)?.();
    const few = Math.ceil(calls / 6);
    await Promise.all([
      ...Array.from({ length: calls }, next),
      ...Array.from({ length: few - 1 }, () => call(url, support, LIST_ISSUES)),
      ...Array.from({ length: few }, () => call(url, cast.atGlobex, SEARCH_PAGES)),
      ...cast.atInitech.slice(0, few - 1).map((person) => call(url, person, LIST_ISSUES)),
    ]);
  }
}
