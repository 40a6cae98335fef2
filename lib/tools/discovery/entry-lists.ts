import { FAILURE_KINDS } from "../../core/base/fields";
import { isPerThread } from "../../core/schemas/provider";
import type { Context } from "../../identity/tenancy/principal";
import { readTenantSetup } from "../../providers/tenant-setup";
import type { Failure, Overlay, Prisma } from "../../store/generated/client";
import { mapPage, type Page, type Paging } from "../../store/paging";
import { by, Keyset, type Sorted } from "../../store/sorting";
import { isYoung, statusAfter } from "./rules";
import type { DiscoveryKey } from "./scope";
import { select, type Filter } from "./selection";

type Keyed = Pick<DiscoveryKey, "ownerId" | "providerId" | "connectionId" | "thread">;
type Named<Row> = Omit<Row, "thread"> & { member: string | null; provider: string; thread: string | null };
type Counted<Item> = Page<Item> & Total & Evictable;

interface Total {
  readonly total: number;
  readonly isTotalCapped: boolean;
}

/** What an evict with the list's filter would delete. */
interface Evictable {
  readonly evictable: number;
  readonly newestId: string | null;
}

const NEWEST = { select: { id: true }, orderBy: { id: "desc" } } as const;

const NONE: Total & Evictable = { total: 0, isTotalCapped: false, evictable: 0, newestId: null };

/** Counting reads every row, and an open page asks every few seconds. */
const MAX_COUNTED = 10_000;

const ENTRY_ORDERS = {
  createdAt: [by.id],
  member: [by.nullable(by.text("member.handle")), by.id],
  thread: [by.text("thread"), by.id],
};
const OVERLAY_ORDERS = {
  ...ENTRY_ORDERS,
  discoveredAt: [by.time("discoveredAt"), by.id],
  usedAt: [by.time("usedAt"), by.id],
};
const FAILURE_ORDERS = {
  ...ENTRY_ORDERS,
  provider: [by.text("provider.slug"), by.id],
  kind: [by.word("kind", FAILURE_KINDS), by.id],
  failedAt: [by.time("failedAt"), by.id],
  retryAt: [by.time("retryAt"), by.id],
};

const KEY_COLUMNS = { ownerId: true, providerId: true, connectionId: true, thread: true } as const;
const NAMES = { member: { select: { handle: true } }, provider: { select: { slug: true } } } as const;

function named<Row extends { member: { handle: string } | null; provider: { slug: string }; thread: string }>(
  row: Row,
): Omit<Row, "member" | "provider" | "thread"> & Named<object> {
  return {
    ...row,
    member: row.member?.handle ?? null,
    provider: row.provider.slug,
    thread: row.thread || null,
  };
}

async function totalOf(count: (take: number) => Promise<number>): Promise<Total> {
  const counted = await count(MAX_COUNTED + 1);
  return { total: Math.min(counted, MAX_COUNTED), isTotalCapped: counted > MAX_COUNTED };
}

/** No index orders overlays by member. So this finds the members who can fill the page, and only theirs are sorted. */
async function ofNextMembers(
  { store, tenant }: Context,
  where: Prisma.OverlayWhereInput,
  { start, isDescending }: Keyset<typeof OVERLAY_ORDERS>,
  { limit }: Paging,
): Promise<Prisma.OverlayWhereInput> {
  const from = typeof start?.[0] === "string" ? start[0] : undefined;
  const members = await store.db.member.findMany({
    where: {
      tenantId: tenant.id,
      handle: isDescending ? { lte: from } : { gte: from },
      overlays: { some: where },
    },
    select: { id: true },
    orderBy: { handle: isDescending ? "desc" : "asc" },
    // The cursor's own member may have nothing left.
    take: limit + 2,
  });
  return { ownerId: { in: [tenant.id, ...members.map(({ id }) => id)] } };
}

/** Returns a test of whether one of `rows` has a counterpart, from the same discovery, in the other table. */
async function counterparts(
  context: Context,
  rows: readonly Keyed[],
  find: (query: { where: object; select: typeof KEY_COLUMNS }) => Promise<Keyed[]>,
): Promise<(row: Keyed) => boolean> {
  const { providers } = await readTenantSetup(context, context.tenant.id);
  const perThread = [...providers.values()]
    .filter(({ definition }) => isPerThread(definition))
    .map(({ id }) => id);
  const keyOf = ({ ownerId, providerId, connectionId, thread }: Keyed): string =>
    [ownerId, providerId, connectionId, perThread.includes(providerId) ? thread : ""].join(" ");

  const where = {
    ownerId: { in: [...new Set(rows.map((row) => row.ownerId))] },
    providerId: { in: [...new Set(rows.map((row) => row.providerId))] },
  };
  const found = new Set((await find({ where, select: KEY_COLUMNS })).map(keyOf));
  return (row) => found.has(keyOf(row));
}

export async function listOverlays(
  context: Context,
  query: Filter & Sorted<typeof OVERLAY_ORDERS>,
): Promise<Counted<Named<Overlay> & { status: "fresh" | "stale"; tools: number }>> {
  const { db } = context.store;
  const where = (await select(context, query)).overlays;
  const include = { ...NAMES, catalog: { select: { toolCount: true } } };
  const keyset = new Keyset(OVERLAY_ORDERS, query);
  const near = keyset.name === "member" ? await ofNextMembers(context, where, keyset, query) : {};
  const rows = await context.store.readInSnapshot((snapshot, strategy) =>
    snapshot.overlay.findMany({ ...keyset.find(where, near), include, ...strategy }),
  );
  const hasFailure = await counterparts(context, rows, (others) => db.failure.findMany(others));

  const page = mapPage(keyset.pageOf(rows), (row) => {
    const isFresh = isYoung(row, context.clock.now(), context.settings.discovery) && !hasFailure(row);
    return {
      ...named(row),
      status: isFresh ? ("fresh" as const) : ("stale" as const),
      tools: row.catalog.toolCount,
    };
  });
  const newest = await db.overlay.findFirst({ where, ...NEWEST });
  const counted = await totalOf((take) => db.overlay.count({ where, take }));
  return { ...page, ...counted, evictable: counted.total, newestId: newest?.id ?? null };
}

export async function listFailures(
  context: Context,
  query: Filter & Sorted<typeof FAILURE_ORDERS>,
): Promise<Counted<Named<Failure> & { status: ReturnType<typeof statusAfter> }>> {
  const { db } = context.store;
  const where = (await select(context, query, { withSharedFailures: true })).failures;
  const keyset = new Keyset(FAILURE_ORDERS, query);
  const newest = await db.failure.findFirst({ where, ...NEWEST });
  // Every open page asks, and mostly there is none.
  if (!newest) return { ...NONE, items: [], nextCursor: null };
  const rows = await context.store.readInSnapshot((snapshot, strategy) =>
    snapshot.failure.findMany({ ...keyset.find(where), include: NAMES, ...strategy }),
  );
  const hasOverlay = await counterparts(context, rows, (others) => db.overlay.findMany(others));

  const page = mapPage(keyset.pageOf(rows), (row) => ({
    ...named(row),
    status: statusAfter(row.kind, hasOverlay(row)),
  }));
  const counted = await totalOf((take) => db.failure.count({ where, take }));
  const evictable =
    context.member.role === "member"
      ? await db.failure.count({ where: (await select(context, query)).failures, take: MAX_COUNTED })
      : counted.total;
  return { ...page, ...counted, evictable, newestId: newest.id };
}
