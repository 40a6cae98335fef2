// The part of a rule's match that only a call can answer.
import { compileGlobs } from "../base/glob";
import type { ArgumentPath } from "../catalog/argument-schema";
import type { Match, Rule } from "../schemas/policy";
import type { CallArguments, Found } from "./arguments";
import { testOf, weightOf, type Test } from "./conditions";
import { compiledOnce, tightens, type ToolFacts } from "./match";

/** A fact that is absent is unknown, as all are to a listing. */
export interface CallFacts {
  readonly arguments?: CallArguments | undefined;
  readonly holdsSecret?: (() => boolean) | undefined;
  /** Those of the call's conversation. */
  readonly marks?: readonly string[] | undefined;
}

/** Undefined where a fact that it needs is unknown. */
export type CallCondition = (tool: ToolFacts, call: CallFacts) => boolean | undefined;

export function speaksOfCall(match: Match): boolean {
  return match.arguments !== undefined || match.contains !== undefined || match.after !== undefined;
}

function meetsWithoutDoubt({ values, isLeftOut }: Found, test: Test): boolean {
  return !isLeftOut && values.length > 0 && values.every((value) => test(value) === true);
}

/** A declared argument that is left out has a default, which only the provider knows. */
function mayMeet({ values, isLeftOut, path }: Found, test: Test): boolean {
  if (isLeftOut && (path.status === "declared" || path.status === "respelled")) return true;
  for (const value of values) if (test(value) !== false) return true;
  return false;
}

function isIgnored({ status }: ArgumentPath): boolean {
  return status === "foreign" || status === "respelled";
}

function argumentConditions(rule: Rule, isTightening: boolean): CallCondition[] {
  return Object.entries(rule.match.arguments ?? {}).map(([dotted, condition]): CallCondition => {
    const [test, weight] = [testOf(condition), weightOf(condition)];
    return (tool, call) => {
      const schema = tool.argumentSchema?.();
      const found = schema && call.arguments?.at(schema, dotted);
      const path = found?.path ?? schema?.pathOf(dotted);
      // The tool would ignore such an argument, so adding it must not open the tool.
      if (path && !isTightening && isIgnored(path)) return false;
      if (!found) return undefined;
      if (found.isDoubtful || !call.arguments?.spend(weight * found.work)) return isTightening;
      return isTightening ? mayMeet(found, test) : meetsWithoutDoubt(found, test);
    };
  });
}

function allOf(conditions: readonly CallCondition[]): CallCondition {
  const [only] = conditions;
  if (only && conditions.length === 1) return only;
  return (tool, call) => {
    let isKnown = true;
    for (const condition of conditions) {
      const holds = condition(tool, call);
      if (holds === false) return false;
      if (holds === undefined) isKnown = false;
    }
    return isKnown || undefined;
  };
}

/** All that a rule asks of a call. The cheapest parts come first. */
export const callConditionOf = compiledOnce((rule): CallCondition => {
  const { after, contains } = rule.match;
  const conditions = argumentConditions(rule, tightens(rule));
  if (after !== undefined) {
    const matches = compileGlobs([after].flat());
    conditions.unshift((_, { marks }) => marks?.some((mark) => matches([mark])));
  }
  if (contains !== undefined) conditions.push((_, { holdsSecret }) => holdsSecret?.());
  return allOf(conditions);
});

/** Undefined where it depends on a fact that is unknown. */
export function matchesCall(rule: Rule, tool: ToolFacts, call: CallFacts): boolean | undefined {
  return callConditionOf(rule)(tool, call);
}

const certainConditionsOf = compiledOnce((rule) => argumentConditions(rule, false));

/** For a rule that matches a call: whether it would not if it were an `allow` rule. */
export function matchesInDoubt(rule: Rule, tool: ToolFacts, call: CallFacts): boolean {
  return certainConditionsOf(rule).some((condition) => condition(tool, call) !== true);
}

/**
 * An `ask` rule on a mark or a secret is a precaution, and loosens nothing. An agent could otherwise get past a `deny`
 * by reading something, or by adding a key to its call.
 */
export function isPrecaution({ permission, match }: Rule): boolean {
  return permission === "ask" && (match.after !== undefined || match.contains !== undefined);
}

/** Whether only a call with an argument that the tool does not have could match. */
export function needsForeignArgument(rule: Rule, { argumentSchema }: ToolFacts): boolean {
  return Object.keys(rule.match.arguments ?? {}).some((dotted) => {
    const status = argumentSchema?.().pathOf(dotted).status;
    return status === "foreign" || (status === "respelled" && !tightens(rule));
  });
}

/** Those of the conversation's marks that a rule's `after` names. */
export function marksIn({ after }: Match, { marks = [] }: CallFacts): string[] {
  if (after === undefined) return [];
  const matches = compileGlobs([after].flat());
  return marks.filter((mark) => matches([mark]));
}
