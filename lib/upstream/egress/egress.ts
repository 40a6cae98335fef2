import { Readable } from "node:stream";
import type { Signal } from "../../core/base/abort";
import { VERSION } from "../../core/base/package";
import { byteLengthOf } from "../../core/json/outline";
import { slicesOfAll } from "../../core/json/pieces";
import { afterArrival, Fault, faultOfFrontPage } from "../fault";
import { withoutKeys, withQuery, type ProviderAccess } from "./access";
import { Connections } from "./connections";
import type { Destination, EgressRules } from "./guard";
import type { Resolve } from "./lookups";
import { DIRECT, type Network } from "./network";
import { ProgramNetwork } from "./program-network";
import { proxyFor } from "./proxies";
import { EgressResponse } from "./response";
import { faultOfForwarded } from "./through-proxy";

export { systemResolve, type Resolve } from "./lookups";

export interface EgressRequest extends Destination {
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  /** Sent to the origin of `url` and to no other. */
  readonly privateHeaders: Readonly<Record<string, string>>;
  /** Pieces of text are encoded a little at a time, as the server takes them. */
  readonly body?: string | Buffer | readonly string[] | undefined;
  /** After a 301 or 302 a write may already have run. With this, that answer is returned instead of followed. */
  readonly atMostOnce?: boolean;
  readonly signal: Signal;
  /** The answer is a stream that stays open. */
  readonly isLasting?: boolean;
  /** False makes a redirect the answer. */
  readonly followRedirects?: boolean;
}

export type { EgressResponse };

const MAX_REDIRECTS = 3;
const USER_AGENT = `toolscope/${VERSION}`;
const DISCARD_BYTES = 65_536;
const DISCARD_MS = 2000;
const FRONT_PAGE_BYTES = 2048;

/** Reads a short body to its end, so that its connection can be used again. */
export function discard(response: EgressResponse): void {
  if (response.hasEnded) return;
  const { body } = response;
  const timer = setTimeout(() => body.destroy(), DISCARD_MS).unref();
  let bytes = 0;
  body.on("close", () => clearTimeout(timer));
  body.on("data", (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > DISCARD_BYTES) body.destroy();
  });
}

function isUserAgent(name: string): boolean {
  return /^user-agent$/i.test(name);
}

function isRead({ method }: EgressRequest): boolean {
  return method === "GET" || method === "HEAD";
}

function isFollowed(request: EgressRequest, status: number): boolean {
  if (status === 301 || status === 302) return isRead(request) || !request.atMostOnce;
  return status === 303 || status === 307 || status === 308;
}

/** A 303 says that the request has run, and where its result can be read. */
function forResult(request: EgressRequest): EgressRequest {
  const headers = Object.entries(request.headers).filter(([name]) => !/^content-/i.test(name));
  const method = isRead(request) ? request.method : "GET";
  return { ...request, method, headers: Object.fromEntries(headers), body: undefined };
}

/** Adds the length of pieces to `headers`, since many servers take no chunked request. */
function sendable(
  body: EgressRequest["body"],
  headers: Record<string, string>,
): string | Buffer | Readable | undefined {
  if (typeof body !== "object" || Buffer.isBuffer(body)) return body;
  headers["content-length"] = String(byteLengthOf(body));
  return Readable.from(slicesOfAll(body), { highWaterMark: 1 });
}

interface Binding {
  readonly base: Egress;
  readonly access: ProviderAccess;
}

/** The one client for every outbound request. */
export class Egress {
  readonly programs: ProgramNetwork;
  readonly #connections: Connections;
  readonly #access: ProviderAccess | undefined;

  constructor(
    private readonly rules: EgressRules,
    private readonly resolve: Resolve,
    private readonly network: Network = DIRECT,
    binding?: Binding,
  ) {
    this.programs = binding?.base.programs ?? new ProgramNetwork(network);
    this.#connections = binding ? binding.base.#connections : new Connections(rules, resolve, network);
    this.#access = binding?.access;
  }

  /** The same client, whose requests carry one provider's TLS settings and secret query parameters. */
  with(access: ProviderAccess | undefined): Egress {
    return access ? new Egress(this.rules, this.resolve, this.network, { base: this, access }) : this;
  }

  async request(first: EgressRequest): Promise<EgressResponse> {
    const access = this.#access;
    let request = first;
    let url = request.url;
    let leftOrigin = false;
    for (let redirects = 0; ; redirects += 1) {
      request.signal.throwIfAborted();
      const response = new EgressResponse(url, leftOrigin, request);
      const headers: Record<string, string> = {};
      Object.assign(headers, request.headers, leftOrigin ? undefined : request.privateHeaders);
      if (!Object.keys(headers).some(isUserAgent)) headers["user-agent"] = USER_AGENT;
      const { method } = request;
      const body = sendable(request.body, headers);
      const isAtProvider = access !== undefined && !leftOrigin && url.origin === access.origin;
      const path = url.pathname + (isAtProvider ? withQuery(url, access) : url.search);
      const agent = this.#connections.agentFor(request, access?.tls, isAtProvider);
      agent.dispatch({ origin: url.origin, path, method, headers, body }, response);
      await (redirects === 0 ? response.started : response.started.catch(afterArrival));
      if (response.statusCode >= 400) await this.#refuseIfNotPassedOn(response);

      const location = isFollowed(request, response.statusCode) ? response.header("location") : undefined;
      if (location === undefined || request.followRedirects === false) return response;

      discard(response);
      if (redirects === MAX_REDIRECTS) throw new Fault("permanent", `More than ${MAX_REDIRECTS} redirects.`);
      const next = URL.canParse(location, url.href) ? new URL(location, url) : undefined;
      if (!next || !["http:", "https:"].includes(next.protocol)) {
        throw new Fault("permanent", "Redirected to something that is not an HTTP address.");
      }
      if (response.statusCode === 303) request = forResult(request);
      url = access ? withoutKeys(next, access) : next;
      leftOrigin ||= url.origin !== request.url.origin;
    }
  }

  async close(): Promise<void> {
    this.programs.close();
    await this.#connections.close();
  }

  /** What a proxy or a TLS front end says by itself must not be taken for the server's answer. */
  async #refuseIfNotPassedOn(response: EgressResponse): Promise<void> {
    const { url, statusCode } = response;
    const forwarder = url.protocol === "http:" ? proxyFor(this.network.proxies, url) : undefined;
    let fault = forwarder && faultOfForwarded(forwarder, response);
    if (statusCode === 400 && response.header("content-type")?.startsWith("text/html")) {
      fault ??= faultOfFrontPage(await response.peek(FRONT_PAGE_BYTES));
    }
    if (!fault) return;
    discard(response);
    throw fault;
  }
}
