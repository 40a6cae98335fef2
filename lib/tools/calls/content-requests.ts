import { oneLine } from "../../core/base/text";
import { providerSlugIn } from "../../core/catalog/names";
import { joinedUri, splitJoinedUri } from "../../core/catalog/uris";
import { outlineOf } from "../../core/json/outline";
import { membersAt, membersOf, objectOf, type RawObject } from "../../core/json/raw";
import { SKILLS_METHODS } from "../../core/mcp/extensions";
import { encodeHeaderValue } from "../../core/mcp/mirrored-headers";
import { RPC_ERROR } from "../../core/mcp/protocol";
import type { Provider, TenantSetup } from "../../providers/tenant-setup";
import type { CallLog } from "../../store/audit/call-log";
import type { Services } from "../../store/services";
import type { ContentPart, ContentView } from "../view/content";
import { providerOfMethod } from "../view/extensions";
import type { View } from "../view/view";
import { providersThrough } from "../view/view-filter";
import type { Views } from "../view/views";
import { originOf, type Caller, type CallChannel, type RequestFacts } from "./call";
import type { CallTracer } from "./call-tracer";
import { unavailable, type Answered, type Forwarder } from "./forward";
import { Marking } from "./marking";
import { noteCause, noteContent, noteUnserved } from "./record-notes";
import { edited, rpcError, withLinks, type CallResult } from "./results";

export interface ContentRequest extends RequestFacts {
  /** The prompt's name or the resource's address, as the caller's endpoint has it, or an extension's method. */
  readonly subject: string;
  /** As they were written. */
  readonly params: RawObject;
}

type Viewer = Pick<Caller, "scope" | "viewFilter">;

interface Sendable {
  readonly provider: string;
  /** The same at every endpoint. */
  readonly target: string;
  readonly view: View;
  readonly send: () => Promise<Answered>;
}

/** It has the view where something was looked for in it, and not found. */
type Unsent = Answered & { readonly view?: View };

