// What keeps full garbage collections rare while many large results pass.
import { cachedDataVersionTag } from "node:v8";
import { expect, it, onTestFinished, vi } from "vitest";
import { HeapRoom } from "../../../lib/upstream/mcp/heap-room";
import { paceInOrder } from "../../../lib/upstream/mcp/read-order";

it("reads a tenant's answers one after another, 8 MiB at a turn, beside another tenant's", async () => {
  let now = performance.now();
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 10));
  onTestFinished(() => clock.mockRestore());
  let order = "";
  const read = async (tenant: string, name: string, chunks: number) => {
    const paceReading = paceInOrder(tenant);
    for (let count = 0; count < chunks; count += 1) {
      await paceReading(2 ** 22);
      order += name;
    }
  };

  await Promise.all([read("one", "a", 5), read("one", "b", 2), read("one", "c", 2), read("two", "X", 1)]);

  expect(order.replace("X", "")).toBe("aaabbccaa");
  expect(order.indexOf("X")).toBeLessThan(2);
});

it("changes V8's flags until 10 s after the last large result", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const room = new HeapRoom();
  // An earlier test may have left the flag set.
  room.keep();
  vi.runAllTimers();
  // It is a hash of the flags.
  const usual = cachedDataVersionTag();

  for (const pause of [9000, 9000]) {
    room.keep();
    vi.advanceTimersByTime(pause);
    expect(cachedDataVersionTag()).not.toBe(usual);
  }
  vi.advanceTimersByTime(1000);

  expect(cachedDataVersionTag()).toBe(usual);
});
