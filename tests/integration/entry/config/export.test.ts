import { afterAll, beforeAll, expect, it } from "vitest";
import { parse } from "yaml";
import { filledConfigSchema } from "../../../../lib/entry/server/config/json-schema";
import { createAuthority } from "../../../fixtures/tls";
import { Gateway, PASSWORD, Person, tenantConfig } from "../../harness";
import { fileWith, OPERATORS, send } from "./sending";

// Not `useGateway`, whose tenant for each test would be part of every export.
const gateway = new Gateway();
beforeAll(() => gateway.start({ config: { tenants: [tenantConfig("ops", OPERATORS)] } }));
afterAll(() => gateway.dispose());
const operator = () => new Person(gateway, "ops", "ada");

const authority = await createAuthority();
const client = await authority.issue("client");
/** The harness resolves no name. */
const ADDRESS = "https://nowhere.invalid";
const LARGE = "9007199254740993";
/** Each secret has this in it. */
const SECRET = "never-shown-in-any-export-or-diff";
const CLIENT = { clientId: "id", clientSecret: SECRET, departures: { omitResource: true } };
const DOCUMENT = {
  openapi: "3.1.0",
  info: { title: "Notes", version: "1" },
  paths: { "/notes": { get: { responses: {} } } },
};

/** Gives every field of a tenant, and of what is in it, a value other than its default. Add a new field here. */
function everything(slug: string, openapi: string) {
  const token = { name: "ci", secret: `${SECRET}-${slug}`, access: "manage", thread: "t", profile: "reader" };
  return {
    slug,
    name: "no",
    instructions: "Write $${HOME} as it is.",
    maxToolName: 64,
    strategies: ["hints"],
    memberCallsPerMinute: 10,
    tenantCallsPerMinute: 100,
    maxTokenLifetime: 86_400,
    secretPatterns: [{ name: "badge", pattern: String.raw`\bB-\d{6}$` }],
    recordPayloads: true,
    members: [
      {
        email: `eve@${slug}.test`,
        name: "Eve",
        role: "admin",
        operator: true,
        password: PASSWORD,
        groups: ["sre"],
        tokens: [token],
      },
    ],
    providers: [
      {
        slug: "keyed",
        name: "Keyed",
        url: `${ADDRESS}/mcp?api_key=${SECRET}`,
        headers: { "X-Team": "core", "X-Api-Key": SECRET },
        auth: {
          type: "shared",
          fields: [
            { name: "a", header: "X-A" },
            { name: "b", query: "b" },
          ],
          secrets: { a: SECRET, b: SECRET },
        },
        tls: { ca: authority.cert.trim(), certificate: client.cert.trim(), key: client.key },
        forwardScope: true,
        trusted: true,
        pinned: true,
        mask: ["secret"],
        recordPayloads: true,
        maxTools: 5,
        timeout: 3,
        capabilities: ["search"],
        relay: ["sampling"],
        revision: "2025-11-25",
        tools: [{ name: "find", inputSchema: { type: "object" } }],
        overrides: { find: { name: "search", arguments: { team: "core", token: SECRET } } },
      },
      {
        slug: "program",
        command: "server",
        args: ["--token", SECRET],
        env: { API_KEY: SECRET, MODE: "fast" },
        cwd: "/srv",
        sandbox: false,
        shared: true,
      },
      { slug: "rest", url: ADDRESS, openapi, auth: { type: "shared", secret: SECRET } },
      {
        slug: "signed",
        url: ADDRESS,
        auth: { type: "oauth", clientId: "id", clientSecret: SECRET, scopes: ["read"] },
      },
      {
        slug: "with-client",
        url: ADDRESS,
        auth: { type: "client-credentials", tokenUrl: ADDRESS, ...CLIENT, audience: "reports" },
      },
      { slug: "with-exchange", url: ADDRESS, auth: { type: "token-exchange", issuer: ADDRESS, ...CLIENT } },
      { slug: "with-identity", url: ADDRESS, auth: { type: "signed-identity" } },
    ],
    profiles: [
      {
        slug: "reader",
        name: "Reader",
        tools: ["keyed__*"],
        instructions: "Read.",
        listing: "search",
        keep: ["keyed__find"],
      },
    ],
    policy: [
      { match: { provider: "keyed" }, permission: "ask", approver: "admin", note: "Ask." },
      { match: { after: "private", contains: "secret" }, permission: "ask", approver: { group: "sre" } },
      {
        match: { arguments: { amount: { above: 0.5, atMost: LARGE }, "to.*": "!no", on: false } },
        permission: "allow",
        quota: { calls: 20, per: "day" },
      },
    ],
    marks: [{ name: "private", match: { arguments: { id: { above: LARGE } } } }],
    webhook: { url: `${ADDRESS}/${SECRET}`, secret: SECRET },
  };
}

