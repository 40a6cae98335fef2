// How a modern provider differs from a legacy one, once the handshake has found which it is.
import { isRecord, type RawJson, type RawObject } from "../../core/json/raw";
import { declaredInFull, narrowedTo } from "../../core/mcp/client-features";
import type { LogLevel } from "../../core/mcp/logging";
import { IMPLEMENTATION, META, MODERN_REVISION } from "../../core/mcp/protocol";
import { withTasksExtension } from "../../core/mcp/tasks";
import type { TraceContext } from "../../core/mcp/trace-context";
import { Fault } from "../fault";
import type { Target } from "../target";
import { INPUT_REQUIRED } from "./tool-result";
import type { OutgoingRequest } from "./transport";

/** What a request may tell the provider of the client that it is made for. A legacy request tells only the trace. */
export interface ClientContext {
  readonly mirroredHeaders?: Readonly<Record<string, string>>;
  /** Absent on Toolscope's own requests, which declare all that may be relayed. */
  readonly capabilities?: RawJson | undefined;
  readonly logLevel?: LogLevel | undefined;
  readonly trace?: TraceContext | undefined;
  /** Toolscope would follow a task, and so declares the extension to a modern provider. */
  readonly takesTask?: boolean | undefined;
}

export interface EraRules {
  /** The session keeps a log level and roots, which the clients that share it have to set in turn. */
  readonly remembersClient: boolean;
  /** The provider asks for input by requests of its own, and not by a result. */
  readonly sendsRequests: boolean;
  /** Changes come on a `subscriptions/listen`, and not on the session's own stream. */
  readonly listensByRequest: boolean;
  /** Closing a request's own stream cancels it, with no notification. */
  readonly cancelsByClosing: boolean;
  /** Changes a request's params, and their `_meta`, to what the era wants. */
  adapt(params: RawObject, meta: RawObject, client: ClientContext, target: Target): void;
  headersOf(method: string, client: ClientContext): OutgoingRequest["headers"];
  /** A request is made again after a result that is not complete, so this throws unless a repeat can carry on from it. */
  checkResult(result: Record<string, unknown>): void;
}

const CLIENT_INFO = JSON.stringify(IMPLEMENTATION);

const LEGACY: EraRules = {
  remembersClient: true,
  sendsRequests: true,
  listensByRequest: false,
  cancelsByClosing: false,
  adapt(params) {
    // It has no rounds of input.
    params.delete("inputResponses");
    params.delete("requestState");
  },
  headersOf: (_method, { trace }) => trace,
  checkResult({ resultType }) {
    // With any other value, it is a field like any other.
    if (resultType === INPUT_REQUIRED)
      throw new Fault("permanent", "It asks for input in a form that its revision lacks.");
  },
};

const MODERN: EraRules = {
  remembersClient: false,
  sendsRequests: false,
  listensByRequest: true,
  cancelsByClosing: true,
  adapt(_params, meta, { capabilities, logLevel, takesTask }, { relayed }) {
    const declared = capabilities ? narrowedTo(capabilities, relayed) : declaredInFull(relayed);
    meta.set(META.protocolVersion, `"${MODERN_REVISION}"`);
    meta.set(META.clientInfo, CLIENT_INFO);
    meta.set(META.clientCapabilities, takesTask ? withTasksExtension(declared) : declared);
    if (logLevel) meta.set(META.logLevel, `"${logLevel}"`);
  },
  headersOf: (method, { mirroredHeaders, trace }) => ({ "mcp-method": method, ...mirroredHeaders, ...trace }),
  checkResult({ resultType = "complete", inputRequests, requestState }) {
    if (resultType === "complete") return;
    if (resultType !== INPUT_REQUIRED)
      throw new Fault("permanent", `Its result is of an unknown type, ${JSON.stringify(resultType)}.`);
    const hasQuestions = isRecord(inputRequests) && Object.keys(inputRequests).length > 0;
    if (!hasQuestions && typeof requestState !== "string")
      throw new Fault("permanent", "It asks for input with neither a question nor a state.");
  },
};

export function eraOf(revision: string | undefined): EraRules {
  return revision === MODERN_REVISION ? MODERN : LEGACY;
}
