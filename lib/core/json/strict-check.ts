// Parsing megabytes of JSON takes up to several times their size, and most calls' arguments are only passed on.
import { slicesOf } from "./pieces";
import { closesContainer, COLON, endOfString, opensContainer, QUOTE, type RawJson } from "./raw";
import { Scanner } from "./scanner";

const SLICE_LENGTH = 2 ** 15;
/** For a slice that is one unit longer, at three bytes to a unit. */
const SLICE_BYTES = 3 * (SLICE_LENGTH + 1);

/** Whether it is one whole object or array, with no fault of syntax. */
function isWellFormed(text: string): boolean {
  const scanner = new Scanner(Infinity);
  const bytes = Buffer.allocUnsafe(SLICE_BYTES);
  for (const slice of slicesOf(text, SLICE_LENGTH)) scanner.feed(bytes.subarray(0, bytes.write(slice)));
  return scanner.isComplete;
}

function isShallowWithUniqueKeys(json: RawJson, maxDepth: number): boolean {
  const open: (Set<string> | undefined)[] = [];
  let [start, end] = [0, 0];
  for (let index = 0; index < json.length; index += 1) {
    const code = json.charCodeAt(index);
    if (code === QUOTE) {
      [start, end] = [index, endOfString(json, index)];
      index = end - 1;
    } else if (code === COLON) {
      const keys = (open[open.length - 1] ??= new Set());
      const spelled = json.slice(start + 1, end - 1);
      const key = spelled.includes("\\") ? (JSON.parse(`"${spelled}"`) as string) : spelled;
      if (keys.has(key)) return false;
      keys.add(key);
    } else if (opensContainer(code)) {
      if (open.push(undefined) > maxDepth) return false;
    } else if (closesContainer(code)) {
      open.pop();
    }
  }
  return true;
}

/** True only if `parseStrictly` would take it. It builds no value. */
export function isStrictJson(text: string, maxDepth: number): boolean {
  return isWellFormed(text) && isShallowWithUniqueKeys(text, maxDepth);
}
