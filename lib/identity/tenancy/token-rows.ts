import { batchedRead } from "../../store/batches";
import { Prisma, type Account, type Member, type Tenant, type Token } from "../../store/generated/client";
import { asJson, rowsIn, type JsonRows, type Times } from "../../store/json-rows";

type OfToken =
  | "id"
  | "hash"
  | "name"
  | "access"
  | "thread"
  | "profile"
  | "audience"
  | "clientId"
  | "expiresAt";
type OfAccount = "email" | "operator" | "operatorByConfig" | "vouchedAt" | "pausedAt";

type TokenRow = Pick<Token, OfToken> &
  Pick<Member, "tenantId" | "handle" | "role" | "groups" | "service"> &
  Pick<Tenant, "slug" | "suspendedAt" | "suspendedReason"> & { memberId: string } & (
    | ({ accountId: string } & Pick<Account, OfAccount>)
    | ({ accountId: null } & Record<OfAccount, null>)
  );

const TIMES: Times<TokenRow> = { expiresAt: true, suspendedAt: true, vouchedAt: true, pausedAt: true };

/** The unrevoked token with this hash, if its member is enabled. One statement serves all who arrive together. */
export const loadToken = batchedRead<string, TokenRow | undefined>(async ({ db }, hashes) => {
  const tokens = asJson(Prisma.sql`
    SELECT token.id, hash, token.name, access, thread, profile, audience, "clientId", "expiresAt", "memberId",
      member."tenantId", handle, role, COALESCE(groups, '{}') AS groups, service, "accountId",
      slug, "suspendedAt", "suspendedReason",
      email, operator, "operatorByConfig", "vouchedAt", "pausedAt"
    FROM "Token" token
    JOIN "Member" member ON member.id = token."memberId" AND NOT member.disabled
    JOIN "Tenant" tenant ON tenant.id = member."tenantId"
    LEFT JOIN "Account" account ON account.id = member."accountId"
    WHERE hash = ANY(${hashes}::text[]) AND "revokedAt" IS NULL`);
  const [found] = await db.$queryRaw<[{ tokens: JsonRows }]>`SELECT ${tokens} AS tokens`;
  const byHash = new Map(rowsIn<TokenRow>(found.tokens, TIMES).map((row) => [row.hash, row]));
  return hashes.map((hash) => byHash.get(hash));
});
