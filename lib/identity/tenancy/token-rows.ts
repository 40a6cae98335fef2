import { batchedRead } from "../../store/batches";
import type { Prisma } from "../../store/generated/client";

const tenant = { select: { slug: true, suspendedAt: true, suspendedReason: true } } as const;
const account = {
  select: { id: true, email: true, operator: true, operatorByConfig: true, vouchedAt: true, pausedAt: true },
} as const;
const include = { member: { include: { tenant, account } } } as const;

type TokenRow = Prisma.TokenGetPayload<{ include: typeof include }>;

/** The unrevoked token with this hash. One statement serves all who arrive together. */
export const loadToken = batchedRead<string, TokenRow | undefined>(async ({ db }, hashes) => {
  const rows = await db.token.findMany({ where: { hash: { in: [...hashes] }, revokedAt: null }, include });
  const byHash = new Map(rows.map((row) => [row.hash, row]));
  return hashes.map((hash) => byHash.get(hash));
});
