import { pace } from "./pace";

/** Work that may take long. It yields wherever it can pause. */
export type Steps<Result> = Generator<void, Result, void>;

/** Work that is done within this is not queued behind long work. */
const SHORT_MS = 0.5;
/** Work on so many items is taken for long from its start, or the starts of many such jobs would add up. */
const MANY_ITEMS = 256;

export function runAtOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Lets other requests run in between. */
export async function runYielding<Result>(steps: Steps<Result>, isKnownLong = false): Promise<Result> {
  const shortUntil = performance.now() + SHORT_MS;
  let isLong = isKnownLong;
  for (;;) {
    const turn = isLong && pace();
    if (turn) await turn;
    const step = steps.next();
    if (step.done) return step.value;
    isLong ||= performance.now() > shortUntil;
  }
}

function* stepsOver<Item>(items: Iterable<Item>, work: (item: Item) => void): Steps<void> {
  for (const item of items) {
    work(item);
    yield;
  }
}

export function* mapInSteps<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Result,
): Steps<Result[]> {
  const results: Result[] = [];
  yield* stepsOver(items, (item) => results.push(work(item)));
  return results;
}

export function forEachYielding<Item>(items: Iterable<Item>, work: (item: Item) => void): Promise<void> {
  return runYielding(stepsOver(items, work), Array.isArray(items) && items.length >= MANY_ITEMS);
}
