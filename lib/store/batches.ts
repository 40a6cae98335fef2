// Lets many callers share a few statements, without letting a crowd of them hold up the event loop.
import { setTimeout as delay } from "node:timers/promises";
import { inStep } from "../core/base/in-step";
import { problemOfStoreAway } from "../core/base/problem";
import { RESUMED_PER_TURN } from "./stagger";
import type { Store } from "./store";

/** A batch has the embedded store's one connection to itself, so other tenants wait for as long as it takes. */
const MAX_ITEMS = 50;
/** A crowd has all arrived when nobody has come for this long. */
const LULL_MS = 5;

interface Waiting<Item, Result> {
  readonly item: Item;
  readonly claims: readonly string[];
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** Returns one result for each item, in their order. */
type Work<Item, Result> = (items: readonly Item[]) => Promise<readonly Result[]>;

/** Removes the oldest that go together. One that has to wait also keeps later ones with its claims behind it. */
function takeBatch<Entry extends { readonly claims: readonly string[] }>(queue: Entry[]): Entry[] {
  const claimed = new Set<string>();
  const batch: Entry[] = [];
  const passedOver: Entry[] = [];
  for (const entry of queue) {
    if (batch.length === MAX_ITEMS || passedOver.length === 10 * MAX_ITEMS) break;
    (entry.claims.some((claim) => claimed.has(claim)) ? passedOver : batch).push(entry);
    for (const claim of entry.claims) claimed.add(claim);
  }
  queue.splice(0, batch.length + passedOver.length, ...passedOver);
  return batch;
}

/** A crowd comes in one by one, and would fill no batch. This waits only while more than `known` keep coming. */
async function gather(queue: readonly unknown[], known: number): Promise<void> {
  await inStep();
  let seen = known;
  while (queue.length > seen && queue.length < MAX_ITEMS) {
    seen = queue.length;
    await delay(LULL_MS);
  }
}

/**
 * Each queue runs one batch at a time, and what comes meanwhile goes into the next. So an item's work always begins
 * after it was added, and one queue never holds up another.
 */
export class Batches<Item, Result> {
  readonly #queues = new Map<string, Waiting<Item, Result>[]>();

  constructor(
    private readonly work: Work<Item, Result>,
    private readonly resumedPerTurn = RESUMED_PER_TURN,
  ) {}

  /** Items with a claim in common never share a batch. */
  add(queueName: string, item: Item, claims: readonly string[] = []): Promise<Result> {
    return new Promise((resolve, reject) => {
      const entry = { item, claims, resolve, reject };
      const queue = this.#queues.get(queueName);
      if (queue) queue.push(entry);
      else void this.#drain(queueName, [entry]);
    });
  }

  async #drain(name: string, queue: Waiting<Item, Result>[]): Promise<void> {
    this.#queues.set(name, queue);
    let known = queue.length;
    while (queue.length > 0) {
      await gather(queue, known);
      const batch = takeBatch(queue);
      known = queue.length;
      await this.#run(batch);
    }
    this.#queues.delete(name);
  }

  async #run(batch: readonly Waiting<Item, Result>[]): Promise<void> {
    let results: readonly Result[];
    try {
      results = await this.work(batch.map(({ item }) => item));
    } catch (error) {
      // One item may be the cause, and must not fail the others.
      if (batch.length > 1 && !problemOfStoreAway(error)) for (const entry of batch) await this.#run([entry]);
      else for (const entry of batch) entry.reject(error);
      return;
    }
    for (const [index, entry] of batch.entries()) {
      if (index > 0 && index % this.resumedPerTurn === 0) await inStep();
      entry.resolve(results[index] as Result);
    }
  }
}

/** Makes a read of one item out of a read of many. */
export function batchedRead<Item, Result>(
  read: (store: Store, items: readonly Item[]) => Promise<readonly Result[]>,
): (store: Store, queueName: string, item: Item) => Promise<Result> {
  const byStore = new WeakMap<Store, Batches<Item, Result>>();
  return (store, queueName, item) => {
    const batches = byStore.get(store) ?? new Batches((items: readonly Item[]) => read(store, items));
    byStore.set(store, batches);
    return batches.add(queueName, item);
  };
}
