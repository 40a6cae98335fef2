import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ArgumentSchema } from "../../../lib/core/catalog/argument-schema";
import { compareNumbers } from "../../../lib/core/json/numbers";
import { CallArguments } from "../../../lib/core/policy/arguments";
import { decide } from "../../../lib/core/policy/decide";
import { directionOf } from "../../../lib/core/policy/direction";
import { matchesTool } from "../../../lib/core/policy/match";
import { candidatesFor } from "../../../lib/core/policy/rule-index";
import { rule as ruleSchema, type Rule } from "../../../lib/core/schemas/policy";
import { check } from "../property";

const CALLER = { handle: "bob@acme.test", role: "member", groups: [] } as const;
const OPEN = { type: "object" };
const declaring = (...names: string[]) => ({
  properties: Object.fromEntries(names.map((name) => [name, {}])),
});

function listed(rules: object[], schema: object = OPEN) {
  const argumentSchema = new ArgumentSchema(JSON.stringify(schema));
  const tool = { provider: "files", name: "read", hints: {}, argumentSchema: () => argumentSchema };
  const policy = { strategies: [], rules: rules.map((one) => ruleSchema.parse(one)) };
  return decide({ tool, caller: CALLER, policy, standing: {} });
}

function permissionOf(rules: object[], args: unknown, schema?: object) {
  const decision = listed(rules, schema);
  const json = typeof args === "string" ? args : JSON.stringify(args);
  const call = { arguments: new CallArguments(json), holdsSecret: () => false, marks: [] };
  return (decision.forCall?.(call) ?? decision).permission;
}

/** "doubt" meets a deny and not an allow. */
function verdictOf(conditions: object, args: unknown, schema?: object) {
  const [isAllowed, isDenied] = ["allow", "deny"].map(
    (permission) =>
      permissionOf([{ match: { arguments: conditions }, permission }], args, schema) === permission,
  );
  if (isAllowed) return isDenied ? "yes" : "only allowed";
  return isDenied ? "doubt" : "no";
}

describe("one value", () => {
  const under = { under: "/srv/docs" };
  const host = { host: ["*.acme.test", "127.0.0.1", "bücher.test"] };

  it.each<[unknown, string, string]>([
    ["acme", '"acme"', "yes"],
    ["acme", '"\\u0061cme"', "yes"],
    ["acme", '"other"', "no"],
    ["acme", '"ACME"', "doubt"],
    ["acme", '" acme"', "doubt"],
    ["acme", '"acme\\u0000x"', "doubt"],
    ["acme", '["acme"]', "doubt"],
    ["acme", "null", "doubt"],
    ["!acme", '"acme"', "no"],
    ["!acme", '"other"', "yes"],
    ["12", "12", "doubt"],
    [true, "true", "yes"],
    [true, "false", "no"],
    [true, '"true"', "doubt"],
    [under, '"/srv/docs"', "yes"],
    [under, '"/srv//docs/./a/../100% Sure.md"', "yes"],
    [under, '"/srv/other/../docs/a"', "yes"],
    [under, '"/srv/docs/../secret"', "no"],
    [under, '"/srv/docs-private/a"', "no"],
    [under, '"/srv/docs/%2e%2e/secret"', "doubt"],
    [under, '"/srv/docs/%252e%252e%252fsecret"', "doubt"],
    [under, '"/srv/docs/..\\\\secret"', "doubt"],
    [under, '"/srv/docs/.. /secret"', "doubt"],
    [under, '"/SRV/docs/a"', "doubt"],
    [under, '"docs/a"', "doubt"],
    [under, '"~/a"', "doubt"],
    [under, '"file:///srv/docs/a"', "doubt"],
    [under, '"/srv/docs/a\\u0000"', "doubt"],
    [{ under: "/" }, '"/etc"', "yes"],
    [{ under: "docs" }, '"./docs/a.md"', "yes"],
    [{ under: "docs" }, '"src/a.ts"', "no"],
    [{ under: "docs" }, '"../repo/docs/a.md"', "doubt"],
    [{ under: "C:\\docs" }, '"C:\\\\docs\\\\a.md"', "yes"],
    [{ under: "C:\\docs" }, '"C:/docs/../a.md"', "no"],
    [{ under: ["/a", "/b"] }, '"/b/c"', "yes"],
    [host, '"https://WWW.Acme.test.:8443/a?b#c"', "yes"],
    [host, '"ssh://git@CODE.acme.test/a"', "yes"],
    [host, '"http://0x7f.1/"', "yes"],
    [host, '"http://[::ffff:127.0.0.1]/"', "yes"],
    [host, '"http://xn--bcher-kva.test/"', "yes"],
    [host, '"https://www.acme.test@evil.test/"', "no"],
    [host, '"https://evil.test/?www.acme.test"', "no"],
    [host, '"https://www.acme.test\\\\@evil.test/"', "doubt"],
    [host, '"https:www.acme.test"', "doubt"],
    [host, '"www.acme.test"', "doubt"],
    [{ above: 100 }, "100", "no"],
    [{ above: 100 }, "1.005e2", "yes"],
    [{ above: 100 }, "1e999", "yes"],
    [{ above: 100 }, '"500"', "doubt"],
    [{ above: 100 }, "100.00000000000000000001", "doubt"],
    [{ above: 0, atMost: 100 }, "-0", "no"],
    [{ atMost: 0.1 }, "0.10", "yes"],
    [{ above: 9007199254740992n }, "9007199254740993", "yes"],
    [{ atMost: "9007199254740992" }, "9007199254740993", "no"],
  ])("%o on %s is %s", (condition, json, verdict) => {
    expect(verdictOf({ x: condition }, `{"x":${json}}`)).toBe(verdict);
  });
});

