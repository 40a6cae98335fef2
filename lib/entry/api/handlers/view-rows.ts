// The rows of a view's tools. They are kept, and shared by callers whose inputs are equal, so they are made from
// `RowInputs` alone. A fact about the caller, the credential or the time belongs in `present` in views.ts.
import { tokensOf } from "../../../core/catalog/token-cost";
import type { HiddenTool, Source, Tool } from "../../../core/catalog/toolset";
import type { Decision } from "../../../core/policy/decision";
import type { Provider, TenantSetup } from "../../../providers/tenant-setup";
import type { HiddenTool as HiddenRow, ViewTool } from "../contract/views";

/** `keyOf` in view-lists.ts covers each of these whole. Whatever is added here must be added there. */
export interface RowInputs {
  readonly setup: TenantSetup;
  readonly provider: Provider;
  readonly source: Source;
  decisionOf(tool: Tool): Decision;
  switchOf(upstreamName: string): ViewTool["switch"];
}

export function toolRow(inputs: RowInputs, tool: Tool): ViewTool {
  const { permission, approver, approverGroup, conditions, reasons } = inputs.decisionOf(tool);
  return {
    name: tool.joinedName,
    provider: inputs.provider.slug,
    upstreamName: tool.upstreamName,
    title: tool.title,
    description: tool.description,
    source: inputs.source,
    permission,
    approver,
    approverGroup,
    conditions,
    switch: inputs.switchOf(tool.upstreamName),
    hints: tool.hints,
    reasons: [...tool.hintReasons, ...reasons],
    repairs: [...tool.repairs],
    shaped: tool.original !== undefined,
    appOnly: tool.app?.isForModel === false,
    estimatedTokens: tokensOf(tool),
  };
}

export function hiddenRow(inputs: RowInputs, tool: HiddenTool): HiddenRow {
  return { provider: inputs.provider.slug, switch: inputs.switchOf(tool.upstreamName), ...tool };
}
