import { renameSync } from "node:fs";
import { join } from "node:path";
import type { Worker } from "node:worker_threads";
import { afterAll, afterEach, expect, it, onTestFinished, vi } from "vitest";
import { useGateway } from "../../harness";
import { healthOf } from "./support";

const LIST_ISSUES = "tracker__list_issues";
const PATIENT = { timeout: 60_000 };
const STOPPED = expect.stringContaining("has stopped");

let thread: Worker;
const noteThread = (worker: Worker) => (thread = worker);
process.on("worker", noteThread);
afterAll(() => void process.off("worker", noteThread));

const gateway = useGateway();
const health = () => healthOf(gateway);
const recovery = () => expect.poll(health, PATIENT).toMatchObject({ live: 200, ready: 200 });

afterEach(() => void vi.useRealTimers());

it("when the store's thread dies, nothing is served until another runs, however many tries that takes", async () => {
  const { tracker, ada, bob } = await gateway.team();
  const leaked = await bob.mint();
  const revoke = () => bob.send("DELETE", `members/me/tokens/${leaked.credential.tokenId}`);
  await leaked.mcp().call(LIST_ISSUES);
  const control = join(gateway.storage!.dataDir, "store/global/pg_control");
  renameSync(control, `${control}.aside`);

  await thread.terminate();

  expect(await revoke()).toMatchObject({ status: 503, body: { detail: STOPPED } });
  expect(await leaked.mcp().call(LIST_ISSUES)).toMatchObject({ status: 503, error: { message: STOPPED } });
  expect(await health()).toEqual({ live: 200, ready: 503, status: STOPPED });
  const failures = () => gateway.logs.filter((line) => line.includes("lost the embedded store"));
  await expect.poll(failures, PATIENT).toHaveLength(2);
  const { now } = Date;
  const later = vi.spyOn(Date, "now").mockImplementation(() => now() + 61_000);
  onTestFinished(() => later.mockRestore());
  expect(await health()).toMatchObject({ live: 503 });

  renameSync(`${control}.aside`, control);
  await recovery();

  expect((await revoke()).status).toBe(204);
  expect((await leaked.mcp().call(LIST_ISSUES)).status).toBe(401);
  await gateway.runtime.callLog.flush();
  expect([(await ada.items("audit?action=tool.call")).length, tracker.calls().length]).toEqual([1, 1]);
});

it("after PostgreSQL has crashed, its transaction goes no further, and nothing cached is trusted", async () => {
  const { bob } = await gateway.team();
  const { store } = gateway.runtime;
  const leaked = await bob.mint();
  await leaked.mcp().call(LIST_ISSUES);
  // As if a revocation had been committed just before the crash, and never announced.
  await store.db.token.update({ where: { id: leaked.credential.tokenId }, data: { revokedAt: new Date() } });

  const write = store.write({}, async ({ db }) => {
    // No data follows, which PostgreSQL takes for a fatal breach of its protocol.
    await db.$executeRaw`COPY "Token" FROM STDIN`.catch(() => undefined);
    await recovery();
    await db.token.deleteMany();
  });

  await expect(write).rejects.toThrow(/has stopped: FATAL/);
  expect((await leaked.mcp().call(LIST_ISSUES)).status).toBe(401);
  expect((await bob.mcp().call(LIST_ISSUES)).status).toBe(200);
});

it("the write-ahead log is cut back while it serves", async () => {
  const { store } = gateway.runtime;
  const replayedFrom = () => store.db.$queryRaw`SELECT redo_lsn::text FROM pg_control_checkpoint()`;
  const before = await replayedFrom();

  // Each begins another file of 16 MiB.
  for (let files = 0; files < 5; files += 1) {
    await store.write(
      {},
      ({ db }) => db.$executeRaw`SELECT pg_logical_emit_message(false, '', ''), pg_switch_wal()`,
    );
  }

  await expect.poll(replayedFrom).not.toEqual(before);
});

it("a write whose transaction has failed unnoticed is not acknowledged", async () => {
  const write = gateway.runtime.store.write({}, ({ db }) => db.$executeRaw`DO 'not a block'`.catch(() => 0));
  await expect(write).rejects.toThrow("rolled back");
});

it("a thread that is stuck is replaced, and does not keep the server from stopping", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  await gateway.start();
  const { db } = gateway.runtime.store;
  const spin = () => db.$executeRaw`DO $$ BEGIN LOOP END LOOP; END $$`.catch((error: Error) => error.message);

  /** Moves the watchdog's clock on, a second at a time. */
  async function hurried<Result>(work: Promise<Result>): Promise<Result> {
    let isDone = false;
    void work.finally(() => (isDone = true));
    await vi.waitUntil(() => vi.advanceTimersByTime(1000) && isDone, { timeout: 60_000, interval: 20 });
    return work;
  }

  expect(await hurried(spin())).toContain("has made no progress");
  await recovery();

  const stuckAgain = spin();
  await hurried(gateway.stop());
  expect(await stuckAgain).toContain("has made no progress");
});
