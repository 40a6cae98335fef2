// Reads members' switches, grants and live approvals.
import { batchedRead } from "../../store/batches";
import { Prisma, type Approval, type Grant, type Switch } from "../../store/generated/client";
import { asJson, rowsIn, type JsonRows } from "../../store/json-rows";
import type { Keys } from "../../store/keys";
import type { Db } from "../../store/store";
import { OPEN_STATES } from "./admission";
import { openNarrowing, type GrantedValue } from "./narrowing";

/** An approval that is rejected or still open, which a call that is allowed must heed or end. */
export type LiveApproval = Pick<Approval, "id" | "joinedName" | "expiresAt" | "tool" | "callHash" | "state">;

type GrantColumns = Omit<Grant, "definition" | "thread" | "grantedBy" | "narrowing">;
export type GrantRow = GrantColumns & { readonly values: readonly GrantedValue[] };

export interface StandingRows {
  readonly switches: Switch[];
  readonly grants: GrantRow[];
}

export interface PersonalRows extends StandingRows {
  readonly approvals: LiveApproval[];
}

type Members = { readonly tenantId: string } | { readonly id: { readonly in: readonly string[] } };
type Found<Rows> = Record<keyof Rows, JsonRows>;

/** `isWanted` is a condition on `"memberId"`. */
function standingColumns(isWanted: Prisma.Sql): Prisma.Sql {
  const switches = asJson(Prisma.sql`SELECT * FROM "Switch" WHERE ${isWanted} ORDER BY id`);
  const grants = asJson(Prisma.sql`
    SELECT id, "memberId", "providerId", tool, "definitionHash", address, "byAdmin", "byGroup",
      COALESCE(marks, '{}') AS marks, "createdAt", encode(narrowing, 'base64') AS narrowing
    FROM "Grant" WHERE ${isWanted} ORDER BY id`);
  return Prisma.sql`${switches} AS switches, ${grants} AS grants`;
}

function standingIn(keys: Keys, found: Found<StandingRows>): StandingRows {
  const rows = rowsIn<GrantColumns & { narrowing: string | null }>(found.grants, { createdAt: true });
  const grants = rows.map(({ narrowing, ...row }) => {
    const sealed = narrowing === null ? null : Buffer.from(narrowing, "base64");
    return { ...row, values: openNarrowing(keys, { id: row.id, narrowing: sealed }) };
  });
  return { switches: rowsIn<Switch>(found.switches, {}), grants };
}

export async function loadStandingRows(
  { db, keys }: { db: Db; keys: Keys },
  members: Members,
): Promise<StandingRows> {
  const isWanted =
    "id" in members
      ? Prisma.sql`"memberId" = ANY(${members.id.in}::uuid[])`
      : Prisma.sql`"memberId" IN (SELECT id FROM "Member" WHERE "tenantId" = ${members.tenantId}::uuid)`;
  const [found] = await db.$queryRaw<[Found<StandingRows>]>`SELECT ${standingColumns(isWanted)}`;
  return standingIn(keys, found);
}

/** One statement for all of a tenant's members who are read at once. */
export const loadPersonalRows = batchedRead<{ memberId: string; now: number }, PersonalRows>(
  async ({ db, keys }, wanted) => {
    const ids = wanted.map(({ memberId }) => memberId);
    const earliest = new Date(Math.min(...wanted.map(({ now }) => now)));
    const isWanted = Prisma.raw(`"memberId" = wanted.member`);
    const approvals = asJson(Prisma.sql`
      SELECT id, tool, "joinedName", "callHash", state, "expiresAt" FROM "Approval"
      WHERE ${isWanted} AND state::text = ANY(${["rejected", ...OPEN_STATES]}::text[]) AND "expiresAt" > ${earliest}`);
    const rows = await db.$queryRaw<Found<PersonalRows>[]>`
      SELECT ${standingColumns(isWanted)}, ${approvals} AS approvals
      FROM unnest(${ids}::uuid[]) WITH ORDINALITY AS wanted(member, position) ORDER BY position`;
    return rows.map((found) => {
      const { switches, grants } = standingIn(keys, found);
      return { switches, grants, approvals: rowsIn<LiveApproval>(found.approvals, { expiresAt: true }) };
    });
  },
);
