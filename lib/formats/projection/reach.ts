// Which live tools each committed rule is about. What is written, what is reported and the guard all read this.
import { matchesGlob } from "../../core/base/glob";
import { mapInSteps, type Steps } from "../../core/base/steps";
import type { LabelResult } from "../../core/schemas/projection";
import type { Inventory } from "./inventory";
import { folded, resolveLabel, type Resolution } from "./resolve";
import {
  isGlob,
  parseRules,
  remaindersOf,
  ruleText,
  spelled,
  spelledGlob,
  type Rule,
  type RuleLists,
} from "./rules";
import { liveServers, type LiveServer } from "./servers";

/** A server by label. The empty text pins a label to nothing. */
export type Pins = Readonly<Record<string, string>>;

/** What a rule says of one live server's tools. */
export interface Placement {
  readonly server: LiveServer;
  readonly pattern: string;
}

export interface Reach {
  readonly rule: Rule;
  /** Absent for a rule that the client skips, and for one that does not begin with `mcp__`. */
  readonly label: LabelResult | undefined;
  readonly placements: readonly Placement[];
  /** The servers that the rule does not reach, although any of them may be the one that it means. */
  readonly suspects: readonly LiveServer[];
}

export interface Reaches {
  readonly servers: readonly LiveServer[];
  /** The committed labels, and those that only a pin gives. */
  readonly labels: readonly LabelResult[];
  readonly rules: readonly Reach[];
  /** The labels that each server is known to have. */
  readonly recognised: ReadonlyMap<LiveServer, readonly string[]>;
}

/** A name that some servers go by: a label, or their own id or slug. */
interface Alias {
  readonly name: string;
  readonly servers: readonly LiveServer[];
}

export function spelledPins(pins: Pins): Map<string, string> {
  return new Map(Object.entries(pins).map(([label, id]) => [spelledGlob(label), spelled(id)]));
}

/** The client matches a glob against a tool's whole name, so a `*` can run on from the label into the tool. */
function placementsOfGlob({ glob }: Rule, aliases: readonly Alias[]): Placement[] {
  const placements = new Map<string, Placement>();
  for (const { name, servers } of aliases) {
    for (const pattern of remaindersOf(glob, ruleText(name, ""))) {
      for (const server of servers) placements.set(`${server.name} ${pattern}`, { server, pattern });
    }
  }
  return [...placements.values()];
}

function matchesLiveTool({ glob }: Rule, { id, tools, provider }: LiveServer): boolean {
  return !provider && (tools ?? []).some(({ listedName }) => matchesGlob(glob, ruleText(id, listedName)));
}

/** A glob label has no tools of its own to be recognised by. It goes where the names that it matches go. */
function followAliases(
  { result, reached }: Resolution,
  own: readonly Rule[],
  aliases: readonly Alias[],
  servers: readonly LiveServer[],
): Resolution {
  if (result.outcome === "direct") return { result, reached };
  if (result.label === "*" || own.some((rule) => servers.some((server) => matchesLiveTool(rule, server)))) {
    return { result: { ...result, outcome: "direct", basis: "id" }, reached };
  }
  const matching = aliases.filter(({ name }) => matchesGlob(result.label, name));
  const followed = [...new Set(matching.flatMap((alias) => alias.servers))];
  if (followed.length === 0) return { result, reached };
  const basis = result.basis === "pinned_absent" ? result.basis : "labels";
  const server = followed.length === 1 ? (followed[0]?.name ?? null) : null;
  return { result: { ...result, outcome: "aligned", basis, server }, reached: followed };
}

function recognisedBy(resolutions: readonly Resolution[]): Map<LiveServer, string[]> {
  const recognised = new Map<LiveServer, string[]>();
  for (const { result, reached } of resolutions.filter(({ result }) => result.outcome !== "ambiguous")) {
    for (const server of reached) recognised.set(server, [...(recognised.get(server) ?? []), result.label]);
  }
  return recognised;
}

function suspectsOf(
  { result: { label, outcome, basis }, reached }: Resolution,
  { servers, recognised }: Pick<Reaches, "servers" | "recognised">,
): LiveServer[] {
  const isSettled =
    outcome === "direct" || basis === "pinned_absent" || (outcome === "aligned" && !isGlob(label));
  if (isSettled) return [];
  return servers.filter((server) => {
    const labels = recognised.get(server);
    const mayHaveLabel = !labels || labels.some((other) => folded(other) === folded(label));
    return mayHaveLabel && !server.isJoinedEndpoint && !reached.includes(server);
  });
}

export function* reachOf(committed: RuleLists, inventory: Inventory, givenPins: Pins): Steps<Reaches> {
  const servers = liveServers(inventory);
  yield;
  const parsed = parseRules(committed, [...new Set(servers.map(({ id }) => id))]);
  const honoured = parsed.filter(({ skipped, unprefixed }) => !skipped && !unprefixed);
  const pins = spelledPins(givenPins);
  const committedLabels = new Set(honoured.map(({ label }) => label));
  const rulesOf = (label: string): Rule[] => honoured.filter((rule) => rule.label === label);
  const resolve = (label: string): Resolution =>
    resolveLabel(label, rulesOf(label), { servers, labels: committedLabels, pins });

  // A pin can give a server a label that only a glob matches, or say that its id is its label.
  const pinned = [...pins.keys()].filter((label) => {
    const isMatched = parsed.some((rule) => !rule.skipped && matchesGlob(rule.label, label));
    return !isGlob(label) && !committedLabels.has(label) && (isMatched || pins.get(label) === label);
  });
  const plain = yield* mapInSteps(
    [...committedLabels].filter((label) => !isGlob(label)),
    resolve,
  );
  plain.push(...(yield* mapInSteps(pinned, resolve)).filter(({ reached }) => reached.length > 0));
  const aliases: Alias[] = [
    ...plain.map(({ result, reached }) => ({ name: result.label, servers: reached })),
    ...servers.map((server) => ({ name: server.provider?.slug ?? server.id, servers: [server] })),
  ];
  const globs = yield* mapInSteps([...committedLabels].filter(isGlob), (label) =>
    followAliases(resolve(label), rulesOf(label), aliases, servers),
  );

  const recognised = recognisedBy(plain);
  const byLabel = new Map(
    [...plain, ...globs].map((resolution) => [
      resolution.result.label,
      { ...resolution, suspects: suspectsOf(resolution, { servers, recognised }) },
    ]),
  );
  const rules = yield* mapInSteps(parsed, (rule): Reach => {
    if (rule.skipped) return { rule, label: undefined, placements: [], suspects: [] };
    const {
      result,
      reached = [],
      suspects = [],
    } = (rule.unprefixed ? undefined : byLabel.get(rule.label)) ?? {};
    const placements = isGlob(rule.label)
      ? placementsOfGlob(rule, aliases)
      : reached.map((server) => ({ server, pattern: rule.pattern }));
    return { rule, label: result, placements, suspects };
  });
  const labels = [...committedLabels, ...pinned].flatMap((label) => byLabel.get(label)?.result ?? []);
  return { servers, labels, rules, recognised };
}
