// An ACP agent that does no work: it answers each request with the parameters that reached it.
import { createInterface } from "node:readline";

const INITIALIZED = { protocolVersion: 1, agentCapabilities: { mcpCapabilities: { http: true } } };

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line) as { id: number; method: string; params: object };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result: method === "initialize" ? INITIALIZED : params }));
}
