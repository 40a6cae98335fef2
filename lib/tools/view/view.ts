import { andThen, type Awaitable } from "../../core/base/awaitable";
import type { Status } from "../../core/base/fields";
import { forEachYielding } from "../../core/base/steps";
import { digestOf } from "../../core/catalog/catalog";
import { providerSlugIn } from "../../core/catalog/names";
import { definitionNamed, type HiddenTool, type Source, type Tool } from "../../core/catalog/toolset";
import { withJoinedWidgets } from "../../core/catalog/widgets";
import type { RawJson } from "../../core/json/raw";
import type { Era } from "../../core/mcp/protocol";
import { servesContent } from "../../core/policy/decide";
import type { Decision } from "../../core/policy/decision";
import { scopeRequiredBy, unionOf } from "../../core/schemas/oauth";
import { isPerMember } from "../../core/schemas/provider";
import type { Provider, TenantSetup } from "../../providers/tenant-setup";
import type { Services } from "../../store/services";
import type { Personal } from "../approvals/standing";
import { hashBeforeRejection } from "../discovery/last-lists";
import { statusOf } from "../discovery/rules";
import { usableCredentialOf, type ScopedProvider } from "../discovery/scope";
import type { ScopeState } from "../discovery/scope-state";
import { builtInDefinitions } from "./built-in";
import { readSection, sectionKey, servedToolsetKey, type Section } from "./section";
import {
  hiddenByFilter,
  profileOf,
  providersThrough,
  showsProvider,
  showsWhole,
  type ViewFilter,
} from "./view-filter";
import { claimantOf } from "./widget-calls";

export interface ProviderPart {
  readonly scoped: ScopedProvider;
  readonly source: Source;
  readonly tools: readonly Tool[];
  readonly hidden: readonly HiddenTool[];
  readonly instructions: string | null;
  decisionOf(tool: Tool): Decision;
}

export interface FoundTool {
  readonly scoped: ScopedProvider;
  readonly tool: Tool;
  /** `allow` or `ask`, since a denied tool is not found. */
  readonly decision: Decision;
}

/** The provider that a call with this name is for, if the view filter shows one. */
export function providerOfCall(
  setup: TenantSetup,
  viewFilter: ViewFilter,
  name: string,
): Provider | undefined {
  const slug = viewFilter.provider ?? providerSlugIn(name);
  return slug !== undefined && showsProvider(setup, viewFilter, slug) ? setup.providers.get(slug) : undefined;
}

/** What one caller sees. Making one costs nothing: its heavy parts come from the cache when they are needed. */
export class View {
  constructor(
    private readonly services: Services,
    readonly state: ScopeState,
    readonly personal: Personal,
    readonly viewFilter: ViewFilter,
  ) {}

  scopedProviders(): ScopedProvider[] {
    return providersThrough(this.state.setup, this.viewFilter).map((provider) =>
      this.state.scopedProviderOf(provider),
    );
  }

  statusOf(scoped: ScopedProvider): Status {
    return statusOf(scoped, this.services.clock.now(), this.services.settings.discovery);
  }

  /** Where the credential is set, when that is what is wrong. */
  fixUrlOf(scoped: ScopedProvider): string | null {
    const isSound = usableCredentialOf(scoped) && this.missingScopesOf(scoped).length === 0;
    return isSound ? null : this.credentialUrlOf(scoped);
  }

  /** The OAuth scopes that the provider has asked for, or a declared tool requires, and that were not granted. */
  missingScopesOf({ credential, provider }: ScopedProvider): string[] {
    if (!credential?.oauth) return [];
    const { tokens, wantedScopes } = credential.oauth;
    const required = provider.definition.tools.flatMap(({ requires = [] }) =>
      requires.flatMap((word) => scopeRequiredBy(word) ?? []),
    );
    return unionOf(wantedScopes, required).filter((scope) => !tokens.scopes.includes(scope));
  }

  credentialUrlOf({ scope, provider, key }: ScopedProvider): string {
    const { links } = this.services;
    if (provider.definition.auth.type === "token-exchange") return links.myTools(scope.tenant.slug);
    if (!isPerMember(provider.definition.auth.type)) return links.provider(scope.tenant.slug, provider.slug);
    return links.connection(scope.tenant.slug, provider.slug, this.state.boundThreadOf(key.providerId));
  }