describe("a path", () => {
  const outside = { "to.*.email": "!*@acme.test" };
  const MAIL = {
    properties: { to: { type: "array", items: { $ref: "#/$defs/to" } } },
    $defs: { to: declaring("email") },
  };
  const [colleague, stranger] = [{ email: "a@acme.test" }, { email: "a@evil.test" }];

  it.each<[string, object, unknown, object, string]>([
    ["every element meets", outside, { to: [stranger, stranger] }, MAIL, "yes"],
    ["one element meets", outside, { to: [colleague, stranger] }, MAIL, "doubt"],
    ["none meets", outside, { to: [colleague] }, MAIL, "no"],
    ["there are no elements", outside, { to: [] }, MAIL, "no"],
    ["an element lacks the key", outside, { to: [colleague, {}] }, MAIL, "doubt"],
    ["an object stands for the list", outside, { to: colleague }, MAIL, "doubt"],
    ["a declared argument is left out", outside, {}, MAIL, "doubt"],
    ["it is neither declared nor sent", outside, {}, OPEN, "no"],
    ["a key differs by case", { owner: "evil" }, { Owner: "acme" }, OPEN, "doubt"],
    ["a twin stands beside it", { owner: "acme" }, { owner: "acme", OWNER: "evil" }, OPEN, "doubt"],
    ["the tool declares both spellings", { id: "a" }, { id: "a", _id: "b" }, declaring("id", "_id"), "yes"],
    [
      "it is sent to a tool that has other arguments",
      { path: "a" },
      { path: "a" },
      declaring("source"),
      "doubt",
    ],
    ["it is sent to a tool that takes nothing", { path: "a" }, { path: "a" }, declaring(), "doubt"],
    [
      "an inner object names no keys",
      { "a.b": "x" },
      { a: { b: "x" } },
      { properties: { a: declaring() } },
      "yes",
    ],
    ["allOf declares it", { b: "x" }, {}, { allOf: [declaring("a"), declaring("b")] }, "doubt"],
    [
      "its object may be null",
      { "a.b": "x" },
      { a: { b: "x" } },
      {
        properties: { a: { anyOf: [{ $ref: "#/$defs/a" }, { type: "null" }] } },
        $defs: { a: declaring("b") },
      },
      "yes",
    ],
    ["the tool declares another spelling", { owner: "a" }, {}, declaring("Owner"), "doubt"],
    ["a list is at its bound", { "a.*": "x" }, { a: Array(10_000).fill("x") }, OPEN, "yes"],
    ["a list is past it", { "a.*": "x" }, { a: Array(10_001).fill("x") }, OPEN, "doubt"],
    [
      "lists in a list are past it",
      { "a.*.*": "x" },
      { a: Array(200).fill(Array(200).fill("x")) },
      OPEN,
      "doubt",
    ],
    ["a text is long", { a: "x*" }, { a: "x".repeat(1_500_000) }, OPEN, "yes"],
    ["a text is too long", { a: "x*" }, { a: "x".repeat(2_000_000) }, OPEN, "doubt"],
    [
      "there are too many globs for it",
      { a: Array(100).fill("x*") },
      { a: "x".repeat(200_000) },
      OPEN,
      "doubt",
    ],
    ["the keys are too long", { a: "x" }, { a: "x", ["k".repeat(600_000)]: 1 }, OPEN, "doubt"],
    ["another argument is large", { a: "x" }, { a: "x", b: "y".repeat(3_000_000) }, OPEN, "yes"],
    ["a declared key holds a dot", { "user.name": "a" }, { "user.name": "a" }, declaring("user.name"), "yes"],
    ["an index names one element", { "argv.0": "git" }, { argv: ["git", "log"] }, OPEN, "yes"],
    ["one of two conditions fails", { a: "x", b: "y" }, { a: "x", b: "z" }, OPEN, "no"],
  ])("%s", (_, conditions, args, schema, verdict) => {
    expect(verdictOf(conditions, args, schema)).toBe(verdict);
  });
});

