import { inject } from "vitest";

/** A case takes twice as long there. */
const EMBEDDED_SHARE = 1 / 4;

/** Where both stores are tested, they divide a property's cases instead of both taking the same ones. */
export function shareOfRuns(seed: number, numRuns: number): { seed: number; numRuns: number } {
  if (!process.env.TOOLSCOPE_TEST_DATABASE_URL) return { seed, numRuns };
  const onEmbedded = Math.ceil(numRuns * EMBEDDED_SHARE);
  if (!inject("databaseUrl")) return { seed, numRuns: onEmbedded };
  return { seed: seed + 1, numRuns: Math.max(1, numRuns - onEmbedded) };
}
