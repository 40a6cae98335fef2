// OpenID Connect Back-Channel Logout 1.0.
import { errors } from "jose";
import { z } from "zod";
import { SESSION_SECONDS } from "../../core/base/dashboard-bridge";
import { text } from "../../core/base/fields";
import { invalid, placeIssues, Problem } from "../../core/base/problem";
import { audited } from "../../store/audit/record";
import type { Account, Identity } from "../../store/generated/client";
import type { Services } from "../../store/services";
import type { Write } from "../../store/store";
import { endSessions } from "../tenancy/end-sessions";
import { pauseAccount, SSO_ACTOR } from "../tenancy/pause";
import { mayHaveLapsed } from "./brief-tokens";
import { causeOf, type IdentityProvider } from "./identity-provider";
import { NO_TOKENS, openTokens } from "./kept-tokens";
import { issuerOf } from "./person";

const EVENT = "http://schemas.openid.net/event/backchannel-logout";
const MAX_AGE_SECONDS = 600;
const SKEW_SECONDS = 60;

const logoutClaims = z
  .object({
    iat: z.number(),
    jti: z.string(),
    sub: text(1024).min(1).optional(),
    sid: text(1024).min(1).optional(),
    events: z.object({ [EVENT]: z.object({}) }),
    nonce: z.never("must be absent").optional(),
  })
  .refine(({ sub, sid }) => (sub ?? sid) !== undefined, { path: ["sub"], error: "is needed without sid" });
type Logout = z.output<typeof logoutClaims>;

async function readLogout({ log }: Services, provider: IdentityProvider, token: string): Promise<Logout> {
  const limits = { maxTokenAge: MAX_AGE_SECONDS, clockTolerance: SKEW_SECONDS };
  const claims = await provider.verify(token, limits).catch((error: unknown) => {
    log.warn({ cause: causeOf(error) }, "a back-channel logout was not taken");
    const isOfKeys = error instanceof errors.JWKSInvalid || error?.constructor === errors.JOSEError;
    if (error instanceof errors.JOSEError && !isOfKeys) throw invalid("logout_token", causeOf(error));
    throw new Problem("unavailable", "The identity provider's keys cannot be read just now.");
  });
  const parsed = logoutClaims.safeParse(claims);
  if (parsed.success) return parsed.data;
  const [issue] = placeIssues(parsed.error);
  throw invalid("logout_token", `its claim ${String(issue?.path[0])}: ${issue?.message ?? "is not valid"}`);
}

/** Somebody who only signs out keeps their tokens, and somebody who was removed must not. A check tells which it is. */
async function logOut(
  services: Services,
  write: Write,
  { account, ...identity }: Identity & { account: Account },
  { sid, iat }: Logout,
): Promise<void> {
  // A token that is sent again must not end what began after it.
  const issuedBy = (iat + SKEW_SECONDS) * 1000;
  const which = sid
    ? { ssoSession: sid }
    : { expiresAt: { lte: new Date(issuedBy + SESSION_SECONDS * 1000) } };
  const sessions = await endSessions(write, { accountId: account.id, way: "sso", ...which });
  const author = { tenantId: null, actor: SSO_ACTOR };
  await audited(write, author).audit("account.sign_out", account.email, { sessions });

  const where = { issuer: identity.issuer, subject: identity.subject };
  const tokens = openTokens(services, identity);
  if (tokens?.refreshToken && !(await mayHaveLapsed(write.db, identity.issuer, tokens))) {
    await write.db.identity.updateMany({ where, data: { checkAt: write.now } });
  } else if (!sid && (account.vouchedAt?.getTime() ?? 0) <= issuedBy) {
    await write.db.identity.updateMany({ where, data: NO_TOKENS });
    await pauseAccount(write, account, "logout");
  }
}

/** A person or session that is not known here is no error. */
export async function takeLogout(
  services: Services,
  provider: IdentityProvider,
  token: string,
): Promise<void> {
  const logout = await readLogout(services, provider, token);
  const { sub, sid } = logout;
  const named = sub ? { subject: sub } : { account: { sessions: { some: { ssoSession: sid } } } };
  await services.store.write({}, async (write) => {
    const identities = await write.db.identity.findMany({
      where: { issuer: issuerOf(provider.settings), ...named },
      include: { account: true },
    });
    for (const identity of identities) await logOut(services, write, identity, logout);
  });
}
