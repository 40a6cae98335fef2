import { digestOf } from "../../core/catalog/catalog";
import type { Tool } from "../../core/catalog/toolset";
import type { Standing } from "../../core/policy/decide";
import type { CallFacts } from "../../core/policy/call-facts";
import type { StandingGrant } from "../../core/policy/grants";
import { callerKeyOf } from "../../core/policy/match";
import type { Member } from "../../identity/tenancy/principal";
import { addressOf, type Provider, type TenantSetup } from "../../providers/tenant-setup";
import { topics } from "../../store/changes";
import type { Approval, Switch } from "../../store/generated/client";
import type { Services } from "../../store/services";
import { callHashOf, type AskedCall } from "./admission";
import { hasValues } from "./narrowing";
import {
  loadPersonalRows,
  type GrantRow,
  type LiveApproval,
  type PersonalRows,
  type StandingRows,
} from "./standing-rows";
import { switchAmong } from "./switches";
import { toToolColumn } from "./tool-names";

export { loadStandingRows } from "./standing-rows";
export type { LiveApproval, StandingRows };

// A no to one call holds for its whole time, also where a grant or a rule has come to allow the tool.
export type Rejection = Pick<Approval, "id" | "joinedName" | "expiresAt">;

/** Those of exactly this call. Hashes the arguments only while a call to a tool of that name has one. */
export async function approvalsOf(
  approvals: readonly LiveApproval[],
  call: Pick<AskedCall, "scoped" | "tool" | "arguments">,
  now: number,
): Promise<LiveApproval[]> {
  const name = toToolColumn(call.tool.upstreamName);
  const live = approvals.filter(({ tool, expiresAt }) => tool === name && expiresAt.getTime() > now);
  if (live.length === 0) return live;
  const hash = await callHashOf(call);
  return live.filter(({ callHash }) => callHash === hash);
}

function standingGrantOf({ byAdmin, byGroup, marks, values }: GrantRow): StandingGrant {
  if (values.length === 0) return { byAdmin, byGroup, marks };
  const covers = (call: CallFacts): boolean | undefined =>
    call.arguments && hasValues(call.arguments, values);
  return { byAdmin, byGroup, marks, paths: values.map(({ path }) => path), covers };
}

/** One member's switches and standing grants. */
export class SwitchesAndGrants {
  readonly #keys = new Map<string, string>();
  readonly #switches = new Map<string, Switch>();
  readonly #grants = new Map<string, GrantRow[]>();

  constructor({ switches, grants }: StandingRows) {
    for (const row of [...switches, ...grants]) {
      this.#keys.set(row.providerId, digestOf(this.keyFor(row.providerId) + JSON.stringify(row)));
    }
    for (const row of switches) this.#switches.set(row.providerId + row.tool, row);
    for (const row of grants) {
      const key = row.providerId + row.tool;
      this.#grants.set(key, [...(this.#grants.get(key) ?? []), row]);
    }
  }

  /** Empty for all who have nothing of their own at this provider, so that they share its decisions. */
  keyFor(providerId: string): string {
    return this.#keys.get(providerId) ?? "";
  }

  switchOf(provider: Provider, upstreamName: string): Standing["switch"] {
    if (this.#switches.size === 0) return undefined;
    return switchAmong((column) => this.#switches.get(provider.id + column), toToolColumn(upstreamName));
  }

  of(provider: Provider, tool: Tool): Standing {
    const given = this.#grants.get(provider.id + toToolColumn(tool.upstreamName)) ?? [];
    const valid = given.filter(
      ({ address, definitionHash }) =>
        address === addressOf(provider) && definitionHash === tool.definition().hash,
    );
    return {
      switch: this.switchOf(provider, tool.upstreamName),
      grants: valid.map(standingGrantOf),
    };
  }
}

/** All that makes one member's decisions differ from another's. */
export interface Personal {
  readonly callerKey: string;
  readonly switchesAndGrants: SwitchesAndGrants;
  /** They are about single calls, and change no list. */
  readonly approvals: readonly LiveApproval[];
}

export function personalOf(
  setup: TenantSetup,
  member: Member,
  rows: StandingRows,
  approvals: readonly LiveApproval[] = [],
): Personal {
  const callerKey = digestOf(setup.policyKey + callerKeyOf(setup.policy.rules, member));
  return { callerKey, switchesAndGrants: new SwitchesAndGrants(rows), approvals };
}

function bytesOf({ switches, grants, approvals }: PersonalRows): number {
  return 500 * (1 + switches.length + grants.length + approvals.length);
}

/** An entry of their own, so that a new policy does not send every member to the store. */
export function readPersonalRows(
  { cache, store, clock }: Services,
  tenantId: string,
  memberId: string,
): PersonalRows | Promise<PersonalRows> {
  return cache.read({ kind: "personal-rows", tenantId, id: memberId }, async () => {
    const value = await loadPersonalRows(store, tenantId, { memberId, now: clock.now() });
    return { value, bytes: bytesOf(value), topics: [topics.member(memberId)] };
  });
}

export function readPersonal(
  services: Services,
  setup: TenantSetup,
  member: Member,
): Personal | Promise<Personal> {
  // Role and groups are in the key, so that a request that began before they changed cannot store the old audience.
  return services.cache.read(
    {
      kind: "personal",
      tenantId: setup.id,
      id: `${member.id}:${setup.policyKey}:${member.role}:${member.groups.join("\n")}`,
    },
    async () => {
      const rows = await readPersonalRows(services, setup.id, member.id);
      return {
        value: personalOf(setup, member, rows, rows.approvals),
        bytes: bytesOf(rows),
        topics: [topics.member(member.id)],
      };
    },
  );
}
