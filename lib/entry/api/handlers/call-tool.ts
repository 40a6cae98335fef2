import { invalid, Problem } from "../../../core/base/problem";
import { oneLine } from "../../../core/base/text";
import { membersOf, type RawJson } from "../../../core/json/raw";
import { parseStrictly } from "../../../core/json/strict";
import type { Context } from "../../../identity/tenancy/principal";
import { tokenIdOf } from "../../../tools/calls/conversation";
import { refuseIfInTrouble } from "../../http/respond";
import type { viewOperations } from "../contract/views";
import type { Handlers } from "../handler";
import { viewFilterOf, scopeOf } from "./scope";

/** The text is taken from the body as it was written, so large integers stay exact. */
export function givenArgumentsOf({ settings }: Context, given: unknown, bodyText: RawJson): RawJson {
  const json = typeof given === "string" ? given.trim() : (membersOf(bodyText).get("arguments") ?? "{}");
  // Any other has been checked with the body.
  const parsed = typeof given === "string" ? parseStrictly(json, settings.limits.nesting) : undefined;
  if (parsed?.ok === false) throw invalid("arguments", parsed.cause);
  if (!json.startsWith("{")) throw invalid("arguments", "must be an object");
  return json;
}

export const callTool: Handlers<typeof viewOperations>["callTool"] = async ({
  context,
  calls,
  callLimits,
  trace,
  params,
  body,
  bodyText,
  senderAddress,
}) => {
  refuseIfInTrouble(context.store);
  const json = givenArgumentsOf(context, body.arguments, bodyText);
  const call = {
    trace,
    name: body.name,
    params: new Map([["arguments", json]]),
    signal: undefined,
  };
  const scope = await scopeOf(context, params.member, body.thread);
  await callLimits.count(scope);
  const { token } = context;
  const sender = { via: token?.name, tokenId: token && tokenIdOf(token), address: senderAddress };
  const viewFilter = await viewFilterOf(context);
  const result = await calls.call(
    { scope, viewFilter, door: token ? "HTTP API" : "Dashboard", ...sender },
    call,
  );

  if (!result) throw new Problem("not_found", `Unknown tool: ${oneLine(body.name, 200)}`);
  const held = result.kind === "result" ? result.held : undefined;
  return { outcome: held ? "held" : result.kind, json: result.json, approval: held ?? null };
};
