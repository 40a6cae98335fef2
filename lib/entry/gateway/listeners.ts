import type { IncomingMessage } from "node:http";
import { Problem } from "../../core/base/problem";
import { isRecord, membersAt, membersOf, objectOf, setMembersAt, type RawJson } from "../../core/json/raw";
import { declarationOf, lackedFor } from "../../core/mcp/client-features";
import { META, NOTICE, WATCHED_LISTS, type WatchedList } from "../../core/mcp/protocol";
import { topics, type Topic } from "../../store/changes";
import type { Services } from "../../store/services";
import type { ContentRequests } from "../../tools/calls/content-requests";
import type { Forwarder } from "../../tools/calls/forward";
import { MAX_SUBSCRIPTIONS, ResourceWatch } from "../../tools/calls/resource-watch";
import type { Scope } from "../../tools/discovery/scope";
import type { ViewWatches } from "../../tools/view/watch";
import type { Outlet } from "../../upstream/mcp/peer";
import { authenticate } from "./authenticate";
import { eventId, isInSessionStream, nameSessionStream } from "./event-ids";
import { isWanted, type HttpExchange } from "./exchange";
import type { ClientRequest } from "./message";
import type { Questions } from "./questions";
import { errorMessage, resultMessage, type EventLog } from "./reply";
import { failureOf, invalidParams } from "./rpc-error";
import { readNotes } from "./session-notes";

interface Parts {
  readonly services: Services;
  readonly content: ContentRequests;
  readonly watches: ViewWatches;
  readonly forwarder: Forwarder;
  readonly questions: Questions;
}

/** What one stream carries, and how its era writes that. */
interface StreamContents {
  readonly lists: readonly WatchedList[];
  readonly topics: readonly Topic[];
  uris(): Promise<readonly string[]>;
  notice(method: string, params?: RawJson): RawJson;
  first(resources: ResourceWatch): RawJson[];
  readonly last?: RawJson;
  /** Tells the client why its stream is cut off. */
  refusal(problem: Problem): RawJson;
}

interface Stream {
  readonly exchange: HttpExchange;
  /** Settles once it follows what has been stored so far. */
  caughtUp(): Promise<unknown>;
}

const CHECK_EVERY_MS = 20_000;

function notification(method: string, params?: RawJson): RawJson {
  return `{"jsonrpc":"2.0","method":"${method}"${params === undefined ? "" : `,"params":${params}`}}`;
}

/** A session's stream keeps nothing. Its ids serve to tell a client that comes back from a new one. */
function numberedEvents(): EventLog {
  const name = nameSessionStream();
  let count = 0;
  return { lastId: eventId(name, count), add: () => eventId(name, ++count) };
}

/** For a client that has been away: anything may have changed. */
function everyNotice(uris: readonly string[]): RawJson[] {
  return [
    ...WATCHED_LISTS.map((list) => notification(`notifications/${list}/list_changed`)),
    ...uris.map((uri) => notification(NOTICE.resourceUpdated, JSON.stringify({ uri }))),
  ];
}

function urisIn({ resourceSubscriptions: uris = [] }: Record<string, unknown>): string[] {
  const isValid =
    Array.isArray(uris) && uris.length <= MAX_SUBSCRIPTIONS && uris.every((uri) => typeof uri === "string");
  if (isValid) return [...new Set(uris)];
  throw invalidParams(
    `params.notifications.resourceSubscriptions must be up to ${MAX_SUBSCRIPTIONS} strings.`,
  );
}

/** The streams on which clients wait for what belongs to none of their requests. */
export class Listeners {
  /** What ends each stream, oldest first, by member. */
  readonly #open = new Map<string, Set<() => void>>();
  /** The newest stream of each legacy session. */
  readonly #bySession = new Map<string, Stream>();

  constructor(private readonly parts: Parts) {}

