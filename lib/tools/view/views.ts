import type { Signal } from "../../core/base/abort";
import { andThen, type Awaitable } from "../../core/base/awaitable";
import { readOwnProfiles } from "../../providers/own-profiles";
import type { Provider, TenantSetup } from "../../providers/tenant-setup";
import type { Services } from "../../store/services";
import { readPersonal, readPersonalRows } from "../approvals/standing";
import type { Discovery } from "../discovery/discovery";
import type { Scope } from "../discovery/scope";
import { readScopeState, type ScopeState } from "../discovery/scope-state";
import { untilStarted } from "../discovery/until-started";
import { ContentView } from "./content";
import type { OwnResources } from "./skills";
import { providerOfCall, View } from "./view";
import { providersThrough, type ViewFilter } from "./view-filter";
import { claimantOf } from "./widget-calls";

/** The only way to a view, for every door. */
export class Views {
  constructor(
    private readonly services: Services,
    private readonly discovery: Discovery,
    private readonly ownResources: readonly OwnResources[],
  ) {}

  /** Never discovers. */
  async asItStands(scope: Scope, asked: ViewFilter): Promise<View> {
    const viewFilter = await this.#withOwnProfile(scope, asked);
    return this.#of(await readScopeState(this.services, scope), viewFilter);
  }

  /** Runs a turn first, for every provider that the view filter shows unless `choose` picks among them. */
  async afterTurn(
    scope: Scope,
    asked: ViewFilter,
    choose: (setup: TenantSetup, viewFilter: ViewFilter) => readonly Provider[] = providersThrough,
  ): Promise<View> {
    const viewFilter = await this.#withOwnProfile(scope, asked);
    // Members who arrive together are then read together, however far apart their turns end. `#of` meets any error.
    const early = readPersonalRows(this.services, scope.tenant.id, scope.member.id);
    if (early instanceof Promise) early.catch(() => undefined);
    return this.#of(await this.discovery.turn(scope, (setup) => choose(setup, viewFilter)), viewFilter);
  }

  /** Waits for a program that is still starting. Returns whether that brought its list. */
  untilStarted(scope: Scope, { slug }: Provider, signal: Signal | undefined): Promise<boolean> {
    return untilStarted(this.services, this.discovery, { scope, slug, signal });
  }

  /** Runs a turn for the provider that a call with this name is for. */
  forCall(scope: Scope, asked: ViewFilter, name: string): Awaitable<View> {
    const turned = andThen(this.#withOwnProfile(scope, asked), (viewFilter) => {
      const turn = this.discovery.turn(scope, (setup) => {
        const provider = providerOfCall(setup, viewFilter, name);
        return provider ? [provider] : [];
      });
      return andThen(turn, (state) => this.#of(state, viewFilter));
    });
    return andThen(turned, (view) => {
      const { state, viewFilter } = view;
      const namesProvider =
        viewFilter.provider !== undefined || providerOfCall(state.setup, viewFilter, name);
      return namesProvider ? view : this.#forWidgetCall(scope, view, name);
    });
  }

  contentOf(view: View): ContentView {
    return new ContentView(this.services, view, this.ownResources);
  }

  /** A provider whose list is unknown could be the one that is meant. */
  async #forWidgetCall(scope: Scope, view: View, name: string): Promise<View> {
    const claimant = await claimantOf(view, name);
    const meant = view
      .scopedProviders()
      .filter(
        (scoped) => scoped.provider === claimant?.scoped.provider || view.statusOf(scoped) === "undiscovered",
      );
    const slugs = meant.map(({ provider }) => provider.slug);
    return this.afterTurn(scope, view.viewFilter, (setup) =>
      slugs.flatMap((slug) => setup.providers.get(slug) ?? []),
    );
  }

  #withOwnProfile({ tenant, member }: Scope, viewFilter: ViewFilter): Awaitable<ViewFilter> {
    const { profile } = viewFilter;
    if (profile === undefined) return viewFilter;
    return andThen(readOwnProfiles(this.services, tenant.id, member.id), (own) => {
      const ownProfile = own.get(profile);
      return ownProfile === viewFilter.ownProfile ? viewFilter : { ...viewFilter, ownProfile };
    });
  }

  #of(state: ScopeState, viewFilter: ViewFilter): Awaitable<View> {
    const reading = readPersonal(this.services, state.setup, state.scope.member);
    return andThen(reading, (personal) => new View(this.services, state, personal, viewFilter));
  }
}
