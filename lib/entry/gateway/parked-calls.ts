import { randomUUID } from "node:crypto";
import { asAbortSignal, type Signal } from "../../core/base/abort";
import { membersOf, type RawJson } from "../../core/json/raw";
import { RPC_ERROR } from "../../core/mcp/protocol";
import type { Services } from "../../store/services";
import type { CallResult } from "../../tools/calls/results";
import type { Scope } from "../../tools/discovery/scope";
import { deliver, type Receive } from "../../upstream/mcp/messages";
import type { Handoffs } from "./handoffs";
import type { MultiRoundCall, Step } from "./multi-round-call";
import { failureOf } from "./rpc-error";

/** A step after which the call is either over or parked. */
export type Settled =
  | CallResult
  | { readonly kind: "parked"; readonly json: RawJson; readonly round: string };

/** One of the client's requests, waiting on a call. */
export interface WaitingRequest {
  readonly scope: Scope;
  readonly receive: Receive;
  /** Aborts when the client hangs up. */
  readonly left: Signal;
}

/** What the replica that holds a call writes to the one that the client has come back to. */
type Update =
  | Settled
  | { readonly kind: "notification"; readonly json: RawJson }
  | { readonly kind: "alive" };

interface Parked {
  readonly call: MultiRoundCall;
  readonly memberId: string;
  readonly ended: AbortController;
}

/** How long a client has to come back with its input. */
export const ROUND_LIFETIME_MS = 15 * 60_000;
const MAX_PER_MEMBER = 64;
const ALIVE_EVERY_MS = 3000;
const LOST_AFTER_MS = 10_000;

const LOST: CallResult = {
  kind: "error",
  json: JSON.stringify({
    code: RPC_ERROR.internal,
    message: "The call that was waiting for this input is gone, and may have run in part. Make it again.",
  }),
};

/** Legacy providers' calls that wait for a modern client to come back with its input, at any replica. */
export class ParkedCalls {
  /** By round, oldest first. */
  readonly #parked = new Map<string, Parked>();

  constructor(
    private readonly services: Services,
    private readonly handoffs: Handoffs,
    private readonly draining: AbortSignal,
  ) {
    draining.addEventListener("abort", () => [...this.#parked.keys()].forEach((round) => this.#drop(round)));
  }

  /** Waits for a step, and parks the call if that is a question. */
  async follow(
    call: MultiRoundCall,
    step: Promise<Step>,
    { scope, left }: Omit<WaitingRequest, "receive">,
  ): Promise<Settled> {
    const cancel = (): void => call.cancel();
    left.addEventListener("abort", cancel);
    if (left.aborted) cancel();
    const reached = await step.finally(() => left.removeEventListener("abort", cancel));
    if (reached.kind !== "questions") return reached;
    if (!this.draining.aborted) return { kind: "parked", json: reached.json, round: this.#park(call, scope) };
    cancel();
    return LOST;
  }

  resume(round: string, responses: RawJson, waiting: WaitingRequest): Promise<Settled> {
    const call = this.#unpark(round);
    if (call) return this.follow(call, call.resume(membersOf(responses), waiting.receive), waiting);
    return this.services.store.hasReplicas
      ? this.#followElsewhere(round, responses, waiting)
      : Promise.resolve(LOST);
  }

  #park(call: MultiRoundCall, scope: Scope): string {
    const own = [...this.#parked].filter(([, { memberId }]) => memberId === scope.member.id);
    if (own[0] && own.length >= MAX_PER_MEMBER) this.#drop(own[0][0]);

    const round = randomUUID();
    const ended = new AbortController();
    const expiry = setTimeout(() => this.#drop(round), ROUND_LIFETIME_MS).unref();
    ended.signal.addEventListener("abort", () => clearTimeout(expiry));
    this.#parked.set(round, { call, memberId: scope.member.id, ended });
    if (this.services.store.hasReplicas) {
      this.#serveElsewhere(round, scope, ended.signal).catch((error: unknown) => {
        call.cancel();
        this.services.log.warn({ err: error }, "could not pass a call's outcome to another replica");
      });
    }
    return round;
  }

  #unpark(round: string): MultiRoundCall | undefined {
    const parked = this.#parked.get(round);
    this.#parked.delete(round);
    parked?.ended.abort();
    return parked?.call;
  }

  #drop(round: string): void {
    this.#unpark(round)?.cancel();
  }

  /** The side of the replica that holds the call. */
  async #serveElsewhere(round: string, scope: Scope, unparked: AbortSignal): Promise<void> {
    const { store, log } = this.services;
    const responses = await this.handoffs.take(`input:${round}`, unparked);
    const call = responses === undefined ? undefined : this.#unpark(round);
    if (!call || responses === undefined) return;

    let count = 0;
    let sent: Promise<unknown> = Promise.resolve();
    const send = async (update: Update): Promise<void> => {
      const key = `output:${round}:${count++}`;
      sent = sent.then(() => this.handoffs.put(scope, key, JSON.stringify(update)));
      await sent;
    };
    const left = new AbortController();
    const stopListening = store.messages.on({ kind: "cancelled", key: round }, () => left.abort());
    const alive = setInterval(() => void send({ kind: "alive" }).catch(() => left.abort()), ALIVE_EVERY_MS);
    const step = call.resume(membersOf(responses), ({ json }) => send({ kind: "notification", json }));
    const settled = await this.follow(call, step, { scope, left: left.signal }).catch(
      (error: unknown): Settled => ({ kind: "error", json: failureOf(error, log).json }),
    );
    clearInterval(alive);
    stopListening();
    if (!left.signal.aborted) await send(settled);
  }

  /** The side of the replica that the client has come back to. */
  async #followElsewhere(
    round: string,
    responses: RawJson,
    { scope, receive, left }: WaitingRequest,
  ): Promise<Settled> {
    await this.handoffs.put(scope, `input:${round}`, responses);
    for (let count = 0; ; count += 1) {
      const text = await this.#takeInTime(`output:${round}:${count}`, left);
      if (text === undefined) break;
      const update = JSON.parse(text) as Update;
      if (update.kind === "notification") await deliver(update.json, receive);
      else if (update.kind !== "alive") return update;
    }
    await this.services.store.send({ kind: "cancelled", key: round });
    return LOST;
  }

  async #takeInTime(key: string, left: Signal): Promise<string | undefined> {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), LOST_AFTER_MS);
    const signal = AbortSignal.any([asAbortSignal(left), late.signal]);
    return this.handoffs.take(key, signal, { mayBeThere: true }).finally(() => clearTimeout(timer));
  }
}
