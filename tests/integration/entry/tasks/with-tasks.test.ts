// Clients that take a task in place of a result.
import { resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, it, onTestFinished } from "vitest";
import { elicit, says } from "../../../fixtures/live/provider";
import { META } from "../../../fixtures/mcp";
import { startTaskProvider, TASKS } from "../../../fixtures/task-provider";
import { ADA_KEY, BOB_KEY, useGateway } from "../../harness";
import { OAuthClient } from "../../harness/oauth-client";
import { connect, teamWithWiki } from "../../providers/oauth/support";
import { approvalIn, decide, UNMANAGED } from "../../tools/policy/support";
import { operated } from "../../upstream/stdio-team";
import { accepted, answering, ERAS, lastOf, next, PAIRINGS, textOf } from "../relay/support";
import { addLab, ALLOW_ALL, ELICIT, jobOf, outcomesOf, RESEARCH, TaskClient } from "./support";

const gateway = useGateway({
  ...UNMANAGED,
  limits: { processes: 1 },
  tenants: { operated: { ...operated("operated"), policy: undefined } },
});
const NOT_FOUND = { code: -32602, message: expect.stringContaining("Task not found") };
const DENY = { rules: [{ match: {}, permission: "deny" }] };

async function started(clientEra: "legacy" | "modern", providerEra = clientEra) {
  const tenant = gateway.tenant();
  const lab = await addLab(tenant, providerEra);
  const minted = await tenant.ada.mint();
  const client = await TaskClient.of(minted, clientEra);
  const id = await client.start();
  return { tenant, ada: tenant.ada, lab, minted, client, id, job: await jobOf(lab) };
}

describe.each(PAIRINGS)("a %s client's task at a %s provider", (clientEra, providerEra) => {
  it("shows its status, asks, and ends with a result that is filtered and recorded", async () => {
    const { ada, lab, client, id, job } = await started(clientEra, providerEra);

    await job.say(`Reading with ${ADA_KEY}`);
    await client.until(id, { status: "working", statusMessage: "Reading with [redacted]" });
    const asking = job.ask(elicit("Which owls?"));
    const question = await client.answer(id, accepted("Barn"));
    expect(await asking).toMatchObject(accepted("Barn"));
    const blob = Buffer.from(`key ${ADA_KEY}`).toString("base64");
    const link = { type: "resource_link", uri: "file:///report", name: "report" };
    await job.complete({ content: [link, { type: "resource", resource: { uri: "file:///key", blob } }] });
    const { result } = await client.outcome(id);

    expect(question).toMatchObject({ method: ELICIT, params: { message: "Which owls?" } });
    expect(result.content[0].uri).toMatch(/lab.*report/);
    expect(Buffer.from(result.content[1].resource.blob, "base64").toString()).toBe("key [redacted]");
    const related = clientEra === "legacy" ? { taskId: id } : undefined;
    expect([result._meta?.[`${META}related-task`], question.params._meta?.[`${META}related-task`]]).toEqual([
      related,
      related,
    ]);
    expect(JSON.stringify([id, question, result])).not.toContain(job.id);
    expect((await client.outcome(id)).result).toEqual(result);
    expect(await outcomesOf(ada)).toEqual(["ok"]);
    expect(lab.jobs).toHaveLength(1);
  });

  it("is cancelled at the provider, and stays cancelled", async () => {
    const { client, id, job } = await started(clientEra, providerEra);

    expect((await client.request("tasks/cancel", id)).error).toBeUndefined();

    await expect.poll(() => job.status()).toBe("cancelled");
    expect((await client.request("tasks/get", id)).result.status).toBe("cancelled");
    const again = await client.request("tasks/cancel", id);
    expect(again.error?.code).toBe(clientEra === "legacy" ? -32602 : undefined);
  });

  it("fails with the provider's cause", async () => {
    const { ada, client, id, job } = await started(clientEra, providerEra);

    await job.fail("Out of owls");

    await client.until(id, { status: "failed", statusMessage: "Out of owls" });
    expect((await client.outcome(id)).error.message).toContain("Out of owls");
    expect(await outcomesOf(ada)).toEqual(["error"]);
  });
});

