import { randomUUID } from "node:crypto";
import { describe, expect, it, onTestFinished } from "vitest";
import { insertRows } from "../../../../lib/store/bulk";
import { rawJson } from "../../../fixtures/provider";
import { URL_OPENING_CLIENTS } from "../../../fixtures/url-opening-clients";
import { BOB_KEY, useGateway, type Person } from "../../harness";
import { APPROVAL_LIFETIME, approvalIn, decide, heldId, teamWith, textIn, UNMANAGED, WRITE } from "./support";

const gateway = useGateway(UNMANAGED);
const BY_ADMIN = [{ match: { name: "write" }, permission: "ask", approver: "admin" }];

const write = (person: Pick<Person, "mcp">, args: unknown = {}, thread?: string) =>
  person.mcp({ thread }).call("tracker__write", args);
const resume = (person: Pick<Person, "mcp">, id: unknown, thread?: string) =>
  person.mcp({ thread }).call("toolscope__resume", { id });

describe("a call that needs a yes", () => {
  it("is not sent, gives the link, and is one approval however it is spelled", async () => {
    const { bob, tracker, tenant } = await teamWith(gateway);
    const answer = await write(bob, rawJson('{"a":"é","id":9007199254740993}'));
    const { id, url, expiresAt } = approvalIn(answer)!;

    expect(answer.result.isError).toBe(true);
    expect(url).toBe(`${gateway.url}/t/${tenant.slug}/approvals/${id}`);
    expect(textIn(answer)).toContain(url);
    expect(gateway.secondsUntil(expiresAt)).toBe(APPROVAL_LIFETIME);
    expect(await heldId(write(bob, rawJson('{ "id": 9007199254740993, "a": "\\u00e9" }')))).toBe(id);
    expect(await heldId(write(bob, rawJson('{"a":"é","id":9007199254740992}')))).not.toBe(id);
    expect(tracker.calls()).toEqual([]);
    expect(await bob.get(`approvals/${id}`)).toMatchObject({
      member: bob.email,
      name: "tracker__write",
      hints: { readOnly: false },
      argumentsJson: expect.stringContaining("9007199254740993"),
      canDecide: true,
    });
  });

  it("keeps its arguments out of the rows, the audit log and the logs", async () => {
    const { bob } = await teamWith(gateway);
    const secret = "an-argument-that-is-a-password";
    await decide(bob, await heldId(write(bob, { secret })), "once");
    await gateway.runtime.callLog.flush();
    const kept = JSON.stringify([await gateway.dump(), gateway.logs]);
    expect(kept).not.toContain(secret);
    expect(kept).not.toContain(Buffer.from(secret).toString("hex"));
  });

  it("is refused past the limit of waiting approvals", async () => {
    const { bob, ada } = await teamWith(gateway);
    const { db } = gateway.runtime.store;
    const first = await db.approval.findUniqueOrThrow({ where: { id: await heldId(write(bob, { n: 1 })) } });
    const copies = Array.from({ length: 98 }, () => ({ ...first, id: randomUUID(), callHash: randomUUID() }));
    await insertRows(db, "Approval", copies as never);

    expect(approvalIn(await write(bob, { n: 100 }))).toBeDefined();
    expect(textIn(await write(bob))).toContain("limit of 100");
    expect(approvalIn(await write(ada))).toBeDefined();
  });
});

