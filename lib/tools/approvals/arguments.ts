// A held call's arguments. They can be large, so they are read only to resume the call or to show them.
// They are stored in chunks, since a value is copied many times on its way to the database and back.
import { ScratchBytes } from "../../core/base/scratch-bytes";
import { oneLine } from "../../core/base/text";
import { slicesOf } from "../../core/json/pieces";
import type { RawJson } from "../../core/json/raw";
import type { Approval } from "../../store/generated/client";
import { newId } from "../../store/ids";
import type { Keys } from "../../store/keys";
import type { Services } from "../../store/services";
import type { Db, Write } from "../../store/store";

const PREVIEW_LENGTH = 160;
export const CHUNK_LENGTH = 2 ** 18;
/** For a chunk that is one unit longer, at three bytes to a unit. */
const MAX_CHUNK_BYTES = 3 * (CHUNK_LENGTH + 1);
/** Far longer than staging takes. */
const STAGED_KEPT_MS = 3_600_000;

/** Chunks that wait for the approval that will have this id. */
export interface Staged {
  readonly id: string;
  readonly count: number;
}

export function sealPreview(keys: Keys, id: string, json: RawJson): Approval["preview"] {
  return keys.seal(oneLine(json.slice(0, 10 * PREVIEW_LENGTH), PREVIEW_LENGTH), `approval preview ${id}`);
}

export function previewOf(keys: Keys, { id, preview }: Approval): string {
  return keys.open(preview, `approval preview ${id}`) ?? "";
}

/** A chunk opens only for its approval, in its position, and among as many others as it was written with. */
function rowOf(id: string, position: number, count: number): string {
  return count === 1 ? `approval arguments ${id}` : `approval arguments ${id} ${position} of ${count}`;
}

/** Whether they have to be staged, since writing them in one transaction would hold up others. */
export function isLarge(json: RawJson): boolean {
  return json.length > CHUNK_LENGTH;
}

/** For arguments that are not large. */
export async function storeArguments(db: Db, keys: Keys, id: string, json: RawJson): Promise<void> {
  const sealed = keys.seal(json, rowOf(id, 0, 1));
  await db.approvalArguments.createMany({ data: { sealedFor: id, approvalId: id, position: 0, sealed } });
}

/** Writes each chunk by itself, and afterwards deletes them unless `work` has attached them to their approval. */
export async function withStaged<Result>(
  { store, clock, log }: Services,
  json: RawJson,
  work: (staged: Staged) => Promise<Result>,
): Promise<Result> {
  const id = newId();
  const stagedAt = new Date(clock.now());
  const chunks = [...slicesOf(json, CHUNK_LENGTH)];
  try {
    for (const [position, chunk] of chunks.entries()) {
      const sealed = store.keys.seal(chunk, rowOf(id, position, chunks.length));
      await store.db.approvalArguments.createMany({ data: { sealedFor: id, position, sealed, stagedAt } });
    }
    return await work({ id, count: chunks.length });
  } finally {
    await store.db.approvalArguments
      .deleteMany({ where: { sealedFor: id, approvalId: null } })
      .catch((error: unknown) => log.warn({ err: error }, "staged arguments were left for the sweep"));
  }
}

export async function attachStaged(db: Db, { id, count }: Staged): Promise<void> {
  const data = { approvalId: id, stagedAt: null };
  const attached = await db.approvalArguments.updateMany({ where: { sealedFor: id }, data });
  if (attached.count !== count) throw new Error("An approval's staged arguments are incomplete.");
}

/** Deletes what a killed process had staged. */
export async function sweepStaged({ store, clock }: Services): Promise<void> {
  const stagedAt = { lt: new Date(clock.now() - STAGED_KEPT_MS) };
  await store.db.approvalArguments.deleteMany({ where: { approvalId: null, stagedAt } });
}

/** Returns undefined if they were deleted to make room. The caller releases them. */
export async function loadArgumentBytes(
  { store }: Services,
  { id }: Approval,
): Promise<ScratchBytes | undefined> {
  const count = await store.db.approvalArguments.count({ where: { approvalId: id } });
  let whole: ScratchBytes | undefined;
  for (let position = 0; position < count; position += 1) {
    const row = await store.db.approvalArguments.findUnique({
      where: { sealedFor_position: { sealedFor: id, position } },
      select: { sealed: true },
    });
    if (!row) return undefined;
    const chunk = store.keys.openBytes(row.sealed, rowOf(id, position, count));
    if (chunk === undefined) throw new Error("An approval's arguments could not be decrypted.");
    // Version 0.1.0 stored them in one chunk of any size.
    whole ??= new ScratchBytes(chunk.length + (count - 1) * MAX_CHUNK_BYTES);
    whole.add(chunk);
  }
  return whole;
}

export async function loadArguments(services: Services, approval: Approval): Promise<RawJson | undefined> {
  return (await loadArgumentBytes(services, approval))?.takeText();
}

/**
 * Returns false if `bytes` more would take the member's open approvals past `limit`. Otherwise it trims the arguments
 * of their ended ones to the same limit. Those of approved calls go last, so that an agent cannot push out what it
 * has done, and large ones go before small ones.
 */
export async function makeRoom(
  { db, now }: Write,
  memberId: string,
  { bytes, limit }: { bytes: number; limit: number },
): Promise<boolean> {
  // octet_length reads a value's header and not the value.
  const [room] = await db.$queryRaw<{ fits: boolean }[]>`
    WITH stored AS (
      SELECT id, sum(octet_length(sealed)) AS bytes, COALESCE(decision <> 'reject', false) AS "wasApproved",
        state NOT IN ('used', 'rejected') AND "expiresAt" > ${now} AS "isOpen"
      FROM "Approval" JOIN "ApprovalArguments" ON "approvalId" = id WHERE "memberId" = ${memberId}::uuid
      GROUP BY id
    ), room AS (
      SELECT COALESCE(sum(bytes), 0) <= ${limit - bytes}::bigint AS fits FROM stored WHERE "isOpen"
    ), ended AS (
      SELECT id, sum(bytes) OVER (ORDER BY "wasApproved" DESC, bytes, id DESC) AS total FROM stored WHERE NOT "isOpen"
    ), trimmed AS (
      DELETE FROM "ApprovalArguments"
      WHERE "approvalId" IN (SELECT id FROM ended, room WHERE fits AND total > ${limit}::bigint)
    )
    SELECT fits FROM room`;
  return room?.fits === true;
}
