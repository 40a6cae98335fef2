import type { OperationId } from "@/lib/entry/api/contract";

// How often pages read the API again. A hidden tab reads nothing until it is shown.
export const POLL_MILLISECONDS = 3000;

/**
 * For the view on display, so that a change shows within a second. An unchanged one is a 304. A request that waited
 * for a change would hold one of the six connections that a browser's tabs share, and some proxies would cut it.
 */
export const QUICKLY = { refetchInterval: 600 } as const;

/** For what seldom changes unless the reader changes it, after which it is read again at once. */
export const SELDOM = { refetchInterval: 15_000 } as const;

export function usuallyIf(isChangeExpected: boolean): number {
  return isChangeExpected ? POLL_MILLISECONDS : SELDOM.refetchInterval;
}

/** What changes with a view, which has it read again when it does, if it is on the page. */
export const BESIDE_VIEW: readonly OperationId[] = ["listLosses", "getTool", "explainTool", "explainCall"];
