// The files of a pack's skills are written, read and deleted a little at a time, outside any transaction, so that no
// tenant waits for another's. A set of files never changes, and counts only while a pack names it.
import { groupBy } from "../../core/base/collections";
import { forEachYielding } from "../../core/base/steps";
import type { Skill } from "../../formats/packs/pack";
import type { Prisma } from "../../store/generated/client";
import type { Services } from "../../store/services";
import type { Db } from "../../store/store";

/** Each batch is a statement and a flush. One of this size keeps the embedded store for some 10 ms. */
const BATCH_BYTES = 2 ** 19;
/** What a row costs, counted as bytes, so that a batch of tiny files is no slower than one of large ones. */
const ROW_BYTES = 2 ** 11;
/** No install takes this long between storing its files and naming them. */
const ABANDONED_AFTER_MS = 86_400_000;

export interface SkillFile {
  readonly skill: string;
  readonly path: string;
  readonly executable: boolean;
  readonly bytes: Buffer;
}

type Part = Omit<SkillFile, "bytes"> & { readonly bytes: Uint8Array<ArrayBuffer> };

/** A file that does not fit goes on in the next batch. */
function* batchesOf(skills: readonly Skill[]): Generator<Part[]> {
  let batch: Part[] = [];
  let room = BATCH_BYTES;
  for (const { name: skill, files } of skills) {
    for (const [path, { bytes, executable }] of files) {
      let start = 0;
      do {
        const part = new Uint8Array(bytes.subarray(start, start + room));
        batch.push({ skill, path, executable, bytes: part });
        start += part.length;
        room -= part.length + ROW_BYTES;
        if (room > 0) continue;
        yield batch;
        [batch, room] = [[], BATCH_BYTES];
      } while (start < bytes.length);
    }
  }
  if (batch.length > 0) yield batch;
}

export async function storeSkillFiles(
  { store, clock }: Services,
  set: { readonly tenantId: string; readonly filesId: string },
  skills: readonly Skill[],
): Promise<void> {
  const storedAt = new Date(clock.now());
  let batch = 0;
  for (const parts of batchesOf(skills)) {
    await store.db.skillFile.createMany({
      data: parts.map((part) => ({ ...set, ...part, batch, storedAt })),
    });
    batch += 1;
  }
}

async function batchesWith(db: Db, where: Prisma.SkillFileWhereInput): Promise<number[]> {
  const rows = await db.skillFile.groupBy({ by: ["batch"], where, orderBy: { batch: "asc" } });
  return rows.map(({ batch }) => batch);
}

async function isInUse(db: Db, filesId: string): Promise<boolean> {
  return (await db.pack.count({ where: { filesId } })) > 0;
}

/** Nothing if the pack has been replaced or removed meanwhile, since a part may then be missing. */
export async function readSkillFiles(
  db: Db,
  filesId: string,
  skills: string[],
  path?: string,
): Promise<SkillFile[] | undefined> {
  const where = { filesId, skill: { in: skills }, path };
  const select = { skill: true, path: true, executable: true, bytes: true };
  const parts: Part[] = [];
  for (const batch of await batchesWith(db, where)) {
    parts.push(...(await db.skillFile.findMany({ where: { ...where, batch }, select })));
  }
  if (!(await isInUse(db, filesId))) return undefined;
  const files: SkillFile[] = [];
  await forEachYielding([...groupBy(parts, (part) => `${part.skill}/${part.path}`).values()], (ofFile) =>
    files.push({ ...(ofFile[0] as Part), bytes: Buffer.concat(ofFile.map(({ bytes }) => bytes)) }),
  );
  return files;
}

/** It never throws: what it leaves is found by the sweep. */
export async function dropIfUnused({ store: { db }, log }: Services, filesId: string): Promise<void> {
  try {
    if (await isInUse(db, filesId)) return;
    for (const batch of await batchesWith(db, { filesId })) {
      await db.skillFile.deleteMany({ where: { filesId, batch } });
    }
  } catch (error) {
    log.warn({ err: error }, "could not delete a pack's unused files");
  }
}

/** For what an interrupted install or removal has left. */
export async function sweepSkillFiles(services: Services): Promise<void> {
  const before = new Date(services.clock.now() - ABANDONED_AFTER_MS);
  const unused = await services.store.db.$queryRaw<{ filesId: string }[]>`
    SELECT DISTINCT "filesId" FROM "SkillFile" file
    WHERE "storedAt" < ${before} AND NOT EXISTS (SELECT 1 FROM "Pack" WHERE "filesId" = file."filesId")`;
  for (const { filesId } of unused) await dropIfUnused(services, filesId);
}
