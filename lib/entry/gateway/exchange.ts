import type { IncomingMessage } from "node:http";
import type { Signal } from "../../core/base/abort";
import { isAtLeast, type LogLevel } from "../../core/mcp/logging";
import { marksIn, VIA } from "../../core/mcp/loops";
import { META, NOTICE, type Era } from "../../core/mcp/protocol";
import { isTaskNotice } from "../../core/mcp/tasks";
import { traceContextIn, type TraceContext } from "../../core/mcp/trace-context";
import { senderAddressOf } from "../../identity/tenancy/sender-address";
import type { Caller } from "../../tools/calls/call";
import { tokenIdOf } from "../../tools/calls/conversation";
import type { ViewFilter } from "../../tools/view/view-filter";
import { paramsOf, type Message } from "../../upstream/mcp/messages";
import type { Identity } from "./authenticate";
import { clientNameIn } from "./client-name";
import type { ClientRequest } from "./message";
import type { Reply } from "./reply";
import type { SignedSession } from "./sessions";

/** An HTTP request whose sender is known, and whose response is still open. */
export interface HttpExchange {
  readonly http: IncomingMessage;
  readonly reply: Reply;
  readonly identity: Identity;
  readonly era: Era;
  /** The key of a legacy client's session. */
  readonly session: string | undefined;
  /** What that client said when it began the session. */
  readonly handshake: Pick<SignedSession, "clientName" | "declared"> | undefined;
  readonly viewFilter: ViewFilter;
}

/** One JSON-RPC request in it. */
export interface Exchange extends HttpExchange {
  readonly request: ClientRequest;
}

/** A provider that speaks both eras may list something else in each. */
export function inEra({ scope, endpoint, token }: Identity, era: Era): Identity {
  const { tenant, member, thread } = scope;
  return { scope: { tenant, member, thread, era }, endpoint, token };
}

/** The scope also gets the marks of the providers that the request has come through, by which loops are found. */
export function exchangeOf(carrier: HttpExchange, request: ClientRequest): Exchange {
  const { http, reply, era, session, handshake, viewFilter } = carrier;
  let { identity } = carrier;
  const via = marksIn(request.meta, VIA);
  if (via.length > 0) identity = { ...identity, scope: { ...identity.scope, via } };
  return { http, reply, identity, era, session, handshake, viewFilter, request };
}

/** A modern client names itself in each request, and a legacy one at its handshake. */
function clientNameOf({ handshake, request }: HttpExchange & Partial<Exchange>): string | undefined {
  return handshake ? handshake.clientName : clientNameIn(request?.meta[META.clientInfo]);
}

export function callerOf(exchange: HttpExchange): Caller {
  const { identity, viewFilter } = exchange;
  return {
    scope: identity.scope,
    viewFilter,
    via: identity.token.name,
    tokenId: tokenIdOf(identity.token),
    address: senderAddressOf(exchange.http),
    clientName: () => clientNameOf(exchange),
  };
}

export function acceptsStream({ http }: HttpExchange): boolean {
  return http.headers.accept?.includes("text/event-stream") ?? false;
}

function waitUntil(endings: readonly Signal[], seconds: number | undefined): AbortController {
  const wait = new AbortController();
  const end = (): void => wait.abort();
  const timer = seconds === undefined ? undefined : setTimeout(end, seconds * 1000);
  for (const ending of endings) ending.addEventListener("abort", end);
  wait.signal.addEventListener("abort", () => {
    clearTimeout(timer);
    for (const ending of endings) ending.removeEventListener("abort", end);
  });
  if (endings.some(({ aborted }) => aborted)) end();
  return wait;
}

function afterClose({ response }: Reply, wait: AbortController, act: () => void): AbortController {
  if (wait.signal.aborted) return wait;
  response.once("close", act);
  wait.signal.addEventListener("abort", () => response.off("close", act));
  if (response.closed) act();
  return wait;
}

/** A wait for the client. It ends when the response closes, when one of `endings` aborts, or when it is aborted. */
export function beginWait(
  { reply }: HttpExchange,
  endings: readonly Signal[],
  seconds?: number,
): AbortController {
  const wait = waitUntil(endings, seconds);
  return afterClose(reply, wait, () => wait.abort());
}

/** The same, but it outlasts a broken stream for as long as the client is expected back. */
export function beginPatientWait(
  { reply }: HttpExchange,
  endings: readonly Signal[],
  seconds?: number,
): AbortController {
  const wait = waitUntil(endings, seconds);
  const end = (): void => wait.abort();
  return afterClose(reply, wait, () => {
    const { abandoned } = reply;
    if (!abandoned || abandoned.aborted) {
      end();
      return;
    }
    abandoned.addEventListener("abort", end);
    wait.signal.addEventListener("abort", () => abandoned.removeEventListener("abort", end));
  });
}

export function holderOf({ token, scope }: Identity): string {
  return `${token.id}:${scope.thread}`;
}

export function traceOf({ request, http }: Exchange): TraceContext | undefined {
  return traceContextIn(request.meta) ?? traceContextIn(http.headers);
}

/** Whether a client that has asked for this is sent the notification. No level means no logs. */
export function isWanted(
  message: Message,
  hasProgressToken: boolean,
  logLevel: LogLevel | undefined,
): boolean {
  const { method } = message.value;
  if (method === NOTICE.progress) return hasProgressToken;
  if (method !== NOTICE.log) return !isTaskNotice(method);
  return logLevel !== undefined && (logLevel === "debug" || isAtLeast(paramsOf(message).level, logLevel));
}