describe("an ask rule after a stricter one", () => {
  const inDocs = { match: { arguments: { "paths.*": { under: "/srv/docs" } } }, permission: "ask" };
  const rules = [{ match: {}, permission: "deny" }, inDocs];

  it.each<[unknown, string]>([
    [["/srv/docs/a"], "ask"],
    [["/srv/keys"], "deny"],
    [["keys"], "deny"],
    [["/srv/docs/a", "/srv/keys"], "deny"],
    ["/srv/keys", "deny"],
    [undefined, "deny"],
  ])("makes %j %s", (paths, permission) => {
    expect(permissionOf(rules, { paths }, declaring("paths"))).toBe(permission);
  });

  it("does not hand a doubtful call from an admin to the member", () => {
    const decision = listed([{ match: {}, permission: "ask", approver: "admin" }, inDocs]);
    const approverOf = (path: string) =>
      decision.forCall!({ arguments: new CallArguments(`{"paths":["${path}"]}`), marks: [] }).approver;
    expect([approverOf("/srv/docs/a"), approverOf("keys")]).toEqual(["member", "admin"]);
  });
});

describe.each([{ after: "untrusted" }, { contains: "secret" }])("an ask on %j", (match) => {
  const precaution = { match, permission: "ask" };
  const effectOf = (rules: object[], path: string) => {
    const call = {
      arguments: new CallArguments(JSON.stringify({ path })),
      holdsSecret: () => true,
      marks: ["untrusted"],
    };
    const { permission, approver } = listed([...rules, precaution]).forCall!(call);
    return permission === "ask" ? `ask ${approver}` : permission;
  };
  const DENY = { match: {}, permission: "deny" };
  const ONLY_DOCS = [DENY, { match: { arguments: { path: { under: "/docs" } } }, permission: "allow" }];

  it("holds what was allowed, and neither lifts a deny nor takes a call from an admin", () => {
    expect([effectOf(ONLY_DOCS, "/docs/a"), effectOf(ONLY_DOCS, "/keys")]).toEqual(["ask member", "deny"]);
    expect(effectOf([{ match: {}, permission: "ask", approver: "admin" }], "/")).toBe("ask admin");
  });

  it("lists no tool that is denied", () => {
    expect(listed([DENY, precaution])).toMatchObject({ permission: "deny", conditions: [] });
    expect(listed([...ONLY_DOCS, precaution]).conditions[0]?.when).toContain("no earlier rule is stricter");
  });
});

describe("a listing", () => {
  const ONLY_DOCS = [
    { match: {}, permission: "deny" },
    { match: { arguments: { path: { under: "/srv/docs" } } }, permission: "allow" },
  ];

  it("gives the ways in which a call can go", () => {
    expect(listed(ONLY_DOCS, declaring("path"))).toMatchObject({
      permission: "allow",
      strictest: "deny",
      conditions: [
        { permission: "allow", when: ["path is under /srv/docs"] },
        { permission: "deny", when: [] },
      ],
    });
  });

  it("denies a tool that no arguments open, and one whose conditions a later rule overrides", () => {
    expect(listed(ONLY_DOCS, declaring("source"))).toMatchObject({ permission: "deny", conditions: [] });
    expect(listed(ONLY_DOCS.toReversed())).toMatchObject({ permission: "deny", conditions: [] });
  });

  it("counts a deny whose argument the tool spells otherwise", () => {
    const rules = [{ match: { arguments: { owner: "evil" } }, permission: "deny" }];
    expect(listed(rules, declaring("Owner")).strictest).toBe("deny");
  });

  it("gains or loses only where no call goes the other way", () => {
    const under = (folder: string, permission: string) =>
      listed([ONLY_DOCS[0]!, { match: { arguments: { path: { under: folder } } }, permission }]);
    expect(directionOf(under("/a", "allow"), under("/a", "ask"))).toBe("loses");
    expect(directionOf(under("/a", "allow"), under("/", "ask"))).toBe("differs");
    expect(directionOf(listed([ONLY_DOCS[0]!]), under("/a", "ask"))).toBe("gains");
  });

  it("bounds the outcome of every call", () => {
    const rule = fc.record({
      match: fc.constantFrom({}, { arguments: { a: "x" } }, { arguments: { b: { above: 1 } } }),
      permission: fc.constantFrom("allow", "ask", "deny", "auto"),
    });
    const args = fc.record(
      { a: fc.constantFrom("x", "y", 1), b: fc.constantFrom(0, 2, "2") },
      { requiredKeys: [] },
    );
    const rank = (permission: string) => ["allow", "ask", "deny"].indexOf(permission);
    check(
      fc.property(fc.array(rule, { maxLength: 5 }), args, (rules, given) => {
        const { permission, strictest } = listed(rules);
        const ofCall = rank(permissionOf(rules, given));
        return rank(permission) <= ofCall && ofCall <= rank(strictest);
      }),
    );
  });
});

