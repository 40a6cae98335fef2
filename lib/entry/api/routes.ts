import { z } from "zod";
import { email, label, memberRef, slug, thread } from "../../core/base/fields";
import { invalid, parseOrRefuse, Problem } from "../../core/base/problem";
import { methodNotAllowed } from "../http/respond";
import { operations, type OperationId } from "./contract";
import type { Operation } from "./contract/operation";

export interface Route {
  readonly id: OperationId;
  readonly operation: Operation;
  /** Still as they were sent. */
  readonly params: Record<string, string>;
}

export const PATH_PARAMS: Record<string, z.ZodType<string>> = {
  tenant: slug,
  member: memberRef,
  provider: slug,
  profile: slug,
  pack: label,
  thread,
  email,
  id: z.uuid(),
};

/** A malformed name of one of these simply names nothing. */
const LOOKED_UP = ["tenant", "provider", "profile", "pack", "id"];

const TABLE = Object.entries<Operation>(operations).map(([id, operation]) => ({
  id: id as OperationId,
  operation,
  pattern: new RegExp(`^${operation.path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}/?$`),
}));

export function findRoute(method: string | undefined, path: string): Route {
  const found = TABLE.find(({ operation, pattern }) => operation.method === method && pattern.test(path));
  if (found)
    return { id: found.id, operation: found.operation, params: { ...found.pattern.exec(path)?.groups } };
  const candidates = TABLE.filter(({ pattern }) => pattern.test(path));
  if (candidates.length > 0) throw methodNotAllowed(candidates.map(({ operation }) => operation.method));
  throw new Problem("not_found", "The API has no such route. See /api/v1/openapi.json.");
}

function decode(name: string, encoded: string): string {
  try {
    return decodeURIComponent(encoded);
  } catch {
    throw invalid(name, "is not properly percent-encoded");
  }
}

export function checkParam(name: string, encoded: string): string {
  const schema = PATH_PARAMS[name] ?? z.never();
  const value = decode(name, encoded);
  const checked = schema.safeParse(value);
  if (checked.success) return checked.data;
  if (LOOKED_UP.includes(name)) throw new Problem("not_found", `There is no such ${name}.`);
  // Only to name the field in the refusal: zod compiles each new object schema.
  return parseOrRefuse(z.object({ [name]: schema }), { [name]: value })[name] ?? "";
}
