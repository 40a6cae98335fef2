import { JSON_TYPE, startRestService } from "../fixtures/rest-service";
import { expect, test } from "./support/test";

test("the form follows what is typed, and keeps client credentials through an edit", async ({
  sharedServer,
  upstream,
  team,
}) => {
  const wiki = await upstream({ keys: { "an-issued-token": ["read_page"] } });
  const endpoint = await startRestService();
  const issued = { headers: JSON_TYPE, body: '{"access_token":"an-issued-token"}' };
  endpoint.answer(issued, issued);
  const { browser: admin, api } = team.admin;

  await admin.open(team.path("providers"));
  await admin.button("Add provider").first().click();
  await admin.press("Custom server");
  await admin.fill({ Name: "Wiki", Slug: "No slug", Address: wiki.url });
  await admin.dialog.getByRole("button", { name: "Add provider" }).click();
  await expect(admin.field("Slug")).toHaveAttribute("aria-invalid", "true");
  await admin.fill({ Slug: "pages" });
  await expect(admin.field("Slug")).toHaveAttribute("aria-invalid", "false");

  await admin.field("Authentication").selectOption("oauth");
  await admin.page.getByText("OAuth client and scopes").click();
  expect(await admin.textOf("Redirect address")).toContain(`/connect/${team.slug}/pages/callback`);
  await admin.field("Authentication").selectOption("signed-identity");
  await expect(admin.dialog).toContainText(`${sharedServer.url}/t/${team.slug}`);
  await admin.field("Authentication").selectOption("client-credentials");
  await admin.fill({ "Token address": endpoint.url, "Client id": "robot", Scopes: "read write" });
  await admin.dialog.getByRole("button", { name: "Add provider" }).click();
  await expect(admin.field("Client secret")).toHaveAccessibleDescription(/is required/i);
  await admin.fill({ "Client secret": "the client's secret" });
  await admin.dialog.getByRole("button", { name: "Add provider" }).click();
  await expect(admin.dialog).toContainText("Wiki gave 1 tool");

  await admin.follow(team.path("providers/pages"));
  await admin.press("Edit");
  await admin.fill({ Scopes: "read" });
  await admin.dialog.getByRole("button", { name: "Save" }).click();
  await expect(admin.dialog).toBeHidden();
  expect((await api.get("providers/pages")).auth).toEqual({
    type: "client-credentials",
    tokenUrl: endpoint.url,
    clientId: "robot",
    scopes: ["read"],
  });
  expect((await api.turn()).tools).toMatchObject([{ upstreamName: "read_page" }]);
  await endpoint.close();
});
