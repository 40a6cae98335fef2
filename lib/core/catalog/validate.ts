import { z } from "zod";
import { oneLine } from "../base/text";
import { isRecord, membersOf, type RawJson, type RawObject } from "../json/raw";
import { shapeOf } from "../json/strict";
import { mayMirror, mirroredParamsOf, type MirroredParam } from "../mcp/mirrored-headers";
import { UNUSABLE_KEY } from "./binding";
import { Edits } from "./edits";
import {
  inputSchemaShape,
  isEmptyList,
  MAY_BE_INFINITE,
  repairInputSchema,
  repairNumbers,
} from "./input-schema";
import { repairOutputSchema } from "./output-schema";
import {
  countNodes,
  exceededSize,
  fitToShape,
  SHARED_DISPENSABLE,
  SHARED_FIELDS,
  type ToolLimits,
} from "./shape";
import { appOf, type App } from "./widgets";

export type { ToolLimits };

const annotations = z.looseObject({
  title: z.string().nullish(),
  readOnlyHint: z.boolean().nullish(),
  destructiveHint: z.boolean().nullish(),
  idempotentHint: z.boolean().nullish(),
  openWorldHint: z.boolean().nullish(),
});
export type Annotations = z.output<typeof annotations>;

const toolShape = z.looseObject({
  name: z.string().min(1),
  ...SHARED_FIELDS,
  inputSchema: inputSchemaShape,
  outputSchema: z.looseObject({}).optional(),
  annotations: annotations.optional(),
  execution: z
    .looseObject({ taskSupport: z.enum(["required", "optional", "forbidden"]).optional() })
    .optional(),
});
type ToolShape = z.output<typeof toolShape>;
const compiledShape = z.compile(toolShape);

/** A malformed hint is not among them: the policy may depend on what it was meant to say. */
const DISPENSABLE = [
  ...SHARED_DISPENSABLE,
  "outputSchema",
  "annotations.title",
  "execution",
  "execution.taskSupport",
];

const NONE: readonly never[] = [];

export interface ValidTool {
  readonly name: string;
  readonly title: string | null;
  readonly description: string | null;
  readonly annotations: Annotations;
  readonly mirroredParams: readonly MirroredParam[];
  readonly app: App | undefined;
  /** The whole definition as the provider wrote it, unknown fields included. Grants name this, so no repair voids one. */
  readonly members: RawObject;
  /** The same as clients get it. */
  readonly repaired: RawObject;
  /** What differs between the two, for people. */
  readonly repairs: readonly string[];
}

export interface InvalidTool {
  readonly name: string;
  readonly cause: string;
}

function exceededLimit(
  name: string,
  json: RawJson,
  tool: Record<string, unknown>,
  limits: ToolLimits,
): string | undefined {
  if (Buffer.byteLength(name) > limits.maxNameBytes) {
    return `its name is longer than the limit of ${limits.maxNameBytes} bytes`;
  }
  // A node takes at least a character.
  if (json.length <= limits.maxSchemaNodes && shapeOf(json).depth <= limits.maxSchemaDepth) return undefined;
  for (const [key, value] of membersOf(json)) {
    if (shapeOf(value).depth > limits.maxSchemaDepth) {
      return `${oneLine(key, 40)} is nested deeper than the limit of ${limits.maxSchemaDepth} levels`;
    }
    if ((key.endsWith("Schema") || key === "icons") && countNodes(tool[key]) > limits.maxSchemaNodes) {
      return `${oneLine(key, 40)} has more nodes than the limit of ${limits.maxSchemaNodes}`;
    }
  }
  return undefined;
}

interface Repaired {
  readonly json: RawJson;
  readonly value: unknown;
  readonly repairs: readonly string[];
}

function edited(json: RawJson, value: unknown, edits: Edits, repairs: readonly string[]): Repaired {
  const after = edits.apply(json, value);
  return { json: after, value: after === json ? value : JSON.parse(after), repairs };
}

/** Most tools are. Each repair but those of numbers and of an output schema is for a misfit of the shape. */
function isSound(json: RawJson, tool: Record<string, unknown>): boolean {
  return tool.outputSchema === undefined && z.validate(compiledShape, tool) && !MAY_BE_INFINITE.test(json);
}

/** Returns the cause where the tool is past repair. */
function repair(json: RawJson, tool: Record<string, unknown>): Repaired | string {
  const edits = new Edits();
  if (tool.annotations === null || isEmptyList(tool.annotations)) edits.remove(tool, "annotations");
  const repairs = repairNumbers(json, tool, edits).concat(
    repairInputSchema(tool, edits),
    repairOutputSchema(tool, edits),
  );
  const first = edited(json, tool, edits, repairs);

  const removals = new Edits();
  const fitted = fitToShape(first.value, compiledShape, DISPENSABLE, removals);
  if ("cause" in fitted) return fitted.cause;
  return edited(first.json, first.value, removals, repairs.concat(fitted.repairs));
}

/** Some servers write null for "absent". */
export function statedMembersOf(json: RawJson): RawObject {
  const members = membersOf(json);
  if (!json.includes("null")) return members;
  members.forEach((value, key) => {
    if (value === "null" && Object.hasOwn(toolShape.shape, key)) members.delete(key);
  });
  return members;
}

/** Clients refuse a whole list for one bad tool, so each is repaired where that is harmless, and else invalid. */
export function validateTool(json: RawJson, limits: ToolLimits): ValidTool | InvalidTool {
  const value: unknown = JSON.parse(json);
  if (!isRecord(value) || typeof value.name !== "string") return { name: "", cause: "it has no name" };
  const name = value.name;
  const unusable = value[UNUSABLE_KEY];
  if (typeof unusable === "string" && !value.inputSchema) return { name, cause: oneLine(unusable, 300) };

  const exceeded = exceededSize(json, limits) ?? exceededLimit(name, json, value, limits);
  if (exceeded) return { name, cause: exceeded };
  const sound = isSound(json, value) ? { json, value, repairs: NONE } : repair(json, value);
  if (typeof sound === "string") return { name, cause: sound };
  const tool = sound.value as ToolShape;
  const mirroredParams = mayMirror(json) ? mirroredParamsOf(tool.inputSchema) : NONE;
  if (!mirroredParams) return { name, cause: "its schema declares x-mcp-header wrongly" };

  const members = statedMembersOf(json);
  return {
    name,
    title: tool.title ?? tool.annotations?.title ?? null,
    description: tool.description ?? null,
    annotations: tool.annotations ?? {},
    mirroredParams,
    app: appOf(tool._meta),
    members,
    repaired: sound.json === json ? members : membersOf(sound.json),
    repairs: sound.repairs,
  };
}

export function isValid(tool: ValidTool | InvalidTool): tool is ValidTool {
  return !("cause" in tool);
}
