import type { SignedInAccount } from "../../core/base/dashboard-bridge";
import { invalid, Problem } from "../../core/base/problem";
import { audited } from "../../store/audit/record";
import type { Account as AccountRow } from "../../store/generated/client";
import { mapPage, type Page } from "../../store/paging";
import type { Services } from "../../store/services";
import { by, containing, Keyset, type Sorted } from "../../store/sorting";
import type { Db, Write } from "../../store/store";
import { describeAccess, revokeAccess, type AccountAccess } from "./account-access";
import { accountOf } from "./authenticate";
import type { BrowserSession } from "./browser-sessions";
import { endSessions } from "./end-sessions";
import { deadLink, findLink, issueLink } from "./one-time-links";
import { authorOf, operatorWrite, type Operator } from "./operator-change";
import { hashPassword, refuseIfPasswordsAreOff, type PasswordGate } from "./passwords";
import { setVouchedAt } from "./pause";
import type { Account } from "./principal";

interface DescribedAccount extends SignedInAccount {
  readonly tenants: readonly (SignedInAccount["tenants"][number] & { suspended: boolean })[];
}

export async function describeAccount({ store }: Services, account: Account): Promise<DescribedAccount> {
  const members = await store.db.member.findMany({
    where: { accountId: account.id, disabled: false },
    include: { tenant: true },
    // The start page opens the first, which should not be a suspended one.
    orderBy: [{ tenant: { suspendedAt: { sort: "desc", nulls: "first" } } }, { tenant: { slug: "asc" } }],
  });
  const tenants = members.map(({ tenant, role }) => ({
    slug: tenant.slug,
    name: tenant.name,
    role,
    suspended: tenant.suspendedAt !== null,
  }));
  return { email: account.email, operator: account.operator, tenants };
}

const ORDERS = { email: [by.text("email")], createdAt: [by.time("createdAt"), by.text("email")] };

export async function listAccounts(
  { store }: Services,
  query: Sorted<typeof ORDERS> & { search?: string },
): Promise<Page<Account & { tenants: string[]; createdAt: Date }>> {
  const keyset = new Keyset(ORDERS, query);
  const rows = await store.readInSnapshot((db, strategy) =>
    db.account.findMany({
      ...keyset.find(containing(query.search, "email")),
      include: { members: { select: { tenant: { select: { slug: true } } } } },
      ...strategy,
    }),
  );
  return mapPage(keyset.pageOf(rows), (row) => ({
    ...accountOf(row),
    tenants: row.members.map(({ tenant }) => tenant.slug),
    createdAt: row.createdAt,
  }));
}

export async function changePassword(
  services: Services,
  gate: PasswordGate,
  session: BrowserSession,
  input: { current: string; password: string; keepTokens: boolean; clientAddress: string },
): Promise<void> {
  const { store } = services;
  refuseIfPasswordsAreOff(services);
  const {
    id,
    email,
    passwordHash: oldHash,
  } = await store.db.account.findUniqueOrThrow({
    where: { id: session.account.id },
  });
  const wrong = invalid("current", "is not your password");
  if (!(await gate.check(oldHash, { email, password: input.current, clientAddress: input.clientAddress })))
    throw wrong;

  const passwordHash = await hashPassword(input.password);
  await store.write({}, async (write) => {
    const { count } = await write.db.account.updateMany({
      where: { id, passwordHash: oldHash },
      data: { passwordHash },
    });
    if (count === 0) throw wrong;
    await endSessions(write, { accountId: id, id: { not: session.id } });
    await write.db.oneTimeLink.deleteMany({ where: { accountId: id } });
    // An identity that has not proved the address could be that of anyone who knew the old password.
    await write.db.identity.deleteMany({ where: { account: { id, emailSource: "invitation" } } });
    const { keepTokens } = input;
    if (!keepTokens) await revokeAccess(write, { id, email }, "password.change");
    await audited(write, { tenantId: null, actor: email }).audit("password.change", email, { keepTokens });
  });
}

async function findAccount(db: Db, email: string): Promise<AccountRow> {
  const account = await db.account.findUnique({ where: { email } });
  if (!account) throw new Problem("not_found", "There is no account with that address.");
  return account;
}

export async function accessOfAccount({ store, clock }: Services, email: string): Promise<AccountAccess> {
  const { id } = await findAccount(store.db, email);
  return describeAccess(store.db, id, new Date(clock.now()));
}

export function issuePasswordReset(
  { store, links }: Services,
  operator: Operator,
  email: string,
): Promise<{ url: string; expiresAt: Date }> {
  return operatorWrite(store, operator, {}, async (write) => {
    const account = await findAccount(write.db, email);
    await write.db.oneTimeLink.deleteMany({ where: { accountId: account.id } });
    const { secret, expiresAt } = await issueLink(write, "reset", account.id, operator.id);
    await audited(write, authorOf(operator)).audit("password.issue_reset", email);
    return { url: links.passwordReset(secret), expiresAt };
  });
}

export async function inspectPasswordReset({ store, clock }: Services, link: string): Promise<AccountAccess> {
  const now = new Date(clock.now());
  const { accountId } = await findLink(store.db, "reset", link, now);
  if (!accountId) throw deadLink();
  return describeAccess(store.db, accountId, now);
}

/** Redeems a reset link. Every earlier way in ends, since the account may be changing hands. */
export async function reclaimAccount(
  write: Write,
  link: string,
  passwordHash: string | null,
): Promise<AccountRow> {
  const { accountId } = await findLink(write.db, "reset", link, write.now);
  if (!accountId) throw deadLink();
  await write.db.oneTimeLink.deleteMany({ where: { accountId } });
  await endSessions(write, { accountId });
  await write.db.identity.deleteMany({ where: { accountId } });
  const account = await write.db.account.update({ where: { id: accountId }, data: { passwordHash } });
  await revokeAccess(write, account, "password.reset");
  await setVouchedAt(write, accountId, null);
  return account;
}

/** Returns the account's address. */
export async function resetPassword(
  services: Services,
  input: { link: string; password: string },
): Promise<string> {
  const { store, clock } = services;
  refuseIfPasswordsAreOff(services);
  // Checked before the costly hash too, since anyone can ask.
  await findLink(store.db, "reset", input.link, new Date(clock.now()));
  const passwordHash = await hashPassword(input.password);

  return store.write({}, async (write) => {
    const { email } = await reclaimAccount(write, input.link, passwordHash);
    await audited(write, { tenantId: null, actor: email }).audit("password.reset", email);
    return email;
  });
}
