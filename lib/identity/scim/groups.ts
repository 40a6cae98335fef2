// A group is a name that members carry. The directory sees and changes only the people whom it has put in one.
import { z } from "zod";
import { groups as groupList, label } from "../../core/base/fields";
import { invalid, parseOrRefuse } from "../../core/base/problem";
import type { AuditedWrite } from "../../store/audit/record";
import type { Member, ScimGroup } from "../../store/generated/client";
import { newId } from "../../store/ids";
import { chunksOf } from "../../store/rows";
import type { Db } from "../../store/store";
import { alterMembers, formerPlace, type Alteration } from "../tenancy/members";
import { PEOPLE } from "../tenancy/principal";
import { GROUP } from "./attributes";
import { directoryChange, type Directory } from "./directory";
import { ScimError } from "./error";
import { externalId, isId, metaOf, noSuch, textIn, type Resource, type Resources } from "./resources";

const groupInput = z.object({
  displayName: label,
  externalId,
  members: z.array(z.object({ value: z.uuid("is not the id of a user").toLowerCase() })).default([]),
});
type GroupInput = z.output<typeof groupInput>;

function membersOf(db: Db, tenantId: string, names: string[]): Promise<Member[]> {
  return db.member.findMany({ where: { tenantId, scimGroups: { hasSome: names } }, orderBy: { id: "asc" } });
}

function present(directory: Directory, group: ScimGroup, members: readonly Member[]): Resource {
  const { id, displayName } = group;
  const users = `${directory.links.scim(directory.tenant.slug)}/Users`;
  return {
    id,
    externalId: group.externalId ?? undefined,
    displayName,
    members: members.map((member) => ({
      value: member.id,
      $ref: `${users}/${member.id}`,
      type: "User",
      display: member.handle,
    })),
    meta: metaOf(directory, GROUP, group),
  };
}

async function findGroup(db: Db, { tenant }: Directory, id: string): Promise<[ScimGroup, Member[]]> {
  const group = isId(id) ? await db.scimGroup.findUnique({ where: { id, tenantId: tenant.id } }) : null;
  if (!group) throw noSuch(GROUP);
  return [group, await membersOf(db, tenant.id, [group.displayName])];
}

async function refuseTakenName(db: Db, tenantId: string, displayName: string, id?: string): Promise<void> {
  const others = await db.scimGroup.findMany({
    where: { tenantId, id: { not: id } },
    select: { displayName: true },
  });
  if (others.some((other) => other.displayName.toLowerCase() === displayName.toLowerCase()))
    throw new ScimError("uniqueness", "displayName: is that of another group");
}

/** A removed user is passed over: a directory that still lists one must be able to take others out of the group. */
async function findUsers(db: Db, tenantId: string, ids: string[]): Promise<Member[]> {
  const found: Member[] = [];
  for (const some of chunksOf(ids)) {
    const members = await db.member.findMany({ where: { tenantId, id: { in: some }, ...PEOPLE } });
    const removed = await db.scimRemoval.findMany({ where: { tenantId, memberId: { in: some } } });
    const known = new Set([...members.map(({ id }) => id), ...removed.map(({ memberId }) => memberId)]);
    const unknown = some.find((id) => !known.has(id));
    if (unknown) throw invalid("members", `${unknown} is not the id of a user`);
    found.push(...members);
  }
  return found;
}

/** Takes a member out of one group, into another, or both. The config file alone sets its members' real groups. */
function moveOf(member: Member, from?: string, to?: string): Alteration {
  const moved = (names: string[]): string[] => [
    ...new Set([...names.filter((name) => name !== from), ...(to === undefined ? [] : [to])]),
  ];
  const groups = member.managed ? member.groups : moved(member.groups);
  if (to !== undefined && !groupList.safeParse(groups).success)
    throw invalid("members", `${member.handle} is in too many groups`);
  return { before: member, wanted: { groups, scimGroups: moved(member.scimGroups) } };
}

