import { expect, test } from "./support/test";

test("a limit on tokens says what it shortens, and then bounds the token form", async ({ team }) => {
  const { browser: olga, api, email } = team.admin;
  await api.mint();
  const expiries = olga.field("Expires").getByRole("option");
  await olga.open(team.path("client"));
  await expect(olga.field("Expires")).toHaveValue(String(90 * 86_400));

  await olga.follow(team.path("settings"));
  await olga.fill({});
  await olga.field("Longest life of a token").selectOption("30 days");
  await olga.press("Save");
  await expect(olga.dialog).toContainText(`1 token that will expire sooner, of ${email}`);
  await olga.confirm("Save anyway");
  await expect(olga.page.getByText("The settings are saved.")).toBeVisible();

  await olga.open(team.path("client"));
  await expect(expiries).toHaveText(["In 30 days", "In 1 day", "In 7 days"]);

  await api.post("service-accounts", { id: "bot" });
  await olga.follow(team.path("members/bot?tab=tokens"));
  await olga.press("Create token");
  await expect(expiries).toHaveText(["In 30 days", "In 1 day", "In 7 days"]);
});
