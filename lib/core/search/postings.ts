/** The tools that have one term, by position, and how strongly each has it. */
export interface Posting {
  readonly tools: Uint32Array;
  readonly strengths: Float32Array;
}

/** Runs `work` for each item, and may let other requests go between them. */
export type ForEach = <Item>(items: readonly Item[], work: (item: Item) => void) => Promise<void>;

const BYTES_PER_TERM = 100;

/** Every term's posting, end to end in two arrays, since most terms belong to one tool only. */
export class Postings {
  constructor(
    private readonly ids: ReadonlyMap<string, number>,
    private readonly starts: Uint32Array,
    private readonly all: Posting,
  ) {}

  get bytes(): number {
    return BYTES_PER_TERM * this.ids.size + this.all.tools.byteLength + this.all.strengths.byteLength;
  }

  of(term: string): Posting | undefined {
    const id = this.ids.get(term);
    if (id === undefined) return undefined;
    const [start, end] = [this.starts[id], this.starts[id + 1]];
    return { tools: this.all.tools.subarray(start, end), strengths: this.all.strengths.subarray(start, end) };
  }
}

export class PostingsBuilder {
  readonly #ids = new Map<string, number>();
  /** By a term's id: how many tools have it, and how much of it the next tool has so far. */
  readonly #counts: number[] = [];
  readonly #amounts: number[] = [];
  readonly #idsOfNext: number[] = [];
  readonly #rows: { tool: number; ids: Uint32Array; strengths: Float32Array }[] = [];

  idOf(term: string): number {
    let id = this.#ids.get(term);
    if (id === undefined) {
      this.#ids.set(term, (id = this.#ids.size));
      this.#counts.push(0);
      this.#amounts.push(0);
    }
    return id;
  }

  /** Gives the next tool more of a term. `amount` is above zero. */
  add(id: number, amount: number): void {
    const before = this.#amounts[id] ?? 0;
    if (before === 0) this.#idsOfNext.push(id);
    this.#amounts[id] = before + amount;
  }

  endTool(strengthOf: (amount: number) => number): void {
    const ids = this.#idsOfNext;
    const strengths = ids.map((id) => strengthOf(this.#amounts[id] ?? 0));
    for (const id of ids) {
      this.#counts[id] = (this.#counts[id] ?? 0) + 1;
      this.#amounts[id] = 0;
    }
    this.#rows.push({
      tool: this.#rows.length,
      ids: new Uint32Array(ids),
      strengths: new Float32Array(strengths),
    });
    ids.length = 0;
  }

  async finish(forEach: ForEach): Promise<Postings> {
    const starts = new Uint32Array(this.#counts.length + 1);
    let total = 0;
    this.#counts.forEach((count, id) => (starts[id + 1] = total += count));

    const all = { tools: new Uint32Array(total), strengths: new Float32Array(total) };
    const next = starts.slice();
    await forEach(this.#rows, ({ tool, ids, strengths }) => {
      ids.forEach((id, index) => {
        const place = next[id] ?? 0;
        next[id] = place + 1;
        all.tools[place] = tool;
        all.strengths[place] = strengths[index] ?? 0;
      });
    });
    return new Postings(this.#ids, starts, all);
  }
}
