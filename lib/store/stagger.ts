import { inStep } from "../core/base/in-step";

/** Callers who go on in one turn of the event loop. Node accepts one connection in each, so turns must stay short. */
export const RESUMED_PER_TURN = 2;

/** Returns a promise of the value for each who waits for it. They settle in order, a few in each turn. */
export function stagger<Value>(value: Promise<Value>): () => Promise<Value> {
  let latest = value;
  let waiting = 0;
  return () => {
    if (waiting > 0 && waiting % RESUMED_PER_TURN === 0)
      latest = latest.then((loaded) => inStep().then(() => loaded));
    waiting += 1;
    return latest;
  };
}
