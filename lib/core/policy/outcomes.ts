// Folds the ways in which a call could go into the one decision that a listing shows.
import { isPrecaution } from "./call-facts";
import {
  conditionOf,
  isSameEffect,
  strictnessOf,
  type Condition,
  type Decision,
  type Outcome,
} from "./decision";

const MAX_DESCRIBED = 3;
const OF_DENY = strictnessOf({ permission: "deny", approver: "member" });

export function isByPrecaution({ decidedBy }: Decision): boolean {
  return decidedBy !== undefined && isPrecaution(decidedBy);
}

/** Leaves out a precaution that could only loosen, and qualifies one that might. */
export function withoutLoosening(
  ways: readonly Outcome[],
  otherwise: Outcome,
  hasGrants: boolean,
): Outcome[] {
  const kept: Outcome[] = [];
  let loosest = strictnessOf(otherwise.decision);
  let strictest = loosest;
  for (const way of ways.toReversed()) {
    const own = strictnessOf(way.decision);
    const mayLoosen = own < strictest && isByPrecaution(way.decision);
    // A grant may lift a stricter ask, and not the precaution.
    if (mayLoosen && own < loosest && (!hasGrants || loosest === OF_DENY)) continue;
    kept.push(
      mayLoosen ? { decision: way.decision, when: [...way.when, "no earlier rule is stricter"] } : way,
    );
    [loosest, strictest] = [Math.min(loosest, own), Math.max(strictest, own)];
  }
  return kept.reverse();
}

function describeConditions(conditions: readonly Condition[]): string {
  const named = conditions.slice(0, -1).slice(0, MAX_DESCRIBED);
  const parts = named.map(({ permission, when }) => `${permission} where ${when.join(" and ")}`);
  const unnamed = conditions.length - 1 - named.length;
  if (unnamed > 0) parts.push(`${unnamed} more`);
  return `It depends on the call: ${parts.join("; ")}; otherwise ${conditions.at(-1)?.permission ?? ""}.`;
}

function isSameWay(one: Condition, other: Condition): boolean {
  const [left, right] = [one.quota, other.quota];
  return isSameEffect(one, other) && left?.calls === right?.calls && left?.per === right?.per;
}

/** Without those before the last that come to the same as the last. */
function withoutIdle(outcomes: readonly Outcome[], isSame: typeof isSameWay): Outcome[] {
  const conditions = outcomes.map(conditionOf);
  const last = conditions.at(-1);
  const end = conditions.findLastIndex((condition) => last && !isSame(condition, last));
  return [...outcomes.slice(0, end + 1), ...outcomes.slice(-1)];
}

/** `all` end with the one that needs no unknown fact. */
export function combined(all: readonly Outcome[], otherwise: Outcome): Decision {
  if (all.length === 1) return otherwise.decision;
  const usesGrant = all.some(({ decision }) => decision.usesGrant);
  const ways = withoutIdle(all, isSameWay).map(conditionOf);
  if (ways.length === 1) return otherwise.decision;
  const outcomes = withoutIdle(all, isSameEffect);
  if (outcomes.length === 1) return { ...otherwise.decision, ways };

  const decisions = outcomes.map(({ decision }) => decision);
  const inOrder = decisions.toSorted((left, right) => strictnessOf(left) - strictnessOf(right));
  const [loosest = otherwise.decision, strictest = otherwise.decision] = [inOrder[0], inOrder.at(-1)];
  const conditions = outcomes.length === ways.length ? ways : outcomes.map(conditionOf);
  const reasons = [...otherwise.decision.reasons, describeConditions(conditions)];
  return { ...loosest, strictest: strictest.permission, conditions, ways, reasons, usesGrant };
}
