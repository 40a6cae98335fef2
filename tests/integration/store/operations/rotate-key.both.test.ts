import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, inject, it } from "vitest";
import { expectBadInput, run } from "../../harness/command";
import { command, expectWhole, rootKeyOf, usedGateway } from "./support";

it("rotate-key encrypts everything anew, and the old key then opens nothing", async () => {
  const { gateway } = await usedGateway();
  const storage = gateway.storage!;
  const oldKey = await rootKeyOf(storage);
  const sealed = JSON.stringify(await gateway.dump()).match(/x01[0-9a-f]{120}/g)!;
  const given = inject("databaseUrl")
    ? { TOOLSCOPE_NEW_SECRET: "a new root key of thirty-two characters" }
    : undefined;
  expectBadInput(await command(["rotate-key"], storage, given), /is using this/);
  await gateway.stop();

  // A process of its own would compile the embedded store anew.
  const { code, stdout } = await command(["rotate-key"], storage, given, given && run);

  expect([code, stdout]).toEqual([0, expect.stringContaining(`${sealed.length} values`)]);
  await expect(gateway.start({ env: { TOOLSCOPE_SECRET: oldKey } })).rejects.toThrow(/root key/);
  await gateway.start({ env: given && { TOOLSCOPE_SECRET: given.TOOLSCOPE_NEW_SECRET } });
  await expectWhole(gateway);
  if (!given) {
    const kept = (await readdir(storage.dataDir)).find((name) => name.startsWith("secret.until"))!;
    expect((await readFile(join(storage.dataDir, kept), "utf8")).trim()).toBe(oldKey);
  }
}, 120_000);
