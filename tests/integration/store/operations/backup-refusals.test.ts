import { readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import pino from "pino";
import { expect, it, onTestFinished } from "vitest";
import { readEnvironment } from "../../../../lib/entry/server/environment";
import { restoreBackup } from "../../../../lib/store/maintenance/restore";
import { filesOf, ROOT_KEY } from "../../../promises/kept-stores";
import { expectBadInput } from "../../harness/command";
import { runHere } from "../../harness/command-here";
import { createStorage } from "../../harness/storage";

it("a restore names what is wrong with a file or a key, and a backup does not write through a link", async () => {
  const { folder, dataDir, env, remove } = await createStorage();
  onTestFinished(remove);
  const lines = gunzipSync(await readFile(filesOf("0.1.0").backup)).toString();
  const file = join(folder, "edited.backup");
  const restore = async (text: string, rootKey = ROOT_KEY) => {
    await writeFile(file, gzipSync(text));
    const { store } = readEnvironment({ ...env, TOOLSCOPE_SECRET: rootKey }, dataDir);
    return restoreBackup(store, file, pino({ enabled: false }));
  };

  await expect(restore(lines.replace("0001_initial", "9999_later"))).rejects.toThrow(/newer Toolscope/);
  await expect(restore(lines, "x".repeat(32))).rejects.toThrow(/root key that the backup was made with/);
  await expect(restore(lines.replace('"revokedAt":', '"revoked":'))).rejects.toThrow(/unknown key revoked/);

  await restore(lines);
  await symlink(file, `${file}.link`);
  const args = ["backup", `${file}.link`, "--data-dir", dataDir];
  expectBadInput(await runHere(args, { ...env, TOOLSCOPE_SECRET: ROOT_KEY }), /not a plain file/);
});

it("a folder that holds no store is not backed up", async () => {
  expectBadInput(
    await runHere(["backup", "nothing.backup", "--data-dir", "no-such-folder"]),
    /no-such-folder: holds no store/,
  );
});