describe.each(ERAS)("a %s client's task", (era) => {
  it("is unknown to another member, token, thread and endpoint", async () => {
    const { tenant, minted, client, id, job } = await started(era);
    await tenant.bob.connect(BOB_KEY, { provider: "lab" });
    const others = await Promise.all([
      TaskClient.of(tenant.bob, era),
      TaskClient.of(tenant.ada, era),
      TaskClient.of(minted, era, { thread: "other" }),
      TaskClient.of(minted, era, { path: "/providers/lab" }),
    ]);

    for (const other of others) {
      for (const method of ["tasks/get", "tasks/cancel", era === "legacy" ? "tasks/result" : "tasks/update"])
        expect((await other.request(method, id, { inputResponses: {} })).error).toEqual(NOT_FOUND);
      if (era === "legacy") expect((await other.mcp.request("tasks/list")).result).toEqual({ tasks: [] });
    }
    expect((await client.request("tasks/get", job.id)).error).toEqual(NOT_FOUND);
    expect((await (await TaskClient.of(minted, era)).request("tasks/get", id)).result.status).toBe("working");
  });

  it("gives nothing more, and is cancelled, once the tool is denied", async () => {
    const { ada, lab, client, id, job } = await started(era);
    const finished = await client.start();
    await lab.jobs[1]!.complete(says("Done."));
    await client.outcome(finished);

    await ada.put("policy", DENY);

    for (const one of [id, finished])
      expect((await client.request("tasks/get", one)).error).toEqual(NOT_FOUND);
    await expect.poll(() => job.status()).toBe("cancelled");
  });

  it("is cancelled once its token is revoked", async () => {
    const { ada, minted, job } = await started(era);

    await ada.delete(`members/me/tokens/${minted.credential.tokenId}`);

    await expect.poll(() => job.status()).toBe("cancelled");
  });

  it("is made only after its approval, whose link the client can read", async () => {
    const tenant = gateway.tenant();
    const lab = await addLab(tenant, era);
    await tenant.ada.put("policy", { rules: [{ match: {}, permission: "ask" }] });
    const client = await TaskClient.of(tenant.ada, era, { capabilities: { extensions: { [TASKS]: {} } } });

    const held = await (era === "legacy"
      ? client.outcome(await client.start())
      : client.mcp.request("tools/call", RESEARCH));
    expect(lab.jobs).toEqual([]);
    await decide(tenant.ada, approvalIn(held)!.id, "once");
    const id = await client.start({ name: "toolscope__resume", arguments: { id: approvalIn(held)!.id } });
    await (await jobOf(lab)).complete(says("Done."));

    expect(textOf(await client.outcome(id))).toBe("Done.");
    await tenant.ada.put("policy", DENY);
    expect((await client.request("tasks/get", id)).error).toEqual(NOT_FOUND);
  });
});

it("a hosted member's task outlives the token that began it", async () => {
  const tenant = gateway.tenant();
  const lab = await addLab(tenant, "modern");
  const host = await tenant.ada.mint({ access: "host" });
  await host.put("members/u1");
  await host.connect(ADA_KEY, { provider: "lab", member: "u1" });
  const [first, second] = [await host.mint({ thread: "a" }, "u1"), await host.mint({ thread: "a" }, "u1")];
  const id = await (await TaskClient.of(first, "modern")).start();

  await host.delete(`members/u1/tokens/${first.credential.tokenId}`);
  await (await jobOf(lab)).complete(says("Done."));

  expect(textOf(await (await TaskClient.of(second, "modern")).outcome(id))).toBe("Done.");
});

