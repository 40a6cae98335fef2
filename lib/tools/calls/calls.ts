import { andThen, type Awaitable } from "../../core/base/awaitable";
import { oneLine } from "../../core/base/text";
import { CONNECTIONS_TOOL, RESUME_TOOL } from "../../core/catalog/names";
import { mayHoldLinks } from "../../core/catalog/uris";
import { outlineOf } from "../../core/json/outline";
import { membersOf } from "../../core/json/raw";
import { SEARCH_MODE_TOOLS, SEARCH_TOOL } from "../../core/search/names";
import type { CallLog, OpenCall } from "../../store/audit/call-log";
import { CALL } from "../../store/audit/values";
import type { Services } from "../../store/services";
import { allowRound, giveBack } from "../approvals/admission";
import { usableCredentialOf } from "../discovery/scope";
import type { ToolSearch } from "../search/tool-search";
import { readCallFacts } from "../view/call-facts";
import { isInSearchMode } from "../view/search-mode";
import { providerOfCall, type FoundTool, type View } from "../view/view";
import type { Views } from "../view/views";
import { Approving, type Decided } from "./approving";
import { argumentsOf, originOf, roundIn, roundOf, type Call, type Caller, type Handled } from "./call";
import type { CallTracer } from "./call-tracer";
import { describeConnections } from "./connections-tool";
import { deniedCall } from "./denied-call";
import { credentialError, type Answered, type PreparedCall, type Forwarder } from "./forward";
import { Marking } from "./marking";
import { isFoundAs, namedCall, noSuchTool, refusalOfNamedCall } from "./named-call";
import { QuotaShare } from "./quotas";
import { noteCause, noteDecision, noteTool, noteUnlisted } from "./record-notes";
import { withLinks, type CallResult } from "./results";
import { NO_LONGER_LISTED, storedCall } from "./resume";
import { searchTools } from "./search-tool";
import { checkedHeaders, underListedName, withFixedArguments } from "./shaped-call";
import { HANDED_OVER, TaskCall } from "./task-call";

const OWN_TOOLS = [CONNECTIONS_TOOL, RESUME_TOOL, ...SEARCH_MODE_TOOLS];

interface Found {
  readonly view: View;
  readonly listed: FoundTool;
  /** For `toolscope__resume` and `toolscope__call`, the call that it stands for. */
  readonly call: Call;
}

/** The one path of a tool call. A stage that returns an outcome ends the call there. */
export class Calls {
  readonly #approving: Approving;

  constructor(
    private readonly services: Services,
    private readonly views: Views,
    private readonly forwarder: Forwarder,
    private readonly log: CallLog,
    private readonly search: ToolSearch,
    private readonly tracer?: CallTracer,
  ) {
    this.#approving = new Approving(services, log);
  }

