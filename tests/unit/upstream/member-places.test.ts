import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { spawnSync } from "node:child_process";
import { expect, it, onTestFinished } from "vitest";
import { memberNameOf } from "../../../lib/upstream/stdio/member-paths";
import { Sandbox } from "../../../lib/upstream/stdio/sandbox/sandbox";
import { HAS_SANDBOX } from "../../fixtures/stdio-provider";

const PROGRAM = {
  command: "sh",
  args: [],
  env: {},
  cwd: null,
  sandbox: null,
  memberPaths: [],
  isShared: false,
};

const NEEDS = {
  variables: [],
  readable: [],
  owner: { tenantId: "acme", providerId: "notes", memberId: null },
};

it.skipIf(!HAS_SANDBOX)("hides members' folders after their provider is deleted and a restart", async () => {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), "toolscope-places-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const paths = { dataDir: path.join(root, "data"), files: [] };
  const notes = path.join(root, "notes");
  const ofAda = path.join(notes, memberNameOf({ id: "a".repeat(32), handle: "ada" }));
  await new Sandbox(paths, async () => [notes]).noteMemberFolders(PROGRAM);
  mkdirSync(ofAda);
  async function passesAfterRestart(...test: string[]) {
    const sandbox = new Sandbox(paths, async () => []);
    await sandbox.noteMemberFolders(PROGRAM);
    const [command, ...args] = (await sandbox.confine({ ...PROGRAM, args: [root] }, NEEDS)).wrapper;
    return spawnSync(command, [...args, "test", ...test]).status === 0;
  }

  expect(await passesAfterRestart("-e", ofAda)).toBe(false);

  rmSync(ofAda, { recursive: true });
  expect(await passesAfterRestart("-w", notes)).toBe(true);
});
