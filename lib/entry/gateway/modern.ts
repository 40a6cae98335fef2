// What the modern revision asks of a request, beyond JSON-RPC.
import type { IncomingHttpHeaders } from "node:http";
import type { Tool } from "../../core/catalog/toolset";
import { outlineOf, piecesOf, withOutline } from "../../core/json/outline";
import {
  isRecord,
  membersAt,
  membersOf,
  objectOf,
  setMembersAt,
  type RawJson,
  type RawObject,
} from "../../core/json/raw";
import { decodeHeaderValue, mirroredValue, NAMED_BY } from "../../core/mcp/mirrored-headers";
import {
  ENVELOPE_KEYS,
  META,
  MODERN_REVISION,
  RPC_ERROR,
  type ClientCapability,
} from "../../core/mcp/protocol";
import { parsedArgumentsOf } from "../../tools/calls/call";
import { capabilitiesIn, type ClientRequest } from "./message";
import type { Pieces } from "./reply";
import { RpcFailure, unsupportedRevision } from "./rpc-error";

/** The codes of earlier revisions that this one forbids, and what stands in for each. */
const RETIRED_CODES = new Map<number, number>([
  [RPC_ERROR.resourceNotFound, RPC_ERROR.invalidParams],
  [RPC_ERROR.urlElicitationRequired, RPC_ERROR.internal],
]);

function mismatch(header: string): RpcFailure {
  return new RpcFailure(
    RPC_ERROR.headerMismatch,
    `The ${header} header is missing or differs from the body.`,
    400,
  );
}

function decoded(header: string | string[] | undefined): string | undefined {
  return typeof header === "string" ? decodeHeaderValue(header) : undefined;
}

/** Returns the capabilities that the request declares. */
export function checkEnvelope(
  { meta, method, params }: ClientRequest,
  headers: IncomingHttpHeaders,
): ClientCapability[] {
  const requested = meta[META.protocolVersion];
  const capabilities = meta[META.clientCapabilities];
  const missing = (key: string): RpcFailure =>
    new RpcFailure(RPC_ERROR.invalidParams, `params._meta needs ${key}.`, 400);

  if (typeof requested !== "string") throw missing(META.protocolVersion);
  if (headers["mcp-protocol-version"] !== requested) throw mismatch("MCP-Protocol-Version");
  if (requested !== MODERN_REVISION) throw unsupportedRevision(requested, [MODERN_REVISION]);
  if (!isRecord(capabilities)) throw missing(META.clientCapabilities);
  if (headers["mcp-method"] !== method) throw mismatch("Mcp-Method");
  const name = params[NAMED_BY.get(method) ?? ""];
  if (typeof name === "string" && decoded(headers["mcp-name"]) !== name) throw mismatch("Mcp-Name");
  return capabilitiesIn(capabilities);
}

/** The envelope describes the hop from the client, and is not passed on. */
export function withoutEnvelope(params: RawObject): RawObject {
  const meta = membersAt(params, "_meta");
  for (const key of ENVELOPE_KEYS) meta.delete(key);
  setMembersAt(params, "_meta", meta);
  return params;
}

export function markedComplete(result: RawJson): RawJson {
  // A legacy provider may have a field of that name.
  if (result.includes('"resultType"')) return objectOf(membersOf(result).set("resultType", '"complete"'));
  const rest = result.trimStart().slice(1);
  return `{"resultType":"complete"${/^\s*\}/.test(rest) ? "" : ","}${rest}`;
}

export function completePieces(result: { readonly json: RawJson }): Pieces {
  return piecesOf(withOutline(result, markedComplete(outlineOf(result)), {}));
}

/** A provider's error, with its message and data whole. */
export function withModernCode(error: RawJson): RawJson {
  const members = membersOf(error);
  const code = RETIRED_CODES.get(Number(members.get("code")));
  return code === undefined ? error : objectOf(members.set("code", String(code)));
}

/** Checks the headers that mirror the tool's arguments, and returns those that it does not know. */
export function checkParamHeaders(
  tool: Tool,
  params: RawObject,
  headers: IncomingHttpHeaders,
): Record<string, string> {
  const args = tool.mirroredParams.length > 0 ? parsedArgumentsOf({ params }) : undefined;
  for (const param of tool.mirroredParams) {
    const value = mirroredValue(param, args);
    const header = headers[param.header];
    const given = decoded(header);
    const isSameNumber =
      typeof value === "number" && /^-?\d+(\.0+)?$/.test(given ?? "") && Number(given) === value;
    const agrees = value === undefined ? header === undefined : given === String(value) || isSameNumber;
    if (!agrees) throw mismatch(param.header);
  }
  const unknown: Record<string, string> = {};
  for (const name of Object.keys(headers)) {
    const value = name.startsWith("mcp-param-") ? headers[name] : undefined;
    if (typeof value === "string") unknown[name] = value;
  }
  return unknown;
}
