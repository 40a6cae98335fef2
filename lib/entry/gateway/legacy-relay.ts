// A legacy client is asked on its request's stream, whichever era the provider speaks.
import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { Abort, type Signal } from "../../core/base/abort";
import { oneLine } from "../../core/base/text";
import { piecesOf } from "../../core/json/outline";
import { isRecord, membersAt, membersOf, objectOf, type RawJson, type RawObject } from "../../core/json/raw";
import { capabilityOf, ELICIT, lackedFor } from "../../core/mcp/client-features";
import type { LogLevel } from "../../core/mcp/logging";
import { RPC_ERROR } from "../../core/mcp/protocol";
import type { CallResult } from "../../tools/calls/results";
import type { Peer } from "../../upstream/mcp/peer";
import { acceptsStream, beginPatientWait, holderOf, isWanted, traceOf, type Exchange } from "./exchange";
import type { MethodRuntime } from "./method";
import { errorMessage, NO_ANSWER, resultMessage, type Pieces } from "./reply";
import { sendAfterWait, sendFirstRound, type Operation } from "./rounds";
import { RpcFailure } from "./rpc-error";
import { readNotes } from "./session-notes";

const MAX_ROUNDS = 200;
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;

function peerOf(
  { questions, listeners }: MethodRuntime,
  exchange: Exchange,
  logLevel: LogLevel | undefined,
): Peer {
  const { identity, session, handshake, reply, request } = exchange;
  const holder = holderOf(identity);
  const canStream = acceptsStream(exchange);
  return {
    client: {
      id: session ?? holder,
      holder,
      betweenCalls: session ? listeners.outletOf(session) : undefined,
    },
    era: "legacy",
    capabilities: canStream && handshake ? handshake.declared : "{}",
    logLevel,
    trace: traceOf(exchange),
    onNotification(message) {
      // Until a client sets a level, what is logged is up to the provider.
      if (!canStream || !isWanted(message, "progressToken" in request.meta, logLevel ?? "debug")) return;
      reply.send(message.json);
      return reply.drained();
    },
    onRequest: (question) => questions.relay(exchange, question),
  };
}

function cannotAnswer({ request: { params } }: Exchange, cause: string): RpcFailure {
  const subject = oneLine(String(params.name ?? params.uri), 200);
  return new RpcFailure(RPC_ERROR.internal, `${subject} needs input from the client, ${cause}.`, 200);
}

/** The modern revision has no id for a URL elicitation, and the one before it requires it. */
function inLegacyForm(method: string, params: RawObject): RawJson {
  const needsId = method === ELICIT && params.get("mode") === '"url"' && !params.has("elicitationId");
  return objectOf(needsId ? params.set("elicitationId", `"${randomUUID()}"`) : params);
}

/** Asks a modern provider's questions, all at once, and returns the `inputResponses`. */
async function gatherInput(
  exchange: Exchange,
  peer: Peer,
  requests: RawObject,
  signal: AbortSignal,
): Promise<RawJson> {
  const questions = [...requests].map(([key, json]) => {
    const value: unknown = JSON.parse(json);
    const { method, params } = isRecord(value) ? value : {};
    const name = String(method);
    if (lackedFor(peer.capabilities, name, params))
      throw cannotAnswer(
        exchange,
        `which does not offer ${capabilityOf(name) ?? oneLine(name, 100)} in this form`,
      );
    return { key, method: name, params: inLegacyForm(name, membersAt(membersOf(json), "params")) };
  });
  const answers = questions.map(async ({ key, method, params }): Promise<[string, RawJson]> => {
    const answer = await peer.onRequest({ method, params, signal });
    if ("result" in answer) return [key, answer.result];
    const error: unknown = JSON.parse(answer.error);
    throw cannotAnswer(
      exchange,
      `and got none (${oneLine(String(isRecord(error) ? error.message : error), 200)})`,
    );
  });
  return objectOf(new Map(await Promise.all(answers)));
}

/** Repeats the request for as long as a modern provider wants more input. */
async function runRounds(
  runtime: MethodRuntime,
  first: Exchange,
  operation: Operation,
  { peer, signal }: { peer: Peer; signal: Signal },
  firstResult: CallResult,
): Promise<CallResult> {
  const { services, draining } = runtime;
  const { request } = first;
  let result = firstResult;
  const wait = beginPatientWait(first, [signal, draining], services.settings.limits.maxCallTime);
  try {
    for (let round = 0; result.kind === "result" && !result.isComplete; round += 1) {
      if (round === MAX_ROUNDS) throw cannotAnswer(first, `and has asked ${MAX_ROUNDS} times`);
      const wanted = membersOf(result.json);
      const questions = membersAt(wanted, "inputRequests");
      const state = wanted.get("requestState");
      const rawParams = new Map(request.rawParams);
      if (state) rawParams.set("requestState", state);
      if (questions.size > 0)
        rawParams.set("inputResponses", await gatherInput(first, peer, questions, wait.signal));
      else await delay(Math.min(FIRST_PAUSE_MS * 2 ** round, LONGEST_PAUSE_MS));
      if (wait.signal.aborted) throw cannotAnswer(first, "and the wait has ended");

      const next = { ...first, request: { ...request, rawParams } };
      result = await sendAfterWait(runtime, next, operation, { peer, signal });
    }
    return result;
  } finally {
    wait.abort();
  }
}

export async function relayLegacy(
  runtime: MethodRuntime,
  exchange: Exchange,
  operation: Operation,
): Promise<Pieces> {
  const { request, identity, session } = exchange;
  const { id, rawParams } = request;
  rawParams.delete("requestState");
  rawParams.delete("inputResponses");
  const cancelled = new Abort();
  const stopListening = runtime.cancellations.listen(session, id, () => cancelled.abort());
  const isUnwanted = (): boolean => cancelled.aborted && acceptsStream(exchange);
  try {
    const notes = session ? await readNotes(runtime.services, identity.scope, session) : undefined;
    const channel = { peer: peerOf(runtime, exchange, notes?.logLevel), signal: cancelled };
    let result = await sendFirstRound(runtime, exchange, operation, channel);
    if (result.kind === "result" && !result.isComplete)
      result = await runRounds(runtime, exchange, operation, channel, result);
    if (isUnwanted()) return NO_ANSWER;
    return result.kind === "error" ? errorMessage(id, result.json) : resultMessage(id, piecesOf(result));
  } catch (error) {
    if (isUnwanted()) return NO_ANSWER;
    throw error;
  } finally {
    stopListening();
  }
}
