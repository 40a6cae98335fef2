// When to ask a provider, how long to wait for it, and what to call the result. All pure.
import type { FailureKind, Status } from "../../core/base/fields";
import type { Era } from "../../core/mcp/protocol";
import type { Settings } from "../../core/schemas/settings";
import type { Failed } from "../../upstream/failed";
import { LEGACY_UNREAD } from "../../upstream/mcp/both-eras";
import type { ScopedOverlay, ScopedProvider } from "./scope";

type Times = Settings["discovery"];

export type Plan =
  | "ask-nobody"
  /** Ask, and answer from the overlay meanwhile. */
  | "ask-behind"
  /** Ask, and wait until a second after the retry began. */
  | "retry-briefly"
  | "ask-and-wait";

const FIRST_BACKOFF_SECONDS = 1;
const MAX_BACKOFF_SECONDS = 30;
const SIGN_IN_SECONDS = 5;
const JITTER = 0.25;
/** The part of a turn's budget that is kept back for building the answer, and again for storing the outcomes. */
const RESERVE = 1 / 24;
const MAX_RESERVE_SECONDS = 0.5;
/** However small the budget, a store that is only busy has this long, or the turn could not show its failures. */
const LEAST_WAIT_SECONDS = 2;

/** How long a turn waits, and the most that one provider is given. */
export function secondsOfTurn({ turnBudget }: Times): { waiting: number; provider: number } {
  const reserve = Math.min(turnBudget * RESERVE, MAX_RESERVE_SECONDS);
  return { waiting: Math.max(turnBudget - reserve, LEAST_WAIT_SECONDS), provider: turnBudget - 2 * reserve };
}

function ageInSeconds(overlay: ScopedOverlay, now: number): number {
  return (now - overlay.discoveredAt.getTime()) / 1000;
}

export function isYoung(overlay: ScopedOverlay, now: number, times: Times): boolean {
  return overlay.dueAt === null && ageInSeconds(overlay, now) < times.ttl;
}

/** Whether the list was read for modern clients only, and this one could get more directly. */
export function lacksLegacySide({ scope, overlay }: ScopedProvider): boolean {
  return overlay?.eraBound[0] === LEGACY_UNREAD && scope.era === "legacy";
}

/** A list that covers both eras goes on doing so, whoever has it renewed. */
export function eraToListFor({ scope: { era }, overlay }: ScopedProvider): Era | undefined {
  const coversBoth = overlay !== undefined && overlay.eraBound[0] !== LEGACY_UNREAD;
  return era === "modern" && coversBoth ? undefined : era;
}

export function planTurn(scoped: ScopedProvider, now: number, times: Times): Plan {
  const { credential, overlay, failure } = scoped;
  if (!credential) return "ask-nobody";
  if (failure) {
    if (now < failure.retryAt.getTime()) return "ask-nobody";
    return overlay ? "ask-behind" : "retry-briefly";
  }
  if (!overlay || lacksLegacySide(scoped)) return "ask-and-wait";
  const hasGapToFill = overlay.retryAt !== null && now >= overlay.retryAt.getTime();
  if (isYoung(overlay, now, times)) return hasGapToFill ? "ask-behind" : "ask-nobody";
  return ageInSeconds(overlay, now) < times.ttl + times.staleWindow ? "ask-behind" : "ask-and-wait";
}

export function statusAfter(
  kind: FailureKind,
  hasOverlay: boolean,
): "rejected" | "stale" | "unreachable" | "failed" {
  if (kind === "rejected") return "rejected";
  if (hasOverlay) return "stale";
  return kind === "transient" ? "unreachable" : "failed";
}

export function statusOf(
  { credential, overlay, failure }: ScopedProvider,
  now: number,
  times: Times,
): Status {
  if (!credential) return "not_connected";
  if (failure) return statusAfter(failure.kind, overlay !== undefined);
  if (!overlay) return "undiscovered";
  return isYoung(overlay, now, times) ? "fresh" : "stale";
}

/** `attempts` counts failures of this kind in a row; `random` is from 0 to 1. */
export function secondsUntilRetry(failed: Failed, attempts: number, random: number, times: Times): number {
  // Finding out whether the member has signed in since troubles no provider.
  if (failed.needsSignIn) return Math.min(SIGN_IN_SECONDS, times.negativeTtl);
  if (failed.kind !== "transient") return times.negativeTtl;
  if (failed.retryAfterSeconds !== undefined) return Math.min(failed.retryAfterSeconds, times.negativeTtl);
  const backoff = Math.min(FIRST_BACKOFF_SECONDS * 2 ** (attempts - 1), MAX_BACKOFF_SECONDS);
  return backoff * (1 - JITTER * random);
}
