import { expect, it } from "vitest";
import { tool } from "../../../fixtures/provider";
import { ADA_KEY, BOB_KEY, provider, useGateway, type Caller } from "../../harness";
import { heldId, teamWith, UNMANAGED, WRITE } from "../../tools/policy/support";

const gateway = useGateway(UNMANAGED);
const ALLOW = [{ match: {}, permission: "allow" }];

async function healthOf(admin: Caller): Promise<string> {
  return (await admin.get("overview")).providers[0].health;
}

function nowAsText(): string {
  return new Date(gateway.now).toISOString();
}

it("a provider is green only for an hour after an answer, and only for its present address", async () => {
  const { ada } = await gateway.team();
  expect(await healthOf(ada)).toBe("unobserved");
  await ada.turn();
  expect(await healthOf(ada)).toBe("answering");
  gateway.advance(3601);
  expect(await healthOf(ada)).toBe("quiet");

  await ada.turn();
  const other = await provider();
  await ada.patch("providers/tracker", { url: other.url });
  expect((await ada.get("overview")).providers).toMatchObject([{ health: "unobserved", answeredAt: null }]);
});

it("tells one member's key from everybody's, and from the tenant's", async () => {
  const { tenant, tracker, ada, bob } = await gateway.team();
  await Promise.all([ada.turn(), bob.turn()]);
  tracker.revokeKey(BOB_KEY);
  const since = nowAsText();
  await ada.post("overlays/refresh");
  gateway.advance(600);
  await ada.post("overlays/refresh");

  const overview = await ada.get("overview");
  expect(overview.rejected.items).toMatchObject([
    { verdict: "personal", affected: 1, of: 2, members: [bob.email], since, answeredAt: nowAsText() },
  ]);
  expect(overview.unreachable.total).toBe(0);
  expect(overview.providers).toMatchObject([{ health: "answering", rejectedMembers: 1 }]);
  expect(JSON.stringify(overview)).not.toContain(BOB_KEY);

  tracker.revokeKey(ADA_KEY);
  await tenant.addProvider({ keys: {} }, { slug: "wiki", auth: { type: "shared", secret: "a-wrong-key" } });
  await ada.post("overlays/refresh", { member: "me" });
  await ada.turn();
  expect((await ada.get("overview")).rejected.items).toMatchObject([
    { provider: "wiki", verdict: "shared", affected: 3, of: 3, members: [] },
    { provider: "tracker", verdict: "everyone", affected: 2, of: 2 },
  ]);
});

it("calls it an outage only when several fail and nobody is answered", async () => {
  const { tracker, ada, bob } = await gateway.team();
  const unreachable = async () => (await ada.get("overview")).unreachable.items;
  const refresh = async (member: string) => {
    gateway.advance(60);
    await ada.post("overlays/refresh", { member });
  };
  await Promise.all([ada.turn(), bob.turn()]);

  tracker.fail({ status: 503 }, { key: BOB_KEY });
  for (let attempt = 0; attempt < 4; attempt += 1) await refresh(bob.email);
  expect(await unreachable()).toMatchObject([{ verdict: "some", affected: 1, of: 2, members: [bob.email] }]);
  await refresh(ada.email);
  expect(await unreachable()).toMatchObject([{ verdict: "answered", affected: 1 }]);
  expect(await healthOf(ada)).toBe("degraded");

  tracker.fail({ status: 503 });
  await refresh(ada.email);
  const since = nowAsText();
  await refresh(bob.email);
  expect(await unreachable()).toMatchObject([
    { verdict: "outage", kind: "transient", affected: 2, of: 2, since },
  ]);
  expect(await healthOf(ada)).toBe("down");

  tracker.heal();
  await ada.post("overlays/refresh");
  expect(await unreachable()).toEqual([]);
});

it("notices a provider that is listed but answers no calls", async () => {
  const { tracker, ada, bob } = await teamWith(gateway, ALLOW);
  await bob.turn();
  tracker.fail({ status: 502 }, { method: "tools/call" });
  await bob.mcp().call("tracker__read");
  expect(await healthOf(ada)).toBe("degraded");
  await bob.mcp().call("tracker__read");
  await bob.mcp().call("tracker__read");
  expect((await ada.get("overview")).unreachable.items).toMatchObject([
    { verdict: "calls", misses: 3, affected: null },
  ]);

  tracker.heal();
  gateway.advance(1);
  await bob.mcp().call("tracker__read");
  expect(await healthOf(ada)).toBe("answering");
});

it("counts changed definitions and waiting approvals as their own pages do", async () => {
  const { tracker, ada, bob } = await teamWith(gateway, [], { pinned: true });
  const accept = async () => {
    const hashes = (await ada.items("providers/tracker/definitions")).map(({ hash }) => hash);
    await ada.post("providers/tracker/definitions", { hashes });
  };
  await Promise.all([ada.turn(), bob.turn()]);
  await accept();
  const id = await heldId(ada.mcp().call("tracker__write"));
  await heldId(bob.mcp().call("tracker__delete_all"));
  expect(await ada.get("overview")).toMatchObject({ changed: { total: 0 }, approvals: { total: 2 } });

  tracker.setKey(BOB_KEY, [WRITE, tool("delete_all", { description: "Now also mails everything." })]);
  await ada.post("overlays/refresh");
  const { changed, approvals } = await ada.get("overview");
  expect(changed.items).toMatchObject([{ provider: "tracker", count: 1, tools: ["delete_all"] }]);
  expect(approvals).toMatchObject({ total: 1, items: [{ id, canDecide: true }] });

  await accept();
  expect((await ada.get("overview")).changed.total).toBe(0);
});
