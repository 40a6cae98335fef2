// A SCIM user is a member who is a person. Nothing here reads or writes an account, so no answer can tell of one.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { email, label, text } from "../../core/base/fields";
import { invalid, parseOrRefuse } from "../../core/base/problem";
import type { AuditedWrite } from "../../store/audit/record";
import type { Member, Prisma } from "../../store/generated/client";
import { newId } from "../../store/ids";
import { idsOf } from "../../store/rows";
import type { Db } from "../../store/store";
import { alterMember, deleteMember } from "../tenancy/members";
import { isPending, PEOPLE } from "../tenancy/principal";
import { deactivate, reactivate } from "./activation";
import { USER, type Attributes } from "./attributes";
import { directoryChange, type Directory } from "./directory";
import { ScimError } from "./error";
import { externalId, isId, metaOf, noSuch, textIn, type Resource, type Resources } from "./resources";

const part = text(256).optional();

const userInput = z.object({
  userName: text(256).trim().min(1, "must not be empty"),
  externalId,
  displayName: part,
  name: z
    .object({
      formatted: part,
      familyName: part,
      givenName: part,
      middleName: part,
      honorificPrefix: part,
      honorificSuffix: part,
    })
    .optional(),
  emails: z
    .array(z.object({ value: text(256), display: part, type: part, primary: z.boolean().optional() }))
    .max(20)
    .transform((emails) => (emails.length > 0 ? emails : undefined))
    .optional(),
  active: z.boolean().optional(),
});
type UserInput = z.output<typeof userInput>;

const WITH_SCIM = { scim: true } as const;
type Row = Prisma.MemberGetPayload<{ include: typeof WITH_SCIM }>;

/** A member whom the directory has not written yet is shown by their email, so that it can match them. */
function present(directory: Directory, { id, handle, name, createdAt, deactivatedAt, scim }: Row): Resource {
  const known = {
    userName: handle,
    displayName: name ?? undefined,
    emails: [{ value: handle, type: "work", primary: true }],
  };
  const meta = metaOf(directory, USER, { id, createdAt, updatedAt: scim?.updatedAt ?? createdAt });
  return { id, ...(scim ? (scim.attributes as Attributes) : known), active: deactivatedAt === null, meta };
}

interface Namesake {
  readonly id: string;
  /** Whether the directory gave them that name. Until it writes a member, their name is their email. */
  readonly isWritten: boolean;
}

/** In SQL, since an OR across the two tables would read every member of the tenant. */
function namesakesOf(db: Db, tenantId: string, userName: string): Promise<Namesake[]> {
  const lower = userName.toLowerCase();
  return db.$queryRaw`
    SELECT id, true AS "isWritten" FROM "Member" JOIN "ScimUser" ON "memberId" = id
    WHERE "tenantId" = ${tenantId}::uuid AND "userName" = ${lower}
    UNION ALL
    SELECT id, false FROM "Member" LEFT JOIN "ScimUser" ON "memberId" = id
    WHERE "tenantId" = ${tenantId}::uuid AND handle = ${lower} AND "memberId" IS NULL`;
}

function refuseIfAny(namesakes: readonly Namesake[]): void {
  if (namesakes.length > 0) throw new ScimError("uniqueness", "userName: is that of another user");
}

async function findUser(db: Db, { tenant }: Directory, id: string): Promise<Row> {
  const where = { id, tenantId: tenant.id, ...PEOPLE };
  const row = isId(id) ? await db.member.findFirst({ where, include: WITH_SCIM }) : null;
  if (!row) throw noSuch(USER);
  return row;
}

/** The likeliest first. Entra ID's userName can look like an address without being the one that signs in. */
function addressesOf({ userName, emails = [] }: UserInput): string[] {
  const chosen = emails.find(({ primary }) => primary) ?? emails.find(({ type }) => type === "work");
  const candidates = [chosen?.value, userName, emails[0]?.value];
  return candidates.flatMap((candidate) => email.safeParse(candidate).data ?? []);
}

function nameOf({ displayName, name }: UserInput): string | undefined {
  const joined = [name?.givenName, name?.familyName].join(" ");
  return label.safeParse(displayName ?? name?.formatted ?? joined).data;
}

function addressTaken(address: string): ScimError {
  return new ScimError("uniqueness", `emails: ${address} is the address of another user`);
}

/** A member who has signed in keeps their account's address. So does a leaver, whose address Entra ID scrambles. */
async function handleFor(db: Db, member: Member, input: UserInput, isActive: boolean): Promise<string> {
  const [address = member.handle] = addressesOf(input);
  if (!isPending(member) || !isActive || address === member.handle) return member.handle;
  if (await db.member.count({ where: { tenantId: member.tenantId, handle: address } }))
    throw addressTaken(address);
  return address;
}

