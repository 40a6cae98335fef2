import type { Tool } from "../../core/catalog/toolset";
import { canonical } from "../../core/json/canonical";
import type { RawJson, RawObject } from "../../core/json/raw";
import type { PresentedToken } from "../../identity/tenancy/principal";
import type { CallOrigin } from "../../store/audit/open-call";
import type { RelayedRequest } from "../../upstream/mcp/relayed-request";
import type { TaskFollower, TaskHandle } from "../../upstream/mcp/tasks/follower";
import type { Scope } from "../discovery/scope";
import type { ViewFilter } from "../view/view-filter";
import type { CallResult } from "./results";

export interface Caller {
  readonly scope: Scope;
  readonly viewFilter: ViewFilter;
  /** The name of the token, for the record. */
  readonly via: string | undefined;
  /** From `tokenIdOf`. Undefined for a browser session. */
  readonly tokenId: string | undefined;
  /** Where the request came from, as `senderAddressOf` gives it. */
  readonly address: string;
  /** What the MCP client calls itself. */
  readonly clientName?: () => string | undefined;
  /** Stands for the client in the record of a call that no MCP client made. */
  readonly door?: string;
}

export function originOf(caller: Caller, action: string): CallOrigin {
  const { scope, via, tokenId, address } = caller;
  return {
    tenantId: scope.tenant.id,
    actor: scope.member.handle,
    action,
    thread: scope.thread || undefined,
    via,
    tokenId,
    client: caller.clientName?.() ?? caller.door,
    address,
  };
}

/** What ties a request to the client that waits for it. */
export type CallChannel = Pick<RelayedRequest, "signal" | "peer" | "trace">;

/** With what its span tells of the MCP request. */
export interface RequestFacts extends CallChannel {
  readonly requestId?: RawJson | undefined;
  readonly revision?: unknown;
}

/** The door's side of a call whose client takes a task in place of a result. */
export interface TaskTaker {
  /** For how many milliseconds the client would like the task kept. */
  readonly ttl: number | undefined;
  /** For a task that another replica has begun. Its call has been approved and made. */
  readonly handle: TaskHandle | undefined;
  /** Gets the tool's name, which is not the request's for a resumed call. */
  onFound(name: string): void;
  /** Gets the marks that the call sets, which fetching the task must set again. */
  onMarked?(names: readonly string[]): void;
  readonly onReport: TaskFollower["onReport"];
}

export interface Call extends RequestFacts {
  /** As the caller's endpoint lists it. */
  readonly name: string;
  /** The request's params as they were written. */
  readonly params: RawObject;
  /** Lets the door check its request against the tool, by throwing, and add headers to pass on. */
  readonly checkHeaders?: ((tool: Tool) => Record<string, string>) | undefined;
  /** Whether the client is back with its answer about opening the approval's page. */
  readonly answersHold?: boolean | undefined;
  /** The approval whose stored call this is. */
  readonly resumes?: string | undefined;
  /** The built-in tool of search mode that named this call's tool. */
  readonly through?: string | undefined;
  /** A task ends when this is revoked. */
  readonly token?: PresentedToken | undefined;
  readonly taker?: TaskTaker | undefined;
  /** Set when the call is sent. */
  follower?: TaskFollower | undefined;
}

export function argumentsOf({ params }: Pick<Call, "params">): RawJson {
  return params.get("arguments") ?? "{}";
}

/** It copies them, and few tools need it. */
export function parsedArgumentsOf(call: Pick<Call, "params">): unknown {
  return JSON.parse(argumentsOf(call));
}

/** `error` is the tool's own, and `failed` is not having got an answer. `held` and those after it were never sent. */
export type RecordedOutcome =
  | "ok"
  | "error"
  | "failed"
  | "cancelled"
  | "rejected"
  | "held"
  | "refused"
  | "denied"
  | "unknown_tool"
  | "unknown";

export interface Handled {
  readonly result: CallResult | undefined;
  readonly outcome: RecordedOutcome;
  /** Why it did not succeed, in Toolscope's words alone, since a provider's can quote the arguments. */
  readonly cause?: string | undefined;
  readonly neverLeft?: boolean | undefined;
}

/** Names a round of further input, by the state in a provider's request for it or in the call that answers that. */
export function roundIn(members: RawObject): string {
  return canonical(members.get("requestState") ?? "null");
}

/** Returns undefined for a call's first round. */
export function roundOf({ params }: Pick<Call, "params">): string | undefined {
  return params.has("inputResponses") || params.has("requestState") ? roundIn(params) : undefined;
}
