import { expect, it, onTestFinished, vi } from "vitest";
import { CHUNK_LENGTH } from "../../../../lib/tools/approvals/arguments";
import { rawJson } from "../../../fixtures/provider";
import { useGateway, type Person } from "../../harness";
import { decide, heldId, teamWith, UNMANAGED } from "./support";

const gateway = useGateway(UNMANAGED);
const chunks = () => gateway.runtime.store.db.approvalArguments;

/** Four chunks, with a surrogate pair across the first one's end. */
const TEXT = "😀".repeat(1.75 * CHUNK_LENGTH);
const write = (person: Person, text = TEXT) => person.mcp().call("tracker__write", { text });

it("large arguments are stored in chunks, once for racing calls, and are read, resumed and repeated whole", async () => {
  const { bob, tracker } = await teamWith(gateway);
  const [id = "", twin] = await Promise.all([heldId(write(bob)), heldId(write(bob))]);
  expect(twin).toBe(id);
  expect(await chunks().count({ where: { OR: [{ approvalId: id }, { approvalId: null }] } })).toBe(4);

  const detail = await decide(bob, id, "once");
  await bob.mcp().call("toolscope__resume", { id });
  await decide(bob, await heldId(write(bob)), "once");
  await bob.mcp().call("tracker__write", rawJson(`{ "text": "\\ud83d\\ude00${TEXT.slice(2)}" }`));

  const sent = tracker.calls().map(({ params }) => params!.arguments);
  const copies = [detail.arguments, JSON.parse(detail.argumentsJson), ...sent];
  expect(copies.map(({ text }) => text === TEXT)).toEqual([true, true, true, true]);
});

it("large arguments are checked as strictly as small ones, and sent with their length", async () => {
  const { bob, tracker } = await teamWith(gateway, [{ match: {}, permission: "allow" }]);
  const withRest = (rest: string) => bob.mcp().call("tracker__write", rawJson(`{"text":"${TEXT}",${rest}}`));

  expect((await withRest('"a":[{"b":1,"\\u0062":2}]')).error.message).toContain("duplicate JSON key");
  expect((await withRest('"a":01')).error.message).toContain("not valid JSON");
  expect((await withRest(`"a":${"[".repeat(200)}${"]".repeat(200)}`)).error.message).toContain(
    "nested deeper",
  );
  await withRest('"a":[{"b":1},{"b":2}]');
  expect(tracker.calls().map(({ headers }) => Number(headers["content-length"]) > 2 * TEXT.length)).toEqual([
    true,
  ]);
});

it("an approval's arguments keep their large integers in both fields", async () => {
  const { bob } = await teamWith(gateway);
  const id = await heldId(bob.mcp().call("tracker__write", rawJson('{"id":9007199254740993}')));
  expect((await bob.send("GET", `approvals/${id}`)).text.match(/9007199254740993/g)).toHaveLength(3);
});

const keyOf = (sealedFor: string, position: number) => ({ sealedFor_position: { sealedFor, position } });
async function copy(from: ReturnType<typeof keyOf>, to: ReturnType<typeof keyOf>) {
  const { sealed } = await chunks().findUniqueOrThrow({ where: from });
  await chunks().update({ where: to, data: { sealed } });
}
const keepOnly = (sealedFor: string, count: number) =>
  chunks().deleteMany({ where: { sealedFor, position: { gte: count } } });

it("chunks that were moved, taken from another approval or cut short do not open", async () => {
  const { bob, tracker } = await teamWith(gateway);
  const hold = (letter: string) => heldId(write(bob, letter + TEXT));
  const [whole, moved, mixed, short, single] = await Promise.all([
    hold("a"),
    hold("b"),
    hold("c"),
    hold("d"),
    hold("e"),
  ]);
  for (const id of [moved, mixed, short, single]) await decide(bob, id, "once");
  await copy(keyOf(moved, 1), keyOf(moved, 2));
  await copy(keyOf(whole, 1), keyOf(mixed, 1));
  await keepOnly(short, 3);
  await keepOnly(single, 1);

  for (const id of [moved, mixed, short, single]) {
    expect(await bob.status("GET", `approvals/${id}`)).toBe(500);
    await bob.mcp().call("toolscope__resume", { id });
  }
  expect(tracker.calls()).toEqual([]);
  expect(gateway.logs.splice(0).join()).toContain("could not be decrypted");
});

it("the store serves others between two chunks, and a call that is not held after all leaves none", async () => {
  const { ada, bob } = await teamWith(gateway);
  const { store } = gateway.runtime;
  const seal = store.keys.seal.bind(store.keys);
  let stagedSeen: Promise<number> | undefined;
  const sealing = vi.spyOn(store.keys, "seal").mockImplementation((plain, row) => {
    if (row.endsWith("2 of 4"))
      stagedSeen = chunks()
        .count({ where: { approvalId: null } })
        .then(Number);
    if (row.startsWith("approval preview")) throw new Error("The hold fails.");
    return seal(plain, row);
  });
  onTestFinished(() => sealing.mockRestore());

  await write(bob);

  expect(await stagedSeen).toBeGreaterThanOrEqual(2);
  expect(await chunks().count({ where: { approvalId: null } })).toBe(0);
  expect(await ada.items("approvals")).toEqual([]);
  gateway.logs.splice(0);
});

it("what a killed process had staged is swept, and attached chunks are not", async () => {
  const { bob } = await teamWith(gateway);
  const id = await heldId(write(bob));
  const stagedAt = new Date(gateway.runtime.services.clock.now());
  await chunks().create({
    data: { sealedFor: crypto.randomUUID(), position: 0, sealed: Buffer.of(1), stagedAt },
  });
  const counts = async () => {
    await gateway.runtime.upkeep.run();
    return Promise.all([null, id].map((approvalId) => chunks().count({ where: { approvalId } })));
  };

  expect(await counts()).toEqual([1, 4]);
  gateway.advance(3601);
  expect(await counts()).toEqual([0, 4]);
});
