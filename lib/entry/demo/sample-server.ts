// As much of MCP as the sample providers need. The SDK's server takes long to load, in each member's program
// too, and is built anew for each request.
import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import { z } from "zod";
import { META, MODERN_REVISION, RPC_ERROR } from "../../core/mcp/protocol";

const request = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string(),
  params: z
    .object({ name: z.string().default(""), arguments: z.record(z.string(), z.unknown()).default({}) })
    .prefault({}),
});
type Params = z.output<typeof request>["params"];

export interface SampleServer {
  readonly name: string;
  readonly tools: readonly Tool[];
  call(params: Params): CallToolResult | Promise<CallToolResult>;
  /** Those of prompts and resources, if it has any. */
  readonly methods?: Readonly<Record<string, (params: Params) => object>> | undefined;
}

const UNCACHED = { ttlMs: 0, cacheScope: "private" };

export function textResult(text: string, isError = false): CallToolResult {
  return { content: [{ type: "text", text }], isError };
}

async function resultOf(server: SampleServer, method: string, params: Params): Promise<object | undefined> {
  const { tools, methods } = server;
  const capabilities = { tools: {}, ...(methods && { prompts: {}, resources: {} }) };
  if (method === "server/discover")
    return { supportedVersions: [MODERN_REVISION], capabilities, ...UNCACHED };
  if (method === "tools/list") return { tools, ...UNCACHED };
  if (method === "tools/call") return server.call(params);
  const result = methods?.[method]?.(params);
  return result && (method === "prompts/get" ? result : { ...result, ...UNCACHED });
}

/** A notification has none. */
export async function answerOf(server: SampleServer, message: string): Promise<string | undefined> {
  const { id, method, params } = request.parse(JSON.parse(message));
  if (id === undefined) return undefined;
  const result = await resultOf(server, method, params);
  const _meta = { [META.serverInfo]: { name: `sample-${server.name}`, version: "1.0.0" } };
  const outcome = result
    ? { result: { ...result, resultType: "complete", _meta } }
    : { error: { code: RPC_ERROR.methodNotFound, message: "Method not found" } };
  return JSON.stringify({ jsonrpc: "2.0", id, ...outcome });
}
