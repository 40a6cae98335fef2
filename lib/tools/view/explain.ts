import type { Permission } from "../../core/base/fields";
import { invalid } from "../../core/base/problem";
import { joinedName } from "../../core/catalog/names";
import type { HiddenTool, Tool } from "../../core/catalog/toolset";
import type { RawJson } from "../../core/json/raw";
import type { Condition, Decision } from "../../core/policy/decision";
import { isIssued, type IssuedType } from "../../core/schemas/provider";
import { usableCredentialOf, type ScopedProvider } from "../discovery/scope";
import { readCallFacts } from "./call-facts";
import type { View } from "./view";

export interface Step {
  readonly stage: "credential" | "discovery" | "hints" | "rules" | "limits" | "result";
  readonly verdict: "pass" | "caution" | "stop";
  readonly lines: readonly string[];
}

export interface Explanation {
  readonly name: string;
  readonly result: Permission | "hidden" | "missing";
  readonly conditions: readonly Condition[];
  readonly steps: readonly Step[];
  readonly rule: number | null;
  readonly fixUrl: string | null;
}

/** A call that is judged and not made. */
export interface Sample {
  readonly arguments: RawJson;
  readonly marks: readonly string[];
}

const VERDICTS = { allow: "pass", ask: "caution", deny: "stop" } as const;

const ISSUED_TOKENS: Record<IssuedType, string> = {
  "client-credentials": "Toolscope gets one token for the whole tenant with its client credentials.",
  "signed-identity": "Toolscope signs a token that names the member, their groups and the thread.",
  "token-exchange": "The member's single sign-on identity is exchanged for a token of their own.",
};

function step(stage: Step["stage"], verdict: Step["verdict"], ...lines: string[]): Step {
  return { stage, verdict, lines };
}

function credentialStep(view: View, { provider, credential, failure }: ScopedProvider): Step {
  const { name, auth } = provider.definition;
  if (isIssued(auth.type)) {
    if (!credential)
      return step("credential", "stop", "The client secret is missing: an admin has to set it.");
    return failure?.kind === "rejected"
      ? step("credential", "stop", `There is no token that ${name} takes.`, failure.message)
      : step("credential", "pass", ISSUED_TOKENS[auth.type]);
  }
  if (failure?.kind === "rejected")
    return step("credential", "stop", `${name} rejected the credential.`, failure.message);
  if (auth.type === "none") return step("credential", "pass", `${name} needs no credential.`);
  if (auth.type === "shared") {
    return credential
      ? step("credential", "pass", "The tenant's shared credential is used.")
      : step("credential", "stop", "The tenant's shared credential is missing: an admin has to set it.");
  }
  if (!credential)
    return step("credential", "stop", `${name} takes each member's own credential, and none is stored.`);
  const thread = view.state.boundThreadOf(provider.id);
  return step(
    "credential",
    "pass",
    `The member's own credential${thread ? ` for the thread ${thread}` : ""} is used.`,
  );
}

function discoveryStep(view: View, scoped: ScopedProvider, isOffered: boolean): Step {
  const { overlay, failure, credential } = scoped;
  const lines: string[] = [];
  if (failure && failure.kind !== "rejected") lines.push(`The last discovery failed: ${failure.message}`);
  if (overlay) {
    const list = view.statusOf(scoped) === "fresh" ? "The provider's list" : "The last good list";
    lines.push(`${list} for this credential ${isOffered ? "has" : "does not have"} this tool.`);
  } else {
    if (credential && !failure)
      lines.push("Nothing has been discovered here yet: a client's next list will do it.");
    lines.push(
      `There is no overlay, so the published catalog counts, which ${isOffered ? "has" : "does not have"} this tool.`,
    );
  }
  if (!isOffered) return step("discovery", "stop", ...lines);
  return step("discovery", view.statusOf(scoped) === "fresh" ? "pass" : "caution", ...lines);
}

function hintsStep({ hintReasons }: Tool): Step {
  return step(
    "hints",
    "pass",
    ...(hintReasons.length > 0 ? hintReasons : ["Nobody has said what kind of tool this is."]),
  );
}

