import { RateLimiterMemory } from "rate-limiter-flexible";
import { andThen, type Awaitable } from "../../core/base/awaitable";
import { Problem } from "../../core/base/problem";
import { readTenantSetup, type TenantSetup } from "../../providers/tenant-setup";
import type { Services } from "../../store/services";
import type { Scope } from "../discovery/scope";

/** Counts calls against a tenant's limits, in this process. A door asks it before it does anything for a call. */
export class CallLimits {
  // Only a counter: each tenant has limits of its own, so `points` is never looked at.
  readonly #counts = new RateLimiterMemory({ points: 0, duration: 60 });

  constructor(private readonly services: Services) {}

  /** Throws past a limit. A refused call uses up nothing, so a member at their limit takes nothing from the others. */
  count(scope: Scope): Awaitable<void> {
    return andThen(readTenantSetup(this.services, scope.tenant.id), (setup) => {
      const hasLimit = setup.memberCallsPerMinute !== null || setup.tenantCallsPerMinute !== null;
      return hasLimit ? this.#countAgainst(setup, scope) : undefined;
    });
  }

  async #countAgainst(setup: TenantSetup, { tenant, member }: Scope): Promise<void> {
    const limits = [
      { key: member.id, perMinute: setup.memberCallsPerMinute, whose: "each member" },
      { key: tenant.id, perMinute: setup.tenantCallsPerMinute, whose: "this tenant" },
    ];

    const counted: string[] = [];
    for (const { key, perMinute, whose } of limits) {
      if (perMinute === null) continue;
      // Counted first, so that parallel calls cannot all slip under the limit.
      const { consumedPoints, msBeforeNext } = await this.#counts.penalty(key);
      counted.push(key);
      if (consumedPoints <= perMinute) continue;

      await Promise.all(counted.map((taken) => this.#counts.reward(taken)));
      const seconds = Math.max(1, Math.ceil(msBeforeNext / 1000));
      const calls = perMinute === 1 ? "1 call" : `${perMinute} calls`;
      const detail = `The limit for ${whose} is ${calls} a minute. Try again in ${seconds} s.`;
      throw new Problem("too_many", detail, { headers: { "retry-after": String(seconds) } });
    }
  }
}
