import type { HiddenReason } from "../base/fields";
import { runYielding, type Steps } from "../base/steps";
import { compareText, oneLine } from "../base/text";
import { membersAt, membersOf, objectOf, setMembersAt, type RawJson } from "../json/raw";
import type { Era } from "../mcp/protocol";
import { taskSupportOf } from "../mcp/tasks";
import type { DeclaredTool, Hints, ProviderDefinition } from "../schemas/provider";
import { bindingOf, OPERATION_KEY } from "./binding";
import { definitionOfTool, inLegacyForm, type Definition } from "./definition";
import { deriveHints, HINT_NAMES } from "./hints";
import { joinedName, recordedName } from "./names";
import { withOverrides } from "./overrides";
import type { HiddenTool, Source, Tool, Toolset, ToolsetInput } from "./tool";
import { isValid, validateTool, type InvalidTool, type ValidTool } from "./validate";

export type { HiddenTool, Source, Tool, Toolset };

export function definitionNamed(tool: Tool, name: string, era: Era): RawJson {
  return `{"name":${JSON.stringify(name)},${tool.unnamed[era].slice(1)}`;
}

function withEffectiveHints(tool: ValidTool, hints: Hints, isOperation: boolean): Tool["unnamed"] {
  const members = new Map(tool.repaired);
  members.delete("name");
  if (isOperation) members.delete(OPERATION_KEY);
  const annotations = membersAt(members, "annotations");
  if (annotations.get("title") === "null") annotations.delete("title");
  for (const name of HINT_NAMES) {
    if (hints[name] === undefined) annotations.delete(`${name}Hint`);
    else annotations.set(`${name}Hint`, String(hints[name]));
  }
  if (members.get("annotations") !== "{}" || annotations.size > 0)
    setMembersAt(members, "annotations", annotations);
  const modern = objectOf(members);
  return { modern, legacy: inLegacyForm(members) ?? modern };
}

/** Only Toolscope's own conversion of a document states an operation. An MCP server's word for it is not taken. */
function operationOf({ members }: ValidTool, { openapi }: ProviderDefinition): Tool["operation"] {
  const stated = openapi === null ? undefined : members.get(OPERATION_KEY);
  const binding = stated === undefined ? undefined : bindingOf(stated);
  return binding && { binding, inputSchema: members.get("inputSchema") ?? "{}" };
}

function shape(tool: ValidTool, declared: DeclaredTool | undefined, input: ToolsetInput): Tool {
  const operation = operationOf(tool, input.definition);
  let definition: Definition | undefined;
  const { hints, reasons } = deriveHints({
    declared: declared && (declared.hints ?? {}),
    claimed: tool.annotations,
    trusted: input.definition.trusted,
    operation: operation?.binding.facts,
  });
  const joined = joinedName(input.slug, tool.name, input.maxToolName);
  return {
    upstreamName: tool.name,
    listedName: tool.name,
    joinedName: joined,
    recordedName: recordedName(input.slug, tool.name, joined),
    title: tool.title,
    description: tool.description,
    hints,
    hintReasons: reasons,
    declared,
    group: declared?.group ?? operation?.binding.group,
    operation,
    mirroredParams: tool.mirroredParams,
    taskSupport: taskSupportOf(tool.members),
    app: tool.app,
    repairs: tool.repairs,
    unnamed: withEffectiveHints(tool, hints, operation !== undefined),
    definition: () => (definition ??= definitionOfTool(tool, declared?.hints)),
  };
}

/** The catalog's tools, and in a published catalog also the declared ones that nobody has published. */
function* candidatesOf(
  input: ToolsetInput,
  declared: readonly DeclaredTool[],
): Steps<(ValidTool | InvalidTool)[]> {
  const listed: (ValidTool | InvalidTool)[] = [];
  for (const json of input.catalog.tools) {
    listed.push(validateTool(json, input.limits));
    yield;
  }
  if (input.source === "overlay") return listed;
  const names = new Set(listed.map(({ name }) => name));
  const unpublished = declared.filter(({ name, inputSchema }) => inputSchema && !names.has(name));
  const written = unpublished.map(({ name, description, inputSchema, inputSchemaJson }) => {
    const members = membersOf(JSON.stringify({ name, description }));
    return objectOf(members.set("inputSchema", inputSchemaJson ?? JSON.stringify(inputSchema)));
  });
  return [...listed, ...written.map((json) => validateTool(json, input.limits))];
}

function* toolsetSteps(input: ToolsetInput): Steps<Toolset> {
  const { maxTools } = input.definition;
  const declared = input.definition.tools.filter(({ internal }) => !internal);
  const declaredByName = new Map(declared.map((tool) => [tool.name, tool]));
  const candidates = yield* candidatesOf(input, declared);

  const tools = new Map<string, Tool>();
  const hidden: HiddenTool[] = [];
  const hide = (name: string, reason: HiddenReason, detail: string): void => {
    hidden.push({ upstreamName: name.length > 1024 ? oneLine(name, 1024) : name, reason, detail });
  };

  let undeclared = 0;
  for (const candidate of candidates) {
    yield;
    if (!isValid(candidate)) {
      hide(candidate.name, "invalid", `The definition cannot be used: ${candidate.cause}.`);
      continue;
    }
    const tool = shape(candidate, declaredByName.get(candidate.name), input);
    if (tools.has(tool.joinedName)) {
      hide(candidate.name, "invalid", "An earlier tool of this provider has the same name.");
    } else if (!tool.declared && ++undeclared > maxTools) {
      hide(candidate.name, "over_limit", `The provider lists more tools than its maxTools of ${maxTools}.`);
    } else {
      tools.set(tool.joinedName, tool);
    }
  }

  const offered = new Set(candidates.map(({ name }) => name));
  for (const { name } of declared.filter((tool) => !tool.inputSchema && !offered.has(tool.name))) {
    hide(name, "no_schema", "It is declared without a schema, and no discovery has given it one.");
  }

  const inOrder = [...tools.values()].sort((left, right) =>
    compareText(left.upstreamName, right.upstreamName),
  );
  return { tools: withOverrides(inOrder, hidden, input), hidden, instructions: input.catalog.instructions };
}

export function buildToolset(input: ToolsetInput): Promise<Toolset> {
  return runYielding(toolsetSteps(input));
}
