import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { pace } from "../../core/base/pace";
import { Queues } from "../../core/base/queues";
import { digestOf } from "../../core/catalog/catalog";
import type { Tool } from "../../core/catalog/toolset";
import { canonicalPieces } from "../../core/json/pieces";
import type { RawJson } from "../../core/json/raw";
import type { Decision } from "../../core/policy/decision";
import { isByApprover } from "../../core/policy/grants";
import { addressOf } from "../../providers/tenant-setup";
import { audited } from "../../store/audit/record";
import { topics } from "../../store/changes";
import type { Approval, ApprovalState, Mark, Prisma } from "../../store/generated/client";
import { newId } from "../../store/ids";
import type { Services } from "../../store/services";
import type { Db, Write, WriteScope } from "../../store/store";
import type { Scope, ScopedProvider } from "../discovery/scope";
import {
  attachStaged,
  isLarge,
  makeRoom,
  sealPreview,
  storeArguments,
  withStaged,
  type Staged,
} from "./arguments";
import { marksOf, toMarksColumn } from "./causes";
import { hasDecider } from "./deciders";
import { switchAmong } from "./switches";
import { toToolColumn } from "./tool-names";
import { queueApprovalEvent } from "./webhook-events";

/** The names of the token and the client that made a call, for whoever decides it. */
export type MadeWith = Partial<Record<"via" | "client", string | undefined>>;

/** A call whose decision is `ask`. */
export interface AskedCall {
  readonly scoped: ScopedProvider;
  readonly tool: Tool;
  readonly decision: Pick<Decision, "approver" | "approverGroup" | "cause">;
  /** The rows of the marks in its cause. */
  readonly marks: readonly Mark[];
  readonly arguments: RawJson;
  /** What its preview is made of, if not of the arguments. */
  readonly shown?: RawJson | undefined;
  /** Present where the call answers its provider's request for more input: the state that came with that. */
  readonly round: string | undefined;
  /** The approval that `toolscope__resume` named. */
  readonly resumes: string | undefined;
  readonly madeWith: MadeWith;
}

export type Admission =
  | { readonly kind: "admitted" }
  | {
      readonly kind: "held";
      readonly approval: Approval;
      /** False where it waits for a group that has nobody else in it. */
      readonly canBeDecided: boolean;
      readonly wasPending?: boolean;
    }
  | { readonly kind: "rejected"; readonly approval: Approval }
  | { readonly kind: "already-used" }
  | { readonly kind: "too-many" }
  | { readonly kind: "too-large"; readonly bytes: number; readonly limit: number };

/** Runs in the transaction that spends an approval. */
export type OnSpent = (db: Db, approvalId: string) => Promise<void>;

export const LIFETIME_MS = 15 * 60_000;
export const MAX_PENDING_PER_MEMBER = 100;
/** Neither rejected, nor spent on a call. */
export const OPEN_STATES: ApprovalState[] = ["pending", "approved", "granted"];

function writeScopeOf({ tenant, member }: Scope): WriteScope {
  return { tenantId: tenant.id, ownerId: member.id };
}

export async function callHashOf(call: Pick<AskedCall, "scoped" | "tool" | "arguments">): Promise<string> {
  const { scoped, tool, arguments: args } = call;
  const { scope, provider } = scoped;
  const bound = [scope.tenant.id, scope.member.id, scope.thread, provider.id, addressOf(provider)];
  const hash = createHash("sha256").update(JSON.stringify([...bound, tool.definition().hash]));
  for (const piece of canonicalPieces(args)) {
    hash.update(piece);
    if (isLarge(args)) await pace();
  }
  return hash.digest("base64url");
}

async function refusalToHold(
  { settings }: Services,
  write: Write,
  call: AskedCall,
): Promise<Admission | undefined> {
  const memberId = call.scoped.scope.member.id;
  const pending = await write.db.approval.count({
    where: { memberId, state: "pending", expiresAt: { gt: write.now } },
  });
  if (pending >= MAX_PENDING_PER_MEMBER) return { kind: "too-many" };
  const size = { bytes: Buffer.byteLength(call.arguments), limit: settings.limits.heldBytes };
  return (await makeRoom(write, memberId, size)) ? undefined : { kind: "too-large", ...size };
}