async function move(write: AuditedWrite, moves: readonly Alteration[]): Promise<void> {
  await alterMembers(write, moves);
  for (const { before, wanted } of moves) {
    if (before.managed) continue;
    await write.audit("member.update", before.handle, { groups: wanted.groups, ...formerPlace(before) });
  }
}

/** Returns whether anybody joined or left. */
async function setMembers(
  write: AuditedWrite,
  group: ScimGroup,
  before: Member[],
  input: GroupInput,
): Promise<boolean> {
  const [from, to] = [group.displayName, input.displayName];
  const wanted = new Set(input.members.map(({ value }) => value));
  const joining = new Set(wanted);
  const moves: Alteration[] = [];
  for (const member of before) {
    joining.delete(member.id);
    if (!wanted.has(member.id)) moves.push(moveOf(member, from));
    else if (from !== to) moves.push(moveOf(member, from, to));
  }
  const joiners = await findUsers(write.db, group.tenantId, [...joining]);
  await move(write, [...moves, ...joiners.map((member) => moveOf(member, undefined, to))]);
  return joiners.length > 0 || before.some(({ id }) => !wanted.has(id));
}

export const groups: Resources = {
  type: GROUP,

  count: ({ store, tenant }) => store.db.scimGroup.count({ where: { tenantId: tenant.id } }),

  async list(directory, { equalities, page, withMembers }) {
    const tenantId = directory.tenant.id;
    const id = isId(equalities.id) ? equalities.id : undefined;
    return directory.store.readInSnapshot(async (db) => {
      const rows = await db.scimGroup.findMany({
        where: { tenantId, id, externalId: textIn(equalities.externalId) },
        orderBy: { id: "asc" },
        ...page,
      });
      const byName = new Map<string, Member[]>(rows.map(({ displayName }) => [displayName, []]));
      for (const member of withMembers ? await membersOf(db, tenantId, [...byName.keys()]) : [])
        for (const name of member.scimGroups) byName.get(name)?.push(member);
      return rows.map((row) => present(directory, row, byName.get(row.displayName) ?? []));
    });
  },

  create(directory, sent) {
    const input = parseOrRefuse(groupInput, sent);
    const { members, ...names } = input;
    const tenantId = directory.tenant.id;
    return directoryChange(directory, async (write) => {
      await refuseTakenName(write.db, tenantId, input.displayName);
      const group = await write.db.scimGroup.create({
        data: { ...names, id: newId(), tenantId, createdAt: write.now, updatedAt: write.now },
      });
      await write.audit("group.create", group.displayName);
      await setMembers(write, group, [], input);
      return present(directory, ...(await findGroup(write.db, directory, group.id)));
    });
  },

  update: (directory, id, edit) =>
    directoryChange(directory, async (write) => {
      const [group, members] = await findGroup(write.db, directory, id);
      const input = parseOrRefuse(groupInput, edit(present(directory, group, members)));
      const names = { displayName: input.displayName, externalId: input.externalId ?? null };
      const isRenamed = names.displayName !== group.displayName;
      if (isRenamed) await refuseTakenName(write.db, group.tenantId, names.displayName, id);
      const hasOtherMembers = await setMembers(write, group, members, input);
      if (isRenamed || hasOtherMembers || names.externalId !== group.externalId) {
        await write.db.scimGroup.update({ where: { id }, data: { ...names, updatedAt: write.now } });
        await write.audit("group.update", group.displayName, names);
      }
      return present(directory, ...(await findGroup(write.db, directory, id)));
    }),

  remove: (directory, id) =>
    directoryChange(directory, async (write) => {
      const [group, members] = await findGroup(write.db, directory, id);
      await move(
        write,
        members.map((member) => moveOf(member, group.displayName)),
      );
      await write.db.scimGroup.delete({ where: { id } });
      await write.audit("group.remove", group.displayName);
    }),
};
