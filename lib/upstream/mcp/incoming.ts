// Finds whom a provider's notification or request is for.
import type { RawJson } from "../../core/json/raw";
import { LISTEN, NOTICE } from "../../core/mcp/protocol";
import { taskNamedIn } from "../../core/mcp/tasks";
import { redactMessage } from "../redaction/redact";
import type { Target } from "../target";
import type { EraRules } from "./eras";
import { paramsOf, type Message } from "./messages";
import { withCallersToken, type Pending, type PendingRequests } from "./pending";
import { ProviderRequests } from "./provider-requests";
import type { Recipients } from "./recipients";
import type { SessionHistory } from "./session-history";

interface SessionState {
  readonly target: Target;
  readonly era: EraRules;
  readonly history: SessionHistory;
  readonly recipients: Recipients;
  readonly holdsState: boolean;
}

/** These are about the session, whichever request's stream they come on. */
const ABOUT_THE_SESSION = /^notifications\/(\w+\/list_changed|resources\/updated)$/;

/** A caller that has stopped reading holds the provider back no longer than its request lasts. */
function heldUntil(work: Promise<void>, { whenEnded }: Pending): Promise<void> {
  return new Promise((resolve) => {
    const release = (): void => {
      whenEnded.delete(release);
      resolve();
    };
    whenEnded.add(release);
    work.then(release, release);
  });
}

export class Incoming {
  readonly #asked: ProviderRequests;

  constructor(
    private readonly session: SessionState,
    private readonly pending: PendingRequests,
    sendAnswer: (json: RawJson) => Promise<void>,
  ) {
    this.#asked = new ProviderRequests(sendAnswer);
  }

  /** `carrier` is the request on whose own stream it came. */
  receive(received: Message, carrier: Pending | undefined): Promise<void> | void {
    const message = redactMessage(received, this.session.target);
    const { id, method } = message.value;
    if (typeof method !== "string") return;
    this.session.history.heard += 1;
    if (method === NOTICE.cancelled) {
      this.#asked.withdraw(paramsOf(message).requestId);
      return;
    }

    const named = carrier ?? this.pending.namedBy(message);
    if (ABOUT_THE_SESSION.test(method) && named?.method !== LISTEN) {
      // A notice that comes with its list says nothing that the list does not.
      if (method !== `notifications/${named?.method ?? ""}_changed`) this.hearAboutSession(message);
      return;
    }
    // A task that is no longer followed may be another member's than whoever is calling now.
    if (
      !named &&
      this.session.target.program?.isShared &&
      taskNamedIn(method, paramsOf(message)) !== undefined
    ) {
      if (id !== undefined && this.session.era.sendsRequests) this.#asked.receive(message, undefined);
      return;
    }
    const found = named ?? this.pending.onlyPossibleOwner(message);
    const owner = found?.hasEnded ? undefined : found;
    const isBetweenCalls = !found && !this.pending.isWorking;
    if (id !== undefined) {
      this.session.recipients.noteAsked(method);
      const untied = named
        ? undefined
        : this.session.recipients.ownerOf(method, this.session.target, isBetweenCalls);
      const asked = untied ?? (owner && { ...owner.callbacks, whenEnded: owner.whenEnded });
      if (this.session.era.sendsRequests) this.#asked.receive(message, asked);
    } else if (owner) {
      const work = owner.callbacks.onNotification?.(withCallersToken(message, owner));
      return work && heldUntil(work, owner);
    } else if (isBetweenCalls && method !== NOTICE.progress) {
      void this.session.recipients.soleClient?.betweenCalls?.onNotification(message);
    }
  }

  hearAboutSession(message: Message): void {
    const method = String(message.value.method);
    if (method === NOTICE.resourceUpdated) this.session.recipients.emit("updated", message);
    else if (method.endsWith("/list_changed")) this.#hearOfChange(method);
  }

  #hearOfChange(method: string): void {
    const isOfSession = this.session.holdsState;
    const isOfTools = isOfSession && method === "notifications/tools/list_changed";
    this.session.history.hasOwnLists ||= isOfSession;
    this.session.target.onListChanged({
      isOfSession,
      isEffectOfCall: isOfTools && this.session.history.blameCall(this.pending.isWorking),
    });
  }
}