async function hold(
  { store, links }: Services,
  write: Write,
  call: AskedCall,
  callHash: string,
  staged: Staged | undefined,
): Promise<Admission> {
  const { scope, provider } = call.scoped;
  const { tool } = call;
  const { approver, approverGroup, cause } = call.decision;
  const id = staged?.id ?? newId();
  const approval = await write.db.approval.create({
    data: {
      id,
      tenantId: scope.tenant.id,
      memberId: scope.member.id,
      providerId: provider.id,
      thread: scope.thread,
      tool: toToolColumn(tool.upstreamName),
      joinedName: tool.joinedName,
      callHash,
      preview: sealPreview(store.keys, id, call.shown ?? call.arguments),
      definitionHash: tool.definition().hash,
      definition: tool.definition().json,
      address: addressOf(provider),
      hints: tool.hints,
      approver,
      approverGroup,
      marks: toMarksColumn(call.marks),
      judged: [...cause.paths],
      via: call.madeWith.via,
      client: call.madeWith.client,
      state: "pending",
      createdAt: write.now,
      expiresAt: new Date(write.now.getTime() + LIFETIME_MS),
    },
  });
  if (staged) await attachStaged(write.db, staged);
  else await storeArguments(write.db, store.keys, id, call.arguments);
  write.touch(topics.member(scope.member.id), topics.waiting(scope.tenant.id));
  const author = { tenantId: scope.tenant.id, actor: scope.member.handle };
  await audited(write, author).audit("approval.request", tool.joinedName, { id, approver, approverGroup });
  await queueApprovalEvent(write, links, {
    approval,
    tenant: scope.tenant.slug,
    member: scope.member.handle,
    provider: provider.slug,
  });
  return { kind: "held", approval, canBeDecided: await hasDecider(write.db, approval) };
}

function admits(approval: Approval, { decision, round }: AskedCall): boolean {
  // The rule may have come to need an admin or a group since the member said yes.
  if (!isByApprover(approval, decision)) return false;
  if (approval.state === "continuing") return round !== undefined && approval.roundHash === digestOf(round);
  return approval.state === "approved";
}

/** An approval's cause never changes, so that a grant is given for what its page has shown. */
function hasSameCause(approval: Approval, { marks, decision }: AskedCall): boolean {
  const idsOf = (some: readonly { id: string }[]): string => some.map(({ id }) => id).join();
  return (
    idsOf(marksOf(approval)) === idsOf(marks) && isDeepStrictEqual(approval.judged, decision.cause.paths)
  );
}

/** Returns undefined if the call is to be held anew. */
async function judge(
  services: Services,
  write: Write,
  call: AskedCall,
  callHash: string,
  onSpent: OnSpent,
): Promise<Admission | undefined> {
  const { db, now } = write;
  if (call.resumes && (await db.approval.count({ where: { id: call.resumes, state: "used" } }))) {
    return { kind: "already-used" };
  }
  const live = await db.approval.findMany({
    where: {
      memberId: call.scoped.scope.member.id,
      callHash,
      expiresAt: { gt: now },
      state: { not: "used" },
    },
  });
  const rejected = live.find(({ state }) => state === "rejected");
  if (rejected) return { kind: "rejected", approval: rejected };

  const granting = live.find((approval) => admits(approval, call));
  if (granting) {
    await db.approval.update({ where: { id: granting.id }, data: { state: "used" } });
    await onSpent(db, granting.id);
    return { kind: "admitted" };
  }

  const pending = live.find((approval) => approval.state === "pending" && hasSameCause(approval, call));
  if (!pending) return refusalToHold(services, write, call);
  const { approver, approverGroup = null } = call.decision;
  if (pending.approver !== approver || pending.approverGroup !== approverGroup) {
    await db.approval.update({ where: { id: pending.id }, data: { approver, approverGroup } });
    write.touch(topics.waiting(pending.tenantId));
  }
  const approval = { ...pending, approver, approverGroup };
  return { kind: "held", approval, canBeDecided: await hasDecider(db, approval), wasPending: true };
}

/** Staged arguments are outside the quota, so a member stages one call's at a time. */
const largeCalls = new Queues(1);

/** Spends an approval of exactly this call, or holds the call. One member's calls are judged one at a time. */
export async function admit(services: Services, call: AskedCall, onSpent: OnSpent): Promise<Admission> {
  const { store } = services;
  const { scope } = call.scoped;
  const callHash = await callHashOf(call);
  const judgeIn = (write: Write): Promise<Admission | undefined> =>
    judge(services, write, call, callHash, onSpent);
  const judgeOrHold = (staged?: Staged): Promise<Admission> =>
    store.write(
      writeScopeOf(scope),
      async (write) => (await judgeIn(write)) ?? hold(services, write, call, callHash, staged),
    );
  if (!isLarge(call.arguments)) return judgeOrHold();

  // It is judged before staging, which is mostly needless, and again after, since much may have changed meanwhile.
  return largeCalls.run(
    scope.member.id,
    async () =>
      (await store.write(writeScopeOf(scope), judgeIn)) ?? withStaged(services, call.arguments, judgeOrHold),
  );
}

