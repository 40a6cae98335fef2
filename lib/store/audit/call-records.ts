// A call has one record. It can go from running to interrupted, and from either to the outcome that was seen.
import { z } from "zod";
import { Prisma } from "../generated/client";
import { executeWithLongText } from "../long-text";
import { chunksOf } from "../rows";
import type { Services } from "../services";
import type { Db } from "../store";
import { countCalls } from "./activity";
import { sealedPayload, writePayloads } from "./payloads";
import { countUse } from "./tool-use";
import { INTERRUPTED, RUNNING } from "./values";

export const callRecord = z.object({
  id: z.uuid(),
  tenantId: z.uuid(),
  /** When the call ended, or when it was sent if no end is known. */
  at: z.number(),
  actor: z.string(),
  action: z.string(),
  target: z.string(),
  outcome: z.string(),
  detail: z
    .object({
      provider: z.string(),
      tool: z.string(),
      thread: z.string(),
      via: z.string(),
      tokenId: z.string(),
      client: z.string(),
      address: z.string(),
      /** Counted from 1, as the policy's page does. */
      rule: z.number(),
      policyVersion: z.number(),
      /** Only where the decision was `ask`, which the outcome does not always show. */
      asked: z.boolean(),
      marks: z.array(z.string()).readonly(),
      marked: z.array(z.string()).readonly(),
      hasPayload: z.boolean(),
      approval: z.string(),
      cause: z.string(),
      milliseconds: z.number(),
    })
    .partial(),
  payload: sealedPayload.optional(),
});
export type CallRecord = z.output<typeof callRecord>;
export type CallDetail = CallRecord["detail"];

/** A running call's record names its process, which renews the lease for as long as the call runs. */
export interface Lease {
  readonly runBy: string;
  readonly runningUntil: Date;
}

export interface CallRow extends CallRecord, Partial<Lease> {
  /** The rest of it as the journal got it, unless it has a payload. */
  json?: string | undefined;
}

const TRANSACTION_LIMITS = { maxWait: 30_000, timeout: 120_000 };

export function stageOf({ outcome }: Pick<CallRecord, "outcome">): number {
  if (outcome === RUNNING) return 0;
  return outcome === INTERRUPTED ? 1 : 2;
}

function tableOf(rows: readonly CallRow[]): Prisma.Sql {
  const records = rows.map((row) => row.json ?? JSON.stringify({ ...row, payload: undefined }));
  return Prisma.sql`json_to_recordset(${`[${records.join()}]`}::text::json) AS call(
    id uuid, "tenantId" uuid, at float8, actor text, action text, target text, outcome text, detail jsonb,
    "runBy" uuid, "runningUntil" timestamptz
  )`;
}

/** A call that ends after its tenant's deletion leaves no record behind. */
function livingTenantsOf(rows: readonly CallRow[]): Prisma.Sql {
  const ids = [...new Set(rows.map(({ tenantId }) => tenantId))];
  return Prisma.sql`SELECT id FROM "Tenant" WHERE id = ANY(${ids}::uuid[]) ORDER BY id FOR KEY SHARE`;
}

/** One raw statement, since Prisma's createMany costs about as much CPU as the calls themselves. */
export async function insertRecords(db: Db, rows: readonly CallRow[]): Promise<void> {
  if (rows.length === 0) return;
  const insert = Prisma.sql`
    INSERT INTO "AuditRecord" (id, "tenantId", at, actor, action, target, outcome, detail, "runBy", "runningUntil")
    SELECT id, "tenantId", to_timestamp(at / 1000), actor, action, target, outcome, detail, "runBy", "runningUntil"
    FROM ${tableOf(rows)} WHERE "tenantId" IN (${livingTenantsOf(rows)})`;
  await executeWithLongText(db, insert);
  await writePayloads(db, rows);
}

async function endRecords(db: Db, rows: readonly CallRow[]): Promise<void> {
  if (rows.length === 0) return;
  await db.$executeRaw`
    UPDATE "AuditRecord" stored
    SET at = to_timestamp(call.at / 1000), outcome = call.outcome, detail = call.detail,
      "runBy" = NULL, "runningUntil" = NULL
    FROM ${tableOf(rows)} WHERE stored.id = call.id AND stored.id = ANY(${rows.map(({ id }) => id)}::uuid[])`;
  await writePayloads(db, rows);
}

type Stored = Pick<CallRecord, "id" | "at" | "outcome">;

async function lockStored(db: Db, rows: readonly CallRow[]): Promise<Map<string, Stored>> {
  if (rows.length === 0) return new Map();
  const found = await db.$queryRaw<Stored[]>`
    SELECT id, outcome, (extract(epoch FROM at) * 1000)::float8 AS at FROM "AuditRecord"
    WHERE id = ANY(${rows.map(({ id }) => id)}::uuid[]) AND "tenantId" IN (${livingTenantsOf(rows)})
    ORDER BY id FOR UPDATE`;
  return new Map(found.map((stored) => [stored.id, stored]));
}

async function writeBatch(
  db: Db,
  rows: readonly CallRow[],
  mayBeStored: (id: string) => boolean,
): Promise<void> {
  // Only these are looked up, since ON CONFLICT would slow down every row of every batch.
  const stored = await lockStored(
    db,
    rows.filter(({ id }) => mayBeStored(id)),
  );
  const added: CallRow[] = [];
  const ended: CallRow[] = [];
  const counted: CallRow[] = [];
  const uncounted: CallRow[] = [];
  for (const row of rows) {
    const before = stored.get(row.id);
    if (before && stageOf(before) >= stageOf(row)) continue;
    (before ? ended : added).push(row);
    if (row.outcome !== RUNNING) counted.push(row);
    if (before?.outcome === INTERRUPTED) uncounted.push({ ...row, ...before });
  }
  await insertRecords(db, added);
  await endRecords(db, ended);
  await countCalls(db, counted, uncounted);
  await countUse(db, counted, uncounted);
}

/**
 * Stores records, oldest first, together with their counts. Doing so again changes nothing. Where `mayBeStored` has
 * missed one, or two processes race, the primary key fails the batch.
 */
export async function writeRecords(
  { store }: Pick<Services, "store">,
  rows: readonly CallRow[],
  mayBeStored: (id: string) => boolean = () => true,
): Promise<void> {
  for (const batch of chunksOf(rows)) {
    await store.db.$transaction((db) => writeBatch(db, batch, mayBeStored), TRANSACTION_LIMITS);
  }
}

export async function renewLeases(
  { store }: Services,
  ids: string[],
  { runningUntil }: Lease,
): Promise<void> {
  await store.db.$executeRaw`
    UPDATE "AuditRecord" SET "runningUntil" = ${runningUntil} WHERE id IN (
      SELECT id FROM "AuditRecord" WHERE id = ANY(${ids}::uuid[]) AND outcome = ${RUNNING} FOR UPDATE SKIP LOCKED
    )`;
}

/** Ends the running records that match, as interrupted. */
export async function interruptRecords(
  services: Pick<Services, "store">,
  where: Prisma.AuditRecordWhereInput,
): Promise<void> {
  const running = await services.store.db.auditRecord.findMany({
    where: { AND: [{ runningUntil: { not: null } }, where] },
  });
  const rows = running.map((row) => callRecord.parse({ ...row, at: row.at.getTime(), outcome: INTERRUPTED }));
  await writeRecords(services, rows);
}
