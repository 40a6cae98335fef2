import type { DailyCheck } from "../../identity/sso/daily-check";
import { sweepTenancy } from "../../identity/tenancy/sweep";
import type { TokenUsage } from "../../identity/tenancy/token-usage";
import { existingCacheOwners } from "../../providers/member-folders";
import { sweepFlows } from "../../providers/oauth/flows";
import { IdleRenewer } from "../../providers/oauth/idle-renewal";
import type { Revoker } from "../../providers/oauth/revocation";
import type { TokenKeeper } from "../../providers/oauth/token-keeper";
import { sweepSkillFiles } from "../../providers/packs/skill-files";
import { sweepAudit } from "../../store/audit/sweep";
import { sweepDelivery } from "../../store/delivery/destinations";
import { backUpIfDue } from "../../store/maintenance/automatic-backups";
import type { Services } from "../../store/services";
import { sweepApprovals } from "../../tools/approvals/inbox";
import { sweepQuotas } from "../../tools/calls/quotas";
import type { WebhookSender } from "../../tools/approvals/webhook-sender";
import type { Discovery } from "../../tools/discovery/discovery";
import { sweepDiscovery } from "../../tools/discovery/sweep";
import type { Upstream } from "../../upstream/mcp/client";
import type { Sandbox } from "../../upstream/stdio/sandbox/sandbox";
import { sweepHandoffs } from "../gateway/handoffs";
import { sweepNotes } from "../gateway/session-notes";
import { sweepTasks } from "../gateway/tasks/rows";

interface Parts {
  readonly services: Services;
  readonly discovery: Discovery;
  readonly tokenUsage: TokenUsage;
  readonly upstream: Upstream;
  readonly sandbox: Sandbox;
  readonly webhooks: WebhookSender;
  readonly revoker: Revoker;
  readonly tokenKeeper: TokenKeeper;
  readonly dailyCheck: DailyCheck | undefined;
}

const SWEEPS = [
  sweepTenancy,
  sweepApprovals,
  sweepHandoffs,
  sweepNotes,
  sweepTasks,
  sweepFlows,
  sweepSkillFiles,
  sweepQuotas,
  sweepAudit,
];

const FLUSH_EVERY_MS = 15_000;
/** Each replica looks this often in one interval, so a restart or a lost replica puts nothing off for long. */
const LOOKS_PER_SWEEP = 12;
const MAX_RENEW_EVERY_MS = 5 * 60_000;
/** A back-channel logout makes a person's check due, and waits this long at most. */
const CHECK_PEOPLE_EVERY_MS = 60_000;

/** The periodic jobs. They run one after another, and the hourly ones on whichever replica comes first. */
export class Upkeep {
  readonly #timers: NodeJS.Timeout[];
  readonly #idleRenewer: IdleRenewer;
  #running: Promise<void> = Promise.resolve();

  constructor(private readonly parts: Parts) {
    // Events may have been left in the queue by an earlier run.
    void parts.webhooks.wake();
    const { settings } = parts.services;
    const lookEveryMs = (settings.store.sweepEvery * 1000) / LOOKS_PER_SWEEP;
    this.#idleRenewer = new IdleRenewer(parts.services, parts.tokenKeeper);
    this.#timers = [
      setInterval(() => void this.#queue(() => this.#flush()), FLUSH_EVERY_MS).unref(),
      setInterval(() => void this.runIfDue(), lookEveryMs).unref(),
      setInterval(() => void this.renewIdle(), Math.min(lookEveryMs, MAX_RENEW_EVERY_MS)).unref(),
      setInterval(() => void this.checkPeople(), Math.min(lookEveryMs, CHECK_PEOPLE_EVERY_MS)).unref(),
    ];
  }

  runIfDue(): Promise<void> {
    return this.#queue(async () => {
      await ((await this.#takeTurn()) ? this.#sweep() : this.#sweepOwnDisk());
    });
  }

  run(): Promise<void> {
    return this.#queue(() => this.#sweep());
  }

  async stop(): Promise<void> {
    this.#timers.forEach(clearTimeout);
    await this.#idleRenewer.stop();
    await this.parts.dailyCheck?.stop();
    await this.#queue(() => this.#flush());
  }

  /** Outside the queue, since it waits on other people's servers. */
  renewIdle(): Promise<void> {
    return this.#idleRenewer.run().catch(this.#logFailure);
  }

  async checkPeople(): Promise<void> {
    await this.parts.dailyCheck?.run().catch(this.#logFailure);
  }

  async #takeTurn(): Promise<boolean> {
    const { store, clock, settings, log } = this.parts.services;
    const now = clock.now();
    const interval = settings.store.sweepEvery * 1000;
    const isDue = [{ sweptAt: null }, { sweptAt: { lte: new Date(now - interval) } }];
    const isFromWrongClock = { sweptAt: { gt: new Date(now + interval) } };
    const { count } = await store.db.installation.updateMany({
      where: { OR: [...isDue, isFromWrongClock] },
      data: { sweptAt: new Date(now) },
    });
    if (count === 1) log.info({ sweptAt: new Date(now) }, "upkeep");
    return count === 1;
  }

  /** A job that fails keeps no other from running, least of all the backup. */
  async #sweep(): Promise<void> {
    const { services, webhooks, revoker } = this.parts;
    await this.#flush().catch(this.#logFailure);
    for (const sweep of SWEEPS) await sweep(services).catch(this.#logFailure);
    for (const { id } of await services.store.db.tenant.findMany({ select: { id: true } })) {
      await sweepDiscovery(services, id).catch(this.#logFailure);
    }
    await this.#sweepOwnDisk().catch(this.#logFailure);
    await sweepDelivery(services).catch(this.#logFailure);
    await webhooks.wake();
    await revoker.run();
    await services.store.vacuum().catch(this.#logFailure);
    await backUpIfDue(services);
  }

  /** No other replica can do this. */
  #sweepOwnDisk(): Promise<void> {
    const { services, sandbox } = this.parts;
    return sandbox.sweepCaches((ids) => existingCacheOwners(services.store.db, ids));
  }

  async #flush(): Promise<void> {
    this.parts.upstream.sessions.closeIdle();
    await this.parts.tokenUsage.flush();
    await this.parts.discovery.usage.flush();
  }

  #queue(job: () => Promise<void>): Promise<void> {
    this.#running = this.#running.then(job).catch(this.#logFailure);
    return this.#running;
  }

  readonly #logFailure = (error: unknown): void => {
    this.parts.services.log.error({ err: error }, "upkeep failed");
  };
}
