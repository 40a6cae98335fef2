import { Problem } from "../../core/base/problem";
import { change, type Context } from "../../identity/tenancy/principal";
import { CALL } from "../../store/audit/values";
import { topics } from "../../store/changes";
import type { ApprovalDecision, Prisma } from "../../store/generated/client";
import type { Page } from "../../store/paging";
import type { Services } from "../../store/services";
import { by, Keyset, type Sorted } from "../../store/sorting";
import type { Db } from "../../store/store";
import { LIFETIME_MS, stateAfter } from "./admission";
import { sweepStaged } from "./arguments";
import { giveGrant, valuesToGrant } from "./grants";
import { sweepMarks } from "./marks";
import { groupsInReach, membersInReach, ofToolOrMember, WITH_NAMES } from "./reach";
import { queueApprovalEvent } from "./webhook-events";

export type NamedApproval = Prisma.ApprovalGetPayload<{ include: typeof WITH_NAMES }>;

const ORDERS = {
  createdAt: [by.id],
  name: [by.text("joinedName"), by.id],
  member: [by.text("member.handle"), by.id],
  expiresAt: [by.time("expiresAt"), by.id],
  decidedBy: [by.nullable(by.text("decidedBy")), by.id],
};

export interface InboxQuery extends Sorted<typeof ORDERS> {
  readonly search?: string;
  readonly member?: string;
  readonly provider?: string;
  readonly status: "pending" | "ended" | "all";
}

function inReach(context: Context, member?: string): Prisma.ApprovalWhereInput {
  const own = { member: membersInReach(context, member) };
  const groups = groupsInReach(context, member);
  return {
    tenantId: context.tenant.id,
    thread: context.token?.thread || undefined,
    ...(groups.length === 0 ? own : { OR: [own, { approverGroup: { in: groups } }] }),
  };
}

/** Still open, whether or not the tool has changed since. */
export function listUndecided(context: Context): Promise<NamedApproval[]> {
  return context.store.db.approval.findMany({
    where: { ...inReach(context), ...pendingAt(context, []) },
    include: WITH_NAMES,
  });
}

/** Every open page asks what is waiting. Mostly nothing is, and that holds until a call is held. */
function isNothingWaiting(context: Context): boolean | Promise<boolean> {
  const { cache, store, tenant, token } = context;
  // Who is hosted can change with no call being held.
  const where = token?.access === "host" ? { tenantId: tenant.id } : inReach(context);
  return cache.read({ kind: "nothing-waiting", tenantId: tenant.id, id: JSON.stringify(where) }, async () => {
    const pending = { ...where, ...pendingAt(context, []) };
    const isNothing = !(await store.db.approval.findFirst({ where: pending, select: { id: true } }));
    return { value: isNothing, bytes: isNothing ? 1 : 0, topics: [topics.waiting(tenant.id)] };
  });
}

/** The open approvals that the caller may decide. */
export async function listDecidable(context: Context): Promise<NamedApproval[]> {
  if (await isNothingWaiting(context)) return [];
  const isHost = context.token?.access === "host";
  const { id: memberId, groups } = context.member;
  const candidates = [{ approver: "admin" as const }, { approverGroup: { in: [...groups] } }, { memberId }];
  const rows = await context.store.db.approval.findMany({
    where: { ...inReach(context), ...pendingAt(context, []), AND: isHost ? undefined : { OR: candidates } },
    include: WITH_NAMES,
  });
  return rows.filter((row) => whyNotTheirs(context, row) === undefined);
}

function pendingAt({ clock }: Context, voidIds: string[]): Prisma.ApprovalWhereInput {
  return { state: "pending", expiresAt: { gt: new Date(clock.now()) }, id: { notIn: voidIds } };
}

/** Why the caller may not decide this approval; nothing if they may. */
export function whyNotTheirs({ member, token }: Context, approval: NamedApproval): string | undefined {
  const isOwn = approval.memberId === member.id;
  if (member.role === "auditor") return "An auditor reads everything and changes nothing.";
  if (approval.approver === "admin") {
    const isAnotherAdmin = member.role === "admin" && !isOwn && token?.access !== "host";
    return isAnotherAdmin ? undefined : "The rule leaves this to an admin other than the caller.";
  }
  if (approval.approverGroup !== null) {
    const isColleague = member.groups.includes(approval.approverGroup) && !isOwn && token?.access !== "host";
    return isColleague
      ? undefined
      : `The rule leaves this to somebody in the group ${approval.approverGroup} other than the caller.`;
  }
  if (approval.member.accountId === null)
    return token?.access === "host" ? undefined : "A hosted member's host decides this.";
  return isOwn && token?.access !== "host" ? undefined : "Only the member whose call it is decides this.";
}

