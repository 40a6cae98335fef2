import { matchesGlob } from "../../core/base/glob";
import { mapInSteps, runAtOnce, type Steps } from "../../core/base/steps";
import type { Finding, LabelResult, Projection, RuleResult } from "../../core/schemas/projection";
import {
  DEFAULT_CLIENT_ID,
  hiddenTools,
  maxToolNameIn,
  type Attachment,
  type Inventory,
  type MemberView,
} from "./inventory";
import { reachOf, spelledPins, type Pins, type Placement, type Reach } from "./reach";
import { rewrite } from "./rewrite";
import { isGlob, listsOf, ruleText, spelled, type Rule, type RuleLists } from "./rules";
import { bypassesOf, type Bypass } from "./search-mode";
import { toolsMatching, toolsUnder, type LiveServer } from "./servers";

const MESSAGES: Record<Finding["kind"], string> = {
  bypassed:
    "In search mode the client sees only toolscope__call, so this rule holds only through `toolscope grants guard`. Move it to Toolscope's policy, or pin its label to nothing if that server is not in use.",
  inert: "It matches none of its server's tools. The tool may be misspelt, or may have been renamed.",
  skipped:
    "The client skips an MCP rule with parentheses or no label, and an allow with a glob in its label.",
  ambiguous: "Its label is ambiguous, so it went onto the likeliest servers only. Pin the label.",
  unresolved: "No live server was recognised as its label. Pin the label to a server, or to nothing.",
};

const MAY_MISS_SERVER =
  "A server that no label was recognised as has such a tool, and is not covered. Pin a label to it, or this one to nothing.";

function findingFor({ rule, permission, label, outcome }: RuleResult, bypass: Bypass | undefined): Finding[] {
  const kind = bypass === "now" ? "bypassed" : outcome;
  if (kind === "direct" || kind === "projected" || kind === "absent") return [];
  // An allow that reaches no server only brings a prompt.
  if (permission === "allow" && (kind === "ambiguous" || kind === "unresolved")) return [];
  const message = kind === "ambiguous" && isGlob(label) ? MAY_MISS_SERVER : MESSAGES[kind];
  return [{ rule, permission, label, kind, unenforcedDeny: permission === "deny", message }];
}

function deniesFirst(findings: Finding[]): Finding[] {
  return findings.sort((left, right) => Number(right.unenforcedDeny) - Number(left.unenforcedDeny));
}

export type { Pins };

const EVERY_TOOL = "mcp__*";

type Fate = Pick<RuleResult, "outcome" | "projected">;

/** A server whose tools are unknown may well have one that the rule names. */
function hasEffect(rule: Rule, { server, pattern }: Placement): boolean {
  return server.tools ? toolsUnder(rule, server, pattern).length > 0 : pattern === rule.pattern;
}

function withoutServer({ basis }: LabelResult): Fate["outcome"] {
  return basis === "pinned_absent" ? "absent" : "unresolved";
}

/** For an ask or a deny with a glob in its label, which can reach many servers in many ways. */
function fateOfGlob({ rule, label, placements, suspects }: Reach, servers: readonly LiveServer[]): Fate {
  const rewritten = new Set(placements.flatMap((placement) => rewrite(rule, placement, servers)));
  // Where the committed rule matches all that a written one would, the client needs no second.
  const projected = [...rewritten].filter((text) => !matchesGlob(rule.glob, text));

  if (label?.outcome === "unresolved") return { outcome: withoutServer(label), projected };
  if (suspects.some((server) => hasEffect(rule, { server, pattern: rule.pattern })))
    return { outcome: "ambiguous", projected };
  const isInert = rule.glob !== EVERY_TOOL && !placements.some((placement) => hasEffect(rule, placement));
  if (isInert) return { outcome: "inert", projected };
  return { outcome: projected.length > 0 ? "projected" : "direct", projected };
}

/** The rules for the tools that a rule covers under a name that the client no longer sees. */
function underNewNames({ rule, placements }: Reach): string[] {
  return placements.flatMap(({ server, pattern }) => {
    const matched = new Set(toolsMatching(server, pattern));
    const renamed = toolsUnder(rule, server, pattern).filter((tool) => !matched.has(tool));
    return renamed.map(({ listedName }) => ruleText(server.id, listedName));
  });
}

