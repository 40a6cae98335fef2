// tests/package/tarball.test.ts has the start that succeeds.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startServer } from "../../../../lib/entry/server/start";
import { expectBadInput, refusal, run } from "../../harness/command";
import { createStorage, type Storage } from "../../harness/storage";

let storage: Storage;
beforeAll(async () => {
  storage = await createStorage("");
});
afterAll(() => storage.remove());

const serve = (...more: string[]) => ["serve", "--port", "0", "--data-dir", storage.dataDir, ...more];

describe("serve", () => {
  it("exits 2 on a bad config file, naming it", async () => {
    const file = join(storage.folder, "bad.yaml");
    await writeFile(file, "tenants:\n  - slug: Not A Slug\n");

    expectBadInput(await run(serve("--config", file)), /bad\.yaml.*slug/s);
  });

  it.each([
    [["--port", "seventy"], /port/],
    [["--colour"], /--colour/],
  ])("exits 2 on %j", async (args, cause) => {
    expectBadInput(await run(serve(...args)), cause);
  });

  it.each([
    [{ configFile: "missing.yaml" }, /missing\.yaml/],
    [{ env: { TOOLSCOPE_SECRET: "short" } }, /TOOLSCOPE_SECRET.*32/],
    [{ env: { DATABASE_URL: "postgresql://127.0.0.1:1/none" } }, /TOOLSCOPE_SECRET/],
    [{ env: { TOOLSCOPE_URL: "not an address" } }, /TOOLSCOPE_URL/],
    [{ env: { TOOLSCOPE_EGRESS_ALLOW: "127.0.0.0/99" } }, /TOOLSCOPE_EGRESS_ALLOW/],
  ])("refuses %j as bad input too", async (given, cause) => {
    const usual = { port: 0, host: "127.0.0.1", dataDir: storage.dataDir, env: {}, dashboard: false };

    await expect(startServer({ ...usual, ...given })).rejects.toMatchObject(refusal(cause));
  });
});
