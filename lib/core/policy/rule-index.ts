// Most rules name their tools, so a tool need not be tried on thousands of rules that name others.
import { alternativesOf } from "../base/glob";
import type { Rule } from "../schemas/policy";
import type { ToolFacts } from "./match";

/** Where in a value a glob's plain text stands. */
type Place = "whole" | "start" | "end" | "inside";

/** Longer keys would tell few more rules apart, and are read from every position of a value. */
const MAX_INNER_LENGTH = 6;

/** Of a glob's texts between its wildcards, what to file it under. */
const KEY_AT: Record<Place, (texts: string[]) => string | undefined> = {
  whole: (texts) => (texts.length === 1 ? texts[0] : undefined),
  start: (texts) => texts[0],
  end: (texts) => texts.at(-1),
  inside: (texts) =>
    texts.toSorted((left, right) => right.length - left.length)[0]?.slice(0, MAX_INNER_LENGTH),
};

/** Two texts with one hash only bring a rule more to try. It stays a small integer, which takes no memory. */
function hashWith(hash: number, code: number): number {
  return (Math.imul(hash, 131) + code) & 0x3fffffff;
}

/** For each glob of which a value must match one, its texts between the wildcards. */
function textsIn(globs: string | string[] = []): string[][] {
  const texts: string[][] = [];
  for (const glob of typeof globs === "string" ? [globs] : globs) {
    if (glob.startsWith("!")) continue;
    for (const alternative of alternativesOf(glob) ?? [""]) texts.push(alternative.split(/[*?]/));
  }
  return texts;
}

/** Rules' positions, by the hash of a text that a matching value must have in one place. */
class TextIndex {
  readonly #positions = new Map<number, number[]>();
  /** Whether a key has this length. */
  readonly #lengths: boolean[] = [];

  constructor(
    readonly field: "name" | "provider",
    private readonly place: Place,
  ) {}

  /** False if a glob has no such text. */
  add(globs: string[][], position: number): boolean {
    const keys = globs.map((texts) => KEY_AT[this.place](texts) ?? "");
    if (keys.length === 0 || keys.includes("")) return false;
    for (const key of keys) {
      let hash = 0;
      for (let index = 0; index < key.length; index += 1) hash = hashWith(hash, this.#codeAt(key, index));
      const positions = this.#positions.get(hash);
      if (positions) positions.push(position);
      else this.#positions.set(hash, [position]);
      this.#lengths[key.length] = true;
    }
    return true;
  }

  collect(tool: ToolFacts, found: number[]): void {
    const value = tool[this.field];
    const lengths = this.#lengths;
    const starts = this.place === "inside" ? value.length : 1;
    for (let start = 0; start < starts; start += 1) {
      const longest = Math.min(lengths.length - 1, value.length - start);
      let hash = 0;
      for (let length = 1; length <= longest; length += 1) {
        hash = hashWith(hash, this.#codeAt(value, start + length - 1));
        const mayBeKey = lengths[length] && (this.place !== "whole" || length === value.length);
        const positions = mayBeKey && this.#positions.get(hash);
        if (positions) for (const position of positions) found.push(position);
      }
    }
  }

  /** An ending is read backwards. */
  #codeAt(text: string, index: number): number {
    return text.charCodeAt(this.place === "end" ? text.length - 1 - index : index);
  }
}

class RuleIndex {
  readonly #byText = [
    new TextIndex("name", "whole"),
    new TextIndex("name", "start"),
    new TextIndex("name", "end"),
    new TextIndex("name", "inside"),
    new TextIndex("provider", "start"),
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
      const globs = { name: textsIn(rule.match.name), provider: textsIn(rule.match.provider) };
      return this.#byText.some((index) => index.add(globs[index.field], position));
    } catch {
      return false;
    }
  }

  candidatesFor(tool: ToolFacts): readonly number[] {
    const found: number[] = [];
    for (const index of this.#byText) index.collect(tool, found);
    if (found.length === 0) return this.#others;
    if (found.length === 1 && this.#others.length === 0) return found;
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
