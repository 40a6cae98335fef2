import { check } from "./support/accessibility";
import { expect, test } from "./support/test";

test("an admin, in the morning, tells a bad key from an outage and reads the day's activity", async ({
  team,
}) => {
  const { browser: olga, api } = team.admin;
  const bob = await team.join();
  const keys = { "key-of-olga": ["read"], "key-of-bob": ["read"] };
  const tracker = await team.addProvider({ keys });
  const wiki = await team.addProvider({ keys }, { slug: "wiki", name: "Wiki" });
  await api.put("policy", { rules: [{ match: {}, permission: "allow" }] });
  const region = (name: string) => olga.page.getByRole("region", { name, exact: true });
  const chart = (name: string) => olga.page.getByRole("figure", { name, exact: true });

  await test.step("nothing is green before it was observed", async () => {
    await olga.open(`/t/${team.slug}`);
    await expect(region("Providers").getByRole("listitem")).toHaveText([/no list yet/, /no list yet/]);
    await expect(region("Activity")).toContainText("No activity in the last 24 hours");
  });

  for (const provider of ["tracker", "wiki"]) {
    await api.connect("key-of-olga", { provider });
    await bob.api.connect("key-of-bob", { provider });
  }
  const [hers, his] = [(await api.mint()).mcp(), (await bob.api.mint()).mcp()];
  await Promise.all([hers.names(), his.names()]);
  tracker.revokeKey("key-of-bob");
  await his.call("tracker__read");
  await hers.call("tracker__read");
  wiki.fail({ status: 503 });
  await hers.call("wiki__read");
  await api.post("overlays/refresh", { provider: "wiki" });

  await test.step("both troubles appear without a reload, each in its own words", async () => {
    await olga.poll();
    await expect(region("Unreachable providers")).toContainText(
      /Wiki is unreachable for everybody who tries.*down.*2 of 2 members affected\. It began/,
    );
    await expect(region("Rejected credentials")).toContainText(
      /credential of bob@.*One person's key.*1 of 2 members affected.*Not an outage: it answered others/,
    );
    await expect(region("Providers").getByRole("listitem")).toHaveText([/Wiki.*down/, /Tracker.*working/]);
  });

  await test.step("the charts follow the filters in the address, and can be read as tables", async () => {
    await olga.page.getByRole("radio", { name: "1h" }).click();
    await expect(chart("Calls")).toContainText(/3 tool calls.*Succeeded 1.*Errors 2/);
    await expect(chart("Calls").locator(".recharts-rectangle").first()).toBeVisible();
    await check(olga, "Key rejected");

    await olga.field("Provider").selectOption("wiki");
    await expect(chart("Errors")).toContainText(/No answer 1.*Key rejected 0/);
    await olga.page.getByRole("radio", { name: "Tables" }).click();
    await expect(olga.rows("Errors").getByRole("cell")).toHaveText([/\d\d:\d\d/, "1", "0", "0", "0"]);
    await expect(olga.page).toHaveURL(/\?range=1h&provider=wiki&as=tables$/);
  });

  await region("Unreachable providers").getByRole("link", { name: "Check provider" }).click();
  await expect(olga.page.getByRole("group", { name: "Latest failure" })).toContainText("503");
  await olga.goTo("Providers");
  await expect(olga.rows("Providers")).toHaveText([/Tracker.*working/, /Wiki.*down/]);
  await olga.goTo("Overview");
  await region("Rejected credentials").getByRole("link", { name: "See their view" }).click();
  await olga.seesPage(bob.email);
});

test("an operator finds a tenant, suspends and resumes it, joins it, and deletes it", async ({ team }) => {
  const { browser: olga, api } = team.admin;
  const bob = await team.join("admin");
  await team.addProvider({ tools: ["read"] });
  await bob.api.turn();
  await api.delete("operator-membership");
  const row = olga.rows("Tenants");

  await bob.browser.open(team.path("tools"));
  await bob.browser.seesTools(["tracker__read"]);
  await olga.open("/t/home/settings");
  await olga.goTo("Operator");
  await olga.field("Search tenants").fill(team.slug);
  await expect(row).toHaveText([/working.*Join/]);

  await test.step("a suspension reaches a member's open page, and so does its end", async () => {
    await olga.press("Suspend Acme");
    await expect(olga.dialog).toContainText(bob.email);
    await olga.fill({ Reason: "The invoice is overdue." });
    await olga.confirm("Suspend tenant");
    await expect(row).toContainText("suspended");
    await bob.browser.poll();
    await expect(bob.browser.main).toContainText("The invoice is overdue.");
    await olga.press("Resume Acme");
    await expect(row).not.toContainText("suspended");
    await bob.browser.poll();
    await bob.browser.seesPage("My tools");
  });

  await test.step("switching to it means joining it, on the record", async () => {
    await olga.press("Join Acme");
    await olga.confirm("Join and open");
    await olga.seesPage("Overview");
    expect(await bob.api.items("audit?action=tenant.join")).toMatchObject([{ detail: { role: "auditor" } }]);
    await olga.page.goBack();
  });

  await test.step("deleting says who is affected, and asks for the slug", async () => {
    await olga.press("Delete Acme");
    await expect(olga.dialog).toContainText(/2 members.*1 provider/);
    await olga.press("Delete tenant");
    const slug = olga.field(`Type ${team.slug} to confirm`);
    await expect(slug).toHaveAttribute("aria-invalid", "true");
    await slug.fill(team.slug);
    await olga.confirm("Delete tenant");
    await expect(olga.main).toContainText("No tenant matches");
    expect(await bob.api.status("GET", "")).toBe(404);
  });
});
