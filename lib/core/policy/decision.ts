// What the policy says of a tool or a call. `decide` makes one.
import { PERMISSIONS, type Permission } from "../base/fields";
import type { Approver, Quota, Rule } from "../schemas/policy";
import type { CallFacts } from "./call-facts";
import type { Cause } from "./grants";

export interface Effect {
  readonly permission: Permission;
  /** Who may say yes, where the permission is `ask`. */
  readonly approver: Approver;
  /** Present where the approver is `group`. */
  readonly approverGroup?: string | undefined;
}

/** One of the ways in which a call can go. */
export interface Condition extends Effect {
  readonly rule: number | undefined;
  /** What must all hold. Nothing for the last, which is what happens otherwise. */
  readonly when: readonly string[];
  readonly quota?: Quota | undefined;
}

/** Where it depends on unknown facts of a call, this is the loosest outcome. */
export interface Decision extends Effect {
  readonly strictest: Permission;
  /** The first that holds counts. Empty unless the outcome depends on unknown facts of a call. */
  readonly conditions: readonly Condition[];
  /** The same, with those that differ only in their quota. Read it with `waysOf`. */
  readonly ways?: readonly Condition[];
  /** The index of the last rule that matched. */
  readonly rule: number | undefined;
  /** That rule itself. */
  readonly decidedBy: Rule | undefined;
  /** The conversation's marks that its `after` matched. */
  readonly marks: readonly string[];
  /** What about the call has it held, which a grant must have been given for. */
  readonly cause: Cause;
  /** Whether a standing grant lifts the ask of some call. */
  readonly usesGrant?: boolean;
  /** In order. They name no member, so that members can share them. */
  readonly reasons: readonly string[];
  /** Present in a listing's decision where a call's own facts can matter. It saves matching the tool again. */
  readonly forCall?: (call: CallFacts) => Decision;
}

/** A decision, and what must all hold for a call to get it. */
export interface Outcome {
  readonly decision: Decision;
  readonly when: readonly string[];
}

/** Orders effects from the loosest to the strictest. */
export function strictnessOf({ permission, approver }: Effect): number {
  return 2 * PERMISSIONS.indexOf(permission) + (permission === "ask" && approver !== "member" ? 1 : 0);
}

export function isSameEffect(one: Effect, other: Effect): boolean {
  if (one.permission !== other.permission) return false;
  return (
    one.permission !== "ask" || (one.approver === other.approver && one.approverGroup === other.approverGroup)
  );
}

export function conditionOf({ decision, when }: Outcome): Condition {
  const { permission, approver, approverGroup, rule, decidedBy } = decision;
  const quota = permission === "deny" ? undefined : decidedBy?.quota;
  return { permission, approver, approverGroup, rule, when, quota };
}

/** Every way in which a call can go. The first that holds counts, and the last always holds. */
export function waysOf(decision: Decision): readonly Condition[] {
  return decision.ways ?? [conditionOf({ decision, when: [] })];
}
