import type { HiddenReason } from "../base/fields";
import { forEachYielding } from "../base/steps";
import { compareText, oneLine } from "../base/text";
import { membersOf, objectOf, objectPiecesOf, type RawJson } from "../json/raw";
import type { Era } from "../mcp/protocol";
import { taskSupportOf } from "../mcp/tasks";
import type { DeclaredTool, Hints, ProviderDefinition } from "../schemas/provider";
import { bindingOf, OPERATION_KEY } from "./binding";
import { definitionOfTool, inLegacyForm, type Definition } from "./definition";
import { deriveHints, HINT_NAMES, type DerivedHints, type HintSources } from "./hints";
import { joinedName, recordedName } from "./names";
import { withOverrides } from "./overrides";
import type { HiddenTool, Source, Tool, Toolset, ToolsetInput } from "./tool";
import { isValid, statedMembersOf, validateTool, type Annotations, type ValidTool } from "./validate";

export type { HiddenTool, Source, Tool, Toolset };

export function definitionNamed(tool: Tool, name: string, era: Era): RawJson {
  return `{"name":${JSON.stringify(name)},${tool.unnamed[era].slice(1)}`;
}

/** A tool's effective hints, and its annotations with those in place. Absent where nothing is left of them. */
interface Hinted extends DerivedHints {
  readonly annotations: RawJson | undefined;
}

function hintedOf(written: RawJson | undefined, sources: HintSources): Hinted {
  const { hints, reasons } = deriveHints(sources);
  const members = membersOf(written ?? "{}");
  if (members.get("title") === "null") members.delete("title");
  for (const name of HINT_NAMES) {
    if (hints[name] === undefined) members.delete(`${name}Hint`);
    else members.set(`${name}Hint`, String(hints[name]));
  }
  const annotations = members.size > 0 || written === "{}" ? objectOf(members) : undefined;
  return { hints, reasons, annotations };
}

function unnamedOf(tool: ValidTool, { annotations }: Hinted, isOperation: boolean): Tool["unnamed"] {
  const members = new Map(tool.repaired);
  members.delete("name");
  if (isOperation) members.delete(OPERATION_KEY);
  if (annotations === undefined) members.delete("annotations");
  else members.set("annotations", annotations);
  // Joined at once, it is one string to keep and not a tree of pieces.
  const modern = objectPiecesOf(members).join("");
  return { modern, legacy: inLegacyForm(members) ?? modern };
}

/** Made apart from the tool, it holds on to nothing but the text. */
function lazyDefinition(
  json: RawJson,
  annotations: Annotations,
  declared: Hints | undefined,
): () => Definition {
  let definition: Definition | undefined;
  return () => (definition ??= definitionOfTool({ members: statedMembersOf(json), annotations }, declared));
}

/** Only Toolscope's own conversion of a document states an operation. An MCP server's word for it is not taken. */
function operationOf({ members }: ValidTool, { openapi }: ProviderDefinition): Tool["operation"] {
  const stated = openapi === null ? undefined : members.get(OPERATION_KEY);
  const binding = stated === undefined ? undefined : bindingOf(stated);
  return binding && { binding, inputSchema: members.get("inputSchema") ?? "{}" };
}

class ToolsetBuilder {
  readonly #tools = new Map<string, Tool>();
  readonly #hidden: HiddenTool[] = [];
  readonly #offered = new Set<string>();
  readonly #declared: ReadonlyMap<string, DeclaredTool>;
  /** By the text of the annotations, of which a catalog has few different ones. */
  readonly #hinted = new Map<RawJson | undefined, Hinted>();
  #undeclared = 0;

  constructor(private readonly input: ToolsetInput) {
    const declared = input.definition.tools.filter(({ internal }) => !internal);
    this.#declared = new Map(declared.map((tool) => [tool.name, tool]));
  }

  add(json: RawJson): void {
    const { maxTools } = this.input.definition;
    const candidate = validateTool(json, this.input.limits);
    const { name } = candidate;
    this.#offered.add(name);
    if (!isValid(candidate)) {
      this.#hide(name, "invalid", `The definition cannot be used: ${candidate.cause}.`);
      return;
    }
    const tool = this.#shape(json, candidate);
    if (this.#tools.has(tool.joinedName)) {
      this.#hide(name, "invalid", "An earlier tool of this provider has the same name.");
    } else if (!tool.declared && ++this.#undeclared > maxTools) {
      this.#hide(name, "over_limit", `The provider lists more tools than its maxTools of ${maxTools}.`);
    } else {
      this.#tools.set(tool.joinedName, tool);
    }
  }

  /** A published catalog also has the declared tools that nobody has published. */
  finish(): Toolset {
    const { input } = this;
    const unlisted = [...this.#declared.values()].filter(({ name }) => !this.#offered.has(name));
    const written = input.source === "overlay" ? [] : unlisted.filter(({ inputSchema }) => inputSchema);
    for (const { name, description, inputSchema, inputSchemaJson } of written) {
      const members = membersOf(JSON.stringify({ name, description }));
      this.add(objectOf(members.set("inputSchema", inputSchemaJson ?? JSON.stringify(inputSchema))));
    }
    for (const { name } of unlisted.filter(({ inputSchema }) => !inputSchema))
      this.#hide(name, "no_schema", "It is declared without a schema, and no discovery has given it one.");

    const hidden = this.#hidden;
    const inOrder = [...this.#tools.values()].sort((left, right) =>
      compareText(left.upstreamName, right.upstreamName),
    );
    return { tools: withOverrides(inOrder, hidden, input), hidden, instructions: input.catalog.instructions };
  }

  #hide(name: string, reason: HiddenReason, detail: string): void {
    this.#hidden.push({ upstreamName: name.length > 1024 ? oneLine(name, 1024) : name, reason, detail });
  }

  #hintedOf(tool: ValidTool, declared: DeclaredTool | undefined, operation: Tool["operation"]): Hinted {
    const written = tool.repaired.get("annotations");
    const derive = (): Hinted =>
      hintedOf(written, {
        declared: declared && (declared.hints ?? {}),
        claimed: tool.annotations,
        trusted: this.input.definition.trusted,
        operation: operation?.binding.facts,
      });
    if (declared ?? operation) return derive();
    const hinted = this.#hinted.get(written) ?? derive();
    this.#hinted.set(written, hinted);
    return hinted;
  }

  #shape(json: RawJson, tool: ValidTool): Tool {
    const { slug, definition, maxToolName } = this.input;
    const declared = this.#declared.get(tool.name);
    const operation = operationOf(tool, definition);
    const hinted = this.#hintedOf(tool, declared, operation);
    const joined = joinedName(slug, tool.name, maxToolName);
    return {
      upstreamName: tool.name,
      listedName: tool.name,
      joinedName: joined,
      recordedName: recordedName(slug, tool.name, joined),
      title: tool.title,
      description: tool.description,
      hints: hinted.hints,
      hintReasons: hinted.reasons,
      declared,
      group: declared?.group ?? operation?.binding.group,
      operation,
      mirroredParams: tool.mirroredParams,
      taskSupport: taskSupportOf(tool.members),
      app: tool.app,
      repairs: tool.repairs,
      unnamed: unnamedOf(tool, hinted, operation !== undefined),
      definition: lazyDefinition(json, tool.annotations, declared?.hints),
    };
  }
}

export async function buildToolset(input: ToolsetInput): Promise<Toolset> {
  const builder = new ToolsetBuilder(input);
  await forEachYielding(input.catalog.tools, (json) => builder.add(json));
  return builder.finish();
}
