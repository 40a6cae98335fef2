import type { Awaitable } from "../../core/base/awaitable";
import type { RawJson } from "../../core/json/raw";
import type { Era } from "../../core/mcp/protocol";
import type { Settings } from "../../core/schemas/settings";
import { Fault, faultOf, withTimeLimit } from "../fault";
import type { Target } from "../target";
import type { Side } from "./dialects";
import { isSameRefusal, signIn } from "./forgotten";
import type { Session } from "./session";
import { faultOfSession, toolsOfSession } from "./session-check";
import type { SessionPool } from "./session-pool";

/** What a request needs of its session. */
export interface Need {
  readonly era: Era;
  /** Only that era can serve it. Otherwise it is just the client's own. */
  readonly isBound: boolean;
  /** The tools' part of the hash of the list in which the caller found it. */
  readonly catalogHash?: string | undefined;
  /** The name of the tool that it calls. */
  readonly tool?: RawJson | undefined;
}

interface Offered {
  readonly catalogHash: string;
  readonly tools: Promise<Set<unknown> | undefined>;
}

/** A request that got no session has not been sent. */
function withoutSession(error: unknown): never {
  const { kind, message, facts } = faultOf(error);
  throw new Fault(kind, message, { ...facts, neverLeft: true });
}

/** Gives each request its session, and replaces one only when it can no longer serve. */
export class SessionKeeper {
  /** Checks under way, which all the requests that find out together share. */
  readonly #checks = new WeakMap<Session, Promise<boolean>>();
  /** How each session answered a list, while that is under way or has ended the session. */
  readonly #probes = new WeakMap<Session, Promise<Fault | undefined>>();
  /** What sessions that began under an earlier list were found to offer. */
  readonly #offered = new WeakMap<Session, Offered>();

  constructor(
    private readonly pool: SessionPool,
    private readonly settings: Settings,
  ) {}

