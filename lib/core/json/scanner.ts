// Finds the long values in JSON as its bytes arrive, and checks their syntax as JSON.parse would.
import type { Range } from "../base/ranges";
import * as grammar from "./grammar";
import { QUOTE } from "./raw";

/** A string's range is its inside. */
export interface LongValue extends Range {
  /** For an object or array: the inside of its key. */
  readonly key?: Range;
}

/** That of the members of a message's result. */
const MEMBER_DEPTH = 2;
const MAX_DEPTH = 1000;
const BACKSLASH = 0x5c;
/** At most so much of a long string is read before it is known to be one. */
const MAX_STRIDE = 2048;
const { BROKEN } = grammar;

function isInString(state: number): boolean {
  return state >= grammar.FIRST_STATE && state < grammar.PAST_STRINGS;
}

/** Whether four bytes hold no quote, backslash or control character. */
function isOrdinary(word: number): boolean {
  // Subtracting sets the top bit of a byte that was smaller. One XOR swaps a quote with a space, and the
  // other makes a backslash zero.
  const borrows = ((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101);
  return (borrows & ~word & 0x80808080) === 0;
}

/** Of a string that is open at `end`. Every quote inside it follows a backslash, and the one that opens it does not. */
function startOfString(chunk: Buffer, end: number): number {
  let start = end;
  while (chunk[start - 1] !== QUOTE || chunk[start - 2] === BACKSLASH) start -= 1;
  return start;
}

/** It stops at the first fault. That stays outside what it has found, where JSON.parse will meet it. */
export class Scanner {
  /** In the order of their ends: the strings that are no keys, and the objects and arrays at `MEMBER_DEPTH`. */
  readonly found: LongValue[] = [];
  #state = grammar.AT_START;
  #offset: number;
  #depth = 0;
  /** The state that follows a value at each depth. */
  readonly #afterValue = new Uint8Array(MAX_DEPTH + 1).fill(grammar.AT_END, 0, 1);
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

  /** Whether it has been fed one whole object or array. */
  get isComplete(): boolean {
    return this.#state === grammar.AT_END;
  }

  feed(chunk: Buffer): void {
    const { length } = chunk;
    const words = new DataView(chunk.buffer, chunk.byteOffset, length);
    const stride = Math.min(this.minLength, MAX_STRIDE);
    for (let index = 0; index < length && this.#state !== BROKEN; index += 1) {
      if (isInString(this.#state)) {
        index = this.#skipInString(words, index, length - 1);
      } else if (this.#depth > MEMBER_DEPTH) {
        index = this.#skipShortValues(words, index, Math.min(index + stride, length - 1));
        if (isInString(this.#state)) this.#stringStart = this.#offset + startOfString(chunk, index);
      }
      this.#step(chunk[index] ?? 0, index);
    }
    this.#offset += length;
  }

  #step(byte: number, index: number): void {
    const before = this.#state;
    const next = grammar.NEXT[(before << 8) | byte] ?? BROKEN;
    this.#state = next < grammar.FIRST_STATE ? this.#act(next, index) : next;
    if (next === BROKEN || isInString(next) === isInString(before)) return;
    const position = this.#offset + index;
    const start = this.#stringStart;
    if (isInString(next)) {
      this.#stringStart = position + 1;
    } else if (next === grammar.AFTER_KEY) {
      if (this.#depth === MEMBER_DEPTH) this.#memberKey = { start, end: position };
    } else if (position - start >= this.minLength) {
      this.found.push({ start, end: position });
    }
  }

  /** Goes four bytes at a time, for as long as the string goes on. Returns where it has stopped. */
  #skipInString(words: DataView, start: number, end: number): number {
    const { AFTER_PAIR, FIRST_STATE, PAST_PLAIN, PAST_STRINGS } = grammar;
    const last = end - 4;
    let state = this.#state;
    let index = start;
    for (; index <= last; index += 4) {
      let word = words.getInt32(index);
      while (isOrdinary(word) && state < PAST_PLAIN && index + 4 <= last) word = words.getInt32((index += 4));
      const middle = AFTER_PAIR[(state << 16) | (word >>> 16)] ?? BROKEN;
      const next = AFTER_PAIR[(middle << 16) | (word & 0xffff)] ?? BROKEN;
      if (middle >= PAST_STRINGS || next >= PAST_STRINGS || next < FIRST_STATE) break;
      state = next;
    }
    this.#state = state;
    return index;
  }

  /** The same, within a member. It notes no string, so no long one may fit before `end`. */
  #skipShortValues(words: DataView, start: number, end: number): number {
    const { NEXT, AFTER_PAIR, FIRST_STATE, PAST_PLAIN } = grammar;
    const last = end - 4;
    let state = this.#state;
    let index = start;
    while (index <= last) {
      const word = words.getInt32(index);
      if (state < PAST_PLAIN && isOrdinary(word)) {
        index += 4;
        continue;
      }
      const middle = AFTER_PAIR[(state << 16) | (word >>> 16)] ?? BROKEN;
      const next = AFTER_PAIR[(middle << 16) | (word & 0xffff)] ?? BROKEN;
      if (next >= FIRST_STATE) {
        state = next;
        index += 4;
        continue;
      }
      // One of the four is a bracket or a fault.
      do state = NEXT[(state << 8) | words.getUint8(index++)] ?? BROKEN;
      while (state >= FIRST_STATE);
      state = this.#act(state, index - 1);
      if (state === BROKEN || this.#depth === MEMBER_DEPTH) break;
    }
    this.#state = state;
    return index;
  }

  /** Returns the next state. */
  #act(action: number, index: number): number {
    if (action === grammar.OPEN_OBJECT) return this.#open(grammar.AT_FIRST_KEY, grammar.AFTER_MEMBER, index);
    if (action === grammar.OPEN_ARRAY)
      return this.#open(grammar.AT_FIRST_ELEMENT, grammar.AFTER_ELEMENT, index);
    return action === grammar.CLOSE_OBJECT || action === grammar.CLOSE_ARRAY ? this.#close(index) : BROKEN;
  }

  #open(first: number, afterValue: number, index: number): number {
    if (this.#depth === MAX_DEPTH) return BROKEN;
    if (this.#depth === MEMBER_DEPTH) this.#memberStart = this.#offset + index;
    this.#afterValue[++this.#depth] = afterValue;
    return first;
  }

  #close(index: number): number {
    const next = this.#afterValue[--this.#depth] ?? BROKEN;
    if (this.#depth === MEMBER_DEPTH && next === grammar.AFTER_MEMBER) {
      const [start, end] = [this.#memberStart, this.#offset + index + 1];
      if (end - start >= this.minLength) this.found.push({ start, end, key: this.#memberKey });
    }
    return next;
  }
}
