import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { decide, servesContent, type Question, type Standing } from "../../../lib/core/policy/decide";
import { callerKeyOf, type CallerFacts, type ToolFacts } from "../../../lib/core/policy/match";
import type { Match, Rule } from "../../../lib/core/schemas/policy";
import { check } from "../property";

const CALLER: CallerFacts = { handle: "bob@acme.test", role: "member", groups: ["interns"] };
const STRATEGIES = ["method", "hints"] as const;

interface Case extends Partial<Pick<Question, "declared" | "standing" | "caller">> {
  tool?: Partial<ToolFacts>;
  rules?: Rule[];
  strategies?: Question["policy"]["strategies"];
}

function decisionOf({ tool, rules = [], strategies = STRATEGIES, ...rest }: Case) {
  const facts = { provider: "tracker", name: "write", hints: {}, ...tool };
  return decide({ caller: CALLER, standing: {}, ...rest, tool: facts, policy: { rules, strategies } });
}
const rule = (permission: Rule["permission"], match: Match = {}): Rule => ({ match, permission });
const BY_ADMIN: Rule = { ...rule("ask"), approver: "admin" };
const READS = { hints: { readOnly: true } };

it.each<[string, Case, string]>([
  ["nothing known", {}, "ask"],
  ["a GET", { tool: { method: "GET" }, strategies: ["method"] }, "allow"],
  ["a HEAD", { tool: { method: "HEAD" }, strategies: ["method"] }, "allow"],
  ["a GET that is not read-only", { tool: { method: "GET", hints: { readOnly: false } } }, "ask"],
  ["a read", { tool: READS }, "allow"],
  ["a read with no strategies", { tool: READS, strategies: [] }, "ask"],
  ["a read-only POST, hints last", { tool: { ...READS, method: "POST" } }, "allow"],
  [
    "a read-only POST, method last",
    { tool: { ...READS, method: "POST" }, strategies: ["hints", "method"] },
    "ask",
  ],
  ["a declaration over the strategies", { tool: READS, declared: "deny" }, "deny"],
  ["a rule over a declared deny", { declared: "deny", rules: [rule("allow")] }, "allow"],
  ["the last rule over an earlier deny", { rules: [rule("deny"), rule("allow")] }, "allow"],
  ["auto after a deny", { tool: READS, rules: [rule("deny"), rule("auto")] }, "allow"],
  ["auto on a declared deny", { declared: "deny", rules: [rule("allow"), rule("auto")] }, "deny"],
  ["a grant", { standing: { grants: [{ byAdmin: false }] } }, "allow"],
  ["a grant under one's own ask", { standing: { grants: [{ byAdmin: true }], switch: "ask" } }, "ask"],
  [
    "one's own grant where an admin decides",
    { rules: [BY_ADMIN], standing: { grants: [{ byAdmin: false }] } },
    "ask",
  ],
  ["an admin's grant there", { rules: [BY_ADMIN], standing: { grants: [{ byAdmin: true }] } }, "allow"],
])("%s", (_, given, permission) => {
  expect(decisionOf(given).permission).toBe(permission);
});

it.each<[Rule, boolean]>([
  [rule("deny", { destructive: true }), true],
  [rule("ask", { readOnly: false }), true],
  [rule("deny", { destructive: false }), false],
  [rule("allow", { destructive: false }), false],
  [rule("allow", { destructive: true }), false],
  [rule("auto", { readOnly: false }), false],
  [rule("deny", { method: "*" }), false],
  [rule("deny", { group: "!admin" }), false],
  [rule("deny", { provider: "tracker", name: "read" }), false],
  [rule("deny", { member: "BOB@*", role: "Member", memberGroup: ["eng", "interns"] }), true],
  [rule("deny", { memberGroup: "!interns" }), false],
])("whether %j matches a tool that says nothing: %s", (given, matches) => {
  expect(decisionOf({ rules: [given] }).rule).toBe(matches ? 0 : undefined);
});

