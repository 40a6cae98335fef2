import type { Access, Role } from "../../core/base/fields";
import { invalid, Problem } from "../../core/base/problem";
import { audited, type AuditedWrite } from "../../store/audit/record";
import type { Member as MemberRow, Tenant } from "../../store/generated/client";
import type { Rehearsal } from "../../store/rehearsal";
import type { Services } from "../../store/services";
import type { Db, Write } from "../../store/store";
import { NOT_PAUSED } from "./vouching";

export interface Member {
  readonly id: string;
  /** The email, or the id of a hosted member or a service account. */
  readonly handle: string;
  readonly role: Role;
  readonly groups: readonly string[];
  readonly hosted: boolean;
  readonly service: boolean;
}

export interface TenantRef {
  readonly id: string;
  readonly slug: string;
}

export interface PresentedToken {
  readonly id: string;
  readonly name: string;
  readonly access: Access;
  /** Empty where it is bound to no thread. */
  readonly thread: string;
  readonly profile: string | null;
  /** For a connected client's access token: the path of the one endpoint that takes it. */
  readonly audience: string | null;
  /** The connected client whose access token this is. */
  readonly clientId: string | null;
  readonly expiresAt: Date | null;
  /** When it pauses, unless the identity provider vouches for its person again. */
  readonly signInBy?: Date | undefined;
}

/** A member who has proved who they are, by a token or by a browser session. */
export interface Principal {
  readonly tenant: TenantRef;
  readonly member: Member;
  readonly token?: PresentedToken;
  readonly sessionId?: string;
}

export interface Account {
  readonly id: string;
  readonly email: string;
  readonly operator: boolean;
}

/** What a verb inside a tenant is handed. */
export interface Context extends Services, Principal {
  /** Present where the change is only tried, to count what it would take away. */
  readonly rehearsal?: Rehearsal;
  /** Throws if what the request edits is no longer as its sender expects. */
  readonly precondition?: (db: Db) => Promise<void>;
}

/** A person's handle is their email. Hosted members and service accounts have ids, which hold no @. */
export function isEmail(handle: string): boolean {
  return handle.includes("@");
}

export const PEOPLE = { handle: { contains: "@" } } as const;
export const HOSTED_MEMBERS = { service: null, NOT: PEOPLE } as const;

/** Whether only the directory has named this person so far, and nobody has proved to be them. */
export function isPending({ handle, accountId }: Pick<MemberRow, "handle" | "accountId">): boolean {
  return accountId === null && isEmail(handle);
}

export function memberOf(row: Pick<MemberRow, "id" | "handle" | "role" | "groups" | "service">): Member {
  return {
    id: row.id,
    handle: row.handle,
    role: row.role,
    groups: row.groups,
    hosted: !row.service && !isEmail(row.handle),
    service: row.service === true,
  };
}

export function outdatedAccess(): Problem {
  return new Problem("forbidden", "Your access has changed since this request began.");
}

/** A request can wait for minutes after it was let in, and must not undo a revocation that came meanwhile. */
export async function refuseIfOutdated(db: Db, { member, token, sessionId }: Principal): Promise<void> {
  const tokens = token && { some: { id: token.id, revokedAt: null } };
  const account = sessionId === undefined ? undefined : { sessions: { some: { id: sessionId } } };
  const where = { id: member.id, role: member.role, disabled: false, tokens, account, ...NOT_PAUSED };
  if ((await db.member.count({ where })) === 0) throw outdatedAccess();
}

/** Runs one change to the caller's tenant. */
export function change<Result>(
  context: Context,
  work: (write: AuditedWrite) => Promise<Result>,
): Promise<Result> {
  const author = { tenantId: context.tenant.id, actor: context.member.handle, via: context.token?.name };
  return context.store.write({ tenantId: context.tenant.id }, async (write) => {
    await refuseIfOutdated(write.db, context);
    await context.precondition?.(write.db);
    const run = (inner: Write): Promise<Result> => work(audited(inner, author));
    return context.rehearsal ? context.rehearsal(write, run) : run(write);
  });
}

/** The token's thread, else the one asked for. The empty string is no thread. */
export function threadFor({ token }: Principal, asked: string | null | undefined): string {
  if (!token?.thread) return asked ?? "";
  if (asked && asked !== token.thread)
    throw invalid("thread", "differs from the thread that the token is bound to");
  return token.thread;
}

/** The token's profile, else the one asked for. */
export function profileFor({ token }: Principal, asked: string | null | undefined): string | null {
  if (token?.profile && asked && asked !== token.profile) {
    throw invalid("profile", "differs from the profile that the token is bound to");
  }
  return token?.profile ?? asked ?? null;
}

/** Whether a tenant is served. */
export type SuspensionState = Pick<Tenant, "slug" | "suspendedAt" | "suspendedReason">;

export function suspensionOf({ slug, suspendedReason }: SuspensionState): Problem {
  const reason = suspendedReason === null ? "" : ` The reason given: ${suspendedReason}`;
  return new Problem("suspended", `The tenant ${slug} is suspended until an operator resumes it.${reason}`);
}

export function refuseIfSuspended(tenant: SuspensionState): void {
  if (tenant.suspendedAt !== null) throw suspensionOf(tenant);
}
