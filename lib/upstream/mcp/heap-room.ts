// V8 counts buffers against the heap's room, and leaves little room where few objects are made. While large results
// pass, every 30 MB of them would so set off a full garbage collection. At other times its own choice is better.
import { setFlagsFromString } from "node:v8";

/** More than the 64 MB of buffers after which it collects in any case. */
const GROWTH_PERCENT = 120;
const KEPT_FOR_MS = 10_000;

export class HeapRoom {
  #ending: NodeJS.Timeout | undefined;

  /** Call it for each large result. */
  keep(): void {
    if (this.#ending) {
      this.#ending.refresh();
      return;
    }
    setFlagsFromString(`--heap-growing-percent=${GROWTH_PERCENT}`);
    this.#ending = setTimeout(() => this.#end(), KEPT_FOR_MS).unref();
  }

  #end(): void {
    this.#ending = undefined;
    setFlagsFromString("--heap-growing-percent=0");
  }
}
