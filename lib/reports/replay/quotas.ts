// Counts the calls that a draft's quotas would have let through.
import { PERIOD_MS, type Rule } from "../../core/schemas/policy";
import type { Verdict } from "./judge";
import type { RecordedCall } from "./recorded-calls";

/** One member's use of one rule's quota, in one minute, hour or day. */
interface Use {
  readonly startsAt: number;
  left: number;
  /** How many calls that could not be judged may have used it too. */
  doubtful: number;
}

export class ReplayedQuotas {
  readonly #uses = new Map<string, Use>();

  constructor(
    private readonly rules: readonly Rule[],
    private readonly since: Date,
  ) {}

  /** The verdict once its rule's quota is heeded. Calls must come oldest first. */
  take(call: RecordedCall, verdict: Verdict, { wouldBeSent }: { wouldBeSent: boolean }): Verdict {
    const { rule, mayUse = [] } = verdict;
    for (const use of mayUse.flatMap((index) => this.#useOf(call, index) ?? [])) use.doubtful += 1;
    const use = rule === undefined || verdict.permission === "deny" ? undefined : this.#useOf(call, rule);
    if (!use) return verdict;
    if (use.left <= 0) return { permission: "deny", rule };

    const mayBeUsedEarlier = call.outcome === "denied" && use.startsAt < this.since.getTime();
    const isSure = use.left > use.doubtful && !mayBeUsedEarlier;
    if (wouldBeSent) use.left -= 1;
    return isSure ? verdict : { permission: undefined };
  }

  #useOf({ at, actor }: RecordedCall, rule: number): Use | undefined {
    const quota = this.rules[rule]?.quota;
    if (!quota) return undefined;
    const startsAt = at.getTime() - (at.getTime() % PERIOD_MS[quota.per]);
    const key = JSON.stringify([actor, rule]);
    if (this.#uses.get(key)?.startsAt !== startsAt)
      this.#uses.set(key, { startsAt, left: quota.calls, doubtful: 0 });
    return this.#uses.get(key);
  }
}
