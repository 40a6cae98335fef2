import type { ServerOptions } from "node:https";
import { join } from "node:path";
import type { TLSSocket } from "node:tls";
import pino from "pino";
import { expect, it, onTestFinished } from "vitest";
import { systemClock } from "../../../lib/core/base/clock";
import { readConfig } from "../../../lib/entry/server/config/read";
import { readEnvironment } from "../../../lib/entry/server/environment";
import { privatePathsOf } from "../../../lib/entry/server/private-paths";
import { rotateKey } from "../../../lib/store/maintenance/rotate-key";
import { NOTES } from "../../fixtures/rest-service";
import { createAuthority, listenWithTls, type Identity } from "../../fixtures/tls";
import { Gateway, provider, seen, Tenant, tenantConfig, useGateway } from "../harness";
import { Folder } from "../harness/folder";
import { createStorage } from "../harness/storage";
import { CONNECTION, HOUR, textOf } from "../providers/oauth/support";

const gateway = useGateway({ extraTenants: 1, discovery: { timeout: 50, turnBudget: 50 } });
const authority = await createAuthority();
const [server, one, two] = await Promise.all([
  authority.issue("mcp.test"),
  authority.issue("one"),
  authority.issue("two"),
]);
const ca = authority.cert;
const MUTUAL = { ...server, ca, requestCert: true };

const tlsOf = ({ cert, key }: Identity) => ({ ca, certificate: cert, key });

/** Its one tool has the name of the client certificate with which it is asked. */
async function secured(options: ServerOptions = MUTUAL) {
  const inner = await provider({ keys: { one: ["one"], two: ["two"], nobody: ["nobody"] } });
  const front = await listenWithTls((request, response) => {
    const name = (request.socket as TLSSocket).getPeerCertificate().subject?.CN ?? "nobody";
    request.headers.authorization = `Bearer ${String(name)}`;
    void inner.handle(request, response);
  }, options);
  onTestFinished(() => front.close());
  return { inner, url: `${front.origin}/mcp` };
}

it("providers at one address never share a certificate, or the trust in an authority", async () => {
  const [{ ada }, { ada: rival }] = [gateway.tenant(), gateway.tenant()];
  const { url } = await secured({ ...MUTUAL, rejectUnauthorized: false });
  const definitions = { a: tlsOf(one), b: tlsOf(two), c: { ca }, d: null };
  for (const [slug, tls] of Object.entries(definitions)) {
    await ada.post("providers", { slug, url, tls });
    await ada.turn();
  }
  await rival.post("providers", { slug: "a", url, tls: { ca } });

  expect(await ada.mcp().names()).toEqual(["a__one", "b__two", "c__nobody"]);
  expect(await rival.mcp().names()).toEqual(["a__nobody"]);
  expect((await ada.mcp().call("b__two")).text).toContain("two ran");
});

it("the key is sealed, stays through edits, and is dropped by a move", async () => {
  const { ada } = gateway.tenant();
  const { url } = await secured();
  // As many tools write it: the key and the chain in one file, in any order.
  const created = await ada.post("providers", {
    slug: "tracker",
    url,
    tls: { ca, certificate: [ca, one.key, one.cert].join("\n") },
  });
  await ada.patch("providers/tracker", { name: "Tracker" });
  await ada.patch("providers/tracker", { tls: created.tls, url: `${url}/` });
  expect(seen(await ada.turn()).tools).toEqual(["one"]);

  const readable = JSON.stringify([created, await ada.get("providers"), await gateway.dump(), gateway.logs]);
  // What comes before this is the same in every key.
  const secret = one.key.split("\n")[1]!.slice(-16);
  for (const encoding of ["utf8", "hex"] as const)
    expect(readable).not.toContain(Buffer.from(secret).toString(encoding));

  await ada.patch("providers/tracker", { tls: tlsOf(two) });
  expect(seen(await ada.turn()).tools).toEqual(["two"]);
  const elsewhere = (await secured()).url;
  const keyless = { url: elsewhere, tls: { certificate: two.cert } };
  expect((await ada.send("PATCH", "providers/tracker", keyless)).body.detail).toMatch(
    /^tls.key: is required/,
  );
  expect((await ada.patch("providers/tracker", { url: elsewhere })).tls).toEqual({ ca: ca.trim() });
});

