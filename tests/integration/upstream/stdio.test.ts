import { describe, expect, it } from "vitest";
import { isRunning, KEY_IN_ENV } from "../../fixtures/stdio-provider";
import { ADA_KEY, BOB_KEY, seen, stateOf, useGateway } from "../harness";
import { operated, program, said, withProgram } from "./stdio-team";

const gateway = useGateway({
  everyTenant: operated,
  discovery: { timeout: 50, turnBudget: 50, maxListingBytes: 1_000_000 },
  limits: { resultBytes: 1_000_000 },
});
const team = (...rest: [Parameters<typeof withProgram>[1]?, object?]) =>
  withProgram(gateway.tenant(), ...rest);
const LOCAL = { provider: "local" };

describe.each(["legacy", "modern"] as const)("a %s program", (era) => {
  it("serves both eras of client from one process, with one handshake and one list", async () => {
    // Otherwise a second process would be tried for the legacy client.
    const { local, ada, bob } = await team({ era }, era === "modern" ? { revision: "2026-07-28" } : {});
    const arguments_ = '{\r\n"big":9007199254740993\n}';
    const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"local__whoami","arguments":${arguments_}}}`;

    const modern = await said(bob.mcp(), "whoami");
    const legacy = JSON.parse(
      (await bob.mcp({ era: "legacy", thread: "other" }).post(body)).result.content[0].text,
    );

    expect(local.pids).toEqual([modern.pid]);
    expect(legacy.line).toContain('"big":9007199254740993');
    expect(local.received("tools/list")).toHaveLength(1);
    expect(local.received().slice(-2)).toMatchObject([{ method: "tools/call" }, { method: "tools/call" }]);
    expect((await ada.get("providers/local/transport")).transport).toBe("stdio");
  });

  it("changes its list for the member whose process it is, and for no other", async () => {
    const { local, ada, bob } = await team({ era });
    await ada.turn();

    await said(bob.mcp(), "grow");

    await expect.poll(() => bob.mcp().names()).toContain("local__grown");
    expect(await ada.mcp().names()).not.toContain("local__grown");
    expect(local.pids).toHaveLength(2);
  });

  it("is told of a call that was cancelled", async () => {
    const { local, bob } = await team({ era });
    const client = bob.mcp();
    const hangUp = new AbortController();
    const body = client.message("tools/call", {
      name: "local__hold",
      arguments: {},
      _meta: { progressToken: 1 },
    });
    await client.fetch(
      "POST",
      body,
      { "mcp-method": "tools/call", "mcp-name": "local__hold" },
      hangUp.signal,
    );

    hangUp.abort();

    const cancelled = () => local.received("notifications/cancelled").map(({ params }) => params.requestId);
    await expect.poll(cancelled).toContain(local.received("tools/call")[0]!.id);
  });
});

describe("the handshake", () => {
  it.each(["refuse", "refuse-without-id", "ignore", "exit"] as const)(
    "finds a legacy program that meets the probe with %s, and probes no more",
    async (probe) => {
      const { local, ada, bob } = await team({ probe });

      expect(seen(await bob.turn(), "local").status).toBe("fresh");
      expect(seen(await ada.turn(), "local").status).toBe("fresh");

      expect(local.received("server/discover")).toHaveLength(1);
      expect(await ada.get("providers/local/transport")).toEqual({
        transport: "stdio",
        revision: "2025-06-18",
      });
    },
  );
});

describe("a process", () => {
  it("belongs to one member and connection, and gets that key and no more of the server's environment", async () => {
    const { local, ada, bob } = await team({}, { auth: KEY_IN_ENV, env: { MODE: "test" } });
    const literal = ["$HOME; echo `id`", "", "two words"];
    await ada.patch("providers/local", { cwd: local.folder, args: [...local.definition.args, ...literal] });
    await ada.connect(ADA_KEY, LOCAL);
    await bob.connect(BOB_KEY, LOCAL);
    await bob.connect("a-key-for-one-thread", { ...LOCAL, thread: "one" });

    const clients = [ada.mcp(), bob.mcp(), bob.mcp({ thread: "one" }), bob.mcp({ thread: "two" })];
    const answers = await Promise.all(clients.map((client) => said(client, "whoami")));

    const keys = [ADA_KEY, BOB_KEY, "a-key-for-one-thread", BOB_KEY];
    expect(answers.map(({ keyBackwards }) => [...keyBackwards].reverse().join(""))).toEqual(keys);
    expect(local.pids).toHaveLength(3);
    expect(answers[0]).toMatchObject({ cwd: local.folder, argv: literal, env: { PATH: process.env.PATH } });
    const names = Object.keys(answers[0].env).filter(
      (name) => !/^(PATH|HOME|PWD|TMPDIR|TEMP|TMP|__CF_\w+)$/.test(name),
    );
    const isCache = (name: string) => answers[0].env[name].includes("/caches/");
    expect(names.filter((name) => !isCache(name)).sort()).toEqual(["KEY", "MODE"]);
  });

  it("gives each of two callers their own progress and answer, under the same token", async () => {
    const { local, bob } = await team();
    const hold = (label: string) =>
      bob
        .mcp({ thread: label })
        .request("tools/call", { name: "local__hold", arguments: { label }, _meta: { progressToken: 1 } });
    const calls = [hold("one"), hold("two")];
    await expect.poll(() => local.received("tools/call")).toHaveLength(2);

    await said(bob.mcp(), "release");

    expect(await Promise.all(calls)).toMatchObject(
      ["one", "two"].map((label) => ({
        notifications: [{ params: { progressToken: 1, message: label } }],
        result: { content: [{ text: `"${label}"` }] },
      })),
    );
  });

  it.each([
    ["exit", "exited with code 3"],
    ["flood", "limit of 1000000 bytes"],
    ["nonsense", "neither a result nor an error"],
  ])(
    "that fails in %s gives an answer that names provider and cause, and the call is not repeated",
    async (tool, cause) => {
      const { local, bob } = await team();

      const { result } = await bob.mcp().call(`local__${tool}`);

      expect(result).toMatchObject({
        isError: true,
        content: [{ text: expect.stringMatching(`local.*${cause}`) }],
      });
      expect(local.received("tools/call")).toHaveLength(1);
      expect(isRunning((await said(bob.mcp(), "whoami")).pid)).toBe(true);
    },
  );

  it.each([
    [{ command: "no-such-command --flag" }, "not found (arguments belong in args)"],
    [{ cwd: "/no/such/folder" }, "its folder does not exist"],
    [{ command: import.meta.filename }, "may not be executed"],
  ])("that cannot be started with %j fails, and says why", async (definition, cause) => {
    const { bob } = await team({}, definition);

    expect(stateOf(await bob.turn(), "local")).toMatchObject({
      status: "failed",
      failure: { message: expect.stringContaining(cause) },
    });
  });
});

describe("standard error", () => {
  it("is shown to operators alone, without secrets, also after the process has gone", async () => {
    const stderr = [
      "The key \u001b[31m$KEY\u001b[0m is wrong.\n",
      `In halves: ${BOB_KEY.slice(0, 9)}`,
      `${BOB_KEY.slice(9)}\n${"x".repeat(495)}$KEY\n`,
      `${btoa(BOB_KEY)} and a-static-token`,
    ];
    const definition = { auth: KEY_IN_ENV, env: { API_TOKEN: "a-static-token" } };
    const { ada, bob, cy, ida } = await team({ stderr, exitAtStart: true }, definition);
    await bob.connect(BOB_KEY, LOCAL);

    expect(stateOf(await bob.turn(), "local").failure?.message).toBe("The process exited with code 7.");

    const newest = async () => (await ada.items("providers/local/processes"))[0];
    await expect.poll(newest).toMatchObject({ member: bob.email, ending: "exited with code 7" });
    expect((await newest()).stderr.toSorted()).toEqual([
      "In halves: [redacted]",
      "The key [redacted] is wrong.",
      "[not a message, on stdout] Starting, on the wrong stream…",
      expect.stringMatching(/^\[redacted\]=* and \[redacted\]$/),
      `${"x".repeat(495)}[reda…`,
    ]);
    for (const other of [bob, cy, ida, ada.agent]) {
      expect(await other.status("GET", "providers/local/processes")).toBe(403);
    }
    expect(gateway.logs.join()).not.toContain("is wrong");
  });
});

describe("a definition with a command", () => {
  it("is added and changed by operators alone, and its arguments are shown to no one else", async () => {
    const { local, ada, bob, cy, ida } = await team({}, { env: { DSN: "postgres://a:hunter2@db" } });
    const remote = { slug: "remote", url: "http://127.0.0.1:1/mcp" };
    await cy.post("providers", remote);

    const refused = [
      await cy.status("POST", "providers", { slug: "mine", ...local.definition }),
      await cy.status("PATCH", "providers/remote", local.definition),
      await cy.status("PATCH", "providers/local", { name: "Mine" }),
      await cy.status("PATCH", "providers/local", { url: remote.url, command: null }),
      await cy.status("PATCH", "providers/local", { sandbox: false }),
      await cy.status("PATCH", "providers/local", { env: { NODE_OPTIONS: "--inspect" } }),
    ];

    expect(refused).toEqual([403, 403, 403, 403, 403, 403]);
    expect((await ada.get("providers/local")).args).toEqual(local.definition.args);
    for (const other of [bob, cy, ida]) {
      const paths = ["providers", "providers/local", "audit"];
      const answers = await Promise.all(paths.map((path) => other.send("GET", path)));
      expect(answers.map(({ text }) => text).join()).not.toMatch(/hunter2|stdio-server/);
    }
    expect(await ada.patch("providers/local", { url: remote.url })).toMatchObject({
      command: null,
      args: [],
    });
  });

  it("loses its members' secrets with any change to what runs, and with no other", async () => {
    const env = { A: "1", B: "2" };
    const { local, ada, bob } = await team({}, { auth: KEY_IN_ENV, env });
    const connectionsAfter = async (change: object) => {
      await bob.connect(BOB_KEY, LOCAL);
      return (await ada.patch("providers/local", change)).connections;
    };

    expect(await connectionsAfter({ name: "Renamed", env: { B: "2", A: "1" } })).toBe(1);
    expect(await connectionsAfter({ sandbox: false })).toBe(1);
    for (const change of [{ command: "node" }, { args: [] }, { env: {} }, { cwd: local.folder }]) {
      expect(await connectionsAfter(change), JSON.stringify(change)).toBe(0);
    }
  });

  it("loses its shared secret in the same way", async () => {
    const { ada, bob } = await team({}, { auth: { ...KEY_IN_ENV, type: "shared", secret: ADA_KEY } });
    expect((await said(bob.mcp(), "whoami")).env.KEY).toBe("[redacted]");

    expect((await ada.patch("providers/local", program().definition)).hasSharedSecret).toBe(false);
    expect(seen(await bob.turn(), "local").status).toBe("not_connected");
  });

  it("is refused at the field that does not fit", async () => {
    const { ada } = gateway.tenant();
    const [command, url] = ["node", "http://127.0.0.1:1/mcp"];
    const secretIn = (field: object) => ({ type: "per-user", fields: [{ name: "key", ...field }] });
    const cases: [string, object][] = [
      ["url", {}],
      ["command", { command, url }],
      ["command", { command: ["node", "server.js"] }],
      ["args", { url, args: ["x"] }],
      ["args.0", { command, args: [8080] }],
      ["args.0", { command, args: ["a\0b"] }],
      ["env.A=B", { command, env: { "A=B": "" } }],
      ["cwd", { command, cwd: "relative" }],
      ["sandbox", { url, sandbox: false }],
      ["headers", { command, headers: { "X-A": "b" } }],
      ["forwardScope", { command, forwardScope: true }],
      ["auth.type", { command, auth: { type: "oauth" } }],
      ["auth.fields", { command, auth: { type: "per-user" } }],
      ["auth.fields.0.header", { command, auth: secretIn({ header: "X-Key" }) }],
      ["auth.fields.0.env", { url, auth: secretIn({ env: "KEY" }) }],
      ["auth.fields.0.env", { command, auth: secretIn({ env: "NODE_OPTIONS" }) }],
      ["env.KEY", { command, env: { KEY: "x" }, auth: KEY_IN_ENV }],
    ];

    for (const [field, definition] of cases) {
      const { status, body } = await ada.send("POST", "providers", { slug: "local", ...definition });
      expect([status, body.errors?.[0].field], JSON.stringify(definition)).toEqual([400, field]);
    }
  });
});
