import { insertRows } from "../bulk";
import type { Prisma } from "../generated/client";
import { newId } from "../ids";
import type { Write } from "../store";

export type AuditDetail = Prisma.InputJsonObject;

/** A transaction on somebody's behalf. Its audit records commit with it or not at all. */
export interface AuditedWrite extends Write {
  audit(action: string, target: string, detail?: AuditDetail): Promise<void>;
}

export interface Author {
  /** Null for a change that belongs to no tenant. */
  readonly tenantId: string | null;
  readonly actor: string;
  /** The name of the token that the actor used, if any. */
  readonly via?: string | undefined;
}

type Row = Prisma.AuditRecordCreateManyInput;

function keepingWith(write: Write, author: Author, keep: (row: Row) => unknown): AuditedWrite {
  const { tenantId, actor, via } = author;
  return {
    ...write,
    async audit(action, target, detail = {}) {
      const what = { action, target, outcome: "ok", detail: { ...detail, via } };
      await keep({ id: newId(), tenantId, at: write.now, actor, ...what });
    },
  };
}

export function audited(write: Write, author: Author): AuditedWrite {
  return keepingWith(write, author, (row) => insertRows(write.db, "AuditRecord", [row]));
}

/** For a transaction of very many changes, whose records are written together at its end. */
export async function auditedInBulk<Result>(
  write: Write,
  work: (by: (author: Author) => AuditedWrite) => Promise<Result>,
): Promise<Result> {
  const rows: Row[] = [];
  const result = await work((author) => keepingWith(write, author, (row) => rows.push(row)));
  await insertRows(write.db, "AuditRecord", rows);
  return result;
}
