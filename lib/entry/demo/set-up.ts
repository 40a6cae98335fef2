import path from "node:path";
import { PACKAGE_ROOT } from "../../core/base/package";
import { isSandboxAvailable } from "../../upstream/stdio/sandbox/sandbox";
import { createApiClient, type ApiClient, type ApiInput } from "../api/client";
import { DEMO_TENANT as tenant, type DemoCast, type DemoMember } from "./cast";
import { demoPack } from "./pack";
import type { DemoProviders } from "./providers";
import { WAREHOUSE_DOCUMENT } from "./warehouse";

/**
 * Rules from before the move behind Toolscope. For the sample developer, IssueTracker is recognised by its
 * tools, a `search_*` fits too many providers to tell Docs, and nothing has the tools of Pager.
 */
const permissions = {
  allow: [
    "mcp__IssueTracker__get_issue",
    "mcp__IssueTracker__list_*",
    "mcp__Docs__search_*",
    "mcp__Pager__list_incidents",
  ],
  ask: ["mcp__IssueTracker__create_issue"],
  deny: ["mcp__IssueTracker__close_issue", "mcp__Pager__page_everyone"],
};

const DEMO_PROJECTION: ApiInput<"createProjection">["body"] = {
  name: "Web app repository",
  settings: { text: JSON.stringify({ permissions }) },
};

const HOSTED = "customer-1042";
const COLLEAGUES_KEYS = { tracker: "tracker-reader-key", code: "code-reader-key" };

function sampleProviders(providers: DemoProviders, sandbox: boolean): ApiInput<"createProvider">["body"][] {
  const perUser = { type: "per-user" } as const;
  return [
    { slug: "tracker", name: "Issue tracker", url: providers.urlOf("tracker"), auth: perUser, trusted: true },
    { slug: "code", name: "Code host", url: providers.urlOf("code"), auth: perUser, trusted: true },
    { slug: "notes", name: "Notes", url: providers.urlOf("notes"), auth: { type: "oauth" }, trusted: true },
    { slug: "handbook", name: "Handbook", url: providers.urlOf("handbook"), trusted: true, pinned: true },
    {
      slug: "metrics",
      name: "Metrics",
      url: providers.urlOf("metrics"),
      auth: { type: "shared", secret: "metrics-shared-key" },
      trusted: true,
    },
    {
      slug: "billing",
      name: "Billing",
      url: providers.urlOf("billing"),
      auth: { type: "shared", secret: "billing-shared-key" },
    },
    {
      slug: "warehouse",
      name: "Warehouse",
      url: providers.urlOf("warehouse"),
      openapi: { document: WAREHOUSE_DOCUMENT },
    },
    {
      slug: "jotter",
      name: "Jotter (a local program)",
      command: process.execPath,
      args: [path.join(PACKAGE_ROOT, "dist/demo-notes.js")],
      sandbox,
      trusted: true,
    },
    { slug: "website", name: "Website (not an MCP server)", url: providers.urlOf("website") },
  ];
}

async function giveKeys(
  api: ApiClient,
  keys: Record<string, string>,
  { thread, ...owner }: { tenant?: string; member?: string; thread?: string } = {},
): Promise<void> {
  for (const [provider, secret] of Object.entries(keys)) {
    await api("putConnection", { tenant, member: "me", ...owner, provider, body: { secret, thread } });
  }
}

async function connect(
  api: ApiClient,
  member: string,
  keys: Record<string, string>,
  thread?: string,
): Promise<void> {
  await giveKeys(api, keys, { member, thread });
  await api("runTurn", { tenant, member, body: { thread } });
}

/** Does what a browser would: answers the consent page, and follows the way back. */
async function consent(api: ApiClient, provider: string, account: string): Promise<void> {
  const address = { tenant, member: "me", provider };
  const { url } = await api("beginConsent", { ...address, body: {} });
  const answered = await fetch(url, {
    method: "POST",
    body: new URLSearchParams({ account }),
    redirect: "manual",
  });
  const returned = await fetch(answered.headers.get("location") ?? "", { redirect: "manual" });
  const code = new URL(returned.headers.get("location") ?? "").searchParams.get("code") ?? "";
  await api("confirmConsent", { ...address, body: { code } });
}

async function acceptDefinitionsOf(admin: ApiClient, provider: string): Promise<void> {
  const { items } = await admin("listUnaccepted", { tenant, provider });
  await admin("acceptDefinitions", { tenant, provider, body: { hashes: items.map(({ hash }) => hash) } });
}

/** Sets the tenants up as their people would, through the API. */
export async function setUpDemo(url: string, cast: DemoCast, providers: DemoProviders): Promise<void> {
  const { members, colleagues, atInitech, hostToken } = cast;
  const as = ({ manageToken }: DemoMember): ApiClient => createApiClient({ url, token: manageToken });
  const admin = as(members.admin);
  const host = createApiClient({ url, token: hostToken });

  // The sample program is our own and touches no file, so it may run where there is no sandbox.
  const sandbox = await isSandboxAvailable();
  for (const body of sampleProviders(providers, sandbox)) await admin("createProvider", { tenant, body });
  await admin("installPack", { tenant, body: { archive: { base64: await demoPack(providers) } } });
  providers.takeDown("billing");

  async function setUpDeveloper(developer: ApiClient): Promise<void> {
    await consent(developer, "notes", "editor");
    await connect(developer, "me", { tracker: "tracker-writer-key", code: "code-maintainer-key" });
    await connect(developer, "me", { tracker: "tracker-reader-key" }, "triage");
    await developer("createProjection", { tenant, body: DEMO_PROJECTION });
  }
  await host("putMember", { tenant, member: HOSTED, body: { name: "A hosted member" } });
  // Side by side, since each first turn waits for a program to start.
  await Promise.all([
    connect(admin, "me", { tracker: "tracker-owner-key", code: "code-maintainer-key" }),
    setUpDeveloper(as(members.developer)),
    connect(as(members.support), "me", { tracker: "tracker-former-key" }),
    connect(host, HOSTED, { tracker: "tracker-reader-key" }, "chat-7"),
    ...colleagues.map((colleague) => giveKeys(as(colleague), COLLEAGUES_KEYS)),
  ]);
  await acceptDefinitionsOf(admin, "handbook");

  const [founder, analyst] = atInitech;
  await giveKeys(as(founder), { tracker: "tracker-writer-key" }, { tenant: founder.tenant });
  await giveKeys(as(analyst), { tracker: "tracker-former-key" }, { tenant: analyst.tenant });
  // These two are not in the config file, so visitors can delete them.
  await admin("createTenant", { body: { slug: "sandbox", name: "Sandbox (empty)" } });
  await admin("createTenant", { body: { slug: "umbrella", name: "Umbrella (sample)" } });
}

/** What the last moments leave behind: fresh lists for those who can sign in, and one that nobody has asked for. */
export async function finishDemo(url: string, { members, hostToken }: DemoCast): Promise<void> {
  const admin = createApiClient({ url, token: members.admin.manageToken });
  for (const provider of ["notes", "warehouse"]) await admin("refresh", { tenant, body: { provider } });
  // For one member only, since each has a process of their own.
  await admin("refresh", { tenant, body: { provider: "jotter", member: members.admin.email } });
  for (const { manageToken: token } of [members.admin, members.developer]) {
    await createApiClient({ url, token })("runTurn", { tenant, member: "me", body: {} });
  }
  await giveKeys(createApiClient({ url, token: hostToken }), { code: "code-reader-key" }, { member: HOSTED });
}
