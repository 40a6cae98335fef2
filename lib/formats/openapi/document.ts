import { formatBytes, oneLine } from "../../core/base/text";
import { UNUSABLE_KEY } from "../../core/catalog/binding";
import { isRecord, type RawJson } from "../../core/json/raw";
import { address, type SecretField } from "../../core/schemas/provider";
import { DEFAULT_SETTINGS, type Settings } from "../../core/schemas/settings";
import { parseDocument, type Document } from "../input/document";
import type { ParseLimits } from "../input/parsed";
import { problemAt } from "../input/placed";
import { fileProblem, normalizeText } from "../input/text-file";
import { collectionsIn } from "./facts";
import { oauthSchemeOf, type OAuthScheme } from "./oauth-scheme";
import { keyFieldsOf } from "./key-fields";
import { labelOf, namesOf, operationsOf, type Operation } from "./operations";
import { credentialPlacesOf } from "./parameters";
import { rivalsAmong } from "./rivals";
import { Schemas } from "./schemas";
import { addressesIn, serversOf, usualAddresses } from "./servers";
import { partOf, Source, textOf, Unusable, VERSIONS } from "./source";
import { upgradedRoot } from "./swagger";
import { toolOf, type DocumentContext } from "./tool";

export interface OpenApiService {
  readonly title: string | null;
  /** From `servers`. It is offered to the admin, and never called on the document's word. */
  readonly suggestedUrl: string | null;
  readonly oauth: OAuthScheme | null;
  readonly suggestedFields: SecretField[];
  readonly tools: RawJson[];
  /** An entry for each operation that is no tool, so that a view can give the cause. */
  readonly unusable: RawJson[];
  readonly warnings: string[];
}

export type DocumentLimits = Pick<
  Settings["discovery"],
  "maxSchemaDepth" | "maxSchemaNodes" | "maxNameBytes" | "maxListingBytes"
>;

/** The shares of the node limit to which schemas are held, one after another, until the whole list fits. */
const SCHEMA_SHARES = [1, 1 / 4, 1 / 16, 1 / 64];
/** Bounds the work of one pass, which a small document could otherwise multiply through references. */
const MAX_WRITTEN = 500_000;

function sourceOf(document: Document): Source {
  const root = partOf(document.value);
  const refuse = (field: string, message: string): Error => problemAt(document, { path: [field], message });
  if (root.openapi === undefined && root.swagger === undefined) {
    throw fileProblem(document.file, undefined, 'is not an OpenAPI document: it has no "openapi" field');
  }
  // YAML reads an unquoted 3.0 as the number 3.
  const [, major, minor = "0"] =
    /^(\d)(?:\.(\d)(?:[.-].*)?)?$/.exec(textOf(root.openapi ?? root.swagger) ?? "") ?? [];
  const version = VERSIONS.find((known) => known === `${major ?? ""}.${minor}`);
  if (!version) {
    throw refuse(
      root.openapi === undefined ? "swagger" : "openapi",
      `must be a version of ${VERSIONS.join(", ")}`,
    );
  }

  const protocol = document.file.startsWith("http://") ? "http" : "https";
  const source = new Source(version === "2.0" ? upgradedRoot(root, protocol) : root, version);
  if (root.paths === undefined && !source.hasJsonSchema) throw refuse("paths", "is required");
  if (!isRecord(root.paths ?? {})) throw refuse("paths", "must map each path to its operations");
  return source;
}

/** A relative address counts from the document's own, if it has one. */
function suggestedUrlOf({ root }: Source, name: string): string | null {
  const base = address.safeParse(name).data;
  const addresses = addressesIn(root.servers);
  for (const filled of addresses.length > 0 ? addresses : ["/"]) {
    if (filled.includes("{") || !URL.canParse(filled, base)) continue;
    const suggested = address.safeParse(new URL(filled, base).href.replace(/\/$/, ""));
    if (suggested.success) return suggested.data;
  }
  return null;
}

/** Gives up as soon as the tools are more than one listing may hold. */
function convert(
  context: DocumentContext,
  named: readonly (readonly [Operation, string])[],
  limits: DocumentLimits,
): Pick<OpenApiService, "tools" | "unusable" | "warnings"> | undefined {
  const tools: RawJson[] = [];
  const unusable: RawJson[] = [];
  const warnings: string[] = [];
  const shortened: string[] = [];
  let bytes = 0;
  context.schemas.written = 0;
  context.schemas.largest = 0;
  for (const [operation, name] of named) {
    try {
      const { json, isShortened } = toolOf(context, operation, name, limits);
      tools.push(json);
      if (isShortened) shortened.push(name);
      bytes += Buffer.byteLength(json);
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
      warnings.push(`${labelOf(operation)} is left out: ${error.message}.`);
      const json = JSON.stringify({ name, [UNUSABLE_KEY]: oneLine(error.message, 300) });
      unusable.push(json);
      bytes += Buffer.byteLength(json);
    }
    if (bytes > limits.maxListingBytes || context.schemas.written > MAX_WRITTEN) return undefined;
  }
  if (shortened.length > 0) {
    const which = `${shortened.length} of the tools: ${shortened.join(", ")}`;
    warnings.unshift(
      `To fit the limits on size, deeply nested arguments are not described or checked in ${which}.`,
    );
  }
  return { tools, unusable, warnings };
}

/** Makes a tool of each operation of an OpenAPI or Swagger document. It reads nothing but `text`. */
export function readOpenApi(
  name: string,
  text: string,
  parseLimits: ParseLimits,
  limits: DocumentLimits = DEFAULT_SETTINGS.discovery,
): OpenApiService {
  const document = parseDocument(name, normalizeText(name, text), parseLimits, { exactIntegers: true });
  const source = sourceOf(document);
  const operations = operationsOf(source);
  if (operations.length === 0) source.warn("The document has no operations under paths.");
  const names = namesOf(source, operations, limits.maxNameBytes);
  const named = operations.map((operation) => [operation, names.get(operation) ?? ""] as const);
  const context: DocumentContext = {
    schemas: new Schemas(source),
    collections: collectionsIn(operations.map(({ path }) => path)),
    rivalsOf: rivalsAmong(operations),
    credentialPlaces: credentialPlacesOf(source),
    usualAddresses: usualAddresses(source, operations),
  };
  if (operations.some((operation) => serversOf(operation, context.usualAddresses))) {
    source.warn(
      "Some operations name servers of their own. Those on another origin need a provider of their own.",
    );
  }

  for (const share of SCHEMA_SHARES) {
    const maxSchemaNodes = Math.ceil(limits.maxSchemaNodes * share);
    // A limit that shortens no schema would only repeat the pass that has just failed.
    if (share < 1 && context.schemas.largest <= maxSchemaNodes) continue;
    const converted = convert(context, named, { ...limits, maxSchemaNodes });
    if (!converted) continue;
    for (const warning of converted.warnings) source.warn(warning);
    const title = textOf(partOf(source.root.info).title);
    return {
      title: title === undefined ? null : oneLine(title, 200),
      suggestedUrl: suggestedUrlOf(source, name),
      oauth: oauthSchemeOf(source, operations),
      suggestedFields: keyFieldsOf(source),
      tools: converted.tools,
      unusable: converted.unusable,
      warnings: source.warnings,
    };
  }
  const limit = formatBytes(limits.maxListingBytes);
  throw fileProblem(
    name,
    undefined,
    `its tools are larger than the limit of ${limit} for one listing, or need more than ${MAX_WRITTEN} schemas`,
  );
}
