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

interface Use {
  readonly tenantId: string;
  readonly actor: string;
  readonly day: number;
  readonly tool: string;
  calls: number;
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
  const uses = new Map<string, Use>();
  const add = ({ tenantId, at, actor, action, target, outcome, detail }: UsingCall, amount: number): void => {
    if (action !== CALL || detail.provider === undefined || !SENT.has(outcome)) return;
    const day = Math.floor(at / DAY_MS);
    const tool = detail.tool ?? target;
    const key = `${tenantId} ${actor} ${day} ${tool}`;
    const use = uses.get(key);
    if (use) use.calls += amount;
    else uses.set(key, { tenantId, actor, day, tool, calls: amount });
  };
  for (const call of calls) add(call, 1);
  for (const call of corrected) add(call, -1);
  if (uses.size === 0) return;

  const upsert = Prisma.sql`
    INSERT INTO "ToolUse" AS old ("tenantId", "ownerId", day, tool, calls)
    SELECT tenant.id, owner.id, day, tool, sum(calls)
    FROM json_to_recordset(${JSON.stringify([...uses.values()])}::text::json)
      AS used("tenantId" uuid, actor text, day int, tool text, calls int)
    JOIN "Tenant" tenant ON tenant.id = used."tenantId"
    CROSS JOIN LATERAL (
      SELECT tenant.id UNION ALL SELECT id FROM "Member" WHERE "tenantId" = tenant.id AND handle = used.actor
    ) owner
    GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4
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
