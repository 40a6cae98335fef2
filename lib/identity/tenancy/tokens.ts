import { groupBy } from "../../core/base/collections";
import type { Access } from "../../core/base/fields";
import { fieldProblem, invalid, Problem } from "../../core/base/problem";
import { topics } from "../../store/changes";
import type { Prisma, Token } from "../../store/generated/client";
import { newId } from "../../store/ids";
import { hashSecret, randomSecret } from "../../store/keys";
import type { Page } from "../../store/paging";
import { chunksOf, idsOf } from "../../store/rows";
import { by, containing, Keyset, type Sorted } from "../../store/sorting";
import type { Write } from "../../store/store";
import { change, profileFor, threadFor, type Context, type Member } from "./principal";
import { hasProfile } from "./profile-access";

const SECRET_PREFIX = "tsk_";
const MAX_HOSTED_SECONDS = 3600;

export interface TokenRequest {
  readonly name: string;
  readonly access: Access;
  readonly thread?: string | null;
  readonly profile?: string | null;
  readonly expiresIn?: number | null;
}

/** Without access tokens, which are shown and revoked as their connected client. */
export function liveAt(now: Date): Prisma.TokenWhereInput {
  return { clientId: null, revokedAt: null, OR: [{ expiresAt: null }, { expiresAt: { gt: now } }] };
}

/** A client that has redeemed its code, and can still refresh. */
export function connectedAt(now: Date): Prisma.ConnectedClientWhereInput {
  return { refreshHash: { not: null }, expiresAt: { gt: now } };
}

function checkAccess({ member: minter }: Context, member: Member, access: Access): void {
  const refuse = (message: string): Problem => fieldProblem("forbidden", [{ field: "access", message }]);
  if (member.hosted && access !== "use") throw refuse("must be use for a hosted member");
  if (member.service && access !== "use") throw refuse("must be use for a service account");
  if (access === "host" && minter.role !== "admin") throw refuse("may be host only for admins");
  if (minter.role === "auditor" && access !== "manage")
    throw refuse("must be manage for an auditor, who only reads");
}

/** A token never outlives the one that minted it. */
async function expiryOf(
  { token: parent, tenant }: Context,
  { db, now }: Write,
  member: Member,
  request: TokenRequest,
): Promise<Date | null> {
  const { maxTokenLifetime: limit } = await db.tenant.findUniqueOrThrow({ where: { id: tenant.id } });
  const seconds = request.expiresIn ?? (member.hosted ? MAX_HOSTED_SECONDS : (limit ?? Infinity));
  if (member.hosted && seconds > MAX_HOSTED_SECONDS) {
    throw invalid("expiresIn", `must be at most ${MAX_HOSTED_SECONDS} for a hosted member`);
  }
  if (limit !== null && seconds > limit) {
    throw invalid("expiresIn", `must be at most ${limit} seconds, this tenant's maxTokenLifetime`);
  }
  // Read anew, since a new limit may have shortened it while this request waited.
  const minter = parent && (await db.token.findUnique({ where: { id: parent.id } }));
  const expiry = Math.min(now.getTime() + seconds * 1000, minter?.expiresAt?.getTime() ?? Infinity);
  return Number.isFinite(expiry) ? new Date(expiry) : null;
}

export function mintToken(
  context: Context,
  member: Member,
  request: TokenRequest,
): Promise<Token & { secret: string }> {
  const { name, access } = request;
  checkAccess(context, member, access);
  const thread = threadFor(context, request.thread);
  const profile = profileFor(context, request.profile);
  // A service account's tokens outlive the admin who minted them.
  const parent = member.service ? undefined : context.token;
  const parentId = parent?.id;

  return change(context, async (write) => {
    const expiresAt = await expiryOf({ ...context, token: parent }, write, member, request);
    if (profile && !(await hasProfile(write.db, member.id, profile))) {
      throw invalid("profile", "is not a profile of this tenant");
    }
    const secret = SECRET_PREFIX + randomSecret();
    const stored = { id: newId(), memberId: member.id, hash: hashSecret(secret), createdAt: write.now };
    const token = await write.db.token.create({
      data: { ...stored, name, access, thread, profile, parentId, expiresAt },
    });
    await write.audit("token.mint", member.handle, {
      id: token.id,
      name,
      access,
      thread: thread || null,
      profile,
    });
    return { ...token, secret };
  });
}

const ORDERS = {
  name: [by.text("name"), by.id],
  createdAt: [by.time("createdAt"), by.id],
  lastUsedAt: [by.nullable(by.time("lastUsedAt")), by.id],
  expiresAt: [by.nullable(by.time("expiresAt")), by.id],
};

export async function listTokens(
  { store, clock }: Context,
  member: Member,
  query: Sorted<typeof ORDERS> & { readonly search?: string | undefined },
): Promise<Page<Token>> {
  const keyset = new Keyset(ORDERS, query);
  const live = { memberId: member.id, ...liveAt(new Date(clock.now())) };
  return keyset.pageOf(await store.db.token.findMany(keyset.find(live, containing(query.search, "name"))));
}

interface Revoked extends Pick<Token, "id" | "parentId"> {
  /** It and its descendants. */
  readonly count: number;
}

function countOf(revoked: readonly Revoked[] = []): number {
  return revoked.reduce((sum, { count }) => sum + count, 0);
}

/** Revokes these tokens and all that descend from them, with one statement for each generation. */
export async function revokeEachToken(write: Write, where: Prisma.TokenWhereInput): Promise<Revoked[]> {
  const revoked = await write.db.token.updateManyAndReturn({
    where: { ...where, revokedAt: null },
    data: { revokedAt: write.now },
    select: { id: true, parentId: true },
  });
  for (const { id } of revoked) write.touch(topics.token(id));
  const children: Revoked[][] = [];
  for (const parents of chunksOf(idsOf(revoked)))
    children.push(await revokeEachToken(write, { parentId: { in: parents } }));
  const byParent = groupBy(children.flat(), ({ parentId }) => parentId);
  return revoked.map((token) => ({ ...token, count: 1 + countOf(byParent.get(token.id)) }));
}

/** The same, and returns how many that was. */
export async function revokeTokens(write: Write, where: Prisma.TokenWhereInput): Promise<number> {
  return countOf(await revokeEachToken(write, where));
}

/** Revokes what these members' host tokens minted for hosted members. */
export async function revokeMintedForOthers(write: Write, memberIds: string[]): Promise<void> {
  const where = { memberId: { in: memberIds }, access: "host" } as const;
  const hosts = await write.db.token.findMany({ where, select: { id: true } });
  for (const parents of chunksOf(idsOf(hosts))) await revokeTokens(write, { parentId: { in: parents } });
}

export function revokeToken(context: Context, member: Member, id: string): Promise<void> {
  return change(context, async (write) => {
    const token = await write.db.token.findUnique({ where: { id, memberId: member.id, revokedAt: null } });
    if (!token) throw new Problem("not_found", "This member has no such token.");
    const revoked = await revokeTokens(write, { id });
    await write.audit("token.revoke", member.handle, { id, name: token.name, revoked });
  });
}
