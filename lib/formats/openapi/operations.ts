import { createHash } from "node:crypto";
import { compareText, oneLine } from "../../core/base/text";
import { isRecord } from "../../core/json/raw";
import { partOf, textOf, type Part, type Source } from "./source";

export interface Operation {
  /** In upper case. */
  readonly method: string;
  readonly path: string;
  readonly part: Part;
  readonly pathItem: Part;
}

const METHODS = new Set(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY"]);
const OTHER_METHOD = /^[A-Z][A-Z_-]{0,31}$/;
const PATH_FIELDS = /^(summary|description|servers|parameters|additionalOperations|x-.*)$/;
const HASH_LENGTH = 8;

export function labelOf({ method, path }: Operation): string {
  return `${method} ${path}`;
}

export function operationsOf(source: Source): Operation[] {
  const operations: Operation[] = [];
  for (const [path, value] of Object.entries(source.resolveOrWarn(source.root.paths, "paths"))) {
    if (path.startsWith("x-") || value === null) continue;
    if (!isRecord(value)) source.warn(`${path} is left out: it does not hold its operations.`);
    const pathItem = source.resolveOrWarn(value, path);

    const add = (key: string, part: unknown, isMethod: boolean): void => {
      const method = key.toUpperCase();
      if (!isMethod) source.warn(`${key} of ${path} is left out: it is not an HTTP method.`);
      else if (isRecord(part) && part.$ref === undefined) operations.push({ method, path, part, pathItem });
      else source.warn(`${method} ${path} is left out: it is not an operation object.`);
    };
    for (const [key, part] of Object.entries(pathItem)) {
      if (!PATH_FIELDS.test(key)) add(key, part, METHODS.has(key.toUpperCase()));
    }
    for (const [key, part] of Object.entries(partOf(pathItem.additionalOperations))) {
      add(key, part, OTHER_METHOD.test(key) && !METHODS.has(key));
    }
  }
  return operations;
}

function byMethodAndPath({ method, path }: Operation): string {
  const words = path.split(/[^A-Za-z0-9_-]+/).filter((word) => word !== "");
  return [method.toLowerCase(), ...words].join("_");
}

function hashed(name: string, seed: string, maxBytes: number): string {
  const hash = createHash("sha256").update(seed).digest("hex").slice(0, HASH_LENGTH);
  const start = Buffer.from(name).subarray(0, Math.max(0, maxBytes - HASH_LENGTH - 1));
  return `${start.toString().replace(/\ufffd$/, "")}_${hash}`;
}

/** A distinct name for each operation, whatever the order of the document. */
export function namesOf(
  source: Source,
  operations: readonly Operation[],
  maxBytes: number,
): Map<Operation, string> {
  const wishes = operations.map((operation) => {
    const id = oneLine(textOf(operation.part.operationId) ?? "", Infinity);
    return { operation, label: labelOf(operation), hasId: id !== "", wish: id || byMethodAndPath(operation) };
  });
  wishes.sort(
    (left, right) => Number(right.hasId) - Number(left.hasId) || compareText(left.label, right.label),
  );
  const wished = new Set(wishes.map(({ wish }) => wish));
  const taken = new Set<string>();
  const names = new Map<Operation, string>();

  for (const { operation, hasId, wish } of wishes) {
    let name = wish;
    if (taken.has(wish) || Buffer.byteLength(wish) > maxBytes) {
      for (let seed = labelOf(operation); taken.has(name) || wished.has(name); seed += "+") {
        name = hashed(wish, seed, maxBytes);
      }
      const cause = taken.has(wish) ? "is used twice" : "is too long";
      if (hasId) source.warn(`${labelOf(operation)} is named ${name}: its operationId ${cause}.`);
    }
    taken.add(name);
    names.set(operation, name);
  }
  return names;
}
