// Finds the long values in JSON as its bytes arrive, and checks their syntax as JSON.parse would.
import type { Range } from "../base/ranges";
import * as grammar from "./grammar";

/** A string's range is its inside. */
export interface LongValue extends Range {
  /** For an object or array: the inside of its key. */
  readonly key?: Range;
}

/** That of the members of a message's result. */
const MEMBER_DEPTH = 2;
const MAX_DEPTH = 1000;
const { NEXT, IN_STRING, FIRST_ACTION, BROKEN } = grammar;

/** Steps four bytes at a time, up to a quote, a backslash, a control character or the last few bytes. */
function skipOrdinary(words: DataView, start: number, length: number): number {
  let index = start;
  for (; index + 4 < length; index += 4) {
    const word = words.getInt32(index, true);
    // Subtracting sets the top bit of a byte that was smaller. The XORs make a quote or a backslash zero.
    const borrows =
      (word - 0x20202020) | ((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101);
    const found = borrows & ~word & 0x80808080;
    if (found !== 0) return index + ((31 - Math.clz32(found & -found)) >> 3);
  }
  return index;
}

/** It stops at the first fault. That stays outside what it has found, where JSON.parse will meet it. */
export class Scanner {
  /** In the order of their ends: the strings that are no keys, and the objects and arrays at `MEMBER_DEPTH`. */
  readonly found: LongValue[] = [];
  #state = grammar.AT_VALUE;
  #offset: number;
  /** The action that closes each open object or array. */
  readonly #closers: number[] = [];
  #isInKey = false;
  #stringStart = 0;
  #memberKey: Range = { start: 0, end: 0 };
  #memberStart = 0;

  /** `offset` is that of the first byte that it is fed. */
  constructor(
    private readonly minLength: number,
    offset = 0,
  ) {
    this.#offset = offset;
  }

  /** Whether it has been fed one whole value, which is no bare number. */
  get isComplete(): boolean {
    return this.#state === grammar.AFTER_VALUE && this.#closers.length === 0;
  }

  feed(chunk: Buffer): void {
    const { length } = chunk;
    const words = new DataView(chunk.buffer, chunk.byteOffset, length);
    const next = NEXT;
    const inString = IN_STRING;
    const firstAction = FIRST_ACTION;
    let state = this.#state;
    if (state === BROKEN) return;
    for (let index = 0; index < length; index += 1) {
      if (state === inString) index = skipOrdinary(words, index, length);
      state = next[(state << 8) | (chunk[index] ?? 0)] ?? BROKEN;
      if (state < firstAction) continue;
      state = this.#act(state, this.#offset + index);
      if (state === BROKEN) break;
    }
    this.#state = state;
    this.#offset += length;
  }

  /** Returns the next state. */
  #act(action: number, position: number): number {
    switch (action) {
      case grammar.CLOSE_STRING:
        return this.#closeString(position);
      case grammar.OPEN_KEY:
      case grammar.OPEN_STRING:
        this.#isInKey = action === grammar.OPEN_KEY;
        this.#stringStart = position + 1;
        return IN_STRING;
      case grammar.COMMA:
        if (this.#closers.length === 0) return BROKEN;
        return this.#closers[this.#closers.length - 1] === grammar.CLOSE_OBJECT
          ? grammar.AT_KEY
          : grammar.AT_VALUE;
      case grammar.OPEN_OBJECT:
        return this.#open(grammar.CLOSE_OBJECT, position) ? grammar.AT_FIRST_KEY : BROKEN;
      case grammar.OPEN_ARRAY:
        return this.#open(grammar.CLOSE_ARRAY, position) ? grammar.AT_FIRST_ELEMENT : BROKEN;
      default:
        return this.#close(action, position + 1) ? grammar.AFTER_VALUE : BROKEN;
    }
  }

  #closeString(end: number): number {
    const start = this.#stringStart;
    if (this.#isInKey) {
      if (this.#closers.length === MEMBER_DEPTH) this.#memberKey = { start, end };
      return grammar.AFTER_KEY;
    }
    if (end - start >= this.minLength) this.found.push({ start, end });
    return grammar.AFTER_VALUE;
  }

  #open(closer: number, start: number): boolean {
    if (this.#closers.length === MEMBER_DEPTH) this.#memberStart = start;
    return this.#closers.push(closer) <= MAX_DEPTH;
  }

  #close(closer: number, end: number): boolean {
    const closers = this.#closers;
    if (closers.pop() !== closer) return false;
    const isMember = closers.length === MEMBER_DEPTH && closers[MEMBER_DEPTH - 1] === grammar.CLOSE_OBJECT;
    const start = this.#memberStart;
    if (isMember && end - start >= this.minLength) this.found.push({ start, end, key: this.#memberKey });
    return true;
  }
}
