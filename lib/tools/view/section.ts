import { andThen, type Awaitable } from "../../core/base/awaitable";
import { forEachYielding } from "../../core/base/steps";
import { textOfInstructions, textOfTool } from "../../core/catalog/pinned-text";
import type { HiddenTool, Source, Tool } from "../../core/catalog/toolset";
import { decide } from "../../core/policy/decide";
import type { Decision } from "../../core/policy/decision";
import { factsOf } from "../../core/policy/match";
import type { TenantSetup } from "../../providers/tenant-setup";
import type { CacheKey } from "../../store/cache";
import type { Services } from "../../store/services";
import type { Personal } from "../approvals/standing";
import type { ScopedProvider } from "../discovery/scope";
import { pinKey, readPin, type Pin } from "./pin";
import {
  catalogRefOf,
  indexed,
  readToolset,
  toolsetKey,
  type CatalogRef,
  type IndexedToolset,
} from "./toolsets";

export interface SectionInputs {
  readonly setup: TenantSetup;
  readonly scoped: ScopedProvider;
  readonly personal: Personal;
  /** Another catalog than the one that the scope has now. */
  readonly catalog?: CatalogRef;
}

function refOf({ catalog, scoped }: SectionInputs): CatalogRef {
  return catalog ?? catalogRefOf(scoped);
}

const DECISION_BYTES = 600;

/** One provider's part of a view: its tools, and what this member may do with each. */
export class Section {
  readonly source: Source;

  constructor(
    private readonly inputs: SectionInputs,
    readonly toolset: IndexedToolset,
    /** By upstream name, filled as they are needed. It is shared by all whose inputs are equal. */
    private readonly decisions: Map<string, Decision>,
    /** Present where the provider is pinned. */
    private readonly pin: Pin | undefined,
  ) {
    this.source = refOf(inputs).source;
  }

  decisionOf(tool: Tool): Decision {
    const known = this.decisions.get(tool.upstreamName);
    if (known) return known;
    const { setup, scoped, personal } = this.inputs;
    const decision = decide({
      tool: factsOf(scoped.provider.slug, tool),
      declared: tool.declared?.permission,
      caller: scoped.scope.member,
      policy: setup.policy,
      standing: personal.switchesAndGrants.of(scoped.provider, tool),
    });
    this.decisions.set(tool.upstreamName, decision);
    return decision;
  }

  /** Why this member gets the tool at no endpoint, if so. */
  hiddenOf(tool: Tool): HiddenTool | undefined {
    const { upstreamName } = tool;
    const { permission, reasons } = this.decisionOf(tool);
    if (permission === "deny") return { upstreamName, reason: "denied", detail: reasons.at(-1) ?? "" };

    if (!this.awaitsAcceptance(tool)) return undefined;
    const detail = "The provider is pinned, and no admin has accepted this definition.";
    return { upstreamName, reason: "definition_changed", detail };
  }

  awaitsAcceptance(tool: Tool): boolean {
    return this.pin !== undefined && !this.pin.accepts(textOfTool(tool));
  }
}

function decisionsKey(inputs: SectionInputs): string {
  const { setup, scoped, personal } = inputs;
  return `${toolsetKey(setup, refOf(inputs))}:${personal.callerKey}:${personal.switchesAndGrants.keyFor(scoped.provider.id)}`;
}

/** Names every input of a section. */
export function sectionKey(inputs: SectionInputs): string {
  return decisionsKey(inputs) + pinKey(inputs.setup, inputs.scoped.provider);
}

/** Names every input of a section's toolset. */
export function servedToolsetKey(inputs: SectionInputs): string {
  const { setup, scoped } = inputs;
  return toolsetKey(setup, refOf(inputs)) + pinKey(setup, scoped.provider);
}

/** The toolset less the instructions and other text that wait. A tool that waits stays, to be explained. */
function readPinnedToolset(
  { cache }: Services,
  inputs: SectionInputs,
  listed: IndexedToolset,
  pin: Pin,
): IndexedToolset | Promise<IndexedToolset> {
  const id = servedToolsetKey(inputs);
  return cache.read({ kind: "pinned-toolset", tenantId: inputs.setup.id, id }, async () => {
    const tools: Tool[] = [];
    await forEachYielding(listed.tools, (tool) => tools.push(pin.served(tool)));
    const isAccepted = listed.instructions !== null && pin.accepts(textOfInstructions(listed.instructions));
    const value = indexed({
      tools,
      hidden: listed.hidden,
      instructions: isAccepted ? listed.instructions : null,
    });
    // Each tool's text as it is judged, at up to two bytes a character.
    const bytes = tools.reduce(
      (sum, { unnamed }) => sum + DECISION_BYTES + 4 * unnamed.modern.length,
      DECISION_BYTES,
    );
    return { value, bytes, topics: [] };
  });
}

async function pinnedSection(
  services: Services,
  inputs: SectionInputs,
  toolset: IndexedToolset,
  decisions: Map<string, Decision>,
): Promise<Section> {
  const pin = await readPin(services, inputs.setup, inputs.scoped.provider);
  const served = pin ? await readPinnedToolset(services, inputs, toolset, pin) : toolset;
  return new Section(inputs, served, decisions, pin);
}

export function readSection(services: Services, inputs: SectionInputs): Awaitable<Section> {
  const { setup, scoped } = inputs;
  return andThen(readToolset(services, setup, refOf(inputs)), (toolset) => {
    const bytes = DECISION_BYTES * (1 + toolset.tools.length);
    const key: CacheKey = { kind: "decisions", tenantId: setup.id, id: decisionsKey(inputs) };
    const decisions = services.cache.remember(key, bytes, () => new Map<string, Decision>());
    if (scoped.provider.definition.pinned) return pinnedSection(services, inputs, toolset, decisions);
    return new Section(inputs, toolset, decisions, undefined);
  });
}
