import fc from "fast-check";
import { expect, it } from "vitest";
import { canonical, unindented } from "../../../lib/core/json/canonical";
import {
  canonicalPieces,
  decodedSlicesOf,
  slicesOf,
  stringPieces,
  unindentedPieces,
} from "../../../lib/core/json/pieces";
import { check } from "../property";

/** What a cut could fall into: escapes, and pairs in each spelling. The last pair is invisible. */
const ESCAPES = ["\\\\", "\\n", '\\"', "\\/", "\\u0041", "\\ud83d", "\\uDE00", "\\ud83d\\ude00"];
const unit = fc.constantFrom(...ESCAPES, "u", "é", "\u202e", "😀", "😀".repeat(70), "\u{e0041}");
const longString = fc
  .string({ unit, minLength: 1, maxLength: 7 })
  .map((text) => `"${text.repeat(40_000 / text.length)}"`);
const json = fc
  .tuple(longString, longString)
  .map(
    ([one, other]) =>
      `{ "z": [1.0, ${one}, {"b":"\\u0041", "a":[]}], ${other} : 9007199254740993, "a":${one}}`,
  );

/** As a hash or a socket takes them: each is encoded by itself. */
const bytesOf = (pieces: Iterable<string>) => Buffer.concat([...pieces].map((piece) => Buffer.from(piece)));

it("pieces add up to the whole, wherever they are cut", () => {
  check(
    fc.property(json, (text) => {
      expect(bytesOf(slicesOf(text)).toString() === text).toBe(true);
      expect(bytesOf(canonicalPieces(text)).toString() === canonical(text)).toBe(true);
      const shown = JSON.parse(
        bytesOf(stringPieces(unindentedPieces(decodedSlicesOf(Buffer.from(text))))).toString(),
      );
      expect(shown === unindented(text)).toBe(true);
    }),
    40,
  );
});

it("what is shown does not depend on where the slices end", () => {
  const string = fc.string({ unit, maxLength: 5 }).map((text) => `"${text}"`);
  check(
    fc.property(string, string, fc.integer({ min: 1, max: 14 }), (key, value, length) => {
      const text = `{ ${key}: [${value},"", 1.0,${key}]}`;
      expect([...unindentedPieces(slicesOf(text, length))].join("")).toBe(unindented(text));
    }),
  );
});

it("no piece of a large string is large", () => {
  const text = JSON.stringify({ rows: ["x".repeat(1_000_000), "line\n".repeat(200_000)] });
  for (const pieces of [slicesOf(text), canonicalPieces(text), unindentedPieces(slicesOf(text))])
    expect(Math.max(...[...pieces].map(({ length }) => length))).toBeLessThan(40_000);
});
