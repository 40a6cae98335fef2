import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { readConfig } from "../../../../lib/entry/server/config/read";
import { BOB_KEY, useGateway } from "../../harness";
import { Folder } from "../../harness/folder";
import { operated, said, withProgram } from "../../upstream/stdio-team";
import { addUnruly } from "./support";

const MIB = 2 ** 20;
const LIST_ISSUES = "tracker__list_issues";
const CALL = { method: "tools/call" };

const gateway = useGateway({
  everyTenant: operated,
  extraTenants: 3,
  discovery: { timeout: 50, turnBudget: 50 },
  limits: {
    clientTimeout: 2,
    requestTimeout: 3,
    openRequests: 8,
    streams: 3,
    upstreamSessions: 6,
    processes: 2,
    tenantProcesses: 1,
    policyRules: 2,
  },
});

/** Sends the start of a request and then a byte now and again. Returns what came before the connection ended. */
async function sendSlowly(start: string): Promise<string> {
  const socket = connect(Number(new URL(gateway.url).port), "127.0.0.1");
  let received = "";
  socket.on("data", (chunk) => (received += chunk.toString())).on("error", () => undefined);
  socket.write(start);
  const timer = setInterval(() => socket.write("x"), 700);
  await new Promise((resolve) => socket.once("close", resolve));
  clearInterval(timer);
  return received;
}

it("a client that never reads, or never finishes its request, loses its connection, and one that waits does not", async () => {
  const large = { result: { content: [{ type: "text", text: "x".repeat(24 * MIB) }] } };
  const { tenant, tracker, ada, bob } = await gateway.team();
  await tenant.addProvider({ tools: ["run"], onCall: () => large }, { slug: "large" });
  const flood = await addUnruly(ada, ["floods-progress", "tools/call"]);
  const hold = tracker.hold(CALL);
  const waiting = bob.mcp().call(LIST_ISSUES);
  await hold.arrived;

  const unread = await Promise.all(
    ["large__run", "floods-progress__run"].map((name) =>
      bob.mcp().send("tools/call", { name, _meta: { progressToken: 1 } }),
    ),
  );
  const head = `POST /mcp/${bob.tenant} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer ${bob.agent.credential.token}\r\n`;
  const slow = await Promise.all([
    sendSlowly(`${head}x-padding: `),
    sendSlowly(`${head}content-type: application/json\r\ncontent-length: 1000\r\n\r\n`),
  ]);

  for (const answer of slow) expect(answer).toMatch(/^HTTP\/1.1 408/);
  const ended = () => gateway.logs.filter((line) => line.includes("had stopped reading"));
  await expect.poll(ended, { timeout: 40_000 }).toHaveLength(2);
  for (const { body } of unread) await expect(text(body!)).rejects.toThrow("terminated");
  await expect.poll(() => flood.open).toBe(0);
  // No more than the sockets' own buffers hold was taken from the provider.
  expect(flood.bytes).toBeLessThan(100 * MIB);
  hold.release();
  expect((await waiting).result.content[0].text).toBe("list_issues ran");
});

describe("one tenant", () => {
  it("whose provider hangs is refused past its limit of open requests, and another is served", async () => {
    const [stuck, other] = [await gateway.team(), await gateway.team()];
    const hold = stuck.tracker.hold(CALL);
    const calls = Array.from({ length: 8 }, () => stuck.bob.mcp().call(LIST_ISSUES));
    await expect.poll(() => stuck.tracker.calls()).toHaveLength(8);

    const refused = await stuck.ada.mcp().call(LIST_ISSUES);

    expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "1"]);
    expect(refused.error!.message).toContain("limit of 8 requests");
    expect((await other.bob.mcp().call(LIST_ISSUES)).result.isError).toBeFalsy();
    hold.release();
    await Promise.all(calls);
    expect((await stuck.ada.mcp().call(LIST_ISSUES)).status).toBe(200);
  });

  it("with many threads pushes out its own upstream sessions, not another's", async () => {
    const [busy, other] = [await gateway.team({ forwardScope: true }), await gateway.team()];
    await other.bob.mcp().call(LIST_ISSUES);

    for (let index = 0; index < 8; index += 1) await busy.bob.mcp({ thread: `t${index}` }).call(LIST_ISSUES);
    await other.bob.mcp().call(LIST_ISSUES);

    expect(other.tracker.received({ key: BOB_KEY, method: "initialize" })).toHaveLength(1);
    await expect.poll(() => busy.tracker.listeners()).toBeLessThan(6);
  });

  it("whose processes are all busy leaves room for another's", async () => {
    const [busy, other] = [await withProgram(gateway.tenant()), await withProgram(gateway.tenant())];
    const held = busy.bob.mcp().call("local__hold", { label: "done" });
    await expect.poll(() => busy.local.received("tools/call")).toHaveLength(1);

    expect(JSON.stringify(await busy.ada.turn())).toContain("This tenant's limit of 1 processes");
    expect(await said(other.bob.mcp(), "whoami")).toMatchObject({ pid: other.local.pids[0] });

    await said(busy.bob.mcp(), "release");
    expect((await held).result.content[0].text).toBe('"done"');
  });
});

it("a member's streams are capped over all their threads, and the oldest ends", async () => {
  const { ada, bob } = gateway.tenant();
  const streams = [await ada.mcp().listen()];
  for (const thread of ["a", "b", "c", "d"]) streams.push(await bob.mcp({ thread }).listen());

  await expect.poll(() => streams.map(({ ended }) => ended)).toEqual([false, true, false, false, false]);
});

it("the limit on a policy's rules is a setting", async () => {
  const rules = Array(3).fill({ match: {}, permission: "deny" });

  for (const [method, path] of [
    ["PUT", "policy"],
    ["POST", "policy/preview"],
  ] as const) {
    const { body } = await gateway.tenant("t1").ada.send(method, path, { rules });
    expect(body.detail).toBe("rules: holds more than the limit of 2 rules");
  }
  const config = { limits: { policyRules: 2 }, tenants: [{ slug: "acme", policy: rules }] };
  const { path } = await Folder.with({ "config.json": config });
  await expect(readConfig(`${path}/config.json`, {})).rejects.toThrow(/policy.*limit of 2 rules/);
});

it("at shutdown every call is recorded, also one that is cut short", async () => {
  const { tracker, ada, bob } = await gateway.team();
  const hold = tracker.hold({ ...CALL, key: BOB_KEY });
  const hangUp = new AbortController();
  // A legacy client's call carries on after it has hung up.
  const cutShort = bob.mcp({ era: "legacy" }).send("tools/call", { name: LIST_ISSUES }, hangUp.signal);
  await hold.arrived;
  hangUp.abort();
  await cutShort.catch(() => undefined);
  await ada.mcp().call(LIST_ISSUES);

  await gateway.start();

  const records = await ada.items("audit?action=tool.call");
  expect(records.map(({ outcome }) => outcome).sort()).toEqual(["failed", "ok"]);
});
