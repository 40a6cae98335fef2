// Each test sets all its providers off at once, so their time limits are waited for only once.
import { expect, it } from "vitest";
import type { Habit } from "../../../fixtures/unruly-provider";
import { BOB_TOOLS, seen, stateOf, useGateway } from "../../harness";
import { operated, withProgram } from "../../upstream/stdio-team";
import { addUnruly } from "./support";

const SMALL = 131_072;
const TOO_LARGE = `larger than the limit of ${SMALL} bytes`;
const QUICK = { timeout: 0.5 };

const gateway = useGateway({
  everyTenant: operated,
  discovery: { maxListingBytes: SMALL, timeout: 30, turnBudget: 30 },
  limits: { resultBytes: SMALL, callTimeout: 2, maxCallTime: 4 },
});

const SLOW: Habit[] = ["silent", "trickles-json", "trickles-comments"];
const FLOODING: Habit[] = ["floods-json", "floods-one-line", "floods-one-event"];

function writing(piece: string, pauseMs: number) {
  const script = `process.stdin.resume().on("end", process.exit); setInterval(() => process.stdout.write(${piece}), ${pauseMs})`;
  return { command: process.execPath, args: ["-e", script] };
}

it("a list that trickles, floods or never comes fails alone, and its connection is ended", async () => {
  const { ada, bob } = await gateway.team();
  const counts = await Promise.all([
    ...SLOW.map((habit) => addUnruly(ada, [habit, "tools/list"], QUICK)),
    ...[...FLOODING, "floods-progress" as const].map((habit) => addUnruly(ada, [habit, "tools/list"])),
  ]);

  const view = await bob.turn();

  expect(seen(view)).toEqual({ status: "fresh", tools: BOB_TOOLS });
  for (const habit of SLOW) expect(stateOf(view, habit).failure?.message, habit).toMatch(/Timed out/);
  for (const habit of [...FLOODING, "floods-progress"])
    expect(stateOf(view, habit).failure?.message, habit).toContain(TOO_LARGE);
  await expect.poll(() => counts.map(({ open }) => open)).toEqual(counts.map(() => 0));
});

it("so does an HTTP+SSE stream, and a process that does the same with its output", async () => {
  const { ada, bob } = gateway.tenant();
  const counts = await Promise.all([
    addUnruly(ada, ["silent", "GET"], QUICK),
    addUnruly(ada, ["trickles-comments", "GET"], QUICK),
    addUnruly(ada, ["floods-one-event", "GET"]),
    ada.post("providers", { slug: "trickling", ...writing('" "', 20), ...QUICK }).then(() => ({ open: 0 })),
    ada.post("providers", { slug: "flooding", ...writing('"x".repeat(16384)', 1) }).then(() => ({ open: 0 })),
  ]);

  const view = await bob.turn();

  for (const slug of ["silent", "trickles-comments", "trickling"])
    expect(seen(view, slug), `${slug}: ${stateOf(view, slug).failure?.message}`).toMatchObject({
      status: "unreachable",
      failure: "transient",
    });
  for (const slug of ["floods-one-event", "flooding"])
    expect(stateOf(view, slug).failure?.message, slug).toContain(TOO_LARGE);
  await expect.poll(() => counts.map(({ open }) => open)).toEqual(counts.map(() => 0));
  await ada.delete("providers/trickling");
});

it("a call's answer that trickles, floods or never comes is an error that names the limit, and is recorded", async () => {
  const { ada, bob } = await withProgram(gateway.tenant());
  const causes = new Map<Habit, string>([
    ...SLOW.map((habit): [Habit, string] => [habit, "Timed out after 2 s"]),
    ...FLOODING.map((habit): [Habit, string] => [habit, TOO_LARGE]),
    ["trickles-progress", "Timed out after 4 s"],
  ]);
  const counts = await Promise.all([...causes.keys()].map((habit) => addUnruly(ada, [habit, "tools/call"])));
  await bob.turn();
  const expectFailure = async (name: string, cause: string) => {
    const { result } = await bob
      .mcp()
      .request("tools/call", { name, arguments: {}, _meta: { progressToken: 1 } });
    expect(result, name).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining(cause) }],
    });
  };

  await Promise.all([
    ...[...causes].map(([habit, cause]) => expectFailure(`${habit}__run`, cause)),
    expectFailure("local__hold", "Timed out after 2 s"),
  ]);

  await expect.poll(() => counts).toMatchObject(counts.map(() => ({ begun: 1, open: 0 })));
  const outcomes = async () => (await ada.items("audit?action=tool.call")).map(({ outcome }) => outcome);
  await expect.poll(outcomes).toEqual(Array(causes.size + 1).fill("failed"));
});
