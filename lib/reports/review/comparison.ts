import { forEachYielding } from "../../core/base/steps";
import { joinedName } from "../../core/catalog/names";
import { tokensOf } from "../../core/catalog/token-cost";
import type { Tool } from "../../core/catalog/toolset";
import { signatureOf } from "../../core/policy/direction";
import type { Lockout, ToolAccess } from "../../core/schemas/review";
import type { Provider } from "../../providers/tenant-setup";
import type { Overlay } from "../../store/generated/client";
import type { Page, Paging } from "../../store/paging";
import { accessOf, hidingOf, partOf, type MemberView, type Part } from "./access";
import { pageInMemory } from "./in-memory-page";
import { matchesSearch, type NamedTool } from "./known-tools";
import { withSibling } from "./siblings";

export interface Compared extends MemberView {
  readonly siblings: readonly Overlay[];
}

interface Side {
  readonly access: ToolAccess;
  readonly estimatedTokens: number | null;
}

interface Row extends NamedTool {
  readonly left: Side;
  readonly right: Side;
  readonly accessDiffers: boolean;
  readonly definitionsDiffer: boolean;
}

interface Totals {
  readonly tools: number;
  readonly estimatedTokens: number;
  readonly disabled: boolean;
  readonly cannotCall: Lockout | null;
}

interface Comparison extends Page<Row>, Record<"left" | "right", Totals> {
  readonly total: number;
  readonly differences: number;
}

function partAt(side: Compared, provider: Provider): Promise<Part> {
  return partOf(side, withSibling(side.view.state.scopedProviderOf(provider), side.siblings));
}

function listedIn(part: Part, name: string): Tool | undefined {
  return part.lockout || hidingOf(part, name) ? undefined : part.section.toolset.byUpstreamName.get(name);
}

function rowOf(left: Part, right: Part, upstreamName: string): Row {
  const [one, other] = [listedIn(left, upstreamName), listedIn(right, upstreamName)];
  const sideOf = (part: Part, tool: Tool | undefined): Side => ({
    access: accessOf(part, upstreamName),
    estimatedTokens: tool ? tokensOf(tool) : null,
  });
  const sides = { left: sideOf(left, one), right: sideOf(right, other) };
  const rulingOf = ({ section }: Part, tool: Tool | undefined, { access }: Side): string =>
    tool && /^(depends|ask|allow)/.test(access) ? signatureOf(section.decisionOf(tool)) : access;
  return {
    provider: left.scoped.provider.slug,
    upstreamName,
    ...sides,
    accessDiffers: rulingOf(left, one, sides.left) !== rulingOf(right, other, sides.right),
    definitionsDiffer:
      one && other && one !== other ? one.definition().hash !== other.definition().hash : false,
  };
}

function namesIn({ section: { toolset } }: Part): string[] {
  return [...toolset.tools, ...toolset.hidden].map(({ upstreamName }) => upstreamName).filter(Boolean);
}

function differs({ accessDiffers, definitionsDiffer }: Row): boolean {
  return definitionsDiffer || accessDiffers;
}

function totalsOf(sides: readonly Side[], { lockout }: Compared): Totals {
  const costs = sides.flatMap(({ estimatedTokens }) => estimatedTokens ?? []);
  const estimatedTokens = costs.reduce((sum, cost) => sum + cost, 0);
  return { tools: costs.length, estimatedTokens, disabled: lockout === "disabled", cannotCall: lockout };
}

/** The totals are of the tools that pass the filters. */
export async function compareViews(
  left: Compared,
  right: Compared,
  query: Paging & { provider?: string; search?: string },
): Promise<Comparison> {
  const { setup } = left.view.state;
  const rows: Row[] = [];
  for (const provider of setup.providers.values()) {
    if (provider.slug !== (query.provider ?? provider.slug)) continue;
    const one = await partAt(left, provider);
    const other = await partAt(right, provider);
    await forEachYielding([...new Set([...namesIn(one), ...namesIn(other)])], (name) => {
      if (matchesSearch(provider.slug, name, query.search)) rows.push(rowOf(one, other, name));
    });
  }

  const keyOf = (row: Row): string =>
    `${differs(row) ? 0 : 1}${joinedName(row.provider, row.upstreamName, setup.maxToolName)}`;
  const sides = (side: "left" | "right"): Side[] => rows.map((row) => row[side]);
  return {
    ...pageInMemory(rows, query, keyOf),
    total: rows.length,
    differences: rows.filter(differs).length,
    left: totalsOf(sides("left"), left),
    right: totalsOf(sides("right"), right),
  };
}