export async function listApprovals(
  context: Context,
  query: InboxQuery,
  voidIds: string[],
): Promise<Page<NamedApproval>> {
  const pending = pendingAt(context, voidIds);
  const ofStatus = { pending, ended: { NOT: pending }, all: {} }[query.status];
  const where = { ...inReach(context, query.member), AND: ofStatus, provider: { slug: query.provider } };
  const keyset = new Keyset(ORDERS, query);
  if (query.status === "pending" && (await isNothingWaiting(context))) return keyset.pageOf([]);
  const matching = await ofToolOrMember(context, query.search, "joinedName");
  const rows = await context.store.readInSnapshot((db, strategy) =>
    db.approval.findMany({ ...keyset.find(where, matching), include: WITH_NAMES, ...strategy }),
  );
  return keyset.pageOf(rows);
}

export async function findApproval(
  context: Context,
  id: string,
  db: Db = context.store.db,
): Promise<NamedApproval> {
  const approval = await db.approval.findFirst({ where: { ...inReach(context), id }, include: WITH_NAMES });
  if (approval) return approval;
  const isAnothers = (await db.approval.count({ where: { id, tenantId: context.tenant.id } })) > 0;
  throw isAnothers
    ? new Problem("forbidden", "This approval is somebody else's.")
    : new Problem("not_found", "There is no such approval.");
}

/** How the call that spent this approval ended, as the audit log has it. Null if its record is gone. */
export async function outcomeOfCall({ store }: Context, approval: NamedApproval): Promise<string | null> {
  const { id, tenantId, member, createdAt } = approval;
  const record = await store.db.auditRecord.findFirst({
    where: {
      tenantId,
      actor: member.handle,
      at: { gte: createdAt },
      action: CALL,
      outcome: { not: "held" },
      detail: { path: ["approval"], equals: id },
    },
    orderBy: [{ at: "desc" }, { id: "desc" }],
    select: { outcome: true },
  });
  return record?.outcome ?? null;
}

/** What the tool was at the member's last yes to it before this approval, among the threads that the caller sees. */
export async function lastApproved(
  { store, token }: Context,
  { id, memberId, providerId, tool }: NamedApproval,
): Promise<{ definition: string; address: string } | undefined> {
  const where = { memberId, providerId, tool, thread: token?.thread || undefined, id: { lt: id } };
  const latest = { orderBy: { id: "desc" }, select: { id: true, definition: true, address: true } } as const;
  const approved = await store.db.approval.findFirst({
    where: { ...where, decision: { in: ["once", "always"] } },
    ...latest,
  });
  return approved ?? (await store.db.grant.findFirst({ where, ...latest })) ?? undefined;
}

/** `paths` narrow the grant that `always` makes. */
export async function decideApproval(
  context: Context,
  held: NamedApproval,
  decision: ApprovalDecision,
  paths?: readonly string[],
): Promise<void> {
  const { id } = held;
  const decidedBy = context.member.handle;
  // Arguments never change and can be large, so they are read before the transaction.
  const values = decision === "always" ? await valuesToGrant(context, held, paths) : undefined;
  return change(context, async (write) => {
    const before = await findApproval(context, id, write.db);
    // The decider may have left the group since the request began.
    const { groups } = await write.db.member.findUniqueOrThrow({ where: { id: context.member.id } });
    const refusal = whyNotTheirs({ ...context, member: { ...context.member, groups } }, before);
    if (refusal) throw new Problem("forbidden", refusal);
    if (decision === "always" && context.token?.thread)
      throw new Problem(
        "forbidden",
        "A grant holds in every thread, so a token bound to one cannot give it.",
      );
    if (before.state !== "pending" && before.decision === null)
      throw new Problem("conflict", "This call has already been made: a rule or a grant came to allow it.");
    if (before.state !== "pending")
      throw new Problem("conflict", "This approval has already been decided or used.");
    if (before.expiresAt <= write.now)
      throw new Problem("conflict", "This approval has expired: the call has to be made again.");

    const standing = { byAdmin: before.approver === "admin", byGroup: before.approverGroup };
    if (values)
      await giveGrant(write, context.store.keys, before, { grantedBy: decidedBy, ...standing }, values);
    const state = await stateAfter(write.db, before, decision);
    const expiresAt = new Date(write.now.getTime() + LIFETIME_MS);
    const approval = await write.db.approval.update({
      where: { id },
      data: { state, decision, decidedBy, ...standing, decidedAt: write.now, expiresAt },
    });
    write.send({ kind: "approvalDecided", key: id });
    write.touch(topics.member(approval.memberId));
    const names = {
      tenant: context.tenant.slug,
      member: before.member.handle,
      provider: before.provider.slug,
    };
    const narrowedTo = values?.length ? values.map(({ path }) => path) : undefined;
    const detail = { id, decision, member: names.member, arguments: narrowedTo };
    await write.audit("approval.decide", approval.joinedName, detail);
    await queueApprovalEvent(write, context.links, { approval, ...names });
  });
}

const KEPT_MS = 7 * 86_400 * 1000;

/** An ended approval and its arguments are kept for a week. Its audit records stay. Lapsed marks go too. */
export async function sweepApprovals(services: Services): Promise<void> {
  const { store, clock } = services;
  await sweepStaged(services);
  await sweepMarks(services);
  await store.db.approval.deleteMany({ where: { expiresAt: { lt: new Date(clock.now() - KEPT_MS) } } });
}
