import * as v2 from "@modelcontextprotocol/client";
import { UnauthorizedError as UnauthorizedV1 } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { OAuthMemory } from "../../../fixtures/oauth-memory";
import { listenWithTls } from "../../../fixtures/tls";
import { BOB_KEY, KEYS, useGateway } from "../../harness";
import { CALLBACK, trustLoopbackCertificate } from "../../harness/oauth-client";

const publisher = await listenWithTls((_, response) => {
  response.writeHead(200, { connection: "close" });
  response.end(
    JSON.stringify({ client_id: DOCUMENT, client_name: "Published agent", redirect_uris: [CALLBACK] }),
  );
});
const DOCUMENT = `${publisher.origin}/client.json`;
afterAll(() => publisher.close());

const gateway = useGateway({ env: { TOOLSCOPE_CLIENT_DOCUMENTS: DOCUMENT } });
const INFO = { name: "official", version: "1.0.0" };

interface Sdk {
  readonly unauthorized: unknown;
  client(): any;
  transport(url: URL, authProvider: OAuthMemory): any;
  finish(transport: any, answer: URLSearchParams): Promise<void>;
}

const V1: Sdk = {
  unauthorized: UnauthorizedV1,
  client: () => new ClientV1(INFO),
  transport: (url, authProvider) => new TransportV1(url, { authProvider }),
  finish: (transport, answer) => transport.finishAuth(answer.get("code")),
};

const v2In = (mode: "legacy" | "auto"): Sdk => ({
  unauthorized: v2.UnauthorizedError,
  client: () => new v2.Client(INFO, { versionNegotiation: { mode } }),
  transport: (url, authProvider) => new v2.StreamableHTTPClientTransport(url, { authProvider }),
  finish: (transport, answer) => transport.finishAuth(answer),
});

describe.each([
  ["1.x client", V1],
  ["2.x client with sessions", v2In("legacy")],
  ["2.x client at 2026-07-28", v2In("auto")],
])("given only an address, the official %s", (_, sdk) => {
  it.each([
    ["registers", "", "tracker__list_issues"],
    ["uses its metadata document", "/providers/tracker/", "list_issues"],
    ["registers where its document is out of reach", "", "tracker__list_issues"],
  ])("%s, signs in, refreshes, and asks again once revoked", async (way, path, name) => {
    const tenant = gateway.tenant();
    await tenant.addProvider({ keys: KEYS });
    const { session } = await tenant.signInCy();
    await session.connect(BOB_KEY);
    const usesDocument = way === "uses its metadata document";
    if (usesDocument) await trustLoopbackCertificate();
    // The server checks once an hour.
    gateway.advance(3600);
    const memory = new OAuthMemory(CALLBACK, way === "registers" ? undefined : DOCUMENT);
    const url = new URL(session.mcp({ path }).url);

    const first = sdk.transport(url, memory);
    await expect(sdk.client().connect(first)).rejects.toBeInstanceOf(sdk.unauthorized);
    const query = memory.authorizationUrl!.search;
    const { redirectTo } = await session.post("/authorization/decide", { query, allow: true });
    await sdk.finish(first, new URL(redirectTo).searchParams);

    const client = sdk.client();
    await client.connect(sdk.transport(url, memory));
    onTestFinished(() => client.close());
    const call = async () => (await client.callTool({ name, arguments: {} })).isError ?? false;
    expect(await call()).toBe(false);

    const expiring = memory.tokens();
    gateway.advance(3600);
    expect(await call()).toBe(false);
    expect(memory.tokens().refresh_token).not.toBe(expiring.refresh_token);

    const [listed] = await session.items("members/me/clients");
    expect(listed.name).toBe(usesDocument ? "Published agent" : "Desktop agent");
    await session.delete(`members/me/clients/${listed.id}`);
    await expect(call()).rejects.toBeInstanceOf(sdk.unauthorized);
    expect(memory.authorizationUrl!.search).not.toBe(query);
  });
});
