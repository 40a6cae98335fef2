// Who gains and loses which tools between two moments of one transaction. It asks no provider.
import { PERMISSIONS, type Permission } from "../../core/base/fields";
import { pace } from "../../core/base/pace";
import { compareText } from "../../core/base/text";
import { buildToolset, type Toolset } from "../../core/catalog/toolset";
import type { Decision } from "../../core/policy/decision";
import { signatureOf, termsOf } from "../../core/policy/direction";
import { loadTenantSetup, type Provider, type TenantSetup } from "../../providers/tenant-setup";
import type { Keys } from "../../store/keys";
import type { Services } from "../../store/services";
import type { Db } from "../../store/store";
import { loadCatalog } from "../../tools/discovery/catalogs";
import { loadMemberCatalogs, type MemberCatalogs } from "../../tools/view/member-catalogs";
import { toolsetKey, type CatalogRef } from "../../tools/view/toolsets";
import { decisionsOf, keyOf, type Side } from "./narrowing";
import type { TenantRows } from "./stock";

/** All that decides a tenant's tools at one moment. */
export interface Access {
  readonly setup: TenantSetup;
  /** The enabled ones, by handle. */
  readonly members: ReadonlyMap<string, MemberCatalogs>;
}

/** A tool that somebody does not have counts as denied. */
interface ToolChange {
  readonly name: string;
  readonly from: Permission;
  readonly to: Permission;
  readonly fromTerms: string | undefined;
  readonly toTerms: string | undefined;
}

export interface AccessChanges {
  /** Members for whom the same tools change in the same way. */
  readonly groups: { members: string[]; tools: ToolChange[] }[];
  /** Providers of which no tool is known yet. */
  readonly undiscovered: string[];
  /** For each other provider, how many members have no stored list, so that nothing is known of their tools. */
  readonly unlisted: { provider: string; members: number }[];
}

export async function readAccess(db: Db, keys: Keys, tenantId: string, rows: TenantRows): Promise<Access> {
  const { value: setup } = await loadTenantSetup({ db, keys }, tenantId);
  const members = await loadMemberCatalogs({ db, keys }, setup, rows.members);
  return { setup, members: new Map(members.map((owner) => [owner.member.handle, owner])) };
}

interface Permitted {
  /** The loosest that a call can get. */
  readonly permission: Permission;
  readonly signature: string;
  readonly terms?: string | undefined;
}

type Permissions = ReadonlyMap<string, Permitted>;

const DENIED: Permitted = { permission: "deny", signature: "deny" };

function permittedBy(decision: Decision): Permitted {
  return { permission: decision.permission, signature: signatureOf(decision), terms: termsOf(decision) };
}

/** One of the two moments. Members who are decided alike share one answer. */
class Moment {
  readonly #toolsets = new Map<string, Toolset>();
  readonly #decided = new Map<string, Permissions>();

  constructor(
    private readonly services: Services,
    private readonly access: Access | undefined,
    private readonly earlier?: Access,
  ) {}

  /** Members with equal keys have equal permissions. */
  async of(handle: string): Promise<{ key: string; parts: Permissions[] }> {
    const owner = this.access?.members.get(handle);
    if (!this.access || !owner) return { key: "", parts: [] };
    const { setup } = this.access;
    const keys: string[] = [];
    const parts: Permissions[] = [];
    for (const ref of [...setup.providers.values()].flatMap((provider) =>
      this.#catalogsOf(owner, provider),
    )) {
      const side = { member: owner.member, ref, standing: owner.switchesAndGrants };
      const key = keyOf(setup, side);
      const part = this.#decided.get(key) ?? (await this.#decide(setup, side));
      this.#decided.set(key, part);
      keys.push(key);
      parts.push(part);
    }
    return { key: keys.join(), parts };
  }

