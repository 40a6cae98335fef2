import { existsSync } from "node:fs";
import { readdir, readFile, readlink, stat } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { apply as applyHere } from "../../../../lib/entry/cli/pack/apply";
import { DESK, mcpJson, persona, writeFiles, zipOf, type Files } from "../../../fixtures/packs";
import { saved, scratch } from "../../../unit/formats/packs/support";
import { expectBadInput, refusal, run } from "../../harness/command";
import { runHere } from "../../harness/command-here";

const LINKED_FROM = [".claude/skills", ".goose/skills", ".codex/skills"];
const ENV = { WEB_KEY: "key-of-the-web" };

async function prepare(files: Files | Buffer, present?: Files) {
  const workdir = join(await scratch(), "work");
  if (present) await writeFiles(workdir, present);
  return { pack: await saved(files), workdir };
}

async function apply(
  files: Files | Buffer,
  name: string,
  present?: Files,
  env: Record<string, string> = ENV,
) {
  const { pack, workdir } = await prepare(files, present);
  const again = () =>
    runHere(["pack", "apply", pack, "--persona", name, "--workdir", workdir, "--json"], env);
  return { pack, workdir, again, exit: await again() };
}

afterEach(() => void vi.unstubAllEnvs());

describe("pack apply", () => {
  it("copies the persona's skills, links them, and prints its servers as ACP has them", async () => {
    const { pack, workdir, exit, again } = await apply(DESK, "scout");

    expect(JSON.parse(exit.stdout)).toStrictEqual({
      persona: "scout",
      skills: ["search", "style"],
      mcpServers: [
        {
          name: "notes",
          command: join(pack, "bin/notes"),
          args: ["--shared"],
          env: [{ name: "LEVEL", value: "info" }],
        },
        {
          type: "http",
          name: "web",
          url: "https://web.example/mcp",
          headers: [{ name: "Authorization", value: "Bearer key-of-the-web" }],
        },
      ],
    });
    expect(await readdir(join(workdir, ".agents/skills"))).toEqual(["search", "style"]);
    for (const folder of LINKED_FROM) {
      expect(await readlink(join(workdir, folder, "search"))).toBe("../../.agents/skills/search");
      expect(await readFile(join(workdir, folder, "search/logo.bin"))).toEqual(
        DESK["skills/search/logo.bin"],
      );
    }
    expect((await stat(join(workdir, ".agents/skills/search/scripts/find.sh"))).mode & 0o100).toBeTruthy();
    expect(await again()).toEqual({ code: 0, stdout: exit.stdout, stderr: "" });
  });

  it("finds a command on PATH, fills defaults, and needs no other persona's variables", async () => {
    const servers = mcpJson({
      odd: { command: "no-such-program", args: ["${UNSET:-usual}", "$HOME", "$${KEPT}"] },
    });

    const { exit } = await apply({ ...DESK, ".mcp.json": servers }, "editor", undefined, {});

    expect(JSON.parse(exit.stdout).mcpServers).toStrictEqual([
      { name: "odd", command: "no-such-program", args: ["usual", "$HOME", "${KEPT}"], env: [] },
      { name: "spell", command: expect.stringMatching(/^\/.*\/sh$/), args: [], env: [] },
    ]);
    expect(exit.stderr).toMatch(/server "odd": its command is neither in the pack nor on PATH/);
  });

  it("never overwrites a skill that is already there, and still links it", async () => {
    const { workdir, exit } = await apply(DESK, "scout", {
      ".agents/skills/search/SKILL.md": "Pinned.",
      ".agents/skills/proofread/SKILL.md": "The editor's.",
      ".codex/skills/style/SKILL.md": "Mine.",
      ".goose/skills": { link: "../.agents/skills" },
    });

    expect(exit.code).toBe(0);
    expect(await readdir(join(workdir, ".agents/skills/search"))).toEqual(["SKILL.md"]);
    for (const folder of LINKED_FROM) {
      expect(await readFile(join(workdir, folder, "search/SKILL.md"), "utf8")).toBe("Pinned.");
    }
    expect(await readFile(join(workdir, ".codex/skills/style/SKILL.md"), "utf8")).toBe("Mine.");
    expect(exit.stderr.trim().split("\n")).toEqual([
      expect.stringContaining(".agents/skills/search: is kept, though it differs"),
      expect.stringContaining(".codex/skills/style: is kept"),
      expect.stringContaining(".agents/skills/proofread: belongs to another persona"),
    ]);
  });

  it("unpacks an archive whose server is one of its files", async () => {
    const { workdir, exit } = await apply(zipOf(DESK), "editor");

    const [{ command }] = JSON.parse(exit.stdout).mcpServers;
    expect(command).toMatch(`${workdir}/.agents/packs/`);
    expect((await stat(command)).mode & 0o100).toBeTruthy();
  });

  it("exits 2 before anything is written for an unknown persona", async () => {
    const { workdir, exit } = await apply(DESK, "clerk");

    expectBadInput(exit, /"clerk".*scout, editor/);
    expect(existsSync(workdir)).toBe(false);
  });

  const usesToken = mcpJson({ a: { command: "sh", env: { T: "${TOOLSCOPE_TOKEN}" } } });

  it.each<[string, Files, string, Record<string, string>, RegExp]>([
    [
      "another persona's missing skill",
      { "skills/proofread/SKILL.md": undefined },
      "scout",
      ENV,
      /editor\.persona\.md.*"proofread"/,
    ],
    [
      "an unset variable",
      {},
      "scout",
      {},
      /scout\.persona\.md, line 8: server "web": the variable WEB_KEY is not set/,
    ],
    [
      "Toolscope's own token",
      { ".mcp.json": usesToken },
      "editor",
      { TOOLSCOPE_TOKEN: "t" },
      /TOOLSCOPE_TOKEN holds/,
    ],
    ["a pack past a limit", {}, "scout", { ...ENV, TOOLSCOPE_PACK_FILES: "3" }, /limit of 3 files/],
  ])("stops before anything is written for %s", async (_, files, name, env, message) => {
    const { pack, workdir } = await prepare({ ...DESK, ...files });
    for (const [variable, value] of Object.entries(env)) vi.stubEnv(variable, value);

    await expect(applyHere(pack, { persona: name, workdir })).rejects.toMatchObject(refusal(message));

    expect(existsSync(workdir)).toBe(false);
  });

  it.each<[Files, RegExp]>([
    [{ ".codex": "A file." }, /\.codex: is not a folder/],
    [{ ".codex": { link: ".." } }, /\.codex: leads out of the working folder/],
  ])("writes nothing into a working folder with %j", async (present, message) => {
    const { pack, workdir } = await prepare(DESK, present);

    await expect(applyHere(pack, { persona: "editor", workdir })).rejects.toMatchObject(refusal(message));

    expect(await readdir(workdir)).toEqual([".codex"]);
  });
});