describe("whatever the rules", () => {
  const optional = { requiredKeys: [] };
  const hints = { readOnly: fc.boolean(), destructive: fc.boolean() };
  const match = fc.record(
    {
      ...hints,
      name: fc.constantFrom("w*", "read", "!read"),
      method: fc.constant("GET"),
      memberGroup: fc.constantFrom("a", "!b"),
    },
    optional,
  );
  const effect = fc.constantFrom(rule("allow"), rule("ask"), rule("deny"), rule("auto"), BY_ADMIN);
  const cases: fc.Arbitrary<Case & { rules: Rule[] }> = fc.record({
    rules: fc.array(
      fc.tuple(effect, match).map(([effect, match]) => ({ ...effect, match })),
      { maxLength: 5 },
    ),
    tool: fc.record({ hints: fc.record(hints, optional), method: fc.constantFrom("GET", "POST", undefined) }),
    declared: fc.constantFrom("allow", "ask", "deny", undefined),
  });
  const standings: fc.Arbitrary<Standing> = fc.record(
    {
      switch: fc.constantFrom("ask", "deny"),
      grants: fc.array(fc.record({ byAdmin: fc.boolean() }), { minLength: 1, maxLength: 1 }),
    },
    optional,
  );
  const callers = fc.subarray(["a", "b", "c"]).map((groups) => ({ ...CALLER, groups }));

  it("no grant or switch lifts a deny, a switch never leaves an allow, and neither changes the approver", () => {
    const holds = fc.property(cases, standings, (given, standing) => {
      const [tenants, own] = [decisionOf(given), decisionOf({ ...given, standing })];
      if (tenants.permission === "deny" || standing.switch === "deny") expect(own.permission).toBe("deny");
      if (standing.switch) expect(own.permission).not.toBe("allow");
      expect(own.approver).toBe(tenants.approver);
    });
    return check(holds, 2000);
  });

  it("callers who share decisions would each have got the same", () => {
    const holds = fc.property(cases, callers, callers, (given, one, other) => {
      fc.pre(callerKeyOf(given.rules, one) === callerKeyOf(given.rules, other));
      expect(decisionOf({ ...given, caller: one })).toEqual(decisionOf({ ...given, caller: other }));
    });
    return check(holds, 2000);
  });
});

it.each<[Rule[], boolean]>([
  [[], true],
  [[rule("deny", { provider: "tracker", memberGroup: "interns" })], false],
  [[rule("deny"), rule("ask", { role: "member" })], true],
  [[rule("deny"), rule("allow", { name: "*" })], false],
  [[rule("deny", { destructive: true })], true],
])("under %j, prompts and resources are served: %s", (rules, served) => {
  expect(servesContent({ rules, strategies: [] }, "tracker", CALLER)).toBe(served);
});

it("decides alike whatever has been decided under the same rules before", () => {
  const rules: Rule[] = [
    rule("auto", { name: "a*" }),
    rule("ask", { name: ["{ab,b}*", "*c"] }),
    rule("allow", { method: "{GET,PUT}", name: "!c" }),
  ];
  const tool = fc.record({
    name: fc.constantFrom("a", "ab", "b", "bc", "c", "d"),
    method: fc.constantFrom(undefined, "GET", "PUT", "POST"),
    hints: fc.constantFrom({}, { readOnly: true }, { readOnly: false }, { destructive: true }),
  });
  const question = fc.record({
    tool,
    strategies: fc.shuffledSubarray([...STRATEGIES]),
    declared: fc.constantFrom(undefined, "allow" as const, "deny" as const),
    caller: fc.constantFrom(CALLER, { ...CALLER, service: true }),
  });
  check(
    fc.property(question, (asked) => {
      expect(decisionOf({ ...asked, rules })).toEqual(
        decisionOf({ ...asked, rules: structuredClone(rules) }),
      );
    }),
  );
});