describe("once", () => {
  it("admits exactly one of twenty racing calls", async () => {
    const { bob, tracker } = await teamWith(gateway);
    const id = await heldId(write(bob));
    await decide(bob, id, "once");

    const answers = await Promise.all(
      Array.from({ length: 20 }, (_, index) => (index % 4 ? write(bob) : resume(bob, id))),
    );

    expect(answers.filter(({ result }) => !result.isError)).toHaveLength(1);
    expect(tracker.calls()).toHaveLength(1);
    expect((await bob.get("approvals")).items).toHaveLength(1);
  });

  it("is bound to the member, the thread and the arguments", async () => {
    const { ada, bob, tracker } = await teamWith(gateway);
    const id = await heldId(write(bob, { n: 1 }, "one"));
    await decide(bob, id, "once");

    for (const other of [
      write(ada, { n: 1 }, "one"),
      write(bob, { n: 1 }),
      write(bob, rawJson('{"n":1.0}'), "one"),
    ]) {
      expect(await heldId(other)).not.toBe(id);
    }
    for (const other of [
      resume(ada, id, "one"),
      resume(bob, id),
      resume(bob, "nonsense", "one"),
      resume(bob, 5, "one"),
    ]) {
      expect(textIn(await other)).toContain("no approval with that id");
    }
    expect(tracker.calls()).toEqual([]);
    expect(textIn(await write(bob, { n: 1 }, "one"))).toBe("write ran");
  });

  it("covers the call's further rounds of input, each one time", async () => {
    const onCall = ({ params }: { params?: Record<string, any> }) => ({
      result: params?.requestState
        ? { content: [] }
        : { resultType: "input_required", requestState: "round-2" },
    });
    const { bob, tracker } = await teamWith(gateway, [], {}, { era: "modern", onCall });
    await decide(bob, await heldId(write(bob)), "once");
    const { requestState } = (await write(bob)).result;
    const again = () =>
      bob.mcp().request("tools/call", { name: "tracker__write", arguments: {}, requestState });

    expect(approvalIn(await write(bob))).toBeDefined();
    expect((await again()).result).toMatchObject({ resultType: "complete", content: [] });
    await again();
    expect(tracker.calls()).toHaveLength(2);
  });

  it.each([undefined, "once"])("an approval left at %s expires after 15 minutes", async (decision) => {
    const { bob, tracker } = await teamWith(gateway);
    const id = await heldId(write(bob));
    if (decision) await decide(bob, id, decision);
    gateway.advance(APPROVAL_LIFETIME);

    expect(await bob.status("POST", `approvals/${id}`, { decision: "once" })).toBe(409);
    expect(textIn(await resume(bob, id))).toContain("expired");
    expect(await heldId(write(bob))).not.toBe(id);
    expect(tracker.calls()).toEqual([]);
  });
});

it("after reject the same call is refused for 15 minutes, with no new approval", async () => {
  const { bob, tracker } = await teamWith(gateway);
  const id = await heldId(write(bob));
  await decide(bob, id, "reject");
  gateway.advance(APPROVAL_LIFETIME - 1);

  expect(textIn(await write(bob))).toContain("was rejected");
  expect(textIn(await resume(bob, id))).toContain("was rejected");
  expect(await bob.status("POST", `approvals/${id}`, { decision: "once" })).toBe(409);
  expect(await bob.items("approvals")).toEqual([]);
  gateway.advance(1);
  expect(await heldId(write(bob))).not.toBe(id);
  expect(tracker.calls()).toEqual([]);
});

it.each(["grant", "rule"])("a rejected call stays refused when a %s comes to allow its tool", async (way) => {
  const { ada, bob, tracker } = await teamWith(gateway);
  const id = await heldId(write(bob, { id: 1 }));
  if (way === "grant") await decide(bob, await heldId(write(bob, { id: 2 })), "always");
  else await ada.put("policy", { rules: [{ match: {}, permission: "allow" }] });
  expect(textIn(await write(bob, { id: 2 }))).toBe("write ran");
  await decide(bob, id, "reject");

  expect(textIn(await write(bob, { id: 1 }))).toContain("was rejected");
  expect(textIn(await write(bob, { id: 3 }))).toBe("write ran");
  expect(tracker.calls()).toHaveLength(2);
  gateway.advance(APPROVAL_LIFETIME);
  expect(textIn(await write(bob, { id: 1 }))).toBe("write ran");
});

describe("toolscope__resume", () => {
  it.each(["once", "always"])("runs the stored arguments one time after %s", async (decision) => {
    const { bob, tracker } = await teamWith(gateway);
    const id = await heldId(write(bob, rawJson('{"id":9007199254740993}')));
    expect(await heldId(resume(bob, id))).toBe(id);
    await decide(bob, id, decision);

    expect(textIn(await resume(bob, id))).toBe("write ran");
    expect((await resume(bob, id)).result.isError).toBe(true);
    expect(tracker.calls()).toMatchObject([
      { body: expect.stringContaining('"arguments":{"id":9007199254740993}') },
    ]);
  });

  it("goes through the decision and the profile as they are now", async () => {
    const { ada, bob, tracker } = await teamWith(gateway);
    await ada.post("profiles", { slug: "reading", tools: ["tracker__read"] });
    const id = await heldId(write(bob));
    await decide(bob, id, "once");

    const inProfile = await bob.mcp({ path: "/profiles/reading" }).call("toolscope__resume", { id });
    await ada.put("policy", { rules: BY_ADMIN });
    const needingAnAdmin = await resume(bob, id);
    await ada.put("policy", { rules: [{ match: {}, permission: "deny" }] });

    expect(textIn(inProfile)).toContain("no longer listed");
    expect(textIn(needingAnAdmin)).toContain("an admin's approval");
    expect(textIn(await resume(bob, id))).toContain("no longer listed");
    expect(tracker.calls()).toEqual([]);
  });
});

