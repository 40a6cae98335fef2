import type { Role } from "../base/fields";
import { alternativesOf, compileGlobs } from "../base/glob";
import { ArgumentSchema } from "../catalog/argument-schema";
import { DANGEROUS, HINT_NAMES } from "../catalog/hints";
import type { Tool } from "../catalog/toolset";
import { membersOf } from "../json/raw";
import { describeCallConditions } from "../schemas/condition-words";
import type { OperationFacts } from "../schemas/operation";
import { CALLER_FIELDS, TOOL_FIELDS, type Match, type Rule, type TextField } from "../schemas/policy";
import type { Hints } from "../schemas/provider";

/** What a tool is. Providers state it; nothing here says what it may do. */
export interface ToolFacts extends Partial<OperationFacts> {
  readonly provider: string;
  readonly name: string;
  readonly group?: string | undefined;
  readonly hints: Hints;
  /** Absent where no definition of the tool is known. */
  readonly argumentSchema?: (() => ArgumentSchema) | undefined;
}

const argumentSchemas = new WeakMap<Tool, ArgumentSchema>();

/** Rules see the arguments that an override fixes, so the schema is the one without the override. */
function argumentSchemaOf(tool: Tool): ArgumentSchema {
  const known = argumentSchemas.get(tool);
  if (known) return known;
  const json = membersOf((tool.original ?? tool).unnamed.modern).get("inputSchema") ?? "{}";
  const schema = new ArgumentSchema(json, (name) => tool.fixed?.has(name) === true, tool.operation?.binding);
  argumentSchemas.set(tool, schema);
  return schema;
}

export function factsOf(provider: string, tool: Tool): ToolFacts {
  const { upstreamName: name, group, hints, operation } = tool;
  let schema: ArgumentSchema | undefined;
  const argumentSchema = (): ArgumentSchema => (schema ??= argumentSchemaOf(tool));
  return { provider, name, group, hints, argumentSchema, ...operation?.binding.facts };
}

export interface CallerFacts {
  readonly handle: string;
  readonly role: Role;
  readonly groups: readonly string[];
  /** A service account has no person to ask. */
  readonly service?: boolean | null | undefined;
}

/** Fields whose values are words, which ignore letter case. */
const WORD_FIELDS: readonly TextField[] = ["method", "scope", "verb", "role"];

type Condition<Facts> = (facts: Facts) => boolean;

function textCondition(
  wanted: string | string[],
  field: TextField,
  ignoreCase = WORD_FIELDS.includes(field),
): Condition<readonly string[]> {
  const globs = [wanted].flat();
  if (!ignoreCase) return compileGlobs(globs);
  const inLowerCase = (text: string): string => text.toLowerCase();
  const matches = compileGlobs(globs.map(inLowerCase));
  return (values) => matches(values.map(inLowerCase));
}

function callerConditions({ match: { member, role, memberGroup } }: Rule): Condition<CallerFacts>[] {
  const conditions: Condition<CallerFacts>[] = [];
  if (member !== undefined) {
    const [byEmail, byId] = [textCondition(member, "member", true), textCondition(member, "member", false)];
    conditions.push(({ handle }) => (handle.includes("@") ? byEmail : byId)([handle]));
  }
  if (role !== undefined) {
    const matches = textCondition(role, "role");
    conditions.push((caller) => matches([caller.role]));
  }
  if (memberGroup !== undefined) {
    const matches = textCondition(memberGroup, "memberGroup");
    conditions.push(({ groups }) => matches(groups));
  }
  return conditions;
}

/** Such a rule also catches what cannot be judged, and any other never does. */
export function tightens({ permission }: Rule): boolean {
  return permission === "ask" || permission === "deny";
}