  /** Returns undefined if the caller cannot see the tool, whatever the reason. */
  async call(caller: Caller, request: Call): Promise<CallResult | undefined> {
    const record = this.log.begin(originOf(caller, CALL));
    this.tracer?.begin(record, caller, CALL, request);
    try {
      const found = await this.#find(caller, request, record);
      if ("outcome" in found) return await this.#record(record, found);
      const { view } = found;
      if (record.recording) await record.recording.prepare(this.services);

      const prepared = this.#prepare(found);
      if ("outcome" in prepared) return await this.#record(record, prepared);

      const needsFacts = prepared.decision.forCall !== undefined || view.state.setup.marks !== undefined;
      const decided = needsFacts ? await this.#decide(caller, view, prepared, record) : prepared;
      if ("outcome" in decided) return await this.#record(record, decided);

      const share = QuotaShare.of(this.services, decided);
      const refusal =
        (share && (await share.take())) ?? (await this.#approving.approve(caller, view, decided, record));
      const answer = refusal ?? (await this.#markAndSend(view, decided, record));
      if (share && (!record.isSent || answer.neverLeft)) await share.giveBack().catch(this.#logStoreFailure);

      return await andThen(refusal ?? this.#filter(found, answer), (handled) =>
        this.#record(record, handled),
      );
    } catch (error) {
      await this.log.abandon(record);
      this.tracer?.abandon(record, error);
      throw error;
    }
  }

  /** Finds the tool in the caller's view. */
  #find(caller: Caller, call: Call, record: OpenCall): Promise<Found | Handled> {
    return OWN_TOOLS.includes(call.name)
      ? this.#findOwn(caller, call, record)
      : this.#findListed(caller, call, record);
  }

  /** Toolscope's own tools are answered here. */
  async #findOwn(caller: Caller, call: Call, record: OpenCall): Promise<Found | Handled> {
    const { scope, viewFilter } = caller;
    if (viewFilter.provider === undefined && call.name === CONNECTIONS_TOOL) {
      record.target = CONNECTIONS_TOOL;
      return { result: describeConnections(await this.views.asItStands(scope, viewFilter)), outcome: "ok" };
    }
    if (viewFilter.provider === undefined && call.name === RESUME_TOOL) {
      record.target = RESUME_TOOL;
      const stored = await storedCall(this.services, scope, call);
      return "kind" in stored ? { result: stored, outcome: "refused" } : this.#find(caller, stored, record);
    }
    // Outside search mode they do not exist, so that they are no way around a client's rules.
    if (
      SEARCH_MODE_TOOLS.includes(call.name) &&
      isInSearchMode(await this.views.asItStands(scope, viewFilter))
    ) {
      record.target = call.name;
      if (call.name === SEARCH_TOOL)
        return searchTools(this.search, await this.views.afterTurn(scope, viewFilter), call);
      const named = namedCall(this.services, call);
      return "outcome" in named ? named : this.#findListed(caller, named, record);
    }
    return this.#findListed(caller, call, record);
  }

  async #findListed(caller: Caller, call: Call, record: OpenCall): Promise<Found | Handled> {
    const { scope, viewFilter } = caller;
    const view = await this.views.forCall(scope, viewFilter, call.name);
    if (call.resumes !== undefined) call = await underListedName(view, call);
    const listed = await view.find(call.name);
    const meant = listed ? undefined : providerOfCall(view.state.setup, view.viewFilter, call.name);
    if (meant && (await this.views.untilStarted(scope, meant, call.signal)))
      return this.#findListed(caller, call, record);

    if (call.through !== undefined && (!listed || !isFoundAs(call.name, view, listed))) {
      record.target = oneLine(call.name, 200);
      return { result: noSuchTool(call.name), outcome: await noteUnlisted(record, view, call) };
    }
    if (!listed) {
      record.target ||= oneLine(call.name, 200);
      const outcome = await noteUnlisted(record, view, call);
      return { result: call.resumes === undefined ? undefined : NO_LONGER_LISTED, outcome };
    }
    noteTool(record, view, listed, call);
    call.taker?.onFound(call.name);
    if (!listed.decision.forCall) this.tracer?.decided(record, listed.decision.permission);
    return { view, listed, call };
  }

