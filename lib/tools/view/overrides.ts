// Reading, checking and editing a provider's overrides, one tool at a time.
import { invalid, managedByConfig, Problem } from "../../core/base/problem";
import { compareText } from "../../core/base/text";
import { definitionNamed, type Tool } from "../../core/catalog/toolset";
import { overrideOf, overrides, type Override } from "../../core/schemas/overrides";
import { requireOperator } from "../../identity/tenancy/operator-change";
import { change, type Context } from "../../identity/tenancy/principal";
import { findProviderRow, patched } from "../../providers/providers";
import { saveProviders } from "../../providers/save-providers";
import { definitionOf, providerOf, readTenantSetup, type Provider } from "../../providers/tenant-setup";
import type { OverrideBaseline } from "../../store/generated/client";
import { auditTargetOf, toToolColumn } from "../approvals/tool-names";
import { readKnownToolsets, type KnownToolsets } from "./known-toolsets";
import { noteBaselines, overrideHashOf } from "./override-baselines";

export interface Flag {
  readonly kind: "gone" | "changed" | "name_taken" | "unknown_argument";
  readonly message: string;
}

export interface ShapedTool {
  readonly upstreamName: string;
  readonly override: Override | null;
  readonly originalJson: string | null;
  readonly change: { readonly before: string; readonly after: string } | null;
  readonly flags: Flag[];
}

interface Survey extends KnownToolsets {
  readonly provider: Provider;
}

async function survey(context: Context, slug: string): Promise<Survey> {
  const { db, keys } = context.store;
  const provider = providerOf(keys, await findProviderRow(db, context.tenant.id, slug));
  const setup = await readTenantSetup(context, context.tenant.id);
  return { provider, ...(await readKnownToolsets(context, setup, provider)) };
}

/** The tool as members have it. The published catalog may be old, so it counts only until something is discovered. */
function versionsOf({ discovered, published }: Survey, upstreamName: string): Tool[] {
  const toolsets = discovered.length > 0 ? discovered : [published];
  return toolsets.flatMap(({ byUpstreamName }) => byUpstreamName.get(upstreamName) ?? []);
}

function flagsOf(known: Survey, versions: readonly Tool[], { name }: Override): Flag[] {
  if (versions.length === 0 && known.discovered.length > 0)
    return [{ kind: "gone", message: "The provider lists no such tool for any member." }];
  const flags: Flag[] = [];
  if (name !== undefined && versions.some(({ listedName }) => listedName !== name))
    flags.push({
      kind: "name_taken",
      message: `Another tool is named ${name}, so this one keeps its own name.`,
    });
  for (const argument of new Set(versions.flatMap(({ fixed }) => fixed?.unknown ?? []))) {
    const message = `The tool's schema has no argument ${argument}. It is sent, but may have no effect.`;
    flags.push({ kind: "unknown_argument", message });
  }
  return flags;
}

function describe(known: Survey, upstreamName: string, baseline: OverrideBaseline | undefined): ShapedTool {
  const override = overrideOf(known.provider.definition.overrides, upstreamName) ?? null;
  const versions = versionsOf(known, upstreamName);
  const [tool] = versions;
  const originalJson = tool ? definitionNamed(tool.original ?? tool, upstreamName, "modern") : null;
  const flags = override ? flagsOf(known, versions, override) : [];

  const isCurrent = baseline?.overrideHash === overrideHashOf(known.provider, upstreamName);
  // Keys can get different definitions, so it has changed only once nobody has the earlier one.
  const isStillListed = versions.some((version) => version.definition().json === baseline?.definition);
  if (!tool || !isCurrent || isStillListed)
    return { upstreamName, override, originalJson, flags, change: null };
  flags.unshift({ kind: "changed", message: "The tool has changed since its override was written." });
  const difference = { before: baseline.definition, after: tool.definition().json };
  return { upstreamName, override, originalJson, flags, change: difference };
}

/** Every override, or one tool whether it has one or not. */
export async function listOverrides(context: Context, slug: string, only?: string): Promise<ShapedTool[]> {
  const known = await survey(context, slug);
  const names = only === undefined ? Object.keys(known.provider.definition.overrides) : [only];
  const rows = await context.store.db.overrideBaseline.findMany({
    where: { providerId: known.provider.id, tool: { in: names.map(toToolColumn) } },
  });
  const baselines = new Map(rows.map((row) => [row.tool, row]));
  return names.sort(compareText).map((name) => describe(known, name, baselines.get(toToolColumn(name))));
}

/** Takes the tool as it is now for the one that its override was written for. The config file's overrides too. */
export async function confirmOverride(context: Context, slug: string, upstreamName: string): Promise<void> {
  const known = await survey(context, slug);
  const { provider } = known;
  if (!overrideOf(provider.definition.overrides, upstreamName))
    throw new Problem("not_found", "This tool has no override.");
  await change(context, async (write) => {
    const where = { providerId: provider.id, tool: toToolColumn(upstreamName) };
    await write.db.overrideBaseline.deleteMany({ where });
    await noteBaselines(write.db, provider, versionsOf(known, upstreamName).slice(0, 1));
    await write.audit("override.confirm", auditTargetOf(slug, upstreamName));
  });
}

function isOffered({ discovered, published }: Survey, name: string): boolean {
  return [...discovered, published].some(
    ({ byUpstreamName, hidden }) =>
      byUpstreamName.has(name) || hidden.some(({ upstreamName }) => upstreamName === name),
  );
}

/** Null removes the override. The provider's other overrides stay as they are, whoever else is editing them. */
export async function setOverride(
  context: Context,
  slug: string,
  upstreamName: string,
  override: Override | null,
): Promise<void> {
  const { name = upstreamName } = override ?? {};
  if (name !== upstreamName && isOffered(await survey(context, slug), name))
    throw invalid("override.name", "is another tool's name");

  const { keys } = context.store;
  const tenantId = context.tenant.id;
  await change(context, async (write) => {
    const before = await findProviderRow(write.db, tenantId, slug);
    if (before.managed) throw managedByConfig(`The provider ${slug}`);
    const current = definitionOf(before);
    if (current.command !== null) await requireOperator(write.db, context, "change a stdio provider");

    const others = Object.entries(current.overrides).filter(([other]) => other !== upstreamName);
    const wanted = overrides.safeParse(
      Object.fromEntries(override ? [...others, [upstreamName, override]] : others),
    );
    if (!wanted.success) {
      const [issue] = wanted.error.issues;
      throw invalid(
        issue?.path[1] === "name" ? "override.name" : "overrides",
        issue?.message ?? "is not valid",
      );
    }
    const edited = patched(keys, before, { overrides: wanted.data });
    await saveProviders(write, { keys, tenantId }, [{ before, wanted: edited }]);
    await write.audit(override ? "override.set" : "override.remove", auditTargetOf(slug, upstreamName));
    if (!override)
      await write.db.overrideBaseline.deleteMany({
        where: { providerId: before.id, tool: toToolColumn(upstreamName) },
      });
  });
  // Reading the toolsets notes the baseline, before the tool can change unseen.
  if (override) await survey(context, slug);
}
