// Rows that are read as JSON text. That costs a fraction of what the driver and Prisma spend on each cell.
import { Prisma } from "./generated/client";

/** Null where there is no row. */
export type JsonRows = string | null;

/** The columns of a row that hold a time, so that a new one cannot be forgotten. */
export type Times<Row> = { [Column in keyof Row as Date extends Row[Column] ? Column : never]: true };

/** All that a `SELECT` finds, as one value of another statement. */
export function asJson(select: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`(SELECT json_agg(found)::text FROM (${select}) found)`;
}

export function rowsIn<Row>(json: JsonRows, times: Times<Row>): Row[] {
  if (json === null) return [];
  const rows = JSON.parse(json) as Record<string, unknown>[];
  for (const column of Object.keys(times)) {
    for (const row of rows) {
      const time = row[column];
      if (typeof time === "string") row[column] = new Date(time);
    }
  }
  return rows as Row[];
}
