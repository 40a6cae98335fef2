import { z } from "zod";
import type { Db } from "../store/store";
import { MEMBER, memberPathsOf } from "../upstream/stdio/member-paths";
import { definitionOf } from "./tenant-setup";

/** Where any tenant's programs keep members' folders. The sandbox hides those from every other program too. */
export async function parentsOfMemberFolders(db: Db): Promise<string[]> {
  const rows = await db.provider.findMany({ where: { definition: { contains: MEMBER } } });
  return rows.flatMap((row) => memberPathsOf(definitionOf(row))).map(({ parent }) => parent);
}

/** Of these names of cache folders, those that are the id of a provider or a member. */
export async function existingCacheOwners(db: Db, names: string[]): Promise<string[]> {
  const ids = names.filter((name) => z.guid().safeParse(name).success);
  const query = { where: { id: { in: ids } }, select: { id: true } };
  const rows = [...(await db.provider.findMany(query)), ...(await db.member.findMany(query))];
  return rows.map(({ id }) => id);
}