  nameOf(tool: Tool): string {
    return this.viewFilter.provider === undefined ? tool.joinedName : tool.listedName;
  }

  sectionOf(scoped: ScopedProvider): Awaitable<Section> {
    return readSection(this.services, { setup: this.state.setup, scoped, personal: this.personal });
  }

  /** While the credential stands rejected, the list that it had. Today's policy decides on it. */
  sectionBeforeRejection(scoped: ScopedProvider): Awaitable<Section> | undefined {
    const hash = hashBeforeRejection(scoped);
    if (hash === undefined) return undefined;
    const catalog = { provider: scoped.provider, source: "overlay", hash } as const;
    return readSection(this.services, { setup: this.state.setup, scoped, personal: this.personal, catalog });
  }

  /** Whether somebody's no to one of this member's calls to the provider still stands. */
  hasRejectedCalls({ provider }: ScopedProvider): boolean {
    const now = this.services.clock.now();
    return this.personal.approvals.some(
      ({ state, joinedName, expiresAt }) =>
        state === "rejected" && providerSlugIn(joinedName) === provider.slug && expiresAt.getTime() > now,
    );
  }

  /** Listing, calling and explaining all ask this, so that a listed tool can be called and no other can. */
  hiddenOf(section: Section, scoped: ScopedProvider, tool: Tool): HiddenTool | undefined {
    const hiding = section.hiddenOf(tool) ?? hiddenByFilter(this.state.setup, this.viewFilter, scoped, tool);
    return hiding && tool.listedName !== tool.upstreamName ? { ...hiding, name: tool.joinedName } : hiding;
  }

  /** Whether this provider's prompts and resources are served here. */
  servesContent({ provider, scope }: ScopedProvider): boolean {
    const { setup } = this.state;
    return (
      showsWhole(setup, this.viewFilter, provider.slug) &&
      servesContent(setup.policy, provider.slug, scope.member)
    );
  }

  /** The tool that a call with this name is for. Besides a listed one, it may be a widget's or a rejected key's. */
  find(name: string): Awaitable<FoundTool | undefined> {
    const provider = providerOfCall(this.state.setup, this.viewFilter, name);
    if (!provider) return this.viewFilter.provider === undefined ? this.#findForWidget(name) : undefined;
    const scoped = this.state.scopedProviderOf(provider);
    return andThen(this.sectionOf(scoped), (section) => {
      const tool = this.#named(section, name);
      return tool ? this.#ifUsable(section, scoped, tool) : this.#findUnlisted(section, scoped, name);
    });
  }

