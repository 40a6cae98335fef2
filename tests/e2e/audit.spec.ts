import { readFile } from "node:fs/promises";
import { expect, test } from "./support/test";

test("an auditor filters and sorts the log, keeps that in the address, and exports it", async ({ team }) => {
  await team.addProvider({ tools: ["search"] });
  for (const name of ["ann", "ben"]) await team.admin.api.put(`members/${name}`);
  await team.admin.api.delete("members/ann");
  const { browser: ida, email } = await team.join("auditor");
  const records = ida.rows("Audit records");

  async function exported(format: string): Promise<string> {
    await ida.press("Export");
    const started = ida.page.waitForEvent("download");
    await ida.page.getByRole("menuitem", { name: format }).click();
    const download = await started;
    expect(download.suggestedFilename()).toMatch(
      new RegExp(`^audit-${team.slug}-.*\\.${format.toLowerCase()}$`),
    );
    return readFile(await download.path(), "utf8");
  }

  await ida.open(team.path("audit"));
  await ida.field("Action").selectOption("member.*");
  await ida.field("Search records").fill("ANN");
  await expect(records).toHaveText([/member\.remove/, /member\.create/]);
  await ida.field("Time").selectOption("Last hour");
  await expect(ida.page).toHaveURL(/search=ANN&since=/);
  await ida.press("Time");
  await expect(ida.page).toHaveURL(/sort=at/);
  await ida.open(ida.page.url());
  await expect(ida.page.getByRole("columnheader", { name: "Time" })).toHaveAttribute(
    "aria-sort",
    "ascending",
  );
  await expect(records).toHaveText([/member\.create/, /member\.remove/]);

  expect((await exported("CSV")).trim().split("\r\n")).toEqual([
    expect.stringContaining('"at","actor","action"'),
    expect.stringContaining(`"${team.admin.email}","member.create","ann"`),
    expect.stringContaining('"member.remove","ann"'),
  ]);
  expect(JSON.parse(await exported("JSON"))).toMatchObject([
    { action: "member.create" },
    { action: "member.remove" },
  ]);

  await ida.press("Clear filters");
  await ida.page.getByRole("button", { name: "audit.export" }).first().click();
  await expect(ida.dialog).toContainText('"search": "ANN"');
  await ida.confirm("Only this actor");
  await expect(ida.field("Actor")).toHaveValue(email);
  await expect(records.filter({ hasText: "audit.export" })).toHaveCount(2);
  await expect(records.filter({ hasText: "provider.create" })).toHaveCount(0);
});