/** An address may carry a password, or a signature in its query. */
function recordedTarget(target: string): string {
  return oneLine(target.replace(/[?#].*/s, "").replace(/\/\/[^/]*@/g, "//"), 200);
}

function complete(result: object): CallResult {
  return { kind: "result", json: JSON.stringify(result), isComplete: true };
}

const NO_COMPLETIONS = complete({ completion: { values: [] } });

function unknownPrompt(name: string): CallResult {
  return rpcError(RPC_ERROR.invalidParams, `Unknown prompt: ${oneLine(name, 200)}`);
}

export function unknownResource(uri: string): CallResult {
  return rpcError(RPC_ERROR.resourceNotFound, "Resource not found.", { uri });
}

/** Whatever the provider says, the next caller may get another answer, or none. */
function withoutCaching(result: CallResult, method: string): CallResult {
  if (result.kind === "error" || !result.isComplete) return result;
  const members = membersOf(outlineOf(result));
  if (!SKILLS_METHODS.includes(method) && !members.has("ttlMs") && !members.has("cacheScope")) return result;
  return edited(result, () => objectOf(members.set("ttlMs", "0").set("cacheScope", '"private"')));
}

/** Prompts, reads, completions and extensions' methods take the path of a call. What is hidden looks like what does not exist. */
export class ContentRequests {
  constructor(
    private readonly services: Services,
    private readonly views: Views,
    private readonly forwarder: Forwarder,
    private readonly log: CallLog,
    private readonly tracer?: CallTracer,
  ) {}

  getPrompt(caller: Caller, request: ContentRequest): Promise<CallResult> {
    return this.#recorded(caller, "prompt.get", request, async () => {
      const content = await this.#onceStarted(caller, providerSlugIn(request.subject), request);
      const found = await content.findPrompt(request.subject);
      if (!found?.prompt) return this.#notFound(content, found, unknownPrompt(request.subject));

      const { scoped, prompt } = found;
      const send = async (): Promise<Answered> => {
        const { result, outcome, cause } = await this.forwarder.request(content.view, scoped, {
          ...request,
          method: "prompts/get",
          params: new Map(request.params).set("name", JSON.stringify(prompt.upstreamKey)),
          mirroredHeaders: { "mcp-name": encodeHeaderValue(prompt.upstreamKey) },
        });
        return { result: withLinks(result, "promptResult", content.linksIn(found)), outcome, cause };
      };
      return { provider: scoped.provider.slug, target: prompt.joinedKey, view: content.view, send };
    });
  }

  readResource(caller: Caller, request: ContentRequest): Promise<CallResult> {
    const uri = request.subject;
    return this.#recorded(caller, "resource.read", request, async () => {
      const slug = caller.viewFilter.provider ?? splitJoinedUri(uri)?.slug;
      const content = await (slug ? this.#onceStarted(caller, slug, request) : this.contentAt(caller, [uri]));
      const own = (await content.own()).find(({ definition }) => definition.uri === uri);
      if (own) {
        const contents = [{ uri, mimeType: own.definition.mimeType, ...(await own.read()) }];
        return { result: complete({ contents }), outcome: "ok" };
      }
      const found = await content.findResource(uri);
      if (!found?.section?.offers.resources) return this.#notFound(content, found, unknownResource(uri));

      const { scoped, upstreamUri, toCaller } = found;
      const send = async (): Promise<Answered> => {
        const { result, outcome, cause } = await this.forwarder.request(content.view, scoped, {
          ...request,
          method: "resources/read",
          params: new Map(request.params).set("uri", JSON.stringify(upstreamUri)),
          mirroredHeaders: { "mcp-name": encodeHeaderValue(upstreamUri) },
        });
        return { result: withLinks(result, "readResult", toCaller), outcome, cause };
      };
      const provider = scoped.provider.slug;
      return { provider, target: joinedUri(provider, upstreamUri), view: content.view, send };
    });
  }

  askExtension(caller: Caller, request: ContentRequest): Promise<CallResult> {
    const method = request.subject;
    return this.#recorded(caller, "extension.request", request, async () => {
      const content = await this.#onceStarted(caller, undefined, request);
      const scoped = await providerOfMethod(content, method);
      if (!scoped)
        return {
          result: rpcError(RPC_ERROR.methodNotFound, `Method not found: ${method}`),
          outcome: "unknown",
        };

      const send = async (): Promise<Answered> => {
        const { result, outcome, cause } = await this.forwarder.request(content.view, scoped, {
          ...request,
          method,
        });
        return { result: withoutCaching(result, method), outcome, cause };
      };
      return { provider: scoped.provider.slug, target: method, view: content.view, send };
    });
  }

  /** It is asked for each key that is typed, so it is not recorded. */
  async completePrompt(caller: Caller, request: ContentRequest): Promise<CallResult> {
    const content = await this.#contentNamed(caller, request.subject);
    const found = await content.findPrompt(request.subject);
    if (!found?.prompt) return this.#notFound(content, found, unknownPrompt(request.subject)).result;
    return this.#complete(content, found, request, ["name", found.prompt.upstreamKey]);
  }

  async completeResource(caller: Caller, request: ContentRequest): Promise<CallResult> {
    const content = await this.contentAt(caller, [request.subject]);
    const found = await content.findResource(request.subject);
    if (!found?.section?.offers.resources)
      return this.#notFound(content, found, unknownResource(request.subject)).result;
    return this.#complete(content, found, request, ["uri", found.upstreamUri]);
  }

  /** After a turn for the providers that the addresses name, or for all if one names none. */
  async contentAt(caller: Viewer, uris: readonly string[]): Promise<ContentView> {
    const slugs = uris.map((uri) => splitJoinedUri(uri)?.slug);
    return this.#afterTurn(caller, (slug) => slugs.includes(slug) || slugs.includes(undefined));
  }

  #contentNamed(caller: Viewer, prompt: string): Promise<ContentView> {
    return this.#afterTurn(caller, (slug) => slug === providerSlugIn(prompt));
  }

  /** After a turn for the one provider that is meant, and after its start if it is a program. */
  async #onceStarted(
    caller: Viewer,
    named: string | undefined,
    { signal }: CallChannel,
  ): Promise<ContentView> {
    const isMeant = (slug: string): boolean => slug === (caller.viewFilter.provider ?? named);
    const content = await this.#afterTurn(caller, isMeant);
    const meant = content.view.scopedProviders().find(({ provider }) => isMeant(provider.slug));
    if (!meant || meant.overlay) return content;
    await this.views.untilStarted(caller.scope, meant.provider, signal);
    return this.views.contentOf(await this.views.asItStands(caller.scope, caller.viewFilter));
  }

  async #afterTurn({ scope, viewFilter }: Viewer, isMeant: (slug: string) => boolean): Promise<ContentView> {
    const choose = (setup: TenantSetup, resolved: Viewer["viewFilter"]): Provider[] =>
      providersThrough(setup, resolved).filter(({ slug }) => slug === viewFilter.provider || isMeant(slug));
    return this.views.contentOf(await this.views.afterTurn(scope, viewFilter, choose));
  }

  async #complete(
    content: ContentView,
    { scoped, section }: ContentPart,
    request: ContentRequest,
    [key, value]: readonly [string, string],
  ): Promise<CallResult> {
    if (!section?.offers.completions) return NO_COMPLETIONS;
    const ref = objectOf(membersAt(request.params, "ref").set(key, JSON.stringify(value)));
    const params = new Map(request.params).set("ref", ref);
    const completion = { ...request, method: "completion/complete", params };
    return (await this.forwarder.request(content.view, scoped, completion)).result;
  }

  /** Where the provider could not be asked what it has, the cause is the better answer. */
  #notFound({ view }: ContentView, part: ContentPart | undefined, unknown: CallResult): Unsent {
    const cause = part && unavailable(view, part.scoped);
    return cause
      ? { result: cause, outcome: "refused", view }
      : { result: unknown, outcome: "unknown", view };
  }

  /** `find` returns the answer, or else how to get it from the provider. */
  async #recorded(
    caller: Caller,
    action: string,
    request: ContentRequest,
    find: () => Promise<Unsent | Sendable>,
  ): Promise<CallResult> {
    const record = this.log.begin(originOf(caller, action));
    this.tracer?.begin(record, caller, action, request);
    try {
      let step = await find();
      record.target = recordedTarget("send" in step ? step.target : request.subject);
      if ("send" in step) {
        const sendable = step;
        const { marks } = sendable.view.state.setup;
        record.provider = sendable.provider;
        noteContent(record, sendable.view, sendable.provider, request.params);
        if (record.recording) await record.recording.prepare(this.services);
        const send = async (): Promise<Answered> => {
          await this.log.recordSending(record);
          return this.tracer?.upstream(record, request, sendable.send) ?? sendable.send();
        };
        const marking = marks && (await Marking.begin(this.services, caller, marks, record));
        step = await (marking?.sendContent(sendable.provider, action, send) ?? send());
      } else if (step.view) {
        step = { result: step.result, outcome: noteUnserved(record, step.view, request, step) };
      }
      noteCause(record, step);
      if (record.recording) await record.recording.prepare(this.services, step.result);
      await this.log.end(record, step.outcome);
      this.tracer?.end(record, step);
      return step.result;
    } catch (error) {
      await this.log.abandon(record);
      this.tracer?.abandon(record, error);
      throw error;
    }
  }
}
