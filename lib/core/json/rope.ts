import { isUtf8 } from "node:buffer";

const MAX_CHARACTER_BYTES = 4;
const NO_BYTES = Buffer.alloc(0);

export function continuesCharacter(byte = 0): boolean {
  return byte >> 6 === 0b10;
}

/** The chunks that a rope shares with its slices. */
class Chunks {
  /** The chunk that was used last, and its offset. The next use is usually near it. */
  #index = 0;
  offset = 0;

  constructor(readonly all: (Buffer | undefined)[]) {}

  at(position: number): Buffer {
    while (position < this.offset) this.offset -= this.#numbered(--this.#index).length;
    let chunk = this.#numbered(this.#index);
    while (position >= this.offset + chunk.length) {
      this.offset += chunk.length;
      chunk = this.#numbered(++this.#index);
    }
    return chunk;
  }

  #numbered(index: number): Buffer {
    const chunk = this.all[index];
    if (!chunk) throw new Error("A rope was read after its release.");
    return chunk;
  }
}

/** Bytes in the chunks in which they arrived. A part of them is taken without a copy. */
export class Rope {
  readonly #source: Chunks;

  /** Only `slice` gives more than an array. */
  constructor(
    chunks: Buffer[] | Chunks,
    private readonly start = 0,
    readonly length = Array.isArray(chunks) ? chunks.reduce((sum, chunk) => sum + chunk.length, 0) : 0,
  ) {
    this.#source = Array.isArray(chunks) ? new Chunks(chunks) : chunks;
  }

  get chunks(): Buffer[] {
    const source = this.#source;
    const end = this.start + this.length;
    const parts: Buffer[] = [];
    for (let position = this.start; position < end;) {
      const chunk = source.at(position);
      const isWhole = position === source.offset && position + chunk.length <= end;
      const part = isWhole ? chunk : chunk.subarray(position - source.offset, end - source.offset);
      parts.push(part);
      position += part.length;
    }
    return parts;
  }

  byteAt(position: number): number {
    if (position >= this.length) return 0;
    const inSource = this.start + position;
    return this.#source.at(inSource)[inSource - this.#source.offset] ?? 0;
  }

  slice(start: number, end = this.length): Rope {
    return new Rope(this.#source, this.start + start, Math.max(0, Math.min(end, this.length) - start));
  }

  /**
   * Ends every rope that shares its chunks, and empties the array that they were made of. A call that has waited is
   * among V8's old objects, which keep what they refer to until a full garbage collection, even when the call is over.
   */
  release(): void {
    this.#source.all.fill(undefined);
  }

  isUtf8(): boolean {
    /** The last character so far, which the next chunk may continue. */
    let last: Buffer = NO_BYTES;
    for (const chunk of this.chunks) {
      let start = 0;
      while (continuesCharacter(chunk[start])) start += 1;
      if (last.length + start > MAX_CHARACTER_BYTES) return false;
      if (start > 0) last = Buffer.concat([last, chunk.subarray(0, start)]);
      if (start === chunk.length) continue;
      const end = chunk.findLastIndex((byte) => !continuesCharacter(byte));
      if (!isUtf8(last) || !isUtf8(chunk.subarray(start, end))) return false;
      last = chunk.subarray(end);
    }
    return isUtf8(last);
  }

  toString(): string {
    return Buffer.concat(this.chunks).toString();
  }
}
