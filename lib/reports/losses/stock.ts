// What a tenant holds at one moment of a transaction. Two of these show what a write took, by cascade too.
import type { LossKind } from "../../core/schemas/losses";
import { openAt } from "../../identity/tenancy/invitations";
import { connectedAt, liveAt } from "../../identity/tenancy/tokens";
import type { Member, Prisma, Profile, Provider } from "../../store/generated/client";
import type { Write } from "../../store/store";
import type { Tally } from "./tally";

export interface Stock {
  /** By id, like the providers. */
  readonly members: ReadonlyMap<string, Member>;
  readonly providers: ReadonlyMap<string, Provider>;
  readonly personas: readonly Profile[];
  readonly tallies: ReadonlyMap<LossKind, Tally>;
}

/** Rows that are still stored, and that the write has left of no use. */
export interface Stranded {
  readonly connections: Prisma.ConnectionWhereInput[];
  /** Of grants and approvals. */
  readonly addresses: { providerId: string; address: string }[];
}

/** Says what is stranded among the providers as they are now. */
type StrandedIn = (providers: Stock["providers"]) => Stranded;

type Counter = readonly [LossKind, () => Tally | Promise<Tally>];

/** A tenant's rows, for a caller that has just read them. */
export interface TenantRows {
  readonly members: readonly Member[];
  readonly providers: readonly Provider[];
}

interface Known {
  readonly rows?: TenantRows | undefined;
  /** A kind of which it has none is not counted again, since none can have been lost. */
  readonly earlier?: Stock;
  readonly strandedIn?: StrandedIn;
}

function byId<Row extends { id: string }>(rows: readonly Row[]): Map<string, Row> {
  return new Map(rows.map((row) => [row.id, row]));
}

function heldByMembers(
  { db, now }: Write,
  tenantId: string,
  members: Stock["members"],
  stranded: Stranded,
): Counter[] {
  const tally = (rows: { memberId: string | null; _count: number }[]): Map<string, number> =>
    new Map(rows.map(({ memberId, _count: count }) => [members.get(memberId ?? "")?.handle ?? "", count]));
  const each = { by: "memberId", _count: true } as const;
  const where = { member: { tenantId } };
  const connected = { ...where, ...connectedAt(now) };
  const usable = { ...where, NOT: stranded.connections };
  const granted = { ...where, NOT: stranded.addresses };
  const pending = { tenantId, state: "pending", expiresAt: { gt: now }, NOT: stranded.addresses } as const;

  async function tokens(): Promise<Tally> {
    const byOwner = await db.token.groupBy({ ...each, where: { ...where, ...liveAt(now) } }).then(tally);
    // A scim token that is left to the tenant is not lost.
    for (const { formerOwner } of await db.token.findMany({ where: { tenantId, ...liveAt(now) } }))
      byOwner.set(formerOwner ?? "", (byOwner.get(formerOwner ?? "") ?? 0) + 1);
    return byOwner;
  }
  async function invitations(): Promise<Tally> {
    const open = await db.invitation.findMany({ where: { tenantId, ...openAt(now) } });
    return new Map(open.map(({ email }) => [email, 1]));
  }
  return [
    ["tokens", tokens],
    ["clients", () => db.connectedClient.groupBy({ ...each, where: connected }).then(tally)],
    ["connections", () => db.connection.groupBy({ ...each, where: usable }).then(tally)],
    ["grants", () => db.grant.groupBy({ ...each, where: granted }).then(tally)],
    ["approvals", () => db.approval.groupBy({ ...each, where: pending }).then(tally)],
    ["switches", () => db.switch.groupBy({ ...each, where }).then(tally)],
    ["projections", () => db.projection.groupBy({ ...each, where }).then(tally)],
    ["invitations", invitations],
  ];
}

function heldByProviders({ db }: Write, tenantId: string, providers: Stock["providers"]): Counter[] {
  const having = (column: keyof Provider): Tally =>
    new Map([...providers.values()].map((row) => [row.slug, row[column] === null ? 0 : 1]));
  async function accepted(): Promise<Tally> {
    const where = { provider: { tenantId } };
    const rows = await db.acceptedDefinition.groupBy({ by: "providerId", where, _count: true });
    return new Map(rows.map((row) => [providers.get(row.providerId)?.slug ?? "", row._count]));
  }
  return [
    ["sharedSecrets", () => having("sharedSecrets")],
    ["clientKeys", () => having("clientKey")],
    ["publishedCatalogs", () => having("publishedHash")],
    ["acceptedDefinitions", accepted],
  ];
}

export async function takeStock(write: Write, tenantId: string, known: Known = {}): Promise<Stock> {
  const { db } = write;
  const { rows, earlier, strandedIn } = known;
  const members = byId(rows?.members ?? (await db.member.findMany({ where: { tenantId } })));
  const providers = byId(rows?.providers ?? (await db.provider.findMany({ where: { tenantId } })));
  const personas = await db.profile.findMany({ where: { tenantId, packId: { not: null } } });
  const stranded = strandedIn?.(providers) ?? { connections: [], addresses: [] };
  const counters = [
    ...heldByMembers(write, tenantId, members, stranded),
    ...heldByProviders(write, tenantId, providers),
  ];
  const tallies = new Map<LossKind, Tally>();
  for (const [kind, count] of counters) {
    if (earlier?.tallies.get(kind)?.size !== 0) tallies.set(kind, await count());
  }
  return { members, providers, personas, tallies };
}
