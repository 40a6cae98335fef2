import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { useGateway } from "../../harness";

const RECORDS = 4000;
const gateway = useGateway();

beforeAll(async () => {
  const { store } = gateway.runtime;
  await store.db.$executeRaw`
    INSERT INTO "AuditRecord" (id, at, actor, action, target, outcome, detail)
    SELECT gen_random_uuid(), now(), 'filler', 'test.fill', repeat(md5(n::text), 10), 'ok', '{}'
    FROM generate_series(1, ${RECORDS}::int) n`;
});

/** Runs `work` when a backup is due, and returns the text of the newest one. */
async function backupAfter(work: () => Promise<void>): Promise<string> {
  gateway.advance(2 * 86_400);
  await work();
  const folder = join(gateway.storage!.dataDir, "backups");
  const names = (await fs.readdir(folder)).filter((name) => name.endsWith(".backup"));
  return gunzipSync(await fs.readFile(join(folder, names.sort().at(-1)!))).toString();
}

it("a large store serves while it is backed up, and the backup is of one moment", async () => {
  const { upkeep } = gateway.runtime;
  const { dataDir } = gateway.storage!;
  const { ada } = gateway.tenant();

  // The backup's draft is opened after its moment, and before any row is read.
  const { chmod } = fs;
  let written = 0;
  const opening = vi.spyOn(fs, "chmod").mockImplementation(async (file, mode) => {
    if (/\.backup\.\d+$/.test(String(file))) await ada.put("members/too-late", {});
    return chmod(file, mode);
  });
  syncBuiltinESMExports();
  onTestFinished(() => (opening.mockRestore(), syncBuiltinESMExports()));

  // Each write makes a member and its record, so half of one would show.
  const text = await backupAfter(async () => {
    let isDone = false as boolean;
    const backingUp = upkeep.run().finally(() => (isDone = true));
    while (!isDone) await ada.put(`members/during-${written++}`, {});
    await backingUp;
  });

  const all = (pattern: RegExp) => [...text.matchAll(pattern)].map(([, number]) => Number(number));
  const members = all(/"handle":"during-(\d+)"/g).sort((left, right) => left - right);
  expect(all(/"actor":"filler"/g)).toHaveLength(RECORDS);
  expect(members).toEqual([...members.keys()]);
  expect(all(/"target":"during-(\d+)"/g).sort((left, right) => left - right)).toEqual(members);
  expect(members.length).toBeGreaterThan(0);
  expect(text).not.toContain("too-late");
  expect(await ada.items("members?search=too-late")).toHaveLength(1);
  expect(await fs.readdir(dataDir)).not.toContain("backup-copy");
});

it("a store whose copy fails is backed up from itself, and the copy is removed", async () => {
  const { store, upkeep } = gateway.runtime;
  const { dataDir, engine } = store.backups!;
  await gateway.tenant().ada.put("members/before-the-failure", {});
  const failing = vi.spyOn(engine, "copy").mockImplementation(async () => {
    await fs.mkdir(join(dataDir, "backup-copy/store"), { recursive: true });
    throw new Error("The disk is full.");
  });
  onTestFinished(() => failing.mockRestore());

  const text = await backupAfter(() => upkeep.run());

  expect(gateway.logs.join()).toContain("could not copy the store");
  expect(text.match(/"actor":"filler"/g)).toHaveLength(RECORDS);
  expect(text).toContain('"handle":"before-the-failure"');
  expect(await fs.readdir(dataDir)).not.toContain("backup-copy");
});
