import callbackFs, { renameSync, rmdirSync } from "node:fs";
import fs from "node:fs/promises";
import { basename, join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { hashSecret } from "../../../../lib/store/keys";
import { backUpIfDue } from "../../../../lib/store/maintenance/automatic-backups";
import { readValues } from "../../../../lib/store/maintenance/rows";
import { listTables } from "../../../../lib/store/maintenance/tables";
import { DAY, memberConfig, useGateway, type Caller } from "../../harness";

const operator = { ...memberConfig("ops", "ada", "admin"), operator: true };
const gateway = useGateway({ store: { keepBackups: 1 }, tenants: { ops: { members: [operator] } } });
const inFolder = (name = "") => join(gateway.storage!.dataDir, "backups", name);
const readLog = () => fs.readFile(inFolder("revocations.jsonl"), "utf8");
const status = async () => (await gateway.tenant("ops").ada.get("/backups")).automatic;

/** Of the hourly jobs, only the backup. */
function nextDay(): Promise<void> {
  gateway.advance(DAY);
  return backUpIfDue(gateway.runtime.services);
}

/** Returns what the log knows the token by. */
async function revokeOne(member: Caller): Promise<string> {
  const { tokenId, token } = (await member.mint()).credential;
  await member.delete(`members/me/tokens/${tokenId}`);
  return hashSecret(token!);
}

async function spyOnFlushes(onFlush: (isFolder: boolean) => Promise<void>): Promise<void> {
  const probe = await fs.open(inFolder());
  await probe.close();
  const prototype = Object.getPrototypeOf(probe) as fs.FileHandle;
  const spy = vi.spyOn(prototype, "sync").mockImplementation(async function (this: fs.FileHandle) {
    await onFlush((await this.stat()).isDirectory());
  });
  const callbackSpy = vi.spyOn(callbackFs, "fsync").mockImplementation((fd, done) => {
    onFlush(callbackFs.fstatSync(fd).isDirectory()).then(() => done(null), done);
  });
  onTestFinished(() => [spy, callbackSpy].forEach((each) => each.mockRestore()));
}

it("a backup and its folder are flushed while the older one is still there", async () => {
  await nextDay();
  const seen: string[][] = [];
  await spyOnFlushes(async (isFolder) => {
    const names = (await fs.readdir(inFolder())).filter((name) => name.startsWith("toolscope-")).sort();
    seen.push([isFolder ? "folder" : "file", ...names.map((name) => name.replace(/.*\./, ""))]);
  });

  await nextDay();

  expect(seen).toContainEqual(["file", "backup", expect.stringMatching(/^\d+$/)]);
  expect(seen).toContainEqual(["folder", "backup", "backup"]);
  expect(await status()).toMatchObject({ kept: 1, failure: null, overdue: false });
});

it("the newest backups are kept, and one from a wrong clock neither counts nor puts the next off", async () => {
  const backups = async () =>
    (await fs.readdir(inFolder())).filter((name) => name.endsWith(".backup")).sort();
  const [oldest, older, future] = [2020, 2021, 2999].map(
    (year) => `toolscope-${year}-01-01T00-00-00Z.backup`,
  );
  for (const name of await backups()) await fs.rm(inFolder(name));
  for (const name of [oldest, older, future]) await fs.writeFile(inFolder(name), "");
  const keep = vi.spyOn(gateway.runtime.services.settings.store, "keepBackups", "get").mockReturnValue(2);
  onTestFinished(() => keep.mockRestore());

  gateway.advance(DAY);
  await gateway.runtime.upkeep.run();

  const today = new Date(gateway.now).toISOString().slice(0, 10);
  expect(await backups()).toEqual([older, expect.stringContaining(today), future]);
  expect(gateway.logs.join()).not.toContain("upkeep failed");
  for (const name of [older, future]) await fs.rm(inFolder(name));
});

it("what a killed process left of a backup or of the log is removed, and nothing else", async () => {
  const backup = "toolscope-2020-01-01T00-00-00Z.backup";
  const left = [`${backup}.4711`, "revocations.jsonl.4711", `${backup}.gpg`, "notes.1"];
  for (const name of left) await fs.writeFile(inFolder(name), "");

  await nextDay();

  const names = await fs.readdir(inFolder());
  expect(left.filter((name) => names.includes(name))).toEqual([`${backup}.gpg`, "notes.1"]);
  for (const name of left) await fs.rm(inFolder(name), { force: true });
});

it("a failed backup leaves nothing, tells the operator why, and is tried again", async () => {
  await nextDay();
  const before = await fs.readdir(inFolder());
  let isFull = true;
  await spyOnFlushes(async () => {
    if (isFull) await Promise.reject(Object.assign(new Error("full"), { code: "ENOSPC", syscall: "fsync" }));
  });

  gateway.advance(DAY);
  await nextDay();

  expect(await fs.readdir(inFolder())).toEqual(before);
  const cause = expect.stringMatching(/\.backup: cannot be written \(the disk is full\)/);
  expect(await status()).toMatchObject({ kept: 1, overdue: true, failure: { cause } });

  isFull = false;
  gateway.advance(3600);
  await gateway.runtime.upkeep.runIfDue();
  expect(await status()).toMatchObject({ kept: 1, overdue: false, failure: null });
  expect(await fs.readdir(inFolder())).not.toEqual(before);
});

it("a backup that the store cannot finish leaves nothing either", async () => {
  const before = await fs.readdir(inFolder());
  const { db, keys } = gateway.runtime.store;
  await db.installation.updateMany({ data: { keyCheck: "of another key" } });

  await nextDay();

  await db.installation.updateMany({ data: { keyCheck: keys.check } });
  expect(await fs.readdir(inFolder())).toEqual(before);
  expect((await status()).failure.cause).toContain("not the store's root key");
});

it("a revocation is flushed before it is acknowledged, and kept as long as a backup needs it", async () => {
  let flushed = "";
  await spyOnFlushes(async () => void (flushed = await readLog()));

  const hash = await revokeOne(gateway.tenant().bob);

  expect(flushed).toContain(hash);
  expect((await fs.stat(inFolder("revocations.jsonl"))).mode & 0o777).toBe(0o600);
  await nextDay();
  expect(await readLog()).not.toContain(hash);
});

it("a revocation holds while the log cannot be written, and follows the last whole line once it can", async () => {
  const { bob } = gateway.tenant();
  const [file, before] = [inFolder("revocations.jsonl"), await readLog()];
  await fs.rm(file);
  await fs.mkdir(file);

  const hash = await revokeOne(bob);

  expect(await bob.items("members/me/tokens?search=test")).toEqual([]);
  expect((await status()).revocationLogFailure.cause).toContain(`${basename(file)}: cannot be written`);
  await gateway.stop();
  await fs.rmdir(file);
  await fs.writeFile(file, `${before}{"at":"20`);
  await gateway.start();
  const added = (await readLog()).replace(before, "").trimEnd().split("\n");
  expect(added.map((line) => JSON.parse(line).row?.hash)).toEqual([undefined, hash]);
  expect((await status()).revocationLogFailure).toBeNull();
});

it("a revocation reaches the log by itself once it can, though no write follows", async () => {
  const { bob } = gateway.tenant();
  const file = inFolder("revocations.jsonl");
  await fs.rename(file, `${file}.aside`);
  await fs.mkdir(file);
  const hash = await revokeOne(bob);

  rmdirSync(file);
  renameSync(`${file}.aside`, file);

  // Within less than the 15 s after which upkeep writes.
  await expect.poll(readLog, { timeout: 10_000 }).toContain(hash);
});

it("large rows are never read whole, even where they compress well", async () => {
  const { db } = gateway.runtime.store;
  await db.$executeRaw`
    INSERT INTO "Letter" SELECT n, convert_to(repeat('x', CASE WHEN n % 10 = 0 THEN n * 10000 ELSE 10 END), 'UTF8'), now()
    FROM generate_series(1, 50) n`;

  const sizes = await db.$transaction(async (transaction) => {
    const letters = (await listTables(transaction)).find(({ name }) => name === "Letter")!;
    const batches: (number | null)[] = [];
    for await (const rows of readValues(transaction, letters, "key"))
      batches.push(rows[0]?.value === null ? null : rows.length);
    return batches;
  });

  expect(sizes).toEqual([45, 1, 1, null, null, null]);
});
