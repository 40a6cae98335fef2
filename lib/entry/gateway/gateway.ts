import { setMaxListeners } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { andThen, type Awaitable } from "../../core/base/awaitable";
import { inStep } from "../../core/base/in-step";
import { Problem } from "../../core/base/problem";
import { oneLine } from "../../core/base/text";
import type { RawJson } from "../../core/json/raw";
import { RPC_ERROR } from "../../core/mcp/protocol";
import type { TokenUsage } from "../../identity/tenancy/token-usage";
import type { CallLimits } from "../../tools/calls/call-limits";
import type { ViewWatches } from "../../tools/view/watch";
import { shareWith } from "../http/cors";
import { isForPerson, sendProblemPage } from "../http/page";
import { isJson, readBody } from "../http/request";
import { authenticate, type Identity } from "./authenticate";
import { Cancellations } from "./cancellations";
import { FIRST_REVISION_WITH_EMPTY_EVENTS } from "./event-ids";
import { exchangeOf, inEra, type Exchange, type HttpExchange } from "./exchange";
import { extensionMethod } from "./extensions";
import { Handoffs } from "./handoffs";
import { Listeners } from "./listeners";
import type { ClientRequest, Posted } from "./message";
import type { MethodRuntime } from "./method";
import { METHODS } from "./methods";
import { ParkedCalls } from "./parked-calls";
import { Questions } from "./questions";
import { errorMessage, NO_ANSWER, Reply, type Pieces } from "./reply";
import { Resumptions } from "./resumptions";
import { failureOf, RpcFailure } from "./rpc-error";
import { routeOf } from "./route";
import { findSession } from "./sessions";
import { Tasks } from "./tasks/tasks";

export interface GatewayRuntime extends Pick<
  MethodRuntime,
  "services" | "views" | "calls" | "content" | "forwarder"
> {
  readonly watches: ViewWatches;
  readonly tokenUsage: TokenUsage;
  readonly callLimits: CallLimits;
}

const COUNTED_AS_CALLS = new Set(["tools/call", "prompts/get", "resources/read"]);

/** Serves `/mcp/*`: authenticates a request, sorts it into a route, and hands it to its method. */
export class Gateway {
  private readonly runtime: GatewayRuntime & MethodRuntime;
  readonly #draining = new AbortController();
  readonly #resumptions: Resumptions;
  /** Unanswered POSTs and resumed streams by tenant, so that one whose provider hangs cannot take every socket and byte. */
  readonly #underWay = new Map<string, number>();

  constructor(runtime: GatewayRuntime) {
    const { services } = runtime;
    const draining = this.#draining.signal;
    setMaxListeners(0, draining);
    const handoffs = new Handoffs(services);
    const questions = new Questions(services, handoffs, draining);
    const parkedCalls = new ParkedCalls(services, handoffs, draining);
    this.#resumptions = new Resumptions(services, handoffs, draining);
    const cancellations = new Cancellations(services.store);
    const listeners = new Listeners({ ...runtime, questions });
    const tasks = new Tasks(runtime, handoffs);
    this.runtime = {
      ...runtime,
      listeners,
      handoffs,
      questions,
      cancellations,
      parkedCalls,
      tasks,
      draining,
    };
  }

  /** Ends whatever would otherwise keep a request open through shutdown. */
  drain(): void {
    this.#draining.abort();
    this.runtime.listeners.endAll();
  }

  /** Leaves the running tasks to other replicas. It comes before the sessions with providers are closed. */
  handOverTasks(): Promise<void> {
    return this.runtime.tasks.drain();
  }

  async handle(http: IncomingMessage, response: ServerResponse): Promise<void> {
    const { origin } = http.headers;
    const isShared = origin !== undefined && this.runtime.services.links.clientOrigins.includes(origin);
    if (isShared && shareWith(origin, http, response)) return;
    const reply = new Reply(response);
    try {
      await inStep();
      const identity = await authenticate(this.runtime.services, http);
      this.runtime.tokenUsage.note(identity.token.id);
      if (http.method !== "POST") {
        await this.#serve(http, reply, identity, "");
        return;
      }
      if (!isJson(http))
        throw new Problem("unsupported_media_type", "Content-Type must be application/json.");
      this.#admit(identity);
      try {
        const body = readBody(http, this.runtime.services.settings.limits.mcpRequestBytes);
        await andThen(body, (text) => this.#serve(http, reply, identity, text));
      } finally {
        this.#release(identity);
      }
    } catch (error) {
      if (error instanceof Problem && isForPerson(http)) sendProblemPage(reply.response, error);
      else this.#refuse(reply, "null", error);
    }
  }

  #admit({ scope: { tenant } }: Identity): void {
    const { openRequests } = this.runtime.services.settings.limits;
    const open = this.#underWay.get(tenant.id) ?? 0;
    if (open >= openRequests) {
      const detail = `This tenant has reached the limit of ${openRequests} requests under way.`;
      throw new Problem("too_many", detail, { headers: { "retry-after": "1" } });
    }
    this.#underWay.set(tenant.id, open + 1);
  }

