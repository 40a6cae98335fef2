import { beforeAll, describe, expect, it } from "vitest";
import { PASSWORD, useGateway, type Caller } from "../../harness";

const OPERATOR = { email: "olga@home.test", role: "admin", operator: true, password: PASSWORD };
const gateway = useGateway({ tenants: { home: { members: [OPERATOR] } } });
let olga: Caller;

beforeAll(async () => {
  olga = await gateway.signIn(OPERATOR.email, PASSWORD, "home");
});

/** A tenant that the config file does not manage. */
async function ownTenant(slug: string): Promise<Caller> {
  await olga.post("/tenants", { slug });
  return olga.in(slug);
}

const settings = { text: '{"permissions":{"deny":["mcp__tracker__purge"]}}' };

const ITEMS: Record<string, (admin: Caller) => Promise<[method: string, path: string]>> = {
  tenant: () => Promise.resolve(["PATCH", ""]),
  member: (admin) => admin.put("members/ann").then(() => ["PUT", "members/ann"]),
  provider: (admin) =>
    admin
      .post("providers", { slug: "p", url: "http://127.0.0.1:9/mcp" })
      .then(() => ["PATCH", "providers/p"]),
  profile: (admin) => admin.post("profiles", { slug: "p", tools: [] }).then(() => ["PATCH", "profiles/p"]),
  projection: (admin) =>
    admin.post("projections", { name: "p", settings }).then(({ id }) => ["PATCH", `projections/${id}`]),
};

describe("an edit that says what it expects", () => {
  it.each(Object.keys(ITEMS))("of a %s: one of two rivals is refused with the difference", async (kind) => {
    const admin = await ownTenant(kind);
    const [method, path] = await ITEMS[kind]!(admin);
    await admin.send(method, path, { name: "first" });
    const save = (name: string, expected = "first") =>
      admin.send(method, path, { name, expected: { name: expected } });

    const answers = await Promise.all([save("one"), save("two")]);
    const [won, lost] = answers.toSorted((one, other) => one.status - other.status);
    expect([won!.status, lost!.status]).toEqual([200, 409]);
    const current = won!.body.name as string;
    expect(lost!.body.differences).toEqual([{ field: "name", expected: "first", current }]);

    expect((await save(current)).status).toBe(200);
    expect((await save("three", current)).body.name).toBe("three");
    expect(await admin.status(method, path, { expected: { id: "" } })).toBe(400);
  });

  it("keeps somebody else's change to another field", async () => {
    const tenant = gateway.tenant();
    const { ada } = tenant;
    const { email } = await tenant.join("dee", "admin");
    await ada.put(`members/${email}`, { role: "member" });
    const saved = await ada.put(`members/${email}`, { name: "Dee", expected: { name: null } });
    expect(saved).toMatchObject({ name: "Dee", role: "member" });

    await ada.post("profiles", { slug: "p", tools: ["a__*"], instructions: "Be brief." });
    expect(await ada.patch("profiles/p", { name: "Triage", expected: { name: "p" } })).toMatchObject({
      name: "Triage",
      tools: ["a__*"],
      instructions: "Be brief.",
    });
  });

  it("neither overwrites a member by adding it, nor brings a removed one back", async () => {
    const { ada } = gateway.tenant();
    await ada.put("members/ann", { groups: ["interns"], expected: null });
    expect(await ada.status("PUT", "members/ann", { groups: [], expected: null })).toBe(409);
    expect((await ada.get("members/ann")).groups).toEqual(["interns"]);

    await ada.delete("members/ann");
    expect(await ada.status("PUT", "members/ann", { disabled: true, expected: {} })).toBe(404);
    expect(await ada.status("GET", "members/ann")).toBe(404);
  });

  it("notices a webhook that was replaced at the same origin", async () => {
    const { ada } = gateway.tenant();
    const put = (path: string, expected?: object | null) =>
      ada.send("PUT", "webhook", { url: `http://127.0.0.1:9/${path}`, expected });
    expect([(await put("first", null)).status, (await put("second", null)).status]).toEqual([200, 409]);
    const { fingerprint } = (await ada.get("webhook")).webhook;
    expect((await put("private-path", { fingerprint })).status).toBe(200);

    const refused = await put("third", { fingerprint });
    expect(refused.status).toBe(409);
    expect(refused.text).not.toContain("private-path");
  });

  it.each([
    ["shared key", (secret: string) => ({ type: "shared", secret })],
    ["client secret", (clientSecret: string) => ({ type: "oauth", clientId: "app", clientSecret })],
  ])("notices a %s that was replaced, and no other edit", async (_, authWith) => {
    const { ada } = gateway.tenant();
    const add = (slug: string) =>
      ada.post("providers", { slug, url: "http://127.0.0.1:9/mcp", auth: authWith("first-secret") });
    const { fingerprint } = await add("p");
    expect((await add("twin")).fingerprint).not.toBe(fingerprint);
    const replace = (secret: string, expected?: object) =>
      ada.send("PATCH", "providers/p", { auth: authWith(secret), expected });

    await ada.patch("providers/p", { name: "Renamed" });
    const won = await replace("second-secret", { fingerprint });
    const lost = await replace("third-secret", { fingerprint });

    expect([won.status, lost.status]).toEqual([200, 409]);
    const current = won.body.fingerprint as string;
    expect(lost.body.differences).toEqual([{ field: "fingerprint", expected: fingerprint, current }]);
    expect((await ada.get("providers/p")).fingerprint).toBe(current);
    expect((await replace("third-secret")).status).toBe(200);
  });

  it("notices a service account's key that was given or replaced", async () => {
    const tenant = gateway.tenant();
    const { ada } = tenant;
    await tenant.addProvider({ keys: { one: ["first"], two: ["second"], three: ["third"] } });
    await ada.post("service-accounts", { id: "bot" });
    const put = (secret: string, expected: object | null, thread?: string) =>
      ada.status("PUT", "members/bot/connections/tracker", { secret, expected, thread });

    expect([await put("one", null), await put("three", null)]).toEqual([200, 409]);
    const [{ fingerprint }] = await ada.items("members/bot/connections");
    expect([await put("two", { fingerprint }), await put("three", { fingerprint })]).toEqual([200, 409]);
    expect(await put("three", null, "t1")).toBe(200);
    expect((await ada.turn(undefined, "bot")).tools).toMatchObject([{ upstreamName: "second" }]);
  });

  it("tells nobody what they could not read", async () => {
    const admin = await ownTenant("screened");
    await admin.post("providers", { slug: "p", command: "true", args: ["hunter2"], sandbox: false });
    const { url } = await admin.post("invitations", { email: "eve@screened.test", role: "admin" });
    await gateway
      .visitor()
      .post("/invitation/accept", { link: new URL(url).hash.slice(1), password: PASSWORD });
    const eve = await gateway.signIn("eve@screened.test", PASSWORD, "screened");
    const answer = await eve.send("PATCH", "providers/p", { expected: { args: [] } });
    expect(answer.body.differences).toEqual([{ field: "args", expected: [], current: ["[hidden]"] }]);
  });
});

