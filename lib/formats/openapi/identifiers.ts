import { isRecord } from "../../core/json/raw";

/** What relative identifiers count from. Nothing is ever fetched from it. */
const DOCUMENT_BASE = "https://document.invalid/";
/** Under these, an `$id` is part of somebody's data. */
const DATA_KEYS = new Set(["example", "examples", "const", "enum"]);
const NAME_MAPS = new Set(["properties", "schemas", "$defs", "definitions"]);

function resolved(reference: string, base: string): string | undefined {
  return URL.canParse(reference, base) ? new URL(reference, base).href.replace(/#$/, "") : undefined;
}

/** The schemas that a document names with `$id`, `$anchor` or `$dynamicAnchor`. */
export class Identifiers {
  /** By absolute address. Null where two schemas have the same one. */
  readonly #named = new Map<string, object | null>();
  readonly #bases = new WeakMap<object, string>();
  readonly #dynamicAnchors = new Map<string, Set<object>>();

  readonly #base: string;

  constructor(root: Readonly<Record<string, unknown>>) {
    // A document may refer to itself by the address that it gives itself.
    const self = typeof root.$self === "string" ? resolved(root.$self, DOCUMENT_BASE) : undefined;
    this.#base = self ?? DOCUMENT_BASE;
    this.#name(self, root);
    this.#visit(root, this.#base, false);
  }

  /** The schema that an address names, seen from the part that states it. */
  named(address: string, from: object): object | undefined {
    const base = this.#bases.get(from);
    if (address === "" && base === undefined) return undefined;
    return this.#named.get(resolved(address, base ?? this.#base) ?? "") ?? undefined;
  }

  /** Whether the target of a `$dynamicRef` depends on the way by which it is reached. */
  isOverridden(anchor: string): boolean {
    return (this.#dynamicAnchors.get(anchor)?.size ?? 0) > 1;
  }

  #name(address: string | undefined, schema: object): void {
    if (address === undefined) return;
    const isTaken = this.#named.has(address) && this.#named.get(address) !== schema;
    this.#named.set(address, isTaken ? null : schema);
  }

  #visit(value: unknown, outer: string, isNameMap: boolean): void {
    if (Array.isArray(value)) for (const item of value) this.#visit(item, outer, false);
    if (!isRecord(value)) return;

    const { $id, $anchor, $dynamicAnchor } = value;
    const id = typeof $id === "string" ? resolved($id, outer) : undefined;
    // Earlier drafts spell an anchor as an `$id` with a fragment.
    const base = id === undefined || id.includes("#") ? outer : id;
    this.#name(id, value);
    if (base !== this.#base) this.#bases.set(value, base);
    for (const anchor of [$anchor, $dynamicAnchor]) {
      if (typeof anchor === "string") this.#name(resolved(`#${anchor}`, base), value);
    }
    if (typeof $dynamicAnchor === "string") {
      const schemas = this.#dynamicAnchors.get($dynamicAnchor) ?? new Set();
      this.#dynamicAnchors.set($dynamicAnchor, schemas.add(value));
    }
    for (const key in value) {
      const child = value[key];
      if (typeof child === "object" && (isNameMap || !DATA_KEYS.has(key)))
        this.#visit(child, base, !isNameMap && NAME_MAPS.has(key));
    }
  }
}
