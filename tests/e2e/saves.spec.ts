import { expect, test } from "./support/test";

test("a form saves only its edits, and shows a rival's change to the same field", async ({ team }) => {
  const { browser: olga, api } = team.admin;
  const rename = async (Name: string) => {
    await olga.fill({ Name });
    await olga.press("Save");
  };
  await api.put("members/ann", { groups: ["R&D, east"] });
  await api.put("members/ben", { groups: ["interns"] });
  await olga.open(team.path("members/ann"));
  await olga.press("Edit");
  await olga.fill({ Groups: `${await olga.field("Groups").inputValue()}, Interns` });
  await expect(olga.dialog).toContainText("only by letter case");
  await olga.press("Use interns");
  await api.put("members/ann", { name: "Ann" });
  await olga.confirm("Save");
  expect(await api.get("members/ann")).toMatchObject({ name: "Ann", groups: ["R&D, east", "interns"] });

  await olga.open(team.path("settings"));
  await expect(olga.field("Name")).toHaveValue("Acme");
  await api.patch("", { maxToolName: 60 });
  await olga.poll();
  await expect(olga.field("Longest tool name")).toHaveValue("60");
  await olga.fill({ Name: "Mine" });
  await api.patch("", { name: "Theirs", maxToolName: 70 });
  await olga.poll();
  await olga.press("Save");
  await expect(olga.page.getByRole("figure", { name: "Name" })).toContainText("Theirs");
  await olga.press("Save");
  await expect(olga.field("Longest tool name")).toHaveValue("70");
  await rename("Mine again");
  await expect.poll(() => api.get("")).toMatchObject({ name: "Mine again", maxToolName: 70 });
  await expect(olga.page.getByRole("complementary")).toContainText("Mine again");

  await team.addProvider({ tools: ["search"] }, { maxTools: 5 });
  await olga.follow(team.path("providers/tracker"));
  await olga.press("Edit");
  await olga.page.getByText("Headers, limits and declared tools").click();
  await olga.fill({ "Most tools": "" });
  await olga.page.mouse.click(20, 300);
  await olga.press("Keep editing");
  await olga.confirm("Save");
  expect((await api.get("providers/tracker")).maxTools).toBe(1024);

  await api.patch("providers/tracker", { auth: { type: "shared", secret: "the-first-key" } });
  await olga.open(team.path("providers/tracker"));
  await olga.press("Edit");
  await olga.fill({ "Shared key": "my-new-key" });
  await api.patch("providers/tracker", { auth: { type: "shared", secret: "their-new-key" } });
  await olga.press("Save");
  await expect(olga.dialog).toContainText("They stored a new secret");
  await olga.confirm("Save");
});

test("a button acts once, on what was shown", async ({ team }) => {
  const { browser: olga, api } = team.admin;
  const tracker = await team.addProvider({ keys: { old: ["search"], new: ["search"] } });
  await api.put("policy", { rules: [{ match: {}, permission: "allow" }] });
  await api.connect("old");
  tracker.revokeKey("old");
  await olga.open(team.path("tools?thread=t1"));
  await olga.press("Replace key");
  await olga.fill({ Key: "new" });
  await olga.press("Save key");
  await olga.confirm("Done");
  expect(await api.items("members/me/connections")).toMatchObject([{ thread: null }]);

  await olga.open(team.path("tools"));
  await olga.press("Try tracker__search");
  await olga.button("Run").hover();
  // A double click whose first call is answered before its second click.
  for (const clickCount of [1, 2]) {
    await olga.page.mouse.down({ clickCount });
    await olga.page.mouse.up({ clickCount });
    await expect(olga.page.getByRole("region", { name: "Answer" })).toContainText("search ran");
  }
  expect(tracker.calls()).toHaveLength(1);

  const host = await api.mint({ access: "host" });
  await host.put("members/ann");
  await host.connect("new", { member: "ann" });
  await host.turn(undefined, "ann");
  await olga.follow(team.path("overlays"));
  await olga.field("Select tracker for ann").check();
  await olga.press("Evict 1 selected");
  await api.delete("members/ann");
  await olga.poll();
  await expect(olga.field("Select tracker for ann")).toHaveCount(0);
  await olga.confirm("Evict");
  expect(await api.items("overlays")).not.toEqual([]);
});
