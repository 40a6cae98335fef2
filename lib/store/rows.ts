import { isDeepStrictEqual } from "node:util";

/**
 * A statement takes at most 32,766 values. Prisma can split a larger `createMany`, but prepares all of it first,
 * for so long that the database takes the transaction to be abandoned.
 */
const ITEMS_PER_STATEMENT = 2000;

/** The rows or ids for one statement at a time. */
export function* chunksOf<Item>(items: readonly Item[], size = ITEMS_PER_STATEMENT): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) {
    yield items.slice(start, start + size);
  }
}

export function idsOf(rows: readonly { readonly id: string }[]): string[] {
  return rows.map(({ id }) => id);
}

/** Applying the file writes only where this is true, so that applying it again leaves no trace. */
export function differs<Wanted extends object>(row: NoInfer<Wanted>, wanted: Wanted): boolean {
  return (Object.keys(wanted) as (keyof Wanted)[]).some((key) => !isDeepStrictEqual(row[key], wanted[key]));
}
