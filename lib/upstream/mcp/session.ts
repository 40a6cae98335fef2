import { setMaxListeners } from "node:events";
import { asAbortSignal, type Signal } from "../../core/base/abort";
import { outlineIn } from "../../core/json/outline";
import { membersAt, objectOf, setMembersAt, type RawJson, type RawObject } from "../../core/json/raw";
import { VIA } from "../../core/mcp/loops";
import {
  isGreeting,
  listChangeFilter,
  LISTEN,
  NOTICE,
  type ProviderCapabilities,
} from "../../core/mcp/protocol";
import type { TraceContext } from "../../core/mcp/trace-context";
import { MessageBudget, type ByteBudget } from "../egress/byte-budget";
import { Fault, faultOf } from "../fault";
import { redactAnswer, redactError, redactLargeResult, redactor } from "../redaction/redact";
import type { Target } from "../target";
import type { Side } from "./dialects";
import { eraOf, type ClientContext, type EraRules } from "./eras";
import type { Answer } from "./exchange";
import { Incoming } from "./incoming";
import { PendingRequests, type Callbacks, type Pending } from "./pending";
import { Recipients } from "./recipients";
import type { SessionEgress } from "./session-egress";
import { SessionHistory } from "./session-history";
import {
  SIDE_REQUEST_MS,
  type Dialect,
  type TransportOwner,
  type Transport,
  type TransportKind,
  requestOf,
} from "./transport";

export interface RequestOptions extends Callbacks, ClientContext {
  /** Aborting it also cancels the request at the provider, in the way of its revision and transport. */
  readonly signal: Signal;
  readonly budget: ByteBudget;
  /** Names a field of the answer that is not redacted, because no client gets it as it is. */
  readonly privateFieldOf?: (answer: Answer) => string | undefined;
  /** Keeps the request under way after its answer, so that the task which it began has its messages and session. */
  readonly follow?: (answer: Answer) => Promise<Answer>;
  /** Leaves out the marks by which loops are found. */
  readonly isUnmarked?: boolean;
  /** The trace is Toolscope's own, and replaces the client's in `_meta` on every transport. */
  readonly isOwnTrace?: boolean;
}

const MAX_NOTICE_BYTES = 2 ** 20;
const RELISTEN_AFTER_MS = 5000;
const ANSWER_MS = 30_000;
/** Of earlier OAuth tokens, which a session may still repeat. */
const MAX_EARLIER_SECRETS = 8;

/** Where requests have no headers of their own, the trace travels in `_meta`. */
function addTrace(meta: RawObject, trace: TraceContext): void {
  for (const [name, value] of Object.entries(trace)) meta.set(name, JSON.stringify(value));
}

/** The field of a result that goes back to the provider as it is. A client gets a request's state only sealed. */
function privateFieldOf(method: string, answer: Answer, { caller }: Callbacks): string | undefined {
  if (method.endsWith("/list")) return "nextCursor";
  const asksForInput = answer.kind === "result" && answer.value.resultType === "input_required";
  return asksForInput && caller !== undefined ? "requestState" : undefined;
}

/** An error is logged and stored, and a careless server quotes the request's cookies in it. */
function withoutCookies(error: unknown, secrets: readonly string[]): unknown {
  if (secrets.length === 0 || !(error instanceof Fault)) return error;
  const { kind, message, facts } = error;
  const rpcError = facts.rpcError && redactError(facts.rpcError, { secrets });
  return new Fault(kind, redactor(secrets)(message), { ...facts, rpcError });
}

/** The conversation with a provider under one credential. */
export class Session {
  /** Absent until `initialize` has been answered. */
  revision: string | undefined;
  /** The revision that its `initialize` asked for. */
  offer: string | undefined;
  instructions: string | null = null;
  capabilities: ProviderCapabilities = {};
  /** The list that it last gave. Some servers fix the tools of a session when it begins. */
  catalogHash: string | undefined;
  /** The Toolscope endpoints behind it, as its last list of tools named them. */
  sources: readonly string[] = [];
  readonly recipients = new Recipients();
  readonly history = new SessionHistory();

  /** Whether the handshake is complete. */
  isEstablished = false;
  /** Settles when it has ended and has let go of its transport. */
  readonly released: Promise<void>;

  #kind: TransportKind;
  #transport: Transport;
  #onReleased = (): void => undefined;
  readonly #pending = new PendingRequests();
  readonly #incoming = new Incoming(this, this.#pending, (json) => this.#sendOneWay(json, ANSWER_MS));
  readonly #abandoned = new AbortController();
  readonly #ended = new AbortController();
  #isListening = false;
  #mayListenAt = 0;

