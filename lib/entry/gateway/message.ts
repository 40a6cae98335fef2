import { MAX_URI_LENGTH } from "../../core/catalog/content-entries";
import {
  elementsOf,
  isRecord,
  membersAt,
  membersOf,
  objectOf,
  type RawJson,
  type RawObject,
} from "../../core/json/raw";
import { parseStrictly } from "../../core/json/strict";
import { isStrictJson } from "../../core/json/strict-check";
import { pathOfCapability } from "../../core/mcp/client-features";
import { CLIENT_CAPABILITIES, NOTICE, RPC_ERROR, type ClientCapability } from "../../core/mcp/protocol";
import { invalidParams, RpcFailure } from "./rpc-error";

export interface ClientRequest {
  /** As the client wrote it, since a number may be too large to be read and written again. */
  readonly id: RawJson;
  readonly method: string;
  /** Large `arguments` are left empty here. `rawParams` has them. */
  readonly params: Record<string, unknown>;
  readonly meta: Record<string, unknown>;
  readonly rawParams: RawObject;
}

/** A client's answer to something that it was asked. */
export interface ClientResponse {
  readonly id: unknown;
  /** The whole message. */
  readonly json: RawJson;
}

export interface Posted {
  readonly requests: ClientRequest[];
  readonly responses: ClientResponse[];
  /** The ids of the requests that the client has cancelled, as it wrote them. */
  readonly cancelled: RawJson[];
  rootsChanged: boolean;
  readonly isBatch: boolean;
}

const MAX_BATCH = 100;
const LARGE_LENGTH = 2 ** 18;
const JUDGED_PARAMS = ["name", "arguments", "uri", "ref", "requestState", "inputResponses"];
const JUDGED_BY_CAPITALS = new Map(JUDGED_PARAMS.map((name) => [name.toUpperCase(), name]));
const CAPABILITY_PATHS = CLIENT_CAPABILITIES.map((name) => ({ name, path: pathOfCapability(name) }));

export function invalidRequest(message: string): RpcFailure {
  return new RpcFailure(RPC_ERROR.invalidRequest, message, 400);
}

export function textIn(holder: Record<string, unknown>, key: string, place = "params"): string {
  const value = holder[key];
  if (typeof value === "string" && value.length <= MAX_URI_LENGTH) return value;
  throw invalidParams(`${place}.${key} must be a string of up to ${MAX_URI_LENGTH} characters.`);
}

/**
 * Some JSON readers, such as Go's, ignore letter case. To a provider with one, `Name` is a duplicate of the
 * `name` that was judged here.
 */
function refuseLookalikes(params: Record<string, unknown>): void {
  for (const key of Object.keys(params)) {
    const judged = JUDGED_PARAMS.includes(key) ? undefined : JUDGED_BY_CAPITALS.get(key.toUpperCase());
    if (judged) throw invalidRequest(`params.${key} could be taken for params.${judged}.`);
  }
}

// Checked by hand rather than by zod, which would copy the arguments of every call.
function sortInto(posted: Posted, json: RawJson, value: unknown): void {
  if (!isRecord(value) || value.jsonrpc !== "2.0")
    throw invalidRequest('A message must be an object with "jsonrpc": "2.0".');
  const { id, method, params = {} } = value;
  if (method === undefined && ("result" in value || "error" in value)) {
    posted.responses.push({ id, json });
    return;
  }
  if (typeof method !== "string") throw invalidRequest("method must be a string.");
  if (!isRecord(params)) throw invalidRequest("params must be an object.");
  refuseLookalikes(params);
  const members = membersOf(json);
  const rawParams = membersAt(members, "params");
  if (id === undefined) {
    if (method === NOTICE.cancelled) posted.cancelled.push(rawParams.get("requestId") ?? "null");
    if (method === NOTICE.rootsChanged) posted.rootsChanged = true;
    return;
  }
  if (typeof id !== "string" && typeof id !== "number")
    throw invalidRequest("id must be a string or a number.");

  const meta = isRecord(params._meta) ? params._meta : {};
  posted.requests.push({ id: members.get("id") ?? "null", method, params, meta, rawParams });
}

/** What has to be parsed of a message. A faulty one is left whole, so that parsing names its fault. */
function withoutLargeArguments(text: string, maxDepth: number): string {
  if (text.length < LARGE_LENGTH || !/^\s*\{/.test(text) || !isStrictJson(text, maxDepth)) return text;
  const members = membersOf(text);
  const params = membersAt(members, "params");
  if (!params.get("arguments")?.startsWith("{")) return text;
  return objectOf(members.set("params", objectOf(params.set("arguments", "{}"))));
}

export function parsePosted(text: string, maxDepth: number): Posted {
  const parsed = parseStrictly(withoutLargeArguments(text, maxDepth), maxDepth);
  if (!parsed.ok) {
    throw new RpcFailure(
      parsed.isSyntax ? RPC_ERROR.parse : RPC_ERROR.invalidRequest,
      `The request ${parsed.cause}.`,
      400,
    );
  }
  const posted: Posted = {
    requests: [],
    responses: [],
    cancelled: [],
    rootsChanged: false,
    isBatch: Array.isArray(parsed.value),
  };
  if (!Array.isArray(parsed.value)) {
    sortInto(posted, text, parsed.value);
    return posted;
  }

  const values: unknown[] = parsed.value;
  if (values.length === 0 || values.length > MAX_BATCH)
    throw invalidRequest(`A batch holds 1 to ${MAX_BATCH} messages.`);
  elementsOf(text).forEach((json, index) => sortInto(posted, json, values[index]));
  return posted;
}

export function capabilitiesIn(declared: unknown): ClientCapability[] {
  const below = (value: unknown, key: string): unknown => (isRecord(value) ? value[key] : undefined);
  return CAPABILITY_PATHS.filter(({ path }) => isRecord(path.reduce(below, declared))).map(
    ({ name }) => name,
  );
}
