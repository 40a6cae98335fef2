import { LRUCache } from "lru-cache";
import { andThen, type Awaitable } from "../../core/base/awaitable";
import type { Clock } from "../../core/base/clock";
import type { Settings } from "../../core/schemas/settings";
import type { Egress } from "../egress/egress";
import { Fault, faultOf, withTimeLimit } from "../fault";
import { Processes } from "../stdio/processes";
import type { Sandbox } from "../stdio/sandbox/sandbox";
import { Stdio } from "../stdio/stdio";
import { addressOf, type Target } from "../target";
import { Dialects, type Side } from "./dialects";
import { greetLegacy } from "./handshake";
import { HttpSse } from "./http-sse";
import { negotiateRevision } from "./negotiation";
import { Session } from "./session";
import { SessionEgress } from "./session-egress";
import { StreamableHttp } from "./streamable-http";
import type { Dialect, TransportOwner, Transport, TransportKind } from "./transport";

/** What gives way when a shared pool is full: the first item of whoever holds the most. */
function firstOfLargestHolder<Item>(
  items: Iterable<Item>,
  holderOf: (item: Item) => string,
): Item | undefined {
  const holdings = new Map<string, { first: Item; count: number }>();
  for (const item of items) {
    const holder = holderOf(item);
    const holding = holdings.get(holder) ?? { first: item, count: 0 };
    holding.count += 1;
    holdings.set(holder, holding);
  }
  return [...holdings.values()].sort((one, other) => other.count - one.count)[0]?.first;
}

const IDLE_MS = 30 * 60_000;

interface Pooled {
  readonly session: Session;
  readonly ready: Promise<unknown>;
}

function keyOf(sessionKey: string, side: Side): string {
  return side === "newest" ? sessionKey : `${sessionKey} ${side}`;
}

function handOut(
  { session, ready }: Pooled,
  target: Target,
  catalogHash: string | undefined,
): Awaitable<Session> {
  session.catalogHash ??= catalogHash;
  session.useCredentialOf(target);
  return andThen(session.isEstablished ? undefined : ready, () => {
    session.listen();
    return session;
  });
}

/** The sessions that this process holds with providers, one for each session key and side. */
export class SessionPool {
  readonly processes: Processes;
  readonly dialects: Dialects;
  /** Also those outside the pool, which a retirement must reach too. */
  readonly #live = new Set<Session>();
  readonly #sessions: LRUCache<string, Pooled>;
  #pushedOut: Session | undefined;

