import { setTimeout as delay } from "node:timers/promises";
import { andThen, type Awaitable } from "../../core/base/awaitable";
import { isPerThread } from "../../core/schemas/provider";
import type { Credential } from "../../providers/credentials";
import type { Provider, TenantSetup } from "../../providers/tenant-setup";
import { topics } from "../../store/changes";
import type { Services } from "../../store/services";
import type { Failed } from "../../upstream/failed";
import type { Outcome } from "../../upstream/mcp/client";
import { Leases, type StoredElsewhere } from "./leases";
import { ListNotices } from "./list-notices";
import { OutcomeWriter } from "./outcome-writer";
import { OverlayUsage } from "./overlay-usage";
import type { ProviderClient } from "./provider-client";
import { lacksLegacySide, planTurn, secondsOfTurn } from "./rules";
import { keyText, openCredentialOf, overlayThreadOf, type Scope, type ScopedProvider } from "./scope";
import { readScopeState, type ScopeState } from "./scope-state";
import { hasComeThrough, upstreamSessionKeyOf } from "./target";

interface Ended {
  /** Absent where it was outdated, and stored nothing. */
  readonly kind?: Outcome["kind"];
  readonly storedFor: readonly string[];
}

/** A discovery under way, which every turn with the same key shares. */
interface SharedDiscovery {
  readonly ownerId: string;
  readonly threads: Set<string>;
  readonly startedAtTick: number;
  readonly startedAt: number;
  readonly ended: Promise<Ended>;
  /** Settles when it has ended, or a second after it began. */
  readonly briefly: Promise<unknown>;
}

interface DiscoveryOptions {
  readonly inSession: boolean;
  /** Whether another replica's discovery of the same key will do. */
  readonly mayShare: boolean;
}

const RETRY_WAIT_MS = 1000;
const MAX_REPLANS = 3;
const NOTHING_STORED: Ended = { storedFor: [] };

/** `deadline` is on the scale of `performance.now()`. */
function untilAtMost(work: Promise<unknown>, deadline: number): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, Math.max(0, deadline - performance.now()));
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

function hasSiblings({ key, provider }: ScopedProvider): boolean {
  return key.memberId !== null && !isPerThread(provider.definition);
}

function withAdvice({ provider }: ScopedProvider, outcome: Outcome): Outcome {
  const wantsOAuth = outcome.kind === "rejected" && outcome.challenge?.resourceMetadata !== undefined;
  if (!wantsOAuth || provider.definition.auth.type !== "none") return outcome;
  return { ...outcome, message: `It asks for OAuth: an admin sets its auth to oauth. ${outcome.message}` };
}

/** Decides when each provider is asked for its lists, and stores what comes of it. */
export class Discovery {
  readonly usage: OverlayUsage;
  readonly #writer: OutcomeWriter;
  readonly #leases: Leases;
  readonly #notices: ListNotices;
  readonly #underWay = new Map<string, SharedDiscovery>();
  readonly #running = new Set<Promise<unknown>>();
  #isStopping = false;

  constructor(
    private readonly services: Services,
    private readonly client: ProviderClient,
    random: () => number,
  ) {
    this.usage = new OverlayUsage(services);
    this.#writer = new OutcomeWriter(services, this.usage, random);
    this.#leases = new Leases(services);
    this.#notices = new ListNotices({
      markDue: (scoped, isOfSession) =>
        this.inBackground(() => this.#writer.markDue(scoped, isOfSession), undefined),
      listAgain: (scoped) => this.inBackground(() => this.#listAgain(scoped), undefined),
    });
    client.on("listOutdated", (scoped, change) => this.#notices.receive(scoped, change));
  }

  /** Discovers what is due among the chosen providers, and returns the state that results. */
  turn(scope: Scope, choose: (setup: TenantSetup) => readonly Provider[]): Awaitable<ScopeState> {
    const endsAt = performance.now() + secondsOfTurn(this.services.settings.discovery).waiting * 1000;
    return andThen(readScopeState(this.services, scope), (state) => {
      const providers = choose(state.setup);
      // In a loop, the discoveries that this turn would wait for are waiting for its answer.
      if (providers.some((provider) => hasComeThrough(scope, provider))) return state;

      // A client that has just enabled a tool expects to find it.
      const awaited = this.#notices.awaited(scope, providers);
      if (!awaited) return this.#discoverDue(state, providers, endsAt);
      return untilAtMost(awaited, endsAt)
        .then(() => readScopeState(this.services, scope))
        .then((later) => this.#discoverDue(later, choose(later.setup), endsAt));
    });
  }

  #discoverDue(state: ScopeState, providers: readonly Provider[], endsAt: number): Awaitable<ScopeState> {
    const { clock, settings } = this.services;
    const due: Provider[] = [];
    for (const provider of providers) {
      const scoped = state.scopedProviderOf(provider);
      if (scoped.overlay) this.usage.note(scoped.key.ownerId, scoped.overlay.thread);
      const isDue = planTurn(scoped, clock.now(), settings.discovery) !== "ask-nobody";
      if (isDue) due.push(provider);
    }
    if (due.length === 0) return state;
    return this.#discoverAll(state, due, endsAt).then((later) =>
      this.#withLegacySides(later, providers, endsAt),
    );
  }

