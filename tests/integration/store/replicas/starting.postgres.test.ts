import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { Gateway, Tenant, tenantConfig } from "../../harness";
import { createStorage } from "../../harness/storage";

const SWEEP_EVERY = 1;
const [first, second] = [new Gateway(), new Gateway()];

beforeAll(async () => {
  const storage = (first.storage = await createStorage());
  // A folder of its own, so that neither reads a config file that the other is writing.
  const folder = await mkdtemp(join(storage.folder, "second-"));
  second.storage = { ...storage, folder, dataDir: join(folder, "data") };
  second.now = first.now;
  const config = { store: { sweepEvery: SWEEP_EVERY }, tenants: [tenantConfig("acme")] };
  await Promise.all([first.start({ config }), second.start({ config })]);
});
afterAll(async () => {
  await second.stop();
  await first.dispose();
});

it("replicas that start at once on an empty database apply the config file once", async () => {
  const { ada } = new Tenant(second, "acme");

  expect(await ada.items("audit?action=tenant.create")).toHaveLength(1);
  expect(await ada.items("members")).toHaveLength(4);
  expect(await ada.items("policy/versions")).toHaveLength(1);
});

it("the periodic jobs run by themselves once in each interval, on either replica", async () => {
  const turns = () => [...first.logs, ...second.logs].filter((line) => line.includes('"msg":"upkeep"'));

  for (const interval of [1, 2, 3]) {
    await expect.poll(() => turns().length).toBeGreaterThanOrEqual(interval);
    await Promise.all([first, second].map(({ runtime }) => runtime.upkeep.runIfDue()));

    expect(turns()).toHaveLength(interval);
    for (const replica of [first, second]) replica.advance(SWEEP_EVERY);
  }
});
