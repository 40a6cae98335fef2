import type { CatalogChange } from "../../../store/generated/client";
import { differenceIn, type Difference } from "../../../tools/discovery/catalog-changes";

export interface ListChange extends Difference {
  readonly at: Date;
}

/** What one provider has listed for one owner over time. */
export class ListHistory {
  /** Newest first. */
  readonly changes: readonly ListChange[];
  readonly #newest = new Map<string, ListChange>();

  constructor(
    /** Newest first. */
    readonly rows: readonly CatalogChange[],
    /** The names in the last list that came. */
    readonly last: ReadonlySet<string>,
  ) {
    this.changes = rows.map((row) => ({ ...differenceIn(row), at: row.at }));
    for (const change of this.changes.toReversed()) {
      for (const how of ["added", "removed", "redefined"] as const) {
        for (const name of change[how]) this.#newest.set(`${how} ${name}`, change);
      }
    }
  }

  /** Every name that it knows of. */
  get names(): string[] {
    return [...this.last, ...this.changes.flatMap(({ removed }) => removed)];
  }

  knows(name: string): boolean {
    return this.last.has(name) || this.lastTime("removed", name) !== undefined;
  }

  lastTime(how: "added" | "removed" | "redefined", name: string): ListChange | undefined {
    return this.#newest.get(`${how} ${name}`);
  }

  /** False only where the tool is known to have come later. */
  wasListed(name: string, at: Date): boolean {
    const oldest = this.changes.at(-1);
    const isFirstList = oldest && oldest.added.length + oldest.removed.length + oldest.redefined.length === 0;
    const arrival = this.lastTime("added", name) ?? (isFirstList ? oldest : undefined);
    return arrival === undefined || arrival.at <= at;
  }

  /** Since when the tool has been as it is now. */
  definedAt(name: string): Date | null {
    const [added, redefined] = [this.lastTime("added", name), this.lastTime("redefined", name)];
    const change = this.changes.find((one) => one === added || one === redefined) ?? this.changes.at(-1);
    return change?.at ?? null;
  }
}
