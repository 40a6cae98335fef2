import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../core/base/collections";
import type { Role } from "../../core/base/fields";
import { fieldProblem, invalid, managedByConfig, Problem } from "../../core/base/problem";
import type { AuditedWrite } from "../../store/audit/record";
import { updateRows } from "../../store/bulk";
import { topics } from "../../store/changes";
import type { Member as MemberRow, Prisma } from "../../store/generated/client";
import { newId } from "../../store/ids";
import { chunksOf, idsOf } from "../../store/rows";
import type { Db, Write } from "../../store/store";
import { change, isEmail, isPending, memberOf, type Context, type Member } from "./principal";
import { dropSignedLists } from "./signed-lists";
import { revokeMintedForOthers, revokeTokens } from "./tokens";

export interface MemberChange {
  readonly name?: string | null;
  readonly groups?: string[];
  readonly role?: Role;
  readonly disabled?: boolean;
}

export function noSuchMember(handle: string): Problem {
  return new Problem("not_found", `There is no member ${handle} in this tenant.`);
}

/** Also checked here, since the service account may have been made after the request was let in. */
async function findRow(db: Db, { tenant, token }: Context, handle: string): Promise<MemberRow | null> {
  const row = await db.member.findUnique({ where: { tenantId_handle: { tenantId: tenant.id, handle } } });
  if (row?.service && token?.access === "host")
    throw new Problem("forbidden", "A host token does not reach service accounts.");
  return row;
}

export async function findMember(context: Context, handle: string): Promise<Member & { disabled: boolean }> {
  if (handle === context.member.handle) return { ...context.member, disabled: false };
  const row = await findRow(context.store.db, context, handle);
  if (!row) throw noSuchMember(handle);
  return { ...memberOf(row), disabled: row.disabled };
}

function isActiveAdmin({ role, disabled }: MemberRow): boolean {
  return role === "admin" && !disabled;
}

async function keepAnAdmin(db: Db, tenantId: string): Promise<void> {
  if ((await db.member.count({ where: { tenantId, role: "admin", disabled: false } })) === 0) {
    throw new Problem("conflict", "A tenant needs an admin: make another member one first.");
  }
}

/** For the record of a change: what the rules knew of the member until then, which can explain a lost tool. */
export function formerPlace({ role, groups }: MemberRow): { before: { role: Role; groups: string[] } } {
  return { before: { role, groups } };
}

/** A directory must go on removing leavers after it has removed the admin who connected it. */
export async function leaveScimTokensToTenant(
  write: Write,
  members: readonly MemberRow[],
  only: Prisma.TokenWhereInput = {},
): Promise<void> {
  const admins = members.filter(({ role }) => role === "admin");
  if (admins.length === 0) return;
  const tokens = await write.db.token.findMany({
    where: { ...only, memberId: { in: idsOf(admins) }, access: "scim", revokedAt: null },
    select: { id: true, member: { select: { tenantId: true, handle: true } } },
  });
  const patches = tokens.map(({ id, member }) => {
    return { id, memberId: null, parentId: null, tenantId: member?.tenantId, formerOwner: member?.handle };
  });
  await updateRows(write.db, "Token", patches);
  write.touch(...tokens.map((token) => topics.token(token.id)));
}

type Wanted = MemberChange &
  Partial<Pick<MemberRow, "managed" | "accountId" | "handle" | "deactivatedAt" | "scimGroups">>;

export interface Alteration {
  readonly before: MemberRow;
  readonly wanted: Wanted;
}

interface Altered extends Alteration {
  readonly after: MemberRow;
}

/** Only the directory takes away a group that it gave, and whoever enables a member ends their deactivation. */
function withDirectory(before: MemberRow, wanted: Wanted): Wanted {
  const { managed = before.managed, groups = before.groups, scimGroups = before.scimGroups } = wanted;
  return {
    ...wanted,
    groups: managed ? groups : [...new Set([...groups, ...scimGroups])],
    deactivatedAt: wanted.disabled === false ? null : wanted.deactivatedAt,
  };
}