  /** `work` runs once more, in a new session, only if the provider has shown that it was not run. */
  async run<Result>(
    target: Target,
    need: Need,
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    let session = await this.#take(target, need);
    const isInDoubt = session.history.isSuspect || !session.hasListed(need.catalogHash);
    if (isInDoubt && !(await this.#canServe(session, need))) session = await this.#take(target, need);
    const { heard } = session.history;
    const { authorization } = session.target.privateHeaders;
    try {
      return await work(session);
    } catch (error) {
      const wasHeard = session.history.heard > heard;
      if (!(await this.#wasTurnedAway(session, faultOf(error), wasHeard, authorization))) throw error;
      return work(await this.#take(target, need));
    }
  }

  #take(target: Target, need: Need): Awaitable<Session> {
    const wantsLegacy = need.era === "legacy" && this.#mayUseLegacySide(target, need);
    const taking = wantsLegacy ? this.#takeLegacy(target, need) : this.#takeSide(target, "newest", need);
    return taking instanceof Promise ? taking.catch(withoutSession) : taking;
  }

  #takeSide(target: Target, side: Side, { catalogHash }: Need): Awaitable<Session> {
    return this.pool.take(target, side, catalogHash);
  }

  /** A stateless side could neither ask a client anything nor tell it of changes, which the modern one can. */
  #mayUseLegacySide(target: Target, { isBound }: Need): boolean {
    const legacySide = this.pool.dialects.legacySideOf(target);
    return legacySide !== "absent" && (legacySide !== "stateless" || isBound);
  }

  async #takeLegacy(target: Target, need: Need): Promise<Session> {
    const { dialects } = this.pool;
    const hasWorked = dialects.legacySideOf(target) !== undefined;
    if (!hasWorked) {
      const newest = await this.#takeSide(target, "newest", need);
      if (!this.#mayUseLegacySide(target, need)) return newest;
    }
    try {
      const session = await this.#takeSide(target, "legacy", need);
      if (this.#mayUseLegacySide(target, need)) return session;
    } catch (error) {
      if (!dialects.noteLegacyFault(target, faultOf(error), hasWorked)) throw error;
    }
    return this.#takeSide(target, "newest", need);
  }

  async #canServe(session: Session, { catalogHash, tool }: Need): Promise<boolean> {
    const check = (): Promise<boolean> => this.#replace(session, true);
    if (session.history.isSuspect && (await this.#shared(session, check))) return false;
    if (catalogHash === undefined || session.hasListed(catalogHash)) return true;
    if (session.history.hasOwnLists) {
      // What is stored came from another session, on another replica or after an evict.
      session.target.onListChanged({ isOfSession: true, isEffectOfCall: false });
      return true;
    }
    if (tool === undefined) return true;

    // Some servers fix the tools of a session when it begins, so a newer tool needs a newer session.
    let offered = this.#offered.get(session);
    if (offered?.catalogHash !== catalogHash) {
      offered = { catalogHash, tools: toolsOfSession(session, this.settings.discovery) };
      this.#offered.set(session, offered);
    }
    if ((await offered.tools)?.has(JSON.parse(tool)) !== false) return true;
    void session.close();
    return false;
  }

  /** Also ends the session if it is gone, or has it checked before its next use. */
  async #wasTurnedAway(
    session: Session,
    fault: Fault,
    wasHeard: boolean,
    authorization: string | undefined,
  ): Promise<boolean> {
    const sign = signIn(fault, session.isStateful, wasHeard);
    if (sign === "refused") return this.#replaceIfRefused(session, fault, authorization);
    if (sign === "unclear" && session.isStateful) session.history.isSuspect = !session.target.program;
    else if (sign) this.pool.forget(session);
    // A balancer's cookie may lead to a server that is gone.
    else if (!session.isStateful && (fault.facts.status ?? 0) >= 500) session.egress.cookies.clear();
    return sign === "forgotten";
  }

  /** Returns whether `refusal` is the provider's answer to any request in the session, which it has then replaced. */
  async #replaceIfRefused(
    session: Session,
    refusal: Fault,
    authorization: string | undefined,
  ): Promise<boolean> {
    // Another call may renew the token meanwhile. A new session would then work, and the old one be ended for nothing.
    const isOfOldToken = (): boolean =>
      refusal.facts.status === 401 && session.target.privateHeaders.authorization !== authorization;
    if (isOfOldToken()) return false;
    const probe = this.#probes.get(session) ?? faultOfSession(session, this.settings.discovery);
    this.#probes.set(session, probe);
    const fault = await probe;
    const isAtTheDoor = fault !== undefined && isSameRefusal(refusal, fault);
    const mayBeGone = isAtTheDoor && !isOfOldToken();
    if (mayBeGone && (await this.#shared(session, () => this.#replace(session, false)))) return true;
    this.#probes.delete(session);
    session.history.isSuspect = fault !== undefined && !isAtTheDoor && !session.target.program;
    return false;
  }

  #shared(session: Session, check: () => Promise<boolean>): Promise<boolean> {
    let checking = this.#checks.get(session);
    if (!checking) {
      checking = check().finally(() => this.#checks.delete(session));
      this.#checks.set(session, checking);
    }
    return checking;
  }

  /** A session is given up only once a new one works: otherwise the fault is the provider's, or the credential's. */
  async #replace(session: Session, isUnclear: boolean): Promise<boolean> {
    if (session.ended.aborted) return true;
    const { discovery } = this.settings;
    const isWell = async (): Promise<boolean> => {
      session.history.isSuspect = (await faultOfSession(session, discovery)) !== undefined;
      return !session.history.isSuspect;
    };
    if (isUnclear && (await isWell())) return false;
    if (session.target.program || session.abandoned.aborted) {
      this.pool.forget(session);
      return true;
    }

    const fresh = await withTimeLimit(discovery.timeout, undefined, (signal) =>
      this.pool.open(session.target, session.side, signal),
    ).catch(() => undefined);
    if (!fresh) return false;
    // An outage may have ended just now, and left the session as it was.
    const isGone = !isUnclear || !(await isWell());
    if (isGone) this.pool.forget(session);
    this.pool.offer(fresh);
    return isGone;
  }
}