async function storeAttributes(write: AuditedWrite, row: Row, input: UserInput): Promise<Row["scim"]> {
  const { id: memberId } = row;
  const { active, ...kept } = input;
  const userName = input.userName.toLowerCase();
  const attributes = JSON.parse(JSON.stringify(kept)) as Prisma.InputJsonObject;
  const isSame = isDeepStrictEqual(attributes, row.scim?.attributes);
  if (isSame && active !== (row.deactivatedAt !== null)) return row.scim;
  const data = { userName, externalId: input.externalId ?? null, attributes, updatedAt: write.now };
  if (!isSame) await write.audit("scim.user", row.handle, { userName, externalId: data.externalId });
  return write.db.scimUser.upsert({ where: { memberId }, create: { memberId, ...data }, update: data });
}

/** `namesakes` are those who have the input's userName, if that is new to this member. */
async function save(
  write: AuditedWrite,
  directory: Directory,
  row: Row,
  input: UserInput,
  namesakes: readonly Namesake[],
): Promise<Resource> {
  refuseIfAny(namesakes.filter(({ id }) => id !== row.id));
  const scim = await storeAttributes(write, row, input);
  const wasActive = row.deactivatedAt === null;
  // A request that is silent about it lets nobody back in.
  const isActive = input.active ?? wasActive;
  const wanted = { name: nameOf(input) ?? row.name, handle: await handleFor(write.db, row, input, isActive) };

  let member: Member = row;
  if (!row.managed && (wanted.name !== row.name || wanted.handle !== row.handle)) {
    member = await alterMember(write, row, wanted);
    await write.audit("member.update", row.handle, wanted);
  }
  if (wasActive === isActive) return present(directory, { ...member, scim });
  if (isActive) await reactivate(write, directory, member);
  else await deactivate(write, member);
  return present(directory, await findUser(write.db, directory, row.id));
}

/** The member with this address if the directory has not written them yet, or else a new one with no account. */
async function memberFor(write: AuditedWrite, { tenant }: Directory, input: UserInput): Promise<Row> {
  const addresses = addressesOf(input);
  const [handle] = addresses;
  if (handle === undefined) throw invalid("userName", "must be an email address, unless emails has one");
  const tenantId = tenant.id;
  for (const address of new Set(addresses)) {
    const where = { tenantId_handle: { tenantId, handle: address } };
    const existing = await write.db.member.findUnique({ where, include: WITH_SCIM });
    if (existing?.scim) throw addressTaken(address);
    if (existing) return existing;
  }
  const place = { name: nameOf(input), role: "member" as const, groups: [] };
  await write.audit("member.create", handle, place);
  const data = { ...place, id: newId(), tenantId, handle, createdAt: write.now };
  return { ...(await write.db.member.create({ data })), scim: null };
}

export const users: Resources = {
  type: USER,

  count: ({ store, tenant }) => store.db.member.count({ where: { tenantId: tenant.id, ...PEOPLE } }),

  async list(directory, { equalities, page }) {
    const [userName, external] = [textIn(equalities.userName), textIn(equalities.externalId)];
    const { store, tenant } = directory;
    const namesakes = userName === undefined ? undefined : await namesakesOf(store.db, tenant.id, userName);
    if (namesakes?.length === 0) return [];
    const rows = await store.db.member.findMany({
      where: {
        tenantId: tenant.id,
        ...PEOPLE,
        id: isId(equalities.id) ? equalities.id : undefined,
        scim: external === undefined ? undefined : { externalId: external },
        AND: namesakes && { id: { in: idsOf(namesakes) } },
      },
      include: WITH_SCIM,
      orderBy: { id: "asc" },
      ...page,
    });
    return rows.map((row) => present(directory, row));
  },

  create(directory, sent) {
    const input = parseOrRefuse(userInput, sent);
    return directoryChange(directory, async (write) => {
      const namesakes = await namesakesOf(write.db, directory.tenant.id, input.userName);
      refuseIfAny(namesakes.filter(({ isWritten }) => isWritten));
      return save(write, directory, await memberFor(write, directory, input), input, namesakes);
    });
  },

  update: (directory, id, edit) =>
    directoryChange(directory, async (write) => {
      const row = await findUser(write.db, directory, id);
      const input = parseOrRefuse(userInput, edit(present(directory, row)));
      const isNewName = input.userName.toLowerCase() !== row.scim?.userName;
      const namesakes = isNewName ? await namesakesOf(write.db, row.tenantId, input.userName) : [];
      return save(write, directory, row, input, namesakes);
    }),

  remove: (directory, id) =>
    directoryChange(directory, async (write) => {
      const row = await findUser(write.db, directory, id);
      await write.db.invitation.deleteMany({ where: { tenantId: row.tenantId, email: row.handle } });
      await deleteMember(write, row, { byDirectory: true });
    }),
};
