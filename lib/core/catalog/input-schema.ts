// Clients check only the top of an input schema, so only that is repaired or refused.
import { z } from "zod";
import { isRecord, type RawJson } from "../json/raw";
import type { Edits } from "./edits";

export const inputSchemaShape = z.looseObject({
  $schema: z.string().optional(),
  type: z.literal("object"),
  properties: z.record(z.string(), z.union([z.object({}), z.boolean()])).optional(),
  required: z.array(z.string()).optional(),
});

/** PHP and R write an empty object so. */
export function isEmptyList(value: unknown): boolean {
  return Array.isArray(value) && value.length === 0;
}

function isBlank(value: unknown): boolean {
  return value === null || isEmptyList(value) || (isRecord(value) && Object.keys(value).length === 0);
}

/** With fewer digits, and at most two in its exponent, a number is under 1e300. */
export const MAY_BE_INFINITE = /\d[eE]\+?\d{3}|\D\d{200}/;

/** A number such as 1e999 is read as infinite, which clients take for no JSON. */
function clampNumbers(holder: unknown, edits: Edits): boolean {
  if (typeof holder !== "object" || holder === null) return false;
  let isClamped = false;
  for (const [key, value] of Object.entries(holder)) {
    const isInfinite = value === Infinity || value === -Infinity;
    if (isInfinite) edits.set(holder, key, String(Math.sign(value as number) * Number.MAX_VALUE));
    if (isInfinite || clampNumbers(value, edits)) isClamped = true;
  }
  return isClamped;
}

/** Clients look for such numbers only under `properties`. */
export function repairNumbers(json: RawJson, tool: Record<string, unknown>, edits: Edits): string[] {
  if (!MAY_BE_INFINITE.test(json)) return [];
  const clamped = ["inputSchema", "outputSchema"].filter((key) => {
    const schema = tool[key];
    return isRecord(schema) && clampNumbers(schema.properties, edits);
  });
  return clamped.map((key) => `A number in ${key} is too large to be read, and is given as the largest.`);
}

/** Makes the changes that leave the same arguments valid. Arguments are an object whatever the schema says. */
export function repairInputSchema(tool: Record<string, unknown>, edits: Edits): string[] {
  const schema = tool.inputSchema;
  if (isBlank(schema)) {
    edits.set(tool, "inputSchema", '{"type":"object"}');
    return ["inputSchema is empty, and is given as any object."];
  }
  if (!isRecord(schema)) return [];

  const repaired: string[] = [];
  const repair = (holder: object, key: string, json: string | undefined, place = key): void => {
    edits.set(holder, key, json);
    if (!repaired.includes(place)) repaired.push(place);
  };
  const { type = null, properties, required, $schema } = schema;
  if (type === null || (Array.isArray(type) && type.includes("object"))) repair(schema, "type", '"object"');
  if (properties === null || isEmptyList(properties)) repair(schema, "properties", "{}");
  if (!Array.isArray(required) && (isBlank(required) || typeof required === "boolean"))
    repair(schema, "required", undefined);
  if ($schema !== undefined && typeof $schema !== "string") repair(schema, "$schema", undefined);
  if (isRecord(properties)) {
    for (const name in properties)
      if (isEmptyList(properties[name])) repair(properties, name, "{}", "properties");
  }
  return repaired.length > 0 ? [`Corrected in inputSchema: ${repaired.join(", ")}.`] : [];
}