async function takeBackAsFormerAdmins(write: Write, altered: readonly Altered[]): Promise<void> {
  const former = altered.filter(({ before, after }) => isActiveAdmin(before) && !isActiveAdmin(after));
  if (former.length === 0) return;
  const disabled = former.filter(({ after }) => after.disabled).map(({ before }) => before);
  // A file that drops a member revokes the tokens that it gave them.
  await leaveScimTokensToTenant(write, disabled, { managed: false });
  const ids = former.map(({ before }) => before.id);
  await revokeMintedForOthers(write, ids);
  await write.db.invitation.deleteMany({ where: { inviterId: { in: ids } } });
}

/** With a scim token, a member could put themselves in any group. */
async function takeBackScimTokens(write: Write, altered: readonly Altered[]): Promise<void> {
  const members = altered
    .filter(({ after }) => !after.disabled && after.role !== "admin")
    .map(({ before }) => before)
    .filter(({ disabled, role }) => disabled || role === "admin");
  if (members.length === 0) return;
  const leftToTenant = [...groupBy(members, ({ tenantId }) => tenantId)].map(([tenantId, owners]) => ({
    tenantId,
    formerOwner: { in: owners.map(({ handle }) => handle) },
  }));
  const own = { memberId: { in: idsOf(members) }, managed: false };
  await revokeTokens(write, { access: "scim", OR: [own, ...leftToTenant] });
}

/** An auditor calls no tools, unless the config file gives them a token for that. */
async function takeBackFromAuditors(write: Write, altered: readonly Altered[]): Promise<void> {
  const auditors = altered.filter(
    ({ before, after }) => after.role === "auditor" && before.role !== "auditor",
  );
  if (auditors.length === 0) return;
  const memberId = { in: auditors.map(({ before }) => before.id) };
  await revokeTokens(write, { memberId, access: "use", managed: false });
  await write.db.connectedClient.deleteMany({ where: { memberId } });
}

/** Whoever is disabled while deactivated must stay out when the directory lets them in again. */
async function noteDisabledWhileDeactivated({ db }: Write, altered: readonly Altered[]): Promise<void> {
  const ids = altered
    .filter(({ before, wanted, after }) => wanted.disabled && before.deactivatedAt && after.deactivatedAt)
    .map(({ before }) => before.id);
  if (ids.length === 0) return;
  await db.scimUser.updateMany({ where: { memberId: { in: ids } }, data: { wasDisabled: true } });
}

function patchOf({ before, wanted }: Alteration): Partial<MemberRow> & { id: string } {
  const given = Object.entries<unknown>(withDirectory(before, wanted) as Record<string, unknown>);
  return { ...Object.fromEntries(given.filter(([, value]) => value !== undefined)), id: before.id };
}

/**
 * Changes members' rows, and takes back what only their former roles could issue. Each member is named once, as this
 * write has read them. The number of statements does not grow with theirs.
 */
export async function alterMembers(write: Write, alterations: readonly Alteration[]): Promise<void> {
  for (const some of chunksOf(alterations)) {
    const altered = some.map(({ before, wanted }) => {
      const patch = patchOf({ before, wanted });
      return { before, wanted, patch, after: { ...before, ...patch } };
    });
    await updateRows(
      write.db,
      "Member",
      altered.map(({ patch }) => patch),
    );
    for (const { after } of altered) {
      write.touch(topics.member(after.id));
      if (after.disabled) write.touch(topics.retired(after.id));
    }
    await noteDisabledWhileDeactivated(write, altered);
    const regrouped = altered.filter(({ before, after }) => !isDeepStrictEqual(before.groups, after.groups));
    await dropSignedLists(
      write,
      regrouped.map(({ after }) => after),
    );
    await takeBackAsFormerAdmins(write, altered);
    await takeBackScimTokens(write, altered);
    await takeBackFromAuditors(write, altered);
  }
}

