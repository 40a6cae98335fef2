import type { Locator } from "@playwright/test";
import { DESK, manifest, mcpJson, persona, tarGzOf, zipOf, type Files } from "../fixtures/packs";
import { check } from "./support/accessibility";
import { expect, test } from "./support/test";
import type { Visitor } from "./support/visitor";

const LITERAL_KEY = "the-literal-key-in-the-pack";

function choose(visitor: Visitor, name: string, buffer: Buffer): Promise<void> {
  return visitor.field("Pack archive").setInputFiles({ name, buffer, mimeType: "application/octet-stream" });
}

/** One row of the matrix: for each persona, yes or no. */
function marksOf(within: Locator, name: string): Locator {
  const matrix = within.getByRole("table", { name: "Who gets what" });
  return matrix.getByRole("row", { name: new RegExp(`^${name}\\b`) }).getByRole("cell");
}

test("an admin uploads, installs, upgrades and removes a pack", async ({ team, upstream }) => {
  const { url } = await upstream({ tools: ["read"] });
  const web = { name: "web", url: `${url}?web`, headers: { Authorization: "Bearer ${WEB_KEY}" } };
  const files: Files = {
    ...DESK,
    ".mcp.json": mcpJson({ notes: { url: "${NOTES_URL}", headers: { "X-Api-Key": LITERAL_KEY } } }),
    "agents/scout.persona.md": persona({
      name: "scout",
      display_name: "<b>Scout</b>",
      skills: ["search"],
      mcp_servers: [web],
    }),
    "agents/editor.persona.md": persona({ name: "editor", skills: ["proofread"] }),
  };
  const { browser: olga, api, email } = team.admin;
  await olga.open(team.path("packs"));
  await check(olga, "No packs yet");
  await olga.press("Upload a pack");

  await choose(olga, "desk.zip", zipOf({ ...files, "skills/search/SKILL.md": undefined }));
  await expect(olga.dialog.getByRole("alert")).toHaveText(
    /^agents\/scout\.persona\.md, line 5: .*"search" has no folder/,
  );

  await choose(olga, "desk.zip", zipOf(files));
  await expect(olga.dialog.getByRole("columnheader")).toHaveText([
    "Server or skill",
    "<b>Scout</b>",
    "editor",
  ]);
  await expect(marksOf(olga.dialog, "notes")).toHaveText(["yes", "yes"]);
  await expect(marksOf(olga.dialog, "web")).toHaveText(["yes", "no"]);
  await expect(marksOf(olga.dialog, "proofread")).toHaveText(["no", "yes"]);
  await expect(olga.dialog.getByRole("alert")).toContainText("needs a value for NOTES_URL");
  await olga.fill({ NOTES_URL: url });
  await olga.press("Preview again");
  await olga.field("Share X-Api-Key with every member").click();
  await expect(olga.dialog).toContainText("stored encrypted, and used for every member");
  await check(olga, "Trust its new servers");
  expect(await olga.page.content()).not.toContain(LITERAL_KEY);
  await olga.confirm("Install");

  await olga.seesPage("Desk");
  expect((await api.get("providers/notes")).authType).toBe("shared");
  await check(olga, `/mcp/${team.slug}/profiles/scout`);
  await olga.press("editor");
  expect(await olga.textOf("Instructions")).toBe("You are editor.\n\nBe brief.");
  await olga.press("Close");

  await api.connect("own-key", { provider: "web" });
  await api.mint({ profile: "editor" });
  await olga.press("Upload a new version");
  const next = {
    ...files,
    ".plugin/plugin.json": manifest(["scout"], { version: "2.0.0" }),
    ".mcp.json": undefined,
    "instructions.md": "Be thorough.",
  };
  await choose(olga, "desk.tar.gz", await tarGzOf(next));
  const changes = olga.dialog.getByRole("region", { name: "What changes" });
  await expect(changes.getByRole("listitem")).toHaveText([
    /persona scout.*Loses the server notes.*-Be brief\.\+Be thorough\./,
    /persona editor.*removed/,
    /server notes.*removed/,
    /1 persona losing a provider/,
    `1 token of ${email}`,
    "1 stored secret of notes",
  ]);
  await check(olga, "in place of 1.0.0");
  await olga.confirm("Upgrade");
  await expect(marksOf(olga.main, "proofread")).toHaveText(["yes"]);

  await olga.press("Remove");
  await expect(olga.dialog).toContainText(`1 connection of ${email}`);
  await olga.confirm("Remove pack");
  await expect(olga.main).toContainText("No packs yet");
  expect(await api.items("providers")).toEqual([]);
});

test("an auditor reads a pack, is told of a disabled provider, and can change nothing", async ({ team }) => {
  const { api } = team.admin;
  const files = { ...DESK, ".mcp.json": undefined };
  await api.post("packs", { archive: { base64: zipOf(files).toString("base64") } });
  await api.patch("providers/web", { disabled: true });
  const { browser: ida } = await team.join("auditor");

  await ida.open(team.path("packs"));
  await expect(ida.rows("Packs")).toHaveText([/Desk.*1\.0\.0.*Scout, editor/]);
  await expect(ida.button("Upload a pack")).toBeHidden();
  await ida.main.getByRole("link", { name: "Desk" }).click();

  await expect(ida.main).toContainText("The provider web is disabled");
  await expect(ida.button("Remove")).toBeHidden();
  await ida.goTo("Profiles");
  await expect(ida.main.getByText("persona of a pack")).toHaveCount(2);
});
