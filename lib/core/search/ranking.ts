// From the tools' scores to their order. A tool is known by its position.

/** The part of a hybrid score that comes from embeddings. */
const SIMILARITY_SHARE = 0.6;
/** What is left of a score for each better tool of the same provider. */
const SAME_PROVIDER = 0.94;
/** Twice the most that a search returns, so that a longer answer begins like a shorter one. */
const CANDIDATES = 50;

/** The positions of the highest scores above zero. Of equal ones the earlier comes first. */
export function best(scores: Float32Array): number[] {
  const top: { tool: number; score: number }[] = [];
  let floor = 0;
  for (let tool = 0; tool < scores.length; tool += 1) {
    const score = scores[tool] ?? 0;
    if (score <= floor) continue;
    top.splice(top.findLastIndex((other) => other.score >= score) + 1, 0, { tool, score });
    if (top.length > CANDIDATES) top.pop();
    floor = top[CANDIDATES - 1]?.score ?? 0;
  }
  return top.map(({ tool }) => tool);
}

/** Models differ in their range of similarities, so both kinds of score are first scaled to lie from 0 to 1. */
export function blended(scores: Float32Array, similarities: Float32Array): Float32Array {
  const topScore = scores.reduce((top, score) => Math.max(top, score), 0) || 1;
  const least = similarities.reduce((low, value) => Math.min(low, value), Infinity);
  const range = similarities.reduce((top, value) => Math.max(top, value - least), 0) || 1;
  return scores.map((score, tool) => {
    const similarity = ((similarities[tool] ?? least) - least) / range;
    return (1 - SIMILARITY_SHARE) * (score / topScore) + SIMILARITY_SHARE * similarity;
  });
}

/** Best first. One provider's similar tools give way a little, in case another provider was meant. */
export function ranked(scores: Float32Array, providers: readonly string[]): number[] {
  const seen = new Map<string | undefined, number>();
  const candidates = best(scores).map((tool) => {
    const better = seen.get(providers[tool]) ?? 0;
    seen.set(providers[tool], better + 1);
    return { tool, score: (scores[tool] ?? 0) * SAME_PROVIDER ** better };
  });
  return candidates.sort((left, right) => right.score - left.score).map(({ tool }) => tool);
}
