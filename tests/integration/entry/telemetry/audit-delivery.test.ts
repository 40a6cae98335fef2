import { join } from "node:path";
import pino from "pino";
import { afterAll, beforeAll, beforeEach, describe, expect, inject, it, onTestFinished } from "vitest";
import { readEnvironment } from "../../../../lib/entry/server/environment";
import { writeRecords } from "../../../../lib/store/audit/call-records";
import { newId } from "../../../../lib/store/ids";
import { writeBackup } from "../../../../lib/store/maintenance/backup";
import { restoreBackup } from "../../../../lib/store/maintenance/restore";
import { OtlpReceiver } from "../../../fixtures/otlp-receiver";
import { BOB_KEY, Gateway, memberConfig, Tenant, tenantConfig } from "../../harness";
import { createStorage } from "../../harness/storage";

const DAY = 86_400;
const isEmbedded = !inject("databaseUrl");
const receiver = new OtlpReceiver();
const gateway = new Gateway();
const acme = new Tenant(gateway, "acme");
const members = [
  { ...memberConfig("acme", "ada", "admin"), operator: true },
  memberConfig("acme", "bob", "member"),
  memberConfig("acme", "ida", "auditor"),
];
const config = { tenants: [tenantConfig("acme", { members })] };
const env = { OTEL_TRACES_EXPORTER: "none", OTEL_EXPORTER_OTLP_HEADERS: "x-key=key-of-the-collector" };

beforeAll(async () => {
  Object.assign(env, (await receiver.start()).env);
  await gateway.start({ config, env });
});
beforeEach(() => void (receiver.answer = () => undefined));
afterAll(() => gateway.dispose().then(() => receiver.close()));

/** Past any pause after a failure. */
async function deliver(seconds = 60): Promise<void> {
  gateway.advance(seconds);
  await gateway.runtime.callLog.flush();
  await gateway.runtime.telemetry!.flush();
}

const status = async () => (await acme.ada.get("/telemetry")).audit[0];
const outcomesOf = (target: string) =>
  receiver.records.filter((record) => record.target === target).map(({ outcome }) => outcome);

/** Writes calls' records as a batch of any replica, or a recovery, would. */
async function write(...records: { target: string; id?: string; outcome?: string; at?: number }[]) {
  const { services, store } = gateway.runtime;
  const { id: tenantId } = await store.db.tenant.findFirstOrThrow();
  const usual = { tenantId, at: gateway.now, actor: "bob", action: "tool.call", outcome: "ok", detail: {} };
  await writeRecords(
    services,
    records.map((record) => ({ ...usual, id: newId(), ...record })),
  );
}

