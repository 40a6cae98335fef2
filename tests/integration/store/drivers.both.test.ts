// The two stores run the same SQL through different drivers, on different builds of PostgreSQL.
// Most features are tested on one store, so this holds what could come out differently on the other.
import { EventEmitter, once } from "node:events";
import { afterAll, beforeAll, expect, it } from "vitest";
import { newId } from "../../../lib/store/ids";
import { tentatively } from "../../../lib/store/rehearsal";
import type { Db, Write } from "../../../lib/store/store";
import { OtlpReceiver } from "../../fixtures/otlp-receiver";
import { ODD_NAMES } from "../entry/api/list-rows";
import { BOB_KEY, stateOf, useGateway } from "../harness";

const receiver = new OtlpReceiver();
const env = { OTEL_TRACES_EXPORTER: "none" };
beforeAll(async () => void Object.assign(env, (await receiver.start()).env));
afterAll(() => receiver.close());

const gateway = useGateway({ env });

it("a raw statement takes and returns each type as the same value", async () => {
  const at = new Date("2026-03-29T01:30:00.123Z");
  const id = "0195e0a0-0000-7000-8000-000000000000";
  const texts = ['a "quoted", {braced} \\ 😀', "", "NULL"];

  const rows = await gateway.runtime.store.db.$queryRaw`
    SELECT ${at}::timestamptz AS at, ${id}::uuid AS id, ${[id]}::uuid[] AS ids, ${texts}::text[] AS texts,
      ${7}::int AS small, ${2n ** 60n + 1n}::bigint AS large, ${[1, 2]}::int[] AS numbers, ${0.5}::float8 AS half,
      ${true}::boolean AS flag, ${null}::text AS nothing, ${JSON.stringify({ texts })}::text::jsonb AS document`;

  const numbers = { small: 7, large: 2n ** 60n + 1n, numbers: [1, 2], half: 0.5 };
  expect(rows).toEqual([
    { at, id, ids: [id], texts, ...numbers, flag: true, nothing: null, document: { texts } },
  ]);
});

it("a search finds odd characters as they are, in any letter case, and pages keep their order", async () => {
  const { ada } = gateway.tenant();
  for (const [index, name] of ODD_NAMES.entries()) await ada.put(`members/hosted-${index}`, { name });
  const namesIn = (members: any[]) => members.map(({ name }) => name);

  for (const name of ODD_NAMES) {
    const found = await ada.items(`members?search=${encodeURIComponent(name.toUpperCase().slice(1))}`);
    expect(namesIn(found)).toEqual([name]);
  }
  const path = "members?search=hosted&sort=-name&limit=2";
  const { items, nextCursor } = await ada.get(path);
  const rest = await ada.items(`${path}&cursor=${nextCursor}`);
  expect(namesIn([...items, ...rest])).toEqual(ODD_NAMES.toSorted().reverse());
});

it("a failure is stored although the provider's message holds half a character", async () => {
  const { tracker, bob } = await gateway.team();
  const error = { code: -32603, message: "Cut short \ud83d" };
  tracker.fail({ status: 500, body: JSON.stringify({ jsonrpc: "2.0", id: null, error }) });
  expect(stateOf(await bob.turn(), "tracker").failure?.message).toContain("Cut short");
});

it("a write whose commit fails is not acknowledged, and the store serves on", async () => {
  const { store } = gateway.runtime;

  const write = store.write({}, async ({ db }) => {
    await db.$executeRaw`CREATE TEMPORARY TABLE checked_late (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)`;
    await db.$executeRaw`INSERT INTO checked_late VALUES (1), (1)`;
  });

  await expect(write).rejects.toThrow(/unique/i);
  expect(await store.write({}, ({ db }) => db.installation.count())).toBe(1);
});

it("the reports that count in SQL return numbers and times", async () => {
  const { tracker, ada, bob } = await gateway.team();
  await Promise.all([ada.turn(), bob.mcp().call("tracker__list_issues")]);
  expect((await ada.get("usage")).total).toMatchObject({ tools: 4, usedTools: 1, calls: 1 });
  tracker.revokeKey(BOB_KEY);
  await ada.post("overlays/refresh");

  const { rejected, providers } = await ada.get("overview");

  const now = new Date(gateway.now).toISOString();
  expect(rejected.items).toMatchObject([
    { verdict: "personal", affected: 1, of: 2, members: [bob.email], since: now, answeredAt: now },
  ]);
  expect(providers).toMatchObject([{ health: "answering", rejectedMembers: 1 }]);
});

