// `toolscope__call` and `toolscope__call_read_only`, which stand for a call to the tool that they name.
import { z } from "zod";
import { oneLine } from "../../core/base/text";
import { isRecord, membersOf } from "../../core/json/raw";
import { parseStrictly } from "../../core/json/strict";
import { CALL_TOOL, READ_ONLY_CALL_TOOL, SEARCH_TOOL } from "../../core/search/names";
import { ArgumentChecker, isUnchecked } from "../../formats/openapi/arguments";
import type { Services } from "../../store/services";
import { fixedArgumentsOf } from "../../upstream/rest/headers";
import { targetOf } from "../discovery/target";
import { isSearchable } from "../search/listing";
import { inputSchemaOf } from "../search/searchable";
import type { FoundTool, View } from "../view/view";
import { argumentsOf, parsedArgumentsOf, type Call, type Handled } from "./call";
import type { PreparedCall } from "./forward";
import { errorResult, structuredResult, type CallResult } from "./results";
import { invalidArguments } from "./search-tool";

const callArguments = z.strictObject({
  name: z.string("must be a tool's name"),
  arguments: z.unknown().optional(),
});

const checker = new ArgumentChecker();

function refused(text: string): Handled {
  return { result: errorResult(text), outcome: "refused" };
}

/** Only a model makes such a call, and a client's guard judges it by this name, so no other may lead to the tool. */
export function isFoundAs(name: string, view: View, { tool }: FoundTool): boolean {
  return view.nameOf(tool) === name && isSearchable(view, tool);
}

export function noSuchTool(name: string): CallResult {
  return errorResult(`Unknown tool: ${oneLine(name, 200)}. Give a name exactly as ${SEARCH_TOOL} gave it.`);
}

/** The call that this one stands for, or why there is none. */
export function namedCall({ settings }: Services, outer: Call): Call | Handled {
  const parsed = callArguments.safeParse(parsedArgumentsOf(outer));
  if (!parsed.success) return invalidArguments(parsed.error);

  let value = parsed.data.arguments ?? {};
  const written = membersOf(argumentsOf(outer)).get("arguments") ?? "null";
  let json = written === "null" ? "{}" : written;
  // Some models write an object whose fields they were not told as text.
  if (typeof value === "string") {
    json = value.trim();
    const inner = parseStrictly(json, settings.limits.nesting);
    if (!inner.ok) return refused(`Invalid arguments: arguments ${inner.cause}.`);
    value = inner.value ?? "";
  }
  if (!isRecord(value)) return refused("Invalid arguments: arguments must be an object.");
  return {
    ...outer,
    name: parsed.data.name,
    params: new Map(outer.params).set("arguments", json),
    // The request's headers mirror the arguments of the built-in tool.
    checkHeaders: undefined,
    through: outer.name,
  };
}

/** A REST service's schema may require what the provider's own address or headers supply. */
function suppliedArgumentsOf({ tool, scoped, credential }: PreparedCall): string[] {
  if (!tool.operation) return [];
  const target = targetOf(scoped, credential, scoped.scope.member.id, () => undefined);
  return fixedArgumentsOf(target, tool.operation.binding);
}

/** The client has seen neither this tool's hints nor its schema, so both are checked here. */
export function refusalOfNamedCall(prepared: PreparedCall): Handled | undefined {
  const { call, tool } = prepared;
  if (call.through === READ_ONLY_CALL_TOOL && tool.hints.readOnly !== true)
    return refused(`${call.name} is not known to be read-only, and was not called. Use ${CALL_TOOL}.`);

  const schema = inputSchemaOf(tool);
  const given = tool.fixed?.leaveOut(argumentsOf(call)) ?? argumentsOf(call);
  const faults = checker.faultsOf(schema, given, suppliedArgumentsOf(prepared));
  // A schema that cannot be compiled is left to its provider, as it is for a listed tool.
  if (faults.length === 0 || isUnchecked(faults)) return undefined;
  const text = `Invalid arguments: ${faults.join("; ")}. ${call.name} was not called. Its input schema is ${schema}`;
  return {
    result: structuredResult(text, `{"inputSchema":${schema}}`, { isError: true }),
    outcome: "refused",
  };
}
