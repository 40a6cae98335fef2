import { describe, expect, it } from "vitest";
import { DEFAULT_SETTINGS } from "../../../../lib/core/schemas/settings";
import { planImport } from "../../../../lib/formats/client-config/plan";
import { readClientConfig } from "../../../../lib/formats/client-config/read";
import { parseDocument } from "../../../../lib/formats/input/document";

const url = "https://wiki.test/mcp";

function plan(mcpServers: object, shared: string[] = []) {
  return planImport(
    readClientConfig(parseDocument("config", JSON.stringify({ mcpServers }), DEFAULT_SETTINGS.limits))
      .servers,
    shared.map((name) => ({ server: 0, name })),
  );
}
const stepFor = (entry: object, ...shared: string[]) => plan({ wiki: entry }, shared)[0]!;

describe("a header", () => {
  it.each([
    ["X-Toolsets", "issues,repos", "static"],
    ["X-Region", "${REGION:-eu}", "static"],
    ["X-Use-Auth", "true", "static"],
    ["Accept", "application/json", "dropped"],
    ["Authorization", "Bearer hunter2", "secret"],
    ["X-Api-Key", "hunter2", "secret"],
    ["X-Acme", "a1b2c3d4e5f6a7b8c9d0e1f2a3", "secret"],
    ["X-Pin", "483920", "secret"],
    ["X-Port-Code", "483920", "secret"],
    ["X-Door", "483920", "secret"],
    ["X-Word", "swordfish", "secret"],
    ["X-Word", "${WORD:-swordfish}", "secret"],
    ["X-Workspace", "<workspace id>", "per-member"],
    ...["${KEY}", "${KEY:-}", "$KEY", "{env:KEY}", "${input:key}", "${env:PATH}", "YOUR_KEY", "key_****"].map(
      (value) => ["Authorization", `Bearer ${value}`, "per-member"],
    ),
  ])("%s: %s is %s", (name, value, use) => {
    const { planned, provider, ownSecrets } = stepFor({ url, headers: { [name]: value } });

    expect(planned.settings).toMatchObject([{ name, use }]);
    expect(Object.keys(provider!.headers!)).toEqual(use === "static" ? [name] : []);
    expect(ownSecrets !== undefined).toBe(use === "secret");
  });

  it("with a token becomes the usual field, and loses a doubled scheme", () => {
    expect(stepFor({ url, headers: { Authorization: " bearer Bearer hunter2 " } })).toMatchObject({
      provider: { auth: { type: "per-user", fields: [{ name: "secret", prefix: "Bearer " }] } },
      ownSecrets: { secret: "hunter2" },
    });
  });

  it("is not stored while the connection lacks another", () => {
    const { planned, ownSecrets } = stepFor({
      url,
      headers: { "X-Key": "hunter2", "X-Secret": "${SECRET}" },
    });

    expect(ownSecrets).toBeUndefined();
    expect(planned.settings.map(({ use }) => use)).toEqual(["per-member", "per-member"]);
  });
});

describe("a variable", () => {
  it.each([
    ["LOG_LEVEL", "info", "static"],
    ["MAX_ROWS", "100", "static"],
    ["ALLOWED_COMMANDS", "ls,cat", "static"],
    ["NODE_OPTIONS", "--no-warnings", "static"],
    ["DB_PATH", "data/notes.db", "static"],
    ["API_URL", "https://api.test/v1", "static"],
    ["API_URL", "https://api.test/v1?k=483920", "secret"],
    ["WEBHOOK_URL", "https://chat.test/hooks/swordfish", "secret"],
    ["ACCOUNT", "483920", "secret"],
  ])("%s=%s is %s", (name, value, use) => {
    const { planned, provider } = stepFor({ command: "run", env: { [name]: value } });

    expect(planned.settings).toMatchObject([{ name, use }]);
    expect(JSON.stringify(provider).includes(value)).toBe(use === "static");
  });
});