it("a connected client's task outlives its access token, and ends with the connection", async () => {
  const tenant = gateway.tenant();
  const lab = await addLab(tenant, "modern");
  const { session } = await tenant.signInCy();
  await session.connect(ADA_KEY, { provider: "lab" });
  const oauth = await OAuthClient.of(session);
  const [tokens, others] = [await oauth.connect(), await (await OAuthClient.of(session)).connect()];
  const id = await (await TaskClient.of(oauth.holding(tokens), "modern")).start();
  expect(
    (await (await TaskClient.of(oauth.holding(others), "modern")).request("tasks/get", id)).error,
  ).toEqual(NOT_FOUND);

  gateway.advance(3601);
  const renewed = (await oauth.refresh(tokens)).body;
  await lab.jobs[0]!.say("Later");
  await (
    await TaskClient.of(oauth.holding(renewed), "modern")
  ).until(id, { status: "working", statusMessage: "Later" });
  await oauth.post("revoke", { token: renewed.refresh_token });

  await expect.poll(() => lab.jobs[0]!.status()).toBe("cancelled");
});

it("a task outlives the provider's access tokens, in the session that it is tied to", async () => {
  const { wiki, bob, ada } = await teamWithWiki(gateway);
  const lab = await startTaskProvider("legacy");
  onTestFinished(() => lab.close());
  wiki.passTo(lab.url);
  await ada.put("policy", ALLOW_ALL);
  await connect(bob, "bob");
  const client = await TaskClient.of(bob, "modern");
  const id = await client.start({ ...RESEARCH, name: "wiki__research" });

  for (const refreshes of [1, 2]) {
    wiki.expireAccessTokens();
    await expect.poll(() => wiki.grants("refresh_token")).toBe(refreshes);
    await lab.jobs[0]!.say(`After ${refreshes}`);
    await client.until(id, { statusMessage: `After ${refreshes}` });
  }
  await lab.jobs[0]!.complete(says("Done."));

  expect([textOf(await client.outcome(id)), lab.jobs.length]).toEqual(["Done.", 1]);
});

it("a process is not stopped to make room between the polls of its task", async () => {
  const { ada, bob } = gateway.tenant("operated");
  await ada.put("policy", ALLOW_ALL);
  const program = {
    command: process.execPath,
    args: [resolve("tests/fixtures/task-program.mjs")],
    sandbox: false,
  };
  await ada.post("providers", { slug: "lab", ...program });
  onTestFinished(() => ada.delete("providers/lab"));
  const client = await TaskClient.of(ada, "modern");
  await expect.poll(() => client.mcp.names()).toEqual([RESEARCH.name]);
  await client.until(await client.start(), { statusMessage: "Polled" });

  expect(JSON.stringify(await bob.turn())).toContain("all are busy");
});

