import { Problem } from "../../core/base/problem";
import type { AuditedWrite } from "../../store/audit/record";
import type { Member } from "../../store/generated/client";
import { alterMember, dropConnections, leaveScimTokensToTenant } from "../tenancy/members";
import { revokeTokens } from "../tenancy/tokens";
import type { Directory } from "./directory";

/**
 * Unlike an admin's disabling, this keeps no credential: whoever comes back starts with none. It spares neither the
 * config file's members nor the last admin, since a refusal would leave a leaver with their access.
 */
export async function deactivate(write: AuditedWrite, member: Member): Promise<Member> {
  const { id: memberId, tenantId, handle } = member;
  await leaveScimTokensToTenant(write, [member]);
  const after = await alterMember(write, member, { disabled: true, deactivatedAt: write.now });
  await write.db.scimUser.update({ where: { memberId }, data: { wasDisabled: member.disabled } });

  const tokens = await revokeTokens(write, { memberId });
  const { count: clients } = await write.db.connectedClient.deleteMany({ where: { memberId } });
  const connections = await dropConnections(write, { memberId });
  await write.db.oAuthFlow.deleteMany({ where: { memberId } });
  await write.db.invitation.deleteMany({ where: { tenantId, email: handle } });
  await write.audit("member.deactivate", handle, { tokens, clients, connections });
  return after;
}

export async function reactivate(write: AuditedWrite, { token }: Directory, member: Member): Promise<void> {
  // They may have kept a copy of it.
  if (token.formerOwner === member.handle) {
    const remedy = "An admin can enable them in Toolscope, or give the directory a new token.";
    throw new Problem(
      "forbidden",
      `${member.handle} made this token, so it cannot reactivate them. ${remedy}`,
    );
  }
  const { wasDisabled } = await write.db.scimUser.findUniqueOrThrow({ where: { memberId: member.id } });
  const disabled = wasDisabled && !member.managed;
  await alterMember(write, member, { disabled, deactivatedAt: null });
  await write.audit("member.reactivate", member.handle, { disabled });
}
