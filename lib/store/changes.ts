/** Names something that a write can change and that a cached value can depend on. */
export type Topic = string;

export const topics = {
  /** A tenant's settings, providers, policy and profiles. */
  tenant: (tenantId: string): Topic => `tenant:${tenantId}`,
  /** For a write that changes no more of a tenant than its policy. It is announced as `tenant`. */
  policy: (tenantId: string): Topic => `policy:${tenantId}`,
  /** For a value that no policy bears on. Whatever touches `tenant` itself announces this too. */
  besidePolicy: (tenantId: string): Topic => `beside-policy:${tenantId}`,
  /** A tenant has been suspended, resumed or deleted. */
  suspension: (tenantId: string): Topic => `suspension:${tenantId}`,
  /** A member's role, groups, switches, grants and existence. */
  member: (memberId: string): Topic => `member:${memberId}`,
  token: (tokenId: string): Topic => `token:${tokenId}`,
  browserSession: (sessionId: string): Topic => `browser-session:${sessionId}`,
  account: (accountId: string): Topic => `account:${accountId}`,
  /** An owner's connections, overlays and failures, in every thread. */
  owner: (ownerId: string): Topic => `owner:${ownerId}`,
  /** The same in one thread. */
  thread: (ownerId: string, thread: string): Topic => `thread:${ownerId}:${thread}`,
  /** One shared discovery has stored its outcome. */
  discovered: (discoveryKey: string): Topic => `discovered:${discoveryKey}`,
  /** Discoveries under way for this owner may have been outdated. */
  evicted: (ownerId: string): Topic => `evicted:${ownerId}`,
  /** Upstream sessions opened for this provider, member or connection must not be used again. */
  retired: (id: string): Topic => `retired:${id}`,
  /** One of a tenant's approvals has come to wait, or waits for somebody else. */
  waiting: (tenantId: string): Topic => `waiting:${tenantId}`,
  /** The marks of one conversation. */
  marks: (conversation: string): Topic => `marks:${conversation}`,
  /** The log levels and subscriptions of a member's legacy sessions. */
  sessionNotes: (memberId: string): Topic => `session-notes:${memberId}`,
};

export function isRetirement(topic: Topic): boolean {
  return topic.startsWith(topics.retired(""));
}

const [TENANT, POLICY] = [topics.tenant(""), topics.policy("")];

/** So a writer or a reader that knows only of `tenant` can miss nothing. */
function announcedFor(touched: Topic): Topic | Topic[] {
  if (touched.startsWith(POLICY)) return topics.tenant(touched.slice(POLICY.length));
  return touched.startsWith(TENANT) ? [touched, topics.besidePolicy(touched.slice(TENANT.length))] : touched;
}

/** No topics means that anything may have changed. */
export type ChangeListener = (changed: readonly Topic[] | undefined) => void;

const MAX_REMEMBERED_TOPICS = 100_000;

/**
 * Says what has changed since when. A reader notes `tick` before it reads, so a change always beats a
 * read that was under way.
 */
export class Changes {
  #tick = 0;
  #forgottenUpTo = 0;
  readonly #changedAt = new Map<Topic, number>();
  readonly #listeners = new Set<ChangeListener>();
  readonly #waiting = new Map<Topic, Set<() => void>>();

  get tick(): number {
    return this.#tick;
  }

  announce(touched: readonly Topic[] | undefined): void {
    const changed = touched?.flatMap(announcedFor);
    this.#tick += 1;
    if (!changed || this.#changedAt.size > MAX_REMEMBERED_TOPICS) {
      this.#changedAt.clear();
      this.#forgottenUpTo = this.#tick;
    }
    for (const topic of changed ?? []) this.#changedAt.set(topic, this.#tick);
    for (const listener of this.#listeners) listener(changed);
    for (const topic of changed ?? []) this.#waiting.get(topic)?.forEach((wake) => wake());
  }

  changedSince(tick: number, watched: readonly Topic[]): boolean {
    if (tick === this.#tick) return false;
    return tick < this.#forgottenUpTo || watched.some((topic) => (this.#changedAt.get(topic) ?? 0) > tick);
  }

  subscribe(listener: ChangeListener): void {
    this.#listeners.add(listener);
  }

  /** Calls `wake` whenever this very topic is announced, until the function that it returns is called. */
  on(topic: Topic, wake: () => void): () => void {
    const waiting = this.#waiting.get(topic) ?? new Set<() => void>();
    this.#waiting.set(topic, waiting.add(wake));
    return () => {
      if (waiting.delete(wake) && waiting.size === 0) this.#waiting.delete(topic);
    };
  }
}
