import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { joinedName } from "../../../../lib/core/catalog/names";
import { DEFAULT_SETTINGS } from "../../../../lib/core/schemas/settings";
import { parseDocument } from "../../../../lib/formats/input/document";
import {
  inventoryFromDocument,
  inventoryFromView,
  type Inventory,
} from "../../../../lib/formats/projection/inventory";
import { mergeRules, unionOf } from "../../../../lib/formats/projection/local-settings";
import { project } from "../../../../lib/formats/projection/project";
import { listsOf, type RuleLists } from "../../../../lib/formats/projection/rules";
import { verdictOn } from "../../../../lib/formats/projection/verdict";

const RUNS = { seed: 6, numRuns: 1000 };
const MAX_TOOL_NAME = 32;
const LABELS = ["Linear", "linear", "github", "wiki"];
const TOOLS = [
  "get_issue",
  "get_page",
  "list_issues",
  "create_issue",
  "delete_issue",
  "repo.delete",
  "admin__delete_page",
  "delete_every_issue_in_the_whole_repo",
];
const PATTERNS = [...TOOLS, "get_*", "*_issue", "delete_*", "*repo", "*e*", "*", "gone", undefined];
const GLOB_LABELS = ["*", "L*", "*inear", "*i*", "git*", "w*i", "9b*", "tool*"];
const UNPREFIXED = ["*", "*Linear*", "*github__delete_*", "m*__wiki__get_*", "*_once", "Web*"];
const NO_RULES = listsOf(() => []);

const STRICTEST_FIRST = ["deny", "ask", "allow"] as const;

const clientSpelling = (name: string) => name.replace(/[^\w*-]/g, "_");

const patterns = new Map<string, RegExp>();

/** A few hundred rules are matched again and again. */
function patternOf(rule: string): RegExp {
  if (!patterns.has(rule)) patterns.set(rule, new RegExp(`^${clientSpelling(rule).replaceAll("*", ".*")}$`));
  return patterns.get(rule)!;
}

/** The client's own decision, written without the product's parser or its globs. */
function permissionOf(rules: RuleLists, id: string, tool: string): string | undefined {
  const called = clientSpelling(`mcp__${id}__${tool}`);
  const matches = (rule: string) => rule === `mcp__${id}` || patternOf(rule).test(called);
  const allow = rules.allow.filter((rule) => /^mcp__[^*]+?(__|$)/.test(rule));
  return STRICTEST_FIRST.find((list) => (list === "allow" ? allow : rules[list]).some(matches));
}

const strictestOf = (permissions: (string | undefined)[]) =>
  STRICTEST_FIRST.find((permission) => permissions.includes(permission));

/** With no rule the client asks, but its mode may not, so that lies between ask and allow. */
const looseness = (permission: string | undefined) => ["deny", "ask", undefined, "allow"].indexOf(permission);

/** What globs say under a provider's slug, which is a name that it has besides any label. */
function underSlug(rules: RuleLists, { server, id, upstreamName }: LiveTool): string | undefined {
  const globs = listsOf((list) =>
    rules[list].filter((rule) => !LABELS.includes(rule.split("__")[1]!) || !rule.startsWith("mcp__")),
  );
  return server === id ? undefined : permissionOf(globs, server.slice("toolscope__".length), upstreamName);
}

interface LiveTool {
  /** As results and pins name it. */
  server: string;
  id: string;
  upstreamName: string;
  listedName: string;
}

const toolNames = fc.subarray(TOOLS, { minLength: 1 });
const serversNamed = (names: string[]) =>
  fc.uniqueArray(fc.tuple(fc.constantFrom(...names), toolNames), { selector: ([id]) => id, maxLength: 3 });

