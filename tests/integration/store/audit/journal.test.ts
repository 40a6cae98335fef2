// A copy of a live journal is what a kill at that moment would leave. kill.test.ts kills a real process.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { open, type FileHandle } from "node:fs/promises";
import { join } from "node:path";
import pino from "pino";
import { describe, expect, inject, it, onTestFinished, vi } from "vitest";
import { systemClock } from "../../../../lib/core/base/clock";
import { readEnvironment } from "../../../../lib/entry/server/environment";
import { rotateKey } from "../../../../lib/store/maintenance/rotate-key";
import { livePrompt, liveResource } from "../../../fixtures/live/offer";
import { addLive } from "../../entry/relay/support";
import { Gateway, Person, Tenant, tenantConfig, useGateway } from "../../harness";
import { createStorage } from "../../harness/storage";
import { decide, heldId, teamWith, UNMANAGED } from "../../tools/policy/support";

const gateway = useGateway(UNMANAGED);
const ALLOW = [{ match: {}, permission: "allow" }];

const journals = () => join(gateway.storage!.dataDir, "journal");

function journalFiles(): string[] {
  const names = fs.readdirSync(journals(), { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(".jsonl")).map((name) => join(journals(), name));
}

function journalText(): string {
  return journalFiles()
    .map((file) => fs.readFileSync(file, "utf8"))
    .join("");
}

function leaveJournal(text: string): string {
  const folder = join(journals(), `run-${randomUUID()}`);
  fs.mkdirSync(folder);
  fs.writeFileSync(join(folder, "a.jsonl"), text);
  return folder;
}

/** Keeps a server's batches from the database, until the function that it returns is called. */
function stopBatches({ runtime }: Gateway): () => void {
  const flush = vi.spyOn(runtime.callLog, "flush").mockResolvedValue();
  onTestFinished(() => flush.mockRestore());
  return () => flush.mockRestore();
}

async function recordsOf(admin: Person): Promise<string[]> {
  const records = await admin.items("audit?action=tool.call&sort=at");
  return records.map(({ target, outcome }) => `${target.replace("tracker__", "")} ${outcome}`);
}

async function countsOf(admin: Person): Promise<object> {
  const { calls } = (await admin.get("activity?provider=tracker")).total;
  expect((await admin.get("activity?range=1h")).total.calls).toEqual(calls);
  return Object.fromEntries(Object.entries(calls).filter(([, count]) => count !== 0));
}

it("a journal that was left gives each call one record and one count, torn or not, however often it is replayed", async () => {
  const { ada, bob, tracker } = await teamWith(gateway, ALLOW);
  await gateway.runtime.callLog.flush();
  const resume = stopBatches(gateway);
  await bob.mcp().call("tracker__read", { text: "private words" });
  const hold = tracker.hold({ method: "tools/call" });
  const call = bob.mcp().call("tracker__write");
  await hold.arrived;
  const text = journalText();
  expect(text).not.toContain("private words");
  expect(await recordsOf(ada)).toEqual([]);

  for (const left of [`${text.slice(0, 60)}${text}\n[{"id":"`, `${text}\0\0\0`]) {
    const folder = leaveJournal(left);
    expect(await recordsOf(ada)).toEqual(["read ok", "write interrupted"]);
    expect(await countsOf(ada)).toEqual({ ok: 1, interrupted: 1 });
    expect(fs.existsSync(folder)).toBe(false);
  }
  expect((await ada.get("audit/choices")).outcomes).toContain("interrupted");
  expect(await ada.items("audit?outcome=interrupted")).toMatchObject([
    { actor: bob.email, detail: { provider: "tracker" } },
  ]);

  // The process lived after all. Its first batch meets the replayed records, and its second replaces them.
  gateway.advance(120);
  hold.release();
  await call;
  resume();
  await gateway.runtime.callLog.flush();
  expect(await recordsOf(ada)).toEqual(["read ok", "write ok"]);
  leaveJournal(text);
  expect(await recordsOf(ada)).toEqual(["read ok", "write ok"]);
  expect(await countsOf(ada)).toEqual({ ok: 2 });
  await gateway.runtime.callLog.flush();
  expect(journalText()).toBe("");
});

it("another store's journal is left for that store", async () => {
  const { ada, bob } = await teamWith(gateway, ALLOW);
  await gateway.runtime.callLog.flush();
  stopBatches(gateway);
  await bob.mcp().call("tracker__read");
  const folder = leaveJournal(
    journalText().replaceAll(/"tenantId":"[^"]+"/g, `"tenantId":"${randomUUID()}"`),
  );
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));

  expect(await recordsOf(ada)).toEqual([]);
  expect(fs.existsSync(folder)).toBe(true);
});

