// Whether a tool's decision has moved, and which way, for the reports that compare two.
import type { Permission } from "../base/fields";
import { oneLine } from "../base/text";
import { describeQuota } from "../schemas/condition-words";
import { PERIOD_MS, type Quota } from "../schemas/policy";
import { strictnessOf, waysOf, type Condition, type Decision } from "./decision";

const MAX_TERMS_LENGTH = 1000;

export type Direction = "gains" | "loses" | "differs";

/** One word for a decision. Its `permission` alone is only the loosest that a call can get. */
export function summaryOf({ permission, strictest }: Decision): Permission | "depends" {
  return permission === strictest ? permission : "depends";
}

function describeWay({ permission, approver, approverGroup, quota }: Condition): string {
  const words: string[] = [permission];
  if (permission === "ask" && approver !== "member")
    words.push(approverGroup === undefined ? "an admin" : `the group ${approverGroup}`);
  if (quota) words.push(`(up to ${describeQuota(quota)})`);
  return words.join(" ");
}

/** A decision in words, which are equal for two that treat every call alike. */
export function signatureOf(decision: Decision): string {
  const ways = waysOf(decision);
  const described = ways.map((way) => {
    if (way.when.length > 0) return `${describeWay(way)} where ${way.when.join(" and ")}`;
    return ways.length > 1 ? `otherwise ${describeWay(way)}` : describeWay(way);
  });
  return described.join("; ");
}

/** The signature as it is shown. Undefined where the permission says all. */
export function termsOf(decision: Decision): string | undefined {
  const signature = signatureOf(decision);
  return signature === decision.permission ? undefined : oneLine(signature, MAX_TERMS_LENGTH);
}

/** Whether `quota` lets through some run of calls that `other` stops. */
function exceeds(quota: Quota | undefined, other: Quota | undefined): boolean {
  if (!quota || !other) return other !== undefined;
  return quota.calls * Math.max(1, PERIOD_MS[other.per] / PERIOD_MS[quota.per]) > other.calls;
}

/** Positive is stricter. A quota counts only where the permission stays, and can move both ways at once. */
function movesBetween(before: Condition, after: Condition): number[] {
  const move = strictnessOf(after) - strictnessOf(before);
  if (move !== 0) return [move];
  return [exceeds(before.quota, after.quota) ? 1 : 0, exceeds(after.quota, before.quota) ? -1 : 0];
}

/** For each kind of call, how much stricter it is treated. Undefined where the kinds cannot be paired. */
function movesOf(from: readonly Condition[], to: readonly Condition[]): number[] | undefined {
  if (from.length === 1 || to.length === 1)
    return to.flatMap((after) => from.flatMap((before) => movesBetween(before, after)));
  const kindsIn = (ways: readonly Condition[]): string => JSON.stringify(ways.map(({ when }) => when));
  if (kindsIn(from) !== kindsIn(to)) return undefined;
  return to.flatMap((way, index) => movesBetween(from[index] ?? way, way));
}

/** For two decisions that differ. It `gains` only if no call fares worse, and `loses` only if none fares better. */
export function directionOf(from: Decision, to: Decision): Direction {
  const moves = movesOf(waysOf(from), waysOf(to)) ?? [];
  const [isLooser, isStricter] = [moves.some((move) => move < 0), moves.some((move) => move > 0)];
  if (isLooser === isStricter) return "differs";
  return isLooser ? "gains" : "loses";
}