describe("a shared key that an edit leaves out", () => {
  const KEY = "the-shared-upstream-key";
  const bearer = { name: "apiKey", header: "Authorization", prefix: "Bearer " };
  const region = { name: "region", header: "X-Region" };

  async function shared() {
    const tenant = gateway.tenant();
    const auth = { type: "shared", secret: KEY };
    const tracker = await tenant.addProvider({ keys: { [KEY]: ["search"] } }, { auth });
    const edit = (change: object) =>
      tenant.ada.send("PATCH", "providers/tracker", { auth: { type: "shared", ...change } });
    const tools = async () => (await tenant.ada.turn()).tools.map(({ upstreamName }) => upstreamName);
    return { ada: tenant.ada, tracker, edit, tools };
  }

  it("stays when its field is named, and when another is added", async () => {
    const { edit, tools } = await shared();
    expect((await edit({ fields: [bearer] })).status).toBe(200);
    expect(await tools()).toContain("search");
    expect((await edit({ fields: [bearer, region], secrets: { region: "eu-west" } })).status).toBe(200);
    expect(await tools()).toContain("search");
  });

  it("stays when a new field has no secret, which is refused", async () => {
    const { edit, tools } = await shared();
    const { body } = await edit({ fields: [{ ...bearer, name: "secret" }, region] });
    expect(body.errors).toEqual([{ field: "auth.secrets.region", message: "is required" }]);
    expect(await tools()).toContain("search");
  });

  it("still follows no move", async () => {
    const { ada } = await shared();
    const moved = { url: "http://127.0.0.1:9/mcp", auth: { type: "shared", fields: [bearer] } };
    expect((await ada.patch("providers/tracker", moved)).hasSharedSecret).toBe(false);
  });
});

it("names a tenant's own groups, the largest first", async () => {
  const { ada } = gateway.tenant();
  await (await ownTenant("other")).put("members/ann", { groups: ["foreign"] });
  await ada.put("members/ann", { groups: ["R&D, east", "sales"] });
  await ada.post("invitations", { email: "new@acme.test", groups: ["sales"] });
  expect(await ada.get("groups")).toEqual({ groups: ["sales", "R&D, east"] });
});
