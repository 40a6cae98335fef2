import type { Signal } from "../../core/base/abort";
import { objectOf, objectPiecesOf, type RawJson, type RawObject } from "../../core/json/raw";
import type { ByteBudget } from "../egress/byte-budget";
import type { Target } from "../target";
import type { Answer } from "./exchange";
import type { Receive } from "./messages";

/** For what Toolscope sends on the side and nobody waits for. */
export const SIDE_REQUEST_MS = 2000;
const LARGE_LENGTH = 2 ** 18;

/** `http` is Streamable HTTP, and `sse` the HTTP+SSE that came before it. */
export type TransportKind = "http" | "sse" | "stdio";

/** How a provider was found to speak. */
export interface Dialect {
  readonly transport: TransportKind;
  readonly revision: string;
}

/** A message. A large one comes in pieces, which are never joined. */
export type Outgoing = RawJson | readonly string[];

export interface OutgoingRequest {
  readonly id: number;
  readonly method: string;
  readonly json: Outgoing;
  readonly signal: Signal;
  readonly budget: ByteBudget;
  /** For a transport that has headers. */
  readonly headers: Readonly<Record<string, string>> | undefined;
  /** Gets what the wire itself ties to this request, apart from its answer. */
  readonly receive: Receive;
}

/** What a transport knows of its session. */
export interface TransportOwner {
  readonly target: Target;
  revision(): string | undefined;
  useCredentialOf(renewed: Target): void;
  /** Gets what the wire ties to no request. */
  readonly receive: Receive;
  /** Its one channel has ended, and with it whatever the provider knew of the session. */
  onLost(): void;
}

/** Carries one session's messages. Whatever fails, fails with a Fault or a network error. */
export interface Transport {
  /** Whether all requests share one channel, so that none has a stream of its own to close. */
  readonly isShared: boolean;
  /** Whether the provider keeps state for the session, and so can forget it. */
  readonly isStateful: boolean;
  request(request: OutgoingRequest): Promise<Answer>;
  /** Sends a notification, or an answer to the provider's own request. */
  send(json: Outgoing, signal: Signal): Promise<void>;
  /** Reads a legacy session's own stream until it ends for good. Absent where the one channel carries that too. */
  listen?(signal: AbortSignal): Promise<void>;
  /** Counts a process as in use between requests, until the function that it returns is called. */
  hold?(): () => void;
  /** Lets go of all that it holds. With `mayTell`, it may use the credential to say goodbye. */
  close(mayTell: boolean): Promise<void>;
}

export function requestOf(id: number, method: string, params: RawObject): Outgoing {
  const start = `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":`;
  const whole = `${start}${objectOf(params)}}`;
  return whole.length < LARGE_LENGTH ? whole : [start, ...objectPiecesOf(params), "}"];
}
