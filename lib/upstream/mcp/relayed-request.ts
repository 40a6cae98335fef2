// One request on a client's behalf: what the provider is told of that client, and what gets back to it.
import { asAbortSignal, type Signal } from "../../core/base/abort";
import type { RawObject } from "../../core/json/raw";
import { capabilityOf, lackedFor, LIST_ROOTS, narrowedTo } from "../../core/mcp/client-features";
import { isAtLeast, type LogLevel } from "../../core/mcp/logging";
import { NOTICE, RPC_ERROR } from "../../core/mcp/protocol";
import type { TraceContext } from "../../core/mcp/trace-context";
import { ByteBudget } from "../egress/byte-budget";
import { NoticeBuffer } from "../redaction/notice-buffer";
import { finderOf, safeMessage } from "../redaction/redact";
import type { Target } from "../target";
import type { CallClock } from "./call-clock";
import type { ClientContext } from "./eras";
import type { Answer } from "./exchange";
import { asksForProgress, withOwnMeta } from "./own-progress";
import type { Peer } from "./peer";
import type { OwnMeta } from "./pending";
import type { ClientAnswer, OnRequest } from "./provider-requests";
import type { Session } from "./session";
import type { TaskFollower } from "./tasks/follower";
import { senderOf } from "./tasks/send";

export interface RelayedRequest extends Pick<ClientContext, "mirroredHeaders"> {
  readonly method: string;
  readonly params: RawObject;
  readonly signal?: Signal | undefined;
  /** Absent where nobody could be told or asked anything. */
  readonly peer?: Peer | undefined;
  /** In place of the client's, also in `_meta`. With tracing on, it is set when the request is sent. */
  trace?: TraceContext | undefined;
  /** For a call, which may become a task. */
  readonly follower?: TaskFollower | undefined;
}

interface Bounds {
  readonly signal: Signal;
  readonly clock: CallClock;
  readonly resultBytes: number;
}

const ASKS_FOR_ROOTS_WITHIN_MS = 1000;
const MAX_SIDE_ANSWER_BYTES = 65_536;
const NO_ROOTS: ClientAnswer = { result: '{"roots":[]}' };

function notOffered(method: string): ClientAnswer {
  const message = `The client does not offer ${capabilityOf(method) ?? "this method"} in this form.`;
  return { error: JSON.stringify({ code: RPC_ERROR.methodNotFound, message }) };
}

function mayAsk(target: Target, peer: Peer, method: string, params: unknown): boolean {
  return lackedFor(narrowedTo(peer.capabilities, target.relayed), method, params) === undefined;
}

/** A session declares what any client might offer, so it is here that this client's lack is answered. */
function answererFor({ target, recipients, abandoned }: Session, peer: Peer, clock: CallClock): OnRequest {
  // The provider would wait for ever for an answer that can no longer be sent.
  const giveUp = (): void =>
    clock.end("Its session ended, or its credential was replaced, while it waited for input.");
  return async (request) => {
    const { method } = request;
    const isOffered = mayAsk(target, peer, method, JSON.parse(request.params));
    if (method === LIST_ROOTS) recipients.rootsOf = isOffered ? peer.client.id : undefined;
    if (abandoned.aborted) giveUp();
    if (!isOffered) return method === LIST_ROOTS ? NO_ROOTS : notOffered(method);

    abandoned.addEventListener("abort", giveUp);
    return clock
      .whileWaitingFor(peer.onRequest(request))
      .finally(() => abandoned.removeEventListener("abort", giveUp));
  };
}

/** Clients of one member share the level, so it only ever falls. Each client's own is applied on the way out. */
async function lowerLogLevel(session: Session, wanted: LogLevel, signal: Signal): Promise<void> {
  const { recipients } = session;
  if (!session.capabilities.logging) return;
  if (recipients.logLevel && isAtLeast(wanted, recipients.logLevel)) return;
  const level = wanted === "debug" ? wanted : "info";
  const options = { signal, budget: new ByteBudget(MAX_SIDE_ANSWER_BYTES) };
  // Whatever is wrong with the session, the call itself will meet.
  await session
    .request("logging/setLevel", new Map([["level", `"${level}"`]]), options)
    .catch(() => undefined);
  recipients.logLevel = level;
}