function remarksOn({ app, repairs }: Tool): readonly string[] {
  if (app?.isForModel !== false) return repairs;
  return [
    ...repairs,
    "It is meant for widgets, so only clients that declare MCP Apps have it in their list.",
  ];
}

function deciderOf({ scope }: ScopedProvider, { approver, approverGroup = "" }: Decision): string {
  if (approver === "admin") return scope.member.service ? "an admin" : "another admin";
  if (approver === "group") return `somebody else in the group ${approverGroup}`;
  return scope.member.hosted ? "the member's host" : "the member";
}

function resultStep(
  scoped: ScopedProvider,
  decision: Decision,
  hidden: HiddenTool | undefined,
  sample?: Sample,
): Step {
  const { permission, conditions } = decision;
  if (hidden)
    return step("result", "stop", "It is not listed, and a call is told that there is no such tool.");
  if (!usableCredentialOf(scoped)) {
    return step("result", "stop", "It is listed, but a call only gets the link that fixes the credential.");
  }
  if (conditions.length > 0)
    return step("result", "caution", "It is listed, and each call is judged when it is made.");
  if (permission === "deny") return step("result", "stop", "It is listed, but this call is denied.");
  if (permission === "allow")
    return step(
      "result",
      "pass",
      `It is listed, and ${sample ? "this call goes" : "calls go"} straight through.`,
    );
  const held = `${sample ? "this" : "each"} call is held until ${deciderOf(scoped, decision)} approves it`;
  return step("result", "caution", `It is listed, and ${held}.`);
}

/** The policy sees the arguments that an override fixes. */
async function decisionOfSample(view: View, tool: Tool, listed: Decision, sample: Sample): Promise<Decision> {
  const fixing = tool.fixed?.applyTo(sample.arguments, view.state.scope.member.handle) ?? {
    json: sample.arguments,
  };
  if ("refused" in fixing)
    throw invalid("arguments", `must leave out ${fixing.refused}, which an admin has fixed`);
  return listed.forCall?.(await readCallFacts(view.state.setup, fixing.json, sample.marks)) ?? listed;
}

/** Reads the same section and the same checks as a call does, so the two cannot disagree. */
export async function explain(
  view: View,
  scoped: ScopedProvider,
  upstreamName: string,
  sample?: Sample,
): Promise<Explanation> {
  const section = await view.sectionOf(scoped);
  const tool = section.toolset.byUpstreamName.get(upstreamName);
  const unusable = section.toolset.hidden.find((hidden) => hidden.upstreamName === upstreamName);
  const isOffered = tool !== undefined || (unusable !== undefined && unusable.reason !== "no_schema");
  const steps = [credentialStep(view, scoped), discoveryStep(view, scoped, isOffered)];
  const name =
    tool?.joinedName ?? joinedName(scoped.provider.slug, upstreamName, view.state.setup.maxToolName);
  const about = { name, fixUrl: view.fixUrlOf(scoped) };

  if (!tool) {
    if (unusable) steps.push(step("limits", "stop", unusable.detail));
    steps.push(step("result", "stop", "It is not listed, and a call is told that there is no such tool."));
    return { ...about, result: unusable ? "hidden" : "missing", conditions: [], steps, rule: null };
  }

  const listed = section.decisionOf(tool);
  const decision = sample ? await decisionOfSample(view, tool, listed, sample) : listed;
  const hidden = view.hiddenOf(section, scoped, tool);
  const isLimited = hidden !== undefined && hidden.reason !== "denied";
  steps.push(
    hintsStep(tool),
    step(
      "rules",
      decision.conditions.length > 0 ? "caution" : VERDICTS[decision.permission],
      ...decision.reasons,
    ),
  );
  if (isLimited) steps.push(step("limits", "stop", hidden.detail));
  else if (!hidden && remarksOn(tool).length > 0) steps.push(step("limits", "caution", ...remarksOn(tool)));
  steps.push(resultStep(scoped, decision, hidden, sample));
  const { permission, conditions, rule = null } = decision;
  return { ...about, result: isLimited ? "hidden" : permission, conditions, steps, rule };
}
