import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import {
  ADA_KEY,
  BOB_KEY,
  BOB_TOOLS,
  Gateway,
  Person,
  provider,
  seen,
  tenantConfig,
  type Caller,
} from "../../harness";
import { Command, refusal } from "../../harness/command";
import { createStorage, type Storage } from "../../harness/storage";
import { decide, heldId } from "../../tools/policy/support";
import { holdLocks, lockWaiters } from "./sql";

const STARTING = { timeout: 50_000, interval: 5 };
const POLICY = [
  { match: {}, permission: "allow" },
  { match: { name: "watch_issue" }, permission: "ask" },
];

async function killWhileMakingTheStore(args: string[], { dataDir, env }: Storage): Promise<void> {
  const url = env.DATABASE_URL;
  if (url) {
    // The migration gets as far as this table, and waits.
    const release = await holdLocks(url, 'CREATE TABLE "Token" ()');
    const server = new Command(args, env);
    await expect.poll(() => lockWaiters(url), { ...STARTING, interval: 100 }).toBe(1);
    await server.stop("SIGKILL");
    await release();
    return;
  }
  // While its files are being written, and then while it is first opened.
  for (const folders of [["store.new", "store"], ["store"]]) {
    const server = new Command(args, env);
    await expect.poll(() => folders.some((name) => existsSync(join(dataDir, name))), STARTING).toBe(true);
    await server.stop("SIGKILL");
  }
}

/** Adds hosted members until the server is gone, and notes each one that it acknowledges. */
async function keepWriting(host: Caller, prefix: string, acknowledged: string[]): Promise<void> {
  for (let index = 0; index < 40; index += 1) {
    const status = await host.status("PUT", `members/${prefix}${index}`, {}).catch(() => undefined);
    if (status === undefined) return;
    expect(status).toBeLessThan(300);
    acknowledged.push(`${prefix}${index}`);
  }
}

it("serve loses nothing to kill -9 at its first start or among writes and calls, refuses another root key, and finishes its calls on SIGTERM", async () => {
  const storage = await createStorage();
  onTestFinished(() => storage.remove());
  const tracker = await provider();
  const config = join(storage.folder, "config.json");
  const providers = [{ slug: "tracker", url: tracker.url, auth: { type: "per-user" } }];
  await writeFile(config, JSON.stringify({ tenants: [tenantConfig("acme", { providers, policy: POLICY })] }));
  const args = ["serve", "--port", "0", "--data-dir", storage.dataDir, "--config", config];
  await killWhileMakingTheStore(args, storage);

  const first = new Command(args, storage.env);
  const server = await first.ready();
  const [ada, bob] = [new Person(server, "acme", "ada"), new Person(server, "acme", "bob")];
  await bob.connect(BOB_KEY);
  await ada.connect(ADA_KEY);
  await ada.turn();
  const approval = await heldId(bob.mcp().call("tracker__watch_issue"));
  await decide(bob, approval, "once");
  await expect.poll(() => ada.items("audit?action=tool.call")).toHaveLength(1);
  const host = await ada.mint({ access: "host" });
  const spending = tracker.hold({ key: BOB_KEY, method: "tools/call" });
  const spent = bob
    .mcp()
    .call("tracker__watch_issue")
    .catch(() => "lost");
  await spending.arrived;
  const acknowledged: string[] = [];
  const writers = ["a", "b", "c", "d"].map((prefix) => keepWriting(host, prefix, acknowledged));
  await expect.poll(() => acknowledged.length, STARTING).toBeGreaterThan(10);
  await ada.mcp().call("tracker__list_issues");
  const closing = tracker.hold({ method: "tools/call" });
  const closed = ada
    .mcp()
    .call("tracker__close_issue")
    .catch(() => "lost");
  await closing.arrived;

  await first.stop("SIGKILL");
  await Promise.all([spent, closed, ...writers]);
  spending.release();
  closing.release();

  const withAnotherKey = Object.assign(new Gateway(), { storage });
  const refused = withAnotherKey.start({ env: { TOOLSCOPE_SECRET: "another".repeat(6) } });
  await expect(refused).rejects.toMatchObject(refusal(/TOOLSCOPE_SECRET/));
  const second = new Command(args, storage.env);
  server.url = (await second.ready()).url;

  const isHosted = (handle: string) => /^[a-d]\d+$/.test(handle);
  const stored = (await ada.items("members?limit=200")).map(({ member }) => member).filter(isHosted);
  const audited = (await ada.items("audit?limit=200")).map(({ target }) => target).filter(isHosted);
  expect(stored).toEqual(expect.arrayContaining(acknowledged));
  expect(audited.sort()).toEqual(stored.sort());
  expect(await ada.items("audit?action=tool.call")).toMatchObject([
    { target: "tracker__close_issue", outcome: "interrupted" },
    { target: "tracker__list_issues", outcome: "ok" },
    { target: "tracker__watch_issue", outcome: "interrupted", detail: { approval } },
    { target: "tracker__watch_issue", outcome: "held" },
  ]);
  expect((await ada.get("activity")).total.calls).toMatchObject({
    interrupted: 2,
    ok: 1,
    held: 1,
    refused: 0,
  });
  expect(seen(await bob.view())).toEqual({ status: "fresh", tools: BOB_TOOLS });
  expect(await heldId(bob.mcp().call("tracker__watch_issue"))).not.toBe(approval);
  expect(tracker.calls()).toHaveLength(3);

  const unused = connect(Number(new URL(server.url).port), "127.0.0.1").resume();
  const stream = await bob.mcp().listen();
  const hold = tracker.hold({ method: "tools/call" });
  const call = bob.mcp().call("tracker__list_issues");
  await hold.arrived;

  const exit = second.stop("SIGTERM");
  await expect.poll(() => [stream.ended, unused.closed]).toEqual([true, true]);
  hold.release();

  expect((await call).result.content[0].text).toBe("list_issues ran");
  expect((await exit).code).toBe(0);
}, 180_000);
