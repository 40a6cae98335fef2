import type { Problem } from "../../core/base/problem";
import type { Settings } from "../../core/schemas/settings";
import { fileProblem, lineAt } from "./text-file";

export type ParseLimits = Pick<Settings["limits"], "nesting" | "yamlAliases">;

export type Path = readonly PropertyKey[];

/** What the parser of one syntax gives. */
export interface Parsed {
  readonly value: unknown;
  /** The places of the keys whose earlier values were dropped. */
  readonly repeated?: readonly Path[];
  readonly isDepthChecked?: boolean;
  offsetOf(path: Path): number | undefined;
}

/** Returns the integer if a number would round it, also where it is written with `.0`. */
export function largeIntegerIn(written: string): bigint | undefined {
  const digits = /^([-+]?\d{16,308})(\.0*)?$/.exec(written)?.[1];
  return digits === undefined || Number.isSafeInteger(Number(digits)) ? undefined : BigInt(digits);
}

export interface ParseOptions {
  /** Keeps YAML's `1.10` and `007` as they are written, for a file whose values are all text. */
  readonly numbersAsText?: boolean;
  /** Makes a bigint of each integer that a number would round, as TOML always does. */
  readonly exactIntegers?: boolean;
  /** Reads a repeated JSON key as other programs' parsers do. Those of TOML and YAML refuse one. */
  readonly lastKeyWins?: boolean;
}

/** Mistakes that a parser reports as something else, by what their line looks like. */
const COMMON_MISTAKES: readonly [RegExp, string][] = [
  [/^```/, "remove the ``` lines around the text"],
  [/(^\s*|[:=-])\u00a0/, "replace its no-break spaces with plain ones"],
  [/[{[](.*[\s,[])?\$\{/, "inside { } or [ ], put ${…} in quotes"],
  [/\[.*\{member\}/, "inside [ ], put a text with {member} in quotes"],
];

/** A parser's complaint, with advice where its line shows a common mistake. */
export function syntaxProblem(file: string, text: string, offset: number, cause: string): Problem {
  const line = lineAt(text, offset);
  const written = (text.split("\n")[line - 1] ?? "").slice(0, 500);
  const advice = COMMON_MISTAKES.find(([pattern]) => pattern.test(written))?.[1];
  return fileProblem(file, line, advice ? `${cause} (${advice})` : cause);
}
