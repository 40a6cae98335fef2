// In the modern revision, headers repeat parts of the body so that proxies can route without parsing it.
import { isRecord } from "../json/raw";

const ANNOTATION = "x-mcp-header";
const HEADER_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const SAFE_VALUE = /^[\x21-\x7e]([\t\x20-\x7e]*[\x21-\x7e])?$/;
const ENCODED_VALUE = /^=\?base64\?(.*)\?=$/s;
const MIRRORABLE_TYPES: readonly unknown[] = ["string", "integer", "boolean"];
/** Keywords whose value is data, in which the annotation's name means nothing. */
const DATA_KEYWORDS = new Set(["const", "default", "enum", "examples"]);

/** The param that each method repeats in `Mcp-Name`. */
export const NAMED_BY: ReadonlyMap<string, string> = new Map([
  ["tools/call", "name"],
  ["prompts/get", "name"],
  ["resources/read", "uri"],
  ["tasks/get", "taskId"],
  ["tasks/update", "taskId"],
  ["tasks/cancel", "taskId"],
]);

export function encodeHeaderValue(value: string): string {
  const isSafe = SAFE_VALUE.test(value) && !ENCODED_VALUE.test(value);
  return isSafe ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}

/** Returns undefined where the value is not well formed. */
export function decodeHeaderValue(header: string): string | undefined {
  const encoded = ENCODED_VALUE.exec(header)?.[1];
  if (encoded === undefined) return header === "" || SAFE_VALUE.test(header) ? header : undefined;
  const bytes = Buffer.from(encoded, "base64");
  return bytes.toString("base64") === encoded ? bytes.toString() : undefined;
}

/** An argument that is copied into a header. */
export interface MirroredParam {
  /** In lower case, such as `mcp-param-region`. */
  readonly header: string;
  readonly path: readonly string[];
}

/** False for JSON text that cannot spell the annotation. */
export function mayMirror(json: string): boolean {
  return json.includes(ANNOTATION) || json.includes("\\u");
}

/** A schema's mirrored arguments; nothing where it declares one wrongly. */
export function mirroredParamsOf(inputSchema: unknown): MirroredParam[] | undefined {
  const params: MirroredParam[] = [];

  /** `path` is absent below any keyword other than `properties`. */
  const visit = (schema: unknown, path: string[] | undefined): boolean => {
    if (Array.isArray(schema)) return schema.every((item) => visit(item, undefined));
    if (!isRecord(schema)) return true;
    if (ANNOTATION in schema) {
      const name = schema[ANNOTATION];
      if (!path?.length || typeof name !== "string" || !HEADER_TOKEN.test(name)) return false;
      if (!MIRRORABLE_TYPES.includes(schema.type)) return false;
      params.push({ header: `mcp-param-${name.toLowerCase()}`, path });
    }
    return Object.entries(schema).every(([keyword, value]) => {
      if (DATA_KEYWORDS.has(keyword)) return true;
      if (keyword !== "properties" || !isRecord(value)) return visit(value, undefined);
      return Object.entries(value).every(([name, property]) => visit(property, path && [...path, name]));
    });
  };

  const isValid =
    visit(inputSchema, []) && new Set(params.map(({ header }) => header)).size === params.length;
  return isValid ? params : undefined;
}

export function mirroredValue({ path }: MirroredParam, args: unknown): string | number | boolean | undefined {
  const value = path.reduce((parent, name) => (isRecord(parent) ? parent[name] : undefined), args);
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean"
    ? value
    : undefined;
}

export function mirroredHeaders(params: readonly MirroredParam[], args: unknown): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const param of params) {
    const value = mirroredValue(param, args);
    if (value !== undefined) headers[param.header] = encodeHeaderValue(String(value));
  }
  return headers;
}
