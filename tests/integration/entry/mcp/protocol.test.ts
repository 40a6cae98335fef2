import { describe, expect, it } from "vitest";
import { decodeHeader, META, MODERN_VERSION } from "../../../fixtures/mcp";
import { tool } from "../../../fixtures/provider";
import { BOB_KEY, useGateway } from "../../harness";

const gateway = useGateway({ limits: { mcpRequestBytes: 50_000 } });
const LIST_ISSUES = "tracker__list_issues";

function refusal(status: number, code: number) {
  return { status, error: { code } };
}

describe("a modern request", () => {
  it("to discover names the versions, and opens no session", async () => {
    const { result, headers } = await gateway.tenant().bob.mcp().handshake();

    expect(result).toMatchObject({ resultType: "complete", capabilities: { tools: { listChanged: true } } });
    expect(result.supportedVersions).toContain(MODERN_VERSION);
    expect(headers.get("mcp-session-id")).toBeNull();
  });

  it("to discover or to list is private, and uncached with ?thread=", async () => {
    const { bob } = await gateway.team();

    for (const method of ["server/discover", "tools/list"]) {
      const plain = await bob.mcp().request(method);
      const inThread = await bob.mcp({ thread: "one" }).request(method);

      expect(plain.result, method).toMatchObject({
        resultType: "complete",
        cacheScope: "private",
        ttlMs: expect.any(Number),
      });
      expect(inThread.result, method).toMatchObject({ cacheScope: "private", ttlMs: 0 });
    }
  });

  const MISMATCHES = [
    ["mcp-protocol-version", undefined],
    ["mcp-protocol-version", "2025-11-25"],
    ["mcp-method", undefined],
    ["mcp-method", "tools/list"],
    ["mcp-name", undefined],
    ["mcp-name", "tracker__watch_issue"],
    ["mcp-name", "=?base64?!!!?="],
  ] as const;

  it("with a header that is missing or differs is a mismatch, and nothing is sent", async () => {
    const { tracker, bob } = await gateway.team();

    for (const [header, value] of MISMATCHES) {
      const answer = await bob.mcp().call(LIST_ISSUES, {}, { [header]: value });
      expect(answer, `${header}: ${value}`).toMatchObject(refusal(400, -32020));
    }
    expect(tracker.calls()).toEqual([]);
  });

  it("of an unknown version is told the supported ones", async () => {
    const _meta = { [`${META}protocolVersion`]: "2099-01-01" };
    const client = gateway.tenant().bob.mcp();

    const answer = await client.request("tools/list", { _meta }, { "mcp-protocol-version": "2099-01-01" });

    expect(answer).toMatchObject(refusal(400, -32022));
    expect(answer.error!.data).toEqual({
      requested: "2099-01-01",
      supported: expect.arrayContaining([MODERN_VERSION]),
    });
  });

  it.each(["clientCapabilities", "protocolVersion"])(
    "without %s in _meta has invalid params",
    async (field) => {
      const _meta = { [`${META}${field}`]: undefined };

      expect(await gateway.tenant().bob.mcp().request("tools/list", { _meta })).toMatchObject(
        refusal(400, -32602),
      );
    },
  );

  it.each(["no/such", "ping"])("for the method %s is 404", async (method) => {
    expect(await gateway.tenant().bob.mcp().request(method)).toMatchObject(refusal(404, -32601));
  });

  it.each([-32002, -32042])("never gets a provider's legacy code %i", async (code) => {
    const { bob } = await gateway.team(
      {},
      { onCall: () => ({ error: { code, message: "From the provider." } }) },
    );

    const { text } = await bob.mcp().call(LIST_ISSUES);

    expect(text).toContain("From the provider.");
    expect(text).not.toContain(`"code":${code}`);
  });
});

describe("an argument marked x-mcp-header", () => {
  const properties = {
    region: { type: "string", "x-mcp-header": "Region" },
    page: { type: "object", properties: { size: { type: "integer", "x-mcp-header": "Size" } } },
  };

  async function setUp() {
    const team = await gateway.team({}, { era: "modern" });
    team.tracker.setKey(BOB_KEY, [tool("query", { inputSchema: { type: "object", properties } })]);
    return team;
  }

  it("is refused when its header is missing or differs", async () => {
    const { tracker, bob } = await setUp();

    for (const value of [undefined, "west"]) {
      const answer = await bob
        .mcp()
        .call("tracker__query", { region: "east" }, { "mcp-param-region": value });
      expect(answer, `${value}`).toMatchObject(refusal(400, -32020));
    }
    expect(tracker.calls()).toEqual([]);
  });

  it("is sent upstream beside the unknown Mcp-Param headers of a modern client", async () => {
    const { tracker, bob } = await setUp();
    const headers = { "mcp-param-region": "east", "mcp-param-other": "kept" };

    await bob.mcp().call("tracker__query", { region: "east" }, headers);

    expect(tracker.calls()[0]!.headers).toMatchObject(headers);
    expect(tracker.calls()[0]!.headers["mcp-param-size"]).toBeUndefined();
  });

  it("is taken from a legacy client's body, not its headers, and encoded if unsafe", async () => {
    const { tracker, bob } = await setUp();
    const args = { region: "süd\r\nX-Injected: 1", page: { size: 20 } };

    await bob.mcp({ era: "legacy" }).call("tracker__query", args, { "mcp-param-size": "999" });

    const { headers } = tracker.calls()[0]!;
    expect([decodeHeader(headers["mcp-param-region"]), headers["mcp-param-size"]]).toEqual([
      args.region,
      "20",
    ]);
  });
});

describe("a malformed request", () => {
  const call = (params: string) => `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`;
  const withArguments = (args: string) => call(`{"name":"${LIST_ISSUES}","arguments":${args}}`);

  const MALFORMED: [name: string, body: string, codes: number[]][] = [
    ["that is not JSON", "{", [-32700]],
    ["that is not JSON-RPC", '{"id":1}', [-32600]],
    ["with no tool name", call("{}"), [-32602]],
    ["with a repeated key", call(`{"name":"tracker__purge","name":"${LIST_ISSUES}"}`), [-32700, -32600]],
    ["with a key repeated in other spelling", withArguments('{"a":1,"\\u0061":2}'), [-32700, -32600]],
    ["nested too deeply", withArguments(`{"a":${"[".repeat(5000)}${"]".repeat(5000)}}`), [-32700, -32600]],
  ];

  it("is refused, and nothing is sent", async () => {
    const { tracker, bob } = await gateway.team();

    for (const [name, body, codes] of MALFORMED)
      expect(codes, name).toContain((await bob.mcp({ era: "legacy" }).post(body)).error?.code);
    expect(tracker.calls()).toEqual([]);
  });

  it("that is too large gets 413, naming the limit", async () => {
    const { status, text } = await gateway
      .tenant()
      .bob.mcp()
      .call(LIST_ISSUES, { text: "x".repeat(60_000) });

    expect([status, text]).toEqual([413, expect.stringContaining("limit of 50000 bytes")]);
  });

  it("of a legacy client for an unknown method is not a 404, which would end its session", async () => {
    const client = gateway.tenant().bob.mcp({ era: "legacy" });
    await client.handshake();

    expect(await client.request("no/such")).toMatchObject(refusal(200, -32601));
  });
});
