import { hash } from "node:crypto";
import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import pino from "pino";
import { expect, inject, it } from "vitest";
import { systemClock } from "../../../../lib/core/base/clock";
import { readEnvironment } from "../../../../lib/entry/server/environment";
import { withExistingStore } from "../../../../lib/store/maintenance/existing-store";
import { restoreBackup } from "../../../../lib/store/maintenance/restore";
import { ADA_KEY, type Gateway } from "../../harness";
import { refusal, run } from "../../harness/command";
import { createStorage } from "../../harness/storage";
import { AWKWARD, command, expectWhole, newGateway, rootKeyOf, usedGateway } from "./support";

const log = pino({ enabled: false });

/** As digests, so that a difference is readable. The migrations were applied at another time, and the restore is recorded. */
async function rowsOf(gateway: Gateway): Promise<Record<string, string[]>> {
  const tables = Object.entries(await gateway.dump()).filter(([name]) => name !== "_migration");
  const digestsOf = (rows: string[]) =>
    rows.filter((row) => !row.includes(",store.restore,")).map((row) => hash("sha256", row));
  return Object.fromEntries(tables.map(([name, rows]) => [name, digestsOf(rows)]));
}

it("a backup of the embedded store restores row for row into either store, wholly or not at all", async () => {
  const source = newGateway();
  source.storage = await createStorage("");
  const { gateway } = await usedGateway({}, source);
  await gateway.start();
  // Large text is read and restored in slices, which must not cut a character or an escape in two.
  const text = AWKWARD.repeat(30_000);
  await gateway.runtime.store.db.provider.updateMany({
    where: { slug: "shared" },
    data: { publishedBy: text },
  });
  await gateway.runtime.store.db.provider.updateMany({
    where: { slug: "tracker" },
    data: { publishedBy: "😀".repeat(600_000) },
  });
  const rows = await rowsOf(gateway);
  for (const table of ["Activity", "Contact", "CatalogChange"]) expect(rows[table], table).not.toEqual([]);
  await gateway.stop();
  const file = join(gateway.storage!.folder, "all.backup");
  const key = { TOOLSCOPE_SECRET: await rootKeyOf(gateway.storage!) };

  expect(await command(["backup", file], gateway.storage!, {}, run)).toMatchObject({ code: 0, stderr: "" });

  const lines = gunzipSync(await readFile(file)).toString();
  expect([
    lines.includes(key.TOOLSCOPE_SECRET),
    lines.includes(ADA_KEY),
    (await stat(file)).mode & 0o777,
  ]).toEqual([false, false, 0o600]);
  const cutShort = `${file}.cut`;
  await writeFile(cutShort, gzipSync(lines.replace(/\{[^\n]*\n(\["[^{]*)$/, "$1")));

  // With a PostgreSQL server, this is also the way there from the embedded store.
  for (const cluster of new Set(["", inject("databaseUrl")])) {
    const where = cluster ? "into PostgreSQL" : "into the embedded store";
    const target = newGateway();
    const storage = (target.storage = await createStorage(cluster));
    const { store } = readEnvironment({ ...storage.env, ...key }, storage.dataDir);
    await expect(restoreBackup(store, cutShort, log), where).rejects.toMatchObject(refusal(/cut short/));
    // This leaves the empty store empty, or the restore would be refused.
    const opening = withExistingStore(store, systemClock, log, () => Promise.resolve());
    await expect(opening, where).rejects.toMatchObject(refusal(/holds no store/));

    const stdout = expect.stringContaining("Found no revocations.jsonl beside it");
    // A process of its own would compile the embedded store anew, which `backup` above has shown to work.
    const restored = await command(["restore", file], storage, key, cluster ? run : undefined);
    expect(restored, where).toEqual({ code: 0, stdout, stderr: "" });
    await expect(restoreBackup(store, file, log), where).rejects.toMatchObject(refusal(/not empty/));
    await target.start({ env: key });
    expect(await rowsOf(target), where).toEqual(rows);
    await expectWhole(target);
  }
}, 180_000);
