import { PrismaPg } from "@prisma/adapter-pg";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { topics } from "../../../../lib/store/changes";
import { intercept } from "../../../../lib/store/intercept";
import { listTables } from "../../../../lib/store/maintenance/tables";
import { useGateway } from "../../harness";
import { fillLists } from "./list-rows";

/** Runs before each statement, where another connection could write. */
let beforeStatement: (() => Promise<void>) | undefined;

beforeAll(() => {
  const { connect } = PrismaPg.prototype;
  vi.spyOn(PrismaPg.prototype, "connect").mockImplementation(function (this: PrismaPg) {
    const factory = { ...this, connect: connect.bind(this) };
    return intercept(factory, async (run) => {
      await beforeStatement?.();
      return run();
    }).connect() as never;
  });
});
afterAll(() => vi.restoreAllMocks());

const gateway = useGateway({ tenants: { doomed: {} } });
const { ada } = gateway.tenant("doomed");
let putBack: () => Promise<void>;

beforeAll(async () => {
  await fillLists(gateway, ada);
  const { db, changes } = gateway.runtime.store;
  const { id } = await db.tenant.findUniqueOrThrow({ where: { slug: "doomed" } });
  const inserts: string[] = [];
  for (const { name } of await listTables(db)) {
    await db.$executeRawUnsafe(`CREATE TABLE "saved ${name}" AS TABLE "${name}"`);
    inserts.push(`INSERT INTO "${name}" TABLE "saved ${name}" ON CONFLICT DO NOTHING;`);
  }
  putBack = async () => {
    await db.$executeRawUnsafe(`DO $$ BEGIN ${inserts.join(" ")} END $$`);
    changes.announce([topics.tenant(id), topics.suspension(id)]);
  };
  await putBack();
});

/** Sends a request again and again, and deletes the tenant before its first statement, then its second, and so on. */
async function statusesOf(send: () => Promise<{ status: number }>): Promise<number[]> {
  const { store } = gateway.runtime;
  const statuses: number[] = [];
  for (let position = 1; ; position += 1) {
    const due = store.queryCount + position;
    let deleting: Promise<unknown> | undefined;
    beforeStatement = async () => {
      if (store.queryCount < due) return;
      beforeStatement = undefined;
      deleting = store.db.$executeRaw`
        WITH tokens AS (DELETE FROM "Token") DELETE FROM "Tenant" WHERE slug = 'doomed'`.then();
      await deleting;
    };
    statuses.push((await send()).status);
    beforeStatement = undefined;
    await deleting;
    await putBack();
    if (!deleting) return statuses;
  }
}

const LISTS = ["invitations", "overlays", "failures", "tools", "grants", "projections"];

const REQUESTS: Record<string, () => Promise<{ status: number }>> = {
  ...Object.fromEntries(LISTS.map((path) => [`GET ${path}`, () => ada.send("GET", `${path}?limit=1`)])),
  "a POST that only reads": () => ada.send("POST", "policy/preview", { rules: [] }),
  "tools/list": () => ada.mcp().request("tools/list"),
};

it.each(Object.entries(REQUESTS))("%s can meet its tenant's deletion at any point", async (_, send) => {
  const statuses = await statusesOf(send);
  expect([statuses[0], statuses.at(-1)]).toEqual([401, 200]);
  expect(statuses.filter((status) => ![200, 401, 404].includes(status))).toEqual([]);
});
