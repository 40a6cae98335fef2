// Keeps the ToolUse table in step with the records of calls.
import { Prisma } from "../generated/client";
import { executeWithLongText } from "../long-text";
import type { Services } from "../services";
import type { Db } from "../store";
import { CALL, INTERRUPTED } from "./values";

export const USE_DAYS = 30;
const DAY_MS = 86_400_000;
const SENT = new Set(["ok", "error", "failed", "rejected", INTERRUPTED]);

interface UsingCall {
  readonly tenantId: string;
  readonly at: number;
  readonly actor: string;
  readonly action: string;
  readonly target: string;
  readonly outcome: string;
  readonly detail: { readonly provider?: string | undefined; readonly tool?: string | undefined };
}

/** Calls by tool. */
type Counts = Map<string, number>;

/** A tenant's calls on one day. Null stands for all actors together. */
interface Day {
  readonly tenantId: string;
  readonly day: number;
  readonly byActor: Map<string | null, Counts>;
}

function addTo({ byActor }: Day, actor: string | null, tool: string, amount: number): void {
  let counts = byActor.get(actor);
  if (!counts) byActor.set(actor, (counts = new Map<string, number>()));
  counts.set(tool, (counts.get(tool) ?? 0) + amount);
}

/** Today is not over, so the period reaches back to the start of the day 30 days ago. */
function firstDayAt(now: number): number {
  return Math.floor(now / DAY_MS) - USE_DAYS;
}

/**
 * It belongs in the transaction that writes the records, after their tenants are locked. `corrected` were counted as
 * interrupted, before their real outcome came in.
 */
export async function countUse(
  db: Db,
  calls: readonly UsingCall[],
  corrected: readonly UsingCall[],
): Promise<void> {
  const days = new Map<string, Day>();
  const add = ({ tenantId, at, actor, action, target, outcome, detail }: UsingCall, amount: number): void => {
    if (action !== CALL || detail.provider === undefined || !SENT.has(outcome)) return;
    const day = Math.floor(at / DAY_MS);
    const key = `${tenantId} ${day}`;
    let counted = days.get(key);
    if (!counted) days.set(key, (counted = { tenantId, day, byActor: new Map() }));
    addTo(counted, actor, detail.tool ?? target, amount);
    addTo(counted, null, detail.tool ?? target, amount);
  };
  for (const call of calls) add(call, 1);
  for (const call of corrected) add(call, -1);
  if (days.size === 0) return;

  const rows = [...days.values()].flatMap(({ tenantId, day, byActor }) =>
    [...byActor].map(([actor, counts]) => {
      return { tenantId, day, actor, tools: [...counts.keys()], counts: [...counts.values()] };
    }),
  );
  // Materialized, so that each owner is looked up once and not for each of their tools.
  const upsert = Prisma.sql`
    WITH used AS MATERIALIZED (
      SELECT *, CASE
        WHEN actor IS NULL THEN (SELECT id FROM "Tenant" WHERE id = given."tenantId")
        ELSE (SELECT id FROM "Member" WHERE "tenantId" = given."tenantId" AND handle = actor)
      END AS owner
      FROM json_to_recordset(${JSON.stringify(rows)}::text::json)
        AS given("tenantId" uuid, day int, actor text, tools text[], counts int[])
    )
    INSERT INTO "ToolUse" AS old ("tenantId", "ownerId", day, tool, calls)
    SELECT "tenantId", owner, day, tool, calls FROM used, unnest(tools, counts) AS counted(tool, calls)
    WHERE owner IS NOT NULL ORDER BY 1, 2, 3, 4
    ON CONFLICT ("tenantId", "ownerId", day, tool) DO UPDATE SET calls = old.calls + excluded.calls`;
  await executeWithLongText(db, upsert);
}

export interface Uses {
  readonly since: Date;
  /** By the provider's slug and the upstream name. */
  readonly calls: ReadonlyMap<string, number>;
}

/** The owner is a member, or the tenant for everyone. */
export async function readUses({ store, clock }: Services, tenantId: string, ownerId: string): Promise<Uses> {
  const firstDay = firstDayAt(clock.now());
  const rows = await store.db.$queryRaw<{ tool: string; calls: number }[]>`
    SELECT tool, sum(calls)::float8 AS calls FROM "ToolUse"
    WHERE "tenantId" = ${tenantId}::uuid AND "ownerId" = ${ownerId}::uuid AND day >= ${firstDay} GROUP BY tool`;
  return { since: new Date(firstDay * DAY_MS), calls: new Map(rows.map(({ tool, calls }) => [tool, calls])) };
}

export async function dropOldUse({ store, clock }: Services): Promise<void> {
  await store.db.toolUse.deleteMany({ where: { day: { lt: firstDayAt(clock.now()) } } });
}
