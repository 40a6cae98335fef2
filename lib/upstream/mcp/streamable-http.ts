import { LRUCache } from "lru-cache";
import type { Signal } from "../../core/base/abort";
import { inStep } from "../../core/base/in-step";
import { isGreeting, LISTEN, MODERN_REVISION } from "../../core/mcp/protocol";
import { discard, type Egress, type EgressRequest, type EgressResponse } from "../egress/egress";
import { afterArrival, Fault, faultOf } from "../fault";
import { faultOfStatus, readAnswer, type Answer } from "./exchange";
import { promisedAnswer, resumedAnswer } from "./late-answer";
import type { Cursor } from "./messages";
import { isResumable, type OpenStream } from "./resumption";
import { SessionStream } from "./session-stream";
import {
  SIDE_REQUEST_MS,
  type TransportOwner,
  type Outgoing,
  type OutgoingRequest,
  type Transport,
} from "./transport";

/** The servers that have answered a request with 202, whose later sessions open their stream before they ask. */
const answeringAside = new LRUCache<string, true>({ max: 1000 });

/** One POST for each message, whose response is that request's own stream. */
export class StreamableHttp implements Transport {
  readonly isShared = false;
  #sessionId: string | undefined;
  #url: URL;
  #sessionStream: SessionStream | undefined;
  #isClosed = false;
  readonly #server: string;
  #answersAside: boolean;

  constructor(
    private readonly egress: Pick<Egress, "request">,
    url: URL,
    private readonly owner: TransportOwner,
  ) {
    this.#url = url;
    this.#server = `${owner.target.tenant} ${url.href}`;
    this.#answersAside = answeringAside.get(this.#server) ?? false;
  }

  get isStateful(): boolean {
    return this.#sessionId !== undefined;
  }

  async request(request: OutgoingRequest): Promise<Answer> {
    const { id, method, json, signal, budget, headers, receive } = request;
    if (this.#answersAside && this.#expectsSessionStream(method))
      this.#answersAside = await this.#stream.ready();
    // A server drops what it sends on the session's stream before that is open, such as a first call's question.
    const opening = this.#sessionStream?.opening;
    if (opening && !method.endsWith("/list")) await opening;
    const wasListening = this.#sessionStream?.isOpen;
    const response = await this.#http("POST", signal, { body: json, headers, isLasting: method === LISTEN });
    if (method === "initialize") this.#sessionId = response.header("mcp-session-id");
    else if (response.statusCode < 300) this.#followSessionId(response);
    // Spares later requests the redirect, typically for a trailing slash. One that comes later may lead to a
    // maintenance page, and must not outlast it.
    if (isGreeting(method) && !response.leftOrigin && response.statusCode < 300) this.#url = response.url;
    if (response.hasEnded) await inStep();
    const cursor: Cursor = {};
    try {
      return await readAnswer(response, id, budget, receive, cursor);
    } catch (error) {
      // In the modern revision, the end of its stream is the end of a request.
      if (signal.aborted || this.owner.revision() === MODERN_REVISION) throw error;
      if (isResumable(error, cursor)) return resumedAnswer(request, this.#stream, cursor, this.#get);
      if (response.statusCode !== 202 || isGreeting(method)) throw error;
      this.#answersAside = true;
      answeringAside.set(this.#server, true);
      const mayRepeat = !wasListening && method.endsWith("/list");
      const repeat = mayRepeat ? () => this.send(json, signal) : undefined;
      return promisedAnswer(request, this.#stream, repeat).catch(afterArrival);
    }
  }

  async send(json: Outgoing, signal: Signal): Promise<void> {
    const response = await this.#http("POST", signal, { body: json });
    if (response.statusCode >= 300) throw await faultOfStatus(response);
    discard(response);
  }

  listen(signal: AbortSignal): Promise<void> {
    return this.#stream.listen(signal);
  }

  async close(mayTell: boolean): Promise<void> {
    this.#isClosed = true;
    this.#sessionStream?.close();
    if (!mayTell || !this.isStateful) return;
    await this.#http("DELETE", AbortSignal.timeout(SIDE_REQUEST_MS)).then(discard, () => undefined);
  }

  /** Some servers name the session only in a later answer, or rename it, and the official client follows them. */
  #followSessionId(response: EgressResponse): void {
    const named = response.header("mcp-session-id");
    if (named && !response.leftOrigin && this.owner.revision() !== MODERN_REVISION) this.#sessionId = named;
  }

  #expectsSessionStream(method: string): boolean {
    return !isGreeting(method) && this.owner.revision() !== MODERN_REVISION;
  }

  get #stream(): SessionStream {
    return (this.#sessionStream ??= new SessionStream(this.#get, this.owner.receive));
  }

  /** A stream may be taken up long after it began, when the token has expired. */
  readonly #get: OpenStream = async (headers, signal) => {
    const send = async (): Promise<EgressResponse> => {
      if (this.#isClosed) throw new Fault("permanent", "The session was closed.");
      const response = await this.#http("GET", signal, { headers, isLasting: true });
      if (response.statusCode >= 300) throw await faultOfStatus(response);
      return response;
    };
    const { renewed } = this.owner.target;
    try {
      return await send();
    } catch (error) {
      const isResuming = Object.keys(headers).length > 0;
      if (!isResuming || !renewed || faultOf(error).facts.status !== 401) throw error;
      this.owner.useCredentialOf(await renewed());
      return send();
    }
  };

  #http(
    method: EgressRequest["method"],
    signal: Signal,
    {
      body,
      headers: extraHeaders,
      isLasting,
    }: Partial<Pick<EgressRequest, "body" | "headers" | "isLasting">> = {},
  ): Promise<EgressResponse> {
    const { target } = this.owner;
    const revision = this.owner.revision();
    const accept = method === "GET" ? "text/event-stream" : "application/json, text/event-stream";
    const headers: Record<string, string> = {};
    Object.assign(headers, target.headers, extraHeaders);
    headers.accept = accept;
    if (body !== undefined) headers["content-type"] = "application/json";
    if (revision) headers["mcp-protocol-version"] = revision;
    if (this.#sessionId) headers["mcp-session-id"] = this.#sessionId;

    const { tenant, privateHeaders } = target;
    const request = { tenant, url: this.#url, method, headers, privateHeaders, body, signal, isLasting };
    return this.egress.request(request);
  }
}