const world = fc
  .record({
    hosted: serversNamed(["1f0c-77", "9b.2e", "9b_2e__eu", "wiki"]),
    providers: serversNamed(["github", "git", "tracker"]),
  })
  .map(({ hosted, providers }) => {
    const joined = providers.flatMap(([provider, names]) =>
      names.map((upstreamName) => {
        const name = joinedName(provider, upstreamName, MAX_TOOL_NAME);
        return { name, provider, upstreamName, permission: "allow" as const };
      }),
    );
    const view = { providers: providers.map(([slug]) => ({ slug })), tools: joined, hidden: [] };
    const inventory: Inventory = {
      servers: [
        ...hosted.map(([id, names]) => ({ id, tools: names.map((name) => ({ name })) })),
        ...inventoryFromView(view, { maxToolName: MAX_TOOL_NAME }).servers,
      ],
    };
    const tools: LiveTool[] = [
      ...hosted.flatMap(([given, names]) => {
        const id = clientSpelling(given);
        return names.map((name) => ({ server: id, id, upstreamName: name, listedName: name }));
      }),
      ...joined.map(({ name, provider, upstreamName }) => ({
        server: `toolscope__${provider}`,
        id: "toolscope",
        upstreamName,
        listedName: name,
      })),
      { server: "toolscope", id: "toolscope", upstreamName: "", listedName: "toolscope__resume" },
    ];
    return { inventory, tools };
  });

const ruleWith = (labels: string[]) =>
  fc
    .tuple(fc.constantFrom(...labels), fc.constantFrom(...PATTERNS))
    .map(([label, pattern]) => (pattern === undefined ? `mcp__${label}` : `mcp__${label}__${pattern}`));
const rule = fc.oneof(
  { arbitrary: ruleWith(LABELS), weight: 8 },
  { arbitrary: ruleWith(GLOB_LABELS), weight: 3 },
  { arbitrary: fc.constantFrom(...UNPREFIXED), weight: 1 },
);
const committedRules = fc.record({
  allow: fc.array(rule, { maxLength: 8 }),
  ask: fc.array(rule, { maxLength: 3 }),
  deny: fc.array(rule, { maxLength: 3 }),
});
const pins = fc.dictionary(fc.constantFrom(...LABELS), fc.constantFrom("", "1f0c-77", "9b.2e", "git"), {
  maxKeys: 2,
});

