import { execFile } from "node:child_process";
import { cp } from "node:fs/promises";
import { join, resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { listenOnLoopback } from "../../../fixtures/loopback";
import { BOB_KEY, useGateway } from "../../harness";
import { Folder } from "../../harness/folder";
import { UNMANAGED } from "../../tools/policy/support";

const PERMISSIONS = { allow: ["mcp__Linear__get"], ask: ["mcp__Linear__edit"], deny: ["mcp__Linear__purge"] };
const HOST = { mcpServers: { a1: { url: "https://host.test/hunter2", tools: ["get", "edit", "purge"] } } };
const FROM_HOST = ["--inventory", "host.json"];

const project = (files = {}) =>
  Folder.with({ ".claude/settings.json": { permissions: PERMISSIONS }, "host.json": HOST, ...files });

const callOf = (name: string) =>
  JSON.stringify({ hook_event_name: "PreToolUse", tool_name: name, tool_input: { key: "hunter2" } });

interface Run {
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  bin?: string;
}

/** The decision and its reason, or "" for none. It fails for any exit code but 0. */
async function guard(folder: Folder, input: string, run: Run = {}): Promise<string> {
  const { args = FROM_HOST, cwd = folder.path, bin = resolve("bin/toolscope.js") } = run;
  const env = { CLAUDE_PROJECT_DIR: folder.path, ...run.env };
  const stdout = await new Promise<string>((done, fail) => {
    const child = execFile(
      process.execPath,
      [bin, "grants", "guard", ...args],
      { cwd, env },
      (error, output) => (error ? fail(new Error(error.message)) : done(output)),
    );
    child.stdin!.on("error", () => undefined).end(input);
  });
  expect(stdout).not.toContain("hunter2");
  if (stdout === "") return "";
  const { hookEventName, permissionDecision, permissionDecisionReason } =
    JSON.parse(stdout).hookSpecificOutput;
  expect(hookEventName).toBe("PreToolUse");
  return `${permissionDecision} ${permissionDecisionReason}`;
}

describe("grants guard", () => {
  it("denies and asks with no sync before it, allows nothing, and keeps to the project's rules", async () => {
    const folder = await project({ "other/.git/HEAD": "", "other/.claude/settings.json": {} });
    const names = ["mcp__a1__purge", "mcp__a1__edit", "mcp__a1__get", "Bash"];

    const cwd = join(folder.path, "other");
    expect(await Promise.all(names.map((name) => guard(folder, callOf(name), { cwd })))).toEqual([
      expect.stringMatching(/^deny .*mcp__Linear__purge/),
      expect.stringMatching(/^ask .*mcp__Linear__edit/),
      "",
      "",
    ]);
  });

  it.each([
    [{}, ["--inventory", "missing.json"], /missing.json: there is no such file/],
    [{}, ["--inventory", ""], /--inventory is empty/],
    [{}, [], /Give --inventory/],
    [{}, ["--mistyped"], /--mistyped/],
    [{ "host.json": '{"mcpServers": ' }, FROM_HOST, /host.json, line 1/],
    [{ ".claude/settings.json": "" }, FROM_HOST, /settings.json: must be a settings object/],
  ])("asks, with the cause, given %j %j", async (files, args, cause) => {
    const answer = await guard(await project(files), callOf("mcp__a1__get"), { args });

    expect(answer).toMatch(/^ask /);
    expect(answer).toMatch(cause);
  });

  it.each(['{"key": hunter2', "null"])("asks when its input is %j", async (input) => {
    expect(await guard(await project(), input)).toMatch(/^ask .*The hook's input/);
  });

  it("without an inventory still denies what needs none", async () => {
    const args = ["--inventory", "missing.json", "--pin", "Linear=a1"];

    expect(await guard(await project(), callOf("mcp__a1__purge"), { args })).toMatch(/^deny /);
  });

  it("asks when a part of it cannot be loaded", async () => {
    const folder = await project({ "package.json": { type: "module", version: "1.0.0" } });
    const isNeeded = (file: string) => !/chunks.guard-|\.gz$/.test(file);
    for (const part of ["bin", "dist", "node_modules/commander"])
      await cp(part, join(folder.path, part), { recursive: true, filter: isNeeded });

    const bin = join(folder.path, "bin/toolscope.js");
    expect(await guard(folder, callOf("mcp__a1__get"), { bin })).toMatch(/^ask .*Cannot find module/);
  });
});

describe("grants guard on a live view", () => {
  const gateway = useGateway(UNMANAGED);

  it("knows a provider by its tools, and asks when the server refuses it or is away", async () => {
    const { tracker, bob } = await gateway.team();
    tracker.setKey(BOB_KEY, ["get", "edit", "purge"]);
    await bob.agent.turn();
    const folder = await project();
    const away = await listenOnLoopback(() => Promise.resolve());
    await away.close();
    const env = {
      TOOLSCOPE_URL: gateway.url,
      TOOLSCOPE_TENANT: bob.tenant,
      TOOLSCOPE_TOKEN: bob.agent.credential.token!,
    };
    const on = (tool: string, changed = {}) =>
      guard(folder, callOf(`mcp__toolscope__tracker__${tool}`), { args: [], env: { ...env, ...changed } });

    expect(
      await Promise.all([
        on("purge"),
        on("get"),
        on("get", { TOOLSCOPE_TOKEN: "hunter2" }),
        on("get", { TOOLSCOPE_URL: away.origin }),
      ]),
    ).toEqual([
      expect.stringMatching(/^deny /),
      "",
      expect.stringMatching(/^ask .*token/i),
      expect.stringMatching(/^ask .*Cannot reach/),
    ]);
  });

  it("holds a deny under a renamed tool's old name, which a host's config does not show", async () => {
    const { tracker, ada, bob } = await gateway.team();
    tracker.setKey(BOB_KEY, ["get", "edit", "purge"]);
    await ada.put("providers/tracker/overrides", { upstreamName: "purge", override: { name: "tidy" } });
    await bob.agent.turn();
    const tools = ["tracker__get", "tracker__edit", "tracker__tidy", "toolscope__connections"];
    const folder = await project({ "host.json": { mcpServers: { a1: { tools } } } });
    const env = {
      TOOLSCOPE_URL: gateway.url,
      TOOLSCOPE_TENANT: bob.tenant,
      TOOLSCOPE_TOKEN: bob.agent.credential.token!,
    };

    const verdicts = ["tidy", "get"].map((tool) =>
      guard(folder, callOf(`mcp__a1__tracker__${tool}`), { env }),
    );

    expect(await Promise.all(verdicts)).toEqual([expect.stringMatching(/^deny .*Linear__purge/), ""]);
  });
});