describe("pack validate and pack show", () => {
  it("need no variable, and show no secret", async () => {
    const db = {
      name: "db",
      command: "db",
      args: ["--password", "hunter2-arg"],
      env: { KEY: "hunter2-env" },
    };
    const pack = await saved({
      ...DESK,
      "agents/editor.persona.md": persona({ name: "editor", mcp_servers: [db] }),
    });

    const exits = await Promise.all(
      [["validate"], ["show"], ["show", "--json"]].map((args) => runHere(["pack", ...args, pack])),
    );

    const [validated, shown, json] = exits.map(({ stdout }) => stdout);
    expect(validated).toBe("Desk 1.0.0 (test.desk) is valid: 2 personas, 3 servers, 3 skills.\n");
    expect(shown).toMatch(/scout \(Scout\): Finds things.*\n {2}server +notes .*\n {2}server +web +https:/);
    expect(JSON.parse(json!).personas[1]).toMatchObject({
      name: "editor",
      servers: [{ name: "notes" }, { name: "db", envNames: ["KEY"] }],
      skills: ["proofread", "style"],
    });
    expect(JSON.stringify(exits)).not.toContain("hunter2");
  });

  it("refuse what is no pack", async () => {
    const folder = await scratch();

    expectBadInput(await run(["pack", "validate", folder]), /\.plugin\/plugin\.json: there is no such file/);
    expectBadInput(
      await runHere(["pack", "show", join(folder, "gone"), "--json"]),
      /gone: there is no such folder/,
    );
  });
});