  /** A legacy client's GET. */
  async openLegacy(exchange: HttpExchange, session: string): Promise<void> {
    const { scope } = exchange.identity;
    const { response } = exchange.reply;
    const isReplaced = (): boolean => this.#bySession.get(session)?.exchange !== exchange;
    const wasAway = isInSessionStream(exchange.http.headers["last-event-id"]);
    let followed: readonly string[] = [];
    exchange.reply.beginLog = numberedEvents;
    const stream = this.#stream(exchange, {
      lists: WATCHED_LISTS,
      topics: [topics.sessionNotes(scope.member.id)],
      uris: async () => {
        const { subscriptions } = await readNotes(this.parts.services, scope, session);
        followed = isReplaced() ? [] : subscriptions;
        return followed;
      },
      first: (resources) =>
        wasAway ? everyNotice(followed.filter((uri) => resources.isSubscribed(uri))) : [],
      notice: notification,
      refusal: ({ message: data }) =>
        notification(NOTICE.log, JSON.stringify({ level: "error", logger: "toolscope", data })),
    });
    const replaced = this.#bySession.get(session);
    if (!response.closed) this.#bySession.set(session, stream);
    response.once("close", () => isReplaced() || this.#bySession.delete(session));
    await Promise.all([stream.started, replaced?.caughtUp()]);
  }

  /** A modern client's `subscriptions/listen`. */
  async openModern(exchange: HttpExchange, { id, params }: ClientRequest): Promise<void> {
    const filter = isRecord(params.notifications) ? params.notifications : {};
    const lists = WATCHED_LISTS.filter((list) => filter[`${list}ListChanged`] === true);
    const uris = urisIn(filter);

    const notice = (method: string, json = "{}"): RawJson => {
      const members = membersOf(json);
      setMembersAt(members, "_meta", membersAt(members, "_meta").set(META.subscriptionId, id));
      return notification(method, objectOf(members));
    };
    const first = (resources: ResourceWatch): RawJson[] => {
      const subscribed = uris.filter((uri) => resources.isSubscribed(uri));
      const flags = Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true]));
      const notifications = {
        ...flags,
        resourceSubscriptions: subscribed.length > 0 ? subscribed : undefined,
      };
      return [notice(NOTICE.acknowledged, JSON.stringify({ notifications }))];
    };
    const last = resultMessage(id, [
      `{"resultType":"complete","_meta":{"${META.subscriptionId}":${id}}}`,
    ]).join("");
    await this.#stream(exchange, {
      lists,
      topics: [],
      uris: () => Promise.resolve(uris),
      notice,
      first,
      last,
      refusal: (problem) => errorMessage(id, failureOf(problem, this.parts.services.log).json).join(""),
    }).started;
  }

  async caughtUp(session: string): Promise<void> {
    await this.#bySession.get(session)?.caughtUp();
  }

  /** Where a legacy provider reaches a session's client between calls, if its stream is on this replica. */
  outletOf(session: string): Outlet {
    const { services, questions } = this.parts;
    return {
      onNotification: async (message) => {
        const exchange = this.#bySession.get(session)?.exchange;
        if (!exchange) return;
        const reading = readNotes(services, exchange.identity.scope, session);
        const notes = await Promise.resolve(reading).catch(() => undefined);
        if (notes && isWanted(message, false, notes.logLevel ?? "debug")) exchange.reply.notify(message.json);
      },
      onRequest: async (question) => {
        const exchange = this.#bySession.get(session)?.exchange;
        const declared = declarationOf(exchange?.viewFilter.capabilities ?? []);
        if (!exchange || lackedFor(declared, question.method, JSON.parse(question.params)))
          throw new Error("The client cannot be asked.");
        return questions.relay(exchange, question);
      },
    };
  }

  endAll(): void {
    for (const ends of [...this.#open.values()]) [...ends].forEach((end) => end());
  }

  #stream(exchange: HttpExchange, contents: StreamContents): Stream & { started: Promise<void> } {
    const { services, watches, forwarder, content } = this.parts;
    const { http, reply, identity, viewFilter } = exchange;
    const { response } = reply;
    /** What came before the stream's first message. */
    let early: RawJson[] | undefined = [];
    const send = (message: RawJson): void => {
      if (early) early.push(message);
      else reply.notify(message);
    };

    let following: Promise<unknown> = Promise.resolve();
    const resources = new ResourceWatch(forwarder, exchange.era, {
      onUpdated: (params) => send(contents.notice(NOTICE.resourceUpdated, params)),
      onLost: () => void watch.check(),
    });
    const follow = async (scope: Scope): Promise<void> => {
      await resources.follow(await contents.uris(), (uris) => content.contentAt({ scope, viewFilter }, uris));
    };
    const watch = watches.watch({
      scope: identity.scope,
      viewFilter,
      lists: contents.lists,
      topics: [topics.token(identity.token.id), ...contents.topics],
      currentScope: () => this.#stillAllowed(http, (problem) => send(contents.refusal(problem))),
      onChanged: (list) => send(contents.notice(`notifications/${list}/list_changed`)),
      onChecked: (scope) => {
        following = follow(scope).catch((error: unknown) => {
          services.log.warn({ err: error }, "could not follow a client's subscriptions");
        });
      },
      onEnded: () => response.end(),
    });
    // The check also notices a token that has expired meanwhile.
    const timer = setInterval(() => void watch.check(), CHECK_EVERY_MS);
    const unregister = this.#register(identity.scope, () => {
      if (contents.last) reply.notify(contents.last);
      response.end();
    });
    const release = (): void => {
      clearInterval(timer);
      watch.stop();
      resources.stop();
      unregister();
    };
    if (response.closed) release();
    else response.once("close", release);

    /** A check that overtakes another does its work too. */
    const followed = async (): Promise<void> => {
      const awaited = following;
      await awaited;
      if (following !== awaited) await followed();
    };
    const start = async (): Promise<void> => {
      await watch.started;
      await followed();
      if (response.writableEnded) return;
      reply.makeResumable();
      reply.openStream();
      contents.first(resources).forEach((message) => reply.notify(message));
      early?.forEach((message) => reply.notify(message));
      early = undefined;
    };
    return { exchange, started: start(), caughtUp: () => watch.check().then(followed) };
  }

  async #stillAllowed(
    http: IncomingMessage,
    onSuspended: (problem: Problem) => void,
  ): Promise<Scope | undefined> {
    try {
      return (await authenticate(this.parts.services, http)).scope;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      if (error.code === "suspended") onSuspended(error);
      return undefined;
    }
  }

  #register({ member }: Scope, end: () => void): () => void {
    const key = member.id;
    const ends = this.#open.get(key) ?? new Set<() => void>();
    this.#open.set(key, ends.add(end));
    const [oldest] = ends;
    if (ends.size > this.parts.services.settings.limits.streams && oldest && ends.delete(oldest)) oldest();
    return () => {
      if (ends.delete(end) && ends.size === 0) this.#open.delete(key);
    };
  }
}
