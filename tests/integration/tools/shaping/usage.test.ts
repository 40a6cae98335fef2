import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { useGateway } from "../../harness";

const gateway = useGateway();
const DAY = 86_400;

async function busyTeam() {
  const team = await gateway.team();
  for (const name of ["list_issues", "list_issues", "purge"]) await team.bob.mcp().call(`tracker__${name}`);
  await team.ada.mcp().call("tracker__purge");
  return team;
}

it("weighs a member's tools against their own calls, and the tenant's against everybody's", async () => {
  const { ada, bob, ida } = await busyTeam();
  await ada.post("profiles", { slug: "watching", tools: ["*watch*"] });
  const [listing, watching] = (await bob.view()).tools.map(({ estimatedTokens }) => estimatedTokens);

  const mine = await bob.get("members/me/usage");
  expect(mine).toMatchObject({
    providers: [
      {
        slug: "tracker",
        tools: 2,
        usedTools: 1,
        calls: 2,
        estimatedTokens: listing! + watching!,
        unusedTokens: watching,
      },
    ],
    profiles: [{ slug: "watching", tools: 1, calls: 0, unusedTokens: watching }],
    used: { tools: ["tracker__list_issues"], estimatedTokens: listing },
  });
  expect(await ida.get("usage")).toMatchObject({
    total: { tools: 4, usedTools: 2, calls: 3 },
    used: { tools: ["tracker__list_issues", "tracker__purge"] },
  });

  await bob.post("profiles", { slug: "used", tools: mine.used.tools });
  expect(await bob.mcp({ path: "/profiles/used" }).names()).toEqual(["tracker__list_issues"]);
  expect((await ada.get(`members/${bob.email}/usage`)).profiles).toHaveLength(1);
});

it("follows a tool through a new name, and forgets after 30 days", async () => {
  const { ada, bob } = await busyTeam();
  await ada.patch("providers/tracker", { overrides: { list_issues: { name: "issues" } } });
  gateway.advance(20 * DAY);
  await bob.mcp().call("tracker__issues");
  expect((await bob.get("members/me/usage")).total.calls).toBe(3);
  expect(await ada.items("audit?action=tool.call&limit=1")).toMatchObject([
    { target: "tracker__issues", detail: { tool: "tracker__list_issues" } },
  ]);
  gateway.advance(11 * DAY);
  expect((await bob.get("members/me/usage")).total.calls).toBe(1);
});

it("counts the records from before an upgrade", async () => {
  const { bob } = await busyTeam();
  const before = await bob.get("members/me/usage");
  const { db } = gateway.runtime.store;
  const folder = readdirSync("prisma/migrations").find((name) => name.endsWith("_overrides_and_use"));
  const sql = readFileSync(`prisma/migrations/${folder}/migration.sql`, "utf8");
  await db.toolUse.deleteMany();
  const now = new Date(gateway.runtime.services.clock.now()).toISOString();
  await db.$executeRawUnsafe(
    sql.slice(sql.indexOf('INSERT INTO "ToolUse"')).replace("now()", `'${now}'::timestamptz`),
  );
  expect(await bob.get("members/me/usage")).toEqual(before);
});
