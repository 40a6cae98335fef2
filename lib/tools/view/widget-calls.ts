// A widget calls its provider's tools by their own names, which a joined endpoint does not list.
import type { Awaitable } from "../../core/base/awaitable";
import type { Tool } from "../../core/catalog/toolset";
import type { ScopedProvider } from "../discovery/scope";
import type { Section } from "./section";

/** What is needed of a view, which itself looks for claimants. */
interface Sections {
  scopedProviders(): readonly ScopedProvider[];
  sectionOf(scoped: ScopedProvider): Section | undefined | Promise<Section | undefined>;
  sectionBeforeRejection(scoped: ScopedProvider): Awaitable<Section> | undefined;
  hiddenOf(section: Section, scoped: ScopedProvider, tool: Tool): unknown;
}

export interface Claimant {
  readonly scoped: ScopedProvider;
  readonly section: Section;
}

/** The tools of this provider that speak of widgets, and that the caller may use. */
export function appToolsOf(view: Sections, { scoped, section }: Claimant): Tool[] {
  return section.toolset.appTools.filter((tool) => !view.hiddenOf(section, scoped, tool));
}

/**
 * The one provider whose widget can mean this name. A tool that is denied or hidden still counts, or a call that was
 * meant for it would go to another provider's.
 */
export async function claimantOf(view: Sections, name: string): Promise<Claimant | undefined> {
  const claimants: Claimant[] = [];
  for (const scoped of view.scopedProviders()) {
    const sections = [await view.sectionOf(scoped), await view.sectionBeforeRejection(scoped)];
    const section = sections.find((one) => {
      if (!one || appToolsOf(view, { scoped, section: one }).length === 0) return false;
      const { byUpstreamName, hidden } = one.toolset;
      return byUpstreamName.has(name) || hidden.some(({ upstreamName }) => upstreamName === name);
    });
    if (section) claimants.push({ scoped, section });
  }
  return claimants.length === 1 ? claimants[0] : undefined;
}
