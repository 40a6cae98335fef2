// The tools that members who stay would lose, by the decision that the gateway makes. It asks no provider.
import { isDeepStrictEqual } from "node:util";
import { pace } from "../../core/base/pace";
import { forEachYielding } from "../../core/base/steps";
import { textOfTool } from "../../core/catalog/pinned-text";
import type { Toolset } from "../../core/catalog/toolset";
import { decide } from "../../core/policy/decide";
import { waysOf, type Decision } from "../../core/policy/decision";
import { directionOf, signatureOf, summaryOf } from "../../core/policy/direction";
import { callerKeyOf, factsOf } from "../../core/policy/match";
import type { Loss } from "../../core/schemas/losses";
import { memberOf, type Member } from "../../identity/tenancy/principal";
import { readTenantSetup, type Provider, type TenantSetup } from "../../providers/tenant-setup";
import type { Services } from "../../store/services";
import type { SwitchesAndGrants } from "../../tools/approvals/standing";
import { loadMemberCatalogs } from "../../tools/view/member-catalogs";
import { readPin } from "../../tools/view/pin";
import { readToolset, type CatalogRef } from "../../tools/view/toolsets";
import type { Stock } from "./stock";
import { lossOf } from "./tally";

/** One member with one catalog, before the change or after it. */
export interface Side {
  readonly member: Member;
  readonly ref: CatalogRef;
  readonly standing: SwitchesAndGrants;
}

const KINDS = ["tools", "unaskedTools", "limitedTools"] as const;

/** Joined names. */
type Narrowed = Record<(typeof KINDS)[number], string[]>;

/** Of the tools that are not denied. */
export async function decisionsOf(
  services: Services,
  setup: TenantSetup,
  { member: caller, ref, standing }: Side,
  given?: Toolset,
): Promise<Map<string, Decision>> {
  const decisions = new Map<string, Decision>();
  if (caller.role === "auditor") return decisions;
  const { provider } = ref;
  const { tools } = given ?? (await readToolset(services, setup, ref));
  // What a new pin withholds is counted apart, with the provider's other text.
  const pin = await readPin(services, setup, setup.providers.get(provider.slug) ?? provider);
  await pace();
  await forEachYielding(tools, (listed) => {
    const tool = pin?.served(listed) ?? listed;
    if (pin && !pin.accepts(textOfTool(tool))) return;
    const decision = decide({
      caller,
      policy: setup.policy,
      tool: factsOf(provider.slug, tool),
      declared: tool.declared?.permission,
      standing: standing.of(provider, tool),
    });
    if (decision.permission !== "deny") decisions.set(tool.joinedName, decision);
  });
  return decisions;
}

function haveOtherConditions(from: Decision, to: Decision): boolean {
  const isLimited = (decision: Decision): boolean =>
    summaryOf(decision) === "depends" || waysOf(decision).some(({ quota }) => quota);
  return [from, to].some(isLimited) && signatureOf(from) !== signatureOf(to);
}

async function compare(services: Services, setup: TenantSetup, was: Side, is: Side): Promise<Narrowed> {
  const before = await decisionsOf(services, setup, was);
  const after = await decisionsOf(services, setup, is);
  const narrowed: Narrowed = { tools: [], unaskedTools: [], limitedTools: [] };
  for (const [name, from] of before) {
    const to = after.get(name);
    if (!to) narrowed.tools.push(name);
    else if (from.permission === "allow" && summaryOf(to) === "ask") narrowed.unaskedTools.push(name);
    else if (haveOtherConditions(from, to) && directionOf(from, to) !== "gains")
      narrowed.limitedTools.push(name);
  }
  return narrowed;
}

/** Members with equal keys are decided alike. */
export function keyOf({ policy }: TenantSetup, { member, ref, standing }: Side): string {
  const { provider, source, hash } = ref;
  const caller = [member.role, callerKeyOf(policy.rules, member), standing.keyFor(provider.id)];
  return JSON.stringify([provider.id, provider.digest, source, hash, ...caller]);
}

function alteredMembers(before: Stock, after: Stock): Map<string, Member> {
  const altered = new Map<string, Member>();
  for (const [id, is] of after.members) {
    const was = before.members.get(id);
    if (!was || was.disabled || is.disabled) continue;
    if (was.role !== is.role || !isDeepStrictEqual(was.groups, is.groups)) altered.set(id, memberOf(is));
  }
  return altered;
}

/** Call it after the rollback. `providers` are the changed ones as they would be, by id. */
export async function narrowingOf(
  services: Services,
  tenantId: string,
  { before, after }: { before: Stock; after: Stock },
  providers: ReadonlyMap<string, Provider>,
): Promise<Loss[]> {
  const members = alteredMembers(before, after);
  if (members.size === 0 && providers.size === 0) return [];
  const setup = await readTenantSetup(services, tenantId);

  const compared = new Map<string, Narrowed>();
  const concerned = {
    tools: new Set<string>(),
    unaskedTools: new Set<string>(),
    limitedTools: new Set<string>(),
  };
  for (const owner of await loadMemberCatalogs(services.store, setup)) {
    const { member, switchesAndGrants: standing } = owner;
    const altered = members.get(member.id);
    const relevant = [...setup.providers.values()].filter(({ id }) => altered ?? providers.has(id));
    for (const ref of relevant.flatMap((provider) => owner.catalogsOf(provider))) {
      const provider = providers.get(ref.provider.id) ?? ref.provider;
      const was = { member, ref, standing };
      const is = { member: altered ?? member, ref: { ...ref, provider }, standing };
      const key = keyOf(setup, was) + keyOf(setup, is);
      const narrowed = compared.get(key) ?? (await compare(services, setup, was, is));
      compared.set(key, narrowed);
      for (const kind of KINDS) if (narrowed[kind].length > 0) concerned[kind].add(member.handle);
    }
  }
  return KINDS.flatMap((kind) => {
    const tools = new Set([...compared.values()].flatMap((narrowed) => narrowed[kind]));
    return lossOf(kind, tools.size, concerned[kind]);
  });
}