describe("a legacy client", () => {
  it("of the official SDK streams a task, with its question and progress", async () => {
    const tenant = gateway.tenant();
    const lab = await addLab(tenant, "legacy");
    const client = new Client({ name: "sdk", version: "1" }, { capabilities: { elicitation: {} } });
    client.setRequestHandler(ElicitRequestSchema, () => accepted("Barn") as any);
    const requestInit = { headers: { authorization: `Bearer ${tenant.ada.agent.credential.token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(tenant.ada.mcp().url), { requestInit }));
    onTestFinished(() => client.close());
    await client.listTools();
    const progress: number[] = [];
    const working = jobOf(lab).then(async (job) => {
      await job.progress(7);
      await job.complete(says((await job.ask(elicit("Which?"))).content.name));
    });

    const seen = [];
    const options = { onprogress: (one: any) => progress.push(one.progress) };
    for await (const message of client.experimental.tasks.callToolStream(RESEARCH, undefined, options))
      seen.push(message);
    await working;

    expect([seen[0], seen.at(-1)]).toMatchObject([
      { type: "taskCreated" },
      { type: "result", result: says("Barn") },
    ]);
    expect(progress).toEqual([7]);
    expect((await client.experimental.tasks.listTasks()).tasks).toMatchObject([{ status: "completed" }]);
  });

  it("is told when a question is no longer wanted, and nothing once it has lost the token", async () => {
    const { ada, lab, minted, client, id, job } = await started("legacy", "modern");
    const otherId = await client.start();
    void job.ask(elicit("Which?"));
    void lab.jobs[1]!.ask(elicit("And which?"));
    const stream = await client.mcp.open("tasks/result", { taskId: id });
    const other = await client.mcp.open("tasks/result", { taskId: otherId });

    await client.request("tasks/cancel", id);
    const { id: requestId } = await next(stream, ELICIT);
    expect((await next(stream, "notifications/cancelled")).params).toEqual({ requestId });
    await ada.delete(`members/me/tokens/${minted.credential.tokenId}`);
    await lab.jobs[1]!.complete(says("Secret."));

    expect((await lastOf(other)).error.message).toContain("token");
  });

  it("gets a task also where the provider answers at once, and keeps it for a day", async () => {
    const { client } = await started("legacy");
    const id = await client.start({ name: "lab__plain" });

    expect(textOf(await client.outcome(id))).toBe("At once.");
    expect((await client.request("tasks/get", id)).result).toMatchObject({
      status: "completed",
      ttl: 86_400_000,
    });
    gateway.advance(86_400);
    expect((await client.request("tasks/get", id)).error).toEqual(NOT_FOUND);
  });

  it("is told what is wrong with its params", async () => {
    const { lab, client } = await started("legacy");

    expect(
      (await client.mcp.request("tools/call", { ...RESEARCH, task: { ttl: "long" } })).error!.message,
    ).toContain("params.task.ttl");
    expect((await client.mcp.request("tasks/get", { taskId: 7 })).error!.message).toContain("params.taskId");
    expect(lab.jobs).toHaveLength(1);
  });
});

describe("a modern client", () => {
  it("gets a result where the provider makes no task, and answers its questions before one", async () => {
    const { lab, client } = await started("modern");
    const call = { ...RESEARCH, arguments: { first: elicit("About what?") } };

    expect(textOf(await client.mcp.call("lab__plain"))).toBe("At once.");
    const { result } = await client.mcp.request("tools/call", call);
    await client.start(answering(call, result, accepted("moths")));

    expect(lab.jobs[1]!.topic).toBe("moths");
  });

  it("sees a tool's own error as a completed task", async () => {
    const { ada, client, id, job } = await started("modern", "legacy");

    await job.complete({ ...says("No owls."), isError: true });

    await client.until(id, { status: "completed", result: { isError: true } });
    expect(await outcomesOf(ada)).toEqual(["error"]);
  });

  it("has to declare the extension, and name the task in a header", async () => {
    const { minted, client, id } = await started("modern");
    const undeclared = await TaskClient.of(minted, "modern", { capabilities: {} });

    expect((await undeclared.request("tasks/get", id)).error).toMatchObject({
      code: -32021,
      data: { requiredCapabilities: { extensions: { [TASKS]: {} } } },
    });
    expect((await client.mcp.request("tasks/get", { taskId: id })).error!.code).toBe(-32020);
  });
});

it("two clients of one member, in one session with the provider, each get their own task's question", async () => {
  const { ada, lab, client, id, job } = await started("legacy");
  const other = await TaskClient.of(ada, "modern");
  const otherId = await other.start();

  const asked = [job.ask(elicit("One?")), lab.jobs[1]!.ask(elicit("Two?"))];
  const questions = [await client.answer(id, accepted("1")), await other.answer(otherId, accepted("2"))];

  expect(questions.map(({ params }) => params.message)).toEqual(["One?", "Two?"]);
  expect(await Promise.all(asked)).toMatchObject([accepted("1"), accepted("2")]);
});

it("a task's result and the provider's id are stored only sealed", async () => {
  const { client, id, job } = await started("modern");
  await job.complete(says("Tawny owls hoot."));
  await client.outcome(id);

  const stored = JSON.stringify((await gateway.dump()).Task);

  expect(stored).toContain(id);
  for (const text of ["Tawny", job.id])
    expect(stored).not.toMatch(new RegExp(`${text}|${Buffer.from(text).toString("hex")}`));
});
