import type { Condition, Decision } from "../../core/policy/decision";
import { describeCallConditions, HOLDS_SECRET, MARKED } from "../../core/schemas/condition-words";
import type { Handled } from "./call";
import { errorResult } from "./results";

const MAX_HINTS = 5;

/** A model is never told to add a secret, or to go and read what marks its conversation. */
function isWorthTrying({ permission, when }: Condition): boolean {
  const isRisky = when.some((words) => words === HOLDS_SECRET || words.startsWith(MARKED));
  return permission !== "deny" && when.length > 0 && !isRisky;
}

/** The tool is listed, so the model is told enough to adapt. */
export function deniedCall(listed: Decision, { decidedBy }: Decision): Handled {
  const sentences = ["The call was not made: the policy denies it.", decidedBy?.note ?? []].flat();
  const causes = decidedBy ? describeCallConditions(decidedBy.match) : [];
  if (causes.length > 0) {
    const doubt = decidedBy?.match.arguments ? ", or where that cannot be told from the arguments" : "";
    sentences.push(`Calls are denied where ${causes.join(" and ")}${doubt}.`);
  } else {
    const ways = listed.conditions.filter(isWorthTrying);
    const hints = ways.slice(0, MAX_HINTS).map(({ when }) => when.join(" and "));
    if (hints.length > 0) sentences.push(`Calls can go through where ${hints.join(", or where ")}.`);
  }
  return { result: errorResult(sentences.join(" ")), outcome: "denied" };
}
