// Writes many rows with one parameter. Prisma and the embedded store both spend long on each parameter of a
// `createMany`, and no method of Prisma gives each row a value of its own.
import type { Prisma } from "./generated/client";
import { executeWithLongText } from "./long-text";
import { chunksOf, idsOf } from "./rows";
import type { Db } from "./store";

type Model = Prisma.ModelName;
type Row<Name extends Model> = Prisma.TypeMap["model"][Name]["payload"]["scalars"];
type NewRow<Name extends Model> = Extract<
  Prisma.TypeMap["model"][Name]["operations"]["createMany"]["args"]["data"],
  unknown[]
>[number];

function columnsOf(rows: readonly object[]): string {
  const names = new Set(rows.flatMap((row) => Object.keys(row)));
  return [...names].map((name) => `"${name}"`).join();
}

/** The escape of half a surrogate pair, which PostgreSQL refuses, or an escaped backslash, which may look like its start. */
const HALF_PAIR = /\\(?:\\|ud[89a-f]..)/g;

function withHexBytes(row: object): object {
  let written = row;
  for (const [name, value] of Object.entries(row)) {
    if (value instanceof Uint8Array)
      written = { ...written, [name]: `\\x${Buffer.from(value).toString("hex")}` };
  }
  return written;
}

function jsonOf(rows: readonly object[]): string {
  const json = JSON.stringify(rows.map(withHexBytes));
  return json.includes("\\ud")
    ? json.replace(HALF_PAIR, (escape) => (escape.length > 2 ? "\uFFFD" : escape))
    : json;
}

/** A column that some rows name is null in the others, and not its default. */
export async function insertRows<Name extends Model>(
  db: Db,
  table: Name,
  rows: readonly (NewRow<Name> & object)[],
): Promise<void> {
  for (const some of chunksOf(rows)) {
    const columns = columnsOf(some);
    const text = `INSERT INTO "${table}" (${columns})
      SELECT ${columns} FROM json_populate_recordset(NULL::"${table}", $1::text::json)`;
    await executeWithLongText(db, { text, values: [jsonOf(some)] });
  }
}

/** Each patch names another row. What it leaves out, or has as undefined, stays as it is. */
export async function updateRows<Name extends Model>(
  db: Db,
  table: Name,
  patches: readonly (Partial<Row<Name>> & { id: string })[],
): Promise<void> {
  for (const some of chunksOf(patches)) {
    const columns = columnsOf(some);
    // The list of ids lets the planner use the index, since it cannot tell how many patches there are.
    const text = `UPDATE "${table}" stored SET (${columns}) = (SELECT ${columns} FROM jsonb_populate_record(stored, patch))
      FROM jsonb_array_elements($1::text::jsonb) AS patch
      WHERE stored.id = (patch->>'id')::uuid AND stored.id = ANY($2::uuid[])`;
    await executeWithLongText(db, { text, values: [jsonOf(some), idsOf(some)] });
  }
}
