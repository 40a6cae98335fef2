// A refusal by the identity provider can also mean a new password there, so tokens and clients are kept for a return.
import { audited, type AuditDetail } from "../../store/audit/record";
import { topics } from "../../store/changes";
import type { Account } from "../../store/generated/client";
import type { Write } from "../../store/store";
import { endSessions } from "./end-sessions";
import { revokeMintedForOthers } from "./tokens";

/** Has a space, so that it is nobody's handle. */
export const SSO_ACTOR = "single sign-on";

export type PauseCause = "refused" | "overdue" | "logout";

async function auditInTenants(
  write: Write,
  { id: accountId, email }: Account,
  action: string,
  detail?: AuditDetail,
): Promise<void> {
  for (const { tenantId } of await write.db.member.findMany({ where: { accountId } })) {
    await audited(write, { tenantId, actor: SSO_ACTOR }).audit(action, email, detail);
  }
}

/** `write` must exclude every tenant's. What the person has handed to others ends for good, as when a member is disabled. */
export async function pauseAccount(write: Write, account: Account, cause: PauseCause): Promise<void> {
  const { db, now } = write;
  const { id: accountId } = account;
  const { count } = await db.account.updateMany({
    where: { id: accountId, pausedAt: null },
    data: { pausedAt: now },
  });
  if (count === 0) return;

  await endSessions(write, { accountId });
  await db.invitation.deleteMany({ where: { inviter: { accountId } } });
  await db.oneTimeLink.deleteMany({ where: { issuerId: accountId } });
  for (const { id } of await db.member.findMany({ where: { accountId } })) {
    await revokeMintedForOthers(write, [id]);
    write.touch(topics.member(id), topics.retired(id));
  }
  write.touch(topics.account(accountId));
  await auditInTenants(write, account, "member.pause", { cause });
}

/** Ends any pause. With null, the identity provider has no more say over the account. */
export async function setVouchedAt(write: Write, accountId: string, vouchedAt: Date | null): Promise<void> {
  const where = { id: accountId };
  const before = await write.db.account.findUniqueOrThrow({ where });
  await write.db.account.update({ where, data: { vouchedAt, pausedAt: null } });
  write.touch(topics.account(accountId));
  if (before.pausedAt) await auditInTenants(write, before, "member.resume");
}
