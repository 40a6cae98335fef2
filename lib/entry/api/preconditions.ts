// An edit's `expected` is compared inside the edit's own transaction, so that of two rival saves only one passes.
import { isDeepStrictEqual } from "node:util";
import { Problem, type Difference } from "../../core/base/problem";
import type { Context } from "../../identity/tenancy/principal";
import type { Db } from "../../store/store";
import type { Expected } from "./contract/edits";
import type { Operation } from "./contract/operation";
import { editedBy } from "./edited-items";

type Fields = Readonly<Record<string, unknown>>;

function asSent(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value ?? null));
}

function differencesOf(item: Fields, expected: Fields, changes: Fields): Difference[] {
  return Object.entries(expected).flatMap(([field, value]) => {
    const current = asSent(item[field]);
    const isAsExpected = isDeepStrictEqual(current, asSent(value));
    // Somebody has made the same change, or this request is a retry.
    const isAsWanted = field in changes && isDeepStrictEqual(current, asSent(changes[field]));
    return isAsExpected || isAsWanted ? [] : [{ field, expected: value, current }];
  });
}

function refuseUnexpected(name: string, item: object | null, expected: Expected, changes: Fields): void {
  if (expected === null) {
    if (item) throw new Problem("conflict", `${name} already exists, so nothing was saved.`);
    return;
  }
  if (!item) throw new Problem("not_found", `${name} has been removed, so nothing was saved.`);
  const differences = differencesOf(item as Fields, expected, changes);
  if (differences.length === 0) return;
  const fields = differences.map(({ field }) => (field === "fingerprint" ? "the secret" : field)).join(", ");
  throw new Problem("conflict", `Nothing was saved, because somebody else has changed ${fields}.`, {
    differences,
  });
}

interface Request {
  readonly context?: Context;
  readonly params: Record<string, string>;
  readonly body: unknown;
}

/** Moves `expected` from an edit's body into its context, where `change` checks it. */
export function withPrecondition<Given extends Request>(operation: Operation, request: Given): Given {
  const item = editedBy(operation);
  const { context, params } = request;
  if (!item || !context) return request;
  const { expected, ...changes } = request.body as { expected?: Expected };
  if (expected === undefined) return request;

  const precondition = async (db: Db): Promise<void> =>
    refuseUnexpected(item.name(params), await item.read(db, context, params, changes), expected, changes);
  return { ...request, body: changes, context: { ...context, precondition } };
}