it("an approval is spent together with its call's record, or not at all", async () => {
  const { ada, bob, tracker } = await teamWith(gateway);
  const approval = await heldId(bob.mcp().call("tracker__write"));
  await decide(bob, approval, "once");
  const { db } = gateway.runtime.store;
  await db.$executeRaw`ALTER TABLE "AuditRecord" ADD CONSTRAINT failing CHECK (outcome <> 'running')`;
  const failed = await bob.mcp().call("tracker__write");
  await db.$executeRaw`ALTER TABLE "AuditRecord" DROP CONSTRAINT failing`;
  expect([failed.result, tracker.calls()]).toEqual([undefined, []]);
  expect(await recordsOf(ada)).toEqual(["write held", "write refused"]);

  const resume = stopBatches(gateway);
  const hold = tracker.hold({ method: "tools/call" });
  const call = bob.mcp().call("tracker__write");
  await hold.arrived;
  expect(await ada.items("audit?outcome=running")).toMatchObject([{ detail: { approval } }]);
  hold.release();
  await call;
  resume();
  expect(await recordsOf(ada)).toEqual(["write held", "write refused", "write ok"]);
});

it("a full disk refuses calls, prompts and reads before they are sent, and only for as long as it is full", async () => {
  const { ada, bob, tracker, tenant } = await teamWith(gateway, ALLOW);
  const wiki = await addLive(tenant, {
    prompts: [livePrompt("brief", () => [])],
    resources: [liveResource("file:///README.md", "")],
  });
  await bob.turn();
  const before = wiki.requests.length;
  const append = fs.appendFileSync;
  const full = vi.spyOn(fs, "appendFileSync").mockImplementation((file, text) => {
    append(file, text.slice(0, 50));
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  });
  onTestFinished(() => full.mockRestore());

  for (const answer of [
    await bob.mcp().call("tracker__write"),
    await bob.mcp().request("prompts/get", { name: "wiki__brief" }),
    await bob.mcp().request("resources/read", { uri: "toolscope://wiki/file:///README.md" }),
  ]) {
    expect(answer).toMatchObject({
      status: 503,
      error: { message: expect.stringContaining("disk is full") },
    });
  }
  expect([tracker.calls(), wiki.requests.slice(before)]).toEqual([[], []]);

  full.mockRestore();
  expect((await bob.mcp().call("tracker__write")).status).toBe(200);
  leaveJournal(journalText());
  expect(await recordsOf(ada)).toEqual(["write refused", "write ok"]);
});

it("a call is sent only once the disk has its record, and calls that wait share the next flush", async () => {
  const { bob, tracker } = await teamWith(gateway, ALLOW);
  await bob.turn();
  await gateway.runtime.callLog.flush();
  stopBatches(gateway);
  const handle = await open(gateway.storage!.folder);
  await handle.close();
  const flushes: { text: string; finish: () => void }[] = [];
  const sync = vi
    .spyOn(Object.getPrototypeOf(handle) as FileHandle, "datasync")
    .mockImplementation(() => new Promise((finish) => flushes.push({ text: journalText(), finish })));
  const recording = vi.spyOn(gateway.runtime.callLog, "recordSending");
  onTestFinished(() => [sync, recording].forEach((spy) => spy.mockRestore()));

  const first = bob.mcp().call("tracker__read");
  await expect.poll(() => flushes.length).toBe(1);
  const later = [bob.mcp().call("tracker__write"), bob.mcp().call("tracker__quiet")];
  await expect.poll(() => recording.mock.calls.length).toBe(3);
  expect([flushes[0]!.text.includes("tracker__read"), tracker.calls()]).toEqual([true, []]);

  flushes[0]!.finish();
  await first;
  await expect.poll(() => flushes.length).toBe(2);
  expect(tracker.calls()).toHaveLength(1);
  for (const name of ["tracker__write", "tracker__quiet"]) expect(flushes[1]!.text).toContain(name);

  flushes[1]!.finish();
  await Promise.all(later);
  expect([tracker.calls().length, flushes.length]).toEqual([3, 2]);
});

it("a journal that somebody deletes is made again", async () => {
  const { bob } = await teamWith(gateway, ALLOW);
  await gateway.runtime.callLog.flush();
  for (const file of journalFiles()) fs.rmSync(file);
  await bob.mcp().call("tracker__read");
  await gateway.runtime.callLog.flush();

  stopBatches(gateway);
  await bob.mcp().call("tracker__write");
  expect(journalText()).toContain("tracker__write");
});

