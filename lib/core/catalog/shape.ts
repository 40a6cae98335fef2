// Clients refuse a whole list for one entry of the wrong shape. What every kind of entry shares is here.
import { z } from "zod";
import { placeIssues } from "../base/problem";
import { formatBytes, oneLine } from "../base/text";
import type { RawJson } from "../json/raw";
import type { Edits } from "./edits";

export interface ToolLimits {
  readonly maxDefinitionBytes: number;
  readonly maxSchemaDepth: number;
  readonly maxSchemaNodes: number;
  readonly maxNameBytes: number;
}

const icon = z.looseObject({
  src: z.string(),
  mimeType: z.string().optional(),
  sizes: z.array(z.string()).optional(),
  theme: z.enum(["light", "dark"]).optional(),
});

export const SHARED_FIELDS = {
  title: z.string().optional(),
  description: z.string().optional(),
  icons: z.array(icon).optional(),
  _meta: z.looseObject({}).optional(),
};

/** The places among those fields that an entry works without. `*` is any index. */
export const SHARED_DISPENSABLE = [
  ...Object.keys(SHARED_FIELDS),
  ...["icons.*", "icons.*.mimeType", "icons.*.sizes", "icons.*.theme"],
];

const MAX_NAMED = 5;

export function countNodes(value: unknown): number {
  if (typeof value !== "object" || value === null) return 1;
  return Object.values(value).reduce<number>((sum, child) => sum + countNodes(child), 1);
}

export function exceededSize(json: RawJson, { maxDefinitionBytes }: ToolLimits): string | undefined {
  const bytes = Buffer.byteLength(json);
  if (bytes <= maxDefinitionBytes) return undefined;
  return `it has ${formatBytes(bytes)}, which is over the limit of ${formatBytes(maxDefinitionBytes)}`;
}

function patternOf(path: readonly PropertyKey[]): string {
  return path.map((step) => (typeof step === "number" ? "*" : String(step))).join(".");
}

function valueAt(root: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce((holder, step) => (holder as Record<PropertyKey, unknown> | undefined)?.[step], root);
}

export type Fitted = { readonly repairs: string[] } | { readonly cause: string };

/** Removes the dispensable places that do not fit the shape. Any other misfit is a cause to leave the entry out. */
export function fitToShape(
  value: unknown,
  shape: z.ZodType,
  dispensable: readonly string[],
  edits: Edits,
): Fitted {
  const error = z.validate(shape, value) ? undefined : shape.safeParse(value).error;
  if (!error) return { repairs: [] };

  const removed = new Set<string>();
  for (const { path, message } of placeIssues(error)) {
    const last = path.findLastIndex((_, index) => dispensable.includes(patternOf(path.slice(0, index + 1))));
    if (last === -1) return { cause: oneLine([path.join("."), message].filter(Boolean).join(": "), 200) };
    const place = path.slice(0, last + 1);
    edits.remove(valueAt(value, path.slice(0, last)) as object, String(path[last]));
    // Some servers write null for "absent", so nothing is lost with it.
    if (valueAt(value, place) !== null) removed.add(place.join("."));
  }
  const named = [...removed].slice(0, MAX_NAMED).join(", ") + (removed.size > MAX_NAMED ? " and more" : "");
  return { repairs: removed.size > 0 ? [`Left out as malformed: ${named}.`] : [] };
}
