// Gathers the bytes of a body or a line into text. Of large JSON it makes only an outline (see outline.ts).
import { decode } from "../base/decode";
import { LongValues } from "./long-values";
import { Rope } from "./rope";
import { Scanner, type LongValue } from "./scanner";

/** In bytes: from where on a text is large, and a value in it long. */
export interface Sizes {
  readonly large: number;
  readonly long: number;
}

const SIZES: Sizes = { large: 2 ** 17, long: 2 ** 12 };
export const NEVER_LARGE: Sizes = { large: Infinity, long: Infinity };

/** The objects and arrays of a result that nothing on the way looks into. */
export const OPAQUE_MEMBERS: readonly string[] = ["structuredContent", "tools"];
/** What may come before an object, by itself or on a line of an event stream. */
const BEFORE_OBJECT = /^(?:data:)?\s*(?=\{)/;
const START_LENGTH = 16;

/** In order, and none inside another. */
function toTakeOut(bytes: Rope, found: readonly LongValue[]): LongValue[] {
  const chosen: LongValue[] = [];
  for (const value of found) {
    const { start, end, key } = value;
    if (key && !OPAQUE_MEMBERS.includes(bytes.slice(key.start, key.end).toString())) continue;
    if (!bytes.slice(start, end).isUtf8()) continue;
    while ((chosen.at(-1)?.start ?? 0) > start) chosen.pop();
    chosen.push(value);
  }
  // An outline that is most of the text would cost more than it saves.
  const length = chosen.reduce((sum, { start, end }) => sum + end - start, 0);
  return length >= bytes.length / 2 ? chosen : [];
}

/** A list, since an old array that grows leaves chunks in its former store until a full garbage collection. */
interface Link {
  readonly chunk: Buffer;
  readonly previous: Link | undefined;
}

function chunksUpTo(last: Link | undefined): Buffer[] {
  const chunks: Buffer[] = [];
  for (let link = last; link; link = link.previous) chunks.push(link.chunk);
  return chunks.reverse();
}

export class Gatherer {
  #last: Link | undefined;
  #length = 0;
  #scanner: Scanner | undefined;
  #values: LongValues | undefined;

  constructor(private readonly sizes = SIZES) {}

  get isLarge(): boolean {
    return this.#length >= this.sizes.large;
  }

  add(chunk: Buffer): void {
    const wasLarge = this.isLarge;
    this.#last = { chunk, previous: this.#last };
    this.#length += chunk.length;
    this.#scanner?.feed(chunk);
    if (this.isLarge && !wasLarge) this.#beginScan(new Rope(chunksUpTo(this.#last)));
  }

  /** Takes what has been added. It is an outline if `takeValues` then has any. */
  takeText(): string {
    const added = chunksUpTo(this.#last);
    const chunks = this.#scanner ? this.#outline(new Rope(added), this.#scanner) : added;
    this.#last = undefined;
    this.#length = 0;
    this.#scanner = undefined;
    const only = chunks.length === 1 ? chunks[0] : undefined;
    return decode(only ?? Buffer.concat(chunks), { isLossy: true }) ?? "";
  }

  /** Those of every text since the last call, as one event may have several lines. */
  takeValues(): LongValues | undefined {
    const values = this.#values;
    this.#values = undefined;
    return values;
  }

  #beginScan(bytes: Rope): void {
    const before = BEFORE_OBJECT.exec(bytes.slice(0, START_LENGTH).toString())?.[0];
    if (before === undefined) return;
    const start = Buffer.byteLength(before);
    this.#scanner = new Scanner(this.sizes.long, start);
    for (const chunk of bytes.slice(start).chunks) this.#scanner.feed(chunk);
  }

  #outline(bytes: Rope, { found }: Scanner): Buffer[] {
    const kept: (readonly Buffer[])[] = [];
    let position = 0;
    for (const { start, end, key } of toTakeOut(bytes, found)) {
      kept.push(bytes.slice(position, start).chunks);
      const part = { bytes: bytes.slice(start, end), isContainer: key !== undefined };
      kept.push([Buffer.from((this.#values ??= new LongValues()).add(part))]);
      position = end;
    }
    return [...kept, bytes.slice(position).chunks].flat();
  }
}
