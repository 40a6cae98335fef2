import type { HiddenReason } from "../base/fields";
import type { RawJson } from "../json/raw";
import type { MirroredParam } from "../mcp/mirrored-headers";
import type { Era } from "../mcp/protocol";
import type { TaskSupport } from "../mcp/tasks";
import type { DeclaredTool, Hints, ProviderDefinition } from "../schemas/provider";
import type { Binding } from "./binding";
import type { Catalog } from "./catalog";
import type { Definition } from "./definition";
import type { FixedArguments } from "./fixed-arguments";
import type { ToolLimits } from "./validate";
import type { App } from "./widgets";

export type Source = "overlay" | "published";

export interface Tool {
  readonly upstreamName: string;
  /** On its provider's own endpoint. It is the upstream name, unless an override gives another. */
  readonly listedName: string;
  readonly joinedName: string;
  /** Its slug and upstream name for the record of a call, where the joined name is something else. */
  readonly recordedName: string | undefined;
  /** The tool without its override, if it has one. */
  readonly original?: Tool;
  readonly fixed?: FixedArguments | undefined;
  readonly title: string | null;
  readonly description: string | null;
  readonly hints: Hints;
  readonly hintReasons: readonly string[];
  readonly declared: DeclaredTool | undefined;
  readonly group: string | undefined;
  /** For an OpenAPI service's tool. */
  readonly operation: { readonly binding: Binding; readonly inputSchema: RawJson } | undefined;
  readonly mirroredParams: readonly MirroredParam[];
  readonly taskSupport: TaskSupport;
  /** Present where it has a widget, or says who is meant to call it. */
  readonly app: App | undefined;
  /** What was changed in its definition so that clients take it. */
  readonly repairs: readonly string[];
  /** The definition with its effective hints and without its name, which depends on the endpoint. */
  readonly unnamed: Readonly<Record<Era, RawJson>>;
  /** Worked out when first needed, since only approvals, grants and pins look at it. */
  definition(): Definition;
}

export interface HiddenTool {
  readonly upstreamName: string;
  /** The joined name that an override gives it. */
  readonly name?: string;
  readonly reason: HiddenReason;
  readonly detail: string;
}

/** One catalog as a provider's definition shapes it. Nothing in it depends on who asks. */
export interface Toolset {
  /** In order of name, so that a provider that shuffles its list changes nothing. */
  readonly tools: readonly Tool[];
  readonly hidden: readonly HiddenTool[];
  readonly instructions: string | null;
}

export interface ToolsetInput {
  readonly slug: string;
  readonly definition: ProviderDefinition;
  readonly catalog: Catalog;
  readonly source: Source;
  readonly maxToolName: number;
  readonly limits: ToolLimits;
}
