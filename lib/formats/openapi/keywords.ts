// The keywords of one schema that hold no other schema, as JSON Schema 2020-12 spells them.
// Whatever is unknown or malformed is left out, since a client may refuse a whole list for one bad schema.
import { isRecord } from "../../core/json/raw";
import { largeIntegerIn } from "../input/parsed";
import { isNumeric, stringifyExactly, type Numeric } from "./exact-json";
import { isTrue, listOf, textOf, type Part } from "./source";

/** Syntax of other languages, which JavaScript without the `u` flag would take for plain letters. */
const FOREIGN = /\\[AZzpPhHQEGR]|\[:[a-z]+:\]/;

function compile(pattern: string, flags: string): RegExp | undefined {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return undefined;
  }
}

/** A schema's pattern as its author meant it, or nothing where JavaScript would read it otherwise. */
export function regExpOf(pattern: string): RegExp | undefined {
  // Written as a literal, with its slashes, it could never match.
  if (pattern.startsWith("/^")) return undefined;
  return compile(pattern, "u") ?? (FOREIGN.test(pattern) ? undefined : compile(pattern, ""));
}

export type Schema = Record<string, unknown>;

const TYPES = new Set(["string", "number", "integer", "boolean", "array", "object", "null"]);
const MAX_EXAMPLE_LENGTH = 500;

const isText = (value: unknown): boolean => typeof value === "string";
// No value reaches a count as large as a bigint, so leaving one out changes nothing.
const isCount = (value: unknown): boolean => Number.isInteger(value) && (value as number) >= 0;
const isPresent = (value: unknown): boolean => value !== undefined;
const isSet = (value: unknown): boolean => value === true;

const KEPT_IF: Record<string, (value: unknown) => boolean> = {
  title: isText,
  description: isText,
  format: isText,
  const: isPresent,
  default: isPresent,
  deprecated: isSet,
  minimum: isNumeric,
  maximum: isNumeric,
  exclusiveMinimum: isNumeric,
  exclusiveMaximum: isNumeric,
  multipleOf: (value) => isNumeric(value) && value > 0,
  minLength: isCount,
  maxLength: isCount,
  pattern: (value) => typeof value === "string" && regExpOf(value) !== undefined,
  contentEncoding: isText,
  contentMediaType: isText,
  minItems: isCount,
  maxItems: isCount,
  minContains: isCount,
  maxContains: isCount,
  uniqueItems: isSet,
  minProperties: isCount,
  maxProperties: isCount,
  dependentRequired: (value) => isRecord(value) && Object.values(value).every(isTextList),
};

const KEPT_NAMES = Object.keys(KEPT_IF);
const PLAIN = new Set([...KEPT_NAMES, "type", "enum", "example", "examples", "nullable", "readOnly"]);

/** Most schemas are sure to hold no other, or are nothing but a reference. */
export type Form = "plain" | "reference" | "other";

export function formOf(schema: Part): Form {
  const names = Object.keys(schema);
  if (names.every((name) => PLAIN.has(name))) return "plain";
  return names.length === 1 && names[0] === "$ref" ? "reference" : "other";
}

/** Keywords that say something about a value without restricting it. */
export const ANNOTATIONS = new Set(["title", "description", "default", "deprecated", "examples"]);

const NUMERIC_KEYWORD = /^(min|max|exclusiveM|multipleOf)/;

/** Some documents put their numbers in quotes. */
function unquoted(value: unknown): unknown {
  if (typeof value !== "string" || !/^-?\d+(\.\d+)?$/.test(value)) return value;
  return largeIntegerIn(value) ?? Number(value);
}

function isTextList(value: unknown): boolean {
  return Array.isArray(value) && value.every(isText);
}

export function typesOf({ type }: Part): string[] {
  // YAML reads an unquoted null in a list of types as no value.
  const given = Array.isArray(type) ? type.map((name: unknown) => name ?? "null") : [type];
  const names = given.map((name) => textOf(name)?.toLowerCase() ?? "");
  return [...new Set(names.map((name) => (name === "file" ? "string" : name)))].filter((name) =>
    TYPES.has(name),
  );
}

/** Whether the value is raw bytes, which an argument carries as base64. */
export function isFile(schema: Part): boolean {
  if (schema.format === "binary" || schema.type === "file") return true;
  const { contentMediaType: mediaType, contentEncoding } = schema;
  return (
    typeof mediaType === "string" && contentEncoding === undefined && !/^text\/|json|xml/i.test(mediaType)
  );
}

function enumOf(schema: Part, types: readonly string[]): unknown[] {
  if (schema.enum === undefined) return [];
  const isNumber = types.some((type) => ["integer", "number"].includes(type));
  if (isNumber && !types.includes("string")) return [...new Set(listOf(schema.enum).map(unquoted))];
  const isOnlyText = types.includes("string") && types.every((type) => ["string", "null"].includes(type));
  const isUnquoted = (value: unknown): value is Numeric | boolean =>
    isNumeric(value) || typeof value === "boolean";
  return [
    ...new Set(listOf(schema.enum).map((value) => (isOnlyText && isUnquoted(value) ? String(value) : value))),
  ];
}

function examplesOf(schema: Part): unknown[] {
  const examples = schema.example === undefined ? listOf(schema.examples) : [schema.example];
  return examples.slice(0, 3).filter((example) => stringifyExactly(example).length <= MAX_EXAMPLE_LENGTH);
}

export function keywordsOf(schema: Part): Schema {
  const keywords: Schema = {};
  const types = typesOf(schema);
  if (types.length > 0) keywords.type = types.length === 1 ? types[0] : types;
  for (const name of KEPT_NAMES.filter((known) => known in schema)) {
    const value = NUMERIC_KEYWORD.test(name) ? unquoted(schema[name]) : schema[name];
    if (KEPT_IF[name]?.(value)) keywords[name] = value;
  }

  const values = enumOf(schema, types);
  if (values.length > 0) keywords.enum = values;
  const examples = examplesOf(schema);
  if (examples.length > 0) keywords.examples = examples;

  const { minimum, maximum, ...result } = keywords;
  if (minimum !== undefined)
    result[isTrue(schema.exclusiveMinimum) ? "exclusiveMinimum" : "minimum"] = minimum;
  if (maximum !== undefined)
    result[isTrue(schema.exclusiveMaximum) ? "exclusiveMaximum" : "maximum"] = maximum;

  if (!isFile(schema) && schema.format !== "byte") return result;
  const { format, ...bytes } = result;
  return { ...bytes, contentEncoding: "base64" };
}

/** OpenAPI 3.0's `nullable`. */
export function orNull(schema: Schema): Schema {
  const { description, ...rest } = schema;
  const isComposed = ["$ref", "allOf", "anyOf", "oneOf", "not", "const"].some((name) => name in schema);
  if (isComposed)
    return { ...(description === undefined ? {} : { description }), anyOf: [rest, { type: "null" }] };

  const widened = { ...schema };
  if (schema.type !== undefined) widened.type = [...new Set([schema.type, "null"].flat())];
  if (Array.isArray(schema.enum)) widened.enum = [...new Set([...listOf(schema.enum), null])];
  return widened;
}
