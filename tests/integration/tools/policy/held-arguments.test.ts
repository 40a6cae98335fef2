import { expect, it, onTestFinished, vi } from "vitest";
import { rawJson } from "../../../fixtures/provider";
import { useGateway, type Person } from "../../harness";
import { APPROVAL_LIFETIME, approvalIn, decide, heldId, teamWith, textIn, UNMANAGED } from "./support";

const LIMIT = 400_000;
const gateway = useGateway({ ...UNMANAGED, limits: { heldBytes: LIMIT } });

/** Each letter takes two bytes. */
const write = (person: Person, bytes: number) =>
  person.mcp().call("tracker__write", { text: "é".repeat(bytes / 2) });

it("a member's held bytes have a quota, which racing calls cannot pass and a decision frees", async () => {
  const { ada, bob, tracker } = await teamWith(gateway);
  const sizes = [150_000, 150_002, 150_004, 150_006];
  const answers = await Promise.all(sizes.map((bytes) => write(bob, bytes)));

  const held = answers.flatMap((answer) => approvalIn(answer)?.id ?? []);
  expect(held).toHaveLength(2);
  expect(textIn(answers.find((answer) => !approvalIn(answer))!)).toMatch(
    /limit of 400000 bytes. Ask the user to decide/,
  );
  expect(await heldId(write(bob, sizes[answers.findIndex(approvalIn)]!))).toBe(held[0]);
  expect(textIn(await write(ada, LIMIT))).toContain("Send smaller arguments");
  await heldId(write(ada, 300_000));

  await decide(bob, held[0]!, "reject");
  await heldId(write(bob, 200_000));
  gateway.advance(APPROVAL_LIFETIME);
  await heldId(write(bob, 390_000));
  expect(tracker.calls()).toEqual([]);
});

it("ended approvals keep no more than that, and give up large arguments that nobody approved first", async () => {
  const { bob } = await teamWith(gateway);
  const approved = await heldId(write(bob, 300_000));
  await decide(bob, approved, "once");
  await write(bob, 300_000);
  const [small, rejected] = [await heldId(write(bob, 100)), await heldId(write(bob, 200_000))];
  for (const id of [small, rejected]) await decide(bob, id, "reject");

  const pending = await heldId(write(bob, 390_000));

  const read = await Promise.all(
    [approved, small, rejected, pending].map((id) => bob.get(`approvals/${id}`)),
  );
  expect(read.map(({ argumentsDeleted }) => argumentsDeleted)).toEqual([false, false, true, false]);
  expect(read[2]).toMatchObject({ status: "rejected", argumentsPreview: expect.stringContaining("ééé") });
  expect(textIn(await write(bob, 200_000))).toContain("was rejected");
  expect(textIn(await bob.mcp().call("toolscope__resume", { id: rejected }))).toContain("used or rejected");
});

it("what pages poll, and repeating a held call, leave its arguments in the store", async () => {
  const { ada, bob } = await teamWith(gateway);
  const id = await heldId(write(bob, 100_000));
  const opened = vi.spyOn(gateway.runtime.store.keys, "openBytes");
  onTestFinished(() => opened.mockRestore());
  const reads = () => opened.mock.calls.filter(([sealed]) => sealed.length > 100_000).length;

  await Promise.all([bob.get("approvals"), ada.get("overview"), write(bob, 100_000)]);
  expect(await bob.get(`approvals/${id}/summary`)).toMatchObject({ status: "pending", canDecide: true });
  expect(reads()).toBe(0);
  await bob.get(`approvals/${id}`);
  expect(reads()).toBe(1);
});

it("large nested arguments are shown at their own size, and still hide nothing", async () => {
  const { bob } = await teamWith(gateway);
  const nested = `${"[".repeat(100)}${"0,".repeat(150_000)}9007199254740993${"]".repeat(100)}`;
  const id = await heldId(bob.mcp().call("tracker__write", rawJson(`{"a":"\\u0072m\u202e","b":${nested}}`)));

  const { argumentsJson } = await bob.get(`approvals/${id}`);
  expect(argumentsJson === `{"a":"rm\\u202e","b":${nested}}`).toBe(true);
});
