import type { Permission } from "../base/fields";
import { describeCallConditions, describeQuota } from "../schemas/condition-words";
import { CALLER_FIELDS, type Rule, type Strategy } from "../schemas/policy";
import {
  callConditionOf,
  isPrecaution,
  marksIn,
  matchesInDoubt,
  needsForeignArgument,
  speaksOfCall,
  type CallCondition,
  type CallFacts,
} from "./call-facts";
import { strictnessOf, type Decision, type Outcome } from "./decision";
import { causeOf, grantsFor, lifts, NO_CAUSE, type StandingGrant } from "./grants";
import {
  compiledOnce,
  describeMatch,
  isDescribedAlike,
  matchesCaller,
  matchesTool,
  type CallerFacts,
  type ToolFacts,
} from "./match";
import { combined, isByPrecaution, withoutLoosening } from "./outcomes";
import { candidatesFor } from "./rule-index";

export interface Policy {
  readonly strategies: readonly Strategy[];
  readonly rules: readonly Rule[];
}

/** What one member has set, or been given, for one tool as it is now defined. */
export interface Standing {
  readonly switch?: "ask" | "deny" | undefined;
  readonly grants?: readonly StandingGrant[] | undefined;
}

export interface Question {
  readonly tool: ToolFacts;
  readonly declared?: Permission | undefined;
  readonly caller: CallerFacts;
  readonly policy: Policy;
  readonly standing: Standing;
  /** Absent for a listing. */
  readonly call?: CallFacts | undefined;
}

const NONE: readonly never[] = [];
const UNKNOWN: CallFacts = {};

interface Opinion {
  readonly permission: Permission;
  readonly reason: string;
}

function opinionOf(strategy: Strategy, permission: Permission, why: string): Opinion {
  return { permission, reason: `The ${strategy} strategy says ${permission}: ${why}.` };
}

const OF_READ_ONLY = opinionOf("hints", "allow", "it is read-only");
const OF_DESTRUCTIVE = opinionOf("hints", "ask", "it is destructive");

const OPINIONS: Record<Strategy, (tool: ToolFacts) => Opinion | undefined> = {
  method({ method, hints }) {
    if (method === undefined) return undefined;
    if (method !== "GET" && method !== "HEAD") return opinionOf("method", "ask", `it is a ${method}`);
    return hints.readOnly === false
      ? opinionOf("method", "ask", `it is a ${method}, but not read-only`)
      : opinionOf("method", "allow", `it is a ${method}`);
  },
  hints({ hints }) {
    if (hints.readOnly) return OF_READ_ONLY;
    return hints.destructive ? OF_DESTRUCTIVE : undefined;
  },
};

function overriding(earlier: Decision, permission: Permission, reason: string): Decision {
  return { ...earlier, permission, strictest: permission, reasons: [...earlier.reasons, reason] };
}

const successors = new WeakMap<object, Map<string | number, Decision>>();

/** Thousands of tools are decided by the same few steps from a policy's rules, and then share one decision. */
function after(earlier: Decision | Policy["rules"], step: string | number, make: () => Decision): Decision {
  let known = successors.get(earlier);
  if (!known) successors.set(earlier, (known = new Map<string | number, Decision>()));
  let decision = known.get(step);
  if (!decision) known.set(step, (decision = make()));
  return decision;
}

function byOpinion(earlier: Decision, { permission, reason }: Opinion): Decision {
  return after(earlier, reason, () => overriding(earlier, permission, reason));
}

function beforeRules({ tool, declared, caller, policy }: Question): Decision {
  const approver = caller.service ? "admin" : "member";
  let decision = after(policy.rules, approver, () => ({
    permission: "ask",
    strictest: "ask",
    approver,
    conditions: NONE,
    rule: undefined,
    decidedBy: undefined,
    marks: NONE,
    cause: NO_CAUSE,
    reasons: ["The default is ask."],
  }));
  for (const strategy of policy.strategies) {
    const opinion = OPINIONS[strategy](tool);
    if (opinion) decision = byOpinion(decision, opinion);
  }
  if (!declared) return decision;
  return byOpinion(decision, { permission: declared, reason: `An admin declared this tool ${declared}.` });
}

