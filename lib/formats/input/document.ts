import {
  createScanner,
  findNodeAtLocation,
  getNodePath,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type Node as JsonNode,
  type ParseError,
} from "jsonc-parser";
import { fieldProblem, Problem } from "../../core/base/problem";
import { parseStrictly } from "../../core/json/strict";
import { DEFAULT_SETTINGS } from "../../core/schemas/settings";
import type { Upload } from "../../core/schemas/upload";
import {
  largeIntegerIn,
  syntaxProblem,
  type Parsed,
  type ParseLimits,
  type ParseOptions,
  type Path,
} from "./parsed";
import { decodeText, fileProblem, lineAt, normalizeText, readTextFile, withoutFence } from "./text-file";
import { looksLikeToml, parseToml, tomlOffset } from "./toml";
import { parseYaml } from "./yaml";

export type Syntax = "json" | "toml" | "yaml";

/** A JSON, TOML or YAML file's content, able to say where each part of it stands. */
export interface Document {
  readonly file: string;
  readonly syntax: Syntax;
  readonly value: unknown;
  /** With `lastKeyWins`, the places of the keys that were given more than once. */
  readonly repeated?: readonly Path[] | undefined;
  /** The line of that place or, where it is missing, of the nearest one around it. */
  lineOf(path: Path): number | undefined;
}

const MAX_REPEATED = 100;
/** An integer that a number may round. */
const LONG_NUMBER = /(^|[\s:,[-])\d{16}/;

/** YAML's flow style also opens with a brace, but leaves its first key unquoted. */
function looksLikeJson(text: string): boolean {
  const scanner = createScanner(text, true);
  scanner.scan();
  const first = text[scanner.getTokenOffset()];
  scanner.scan();
  const second = text[scanner.getTokenOffset()] ?? "";
  return first === "[" || (first === "{" && !/\w/.test(second));
}

function findRepeatedKey(node: JsonNode): JsonNode | undefined {
  const seen = new Set<unknown>();
  for (const child of node.children ?? []) {
    const key = child.type === "property" ? child.children?.[0] : undefined;
    if (key && seen.has(key.value)) return key;
    if (key) seen.add(key.value);
    const repeated = findRepeatedKey(child);
    if (repeated) return repeated;
  }
  return undefined;
}

/** Keeps each key's last value where its first one stood, and adds the places of such keys to `found`. */
function dropEarlierValues(node: JsonNode, found: Path[]): void {
  if (node.type === "object") {
    const byKey = new Map<unknown, JsonNode>();
    const repeated = new Set<string>();
    for (const property of node.children ?? []) {
      const key = String(property.children?.[0]?.value);
      if (byKey.has(key)) repeated.add(key);
      byKey.set(key, property);
    }
    Object.assign(node, { children: [...byKey.values()] });
    for (const key of repeated) if (found.length < MAX_REPEATED) found.push([...getNodePath(node), key]);
  }
  for (const child of node.children ?? []) dropEarlierValues(child, found);
}

function makeIntegersExact(text: string, node: JsonNode): void {
  for (const child of node.children ?? []) makeIntegersExact(text, child);
  if (node.type !== "number") return;
  const value = largeIntegerIn(text.slice(node.offset, node.offset + node.length));
  if (value !== undefined) Object.assign(node, { value });
}

function parseLooseJson(file: string, text: string, options: ParseOptions): Parsed {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error || !root) {
    const name = error ? printParseErrorCode(error.error) : "ValueExpected";
    const cause = name.replace(/\B[A-Z]/g, " $&").toLowerCase();
    throw syntaxProblem(file, text, error?.offset ?? 0, `is not valid JSON: ${cause}`);
  }
  const dropped: Path[] = [];
  if (options.lastKeyWins) dropEarlierValues(root, dropped);
  const repeated = findRepeatedKey(root);
  if (repeated) {
    throw fileProblem(
      file,
      lineAt(text, repeated.offset),
      `the key "${String(repeated.value)}" is given twice`,
    );
  }
  if (options.exactIntegers || options.numbersAsText) makeIntegersExact(text, root);
  return {
    value: getNodeValue(root),
    repeated: dropped,
    offsetOf: (path) => findNodeAtLocation(root, path as (string | number)[])?.offset,
  };
}

/** Most files are plain JSON, which the engine's own parser reads in a tenth of the time and memory. */
function parseJson(file: string, text: string, { nesting }: ParseLimits, options: ParseOptions): Parsed {
  const plain = LONG_NUMBER.test(text) ? undefined : parseStrictly(text, nesting);
  if (!plain?.ok) return parseLooseJson(file, text, options);
  let placed: Parsed | undefined;
  return {
    value: plain.value,
    repeated: [],
    isDepthChecked: true,
    offsetOf: (path) => (placed ??= parseLooseJson(file, text, options)).offsetOf(path),
  };
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(child, levels - 1));
}

function syntaxOf(text: string): Syntax {
  if (looksLikeToml(text)) return "toml";
  return looksLikeJson(text) ? "json" : "yaml";
}

type Parser = (file: string, text: string, limits: ParseLimits, options: ParseOptions) => Parsed;

const PARSERS: Record<Syntax, Parser> = {
  json: parseJson,
  toml: (file, text) => ({ value: parseToml(file, text), offsetOf: (path) => tomlOffset(text, path) }),
  yaml: parseYaml,
};

/** Reads JSON, with comments and trailing commas, TOML or YAML. The content decides which. */
export function parseDocument(
  file: string,
  text: string,
  limits: ParseLimits,
  options: ParseOptions = {},
): Document {
  const tooDeep = fileProblem(file, undefined, `is nested deeper than the limit of ${limits.nesting} levels`);
  const syntax = syntaxOf(text);
  let parsed: Parsed;
  try {
    parsed = PARSERS[syntax](file, text, limits, options);
  } catch (error) {
    throw error instanceof RangeError ? tooDeep : error;
  }
  if (!parsed.isDepthChecked && isDeeperThan(parsed.value, limits.nesting)) throw tooDeep;

  const lineOf = (path: Path): number | undefined => {
    const offset = parsed.offsetOf(path);
    if (offset !== undefined) return lineAt(text, offset);
    return path.length > 0 ? lineOf(path.slice(0, -1)) : undefined;
  };
  return { file, syntax, value: parsed.value, repeated: parsed.repeated, lineOf };
}

/** A file that a command was given, under the default limits, with its text. */
export async function readDocument(
  file: string,
  options: ParseOptions = {},
): Promise<Document & { readonly text: string }> {
  const text = withoutFence(await readTextFile(file));
  return { ...parseDocument(file, text, DEFAULT_SETTINGS.limits, { ...options, exactIntegers: true }), text };
}

/** Reads a file that came in the request's `field`, and lays any refusal at that field. */
export function readUpload<Content>(
  field: string,
  { name = "Pasted text", text = "", base64 }: Upload,
  limits: ParseLimits,
  read: (document: Document) => Content,
  options: ParseOptions = {},
): Content {
  try {
    const content =
      base64 === undefined ? normalizeText(name, text) : decodeText(name, Buffer.from(base64, "base64"));
    return read(parseDocument(name, withoutFence(content), limits, { ...options, exactIntegers: true }));
  } catch (error) {
    throw error instanceof Problem ? fieldProblem(error.code, [{ field, message: error.message }]) : error;
  }
}
