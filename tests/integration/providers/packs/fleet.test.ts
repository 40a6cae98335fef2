import { existsSync } from "node:fs";
import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it } from "vitest";
import { DESK, skill, tarGzOf } from "../../../fixtures/packs";
import { saved, scratch } from "../../../unit/formats/packs/support";
import { useGateway } from "../../harness";
import { expectBadInput, run } from "../../harness/command";
import { runHere } from "../../harness/command-here";
import { connectClient, SDK_AGENT } from "./acp";
import { envOf, toolsAt } from "./agents";
import { installedDesk, liveDesk, packWith, SHARED_KEY, slugsAt } from "./team";

const gateway = useGateway();

it("pack install uploads a folder, and with --check only shows the difference", async () => {
  const { ada } = gateway.tenant();
  const folder = await saved((await liveDesk()).files);

  const checked = await runHere(["pack", "install", folder, "--check"], envOf(ada));
  expect([checked.stdout, await slugsAt(ada, "packs")]).toEqual([
    expect.stringContaining("added persona scout."),
    [],
  ]);

  const installed = await run(
    ["pack", "install", folder, "--json", "--share", "spell:Authorization"],
    envOf(ada),
  );
  expect((await ada.get("providers/spell")).authType).toBe("shared");
  expect(JSON.parse(installed.stdout).endpoints.scout).toBe(
    `${gateway.url}/mcp/${ada.tenant}/profiles/scout`,
  );
});

it("pack install uploads a compressed archive", async () => {
  const { ada } = gateway.tenant();
  const archive = join(await scratch(), "solo.tgz");
  const text = skill("charts", "Draw it. ".repeat(1000));
  await writeFile(archive, await tarGzOf(packWith([], { "skills/charts/SKILL.md": text })));

  await runHere(["pack", "install", archive], envOf(ada));

  const { skills } = await ada.get("members/me/packs/solo?persona=solo");
  expect(skills).toMatchObject([{ files: [{ base64: Buffer.from(text).toString("base64") }] }]);
});

it("pack apply takes an installed persona's skills, and its endpoint as the one server", async () => {
  const { bob } = await installedDesk(gateway.tenant());
  const workdir = join(await scratch(), "work");
  const apply = (name: string) =>
    runHere(
      ["pack", "apply", "test.desk", "--installed", "--persona", name, "--workdir", workdir, "--json"],
      envOf(bob),
    );

  expectBadInput(await apply("clerk"), /"clerk".*scout, editor/);
  expect(existsSync(workdir)).toBe(false);
  const { skills, mcpServers } = JSON.parse((await apply("scout")).stdout);

  expect([skills, mcpServers]).toMatchObject([["search", "style"], [{ type: "http", name: "toolscope" }]]);
  expect(await toolsAt(mcpServers[0])).toEqual(["notes__read", "web__find"]);
  expect(await bob.items("members/me/tokens")).toContainEqual(
    expect.objectContaining({ access: "use", profile: "scout" }),
  );
  expect(await readFile(join(workdir, ".claude/skills/search/logo.bin"))).toEqual(
    DESK["skills/search/logo.bin"],
  );
  expect((await stat(join(workdir, ".agents/skills/search/scripts/find.sh"))).mode & 0o100).toBeTruthy();
});

it("pack run gives two agents their installed personas from one source, and none of the pack's secrets", async () => {
  const { bob } = await installedDesk(gateway.tenant());
  const sessionOf = async (name: string, ...flags: string[]) =>
    (
      await connectClient(["desk", "--installed", "--persona", name], [...SDK_AGENT, ...flags], envOf(bob))
    ).newSession();

  const [scout, editor] = await Promise.all([sessionOf("scout"), sessionOf("editor", "--no-http")]);

  expect([scout.skills, editor.skills]).toEqual([
    ["search", "style"],
    ["proofread", "style"],
  ]);
  expect(await toolsAt(scout.params.mcpServers[0])).toEqual(["notes__read", "web__find"]);
  expect(editor.params.mcpServers[0].args).toContain("connect");
  expect(await toolsAt(editor.params.mcpServers[0])).toEqual(["notes__read", "spell__check"]);
  for (const secret of [SHARED_KEY, bob.credential.token])
    expect(JSON.stringify([scout, editor])).not.toContain(secret);
});
