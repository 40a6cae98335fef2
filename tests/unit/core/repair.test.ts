import { AjvJsonSchemaValidator as ValidatorV2 } from "@modelcontextprotocol/client/validators/ajv";
import { ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator as ValidatorV1 } from "@modelcontextprotocol/sdk/validation/ajv";
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { digestOf } from "../../../lib/core/catalog/catalog";
import { definitionOfTool } from "../../../lib/core/catalog/definition";
import { buildToolset, definitionNamed } from "../../../lib/core/catalog/toolset";
import { validateTool, type ValidTool } from "../../../lib/core/catalog/validate";
import { objectOf } from "../../../lib/core/json/raw";
import { DEFAULT_SETTINGS } from "../../../lib/core/schemas/settings";
import { objectSchema, oddTool } from "../../fixtures/odd-lists";
import { check } from "../property";

const LIMITS = DEFAULT_SETTINGS.discovery;
const validated = (tool: unknown) => validateTool(JSON.stringify(tool), LIMITS) as ValidTool;
const withOutput = (outputSchema: unknown) =>
  validated({ name: "t", inputSchema: { type: "object" }, outputSchema });
const outputOf = ({ repaired }: ValidTool) => JSON.parse(repaired.get("outputSchema") ?? "null");
const numbered = (count: number, valueOf: (index: number) => unknown) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index}`, valueOf(index)]));

// Unknown formats are only warned of.
vi.spyOn(console, "warn").mockImplementation(() => undefined);

// As in a client, one validator compiles every schema.
const validators = [new ValidatorV1(), new ValidatorV2()];
const compile = (schema: object) => validators.map((validator) => validator.getValidator(schema));

describe("whatever a provider lists", () => {
  it("a tool that is served has the shape that the 1.x client demands, and needs no second repair", async () => {
    const definition = { tools: [], maxTools: 1, trusted: true, openapi: null, overrides: {} } as never;
    const servedOf = async (json: string) => {
      const catalog = { tools: [json], instructions: null };
      const input = { slug: "p", definition, catalog, maxToolName: 48, limits: LIMITS };
      return (await buildToolset({ ...input, source: "overlay" })).tools[0];
    };
    await check(
      fc.asyncProperty(oddTool, async (listed) => {
        const tool = await servedOf(JSON.stringify(listed));
        fc.pre(tool !== undefined);

        ListToolsResultSchema.parse({ tools: [JSON.parse(definitionNamed(tool, "t", "legacy"))] });
        expect(await servedOf(definitionNamed(tool, "t", "modern"))).toMatchObject({ repairs: [] });
      }),
    );
  });

  it("an output schema that is served compiles in both official clients", () => {
    let kept = 0;
    check(
      fc.property(objectSchema, (schema) => {
        const served = outputOf(withOutput(schema));
        if (served) kept += compile(served).length;
      }),
      600,
    );
    expect(kept).toBeGreaterThan(200);
  });
});

describe("an output schema", () => {
  it("that is sound keeps its bytes, also where it refers to itself", () => {
    const schema = `{ "$schema": "http://json-schema.org/draft-07/schema#", "type": "object",
      "properties": { "id": { "maximum": 9223372036854775807 }, "$id": true, "next": { "$ref": "#" },
        "pair": { "items": [{ "$ref": "#/definitions/a~1b" }], "default": { "$ref": "data" } } },
      "definitions": { "a/b": { "type": "string", "nullable": true, "format": "own" } } }`;

    const tool = validateTool(
      `{"name":"t","inputSchema":{"type":"object"},"outputSchema":${schema}}`,
      LIMITS,
    ) as ValidTool;

    expect([tool.repaired.get("outputSchema"), tool.repairs]).toEqual([schema, []]);
  });

  it("with ids accepts the same results without them", () => {
    const tree = {
      $id: "tree",
      required: ["leaf"],
      properties: { leaf: { $ref: "#/$defs/n" }, more: { $ref: "tree" } },
      $defs: { n: { type: "integer" } },
    };
    const schema = {
      $id: "https://schemas.test/root",
      type: "object",
      properties: { tree: { $ref: "tree" }, word: { $ref: "#word" } },
      $defs: { tree, n: { $anchor: "word", type: "string" } },
    };
    const results = [
      { tree: { leaf: 1, more: { leaf: 2 } }, word: "a" },
      { tree: { leaf: "a" } },
      { tree: { leaf: 1, more: {} } },
      { word: 1 },
    ];

    const served = outputOf(withOutput(schema));

    expect(JSON.stringify(served)).not.toContain("$id");
    for (const validate of [...compile(served), new ValidatorV1().getValidator(schema)])
      expect(results.map((result) => validate(result).valid)).toEqual([true, false, false, false]);
  });

  it.each([
    [
      "a long chain of references",
      {
        $ref: "#/$defs/n0",
        $defs: { ...numbered(2000, (index) => ({ items: { $ref: `#/$defs/n${index + 1}` } })), n2000: {} },
      },
    ],
    ["thousands of alternatives", { oneOf: Object.values(numbered(3000, (index) => ({ const: index }))) }],
    [
      "a large part used in many places",
      {
        properties: numbered(300, () => ({ $ref: "#/$defs/big" })),
        $defs: { big: { properties: numbered(300, () => ({ type: "string" })) } },
      },
    ],
  ])("with %s, which would overwhelm a client, is left out", (_, schema) => {
    expect(withOutput(schema).repairs).toEqual([expect.stringContaining("too large or too deep")]);
  });

  it("that is just inside those bounds compiles", () => {
    const chain = {
      $ref: "#/$defs/n0",
      $defs: { ...numbered(44, (index) => ({ items: { $ref: `#/$defs/n${index + 1}` } })), n44: {} },
    };
    const wide = { oneOf: Object.values(numbered(950, (index) => ({ const: index }))) };

    for (const schema of [chain, wide]) {
      expect(withOutput(schema).repairs).toEqual([]);
      expect(compile(schema)).toHaveLength(2);
    }
  });
});

describe("a repair", () => {
  it("leaves the hash that grants name as that of the provider's text", () => {
    const written = '{"inputSchema":{"type":"object"},"name":"t","outputSchema":{"$ref":"#/gone"}}';

    const tool = validateTool(written, LIMITS) as ValidTool;

    expect(tool.repaired.has("outputSchema")).toBe(false);
    expect(definitionOfTool(tool, undefined).hash).toBe(digestOf(written));
  });

  it("keeps large integers and unknown fields beside it", () => {
    const written =
      '{"name":"t","x":[ 1 ],"inputSchema":{"properties":{"n":{"maximum":9223372036854775807,"minimum":-1e999}}}}';

    const { repaired } = validateTool(written, LIMITS) as ValidTool;

    expect(objectOf(repaired)).toBe(
      '{"name":"t","x":[ 1 ],"inputSchema":{"properties":{"n":{"maximum":9223372036854775807,"minimum":-1.7976931348623157e+308}},"type":"object"}}',
    );
  });
});

it("finds an infinite number and a mirrored header however they are spelled", () => {
  const withProperty = (property: string) =>
    validateTool(`{"name":"t","inputSchema":{"type":"object","properties":{"p":${property}}}}`, LIMITS);

  for (const number of ["2E+308", "1.5e0400", "9".repeat(309), `${"9".repeat(210)}e99`])
    expect(withProperty(`{"maximum":${number}}`), number).toMatchObject({ repairs: [expect.any(String)] });
  expect(withProperty(String.raw`{"type":"string","x-mcp-h\u0065ader":"P"}`)).toMatchObject({
    mirroredParams: [{ header: "mcp-param-p" }],
  });
});
