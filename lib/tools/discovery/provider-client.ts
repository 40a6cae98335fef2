import { EventEmitter } from "node:events";
import type { Tool } from "../../core/catalog/toolset";
import { describeLoop } from "../../core/mcp/loops";
import { encodeHeaderValue, mirroredHeaders } from "../../core/mcp/mirrored-headers";
import type { Era } from "../../core/mcp/protocol";
import type { SecretDetector } from "../../core/secrets/detect";
import type { Credential } from "../../providers/credentials";
import type { TokenIssuer } from "../../providers/issued/token-issuer";
import type { TokenKeeper } from "../../providers/oauth/token-keeper";
import { documentOf } from "../../providers/openapi-documents";
import { readTenantSetup } from "../../providers/tenant-setup";
import type { Services } from "../../store/services";
import type { Failed } from "../../upstream/failed";
import type { CallOutcome, Outcome, Upstream } from "../../upstream/mcp/client";
import type { RelayedRequest } from "../../upstream/mcp/relayed-request";
import type { Subscriber } from "../../upstream/mcp/subscription";
import { redactCatalog, redactResultJson } from "../../upstream/redaction/redact";
import type { OpenApiUpstream } from "../../upstream/rest/client";
import type { ListChange, Target } from "../../upstream/target";
import { maskOutcome, withMaskedMessages } from "./masking";
import { eraToListFor } from "./rules";
import type { ScopedProvider } from "./scope";
import { hasComeThrough, targetOf, upstreamSessionKeyOf } from "./target";

type ToolCall = Pick<RelayedRequest, "params" | "peer" | "signal" | "follower" | "trace">;

const NO_OPERATION: Failed = {
  kind: "permanent",
  message: "No operation of its OpenAPI document is known by that name.",
};

/**
 * The one way to a provider, for discovery and for calls. It chooses MCP or REST, builds the target and keeps
 * tokens fresh. What it returns is redacted: by the session for MCP, and here for REST, which has none.
 */
export class ProviderClient extends EventEmitter<{ listOutdated: [ScopedProvider, ListChange] }> {
  constructor(
    private readonly services: Services,
    private readonly mcp: Upstream,
    private readonly rest: OpenApiUpstream,
    private readonly tokens: TokenKeeper,
    private readonly issuer: TokenIssuer,
  ) {
    super();
  }

