import fc from "fast-check";
import { expect, it } from "vitest";
import { Conversations } from "../../../../lib/reports/replay/conversations";
import { tool } from "../../../fixtures/provider";
import { ADA_KEY, BOB_KEY, useGateway, type Person } from "../../harness";
import { approvalIn, decide, heldId, teamWith, UNMANAGED } from "../../tools/policy/support";

const RECORDS = 30;
const gateway = useGateway({
  ...UNMANAGED,
  store: { payloadBytes: 1024 },
  limits: { replayedRecords: RECORDS },
});

const ALLOW = { match: {}, permission: "allow" };
const inputSchema = { type: "object", properties: { path: { type: "string" }, size: { type: "number" } } };
const TOOLS = [
  tool("read", { inputSchema, annotations: { readOnlyHint: true } }),
  tool("write", { inputSchema }),
  tool("send"),
];
const KEYS = { keys: { [ADA_KEY]: TOOLS, [BOB_KEY]: TOOLS } };
const RECORDED = { recordPayloads: true };
const SECRET_PATH = "/srv/docs/postgres://app:k9-sesame-4471@db.test";
const LONG_PATH = `/srv/docs/${"a/".repeat(600)}${"../".repeat(602)}etc`;

async function replayOf(reader: Person, rules: object[], replay: object = {}) {
  return (await reader.post("policy/preview", { rules, replay })).replay;
}

function listed({ calls }: { calls: any[] }): string[] {
  return calls.map(({ target, from, to }) => `${target.replace("tracker__", "")} ${from} ${to}`);
}

it("counts and lists what a draft would have denied and held, and what it cannot judge", async () => {
  const { ada, bob, ida, tracker } = await teamWith(gateway, [ALLOW], {}, KEYS);
  await bob.mcp().call("tracker__read", { path: "/etc/unrecorded" });
  await ada.patch("providers/tracker", RECORDED);
  for (const path of ["/srv/docs/a", "/etc/passwd", SECRET_PATH, LONG_PATH])
    await bob.mcp().call("tracker__read", { path });
  await bob.mcp().call("tracker__write");
  await bob.mcp().call("tracker__unknown");

  const draft = [
    { match: { name: "read" }, permission: "deny" },
    { match: { name: "read", arguments: { path: { under: "/srv/docs" } } }, permission: "allow" },
  ];
  const { replay } = await ida.post("policy/preview", { rules: draft });
  expect(replay).toMatchObject({ total: 6, allowed: 1, denied: 1, held: 1, unjudged: 3, changed: 2 });
  expect(listed(replay)).toEqual(["write allow ask", "read allow deny"]);
  expect(replay.calls[1]).toMatchObject({ actor: bob.email, rule: 1 });
  expect(await ada.items("audit?action=policy.replay")).toMatchObject([
    { actor: ida.email, detail: { payloads: 4 } },
  ]);

  // A mask proves a secret, and a cut may have hidden one.
  const noSecrets = [ALLOW, { match: { contains: "secret" }, permission: "deny" }];
  expect(await replayOf(ada, noSecrets)).toMatchObject({ allowed: 3, denied: 1, unjudged: 2 });
  expect((await ada.post("policy/preview", { rules: [], replay: null })).replay).toBeNull();
  const backwards = await ada.send("POST", "policy/preview", {
    rules: [],
    replay: { since: "2999-01-01T00:00:00Z" },
  });
  expect(backwards.body.errors).toMatchObject([{ field: "replay.since" }]);

  tracker.revokeKey(BOB_KEY);
  await bob.mcp().call("tracker__write");
  expect(await replayOf(ada, draft)).toMatchObject({ total: 7, denied: 1, gone: 0 });
  await ada.delete("providers/tracker");
  expect(await replayOf(ada, draft)).toMatchObject({ total: 7, gone: 7, calls: [] });
});

