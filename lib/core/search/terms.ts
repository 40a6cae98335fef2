// What a word counts toward, in a tool's text and in a query. A mark keeps each kind of term apart from words.
import { entryOf } from "./lexicon";
import { ENGLISH_OF, IMPLIED, SUBJECT_TERMS, SYNONYM_TERMS } from "./thesaurus";
import { isVague, stemOf, wordsIn } from "./words";

/** What each kind of match is worth, where the word itself is worth 1. */
const WORTH = { synonym: 0.55, subject: 0.45, related: 0.2, pair: 0.15, compound: 0.5, vague: 0.55 };
/** The same for the words of a name. */
const IN_NAME = { synonym: 0.7, vague: 0.3 };
/** A word that a query repeats counts for more, but not in proportion. */
const REPEAT_POWER = 0.7;

const relatedTerm = (stem: string): string => `~${stem}`;

export const pairTerm = (first: string, second: string): string => `${first} ${second}`;

export function stemOfWord(word: string): string {
  return stemOf(ENGLISH_OF.get(word) ?? word);
}

export function termsOfToolWord(stem: string): string[] {
  const related = isVague(stem) ? [] : entryOf(stem).related;
  return [
    stem,
    ...(SYNONYM_TERMS.get(stem) ?? []),
    ...(SUBJECT_TERMS.get(stem) ?? []),
    ...related.map(relatedTerm),
  ];
}

export interface Match {
  readonly term: string;
  readonly weight: number;
  /** The term of its synonyms. "Find" tells little where no tool says it but many say "search". */
  readonly group?: string | undefined;
}

export interface Query {
  /** For each word, the ways in which a tool can match it. */
  readonly words: readonly (readonly Match[])[];
  /** Of neighbouring words. */
  readonly pairs: readonly Match[];
  /** The words' stems and the terms of their synonyms. */
  readonly meanings: ReadonlySet<string>;
  /** In lower case: the whole query, and each of its words that is written like an identifier. */
  readonly names: ReadonlySet<string>;
}

function namesIn(text: string): Set<string> {
  const words = text.match(/\w+(?:[./-]+\w+)*/g) ?? [];
  const identifiers = words.filter((word) => /[_./-]|^[a-z]+[A-Z]/.test(word));
  return new Set([text.trim(), ...identifiers].map((name) => name.toLowerCase()));
}

function matchesOf(stem: string, count: number, stems: ReadonlyMap<string, number>): Match[] {
  const { rarity, related } = entryOf(stem);
  const weight = rarity * count ** REPEAT_POWER * (isVague(stem) ? WORTH.vague : 1);
  const matches = (terms: readonly string[], worth: number): Match[] =>
    terms.map((term) => ({ term, weight: weight * worth }));
  const synonyms = SYNONYM_TERMS.get(stem) ?? [];
  const unasked = related.filter((other) => !stems.has(other));
  return [
    { term: stem, weight, group: synonyms[0] },
    ...matches(synonyms, WORTH.synonym),
    ...matches(SUBJECT_TERMS.get(stem) ?? [], WORTH.subject),
    ...matches([relatedTerm(stem), ...unasked], WORTH.related),
  ];
}

export function parseQuery(text: string): Query {
  const implied = IMPLIED.filter(([pattern]) => pattern.test(text)).map(([, meaning]) => meaning);
  const words = wordsIn([text, ...implied].join(" "));
  const counts = new Map<string, number>();
  for (const stem of words.map(stemOfWord)) counts.set(stem, (counts.get(stem) ?? 0) + 1);

  const pairs = new Map<string, number>();
  words.slice(1).forEach((second, index) => {
    const first = words[index] ?? "";
    pairs.set(pairTerm(stemOfWord(first), stemOfWord(second)), WORTH.pair);
    // A tool may write "work flow" as one word.
    const compound = stemOf(first + second);
    if (!counts.has(compound)) pairs.set(compound, WORTH.compound);
  });

  return {
    words: [...counts].map(([stem, count]) => matchesOf(stem, count, counts)),
    pairs: [...pairs].map(([term, weight]) => ({ term, weight })),
    meanings: new Set([...counts.keys()].flatMap((stem) => [stem, ...(SYNONYM_TERMS.get(stem) ?? [])])),
    names: namesIn(text),
  };
}

/** How much of a tool's name the query asks for, from 0 to 1. */
export function shareOfName(stems: readonly string[], { meanings }: Query): number {
  let asked = 0;
  let whole = 0;
  for (const stem of stems) {
    const worth = isVague(stem) ? IN_NAME.vague : 1;
    whole += worth;
    if (meanings.has(stem)) asked += worth;
    else if (SYNONYM_TERMS.get(stem)?.some((term) => meanings.has(term))) asked += worth * IN_NAME.synonym;
  }
  return asked / (whole || 1);
}
