import { tool } from "../fixtures/provider";
import { check } from "./support/accessibility";
import { expect, test } from "./support/test";

test("tool search is offered with what it saves, for an address and in a profile", async ({ team }) => {
  const description = "Finds the records that match a query, newest first, with their owners and labels.";
  await team.addProvider({ tools: Array.from({ length: 90 }, (_, n) => tool(`find_${n}`, { description })) });
  const olga = team.admin.browser;
  const choice = olga.page.getByRole("checkbox", { name: "Use tool search" });

  await olga.open(team.path("tools"));
  await olga.page.getByRole("link", { name: /^Save ~.*K with tool search/ }).click();
  await expect(choice).toBeChecked();
  await check(olga, "That saves");
  expect(await olga.textOf("Setup")).toContain("?tools=search");
  await choice.uncheck();
  await expect.poll(() => olga.textOf("Setup")).not.toContain("?tools=");

  await olga.follow(team.path("profiles"));
  await olga.press("New profile");
  await olga.fill({ Name: "Lean", Tools: "tracker__*" });
  await choice.check();
  await olga.fill({ "Keep listed": "tracker__find_1" });
  await olga.confirm("Add profile");
  expect(await team.admin.api.items("profiles")).toMatchObject([
    { listing: "search", keep: ["tracker__find_1"] },
  ]);
});