const SECTIONS = {
  discovery: { ttl: 5 },
  limits: { streams: 7 },
  store: { keepBackups: 1 },
  signIn: { oidc: { issuer: ADDRESS, clientId: "id", clientSecret: SECRET } },
};

async function applyEverything(slug: string, more = {}) {
  const entry = everything(slug, await fileWith(DOCUMENT));
  const applied = await send(operator(), "apply", { ...more, tenants: [entry] });
  expect(applied.status, applied.text).toBe(200);
  return { entry, applied };
}

/** The fields of the file, and of the items of its lists, such as tenants.members.email. */
function fieldsIn(schema: any, above: string[] = []): string[] {
  const LISTS = ["tenants", "members", "tokens", "providers", "profiles"];
  return Object.entries<any>(schema.properties).flatMap(([name, field]) =>
    LISTS.includes(name) ? fieldsIn(field.items, [...above, name]) : [...above, name].join("."),
  );
}

function has(value: any, [name, ...below]: string[]): boolean {
  if (Array.isArray(value) && name !== undefined) return value.some((item) => has(item, [name, ...below]));
  return name === undefined ? value !== undefined : has(value?.[name], below);
}

/** Expects a variable in the place of each secret, and all else as it is. */
function asExported(value: unknown): unknown {
  if (
    typeof value === "string" &&
    (value.includes(SECRET) || value.includes("PRIVATE KEY") || value.endsWith(".yaml"))
  )
    return expect.stringMatching(/^\$\{\w+:-\(stored\)\}$/);
  if (Array.isArray(value)) return value.map(asExported);
  if (typeof value !== "object" || value === null) return value;
  const fields = Object.entries(value).filter(([name]) => name !== "password");
  return Object.fromEntries(fields.map(([name, field]) => [name, asExported(field)]));
}

it("has every field of the config file, and no secret", async () => {
  const { entry, applied } = await applyEverything("all", SECTIONS);

  const { text } = await operator().get("/config");

  const file = parse(text, { version: "1.1" });
  const missing = fieldsIn(filledConfigSchema()).filter((field) => !has(file, field.split(".")));
  expect(missing, "give a new field a value in everything()").toEqual([
    "$schema",
    "tenants.members.password",
  ]);
  expect(file).toMatchObject(asExported(SECTIONS) as object);
  expect(file.tenants[0]).toMatchObject(asExported(entry) as object);
  expect(text + applied.text).not.toMatch(new RegExp(`${SECRET}|PRIVATE KEY|${PASSWORD}`));
});

it("changes nothing when it is applied, with or without its variables", async () => {
  const { entry } = await applyEverything("again");
  const { text } = await operator().get("/config");
  const { Provider, Member, Profile, Webhook, PolicyVersion, AuditRecord } = await gateway.dump();

  for (const variables of [
    {},
    { AGAIN_REST_SECRET: SECRET, AGAIN_REST_OPENAPI: entry.providers[2]!.openapi! },
  ])
    expect((await send(operator(), "apply", text, variables as never)).body).toMatchObject({
      changed: false,
    });

  expect(await gateway.dump()).toMatchObject({
    Provider,
    Member,
    Profile,
    Webhook,
    PolicyVersion,
    AuditRecord,
  });
  const rotated = await send(operator(), "diff", text, { AGAIN_REST_SECRET: "another" });
  expect(rotated.body.tenants.flatMap(({ changes }: any) => changes)).toMatchObject([
    { item: "provider rest" },
  ]);
});

it("takes a large integer without quotes as exactly that", async () => {
  await applyEverything("large");
  const { text } = await operator().get("/config?tenant=large");
  const bare = text.replaceAll(`"${LARGE}"`, LARGE);

  expect(bare).not.toBe(text);
  expect((await send(operator(), "diff", bare)).body.changed).toBe(false);
  expect((await send(operator(), "diff", bare.replace(LARGE, "9007199254740992"))).body.changed).toBe(true);
});

it("names the variable that a tenant without the secret needs", async () => {
  await applyEverything("first");
  const { text } = await operator().get("/config?tenant=first");

  const { status, body } = await send(operator(), "apply", text.replace("slug: first", "slug: second"));

  expect([status, body.detail]).toEqual([
    400,
    expect.stringContaining("set the variable FIRST_EVE_FIRST_TEST_CI_TOKEN"),
  ]);
});

it("serves at a start too, where the stored secrets stay in use", async () => {
  await applyEverything("started", SECTIONS);
  const { text } = await operator().get("/config");

  await gateway.start({ config: text });

  expect(gateway.runtime.services.signIn.oidc?.clientSecret).toBe(SECRET);
});
