import type { RawJson } from "../../core/json/raw";
import { stringifyExactly } from "./exact-json";
import type { Schema } from "./keywords";
import { SchemaWriter, TooLarge, type WriteOptions } from "./schema-writer";
import type { Schemas } from "./schemas";
import { Unusable, type Part } from "./source";

export interface Argument {
  readonly name: string;
  /** As the document has it. */
  readonly schema: unknown;
  readonly description: string | undefined;
  readonly isRequired: boolean;
  /** Those of its schemas that stand for a file with a name and a type. */
  readonly uploads?: ReadonlySet<Part>;
}

export interface SchemaLimits {
  readonly maxSchemaDepth: number;
  readonly maxSchemaNodes: number;
}

/** Nodes say nothing of long descriptions, which references could repeat without end. */
const CHARACTERS_PER_NODE = 128;
const MAX_LEVELS = 12;
const LONG_SCHEMA = 16_384;

/** The least limit on nodes that it fits, or Infinity if it does not fit these limits. */
function sizeOf(schema: Schema, { maxSchemaDepth, maxSchemaNodes }: SchemaLimits): number {
  let nodes = 0;
  let characters = 0;
  const visit = (value: unknown, depth: number): boolean => {
    nodes += 1;
    if (typeof value === "string") characters += value.length;
    if (nodes > maxSchemaNodes || characters > maxSchemaNodes * CHARACTERS_PER_NODE) return false;
    if (typeof value !== "object" || value === null) return true;
    if (depth > maxSchemaDepth) return false;
    for (const key in value) {
      characters += key.length;
      if (!visit((value as Schema)[key], depth + 1)) return false;
    }
    return true;
  };
  return visit(schema, 1) ? Math.max(nodes, characters / CHARACTERS_PER_NODE) : Infinity;
}

function write(writer: SchemaWriter, all: readonly Argument[]): Schema {
  const properties = all.map(({ name, schema, description }): [string, Schema] => [
    name,
    { ...writer.argument(schema), ...(description === undefined ? {} : { description }) },
  ]);
  const required = all.filter(({ isRequired }) => isRequired).map(({ name }) => name);
  const $defs = writer.definitions();
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    ...(required.length > 0 ? { required } : {}),
    additionalProperties: false,
    ...($defs ? { $defs } : {}),
  };
}

/** The plainest form that fits the limits: written out, else with `$defs`, else without its deepest levels. */
export function inputSchemaOf(
  schemas: Schemas,
  all: readonly Argument[],
  limits: SchemaLimits,
): { schema: RawJson; isShortened: boolean } {
  const uploads = all.find((argument) => argument.uploads)?.uploads;
  const attempt = (options: WriteOptions): RawJson | undefined => {
    const before = schemas.written;
    let size = Infinity;
    try {
      const schema = write(new SchemaWriter(schemas, { ...options, uploads }, limits.maxSchemaNodes), all);
      size = sizeOf(schema, limits);
      return size < Infinity ? stringifyExactly(schema) : undefined;
    } catch (error) {
      if (error instanceof TooLarge) return undefined;
      throw error;
    } finally {
      schemas.largest = Math.max(schemas.largest, size, schemas.written - before);
    }
  };
  const written = attempt({});
  const length = written?.length ?? Infinity;
  const isShort = length <= LONG_SCHEMA;
  const shared = isShort ? undefined : attempt({ shares: true });
  // Clients handle `$ref` less well, so it has to save the model much reading.
  const whole = shared && shared.length < length / 2 ? shared : written;
  if (whole) return { schema: whole, isShortened: false };

  let shortened: RawJson | undefined;
  for (let levels = 0; levels <= MAX_LEVELS; levels += 1) {
    const deeper = attempt({ levels });
    if (!deeper) break;
    shortened = deeper;
  }
  if (!shortened)
    throw new Unusable(`its arguments do not fit the limit of ${limits.maxSchemaNodes} schema nodes`);
  return { schema: shortened, isShortened: true };
}
