import type { Signal } from "../../core/base/abort";
import { oneLine } from "../../core/base/text";
import type { RawJson } from "../../core/json/raw";
import { MessageBudget } from "../egress/byte-budget";
import { discard, type Egress, type EgressResponse } from "../egress/egress";
import { Fault, faultOf } from "../fault";
import { answerIn, faultOfStatus, type Answer } from "./exchange";
import { deliver, isEventStream, readEvents, readMessages, type Message, type Receive } from "./messages";
import { SharedChannel } from "./shared-channel";
import type { TransportOwner, Outgoing, OutgoingRequest, Transport } from "./transport";

/** An empty result beside a POST only acknowledges it. */
function isAnswerTo(requestId: number, message: Message): boolean {
  const answer = answerIn(message, requestId);
  return answer !== undefined && (answer.kind === "error" || Object.keys(answer.value).length > 0);
}

/** The transport of revision 2024-11-05: one GET stream, which names the address for every POST. */
export class HttpSse implements Transport {
  readonly isShared = true;
  readonly isStateful = true;
  readonly #channel: SharedChannel;
  readonly #hangUp = new AbortController();
  #opened: Promise<URL> | undefined;
  /** Where the first message arrived. A later redirect may lead to a maintenance page, and must not outlast it. */
  #redirectedTo: URL | undefined;

  constructor(
    private readonly egress: Pick<Egress, "request">,
    private readonly url: URL,
    private readonly owner: TransportOwner,
    private readonly maxMessageBytes: number,
  ) {
    this.#channel = new SharedChannel(owner.receive);
  }

  async request(request: OutgoingRequest): Promise<Answer> {
    const endpoint = await (this.#opened ??= this.#open());
    return this.#channel.request(request, () =>
      this.#post(endpoint, request.json, request.signal, request.id),
    );
  }

  async send(json: RawJson, signal: Signal): Promise<void> {
    const endpoint = await (this.#opened ??= this.#open());
    this.#channel.assertOpen();
    await this.#post(endpoint, json, signal);
  }

  close(): Promise<void> {
    this.#channel.end(new Fault("transient", "The session was closed before the answer."));
    this.#hangUp.abort();
    return Promise.resolve();
  }

  async #open(): Promise<URL> {
    const { tenant, headers, privateHeaders } = this.owner.target;
    const response = await this.egress.request({
      tenant,
      url: this.url,
      method: "GET",
      headers: { ...headers, accept: "text/event-stream" },
      privateHeaders,
      signal: this.#hangUp.signal,
      isLasting: true,
    });
    if (response.statusCode >= 300) throw await faultOfStatus(response);
    if (!isEventStream(response)) {
      discard(response);
      throw new Fault("permanent", "Not an MCP server: it offers no event stream.", { status: 200 });
    }
    return new Promise((resolve, reject) => {
      void this.#read(response, resolve).then((fault) => {
        reject(fault);
        this.#channel.end(fault);
        this.owner.onLost();
      });
    });
  }

  /** Returns why the stream has ended. */
  async #read(response: EgressResponse, onEndpoint: (endpoint: URL) => void): Promise<Fault> {
    const budget = new MessageBudget(this.maxMessageBytes);
    try {
      await readEvents(response.body, budget, ({ event, data }, values) => {
        if (event !== "endpoint") return deliver(data, this.#channel.receive, values);
        onEndpoint(this.#endpointIn((values?.whole(data) ?? data).trim(), response.url));
      });
      return new Fault("transient", "The stream ended before the answer.");
    } catch (error) {
      return faultOf(error);
    }
  }

  #endpointIn(text: string, base: URL): URL {
    const endpoint = URL.canParse(text, base.href) ? new URL(text, base) : undefined;
    if (!endpoint) throw new Fault("permanent", "Its endpoint event holds no address.");
    if (endpoint.origin === this.url.origin && endpoint.protocol === this.url.protocol) return endpoint;
    const origin = oneLine(endpoint.origin, 100);
    throw new Fault(
      "permanent",
      `Its endpoint event names another origin (${origin}), where nothing is sent.`,
    );
  }

  async #post(endpoint: URL, body: Outgoing, signal: Signal, requestId?: number): Promise<void> {
    const { tenant, headers, privateHeaders } = this.owner.target;
    const revision = this.owner.revision();
    const response = await this.egress.request({
      tenant,
      url: this.#redirectedTo ?? endpoint,
      method: "POST",
      headers: {
        ...headers,
        ...(revision && { "mcp-protocol-version": revision }),
        "content-type": "application/json",
      },
      privateHeaders,
      body,
      signal,
    });
    if (response.statusCode >= 300) throw await faultOfStatus(response, requestId);
    if (!response.leftOrigin) this.#redirectedTo ??= response.url;
    const mayHoldAnswer = response.statusCode === 200 && response.header("content-type")?.includes("json");
    if (requestId === undefined || !mayHoldAnswer) {
      discard(response);
      return;
    }
    // Some servers answer here, and not on the stream. Where the answer does come there, this body does not matter.
    const receive: Receive = (message) =>
      isAnswerTo(requestId, message) ? this.#channel.receive(message) : undefined;
    readMessages(response, new MessageBudget(this.maxMessageBytes), receive).catch(() => undefined);
  }
}
