import { pace } from "../../core/base/pace";
import { Gatherer, NEVER_LARGE } from "../../core/json/gatherer";
import type { ByteBudget } from "../egress/byte-budget";
import type { PaceReading } from "./read-order";

const LF = 0x0a;
const CR = 0x0d;

/** Cuts bytes into lines. Where the chunks end changes neither the lines nor what they cost. */
export class Lines {
  #followsCr = false;

  /** In an event stream, a carriage return alone also ends a line. */
  constructor(
    private readonly budget: ByteBudget,
    private readonly endsAtCr: boolean,
    /** With one of the caller's own, a large line may be an outline. */
    readonly gatherer = new Gatherer(NEVER_LARGE),
  ) {}

  /** Lazy, so that the budget can be renewed between two lines of one chunk. */
  *feed(chunk: Buffer): Generator<string> {
    let start = 0;
    let lf = chunk.indexOf(LF);
    let cr = this.endsAtCr ? chunk.indexOf(CR) : -1;
    while (start < chunk.length) {
      if (lf !== -1 && lf < start) lf = chunk.indexOf(LF, start);
      if (cr !== -1 && cr < start) cr = chunk.indexOf(CR, start);
      const end = cr === -1 || (lf !== -1 && lf < cr) ? lf : cr;
      const completesCrLf = this.#followsCr && lf === start;
      this.#followsCr = end !== -1 && end === cr;
      if (end === -1) {
        this.budget.spend(chunk.length - start);
        this.gatherer.add(chunk.subarray(start));
        return;
      }
      if (!completesCrLf) {
        this.budget.spend(end + 1 - start);
        this.gatherer.add(chunk.subarray(start, end));
        yield this.gatherer.takeText();
      }
      start = end + 1;
    }
  }
}

/** Hands over each line, the unfinished last one too, and reads no further while `onLine` is busy. */
export async function readLines(
  source: AsyncIterable<Buffer> | Iterable<Buffer>,
  lines: Lines,
  onLine: (line: string) => Promise<void> | void,
  paceReading: PaceReading = pace,
): Promise<void> {
  for await (const chunk of source) {
    for (const line of lines.feed(chunk)) {
      const busy = onLine(line);
      if (busy) await busy;
    }
    if (lines.gatherer.isLarge) await paceReading(chunk.length);
  }
  const last = lines.gatherer.takeText();
  if (last !== "") await onLine(last);
}
