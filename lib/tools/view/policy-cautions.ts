import { compareText } from "../../core/base/text";
import { HINT_NAMES, type HintName } from "../../core/catalog/hints";
import { decide, type Policy, type Question } from "../../core/policy/decide";
import type { Decision } from "../../core/policy/decision";
import type { ToolFacts } from "../../core/policy/match";
import type { Rule } from "../../core/schemas/policy";

type Cause = "untrusted" | "no_hints";

/** Tools of one provider that rules about hints treat more strictly, for somebody, than the rules read. */
export interface Caution {
  readonly provider: string;
  readonly cause: Cause;
  readonly denied: number;
  readonly held: number;
}

function hintsIn(rule: Rule | undefined): HintName[] {
  return HINT_NAMES.filter((name) => rule?.match[name] !== undefined);
}

export function speaksOfHints({ rules }: Policy): boolean {
  return rules.some((rule) => hintsIn(rule).length > 0);
}

/** `trusted` is the tool as it would be if its provider were trusted. */
function causeOf(question: Question, decision: Decision, trusted: ToolFacts): Cause | undefined {
  if (decision.permission === "allow") return undefined;
  const rule = decision.decidedBy;
  if (trusted !== question.tool) {
    const { permission, decidedBy } = decide({ ...question, tool: trusted });
    const isLooser = permission !== decision.permission && permission !== "deny";
    if (isLooser && [rule, decidedBy].flatMap(hintsIn).length > 0) return "untrusted";
  }
  // That an unknown tool asks is the default anyway, so only hiding it is a surprise.
  const isUnsaid = hintsIn(rule).some((name) => trusted.hints[name] === undefined);
  return rule?.permission === "deny" && isUnsaid ? "no_hints" : undefined;
}

export class Cautions {
  readonly #found = new Map<string, { provider: string; cause: Cause; tools: Map<string, boolean> }>();

  add(question: Question, decision: Decision, trusted: ToolFacts): void {
    const cause = causeOf(question, decision, trusted);
    if (!cause) return;
    const { provider, name } = question.tool;
    const key = `${provider} ${cause}`;
    const found = this.#found.get(key) ?? { provider, cause, tools: new Map<string, boolean>() };
    this.#found.set(key, found);
    // A tool counts once: as denied if it is for anybody.
    found.tools.set(name, decision.permission === "deny" || found.tools.get(name) === true);
  }

  result(): Caution[] {
    const cautions = [...this.#found.values()].map(({ provider, cause, tools }) => {
      const denied = [...tools.values()].filter(Boolean).length;
      return { provider, cause, denied, held: tools.size - denied };
    });
    return cautions.sort(
      (one, other) => compareText(one.provider, other.provider) || compareText(other.cause, one.cause),
    );
  }
}
