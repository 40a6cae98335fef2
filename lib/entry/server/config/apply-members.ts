import { invalid } from "../../../core/base/problem";
import { alterMembers, formerPlace, type Alteration } from "../../../identity/tenancy/members";
import { hashPassword, passwordMatches } from "../../../identity/tenancy/passwords";
import type { AuditedWrite } from "../../../store/audit/record";
import { insertRows, updateRows } from "../../../store/bulk";
import { topics } from "../../../store/changes";
import type { Account, Member, Prisma, Token } from "../../../store/generated/client";
import { newId } from "../../../store/ids";
import { hashSecret } from "../../../store/keys";
import { differs } from "../../../store/rows";
import type { Db, Write } from "../../../store/store";
import { keyOf, stateOf, type Owns, type Source } from "./ownership";
import type { ConfigMember, ConfigToken } from "./schema";

type KnownAccount = Pick<Account, "id" | "emailSource" | "passwordHash" | "operatorByConfig">;

/** Whoever accepted an invitation chose the password, and need not own the address. */
async function checkOwner(
  account: KnownAccount,
  wanted: ConfigMember,
  isMemberAlready: boolean,
): Promise<void> {
  const gains = !isMemberAlready || (wanted.operator && !account.operatorByConfig);
  if (account.emailSource !== "invitation" || !gains) return;
  if (wanted.password !== undefined && (await passwordMatches(account.passwordHash, wanted.password))) return;
  throw invalid(
    "email",
    "has an account that was made by invitation, which proves no address: give that account's password here",
  );
}

export function hashOf({ hash, secret }: ConfigToken): string {
  return hash ?? hashSecret(secret);
}

/** By email. */
export type PasswordHashes = ReadonlyMap<string, string>;

/** The first that is given for each account that does not exist yet, by email. */
export async function newPasswordsOf(
  db: Db,
  configured: readonly ConfigMember[],
): Promise<Map<string, string>> {
  const passwords = new Map<string, string>();
  for (const { email, password } of configured)
    if (password !== undefined && !passwords.has(email)) passwords.set(email, password);
  const where = { email: { in: [...passwords.keys()] } };
  for (const { email } of await db.account.findMany({ where, select: { email: true } }))
    passwords.delete(email);
  return passwords;
}

/** Done before the transaction, which would otherwise sit idle for so long that the database ends it. */
export async function hashPasswords(passwords: ReadonlyMap<string, string>): Promise<PasswordHashes> {
  const hashes = new Map<string, string>();
  for (const [email, password] of passwords) hashes.set(email, await hashPassword(password));
  return hashes;
}

/**
 * The file's accounts, members and tokens. They are read together and written together,
 * since every replica's writes wait while the file is applied.
 */
export class Roster {
  readonly #tokens = new Map<string, Token>();
  readonly #newAccounts: Prisma.AccountCreateManyInput[] = [];
  readonly #newMembers: Prisma.MemberCreateManyInput[] = [];
  readonly #newTokens: Prisma.TokenCreateManyInput[] = [];
  readonly #alterations: Alteration[] = [];
  readonly #tokenPatches: (Partial<Token> & { id: string })[] = [];

  private constructor(
    private readonly accounts: Map<string, KnownAccount>,
    private readonly members: Map<string, Member>,
    private readonly removed: ReadonlySet<string>,
    private readonly passwords: PasswordHashes,
    private readonly source: Source,
  ) {}

  static async read(
    db: Db,
    configured: readonly ConfigMember[],
    passwords: PasswordHashes,
    source: Source,
  ): Promise<Roster> {
    const emails = [...new Set(configured.map(({ email }) => email))];
    const accounts = await db.account.findMany({
      where: { email: { in: emails } },
      select: { id: true, email: true, emailSource: true, passwordHash: true, operatorByConfig: true },
    });
    const members = await db.member.findMany({ where: { handle: { in: emails } } });
    const removals = await db.scimRemoval.findMany({ where: { email: { in: emails } } });
    return new Roster(
      new Map(accounts.map((account) => [account.email, account])),
      new Map(members.map((member) => [`${member.tenantId} ${member.handle}`, member])),
      new Set(removals.map(({ tenantId, email }) => `${tenantId} ${email}`)),
      passwords,
      source,
    );
  }

  /** Call it once what has left the file is released, which revokes some. */
  async readTokens(db: Db, configured: readonly ConfigMember[]): Promise<void> {
    const hashes = configured.flatMap(({ tokens }) => tokens.map(hashOf));
    if (hashes.length === 0) return;
    for (const token of await db.token.findMany({ where: { hash: { in: hashes } } }))
      this.#tokens.set(token.hash, token);
  }

