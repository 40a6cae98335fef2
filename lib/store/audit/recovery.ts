// Completes the records of processes that ended without doing so themselves.
import type { Services } from "../services";
import { interruptRecords, writeRecords, type CallRecord } from "./call-records";
import { listJournals, replayJournal } from "./journal";
import { INTERRUPTED, RUNNING } from "./values";

type Parts = Pick<Services, "store" | "clock" | "log">;

const FOREIGN_KEPT_MS = 30 * 86_400_000;

/** Servers of different stores can have one data folder, such as the default one. Each leaves the other's journals. */
async function isForeign({ store, clock }: Parts, records: readonly CallRecord[]): Promise<boolean> {
  if (!records.some(({ at }) => at > clock.now() - FOREIGN_KEPT_MS)) return false;
  const tenantIds = [...new Set(records.map(({ tenantId }) => tenantId))];
  return (await store.db.tenant.count({ where: { id: { in: tenantIds } } })) === 0;
}

export class Recovery {
  /** This process's own journal, and those of other stores. */
  readonly #leftAlone: Set<string>;

  constructor(
    private readonly services: Parts,
    private readonly journals: string,
    private readonly processId: string,
  ) {
    this.#leftAlone = new Set([processId]);
  }

  /** What fails is logged, and tried again by the next run. */
  async run(): Promise<void> {
    await this.replayJournals();
    await this.#interruptAbandoned().catch(this.#logFailure);
  }

  async replayJournals(): Promise<void> {
    const others = await listJournals(this.journals).catch(this.#logFailure);
    for (const processId of others ?? []) {
      if (this.#leftAlone.has(processId)) continue;
      const store = (records: CallRecord[]): Promise<boolean> => this.#store(processId, records);
      await replayJournal(this.journals, processId, store).catch(this.#logFailure);
    }
  }

  async #store(processId: string, records: CallRecord[]): Promise<boolean> {
    if (await isForeign(this.services, records)) {
      this.#leftAlone.add(processId);
      return false;
    }
    const ended = records.map((record) =>
      record.outcome === RUNNING ? { ...record, outcome: INTERRUPTED } : record,
    );
    await writeRecords(this.services, ended);
    await interruptRecords(this.services, { runBy: processId });
    this.services.log.info({ records: records.length }, "replayed a journal of calls");
    return true;
  }

  /** For a process whose journal is out of reach. If it lives after all, it replaces the outcome with the real one. */
  #interruptAbandoned(): Promise<void> {
    const { store, clock } = this.services;
    const runningUntil = store.hasReplicas ? { lt: new Date(clock.now()) } : undefined;
    return interruptRecords(this.services, { runBy: { not: this.processId }, runningUntil });
  }

  readonly #logFailure = (error: unknown): undefined => {
    this.services.log.error({ err: error }, "could not recover call records");
    return undefined;
  };
}