  /** Discovers once for scopes that share a discovery key, however fresh their lists are. Returns whether a list came. */
  async discoverNow(scopedProviders: readonly ScopedProvider[]): Promise<boolean> {
    const [first] = scopedProviders;
    const credential = first && openCredentialOf(first);
    if (!first || !credential) return false;
    const shared = this.#start(first, credential, { inSession: false, mayShare: false });
    for (const scoped of scopedProviders) shared.threads.add(overlayThreadOf(scoped));
    return (await shared.ended).kind === "listed";
  }

  /** Settles with the discovery that a turn would share, if there is one. */
  underWayFor(scoped: ScopedProvider): Promise<unknown> | undefined {
    return this.#joinable(scoped)?.ended;
  }

  recordRejection(scoped: ScopedProvider, failed: Failed): Promise<void> {
    this.#logOutcome(scoped, failed, "failure outside discovery");
    return this.inBackground(() => this.#writer.reject(scoped, failed), undefined);
  }

  /** Keeps a discovery under way from bringing an ended thread back. */
  forgetThread(memberId: string, thread: string): void {
    for (const shared of this.#underWay.values()) {
      if (shared.ownerId === memberId) shared.threads.delete(thread);
    }
  }

  /** Runs work that outlives its caller. It never rejects, and shutdown waits for it. */
  inBackground<Result>(work: () => Promise<Result>, otherwise: Result): Promise<Result> {
    if (this.#isStopping) return Promise.resolve(otherwise);
    const running = work()
      .catch((error: unknown) => {
        this.services.log.error({ err: error }, "discovery could not use the store");
        return otherwise;
      })
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
    return running;
  }

  async settled(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
  }

  get isStopping(): boolean {
    return this.#isStopping;
  }

  /** From now on nothing begins, and what shutdown cuts short is not stored as the provider's failure. */
  stop(): void {
    this.#isStopping = true;
    this.#leases.stop();
  }

  /** What is not stored in time goes on without the turn. */
  async #discoverAll(state: ScopeState, due: readonly Provider[], endsAt: number): Promise<ScopeState> {
    const steps = due.map(({ slug }) => this.#discoverIfDue(state, slug, MAX_REPLANS));
    await untilAtMost(Promise.all(steps), endsAt);
    return readScopeState(this.services, state.scope);
  }

  /** A legacy client may have shared a modern one's discovery, or copied its list. */
  async #withLegacySides(state: ScopeState, asked: readonly Provider[], endsAt: number): Promise<ScopeState> {
    const lacking = asked.filter(({ slug }) => {
      const provider = state.setup.providers.get(slug);
      return provider && lacksLegacySide(state.scopedProviderOf(provider));
    });
    if (lacking.length === 0 || endsAt - performance.now() < RETRY_WAIT_MS) return state;
    return this.#discoverAll(state, lacking, endsAt);
  }

  async #discoverIfDue(state: ScopeState, slug: string, replans: number): Promise<void> {
    const { clock, settings, store } = this.services;
    const provider = state.setup.providers.get(slug);
    const scoped = provider && state.scopedProviderOf(provider);
    const plan = scoped ? planTurn(scoped, clock.now(), settings.discovery) : "ask-nobody";
    if (!scoped || plan === "ask-nobody") return;

    const mayCopy = state.hasOtherThreads && hasSiblings(scoped) && !scoped.overlay && !scoped.failure;
    const freshSince = new Date(clock.now() - settings.discovery.ttl * 1000);
    if (mayCopy && (await this.#writer.copySibling(scoped, freshSince))) return;

    // The discovery that this turn would have shared has ended since the state was read.
    if (replans > 0 && store.changes.changedSince(state.readAt, [topics.discovered(keyText(scoped))])) {
      return this.#discoverIfDue(await readScopeState(this.services, state.scope), slug, replans - 1);
    }

    const credential = openCredentialOf(scoped);
    if (!credential) return;
    const inSession = Boolean(scoped.overlay?.dueAt) && !scoped.failure;
    const shared = this.#joinable(scoped) ?? this.#start(scoped, credential, { inSession, mayShare: true });
    const thread = overlayThreadOf(scoped);
    shared.threads.add(thread);
    if (plan === "retry-briefly") await shared.briefly;
    if (plan !== "ask-and-wait") return;

    const { kind, storedFor } = await shared.ended;
    const joinedTooLate = kind === "listed" && !storedFor.includes(thread) && shared.threads.has(thread);
    if (joinedTooLate) await this.#writer.copySibling(scoped, new Date(shared.startedAt - 1));
  }

  /** `heard` is as it stood when the session began. */
  async #listAgain(heard: ScopedProvider): Promise<void> {
    const state = await readScopeState(this.services, heard.scope);
    const provider = state.setup.providers.get(heard.provider.slug);
    const scoped = provider && state.scopedProviderOf(provider);
    const { id } = heard.scope.member;
    if (!scoped || upstreamSessionKeyOf(scoped, id) !== upstreamSessionKeyOf(heard, id)) return;
    const credential = openCredentialOf(scoped);
    if (credential) await this.#start(scoped, credential, { inSession: true, mayShare: false }).ended;
  }

  #logOutcome({ scope, provider, key }: ScopedProvider, outcome: Outcome, event: string): void {
    const about = { tenant: scope.tenant.slug, provider: provider.slug, memberId: key.memberId };
    const cause = outcome.kind === "listed" ? undefined : outcome.message;
    this.services.log.info({ ...about, outcome: outcome.kind, cause }, event);
  }

