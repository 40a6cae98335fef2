import { entry, npmPackage, remote } from "../fixtures/registry";
import { expect, test } from "./support/test";

test.afterEach(({ registry }) => {
  registry.entries = [];
});

test("a member asks for servers, and an admin adds one from the registry and declines another", async ({
  team,
  registry,
  upstream,
}) => {
  const notes = await upstream({ keys: { "key-of-bob": ["list_issues"] } });
  const headers = [
    { name: "Authorization", isSecret: true, isRequired: true, description: "From your profile" },
  ];
  const packageArguments = [{ type: "positional", valueHint: "folder", isRequired: true }];
  registry.entries = [
    entry("notes", {
      ...remote("http://127.0.0.1:{port}/mcp", { headers }),
      title: "Notes",
      description: "<b>Jot</b>",
    }),
    entry("files", npmPackage({ packageArguments })),
    ...Array.from({ length: 30 }, (_, index) => entry(`other-${index}`)),
  ];
  const olga = team.admin.browser;
  const { browser: bob } = await team.join();
  const ask = bob.button("Ask for a server").first();

  await bob.open(team.path("tools"));
  await ask.click();
  const listed = bob.dialog.getByRole("list", { name: "Registry servers" }).getByRole("button");
  await bob.press("Show more");
  await expect(listed).toHaveCount(32);
  await bob.field("Search servers").fill("notes");
  await expect(listed).toHaveText([/<b>Jot<\/b>/]);
  await listed.click();
  await bob.fill({ Reason: "For meeting notes." });
  await bob.confirm("Send request");
  await ask.click();
  await bob.press("By address");
  await bob.fill({ Address: "https://games.example/mcp", Reason: "For breaks." });
  await bob.confirm("Send request");

  await olga.open(team.path("providers"));
  const requested = olga.page.getByRole("region", { name: "Requested servers" }).getByRole("listitem");
  await expect(requested).toHaveCount(2);
  await requested.filter({ hasText: "For breaks." }).getByRole("button", { name: "Decline" }).click();
  await olga.fill({ Note: "Not at work." });
  await olga.confirm("Decline");
  await expect(requested).toHaveCount(1);
  await olga.press("Review and add");
  await olga.fill({ port: new URL(notes.url).port });
  await olga.press("Continue");
  await expect(olga.field("Sent in header")).toHaveValue("Authorization");
  await olga.press("Add provider");
  await expect(requested).toHaveCount(0);
  await expect
    .poll(() => team.admin.api.items("providers"))
    .toMatchObject([{ url: notes.url, trusted: false }]);

  await bob.poll();
  await expect(bob.page.getByRole("region", { name: "Servers you asked for" })).toContainText("Not at work.");
  await expect(bob.button("Connect Notes")).toBeVisible();
  await bob.press("Connect Notes");
  await bob.dialog.locator("input[type=password]").fill("key-of-bob");
  await bob.page.keyboard.press("Enter");
  await expect(bob.dialog).toContainText("Notes gave 1 tool");

  await olga.open(team.path("providers?add=true"));
  await olga.dialog.getByRole("button", { name: "test.example/files" }).click();
  await olga.fill({ folder: "/srv/my files" });
  await expect(olga.dialog).toContainText("npx -y '@example/notes@1.2.3' '/srv/my files'");
  await olga.press("Continue");
  await expect(olga.field("Arguments")).toHaveValue("-y\n@example/notes@1.2.3\n/srv/my files");
});
