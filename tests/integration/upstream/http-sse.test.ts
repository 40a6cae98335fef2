import { describe, expect, it, onTestFinished } from "vitest";
import { SseProvider } from "../../fixtures/sse-provider";
import { ADA_TOOLS, BOB_TOOLS, BOTH_KEYS, KEYS, provider, seen, stateOf, useGateway } from "../harness";

const gateway = useGateway();
const LIST_ISSUES = "tracker__list_issues";

async function team(settings: Partial<SseProvider> = {}) {
  const tracker = Object.assign(await new SseProvider(KEYS).listen(), settings);
  onTestFinished(() => tracker.close());
  const tenant = gateway.tenant();
  const { ada, bob, cy } = tenant;
  await tenant.seed({ slug: "tracker", url: tracker.url, auth: { type: "per-user" } }, { keys: BOTH_KEYS });
  const call = async () => (await bob.mcp().call(LIST_ISSUES)).result.content[0].text;
  return { tracker, ada, bob, cy, call };
}

describe("a provider on HTTP+SSE", () => {
  it("is detected once, and gives each member their own tools on a stream of their own", async () => {
    const { tracker, ada, bob, call } = await team();

    expect(seen(await bob.turn()).tools).toEqual(BOB_TOOLS);
    expect(seen(await ada.turn()).tools).toEqual(ADA_TOOLS);
    const before = tracker.requests.length;
    expect([await call(), await call()]).toEqual(["list_issues ran", "list_issues ran"]);

    expect(tracker.requests.slice(before)).toEqual([
      "POST /messages tools/call",
      "POST /messages tools/call",
    ]);
    expect(tracker.requests.filter((request) => request.startsWith("POST /sse"))).toHaveLength(2);
    expect(tracker.streams.size).toBe(2);
    expect((await ada.get("providers/tracker/transport")).transport).toBe("sse");
  });

  it("gets the trace context in _meta, since its requests share one channel", async () => {
    const { tracker, bob } = await team();
    const traceparent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

    await bob.mcp().request("tools/call", { name: LIST_ISSUES }, { traceparent });

    expect(tracker.lastMeta).toMatchObject({ traceparent });
  });

  it("rejects a wrong key, before and after it is detected", async () => {
    const { bob, cy } = await team();

    for (const key of ["wrong", "also-wrong"]) {
      await cy.connect(key);
      expect(seen(await cy.turn()).status).toBe("rejected");
      await bob.turn();
    }
  });

  it("keeps one stream for a member through refreshes, and none once the key is removed", async () => {
    const { tracker, bob } = await team();
    await bob.turn();

    await bob.post("overlays/refresh");
    await expect.poll(() => tracker.streams.size).toBe(1);
    await bob.delete("members/me/connections/tracker");
    await expect.poll(() => tracker.streams.size).toBe(0);
  });

  it("makes the overlay due when it announces a change", async () => {
    const { tracker, bob } = await team();
    await bob.turn();

    tracker.announceListChanged();

    await expect.poll(async () => seen(await bob.view()).status).toBe("stale");
  });

  it.each([404, 400])("that answers %i for a forgotten session gets each call once more", async (status) => {
    const { tracker, call } = await team({ unknownSessionStatus: status });
    await call();
    tracker.forgetSessions();

    expect(await Promise.all([call(), call(), call()])).toEqual(Array(3).fill("list_issues ran"));
    expect(tracker.count("GET /sse")).toBe(2);
  });

  it("that drops its stream fails the call under way, which is not repeated, and serves the next", async () => {
    const { tracker, call } = await team({ dropsNextCall: true });

    expect(await call()).toMatch(/tracker.*stream ended/);
    expect(tracker.count("tools/call")).toBe(1);
    expect(await call()).toBe("list_issues ran");
  });

  it("may redirect both addresses for a trailing slash", async () => {
    const { tracker, call } = await team({ wantsSlash: true });

    expect(await call()).toBe("list_issues ran");
    expect(tracker.requests.filter((request) => request.endsWith("tools/call"))).toEqual([
      "POST /messages/ tools/call",
    ]);
  });

  it("is not looked for at a maintenance page after the maintenance", async () => {
    const { tracker, call } = await team({ redirectsNextCall: true });
    const lost = call();
    await expect.poll(() => tracker.requests).toContain("POST /maintenance tools/call");

    expect(await call()).toBe("list_issues ran");
    for (const stream of tracker.streams) stream.end();
    expect(await lost).toContain("stream ended");
  });

  it.each([
    "http://127.0.0.1:PORT/mcp",
    "//127.0.0.1:PORT/mcp",
    "\\\\127.0.0.1:PORT/mcp",
    "data:,",
    "http://[",
  ])("whose endpoint event says %s fails, and nothing is sent there", async (endpoint) => {
    const elsewhere = await provider();
    const { tracker, bob } = await team({ endpoint: endpoint.replace("PORT", String(elsewhere.port)) });

    expect(stateOf(await bob.turn())).toMatchObject({
      status: "failed",
      failure: { message: expect.stringContaining("endpoint event") },
    });
    expect(elsewhere.requests).toEqual([]);
    await expect.poll(() => tracker.streams.size).toBe(0);
  });
});