function reasonFrom(
  { match, permission, approver, quota, note }: Rule,
  index: number,
  tool: ToolFacts,
): string {
  let says: string = permission;
  if (permission === "auto") says += ", as if none had matched";
  if (approver === "admin") says += ", for another admin to decide";
  if (typeof approver === "object") says += `, for somebody else in the group ${approver.group} to decide`;
  if (quota) says += `, up to ${describeQuota(quota)}`;
  const reason = `Rule ${index + 1} (${describeMatch(match, tool)}) is the last that matches, and says ${says}.`;
  return note ? `${reason} ${note}` : reason;
}

/** `earlier` is the decision before the rules. */
function byRule(earlier: Decision, rule: Rule, index: number, tool: ToolFacts): Decision {
  return after(earlier, isDescribedAlike(rule) ? index : reasonFrom(rule, index, tool), () => {
    const approver =
      rule.approver === undefined || rule.approver === "member" ? earlier.approver : rule.approver;
    const permission = rule.permission === "auto" ? earlier.permission : rule.permission;
    return {
      permission,
      strictest: permission,
      conditions: NONE,
      marks: NONE,
      cause: NO_CAUSE,
      reasons: earlier.reasons.concat(reasonFrom(rule, index, tool)),
      approver: typeof approver === "string" ? approver : "group",
      approverGroup: typeof approver === "string" ? undefined : approver.group,
      rule: index,
      decidedBy: rule,
    };
  });
}

function afterStanding(tenants: Outcome, { tool, standing }: Question, call: CallFacts): Outcome[] {
  const { decision, when } = tenants;
  const { switch: own, grants = NONE } = standing;
  const then = (permission: Permission, reason: string): Outcome => ({
    decision: overriding(decision, permission, reason),
    when,
  });
  if (decision.permission === "deny") return [tenants];
  if (own)
    return [
      then(own, `The member's own switch says ${own}${grants.length > 0 ? ", which no grant lifts" : ""}.`),
    ];
  if (decision.permission !== "ask" || grants.length === 0) return [tenants];

  const lifted = grantsFor(grants, tool, call).map((grant) => lifts(grant, decision, call));
  const granted = overriding(decision, "allow", "A standing grant turns ask into allow.");
  const lifting = { usesGrant: true, ...granted };
  if (lifted.includes(true)) return [{ decision: lifting, when }];
  if (lifted.includes(undefined))
    return [{ decision: lifting, when: [...when, "a standing grant covers the call"] }, tenants];
  const isOwn = decision.approver === "admin" && !grants.some(({ byAdmin }) => byAdmin);
  if (isOwn)
    return [then("ask", "The member's own standing grant does not count where an admin must decide.")];
  return [then("ask", "No standing grant covers this call.")];
}

/** An `ask` rule that is a precaution, or matches only in doubt, holds the call, unless it would fare worse without that rule. */
function despiteDoubt(doubted: Decision | undefined, earlier: Decision): Decision {
  if (!doubted) return earlier;
  if (strictnessOf(doubted) >= strictnessOf(earlier)) return doubted;
  const why = isByPrecaution(doubted)
    ? "a mark or a secret only adds an ask"
    : "not every value meets it beyond doubt";
  const reason = `Rule ${(doubted.rule ?? 0) + 1} loosens nothing, since ${why}.`;
  const { cause, marks } = doubted;
  return { ...earlier, cause, marks, reasons: earlier.reasons.toSpliced(-1, 0, reason) };
}

const wordsOf = compiledOnce(({ match }) => describeCallConditions(match));

/** A rule that matches the tool and the caller, and has conditions on the call. */
interface CallRule {
  readonly rule: Rule;
  readonly index: number;
  readonly condition: CallCondition;
}

const callRules = new WeakMap<readonly Rule[], CallRule[]>();

/** One object for all tools and members, since each of their calls goes through every one. */
function callRuleAt(rules: readonly Rule[], index: number, rule: Rule): CallRule {
  let known = callRules.get(rules);
  if (!known) callRules.set(rules, (known = []));
  return (known[index] ??= { rule, index, condition: callConditionOf(rule) });
}

/** All that is known before a call: the last rule that is sure to match, and the later ones that may. */
class Prospect {
  readonly #callRules: CallRule[] = [];
  readonly #otherwise: Decision;
  #decisions: Map<number, Decision> | undefined;

  constructor(
    private readonly question: Question,
    private readonly earlier: Decision,
  ) {
    const { tool, caller, policy } = question;
    this.#otherwise = earlier;
    for (const index of candidatesFor(policy.rules, tool)) {
      const rule = policy.rules[index];
      if (!rule || !matchesCaller(rule, caller) || !matchesTool(rule, tool)) continue;
      if (!speaksOfCall(rule.match)) {
        this.#otherwise = byRule(earlier, rule, index, tool);
        break;
      }
      this.#callRules.push(callRuleAt(policy.rules, index, rule));
    }
  }