describe("whatever is committed and whatever is live", { timeout: 60_000 }, () => {
  it("each tool gets the permission that the labels which reach its server give it, and no other", () => {
    const seen = new Set<string>();
    fc.assert(
      fc.property(committedRules, world, pins, fc.nat(), (committed, { inventory, tools }, pinned, pick) => {
        const { labels, projected } = project(committed, inventory, pinned);

        for (const tool of tools) {
          const { server, id, upstreamName, listedName } = tool;
          const plain = labels.filter(({ label }) => !label.includes("*"));
          const granted = plain.flatMap(({ label, outcome, server: aligned, candidates }) => {
            const isLikeliest = candidates.some(
              (other) => other.server === server && other.score === candidates[0]!.score,
            );
            const reaches = outcome === "ambiguous" ? isLikeliest : aligned === server;
            const lists = outcome === "ambiguous" ? { ...committed, allow: [] } : committed;
            const permission = reaches ? permissionOf(lists, label, upstreamName) : undefined;
            if (permission) seen.add(`${outcome} ${permission}`);
            return permission ?? [];
          });
          const strictest = strictestOf([
            ...granted,
            underSlug(committed, tool),
            permissionOf(committed, id, listedName),
          ]);
          const actual = permissionOf(unionOf(committed, projected), id, listedName);
          expect(actual, `${upstreamName} on ${server}`).toBe(strictest);

          if (tool !== tools[pick % tools.length]) continue;
          // The guard does the same without the written rules, and asks besides where a label is in doubt.
          const verdict = verdictOn(
            clientSpelling(`mcp__${id}__${listedName}`),
            committed,
            inventory,
            pinned,
          );
          const certain = verdict?.reason.includes("may cover") ? undefined : verdict?.permission;
          expect(certain, `the guard, ${upstreamName} on ${server}`).toBe(
            strictest === "allow" ? undefined : strictest,
          );
        }
      }),
      RUNS,
    );
    // The generator must reach every case that the property speaks of.
    expect([...seen].sort()).toEqual([
      ...["aligned allow", "aligned ask", "aligned deny"],
      ...["ambiguous ask", "ambiguous deny"],
      ...["direct allow", "direct ask", "direct deny"],
    ]);
  });

  it("no tool is looser than under the label that its server had, also if it is listed later", () => {
    const place = fc.constantFrom("hosted", "live view", "joined in a host's config");
    const moved = fc.record({ label: fc.constantFrom(...LABELS), place, names: toolNames });
    fc.assert(
      fc.property(committedRules, moved, fc.boolean(), (committed, { label, place, names }, allowsAll) => {
        const rules = {
          ...committed,
          allow: [...committed.allow, `mcp__${label}__${allowsAll ? "*" : "gone"}`],
        };
        const listedAs = (name: string) =>
          place === "hosted" ? name : joinedName("moved", name, MAX_TOOL_NAME);
        const tools = names.map((upstreamName) => ({
          name: listedAs(upstreamName),
          provider: "moved",
          upstreamName,
          permission: "allow" as const,
        }));
        const builtIn = place === "hosted" ? [] : ["toolscope__connections"];
        const host = JSON.stringify({
          mcpServers: { "7f3a": { tools: [...builtIn, ...names.map(listedAs)] } },
        });
        const inventory =
          place === "live view"
            ? inventoryFromView({ providers: [{ slug: "moved" }], tools, hidden: [] }, { id: "7f3a" })
            : inventoryFromDocument(parseDocument("host.json", host, DEFAULT_SETTINGS.limits));
        // Saying which server it is keeps the product's own recognition out of the expected value.
        const pinned = { [label]: place === "hosted" ? "7f3a" : "moved" };
        const others = Object.fromEntries(LABELS.map((other) => [other, ""]));
        const written = unionOf(rules, project(rules, inventory, { ...others, ...pinned }).projected);

        for (const name of TOOLS) {
          const before = permissionOf(rules, label, name);
          const called = clientSpelling(`mcp__7f3a__${listedAs(name)}`);
          const guarded = verdictOn(called, rules, inventory, { ...others, ...pinned })?.permission;
          if (before === "deny" || before === "ask")
            expect(looseness(guarded), `the guard, ${name}`).toBeLessThanOrEqual(looseness(before));
          // A name that is shortened can be written only once it is known.
          if (!names.includes(name) && place !== "hosted") continue;
          const after = permissionOf(written, "7f3a", listedAs(name));
          expect(looseness(after), name).toBeLessThanOrEqual(looseness(before));
        }
      }),
      { ...RUNS, numRuns: 500 },
    );
  });

  it("a tool that a server lists later is allowed only by a committed glob", () => {
    fc.assert(
      fc.property(committedRules, world, pins, (committed, { inventory, tools }, pinned) => {
        const { labels, projected } = project(committed, inventory, pinned);

        for (const { server, id } of tools) {
          const listedName = server === id ? "zap" : `${server.slice("toolscope__".length)}__zap`;
          const isCommitted = labels.some(
            (result) =>
              result.server === server &&
              permissionOf({ ...NO_RULES, allow: committed.allow }, result.label, "zap"),
          );
          const allowed = permissionOf({ ...NO_RULES, allow: projected.allow }, id, listedName);
          if (!isCommitted) expect(allowed, server).toBeUndefined();
        }
      }),
      RUNS,
    );
  });

  it("a second run changes nothing, and a rotation leaves the hand-written rules and the new ones", () => {
    const handWritten = fc.subarray(["Bash(ls)", "mcp__1f0c-77__get_issue", "mcp__toolscope__github__*"]);
    fc.assert(
      fc.property(committedRules, world, world, handWritten, (committed, earlier, later, own) => {
        const local = listsOf(() => own);
        const before = project(committed, earlier.inventory).projected;
        const after = project(committed, later.inventory).projected;

        const first = mergeRules(local, NO_RULES, before);
        expect(mergeRules(first.lists, first.record, before)).toEqual(first);

        const rotated = mergeRules(first.lists, first.record, after);
        const sorted = (lists: RuleLists) => listsOf((list) => lists[list].toSorted());
        expect(sorted(rotated.lists)).toEqual(sorted(unionOf(local, after)));
      }),
      { ...RUNS, numRuns: 300 },
    );
  });
});