  constructor(
    readonly target: Target,
    readonly side: Side,
    readonly egress: SessionEgress,
    private readonly connect: (kind: TransportKind, owner: TransportOwner) => Transport,
  ) {
    setMaxListeners(0, this.#ended.signal, this.#abandoned.signal);
    this.released = new Promise((resolve) => (this.#onReleased = resolve));
    this.#kind = target.program ? "stdio" : "http";
    this.#transport = this.#connect();
  }

  /** A renewed token carries on in the session that the old one began. */
  useCredentialOf({ privateHeaders, secrets, withheld = secrets, renewed, via }: Target): void {
    const { target } = this;
    target.privateHeaders = privateHeaders;
    target.renewed = renewed;
    target.via = via;
    if (secrets.every((secret) => target.secrets.includes(secret))) return;
    const withEarlier = (newer: readonly string[], earlier = target.secrets): string[] =>
      [...new Set([...newer, ...earlier])].slice(0, newer.length + MAX_EARLIER_SECRETS);
    target.withheld = withEarlier(withheld, target.withheld);
    target.secrets = withEarlier(secrets);
  }

  get era(): EraRules {
    return eraOf(this.revision);
  }

  /** Whether the provider keeps state for it, and so can forget it. */
  get isStateful(): boolean {
    return this.#transport.isStateful;
  }

  /** Whether ending it could lose what a member has done in it. */
  get holdsState(): boolean {
    return this.history.isUsed && this.isStateful;
  }

  /** Whether nothing shows that it began under another list. A process is never replaced for that. */
  hasListed(catalogHash: string | undefined): boolean {
    const own = this.catalogHash;
    return (
      own === catalogHash || own === undefined || catalogHash === undefined || this.target.program !== null
    );
  }

  /** Whether a caller's work is under way. */
  get isWorking(): boolean {
    return this.#pending.isWorking;
  }

  /** Aborted once it is out of use. What was subscribed to on it has then to be asked for again. */
  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  /** Aborted once nothing more may be sent on it, not even an answer. */
  get abandoned(): AbortSignal {
    return this.#abandoned.signal;
  }

  /** For the handshake: begins again on a new transport. */
  use(kind = this.#kind): void {
    if (this.ended.aborted) throw new Fault("transient", "The session was closed.");
    void this.#transport.close(false);
    this.#kind = kind;
    this.#transport = this.#connect();
  }

  establish(): Dialect {
    this.isEstablished = true;
    return { transport: this.#kind, revision: this.revision ?? "" };
  }

  /** A `subscriptions/listen` also ends with the session. */
  async request(method: string, params: RawObject, options: RequestOptions): Promise<Answer> {
    const { budget, trace } = options;
    const { era } = this;
    const { isShared } = this.#transport;
    const signal =
      method === LISTEN ? AbortSignal.any([asAbortSignal(options.signal), this.ended]) : options.signal;
    signal.throwIfAborted();
    const meta = membersAt(params, "_meta");
    if (trace && (isShared || options.isOwnTrace)) addTrace(meta, trace);
    const { via } = this.target;
    if (via !== undefined && !options.isUnmarked) meta.set(VIA, via);
    const pending = this.#pending.begin(method, meta, options, isShared);
    const sent = new Map(params);
    era.adapt(sent, meta, options, this.target);
    setMembersAt(sent, "_meta", meta);
    const json = requestOf(pending.id, method, sent);
    const giveUp = (): void => this.#giveUp(pending);
    signal.addEventListener("abort", giveUp);
    try {
      const answer = await this.#transport.request({
        id: pending.id,
        method,
        json,
        signal,
        budget,
        headers: era.headersOf(method, options),
        receive: (message) => this.#incoming.receive(message, pending),
      });
      const privateField = options.privateFieldOf?.(answer) ?? privateFieldOf(method, answer, options);
      let safe: Answer;
      const outline = answer.kind === "result" && outlineIn(answer);
      if (outline) {
        // This takes several turns, in which the request is no longer under way at the provider.
        signal.removeEventListener("abort", giveUp);
        if (!options.follow && !pending.hasEnded) this.#pending.end(pending, false);
        safe = await redactLargeResult(answer, outline, this.target, privateField);
      } else {
        safe = redactAnswer(answer, this.target, privateField);
      }
      if (safe.kind === "error")
        safe = { kind: "error", error: redactError(safe.error, this.egress.cookies) };
      if (!options.follow) return safe;
      signal.removeEventListener("abort", giveUp);
      return await options.follow(safe).finally(this.#transport.hold?.());
    } catch (error) {
      throw withoutCookies(error, this.egress.cookies.secrets);
    } finally {
      signal.removeEventListener("abort", giveUp);
      if (!pending.hasEnded) this.#pending.end(pending, false);
    }
  }

  notify(method: string, params: RawObject, signal: Signal): Promise<void> {
    const rest = params.size > 0 ? `,"params":${objectOf(params)}` : "";
    return this.#transport.send(`{"jsonrpc":"2.0","method":"${method}"${rest}}`, signal);
  }

  /** Keeps a stream open for what belongs to no request. One that has ended is reopened by a later use. */
  listen({ atOnce = false } = {}): void {
    const isTooSoon = atOnce ? this.#mayListenAt === Infinity : Date.now() < this.#mayListenAt;
    if (this.#isListening || this.ended.aborted || isTooSoon) return;
    // Until then it seems to offer nothing, which would be remembered.
    if (!this.isEstablished) return;
    this.#isListening = true;
    void this.#readNotices()
      .catch((error: unknown) => faultOf(error).kind === "transient")
      .then((mayRepeat) => {
        this.#isListening = false;
        this.#mayListenAt = mayRepeat ? Date.now() + RELISTEN_AFTER_MS : Infinity;
        this.recipients.emit("streamEnded");
      });
  }

  /** Stops listening, and sends nothing more of its own accord. */
  abandon(): void {
    this.#abandoned.abort();
    this.#ended.abort();
    void this.#transport.close(false).then(this.#onReleased);
  }

  /** Also tells the provider, once the requests under way have been answered. */
  async close(): Promise<void> {
    if (this.ended.aborted) return this.released;
    this.#ended.abort();
    await this.#pending.idle();
    await this.#transport.close(true);
    this.#onReleased();
  }

  #connect(): Transport {
    const transport = this.connect(this.#kind, {
      target: this.target,
      revision: () => this.revision,
      useCredentialOf: (renewed) => this.useCredentialOf(renewed),
      receive: (message) => this.#incoming.receive(message, undefined),
      onLost: () => {
        // During the handshake, the negotiation decides what comes next.
        if (this.isEstablished && transport === this.#transport) this.abandon();
      },
    });
    return transport;
  }

  /** Returns whether there is a point in listening again. */
  async #readNotices(): Promise<boolean> {
    const filter = listChangeFilter(this.capabilities);
    const announcesChanges = Object.keys(filter).length > 0;
    if (this.era.listensByRequest) {
      if (!announcesChanges) return false;
      const params = new Map([["notifications", JSON.stringify(filter)]]);
      const answer = await this.request(LISTEN, params, {
        signal: this.ended,
        budget: new MessageBudget(MAX_NOTICE_BYTES),
        onNotification: (message) => this.#incoming.hearAboutSession(message),
      });
      return answer.kind === "result";
    }
    const { resources, logging } = this.capabilities;
    const mayAsk = this.target.relayed.length > 0;
    const mayWrite = announcesChanges || mayAsk || resources?.subscribe === true || logging !== undefined;
    if (!mayWrite || !this.isStateful || !this.#transport.listen) return false;
    await this.#transport.listen(this.ended);
    return true;
  }

  #giveUp(pending: Pending): void {
    const { id, method } = pending;
    const closingCancels = this.era.cancelsByClosing && !this.#transport.isShared;
    if (!closingCancels && !isGreeting(method)) {
      this.#sendOneWay(
        `{"jsonrpc":"2.0","method":"${NOTICE.cancelled}","params":{"requestId":${id}}}`,
        SIDE_REQUEST_MS,
      ).catch(() => undefined);
    }
    this.#pending.end(pending, true);
  }

  /** An answer or a cancellation may come long after its call began, when the token has expired. */
  async #sendOneWay(json: RawJson, milliseconds: number): Promise<void> {
    const send = async (): Promise<void> => {
      if (!this.abandoned.aborted) await this.#transport.send(json, AbortSignal.timeout(milliseconds));
    };
    const { renewed } = this.target;
    try {
      await send();
    } catch (error) {
      if (!renewed || faultOf(error).facts.status !== 401) throw error;
      this.useCredentialOf(await renewed().catch(() => Promise.reject(faultOf(error))));
      await send();
    }
  }
}
