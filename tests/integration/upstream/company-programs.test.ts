import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { RELATED_TASK } from "../../../lib/core/mcp/tasks";
import { HAS_SANDBOX, KEY_IN_ENV } from "../../fixtures/stdio-provider";
import { stateOf, useGateway, type Person } from "../harness";
import { operated, program, said, withProgram } from "./stdio-team";

const gateway = useGateway({
  everyTenant: operated,
  discovery: { timeout: 50, turnBudget: 50 },
  extraTenants: 3,
});
const SHARED = { shared: true };
const REFUSED = { error: expect.stringMatching(/^E(ACCES|NOENT|PERM|ROFS)$/) };

describe("a shared program", () => {
  it.each(["legacy", "modern"] as const)(
    "of the %s era has one process and list for a tenant",
    async (era) => {
      const { local, ada, bob, cy } = await withProgram(gateway.tenant(), { era }, SHARED);
      const other = await withProgram(gateway.tenant(), {}, { ...local.definition, ...SHARED });

      const answers = await Promise.all([ada, bob, cy].map((member) => said(member.mcp(), "whoami")));

      expect(new Set(answers.map(({ pid }) => pid))).toEqual(new Set(local.pids));
      expect([local.pids.length, local.received("tools/list").length]).toEqual([1, 1]);
      expect(await ada.items("providers/local/processes")).toMatchObject([{ shared: true, ending: null }]);
      expect((await said(other.bob.mcp(), "whoami")).pid).not.toBe(answers[0].pid);
      await said(bob.mcp(), "grow");
      expect(await said(bob.mcp(), "grown")).toBe("grown");
      expect(await cy.mcp().names()).toContain("local__grown");
    },
  );

  it("that speaks both eras has one process for clients of either", async () => {
    const args = [path.resolve("tests/fixtures/provider-both-eras.mjs")];
    const { ada, bob } = await withProgram(gateway.tenant(), {}, { args, ...SHARED });

    for (const era of ["legacy", "modern"] as const)
      expect((await bob.mcp({ era }).call("local__era")).result.content[0].text).toBe("modern");

    expect(await ada.items("providers/local/processes")).toHaveLength(1);
  });

  it("gives nobody the messages of a task that is no longer followed", async () => {
    const { ada, bob } = await withProgram(
      gateway.tenant(),
      { chatty: true },
      { ...SHARED, relay: ["elicitation"] },
    );
    const _meta = { [RELATED_TASK]: { taskId: "of-ada" } };
    const params = { message: "For Ada", requestedSchema: { type: "object", properties: {} }, _meta };
    const asking = bob.mcp({ capabilities: { elicitation: {} } });

    const asked = await asking.call("local__ask", { method: "elicitation/create", params });
    await said(bob.mcp(), "tell", { method: "notifications/tasks/status", params: { taskId: "of-ada" } });

    expect(asked.text).not.toContain("For Ada");
    expect(JSON.parse(asked.result.content[0].text)).toHaveProperty("error");
    expect((await ada.items("providers/local/processes"))[0].stderr.join()).not.toContain("of-ada");
  });

  it("gives each caller their own progress, and its log to operators alone", async () => {
    const { local, ada, bob } = await withProgram(gateway.tenant(), { chatty: true }, SHARED);
    const call = (member: Person, tool: string, args: object) =>
      member
        .mcp({ era: "legacy" })
        .send("tools/call", { name: `local__${tool}`, arguments: args, _meta: { progressToken: 1 } })
        .then((response) => response.text());
    await said(ada.mcp(), "whoami");

    // It stands for what the program says late about Ada's call, while only Bob's is under way.
    const log = { method: "notifications/message", params: { level: "error", data: "about Ada" } };
    expect(await call(bob, "tell", log)).not.toContain("about Ada");
    const held = [call(ada, "hold", { label: "of Ada" }), call(bob, "hold", { label: "of Bob" })];
    await expect.poll(() => local.received("tools/call")).toHaveLength(4);
    await said(ada.mcp(), "release");

    const streams = await Promise.all(held);
    expect(streams.map((text) => text.match(/(?<="message":")[^"]+/g))).toEqual([["of Ada"], ["of Bob"]]);
    expect((await ada.items("providers/local/processes"))[0].stderr.join()).toContain("about Ada");
  });

  it("may ask nobody by default, and with relay only the one who is calling", async () => {
    const { local, ada, bob } = await withProgram(gateway.tenant(), {}, SHARED);
    const params = { message: "Sure?", requestedSchema: { type: "object", properties: {} } };
    const question = { method: "elicitation/create", params };
    const asking = (member: Person) => member.mcp({ capabilities: { elicitation: {} } });

    expect(Object.keys((await said(bob.mcp(), "whoami")).clientCapabilities)).toEqual(["extensions"]);
    expect(await said(asking(bob), "ask", question)).toMatchObject({ error: { code: -32601 } });

    await ada.patch("providers/local", { relay: ["elicitation"] });
    const held = asking(ada).call("local__hold", { label: "done" });
    await expect.poll(() => local.received("tools/call")).toHaveLength(3);
    expect((await said(asking(bob), "ask", question)).error.message).toContain("cannot tell which client");
    await said(ada.mcp(), "release");
    expect((await held).text).not.toContain("Sure?");
    expect((await asking(bob).call("local__ask", question)).text).toContain("Sure?");
  });

  it("sends a resource's updates only to those who subscribed to it", async () => {
    const { local, ada, bob, cy } = await withProgram(gateway.tenant(), { chatty: true }, SHARED);
    const listen = (member: Person, uri: string) =>
      member.mcp({ path: "/providers/local" }).listen({ resourceSubscriptions: [uri] });
    const [ofAda, ofBob] = [await listen(ada, "note://a"), await listen(bob, "note://b")];
    await expect.poll(() => local.received("resources/subscribe")).toHaveLength(2);

    for (const uri of ["note://a", "note://b", "note://a"]) {
      await said(cy.mcp(), "tell", { method: "notifications/resources/updated", params: { uri } });
    }

    const urisIn = (stream: typeof ofAda) => stream.messages.flatMap(({ params }) => params?.uri ?? []);
    await expect.poll(() => [urisIn(ofAda), urisIn(ofBob)]).toEqual([["note://a", "note://a"], ["note://b"]]);
    expect(local.pids).toHaveLength(1);
  });

  it("is refused with anything that is one member's", async () => {
    const { ada } = gateway.tenant();
    const refusalOf = async (more: object) =>
      (await ada.send("POST", "providers", { slug: "local", command: "serve", ...SHARED, ...more })).text;

    expect(await refusalOf({ auth: KEY_IN_ENV })).toContain("a credential of their own");
    expect(await refusalOf({ env: { DIR: "/srv/a/{member}" } })).toContain("env.DIR");
    expect(await refusalOf({ relay: ["roots"] })).toContain("cannot include roots");
    expect(await refusalOf({ command: null, url: "https://a.test" })).toContain("with a command");
  });
});

