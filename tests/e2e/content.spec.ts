import { check } from "./support/accessibility";
import { expect, test } from "./support/test";

const LISTS = {
  prompts: [
    {
      name: "triage",
      description: "Sorts <b>open</b> issues.",
      arguments: [{ name: "project", required: true }, { name: "label" }],
    },
    { name: "broken", arguments: "none" },
  ],
  resources: [{ uri: `guides://${"long-".repeat(20)}labels`, name: "Labels", mimeType: "text/markdown" }],
  resourceTemplates: [{ uriTemplate: "issues://{id}", name: "Issue" }],
};

test("a member sees their prompts and resources, and an admin limits what a provider may ask", async ({
  team,
}) => {
  const content = { capabilities: { prompts: {}, resources: {} }, resultOf: () => LISTS };
  const tracker = await team.addProvider({ tools: ["list_issues"], content });
  const { browser: olga, api } = team.admin;

  await olga.open(team.path("tools"));
  await expect(olga.rows("Prompts")).toHaveText([
    /tracker__triage.*Sorts <b>open<\/b> issues\..*project, label\?/,
  ]);
  await expect(olga.rows("Resources")).toHaveText([
    /toolscope:\/\/tracker\/guides:/,
    /issues:\/\/\{id\}.*template/,
  ]);
  await check(olga, "The prompt in place 2 is left out");
  await olga.page.getByLabel("Search tools").fill("issues://");
  await expect(olga.rows("Resources")).toHaveCount(1);

  await olga.follow(team.path("providers/tracker"));
  await olga.press("Edit");
  await olga.dialog.getByText("Headers, limits and declared tools").click();
  await olga.dialog.getByLabel("sampling").uncheck();
  await olga.press("Save");
  await expect(olga.dialog).toBeHidden();
  await api.turn();
  const { capabilities } = tracker.received({ method: "initialize" }).at(-1)!.params!;
  expect(Object.keys(capabilities)).toEqual(["elicitation", "roots", "extensions"]);
});