  /** Refuses what cannot be sent, so that nobody is asked to approve it. A denied tool is never found. */
  #prepare({ view, listed, call }: Found): PreparedCall | Handled {
    const { scoped, tool, decision } = listed;
    const passedOn = checkedHeaders(tool, call);
    const credential = usableCredentialOf(scoped);
    if (!credential)
      return { result: credentialError(view, scoped, scoped.failure?.message), outcome: "refused" };
    const prepared = { scoped, tool, decision, call, credential, passedOn };
    const refusal = call.through === undefined ? undefined : refusalOfNamedCall(prepared);
    if (refusal) return refusal;
    const fixed = withFixedArguments(listed, call);
    if ("outcome" in fixed) return fixed;
    return fixed === call ? prepared : { ...prepared, call: fixed };
  }

  /** Settles what the tool's decision leaves to the call: its arguments, and its conversation's marks. */
  async #decide(
    caller: Caller,
    view: View,
    prepared: PreparedCall,
    record: OpenCall,
  ): Promise<Decided | Handled> {
    const { setup } = view.state;
    const { call, decision: listed } = prepared;
    const marking = setup.marks && (await Marking.begin(this.services, caller, setup.marks, record));
    // A task that another replica has begun was decided there, and keeps its marks itself.
    if (call.taker?.handle) return prepared;

    const facts = await readCallFacts(setup, argumentsOf(call), marking?.names ?? []);
    const decision = listed.forCall?.(facts) ?? listed;
    noteDecision(record, view, decision);
    this.tracer?.decided(record, decision.permission);
    if (decision.permission === "deny") return deniedCall(listed, decision);
    const { scoped, tool, credential } = prepared;
    // A header that mirrors no argument could stand for one that was judged.
    const passedOn = listed.forCall ? undefined : prepared.passedOn;
    return { scoped, tool, decision, call, credential, passedOn, marking, facts };
  }

  #markAndSend(view: View, decided: Decided, record: OpenCall): Promise<Answered> {
    const { marking, facts } = decided;
    if (!marking || !facts) return this.#send(view, decided, record);
    return marking.sendCall(decided, facts, () => this.#send(view, decided, record));
  }

  /** Nothing is sent before its record is safe. */
  async #send(view: View, prepared: PreparedCall, record: OpenCall): Promise<Answered> {
    await this.log.recordSending(record);
    const task = new TaskCall(this.services, this.views, view, prepared.call, prepared.tool.taskSupport);
    prepared.call.follower = task;
    const forward = (): Promise<Answered> => this.forwarder.call(view, prepared);
    let answer = await (this.tracer?.upstream(record, prepared.call, forward, prepared.tool.upstreamName) ??
      forward());
    while (task.needsNewSession()) answer = (await this.#followAnew(task, prepared)) ?? answer;
    if (task.isHandedOver) throw HANDED_OVER;
    const { result } = answer;
    if (answer.neverLeft && record.approval && !task.handle && roundOf(prepared.call) === undefined)
      await giveBack(this.services, prepared.scoped.scope, record.approval).catch(this.#logStoreFailure);
    if (record.approval !== undefined && result.kind === "result" && !result.isComplete) {
      await allowRound(this.services, record.approval, roundIn(membersOf(result.json))).catch(
        this.#logStoreFailure,
      );
    }
    return answer;
  }

  /** Asks about the same task in a new session, with the credential that the member has now. */
  async #followAnew(task: TaskCall, prepared: PreparedCall): Promise<Answered | undefined> {
    const found = await task.findAgain();
    const credential = found && usableCredentialOf(found.listed.scoped);
    return credential && this.forwarder.call(found.view, { ...prepared, ...found.listed, credential });
  }

  /** Turns the provider's result into the caller's. */
  #filter(found: Found, answer: Handled): Awaitable<Handled> {
    const { result, outcome } = answer;
    return result && mayHoldLinks(outlineOf(result)) ? this.#withLinks(found, { result, outcome }) : answer;
  }

  async #withLinks({ view, listed }: Found, { result, outcome }: Answered): Promise<Handled> {
    const links = await this.views.contentOf(view).linksOf(listed.scoped).catch(this.#logStoreFailure);
    return { result: withLinks(result, "toolResult", links), outcome };
  }

  #record(record: OpenCall, handled: Handled): Awaitable<CallResult | undefined> {
    const { result, outcome } = handled;
    noteCause(record, handled);
    const prepared = record.recording?.prepare(this.services, result);
    const ended = andThen(prepared, () => this.log.end(record, outcome));
    return andThen(ended, () => {
      this.tracer?.end(record, handled);
      return result;
    });
  }

  /** A call that has run is answered and recorded whatever fails next, or its client would make it again. */
  readonly #logStoreFailure = (error: unknown): undefined => {
    this.services.log.warn({ err: error }, "could not use the store after a call");
    return undefined;
  };
}