describe("no spelling gets past a deny that the plain form meets", () => {
  const respelled = (text: string, forms: (character: string) => string[]) =>
    fc.tuple(...[...text].map((one) => fc.constantFrom(one, ...forms(one)))).map((parts) => parts.join(""));
  const hex = (character: string, digits: number) =>
    character.charCodeAt(0).toString(16).padStart(digits, "0");
  const inJson = (text: string) =>
    fc
      .array(fc.boolean(), { minLength: text.length, maxLength: text.length })
      .map((escapes) =>
        text
          .split("")
          .map((one, at) => (escapes[at] ? `\\u${hex(one, 4)}` : JSON.stringify(one).slice(1, -1))),
      )
      .map((parts) => `"${parts.join("")}"`);
  const wide = (letter: string) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0);
  const inAnyCase = (one: string) => [one.toUpperCase(), wide(one)];
  const inPath = (one: string) =>
    one === "/" ? ["//", "/./", "/x/../", "\\", "%2f", "/x%2f../"] : [...inAnyCase(one), `%${hex(one, 2)}`];
  const address = fc
    .tuple(
      fc.constantFrom(
        "https://",
        "HTTP://",
        "git://",
        "https://a:b@",
        "https:/",
        "https:\\\\",
        " https://",
        "//",
      ),
      respelled("evil.test", (one) => [...inAnyCase(one), `%${hex(one, 2)}`, `${one}\t`]),
      fc.constantFrom("", ".", ":443", "/acme.test", "#@acme.test", "\\@acme.test"),
    )
    .map((parts) => parts.join(""));

  it.each<[string, unknown, fc.Arbitrary<string>]>([
    ["a text", "evil", respelled("evil", (one) => [...inAnyCase(one), `${one}\u200b`]).chain(inJson)],
    ["a path", { under: "/srv/keys" }, respelled("/srv/keys/a", inPath).chain(inJson)],
    ["an address", { host: "evil.test" }, address.chain(inJson)],
    ["a number", { above: 100 }, fc.constantFrom("150", "1.5e2", "15000E-2", "150.000", "0.15e+3", '"150"')],
    ["a boolean", true, fc.constantFrom("true", '"true"', "1", '"yes"')],
  ])("of %s", (_, condition, value) => {
    const key = respelled("target", (one) => [...inAnyCase(one), `${one}_`]).chain(inJson);
    const wrap = fc.constantFrom("$", " $ ", "[$]", '{"value":$}');
    const rules = [
      { match: {}, permission: "allow" },
      { match: { arguments: { target: condition } }, permission: "deny" },
    ];
    check(
      fc.property(fc.oneof(inJson("target"), key), value, wrap, (name, json, around) => {
        expect(permissionOf(rules, `{${name}:${around.replace("$", () => json)}}`)).toBe("deny");
      }),
      300,
    );
  });
});

it("compares numbers as exactly as bigints do", () => {
  const integer = fc.bigInt(-(10n ** 25n), 10n ** 25n);
  check(
    fc.property(integer, fc.bigInt(-2n, 2n), (left, step) => {
      expect(Math.sign(compareNumbers(`${left}`, `${(left + step) * 100n}.0e-2`)) + 0).toBe(
        Math.sign(Number(-step)),
      );
    }),
  );
});

it("indexes rules without losing one that matches", () => {
  const glob = fc.stringMatching(/^!?([ab*?]|\{a,b\*?\}|\*(ab|abababa)\*){1,3}$/);
  const globs = fc.array(glob, { minLength: 1, maxLength: 2 });
  const match = fc.record({ name: globs, provider: globs }, { requiredKeys: [] });
  const name = fc.stringMatching(/^([ab]|ababab){1,3}$/);
  check(
    fc.property(fc.array(match), name, name, (matches, provider, name) => {
      const rules = matches.map((match): Rule => ({ match, permission: "deny" }));
      const tool = { provider, name, hints: {} };
      const isMatch = (index: number) => matchesTool(rules[index]!, tool);
      expect(candidatesFor(rules, tool).filter(isMatch)).toEqual([...rules.keys()].filter(isMatch).reverse());
    }),
  );
});
