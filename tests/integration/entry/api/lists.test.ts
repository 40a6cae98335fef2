import { beforeAll, describe, expect, it } from "vitest";
import { FAILURE_KINDS, ROLES } from "../../../../lib/core/base/fields";
import { operations } from "../../../../lib/entry/api/contract";
import type { Operation } from "../../../../lib/entry/api/contract/operation";
import { memberConfig, useGateway, type Caller } from "../../harness";
import { fillLists } from "./list-rows";

type Key = (item: any) => string | number | null;

const field =
  (name: string): Key =>
  (item) =>
    item[name];
const byId = field("id");
const role: Key = (item) => ROLES.indexOf(item.role);
const thread: Key = (item) => item.thread ?? "";
const ENTRY_KEYS = { createdAt: byId, thread };

/** Each list, the field that identifies a row, and the keys of sorts that are not a field of that name. */
const LISTS: [id: keyof typeof operations, path: string, identity: string, keys: Record<string, Key>][] = [
  ["listMembers", "members?", "member", { role }],
  ["listInvitations", "invitations?", "id", { role, createdAt: byId }],
  ["listAccounts", "/accounts?", "email", {}],
  ["listOverlays", "overlays?", "id", ENTRY_KEYS],
  ["listFailures", "failures?", "id", { ...ENTRY_KEYS, kind: (item) => FAILURE_KINDS.indexOf(item.kind) }],
  ["listApprovals", "approvals?status=all&", "id", { createdAt: byId }],
  [
    "listGrants",
    "grants?",
    "id",
    { createdAt: byId, tool: (item) => `${item.provider} ${item.upstreamName}` },
  ],
  ["listProjections", "projections?", "id", { createdAt: byId }],
  ["listProfiles", "profiles?", "slug", {}],
  ["listPacks", "packs?", "slug", {}],
  ["listAudit", "audit?", "id", {}],
];

const members = [
  { ...memberConfig("full", "ada", "admin"), operator: true },
  memberConfig("full", "bob", "member"),
  memberConfig("full", "ida", "auditor"),
];
const gateway = useGateway({ tenants: { full: { members } } });
const { ada, bob } = gateway.tenant("full");

beforeAll(() => fillLists(gateway, ada));

async function walk(caller: Caller, path: string, limit: number): Promise<any[]> {
  const items = [];
  let cursor = "";
  do {
    const page = await caller.get(`${path}&limit=${limit}&cursor=${cursor}`);
    items.push(...page.items);
    cursor = page.nextCursor;
  } while (cursor && items.length < 1000);
  return items;
}

function sortsOf(id: keyof typeof operations): string[] {
  const operation: Operation = operations[id];
  return (operation.query!.shape.sort.unwrap().options as string[]).filter((sort) => !sort.startsWith("-"));
}

function nullsLast(a: ReturnType<Key>, b: ReturnType<Key>): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return Number(a > b) - Number(a < b);
}

function cursorOf(...parts: unknown[]): string {
  return Buffer.from(JSON.stringify(parts)).toString("base64url");
}

