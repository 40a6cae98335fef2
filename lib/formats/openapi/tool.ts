import { oneLine } from "../../core/base/text";
import { OPERATION_KEY, type Binding } from "../../core/catalog/binding";
import type { RawJson } from "../../core/json/raw";
import { VERBS, type Verb } from "../../core/schemas/operation";
import { stringifyExactly } from "./exact-json";
import { factsOf } from "./facts";
import { inputSchemaOf, type SchemaLimits } from "./input-schema";
import { isMediaType, kindOf } from "./media";
import { labelOf, type Operation } from "./operations";
import { parametersOf, VARIABLE } from "./parameters";
import { bodyOf } from "./request-body";
import type { Schemas } from "./schemas";
import { serversOf } from "./servers";
import { isTrue, listOf, partOf, textOf, Unusable, type Source } from "./source";
import { upgradedOperation } from "./swagger";

/** What all operations of a document share. */
export interface DocumentContext {
  readonly schemas: Schemas;
  readonly collections: ReadonlySet<string>;
  readonly rivalsOf: (operation: Operation) => string[] | undefined;
  readonly credentialPlaces: ReadonlySet<string>;
  readonly usualAddresses: readonly string[];
}

function checkUsable({ method, path }: Operation): void {
  if (method === "TRACE" || method === "TRACK") throw new Unusable("its answer would repeat the credential");
  if (method === "CONNECT") throw new Unusable("it would open a tunnel");
  if (!path.startsWith("/")) throw new Unusable("its path does not begin with a slash");
  if (/[{}\\\p{Cc}\p{Cs}]/u.test(path.replace(VARIABLE, "")))
    throw new Unusable("its path is not a valid template");
  if (/\/(\.|%2e){1,2}([/?#]|$)/i.test(path)) throw new Unusable("its path has a . or .. segment");
}

function statedVerbOf(source: Source, operation: Operation): Verb | undefined {
  const stated = operation.part["x-toolscope-verb"];
  if (stated === undefined) return undefined;
  const verb = VERBS.find((known) => known === textOf(stated)?.toLowerCase());
  if (verb) return verb;
  // Its author meant to say that the method misleads, so the method is not believed.
  source.warn(
    `${labelOf(operation)} counts as an action: x-toolscope-verb must be one of ${VERBS.join(", ")}.`,
  );
  return "action";
}

/** Asks for JSON where the operation offers it. */
function acceptOf(source: Source, operation: Operation): string | undefined {
  const { part } = operation;
  const successes = Object.entries(partOf(part.responses)).filter(([status]) => /^(2|default)/.test(status));
  const offered = successes.flatMap(([status, response]) => {
    const { content } = source.resolveOrWarn(response, `The response ${status} of ${labelOf(operation)}`);
    return Object.keys(partOf(content));
  });
  const mediaTypes = [...new Set(offered.filter(isMediaType))];
  const json = mediaTypes.filter((mediaType) => kindOf(mediaType) === "json");
  if (json.includes("application/json")) return "application/json";
  return (json.length > 0 ? json : mediaTypes).slice(0, 8).join(", ") || undefined;
}

function wordsOf(operation: Operation): { title: string | undefined; description: string } {
  const { part, pathItem } = operation;
  const summary = textOf(part.summary);
  const details = textOf(part.description);
  const own = summary !== undefined && details?.startsWith(summary) ? [details] : [summary, details];
  const text = own.filter((paragraph) => paragraph !== undefined).join("\n\n");
  const description =
    text || (textOf(pathItem.description) ?? textOf(pathItem.summary) ?? labelOf(operation));
  return {
    title: summary === undefined ? undefined : oneLine(summary, 120),
    description: isTrue(part.deprecated) ? `Deprecated. ${description}` : description,
  };
}

/** Throws `Unusable` for an operation that cannot be one. */
export function toolOf(
  { schemas, collections, rivalsOf, credentialPlaces, usualAddresses }: DocumentContext,
  stated: Operation,
  name: string,
  limits: SchemaLimits,
): { json: RawJson; isShortened: boolean } {
  checkUsable(stated);
  const { source } = schemas;
  const operation = source.version === "2.0" ? upgradedOperation(source, stated) : stated;
  const { method, path, part, pathItem } = operation;
  const body = method === "HEAD" ? undefined : bodyOf(schemas, part.requestBody);
  const lists = [pathItem.parameters, part.parameters];
  if (!lists.every((list) => Array.isArray(list ?? []))) throw new Unusable("its parameters are not a list");
  const parameters = parametersOf(source, { path, lists, hasBody: body !== undefined, credentialPlaces });

  const all = [...parameters, ...(body ? [body] : [])].map(({ argument }) => argument);
  const { schema, isShortened } = inputSchemaOf(schemas, all, limits);
  const binding: Binding = {
    facts: factsOf(method, path, collections, statedVerbOf(source, operation)),
    group: textOf(listOf(part.tags)[0] ?? part.tags),
    rivals: rivalsOf(stated),
    parameters: parameters.map(({ parameter }) => parameter),
    body: body?.body,
    accept: acceptOf(source, operation),
    servers: serversOf(operation, usualAddresses),
  };
  const start = JSON.stringify({ name, ...wordsOf(operation) }).slice(0, -1);
  const json = `${start},"inputSchema":${schema},"${OPERATION_KEY}":${stringifyExactly(binding)}}`;
  return { json, isShortened };
}
