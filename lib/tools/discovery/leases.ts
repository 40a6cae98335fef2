import { isPerThread } from "../../core/schemas/provider";
import { Batches } from "../../store/batches";
import { topics } from "../../store/changes";
import { Prisma } from "../../store/generated/client";
import { newId } from "../../store/ids";
import { idsOf } from "../../store/rows";
import type { Services } from "../../store/services";
import type { Db, Write } from "../../store/store";
import type { Outcome } from "../../upstream/mcp/client";
import { given, OF_GIVEN_KEY, writeForOwners } from "./owner-writes";
import { keyText, type ScopedProvider } from "./scope";

/** The right to discover, held as a row while the discovery is under way. */
export interface Lease {
  readonly id: string;
  readonly startedAt: Date;
}

/** An outcome that another replica has stored after `since`. */
export interface StoredElsewhere {
  readonly kind: Outcome["kind"];
  readonly since: Date;
}

interface Wanted {
  readonly scoped: ScopedProvider;
  /** Another replica's list will do if it is from after this time. Without it, nothing of theirs will. */
  readonly freshSince?: number;
  /** Another replica's discovery is waited for if it began within this many milliseconds. */
  readonly waitsFor?: number | undefined;
}

type Found = Lease | StoredElsewhere | "taken" | undefined;

/** A replica that dies sends no notice. */
const LOOK_AGAIN_MS = 500;
/** For a replica whose time has run out to store that. */
const GRACE_MS = 250;
/** In a crowd, each turn of the event loop then also carries as many to their end, and other tenants wait for it. */
const BEGUN_PER_TURN = 1;

/** Joins `given` so as to keep the keys whose provider, member and connection are still as they were in the cache. */
const IF_STANDING = Prisma.raw(`
  JOIN "Provider" provider ON provider.id = given."providerId" AND provider.epoch = given.epoch
  JOIN "Tenant" tenant ON tenant.id = provider."tenantId" AND tenant."suspendedAt" IS NULL
  WHERE CASE
    WHEN given."connectionId" IS NOT NULL THEN (SELECT true FROM "Connection" WHERE id = given."connectionId")
    WHEN given."memberId" IS NOT NULL THEN (SELECT true FROM "Member" WHERE id = given."memberId")
    ELSE true
  END`);

export async function stillStands(db: Db, { key, provider }: ScopedProvider): Promise<boolean> {
  const row = given([{ ...key, epoch: provider.epoch }], "epoch int");
  return (await db.$queryRaw<unknown[]>`SELECT true FROM ${row} ${IF_STANDING}`).length > 0;
}

/** Gives a lease to each that still stands. */
async function addLeases(
  { db, now }: Write,
  wanted: readonly Wanted[],
  backend: number | null,
): Promise<Map<Wanted, Lease>> {
  if (wanted.length === 0) return new Map();
  const leases = wanted.map((item): [Wanted, Lease] => [item, { id: newId(), startedAt: now }]);
  const rows = leases.map(([{ scoped }, { id }]) => ({ id, epoch: scoped.provider.epoch, ...scoped.key }));
  const added = await db.$queryRaw<{ id: string }[]>`
    INSERT INTO "Discovery"
      (id, "tenantId", "ownerId", "memberId", "providerId", thread, "connectionId", "startedAt", backend)
    SELECT given.id, tenant.id, "ownerId", "memberId", "providerId", thread, "connectionId", ${now}, ${backend}::int
    FROM ${given(rows, "id uuid", "epoch int")} ${IF_STANDING}
    RETURNING id`;
  const ids = new Set(idsOf(added));
  return new Map(leases.filter(([, { id }]) => ids.has(id)));
}

/** Returns the ids of those that were still held. One that began earlier and ends later must not overwrite them. */
export async function endLeases(
  db: Db,
  ending: readonly { readonly scoped: ScopedProvider; readonly lease: Lease }[],
): Promise<Set<string>> {
  const rows = ending.map(({ scoped, lease }) => ({ ...scoped.key, id: lease.id }));
  const ended = await db.$queryRaw<{ id: string }[]>`
    DELETE FROM "Discovery" stored USING ${given(rows, "id uuid")}
    WHERE ${OF_GIVEN_KEY} AND stored.id <= given.id AND (SELECT true FROM "Discovery" WHERE id = given.id)
    RETURNING stored.id`;
  return new Set(ended.map(({ id }) => id));
}

/**
 * For each, an outcome that was stored after it was read, or else whether another replica is at work on it.
 * A replica that was killed is gone from the database at once. One that was cut off is given up by its time.
 */
