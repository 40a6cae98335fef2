import { matchesGlob } from "../../core/base/glob";
import { runAtOnce } from "../../core/base/steps";
import { providerSlugIn } from "../../core/catalog/names";
import type { Inventory } from "./inventory";
import { reachOf, type Pins, type Reach } from "./reach";
import { isGlob, PREFIX, ruleText, SEPARATOR, spelled, type RuleLists } from "./rules";
import { toolsCalledBy, withCalledTool, type ClientCall } from "./search-mode";
import { mayMatch, toolListedAs, type LiveServer, type LiveTool } from "./servers";

/** There is no allow: where nothing stands against a call, the client's own rules decide. */
export interface Verdict {
  readonly permission: "deny" | "ask";
  readonly reason: string;
}

/** The called tool as one server has it. On a joined endpoint, the endpoint and the provider both do. */
interface Target {
  readonly server: LiveServer;
  readonly tool: LiveTool;
}

/** A server that the inventory lacks is taken in without tools, so that its id and the pins still count. */
function withServerOf(inventory: Inventory, toolName: string): Inventory {
  if (inventory.servers.some(({ id }) => toolName.startsWith(ruleText(spelled(id), "")))) return inventory;
  const [id = ""] = toolName.slice(PREFIX.length).split(SEPARATOR);
  return { servers: [...inventory.servers, { id, tools: null }] };
}

function targetsOf(servers: readonly LiveServer[], toolName: string): Target[] {
  const fitting = servers.flatMap((server) => {
    const start = ruleText(server.id, "");
    const listedName = toolName.slice(start.length);
    const { provider, tools } = server;
    if (!toolName.startsWith(start) || (provider && provider.slug !== providerSlugIn(listedName))) return [];
    const listed = tools?.filter((tool) => tool.listedName === listedName) ?? [];
    if (listed.length > 0) return listed.map((tool) => ({ server, tool, isListed: true }));
    const tool = provider ? toolListedAs(listedName, provider, []) : { name: listedName, listedName };
    return [{ server, tool, isListed: false }];
  });
  // One id can begin with another, and then the server that lists the tool is the one.
  const listing = new Set(fitting.filter(({ isListed }) => isListed).map(({ server }) => server.id));
  return fitting.filter(({ server }) => listing.size === 0 || listing.has(server.id));
}

function covers({ placements }: Reach, { server, tool }: Target): boolean {
  return placements.some(
    (placement) => placement.server === server && mayMatch(server, placement.pattern, tool),
  );
}

/** An unknown server may be a joined endpoint, so whatever follows a separator may be the tool's own name. */
function mayBeAbout({ rule, label }: Reach, toolName: string): boolean {
  if (!label || label.basis === "pinned_absent") return false;
  const parts = toolName.split(SEPARATOR);
  const endings = parts.slice(2).map((_, index) => parts.slice(2 + index).join(SEPARATOR));
  return endings.some((ending) => matchesGlob(rule.pattern, ending));
}

/** What the committed denies and asks say of a call to this MCP tool, whatever id its server has now. */
export function verdictOn(
  toolName: string,
  committed: RuleLists,
  inventory: Inventory,
  pins: Pins = {},
): Verdict | undefined {
  const known = withCalledTool(inventory, toolName);
  const completed = withServerOf(known, toolName);
  const { servers, rules, recognised } = runAtOnce(reachOf(committed, completed, pins));
  const targets = targetsOf(servers, toolName);
  const restrictions = (["deny", "ask"] as const).flatMap((permission) =>
    rules.filter(({ rule }) => rule.permission === permission).map((reach) => ({ ...reach, permission })),
  );

  const certain = restrictions.find((reach) => targets.some((target) => covers(reach, target)));
  if (certain) {
    const { permission, rule } = certain;
    return { permission, reason: `The committed ${permission} rule ${rule.text} covers this tool.` };
  }

  // After a rotation that the inventory has yet to show, any label may be this server's.
  const isUnknown =
    (completed !== known && !targets.some(({ server }) => recognised.has(server))) ||
    targets.every(({ server, tool }) => server.isJoinedEndpoint && !server.tools?.includes(tool));
  const doubtful = restrictions.find((reach) =>
    isUnknown
      ? mayBeAbout(reach, toolName)
      : targets.some(
          ({ server, tool }) => reach.suspects.includes(server) && mayMatch(server, reach.rule.pattern, tool),
        ),
  );
  if (!doubtful) return undefined;
  const { permission, rule } = doubtful;
  const cause = isUnknown ? "is not in the inventory" : "was not recognised";
  const label = isGlob(rule.label) ? "its label" : rule.label;
  return {
    permission: "ask",
    reason: `The committed ${permission} rule ${rule.text} may cover this tool, whose server ${cause}. Say with --pin which server is ${label}.`,
  };
}

/** The strictest verdict on the called tool and on the one that it names, if it is `toolscope__call`. */
export function verdictOnCall(
  call: ClientCall,
  committed: RuleLists,
  inventory: Inventory,
  pins: Pins = {},
): Verdict | undefined {
  const verdicts = toolsCalledBy(call).flatMap((name) => verdictOn(name, committed, inventory, pins) ?? []);
  return verdicts.find(({ permission }) => permission === "deny") ?? verdicts[0];
}