describe("a value in an address or a command line", () => {
  it.each([
    [{ url: `${url}?door=swordfish` }, "door", "swordfish"],
    [{ url: "https://wiki.test/3f2a9c1e-77b0-4c1d-9e55-0a1b2c3d4e5f/mcp" }, "path", "3f2a9c1e"],
    [{ command: "run", args: ["--door", "483920"] }, "door", "483920"],
    [{ command: "run", args: ["--door=483920"] }, "door", "483920"],
    [{ command: "run", args: ["--header", "X-Door: 483920"] }, "X-Door", "483920"],
    [{ command: "run", args: ["serve", "3f2a9c1e77b04c1d9e55"] }, "2", "3f2a9c1e"],
    [{ command: "run", args: [`${url}?door=swordfish`] }, "door", "swordfish"],
  ])("as in %j is never shown, and is used only if it is shared", (entry, name, value) => {
    const [withheld, shared] = [stepFor(entry), stepFor(entry, name)];

    expect(withheld.planned).toMatchObject({ action: "skip", settings: [{ name, shareable: true }] });
    expect(shared.provider).toMatchObject(entry);
    expect(JSON.stringify([withheld, shared.planned])).not.toContain(value);
  });

  it("is left alone where it is a setting, a path, a package or a version", () => {
    const args = ["-y", "server@2025.11.25", "--port", "8080", "--from", "tool==10.20.30", "/srv/2024-2025"];

    expect(stepFor({ command: "npx", args }).planned).toMatchObject({ action: "create", args });
    expect(stepFor({ url: `${url}?toolsets=a,b&readonly=true` }).planned.action).toBe("create");
  });
});

describe("sharing", () => {
  const entry = { url, headers: { "X-Team": "blue", Authorization: "Bearer hunter2", "X-Pin": "483920" } };

  it("puts a setting into the definition, and leaves the secrets the importer's own", () => {
    expect(stepFor(entry, "X-Team")).toMatchObject({
      provider: { headers: { "X-Team": "blue" }, auth: { type: "per-user" } },
      ownSecrets: { Authorization: "hunter2", "X-Pin": "483920" },
    });
  });

  it("keeps secrets out of the definition, and takes all of them or none", () => {
    const { provider, sharedSecrets, ownSecrets } = stepFor(entry, ...Object.keys(entry.headers));

    expect([provider!.auth.type, provider!.headers]).toEqual(["shared", { "X-Team": "blue" }]);
    expect([sharedSecrets, ownSecrets]).toEqual([{ Authorization: "hunter2", "X-Pin": "483920" }, undefined]);
    expect(stepFor(entry, "X-Team", "X-Pin").planned).toMatchObject({
      action: "skip",
      notes: [expect.stringContaining("also has Authorization")],
    });
  });
});

describe("a server", () => {
  it.each([
    [{ url, disabled: true }, /turned off/],
    [{ url: "https://${HOST}/mcp" }, /write out HOST/],
    [{ url: "https://<host>/mcp" }, /placeholder/],
    [{ url: "https://ada:hunter2@wiki.test/mcp" }, /move it to a header/],
    [{ command: "run", args: ["--password", "hunter2"] }, /move it to env/],
    [
      { command: "run", env: Object.fromEntries([..."ABCDEFGHIJKLMNOPQ"].map((name) => [name, "x1"])) },
      /share those/,
    ],
    [{ command: "run", cwd: "./tools" }, /write out the whole path/],
  ])("such as %j is skipped", (entry, reason) => {
    expect(stepFor(entry)).toEqual({
      planned: expect.objectContaining({ action: "skip", notes: [expect.stringMatching(reason)] }),
    });
  });

  it("behind mcp-remote is added at its own address", () => {
    const args = [
      "-y",
      "mcp-remote@latest",
      url,
      "--header",
      "Authorization:${AUTH}",
      "--header",
      "X-Mode: b",
    ];

    expect(stepFor({ command: "npx", args, env: { AUTH: "Bearer hunter2" } })).toMatchObject({
      planned: { transport: "http", command: null },
      provider: { url, headers: { "X-Mode": "b" } },
      ownSecrets: { secret: "hunter2" },
    });
  });

  it("in a container gets its secrets from env", () => {
    expect(stepFor({ command: "docker", args: ["run", "-e", "API_KEY=hunter2", "image"] })).toMatchObject({
      provider: { args: ["run", "-e", "API_KEY", "image"], auth: { fields: [{ env: "API_KEY" }] } },
      ownSecrets: { API_KEY: "hunter2" },
    });
  });

  it("lets members give a secret in place of a variable, but not a path on the host", () => {
    const env = { API_KEY: "${KEY}", DATA_DIR: "${workspaceFolder}/data", TOKEN_FILE: "${TOKEN_FILE}" };

    const { settings } = stepFor({ command: "run", env }).planned;

    expect(settings.map(({ use }) => use)).toEqual(["per-member", "dropped", "dropped"]);
  });

  it("gets a slug of its own, whatever its name", () => {
    const names = ["Café Wiki!", "cafe_wiki", "toolscope", "维基", "x".repeat(40), "x".repeat(41)];

    const steps = plan(Object.fromEntries(names.map((name) => [name, { url }])));

    expect(steps.map(({ planned }) => planned.slug)).toEqual([
      ...["cafe-wiki", "cafe-wiki-2", "toolscope-2", "server"],
      ...["x".repeat(32), `${"x".repeat(30)}-2`],
    ]);
  });
});