describe("{member}", () => {
  async function fileServer(more: object = {}) {
    const { definition, folder } = program({ fileTools: true });
    const parent = path.join(folder, "notes");
    const team = await withProgram(
      gateway.tenant(),
      {},
      { ...definition, cwd: `${parent}/{member}`, ...more },
    );
    return { ...team, parent };
  }
  const fs = (member: Person, call: string, ...args: unknown[]) => said(member.mcp(), "fs", { call, args });

  it("gives each member a folder that outlasts the process", async () => {
    const { ada, bob, parent } = await fileServer({ env: { USER_NAME: "{member}" } });

    await fs(ada, "writeFileSync", "note", "of Ada");
    await ada.patch("providers/local", { name: "Restarted" });

    const { cwd, env } = await said(ada.mcp(), "whoami");
    expect(cwd).toBe(path.join(parent, env.USER_NAME));
    expect(readFileSync(path.join(cwd, "note"), "utf8")).toBe("of Ada");
    expect(await fs(ada, "readdirSync", ".")).toEqual({ value: ["note"] });
    expect(await fs(bob, "readdirSync", ".")).toEqual({ value: [] });
  });

  it.skipIf(!HAS_SANDBOX)(
    "hides it from other members' programs, also from those that ran before",
    async () => {
      const earlier = await withProgram(gateway.tenant(), { fileTools: true }, { cwd: tmpdir() });
      await said(earlier.bob.mcp(), "whoami");
      const { ada, bob, parent } = await fileServer();
      mkdirSync(parent);
      writeFileSync(path.join(parent, "common"), "for all");
      await said(bob.mcp(), "whoami");

      await fs(ada, "writeFileSync", "note", "of Ada");

      const note = path.join(
        parent,
        readdirSync(parent).find((name) => name.startsWith("ada-"))!,
        "note",
      );
      await fs(bob, "symlinkSync", note, "link");
      for (const reader of [bob, earlier.bob]) {
        expect(await fs(reader, "readFileSync", note, "utf8")).toEqual(REFUSED);
        expect(await fs(reader, "writeFileSync", note, "changed")).toEqual(REFUSED);
        expect(await fs(reader, "readFileSync", path.join(parent, "common"), "utf8")).toEqual({
          value: "for all",
        });
      }
      expect(await fs(bob, "readFileSync", "link", "utf8")).toEqual(REFUSED);
      expect(await fs(ada, "readFileSync", note, "utf8")).toEqual({ value: "of Ada" });
    },
  );
});

describe("a call to a program that is still starting", () => {
  async function calling(behaviour: object, more: object = {}) {
    const team = await withProgram(
      gateway.tenant(),
      { gated: true, ...behaviour },
      { timeout: 0.1, ...more },
    );
    const calls = ["one", "two"].map((thread) => team.bob.mcp({ thread }).call("local__whoami"));
    const failure = async () => stateOf(await team.bob.view("one"), "local").failure?.message;
    await expect.poll(failure).toBe("The process is still starting.");
    team.local.open();
    return { ...team, answers: await Promise.all(calls) };
  }

  it.each([{}, SHARED])("waits for it, in every thread (%j)", async (more) => {
    const { local, answers } = await calling({}, more);

    expect(answers.map(({ result }) => JSON.parse(result.content[0].text).pid)).toEqual([
      ...local.pids,
      ...local.pids,
    ]);
  });

  it("is also what a prompt and a read do", async () => {
    const { local, bob } = await withProgram(
      gateway.tenant(),
      { gated: true, chatty: true },
      { timeout: 0.1 },
    );
    const prompt = bob.mcp().request("prompts/get", { name: "local__greet" });
    const read = bob.mcp().request("resources/read", { uri: "toolscope://local/note://a" });
    const failure = async () => stateOf(await bob.view(), "local").failure?.message;
    await expect.poll(failure).toBe("The process is still starting.");

    local.open();

    expect((await prompt).result).toMatchObject({ messages: [] });
    expect((await read).result).toMatchObject({ contents: [{ text: "a note" }] });
  });

  it("ends when the program does", async () => {
    const { local, answers } = await calling({ exitAtStart: true });

    expect(answers.map(({ error }) => error?.code)).toEqual([-32602, -32602]);
    expect(local.received("tools/call")).toEqual([]);
  });
});
