import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { PASSWORD, provider, useGateway, type Gateway } from "../../harness";

/** Written by hand, since fetch chooses Host and the version of HTTP itself. */
async function statusOf(gateway: Gateway, path: string, headers: object, version = "1.1"): Promise<number> {
  const { host, port } = new URL(gateway.url);
  const lines = Object.entries({ host, connection: "close", ...headers }).map((pair) => pair.join(": "));
  const socket = connect(Number(port), "127.0.0.1");
  socket.write([`GET ${path} HTTP/${version}`, ...lines, "", ""].join("\r\n"));
  return Number((await text(socket)).split(" ")[1]);
}

const METADATA = "/.well-known/oauth-authorization-server";

describe("a server that is set up for its own machine", () => {
  const gateway = useGateway({ env: { TOOLSCOPE_METRICS_TOKEN: "for-metrics" } });

  it.each([
    [{ "x-forwarded-for": "192.0.2.1" }, "1.1"],
    [{ "x-forwarded-for": "127.0.0.1" }, "1.1"],
    [{ forwarded: "for=192.0.2.1" }, "1.1"],
    [{ "x-real-ip": "192.0.2.1" }, "1.1"],
    [{ "x-envoy-external-address": "192.0.2.1" }, "1.1"],
    [{ via: "1.1 Caddy" }, "1.1"],
    [{ host: "tools.example.test" }, "1.1"],
    [{ host: "localhost.example.test" }, "1.1"],
    [{}, "1.0"],
  ])("takes %j in HTTP/%s for a proxy's, and answers only its health checks", async (headers, version) => {
    const paths = ["/metrics", METADATA, "/mcp/t1", "/api/v1/account", "/healthz", "/readyz"];
    const withToken = { ...headers, authorization: "Bearer for-metrics" };

    const statuses = await Promise.all(paths.map((path) => statusOf(gateway, path, headers, version)));

    expect(statuses).toEqual([401, 403, 403, 403, 200, 200]);
    expect(await statusOf(gateway, "/metrics", withToken, version)).toBe(200);
  });

  it.each(["localhost:3000", "[::1]:3000", "tools.localhost", "host.docker.internal:3000"])(
    "answers to the name %s",
    async (host) => {
      expect(await statusOf(gateway, "/metrics", { host })).toBe(200);
      expect(await statusOf(gateway, METADATA, { host })).toBe(200);
    },
  );

  it("reaches no local port for an admin who came through a proxy, and names the remedy", async () => {
    const { ada } = gateway.tenant();
    const local = await provider({ tools: ["ping"] });

    const proxied = await ada.send(
      "POST",
      "mcp/inspect",
      { url: local.url },
      { "x-forwarded-for": "192.0.2.1" },
    );

    expect(proxied).toMatchObject({
      status: 403,
      body: { detail: expect.stringContaining("TOOLSCOPE_URL") },
    });
    expect(local.requests).toEqual([]);
    await ada.post("mcp/inspect", { url: local.url });
    expect(local.requests).not.toEqual([]);
  });

  it("serves its own machine through a local proxy that TOOLSCOPE_URL names, but no metrics", async () => {
    await gateway.start({ env: { TOOLSCOPE_URL: "http://localhost:8080" } });
    const statusFor = (path: string, hops: string) => statusOf(gateway, path, { "x-forwarded-for": hops });

    expect(await statusFor(METADATA, "::1")).toBe(200);
    expect(await statusOf(gateway, METADATA, {}, "1.0")).toBe(200);
    expect(await statusOf(gateway, METADATA, { forwarded: 'for="[::1]:80", For=192.0.2.1' })).toBe(403);
    expect(await statusFor(METADATA, "127.0.0.1, 192.0.2.1")).toBe(403);
    expect(await statusFor("/metrics", "::1")).toBe(401);
  });
});

describe("behind a proxy that nobody has listed", () => {
  const origin = "https://tools.example.test";
  const gateway = useGateway({ env: { TOOLSCOPE_URL: origin }, limits: { failedSignIns: 1 } });

  async function guesser() {
    const { session } = await gateway.tenant().join("eve");
    return async (current: string, hops: string) => {
      const body = { current, password: `${PASSWORD}!` };
      return (await session.send("PUT", "/account/password", body, { origin, "x-forwarded-for": hops }))
        .status;
    };
  }

  it("one client's wrong passwords lock out only that client, whatever it claims to be", async () => {
    const guess = await guesser();
    await guess("a wrong guess", "2001:db8::1");

    for (let count = 2; count < 15; count += 1) {
      expect(await guess("a wrong guess", `192.0.2.${count}, 2001:db8::${count}`)).toBe(429);
    }

    expect(await guess(PASSWORD, "192.0.2.2")).toBe(204);
  });

  it("a client that poses as a proxy gets ten clients' guesses at most", async () => {
    const guess = await guesser();

    const statuses = await Promise.all(
      Array.from({ length: 13 }, (_, count) => guess("a wrong guess", `192.0.2.${count}`)),
    );

    expect(statuses.filter((status) => status === 429)).toHaveLength(3);
  });
});
