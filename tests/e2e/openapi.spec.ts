import { listenOnLoopback } from "../fixtures/loopback";
import { check } from "./support/accessibility";
import { expect, test } from "./support/test";

function documentFor(origin: string, ...operations: string[]): string {
  const paths = operations.map(
    (name) => `  /${name}/{id}:
    get:
      operationId: ${name}
      parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
`,
  );
  return `openapi: 3.1.0
info: { title: Billing API, version: "1" }
servers: [{ url: "${origin}/v1" }]
paths:
${paths.join("")}  /refunds: { $ref: "other.yaml#/refunds" }
`;
}

function file(buffer: Buffer) {
  return { name: "billing.yaml", mimeType: "application/yaml", buffer };
}

test("an OpenAPI document is uploaded, tried, and later replaced by text and by an address", async ({
  team,
}) => {
  const service = await listenOnLoopback((request, response) => {
    if (request.url === "/openapi.yaml") response.end(documentFor(service.origin, "payments"));
    else response.setHeader("content-type", "application/json").end(JSON.stringify({ asked: request.url }));
  });
  const { browser: olga, api } = team.admin;
  const listed = async () => (await api.turn()).tools.map(({ name }) => name);
  await olga.open(team.path("providers?add=true"));
  await olga.press("Custom server");
  await olga.field("Kind").selectOption("openapi");
  await olga.field("Authentication").selectOption("none");
  await olga.fill({ Name: "Billing" });
  await olga.press("Add provider");
  await expect(olga.field("File")).toHaveAccessibleDescription(/is required/i);

  await olga.field("File").setInputFiles(file(Buffer.from("title: Gebühren", "latin1")));
  await expect(olga.dialog).toContainText("billing.yaml is not UTF-8 text");
  await olga.field("File").setInputFiles(file(Buffer.from("just: words")));
  await expect(olga.dialog).toContainText("The document could not be read");
  await olga
    .field("File")
    .setInputFiles(file(Buffer.from(`\ufeff${documentFor(service.origin, "invoices")}`, "utf16le")));
  await expect(olga.dialog).toContainText(/Billing API has 1 operation.*refunds/);
  await expect(olga.field("Base address")).toHaveValue(`${service.origin}/v1`);
  await check(olga, "Base address");
  await olga.press("Add provider");
  await expect(olga.dialog).toContainText("Billing gave 1 tool");

  await olga.follow(team.path("tools?tool=billing__invoices&panel=try"));
  await olga.fill({ id: "a b" });
  await olga.press("Run");
  expect(JSON.parse(await olga.textOf("Text"))).toEqual({ asked: "/v1/invoices/a%20b" });

  await olga.follow(team.path("providers/billing"));
  await olga.press("Edit");
  await olga.fill({ Name: "Invoices" });
  await olga.confirm("Save");
  expect(await listed()).toEqual(["billing__invoices"]);

  await olga.press("Edit");
  await olga.field("OpenAPI document").selectOption("paste");
  await olga.fill({ "Its text": documentFor(`${service.origin}/moved`, "customers", "invoices") });
  await expect(olga.dialog).toContainText("It suggests the base address");
  await expect(olga.field("Base address")).toHaveValue(`${service.origin}/v1`);
  await olga.confirm("Save");
  expect(await listed()).toEqual(["billing__customers", "billing__invoices"]);

  await olga.press("Edit");
  await olga.field("OpenAPI document").selectOption("url");
  await olga.fill({ "The document's address": `${service.origin}/openapi.yaml` });
  await olga.page.keyboard.press("Tab");
  await expect(olga.dialog).toContainText("has 1 operation");
  await olga.confirm("Save");
  expect(await listed()).toEqual(["billing__payments"]);
  await service.close();
});