  async apply(write: AuditedWrite, tenantId: string, configured: ConfigMember): Promise<void> {
    const { email: handle, role, groups } = configured;
    const key = `${tenantId} ${handle}`;
    const before = this.members.get(key);
    // No file brings back a leaver. Nor must one that still names them keep the server from starting.
    if (!before && this.removed.has(key)) {
      if (this.source === "start") return;
      throw invalid(
        "email",
        "has been removed from the tenant's directory: take them out of the file, or invite them",
      );
    }
    const enabling = before?.deactivatedAt ? {} : { disabled: false };
    const wanted = { name: configured.name ?? null, role, groups, managed: true, ...enabling };
    const accountId = await this.#accountFor(write, configured, Boolean(before?.accountId));
    const id = before?.id ?? newId();

    if (!before) {
      this.#newMembers.push({ ...wanted, id, tenantId, handle, accountId, createdAt: write.now });
      await write.audit("member.create", handle, { role, groups });
    } else if (differs(before, wanted)) {
      this.#alterations.push({ before, wanted: { ...wanted, accountId } });
      await write.audit("member.update", handle, { role, groups, ...formerPlace(before) });
    }
    for (const token of configured.tokens) await this.#applyToken(write, { id, handle }, token);
  }

  async save(write: Write): Promise<void> {
    await insertRows(write.db, "Account", this.#newAccounts);
    await insertRows(write.db, "Member", this.#newMembers);
    await alterMembers(write, this.#alterations);
    await updateRows(write.db, "Token", this.#tokenPatches);
    await insertRows(write.db, "Token", this.#newTokens);
  }

  async #accountFor(write: AuditedWrite, wanted: ConfigMember, isMemberAlready: boolean): Promise<string> {
    const { email } = wanted;
    const existing = this.accounts.get(email);
    if (existing) {
      await checkOwner(existing, wanted, isMemberAlready);
      return existing.id;
    }
    const account: KnownAccount = {
      id: newId(),
      emailSource: "operator",
      passwordHash: this.passwords.get(email) ?? null,
      operatorByConfig: false,
    };
    this.accounts.set(email, account);
    this.#newAccounts.push({ ...account, email, createdAt: write.now });
    return account.id;
  }

  async #applyToken(
    write: AuditedWrite,
    member: Pick<Member, "id" | "handle">,
    token: ConfigToken,
  ): Promise<void> {
    const hash = hashOf(token);
    const { name, access } = token;
    const wanted = {
      name,
      access,
      thread: token.thread ?? "",
      profile: token.profile ?? null,
      managed: true,
    };
    const before = this.#tokens.get(hash);
    // A scim token that has outlived this member is the tenant's.
    if (before?.formerOwner === member.handle) return;

    if (!before) {
      const id = newId();
      this.#newTokens.push({ ...wanted, id, hash, memberId: member.id, createdAt: write.now });
      await write.audit("token.mint", member.handle, { id, name, access });
    } else if (before.revokedAt === null && before.memberId !== member.id) {
      throw invalid("tokens", `${name} has the secret of another member's token`);
    } else if (before.revokedAt === null && differs(before, wanted)) {
      this.#tokenPatches.push({ ...wanted, id: before.id });
      write.touch(topics.token(before.id));
      await write.audit("token.update", member.handle, { id: before.id, name, access });
    }
  }
}

/** Those who have left the file are disabled, and can then be enabled or removed in the dashboard. */
export async function releaseMembers(
  write: AuditedWrite,
  tenantId: string,
  staying: ReadonlySet<string>,
  owns: Owns,
): Promise<void> {
  const people = await write.db.member.findMany({
    where: { tenantId, accountId: { not: null } },
  });
  const left = people.filter(
    ({ handle, managed }) => !staying.has(handle) && owns(keyOf("member", handle), managed),
  );
  await alterMembers(
    write,
    left.map((before) => ({ before, wanted: { disabled: true, managed: false } })),
  );
  for (const { handle } of left) await write.audit("member.update", handle, { disabled: true });
}

/** Call it once the tenants' states are saved. Who is an operator by another tenant's entry stays one. */
export async function applyOperators(write: AuditedWrite, emails: readonly string[]): Promise<void> {
  const tenants = await write.db.tenant.findMany({ select: { configState: true } });
  const staying = tenants.flatMap((tenant) => stateOf(tenant).operators);
  const changing = await write.db.account.findMany({
    where: {
      OR: [
        { operatorByConfig: false, email: { in: [...emails] } },
        { operatorByConfig: true, email: { notIn: staying } },
      ],
    },
  });
  const patches = changing.map(({ id, operatorByConfig }) => ({ id, operatorByConfig: !operatorByConfig }));
  await updateRows(write.db, "Account", patches);
  for (const { id, email, operatorByConfig } of changing) {
    write.touch(topics.account(id));
    await write.audit("account.update", email, { operator: !operatorByConfig });
  }
}
