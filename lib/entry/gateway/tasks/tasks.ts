import { randomUUID } from "node:crypto";
import { z } from "zod";
import { Abort } from "../../../core/base/abort";
import { digestOf } from "../../../core/catalog/catalog";
import { isRecord } from "../../../core/json/raw";
import { META } from "../../../core/mcp/protocol";
import { hasTasksExtension } from "../../../core/mcp/tasks";
import type { Services } from "../../../store/services";
import { type Call, type TaskTaker } from "../../../tools/calls/call";
import type { Calls } from "../../../tools/calls/calls";
import { markAgain } from "../../../tools/calls/marking";
import { errorResult, type CallResult } from "../../../tools/calls/results";
import { HANDED_OVER } from "../../../tools/calls/task-call";
import { taskHolderOf } from "../../../tools/calls/task-holder";
import type { Scope } from "../../../tools/discovery/scope";
import type { Views } from "../../../tools/view/views";
import type { Message } from "../../../upstream/mcp/messages";
import type { Peer } from "../../../upstream/mcp/peer";
import type { TaskReport } from "../../../upstream/mcp/tasks/follower";
import type { Identity } from "../authenticate";
import { callerOf, holderOf, isWanted, type Exchange } from "../exchange";
import type { Handoffs } from "../handoffs";
import { failureOf, invalidParams } from "../rpc-error";
import { LEASE_MS, TaskRows, type Task } from "./rows";
import { TaskRun, type RunParts } from "./run";
import { createdTask } from "./wire";

interface Parts {
  readonly services: Services;
  readonly views: Views;
  readonly calls: Calls;
}

const DAY_MS = 86_400_000;
const LIFETIME_MS = { least: DAY_MS, most: 7 * DAY_MS };
const MAX_RUNNING_PER_MEMBER = 64;
const NO_LONGER_LISTED = errorResult("The tool of this task is no longer listed here.");

const taskParams = z.object({ ttl: z.number().nonnegative().nullish() });
const taskId = z.uuid();

/** A legacy client asks for a task. A modern one only says that it takes one, and the provider decides. */
export function takesTask({ era, request }: Exchange): boolean {
  if (era === "modern") return hasTasksExtension(request.meta[META.clientCapabilities]);
  return isRecord(request.params.task);
}

function askedTtlOf({ era, request }: Exchange): number | undefined {
  if (era === "modern") return undefined;
  const parsed = taskParams.safeParse(request.params.task);
  if (!parsed.success) throw invalidParams("params.task.ttl must be a number of milliseconds.");
  return parsed.data.ttl ?? undefined;
}

/** The tasks that clients hold. Each is one call through `Calls.call`, on the replica that took the request. */
export class Tasks {
  readonly rows: TaskRows;
  readonly #runParts: RunParts;
  readonly #runs = new Map<TaskRun, Scope>();
  #isDraining = false;

  constructor(
    private readonly parts: Parts,
    handoffs: Handoffs,
  ) {
    this.rows = new TaskRows(parts.services);
    this.#runParts = { services: parts.services, rows: this.rows, handoffs };
  }

