// JSON's grammar as a table: for each state and byte, the next state or an action that needs the stack.
// A state knows whether it is in a key, an object or an array, so only brackets are actions.

export const BROKEN = 0;
export const OPEN_OBJECT = 1;
export const OPEN_ARRAY = 2;
export const CLOSE_OBJECT = 3;
export const CLOSE_ARRAY = 4;
export const FIRST_STATE = 5;
const MAX_STATES = 72;

/** Its index is `(state << 8) | byte`. */
export const NEXT = new Uint8Array(MAX_STATES << 8);

/** Where each of some Latin-1 characters leads. A later rule overrides an earlier one. */
type Rule = readonly [characters: string, next: number | "stay"];

const SPACE: Rule = [" \t\r\n", "stay"];
const DIGITS = "0123456789";
const FROM_SPACE_UP = String.fromCharCode(...Array.from({ length: 224 }, (_, index) => 32 + index));
const OPENING: Rule[] = [SPACE, ["{", OPEN_OBJECT], ["[", OPEN_ARRAY]];

let stateCount = FIRST_STATE;

function addRules(from: number, ...rules: Rule[]): number {
  for (const [characters, next] of rules) {
    for (const character of characters)
      NEXT[(from << 8) | character.charCodeAt(0)] = next === "stay" ? from : next;
  }
  return from;
}

function state(...rules: Rule[]): number {
  return addRules(stateCount++, ...rules);
}

/** One byte of each step, in turn. */
function sequence(steps: Iterable<string>, end: number): number {
  return [...steps].reduceRight((next, characters) => state([characters, next]), end);
}

/** The inside of a string, without its end. */
function addString(inside: number): void {
  const inCodeUnit = sequence(Array<string>(4).fill(`${DIGITS}abcdefABCDEF`), inside);
  const inEscape = state(['"\\/bfnrt', inside], ["u", inCodeUnit]);
  addRules(inside, [FROM_SPACE_UP, "stay"], ["\\", inEscape]);
}

/** The starts of a value, after which comes `end`. `ending` is what may follow it. */
function value(inString: number, end: number, ...ending: Rule[]): Rule[] {
  addRules(end, SPACE, ...ending);
  const endOfNumber: Rule[] = [[SPACE[0], end], ...ending];
  const exponentDigit: Rule = [DIGITS, state([DIGITS, "stay"], ...endOfNumber)];
  const exponent: Rule = ["eE", state(exponentDigit, ["+-", state(exponentDigit)])];
  const fraction: Rule = [".", state([DIGITS, state([DIGITS, "stay"], exponent, ...endOfNumber)])];
  const unsigned: Rule[] = [
    [DIGITS, state([DIGITS, "stay"], fraction, exponent, ...endOfNumber)],
    ["0", state(fraction, exponent, ...endOfNumber)],
  ];
  return [
    ...OPENING,
    ['"', inString],
    ["t", sequence("rue", end)],
    ["f", sequence("alse", end)],
    ["n", sequence("ull", end)],
    ["-", state(...unsigned)],
    ...unsigned,
  ];
}

// The states within strings come first, and of those the ones outside escapes.
const [inKey, inMember, inElement] = [state(), state(), state()];
export const PAST_PLAIN = stateCount;
[inKey, inMember, inElement].forEach(addString);
export const PAST_STRINGS = stateCount;

export const AT_START = state(...OPENING);
export const AT_END = state(SPACE);
export const AT_FIRST_KEY = state();
export const AT_FIRST_ELEMENT = state();
export const AFTER_KEY = state();
export const AFTER_MEMBER = state();
export const AFTER_ELEMENT = state();
const [atKey, atMember, atElement] = [state(), state(), state()];

addRules(inKey, ['"', AFTER_KEY]);
addRules(inMember, ['"', AFTER_MEMBER]);
addRules(inElement, ['"', AFTER_ELEMENT]);
addRules(atKey, SPACE, ['"', inKey]);
addRules(AT_FIRST_KEY, SPACE, ['"', inKey], ["}", CLOSE_OBJECT]);
addRules(AFTER_KEY, SPACE, [":", atMember]);
addRules(atMember, ...value(inMember, AFTER_MEMBER, [",", atKey], ["}", CLOSE_OBJECT]));
const element = value(inElement, AFTER_ELEMENT, [",", atElement], ["]", CLOSE_ARRAY]);
addRules(atElement, ...element);
addRules(AT_FIRST_ELEMENT, ...element, ["]", CLOSE_ARRAY]);

/**
 * Two steps of `NEXT` at once, or `BROKEN` where the first leads to no state. Its index is
 * `(state << 16) | (first << 8) | second`. Most of it is never written, and so takes no memory.
 */
export const AFTER_PAIR = new Uint8Array(MAX_STATES << 16);
NEXT.forEach((middle, index) => {
  if (middle >= FIRST_STATE) AFTER_PAIR.set(NEXT.subarray(middle << 8, (middle + 1) << 8), index << 8);
});
