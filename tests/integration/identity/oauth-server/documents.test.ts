import { afterAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { parseDocumentList } from "../../../../lib/identity/oauth-server/client-documents";
import { listenWithTls } from "../../../fixtures/tls";
import { Gateway, useGateway } from "../../harness";
import {
  answerAt,
  CALLBACK,
  OAuthClient,
  publishDocument,
  trustLoopbackCertificate,
} from "../../harness/oauth-client";

const HOUR = 3600;

const checked = { status: 200, reads: 0 };
const publisher = await listenWithTls((_, response) => {
  checked.reads += 1;
  const document = { client_id: CHECKED, client_name: "Popular agent", redirect_uris: [CALLBACK] };
  response.writeHead(checked.status).end(JSON.stringify(document));
});
const CHECKED = `${publisher.origin}/client.json`;
afterAll(() => publisher.close());

const gateway = useGateway({ env: { TOOLSCOPE_CLIENT_DOCUMENTS: CHECKED } });
beforeEach(async () => {
  await trustLoopbackCertificate();
  Object.assign(checked, { status: 200, reads: 0 });
  gateway.advance(HOUR);
});

async function areOffered({ url }: { url: string } = gateway): Promise<boolean> {
  const { body } = await answerAt(`${url}/.well-known/oauth-authorization-server`);
  return body.client_id_metadata_document_supported;
}

async function clientAt(address: string): Promise<OAuthClient> {
  return new OAuthClient(gateway, address, (await gateway.tenant().signInCy()).session);
}

describe("the offer of metadata documents", () => {
  it("stands only while they can be fetched, which is checked once an hour", async () => {
    expect(await Promise.all([areOffered(), areOffered()])).toEqual([true, true]);
    expect([await areOffered(), checked.reads]).toEqual([true, 1]);

    checked.status = 403;
    gateway.advance(HOUR);
    expect([await areOffered(), await areOffered(), checked.reads]).toEqual([false, false, 2]);

    checked.status = 200;
    gateway.advance(HOUR);
    expect(await areOffered()).toBe(true);
  });

  it("is not ended for everyone by a member who names a dead address", async () => {
    const client = await clientAt("https://agent.test/client.json");
    expect(await areOffered()).toBe(true);
    gateway.advance(60);

    await client.inspect();
    const { status, body } = await client.inspect();

    expect(status).toBe(400);
    expect(body.detail).toMatch(/from agent\.test\. The host name does not resolve\. Use a token/);
    expect([await areOffered(), checked.reads]).toEqual([true, 2]);
  });

  it.each(["https://agent.test/client.json", CHECKED])(
    "ends when a sign-in finds the checked ones out of reach, so that the client can register (%#)",
    async (address) => {
      const client = await clientAt(address);
      expect(await areOffered()).toBe(true);
      checked.status = 403;
      gateway.advance(HOUR / 2);

      const { body } = await client.inspect();

      if (address !== CHECKED) expect(body.detail).toContain("does not resolve. Remove this server");
      expect(await areOffered()).toBe(false);
      checked.status = 200;
      gateway.advance(HOUR);
      expect(await areOffered()).toBe(true);
    },
  );

  it("by default needs no look-up on loopback, and elsewhere none before a client asks", async () => {
    const lookedUp: string[] = [];
    const resolve = async (hostname: string) => (lookedUp.push(hostname), []);
    const server = new Gateway();
    onTestFinished(() => server.dispose());

    await server.start({ resolve });
    expect([await areOffered(server), lookedUp]).toEqual([false, []]);

    await server.start({ resolve, env: { TOOLSCOPE_URL: "https://tools.test" } });
    expect(lookedUp).toEqual([]);
    expect([await areOffered(server), lookedUp]).toEqual([false, ["claude.ai"]]);
  });

  it("takes a list of addresses, or none", () => {
    expect(parseDocumentList("https://a.test/c, https://b.test/c")).toHaveLength(2);
    expect(parseDocumentList("None")).toEqual([]);
    expect(() => parseDocumentList("claude.ai")).toThrow('"claude.ai" is neither none nor an https address');
  });
});

describe("the last good copy", () => {
  it("is kept from the check, and outlasts a restart", async () => {
    const client = await clientAt(CHECKED);
    await areOffered();

    checked.status = 403;
    await gateway.start();

    expect(await client.statusWith(await client.connect())).toBe(200);
    expect(checked.reads).toBe(2);
  });

  it.each([
    [{ status: 403 }, 200],
    [{ status: 503 }, 200],
    [{ status: 302, headers: { location: "/blocked" } }, 200],
    [{ text: "<html>Just a moment" }, 200],
    [{ status: 404 }, 400],
    [{ overrides: { client_secret: "shared" } }, 400],
    [{ overrides: { redirect_uris: ["https://app.test/cb"] } }, 400],
  ])("after the answer %j, and an outage, leaves the status %i", async (change, status) => {
    const document = await publishDocument();
    const client = await clientAt(document.url);
    expect((await client.inspect()).status).toBe(200);

    Object.assign(document, change);
    gateway.advance(HOUR);
    expect((await client.inspect()).status).toBe(status);

    document.status = 503;
    gateway.advance(HOUR);
    expect([(await client.inspect()).status, document.reads]).toEqual([status, 3]);
  });

  it("is not pushed out by other addresses while it is checked, or a member is connected through it", async () => {
    const { db } = gateway.runtime.store;
    await db.connectedClient.deleteMany();
    await areOffered();
    const used = await publishDocument();
    const client = await clientAt(used.url);
    await client.connect();
    const later = { name: "Other", triedAt: new Date(gateway.now + 1), isUnavailable: false };
    const data = Array.from({ length: 600 }, (_, index) => ({
      address: `https://a.test/${index}`,
      ...later,
    }));
    await db.clientDocument.createMany({ data });

    await client.inspect({ client_id: (await publishDocument()).url });

    expect(await db.clientDocument.count()).toBe(502);
    expect(await db.clientDocument.count({ where: { address: { in: [CHECKED, used.url] } } })).toBe(2);
  });
});
