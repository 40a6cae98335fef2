import fc from "fast-check";
import { describe, expect, expectTypeOf, it } from "vitest";
import { Cache, type CacheKey } from "../../../lib/store/cache";
import { Changes } from "../../../lib/store/changes";
import { check } from "../property";

const keyOf = (id: string, tenantId = "acme") => ({ kind: "toolset", tenantId, id }) as const;

/** A cache whose every value is the number of the load that made it. */
function counting(maxBytes = 100_000) {
  const changes = new Changes();
  const cache = new Cache(changes, maxBytes);
  let loads = 0;
  const read = (key: string, { bytes = 10_000, topics = [key] } = {}) =>
    cache.read(keyOf(key), () => Promise.resolve({ value: ++loads, bytes, topics }));
  return { changes, cache, read };
}

describe("the cache", () => {
  it("loads once for concurrent misses, and then answers without a promise", async () => {
    const { read } = counting();
    expect(await Promise.all([read("a"), read("a")])).toEqual([1, 1]);
    expect(read("a")).toBe(1);
  });

  it("shares a load that is under way, unless a change concerns it", async () => {
    const { changes, read } = counting();
    const first = [read("a"), read("b"), read("unkept", { bytes: 0, topics: [] })];
    changes.announce(["b"]);
    const later = [read("a"), read("b"), read("b"), read("unkept", { bytes: 0, topics: [] })];
    expect(await Promise.all([...first, ...later])).toEqual([1, 2, 3, 1, 4, 4, 5]);
  });

  it("lets a crowd that waits for one load go on over many turns, and in order", async () => {
    const { read } = counting();
    const resumed: number[] = [];
    const crowd = Array.from({ length: 40 }, async (_, index) => {
      expect(await read("a")).toBe(1);
      resumed.push(index);
    });
    await new Promise((resolve) => setImmediate(resolve));
    expect(resumed.length).toBeLessThan(10);
    await Promise.all(crowd);
    expect(resumed).toEqual(crowd.map((_, index) => index));
  });

  it("keeps tenants and kinds apart, and takes no key without a tenant", () => {
    const { cache } = counting();
    const keys = [keyOf("a"), keyOf("a", "other"), { ...keyOf("a"), kind: "listing" } as const, keyOf("a")];
    expect(keys.map((key, index) => cache.remember(key, 1, () => index))).toEqual([0, 1, 2, 0]);
    expectTypeOf<string>().not.toExtend<CacheKey>();
    expectTypeOf<{ kind: "toolset"; id: string }>().not.toExtend<CacheKey>();
    expectTypeOf<{ kind: "toolset"; tenantId: null; id: string }>().not.toExtend<CacheKey>();
  });

  it("loads again only what depends on a changed topic", async () => {
    const { changes, read } = counting();
    await Promise.all([read("a"), read("b")]);
    changes.announce(["a"]);
    expect([await read("a"), await read("b")]).toEqual([3, 2]);
  });

  it("keeps only values without topics when anything may have changed", async () => {
    const { changes, read } = counting();
    await Promise.all([read("a"), read("by-hash", { topics: [] })]);
    changes.announce(undefined);
    expect([await read("a"), await read("by-hash")]).toEqual([3, 2]);
  });

  it("keeps neither a failed load, nor a value of no size, nor one larger than itself", async () => {
    const { cache, read } = counting();
    await expect(cache.read(keyOf("a"), () => Promise.reject(new Error("down")))).rejects.toThrow("down");
    const values = [await read("a", { bytes: 0 }), await read("a", { bytes: 1e6 }), await read("a")];
    expect(values).toEqual([1, 2, 3]);
  });

  it("stays within its bound by dropping the least recently used", async () => {
    const { cache, read } = counting(25_000);
    for (const key of ["a", "b", "a", "c"]) await read(key);
    expect(cache.size).toBeLessThanOrEqual(25_000);
    expect([await read("a"), await read("b")]).toEqual([1, 4]);
  });

  it("never answers with a value from before a change, in whatever order loads end", async () => {
    const steps = fc.array(fc.tuple(fc.constantFrom("read", "write", "end a load"), fc.nat(5)), {
      maxLength: 40,
      size: "max",
    });
    await check(
      fc.asyncProperty(steps, async (script) => {
        const changes = new Changes();
        const cache = new Cache(changes, 100_000);
        const versions = [0, 0];
        const underWay: (() => void)[] = [];
        const reads: Promise<[number, number]>[] = [];
        const load = (row: number) => {
          const loaded = { value: versions[row]!, bytes: 1, topics: [`row ${row}`] };
          return new Promise<typeof loaded>((resolve) => underWay.push(() => resolve(loaded)));
        };

        for (const [step, choice] of script) {
          const row = choice % 2;
          if (step === "read") {
            reads.push(Promise.all([cache.read(keyOf(`row ${row}`), () => load(row)), versions[row]!]));
          } else if (step === "write") {
            versions[row]! += 1;
            changes.announce([`row ${row}`]);
          } else {
            underWay.splice(choice % (underWay.length || 1), 1)[0]?.();
            await new Promise(setImmediate);
          }
        }
        // A reader who waited for an outdated load begins another.
        let isAnswered = false;
        const answers = Promise.all(reads).finally(() => (isAnswered = true));
        while (!isAnswered) {
          for (const end of underWay.splice(0)) end();
          await new Promise(setImmediate);
        }
        expect((await answers).filter(([got, current]) => got < current)).toEqual([]);
      }),
    );
  });
});

describe("changes", () => {
  it("are seen from an earlier tick only, and by every listener", () => {
    const changes = new Changes();
    const heard: unknown[] = [];
    changes.subscribe((changed) => heard.push(changed));
    const before = changes.tick;
    changes.announce(["a"]);

    expect(changes.changedSince(before, ["b", "a"])).toBe(true);
    expect(changes.changedSince(before, ["b"])).toBe(false);
    expect(changes.changedSince(changes.tick, ["a"])).toBe(false);
    expect(heard).toEqual([["a"]]);
  });

  it("are still seen after so many others that their topic was forgotten", () => {
    const changes = new Changes();
    const before = changes.tick;
    changes.announce(["a"]);
    for (let index = 0; index < 110_000; index += 1) changes.announce([`other ${index}`]);
    expect(changes.changedSince(before, ["a"])).toBe(true);
  });
});