async function lookElsewhere(
  { db, now }: Write,
  wanted: readonly Wanted[],
  backend: number | null,
): Promise<Map<Wanted, Found>> {
  if (wanted.length === 0) return new Map();
  const rows = wanted.map(
    ({ scoped: { key, provider, overlay, failure }, freshSince = 0, waitsFor }, place) => {
      const failedAt = failure?.failedAt.getTime() ?? 0;
      return {
        ...key,
        place,
        thread: isPerThread(provider.definition) ? key.thread : null,
        keyThread: key.thread,
        failedAt: new Date(failedAt),
        since: new Date(Math.max(freshSince, failedAt, overlay?.discoveredAt.getTime() ?? 0)),
        startedAt: waitsFor === undefined ? null : new Date(now.getTime() - waitsFor),
      };
    },
  );
  const times = ["failedAt", "since", "startedAt"].map((name) => `"${name}" timestamptz`);
  const found = await db.$queryRaw<{ kind: Outcome["kind"] | "taken" | null; since: Date }[]>`
    SELECT since, COALESCE(
      (SELECT kind::text FROM "Failure" stored
        WHERE ${OF_GIVEN_KEY} AND stored.thread = given."keyThread" AND stored."failedAt" > given."failedAt"),
      (SELECT 'listed' FROM "Overlay" stored
        WHERE ${OF_GIVEN_KEY} AND copyable AND "dueAt" IS NULL AND "discoveredAt" > given.since LIMIT 1),
      (SELECT 'taken' FROM "Discovery" stored
        WHERE ${OF_GIVEN_KEY} AND stored.thread = given."keyThread" AND stored."startedAt" > given."startedAt"
          AND backend IS DISTINCT FROM ${backend}::int AND backend IN (SELECT pid FROM pg_stat_get_activity(NULL))
        LIMIT 1)
    ) AS kind
    FROM ${given(rows, "place int", `"keyThread" text`, ...times)} ORDER BY place`;
  const outcomes = found.map(({ kind, since }) => (kind === "taken" ? kind : kind && { kind, since }));
  return new Map(wanted.map((item, place) => [item, outcomes[place] ?? undefined]));
}

/** Decides which replica asks the provider. Within one, turns share a discovery before they come here. */
export class Leases {
  readonly #taking = new Batches(
    (batch: readonly Wanted[]) =>
      writeForOwners(this.services.store, batch, (write) => this.#takeAll(write, batch)),
    BEGUN_PER_TURN,
  );
  #isStopping = false;

  constructor(private readonly services: Services) {}

  /**
   * Returns a lease, or else what another replica has stored meanwhile. Returns undefined if `scoped` is outdated.
   * `seconds` is what a discovery may take. Without it, this neither waits for another replica nor takes its outcome.
   */
  async take(
    scoped: ScopedProvider,
    seconds: number | undefined,
  ): Promise<Lease | StoredElsewhere | undefined> {
    const { store, clock, settings, log } = this.services;
    const freshSince = seconds && store.hasReplicas ? clock.now() - settings.discovery.ttl * 1000 : undefined;
    const longest = seconds ? seconds * 1000 + GRACE_MS : 0;
    const waitUntil = performance.now() + longest;
    for (let hasWaited = false; !this.#isStopping; hasWaited = true) {
      const tick = store.changes.tick;
      const waitsFor = performance.now() < waitUntil ? longest : undefined;
      const found = await this.#takeOnce({ scoped, freshSince, waitsFor });
      if (found !== "taken") return found;
      const about = { tenant: scoped.scope.tenant.slug, provider: scoped.provider.slug };
      if (!hasWaited) log.debug(about, "waiting for another replica's discovery");
      await this.#untilDiscovered(scoped, tick, Math.min(waitUntil - performance.now(), LOOK_AGAIN_MS));
    }
    return undefined;
  }

  stop(): void {
    this.#isStopping = true;
  }

  /** A batch hands out its leases over some time, and a credential that is removed meanwhile must not be sent. */
  async #takeOnce(wanted: Wanted): Promise<Found> {
    const { changes, db } = this.services.store;
    const { tenantId, providerId, ownerId, connectionId } = wanted.scoped.key;
    const tick = changes.tick;
    const found = await this.#taking.add(tenantId, wanted);
    const retirements = [providerId, ownerId, connectionId ?? ownerId].map(topics.retired);
    const mayBeOutdated = changes.changedSince(tick, retirements);
    return mayBeOutdated && !(await stillStands(db, wanted.scoped)) ? undefined : found;
  }

  async #takeAll(write: Write, batch: readonly Wanted[]): Promise<Found[]> {
    const backend = this.services.store.backend ?? null;
    const sharing = batch.filter(({ freshSince }) => freshSince !== undefined);
    const elsewhere = await lookElsewhere(write, sharing, backend);
    const leases = await addLeases(
      write,
      batch.filter((wanted) => !elsewhere.get(wanted)),
      backend,
    );
    return batch.map((wanted) => elsewhere.get(wanted) ?? leases.get(wanted));
  }

  async #untilDiscovered(scoped: ScopedProvider, tick: number, milliseconds: number): Promise<void> {
    const { changes } = this.services.store;
    const topic = topics.discovered(keyText(scoped));
    if (changes.changedSince(tick, [topic])) return;
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        stopListening();
        resolve();
      };
      const timer = setTimeout(wake, Math.max(0, milliseconds));
      const stopListening = changes.on(topic, wake);
    });
  }
}
