import { canonical } from "../json/canonical";
import { membersAt, objectOf, type RawJson, type RawObject } from "../json/raw";
import { makeTaskOptional } from "../mcp/tasks";
import type { Hints } from "../schemas/provider";
import { OPERATION_KEY } from "./binding";
import { digestOf } from "./catalog";
import { HINT_NAMES } from "./hints";
import type { ValidTool } from "./validate";

/** What somebody says yes to: a tool's description, schemas and stated hints. */
export interface Definition {
  readonly json: RawJson;
  readonly hash: string;
}

export const JUDGED_KEYS = ["name", "description", "inputSchema", "outputSchema", OPERATION_KEY];

/** Hints count as they were stated, so that trusting a provider changes no definition. */
export function definitionOfTool(
  tool: Pick<ValidTool, "members" | "annotations">,
  declaredHints: Hints | undefined,
): Definition {
  const judged: RawObject = new Map([...tool.members].filter(([key]) => JUDGED_KEYS.includes(key)));
  const claims = HINT_NAMES.map((name) => [name, tool.annotations[`${name}Hint`] ?? undefined]);
  for (const [key, stated] of Object.entries({ hints: Object.fromEntries(claims) as Hints, declaredHints })) {
    const json = JSON.stringify(stated ?? {});
    if (json !== "{}") judged.set(key, json);
  }
  const json = canonical(objectOf(judged));
  return { json, hash: digestOf(json) };
}

const AS_OBJECT: Record<string, RawJson | undefined> = { true: "{}", false: '{"not":{}}' };

/** Spells `true` and `false` properties as the objects that mean the same, and tells whether there were any. */
function spellOutBooleans(tool: RawObject, key: string): boolean {
  const schema = membersAt(tool, key);
  const properties = [...membersAt(schema, "properties")];
  if (!properties.some(([, property]) => AS_OBJECT[property])) return false;
  const spelled = properties.map(([name, property]) => [name, AS_OBJECT[property] ?? property] as const);
  tool.set(key, objectOf(schema.set("properties", objectOf(new Map(spelled)))));
  return true;
}

/**
 * Legacy clients refuse a whole list for two things that the modern revision allows: a boolean as a
 * property's schema, and output that is no object. They also refuse to call a tool that requires a
 * task. Returns undefined where the tool has none of these.
 */
export function inLegacyForm(members: RawObject): RawJson | undefined {
  const mayDiffer =
    members.has("outputSchema") ||
    members.has("execution") ||
    /true|false/.test(members.get("inputSchema") ?? "");
  if (!mayDiffer) return undefined;
  const tool = new Map(members);
  const hasOtherOutput =
    tool.has("outputSchema") && membersAt(tool, "outputSchema").get("type") !== '"object"';
  if (hasOtherOutput) tool.delete("outputSchema");
  const changes = [
    hasOtherOutput,
    makeTaskOptional(tool),
    spellOutBooleans(tool, "inputSchema"),
    spellOutBooleans(tool, "outputSchema"),
  ];
  return changes.includes(true) ? objectOf(tool) : undefined;
}
