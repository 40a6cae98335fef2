import { isRecord } from "../../core/json/raw";
import { selectorOf } from "./discriminator";
import { ANNOTATIONS, orNull, regExpOf, type Schema } from "./keywords";
import type { Schemas } from "./schemas";
import { isTrue, listOf, partOf, referenceIn, stepsOf, textOf, type Part } from "./source";
import { uploadSchemaOf } from "./upload";

/** How much of a schema is written, and in what form. */
export interface WriteOptions {
  /** Whether every reference goes to `$defs`, and not only those that form a cycle. */
  readonly shares?: boolean;
  /** How many levels of values are described. Below them only a value's type is. */
  readonly levels?: number;
  /** The schemas of the files in a multipart body. */
  readonly uploads?: ReadonlySet<Part> | undefined;
}

/** Where in the arguments a schema applies. */
interface Position {
  readonly level: number;
  /** Every schema that is being written around this one. */
  readonly around: readonly Part[];
  /** Those of them that describe this same value. */
  readonly here: readonly Part[];
  readonly readOnly: readonly ReadonlySet<string>[];
}

/** Ends an attempt that has already written more than can fit. */
export class TooLarge extends Error {}

const TOP: Position = { level: 0, around: [], here: [], readOnly: [] };
const MAX_NESTING = 200;
const MAX_SHORT_ENUM = 100;

const SAME_VALUE = ["not", "if", "then", "else"];
const INNER_VALUE = [
  "items",
  "contains",
  "unevaluatedItems",
  "additionalProperties",
  "unevaluatedProperties",
  "propertyNames",
];

function isSchema(value: unknown): boolean {
  return isRecord(value) || typeof value === "boolean";
}

function mapValues(entries: [string, unknown][], write: (value: unknown) => unknown): Schema | undefined {
  if (entries.length === 0) return undefined;
  return Object.fromEntries(entries.map(([name, value]) => [name, write(value)]));
}

/** One schema that demands what all of these do, without an `allOf` where none is needed. */
function joined(own: Schema, others: readonly Schema[]): Schema {
  const [first, ...rest] = others.filter((other) => Object.keys(other).length > 0);
  if (!first) return own;
  const addsNothing = Object.keys(own).every((name) => ANNOTATIONS.has(name) || own[name] === first[name]);
  return addsNothing && rest.length === 0 ? { ...first, ...own } : { ...own, allOf: [first, ...rest] };
}

/** Writes the schemas of one tool as JSON Schema 2020-12 that stands without the document. */
export class SchemaWriter {
  readonly #names = new Map<Part, string>();
  readonly #taken = new Set<string>();
  #written = 0;

  constructor(
    private readonly schemas: Schemas,
    private readonly options: WriteOptions,
    private readonly maxSchemas: number,
  ) {}

  argument(schema: unknown): Schema {
    return this.#write(schema, TOP);
  }