describe.each(LISTS)("%s", (id, path, identity, keys) => {
  const identities = (items: any[]): string[] => items.map((item) => item[identity]);

  it("gives each row once, in order, by every sort and its reverse", async () => {
    const all = identities(await ada.items(`${path}limit=1000`));
    const limit = Math.max(2, Math.floor(all.length / 5));
    expect(all.length).toBeGreaterThan(limit);
    for (const sort of sortsOf(id)) {
      const ascending = await walk(ada, `${path}sort=${sort}`, limit);
      expect(identities(ascending).sort(), sort).toEqual(all.toSorted());
      const values = ascending.map(keys[sort] ?? field(sort));
      expect(values, sort).not.toContain(undefined);
      expect(values, sort).toEqual(values.toSorted(nullsLast));
      const descending = await walk(ada, `${path}sort=-${sort}`, limit);
      expect(identities(descending), `-${sort}`).toEqual(identities(ascending).reverse());
    }
  });

  it("refuses a bad sort or cursor, and takes a search as plain text", async () => {
    const sort = sortsOf(id).at(-1)!;
    const { nextCursor } = await ada.get(`${path}sort=${sort}&limit=1`);
    const [, ...values] = JSON.parse(Buffer.from(nextCursor, "base64url").toString());
    const refused = {
      sort: ["sort=secret", `sort=--${sort}`],
      cursor: [
        `sort=-${sort}&cursor=${nextCursor}`,
        ...["e30", cursorOf(sort), cursorOf(sort, ...values.map(() => "\0"))].map(
          (bad) => `sort=${sort}&cursor=${bad}`,
        ),
      ],
      search: ["search=%00"],
    };
    for (const [name, queries] of Object.entries(refused)) {
      for (const query of queries) {
        const { status, body } = await ada.send("GET", path + query);
        expect([status, body.errors?.[0].field], query).toEqual([400, name]);
      }
    }
    for (const wildcards of ["%%", "___", "\\\\"]) {
      expect(await ada.items(`${path}search=${encodeURIComponent(wildcards)}`), wildcards).toEqual([]);
    }
  });
});

describe("a search", () => {
  it("finds rows by their member, provider, tool or message, but only within the caller's reach", async () => {
    const found = async (path: string, name: string, caller: Caller = ada) => [
      ...new Set((await caller.items(path)).map((item) => item[name])),
    ];
    expect(await found("overlays?search=HOSTED-1", "member")).toEqual(["hosted-1"]);
    expect(await found("overlays?search=ALPH", "provider")).toEqual(["alpha"]);
    expect(await found("failures?search=was+Permanent", "kind")).toEqual(["permanent"]);
    expect(await found("approvals?status=all&search=tool1", "upstreamName")).toEqual(["tool1"]);
    expect(await found("grants?search=hosted-2", "member")).toEqual(["hosted-2"]);
    for (const list of ["overlays?", "failures?", "approvals?status=all&", "grants?"]) {
      expect(await found(`${list}search=hosted`, "member", bob), list).toEqual([]);
      const shared = list === "failures?" ? [null] : [];
      expect(await found(`${list}search=alpha`, "member", bob), list).toEqual([...shared, bob.email]);
    }
  });

  it("selects for an evict just what it lists", async () => {
    const before = await ada.get("overlays");
    const { total } = await ada.get("overlays?search=hosted-2");
    expect(total).toBe(4);
    expect(await ada.post("overlays/evict", { search: "hosted-2", only: "overlays" })).toMatchObject({
      count: total,
    });
    expect(await ada.get("overlays")).toMatchObject({ total: before.total - total, isTotalCapped: false });
  });
});

it("providers, tokens and keys sort and search, and a provider's address cannot be searched", async () => {
  const tenant = gateway.tenant();
  const { ada, bob, tracker } = await tenant.withTracker({ name: "Issues 100%" });
  await ada.post("providers", { slug: "wiki", url: `${tracker.url}?key=hush`, auth: { type: "per-user" } });
  await bob.connect("a-key", { provider: "wiki" });
  const column = async (path: string, field: string) =>
    (await bob.get(path)).items.map((item: Record<string, string>) => item[field]);

  expect(await column("providers?sort=-slug", "slug")).toEqual(["wiki", "tracker"]);
  expect(await column("providers?search=SUES%20100%25", "slug")).toEqual(["tracker"]);
  expect(await column("providers?search=hush", "slug")).toEqual([]);
  expect(await column("members/me/tokens?sort=name", "name")).toEqual(["manage", "use"]);
  expect(await column("members/me/tokens?sort=-lastUsedAt", "name")).toEqual(["use", "manage"]);
  expect(await column("members/me/tokens?search=MAN", "name")).toEqual(["manage"]);
  expect(await column("members/me/connections?search=wik", "provider")).toEqual(["wiki"]);

  const first = "members/me/connections?sort=provider&limit=1";
  const { nextCursor } = await bob.get(first);
  expect(await column(`${first}&cursor=${nextCursor}`, "provider")).toEqual(["wiki"]);
});