describe("audit delivery", () => {
  it("sends each record once, from the first of the start, without arguments or secrets", async () => {
    const { bob, ida } = await acme.withTracker();
    await bob.mcp().call("tracker__list_issues", { text: "an-argument" });
    await deliver();

    const stored = await ida.items("audit?sort=at&limit=200");
    const byId = (left: any, right: any) => left.id.localeCompare(right.id);
    const delivered = receiver.records.filter(({ tenant }) => tenant === "acme");
    expect(delivered.sort(byId)).toMatchObject(stored.sort(byId));
    expect(
      receiver.logs.find(({ eventName }) => eventName === "toolscope.tool.call").attributes,
    ).toMatchObject({
      "toolscope.actor": bob.email,
      "toolscope.provider": "tracker",
    });
    expect(receiver.taken.map(({ text }) => text).join()).not.toMatch(new RegExp(`an-argument|${BOB_KEY}`));
    expect(await status()).toMatchObject({ collector: receiver.origin, waiting: 0, failure: null });
  });

  it("misses no record that commits late, and sends a call when it has ended", async () => {
    const late = { id: newId(), target: "late", at: gateway.now - 1000 };
    const slow = { id: newId(), target: "slow" };
    await write({ target: "prompt" }, { ...slow, outcome: "running" });
    await deliver();
    expect(["prompt", "slow"].map(outcomesOf)).toEqual([["ok"], []]);

    await write(late, { ...slow, outcome: "interrupted" });
    await deliver();
    await write(late, { ...slow, outcome: "error" });
    await deliver();
    expect(["late", "slow"].map(outcomesOf)).toEqual([["ok"], ["interrupted", "error"]]);
  });

  it("answers calls while the collector hangs", async () => {
    let release: (() => void) | undefined;
    receiver.answer = () => new Promise((resolve) => (release = () => resolve(undefined)));
    await write({ target: "stuck" });
    const delivering = deliver();
    await expect.poll(() => release).toBeDefined();

    expect((await acme.bob.mcp().call("no_such_tool")).text).toContain("Unknown tool");
    receiver.answer = () => undefined;
    release!();
    await delivering;
    expect(outcomesOf("stuck")).toEqual(["ok"]);
  });

  it("loses nothing to an outage, retention or a restart", async () => {
    await deliver();
    receiver.answer = ({ headers }) => ({ status: 503, body: headers });
    const at = gateway.now - 4000 * DAY * 1000;
    await write({ target: "in-outage", at });
    await deliver();
    await gateway.runtime.upkeep.run();

    expect(await acme.ida.items("audit?target=in-outage")).toEqual([]);
    expect(await status()).toMatchObject({
      waiting: 1,
      oldestAt: new Date(at).toISOString(),
      failing: true,
      failure: { cause: "The collector answered HTTP 503." },
    });
    expect(await gateway.runtime.metrics.text()).toContain("toolscope_undelivered_audit_records 1\n");

    await gateway.start();
    receiver.answer = () => undefined;
    await deliver();
    expect(outcomesOf("in-outage")).toEqual(["ok"]);
    expect(await status()).toMatchObject({ waiting: 0, failing: false });
    expect(gateway.logs.join()).not.toContain("key-of-the-collector");
  });

  it("singles out a record that is always refused, and gives it up on the record", async () => {
    receiver.answer = ({ text }) => (text.includes("poison") ? { status: 400 } : undefined);
    await write(...Array.from({ length: 20 }, (_, index) => ({ target: index === 3 ? "poison" : "beside" })));
    for (let round = 0; round < 6; round++) await deliver(1);
    await write({ target: "after" });
    await deliver();
    expect(["beside", "after"].map((target) => outcomesOf(target).length)).toEqual([19, 1]);
    expect(await status()).toMatchObject({ waiting: 1, refused: 1, dropped: 0 });

    await gateway.runtime.store.db.undeliveredRecord.updateMany({ data: { refusals: 83 } });
    await gateway.runtime.upkeep.run();
    expect(await status()).toMatchObject({ waiting: 1 });
    await deliver(3600);
    await gateway.runtime.upkeep.run();
    await deliver();
    expect(await status()).toMatchObject({ waiting: 0, dropped: 1 });
    expect(receiver.records.at(-1)).toMatchObject({
      action: "audit.delivery_drop",
      detail: { undelivered: 1 },
    });
  });

  it("counts what the collector rejects in part, and does not repeat it", async () => {
    const { dropped } = await status();
    receiver.answer = () => ({ status: 200, body: { partialSuccess: { rejectedLogRecords: "1" } } });
    await write({ target: "in-part" }, { target: "in-part" });
    await deliver();

    expect(outcomesOf("in-part")).toHaveLength(2);
    expect(await status()).toMatchObject({ waiting: 0, dropped: dropped + 1 });
  });

  if (!isEmbedded) {
    it("is done by one replica, and by another once that has stopped", async () => {
      const other = Object.assign(new Gateway(), { storage: gateway.storage, now: gateway.now });
      onTestFinished(() => other.stop());
      await other.start({ env: { ...env, OTEL_SERVICE_NAME: "other" } });
      const sendersOf = (target: string) =>
        receiver.logs
          .filter(({ attributes }) => attributes["toolscope.target"] === target)
          .map(({ resource }) => resource["service.name"]);

      await write({ target: "first" });
      await other.runtime.telemetry!.flush();
      await deliver(0);
      expect(sendersOf("first")).toEqual(["toolscope"]);

      // The holder's lease has run out, by this replica's clock.
      other.advance(60);
      await other.runtime.telemetry!.flush();
      await write({ target: "second" });
      await deliver(0);
      await other.stop();
      await write({ target: "third" });
      await deliver(0);
      expect(["second", "third"].map(sendersOf)).toEqual([["other"], ["toolscope"]]);
    });

    it("goes on after a restore, with the restore's own records and no old ones", async () => {
      receiver.answer = () => ({ status: 503 });
      await write({ target: "backed-up" });
      const file = join(gateway.storage!.folder, "backup.gz");
      await writeBackup(gateway.runtime.store, file, new Date());
      const restored = new Gateway();
      onTestFinished(() => restored.dispose());
      const storage = (restored.storage = await createStorage());
      storage.env.TOOLSCOPE_SECRET = gateway.storage!.env.TOOLSCOPE_SECRET!;
      await restoreBackup(
        readEnvironment(storage.env, storage.dataDir).store,
        file,
        pino({ enabled: false }),
      );

      const second = await new OtlpReceiver().start();
      onTestFinished(() => second.close());
      restored.now = gateway.now + 60_000;
      await restored.start({ env: second.env });
      await restored.runtime.telemetry!.flush();
      expect(second.records.map(({ action }) => action)).toEqual([
        "tool.call",
        "store.restore",
        "store.restore",
      ]);
    });
  }

  it("ends a day after the last server that delivered, on the record, and then queues nothing", async () => {
    await deliver();
    await gateway.start({ config });
    await write({ target: "unattended" });
    gateway.advance(3600);
    await gateway.runtime.upkeep.run();
    expect(await status()).toMatchObject({ waiting: 1, endsAt: expect.any(String) });

    gateway.advance(DAY);
    await gateway.runtime.upkeep.run();
    const { db } = gateway.runtime.store;
    expect(await acme.ada.get("/telemetry")).toEqual({ spans: null, audit: [] });
    expect(await acme.ada.items("/audit?action=audit.delivery_stop")).toMatchObject([
      { detail: { undelivered: 1 } },
    ]);
    expect(await db.undeliveredRecord.count()).toBe(0);
    expect(await db.$queryRaw`SELECT 1 FROM pg_trigger WHERE tgrelid = '"AuditRecord"'::regclass`).toEqual(
      [],
    );
  });
});
