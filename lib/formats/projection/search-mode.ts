// In search mode a client calls toolscope__call, so its rules never see the name of the tool that runs.
import { matchesGlob } from "../../core/base/glob";
import { mapInSteps, type Steps } from "../../core/base/steps";
import { providerSlugIn } from "../../core/catalog/names";
import { isRecord, parseOrUndefined } from "../../core/json/raw";
import { BUILT_IN_SLUG } from "../../core/schemas/provider";
import { CALLING_TOOLS } from "../../core/search/names";
import type { Inventory, InventoryServer } from "./inventory";
import type { Placement, Reach } from "./reach";
import { ruleText, SEPARATOR, spelled } from "./rules";
import { toolsUnder } from "./servers";

/** `now` where the endpoint is known to be in search mode. */
export type Bypass = "now" | "in_search_mode";

export interface ClientCall {
  readonly name: string;
  readonly input: unknown;
}

const isOwn = (name: string): boolean => providerSlugIn(name) === BUILT_IN_SLUG;

/** The rules that hold back both calling tools, and so every tool behind them. */
function closedTo(id: string, reaches: readonly Reach[]): { ask: boolean; deny: boolean } {
  const isClosedBy = (permissions: readonly string[]): boolean => {
    const patterns = reaches
      .filter(({ rule }) => permissions.includes(rule.permission))
      .flatMap(({ placements }) => placements.filter(({ server }) => server.name === id))
      .map(({ pattern }) => pattern);
    return CALLING_TOOLS.every((name) => patterns.some((pattern) => matchesGlob(pattern, name)));
  };
  return { ask: isClosedBy(["ask", "deny"]), deny: isClosedBy(["deny"]) };
}

function* bypassedAt(endpoint: InventoryServer, reaches: readonly Reach[]): Steps<Reach[]> {
  const id = spelled(endpoint.id);
  const closed = closedTo(id, reaches);
  const denied = new Set(endpoint.tools?.filter((tool) => tool.denied).map(({ name }) => spelled(name)));
  const isUnknown = endpoint.search === "tools_unknown";
  const coversCallable = ({ rule }: Reach, { server, pattern }: Placement): boolean => {
    if (server.id !== id || (!server.provider && isOwn(pattern))) return false;
    if (isUnknown || !server.tools) return true;
    return toolsUnder(rule, server, pattern).some(
      ({ listedName }) => !denied.has(listedName) && !isOwn(listedName),
    );
  };

  const isBypassed = yield* mapInSteps(reaches, (reach) => {
    const { rule, label, placements } = reach;
    if (rule.permission === "allow" || closed[rule.permission]) return false;
    // No tool shows which servers are behind it, so a label that was found nowhere else may be.
    if (isUnknown && label?.outcome === "unresolved" && label.basis !== "pinned_absent") return true;
    return placements.some((placement) => coversCallable(reach, placement));
  });
  return reaches.filter((_, index) => isBypassed[index]);
}

/** The ask and deny rules for tools that `toolscope__call` could still reach. */
export function* bypassesOf(reaches: readonly Reach[], { servers }: Inventory): Steps<Map<Reach, Bypass>> {
  const bypasses = new Map<Reach, Bypass>();
  for (const endpoint of servers.filter(({ joined, search }) => joined ?? search)) {
    for (const reach of yield* bypassedAt(endpoint, reaches)) {
      if (bypasses.get(reach) !== "now") bypasses.set(reach, endpoint.search ? "now" : "in_search_mode");
    }
  }
  return bypasses;
}

/** The client's names for the called tool, and for each that it calls in turn. One Toolscope can be behind another. */
export function toolsCalledBy(call: ClientCall): string[] {
  let name = spelled(call.name);
  let { input } = call;
  const names = [name];
  for (;;) {
    const calling = CALLING_TOOLS.find((tool) => name.endsWith(SEPARATOR + tool));
    if (calling === undefined || !isRecord(input) || typeof input.name !== "string") return names;
    name = name.slice(0, -calling.length) + spelled(input.name);
    names.push(name);
    input = typeof input.arguments === "string" ? parseOrUndefined(input.arguments) : input.arguments;
  }
}

/** A host's config does not show what is behind an endpoint in search mode, but a call names one such tool. */
export function withCalledTool(inventory: Inventory, toolName: string): Inventory {
  const servers = inventory.servers.map((server) => {
    const { joined, search, tools } = server;
    const start = ruleText(spelled(server.id), "");
    if (search !== "tools_unknown" || !toolName.startsWith(start)) return server;
    const name = toolName.slice(start.length);
    if (isOwn(name) || tools?.some((tool) => spelled(tool.name) === name)) return server;

    const provider = joined && providerSlugIn(name);
    const providers = new Set([...(joined?.providers ?? []), ...(provider ? [provider] : [])]);
    return {
      ...server,
      tools: [...(tools ?? []), { name, provider }],
      joined: joined && { ...joined, providers: [...providers] },
    };
  });
  return { servers };
}