// The embedded store has no replicas, so there these are no tests at all.
if (inject("databaseUrl"))
  describe("with another replica", () => {
    async function startReplica(dataDir: string, tenant: string) {
      const replica = new Gateway();
      replica.storage = { ...gateway.storage!, dataDir };
      replica.now = gateway.now;
      await replica.start();
      onTestFinished(() => replica.stop());
      return { replica, bob: new Person(replica, tenant, "bob") };
    }

    it("in the same data folder, its call counts as running until it stops renewing the record", async () => {
      const { ada, tracker } = await teamWith(gateway, ALLOW);
      const { replica, bob } = await startReplica(gateway.storage!.dataDir, ada.tenant);
      const hold = tracker.hold({ method: "tools/call" });
      const call = bob.mcp().call("tracker__write");
      await hold.arrived;
      await replica.runtime.callLog.flush();
      expect([await recordsOf(ada), journalText()]).toEqual([[], expect.stringContaining("tracker__write")]);

      for (const seconds of [0.25, 60]) {
        for (const server of [gateway, replica]) server.advance(seconds);
        await replica.runtime.callLog.flush();
      }
      expect([await recordsOf(ada), await countsOf(ada)]).toEqual([["write running"], {}]);
      gateway.advance(16);
      expect([await recordsOf(ada), await countsOf(ada)]).toEqual([
        ["write interrupted"],
        { interrupted: 1 },
      ]);

      hold.release();
      await call;
      await replica.stop();
      expect([await recordsOf(ada), await countsOf(ada)]).toEqual([["write ok"], { ok: 1 }]);
      expect(fs.readdirSync(journals())).toHaveLength(1);
    });

    it("that cannot write its data folder, a call's record is in the database before it is sent", async () => {
      const { ada, tracker } = await teamWith(gateway, ALLOW);
      const file = join(gateway.storage!.folder, "a-file");
      fs.writeFileSync(file, "");
      const { replica, bob } = await startReplica(join(file, "data"), ada.tenant);
      const hold = tracker.hold({ method: "tools/call" });
      const call = bob.mcp().call("tracker__read");
      await hold.arrived;
      expect(await recordsOf(ada)).toEqual(["read running"]);
      hold.release();
      await call;
      expect(await recordsOf(ada)).toEqual(["read ok"]);

      const failing = vi
        .spyOn(replica.runtime.store.db, "$transaction")
        .mockRejectedValue(new Error("Lost."));
      onTestFinished(() => failing.mockRestore());
      expect([(await bob.mcp().call("tracker__read")).status, tracker.calls().length]).toEqual([503, 1]);
    });

    it("that stops while the database takes no records, they are written from its journal", async () => {
      const { ada } = await teamWith(gateway, ALLOW);
      const { replica, bob } = await startReplica(gateway.storage!.dataDir, ada.tenant);
      await bob.turn();
      vi.spyOn(replica.runtime.store.db, "$transaction").mockRejectedValue(new Error("Lost."));
      for (const name of ["read", "write", "quiet"]) {
        await bob.mcp().call(`tracker__${name}`);
        await replica.runtime.callLog.flush();
      }
      expect(await recordsOf(ada)).toEqual([]);

      await replica.stop();

      expect(await recordsOf(ada)).toEqual(["read ok", "write ok", "quiet ok"]);
    });
  });

it("a payload that was left in a journal can be read after the root key is rotated", async () => {
  const own = new Gateway();
  onTestFinished(() => own.dispose());
  // The prepared embedded store has a root key already.
  own.storage = await createStorage();
  const { env, dataDir } = own.storage;
  const [TOOLSCOPE_SECRET, newKey] = ["a".repeat(32), "b".repeat(32)];
  const config = { tenants: [tenantConfig("acme", { recordPayloads: true })] };
  await own.start({ config, env: { TOOLSCOPE_SECRET } });
  const tenant = new Tenant(own, "acme");
  await tenant.addProvider({ tools: ["read"] });
  stopBatches(own);
  await tenant.bob.mcp().call("tracker__read", { text: "kept" });
  await own.stop();

  const { store } = readEnvironment({ ...env, TOOLSCOPE_SECRET }, dataDir);
  await rotateKey(store, dataDir, newKey, systemClock, pino({ level: "silent" }));

  await own.start({ env: { TOOLSCOPE_SECRET: newKey } });
  const [{ id }] = await tenant.ada.items("audit?action=tool.call");
  expect((await tenant.ada.get(`audit/${id}/payload`)).arguments).toEqual({ text: "kept" });
});
