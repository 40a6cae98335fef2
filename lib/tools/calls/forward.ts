import type { Awaitable } from "../../core/base/awaitable";
import { RPC_ERROR, type Era } from "../../core/mcp/protocol";
import { isIssued, isPerMember } from "../../core/schemas/provider";
import type { Credential } from "../../providers/credentials";
import type { CallOutcome } from "../../upstream/mcp/client";
import type { RelayedRequest } from "../../upstream/mcp/relayed-request";
import type { Subscriber } from "../../upstream/mcp/subscription";
import type { Discovery } from "../discovery/discovery";
import type { ProviderClient } from "../discovery/provider-client";
import { usableCredentialOf, type ScopedProvider } from "../discovery/scope";
import type { FoundTool, View } from "../view/view";
import type { Call, Handled } from "./call";
import { errorResult, rpcError, type CallResult } from "./results";
import { unanswered } from "./unanswered";

/** A call with all that is needed to send it. */
export interface PreparedCall extends FoundTool {
  readonly call: Call;
  readonly credential: Credential;
  readonly passedOn: Record<string, string> | undefined;
}

export interface Answered extends Handled {
  readonly result: CallResult;
}

/** Only a tool's result can carry an error for the model to read. */
export type Refuse = (text: string) => CallResult;
export const internalError: Refuse = (text) => rpcError(RPC_ERROR.internal, text);

export function credentialError(
  view: View,
  scoped: ScopedProvider,
  cause: string | undefined,
  refuse: Refuse = errorResult,
): CallResult {
  const { name, auth } = scoped.provider.definition;
  // There the cause itself says who can fix it, which is not always the same person.
  if (isIssued(auth.type) && cause !== undefined)
    return refuse(
      `${name} cannot be used. ${cause} See ${view.credentialUrlOf(scoped)} and then repeat the call.`,
    );
  const problem =
    cause === undefined ? `${name} is not connected.` : `${name} rejected the credential (${cause}).`;
  const who = isPerMember(auth.type) ? "Ask the user to connect it" : "An admin has to set its credential";
  return refuse(`${problem} ${who} at ${view.credentialUrlOf(scoped)} and then repeat the call.`);
}

function notConnected(view: View, scoped: ScopedProvider): Answered {
  const result = credentialError(view, scoped, scoped.failure?.message, internalError);
  return { result, outcome: "refused" };
}

/** Why nothing is known of a provider's prompts and resources, if so. */
export function unavailable(view: View, scoped: ScopedProvider): CallResult | undefined {
  const { failure, overlay, provider } = scoped;
  if (!usableCredentialOf(scoped)) return notConnected(view, scoped).result;
  return failure && !overlay
    ? internalError(`${provider.slug} could not be listed. ${failure.message}`)
    : undefined;
}

function scopeError(
  view: View,
  scoped: ScopedProvider,
  scopes: readonly string[],
  refuse: Refuse,
): CallResult {
  const which = scopes.length > 0 ? ` (${scopes.join(", ")})` : "";
  return refuse(
    `${scoped.provider.definition.name} needs more access for this call${which}. ` +
      `Ask the user to allow it at ${view.credentialUrlOf(scoped)} and then repeat the call.`,
  );
}

/** Sends through the provider client, and turns whatever comes of it into a result for the caller. */
export class Forwarder {
  constructor(
    private readonly client: ProviderClient,
    private readonly discovery: Discovery,
  ) {}

  async call(view: View, { scoped, credential, tool, call, passedOn }: PreparedCall): Promise<Answered> {
    const answer = await this.client.call(scoped, credential, tool, call, passedOn);
    return this.#answered(view, scoped, answer, errorResult);
  }

  /** For a prompt, a read or a completion. */
  async request(view: View, scoped: ScopedProvider, request: RelayedRequest): Promise<Answered> {
    const credential = usableCredentialOf(scoped);
    if (!credential) return notConnected(view, scoped);
    const answer = await this.client.request(scoped, credential, request);
    return this.#answered(view, scoped, answer, internalError);
  }

  /** Notes that a resource's updates are wanted, until the function that it returns is called. */
  addSubscriber(scoped: ScopedProvider, uri: string, subscriber: Subscriber): () => void {
    return this.client.addSubscriber(scoped, uri, subscriber);
  }

  /** Tells the provider so, unless it knows. */
  async subscribe(view: View, scoped: ScopedProvider, uri: string, era: Era): Promise<Answered> {
    const credential = usableCredentialOf(scoped);
    if (!credential) return notConnected(view, scoped);
    const answer = await this.client.subscribe(scoped, credential, uri, era);
    return this.#answered(view, scoped, answer, internalError);
  }

  #answered(view: View, scoped: ScopedProvider, answer: CallOutcome, refuse: Refuse): Awaitable<Answered> {
    switch (answer.kind) {
      case "result":
        return { result: answer, outcome: answer.isError ? "error" : "ok" };
      case "error":
        return { result: answer, outcome: "error" };
      case "rejected":
        return this.discovery.recordRejection(scoped, answer).then(() => ({
          result: credentialError(view, scoped, answer.message, refuse),
          outcome: "rejected",
        }));
      case "transient":
      case "permanent":
        if (scoped.credential?.oauth && answer.challenge?.isInsufficientScope) {
          const result = scopeError(view, scoped, answer.challenge.scopes, refuse);
          return { result, outcome: "error", cause: "The provider wants more OAuth scopes." };
        }
        return {
          result: refuse(`The call to ${scoped.provider.slug} failed. ${answer.message}`),
          ...unanswered(answer),
        };
    }
  }
}