it("the certificate follows no redirect to another origin", async () => {
  const { ada } = gateway.tenant();
  const [first, second] = [await secured(), await secured({ ...MUTUAL, rejectUnauthorized: false })];
  first.inner.fail({ redirect: second.url });
  await ada.post("providers", { slug: "tracker", url: first.url, tls: tlsOf(one) });
  expect(seen(await ada.turn()).tools).toEqual(["nobody"]);
});

it("wrong settings are refused by field", async () => {
  const { ada } = gateway.tenant();
  const url = "https://127.0.0.1:1/mcp";
  for (const [definition, cause] of [
    [{ tls: { certificate: one.cert, key: two.key } }, "tls.key: does not belong to the certificate"],
    [{ tls: { certificate: one.cert } }, "tls.key: is required"],
    [{ tls: { certificate: one.cert, key: one.cert } }, "tls.key: has no private key"],
    [{ tls: { key: one.key } }, "tls.certificate: is required"],
    [{ tls: { ca: "/etc/ssl/ca.pem" } }, "tls.ca: has no certificate"],
    [{ tls: tlsOf(one), url: "http://127.0.0.1:1" }, "tls.certificate: needs an https:// address"],
  ] as const) {
    const { status, body } = await ada.send("POST", "providers", { slug: "a", url, ...definition });
    expect([status, body.detail]).toEqual([400, expect.stringContaining(cause)]);
  }
});

it("each failure of TLS names its remedy, in full", async () => {
  const { ada } = gateway.tenant();
  const problemAt = async (url: string, tls: object | null = { ca }) => {
    const { finding, problem } = await ada.post("mcp/inspect", { url, tls });
    return `${finding}: ${problem}`;
  };
  const { url, inner } = await secured();
  const expired = await secured(await authority.issue("mcp.test", { isExpired: true }));
  const page = "<html><head><title>400 No required SSL certificate was sent</title></head></html>";
  const nginx = await listenWithTls((_request, response) => {
    response.writeHead(400, { "content-type": "text/html", "content-length": page.length }).end(page);
  }, server);
  onTestFinished(() => nginx.close());

  expect(await problemAt(url, null)).toMatch(/^tls: .*TOOLSCOPE_CA_FILE.*tls.ca.*certificates\.$/);
  expect(await problemAt(url)).toMatch(/^tls: .*wants a client certificate.*tls.key\.$/);
  const stranger = await (await createAuthority("Another authority")).issue("one");
  expect(await problemAt(url, tlsOf(stranger))).toMatch(/client certificate.*tls.key\.$/);
  expect(await problemAt(nginx.origin)).toMatch(/^tls: .*wants a client certificate/);
  expect(await problemAt(expired.url)).toMatch(/^tls: .*Have it renewed/);
  expect(await problemAt(inner.url.replace("http:", "https:"))).toMatch(/^tls: .*use http:\/\/\.$/);
  expect(await problemAt(url, tlsOf(one))).toBe("ok: null");
});

it("an OpenAPI service's document and calls carry the certificate", async () => {
  const { ada } = gateway.tenant();
  const service = await listenWithTls(({ url }, response) => {
    response
      .setHeader("content-type", "application/json")
      .end(JSON.stringify(url === "/doc" ? NOTES : ["a note"]));
  }, MUTUAL);
  onTestFinished(() => service.close());
  const given = { openapi: `${service.origin}/doc`, tls: tlsOf(one) };
  expect((await ada.post("openapi/inspect", given)).operations).toBe(8);
  await ada.post("providers", { slug: "notes", url: service.origin, ...given });
  expect((await ada.mcp().call("notes__listNotes")).text).toContain("a note");
});

it("a test of a provider's address uses its stored key, at its origin alone", async () => {
  const { ada } = gateway.tenant();
  const [own, other] = [await secured(), await secured()];
  await ada.post("providers", { slug: "tracker", url: own.url, tls: tlsOf(one) });
  const test = (url: string, tls?: object) => ada.post("mcp/inspect", { url, tls, provider: "tracker" });

  expect(await test(own.url)).toMatchObject({ finding: "ok" });
  expect(await test(own.url, { ca })).toMatchObject({ finding: "ok" });
  expect((await test(own.url, {})).problem).toContain("no trusted authority");
  expect((await test(other.url)).problem).toContain("wants a client certificate");
  const trial = { url: own.url, provider: "tracker" };
  expect(await gateway.tenant().ada.status("POST", "mcp/inspect", trial)).toBe(404);
});

