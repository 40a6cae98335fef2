// The dashboard's build puts this file's result in its place, so that no page has to load and build every schema.
// It may therefore export only `routes`, as plain data.
import type { z } from "zod";
import { API_ROOT, operations, type OperationId } from ".";
import type { Operation } from "./operation";

/** What a client needs to know of an operation. */
export interface Route extends Pick<Operation, "method" | "tagged"> {
  readonly path: string;
  /** The values of its `sort` parameter. */
  readonly sorts?: { readonly all: readonly string[]; readonly usual: string };
}

function routeOf({ method, path, tagged, query }: Operation): Route {
  const sort = query?.shape.sort as z.ZodDefault<z.ZodEnum<Record<string, string>>> | undefined;
  const sorts = sort && { all: sort.unwrap().options, usual: sort.parse(undefined) };
  return { method, path: API_ROOT + path, tagged, sorts };
}

export const routes = Object.fromEntries(
  Object.entries(operations).map(([id, operation]) => [id, routeOf(operation)]),
) as Record<OperationId, Route>;
