import type { SsoIntent } from "../../core/base/dashboard-bridge";
import { Problem } from "../../core/base/problem";
import type { TenantRule } from "../../core/schemas/sign-in";
import { audited } from "../../store/audit/record";
import { topics } from "../../store/changes";
import type { Account } from "../../store/generated/client";
import type { Services } from "../../store/services";
import type { Write } from "../../store/store";
import { attachAccount, pendingPlaces } from "../scim/sign-in";
import { reclaimAccount } from "../tenancy/accounts";
import { openSession, type BrowserSession } from "../tenancy/browser-sessions";
import { endSessions } from "../tenancy/end-sessions";
import { findInvitation, hasJoined, joinByInvitation } from "../tenancy/invitations";
import { findLink } from "../tenancy/one-time-links";
import { dropConnections } from "../tenancy/members";
import { setVouchedAt } from "../tenancy/pause";
import { noteReturn } from "./brief-tokens";
import { accountOfPerson, createAccountFor, linkIdentity, noteProof, SsoRefusal } from "./identities";
import type { SignedIn } from "./identity-provider";
import { nextCheckOf, NO_TOKENS, sealTokens } from "./kept-tokens";
import { admitsByDomain, applyTenantRules } from "./memberships";
import type { Person } from "./person";

export interface Arrival extends SignedIn {
  readonly intent: SsoIntent | undefined;
  /** The session that the browser already has. */
  readonly session: BrowserSession | undefined;
}

async function byItself(write: Write, person: Person, rules: readonly TenantRule[]): Promise<Account> {
  const account = await accountOfPerson(write, person);
  if (account) return account;
  if (person.verifiedEmail === undefined) throw new SsoRefusal("unverified");

  const slugs = rules.filter((rule) => admitsByDomain(rule, person)).map(({ tenant }) => tenant);
  const admitting = await write.db.tenant.count({ where: { slug: { in: slugs }, suspendedAt: null } });
  const pending = await pendingPlaces(write.db, rules, person.verifiedEmail);
  if (admitting + pending.length === 0) throw new SsoRefusal("no_account");
  return createAccountFor(write, person, person.verifiedEmail);
}

/** The link proves no address, so it opens no existing account that the person could not enter without it. */
async function byInvitation(write: Write, person: Person, link: string): Promise<Account> {
  const invitation = await findInvitation(write.db, link, write.now);
  const { email } = invitation;
  const own = await accountOfPerson(write, person);
  if ((own?.email ?? person.email ?? email) !== email) throw new SsoRefusal("other_address");
  if (!own && (await write.db.account.count({ where: { email } }))) throw new SsoRefusal("link_first");

  const account = own ?? (await createAccountFor(write, person, email));
  // Somebody who has joined by domain meanwhile is simply signed in.
  const isMember = await hasJoined(write.db, invitation.tenantId, email);
  if (isMember) await write.db.invitation.delete({ where: { id: invitation.id } });
  else await joinByInvitation(write, invitation, account.id);
  return account;
}

/** Neither holder of an account is to use what the other's credentials obtain. */
async function handOver(write: Write, account: Account): Promise<void> {
  for (const { id: memberId } of await write.db.member.findMany({ where: { accountId: account.id } })) {
    await dropConnections(write, { memberId });
    await write.db.catalogChange.deleteMany({ where: { memberId } });
    // These hold tools' definitions and calls' arguments, and a yes that was given to somebody else.
    await write.db.approval.deleteMany({ where: { memberId } });
    await write.db.grant.deleteMany({ where: { memberId } });
    write.touch(topics.member(memberId));
  }
}

async function byReset(write: Write, person: Person, link: string): Promise<Account> {
  const { accountId } = await findLink(write.db, "reset", link, write.now);
  const before = await write.db.identity.findFirst({
    where: { accountId: accountId ?? undefined, issuer: person.issuer },
  });
  const account = await reclaimAccount(write, link, null);
  if (before && before.subject !== person.subject) await handOver(write, account);
  await linkIdentity(write, account, person);
  await audited(write, { tenantId: null, actor: account.email }).audit("password.reset", account.email, {
    by: "sso",
  });
  return account;
}

async function byLinking(write: Write, { person, session }: Arrival, link: string): Promise<Account> {
  const { hash, accountId } = await findLink(write.db, "identity", link, write.now);
  if (session?.account.id !== accountId) throw new SsoRefusal("dead_link");
  await write.db.oneTimeLink.delete({ where: { hash } });
  const account = await write.db.account.findUniqueOrThrow({ where: { id: accountId } });
  await linkIdentity(write, account, person);
  return account;
}

function accountFor(write: Write, arrival: Arrival, rules: readonly TenantRule[]): Promise<Account> {
  const { person, intent } = arrival;
  switch (intent?.kind) {
    case undefined:
      return byItself(write, person, rules);
    case "invitation":
      return byInvitation(write, person, intent.link);
    case "reset":
      return byReset(write, person, intent.link);
    case "identity":
      return byLinking(write, arrival, intent.link);
  }
}

async function keepTokens(services: Services, write: Write, { person, tokens }: Arrival): Promise<void> {
  const { issuer, subject } = person;
  await write.db.identity.update({
    where: { issuer_subject: { issuer, subject } },
    data: {
      ...NO_TOKENS,
      tokens: sealTokens(services, person, tokens),
      checkAt: nextCheckOf(tokens, write.now),
    },
  });
}

/** Signs a person in, or throws an SsoRefusal and changes nothing. */
export function admit(services: Services, arrival: Arrival): Promise<BrowserSession> {
  const { store, signIn } = services;
  const rules = signIn.oidc?.tenants ?? [];
  return store.write({}, async (write) => {
    const account = await accountFor(write, arrival, rules).catch((error: unknown) => {
      throw error instanceof Problem ? new SsoRefusal("dead_link") : error;
    });
    await noteReturn(write.db, arrival.person, account);
    await keepTokens(services, write, arrival);
    await setVouchedAt(write, account.id, write.now);
    await noteProof(write, account, arrival.person);
    await attachAccount(write, rules, account, arrival.person.verifiedEmail);
    await applyTenantRules(write, rules, account, arrival.person);
    if (arrival.session) await endSessions(write, { id: arrival.session.id });
    return openSession(write, account, "sso", arrival.sid);
  });
}
