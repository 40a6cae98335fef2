import { topics } from "../../store/changes";
import type { Account as AccountRow } from "../../store/generated/client";
import { hashSecret } from "../../store/keys";
import type { Services } from "../../store/services";
import {
  memberOf,
  refuseIfSuspended,
  type Account,
  type PresentedToken,
  type Principal,
  type SuspensionState,
} from "./principal";
import { loadToken } from "./token-rows";
import { accessEndOf, AccessPaused } from "./vouching";

export interface TokenPrincipal extends Principal {
  readonly token: PresentedToken;
  readonly account: Account | undefined;
}

interface KnownToken {
  readonly principal: TokenPrincipal;
  readonly suspension: SuspensionState;
  /** In milliseconds. */
  readonly pausesAt: number;
}

const PRINCIPAL_BYTES = 1500;

export function accountOf(row: Pick<AccountRow, "id" | "email" | "operator" | "operatorByConfig">): Account {
  return { id: row.id, email: row.email, operator: row.operator || row.operatorByConfig };
}

export function bearerIn(authorization: string | undefined): string | undefined {
  return /^bearer +(\S.*)$/i.exec(authorization ?? "")?.[1];
}

/** Throws for a good token of a suspended tenant or a paused account, so that no door can overlook it. */
export async function authenticateToken(
  services: Services,
  secret: string,
): Promise<TokenPrincipal | undefined> {
  const hash = hashSecret(secret);
  const key = { kind: "token", tenantId: null, id: hash } as const;
  const known = await services.cache.read<KnownToken | undefined>(key, async () => {
    const row = await loadToken(services.store, "", hash);
    if (!row) return { value: undefined, bytes: 0, topics: [] };

    const { id, name, access, thread, profile, audience, clientId, expiresAt } = row;
    const { memberId, handle, role, groups, service } = row;
    const { tenantId, slug, suspendedAt, suspendedReason } = row;
    const signInBy = accessEndOf(services, row) ?? undefined;
    // Another replica's clock may be ahead, and its pause holds at once.
    const pausesAt = row.pausedAt ? 0 : (signInBy?.getTime() ?? Infinity);
    const principal: TokenPrincipal = {
      tenant: { id: tenantId, slug },
      member: memberOf({ id: memberId, handle, role, groups, service }),
      token: { id, name, access, thread, profile, audience, clientId, expiresAt, signInBy },
      account: row.accountId === null ? undefined : accountOf({ ...row, id: row.accountId }),
    };
    const ofAccount = row.accountId ? [topics.account(row.accountId)] : [];
    return {
      value: { principal, suspension: { slug, suspendedAt, suspendedReason }, pausesAt },
      bytes: PRINCIPAL_BYTES,
      topics: [topics.token(id), topics.member(memberId), topics.suspension(tenantId), ...ofAccount],
    };
  });
  if (!known) return undefined;
  const { expiresAt } = known.principal.token;
  const now = services.clock.now();
  if (expiresAt && expiresAt.getTime() <= now) return undefined;
  if (known.pausesAt <= now) throw new AccessPaused(services.links);
  refuseIfSuspended(known.suspension);
  return known.principal;
}

/** A signed-in account's place in one tenant. It is read anew for each request. */
export async function principalIn(
  { store }: Services,
  account: Account,
  tenantSlug: string,
): Promise<Principal | undefined> {
  const row = await store.db.member.findFirst({
    where: { accountId: account.id, disabled: false, tenant: { slug: tenantSlug } },
    include: { tenant: { select: { slug: true, suspendedAt: true, suspendedReason: true } } },
  });
  if (!row) return undefined;
  // Only its own members learn that a tenant is suspended.
  refuseIfSuspended(row.tenant);
  return { tenant: { id: row.tenantId, slug: tenantSlug }, member: memberOf(row) };
}
