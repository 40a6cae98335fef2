// A rule's quota is counted in the database, so it holds across replicas and restarts.
import { digestOf } from "../../core/catalog/catalog";
import { canonical } from "../../core/json/canonical";
import { describeQuota } from "../../core/schemas/condition-words";
import { PERIOD_MS, type Quota, type Rule } from "../../core/schemas/policy";
import type { Services } from "../../store/services";
import type { Handled } from "./call";
import type { PreparedCall } from "./forward";
import { errorResult } from "./results";

/** One call's share of a quota. */
export class QuotaShare {
  readonly #key: { memberId: string; rule: string };
  readonly #endsAt: Date;
  #isTaken = false;

  private constructor(
    private readonly services: Services,
    memberId: string,
    private readonly rule: Rule,
    private readonly quota: Quota,
  ) {
    // Moving the rule, or changing its number of calls, keeps the count.
    this.#key = { memberId, rule: digestOf(canonical(JSON.stringify([rule.match, quota.per]))) };
    const period = PERIOD_MS[quota.per];
    this.#endsAt = new Date((Math.floor(services.clock.now() / period) + 1) * period);
  }

  /** Undefined where there is no quota, or the call has been counted: only Toolscope issues a `requestState`. */
  static of(services: Services, { decision, scoped, call }: PreparedCall): QuotaShare | undefined {
    const rule = decision.decidedBy;
    if (!rule?.quota || call.params.has("requestState") || call.taker?.handle) return undefined;
    return new QuotaShare(services, scoped.scope.member.id, rule, rule.quota);
  }

  /** Returns the refusal if none is left. A replica whose clock is behind counts in the later period. */
  async take(): Promise<Handled | undefined> {
    const { memberId, rule } = this.#key;
    const counted = await this.services.store.db.$executeRaw`
      INSERT INTO "QuotaUse" AS used ("memberId", rule, calls, "endsAt")
      VALUES (${memberId}::uuid, ${rule}, 1, ${this.#endsAt})
      ON CONFLICT ("memberId", rule) DO UPDATE SET
        calls = CASE WHEN used."endsAt" < excluded."endsAt" THEN 1 ELSE used.calls + 1 END,
        "endsAt" = greatest(used."endsAt", excluded."endsAt")
      WHERE used."endsAt" < excluded."endsAt" OR used.calls < ${this.quota.calls}`;
    this.#isTaken = counted > 0;
    if (this.#isTaken) return undefined;
    const text = [
      `The call was not made: the quota of ${describeQuota(this.quota)} is used up.`,
      this.rule.note ?? [],
      `It starts again at ${this.#endsAt.toISOString().replace(".000", "")}.`,
    ];
    return { result: errorResult(text.flat().join(" ")), outcome: "denied", cause: "The quota is used up." };
  }

  /** For a call that was not sent after all. */
  async giveBack(): Promise<void> {
    if (!this.#isTaken) return;
    await this.services.store.db.quotaUse.updateMany({
      where: { ...this.#key, endsAt: this.#endsAt, calls: { gt: 0 } },
      data: { calls: { decrement: 1 } },
    });
  }
}

export async function sweepQuotas({ store, clock }: Services): Promise<void> {
  await store.db.quotaUse.deleteMany({ where: { endsAt: { lt: new Date(clock.now()) } } });
}