  /** Whatever the arguments written so far refer to. Writing one definition may add others. */
  definitions(): Schema | undefined {
    const written: [string, Schema][] = [];
    for (const [schema, name] of this.#names) written.push([name, this.#write(schema, TOP)]);
    return written.length > 0 ? Object.fromEntries(written) : undefined;
  }

  #write(schema: unknown, outer: Position): Schema {
    this.#written += 1;
    this.schemas.written += 1;
    if (this.#written > this.maxSchemas || outer.around.length > MAX_NESTING) throw new TooLarge();
    if (schema === false) return { not: {} };
    // A schema that takes itself in adds nothing by it, and would send a validator round for ever.
    if (!isRecord(schema) || outer.here.includes(schema)) return {};

    const isPlain = this.schemas.formOf(schema) === "plain";
    let written = isPlain ? this.#keywords(schema, outer) : this.#composed(schema, outer);
    if (this.options.uploads?.has(schema)) written = uploadSchemaOf(written);
    const nullable = this.schemas.source.version === "2.0" ? schema["x-nullable"] : schema.nullable;
    return isTrue(nullable) ? orNull(written) : written;
  }

  #composed(schema: Part, outer: Position): Schema {
    const position: Position = {
      level: outer.level,
      around: [...outer.around, schema],
      here: [...outer.here, schema],
      readOnly: [...outer.readOnly, this.schemas.readOnlyNamesOf(schema)],
    };
    const reference = referenceIn(schema);
    const referred = reference === undefined ? [] : [this.#reference(schema, reference, position)];
    if (referred[0] && this.schemas.formOf(schema) === "reference") return referred[0];
    if (referred.length > 0 && !this.schemas.source.hasJsonSchema) {
      // In 3.0 nothing beside a reference restricts the value.
      const beside = Object.entries(this.#keywords(schema, position)).filter(([name]) =>
        ANNOTATIONS.has(name),
      );
      return joined(Object.fromEntries(beside), referred);
    }
    const all = listOf(schema.allOf).map((part) => this.#write(part, position));
    const own = { ...this.#keywords(schema, position), ...this.#applied(schema, position) };
    return joined(own, [...referred, ...all]);
  }

  #isCut({ level }: Position): boolean {
    return level >= (this.options.levels ?? Infinity);
  }

  #keywords(schema: Part, position: Position): Schema {
    const keywords = this.schemas.keywordsOf(schema);
    if (this.options.levels === undefined) return keywords;
    const { examples, enum: values, ...short } = keywords;
    const isListed = Array.isArray(values) && values.length <= MAX_SHORT_ENUM;
    if (!this.#isCut(position)) return isListed ? { ...short, enum: values } : short;
    return keywords.type === undefined ? {} : { type: keywords.type };
  }

  #reference(schema: Part, reference: string, position: Position): Schema {
    const target = this.schemas.source.target(schema);
    // At the top of an argument or a definition it is written out, so no `$ref` leads straight to another.
    if (!isRecord(target) || position.level === 0 || position.here.includes(target))
      return this.#write(target, position);
    if (this.options.levels !== undefined) return this.#write(target, position);
    const isShared =
      this.options.shares === true || this.#names.has(target) || position.around.includes(target);
    return isShared ? { $ref: `#/$defs/${this.#nameOf(target, reference)}` } : this.#write(target, position);
  }

  #nameOf(target: Part, reference: string): string {
    const known = this.#names.get(target);
    if (known !== undefined) return known;
    const last = stepsOf(reference).at(-1) ?? reference.replace(/^#/, "");
    const stem = last.replace(/[^\w.-]|^_/g, "-").slice(0, 64) || "schema";
    let name = stem;
    for (let count = this.#taken.size; this.#taken.has(name); count += 1) name = `${stem}-${count}`;
    this.#names.set(target, name);
    this.#taken.add(name);
    return name;
  }

  /** The keywords that hold other schemas, apart from `$ref` and `allOf`. */
  #applied(schema: Part, position: Position): Schema {
    if (this.#isCut(position)) return {};
    const applied = { ...this.#ofInnerValues(schema, position), ...this.#ofSameValue(schema, position) };
    return Object.fromEntries(Object.entries(applied).filter(([, value]) => value !== undefined));
  }

  #ofInnerValues(schema: Part, position: Position): Schema {
    const inner: Position = { ...TOP, level: position.level + 1, around: position.around };
    const write = (value: unknown): unknown =>
      typeof value === "boolean" ? value : this.#write(value, inner);
    const isOffered = (name: string): boolean => !position.readOnly.some((names) => names.has(name));

    const properties = Object.entries(this.schemas.source.resolve(schema.properties)).filter(([name]) =>
      isOffered(name),
    );
    const patterns = Object.entries(partOf(schema.patternProperties));
    const required = new Set(listOf(schema.required).flatMap((name) => textOf(name) ?? []));
    const offered = [...required].filter(isOffered);
    const tuple = listOf(schema.prefixItems ?? schema.items);
    const applied: Schema = {
      properties: mapValues(properties, write),
      required: offered.length > 0 ? offered : undefined,
      prefixItems: tuple.length > 0 ? tuple.map(write) : undefined,
    };
    for (const keyword of INNER_VALUE) {
      if (isSchema(schema[keyword])) applied[keyword] = write(schema[keyword]);
    }
    // The conditions that a shortened schema leaves out may be what evaluates a field.
    if (this.options.levels !== undefined && (schema.if ?? schema.dependentSchemas) !== undefined) {
      applied.unevaluatedProperties = undefined;
    }
    // Without one of its patterns, the object would refuse the keys that it stood for.
    if (patterns.some(([pattern]) => !regExpOf(pattern)))
      return { ...applied, additionalProperties: undefined };
    return { ...applied, patternProperties: mapValues(patterns, write) };
  }

  #ofSameValue(schema: Part, position: Position): Schema {
    const write = (value: unknown): Schema => this.#write(value, position);
    const isUnderWay = (value: unknown): boolean =>
      position.here.includes(this.schemas.targetOf(value) as Part);

    const writeChoice = (choice: unknown): Schema => {
      const selector = selectorOf(this.schemas, schema, choice);
      return selector ? { ...selector, allOf: [write(choice)] } : write(choice);
    };

    const applied: Schema = {};
    for (const keyword of ["anyOf", "oneOf"]) {
      const choices = listOf(schema[keyword]);
      // A parent's list of its subtypes says nothing more to the subtype that is being written.
      if (choices.length > 0 && !choices.some(isUnderWay)) applied[keyword] = choices.map(writeChoice);
    }
    // A shortened choice or condition would hold for other values than the whole one.
    if (this.options.levels !== undefined) return { anyOf: applied.anyOf ?? applied.oneOf };
    for (const keyword of SAME_VALUE) {
      if (isSchema(schema[keyword])) applied[keyword] = write(schema[keyword]);
    }
    return {
      ...applied,
      dependentSchemas: mapValues(Object.entries(partOf(schema.dependentSchemas)), write),
    };
  }
}
