import { expect, onTestFinished } from "vitest";
import type { Json } from "../../../fixtures/live/provider";
import type { Era } from "../../../fixtures/mcp";
import { startTaskProvider, TASKS, type Job, type TaskProvider } from "../../../fixtures/task-provider";
import { ADA_KEY, type McpClient, type Person, type Tenant } from "../../harness";
import type { McpAnswer, McpOptions } from "../../harness/mcp-client";
import { clientOf, EVERYTHING, next, tell } from "../relay/support";

export const RESEARCH = { name: "lab__research", arguments: { topic: "owls" } };
export const ALLOW_ALL = { rules: [{ match: {}, permission: "allow" }] };
export const ELICIT = "elicitation/create";
const RUNNING = ["working", "input_required"];

/** Adds "lab", to which Ada connects her key. */
export async function addLab(tenant: Tenant, era: Era): Promise<TaskProvider> {
  const lab = await startTaskProvider(era);
  onTestFinished(() => lab.close());
  // A task that is left running would be polled 20 times a second for the rest of the file.
  onTestFinished(async () => {
    const statuses = await Promise.all(lab.jobs.map((job) => job.status().catch(() => "forgotten")));
    if (statuses.some((status) => RUNNING.includes(status))) await tenant.ada.send("DELETE", "providers/lab");
  });
  const provider = { slug: "lab", url: lab.url, auth: { type: "per-user" } };
  await tenant.seed(provider, { keys: { ada: ADA_KEY }, policy: ALLOW_ALL });
  return lab;
}

export async function jobOf(lab: TaskProvider, index = 0): Promise<Job> {
  await expect.poll(() => lab.jobs.length).toBeGreaterThan(index);
  return lab.jobs[index]!;
}

export async function outcomesOf(ada: Person): Promise<string[]> {
  return (await ada.items("audit?action=tool.call")).map(({ outcome }) => outcome).sort();
}

/** A client that uses tasks in the way of its era. */
export class TaskClient {
  private constructor(
    readonly mcp: McpClient,
    readonly era: Era,
  ) {}

  static async of(person: Pick<Person, "mcp">, era: Era, options: McpOptions = {}): Promise<TaskClient> {
    const capabilities = { ...EVERYTHING, extensions: { [TASKS]: {} } };
    return new TaskClient(await clientOf(person, { era, capabilities, ...options }), era);
  }

  /** Returns the task's id. */
  async start(params: Json = RESEARCH): Promise<string> {
    const isLegacy = this.era === "legacy";
    const { result, text } = await this.mcp.request(
      "tools/call",
      isLegacy ? { task: {}, ...params } : params,
    );
    expect(isLegacy ? result?.task : result, text).toMatchObject({ status: "working" });
    if (!isLegacy) expect(result.resultType).toBe("task");
    return (result.task ?? result).taskId;
  }

  request(method: string, taskId: string, more: Json = {}): Promise<McpAnswer> {
    return this.mcp.request(method, { taskId, ...more }, this.era === "modern" ? { "mcp-name": taskId } : {});
  }

  async until(taskId: string, expected: Json): Promise<Json> {
    let task: Json = {};
    const get = async () => {
      const { result, error } = await this.request("tasks/get", taskId);
      return (task = result ?? error);
    };
    await expect.poll(get, { interval: 20 }).toMatchObject(expected);
    return task;
  }

  /** Answers the task's one question, and returns it. A legacy client has closed its stream by then. */
  async answer(taskId: string, result: Json): Promise<Json> {
    const { inputRequests } = await this.until(taskId, { status: "input_required" });
    if (this.era === "modern") {
      const [key, question] = Object.entries(inputRequests)[0]!;
      await this.request("tasks/update", taskId, { inputResponses: { [key]: result } });
      return question as Json;
    }
    const stream = await this.mcp.open("tasks/result", { taskId });
    const question = await next(stream, ELICIT);
    stream.hangUp();
    await tell(this.mcp, { id: question.id, result });
    return question;
  }

  /** Has `result` or `error`. */
  async outcome(taskId: string): Promise<Json> {
    if (this.era === "legacy") return this.request("tasks/result", taskId);
    return this.until(taskId, { status: expect.stringMatching(/completed|failed/) });
  }
}