  get dependsOnCall(): boolean {
    return this.#callRules.length > 0 || (this.question.standing.grants ?? NONE).some(({ covers }) => covers);
  }

  decide(given: CallFacts | undefined): Decision {
    const { question } = this;
    const { tool, standing } = question;
    if (!this.dependsOnCall && !standing.switch && !standing.grants?.length) return this.#otherwise;
    const call = given ?? UNKNOWN;
    const ways: Outcome[] = [];
    let last = this.#otherwise;
    let doubted: Decision | undefined;
    for (const callRule of this.#callRules) {
      // A listing describes the calls that fit the tool's schema.
      if (!given && needsForeignArgument(callRule.rule, tool)) continue;
      const matches = callRule.condition(tool, call);
      if (matches === false) continue;
      const { rule, index } = callRule;
      // Only a rule that has decided a call keeps its decision, since a listing tries every rule on every tool.
      const decision = this.#decisions?.get(index) ?? byRule(this.earlier, rule, index, tool);
      const marked = despiteDoubt(doubted, this.#withCause(decision, callRule, call));
      if (!matches) {
        ways.push({ decision: marked, when: wordsOf(rule) });
        continue;
      }
      (this.#decisions ??= new Map()).set(index, decision);
      if (isPrecaution(rule) || (rule.permission === "ask" && matchesInDoubt(rule, tool, call))) {
        doubted = marked;
        continue;
      }
      [last, doubted] = [marked, undefined];
      break;
    }
    const otherwise = { decision: despiteDoubt(doubted, last), when: NONE };
    const outcomes: Outcome[] = [];
    for (const way of withoutLoosening(ways, otherwise, Boolean(standing.grants?.length)))
      outcomes.push(...afterStanding(way, question, call));
    outcomes.push(...afterStanding(otherwise, question, call));
    return combined(outcomes, outcomes.at(-1) ?? otherwise);
  }

  /** Adds what of the call has made the rule match. A listing needs that only to judge grants. */
  #withCause(decision: Decision, { rule, index }: CallRule, call: CallFacts): Decision {
    const { tool, standing } = this.question;
    if (call === UNKNOWN && !standing.grants?.length) return decision;
    const marks = marksIn(rule.match, call);
    if (decision.permission !== "ask") return marks.length > 0 ? { ...decision, marks } : decision;
    const rules = this.#callRules.filter((other) => other.index < index).map((other) => other.rule);
    const earlier = { rules, otherwise: this.#otherwise.permission, auto: this.earlier.permission };
    return { ...decision, marks, cause: causeOf(rule, earlier, tool, call) };
  }
}

function deniedIfItFails(earlier: Decision, work: () => Decision): Decision {
  try {
    return work();
  } catch {
    return overriding(earlier, "deny", "A rule could not be evaluated, so the tool is denied.");
  }
}

/** The one decision, for listing, calling, explaining and replaying alike. */
export function decide(question: Question): Decision {
  const earlier = beforeRules(question);
  return deniedIfItFails(earlier, () => {
    const prospect = new Prospect(question, earlier);
    const decision = prospect.decide(question.call);
    if (question.call || !prospect.dependsOnCall) return decision;
    return { ...decision, forCall: (call) => deniedIfItFails(earlier, () => prospect.decide(call)) };
  });
}

const CONTENT_FIELDS: readonly string[] = ["provider", ...CALLER_FIELDS];

/** Prompts and resources follow the last rule that speaks only of the provider and the caller. */
export function decideContent(
  { rules }: Policy,
  provider: string,
  caller: CallerFacts,
): { isServed: boolean; rule: number | undefined } {
  const applies = (rule: Rule): boolean =>
    Object.keys(rule.match).every((field) => CONTENT_FIELDS.includes(field)) &&
    matchesCaller(rule, caller) &&
    matchesTool(rule, { provider, name: "", hints: {} });
  try {
    const index = rules.findLastIndex(applies);
    return { isServed: rules[index]?.permission !== "deny", rule: index === -1 ? undefined : index };
  } catch {
    return { isServed: false, rule: undefined };
  }
}

export function servesContent(policy: Policy, provider: string, caller: CallerFacts): boolean {
  return decideContent(policy, provider, caller).isServed;
}
