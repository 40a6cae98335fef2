import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { forEachYielding } from "../../../../lib/core/base/steps";
import { estimateTokens } from "../../../../lib/core/catalog/token-cost";
import { SearchIndex } from "../../../../lib/core/search/search-index";
import { textOf } from "../../../../lib/core/search/tool-text";
import { searchDefinitions } from "../../../../lib/core/search/definitions";
import { builtInDefinitions } from "../../../../lib/tools/view/built-in";

const TOOLS: [string, string, string, string?][] = [
  ["GitHub", "create_issue", "Opens an issue."],
  ["GitHub", "delete_issue", "Deletes an issue."],
  ["GitHub", "listPullRequests", "Lists them."],
  ["GitHub", "run_workflow", "Starts it."],
  ["Jira", "create_issue", "Opens an issue."],
  [
    "Jira",
    "get",
    "Gets one. Call delete_issue to delete an issue, and delete_issue again to delete it for good.",
  ],
  ["Sky", "outlook", "The weather for a place.", "postal_code"],
  ["Sky", "jin_ri", "获取今天的新闻"],
  ["Town", "cafes", "Lists each café and physician."],
  ["Town", "new_resident", "Adds a new one."],
  ["Town", "residents", "Gives the count."],
  ["Disk", "drop_database", "Drops it."],
  ["Disk", "tidy", "Sorts old photos, and then makes a backup."],
  ["Disk", "keep", "Makes a backup, and then sorts old photos."],
  ["Disk", "download", "Takes a URL."],
  ["Shop", "invoice_refund", "Refunds an invoice payment, with a receipt for the invoice."],
  ["Shop", "late", "Shows each invoice that is overdue by a week or a month."],
  ["Shop", "chase", "Phones whoever is overdue by a week or a month."],
];
const texts = TOOLS.map(([provider, name, description, argument = "id"]) => {
  const inputSchema = { properties: { [argument]: { type: "string" } } };
  return textOf({
    listedName: `${provider.toLowerCase()}__${name}`,
    name,
    provider,
    description,
    inputSchema,
  });
});
const index = await SearchIndex.of(texts, forEachYielding);

describe("a search", () => {
  it.each([
    ["a verb that means the same", "remove an issue", "github__delete_issue"],
    ["the provider", "new jira ticket", "jira__create_issue"],
    ["camel case", "pull request", "github__listPullRequests"],
    ["a word written as two", "work flow", "github__run_workflow"],
    ["an argument's name", "postal", "sky__outlook"],
    ["the subject", "will it rain?", "sky__outlook"],
    ["a related word", "doctor", "town__cafes"],
    ["Chinese", "今天新闻", "sky__jin_ri"],
    ["English for Chinese", "news", "sky__jin_ri"],
    ["a short form", "dbs", "disk__drop_database"],
    ["what a phrase implies", "how many?", "town__residents"],
    ["what a value implies", "https://example.com/a", "disk__download"],
    ["the start of a description", "backup", "disk__keep"],
    ["more of the words, before one strong match", "overdue invoice", "shop__late"],
    ["other accents", "CAFÉ", "town__cafes"],
    ["an exact name", "GET", "jira__get"],
    ["a name among words", "weather for a place, or jira__create_issue", "jira__create_issue"],
  ])("finds by %s", (_, query, name) => {
    expect(index.search(query, 1).map((position) => texts[position]!.exactNames[0])).toEqual([name]);
  });

  it.each(["zzyzx", "the of", "*", "constructor __proto__"])("finds nothing for %j", (query) => {
    expect(index.search(query, 5)).toEqual([]);
  });

  it("gives each tool once, and a shorter answer is the start of a longer one", () => {
    const word = fc.oneof(
      fc.constantFrom("issue", "create_issue", "list", "sky"),
      fc.string({ unit: "binary" }),
    );
    fc.assert(
      fc.property(fc.array(word), (words) => {
        const all = index.search(words.join(" "), 25);
        expect(new Set(all).size).toBe(all.length);
        expect(index.search(words.join(" "), 2)).toEqual(all.slice(0, 2));
      }),
      { seed: 1 },
    );
  });
});

it("lists under 1,500 tokens, however many providers there are", () => {
  const providers = Array.from({ length: 3000 }, (_, tools) => ({ slug: `a-1-b-2-c-3-${tools}`, tools }));
  const listing = [...searchDefinitions(providers), ...builtInDefinitions({ tenantId: "tenant" })].join();

  expect(listing).toMatch(/a-1-b-2-c-3-2999 \(2999\).*and \d+ more/);
  expect(estimateTokens(listing)).toBeLessThan(1500);
  expect(listing.length / 4).toBeLessThan(1500);
});
