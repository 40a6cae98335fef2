import { newId } from "../ids";
import type { CallDetail, CallRecord, CallRow } from "./call-records";
import type { Recording, SealedPayload } from "./payloads";

export type CallOrigin = Pick<CallRecord, "tenantId" | "actor" | "action"> &
  Pick<CallDetail, "thread" | "via" | "tokenId" | "client" | "address">;

/** A call, prompt or read whose record is in the making. Its stages fill in what they find out. */
export class OpenCall {
  target = "";
  provider: string | undefined;
  /** The slug and upstream name, where the target is a new or shortened name. */
  tool: string | undefined;
  /** The deciding rule, counted from 1, and the version of the policy in which it has that number. */
  rule: number | undefined;
  policyVersion: number | undefined;
  asked: true | undefined;
  /** The conversation's marks when the call was decided, and those that this call set. */
  marks: readonly string[] | undefined;
  marked: readonly string[] | undefined;
  /** The approval that held, refused or admitted it. */
  approval: string | undefined;
  /** Why it did not succeed. */
  cause: string | undefined;
  /** Present where its arguments and result are recorded. */
  recording: Recording | undefined;
  payload: SealedPayload | undefined;
  /** Whether it may have reached its provider. */
  isSent = false;
  /** Whether it is a later round of a held call, and found that call still waiting. */
  isStillHeld = false;
  readonly arrivedAt = performance.now();
  #id: string | undefined;

  constructor(private readonly origin: CallOrigin) {}

  /** Made this late, it sorts after the records that the call has caused. */
  get id(): string {
    return (this.#id ??= newId());
  }

  toRecord(at: number, outcome: string, milliseconds?: number): CallRow {
    const { tenantId, actor, action, thread, via, tokenId, client, address } = this.origin;
    const { id, target, provider, tool, rule, policyVersion, asked, approval, cause, payload } = this;
    const detail: CallDetail = {
      provider,
      tool,
      thread,
      via,
      tokenId,
      client,
      address,
      rule,
      policyVersion,
      asked,
      marks: this.marks?.length ? this.marks : undefined,
      marked: this.marked?.length ? this.marked : undefined,
      approval,
      cause,
      hasPayload: payload && true,
      milliseconds,
    };
    return { id, tenantId, at, actor, action, target, outcome, detail, payload, json: undefined };
  }
}
