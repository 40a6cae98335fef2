import { groupBy } from "../../core/base/collections";
import { pace } from "../../core/base/pace";
import { forEachYielding } from "../../core/base/steps";
import { compareText } from "../../core/base/text";
import type { Tool } from "../../core/catalog/toolset";
import { needsForeignArgument, speaksOfCall } from "../../core/policy/call-facts";
import { decide, type Policy } from "../../core/policy/decide";
import type { Decision } from "../../core/policy/decision";
import { directionOf, signatureOf, termsOf, type Direction } from "../../core/policy/direction";
import { callerKeyOf, factsOf, matchesCaller, matchesTool, type ToolFacts } from "../../core/policy/match";
import { candidatesFor } from "../../core/policy/rule-index";
import type { Rule } from "../../core/schemas/policy";
import type { Context } from "../../identity/tenancy/principal";
import { readTenantSetup, type Provider } from "../../providers/tenant-setup";
import { loadMemberCatalogs, type MemberCatalogs } from "./member-catalogs";
import { Cautions, speaksOfHints, type Caution } from "./policy-cautions";
import { readToolset, type CatalogRef } from "./toolsets";
import { withTrust } from "./trust";

interface Change {
  readonly provider: string;
  readonly upstreamName: string;
  readonly from: Decision;
  readonly to: Decision;
}

interface ShownChange extends Change {
  readonly direction: Direction;
  readonly fromTerms: string | undefined;
  readonly toTerms: string | undefined;
  readonly memberCount: number;
  readonly members: string[];
}

export interface PolicyPreview {
  readonly changes: ShownChange[];
  readonly totalChanges: number;
  readonly rules: {
    matches: number;
    decides: number;
    flag: "matches_nothing" | "always_overridden" | null;
  }[];
  readonly cautions: Caution[];
}

/** Members whom neither policy can tell apart, so that the first speaks for all. */
type EquivalentMembers = [MemberCatalogs, ...MemberCatalogs[]];

const MAX_CHANGES = 1000;
const MAX_MEMBERS = 20;

/** Collects what two policies make of each tool. */
class Comparison {
  readonly #changes = new Map<string, Change & { groups: EquivalentMembers[] }>();
  readonly #cautions = new Cautions();
  readonly #uses: Map<Rule, { matches: Set<string>; decides: Set<string> }>;

  constructor(
    private readonly current: Policy,
    private readonly proposed: Policy,
  ) {
    this.#uses = new Map(proposed.rules.map((rule) => [rule, { matches: new Set(), decides: new Set() }]));
  }

  add(provider: Provider, tool: Tool, ifTrusted: Tool, groups: Iterable<EquivalentMembers>): void {
    const { current, proposed } = this;
    const facts = factsOf(provider.slug, tool);
    const trusted = ifTrusted === tool ? facts : factsOf(provider.slug, ifTrusted);
    const proposedRules = rulesAbout(proposed, facts);
    const relevant = [...rulesAbout(current, facts), ...proposedRules];
    if (trusted !== facts) relevant.push(...rulesAbout(proposed, trusted));

    // The few rules about one tool tell far fewer members apart than the whole policy does.
    const alike = groupBy(groups, ([{ member, switchesAndGrants }]) => {
      return callerKeyOf(relevant, member) + switchesAndGrants.keyFor(provider.id);
    });
    for (const members of alike.values()) {
      const first = members[0]?.[0];
      if (!first) continue;
      const { member: caller, switchesAndGrants } = first;
      const declared = tool.declared?.permission;
      const standing = switchesAndGrants.of(provider, tool);
      const question = { tool: facts, declared, caller, standing, policy: proposed };
      const [from, to] = [decide({ ...question, policy: current }), decide(question)];
      if (signatureOf(from) !== signatureOf(to))
        this.#noteChange({ provider: provider.slug, upstreamName: tool.upstreamName, from, to }, members);
      this.#cautions.add(question, to, trusted);
      const matching = proposedRules.filter((rule) => matchesCaller(rule, caller));
      this.#noteUses(matching, facts, tool.joinedName);
    }
  }

