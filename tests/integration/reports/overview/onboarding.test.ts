import { expect, it, onTestFinished } from "vitest";
import { sweepAudit } from "../../../../lib/store/audit/sweep";
import { listenOnLoopback, type LoopbackServer } from "../../../fixtures/loopback";
import { tool, type Fault } from "../../../fixtures/provider";
import { listenWithTls } from "../../../fixtures/tls";
import { ADA_KEY, provider, stateOf, useGateway } from "../../harness";

const gateway = useGateway();

async function untilFinished(starting: Promise<LoopbackServer>): Promise<LoopbackServer> {
  const server = await starting;
  onTestFinished(() => server.close());
  return server;
}

async function failing(fault: Fault): Promise<string> {
  const server = await provider({ tools: [] });
  server.fail(fault);
  return server.url;
}

it("the address test names what it finds, and stores nothing", async () => {
  const { ada } = gateway.tenant();
  const closed = await listenOnLoopback(() => undefined);
  const selfSigned = await untilFinished(listenWithTls((_, response) => response.end()));
  const open = await provider({ tools: ["search", "read"] });
  const lateRefusal = await provider({ tools: [] });
  lateRefusal.fail({ status: 401 }, { method: "tools/list" });

  const cases: [url: string, finding: string, problem: RegExp | null][] = [
    [open.url, "ok", null],
    [(await provider()).url, "needs_key", null],
    [lateRefusal.url, "needs_key", null],
    ["https://unknown.test/mcp", "unresolved", /does not resolve/],
    [`${closed.origin}/mcp`, "refused", /refused/],
    [`${selfSigned.origin}/mcp`, "tls", /SELF_SIGNED/],
    [open.url.replace("http:", "https:"), "tls", /TLS failed/],
    [await failing({ status: 404 }), "not_found", /404/],
    [await failing("not-mcp"), "not_mcp", /text\/html/],
    [await failing({ status: 405 }), "not_mcp", /405/],
    [await failing({ status: 503, body: "Egress refused" }), "server_error", /503/],
    [await failing({ redirect: "/again" }), "redirected", /redirects/],
    [await failing("reset"), "failed", /connection was/],
  ];
  // Only now, so that none of the others can be given its port.
  await closed.close();
  for (const [url, finding, problem] of cases) {
    expect(await ada.post("mcp/inspect", { url }), url).toMatchObject({
      finding,
      problem: problem && expect.stringMatching(problem),
    });
  }
  expect((await ada.post("mcp/inspect", { url: open.url })).server).toMatchObject({
    transport: "http",
    tools: 2,
  });
  expect((await ada.get("providers")).items).toEqual([]);
});

it("it gives up on a server that never answers", async () => {
  const { discovery } = gateway.runtime.services.settings;
  const { timeout } = discovery;
  onTestFinished(() => void Object.assign(discovery, { timeout }));
  Object.assign(discovery, { timeout: 0.05 });

  expect(await gateway.tenant().ada.post("mcp/inspect", { url: await failing("hang") })).toMatchObject({
    finding: "timeout",
    problem: expect.stringContaining("Timed out"),
  });
});

it("it suggests /mcp only where that answers, and repeats no key from the address", async () => {
  const { ada } = gateway.tenant();
  const server = await provider({ tools: [] });
  const { origin } = new URL(server.url);
  server.fail({ status: 404 }, { path: "/" });
  expect((await ada.post("mcp/inspect", { url: origin })).suggestedUrl).toBe(`${origin}/mcp`);

  const echoing = await untilFinished(
    listenOnLoopback((request, response) => response.writeHead(404).end(`No ${request.url}`)),
  );
  expect(
    await ada.post("mcp/inspect", { url: `${echoing.origin}/?api_key=a-key-in-the-address` }),
  ).toMatchObject({ suggestedUrl: null, problem: expect.stringContaining("api_key=[redacted]") });
});

it("each first step is done only once it was observed, and the last outlasts its records", async () => {
  const tenant = gateway.tenant();
  const { ada } = tenant;
  const nothing = { provider: null, hasListed: false, hasClient: false, hasCalled: false };
  expect(await ada.get("first-steps")).toEqual(nothing);

  const { tracker } = await tenant.withTracker();
  const added = { ...nothing, provider: { slug: "tracker", authType: "per-user" } };
  expect(await ada.get("first-steps")).toEqual(added);

  await ada.turn();
  expect(await ada.get("first-steps")).toEqual({ ...added, hasListed: true });

  await ada.agent.view();
  tracker.fail({ status: 500 }, { method: "tools/call", key: ADA_KEY });
  await ada.post("members/me/calls", { name: "tracker__list_issues" });
  expect(await ada.get("first-steps")).toMatchObject({ hasClient: true, hasCalled: false });

  await tenant.bob.post("members/me/calls", { name: "tracker__list_issues" });
  expect(await ada.get("first-steps")).toMatchObject({ hasCalled: true });

  gateway.advance(3600);
  await tenant.bob.post("members/me/calls", { name: "tracker__list_issues" });
  await gateway.runtime.callLog.flush();
  gateway.advance(gateway.runtime.services.settings.store.keepCalls! + 1);
  await sweepAudit(gateway.runtime.services);
  expect(await ada.items("audit?action=tool.call")).toEqual([]);
  expect(await gateway.runtime.store.db.activity.count({ where: { tenant: { slug: tenant.slug } } })).toBe(1);
  expect(await ada.get("first-steps")).toMatchObject({ hasCalled: true });
});

it("a view's tokens are those of the tools that it lists", async () => {
  const tenant = gateway.tenant();
  const wordy = tool("wordy", { description: "A word. ".repeat(100) });
  await tenant.addProvider({ tools: [tool("brief", { description: "" }), wordy] });
  await tenant.addProvider({ tools: [wordy] }, { slug: "wiki" });
  await tenant.ada.post("profiles", { slug: "short", tools: ["tracker__brief"] });

  const view = await tenant.bob.turn();
  const [brief = 0, long = 0, other = 0] = view.tools.map(({ estimatedTokens }) => estimatedTokens);
  expect(long - brief).toBeGreaterThanOrEqual(300);
  expect(stateOf(view).estimatedTokens).toBe(brief + long);
  expect(view.estimatedTokens).toBe(brief + long + other);
  expect((await tenant.bob.get("members/me/view?profile=short")).estimatedTokens).toBe(brief);
});