/** Lets a call that has spent its approval come back once, with the input that its provider has asked for. */
export async function allowRound(
  { store, clock }: Services,
  approvalId: string,
  round: string,
): Promise<void> {
  const expiresAt = new Date(clock.now() + LIFETIME_MS);
  const data = { state: "continuing", roundHash: digestOf(round), expiresAt } as const;
  await store.db.approval.updateMany({ where: { id: approvalId, state: "used" }, data });
}

/** For resuming a call that no longer needs its approval. False if it was rejected, or has been resumed already. */
export function useUp(
  { store }: Services,
  scope: Scope,
  id: string,
  round: string | undefined,
  onSpent: OnSpent,
): Promise<boolean> {
  const unused: Prisma.ApprovalWhereInput[] = [{ state: { in: OPEN_STATES } }];
  if (round !== undefined) unused.push({ state: "continuing", roundHash: digestOf(round) });
  return store.write(writeScopeOf(scope), async ({ db }) => {
    const { count } = await db.approval.updateMany({ where: { id, OR: unused }, data: { state: "used" } });
    if (count === 1) await onSpent(db, id);
    return count === 1;
  });
}

/** Ends the approvals of a call that a rule or a grant lets through. Returns one that was rejected meanwhile, if so. */
export function settle(
  { store }: Services,
  scope: Scope,
  ids: string[],
  onSpent: OnSpent,
): Promise<Approval | undefined> {
  return store.write(writeScopeOf(scope), async (write) => {
    const { db } = write;
    const approvals = await db.approval.findMany({ where: { id: { in: ids } }, orderBy: { id: "desc" } });
    const rejected = approvals.find(({ state }) => state === "rejected");
    if (rejected) return rejected;
    const open = approvals.filter(({ state }) => OPEN_STATES.includes(state)).map(({ id }) => id);
    await db.approval.updateMany({ where: { id: { in: open } }, data: { state: "used" } });
    if (open[0] !== undefined) await onSpent(db, open[0]);
    write.touch(topics.member(scope.member.id));
    return undefined;
  });
}

/** After `always` the grant admits the call, unless the member's own ask, which no grant lifts, leaves that to the approval. */
export async function stateAfter(
  db: Db,
  { memberId, providerId, tool }: Approval,
  decision: Approval["decision"],
): Promise<ApprovalState> {
  if (decision === null) return "pending";
  if (decision !== "always") return decision === "once" ? "approved" : "rejected";
  const switches = await db.switch.findMany({ where: { memberId, providerId } });
  const permission = switchAmong((column) => switches.find((row) => row.tool === column), tool);
  return permission === undefined ? "granted" : "approved";
}

/** Opens an approval again whose call is known not to have left. */
export function giveBack({ store }: Services, scope: Scope, id: string): Promise<void> {
  return store.write(writeScopeOf(scope), async (write) => {
    const { db } = write;
    const approval = await db.approval.findUnique({ where: { id, state: "used" } });
    if (!approval) return;
    await db.approval.update({
      where: { id },
      data: { state: await stateAfter(db, approval, approval.decision) },
    });
    write.touch(topics.member(scope.member.id), topics.waiting(scope.tenant.id));
  });
}

export function findInScope(
  { store }: Services,
  { member, thread }: Scope,
  id: string,
): Promise<Approval | null> {
  return store.db.approval.findUnique({ where: { id, memberId: member.id, thread } });
}

/** Settles when the approval has been decided, or when `signal` ends the wait. */
export async function untilDecided({ store }: Services, id: string, signal: AbortSignal): Promise<void> {
  let wake = (): void => undefined;
  const stopWatching = store.messages.watch({ kind: "approvalDecided", key: id }, () => wake());
  signal.addEventListener("abort", () => wake());
  try {
    while (!signal.aborted) {
      const woken = new Promise<void>((resolve) => (wake = resolve));
      if ((await store.db.approval.count({ where: { id, state: "pending" } })) === 0) return;
      await woken;
    }
  } finally {
    stopWatching();
  }
}