  async result(): Promise<PolicyPreview> {
    const inOrder = [...this.#changes].sort(([left], [right]) => compareText(left, right));
    const changes: PolicyPreview["changes"] = [];
    await forEachYielding(inOrder.slice(0, MAX_CHANGES), ([, { groups, ...change }]) => {
      const members = new Set(groups.flat().map(({ member }) => member.handle));
      changes.push({
        direction: directionOf(change.from, change.to),
        fromTerms: termsOf(change.from),
        toTerms: termsOf(change.to),
        memberCount: members.size,
        members: [...members].sort(compareText).slice(0, MAX_MEMBERS),
        ...change,
      });
    });
    const rules = [...this.#uses.values()].map(({ matches, decides }) => ({
      matches: matches.size,
      decides: decides.size,
      flag: flagFor(matches.size, decides.size),
    }));
    return { changes, totalChanges: inOrder.length, rules, cautions: this.#cautions.result() };
  }

  /** A rule with conditions on the call overrides the earlier ones only for some calls. */
  #noteUses(matching: readonly Rule[], facts: ToolFacts, name: string): void {
    const last = matching.findLastIndex(({ match }) => !speaksOfCall(match));
    matching.forEach((rule, index) => {
      if (needsForeignArgument(rule, facts)) return;
      const use = this.#uses.get(rule);
      use?.matches.add(name);
      if (index >= last) use?.decides.add(name);
    });
  }

  #noteChange(change: Change, groups: readonly EquivalentMembers[]): void {
    const key = [change.provider, change.upstreamName, signatureOf(change.from), signatureOf(change.to)].join(
      " ",
    );
    const noted = this.#changes.get(key) ?? { groups: [], ...change };
    this.#changes.set(key, noted);
    for (const group of groups) noted.groups.push(group);
  }
}

function flagFor(matches: number, decides: number): PolicyPreview["rules"][number]["flag"] {
  if (matches === 0) return "matches_nothing";
  return decides === 0 ? "always_overridden" : null;
}

/** In the policy's order. */
function rulesAbout({ rules }: Policy, facts: ToolFacts): Rule[] {
  const about: Rule[] = [];
  for (const index of candidatesFor(rules, facts)) {
    const rule = rules[index];
    if (rule && matchesTool(rule, facts)) about.push(rule);
  }
  return about.reverse();
}

function groupByCatalog(
  provider: Provider,
  callerKeys: Map<MemberCatalogs, string>,
): { ref: CatalogRef; groups: Map<string, EquivalentMembers> }[] {
  const catalogs = new Map<string, { ref: CatalogRef; groups: Map<string, EquivalentMembers> }>();
  for (const [owner, callerKey] of callerKeys) {
    const key = callerKey + owner.switchesAndGrants.keyFor(provider.id);
    for (const ref of owner.catalogsOf(provider)) {
      const catalogKey = `${ref.source}:${ref.hash ?? ""}`;
      const catalog = catalogs.get(catalogKey) ?? { ref, groups: new Map<string, EquivalentMembers>() };
      catalogs.set(catalogKey, catalog);
      const group = catalog.groups.get(key);
      if (group) group.push(owner);
      else catalog.groups.set(key, [owner]);
    }
  }
  return [...catalogs.values()];
}

/** Judges every tool that has been discovered or published, for everybody who has it. It asks no provider. */
export async function previewPolicy(
  context: Context,
  given: Pick<Policy, "rules"> & Partial<Policy>,
): Promise<PolicyPreview> {
  const setup = await readTenantSetup(context, context.tenant.id);
  const proposed = { rules: given.rules, strategies: given.strategies ?? setup.policy.strategies };
  const bothRules = [...setup.policy.rules, ...proposed.rules];
  const members = await loadMemberCatalogs(context.store, setup);
  const callerKeys = new Map(members.map((owner) => [owner, callerKeyOf(bothRules, owner.member)]));

  const comparison = new Comparison(setup.policy, proposed);
  for (const provider of setup.providers.values()) {
    const asksOfTrust = !provider.definition.trusted && speaksOfHints(proposed);
    for (const { ref, groups } of groupByCatalog(provider, callerKeys)) {
      const { tools } = await readToolset(context, setup, ref);
      const ifTrusted =
        asksOfTrust && (await readToolset(context, setup, { ...ref, provider: withTrust(provider, true) }));
      await pace();
      await forEachYielding(tools, (tool) => {
        const twin = ifTrusted ? ifTrusted.byUpstreamName.get(tool.upstreamName) : undefined;
        comparison.add(provider, tool, twin ?? tool, groups.values());
      });
    }
  }
  return comparison.result();
}
