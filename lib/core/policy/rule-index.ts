// Most rules name their tools, so a tool need not be tried on thousands of rules that name others.
import { alternativesOf } from "../base/glob";
import type { Rule } from "../schemas/policy";
import type { ToolFacts } from "./match";

/** Where in a value a glob's plain text stands. */
interface Place {
  /** Of the glob's texts between its wildcards, what to file it under. */
  keyOf(texts: string[]): string | undefined;
  /** The parts of a value that could be a key of this length. */
  partsOf(value: string, length: number): string[];
}

/** Longer keys would tell few more rules apart, and each length costs a pass over the value. */
const MAX_INNER_LENGTH = 6;

const WHOLE: Place = {
  keyOf: (texts) => (texts.length === 1 ? texts[0] : undefined),
  partsOf: (value, length) => (length === value.length ? [value] : []),
};
const START: Place = { keyOf: (texts) => texts[0], partsOf: (value, length) => [value.slice(0, length)] };
const END: Place = { keyOf: (texts) => texts.at(-1), partsOf: (value, length) => [value.slice(-length)] };
const INSIDE: Place = {
  keyOf: (texts) =>
    texts.toSorted((left, right) => right.length - left.length)[0]?.slice(0, MAX_INNER_LENGTH),
  partsOf(value, length) {
    const parts: string[] = [];
    for (let end = length; end <= value.length; end += 1) parts.push(value.slice(end - length, end));
    return parts;
  },
};

/** Rules' positions, by a text that a matching value must have in one place. */
class TextIndex {
  readonly #positions = new Map<string, number[]>();
  readonly #lengths = new Set<number>();

  constructor(
    private readonly field: "name" | "provider",
    private readonly place: Place,
  ) {}

  /** False if the rule has no such text. */
  add({ match }: Rule, position: number): boolean {
    const plain = [match[this.field] ?? []].flat().filter((glob) => !glob.startsWith("!"));
    const keys = plain
      .flatMap((glob) => alternativesOf(glob) ?? "")
      .map((glob) => this.place.keyOf(glob.split(/[*?]/)) ?? "");
    if (keys.length === 0 || keys.includes("")) return false;
    for (const key of keys) {
      const positions = this.#positions.get(key);
      if (positions) positions.push(position);
      else this.#positions.set(key, [position]);
      this.#lengths.add(key.length);
    }
    return true;
  }

  collect(tool: ToolFacts, found: number[]): void {
    const value = tool[this.field];
    for (const length of this.#lengths) {
      if (length > value.length) continue;
      for (const part of this.place.partsOf(value, length)) {
        for (const position of this.#positions.get(part) ?? []) found.push(position);
      }
    }
  }
}

class RuleIndex {
  readonly #byText = [
    new TextIndex("name", WHOLE),
    new TextIndex("name", START),
    new TextIndex("name", END),
    new TextIndex("name", INSIDE),
    new TextIndex("provider", START),
  ];
  readonly #others: number[] = [];

  constructor(rules: readonly Rule[]) {
    rules.forEach((rule, position) => {
      if (!this.#add(rule, position)) this.#others.push(position);
    });
    this.#others.reverse();
  }

  /** A rule that cannot be read is tried on every tool, which it then denies. */
  #add(rule: Rule, position: number): boolean {
    try {
      return this.#byText.some((index) => index.add(rule, position));
    } catch {
      return false;
    }
  }

  candidatesFor(tool: ToolFacts): readonly number[] {
    const found: number[] = [];
    for (const index of this.#byText) index.collect(tool, found);
    if (found.length === 0) return this.#others;
    return [...new Set(found), ...this.#others].sort((left, right) => right - left);
  }
}

const indexes = new WeakMap<readonly Rule[], RuleIndex>();

/** The positions of the rules that could match the tool, the last first. */
export function candidatesFor(rules: readonly Rule[], tool: ToolFacts): readonly number[] {
  let index = indexes.get(rules);
  if (!index) indexes.set(rules, (index = new RuleIndex(rules)));
  return index.candidatesFor(tool);
}
