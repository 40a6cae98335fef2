// BM25F over a list of tools, which are known by their positions in it.
import { PostingsBuilder, type ForEach, type Postings } from "./postings";
import { best, blended, ranked } from "./ranking";
import {
  pairTerm,
  parseQuery,
  shareOfName,
  stemOfWord,
  termsOfToolWord,
  type Match,
  type Query,
} from "./terms";
import type { ToolText } from "./tool-text";
import { wordsIn } from "./words";

/** `b` says how far a long field counts against each of its words. */
const FIELDS = [
  { key: "name", weight: 1.5, b: 0.75 },
  { key: "provider", weight: 1.5, b: 0 },
  { key: "description", weight: 1, b: 0.75 },
  { key: "argumentNames", weight: 0.5, b: 0.65 },
  { key: "argumentNotes", weight: 0.25, b: 0.65 },
] as const;
const K1 = 2;
/** What a tool gains if the query has every word of its name. */
const WHOLE_NAME_BONUS = 0.3;
/** A tool may match one word in several ways. Those after the strongest count for this much. */
const FURTHER_MATCH = 0.5;
/** Below 1, so that matching more of the query's words beats matching one of them strongly. */
const WORD_POWER = 0.7;
const BYTES_PER_NAME = 200;

/** A description begins with what its tool does, and goes on to details and to other tools. */
const worthAt = (position: number): number => 0.5 + 10 / (10 + position);

const exactNameTerm = (name: string): string => `!${name.toLowerCase()}`;

function memoized<Value>(compute: (key: string) => Value): (key: string) => Value {
  const known = new Map<string, Value>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) known.set(key, (value = compute(key)));
    return value;
  };
}

export class SearchIndex {
  private constructor(
    private readonly postings: Postings,
    /** Each tool's. */
    private readonly providers: readonly string[],
    private readonly nameStems: readonly (readonly string[])[],
  ) {}

  static async of(texts: readonly ToolText[], forEach: ForEach): Promise<SearchIndex> {
    const stemOf = memoized(stemOfWord);
    const termsOf = memoized(termsOfToolWord);
    const fields = FIELDS.map((field) => ({
      ...field,
      words: 0,
      stemsByTool: new Map<ToolText, string[]>(),
    }));
    await forEach(texts, (text) => {
      for (const field of fields) {
        const stems = wordsIn(text[field.key]).map(stemOf);
        field.stemsByTool.set(text, stems);
        field.words += stems.length;
      }
    });

    const nameStems: string[][] = [];
    const builder = new PostingsBuilder();
    await forEach(texts, (text) => {
      const strengths = new Map<string, number>();
      for (const { key, weight, b, words, stemsByTool } of fields) {
        const stems = stemsByTool.get(text) ?? [];
        const perWord = weight / (1 - b + (b * stems.length * texts.length) / words);
        stems.forEach((stem, index) => {
          const worth = key === "description" ? perWord * worthAt(index) : perWord;
          const add = (term: string): unknown => strengths.set(term, (strengths.get(term) ?? 0) + worth);
          termsOf(stem).forEach(add);
          if (index > 0 && weight >= 1) add(pairTerm(stems[index - 1] ?? "", stem));
        });
      }
      for (const [term, count] of strengths) strengths.set(term, (count * (K1 + 1)) / (count + K1));
      nameStems.push([...new Set(wordsIn(text.name).map(stemOf))]);
      for (const name of text.exactNames) strengths.set(exactNameTerm(name), 1);
      builder.add(strengths);
    });
    return new SearchIndex(
      await builder.finish(forEach),
      texts.map(({ provider }) => provider),
      nameStems,
    );
  }

  get size(): number {
    return this.providers.length;
  }

  get bytes(): number {
    return this.postings.bytes + BYTES_PER_NAME * this.size;
  }

  /** Best first, and tools that the query names before all others. `similarities` has one for each tool. */
  search(text: string, limit: number, similarities?: Float32Array): number[] {
    const query = parseQuery(text);
    const byWords = this.#scores(query);
    const scores = similarities ? blended(byWords, similarities) : byWords;

    const named = [...query.names].flatMap((name) => [
      ...(this.postings.of(exactNameTerm(name))?.tools ?? []),
    ]);
    named.sort((left, right) => (scores[right] ?? 0) - (scores[left] ?? 0));
    return [...new Set([...named, ...ranked(scores, this.providers)])].slice(0, limit);
  }

  #scores(query: Query): Float32Array {
    const scores = new Float32Array(this.size);
    const strongest = new Float32Array(this.size);
    const sums = new Float32Array(this.size);
    for (const matches of query.words) {
      for (const match of matches) this.#add(match, sums, strongest);
      for (let tool = 0; tool < sums.length; tool += 1) {
        const sum = sums[tool] ?? 0;
        if (sum === 0) continue;
        const top = strongest[tool] ?? 0;
        scores[tool] = (scores[tool] ?? 0) + (top + FURTHER_MATCH * (sum - top)) ** WORD_POWER;
      }
      sums.fill(0);
      strongest.fill(0);
    }
    for (const pair of query.pairs) this.#add(pair, scores, strongest);

    for (const tool of best(scores)) {
      const share = shareOfName(this.nameStems[tool] ?? [], query);
      // Squared, since one word in common with a name is often chance.
      scores[tool] = (scores[tool] ?? 0) * (1 + WHOLE_NAME_BONUS * share ** 2);
    }
    return scores;
  }

  #add({ term, weight, group = term }: Match, sums: Float32Array, strongest: Float32Array): void {
    const posting = this.postings.of(term);
    if (!posting) return;
    const { tools, strengths } = posting;
    const worth = (weight * (this.#rarity(term) + this.#rarity(group))) / 2;
    for (let index = 0; index < tools.length; index += 1) {
      const tool = tools[index] ?? 0;
      const score = worth * (strengths[index] ?? 0);
      sums[tool] = (sums[tool] ?? 0) + score;
      strongest[tool] = Math.max(strongest[tool] ?? 0, score);
    }
  }

  #rarity(term: string): number {
    const count = this.postings.of(term)?.tools.length ?? 0;
    return Math.log(1 + (this.size - count + 0.5) / (count + 0.5));
  }
}
