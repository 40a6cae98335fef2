import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { elementsOf, membersAt, membersOf, objectOf, setMembersAt } from "../../../lib/core/json/raw";
import { parseStrictly, shapeOf } from "../../../lib/core/json/strict";
import { isStrictJson } from "../../../lib/core/json/strict-check";
import { check } from "../property";

const space = fc.constantFrom("", "", " ", "\n", "\t", "\r\n  ");
/** Mostly the characters that a scanner could mistake for structure. */
const text = fc.string({ unit: fc.constantFrom(...'"\\{}[],: a\né😀'), maxLength: 6 });
const escapedWhole = (value: string) =>
  `"${value.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)}"`;
const spelled = (value: string) => fc.constantFrom(JSON.stringify(value), escapedWhole(value));
const scalar = fc.oneof(
  text.chain(spelled),
  fc.constantFrom("null", "true", "false", "-0", "1.0", "1E+3", "12345678901234567890123"),
);

const padded = (part: fc.Arbitrary<string>) => fc.tuple(space, part, space).map((parts) => parts.join(""));
const listOf = (open: string, parts: fc.Arbitrary<string>[], close: string) =>
  fc.tuple(space, ...parts).map(([gap, ...items]) => open + (items.join(",") || gap) + close);
const arrayText = (values: string[]) =>
  listOf(
    "[",
    values.map((value) => padded(fc.constant(value))),
    "]",
  );
const memberText = ([key, value]: [string, string]) =>
  fc.tuple(padded(spelled(key)), padded(fc.constant(value))).map((parts) => parts.join(":"));
const objectText = (entries: [string, string][]) => listOf("{", entries.map(memberText), "}");
const entriesOf = (value: fc.Arbitrary<string>) =>
  fc.uniqueArray(fc.tuple(fc.oneof(text, fc.constant("__proto__")), value), {
    selector: ([key]) => key,
    maxLength: 4,
  });

/** JSON text in any legal spelling, with no repeated key. */
function jsonText(depth: number): fc.Arbitrary<string> {
  if (depth === 0) return scalar;
  const inner = jsonText(depth - 1);
  return fc.oneof(
    scalar,
    fc.array(inner, { maxLength: 3 }).chain(arrayText),
    entriesOf(inner).chain(objectText),
  );
}

const json = jsonText(3);
const withText = <Parts>(parts: fc.Arbitrary<Parts>, write: (parts: Parts) => fc.Arbitrary<string>) =>
  parts.chain((given) => fc.tuple(fc.constant(given), padded(write(given))));

function depthOf(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  return 1 + Math.max(0, ...Object.values(value).map(depthOf));
}

describe("the raw scanner", () => {
  it("gives each member of an object as the text that it was written in", () => {
    check(
      fc.property(withText(entriesOf(json), objectText), ([entries, object]) => {
        expect([...membersOf(object)]).toEqual(entries);
      }),
    );
  });

  it("gives each element of an array as the text that it was written in", () => {
    check(
      fc.property(withText(fc.array(json, { maxLength: 4 }), arrayText), ([values, array]) => {
        expect(elementsOf(array)).toEqual(values);
      }),
    );
  });

  it("agrees with JSON.parse after a round trip, even on which repeated key wins", () => {
    const entries = fc.array(fc.tuple(fc.constantFrom("a", "b", '"'), json), { maxLength: 5 });
    check(
      fc.property(entries.chain(objectText), (object) => {
        expect(JSON.parse(objectOf(membersOf(object)))).toEqual(JSON.parse(object));
      }),
    );
  });

  it("edits an inner object and leaves the rest as written", () => {
    const outer = membersOf('{"id":9007199254740993,"_meta":{"a":1.0,"b":2},"list":[1]}');
    const meta = membersAt(outer, "_meta");

    meta.delete("b");
    setMembersAt(outer, "_meta", meta);
    expect(objectOf(outer)).toBe('{"id":9007199254740993,"_meta":{"a":1.0},"list":[1]}');

    setMembersAt(outer, "_meta", membersAt(outer, "list"));
    expect(objectOf(outer)).toBe('{"id":9007199254740993,"list":[1]}');
  });
});

describe("the strict reader", () => {
  it("reads what JSON.parse reads, up to exactly its depth", () => {
    check(
      fc.property(json, (written) => {
        const value: unknown = JSON.parse(written);
        const depth = depthOf(value);
        expect(shapeOf(written).depth).toBe(depth);
        expect(parseStrictly(written, depth)).toEqual({ ok: true, value });
        expect(parseStrictly(`[${written}]`, depth)).toMatchObject({ ok: false, isSyntax: false });
        expect([depth + 1, depth].map((limit) => isStrictJson(`[${written}]`, limit))).toEqual([true, false]);
      }),
    );
  });

  it("refuses a repeated key, in any spelling and at any depth", () => {
    const repeating = fc.tuple(text, json, json).chain(([key, first, second]) =>
      objectText([
        [key, first],
        [key, second],
      ]),
    );
    check(
      fc.property(repeating, fc.nat(3), (object, depth) => {
        const written = '[{"in":'.repeat(depth) + object + "}]".repeat(depth);
        expect(parseStrictly(written, 128)).toMatchObject({ ok: false, cause: "has a duplicate JSON key" });
        expect(isStrictJson(written, 128)).toBe(false);
      }),
    );
  });

  it("calls damaged text a syntax error exactly when JSON.parse does", () => {
    check(
      fc.property(json, fc.nat(), (written, at) => {
        const damaged = written.slice(0, at % written.length) + written.slice((at % written.length) + 1);
        const parsed = parseStrictly(damaged, 128);
        const parsing = expect(() => JSON.parse(damaged));
        if (!parsed.ok && parsed.isSyntax) parsing.toThrow();
        else parsing.not.toThrow();
        if (/^\s*[[{]/.test(damaged)) expect(isStrictJson(damaged, 128)).toBe(parsed.ok);
      }),
    );
  });

  it("refuses a million open brackets for their depth", () => {
    expect(parseStrictly("[".repeat(1e6), 128)).toMatchObject({ cause: expect.stringContaining("128") });
  });
});
