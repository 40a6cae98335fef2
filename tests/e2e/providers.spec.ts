import { tool } from "../fixtures/provider";
import { expect, test } from "./support/test";

test("the form puts errors beside their fields, and sends all that was typed", async ({ team, upstream }) => {
  const wiki = await upstream({ keyHeader: "X-Api-Key", keys: { "the-shared-key": ["search", "edit"] } });
  const olga = team.admin.browser;
  await olga.open(team.path("providers?add=true"));
  await olga.press("Custom server");
  await olga.field("Authentication").selectOption("shared");
  await olga.press("Add secret field");
  await olga.page.getByText("Headers, limits and declared tools").click();
  await olga.press("Add header");
  await olga.press("Add declared tool");
  await olga.fill({
    Name: "Wiki",
    Address: "wiki",
    "Field name": "apiKey",
    "Sent in header": "X-Api-Key",
    Secret: "the-shared-key",
    Header: "X-Space",
    Value: "handbook",
  });
  await olga.press("Add provider");
  await expect(olga.field("Address")).toBeFocused();
  await expect(olga.field("Address")).toHaveAccessibleDescription(
    /must be an https:\/\/ or http:\/\/ address/i,
  );
  await expect(olga.field("Tool name")).toHaveAccessibleDescription(/must not be empty/i);

  await olga.fill({ Address: wiki.url, "Tool name": "archive" });
  await olga.press("Add provider");
  await expect(olga.dialog).toContainText("Wiki gave 2 tools");
  expect(wiki.requests.at(-1)?.headers).toMatchObject({
    "x-api-key": "the-shared-key",
    "x-space": "handbook",
  });

  await olga.page.getByRole("link", { name: "Open provider" }).click();
  await olga.press("Edit");
  await olga.fill({ Name: "Handbook" });
  await olga.confirm("Save");
  await olga.seesPage("Handbook");

  await olga.goTo("My tools");
  await olga.press("Refresh Handbook");
  await expect(olga.page.getByText("Refreshed 1 overlay.")).toBeVisible();
  await expect(olga.rows("Hidden tools")).toContainText([/archive.*no schema/]);
});

test("the link that a client is given opens the key form, for its thread and every secret", async ({
  team,
}) => {
  const fields = [
    { name: "apiKey", header: "X-Api-Key" },
    { name: "account", header: "X-Account" },
  ];
  const tracker = await team.addProvider(
    { keyHeader: "X-Api-Key", keys: { key: ["deploy"] } },
    { auth: { type: "per-user", fields } },
  );
  const { browser: bob, api } = await team.join();
  const outdated = { apiKey: "revoked", account: "closed" };
  await api.put("members/me/connections/tracker", { secrets: outdated, thread: "release" });
  await bob.load((await api.turn("release")).providers[0]!.fixUrl!);

  await expect(bob.field("Thread")).toHaveValue("release");
  await bob.fill({ apiKey: "key" });
  await bob.press("Save key");
  await expect(bob.field("account")).toHaveAttribute("aria-invalid", "true");
  await bob.fill({ account: "bobs-account" });
  await bob.press("Save key");
  await expect(bob.dialog).toContainText("gave 1 tool");
  await bob.confirm("Done");
  expect(tracker.requests.at(-1)?.headers["x-account"]).toBe("bobs-account");
  expect(await bob.page.content()).not.toContain("bobs-account");

  await bob.press("Remove the key for tracker in the thread release");
  await bob.confirm("Remove key");
  await expect(bob.main).toContainText("No saved keys");
});

test("published tools reach a member without a key, until they are withdrawn", async ({ team }) => {
  await team.addProvider({ keys: { key: ["close_issue", "list_issues"] } });
  await team.admin.api.connect("key");
  const { browser: bob } = await team.join();
  await bob.open(team.path("tools"));
  await expect(bob.main).toContainText("No tools yet");

  const olga = team.admin.browser;
  await olga.open(team.path("providers/tracker"));
  await olga.press("Preview and publish");
  await expect(olga.rows("Preview")).toContainText([/close_issue.*added/, /list_issues.*added/]);
  expect((await team.admin.api.get("providers/tracker")) as object).toMatchObject({ published: null });
  await olga.confirm("Publish");

  await bob.poll();
  await bob.seesTools(["tracker__close_issue", "tracker__list_issues"]);
  await expect(bob.rows("Tools").first()).toContainText("published");
  await expect(bob.provider("Tracker")).toContainText("not connected");
  await expect(bob.main).toContainText(/Can use0 tools2\smore\swith\sa\skey/);

  await olga.press("Withdraw");
  await olga.confirm("Withdraw");
  await bob.poll();
  await expect(bob.main).toContainText("No tools yet");
});

test("moving, disabling and deleting a provider say who is affected", async ({ team, upstream }) => {
  await team.addProvider({ keys: { key: ["search"] } });
  await team.admin.api.connect("key");
  const olga = team.admin.browser;
  await olga.open(team.path("providers/tracker"));

  await olga.press("Edit");
  await olga.fill({ Address: (await upstream({})).url });
  await olga.press("Save");
  await expect(olga.page.getByRole("list", { name: "What will be lost" })).toContainText("1 connection");
  await olga.confirm("Save anyway");
  expect(await team.admin.api.items("members/me/connections")).toEqual([]);

  await olga.press("Disable");
  await olga.confirm("Disable");
  await expect(olga.main).toContainText("This provider is disabled");
  await olga.press("Enable");
  await expect(olga.main).not.toContainText("This provider is disabled");

  await olga.press("Delete");
  await expect(olga.dialog).toContainText("Every member loses its tools");
  await olga.confirm("Delete provider");
  await expect(olga.main).toContainText("No provider is in use");
});

test("markup in a provider's text stays text", async ({ team }) => {
  const markup = '<b data-from-provider>bold</b><img data-from-provider src="/missing">';
  const tools = [tool("search", { title: markup, description: markup }), tool("other")];
  await team.addProvider({ tools }, { name: markup });
  const olga = team.admin.browser;
  await olga.open(team.path("tools"));
  await expect(olga.provider(markup)).toContainText(markup);

  await olga.field("Search tools").fill("bold");
  await olga.seesTools(["tracker__search"]);
  await expect(olga.rows("Tools")).toContainText([markup]);
  await olga.press("tracker__search");
  await expect(olga.page).toHaveURL(/tool=tracker__search/);
  await olga.open(olga.page.url());

  await expect(olga.dialog.getByRole("heading")).toHaveText(markup);
  expect(JSON.parse(await olga.textOf("Definition"))).toMatchObject({ description: markup });
  await expect(olga.page.locator("[data-from-provider]")).toHaveCount(0);
});
