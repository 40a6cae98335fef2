import { oneLine } from "../../core/base/text";
import { MAX_RECORDED_NAME } from "../../core/catalog/names";
import { Prisma, type AuditRecord } from "../generated/client";
import { cursorAt, type Page } from "../paging";
import type { Services } from "../services";
import { by, containing, Keyset, type Sorted } from "../sorting";
import type { Db } from "../store";
import { findConversation } from "./conversation";
import { CALL, recordedValues } from "./values";

const ORDERS = { at: [by.time("at"), by.id] };

/** No index serves a search, a tool or a conversation, since every call would pay for it. So one request searches this many records. */
export const SEARCHED_PER_PAGE = 5000;

export interface AuditFilter extends Pick<Sorted<typeof ORDERS>, "sort"> {
  readonly id?: string;
  readonly actor?: string;
  readonly action?: string;
  readonly target?: string;
  readonly outcome?: string;
  readonly since?: string;
  readonly until?: string;
  readonly search?: string;
  /** A tool's full name, whatever it was called at the time. */
  readonly tool?: string;
  /** The id of any call's record in it. */
  readonly conversation?: string;
}

export interface AuditPage extends Page<AuditRecord> {
  /** Set where a search stopped before the page was full. */
  readonly searchedTo: Date | null;
}

/** Whole actions are looked up by an index, whatever the database's collation; a prefix would not be. */
async function actionsNamed(db: Db, tenantId: string | null, action: string): Promise<string[]> {
  if (action.includes(".")) return [action];
  const known = [CALL, ...(await recordedValues(db, tenantId, "action"))];
  return known.filter((name) => name.startsWith(`${action}.`));
}

async function conditionOf(
  db: Db,
  tenantId: string | null,
  { id, actor, action, target, outcome, since, until }: AuditFilter,
): Promise<Prisma.AuditRecordWhereInput> {
  return {
    tenantId,
    id,
    actor: actor?.includes("@") ? actor.trim().toLowerCase() : actor,
    action: action === undefined ? undefined : { in: await actionsNamed(db, tenantId, action) },
    target,
    outcome,
    at: { gte: since, lte: until },
  };
}

/** A record has the full name in its detail where its target is a new or shortened one. */
function callsOf(tool: string | undefined): Prisma.AuditRecordWhereInput {
  if (tool === undefined) return {};
  const renamed = { detail: { path: ["tool"], equals: oneLine(tool, MAX_RECORDED_NAME) } };
  const unchanged = { target: tool, detail: { path: ["tool"], equals: Prisma.AnyNull } };
  return { action: CALL, OR: [renamed, unchanged] };
}

export async function listAudit(
  { store: { db } }: Services,
  tenantId: string | null,
  query: AuditFilter & Sorted<typeof ORDERS>,
): Promise<AuditPage> {
  const keyset = new Keyset(ORDERS, query);
  const conversation =
    query.conversation === undefined ? undefined : await findConversation(db, tenantId, query.conversation);
  const where = { AND: [await conditionOf(db, tenantId, query), { actor: conversation?.actor }] };
  const edge =
    query.search || query.tool || conversation
      ? await db.auditRecord.findFirst({
          ...keyset.find(where),
          select: { at: true, id: true },
          skip: SEARCHED_PER_PAGE - 1,
          take: 1,
        })
      : null;

  const matching = {
    AND: [
      containing(query.search, "actor", "action", "target"),
      callsOf(query.tool),
      conversation?.where ?? {},
    ],
  };
  const rows = await db.auditRecord.findMany(keyset.find(where, matching, edge ? keyset.upTo(edge) : {}));
  const page = keyset.pageOf(rows);
  if (!edge || page.nextCursor) return { ...page, searchedTo: null };
  return { items: page.items, nextCursor: cursorAt(keyset.keyOf(edge)), searchedTo: edge.at };
}
