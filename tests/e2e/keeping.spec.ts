import { expect, test } from "./support/test";

test("a field that is set back after a conflict says whose value stays", async ({ team }) => {
  const { browser: olga, api } = team.admin;
  await api.put("members/ann", { name: "Ann" });
  await olga.open(team.path("members/ann"));
  await olga.press("Edit");
  await olga.fill({ Name: "Mine" });
  await api.put("members/ann", { name: "Theirs" });
  await olga.press("Save");
  await expect(olga.dialog).toContainText("Nothing was saved");

  await olga.dialog.getByRole("textbox", { name: "Name" }).fill("Ann");
  await olga.press("Save");
  await expect(olga.field("Name")).toHaveAccessibleDescription(/other person's change will stay/);
  await olga.confirm("Save");
  expect((await api.get("members/ann")).name).toBe("Theirs");
});