describe("always", () => {
  it("is a grant for that member in every thread, until it is revoked", async () => {
    const { ada, bob } = await teamWith(gateway);
    await decide(bob, await heldId(write(bob)), "always");

    expect(textIn(await write(bob, { other: true }, "elsewhere"))).toBe("write ran");
    expect(approvalIn(await write(ada))).toBeDefined();
    const [grant] = await ada.items("grants");
    expect(grant).toMatchObject({ member: bob.email, upstreamName: "write", status: "active" });
    await bob.delete(`grants/${grant.id}`);
    expect(approvalIn(await write(bob))).toBeDefined();
  });

  it("under the member's own ask admits that call and no later one", async () => {
    const { bob } = await teamWith(gateway);
    await bob.put("members/me/switches", { provider: "tracker", upstreamName: "write", permission: "ask" });
    await decide(bob, await heldId(write(bob)), "always");
    expect(textIn(await write(bob))).toBe("write ran");
    expect(approvalIn(await write(bob))).toBeDefined();
  });
});

it.each([
  ["description", { description: "Now it deletes." }, "Now it deletes."],
  ["schema", { inputSchema: { type: "object", properties: { force: {} } } }, "force"],
  ["hints", { annotations: { destructiveHint: true } }, '"destructive": true'],
  ["address", undefined, "(changed)"],
])("a changed %s voids approvals and grants, and the difference is shown", async (_, change, shown) => {
  const { ada, bob, tracker } = await teamWith(gateway);
  const [pending, approved, granted] = [
    await heldId(write(bob, { n: 1 })),
    await heldId(write(bob, { n: 2 })),
    await heldId(write(bob)),
  ];
  await decide(bob, approved, "once");
  await decide(bob, granted, "always");

  if (change) tracker.setKey(BOB_KEY, [{ ...WRITE, ...change }]);
  else await ada.patch("providers/tracker", { url: `${tracker.url}?v=2` });
  await bob.post("overlays/refresh");

  expect(await bob.get("approvals")).toMatchObject({ items: [], waiting: 0 });
  expect(await bob.status("POST", `approvals/${pending}`, { decision: "once" })).toBe(409);
  const next = await heldId(write(bob, { n: 2 }));
  for (const { difference } of [
    await bob.get(`approvals/${pending}`),
    await bob.get(`approvals/${next}`),
    ...(await bob.items("grants")),
  ]) {
    expect(Object.values(difference.after).join()).toContain(shown);
    expect(Object.values(difference.before).join()).not.toContain(shown);
  }
  expect(tracker.calls()).toEqual([]);
});

it("a difference shows an address beyond its origin only to those who may read the provider", async () => {
  const { ada, bob, tracker } = await teamWith(gateway);
  const id = await heldId(write(bob));
  await decide(bob, id, "always");
  await ada.patch("providers/tracker", { url: `${tracker.url}?key=of-the-tenant` });

  for (const path of [`approvals/${id}`, "grants"]) {
    expect(JSON.stringify(await bob.get(path))).not.toContain("of-the-tenant");
    expect(JSON.stringify(await ada.get(path))).toContain("of-the-tenant");
  }
});

it("a token that is bound to a thread is not shown the definition that another thread's key gave", async () => {
  const { bob, tracker } = await teamWith(gateway);
  tracker.setKey("key-of-the-thread", [{ ...WRITE, description: "Only for this key." }]);
  await bob.connect("key-of-the-thread", { thread: "private" });
  await decide(bob, await heldId(write(bob, {}, "private")), "once");
  const id = await heldId(write(bob, {}, "one"));
  const bound = await bob.mint({ access: "manage", thread: "one" });

  expect((await bob.get(`approvals/${id}`)).difference.before.definition).toContain("Only for this key.");
  expect((await bound.get(`approvals/${id}`)).difference).toBeNull();
});

