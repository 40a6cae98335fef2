import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { Clock } from "../../core/base/clock";
import { toolsPartOf } from "../../core/catalog/catalog";
import type { RawJson, RawObject } from "../../core/json/raw";
import { NOTICE, type Era } from "../../core/mcp/protocol";
import type { Settings } from "../../core/schemas/settings";
import type { Egress } from "../egress/egress";
import { failedOf, type Failed } from "../failed";
import { Fault, faultOf, withTimeLimit } from "../fault";
import { challengeIn } from "../oauth/challenge";
import { redactError } from "../redaction/redact";
import { STILL_STARTING } from "../stdio/processes";
import type { Sandbox } from "../stdio/sandbox/sandbox";
import type { Target } from "../target";
import { eraBoundTo, SUBSCRIBE } from "./both-eras";
import { CallClock } from "./call-clock";
import type { Answer } from "./exchange";
import { mayBeAboutSession } from "./forgotten";
import { Lister, type Listed, type Occasion } from "./lister";
import { relay, type RelayedRequest } from "./relayed-request";
import { SessionKeeper, type Need } from "./session-keeper";
import { SessionPool } from "./session-pool";
import { Subscriptions } from "./subscriptions";
import { toolResultOf, type ToolResult } from "./tool-result";
import { SIDE_REQUEST_MS } from "./transport";

export type { Listed };
export type Outcome = Listed | Failed;

export type CallOutcome =
  | ({ readonly kind: "result" } & ToolResult)
  | { readonly kind: "error"; readonly json: RawJson }
  | Failed;

/** The list in which the caller found what it asks for. */
export interface FoundIn {
  readonly catalogHash: string;
  readonly eraBound: readonly string[];
}

const GOODBYE_MS = 1000;

/** A provider that speaks both eras is spoken to in the client's, unless only the other can serve the request. */
function needOf(method: string, params: RawObject, clientEra: Era, foundIn: FoundIn | undefined): Need {
  const bound = foundIn && eraBoundTo(foundIn.eraBound, method, params);
  return {
    era: bound ?? clientEra,
    isBound: bound !== undefined,
    catalogHash: foundIn && toolsPartOf(foundIn.catalogHash),
    tool: method === "tools/call" ? params.get("name") : undefined,
  };
}

/** Some servers say in an ordinary error that they have forgotten the session, so the keeper has to see it. */
function unlessAboutSession(answer: Answer): Answer {
  if (answer.kind === "result" || !mayBeAboutSession(answer.error)) return answer;
  throw new Fault("transient", answer.error.message, { rpcError: answer.error, isAnswer: true });
}

/** Speaks MCP to providers. It is handed credentials, and knows nothing of members or overlays. */
export class Upstream {
  readonly sessions: SessionPool;
  readonly subscriptions = new Subscriptions();
  readonly #keeper: SessionKeeper;
  readonly #lister: Lister;
  readonly #stopping = new AbortController();

  constructor(
    private readonly egress: Egress,
    private readonly settings: Settings,
    private readonly clock: Clock,
    sandbox: Sandbox,
  ) {
    this.sessions = new SessionPool(egress, settings, clock, sandbox);
    this.#keeper = new SessionKeeper(this.sessions, settings);
    this.#lister = new Lister(this.sessions, this.#keeper, settings, clock);
    setMaxListeners(0, this.#stopping.signal);
  }

  async list(target: Target, { seconds, inSession, era }: Occasion & { seconds: number }): Promise<Outcome> {
    const deadline = performance.now() + seconds * 1000;
    try {
      return await withTimeLimit(seconds, this.#stopping.signal, (signal) =>
        this.#lister.list({ target, inSession, era, deadline, signal }),
      );
    } catch (error) {
      const starting = this.sessions.starting(target)?.then(
        () => undefined,
        (cause: unknown) => failedOf(faultOf(cause), target.secrets, this.clock),
      );
      if (starting) return { kind: "transient", message: STILL_STARTING, starting };
      return failedOf(faultOf(error), target.secrets, this.clock);
    }
  }

  call(target: Target, call: RelayedRequest, foundIn: FoundIn | undefined): Promise<CallOutcome> {
    const { limits } = this.settings;
    const clock = new CallClock(limits);
    const need = needOf(call.method, call.params, call.peer?.era ?? "modern", foundIn);
    const answer = clock.run(call.signal, (signal) =>
      this.#keeper.run(target, need, async (session) => {
        session.history.noteCall();
        // A change of tools that this call causes is announced there.
        const { streamOpening } = session.egress;
        if (streamOpening && session.capabilities.tools?.listChanged) await streamOpening;
        const bounds = { signal, clock, resultBytes: limits.resultBytes };
        return unlessAboutSession(await relay(session, call, bounds));
      }),
    );
    return this.#outcomeOf(target, answer);
  }

  /** Tells the provider of a wish that was added to `subscriptions`, unless it knows. */
  subscribe(target: Target, uri: string, era: Era, foundIn: FoundIn | undefined): Promise<CallOutcome> {
    const need = { ...needOf(SUBSCRIBE, new Map(), era, foundIn), catalogHash: undefined };
    const answer = withTimeLimit(this.settings.discovery.timeout, this.#stopping.signal, (signal) =>
      this.#keeper.run(target, need, async (session) => {
        session.history.isUsed = true;
        return unlessAboutSession(await this.subscriptions.establish(session, uri, signal));
      }),
    );
    return this.#outcomeOf(target, answer);
  }

  /** Tells the legacy providers that this client uses. Modern ones ask each time. */
  rootsChanged(clientId: string): void {
    for (const session of this.sessions.all()) {
      if (!session.recipients.outdateRootsOf(clientId) || !session.target.relayed.includes("roots")) continue;
      session
        .notify(NOTICE.rootsChanged, new Map(), AbortSignal.timeout(SIDE_REQUEST_MS))
        .catch(() => undefined);
    }
  }

  async close(): Promise<void> {
    this.#stopping.abort();
    const stopped = this.sessions.processes.close();
    await Promise.race([this.sessions.close(), delay(GOODBYE_MS, undefined, { ref: false })]);
    await stopped;
    await this.egress.close();
  }

  async #outcomeOf(target: Target, answering: Promise<Answer>): Promise<CallOutcome> {
    let answer: Answer;
    try {
      answer = await answering;
    } catch (error) {
      const fault = faultOf(error);
      const { status, isAnswer, rpcError } = fault.facts;
      const wantsScope = challengeIn(fault.facts.authenticate)?.isInsufficientScope;
      if (status === 401 || wantsScope || !isAnswer || !rpcError) {
        // A 403 on a call forbids that call, and says nothing of the credential.
        const cause = status === 403 ? new Fault("permanent", fault.message, fault.facts) : fault;
        return failedOf(cause, target.secrets, this.clock);
      }
      answer = { kind: "error", error: redactError(rpcError, target) };
    }
    if (answer.kind === "error") return { kind: "error", json: answer.error.json };
    return toolResultOf(answer);
  }
}
