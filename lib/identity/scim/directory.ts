import { Problem } from "../../core/base/problem";
import { auditedInBulk, type AuditedWrite } from "../../store/audit/record";
import type { Token } from "../../store/generated/client";
import { hashSecret } from "../../store/keys";
import type { Services } from "../../store/services";
import { refuseIfSuspended, type TenantRef } from "../tenancy/principal";
import { scimTokensOf } from "./tokens";

/** Has a space, so that it is nobody's handle. */
const ACTOR = "SCIM directory";

/** One tenant's directory, which has shown its token. It is no member, and has no role. */
export interface Directory extends Services {
  readonly tenant: TenantRef;
  readonly token: Token;
}

/** Returns undefined alike for a wrong token and a tenant that does not exist. */
export async function authenticateDirectory(
  services: Services,
  slug: string,
  secret: string,
): Promise<Directory | undefined> {
  const { store, clock } = services;
  const token = await store.db.token.findFirst({
    where: { hash: hashSecret(secret), ...scimTokensOf({ slug }, new Date(clock.now())) },
  });
  const tenant = token && (await store.db.tenant.findUnique({ where: { slug } }));
  if (!tenant) return undefined;
  refuseIfSuspended(tenant);
  return { ...services, tenant, token };
}

/** Runs one request's changes together, so that a refusal undoes them all. */
export function directoryChange<Result>(
  { store, tenant, token }: Directory,
  work: (write: AuditedWrite) => Promise<Result>,
): Promise<Result> {
  return store.write({ tenantId: tenant.id }, async (write) => {
    const where = { id: token.id, ...scimTokensOf({ id: tenant.id, suspendedAt: null }, write.now) };
    if ((await write.db.token.count({ where })) === 0)
      throw new Problem("forbidden", "This token has lost its access since this request began.");
    const unnoted = { id: tenant.id, usesDirectory: false };
    await write.db.tenant.updateMany({ where: unnoted, data: { usesDirectory: true } });
    return auditedInBulk(write, (by) => work(by({ tenantId: tenant.id, actor: ACTOR, via: token.name })));
  });
}
