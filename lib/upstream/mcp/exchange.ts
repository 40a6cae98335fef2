import { STATUS_CODES } from "node:http";
import { outlineOf, withOutline } from "../../core/json/outline";
import { isRecord, membersOf, type RawJson } from "../../core/json/raw";
import { RPC_ERROR } from "../../core/mcp/protocol";
import type { ByteBudget } from "../egress/byte-budget";
import type { EgressResponse } from "../egress/egress";
import { Fault, kindOfStatus, type RpcError } from "../fault";
import {
  isEventStream,
  messagesIn,
  readMessages,
  readStartOfText,
  rpcErrorIn,
  type Cursor,
  type Message,
  type Receive,
} from "./messages";

export type Answer =
  | { readonly kind: "result"; readonly json: RawJson; readonly value: Record<string, unknown> }
  | { readonly kind: "error"; readonly error: RpcError };

const MAX_ERROR_BYTES = 65_536;
/** How long a stream may stay open after its answer before its connection is given up. */
const LINGER_MS = 1000;

/** The part of an error body that was written for people. */
function explanationIn(text: string, message: Message | undefined): string {
  if (!message) return /^\s*</.test(text) ? "" : text;
  const { error, error_description: description, message: top, detail } = message.value;
  const candidates = [description, isRecord(error) ? error.message : undefined, top, detail, error];
  return candidates.find((candidate) => typeof candidate === "string") ?? "";
}

export async function faultOfStatus(response: EgressResponse, requestId?: number): Promise<Fault> {
  const status = response.statusCode;
  const kind = kindOfStatus(status);
  if (kind === "rejected" && response.leftOrigin) {
    response.body.on("error", () => undefined).destroy();
    const message = `Redirected to ${response.url.origin}, where credentials do not follow: use that address instead.`;
    return new Fault("permanent", message);
  }

  const text = await readStartOfText(response, MAX_ERROR_BYTES);
  const [message] = messagesIn(text);
  const challenge = /error_description="([^"]*)"/.exec(response.header("www-authenticate") ?? "")?.[1];
  const explanation = explanationIn(text, message).trim() || challenge;
  const heading = `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  return new Fault(kind, explanation ? `${heading}: ${explanation}` : heading, {
    status,
    retryAfter: response.header("retry-after"),
    authenticate: response.header("www-authenticate"),
    rpcError: rpcErrorIn(message),
    isAnswer: requestId !== undefined && message?.value.id === requestId,
  });
}

/** An error that is only a text, or whose code is no number. Clients would refuse it as it is. */
function malformedErrorIn(answer: Message): RpcError | undefined {
  const message = answer.value.error ? explanationIn(answer.json, answer) : "";
  if (!message) return undefined;
  const error = { code: RPC_ERROR.internal, message };
  return { ...error, json: JSON.stringify(error) };
}

export function answerIn(message: Message, requestId: number): Answer | undefined {
  const { id, method, result } = message.value;
  // An error about a request that could not be read has no id.
  const hasNoId = id === null || (id === undefined && "jsonrpc" in message.value && result === undefined);
  const isOurs = id === requestId || id === String(requestId) || hasNoId;
  if (!isOurs || method !== undefined) return undefined;
  const error = rpcErrorIn(message) ?? (isRecord(result) ? undefined : malformedErrorIn(message));
  if (error) return { kind: "error", error };
  if (!isRecord(result)) return undefined;
  const outline = membersOf(outlineOf(message)).get("result") ?? "{}";
  return withOutline(message, outline, { kind: "result", value: result });
}

function unanswered(response: EgressResponse): Fault {
  if (isEventStream(response)) return new Fault("transient", "The stream ended before the answer.");
  const type = response.header("content-type")?.split(";")[0] ?? "no content type";
  const status = response.statusCode;
  return new Fault("permanent", `Not an MCP server: HTTP ${status} with ${type}, but no JSON-RPC answer.`, {
    status,
  });
}

/** Reads a request's answer. Whatever else comes with it goes to `onOther`. */
export function readAnswer(
  response: EgressResponse,
  requestId: number,
  budget: ByteBudget,
  onOther: Receive,
  cursor?: Cursor,
): Promise<Answer> {
  if (response.statusCode >= 300)
    return faultOfStatus(response, requestId).then((fault) => Promise.reject(fault));

  return new Promise((resolve, reject) => {
    let isAnswered = false;
    let linger: NodeJS.Timeout | undefined;
    const onMessage: Receive = (message) => {
      const answer = isAnswered ? undefined : answerIn(message, requestId);
      if (!answer) return onOther(message);
      isAnswered = true;
      if (isEventStream(response) && !response.hasEnded)
        linger = setTimeout(() => response.body.destroy(), LINGER_MS).unref();
      resolve(answer);
    };
    const onEnd = (): void => {
      clearTimeout(linger);
      if (!isAnswered) reject(unanswered(response));
    };
    readMessages(response, budget, onMessage, cursor).then(onEnd, reject);
  });
}
