// What the tasks of 2025-11-25 and the tasks extension of 2026-07-28 have in common.
import {
  isRecord,
  membersAt,
  membersOf,
  objectOf,
  setMembersAt,
  type RawJson,
  type RawObject,
} from "../json/raw";

export const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";
/** The key of `_meta` with which a legacy message names its task. */
export const RELATED_TASK = "io.modelcontextprotocol/related-task";
/** The key of `_meta` for what a model is told while the task runs. */
export const IMMEDIATE_RESPONSE = "io.modelcontextprotocol/model-immediate-response";

export const TASK_METHOD = {
  get: "tasks/get",
  cancel: "tasks/cancel",
  /** This and the next are the legacy revision's only. */
  result: "tasks/result",
  list: "tasks/list",
  /** The modern revision's only. */
  update: "tasks/update",
} as const;

export const TASK_STATUSES = ["working", "input_required", "completed", "failed", "cancelled"] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

export type TaskSupport = "required" | "optional" | "forbidden";

export function isOver(status: TaskStatus): boolean {
  return status !== "working" && status !== "input_required";
}

export function isTaskNotice(method: unknown): boolean {
  return method === "notifications/tasks/status" || method === "notifications/tasks";
}

export function taskSupportOf(tool: RawObject): TaskSupport {
  if (!tool.has("execution")) return "forbidden";
  const stated: unknown = JSON.parse(membersAt(tool, "execution").get("taskSupport") ?? "null");
  return stated === "required" || stated === "optional" ? stated : "forbidden";
}

/** Toolscope can run a task for any client, but many refuse to call a tool that requires one. Tells whether it did. */
export function makeTaskOptional(tool: RawObject): boolean {
  if (taskSupportOf(tool) !== "required") return false;
  setMembersAt(tool, "execution", membersAt(tool, "execution").set("taskSupport", '"optional"'));
  return true;
}

/** Whether these modern capabilities name the extension. */
export function hasTasksExtension(capabilities: unknown): boolean {
  const extensions = isRecord(capabilities) ? capabilities.extensions : undefined;
  return isRecord(extensions) && isRecord(extensions[TASKS_EXTENSION]);
}

export function withTasksExtension(capabilities: RawJson): RawJson {
  const members = membersOf(capabilities);
  setMembersAt(members, "extensions", membersAt(members, "extensions").set(TASKS_EXTENSION, "{}"));
  return objectOf(members);
}

/** The task that a legacy message's params name. */
export function taskNamedIn(method: unknown, params: Record<string, unknown>): unknown {
  if (isTaskNotice(method)) return params.taskId;
  const related = isRecord(params._meta) ? params._meta[RELATED_TASK] : undefined;
  return isRecord(related) ? related.taskId : undefined;
}

/** Makes params or a result name this task, or none. */
export function relateTo(members: RawObject, taskId: string | undefined): RawObject {
  const meta = membersAt(members, "_meta");
  if (taskId !== undefined) meta.set(RELATED_TASK, JSON.stringify({ taskId }));
  else if (!meta.delete(RELATED_TASK)) return members;
  setMembersAt(members, "_meta", meta);
  return members;
}

export function relatedTo(json: RawJson, taskId: string | undefined): RawJson {
  return objectOf(relateTo(membersOf(json), taskId));
}
