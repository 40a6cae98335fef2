import { startOAuthProvider } from "../fixtures/oauth-provider";
import { CLIENT, startVendor, VENDORS } from "../fixtures/oauth-vendors";
import { expect, test } from "./support/test";
import { OPERATOR } from "./support/team";
import type { Visitor } from "./support/visitor";

async function consentAs(visitor: Visitor, login: string): Promise<void> {
  await visitor.press("Continue to Wiki");
  await visitor.field("Login").fill(login);
  await visitor.press("Continue");
}

test("OAuth is detected, and a member consents, allows more, is refused and reconnects", async ({
  sharedServer,
  visit,
}) => {
  const wiki = await startOAuthProvider();
  const admin = await visit(sharedServer, wiki.oidc.issuer);
  await admin.takeSession(OPERATOR);
  const api = await admin.api("oauth");
  await api.post("/tenants", { slug: "oauth" });
  await api.put("policy", { rules: [{ match: {}, permission: "allow" }] });

  await admin.open("/t/oauth/providers");
  await admin.button("Add provider").first().click();
  await admin.press("Custom server");
  await admin.fill({ Name: "Wiki", Address: wiki.url });
  await admin.field("Address").blur();
  await expect(admin.field("Authentication")).toHaveValue("oauth");
  await admin.dialog.getByRole("button", { name: "Add provider" }).click();
  await consentAs(admin, "bob");
  await expect(admin.dialog).toContainText("Wiki gave 2 tools");
  await admin.dialog.getByRole("link", { name: "See my tools" }).click();
  await expect(admin.rows("Tools")).toHaveCount(2);

  await api.post("members/me/calls", { name: "wiki__write_page" });
  await admin.poll();
  await admin.press("Allow more access");
  await expect(admin.dialog).toContainText("also asks for write");
  await consentAs(admin, "bob");
  await expect(admin.dialog).toContainText("Wiki gave 2 tools");
  expect((await api.post("members/me/calls", { name: "wiki__write_page" })).json).toContain("write_page ran");

  await wiki.revokeGrants();
  await api.post("overlays/refresh");
  await admin.open("/t/oauth/tools");
  await expect(admin.provider("Wiki")).toContainText(/rejected.*invalid_grant/s);
  await admin.press("Reconnect");
  await consentAs(admin, "bob");
  await expect(admin.dialog).toContainText("Wiki gave 2 tools");

  await admin.open("/t/oauth/connections");
  await admin.provider("Wiki").getByRole("button", { name: "Disconnect Wiki" }).click();
  await admin.confirm("Disconnect");
  await expect(admin.provider("Wiki")).toContainText("not connected");
  await wiki.close();
});

test("a server is picked from the catalog, and another's departures are shown and accepted", async ({
  team,
  visit,
  sharedServer,
}) => {
  const [slack, entra] = await Promise.all([startVendor(VENDORS.slack), startVendor(VENDORS.entra)]);
  const olga = await visit(sharedServer, slack.origin);
  await olga.takeSession(OPERATOR);
  // Every entry leads to the stand-in, so that nothing here can reach a vendor.
  await olga.page.route("**/server-catalog", async (route) => {
    const { servers } = (await (await route.fetch()).json()) as { servers: object[] };
    await route.fulfill({ json: { servers: servers.map((server) => ({ ...server, url: slack.url })) } });
  });
  const client = { "Client id": CLIENT.clientId, "Client secret": CLIENT.clientSecret };

  await olga.open(team.path("providers?add=true"));
  await olga.field("Search servers").fill("CHANNELS slack");
  await olga.dialog.getByRole("listitem").getByRole("button").click();
  expect(await olga.textOf("Redirect address")).toMatch(/\/slack\/callback$/);
  await olga.press("Add provider");
  await expect(olga.field("Client id")).toHaveAccessibleDescription(/is required/i);
  await olga.fill(client);
  await olga.press("Add provider");
  await olga.press("Continue to Slack");
  await expect(olga.dialog).toContainText("Slack gave 1 tool");

  await olga.open(team.path("providers?add=true"));
  await olga.press("Custom server");
  await olga.fill({ Name: "Wiki", Address: entra.url });
  await olga.press("Add provider");
  const accept = olga.field("Accept these departures");
  await expect(accept).toHaveAccessibleDescription(/nobody can connect/i);
  await expect(olga.dialog).toContainText(`another issuer, ${entra.origin}/{tenantid}/v2.0`);
  await accept.check();
  await olga.fill(client);
  await olga.press("Add provider");
  await expect(olga.button("Continue to Wiki")).toBeVisible();

  entra.habits.resource = "api://wiki";
  await olga.open(team.path("providers/wiki"));
  await olga.press("Edit");
  await expect(accept).toBeChecked();
  await olga.press("Check the sign-in");
  await expect(olga.dialog).toContainText("another resource, api://wiki");
  await expect(accept).not.toBeChecked();
  await accept.check();
  await olga.confirm("Save");
  expect((await team.admin.api.get("providers/wiki")).auth.departures).toMatchObject({
    otherResource: "api://wiki",
    omitResource: true,
  });
  await Promise.all([slack.close(), entra.close()]);
});
