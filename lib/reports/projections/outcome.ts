import { z } from "zod";
import { pace } from "../../core/base/pace";
import { runYielding } from "../../core/base/steps";
import type { Projection } from "../../core/schemas/projection";
import {
  inventory,
  inventoryFromView,
  type Inventory,
  type MemberView,
} from "../../formats/projection/inventory";
import { projectInSteps, type Pins } from "../../formats/projection/project";
import { ruleLists } from "../../formats/projection/rules";
import { memberOf, type Context } from "../../identity/tenancy/principal";
import type { View } from "../../tools/view/view";
import type { Views } from "../../tools/view/views";
import type { CacheKey } from "../../store/cache";
import type { SavedProjection } from "./saved";

/** The part of a view that projection and the export read. */
export async function memberViewOf(view: View): Promise<MemberView> {
  const parts = await view.parts();
  return {
    providers: parts.map(({ scoped }) => ({ slug: scoped.provider.slug })),
    tools: parts.flatMap((part) =>
      part.tools.map((tool) => ({
        name: tool.joinedName,
        provider: part.scoped.provider.slug,
        upstreamName: tool.upstreamName,
        permission: part.decisionOf(tool).permission,
        conditions: part.decisionOf(tool).conditions,
      })),
    ),
    hidden: parts.flatMap(({ scoped, hidden }) =>
      hidden.map((tool) => ({ ...tool, provider: scoped.provider.slug })),
    ),
  };
}

export type Outcome = Projection & { readonly pins: Pins };

const storedPins = z.record(z.string(), z.string());

async function inventoryOfView(view: View, id: string): Promise<Inventory> {
  return inventoryFromView(await memberViewOf(view), { id, maxToolName: view.state.setup.maxToolName });
}

/**
 * No outcome is stored: it is computed from the view as it stands, so it cannot fall behind. Undefined where
 * the projection has changed or gone since `saved` was read.
 */
export async function outcomeOf(
  { store, cache, tenant }: Context,
  views: Views,
  { id, version, live, member, thread, clientId }: SavedProjection,
): Promise<Outcome | undefined> {
  const scope = { tenant, member: memberOf(member), thread };
  const view = live ? await views.asItStands(scope, { capabilities: [] }) : undefined;

  const key: CacheKey = {
    kind: "projection",
    tenantId: tenant.id,
    id: `${id}:${version}:${view?.listingKey() ?? ""}`,
  };
  return cache.read(key, async () => {
    const row = await store.db.projection.findFirst({ where: { id, version } });
    if (!row) return { value: undefined, bytes: 0, topics: [] };

    await pace();
    const pins = storedPins.parse(JSON.parse(row.pins));
    const servers = view
      ? await inventoryOfView(view, clientId)
      : inventory.parse(JSON.parse(row.inventory ?? "null"));
    const rules = ruleLists.parse(JSON.parse(row.rules));
    const value: Outcome = { ...(await runYielding(projectInSteps(rules, servers, pins), true)), pins };
    return { value, bytes: 4 * JSON.stringify(value).length, topics: [] };
  });
}
