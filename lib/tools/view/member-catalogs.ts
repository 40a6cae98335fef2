import { groupBy } from "../../core/base/collections";
import { memberOf, type Member } from "../../identity/tenancy/principal";
import type { Provider, TenantSetup } from "../../providers/tenant-setup";
import type { Member as MemberRow } from "../../store/generated/client";
import type { Keys } from "../../store/keys";
import type { Db } from "../../store/store";
import { loadStandingRows, SwitchesAndGrants } from "../approvals/standing";
import { publishedRef, type CatalogRef } from "./toolsets";

/** A member, with what discovery has found for them in any thread. */
export interface MemberCatalogs {
  readonly member: Member;
  readonly switchesAndGrants: SwitchesAndGrants;
  catalogsOf(provider: Provider): CatalogRef[];
}

/** Every enabled member of a tenant, in a fixed number of queries. `known` are all its members, by handle. */
export async function loadMemberCatalogs(
  store: { db: Db; keys: Keys },
  { id: tenantId }: TenantSetup,
  known?: readonly MemberRow[],
): Promise<MemberCatalogs[]> {
  const { db } = store;
  const members =
    known?.filter(({ disabled }) => !disabled) ??
    (await db.member.findMany({ where: { tenantId, disabled: false }, orderBy: { handle: "asc" } }));
  const overlays = await db.overlay.groupBy({
    by: ["ownerId", "providerId", "catalogHash"],
    where: { tenantId },
  });
  const rows = await loadStandingRows(store, { tenantId });

  const catalogs = groupBy(overlays, ({ ownerId, providerId }) => ownerId + providerId);
  const switches = groupBy(rows.switches, ({ memberId }) => memberId);
  const grants = groupBy(rows.grants, ({ memberId }) => memberId);

  return members.map((row) => ({
    member: memberOf(row),
    switchesAndGrants: new SwitchesAndGrants({
      switches: switches.get(row.id) ?? [],
      grants: grants.get(row.id) ?? [],
    }),
    catalogsOf(provider) {
      const found = catalogs.get(row.id + provider.id) ?? catalogs.get(tenantId + provider.id);
      if (!found) return [publishedRef(provider)];
      return found.map(({ catalogHash }) => ({ provider, source: "overlay", hash: catalogHash }));
    },
  }));
}
