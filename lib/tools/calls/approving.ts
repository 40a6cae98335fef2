import type { Awaitable } from "../../core/base/awaitable";
import type { CallFacts } from "../../core/policy/call-facts";
import type { CallLog, OpenCall } from "../../store/audit/call-log";
import type { Services } from "../../store/services";
import { admit, settle, useUp, type OnSpent } from "../approvals/admission";
import { approvalsOf, type Rejection } from "../approvals/standing";
import type { View } from "../view/view";
import { ALREADY_USED, notAdmitted, rejectedResult } from "./approval-results";
import { argumentsOf, roundOf, type Caller, type Handled } from "./call";
import type { PreparedCall } from "./forward";
import type { Marking } from "./marking";
import { maskedPreviewOf } from "./payload";

/** A call with its own decision. It has the rest where its tenant defines marks. */
export interface Decided extends PreparedCall {
  readonly marking?: Marking | undefined;
  readonly facts?: CallFacts;
}

/** The stage of a call between its decision and its sending. */
export class Approving {
  constructor(
    private readonly services: Services,
    private readonly log: CallLog,
  ) {}

  /** Spends the call's approval, if it needs one. Returns undefined if the call may be sent. */
  approve(caller: Caller, view: View, prepared: Decided, record: OpenCall): Awaitable<Handled | undefined> {
    const { decision, call } = prepared;
    if (call.taker?.handle) return undefined;
    if (decision.permission !== "allow") return this.#ask(caller, view, prepared, record);
    const mayHaveBeenHeld = view.personal.approvals.length > 0 || call.resumes !== undefined;
    return mayHaveBeenHeld ? this.#approveAllowed(view, prepared, record) : undefined;
  }

  #onSpent(record: OpenCall): OnSpent {
    return (db, approval) => this.log.recordSpending(db, record, approval);
  }

  async #approveAllowed(view: View, prepared: Decided, record: OpenCall): Promise<Handled | undefined> {
    const { scoped, call } = prepared;
    const { resumes } = call;
    const onSpent = this.#onSpent(record);
    const rejection = await this.#settleEarlier(view, prepared, onSpent);
    if (rejection) {
      record.approval = rejection.id;
      return { result: rejectedResult(rejection), outcome: "refused" };
    }
    // A held call that has since become allowed still runs only once.
    if (resumes === undefined || (await useUp(this.services, scoped.scope, resumes, roundOf(call), onSpent)))
      return undefined;
    return { result: ALREADY_USED, outcome: "refused" };
  }

  async #ask(caller: Caller, view: View, prepared: Decided, record: OpenCall): Promise<Handled | undefined> {
    const { scoped, tool, decision, call, marking } = prepared;
    const { resumes } = call;
    const marks = marking?.marks.filter(({ name }) => decision.cause.marks.includes(name)) ?? [];
    const madeWith = { via: caller.via, client: caller.clientName?.() };
    const asked = { scoped, tool, decision, arguments: argumentsOf(call), round: roundOf(call), resumes };
    const shown = await maskedPreviewOf(decision, asked.arguments, view.state);
    const admission = await admit(this.services, { ...asked, marks, madeWith, shown }, this.#onSpent(record));
    if (admission.kind === "admitted") return undefined;
    if ("approval" in admission) record.approval = admission.approval.id;
    if (admission.kind === "held" && admission.wasPending && call.answersHold) record.isStillHeld = true;
    const result = notAdmitted(this.services.links, view, admission);
    return { result, outcome: admission.kind === "held" ? "held" : "refused" };
  }

  /** For a call that is allowed now: ends what is open for it, and returns a rejection that still holds. */
  async #settleEarlier(
    view: View,
    { scoped, tool, call }: PreparedCall,
    onSpent: OnSpent,
  ): Promise<Rejection | undefined> {
    const made = { scoped, tool, arguments: argumentsOf(call) };
    const own = await approvalsOf(view.personal.approvals, made, this.services.clock.now());
    const rejection = own.find(({ state }) => state === "rejected");
    if (rejection || own.length === 0 || call.resumes !== undefined) return rejection;
    const ids = own.map(({ id }) => id);
    return settle(this.services, scoped.scope, ids, onSpent);
  }
}