it("the trigger queues each audit record, which is then delivered once", async () => {
  const { ada, bob, tenant } = await gateway.team();
  await bob.mcp().call("tracker__list_issues");

  gateway.advance(60);
  await gateway.runtime.callLog.flush();
  await gateway.runtime.telemetry!.flush();

  const idsOf = (records: any[]) => records.map(({ id }) => id).sort();
  const delivered = receiver.records.filter((record) => record.tenant === tenant.slug);
  expect(idsOf(delivered)).toEqual(idsOf(await ada.items("audit?limit=200")));
  expect(await gateway.runtime.store.db.undeliveredRecord.count()).toBe(0);
});

it("a write that has only read keeps other writes waiting and no read, and is undone whole", async () => {
  const { store } = gateway.runtime;
  const where = { slug: gateway.tenant().slug };
  const nameIn = async (db: Db) => (await db.tenant.findUniqueOrThrow({ where })).name;
  const rename = (db: Db, name: string) => db.tenant.update({ where, data: { name } });
  const name = await nameIn(store.db);
  const [hasRead, goOn] = [new EventEmitter(), new EventEmitter()];
  const reading = once(hasRead, "done");
  const seen: string[] = [];

  const undone = store.write({}, (write) => {
    const work = async ({ db }: Write) => {
      await nameIn(db);
      hasRead.emit("done");
      await once(goOn, "done");
      seen.push(await nameIn(db));
      await rename(db, "Undone");
    };
    return tentatively(write, work, () => false);
  });
  await reading;
  const later = store.write({ tenantId: "another" }, async ({ db }) => {
    seen.push(await nameIn(db));
    await rename(db, "Later");
  });
  for (let read = 0; read < 5; read++) seen.push(await nameIn(store.db));
  goOn.emit("done");
  await Promise.all([undone, later]);

  expect(seen).toEqual(Array(7).fill(name));
  expect(await nameIn(store.db)).toBe("Later");
});

it("a read passes a write that is under way, sees none of it, and cannot spoil it", async () => {
  const { store } = gateway.runtime;
  const { slug, ada, bob } = gateway.tenant();
  await ada.put("members/leaver", { name: "Leaver" });
  const where = {
    tenant: { slug },
    createdAt: { lte: new Date(gateway.now) },
    role: { not: "auditor" },
  } as const;
  const membersIn = (db: Db) =>
    db.member.findMany({ where, include: { account: true }, orderBy: { id: "asc" } });
  const [bytes, texts] = [Uint8Array.of(0, 92, 255), ["it's \\ $1", "NULL"]];
  const echo = () => store.db.$queryRaw`
    SELECT ${bytes}::bytea AS bytes, ${texts}::text[] AS texts, ${null}::int AS "$2", '$1' AS sign`;
  const before = await membersIn(store.db);
  const steps = new EventEmitter();
  const hasWritten = once(steps, "written");

  const write = store.write({}, async ({ db }) => {
    const { tenantId } = before[0]!;
    await db.$executeRaw`SAVEPOINT own`;
    await db.member.deleteMany({ where: { tenantId, handle: "leaver" } });
    await db.member.updateMany({ where: { tenantId, handle: bob.email }, data: { name: "Renamed" } });
    await db.member.create({
      data: { id: newId(), tenantId, handle: "joiner", role: "member", createdAt: new Date(0) },
    });
    steps.emit("written");
    await once(steps, "go on");
    return membersIn(db);
  });
  await hasWritten;
  expect(await membersIn(store.db)).toEqual(before);
  expect(await echo()).toEqual([{ bytes, texts, $2: null, sign: "$1" }]);
  const faulty = expect(store.db.$queryRaw`SELECT 1 / (count(*) - count(*)) FROM "Member"`).rejects.toThrow(
    "by zero",
  );
  expect(await membersIn(store.db)).toEqual(before);
  steps.emit("go on");

  const after = await write;
  await faulty;
  expect(await membersIn(store.db)).toEqual(after);
  expect(after.map(({ handle }) => handle)).toContain("joiner");
  expect(after.map(({ name }) => name)).toContain("Renamed");
  expect(after.map(({ name }) => name)).not.toContain("Leaver");
});
