import { coalesce } from "../../core/base/coalesce";
import { errorCode, Problem } from "../../core/base/problem";
import { newId } from "../ids";
import type { Services } from "../services";
import type { Db } from "../store";
import {
  insertRecords,
  renewLeases,
  writeRecords,
  type CallRecord,
  type CallRow,
  type Lease,
} from "./call-records";
import { Journal, journalsIn } from "./journal";
import { OpenCall, type CallOrigin } from "./open-call";
import { PARTS, sealPart, sizeOf } from "./payloads";
import { Recovery } from "./recovery";
import { INTERRUPTED, RUNNING } from "./values";

export type { OpenCall };

interface Running {
  readonly record: CallRecord;
  isStored: boolean;
}

const FLUSH_AFTER_MS = 750;
/** A younger call will most likely have ended by the next batch, and so be written only once. */
const SLOW_CALL_MS = 250;
const LEASE_MS = 15_000;
const RENEW_AFTER_MS = 5000;
/** Of the payloads that wait for the database, in memory and in the journal. */
const MAX_WAITING_PAYLOAD_BYTES = 128 * 2 ** 20;

function cannotRecord(cause: string): Problem {
  const detail = `Calls cannot be recorded just now, so this one was not made: ${cause}.`;
  return new Problem("unavailable", detail, { headers: { "retry-after": "1" } });
}

/**
 * Gives each call one record, however the process ends. The record is in the journal before the call is sent and again
 * before it is answered, and goes to the database in a batch, so that no call waits for that.
 */
export class CallLog {
  readonly #processId = newId();
  readonly #journals: string;
  /** Absent where the data folder cannot be written. Each call then waits for the database. */
  #journal: Journal | undefined;
  #isJournalFailing = false;
  #isClosed = false;

  readonly #running = new Map<OpenCall, Running>();
  readonly #ended: CallRow[] = [];
  /** The ids of the records above that the database may hold already. */
  readonly #mayBeStored = new Set<string>();
  #waitingPayloadBytes = 0;
  #renewedAt = 0;
  #timer: NodeJS.Timeout | undefined;
  readonly #flush = coalesce(() => this.#writeWaiting());
  readonly #recover: () => Promise<void>;