function toolConditions(rule: Rule): Condition<ToolFacts>[] {
  const { match } = rule;
  const conditions: Condition<ToolFacts>[] = [];
  for (const name of HINT_NAMES) {
    const wanted = match[name];
    const ifUnknown = tightens(rule) ? DANGEROUS[name] : undefined;
    if (wanted !== undefined) conditions.push(({ hints }) => wanted === (hints[name] ?? ifUnknown));
  }
  for (const field of TOOL_FIELDS) {
    const wanted = match[field];
    if (wanted === undefined) continue;
    const matches = textCondition(wanted, field);
    conditions.push((tool) => {
      const fact = tool[field];
      return fact !== undefined && matches([fact]);
    });
  }
  return conditions;
}

/** Each rule is tried on every tool, so its globs are read only once. */
export function compiledOnce<Compiled>(compile: (rule: Rule) => Compiled): (rule: Rule) => Compiled {
  const known = new WeakMap<Rule, Compiled>();
  return (rule) => {
    let compiled = known.get(rule);
    if (compiled === undefined) known.set(rule, (compiled = compile(rule)));
    return compiled;
  };
}

function allOf<Facts>(compile: (rule: Rule) => Condition<Facts>[]): (rule: Rule, facts: Facts) => boolean {
  const conditionsOf = compiledOnce(compile);
  return (rule, facts) => {
    for (const holds of conditionsOf(rule)) if (!holds(facts)) return false;
    return true;
  };
}

export const matchesCaller = allOf(callerConditions);
export const matchesTool = allOf(toolConditions);

const aboutCallers = new WeakMap<readonly Rule[], Rule[]>();

/** One rule for each way in which the rules pick callers. Thousands of rules name only a few groups. */
function rulesAboutCallers(rules: readonly Rule[]): Rule[] {
  const keyOf = ({ match }: Rule): string => JSON.stringify(CALLER_FIELDS.map((field) => match[field]));
  let distinct = aboutCallers.get(rules);
  if (!distinct) {
    distinct = [...new Map(rules.map((rule) => [keyOf(rule), rule])).values()];
    aboutCallers.set(rules, distinct);
  }
  return distinct;
}

/** Equal for callers whom the rules cannot tell apart, and who can therefore share decisions. */
export function callerKeyOf(rules: readonly Rule[], caller: CallerFacts): string {
  const markOf = (rule: Rule): string => {
    try {
      return matchesCaller(rule, caller) ? "1" : "0";
    } catch {
      return "!";
    }
  };
  return (caller.service ? "s" : "") + rulesAboutCallers(rules).map(markOf).join("");
}

function alternativesIn(wanted: string | string[] = []): string[] {
  const plain = [wanted].flat().filter((glob) => !glob.startsWith("!"));
  return plain.flatMap((glob) => alternativesOf(glob) ?? []);
}

/** Whether `describeMatch` has the same words for every tool. */
export const isDescribedAlike = compiledOnce(({ match }) =>
  TOOL_FIELDS.every((field) => match[field] === undefined || alternativesIn(match[field]).length <= 1),
);

/** The one glob that this fact is matched by. */
function globFor(wanted: string | string[], field: TextField, fact: string): string {
  const alternatives = alternativesIn(wanted);
  if (alternatives.length === 1) return alternatives.join("");
  return alternatives.find((glob) => textCondition(glob, field)([fact])) ?? "not excluded";
}

/** For a rule that matches. Members and their agents read it, so it names no other member and no other tool. */
export function describeMatch(match: Match, tool: ToolFacts): string {
  const describe = (field: string, wanted: string | string[] | boolean): string => {
    if (field === "member") return "this one";
    const toolField = TOOL_FIELDS.find((known) => known === field);
    if (toolField && typeof wanted !== "boolean") return globFor(wanted, toolField, tool[toolField] ?? "");
    return [wanted].flat().join(" or ");
  };
  const { arguments: args, contains, after, ...fields } = match;
  const parts = Object.entries(fields).map(([field, wanted]) => `${field}: ${describe(field, wanted)}`);
  return (
    [...parts, ...describeCallConditions({ arguments: args, contains, after })].join(", ") || "everything"
  );
}
