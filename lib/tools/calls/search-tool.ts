import { z } from "zod";
import { placeIssues } from "../../core/base/problem";
import { oneLine } from "../../core/base/text";
import { CONNECTIONS_TOOL } from "../../core/catalog/names";
import type { Tool } from "../../core/catalog/toolset";
import { membersOf, type RawJson } from "../../core/json/raw";
import { DEFAULT_LIMIT, MAX_LIMIT, MAX_QUERY_LENGTH } from "../../core/search/definitions";
import type { ToolSearch } from "../search/tool-search";
import type { View } from "../view/view";
import { parsedArgumentsOf, type Call, type Handled } from "./call";
import { errorResult, structuredResult } from "./results";

const LIMIT_RANGE = `must be a whole number from 1 to ${MAX_LIMIT}`;

const searchArguments = z.object({
  query: z
    .string("must be text")
    .max(MAX_QUERY_LENGTH, `is longer than the limit of ${MAX_QUERY_LENGTH} characters`)
    .trim()
    .min(1, "must not be empty"),
  limit: z.int(LIMIT_RANGE).min(1, LIMIT_RANGE).max(MAX_LIMIT, LIMIT_RANGE).nullish(),
});

export function invalidArguments(error: z.ZodError): Handled {
  const faults = placeIssues(error).map(({ path, message }) =>
    `${path.map(String).join(".")} ${message}`.trim(),
  );
  return {
    result: errorResult(`Invalid arguments: ${oneLine(faults.join("; "), 500)}.`),
    outcome: "refused",
  };
}

function entryOf(view: View, tool: Tool): RawJson {
  const members = membersOf(tool.unnamed.modern);
  const named = JSON.stringify({
    name: view.nameOf(tool),
    description: tool.description ?? tool.title ?? "",
  });
  const inputSchema = members.get("inputSchema") ?? "{}";
  return `${named.slice(0, -1)},"inputSchema":${inputSchema},"annotations":${members.get("annotations") ?? "{}"}}`;
}

/** Answers `toolscope__search`. */
export async function searchTools(search: ToolSearch, view: View, call: Call): Promise<Handled> {
  const parsed = searchArguments.safeParse(parsedArgumentsOf(call));
  if (!parsed.success) return invalidArguments(parsed.error);
  const tools = await search.find(view, parsed.data.query, parsed.data.limit ?? DEFAULT_LIMIT);
  const json = `{"tools":[${tools.map((tool) => entryOf(view, tool)).join(",")}]}`;
  if (tools.length > 0) return { result: structuredResult(json, json), outcome: "ok" };

  const isJoined = view.viewFilter.provider === undefined;
  const more = isJoined ? `, or call ${CONNECTIONS_TOOL} to see whether its provider is connected` : "";
  return { result: structuredResult(`No tool matches. Try other words${more}.`, json), outcome: "ok" };
}
