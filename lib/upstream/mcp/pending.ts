// The requests of a session that are under way, and which of them a provider's message belongs to.
import { isRecord, membersAt, membersOf, objectOf, type RawJson, type RawObject } from "../../core/json/raw";
import { VIA } from "../../core/mcp/loops";
import { LISTEN, META, NOTICE } from "../../core/mcp/protocol";
import { taskNamedIn } from "../../core/mcp/tasks";
import type { Fault } from "../fault";
import { paramsOf, type Message, type Receive } from "./messages";
import type { OnRequest } from "./provider-requests";

/** No caller's work runs in these, so they give a provider nothing to ask or to say. */
const HOUSEKEEPING =
  /\/list$|^(initialize|server\/discover|subscriptions\/listen|logging\/setLevel|resources\/(un)?subscribe|tasks\/(get|update|cancel))$/;
/** How long a request that was given up unanswered is taken to be still running. */
const STRAGGLER_MS = 30_000;
/** Our own progress tokens are integers, as the official clients' are, and far above those. */
const OWN_TOKENS_FROM = 2 ** 30;

/** `progress` asks the provider for it even if the params do not. `none` leaves out even our loop marks. */
export type OwnMeta = "progress" | "none" | undefined;

export interface Callbacks {
  readonly ownMeta?: OwnMeta;
  /** A promise holds the provider back until it settles or the request ends. */
  readonly onNotification?: Receive | undefined;
  /** Gets the legacy provider's own requests, other than `ping`. Without it they are refused. */
  readonly onRequest?: OnRequest | undefined;
  /** The provider has refused the answer to one of those, and so would wait for it in vain. */
  readonly onUndelivered?: ((fault: Fault) => void) | undefined;
  /**
   * Equal only for requests of one client, which may then be handed each other's messages where
   * the wire does not tell them apart. Without it, a request is a caller of its own.
   */
  readonly caller?: string | undefined;
  /** The task that the request has begun or asks about. A message that names it is this request's. */
  readonly taskId?: () => string | undefined;
}

export interface Pending {
  readonly id: number;
  readonly method: string;
  readonly callbacks: Callbacks;
  /** The progress token that the provider was given. */
  readonly token: unknown;
  /** The caller's own, where that is another. */
  readonly callersToken: RawJson | undefined;
  hasEnded: boolean;
  readonly whenEnded: Set<() => void>;
}

export function withCallersToken(message: Message, { callersToken }: Pending): Message {
  if (callersToken === undefined || message.value.method !== NOTICE.progress) return message;
  const members = membersOf(message.json);
  members.set("params", objectOf(membersAt(members, "params").set("progressToken", callersToken)));
  const json = objectOf(members);
  return { json, value: JSON.parse(json) as Record<string, unknown> };
}

function callerOf({ id, callbacks }: Pending): string | number {
  return callbacks.caller ?? id;
}

export class PendingRequests {
  readonly #open = new Map<number, Pending>();
  /** Until when each caller who gave up a request may still be the one that the provider means. */
  readonly #stragglers = new Map<string | number, number>();
  readonly #whenIdle: (() => void)[] = [];
  #lastId = 0;

  get isBusy(): boolean {
    return [...this.#open.values()].some(({ method }) => method !== LISTEN);
  }

  /** Whether a caller's work is under way. */
  get isWorking(): boolean {
    return [...this.#open.values()].some(({ method }) => !HOUSEKEEPING.test(method));
  }

  /** Clients choose their progress tokens, so two may be equal; the provider then gets one of ours, in `meta`. */
  begin(method: string, meta: RawObject, callbacks: Callbacks, replacesToken: boolean): Pending {
    const id = ++this.#lastId;
    const given = meta.get("progressToken");
    const asGiven: unknown = given && JSON.parse(given);
    const isReplaced = given !== undefined && (replacesToken || this.#withToken(asGiven) !== undefined);
    const isAdded = given === undefined && callbacks.ownMeta === "progress";
    let token = asGiven;
    if (isReplaced) token = crypto.randomUUID();
    if (isAdded) token = OWN_TOKENS_FROM + id;
    if (isReplaced || isAdded) meta.set("progressToken", JSON.stringify(token));
    if (callbacks.ownMeta === "none") meta.delete(VIA);
    const pending: Pending = {
      id,
      method,
      callbacks,
      token,
      callersToken: isReplaced ? given : undefined,
      hasEnded: false,
      whenEnded: new Set(),
    };
    this.#open.set(id, pending);
    return pending;
  }

  end(pending: Pending, mayStillRun: boolean): void {
    this.#open.delete(pending.id);
    pending.hasEnded = true;
    if (mayStillRun && !HOUSEKEEPING.test(pending.method)) {
      this.#forgetOldStragglers();
      this.#stragglers.set(callerOf(pending), performance.now() + STRAGGLER_MS);
    }
    for (const act of pending.whenEnded) act();
    if (this.#whenIdle.length > 0 && !this.isBusy) this.#whenIdle.splice(0).forEach((act) => act());
  }

  async idle(): Promise<void> {
    if (this.isBusy) await new Promise<void>((resolve) => this.#whenIdle.push(resolve));
  }

  /** The request that a message names, by its progress token or as its subscription. */
  namedBy(message: Message): Pending | undefined {
    const { progressToken, _meta: meta } = paramsOf(message);
    if (message.value.method === NOTICE.progress) return this.#withToken(progressToken);
    const task = taskNamedIn(message.value.method, paramsOf(message));
    if (task !== undefined)
      return [...this.#open.values()].find(({ callbacks }) => callbacks.taskId?.() === task);
    const subscription = isRecord(meta) ? this.#open.get(Number(meta[META.subscriptionId])) : undefined;
    return subscription?.method === LISTEN ? subscription : undefined;
  }

  /** For a message that names none: the newest request, if all that may be running are one caller's. */
  onlyPossibleOwner(message: Message): Pending | undefined {
    if (message.value.method === NOTICE.progress) return undefined;
    this.#forgetOldStragglers();
    const working = [...this.#open.values()].filter(({ method }) => !HOUSEKEEPING.test(method));
    const callers = new Set([...working.map(callerOf), ...this.#stragglers.keys()]);
    return callers.size === 1 ? working.at(-1) : undefined;
  }

  #withToken(token: unknown): Pending | undefined {
    if (token === undefined) return undefined;
    return [...this.#open.values()].find((pending) => pending.token === token);
  }

  #forgetOldStragglers(): void {
    for (const [caller, until] of this.#stragglers) {
      if (until < performance.now()) this.#stragglers.delete(caller);
    }
  }
}
