// While there is more to read than time for it, a tenant's large answers are read one after another, and the rest wait
// in their sockets. Read side by side, all would be held at once, and only full garbage collections would free them.
import { setImmediate as nextTurn } from "node:timers/promises";
import { pace } from "../../core/base/pace";

/** After so much, an answer goes to the back of its queue. */
const TURN_BYTES = 2 ** 23;

interface Waiting {
  readonly place: number;
  readonly resume: () => void;
}

/** Each tenant's, in the order of their places. */
const queues = new Map<string, Waiting[]>();
let lastPlace = 0;

/** An answer that waits for its provider is not in the queue, and so holds up no other. */
async function serve(tenant: string, queue: Waiting[]): Promise<void> {
  queues.set(tenant, queue);
  while (queue.length > 0) {
    await nextTurn();
    await pace();
    queue.shift()?.resume();
  }
  queues.delete(tenant);
}

function enqueue(tenant: string, waiting: Waiting): void {
  const queue = queues.get(tenant);
  if (queue) queue.splice(queue.findLastIndex(({ place }) => place < waiting.place) + 1, 0, waiting);
  else void serve(tenant, [waiting]);
}

/** Like `pace`, after so many more bytes have been read. */
export type PaceReading = (bytes: number) => Promise<void> | undefined;

/** For one answer. */
export function paceInOrder(tenant: string): PaceReading {
  let place = 0;
  let bytesLeft = 0;
  return (bytes) => {
    bytesLeft -= bytes;
    if (bytesLeft < 0) [place, bytesLeft] = [++lastPlace, TURN_BYTES];
    // `pace` says whether to wait, and the queue for how long.
    return pace() && new Promise((resume) => enqueue(tenant, { place, resume }));
  };
}