/** A provider that keeps roots is told that they have changed when another client calls, and may then ask. */
async function renewRoots(session: Session, peer: Peer, answerer: OnRequest, signal: Signal): Promise<void> {
  const { recipients, target } = session;
  if (recipients.awaitingRoots || session.isWorking) return;
  const wanted = mayAsk(target, peer, LIST_ROOTS, {}) ? peer.client.id : undefined;
  if (recipients.rootsOf === wanted) return;
  recipients.rootsOf = wanted;

  await new Promise<void>((resolve) => {
    const giveUp = setTimeout(() => {
      // It asks when it needs them, so it need not be told again.
      recipients.keepsRoots = "no";
      recipients.awaitingRoots = undefined;
      resolve();
    }, ASKS_FOR_ROOTS_WITHIN_MS);
    recipients.awaitingRoots = (request) => {
      clearTimeout(giveUp);
      recipients.awaitingRoots = undefined;
      // The answer is to be on its way before the call is.
      return answerer({ ...request, signal: asAbortSignal(signal) }).finally(() => setImmediate(resolve));
    };
    session.notify(NOTICE.rootsChanged, new Map(), signal).catch(() => undefined);
  });
}

export function relay(session: Session, request: RelayedRequest, bounds: Bounds): Promise<Answer> {
  return withOwnMeta(session, request.method, (ownMeta) => relayOnce(session, request, bounds, ownMeta));
}

async function relayOnce(
  session: Session,
  request: RelayedRequest,
  bounds: Bounds,
  ownMeta: OwnMeta,
): Promise<Answer> {
  const { method, params, mirroredHeaders, peer, trace } = request;
  const { signal, clock } = bounds;
  const { target, era } = session;
  const budget = new ByteBudget(bounds.resultBytes);
  const answerer = peer && answererFor(session, peer, clock);
  let notices: NoticeBuffer | undefined;
  const onRequest: OnRequest | undefined =
    answerer &&
    ((question) => {
      notices?.flush();
      return answerer(question);
    });
  if (era.remembersClient) {
    session.recipients.admit(peer?.client);
    if (peer?.logLevel) await lowerLogLevel(session, peer.logLevel, signal);
    if (peer && onRequest && session.recipients.keepsRoots === "perhaps")
      await renewRoots(session, peer, onRequest, signal);
  }
  const answering = senderOf(session, request.follower, bounds).request(method, params, {
    signal,
    budget,
    mirroredHeaders,
    capabilities: peer?.capabilities ?? "{}",
    logLevel: peer?.logLevel,
    trace: trace ?? peer?.trace,
    isOwnTrace: trace !== undefined,
    caller: peer?.client.id,
    ownMeta,
    onRequest,
    // As a transient failure: after a rejection the call would be sent again, and it has begun.
    onUndelivered: ({ message }) =>
      clock.end(`It did not take the client's answer. ${safeMessage(message, target.secrets)}`),
    onNotification(message) {
      // What has been passed on is no longer held, so it does not count against the result.
      budget.renew();
      if (message.value.method === NOTICE.progress) {
        clock.restart();
        if (!asksForProgress(params)) return;
      }
      if (!peer || target.secrets.length === 0) return peer?.onNotification(message);
      notices ??= new NoticeBuffer(
        () => finderOf(target.secrets),
        (safe) => peer.onNotification(safe),
      );
      return notices.add(message);
    },
  });
  try {
    const answer = await answering;
    if (answer.kind === "result") era.checkResult(answer.value);
    return answer;
  } finally {
    notices?.flush();
  }
}
