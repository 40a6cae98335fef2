// Prisma writes a raw statement's values as JSON and reads them back, which costs a batch of rows as much as making
// it did. So Prisma is given a ticket for each long text, also as bytes, and the driver gets the text in its place.
import { randomUUID } from "node:crypto";
import type { SqlQuery } from "@prisma/driver-adapter-utils";

interface Statement {
  readonly text: string;
  readonly values: readonly unknown[];
}

interface Executor {
  $executeRawUnsafe(statement: string, ...values: unknown[]): PromiseLike<number>;
}

const LONG = 4096;

/** A ticket is random, so no other statement's value can name one. */
const texts = new Map<unknown, string | Uint8Array>();

export async function executeWithLongText(db: Executor, { text, values }: Statement): Promise<void> {
  const tickets: string[] = [];
  const given = values.map((value) => {
    const hasLength = typeof value === "string" || value instanceof Uint8Array;
    if (!hasLength || value.length < LONG) return value;
    const ticket = randomUUID();
    tickets.push(ticket);
    texts.set(ticket, value);
    return ticket;
  });
  try {
    await db.$executeRawUnsafe(text, ...given);
  } finally {
    for (const ticket of tickets) texts.delete(ticket);
  }
}

/** For the driver. */
export function withLongText(query: SqlQuery): SqlQuery {
  return texts.size === 0 ? query : { ...query, args: query.args.map((arg) => texts.get(arg) ?? arg) };
}