  #release({ scope: { tenant } }: Identity): void {
    this.#underWay.set(tenant.id, (this.#underWay.get(tenant.id) ?? 1) - 1);
  }

  async #serve(http: IncomingMessage, reply: Reply, identity: Identity, body: string): Promise<void> {
    const { services, listeners } = this.runtime;
    const { method, headers } = http;
    const found = findSession(services, identity, headers["mcp-session-id"]);
    const route = routeOf({ method, headers, body, session: found }, services.settings.limits.nesting);
    if (route.kind === "rejected") {
      this.#refuse(reply, route.id, route.error);
      return;
    }

    const { era, session, capabilities, revision = "" } = route.client;
    const { provider, profile, listing } = identity.endpoint;
    const viewFilter = { provider, profile, listing, capabilities };
    const handshake = session === undefined || found === "unknown" ? undefined : found;
    const exchange: HttpExchange = {
      http,
      reply,
      identity: inEra(identity, era),
      era,
      session,
      handshake,
      viewFilter,
    };
    const requestId = "request" in route ? route.request.id : undefined;
    reply.takesEmptyEvents = revision >= FIRST_REVISION_WITH_EMPTY_EVENTS;
    const isResumable = session !== undefined && (route.kind === "request" || route.kind === "batch");
    const post = isResumable ? this.#resumptions.enter(exchange, session, requestId) : undefined;
    try {
      switch (route.kind) {
        case "request":
          reply.finish(await this.#dispatch(exchangeOf(exchange, route.request)));
          break;
        case "batch":
          await this.#receive(exchange, route.posted);
          reply.finish(await this.#answerBatch(exchange, route.posted.requests));
          break;
        case "accepted":
          await this.#receive(exchange, route.posted);
          reply.response.writeHead(202).end();
          break;
        case "listen":
          await listeners.openModern(exchange, route.request);
          break;
        case "resumed":
          this.#admit(identity);
          await this.#resumptions
            .resume(exchange, route.session, route.place)
            .finally(() => this.#release(identity));
          break;
        case "sessionStream":
          await listeners.openLegacy(exchange, route.session);
      }
    } catch (error) {
      this.#refuse(reply, requestId ?? "null", error);
    } finally {
      if (post) this.#resumptions.leave(post);
    }
  }

  /** Takes what a legacy client says about its other requests, which may be open at another replica. */
  async #receive(exchange: HttpExchange, { responses, cancelled, rootsChanged }: Posted): Promise<void> {
    const { services, questions, cancellations } = this.runtime;
    for (const response of responses) await questions.receiveAnswer(exchange, response);
    // Without a session, two clients of one member could not be told apart.
    const { session } = exchange;
    if (session === undefined) return;
    if (rootsChanged) await services.store.send({ kind: "rootsChanged", key: session });
    for (const id of cancelled) await cancellations.send(session, id);
  }

  async #answerBatch(exchange: HttpExchange, requests: ClientRequest[]): Promise<Pieces> {
    const answers = requests.map(async (request) => {
      try {
        return await this.#dispatch(exchangeOf(exchange, request));
      } catch (error) {
        return errorMessage(request.id, failureOf(error, this.runtime.services.log).json);
      }
    });
    const given = (await Promise.all(answers)).filter((pieces) => pieces !== NO_ANSWER);
    return given.length === 0 ? NO_ANSWER : [`[${given.map((pieces) => pieces.join("")).join(",")}]`];
  }

  #dispatch(exchange: Exchange): Awaitable<Pieces> {
    const { era, request, identity } = exchange;
    const method = METHODS[era].get(request.method);
    if (!method) return this.#dispatchExtension(exchange);
    const counted = COUNTED_AS_CALLS.has(request.method)
      ? this.runtime.callLimits.count(identity.scope)
      : undefined;
    return andThen(counted, () => method(this.runtime, exchange));
  }

  async #dispatchExtension(exchange: Exchange): Promise<Pieces> {
    const { era, request } = exchange;
    const method = await extensionMethod(this.runtime, exchange);
    if (method) return method(this.runtime, exchange);
    const message = `Method not found: ${oneLine(request.method, 100)}`;
    throw new RpcFailure(RPC_ERROR.methodNotFound, message, era === "modern" ? 404 : 200);
  }

  #refuse(reply: Reply, id: RawJson, error: unknown): void {
    const { json, status } = failureOf(error, this.runtime.services.log);
    reply.finish(errorMessage(id, json), status, error instanceof Problem ? error.extra.headers : undefined);
  }
}