  constructor(
    private readonly services: Services,
    dataDir: string,
  ) {
    this.#journals = journalsIn(dataDir);
    const recovery = new Recovery(services, this.#journals, this.#processId);
    this.#recover = coalesce(() => recovery.run());
  }

  get queued(): number {
    return this.#ended.length;
  }

  async open(): Promise<void> {
    try {
      this.#journal = await Journal.open(this.#journals, this.#processId);
    } catch (error) {
      const remedy = "name a writable folder with --data-dir";
      this.services.log.warn(
        { err: error },
        `there is no journal, so each call waits for the database: ${remedy}`,
      );
    }
    await this.#recover();
  }

  /** Throws where the call could not be recorded, and so must not be made. */
  begin(origin: CallOrigin): OpenCall {
    if (this.queued >= this.services.settings.store.unwrittenCalls)
      throw cannotRecord("too many records wait for the database");
    return new OpenCall(origin);
  }

  /** For the transaction that spends the call's approval, so that neither commits without the other. */
  recordSpending(db: Db, call: OpenCall, approval: string): Promise<void> {
    call.approval = approval;
    const { record } = this.#noteRunning(call, { isStored: true });
    this.#mayBeStored.add(record.id);
    return insertRecords(db, [{ ...record, ...this.#lease() }]);
  }

  /** Resolves once the call may be sent, which is when its record would survive a power loss. */
  async recordSending(call: OpenCall): Promise<void> {
    const running = this.#running.get(call) ?? this.#noteRunning(call, { isStored: false });
    const journal = this.#journal;
    if (!running.isStored && journal) {
      await journal.appendAndSync(running.record).catch(this.#refuse);
      this.#isJournalFailing = false;
    } else {
      if (!running.isStored) await this.flush();
      if (!running.isStored) throw cannotRecord("the database cannot be written");
    }
    if (this.#isClosed) throw cannotRecord("the server is stopping");
    call.isSent = true;
  }

  /** It never rejects: a call that has run has to be answered, or its client would make it again. */
  end(call: OpenCall, outcome: string): Promise<void> {
    if (this.#isClosed || call.isStillHeld) return Promise.resolve();
    // Calls that are never sent cannot be refused for it, and must not fill the memory either.
    if (call.recording && (call.isSent || this.#waitingPayloadBytes < MAX_WAITING_PAYLOAD_BYTES))
      this.#seal(call);
    const { clock, meter } = this.services;
    const milliseconds = Math.round(performance.now() - call.arrivedAt);
    const record = call.toRecord(clock.now(), outcome, milliseconds);
    const json = JSON.stringify(record);
    if (!record.payload) record.json = json;
    meter.call(outcome, milliseconds / 1000);
    this.#running.delete(call);
    this.#ended.push(record);
    this.#waitingPayloadBytes += sizeOf(record.payload);
    this.#schedule();
    return this.#journal?.append(json).catch(this.#logJournalFailure) ?? this.flush();
  }

  /** Ends a call that has thrown. One that never came to be sent or approved leaves no record. */
  async abandon(call: OpenCall): Promise<void> {
    if (this.#running.has(call)) await this.end(call, call.isSent ? INTERRUPTED : "refused");
  }

  /** Writes this process's records. It never rejects. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#flush();
  }

  /** For whoever is about to read records or counts: it also completes those of replicas that have died. */
  async catchUp(): Promise<void> {
    await Promise.all([this.flush(), this.#recover()]);
  }

  /** What the database does not take stays in the journal, for the next start. */
  async close(): Promise<void> {
    const abandoned = [...this.#running.keys()].map((call) => this.abandon(call));
    this.#isClosed = true;
    await Promise.all(abandoned);
    await this.flush();
    clearTimeout(this.#timer);
    await this.#journal?.close({ keep: this.queued > 0 });
    this.#journal = undefined;
  }

  #seal(call: OpenCall): void {
    for (const name of PARTS) {
      const part = call.recording?.parts[name];
      if (part && call.payload?.[name] === undefined)
        call.payload = { ...call.payload, [name]: sealPart(this.services.store.keys, call.id, name, part) };
    }
  }

  #noteRunning(call: OpenCall, { isStored }: { isStored: boolean }): Running {
    if (call.recording && this.#waitingPayloadBytes >= MAX_WAITING_PAYLOAD_BYTES)
      throw cannotRecord("too many payloads wait for the database");
    if (call.recording) this.#seal(call);
    const running = { record: call.toRecord(this.services.clock.now(), RUNNING), isStored };
    this.#running.set(call, running);
    this.#schedule();
    return running;
  }

  #lease(): Lease {
    return { runBy: this.#processId, runningUntil: new Date(this.services.clock.now() + LEASE_MS) };
  }

  #schedule(): void {
    if (!this.#isClosed) this.#timer ??= setTimeout(() => void this.flush(), FLUSH_AFTER_MS).unref();
  }

  /** Calls that still run are written too, so that a replica that is lost with its disk takes only a second along. */
  async #writeWaiting(): Promise<void> {
    const journal = this.#journal;
    const now = this.services.clock.now();
    const unstored = [...this.#running.values()].filter(({ isStored }) => !isStored);
    const isSlow = ({ record }: Running): boolean => !journal || Math.abs(now - record.at) >= SLOW_CALL_MS;
    const carriedOver = unstored.filter((call) => !isSlow(call)).map(({ record }) => record);
    journal?.rotate();
    try {
      await this.#writeBatch(unstored.filter(isSlow));
      await journal?.clearOlder(carriedOver).catch(this.#logJournalFailure);
      await this.#renewLeases();
    } catch (error) {
      this.services.log.error({ err: error, queued: this.queued }, "could not write call records");
      await journal?.sync().catch(this.#logJournalFailure);
    }
    if (this.queued > 0 || this.#running.size > 0 || journal?.isEmpty === false) this.#schedule();
  }

  async #writeBatch(running: readonly Running[]): Promise<void> {
    const lease = this.#lease();
    const ended = [...this.#ended];
    const rows = [...ended, ...running.map(({ record }) => ({ ...record, ...lease }))];
    try {
      await writeRecords(this.services, rows, (id) => this.#mayBeStored.has(id));
    } catch (error) {
      // An error does not prove that the commit failed.
      for (const { id } of rows) this.#mayBeStored.add(id);
      throw error;
    }
    this.#ended.splice(0, ended.length);
    for (const { id, payload } of ended) {
      this.#mayBeStored.delete(id);
      this.#waitingPayloadBytes -= sizeOf(payload);
    }
    for (const call of running) {
      call.isStored = true;
      this.#mayBeStored.add(call.record.id);
    }
  }

  async #renewLeases(): Promise<void> {
    const { store, clock } = this.services;
    if (!store.hasReplicas || Math.abs(clock.now() - this.#renewedAt) < RENEW_AFTER_MS) return;
    const ids = [...this.#running.values()].filter(({ isStored }) => isStored).map(({ record }) => record.id);
    if (ids.length > 0) await renewLeases(this.services, ids, this.#lease());
    this.#renewedAt = clock.now();
  }

  readonly #refuse = (error: unknown): never => {
    this.#logJournalFailure(error);
    const code = errorCode(error) ?? "error";
    throw cannotRecord(
      code === "ENOSPC" ? "the server's disk is full" : `the journal cannot be written (${code})`,
    );
  };

  /** Once for each spell, since the log may be on the same full disk. */
  readonly #logJournalFailure = (error: unknown): void => {
    if (!this.#isJournalFailing)
      this.services.log.error({ err: error }, "could not write the journal of calls");
    this.#isJournalFailing = true;
  };
}
