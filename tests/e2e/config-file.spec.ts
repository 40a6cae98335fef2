import { readFile } from "node:fs/promises";
import { expect, test } from "./support/test";

test("an admin downloads the tenant as a config file, without its secrets, and cannot edit one that a file defines", async ({
  team,
}) => {
  const { browser: olga, api } = team.admin;
  const auth = { type: "shared", secret: "the-key-of-the-wiki" };
  await api.post("providers", { slug: "wiki", url: "http://127.0.0.1:1/mcp", auth });

  await olga.open(team.path("settings"));
  await olga.press("Export");
  const download = olga.page.waitForEvent("download");
  await olga.press("Download toolscope.yaml");

  const text = await readFile(await (await download).path(), "utf8");
  expect(text).toContain("_WIKI_SECRET:-(stored)}");
  expect(text).not.toContain(auth.secret);

  await olga.follow("/t/home/settings");
  await expect(olga.main).toContainText("managed by the config file");
  await expect(olga.field("Name")).toBeDisabled();
});
