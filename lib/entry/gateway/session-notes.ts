// What a legacy client sets for its session after the handshake, and so cannot be in the session's id.
import { andThen, type Awaitable } from "../../core/base/awaitable";
import { logLevelIn, type LogLevel } from "../../core/mcp/logging";
import { topics } from "../../store/changes";
import type { Services } from "../../store/services";
import type { Write } from "../../store/store";
import type { Scope } from "../../tools/discovery/scope";
import { LIFETIME_SECONDS } from "./sessions";

export interface SessionNotes {
  readonly logLevel?: LogLevel | undefined;
  /** Addresses as the client wrote them. */
  readonly subscriptions: readonly string[];
}

const NO_NOTES: SessionNotes = { subscriptions: [] };
const MAX_SESSIONS_PER_MEMBER = 512;
const MAX_LENGTH_PER_MEMBER = 4 * 2 ** 20;
const ROW_BYTES = 300;

function notesIn(row: { logLevel: string | null; subscriptions: string }): SessionNotes {
  return { logLevel: logLevelIn(row.logLevel), subscriptions: JSON.parse(row.subscriptions) as string[] };
}

/** They are cached by member, so a new session costs no read. */
export function readNotes(
  { cache, store }: Services,
  { tenant, member }: Scope,
  session: string,
): Awaitable<SessionNotes> {
  const ofMember = cache.read({ kind: "session-notes", tenantId: tenant.id, id: member.id }, async () => {
    const rows = await store.db.sessionNotes.findMany({ where: { memberId: member.id } });
    return {
      value: new Map(rows.map((row) => [row.session, notesIn(row)])),
      bytes: rows.reduce((sum, row) => sum + ROW_BYTES + 2 * row.subscriptions.length, ROW_BYTES),
      topics: [topics.sessionNotes(member.id)],
    };
  });
  return andThen(ofMember, (bySession) => bySession.get(session) ?? NO_NOTES);
}

/** A member's notes are read together, so both their number and their size are bounded. */
async function dropOldest({ db }: Write, memberId: string, kept: string, keptLength: number): Promise<void> {
  const others = await db.sessionNotes.findMany({
    where: { memberId, session: { not: kept } },
    orderBy: { changedAt: "desc" },
  });
  let length = keptLength;
  const surplus: string[] = [];
  for (const [index, { session, subscriptions }] of others.entries()) {
    length += subscriptions.length;
    if (index + 1 >= MAX_SESSIONS_PER_MEMBER || length > MAX_LENGTH_PER_MEMBER) surplus.push(session);
  }
  if (surplus.length > 0) await db.sessionNotes.deleteMany({ where: { memberId, session: { in: surplus } } });
}

export function changeNotes(
  { store }: Services,
  { tenant, member }: Scope,
  session: string,
  edit: (notes: SessionNotes) => SessionNotes,
): Promise<void> {
  const memberId = member.id;
  return store.write({ tenantId: tenant.id, ownerId: memberId }, async (write) => {
    const table = write.db.sessionNotes;
    const where = { memberId_session: { memberId, session } };
    const before = await table.findUnique({ where });
    const { logLevel = null, subscriptions } = edit(before ? notesIn(before) : NO_NOTES);
    const data = { logLevel, subscriptions: JSON.stringify(subscriptions), changedAt: write.now };
    await table.upsert({ where, create: { ...data, memberId, session }, update: data });
    write.touch(topics.sessionNotes(memberId));
    await dropOldest(write, memberId, session, data.subscriptions.length);
  });
}

export async function sweepNotes({ store, clock }: Services): Promise<void> {
  const expired = new Date(clock.now() - LIFETIME_SECONDS * 1000);
  await store.db.sessionNotes.deleteMany({ where: { changedAt: { lt: expired } } });
}