  /** Call it after `of`. */
  knowsToolsOf({ id }: Provider): boolean {
    return [...this.#toolsets].some(([key, { tools }]) => key.startsWith(id) && tools.length > 0);
  }

  async countUnlistedAt(provider: Provider): Promise<number> {
    if (!this.access) return 0;
    let count = 0;
    for (const owner of this.access.members.values()) {
      const published = this.#catalogsOf(owner, provider).find(({ source }) => source !== "overlay");
      if (published && (await this.#toolset(this.access.setup, published)).tools.length === 0) count += 1;
    }
    return count;
  }

  async #decide(setup: TenantSetup, side: Side): Promise<Permissions> {
    const decisions = await decisionsOf(this.services, setup, side, await this.#toolset(setup, side.ref));
    return new Map([...decisions].map(([name, one]) => [name, permittedBy(one)]));
  }

  /** An edit drops a provider's stored lists, but at the same origin it will most likely list the same again. */
  #catalogsOf(owner: MemberCatalogs, provider: Provider): CatalogRef[] {
    const hasStayed = this.earlier?.setup.providers.get(provider.slug)?.origin === provider.origin;
    const before = hasStayed ? this.earlier.members.get(owner.member.handle) : undefined;
    return (before ?? owner).catalogsOf(provider);
  }

  /** Not `readToolset`, which would note the baselines of overrides that may never be saved. */
  async #toolset(setup: TenantSetup, ref: CatalogRef): Promise<Toolset> {
    const key = toolsetKey(setup, ref);
    const { store, settings } = this.services;
    const toolset =
      this.#toolsets.get(key) ??
      (await buildToolset({
        slug: ref.provider.slug,
        definition: ref.provider.definition,
        catalog: await loadCatalog(store.db, setup.id, ref.hash),
        source: ref.source,
        maxToolName: setup.maxToolName,
        limits: settings.discovery,
      }));
    this.#toolsets.set(key, toolset);
    return toolset;
  }
}

/** Where a member's threads differ, the most that any of them permits. */
function joined(parts: readonly Permissions[]): Permissions {
  const all = new Map<string, Permitted>();
  for (const [name, permitted] of parts.flatMap((part) => [...part])) {
    const known = all.get(name) ?? DENIED;
    if (PERMISSIONS.indexOf(permitted.permission) < PERMISSIONS.indexOf(known.permission))
      all.set(name, permitted);
  }
  return all;
}

function toolsBetween(was: Permissions, is: Permissions): ToolChange[] {
  const names = [...new Set([...was.keys(), ...is.keys()])].sort(compareText);
  return names.flatMap((name) => {
    const [from, to] = [was.get(name) ?? DENIED, is.get(name) ?? DENIED];
    if (from.signature === to.signature) return [];
    return { name, from: from.permission, to: to.permission, fromTerms: from.terms, toTerms: to.terms };
  });
}

/** What the comparison could not judge. */
async function unknownAt(moment: Moment, { providers }: TenantSetup): Promise<Omit<AccessChanges, "groups">> {
  const undiscovered: string[] = [];
  const unlisted: AccessChanges["unlisted"] = [];
  for (const provider of providers.values()) {
    const members = await moment.countUnlistedAt(provider);
    if (!moment.knowsToolsOf(provider)) undiscovered.push(provider.slug);
    else if (members > 0) unlisted.push({ provider: provider.slug, members });
  }
  return { undiscovered, unlisted };
}

/** Call it after the transaction. `before` is absent for a new tenant. */
export async function accessChangesBetween(
  services: Services,
  before: Access | undefined,
  after: Access,
): Promise<AccessChanges> {
  const [earlier, later] = [new Moment(services, before), new Moment(services, after, before)];
  const byInputs = new Map<string, AccessChanges["groups"][number]>();
  const byOutcome = new Map<string, AccessChanges["groups"][number]>();
  const handles = new Set([...(before?.members.keys() ?? []), ...after.members.keys()]);
  for (const handle of [...handles].sort(compareText)) {
    await pace();
    const [was, is] = [await earlier.of(handle), await later.of(handle)];
    const inputs = `${was.key}\n${is.key}`;
    let group = byInputs.get(inputs);
    if (!group) {
      const tools = toolsBetween(joined(was.parts), joined(is.parts));
      const outcome = JSON.stringify(tools);
      group = byOutcome.get(outcome) ?? { members: [], tools };
      byOutcome.set(outcome, group);
      byInputs.set(inputs, group);
    }
    group.members.push(handle);
  }
  const groups = [...byOutcome.values()].filter(({ tools }) => tools.length > 0);
  return { groups, ...(await unknownAt(later, after.setup)) };
}
