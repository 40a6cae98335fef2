import { parse as parseCookies } from "cookie";
import nextAuthJwt from "next-auth/jwt";
import { z } from "zod";
import { SESSION_SECONDS } from "../../core/base/dashboard-bridge";
import { audited } from "../../store/audit/record";
import { topics } from "../../store/changes";
import type { Account as AccountRow, Member as MemberRow, SignInWay } from "../../store/generated/client";
import { newId } from "../../store/ids";
import { hashSecret } from "../../store/keys";
import type { Services } from "../../store/services";
import type { Write } from "../../store/store";
import { accountOf } from "./authenticate";
import { endSessions } from "./end-sessions";
import type { PasswordAttempt, PasswordGate } from "./passwords";
import { setVouchedAt } from "./pause";
import { memberOf, type Account, type Principal } from "./principal";
import { AccessPaused, isPaused } from "./vouching";

/** The cookie holds only the id of a row, so that deleting the row signs the browser out. */
export interface BrowserSession {
  readonly id: string;
  readonly account: Account;
  /** Its place in the tenant that was asked for, unless it has none, is disabled there, or the tenant is suspended. */
  readonly principal?: Principal | undefined;
}

type AccountField = "id" | "email" | "operator" | "operatorByConfig" | "vouchedAt" | "pausedAt";

interface SessionRow extends Pick<AccountRow, AccountField> {
  readonly sessionId: string;
  readonly expiresAt: Date;
  /** As JSON, so its dates are text. */
  readonly member: MemberRow | null;
}

const SESSION_BYTES = 1500;

const cookieContent = z.object({ sid: z.uuid() });

export async function openSession(
  write: Write,
  account: AccountRow,
  way: SignInWay,
  ssoSession?: string,
): Promise<BrowserSession> {
  const id = newId();
  const expiresAt = new Date(write.now.getTime() + SESSION_SECONDS * 1000);
  await write.db.browserSession.create({ data: { id, accountId: account.id, way, ssoSession, expiresAt } });
  await audited(write, { tenantId: null, actor: account.email }).audit("account.sign_in", account.email, {
    way,
  });
  return { id, account: accountOf(account) };
}

/** Throws for the right password of a paused account. */
export async function signIn(
  services: Services,
  gate: PasswordGate,
  attempt: PasswordAttempt,
): Promise<(BrowserSession & { browserProof: string }) | undefined> {
  const { store } = services;
  if (!services.signIn.passwords) return undefined;
  const account = await store.db.account.findUnique({ where: { email: attempt.email } });
  if (!(await gate.check(account?.passwordHash, attempt)) || !account?.passwordHash) return undefined;

  const { id: accountId, passwordHash } = account;
  const session = await store.write({}, async (write) => {
    const current = await write.db.account.findUnique({ where: { id: accountId, passwordHash } });
    if (!current) return undefined;
    if (isPaused(services, current)) {
      // Once single sign-on has been removed, somebody must be able to get in and give out reset links.
      if (services.signIn.oidc || !accountOf(current).operator) throw new AccessPaused(services.links);
      await setVouchedAt(write, accountId, null);
    }
    return openSession(write, current, "password");
  });
  return session && { ...session, browserProof: gate.browserProofFor(passwordHash) };
}

export async function signOut({ store }: Services, sessionId: string): Promise<void> {
  await store.write({ ownerId: sessionId }, (write) => endSessions(write, { id: sessionId }));
}

function cookieIn({ links }: Services, cookieHeader: string | undefined): string | undefined {
  const prefix = links.origin.startsWith("https:") ? "__Secure-" : "";
  return parseCookies(cookieHeader ?? "")[`${prefix}next-auth.session-token`];
}

/** Each page and each write begins with this, hence one plain statement. */
async function readRow(
  services: Services,
  cookie: string,
  tenantSlug: string,
): Promise<SessionRow | undefined> {
  const { store } = services;
  const decoded = await nextAuthJwt
    .decode({ token: cookie, secret: store.keys.cookieSecret })
    .catch(() => undefined);
  const id = cookieContent.safeParse(decoded).data?.sid;
  if (!id) return undefined;

  const [row] = await store.db.$queryRaw<SessionRow[]>`
    SELECT s.id AS "sessionId", s."expiresAt",
      a.id, a.email, a.operator, a."operatorByConfig", a."vouchedAt", a."pausedAt", (
      SELECT to_json(m) FROM "Member" m
      WHERE m."accountId" = a.id AND NOT m.disabled
        AND m."tenantId" = (SELECT id FROM "Tenant" WHERE slug = ${tenantSlug} AND "suspendedAt" IS NULL)
      LIMIT 1
    ) AS member
    FROM "BrowserSession" s JOIN "Account" a ON a.id = s."accountId"
    WHERE s.id = ${id}::uuid AND (${services.signIn.passwords}::boolean OR s.way = 'sso')`;
  return row;
}

function sessionOf(
  services: Services,
  row: SessionRow | undefined,
  slug: string,
): BrowserSession | undefined {
  if (!row || row.expiresAt.getTime() <= services.clock.now() || isPaused(services, row)) return undefined;
  const { member } = row;
  const principal = member && { tenant: { id: member.tenantId, slug }, member: memberOf(member) };
  return { id: row.sessionId, account: accountOf(row), principal: principal ?? undefined };
}

/** Read anew for each request. */
export async function sessionIn(
  services: Services,
  cookieHeader: string | undefined,
  tenantSlug = "",
): Promise<BrowserSession | undefined> {
  const cookie = cookieIn(services, cookieHeader);
  return cookie ? sessionOf(services, await readRow(services, cookie, tenantSlug), tenantSlug) : undefined;
}

/** For reads, which each open page makes several times a second. It is cached and outdated as a token is. */
export async function cachedSessionIn(
  services: Services,
  cookieHeader: string | undefined,
  tenantSlug = "",
): Promise<BrowserSession | undefined> {
  const cookie = cookieIn(services, cookieHeader);
  if (!cookie) return undefined;
  const key = { kind: "cookie", tenantId: null, id: `${hashSecret(cookie)} ${tenantSlug}` } as const;
  const known = await services.cache.read(key, async () => {
    const row = await readRow(services, cookie, tenantSlug);
    if (!row?.member) return { value: row, bytes: 0, topics: [] };
    const ofAccount = [topics.browserSession(row.sessionId), topics.account(row.id)];
    const ofMember = [topics.member(row.member.id), topics.suspension(row.member.tenantId)];
    return { value: row, bytes: SESSION_BYTES, topics: [...ofAccount, ...ofMember] };
  });
  return sessionOf(services, known, tenantSlug);
}
