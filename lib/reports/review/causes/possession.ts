// A cause takes a tool away only if nothing else kept it from the member until then.
import type { CauseKind } from "../../../core/schemas/review";
import { textOfTool } from "../../../core/catalog/pinned-text";
import type { Tool } from "../../../core/catalog/toolset";
import type { Provider } from "../../../providers/tenant-setup";
import { fromToolColumn } from "../../../tools/approvals/tool-names";
import type { ScopedProvider } from "../../../tools/discovery/scope";
import { readPin } from "../../../tools/view/pin";
import { catalogRefOf, publishedRef, readToolset, type IndexedToolset } from "../../../tools/view/toolsets";
import { formOf, guessedForm } from "../forms";
import { catalogsOf } from "../known-tools";
import { bySwitch, wasDeniedBefore } from "./denial";
import type { Evidence } from "./evidence";

/** These were found by undoing changes until the tool was no longer denied. */
const OF_THE_POLICY: readonly CauseKind[] = ["policy", "group", "declared"];

/** The member's own lists as far as they are still stored, newest first, and then the provider's other ones. */
function toolsetsOf(evidence: Evidence, { provider, key }: ScopedProvider): Promise<IndexedToolset[]> {
  return evidence.once(`toolsets ${provider.id}`, async () => {
    const { context, db, view } = evidence;
    const listed = evidence.historyOf(key).rows.map(({ toolsHash }) => toolsHash);
    const stored = await db.catalog.findMany({
      where: { tenantId: key.tenantId, OR: listed.map((part) => ({ hash: { startsWith: part } })) },
      select: { hash: true },
    });
    const own = listed.flatMap((part) => stored.find(({ hash }) => hash.startsWith(part))?.hash ?? []);
    const others = (await catalogsOf(context, [provider]))(provider);
    const toolsets: IndexedToolset[] = [];
    for (const hash of new Set([...own, ...others]))
      toolsets.push(await readToolset(context, view.state.setup, { provider, source: "overlay", hash }));
    return [...toolsets, await readToolset(context, view.state.setup, publishedRef(provider))];
  });
}

/** Mostly it is the list of today, for which the store need not be asked. */
async function lastToolsetWith(
  evidence: Evidence,
  scoped: ScopedProvider,
  name: string,
): Promise<IndexedToolset | undefined> {
  const has = ({ byUpstreamName, hidden }: IndexedToolset): boolean =>
    byUpstreamName.has(name) || hidden.some(({ upstreamName }) => upstreamName === name);
  const { context, view } = evidence;
  const current = scoped.overlay && (await readToolset(context, view.state.setup, catalogRefOf(scoped)));
  return current && has(current) ? current : (await toolsetsOf(evidence, scoped)).find(has);
}

/** A definition that was accepted once stays accepted, so one that is not was never served since the pinning. */
async function wasHeldByPin(
  evidence: Evidence,
  provider: Provider,
  name: string,
  tool: Tool | undefined,
  at: Date,
): Promise<boolean> {
  const pin = await readPin(evidence.context, evidence.view.state.setup, provider);
  if (!pin || (tool && pin.accepts(textOfTool(tool)))) return false;
  const pinning = await evidence.editOf(provider.slug, "pinned");
  if (pinning && pinning.at >= at) return false;
  const accepted = await evidence.once(`accepted ${provider.id}`, () =>
    evidence.db.acceptedDefinition.findMany({
      where: { providerId: provider.id, kind: "tool" },
      select: { tool: true },
    }),
  );
  return !accepted.some((row) => fromToolColumn(row.tool) === name);
}

/** For a tool that the provider listed for the member at the time. */
export async function couldUseUntil(
  evidence: Evidence,
  scoped: ScopedProvider,
  name: string,
  { kind, at }: { kind: CauseKind; at: Date },
): Promise<boolean> {
  const { provider } = scoped;
  const toolset = await lastToolsetWith(evidence, scoped, name);
  const tool = toolset?.byUpstreamName.get(name);
  const isUnservable = toolset?.hidden.some((one) => one.upstreamName === name && one.reason !== "no_schema");
  if (!tool && isUnservable && kind !== "limits") return false;

  const form = tool ? formOf(provider, tool) : guessedForm(provider, name);
  if (!OF_THE_POLICY.includes(kind) && (await wasDeniedBefore(evidence, form, at))) return false;
  if (kind !== "switch" && evidence.view.personal.switchesAndGrants.switchOf(provider, name) === "deny") {
    const switched = await bySwitch(evidence, provider, { upstreamName: name });
    if (!switched.at || switched.at < at) return false;
  }
  return !(await wasHeldByPin(evidence, provider, name, tool, at));
}