function fateOf(reach: Reach, servers: readonly LiveServer[]): Fate {
  const { rule, label, placements } = reach;
  if (isGlob(rule.label) && !rule.skipped) return fateOfGlob(reach, servers);
  if (!label) return { outcome: "skipped", projected: [] };

  const isAllow = rule.permission === "allow";
  const rewritten = (): string[] => placements.flatMap((placement) => rewrite(rule, placement, servers));
  const isInert = !placements.some((placement) => hasEffect(rule, placement));
  switch (label.outcome) {
    case "direct": {
      if (isInert) return { outcome: "inert", projected: [] };
      const projected = underNewNames(reach);
      return { outcome: projected.length > 0 ? "projected" : "direct", projected };
    }
    case "aligned":
      return { outcome: isInert ? "inert" : "projected", projected: isInert && isAllow ? [] : rewritten() };
    case "ambiguous":
      return { outcome: "ambiguous", projected: isAllow ? [] : rewritten() };
    case "unresolved":
      return { outcome: withoutServer(label), projected: [] };
  }
}

function resultsOf(reach: Reach, servers: readonly LiveServer[]): RuleResult[] {
  const { text, permission, label, unprefixed } = reach.rule;
  const { outcome, projected } = fateOf(reach, servers);
  if (!unprefixed) return [{ rule: text, permission, label, outcome, projected }];
  // It may be meant for the client's own tools, so it is reported only where it had to be written again.
  return projected.length > 0 ? [{ rule: text, permission, label, outcome: "projected", projected }] : [];
}

function pinWarnings(pins: ReadonlyMap<string, string>, labels: readonly LabelResult[]): string[] {
  return [...pins].flatMap(([label, server]) => {
    const basis = labels.find((result) => result.label === label)?.basis;
    if (basis === "pin" || basis === "pinned_absent" || (basis === "id" && server === label)) return [];
    const ignored = `The pin of ${label} has no effect`;
    if (basis === undefined) return `${ignored}: no committed rule has that label.`;
    if (basis === "id") return `${ignored}: a live server has that id.`;
    return `${ignored}: ${label.includes("*") ? "the label is a glob" : `${server} is not a live server`}.`;
  });
}

/** Rewrites committed rules for the ids now in use. */
export function project(committed: RuleLists, inventory: Inventory, givenPins: Pins = {}): Projection {
  return runAtOnce(projectInSteps(committed, inventory, givenPins));
}

export function* projectInSteps(
  committed: RuleLists,
  inventory: Inventory,
  givenPins: Pins,
): Steps<Projection> {
  const { servers, labels, rules: reaches } = yield* reachOf(committed, inventory, givenPins);
  const bypasses = yield* bypassesOf(reaches, inventory);
  const byRule = yield* mapInSteps(reaches, (reach) =>
    resultsOf(reach, servers).map((result) => ({ result, bypass: bypasses.get(reach) })),
  );
  const judged = byRule.flat();
  const rules = judged.map(({ result }) => result);
  const inert = rules.filter(({ outcome }) => outcome === "inert" || outcome === "skipped");
  return {
    labels: [...labels],
    rules,
    inert: [...new Set(inert.map(({ rule }) => rule))],
    findings: deniesFirst(judged.flatMap(({ result, bypass }) => findingFor(result, bypass))),
    bypassable: judged.filter(({ bypass }) => bypass === "in_search_mode").map(({ result }) => result.rule),
    projected: listsOf((permission) => {
      const own = rules.filter((rule) => rule.permission === permission);
      return [...new Set(own.flatMap(({ projected }) => projected))];
    }),
    servers: [...new Set(servers.map(({ name }) => name))],
    warnings: pinWarnings(spelledPins(givenPins), labels),
  };
}

/** A member's effective permissions as Claude Code rules. None is a glob, so a new tool gains no allow. */
export function exportRules(view: MemberView, attachment: Attachment = {}): RuleLists {
  const { id = DEFAULT_CLIENT_ID, maxToolName = maxToolNameIn(view.tools) } = attachment;
  const denied = hiddenTools(view, ["denied"], maxToolName).map(({ name }) => ({ name, permission: "deny" }));
  // A client's rules cannot see a call, so a tool that depends on one asks.
  const listed = view.tools.map(({ name, permission, conditions = [] }) => ({
    name,
    permission: conditions.length > 0 ? "ask" : permission,
  }));
  return listsOf((permission) =>
    [...listed, ...denied]
      .filter((tool) => tool.permission === permission)
      .map(({ name }) => ruleText(spelled(id), name)),
  );
}