  list(
    scoped: ScopedProvider,
    credential: Credential,
    { seconds, inSession }: { seconds: number; inSession: boolean },
  ): Promise<Outcome> {
    const deadline = performance.now() + seconds * 1000;
    const document = documentOf(this.services.store, scoped.provider);
    return this.#send(scoped, credential, scoped.key.ownerId, seconds, async (target) => {
      const left = Math.max(0, deadline - performance.now()) / 1000;
      if (!document) return this.mcp.list(target, { seconds: left, inSession, era: eraToListFor(scoped) });
      const outcome = await this.rest.list(target, document, left);
      if (outcome.kind !== "listed") return outcome;
      return { ...outcome, catalog: redactCatalog(outcome.catalog, target.withheld ?? target.secrets) };
    });
  }

  /** `passedOn` are headers of the client's that an MCP provider gets too. */
  call(
    scoped: ScopedProvider,
    credential: Credential,
    tool: Tool,
    toolCall: ToolCall,
    passedOn: Record<string, string> | undefined,
  ): Promise<CallOutcome> {
    const { operation, upstreamName, mirroredParams } = tool;
    const { params, signal, peer, trace = peer?.trace } = toolCall;
    const args = params.get("arguments") ?? "{}";
    if (operation) {
      const call = { arguments: args, signal, trace, ...operation };
      return this.#sendAsMember(scoped, credential, async (target) => {
        const outcome = await this.rest.call(target, call);
        if (outcome.kind !== "result") return outcome;
        return { ...outcome, json: redactResultJson(outcome.json, target) };
      });
    }
    if (scoped.provider.definition.openapi !== null) return Promise.resolve(NO_OPERATION);
    return this.request(scoped, credential, {
      method: "tools/call",
      params: new Map(params).set("name", JSON.stringify(upstreamName)),
      mirroredHeaders: {
        "mcp-name": encodeHeaderValue(upstreamName),
        ...passedOn,
        ...(mirroredParams.length > 0 && mirroredHeaders(mirroredParams, JSON.parse(args))),
      },
      signal,
      peer,
      trace: toolCall.trace,
      follower: toolCall.follower,
    });
  }

  request(scoped: ScopedProvider, credential: Credential, request: RelayedRequest): Promise<CallOutcome> {
    return this.#sendAsMember(scoped, credential, (target, detector) =>
      detector
        ? withMaskedMessages(detector, request, (masked) => this.mcp.call(target, masked, scoped.overlay))
        : this.mcp.call(target, request, scoped.overlay),
    );
  }

  /** Notes that a resource's updates are wanted, until the function that it returns is called. */
  addSubscriber(scoped: ScopedProvider, uri: string, subscriber: Subscriber): () => void {
    return this.mcp.subscriptions.add(upstreamSessionKeyOf(scoped, scoped.scope.member.id), uri, subscriber);
  }

  /** Tells the provider so, unless it knows. */
  subscribe(scoped: ScopedProvider, credential: Credential, uri: string, era: Era): Promise<CallOutcome> {
    return this.#sendAsMember(scoped, credential, (target) =>
      this.mcp.subscribe(target, uri, era, scoped.overlay),
    );
  }

  #sendAsMember(
    scoped: ScopedProvider,
    credential: Credential,
    send: (target: Target, detector?: SecretDetector) => Promise<CallOutcome>,
  ): Promise<CallOutcome> {
    const { scope, provider, failure } = scoped;
    if (failure?.isLoop || hasComeThrough(scope, provider)) {
      // A caller could have made the marks up, so it is for a discovery to record the failure.
      if (!failure) this.emit("listOutdated", scoped, { isOfSession: false, isEffectOfCall: false });
      return Promise.resolve({ kind: "permanent", message: describeLoop(scope.tenant.slug, provider.slug) });
    }
    if (provider.definition.mask.length > 0) return this.#sendMasked(scoped, credential, send);
    return this.#send(scoped, credential, scope.member.id, this.services.settings.discovery.timeout, send);
  }

  async #sendMasked(
    scoped: ScopedProvider,
    credential: Credential,
    send: (target: Target, detector: SecretDetector) => Promise<CallOutcome>,
  ): Promise<CallOutcome> {
    const { tenant, member } = scoped.scope;
    const { secrets } = await readTenantSetup(this.services, tenant.id);
    const { timeout } = this.services.settings.discovery;
    const outcome = await this.#send(scoped, credential, member.id, timeout, (target) =>
      send(target, secrets),
    );
    return maskOutcome(secrets, outcome);
  }

  async #send<Result extends { kind: string }>(
    scoped: ScopedProvider,
    credential: Credential,
    sessionOwnerId: string,
    refreshSeconds: number,
    send: (target: Target) => Promise<Result | Failed>,
  ): Promise<Result | Failed> {
    const sendWith = (current: Credential): Promise<Result | Failed> =>
      send(targetOf(scoped, current, sessionOwnerId, this.#listChangeListener(scoped)));
    let sending: Promise<Result | Failed>;
    if (credential.oauth)
      sending = this.tokens.using(scoped, credential.oauth.tokens, sendWith, refreshSeconds);
    else if (credential.isToBeIssued) sending = this.issuer.using(scoped, sendWith, refreshSeconds);
    else sending = sendWith(credential);
    const outcome = await sending;
    // Only now, since a token that was renewed after a 401 carries on in the same session.
    if (outcome.kind === "rejected") this.mcp.sessions.drop(upstreamSessionKeyOf(scoped, sessionOwnerId));
    return outcome;
  }

  /** A session keeps it. Made apart from `send`, it holds on to no request. */
  #listChangeListener(scoped: ScopedProvider): (change: ListChange) => void {
    return (change) => this.emit("listOutdated", scoped, change);
  }
}
