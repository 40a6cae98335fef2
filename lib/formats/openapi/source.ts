import { oneLine } from "../../core/base/text";
import { isRecord } from "../../core/json/raw";
import { Identifiers } from "./identifiers";

/** An object of the document, of which nothing is known yet. */
export type Part = Readonly<Record<string, unknown>>;

export const VERSIONS = ["2.0", "3.0", "3.1", "3.2"] as const;

const MAX_HOPS = 32;
const MAX_WARNINGS = 200;

/** Why one operation cannot become a tool. */
export class Unusable extends Error {}

export function partOf(value: unknown): Part {
  return isRecord(value) ? value : {};
}

export function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

/** YAML reads an unquoted name such as 2024 as a number. */
export function textOf(value: unknown): string | undefined {
  const text = ["string", "number", "bigint"].includes(typeof value) ? String(value).trim() : "";
  return text === "" ? undefined : text;
}

export function isTrue(value: unknown): boolean {
  return value === true || (typeof value === "string" && value.trim().toLowerCase() === "true");
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function pointerSteps(pointer: string): string[] {
  const steps = pointer.split("/").slice(1);
  return steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function stepsOf(reference: string): string[] {
  return pointerSteps(percentDecoded(reference));
}

export function referenceIn({ $ref, $dynamicRef }: Part): string | undefined {
  return [$ref, $dynamicRef].find((reference) => typeof reference === "string");
}

function pointedAt(start: unknown, fragment: string): unknown {
  return stepsOf(fragment).reduce((found, step) => {
    const has = typeof found === "object" && found !== null && Object.hasOwn(found, step);
    return has ? (found as Part)[step] : undefined;
  }, start);
}

/** A document being read: it follows references inside itself, and collects what deserves a warning. */
export class Source {
  readonly #warnings = new Set<string>();
  readonly #targets = new Map<Part, unknown>();
  readonly #identifiers: Identifiers;

  constructor(
    readonly root: Part,
    readonly version: (typeof VERSIONS)[number],
  ) {
    this.#identifiers = new Identifiers(root);
  }

  /** Before 3.1, schemas are a dialect of their own. */
  get hasJsonSchema(): boolean {
    return this.version === "3.1" || this.version === "3.2";
  }

  get warnings(): string[] {
    const shown = [...this.#warnings].slice(0, MAX_WARNINGS);
    const more = this.#warnings.size - shown.length;
    return more > 0 ? [...shown, `There are ${more} more warnings.`] : shown;
  }

  warn(message: string): void {
    this.#warnings.add(oneLine(message, 400));
  }

  /** What a reference that stands in `from` points at, or undefined. */
  find(reference: string, from: Part): unknown {
    const [address = "", fragment = ""] = reference.split(/#(.*)/s);
    if (!percentDecoded(fragment).startsWith("/"))
      return this.#identifiers.named(reference.replace(/#$/, ""), from);
    const inResource = pointedAt(this.#identifiers.named(address, from), fragment);
    // Under an `$id`, a pointer counts from that schema. Many authors mean the document all the same.
    return inResource ?? (address === "" ? pointedAt(this.root, fragment) : undefined);
  }

  /** What a part refers to, or undefined. */
  findTarget(part: Part): unknown {
    const reference = referenceIn(part);
    if (reference === undefined) return undefined;
    if (!this.#targets.has(part)) this.#targets.set(part, this.find(reference, part));
    return this.#targets.get(part);
  }

  /** The same, for a part that a request depends on. Throws `Unusable` if it leads nowhere. */
  target(part: Part): Part | boolean {
    const target = this.findTarget(part);
    const reference = referenceIn(part) ?? "";
    const shown = oneLine(reference, 200);
    const isDynamic = part.$ref === undefined;
    if (isDynamic && this.#identifiers.isOverridden(reference.split("#")[1] ?? "")) {
      throw new Unusable(`the dynamic reference ${shown} has several targets`);
    }
    if (isRecord(target) || typeof target === "boolean") return target;
    throw new Unusable(
      reference.startsWith("#")
        ? `the reference ${shown} points at nothing in the document, or at two things`
        : `the external reference ${shown} is not followed: bundle the document into one file`,
    );
  }

  /** The object at the end of a chain of references, under whatever stands beside them. Throws `Unusable`. */
  resolve(value: unknown): Part {
    let current = partOf(value);
    let beside: Part = {};
    for (let hops = 0; typeof current.$ref === "string"; hops += 1) {
      if (hops === MAX_HOPS)
        throw new Unusable(`the reference ${current.$ref} leads only to other references`);
      const { $ref, ...rest } = current;
      beside = { ...rest, ...beside };
      current = partOf(this.target(current));
    }
    return current === value ? current : { ...current, ...beside };
  }

  /** For a part that the rest can do without: if it cannot be resolved, `what` is left out with a warning. */
  resolveOrWarn(value: unknown, what: string): Part {
    try {
      return this.resolve(value);
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
      this.warn(`${what} is left out: ${error.message}.`);
      return {};
    }
  }
}