it("counts a held call once, and a grant only from when it was given", async () => {
  const { ada, bob } = await teamWith(gateway, [], {}, KEYS);
  await decide(bob, await heldId(bob.mcp().call("tracker__send")), "once");
  await bob.mcp().call("tracker__send");
  const id = await heldId(bob.mcp().call("tracker__write"));
  gateway.advance(1);
  await decide(bob, id, "always");
  await bob.mcp().call("tracker__write", { size: 1 });

  expect(await replayOf(ada, [])).toMatchObject({ total: 3, held: 2, allowed: 1, changed: 0 });
});

it("replays only the newest records of a busy week, and says so", async () => {
  const { ada, bob } = await teamWith(gateway, [ALLOW], {}, KEYS);
  for (let made = 0; made < RECORDS + 3; made += 1) {
    gateway.advance(1);
    await bob.mcp().call("tracker__read");
  }
  expect(await replayOf(ada, [ALLOW])).toMatchObject({ total: RECORDS, isPartial: true });
  gateway.advance(8 * 86_400);
  expect(await replayOf(ada, [ALLOW])).toMatchObject({ total: 0, isPartial: false });
});

it("follows a draft's marks along each conversation", async () => {
  const { ada, bob } = await teamWith(gateway, [ALLOW], RECORDED, KEYS);
  const steps: [thread: string, name: string, path?: string][] = [
    ["a", "send"],
    ["a", "read", "/web/page"],
    ["a", "send"],
    ["b", "read", "/srv/docs/a"],
    ["b", "send"],
    ["c", "read", SECRET_PATH],
    ["c", "send"],
  ];
  for (const [thread, name, path] of steps) await bob.mcp({ thread }).call(`tracker__${name}`, { path });
  gateway.advance(86_400);
  await bob.mcp({ thread: "a" }).call("tracker__send");

  const marks = [{ name: "untrusted", match: { name: "read", arguments: { path: { under: "/web" } } } }];
  const rules = [ALLOW, { match: { after: "untrusted", name: "send" }, permission: "ask" }];

  const { replay } = await ada.post("policy/preview", { rules, marks });
  expect(replay).toMatchObject({ total: 8, allowed: 6, held: 1, unjudged: 1 });
  expect(listed(replay)).toEqual(["send allow ask"]);
  // A read that the draft denies marks nothing.
  const noReads = [...rules, { match: { name: "read" }, permission: "deny" }];
  const without = await ada.post("policy/preview", { rules: noReads, marks });
  expect(without.replay).toMatchObject({ held: 0, unjudged: 0 });
});

it("carries over the marks that a conversation really had and lost", () => {
  const conversations = new Conversations(new Set(["untrusted"]));
  const marksAt = (outcome: string, detail: object) =>
    conversations.at({ actor: "bob", at: new Date(), outcome, detail } as any).marks;

  expect(marksAt("ok", { marks: ["untrusted", "undrafted"] })).toEqual(["untrusted"]);
  expect(marksAt("denied", {})).toBeUndefined();
  expect(marksAt("refused", {})).toBeUndefined();
  expect(marksAt("held", { marks: ["untrusted"] })).toEqual(["untrusted"]);
  expect(marksAt("ok", {})).toEqual([]);
});

it("counts a draft's quotas, and finds nothing changed under the same one", async () => {
  const limitedTo = (calls: number) => [{ ...ALLOW, quota: { calls, per: "minute" } }];
  const { ada, bob } = await teamWith(gateway, limitedTo(2), {}, KEYS);
  gateway.advance(61 - ((gateway.now / 1000) % 60));
  const since = new Date(gateway.now).toISOString();
  for (const person of [bob, bob, bob, ada]) await person.mcp().call("tracker__read");
  gateway.advance(60);
  await bob.mcp().call("tracker__read");

  expect(await replayOf(ada, limitedTo(2))).toMatchObject({ allowed: 4, denied: 1, changed: 0 });
  expect(listed(await replayOf(ada, limitedTo(1)))).toEqual(["read allow deny", "read deny deny"]);
  expect(listed(await replayOf(ada, limitedTo(3)))).toEqual(["read deny allow"]);
  expect(await replayOf(ada, limitedTo(3), { since })).toMatchObject({ allowed: 4, unjudged: 1 });
});