  #joinable(scoped: ScopedProvider): SharedDiscovery | undefined {
    const shared = this.#underWay.get(keyText(scoped));
    const evicted = [topics.evicted(scoped.key.ownerId)];
    return shared && !this.services.store.changes.changedSince(shared.startedAtTick, evicted)
      ? shared
      : undefined;
  }

  #start(scoped: ScopedProvider, credential: Credential, options: DiscoveryOptions): SharedDiscovery {
    const { clock, store } = this.services;
    const key = keyText(scoped);
    // Whoever waits for one that this overtakes gets this one's outcome.
    const threads = new Set(this.#joinable(scoped)?.threads);
    const ended = this.inBackground(
      () => this.#discover(scoped, credential, threads, options),
      NOTHING_STORED,
    ).finally(() => {
      if (this.#underWay.get(key) === shared) this.#underWay.delete(key);
    });
    const shared: SharedDiscovery = {
      ownerId: scoped.key.ownerId,
      threads,
      startedAtTick: store.changes.tick,
      startedAt: clock.now(),
      ended,
      briefly: Promise.race([ended, delay(RETRY_WAIT_MS, undefined, { ref: false })]),
    };
    this.#underWay.set(key, shared);
    return shared;
  }

  /** A process may take longer to start than any turn waits, and is listed as soon as it has. */
  async #listOnceStarted(
    scoped: ScopedProvider,
    credential: Credential,
    threads: readonly string[],
    starting: Promise<Failed | undefined>,
  ): Promise<void> {
    const { changes } = this.services.store;
    const since = changes.tick;
    const failed = await starting;
    if (threads.length === 0 || changes.changedSince(since, [topics.evicted(scoped.key.ownerId)])) return;
    if (failed) return this.recordRejection(scoped, failed);
    const shared = this.#start(scoped, credential, { inSession: true, mayShare: false });
    for (const thread of threads) shared.threads.add(thread);
  }

  /** Another replica has stored the outcome, but only for the threads that waited there. */
  async #adopt(
    scoped: ScopedProvider,
    threads: ReadonlySet<string>,
    { kind, since }: StoredElsewhere,
  ): Promise<Ended> {
    if (kind === "listed" && hasSiblings(scoped)) {
      for (const thread of threads)
        await this.#writer.copySibling({ ...scoped, scope: { ...scoped.scope, thread } }, since);
    }
    // Its notice may still be on the way.
    this.services.store.changes.announce([
      topics.owner(scoped.key.ownerId),
      topics.discovered(keyText(scoped)),
    ]);
    return { kind, storedFor: [...threads] };
  }

  async #discover(
    scoped: ScopedProvider,
    credential: Credential,
    threads: ReadonlySet<string>,
    { inSession, mayShare }: DiscoveryOptions,
  ): Promise<Ended> {
    const { settings } = this.services;
    const timeout = scoped.provider.definition.timeout ?? settings.discovery.timeout;
    // A wait for the store or for another replica is not the provider's doing, and takes none of its time.
    const seconds = Math.min(timeout, secondsOfTurn(settings.discovery).provider);
    const lease = await this.#leases.take(scoped, mayShare ? seconds : undefined);
    if (!lease) return NOTHING_STORED;
    if ("since" in lease) return this.#adopt(scoped, threads, lease);

    const startedAt = performance.now();
    const outcome = withAdvice(scoped, await this.client.list(scoped, credential, { seconds, inSession }));
    if (this.#isStopping) return NOTHING_STORED;

    this.#logOutcome(scoped, outcome, "discovery");
    this.services.meter.discovery(outcome.kind, (performance.now() - startedAt) / 1000);
    const storedFor = await this.#writer.finish(scoped, lease, threads, outcome);
    if (outcome.kind !== "listed" && outcome.starting) {
      void this.#listOnceStarted(scoped, credential, storedFor, outcome.starting);
    }
    return storedFor.length > 0 ? { kind: outcome.kind, storedFor } : NOTHING_STORED;
  }
}
