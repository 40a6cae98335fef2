import type { z } from "zod";
import type { OperationId, Operations } from "./contract";
import { problemDocument, type OutputOf, type ParamsOf, type ProblemDocument } from "./contract/operation";
import { routes, type Route } from "./contract/routes";

type QueryPart<Op> = Op extends { query: infer Schema extends z.ZodType }
  ? { query?: z.input<Schema> }
  : unknown;
type BodyPart<Op> = Op extends { body: infer Schema extends z.ZodType } ? { body: z.input<Schema> } : unknown;

/** The path's parameters by name, beside `query` and `body`. */
export type ApiInput<Id extends OperationId> = ParamsOf<Operations[Id]> &
  QueryPart<Operations[Id]> &
  BodyPart<Operations[Id]>;

export type ApiOutput<Id extends OperationId> = OutputOf<Operations[Id]>;

export type ApiClient = <Id extends OperationId>(id: Id, input: ApiInput<Id>) => Promise<ApiOutput<Id>>;

export class ApiError extends Error {
  constructor(readonly problem: ProblemDocument) {
    super(problem.detail);
  }
}

export interface ApiRequest {
  readonly method: string;
  readonly headers: Record<string, string>;
  readonly body: string | undefined;
}

export type ApiResponse = Pick<Response, "status" | "statusText" | "json"> & { readonly headers?: Headers };

interface ClientOptions {
  /** Absent in a browser, which calls its own origin with its cookie. */
  readonly url?: string;
  readonly token?: string;
  /** In place of `fetch`. */
  readonly send?: (url: string, request: ApiRequest) => Promise<ApiResponse>;
}

interface TaggedAnswer {
  readonly tag: string;
  readonly output: unknown;
}

/** More than one page reads at a time. */
const KEPT_ANSWERS = 8;

function keep(answers: Map<string, TaggedAnswer>, address: string, answer: TaggedAnswer): void {
  answers.delete(address);
  answers.set(address, answer);
  const [oldest = address] = answers.keys();
  if (answers.size > KEPT_ANSWERS) answers.delete(oldest);
}

function addressOf(route: Route, input: Record<string, unknown>): string {
  const path = route.path.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(String(input[name])));
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(input.query ?? {})) {
    if (value !== undefined && value !== null && value !== "") query.set(name, String(value));
  }
  const search = query.toString();
  return `${path}${search ? "?" : ""}${search}`;
}

/** For a link to an operation that returns a file. */
export function linkTo<Id extends OperationId>(id: Id, input: ApiInput<Id>): string {
  return addressOf(routes[id], input);
}

async function problemOf(response: ApiResponse): Promise<ProblemDocument> {
  const parsed = problemDocument.safeParse(await response.json().catch(() => undefined));
  if (parsed.success) return parsed.data;
  const detail = `The server answered HTTP ${response.status}.`;
  return {
    type: "about:blank",
    title: response.statusText,
    status: response.status,
    code: "unknown",
    detail,
  };
}

/** An answer that has not changed since this client last read it is the same object again, so do not alter one. */
export function createApiClient({ url = "", token, send }: ClientOptions = {}): ApiClient {
  // In memory, since the browser's own cache would write a member's view to disk.
  const answers = new Map<string, TaggedAnswer>();
  return async <Id extends OperationId>(id: Id, typedInput: ApiInput<Id>): Promise<ApiOutput<Id>> => {
    const route = routes[id];
    const input = typedInput as Record<string, unknown>;
    const headers: Record<string, string> = {};
    if (token) headers.authorization = `Bearer ${token}`;
    if (input.body !== undefined) headers["content-type"] = "application/json";
    const address = url + addressOf(route, input);
    const held = route.tagged && answers.get(address);
    if (held) headers["if-none-match"] = held.tag;

    const response = await (send ?? fetch)(address, {
      method: route.method,
      headers,
      body: input.body === undefined ? undefined : JSON.stringify(input.body),
    });
    if (held && response.status === 304) return held.output as ApiOutput<Id>;
    if (response.status < 200 || response.status >= 300) throw new ApiError(await problemOf(response));
    const output: unknown = response.status === 204 ? undefined : await response.json();
    const tag = route.tagged && response.headers?.get("etag");
    if (tag) keep(answers, address, { tag, output });
    return output as ApiOutput<Id>;
  };
}