it("agrees with what the gateway does, whichever policy the calls were recorded under", async () => {
  const { ada, bob, tracker } = await teamWith(gateway, [], RECORDED, KEYS);
  await ada.put("providers/tracker/overrides", {
    upstreamName: "write",
    override: { name: "store", arguments: { size: 7 } },
  });

  // Bob has a grant for one path, one under the mark, and one for a call with a secret.
  const SENDS_MARK = [{ name: "seen", match: { name: "read" } }];
  const afterMark = { match: { after: "seen", name: "send" }, permission: "ask" };
  const forSecrets = { match: { contains: "secret" }, permission: "ask" };
  await ada.put("policy", { rules: [afterMark, forSecrets], marks: SENDS_MARK });
  const first = bob.mcp({ thread: "first" });
  const narrowed = await heldId(first.call("tracker__store", { path: "/etc/x" }));
  await bob.post(`approvals/${narrowed}`, { decision: "always", arguments: ["path"] });
  await decide(bob, await heldId(first.call("tracker__read", { path: SECRET_PATH })), "always");
  await first.call("tracker__read");
  await decide(bob, await heldId(first.call("tracker__send")), "always");

  const condition = fc.constantFrom<object>(
    { path: { under: "/srv/docs" } },
    { path: "!*.md" },
    { size: { above: 5 } },
    { size: { atMost: 5 }, path: "/etc/*" },
  );
  const name = fc.constantFrom("read", "write", "{read,send}");
  const ofCall = fc.oneof(
    fc.record({ arguments: condition }),
    fc.constant({ contains: "secret" }),
    fc.constant({}),
  );
  const role = fc.constantFrom("admin", "member");
  const match = fc
    .tuple(fc.record({ name, role }, { requiredKeys: [] }), ofCall)
    .map(([ofTool, more]) => ({ ...ofTool, ...more }));
  const effect = fc.constantFrom<object>(
    ...["allow", "ask", "deny", "auto"].map((permission) => ({ permission })),
    { permission: "allow", quota: { calls: 1, per: "minute" } },
  );
  const rule = fc
    .tuple(match, fc.constantFrom({}, {}, { after: "seen" }), effect)
    .map(([given, after, more]) => ({ match: { ...given, ...after }, ...more }));
  const policy = fc.record({
    rules: fc.array(rule, { minLength: 1, maxLength: 5 }),
    marks: match.map((given) => [{ name: "seen", match: given }]),
  });
  const path = fc.constantFrom<unknown>(
    "/srv/docs/a.md",
    "/srv/docs/../../etc/x",
    "/etc/x",
    "/etc/x",
    7,
    SECRET_PATH,
    LONG_PATH,
  );
  const call = fc.record({
    person: fc.constantFrom(0, 1, 1),
    name: fc.constantFrom("read", "store", "send"),
    args: fc.record({ path, size: fc.constantFrom(1, 7) }, { requiredKeys: [] }),
  });
  type Made = typeof call extends fc.Arbitrary<infer Value> ? Value : never;

  /** What the client and the provider saw of each call. As the replay assumes, a held call that once ran is approved. */
  async function make(saved: object, calls: Made[], earlier: string[] = []) {
    await ada.put("policy", saved);
    // Past the life of any approval, to the start of a minute.
    gateway.advance(1020 - ((gateway.now / 1000) % 60));
    const since = new Date(gateway.now).toISOString();
    const seen: string[] = [];
    for (const [place, { person, name, args }] of calls.entries()) {
      const caller = [ada, bob][person]!;
      const given = name === "store" ? { path: args.path } : args;
      const send = () => caller.mcp({ thread: `t${gateway.now}` }).call(`tracker__${name}`, given);
      const sentBefore = tracker.calls().length;
      const approval = approvalIn(await send());
      seen.push(approval ? "ask" : tracker.calls().length > sentBefore ? "allow" : "deny");
      if (!approval || earlier[place] !== "allow") continue;
      await decide(caller, approval.id, "once");
      await send();
    }
    return { seen, period: { since, until: since } };
  }

  const verdicts = new Set<string>();
  const property = fc.asyncProperty(
    policy,
    policy,
    fc.array(call, { minLength: 6, maxLength: 6 }),
    async (old, draft, calls) => {
      const before = await make(old, calls);
      const after = await make(draft, calls, before.seen);
      const replayFor = async (replay: object) =>
        (await ada.post("policy/preview", { ...draft, replay })).replay;
      const replay = await replayFor(before.period);
      const records = await ada.items(`audit?action=tool.call&sort=at&${new URLSearchParams(before.period)}`);

      // Through a mark or a quota, doubt about one call passes on to its member's later ones.
      const passesOn = /"after"|"quota"/.test(JSON.stringify(draft.rules));
      const inDoubt = new Set<number>();
      const counts = { allow: 0, ask: 0, deny: 0 } as Record<string, number>;
      let unlisted = 0;
      for (const [place, { id }] of records.entries()) {
        const found = replay.calls.find((one: any) => one.id === id);
        const [from, to] = [before.seen[place]!, after.seen[place]!];
        const { person, args } = calls[place]!;
        const isInexact = [SECRET_PATH, LONG_PATH].includes(args.path as string);
        if (passesOn && (isInexact || from === "deny")) inDoubt.add(person);
        const mayBeUnjudged = isInexact || inDoubt.has(person);
        if (found) expect(found).toMatchObject({ from, to });
        else if (!mayBeUnjudged) expect([from, to]).toEqual(["allow", "allow"]);
        if (found || !mayBeUnjudged) counts[to]! += 1;
        else if (from !== "allow" || to !== "allow") unlisted += 1;
        if (found) verdicts.add(`${from} ${to}`);
      }
      expect(replay).toMatchObject({ total: calls.length, held: counts.ask, denied: counts.deny, gone: 0 });
      expect(replay.unjudged).toBeGreaterThanOrEqual(unlisted);
      expect(await replayFor(after.period)).toMatchObject({ total: calls.length, changed: 0 });
    },
  );
  const by = (person: number, name: string, sent?: string) => ({ person, name, args: { path: sent } });
  const allowing = (...rules: object[]) => ({ rules: [ALLOW, ...rules], marks: SENDS_MARK });
  const denying = (glob: string) => allowing({ match: { arguments: { path: glob } }, permission: "deny" });
  // Each of these paths meets its condition only as it is stored, masked or cut.
  const inexact = [SECRET_PATH, LONG_PATH].map((sent) => by(0, "read", sent));
  const granted = [0, 1].flatMap((person) => [
    ...["/etc/x", "/etc/y"].map((sent) => by(person, "store", sent)),
    ...["send", "read", "send"].map((tool) => by(person, tool)),
    by(person, "read", SECRET_PATH),
  ]);
  const NAMES = ["read", "write", "send"];
  const giving = (...permissions: string[]) =>
    allowing(...permissions.map((permission, index) => ({ match: { name: NAMES[index] }, permission })));
  const oneOfEach = ["read", "store", "send"].map((tool) => by(0, tool));
  const examples: any[] = [
    // From each verdict to each other one.
    [giving("allow", "ask", "deny"), giving("ask", "deny", "allow"), oneOfEach],
    [giving("allow", "ask", "deny"), giving("deny", "allow", "ask"), oneOfEach],
    ...["*masked*", "!*etc"].map((glob) => [allowing(), denying(glob), inexact]),
    [allowing(), allowing({ match: { name: "write" }, permission: "ask" }, afterMark, forSecrets), granted],
    // The grant under the mark does not reach a call that an earlier rule holds for arguments that were cut.
    [
      allowing(),
      allowing({ match: { name: "send", arguments: { path: "*etc" } }, permission: "ask" }, afterMark),
      [by(1, "read"), by(1, "send", LONG_PATH)],
    ],
  ];
  await fc.assert(property, { seed: 19, numRuns: 12, examples, endOnFailure: true });
  expect(verdicts.size).toBeGreaterThanOrEqual(6);
});
