import { isPerThread } from "../../core/schemas/provider";
import { countDiscoveries } from "../../store/audit/activity";
import { batchedRead, Batches } from "../../store/batches";
import { topics } from "../../store/changes";
import { newId } from "../../store/ids";
import type { Services } from "../../store/services";
import type { Db, Write } from "../../store/store";
import type { Failed } from "../../upstream/failed";
import type { Listed, Outcome } from "../../upstream/mcp/client";
import { noteListings, readDigests, readNewestChanges, type NewestChanges } from "./catalog-changes";
import { dropsOverlays, storeFailures, type FailedFor } from "./failures";
import { fillGaps } from "./gaps";
import { endLeases, stillStands, type Lease } from "./leases";
import { stillServed, storeListings, type Listing } from "./listings";
import type { OverlayUsage } from "./overlay-usage";
import { given, OF_GIVEN_KEY, writeForOwners } from "./owner-writes";
import { secondsUntilRetry } from "./rules";
import { isTenantWide, keyText, type DiscoveryKey, type ScopedProvider } from "./scope";
import { markSharedDue, rejoinIfAlike } from "./session-overlays";

interface Finished {
  readonly scoped: ScopedProvider;
  readonly lease: Lease;
  readonly waiting: ReadonlySet<string>;
  readonly outcome: Failed | Digested;
}

interface Digested extends Listed {
  readonly digests: string;
}

interface SiblingWanted {
  readonly scoped: ScopedProvider;
  readonly since: Date;
}

const LARGE_CATALOG_LENGTH = 2 ** 18;
/** Whoever waited only goes on to read the store, and so they do that in one statement. */
const ENDED_PER_TURN = 25;

/** Whatever one credential obtained, in any thread. */
function obtainedBy({ ownerId, providerId, connectionId }: DiscoveryKey): Partial<DiscoveryKey> {
  return { ownerId, providerId, connectionId };
}

/** The id of an overlay to copy, for each. The provider may have changed, and may now tell threads apart. */
async function findSiblings(db: Db, wanted: readonly SiblingWanted[]): Promise<(string | null)[]> {
  const rows = wanted.map(({ scoped: { key, provider }, since }, place) => ({
    ...obtainedBy(key),
    place,
    since,
    epoch: provider.epoch,
  }));
  const found = await db.$queryRaw<{ id: string | null }[]>`
    SELECT (
      SELECT stored.id FROM "Overlay" stored JOIN "Provider" provider ON provider.id = stored."providerId"
      WHERE ${OF_GIVEN_KEY} AND provider.epoch = given.epoch
        AND stored.copyable AND stored."dueAt" IS NULL AND stored."discoveredAt" > given.since
      LIMIT 1
    ) AS id
    FROM ${given(rows, "place int", "since timestamptz", "epoch int")} ORDER BY place`;
  return found.map(({ id }) => id);
}

const findSibling = batchedRead<SiblingWanted, string | null>(({ db }, wanted) => findSiblings(db, wanted));

function claimsOf({ scoped: { key, provider }, outcome }: Finished): string[] {
  // A notice from a tenant-wide provider locks all of its overlays, in an order of its own.
  const claims = [isTenantWide(provider) ? key.providerId : `${key.providerId}:${key.ownerId}`];
  const isCostly =
    outcome.kind === "listed" ? outcome.catalog.body.length > LARGE_CATALOG_LENGTH : dropsOverlays(outcome);
  // These take statements of their own, and many in one transaction would keep an admin's write waiting.
  return isCostly ? [...claims, `costly:${key.providerId}`] : claims;
}

/** Every write that discovery makes to overlays and failures. */
export class OutcomeWriter {
  readonly #finishing = new Batches(
    (batch: readonly Finished[]) =>
      writeForOwners(this.services.store, batch, (write) => this.#finishAll(write, batch)),
    ENDED_PER_TURN,
  );

  constructor(
    private readonly services: Services,
    private readonly usage: OverlayUsage,
    private readonly random: () => number,
  ) {}

  /** Stores an outcome for the threads that wait for it, and returns those; none if it was outdated. */
  async finish(
    scoped: ScopedProvider,
    lease: Lease,
    waiting: ReadonlySet<string>,
    outcome: Outcome,
  ): Promise<readonly string[]> {
    const { tenantId } = scoped.key;
    const digested =
      outcome.kind === "listed"
        ? { ...outcome, digests: await readDigests(this.services.cache, tenantId, outcome.catalog) }
        : outcome;
    const finished = { scoped, lease, waiting, outcome: digested };
    return this.#finishing.add(tenantId, finished, claimsOf(finished));
  }

