import { isRecord } from "../../core/json/raw";
import { formOf, keywordsOf, type Form, type Schema } from "./keywords";
import { isTrue, listOf, partOf, type Part, type Source } from "./source";

/** Bounds the walk through `allOf`, which a document may make as long as it likes. */
const MAX_COMBINED = 64;

/** What is known of a document's schemas, each worked out once for all the tools that reach it. */
export class Schemas {
  /** How many have been written, in attempts that were given up too. */
  written = 0;
  /** The least limit on nodes under which every one of those attempts would have gone the same way. */
  largest = 0;
  readonly #forms = new Map<Part, Form>();
  readonly #keywords = new Map<Part, Schema>();
  readonly #readOnlyNames = new Map<Part, Set<string>>();
  readonly #ownReadOnlyNames = new Map<Part, string[]>();

  constructor(readonly source: Source) {}

  formOf(schema: Part): Form {
    let form = this.#forms.get(schema);
    if (!form) this.#forms.set(schema, (form = formOf(schema)));
    return form;
  }

  keywordsOf(schema: Part): Schema {
    const keywords = this.#keywords.get(schema) ?? keywordsOf(schema);
    this.#keywords.set(schema, keywords);
    return keywords;
  }

  targetOf(schema: unknown): unknown {
    return this.source.findTarget(partOf(schema));
  }

  /** A schema and those that it takes in through `$ref` and `allOf`, or through other keywords. */
  combined(schema: unknown, keywords: readonly string[] = ["allOf"]): Part[] {
    if (this.formOf(partOf(schema)) === "plain") return [partOf(schema)];
    const found = new Set([partOf(schema)]);
    for (const part of found) {
      const others = keywords.flatMap((keyword) => listOf(part[keyword]).slice(0, MAX_COMBINED));
      for (const other of [this.targetOf(part), ...others]) {
        if (isRecord(other) && found.size < MAX_COMBINED) found.add(other);
      }
    }
    return [...found];
  }

  /** The properties that only answers have, and that a request therefore neither offers nor requires. */
  readOnlyNamesOf(schema: Part): ReadonlySet<string> {
    let names = this.#readOnlyNames.get(schema);
    if (!names) {
      names = new Set(this.combined(schema).flatMap((part) => this.#ownReadOnlyNamesOf(part)));
      this.#readOnlyNames.set(schema, names);
    }
    return names;
  }

  #ownReadOnlyNamesOf({ properties }: Part): string[] {
    if (!isRecord(properties)) return [];
    let names = this.#ownReadOnlyNames.get(properties);
    if (!names) {
      names = Object.keys(properties).filter((name) =>
        this.combined(properties[name]).some((part) => isTrue(part.readOnly)),
      );
      this.#ownReadOnlyNames.set(properties, names);
    }
    return names;
  }
}
