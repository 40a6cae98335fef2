import { Problem } from "../../core/base/problem";
import { auditedInBulk, type AuditedWrite } from "../../store/audit/record";
import type { Loaded } from "../../store/cache";
import { topics } from "../../store/changes";
import type { Token } from "../../store/generated/client";
import { hashSecret } from "../../store/keys";
import type { Services } from "../../store/services";
import { refuseIfSuspended, type SuspensionState, type TenantRef } from "../tenancy/principal";
import { scimTokensOf } from "./tokens";

/** Has a space, so that it is nobody's handle. */
const ACTOR = "SCIM directory";

/** One tenant's directory, which has shown its token. It is no member, and has no role. */
export interface Directory extends Services {
  readonly tenant: TenantRef;
  readonly token: Token;
}

interface KnownToken {
  readonly tenant: TenantRef & SuspensionState;
  readonly token: Token;
}

const TOKEN_BYTES = 1500;

async function loadToken(
  { store, clock }: Services,
  slug: string,
  hash: string,
): Promise<Loaded<KnownToken | undefined>> {
  const token = await store.db.token.findFirst({
    where: { hash, ...scimTokensOf({ slug }, new Date(clock.now())) },
  });
  const select = { id: true, slug: true, suspendedAt: true, suspendedReason: true } as const;
  const tenant = token && (await store.db.tenant.findUnique({ where: { slug }, select }));
  if (!tenant) return { value: undefined, bytes: 0, topics: [] };
  const ofMaker = token.memberId ? [topics.member(token.memberId)] : [];
  return {
    value: { tenant, token },
    bytes: TOKEN_BYTES,
    topics: [topics.token(token.id), topics.suspension(tenant.id), ...ofMaker],
  };
}

/** Returns undefined alike for a wrong token and a tenant that does not exist. */
export async function authenticateDirectory(
  services: Services,
  slug: string,
  secret: string,
): Promise<Directory | undefined> {
  const hash = hashSecret(secret);
  const key = { kind: "token", tenantId: null, id: `${hash} for the directory of ${slug}` } as const;
  const known = await services.cache.read(key, () => loadToken(services, slug, hash));
  if (!known) return undefined;
  const { tenant, token } = known;
  if (token.expiresAt && token.expiresAt.getTime() <= services.clock.now()) return undefined;
  refuseIfSuspended(tenant);
  return { ...services, tenant, token };
}

const USE = { select: { usesDirectory: true } } as const;

/** Runs one request's changes together, so that a refusal undoes them all. */
export function directoryChange<Result>(
  { store, tenant, token }: Directory,
  work: (write: AuditedWrite) => Promise<Result>,
): Promise<Result> {
  return store.write({ tenantId: tenant.id }, async (write) => {
    const where = { id: token.id, ...scimTokensOf({ id: tenant.id, suspendedAt: null }, write.now) };
    const select = { tenant: USE, member: { select: { tenant: USE } } };
    const live = await write.db.token.findFirst({ where, select });
    if (!live) throw new Problem("forbidden", "This token has lost its access since this request began.");
    if (!(live.tenant ?? live.member?.tenant)?.usesDirectory)
      await write.db.tenant.update({ where: { id: tenant.id }, data: { usesDirectory: true } });
    return auditedInBulk(write, (by) => work(by({ tenantId: tenant.id, actor: ACTOR, via: token.name })));
  });
}