  /** For a failure met outside a discovery, such as the rejection of a call. */
  reject(scoped: ScopedProvider, failed: Failed): Promise<void> {
    return this.services.store.write(scoped.key, async (write) => {
      if (!(await stillStands(write.db, scoped))) return;
      await write.db.discovery.deleteMany({ where: scoped.key });
      await this.#storeFailures(write, [{ scoped, failed }]);
      write.touch(topics.evicted(scoped.key.ownerId));
    });
  }

  /** Gives this scope's thread a copy of a sibling's overlay from after `since`, if there is one. */
  async copySibling(scoped: ScopedProvider, since: Date): Promise<boolean> {
    const { store } = this.services;
    const { key, scope } = scoped;
    if (!(await findSibling(store, key.tenantId, { scoped, since }))) return false;

    return store.write(key, async (write) => {
      const [id] = await findSiblings(write.db, [{ scoped, since }]);
      const sibling = id && (await write.db.overlay.findUnique({ where: { id } }));
      if (!sibling) return false;
      const own = { id: newId(), thread: scope.thread, usedAt: write.now };
      const [copy] = await stillServed(write.db, [{ ...sibling, ...own }]);
      if (!copy) return false;
      await write.db.overlay.createMany({ data: copy, skipDuplicates: true });
      await this.usage.trimThreads(write, [key.ownerId]);
      write.touch(topics.thread(key.ownerId, scope.thread));
      return true;
    });
  }

  markDue(scoped: ScopedProvider, isOfSession: boolean): Promise<void> {
    const { key } = scoped;
    return this.services.store.write(key, async (write) => {
      // A program that serves the whole tenant has one session, which is no member's own.
      const isOfMember = isOfSession && scoped.provider.definition.command === null;
      if (isTenantWide(scoped.provider)) return markSharedDue(write, scoped, isOfMember);
      const { count } = await write.db.overlay.updateMany({
        where: obtainedBy(key),
        data: { dueAt: write.now },
      });
      if (count > 0) write.touch(topics.owner(key.ownerId));
    });
  }

  readonly #secondsToWait = (failed: Failed, attempts: number): number =>
    secondsUntilRetry(failed, attempts, this.random(), this.services.settings.discovery);

  async #finishAll(write: Write, batch: readonly Finished[]): Promise<string[][]> {
    const listed = batch.flatMap(({ scoped, outcome }) =>
      outcome.kind === "listed" ? { scoped, catalog: outcome.catalog } : [],
    );
    const newest = await readNewestChanges(write.db, listed);
    const held = await endLeases(write.db, batch);
    const standing = batch.filter(({ lease }) => held.has(lease.id));
    const storedFor = new Map(standing.map((finished) => [finished, [...finished.waiting]]));

    const listings: Listing[] = [];
    const failures: FailedFor[] = [];
    for (const [finished, threads] of storedFor) {
      const { scoped, outcome } = finished;
      if (outcome.kind === "listed") listings.push(await this.#listingOf(write, finished, threads, outcome));
      else failures.push({ scoped, failed: outcome });
      write.touch(topics.discovered(keyText(scoped)));
    }
    if (listings.length > 0) await this.#storeListings(write, listings, newest);
    if (failures.length > 0) await this.#storeFailures(write, failures);

    // Last, since it locks rows that the whole tenant shares.
    await countDiscoveries(
      write,
      standing.map(({ scoped: { key, provider }, outcome }) => ({
        tenantId: key.tenantId,
        provider: provider.slug,
        outcome: outcome.kind,
      })),
    );
    return batch.map((finished) => storedFor.get(finished) ?? []);
  }

  async #listingOf(
    write: Write,
    { scoped, lease }: Finished,
    threads: readonly string[],
    listed: Digested,
  ): Promise<Listing> {
    const sharing = isPerThread(scoped.provider.definition) ? scoped.key : obtainedBy(scoped.key);
    const { catalog, ...retry } = await fillGaps(write, sharing, listed, this.#secondsToWait);
    const found = { sources: [...(listed.sources ?? [])], eraBound: [...(listed.eraBound ?? [])], ...retry };
    return { scoped, startedAt: lease.startedAt, threads, catalog, digests: listed.digests, found };
  }

  async #storeListings(write: Write, listings: readonly Listing[], newest: NewestChanges): Promise<void> {
    await noteListings(write, listings, newest, this.services.settings.discovery.maxThreads);
    const gainers = await storeListings(write, listings);
    // An overlay outside any thread adds no thread.
    const isInThreads = listings.some(({ threads }) => threads.some((thread) => thread !== ""));
    if (isInThreads) await this.usage.trimThreads(write, gainers);
    for (const { scoped, catalog } of listings) {
      if (isTenantWide(scoped.provider)) await rejoinIfAlike(write, scoped, catalog.hash);
    }
  }

  async #storeFailures(write: Write, failures: readonly FailedFor[]): Promise<void> {
    await this.usage.trimThreads(write, await storeFailures(write, failures, this.#secondsToWait));
  }
}
