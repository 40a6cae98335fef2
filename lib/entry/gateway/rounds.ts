// Sends one round of a request that a provider answers. A request has several if it has to wait for input.
import { oneLine } from "../../core/base/text";
import { membersOf, objectOf } from "../../core/json/raw";
import { RELATED_TASK, relateTo } from "../../core/mcp/tasks";
import { roundOf, type Call, type CallChannel } from "../../tools/calls/call";
import type { ContentRequests } from "../../tools/calls/content-requests";
import { edited, type CallResult } from "../../tools/calls/results";
import { awaitDecision, inputRequired, offersUrlElicitation, takeAnswer } from "./approval-elicitation";
import { authenticate } from "./authenticate";
import { callerOf, exchangeOf, type Exchange } from "./exchange";
import type { MethodRuntime } from "./method";
import { checkParamHeaders } from "./modern";
import { invalidParams } from "./rpc-error";
import { takesTask } from "./tasks/tasks";

export interface Operation {
  readonly verb: "callTool" | Exclude<keyof ContentRequests, "contentAt">;
  /** The name of the tool or prompt, or the resource's address. */
  readonly subject: string;
}

/** Whatever the provider says, the next caller may get other contents, or none. */
function notCacheable(result: CallResult): CallResult {
  if (result.kind === "error" || !result.isComplete) return result;
  return edited(result, (json) => objectOf(membersOf(json).set("ttlMs", "0").set("cacheScope", '"private"')));
}

async function send(
  { calls, content, tasks }: MethodRuntime,
  exchange: Exchange,
  { verb, subject }: Operation,
  { signal, peer }: CallChannel,
  answersHold = false,
): Promise<CallResult> {
  const { request, era, http } = exchange;
  const params = request.rawParams;
  // A provider's tasks are asked for, and named, by Toolscope alone.
  params.delete("task");
  if (RELATED_TASK in request.meta) relateTo(params, undefined);
  const requestId = request.id;
  const revision = http.headers["mcp-protocol-version"];
  if (verb !== "callTool") {
    const asked = { signal, peer, subject, params, requestId, revision };
    const result = await content[verb](callerOf(exchange), asked);
    return era === "modern" && verb === "readResource" ? notCacheable(result) : result;
  }

  const call: Call = {
    signal,
    peer,
    requestId,
    revision,
    name: subject,
    params,
    token: exchange.identity.token,
    answersHold,
    checkHeaders: era === "modern" ? (tool) => checkParamHeaders(tool, params, http.headers) : undefined,
  };
  const result = await (peer && takesTask(exchange)
    ? tasks.call(exchange, call, peer)
    : calls.call(callerOf(exchange), call));
  if (!result) throw invalidParams(`Unknown tool: ${oneLine(subject, 200)}`);
  return result;
}

/** Every round that follows a wait for a person begins here, since the token may have been revoked meanwhile. */
export async function sendAfterWait(
  runtime: MethodRuntime,
  exchange: Exchange,
  operation: Operation,
  channel: CallChannel,
): Promise<CallResult> {
  const identity = await authenticate(runtime.services, exchange.http);
  return send(runtime, exchangeOf({ ...exchange, identity }, exchange.request), operation, channel);
}

/** If a call is held and the client can open the approval's page, this also waits for the decision and sends again. */
export async function sendFirstRound(
  runtime: MethodRuntime,
  exchange: Exchange,
  operation: Operation,
  channel: CallChannel,
): Promise<CallResult> {
  const answer = operation.verb === "callTool" ? takeAnswer(exchange) : undefined;
  const result = await send(runtime, exchange, operation, channel, answer !== undefined);
  const held = result.kind === "result" ? result.held : undefined;
  if (!held || !offersUrlElicitation(exchange) || answer === "declined") return result;
  // In the middle of a provider's own rounds of input, one of ours would lose the client's answers.
  if (roundOf({ params: exchange.request.rawParams }) !== undefined) return result;
  if (exchange.era === "modern" && answer === undefined) return inputRequired(held);

  if (channel.signal?.aborted || !(await awaitDecision(runtime, exchange, held))) return result;
  return sendAfterWait(runtime, exchange, operation, channel);
}