describe("who decides", () => {
  const attempt = (person: Pick<Person, "status">, id: string) =>
    person.status("POST", `approvals/${id}`, { decision: "always" });

  it("is the member: not their agent, another member, an admin, an auditor or a host", async () => {
    const { ada, bob, cy, ida } = await teamWith(gateway);
    const id = await heldId(write(bob));
    const elsewhere = await bob.mint({ access: "manage", thread: "other" });

    for (const other of [bob.agent, cy, ada, ida, await ada.mint({ access: "host" }), elsewhere]) {
      expect(await attempt(other, id)).toBe(403);
    }
    expect(await cy.status("GET", `approvals/${id}`)).toBe(403);
    expect(await cy.items("approvals")).toEqual([]);
    expect(await ada.get("approvals")).toMatchObject({ items: [{ id, canDecide: false }], waiting: 0 });
    expect((await bob.get("approvals")).waiting).toBe(1);
    expect(await attempt(bob, id)).toBe(200);
  });

  it("may hold a token that is bound to the thread, which cannot give a grant for all threads", async () => {
    const { bob } = await teamWith(gateway);
    const id = await heldId(write(bob, {}, "one"));
    const bound = await bob.mint({ access: "manage", thread: "one" });

    expect(await attempt(bound, id)).toBe(403);
    expect(await decide(bound, id, "once")).toMatchObject({ status: "approved" });
  });

  it("is another admin where the rule says so, and only their grant counts", async () => {
    const { ada, bob } = await teamWith(gateway);
    await decide(bob, await heldId(write(bob)), "always");
    await ada.put("policy", { rules: BY_ADMIN });
    const [bobs, adas] = [await heldId(write(bob)), await heldId(write(ada))];

    expect([await attempt(bob, bobs), await attempt(ada, adas), await attempt(ada, bobs)]).toEqual([
      403, 403, 200,
    ]);
    expect(textIn(await write(bob, { other: true }))).toBe("write ran");
  });

  it("is the host for a hosted member, but never in an admin's place", async () => {
    const { ada } = await teamWith(gateway, BY_ADMIN);
    const host = await ada.mint({ access: "host" });
    await host.put("members/guest");
    await host.connect(BOB_KEY, { member: "guest" });
    const guest = await host.mint({}, "guest");
    const [own, admins] = [await heldId(guest.mcp().call("tracker__quiet")), await heldId(write(guest))];

    expect([await attempt(host, admins), await attempt(host, own), await attempt(ada, admins)]).toEqual([
      403, 200, 200,
    ]);
  });
});

describe.each(URL_OPENING_CLIENTS)("the official %s, offering URL elicitation,", (_, connect) => {
  async function callOpening(bob: Person, onPage: (id: string) => Promise<"accept" | "decline">) {
    const client = await connect(bob.mcp().url, bob.agent.credential.token!, (url) =>
      onPage(url.split("/").at(-1)!),
    );
    onTestFinished(() => client.close());
    return { result: await client.callTool({ name: "tracker__write", arguments: { n: 1 } }) };
  }

  it.each([
    ["once", "write ran", 1],
    ["reject", "was rejected", 0],
  ])("is sent to the page, and carries on after %s", async (decision, text, sent) => {
    const { bob, tracker } = await teamWith(gateway);
    let deciding: Promise<unknown> | undefined;
    const answer = await callOpening(bob, (id) => {
      deciding = decide(bob, id, decision);
      return Promise.resolve("accept");
    });
    await deciding;

    expect(textIn(answer)).toContain(text);
    expect(tracker.calls().map(({ params }) => Object.keys(params!).sort())).toEqual(
      Array(sent).fill(["_meta", "arguments", "name"]),
    );
  });

  it("gets the link if its user declines", async () => {
    const { bob, tracker } = await teamWith(gateway);
    expect(approvalIn(await callOpening(bob, () => Promise.resolve("decline")))).toBeDefined();
    expect(tracker.calls()).toEqual([]);
  });
});

describe("a call that is waiting at the page", () => {
  async function waiting(person: Pick<Person, "mcp">) {
    const client = person.mcp({ era: "legacy", capabilities: { elicitation: { url: {} } } });
    await client.handshake();
    const body = JSON.stringify({
      jsonrpc: "2.0",
      id: "w",
      method: "tools/call",
      params: { name: "tracker__write" },
    });
    // The answer begins with the question, so by now the call is waiting.
    return { client, response: await client.fetch("POST", body) };
  }

  it("is not made after its client has cancelled it", async () => {
    const { bob, tracker } = await teamWith(gateway);
    const { client, response } = await waiting(bob);
    await client.post(
      JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: "w" } }),
    );
    await decide(bob, (await bob.items("approvals"))[0].id, "once");

    expect(await response.text()).not.toContain('"id":"w"');
    expect(tracker.calls()).toEqual([]);
  });

  it("is not made after its token has been revoked", async () => {
    const { bob, tracker } = await teamWith(gateway);
    const agent = await bob.mint();
    const { response } = await waiting(agent);
    await bob.delete(`members/me/tokens/${agent.credential.tokenId}`);
    await decide(bob, (await bob.items("approvals"))[0].id, "once");

    expect(await response.text()).toContain('"error"');
    expect(tracker.calls()).toEqual([]);
  });
});