  constructor(
    private readonly egress: Egress,
    private readonly settings: Settings,
    private readonly clock: Clock,
    sandbox?: Sandbox,
  ) {
    this.dialects = new Dialects(clock);
    this.processes = new Processes(
      settings.limits.processes,
      clock,
      settings.limits.tenantProcesses,
      sandbox,
    );
    this.#sessions = new LRUCache<string, Pooled>({
      max: settings.limits.upstreamSessions,
      ttl: IDLE_MS,
      ttlResolution: 1000,
      updateAgeOnGet: true,
      dispose: ({ session }, _key, reason) => {
        // A deleted one was forgotten by the provider, or its credential may no longer be sent.
        if (reason === "delete" && session !== this.#pushedOut) session.abandon();
        else void session.close();
      },
    });
  }

  dialectOf(providerId: string): Dialect | undefined {
    const known = this.dialects.of(providerId);
    return known && { transport: known.transport, revision: known.revision };
  }

  /** A new session, outside the pool until it is offered. */
  async open(target: Target, side: Side, signal: AbortSignal): Promise<Session> {
    const session = this.#create(target, side);
    await this.#greet(session, signal);
    return session;
  }

  /** Keeps a new session, unless the one in the pool holds a member's state or has seen the same list. */
  offer(session: Session): void {
    if (session.ended.aborted) return;
    const current = this.#current(session.target, session.side)?.session;
    current?.useCredentialOf(session.target);
    const isAlike = current?.catalogHash === session.catalogHash;
    if (current && current !== session && (current.holdsState || isAlike)) {
      current.history.judgedAt = session.history.judgedAt;
      current.listen();
      void session.close();
      return;
    }
    if (current !== session) this.#keep({ session, ready: Promise.resolve() });
    session.listen();
  }

  /** Closes a session that will not be offered, unless it is the pool's own. */
  release(session: Session): void {
    if (this.peek(session.target, session.side) !== session) void session.close();
  }

  peek({ sessionKey }: Target, side: Side): Session | undefined {
    const session = this.#sessions.peek(keyOf(sessionKey, side))?.session;
    return session?.ended.aborted ? undefined : session;
  }

  /** The target's session. One that began under another list than `catalogHash` is replaced if nothing is lost by that. */
  take(target: Target, side: Side, catalogHash: string | undefined): Awaitable<Session> {
    const pooled = this.#current(target, side);
    const fits = pooled && (pooled.session.hasListed(catalogHash) || pooled.session.holdsState);
    return fits ? handOut(pooled, target, catalogHash) : this.#takeNew(target, side, catalogHash);
  }

  async #takeNew(target: Target, side: Side, catalogHash: string | undefined): Promise<Session> {
    const session = this.#create(target, side);
    const { limits, discovery } = this.settings;
    const seconds = target.program ? limits.processStart : discovery.timeout;
    // Callers share this handshake, so none of them can cancel it.
    const ready = withTimeLimit(seconds, undefined, (signal) => this.#greet(session, signal)).catch(
      (error: unknown) => {
        const isTooSlow = target.program && faultOf(error).facts.hasTimedOut;
        throw isTooSlow ? new Fault("transient", `The process did not start within ${seconds} s.`) : error;
      },
    );
    const pooled = { session, ready };
    this.#keep(pooled);
    return handOut(pooled, target, catalogHash);
  }

  /** The handshake of the target's process, if that is still starting. */
  starting(target: Target): Promise<unknown> | undefined {
    const pooled = target.program ? this.#current(target, "newest") : undefined;
    return pooled?.session.isEstablished === false ? pooled.ready : undefined;
  }

  forget(session: Session): void {
    const key = keyOf(session.target.sessionKey, session.side);
    if (this.#sessions.peek(key)?.session === session) this.#sessions.delete(key);
    else session.abandon();
  }

  drop(sessionKey: string): void {
    this.#sessions.delete(keyOf(sessionKey, "newest"));
    this.#sessions.delete(keyOf(sessionKey, "legacy"));
  }

  retire(isRetired: (id: string) => boolean): void {
    for (const session of this.live()) {
      if (session.target.dependsOn.some(isRetired)) this.forget(session);
    }
    this.dialects.forget(isRetired);
  }

  forgetDialects(): void {
    this.dialects.forget(() => true);
  }

  /** Also those outside the pool. */
  live(): Session[] {
    return [...this.#live];
  }

  all(): Session[] {
    return [...this.#sessions.values()].map(({ session }) => session);
  }

  closeIdle(): void {
    this.#sessions.purgeStale();
  }

  async close(): Promise<void> {
    await Promise.all(this.live().map((session) => session.close()));
  }

  #current({ sessionKey }: Target, side: Side): Pooled | undefined {
    const pooled = this.#sessions.get(keyOf(sessionKey, side));
    return pooled?.session.ended.aborted ? undefined : pooled;
  }

  #keep(pooled: Pooled): void {
    const { sessionKey, program } = pooled.session.target;
    const key = keyOf(sessionKey, pooled.session.side);
    if (!this.#sessions.has(key)) this.#makeRoom();
    // A process has an idle time of its own.
    this.#sessions.set(key, pooled, { ttl: program ? 0 : IDLE_MS });
  }

  /** Ends the least recently used session of the tenant with the most, so that none can push out another's. */
  #makeRoom(): void {
    if (this.#sessions.size < this.#sessions.max || this.#sessions.purgeStale()) return;
    const oldest = firstOfLargestHolder(this.all().reverse(), ({ target }) => target.tenant);
    if (!oldest) return;
    this.#pushedOut = oldest;
    this.#sessions.delete(keyOf(oldest.target.sessionKey, oldest.side));
    this.#pushedOut = undefined;
  }

  #create(target: Target, side: Side): Session {
    const egress = new SessionEgress(this.egress.with(target.access));
    const session = new Session(this.egress.programs.equip(target), side, egress, (kind, owner) =>
      this.#connect(egress, kind, owner),
    );
    this.#live.add(session);
    void session.released.then(() => {
      this.#live.delete(session);
      this.forget(session);
      // What it alone offered is gone with it.
      if (session.history.hasOwnLists) target.onListChanged({ isOfSession: false, isEffectOfCall: false });
    });
    return session;
  }

  #connect(egress: SessionEgress, kind: TransportKind, owner: TransportOwner): Transport {
    const { limits, discovery } = this.settings;
    const { program } = owner.target;
    const maxMessageBytes = Math.max(limits.resultBytes, discovery.maxListingBytes);
    if (program) {
      return new Stdio(this.processes, program, owner, { idleSeconds: limits.processIdle, maxMessageBytes });
    }
    const address = new URL(addressOf(owner.target));
    return kind === "sse"
      ? new HttpSse(egress, address, owner, maxMessageBytes)
      : new StreamableHttp(egress, address, owner);
  }

  async #greet(session: Session, signal: AbortSignal): Promise<void> {
    const { target } = session;
    const abandon = (): void => session.abandon();
    signal.addEventListener("abort", abandon);
    try {
      if (session.side === "legacy") {
        await greetLegacy(session, signal);
        session.establish();
        this.dialects.noteLegacySide(target, session.isStateful);
        // A call may have started this second process, or a discovery may have given up on it.
        if (target.program) target.onListChanged({ isOfSession: false, isEffectOfCall: false });
      } else {
        await negotiateRevision(session, this.dialects.of(target.providerId), signal);
        this.dialects.note(target.providerId, { ...session.establish(), offer: session.offer });
      }
      session.history.judgedAt = this.clock.now();
    } catch (error) {
      abandon();
      throw error;
    } finally {
      signal.removeEventListener("abort", abandon);
    }
  }
}
