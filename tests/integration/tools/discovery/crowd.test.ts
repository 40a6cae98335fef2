import { expect, it, onTestFinished, vi } from "vitest";
import { ADA_KEY, BOB_KEY, BOB_TOOLS, prefixed, seen, useGateway } from "../../harness";

const MEMBERS = 24;

const gateway = useGateway();

async function counted<Result>(work: () => Promise<Result>): Promise<[Result, number]> {
  const before = gateway.runtime.store.queryCount;
  const result = await work();
  return [result, gateway.runtime.store.queryCount - before];
}

/** Keeps the tenant's writes waiting, until the function that it returns is called. */
function holdWrites(): () => void {
  const { store } = gateway.runtime;
  const write = store.write.bind(store);
  let release = (): void => undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  const spy = vi.spyOn(store, "write").mockImplementation((...args) => released.then(() => write(...args)));
  onTestFinished(() => spy.mockRestore());
  return release;
}

it("members who list at once share statements, and each gets only what their own key obtained", async () => {
  const { tenant, tracker, ada } = await gateway.team();
  const host = await ada.mint({ access: "host" });
  const members = await Promise.all(
    Array.from({ length: MEMBERS }, async (_, index) => {
      const [name, key] = [`user-${index}`, `the-upstream-key-of-${index}`];
      const tools = [`tool_${index % 3}`];
      if (index !== 1) tracker.setKey(key, tools);
      if (index % 6 === 2) tracker.fail({ status: 503 }, { key });
      await host.put(`members/${name}`);
      await host.put(`members/${name}/connections/tracker`, { secret: key });
      const agent = await host.mint({ thread: index % 2 === 0 ? undefined : `thread-${index % 4}` }, name);
      return { agent, names: index === 1 || index % 6 === 2 ? [] : [`tracker__${tools[0]}`] };
    }),
  );
  await tenant.addProvider({ tools: [] }, { slug: "wiki", forwardScope: true });
  const listAll = () => Promise.all(members.map(({ agent }) => agent.mcp({ era: "modern" }).names()));
  const expected = members.map(({ names }) => names);

  const [lists, statements] = await counted(listAll);
  expect(lists).toEqual(expected);
  // One at a time, each of the two discoveries takes about twenty.
  expect(statements).toBeLessThan(2 * MEMBERS * 8);
  const kinds = (await ada.items("failures")).map(({ kind }) => kind as string);
  expect(kinds.sort()).toEqual(["rejected", "transient", "transient", "transient", "transient"]);

  gateway.runtime.store.changes.announce(undefined);
  const [again, reads] = await counted(listAll);
  expect(again).toEqual(expected);
  // One at a time, each member takes three.
  expect(reads).toBeLessThan(MEMBERS * 2);
});

it("a stored list decrypts no key, and one that turns out damaged is not sent and counts as absent", async () => {
  const { tracker, ada, bob } = await gateway.team();
  await Promise.all([ada.turn(), bob.turn()]);
  const { db, keys, changes } = gateway.runtime.store;
  const { secrets } = await db.connection.findFirstOrThrow({ where: { member: { handle: ada.email } } });
  await db.connection.updateMany({ where: { member: { handle: bob.email } }, data: { secrets } });
  changes.announce(undefined);
  const opened = vi.spyOn(keys, "open");
  onTestFinished(() => opened.mockRestore());
  const sent = tracker.received({ key: ADA_KEY }).length;

  const client = bob.mcp({ era: "modern" });
  expect(await client.names()).toEqual(prefixed(BOB_TOOLS));
  expect(opened).not.toHaveBeenCalled();

  expect((await client.call("tracker__list_issues")).result.content[0].text).toContain("is not connected");
  expect(tracker.received({ key: ADA_KEY })).toHaveLength(sent);
  expect(seen(await bob.turn())).toEqual({ status: "not_connected", tools: [] });
});

it("an admin's write goes before members' writes that were waiting", async () => {
  const { store } = gateway.runtime;
  const tenantId = "a busy tenant";
  const order: string[] = [];
  const note = (name: string) => () => Promise.resolve(order.push(name));
  const crowd = Array.from({ length: 30 }, (_, index) =>
    store.write({ tenantId, ownerId: `member ${index}` }, note("member")),
  );
  await Promise.all([...crowd, store.write({ tenantId }, note("admin"))]);
  expect(order.indexOf("admin")).toBeLessThan(15);
});

it("a turn answers when its budget ends, even if the store keeps its discovery waiting", async () => {
  const { tracker, bob } = await gateway.team();
  const { discovery } = gateway.runtime.services.settings;
  const budget = vi.spyOn(discovery, "turnBudget", "get").mockReturnValue(2);
  onTestFinished(() => budget.mockRestore());
  const release = holdWrites();

  expect(seen(await bob.turn())).toEqual({ status: "undiscovered", tools: [] });

  // The wait was not the provider's doing, so it still has all of its time.
  release();
  await gateway.settled();
  expect(seen(await bob.view())).toEqual({ status: "fresh", tools: BOB_TOOLS });
  expect(tracker.listings(BOB_KEY)).toBe(1);
});