it.each(["disconnect", "removal", "move"])(
  "OAuth carries it, up to the revocation after a %s",
  async (end) => {
    const { ada, bob, slug } = gateway.tenant();
    const asked: string[] = [];
    const front = await listenWithTls((request, response) => {
      const { origin } = front;
      const documents: Record<string, object> = {
        "/.well-known/oauth-authorization-server": {
          issuer: origin,
          authorization_endpoint: `${origin}/authorize`,
          registration_endpoint: `${origin}/register`,
          token_endpoint: `${origin}/token`,
          revocation_endpoint: `${origin}/revoke`,
          response_types_supported: ["code"],
          code_challenge_methods_supported: ["S256"],
        },
        "/register": { client_id: "registered", redirect_uris: [] },
        "/token": { access_token: "an-access-token", refresh_token: "a-refresh-token", expires_in: HOUR },
        "/revoke": {},
      };
      if (request.url === "/mcp") return void inner.handle(request, response);
      const document = documents[request.url!];
      if (request.method === "POST") asked.push(request.url!);
      response
        .writeHead(document ? 200 : 404, { "content-type": "application/json" })
        .end(JSON.stringify(document));
    }, MUTUAL);
    onTestFinished(() => front.close());
    const inner = await provider({ keys: { "an-access-token": ["read_page"] } });
    await ada.post("providers", {
      slug: "wiki",
      url: `${front.origin}/mcp`,
      auth: { type: "oauth" },
      tls: tlsOf(one),
    });

    const trial = { url: `${front.origin}/mcp`, tls: { ca }, provider: "wiki" };
    expect((await ada.post("oauth/inspect", trial)).issuer).toBe(front.origin);

    const state = new URL((await bob.post(`${CONNECTION}/consent`)).url).searchParams.get("state")!;
    const back = await fetch(`${gateway.url}/connect/${slug}/wiki/callback?code=c&state=${state}`, {
      redirect: "manual",
    });
    const code = new URL(back.headers.get("location")!, gateway.url).searchParams.get("code");
    await bob.post(`${CONNECTION}/confirm`, { code });
    gateway.advance(HOUR);
    expect(await textOf(bob)).toBe("read_page ran");
    if (end === "disconnect") await bob.delete(CONNECTION, {});
    if (end === "removal") await ada.delete("providers/wiki");
    if (end === "move") await ada.patch("providers/wiki", { url: inner.url });
    await expect.poll(() => asked).toEqual(["/register", "/token", "/token", "/revoke", "/revoke"]);
  },
);

it("the config file names files, which programs cannot read, and a new root key keeps the key", async () => {
  const { url } = await secured();
  const folder = await Folder.with({ "ca.pem": ca, "tls/client.pem": one.cert, "tls/client.key": one.key });
  const tls = { ca: "ca.pem", certificate: "tls/client.pem", key: "tls/client.key" };
  const configWith = (given: object) => ({
    tenants: [tenantConfig("acme", { providers: [{ slug: "tracker", url, tls: given }] })],
  });
  const read = async (given: object) => {
    await folder.write("toolscope.json", configWith(given));
    return readConfig(join(folder.path, "toolscope.json"), {});
  };
  const config = await read(tls);
  expect(privatePathsOf({ dataDir: "data", env: {} }, config.keyFiles).files).toContain(
    join(folder.path, tls.key),
  );
  await expect(read({ ...tls, key: "missing.key" })).rejects.toThrow(
    /tls.key: .*missing.key: there is no such file/,
  );
  await expect(read({ ...tls, key: one.key.slice(28) })).rejects.toThrow(
    /must be a path, or PEM text with its BEGIN line$/,
  );

  const own = new Gateway();
  onTestFinished(() => own.dispose());
  // The prepared embedded store has a root key already.
  own.storage = await createStorage();
  const [TOOLSCOPE_SECRET, newKey] = ["a".repeat(32), "b".repeat(32)];
  await own.start({ config: configWith(config.tenants[0]!.providers[0]!.tls!), env: { TOOLSCOPE_SECRET } });
  await own.stop();
  const { store } = readEnvironment({ ...own.storage!.env, TOOLSCOPE_SECRET }, own.storage!.dataDir);
  await rotateKey(store, own.storage!.dataDir, newKey, systemClock, pino({ level: "silent" }));
  await own.start({ env: { TOOLSCOPE_SECRET: newKey } });
  expect(seen(await new Tenant(own, "acme").ada.turn()).tools).toEqual(["one"]);
});