  async #findUnlisted(
    section: Section,
    scoped: ScopedProvider,
    name: string,
  ): Promise<FoundTool | undefined> {
    // A widget knows nothing of a new name.
    if (this.viewFilter.provider !== undefined && section.toolset.byUpstreamName.has(name))
      return this.#findForWidget(name);

    // The call is not sent, since it has no usable credential. It gets the link that fixes that.
    const earlier = await this.sectionBeforeRejection(scoped);
    return earlier && this.#ifUsable(earlier, scoped, this.#named(earlier, name));
  }

  /** For a view of one provider. */
  async findListed(upstreamName: string): Promise<FoundTool | undefined> {
    const provider = providerOfCall(this.state.setup, this.viewFilter, upstreamName);
    if (!provider) return undefined;
    const scoped = this.state.scopedProviderOf(provider);
    const section = await this.sectionOf(scoped);
    return this.#ifUsable(section, scoped, section.toolset.byUpstreamName.get(upstreamName));
  }

  /** The joined name that an override gives in place of this one, if any. */
  async newNameOf(joinedName: string): Promise<string | undefined> {
    const provider = providerOfCall(this.state.setup, this.viewFilter, joinedName);
    if (!provider) return undefined;
    const scoped = this.state.scopedProviderOf(provider);
    const section = await (this.sectionBeforeRejection(scoped) ?? this.sectionOf(scoped));
    return section.toolset.renamed.get(joinedName)?.joinedName;
  }

  parts(): Promise<ProviderPart[]> {
    return Promise.all(this.scopedProviders().map((scoped) => this.partOf(scoped)));
  }

  async partOf(scoped: ScopedProvider): Promise<ProviderPart> {
    const section = await this.sectionOf(scoped);
    const { source, toolset } = section;
    const tools: Tool[] = [];
    const hidden = [...toolset.hidden];
    await forEachYielding(toolset.tools, (tool) => {
      const hiding = this.hiddenOf(section, scoped, tool);
      if (hiding) hidden.push(hiding);
      else tools.push(tool);
    });
    const decisionOf = (tool: Tool): Decision => section.decisionOf(tool);
    return { scoped, source, tools, hidden, instructions: toolset.instructions, decisionOf };
  }

  /** Names every input of the list, so that equal keys mean equal lists. */
  listingKey(): string {
    const { setup } = this.state;
    const { provider, capabilities } = this.viewFilter;
    const narrowing = JSON.stringify([provider, capabilities, profileOf(setup, this.viewFilter)?.tools]);
    const sections = this.scopedProviders().map((scoped) => {
      const granted = scoped.credential?.oauth?.tokens.scopes;
      return (
        sectionKey({ setup, scoped, personal: this.personal }) + (granted ? JSON.stringify(granted) : "")
      );
    });
    return narrowing + sections.join(" ");
  }

  /** The JSON array of tool definitions, ready to be sent. */
  listing(era: Era): Buffer | Promise<Buffer> {
    return this.#keptListing(`${era}:${this.listingKey()}`, async () => {
      const parts = await this.parts();
      return this.#keptListing(`${era}=${this.#keyOfShown(parts)}`, () => this.#written(parts, era));
    });
  }

  #keptListing(id: string, make: () => Promise<Buffer>): Buffer | Promise<Buffer> {
    return this.services.cache.read({ kind: "listing", tenantId: this.state.setup.id, id }, async () => {
      const value = await make();
      return { value, bytes: value.length, topics: [] };
    });
  }

  /** Members whom the rules tell apart are mostly shown the same tools, and then share their text too. */
  #keyOfShown(parts: readonly ProviderPart[]): string {
    const { provider, capabilities, profile } = this.viewFilter;
    const shown = parts.map(({ scoped, hidden }) => [
      servedToolsetKey({ setup: this.state.setup, scoped, personal: this.personal }),
      hidden.map(({ upstreamName }) => upstreamName),
    ]);
    return digestOf(JSON.stringify([provider, capabilities, profile === undefined, shown]));
  }

  async #written(parts: readonly ProviderPart[], era: Era): Promise<Buffer> {
    // A client without MCP Apps would hand a tool that is only for widgets to its model.
    const hasApps = this.viewFilter.capabilities.includes("apps");
    const definitions: RawJson[] = [];
    for (const { tools, scoped } of parts) {
      await forEachYielding(tools, (tool) => {
        if (hasApps || tool.app?.isForModel !== false)
          definitions.push(this.definitionOf(tool, scoped.provider.slug, era));
      });
    }
    const providerIds = parts.map(({ scoped }) => scoped.provider.id);
    const served =
      this.viewFilter.profile === undefined ? { tenantId: this.state.setup.id } : { providerIds };
    if (this.viewFilter.provider === undefined) definitions.push(...builtInDefinitions(served));
    return Buffer.from(`[${definitions.join(",")}]`);
  }

  /** As this endpoint lists it. */
  definitionOf(tool: Tool, slug: string, era: Era): RawJson {
    const definition = definitionNamed(tool, this.nameOf(tool), era);
    return this.viewFilter.provider === undefined
      ? withJoinedWidgets(definition, tool.app, slug)
      : definition;
  }

  #named({ toolset }: Section, name: string): Tool | undefined {
    return (this.viewFilter.provider === undefined ? toolset.byJoinedName : toolset.byListedName).get(name);
  }

  #ifUsable(section: Section, scoped: ScopedProvider, tool: Tool | undefined): FoundTool | undefined {
    if (!tool || this.hiddenOf(section, scoped, tool)) return undefined;
    return { scoped, tool, decision: section.decisionOf(tool) };
  }

  async #findForWidget(name: string): Promise<FoundTool | undefined> {
    const claimant = await claimantOf(this, name);
    const tool = claimant?.section.toolset.byUpstreamName.get(name);
    if (!claimant || tool?.app?.isForWidgets === false) return undefined;
    return this.#ifUsable(claimant.section, claimant.scoped, tool);
  }
}
