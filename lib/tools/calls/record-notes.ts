// What a call's record says of its target, of the decision on it, and of why it did not succeed.
import { oneLine } from "../../core/base/text";
import { providerSlugIn } from "../../core/catalog/names";
import { splitJoinedUri } from "../../core/catalog/uris";
import { isRecord, membersOf, objectOf, type RawJson, type RawObject } from "../../core/json/raw";
import { decideContent } from "../../core/policy/decide";
import type { Decision } from "../../core/policy/decision";
import type { TenantSetup } from "../../providers/tenant-setup";
import type { OpenCall } from "../../store/audit/open-call";
import { providerOfCall, type FoundTool, type View } from "../view/view";
import { showsProvider } from "../view/view-filter";
import { argumentsOf, type Call, type Handled, type RecordedOutcome } from "./call";
import { notePayload } from "./payload";

const MAX_CAUSE_LENGTH = 300;

function noteRule(record: OpenCall, { policyVersion }: TenantSetup, index: number | undefined): void {
  record.rule = index === undefined ? undefined : index + 1;
  record.policyVersion = policyVersion;
}

export function noteDecision(record: OpenCall, { state }: View, decision: Decision): void {
  noteRule(record, state.setup, decision.rule);
  record.asked = decision.permission === "ask" || undefined;
  record.cause = decision.permission === "deny" ? decision.reasons.at(-1) : undefined;
}

function noteArguments(record: OpenCall, { state }: View, call: Call): void {
  // A task that is taken over from another replica has had its arguments recorded there.
  notePayload(record, state, () => (call.taker?.handle ? undefined : argumentsOf(call)));
}

export function noteTool(
  record: OpenCall,
  view: View,
  { scoped, tool, decision }: FoundTool,
  call: Call,
): void {
  record.target = tool.joinedName;
  record.tool = tool.recordedName;
  record.provider = scoped.provider.slug;
  // Otherwise the call's own facts have yet to settle it.
  if (!decision.forCall || decision.permission === "deny") noteDecision(record, view, decision);
  noteArguments(record, view, call);
}

async function findHidden(view: View, name: string): Promise<(FoundTool & { why?: string }) | undefined> {
  const provider = providerOfCall(view.state.setup, view.viewFilter, name);
  if (!provider) return undefined;
  const scoped = view.state.scopedProviderOf(provider);
  const section = await (view.sectionBeforeRejection(scoped) ?? view.sectionOf(scoped));
  const { byJoinedName, byListedName } = section.toolset;
  const tool = (view.viewFilter.provider === undefined ? byJoinedName : byListedName).get(name);
  return (
    tool && {
      scoped,
      tool,
      decision: section.decisionOf(tool),
      why: view.hiddenOf(section, scoped, tool)?.detail,
    }
  );
}

/** Tells a denied tool from an unknown one, for the record alone: the client gets the same answer for both. */
export async function noteUnlisted(
  record: OpenCall,
  view: View,
  call: Call,
): Promise<"denied" | "unknown_tool"> {
  const hidden = await findHidden(view, call.name);
  if (hidden?.decision.permission === "deny") {
    noteTool(record, view, hidden, call);
    return "denied";
  }
  record.cause = hidden?.why;
  noteArguments(record, view, call);
  return "unknown_tool";
}

function contentArguments(params: RawObject): RawJson {
  if (params.has("name")) return params.get("arguments") ?? "{}";
  return objectOf(new Map([...params].filter(([name]) => name !== "_meta")));
}

/** For a prompt, a read or an extension's request that is about to be sent. */
export function noteContent(record: OpenCall, view: View, slug: string, params: RawObject): void {
  const { setup, scope } = view.state;
  const { isServed, rule } = decideContent(setup.policy, slug, scope.member);
  // What is sent in spite of a rule is a widget, which goes with its tool.
  noteRule(record, setup, isServed ? rule : undefined);
  notePayload(record, view.state, () => contentArguments(params));
}

/** For a prompt or resource that was not found. As with a tool, only the record tells whether a rule has hidden it. */
export function noteUnserved(
  record: OpenCall,
  view: View,
  request: { subject: string; params: RawObject },
  answer: Handled,
): RecordedOutcome {
  const { setup, scope } = view.state;
  const { subject, params } = request;
  const named = params.has("uri") ? splitJoinedUri(subject)?.slug : providerSlugIn(subject);
  const slug = view.viewFilter.provider ?? named ?? "";
  const isShown = setup.providers.has(slug) && showsProvider(setup, view.viewFilter, slug);
  const { isServed, rule } = decideContent(setup.policy, slug, scope.member);
  const isDenied = isShown && !isServed;
  if (isDenied) {
    record.provider = slug;
    noteRule(record, setup, rule);
  }
  notePayload(record, view.state, () => contentArguments(params));
  return isDenied ? "denied" : answer.outcome;
}

function causeOfError({ result }: Handled): string {
  if (result?.kind !== "error") return "The tool reported an error.";
  const code = Number(membersOf(result.json).get("code"));
  return Number.isInteger(code)
    ? `The provider answered with the error ${code}.`
    : "The provider answered with an error.";
}

/** A refusal is in Toolscope's own words up to its first stop. What follows may name arguments, or quote a provider. */
function causeOfRefusal({ result }: Handled): string | undefined {
  const answer: unknown = JSON.parse(result?.json ?? "null");
  if (!isRecord(answer)) return undefined;
  const [first] = Array.isArray(answer.content) ? (answer.content as unknown[]) : [];
  const text = isRecord(first) ? first.text : answer.message;
  return typeof text === "string" ? `${text.split(/[:.](?: |$)| \(/, 1).join("")}.` : undefined;
}

function usualCauseOf(handled: Handled): string | undefined {
  switch (handled.outcome) {
    case "error":
      return causeOfError(handled);
    case "refused":
      return causeOfRefusal(handled);
    case "rejected":
      return "The provider rejected the credential.";
    case "denied":
      return "The policy denies it.";
    case "unknown_tool":
    case "unknown":
      return "The caller has nothing of that name.";
    default:
      return undefined;
  }
}

export function noteCause(record: OpenCall, handled: Handled): void {
  if (handled.outcome === "ok") return;
  const cause = handled.cause ?? record.cause ?? usualCauseOf(handled);
  record.cause = cause && oneLine(cause, MAX_CAUSE_LENGTH);
}