  /** Until the provider makes a task, this is a call like any other. Then it returns, and the call runs on. */
  async call(exchange: Exchange, call: Call, peer: Peer): Promise<CallResult | undefined> {
    const { era, request, identity } = exchange;
    const { signal } = call;
    const ttl = askedTtlOf(exchange);
    const abort = new Abort();
    const cancel = (): void => abort.abort();
    const keeps = (message: Message): boolean =>
      era === "legacy" && isWanted(message, "progressToken" in request.meta, peer.logLevel ?? "debug");
    const newTask = (report?: TaskReport): Task =>
      this.#newTask(exchange, { tool, marks, peer, ttl }, report);

    let tool: string | undefined;
    let marks: readonly string[] | undefined;
    let run: TaskRun | undefined;
    let answerWith: (created: CallResult) => void;
    const detached = new Promise<CallResult>((resolve) => (answerWith = resolve));
    /** Questions on the request's own stream, which has to stay open for them. */
    const asked: Promise<unknown>[] = [];
    const taker: TaskTaker = {
      ttl,
      handle: undefined,
      onFound: (name) => (tool = name),
      onMarked: (names) => (marks = names),
      onReport: async (report) => {
        if (run || abort.aborted || !this.#hasRoomFor(identity.scope)) return run?.onReport(report);
        const task = newTask(report);
        run = this.#start(identity.scope, task, this.#store(identity, task), abort, keeps);
        void this.#finish(run, outcome, abort);
        const secondsLeft = await run.onReport(report);
        void Promise.allSettled(asked).then(() =>
          answerWith(createdTask(task, era, report.immediateResponse)),
        );
        return secondsLeft;
      },
    };
    const switching: Peer = {
      ...peer,
      onNotification: (message) => (run ?? peer).onNotification(message),
      onRequest(question) {
        const answer = (run ?? peer).onRequest(question);
        if (!run) asked.push(answer);
        return answer;
      },
    };

    signal?.addEventListener("abort", cancel);
    if (signal?.aborted) cancel();
    const outcome = this.parts.calls.call(callerOf(exchange), {
      ...call,
      signal: abort,
      peer: switching,
      taker,
    });
    const first = await Promise.race([detached, outcome]).finally(() =>
      signal?.removeEventListener("abort", cancel),
    );
    if (era === "modern" || first?.kind !== "result" || !first.isComplete || first.isTask) return first;

    // A legacy client that has asked for a task can read nothing else.
    const task = { ...newTask(), status: "completed" as const };
    await this.#store(identity, task, first);
    return { ...first, ...createdTask(task, era) };
  }

  /** Another caller's task, an expired one and one whose tool the caller has lost are all unknown alike. */
  async find(exchange: Exchange): Promise<Task> {
    const { identity, request } = exchange;
    if (typeof request.params.taskId !== "string") throw invalidParams("params.taskId must be a string.");
    const id = taskId.safeParse(request.params.taskId).data;
    const [task] = id
      ? await this.rows.find(identity.scope.member.id, await this.#callerOf(identity), id)
      : [];
    if (!task || !(await this.#hasToolOf(exchange, task)))
      throw invalidParams("Task not found: it has expired, or is not this caller's.");
    const { marks, tool = "" } = task.state;
    if (marks) await markAgain(this.parts.services, callerOf(exchange), marks, tool);
    return (await this.#takeOverIfLeft(exchange, task)) ?? task;
  }

  async list(exchange: Exchange): Promise<Task[]> {
    const { identity } = exchange;
    const listed: Task[] = [];
    for (const task of await this.rows.find(identity.scope.member.id, await this.#callerOf(identity))) {
      if (await this.#hasToolOf(exchange, task)) listed.push(task);
    }
    return listed;
  }

  /** Returns false if it was over already. */
  async cancel(task: Task): Promise<boolean> {
    if (!(await this.rows.cancel(task))) return false;
    await this.parts.services.store.send({ kind: "cancelled", key: task.id });
    return true;
  }

  /** Leaves the running tasks to other replicas, or to the next start. */
  async drain(): Promise<void> {
    this.#isDraining = true;
    await Promise.all([...this.#runs.keys()].map((run) => run.handOver()));
  }

  async #store(identity: Identity, task: Task, outcome?: CallResult): Promise<void> {
    await this.rows.create(task, await this.#callerOf(identity), outcome);
  }

  async #callerOf({ scope, endpoint, token }: Identity): Promise<string> {
    const holder = await taskHolderOf(this.parts.services, scope, token);
    return digestOf(
      JSON.stringify([holder.kind, holder.id, scope.thread, endpoint.provider, endpoint.profile]),
    );
  }

  async #hasToolOf({ identity, viewFilter }: Exchange, { state }: Task): Promise<boolean> {
    if (state.tool === undefined) return true;
    const filter = { ...viewFilter, capabilities: state.capabilities };
    const view = await this.parts.views.forCall(identity.scope, filter, state.tool);
    return (await view.find(state.tool)) !== undefined;
  }

  /** Without room, the request stays open as for a client without tasks, and so counts against its own limit. */
  #hasRoomFor({ tenant, member }: Scope): boolean {
    const ofTenant = [...this.#runs.values()].filter((scope) => scope.tenant.id === tenant.id);
    const own = ofTenant.filter((scope) => scope.member.id === member.id);
    const { openRequests } = this.parts.services.settings.limits;
    return !this.#isDraining && own.length < MAX_RUNNING_PER_MEMBER && ofTenant.length < openRequests;
  }

  #newTask(
    { identity, viewFilter }: Exchange,
    call: Pick<Task["state"], "tool" | "marks"> & { peer: Peer; ttl: number | undefined },
    report: TaskReport | undefined,
  ): Task {
    const now = this.parts.services.clock.now();
    const offered = report?.ttl === null ? Infinity : (report?.ttl ?? 0);
    const lifetime = Math.min(Math.max(call.ttl ?? 0, offered, LIFETIME_MS.least), LIFETIME_MS.most);
    return {
      id: randomUUID(),
      memberId: identity.scope.member.id,
      status: "working",
      state: {
        tool: call.tool,
        marks: call.marks,
        capabilities: viewFilter.capabilities,
        declared: call.peer.capabilities,
        handle: report?.handle,
        statusMessage: report?.statusMessage,
        pollInterval: report?.pollInterval,
        questions: {},
        notices: [],
        noticeCount: 0,
      },
      delivered: 0,
      runBy: randomUUID(),
      leaseUntil: new Date(now + LEASE_MS),
      createdAt: new Date(now),
      changedAt: new Date(now),
      expiresAt: new Date(now + lifetime),
    };
  }

  #start(
    scope: Scope,
    task: Task,
    stored: Promise<void>,
    call: Abort,
    keeps: (message: Message) => boolean,
  ): TaskRun {
    const run = new TaskRun(this.#runParts, task, stored, call, keeps);
    this.#runs.set(run, scope);
    void run.ended.then(() => this.#runs.delete(run));
    return run;
  }

  async #finish(run: TaskRun, outcome: Promise<CallResult | undefined>, call: Abort): Promise<void> {
    try {
      await run.end((await outcome) ?? NO_LONGER_LISTED);
    } catch (error) {
      if (call.reason !== HANDED_OVER)
        await run.end({ kind: "error", json: failureOf(error, this.parts.services.log).json });
    }
  }

  /** The replica that followed it has stopped. This one asks the provider about the same task, and calls nothing. */
  async #takeOverIfLeft(exchange: Exchange, left: Task): Promise<Task | undefined> {
    const { services, calls } = this.parts;
    const { identity, viewFilter, era } = exchange;
    const { tool, handle, capabilities, declared } = left.state;
    const isLeft = left.status === "working" && left.leaseUntil.getTime() <= services.clock.now();
    if (!isLeft || !handle || tool === undefined || this.#isDraining) return undefined;
    if ([...this.#runs.keys()].some(({ task }) => task.runBy === left.runBy)) return undefined;
    const task: Task = { ...left, runBy: randomUUID(), state: { ...left.state, questions: {} } };
    if (!(await this.rows.takeOver(left, task))) return undefined;

    const abort = new Abort();
    const keeps = (message: Message): boolean => era === "legacy" && isWanted(message, false, undefined);
    const run = this.#start(identity.scope, task, Promise.resolve(), abort, keeps);
    const holder = holderOf(identity);
    const outcome = calls.call(
      { ...callerOf(exchange), viewFilter: { ...viewFilter, capabilities } },
      {
        name: tool,
        params: new Map(),
        token: identity.token,
        signal: abort,
        peer: {
          client: { id: exchange.session ?? holder, holder, betweenCalls: undefined },
          capabilities: declared,
          logLevel: undefined,
          trace: undefined,
          onNotification: run.onNotification,
          onRequest: run.onRequest,
        },
        taker: {
          ttl: undefined,
          handle,
          onFound: () => undefined,
          onReport: (report) => run.onReport(report),
        },
      },
    );
    void this.#finish(run, outcome, abort);
    return task;
  }
}
