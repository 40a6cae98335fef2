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
import { runsIn, wordsOfRun } from "./words";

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

const saturated = (count: number): number => (count * (K1 + 1)) / (count + K1);

interface Word {
  readonly stem: string;
  /** The ids of those that it counts toward. */
  readonly terms: readonly number[];
}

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
    const builder = new PostingsBuilder();
    // Tools share most of their words, so each is read once.
    const wordOf = memoized((stem): Word => ({
      stem,
      terms: termsOfToolWord(stem).map((term) => builder.idOf(term)),
    }));
    const wordsOf = memoized((run) => wordsOfRun(run).map((word) => wordOf(stemOfWord(word))));
    const fields = FIELDS.map((field) => ({ ...field, total: 0, wordsByTool: [] as Word[][] }));
    await forEach(texts, (text) => {
      for (const field of fields) {
        const words: Word[] = [];
        for (const run of runsIn(text[field.key])) for (const word of wordsOf(run)) words.push(word);
        field.wordsByTool.push(words);
        field.total += words.length;
      }
    });

    const nameStems: string[][] = [];
    await forEach(texts, (text) => {
      const tool = nameStems.length;
      for (const { key, weight, b, total, wordsByTool } of fields) {
        const words = wordsByTool[tool] ?? [];
        const perWord = weight / (1 - b + (b * words.length * texts.length) / total);
        words.forEach((word, index) => {
          const worth = key === "description" ? perWord * worthAt(index) : perWord;
          for (const id of word.terms) builder.add(id, worth);
          const before = index > 0 && weight >= 1 ? words[index - 1] : undefined;
          if (before) builder.add(builder.idOf(pairTerm(before.stem, word.stem)), worth);
        });
        if (key === "name") nameStems.push([...new Set(words.map(({ stem }) => stem))]);
      }
      for (const name of text.exactNames) builder.add(builder.idOf(exactNameTerm(name)), 1);
      builder.endTool(saturated);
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
