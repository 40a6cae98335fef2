import { describe, expect, it } from "vitest";
import { addressSnippets } from "../../../../components/identity/clients/address-snippets";
import { tokenSnippets } from "../../../../components/identity/clients/token-snippets";
import { ADA_KEY, ADA_TOOLS, BOB_KEY, BOB_TOOLS, Caller, provider, seen, useGateway } from "../../harness";
import { expectBadInput, run } from "../../harness/command";
import { runHere } from "../../harness/command-here";
import { Folder } from "../../harness/folder";

const gateway = useGateway();

const fileWith = (mcpServers: object) => ({ name: "mcp.json", text: JSON.stringify({ mcpServers }) });
const entry = (url: string, key: string) => ({
  url,
  headers: { Authorization: `Bearer ${key}`, "X-Toolsets": "issues" },
});
const outcomesOf = ({ servers }: any) => servers.map(({ action, slug }: any) => `${action} ${slug}`);

describe("an import", () => {
  it("is previewed without a secret shown, a row written or a server contacted", async () => {
    const { ada } = gateway.tenant();
    const tracker = await provider();
    const before = await ada.items("audit");

    const answer = await ada.send("POST", "imports/preview", {
      file: fileWith({ tracker: entry(tracker.url, ADA_KEY), empty: { url: "" } }),
    });

    expect(answer.body).toMatchObject({
      servers: [{ action: "create", connects: true, settings: [{ use: "secret" }, { use: "static" }] }],
      warnings: [expect.stringContaining('"empty"')],
    });
    expect(answer.text).not.toContain(ADA_KEY);
    expect([await ada.items("audit"), tracker.requests]).toEqual([before, []]);
  });

  it("makes the provider, the importer's own connection and a token that works", async () => {
    const { ada, bob } = gateway.tenant();
    const tracker = await provider();

    const result = await ada.post("imports", { file: fileWith({ tracker: entry(tracker.url, ADA_KEY) }) });

    const { url, headers } = JSON.parse(result.replacement).mcpServers.toolscope;
    expect([url, headers]).toEqual([ada.mcp().url, { Authorization: `Bearer ${result.token}` }]);
    expect(seen(await new Caller(gateway, ada.tenant, { token: result.token }).turn()).tools).toEqual(
      ADA_TOOLS,
    );
    expect(tracker.requests[0]!.headers["x-toolsets"]).toBe("issues");
    expect(seen(await bob.turn())).toEqual({ status: "not_connected", tools: [] });
    expect(JSON.stringify([result, await gateway.dump(), gateway.logs])).not.toContain(ADA_KEY);
  });

  it("sends a header that may be a secret for the importer alone, unless they share it", async () => {
    const { ada, bob } = gateway.tenant();
    const [own, shared] = [await provider({ tools: ["read"] }), await provider({ tools: ["read"] })];
    const headers = { "X-Pin": "pin-483920", "X-Team": "team-blue" };
    const file = fileWith({ own: { url: own.url, headers }, shared: { url: shared.url, headers } });
    const share = Object.keys(headers).map((name) => ({ server: 1, name }));

    expect(await ada.status("POST", "imports", { file, share: [{ server: 1, name: "X-Typo" }] })).toBe(400);
    const preview = await ada.post("imports/preview", { file, share });
    await ada.post("imports", { file, share });

    expect([seen(await bob.turn(), "own").status, own.requests]).toEqual(["not_connected", []]);
    await ada.turn();
    for (const { requests } of [own, shared]) {
      expect(requests[0]!.headers).toMatchObject({ "x-pin": "pin-483920", "x-team": "team-blue" });
    }
    expect(seen(await bob.turn(), "shared").status).toBe("fresh");
    expect(JSON.stringify(preview)).not.toMatch(/483920|team-blue/);
    expect(JSON.stringify(await gateway.dump())).not.toContain("pin-483920");
    expect(outcomesOf(await ada.post("imports", { file }))).toEqual(["exists own", "exists shared"]);
  });

  it("skips Toolscope's own entry in every form, and says why", async () => {
    const { ada } = gateway.tenant();
    const { url } = ada.mcp();
    const alias = `https://alias.test/mcp/${ada.tenant}`;
    const snippets = [url, `${url}/profiles/scout`, alias]
      .flatMap((address) => [...addressSnippets(address), ...tokenSnippets(address, "tsk_token", null)])
      .filter(({ code }) => /^[[{]/.test(code));
    const renamed = [
      { url: `${url.replace("127.0.0.1", "localhost")}/providers/wiki/?thread=one` },
      { command: "npx", args: ["-y", "mcp-remote", url] },
      { command: "npx", args: ["toolscope@latest", "connect", alias] },
      { command: "cmd", args: ["/c", `toolscope connect ${url}`] },
      { url: alias, headers: { Authorization: "Bearer tsk_token" } },
    ].map((gateway) => fileWith({ gateway }));

    for (const file of [...snippets.map(({ code }) => ({ text: code })), ...renamed]) {
      expect((await ada.post("imports", { file })).servers, file.text).toMatchObject([
        { action: "skip", notes: [expect.stringContaining("Toolscope itself")] },
      ]);
    }
    const others = fileWith({ toolscope: { url: "https://other.test/mcp/theirs" }, wiki: { url: alias } });
    expect(outcomesOf(await ada.post("imports", { file: others }))).toEqual([
      "create toolscope-2",
      "create wiki",
    ]);
  });

  it("adds nothing twice, and keeps the connection that is there", async () => {
    const { tracker, ada } = await gateway.team();
    const file = fileWith({ tracker: entry(tracker.url, BOB_KEY), second: entry(tracker.url, BOB_KEY) });

    expect(outcomesOf(await ada.post("imports", { file }))).toEqual(["exists tracker", "create second"]);
    expect(outcomesOf(await ada.post("imports", { file }))).toEqual(["exists tracker", "exists second"]);

    const view = await ada.turn();
    expect([seen(view).tools, seen(view, "second").tools]).toEqual([ADA_TOOLS, BOB_TOOLS]);
  });

  it("sends no secret to a provider that has the same name and another address", async () => {
    const tenant = gateway.tenant();
    const other = await tenant.addProvider({ keys: {} });
    const file = fileWith({ tracker: entry((await provider()).url, ADA_KEY) });

    expect(outcomesOf(await tenant.ada.post("imports", { file }))).toEqual(["create tracker-2"]);

    await tenant.ada.turn();
    expect(other.requests).toEqual([]);
  });

  it("by a member connects them to the providers that exist, and adds none", async () => {
    const { tracker, cy, ada } = await gateway.team();
    const file = fileWith({ "My Issues": entry(tracker.url, BOB_KEY), wiki: { url: `${tracker.url}/wiki` } });

    const result = await cy.post("imports", { file });

    expect(outcomesOf(result)).toEqual(["exists tracker", "skip null"]);
    expect(result.servers[1].notes).toEqual([expect.stringContaining("only an admin")]);
    expect(seen(await cy.turn()).tools).toEqual(BOB_TOOLS);
    expect(await ada.items("providers")).toHaveLength(1);
  });

  it("leaves out and trusts the servers that were chosen, and one refusal stops no other", async () => {
    const { ada } = gateway.tenant();
    const at = (path: string, headers = {}) => ({ url: `http://127.0.0.1:1/${path}`, headers });
    const file = fileWith({
      a: at("a", { "Bad Name": "x" }),
      b: at("b", { "X-Key": "two\nlines" }),
      c: at("c"),
      d: at("d"),
    });

    const result = await ada.post("imports", { file, skip: [2], trusted: [3] });

    expect(result.servers).toMatchObject([
      { action: "skip", notes: [expect.stringContaining("header name")] },
      { action: "create", connects: false, refusal: expect.stringContaining("one line") },
      { action: "skip", refusal: null },
      { action: "create", refusal: null },
    ]);
    expect(await ada.items("providers")).toMatchObject([
      { slug: "b", trusted: false },
      { slug: "d", trusted: true },
    ]);
  });

  it("fills no variable from the server's environment", async () => {
    const { ada } = gateway.tenant();
    const tracker = await provider();

    await ada.post("imports", {
      file: fileWith({ tracker: { url: tracker.url, headers: { "X-A": "${PATH}" } } }),
    });

    expect([seen(await ada.turn()).status, tracker.requests]).toEqual(["not_connected", []]);
  });

  it("reads an upload's bytes as a command reads a file, and names the line that is broken", async () => {
    const { ada } = gateway.tenant();
    const base64 = Buffer.from('\ufeff[mcp_servers.a]\r\nurl = "https://a.test"', "utf16le").toString(
      "base64",
    );

    expect(outcomesOf(await ada.post("imports/preview", { file: { base64 } }))).toEqual(["create a"]);
    const fenced = { text: '```json\n{"a": {"url": "https://a.test"}}\n```\n' };
    expect(outcomesOf(await ada.post("imports/preview", { file: fenced }))).toEqual(["create a"]);
    expect(
      (await ada.send("POST", "imports", { file: { name: "x.json", text: '{"a":\n}' } })).body,
    ).toMatchObject({
      status: 400,
      errors: [{ field: "file", message: expect.stringContaining("x.json, line 2") }],
    });
  });
});

describe("toolscope import", () => {
  it("shares the value that --share names, and refuses a name that the file lacks", async () => {
    const wiki = { url: "https://wiki.test/mcp", headers: { "X-Team": "blue", "X-Door": "483920" } };
    const folder = await Folder.with({ config: { servers: { wiki } } });
    const sharing = (name: string) => runHere(["import", "config", "--share", name], {}, folder.path);

    const { stdout } = await sharing("wiki:X-Team");

    expect(stdout).toMatch(
      /X-Team: kept as it is, for every member\n.*X-Door: stored encrypted, in your own/,
    );
    expectBadInput(await sharing("wiki:X-Typo"), /--share wiki:X-Typo/);
  });

  it("prints a config's servers with no header value, and needs no server", async () => {
    const folder = await Folder.with({
      config: { servers: { wiki: entry("https://wiki.test/mcp", ADA_KEY) } },
    });

    const [json, text, missing] = await Promise.all([
      run(["import", "config", "--json"], {}, folder.path),
      runHere(["import", "config"], {}, folder.path),
      runHere(["import", "absent"], {}, folder.path),
    ]);

    expect(JSON.parse(json.stdout)).toEqual({
      servers: [
        {
          ...{ name: "wiki", transport: "http", url: "https://wiki.test/mcp", command: null, args: [] },
          ...{ headerNames: ["Authorization", "X-Toolsets"], envNames: [], disabled: false },
        },
      ],
      warnings: [],
    });
    expect(text.stdout).toContain("header Authorization: stored encrypted, in your own connection");
    expect(text.stdout).not.toContain(ADA_KEY);
    expectBadInput(missing, /absent: there is no such file/);
  });

  it("with --apply adds them, and prints the replacement in the client's dialect", async () => {
    const { ada } = gateway.tenant();
    const { url } = await provider();
    const folder = await Folder.with({
      config: `[mcp_servers.tracker]\nurl = "${url}"\nbearer_token = "${ADA_KEY}"`,
    });
    const env = { TOOLSCOPE_URL: gateway.url, TOOLSCOPE_TOKEN: ada.credential.token! };

    const exit = await runHere(
      ["import", "config", "--apply", "--tenant", ada.tenant, "--trusted"],
      env,
      folder.path,
    );

    expect(exit).toEqual({ code: 0, stdout: expect.stringContaining("[mcp_servers.toolscope]"), stderr: "" });
    const token = /Bearer (tsk_[\w-]+)/.exec(exit.stdout)![1];
    expect(seen(await new Caller(gateway, ada.tenant, { token }).turn()).tools).toEqual(ADA_TOOLS);
    expect(await ada.get("providers/tracker")).toMatchObject({ trusted: true });
  });
});
