import { execFileSync } from "node:child_process";
import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { writesFor } from "../../../../lib/entry/cli/projection/local-file";
import { BOB_KEY, useGateway } from "../../harness";
import { Command, expectBadInput, run } from "../../harness/command";
import { runHere } from "../../harness/command-here";
import { Folder } from "../../harness/folder";

const SYNC = ["grants", "sync", "--settings", "team.json", "--inventory", "host.json", "--out", "local.json"];
const SETTINGS = { permissions: { allow: ["Bash(ls)", "mcp__Linear__get"], deny: ["mcp__Linear__purge"] } };

function hostWith(...ids: string[]) {
  const tools = ["get", "purge"].map((name) => ({ name, permission_policy: "always_ask" }));
  const server = { url: "https://host.test/hunter2", headers: { Authorization: "hunter2" }, tools };
  return { mcpServers: Object.fromEntries(ids.map((id) => [id, server])) };
}

const project = (files = {}) => Folder.with({ "team.json": SETTINGS, "host.json": hostWith("a1"), ...files });
const sync = (folder: Folder, ...flags: string[]) => runHere([...SYNC, ...flags], {}, folder.path);
const rulesIn = async (folder: Folder) => (await folder.json("local.json")).permissions;

describe("grants sync", () => {
  it("follows a rotation, keeps what a person wrote, and changes no byte on a second run", async () => {
    const own = { model: "m", permissions: { allow: ["mcp__a1__get", "Read"], defaultMode: "plan" } };
    const folder = await project({ "local.json": own });
    const committed = await folder.text("team.json");

    const first = await sync(folder, "--json");
    const written = await folder.contents();
    await sync(folder);

    expect([first.code, first.stderr]).toEqual([0, ""]);
    expect(JSON.parse(first.stdout)).toEqual({
      labels: [{ label: "Linear", outcome: "aligned", server: "a1" }],
      inert: [],
      projected: { allow: ["mcp__a1__get"], ask: [], deny: ["mcp__a1__purge"] },
    });
    expect(await folder.contents()).toEqual(written);

    await folder.write("host.json", hostWith("b2"));
    const rotated = await sync(folder);

    const allow = [...own.permissions.allow, "mcp__b2__get"];
    const { "host.json": _, ...files } = await folder.contents();
    expect(JSON.parse(files["local.json"]!)).toEqual({
      model: "m",
      permissions: { allow, defaultMode: "plan", deny: ["mcp__b2__purge"] },
    });
    expect(files["team.json"]).toBe(committed);
    expect(JSON.stringify([first, rotated, files])).not.toContain("hunter2");
  });

  it.each([1, 2])("strands no rule after a crash at write %i of a rotation", async (count) => {
    const folder = await project();
    const out = join(folder.path, "local.json");
    const runFor = async (id: string, limit?: number) => {
      const writes = await writesFor(out, { allow: [`mcp__${id}__get`], ask: [], deny: [] });
      for (const { file, text } of writes.slice(0, limit))
        await folder.write(file.slice(folder.path.length), text);
    };

    await runFor("a1");
    await runFor("b2", count);
    await runFor("c3");

    expect((await rulesIn(folder)).allow).toEqual(["mcp__c3__get"]);
  });

  it("exits 1 for an unenforced deny and still writes; a pin settles it", async () => {
    const folder = await project({ "host.json": hostWith("a1", "b2") });

    const { code, stdout } = await sync(folder);

    expect([code, stdout]).toEqual([1, expect.stringMatching(/UNENFORCED DENY.*mcp__Linear__purge/)]);
    expect(await rulesIn(folder)).toEqual({ allow: [], ask: [], deny: ["mcp__a1__purge", "mcp__b2__purge"] });
    expect((await sync(folder, "--pin", "Linear=b2")).code).toBe(0);
    expect(await rulesIn(folder)).toEqual({ allow: ["mcp__b2__get"], ask: [], deny: ["mcp__b2__purge"] });
  });

  it("writes nothing with --check", async () => {
    const folder = await project({ "host.json": hostWith() });
    const before = await folder.contents();

    const exits = await Promise.all([sync(folder, "--check"), sync(folder, "--check", "--pin", "Linear=")]);

    expect(exits.map(({ code }) => code)).toEqual([1, 0]);
    expect(await folder.contents()).toEqual(before);
  });

  it.each([
    [{ "team.json": '{\n"permissions": [' }, [], /team.json, line 2: is not valid JSON/],
    [
      { "host.json": { mcpServers: { a1: { tools: "hunter2" } } } },
      [],
      /host.json, line 4: mcpServers.a1.tools/,
    ],
    [{ "local.json": "{ broken" }, [], /local.json/],
    [{}, ["--out", "link.json"], /link.json: is an input/],
    [{}, ["--pin", "Linear"], /LABEL=ID/],
  ])("refuses %j %j and writes nothing", async (files, flags, cause) => {
    const folder = await project(files);
    await symlink("team.json", join(folder.path, "link.json"));
    const before = await folder.contents();

    const exit = await sync(folder, ...flags);

    expectBadInput(exit, cause);
    expect(exit.stderr).not.toContain("hunter2");
    expect(await folder.contents()).toEqual(before);
  });

  it("as a hook is silent when all is well, and otherwise tells the person and exits 0", async () => {
    const [clean, absent] = await Promise.all([project(), project({ "host.json": hostWith() })]);

    const exits = await Promise.all([
      sync(clean, "--hook"),
      sync(absent, "--hook"),
      run([...SYNC, "--hook", "--inventory", "missing.json"], {}, clean.path),
      run([...SYNC, "--hook", "--mistyped"], {}, clean.path),
    ]);

    expect(exits).toEqual([
      { code: 0, stdout: "", stderr: "" },
      ...Array(3).fill(expect.objectContaining({ code: 0 })),
    ]);
    // Of a hook that exits 0, the client shows the person nothing else.
    expect(exits.slice(1).map(({ stdout }) => JSON.parse(stdout).systemMessage)).toEqual([
      expect.stringContaining("UNENFORCED DENY"),
      expect.stringMatching(/denies are UNENFORCED.*missing.json/s),
      expect.stringMatching(/denies are UNENFORCED.*--mistyped/s),
    ]);
  });

  it("finds the repository's files from a subfolder, and warns while git would track the local one", async () => {
    const settings = Buffer.from(`\ufeff// ours\r\n${JSON.stringify(SETTINGS)}`, "utf16le");
    const folder = await Folder.with({ ".claude/settings.json": settings, "src/host.json": hostWith("a1") });
    execFileSync("git", ["init", "--quiet", folder.path]);
    // A developer's own git settings may ignore the file everywhere.
    const env = { HOME: folder.path, XDG_CONFIG_HOME: folder.path };
    const inSubfolder = () =>
      runHere(["grants", "sync", "--inventory", "host.json"], env, join(folder.path, "src"));

    expect((await inSubfolder()).stderr).toMatch(/git would track .*settings.local.json/);
    await folder.write(".gitignore", ".claude/settings.local*.json");
    expect(await inSubfolder()).toMatchObject({ code: 0, stderr: "" });
    expect((await folder.json(".claude/settings.local.json")).permissions.deny).toEqual(["mcp__a1__purge"]);
  });

  it("with --watch keeps its rules through a broken inventory, and follows the next rotation", async () => {
    const folder = await project();
    const watching = new Command([...SYNC, "--watch"], {}, folder.path);
    await watching.printed(/was written/);

    await folder.write("host.json", '{"mcpServers": ');
    await expect.poll(() => watching.stderr).toContain("host.json");
    expect((await rulesIn(folder)).deny).toEqual(["mcp__a1__purge"]);

    await folder.write("host.json", hostWith("b2"));
    await expect.poll(async () => (await rulesIn(folder)).deny).toEqual(["mcp__b2__purge"]);
    expect((await watching.stop("SIGTERM")).code).toBe(0);
  });
});

describe("grants sync on a live view", () => {
  const gateway = useGateway();

  it("writes the names that the member's client is shown", async () => {
    const { tracker, bob } = await gateway.team();
    tracker.setKey(BOB_KEY, ["get", "purge"]);
    const folder = await project();
    const token = bob.agent.credential.token!;
    const env = { TOOLSCOPE_URL: gateway.url, TOOLSCOPE_TENANT: bob.tenant, TOOLSCOPE_TOKEN: token };

    const args = ["grants", "sync", "--settings", "team.json", "--out", "local.json", "--id", "gate"];
    expect((await run(args, env, folder.path)).code).toBe(0);

    expect(await rulesIn(folder)).toEqual({
      allow: ["mcp__gate__tracker__get"],
      ask: [],
      deny: ["mcp__gate__tracker__purge"],
    });
  });
});
