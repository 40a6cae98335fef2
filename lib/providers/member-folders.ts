import type { Db } from "../store/store";
import { MEMBER, memberPathsOf } from "../upstream/stdio/member-paths";
import { definitionOf } from "./tenant-setup";

/** Where any tenant's programs keep members' folders. The sandbox hides those from every other program too. */
export async function parentsOfMemberFolders(db: Db): Promise<string[]> {
  const rows = await db.provider.findMany({ where: { definition: { contains: MEMBER } } });
  return rows.flatMap((row) => memberPathsOf(definitionOf(row))).map(({ parent }) => parent);
}

/** Of these ids, those of a tenant, a provider or a member. */
export async function existingCacheOwners(db: Db, ids: string[]): Promise<string[]> {
  const query = { where: { id: { in: ids } }, select: { id: true } };
  const found = await Promise.all([
    db.tenant.findMany(query),
    db.provider.findMany(query),
    db.member.findMany(query),
  ]);
  return found.flat().map(({ id }) => id);
}