export async function alterMember(write: Write, before: MemberRow, wanted: Wanted): Promise<MemberRow> {
  await alterMembers(write, [{ before, wanted }]);
  return { ...before, ...patchOf({ before, wanted }) };
}

function refuseAgainstDirectory(before: MemberRow, { role, groups }: MemberChange): void {
  if (isPending(before) && role && role !== "member")
    throw invalid("role", "must be member until they have signed in: an invitation can give another");
  const dropped = groups && before.scimGroups.find((group) => !groups.includes(group));
  if (dropped) {
    const message = `must keep ${dropped}, which the directory gave: remove them from it there`;
    throw fieldProblem("conflict", [{ field: "groups", message }]);
  }
}

export function putMember(context: Context, handle: string, input: MemberChange): Promise<void> {
  const tenantId = context.tenant.id;
  if (!isEmail(handle) && input.role && input.role !== "member") {
    throw invalid("role", "must be member for a hosted member or a service account");
  }
  return change(context, async (write) => {
    const before = await findRow(write.db, context, handle);
    if (!before) {
      if (isEmail(handle))
        throw invalid("member", "is not a member yet: invite them, or use a hosted id without @");
      await write.db.member.create({
        data: { groups: [], ...input, id: newId(), tenantId, handle, role: "member", createdAt: write.now },
      });
      await write.audit("member.create", handle, { ...input });
      return;
    }
    if (before.managed) throw managedByConfig(`The member ${handle}`);
    refuseAgainstDirectory(before, input);
    await alterMember(write, before, input);
    if (isActiveAdmin(before)) await keepAnAdmin(write.db, tenantId);
    await write.audit("member.update", handle, { ...input, ...formerPlace(before) });
  });
}

export async function deleteMember(
  write: AuditedWrite,
  member: MemberRow,
  { byDirectory = false } = {},
): Promise<void> {
  const { id, tenantId, handle } = member;
  if (member.managed && !byDirectory) throw managedByConfig(`The member ${handle}`);

  await leaveScimTokensToTenant(write, [member]);
  const isInDirectory =
    byDirectory ||
    member.scimGroups.length > 0 ||
    (await write.db.scimUser.count({ where: { memberId: id } })) > 0;
  if (isInDirectory) await write.db.scimRemoval.create({ data: { memberId: id, tenantId, email: handle } });
  await revokeTokens(write, { memberId: id });
  // Not left to the cascade, which would trip over the access tokens that have just been changed.
  await write.db.connectedClient.deleteMany({ where: { memberId: id } });
  await write.db.member.delete({ where: { id } });
  if (isActiveAdmin(member) && !byDirectory) await keepAnAdmin(write.db, tenantId);
  write.touch(topics.member(id), topics.owner(id), topics.retired(id));
  write.send({ kind: "tokensLeft" });
  await write.audit("member.remove", handle);
}

export function removeMember(context: Context, handle: string): Promise<void> {
  return change(context, async (write) => {
    const member = await findRow(write.db, context, handle);
    if (!member) throw noSuchMember(handle);
    await deleteMember(write, member);
  });
}

/** Removes some of a member's connections. Their overlays, failures and discoveries under way go with them, by cascade. */
export async function dropConnections(
  write: Write,
  where: Prisma.ConnectionWhereInput & { memberId: string },
): Promise<number> {
  const dropped = await write.db.connection.findMany({
    where,
    select: { id: true, oauth: { select: { id: true } } },
  });
  if (dropped.length > 0) await write.db.connection.deleteMany({ where });
  if (dropped.some(({ oauth }) => oauth !== null)) write.send({ kind: "tokensLeft" });
  write.touch(topics.owner(where.memberId), ...dropped.map(({ id }) => topics.retired(id)));
  return dropped.length;
}
