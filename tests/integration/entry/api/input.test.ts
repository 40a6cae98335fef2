import { beforeAll, describe, expect, it } from "vitest";
import { useGateway } from "../../harness";

const gateway = useGateway({ tenants: { unchanged: {} } });
const url = "http://127.0.0.1:1/mcp";
const added = (more: object) => ["POST", "providers", { slug: "wiki", url, ...more }] as const;
const CONNECTION = "members/me/connections/tracker";

describe("bad input", () => {
  // Nothing here may change it, so one tenant serves every row.
  const { ada } = gateway.tenant("unchanged");
  beforeAll(() => ada.post("providers", { slug: "tracker", url, auth: { type: "per-user" } }));

  it.each([
    ["slug", ...added({ slug: "Not A Slug" })],
    ["slug", ...added({ slug: "toolscope" })],
    ["url", ...added({ url: "ftp://127.0.0.1/mcp" })],
    ["url", ...added({ url: undefined })],
    ["colour", ...added({ colour: "red" })],
    ["name", ...added({ name: "nul\0" })],
    ["headers", ...added({ headers: { "X-A": "a\r\nX-B: b" } })],
    ["headers", ...added({ headers: { Authorization: "Bearer in-the-clear" } })],
    ["auth", ...added({ auth: { type: "shared" } })],
    ["auth", ...added({ auth: { type: "per-user", secret: "not-shared" } })],
    ["tools", ...added({ tools: [{ name: "twice" }, { name: "twice" }] })],
    ["slug", "PATCH", "providers/tracker", { slug: "renamed" }],
    ["secret", "PUT", CONNECTION, {}],
    ["secret", "PUT", CONNECTION, { secret: "   " }],
    ["secret", "PUT", CONNECTION, { secret: "two\nlines" }],
    ["secrets", "PUT", CONNECTION, { secrets: { unknown: "value" } }],
    ["thread", "PUT", CONNECTION, { secret: "key", thread: "with space" }],
    ["access", "POST", "members/me/tokens", { name: "ci", access: "root" }],
    ["expiresIn", "POST", "members/me/tokens", { name: "ci", expiresIn: -1 }],
    ["profile", "POST", "members/me/tokens", { name: "ci", profile: "unknown" }],
    ["email", "POST", "invitations", { email: "no address" }],
    ["member", "PUT", "members/with%20space", {}],
    ["memeber", "POST", "overlays/evict", { memeber: "me" }],
    ["limit", "GET", "overlays?limit=0", undefined],
    ["cursor", "GET", "overlays?cursor=%00", undefined],
    ["since", "GET", "audit?since=yesterday", undefined],
    ["since", "GET", "audit?since=0000-01-01T00:00:00Z", undefined],
    ["until", "GET", "audit?until=9999-12-31T23:59:59-12:00", undefined],
  ])(
    "in %s of %s %s %j is a problem that names the field, and changes nothing",
    async (field, method, path, body) => {
      const before = await ada.items("audit");

      const answer = await ada.send(method, path, body);

      expect(answer.status).toBe(400);
      expect(answer.headers.get("content-type")).toContain("application/problem+json");
      expect(answer.body).toMatchObject({
        status: 400,
        title: expect.any(String),
        detail: expect.stringContaining(field),
      });
      expect(await ada.items("audit")).toEqual(before);
    },
  );

  it.each([
    ["broken JSON", "{", 400, /JSON/],
    ["a list", "[]", 400, /object/],
    ["a body nested too deeply", `{"tools":${"[".repeat(5000)}${"]".repeat(5000)}}`, 400, /128/],
    ["a body of more than 1 MiB", JSON.stringify({ name: "x".repeat(1_100_000) }), 413, /limit of 1 MiB/],
  ])("such as %s is refused with its cause", async (_, body, status, cause) => {
    const answer = await ada.send("POST", "providers", body);

    expect([answer.status, answer.body.detail]).toEqual([status, expect.stringMatching(cause)]);
  });

  it.each([
    ["GET", "providers/unknown"],
    ["GET", "providers/%00"],
    ["GET", "providers/%E0%A4%A"],
    ["GET", "members/nobody@nowhere.test/view"],
    ["DELETE", "members/me/tokens/not-an-id"],
    ["DELETE", "invitations/not-an-id"],
    ["GET", "jobs/not-an-id"],
    ["GET", "no/such/route"],
    ["GET", "/tenants/%00/members"],
  ])("such as %s %s is the caller's error", async (method, path) => {
    const { status, body } = await ada.send(method, path);

    expect(status).toBeOneOf([400, 404]);
    expect(body.status).toBe(status);
  });
});

describe("a variable in a body", () => {
  it("is never filled in", async () => {
    const tenant = gateway.tenant();
    const tracker = await tenant.addProvider({ tools: [] }, { headers: { "X-Path": "${PATH}" } });

    await tenant.ada.turn();

    expect(tracker.requests[0]!.headers["x-path"]).toBe("${PATH}");
  });
});
