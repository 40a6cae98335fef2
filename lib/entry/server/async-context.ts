// Next keeps each request's context in AsyncLocalStorage. Before Node 24 that hooks every promise in the
// process from the first page on, which would make every tool call dearer. So it is switched off between pages.
import { AsyncLocalStorage } from "node:async_hooks";
import type { ServerResponse } from "node:http";

/** For what a page still does after its response has ended. */
const LINGER_MS = 1000;

const HOOKS_EVERY_PROMISE = Number.parseInt(process.versions.node) < 24;

const inUse = new Set<AsyncLocalStorage<unknown>>();
let openPages = 0;
let timer: NodeJS.Timeout | undefined;

function switchOff(): void {
  // The next `run` switches one on again.
  for (const storage of inUse) storage.disable();
  inUse.clear();
}

/** Nothing but Next uses such storage in this process. */
export function watchAsyncContext(): void {
  if (!HOOKS_EVERY_PROMISE) return;
  const { prototype } = AsyncLocalStorage;
  // oxlint-disable-next-line typescript/unbound-method -- It is applied to its storage below.
  const run = prototype.run as (...args: unknown[]) => unknown;
  function notedRun(this: AsyncLocalStorage<unknown>, ...args: unknown[]): unknown {
    inUse.add(this);
    return run.apply(this, args);
  }
  prototype.run = notedRun as typeof prototype.run;
}

export function notePage(response: ServerResponse): void {
  openPages += 1;
  clearTimeout(timer);
  response.once("close", () => {
    openPages -= 1;
    if (openPages === 0) timer = setTimeout(switchOff, LINGER_MS).unref();
  });
}
