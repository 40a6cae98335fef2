import type { Era } from "../../lib/core/mcp/protocol";
import type { Defer } from "../support/cleanup";
import { DatabaseCpu } from "../support/database-cpu";
import { inRotation } from "../support/load";
import { ARGUMENTS, callTool, expectIn, listTools } from "../support/mcp";
import { ROOM_FOR_THREADS } from "../support/overlays";
import { builtProgram, Program, type ProgramOptions } from "../support/program";
import { enrol, tenantConfig, type BenchTenant, type Scope } from "../support/tenant";
import { startToolscope } from "../support/toolscope";
import { MCP_HUB, startMcpHub } from "./mcp-hub";
import { failWhenStuck, type Contender } from "./rounds";

/** The provider as the contenders meet it, and what they run under. */
export interface Offer extends Pick<ProgramOptions, "under"> {
  readonly upstream: Program;
  readonly form: "json" | "sse" | "large";
  readonly toolCount: number;
}

export interface Gateway {
  calls(era: Era): Contender;
  lists(): Contender;
}

function pathOf({ form, toolCount }: Offer): string {
  return `/${form}/${toolCount}`;
}

/** The period is a prime, so that every scope comes to call many tools. */
function toolAt(turn: number, { toolCount }: Offer): string {
  return `tool_${(turn % 1009) % toolCount}`;
}

export async function floor(defer: Defer, offer: Offer): Promise<Gateway> {
  const script = builtProgram("floor");
  const program = await Program.start({
    script,
    args: (port) => [port, offer.upstream.url],
    under: offer.under,
    readyPath: "/",
  });
  defer(() => program.stop());
  const name = "floor";
  // It gets as many headers to read as Toolscope does.
  const headers = {
    authorization: `Bearer ${"t".repeat(47)}`,
    "mcp-session-id": "s".repeat(90),
    "mcp-protocol-version": "2025-11-25",
  };
  const caller = { origin: program.url, path: pathOf(offer), headers };
  return {
    calls: (era) => ({ name, program, send: (turn) => callTool(caller, toolAt(turn, offer), era) }),
    lists: () => ({ name, program, send: () => listTools(caller, offer.toolCount) }),
  };
}

export async function mcpHub(defer: Defer, offer: Offer): Promise<Gateway> {
  const { program, clients } = await Promise.race([
    startMcpHub(defer, offer.upstream.url + pathOf(offer)),
    failWhenStuck("The start of mcp-hub"),
  ]);
  const common = { name: MCP_HUB.replace("@", " "), program, share: 0.25 };
  const call = async (turn: number): Promise<void> => {
    const params = { name: `bench__${toolAt(turn, offer)}`, arguments: ARGUMENTS };
    expectIn(await inRotation(clients, turn)("tools/call", params), "echo ");
  };
  const list = async (turn: number): Promise<void> =>
    expectIn(await inRotation(clients, turn)("tools/list", {}), `tool_${offer.toolCount - 1}"`);
  return { calls: () => ({ ...common, send: call }), lists: () => ({ ...common, send: list }) };
}

export async function toolscope(
  defer: Defer,
  offer: Offer,
  {
    name,
    databaseUrl,
    root,
    extra,
    members,
  }: { name: string; databaseUrl?: string | undefined; root?: string; members?: number } & Pick<
    BenchTenant,
    "extra"
  >,
): Promise<Gateway> {
  const tenant = { slug: "bench", providers: { bench: offer.upstream.url + pathOf(offer) }, extra };
  const config = { discovery: ROOM_FOR_THREADS, tenants: [tenantConfig(tenant)] };
  const program = await startToolscope(defer, config, databaseUrl, root, { under: offer.under });
  const common = { name, program, database: databaseUrl ? new DatabaseCpu(databaseUrl) : undefined };
  const scopes = await enrol(program, tenant, members);
  const scopeAt = (turn: number): Scope => inRotation(scopes, turn);
  return {
    calls: (era) => ({
      ...common,
      send: (turn) => callTool(scopeAt(turn)[era], `bench__${toolAt(turn, offer)}`, era),
    }),
    lists: () => ({ ...common, send: (turn) => listTools(scopeAt(turn).legacy, offer.toolCount) }),
  };
}
