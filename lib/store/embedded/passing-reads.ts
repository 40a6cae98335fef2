// Lets a read pass a transaction that has written, on the same connection, and see only what is committed.
// A cursor keeps the snapshot from before the first write. A STABLE function sees the snapshot of the query that
// calls it, and so does any cursor that it opens. So each row fetched from the first cursor opens one for a read.
import type { Results } from "@electric-sql/pglite";
import type { Statement, Statements } from "./statements";

/** In a schema that no backup or migration sees. */
export const CREATE_FUNCTION = `
  CREATE SCHEMA IF NOT EXISTS passing;
  CREATE OR REPLACE FUNCTION passing.open_read() RETURNS void LANGUAGE plpgsql STABLE AS $$
  DECLARE
    opened refcursor := 'passing_read';
  BEGIN
    OPEN opened NO SCROLL FOR EXECUTE current_setting('passing.sql') USING current_setting('passing.values')::jsonb;
  END $$`;

/** In FROM, the series would be made whole at once. */
export const BEGIN = `
  BEGIN;
  DECLARE before_writes NO SCROLL CURSOR FOR
  SELECT passing.open_read() FROM (SELECT generate_series(1, 2147483647)) endless`;

const TYPE_NAMES = "SELECT format_type(type, -1) AS name FROM unnest($1::text::oid[]) AS type";
const HAND_OVER =
  "SELECT 1 FROM set_config('passing.sql', $1, true) a, set_config('passing.values', $2, true) b";
const QUOTED_OR_PLACEHOLDER = /'[^']*'|"[^"]*"|\$(\d+)/g;

/** The function takes one value, so each placeholder becomes an item of that, in the type that it had. */
async function withOneParameter(statements: Statements, sql: string, paramTypes: number[]): Promise<string> {
  const { rows } = await statements.run<{ name: string }>({
    sql: TYPE_NAMES,
    params: [`{${paramTypes.join()}}`],
  });
  return sql.replace(QUOTED_OR_PLACEHOLDER, (quoted, number?: string) => {
    if (number === undefined) return quoted;
    const index = Number(number) - 1;
    return `(($1->>${index})::${rows[index]?.name ?? "unknown"})`;
  });
}

function asText(value: string | Uint8Array | null): string | null {
  return value instanceof Uint8Array ? `\\x${Buffer.from(value).toString("hex")}` : value;
}

/** Call it within a transaction that `BEGIN` has opened. Even if it fails, it leaves that as it was. */
export async function readAsCommitted<Row>(statements: Statements, read: Statement): Promise<Results<Row>> {
  await statements.script("SAVEPOINT passing");
  try {
    const prepared = await statements.prepare(read);
    const sql = await withOneParameter(statements, read.sql, prepared.paramTypes);
    const values = JSON.stringify(statements.valuesOf(read, prepared).map(asText));
    await statements.run({ sql: HAND_OVER, params: [sql, values] });
    await statements.script("FETCH before_writes");
    const fetched = await statements.script("FETCH ALL passing_read");
    const rows = fetched.filter(({ name }) => name !== "rowDescription");
    return statements.resultsOf(read, prepared, rows);
  } finally {
    await statements.script("ROLLBACK TO passing; RELEASE passing");
  }
}
