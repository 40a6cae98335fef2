import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { catalogIn, readCatalog, writeCatalog, type Catalog } from "../../../lib/core/catalog/catalog";
import { mergeForPublishing } from "../../../lib/core/catalog/merge";
import type { DeclaredTool } from "../../../lib/core/schemas/provider";
import { DEFAULT_SETTINGS } from "../../../lib/core/schemas/settings";
import { check } from "../property";

const DECLARED = [{ name: "reviewed" }];

const tool = (name: string, description: string) =>
  JSON.stringify({ name, description, inputSchema: { type: "object" } });

function catalogOf(descriptions: Record<string, string>): Catalog {
  return { tools: Object.entries(descriptions).map((entry) => tool(...entry)), instructions: null };
}

function descriptionsIn({ tools }: Catalog): Record<string, string> {
  return Object.fromEntries(tools.map((json) => JSON.parse(json)).map((it) => [it.name, it.description]));
}

function merge(overlay: Catalog, published: Catalog, declared: DeclaredTool[]) {
  return mergeForPublishing(overlay, published, declared, DEFAULT_SETTINGS.discovery);
}

const descriptions = fc.dictionary(fc.constantFrom(..."abcde"), fc.constantFrom("old", "new"));

describe("publishing", () => {
  it("beside declared tools lets the overlay win by name, and loses nothing", () => {
    check(
      fc.property(descriptions, descriptions, (live, before) => {
        const { catalog } = merge(catalogOf(live), catalogOf(before), DECLARED);
        expect(descriptionsIn(catalog)).toEqual({ ...before, ...live });
      }),
    );
  });

  it("with no declared tools replaces the catalog", () => {
    check(
      fc.property(descriptions, descriptions, (live, before) => {
        expect(merge(catalogOf(live), catalogOf(before), []).catalog).toEqual(catalogOf(live));
      }),
    );
  });

  it("changes nothing the second time, after the first was stored and read", () => {
    check(
      fc.property(descriptions, descriptions, fc.constantFrom(DECLARED, []), (live, before, declared) => {
        const first = writeCatalog(merge(catalogOf(live), catalogOf(before), declared).catalog);
        const second = merge(catalogOf(live), readCatalog(first.body), declared);
        expect(writeCatalog(second.catalog).hash).toBe(first.hash);
        expect(second.tools.filter(({ change }) => change !== "kept")).toEqual([]);
      }),
    );
  });

  it.each([
    ["merge", DECLARED, "kept"],
    ["replace", [], "removed"],
  ])("previews each change of a %s", (mode, declared, ofAbsent) => {
    const live = catalogOf({ same: "old", edited: "new", fresh: "new" });
    const merged = merge(live, catalogOf({ same: "old", edited: "old", absent: "old" }), declared);

    expect(merged.mode).toBe(mode);
    expect(Object.fromEntries(merged.tools.map(({ name, change }) => [name, change]))).toEqual({
      same: "kept",
      edited: "changed",
      fresh: "added",
      absent: ofAbsent,
    });
  });

  it("passes on neither instructions, nor an invalid tool, nor a repeated one", () => {
    const tools = [tool("a", "first"), '{"name":"b"}', tool("a", "second")];
    const { catalog } = merge({ tools, instructions: "For Ada only." }, catalogOf({ b: "old" }), DECLARED);
    expect(catalog).toEqual(catalogOf({ a: "first", b: "old" }));
  });

  it("keeps unknown fields and large integers as written", () => {
    const json = '{"name":"a","inputSchema":{"type":"object","maximum":9007199254740993},"x-more":1.0}';
    expect(merge({ tools: [json], instructions: null }, catalogOf({}), []).catalog.tools).toEqual([json]);
  });
});

it("finds the tools of a catalog that has just been written where reading it does", () => {
  const instructions = fc.option(fc.constantFrom("", ',"tools":[', '","tools":[1,', "😀\\"));
  check(
    fc.property(fc.array(fc.json()), instructions, (tools, instructions) => {
      const stored = writeCatalog({ tools, instructions });
      expect(catalogIn(stored)).toEqual({ tools, instructions });
      expect(readCatalog(stored.body)).toEqual({ tools, instructions });
    }),
  );
});
