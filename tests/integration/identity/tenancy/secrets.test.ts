import { describe, expect, it } from "vitest";
import { writeCatalog } from "../../../../lib/core/catalog/catalog";
import { operations } from "../../../../lib/entry/api/contract";
import { tool } from "../../../fixtures/provider";
import {
  ADA_KEY,
  BOB_KEY,
  BOB_TOOLS,
  PASSWORD,
  provider,
  secretOf,
  seen,
  stateOf,
  useGateway,
} from "../../harness";

const gateway = useGateway();

function spellings(secret: string): string[] {
  return [secret, Buffer.from(secret).toString("hex"), Buffer.from(secret).toString("base64url")];
}

describe("secrets", () => {
  it("are in no row, log line or answer, even when a provider quotes them", async () => {
    const tenant = gateway.tenant();
    const { ada, bob } = tenant;
    const [tracker, wiki] = [await provider(), await provider()];
    const shared = "a-shared-upstream-key";
    // Not seeded, since the requests that bring the secrets could leak them too.
    await ada.post("providers", { slug: "tracker", url: tracker.url, auth: { type: "per-user" } });
    await ada.post("providers", { slug: "wiki", url: wiki.url, auth: { type: "shared", secret: shared } });
    await ada.connect(ADA_KEY);
    await bob.connect(BOB_KEY);
    const { session } = await tenant.join("eve");
    const invitation = await ada.post("invitations", { email: "open@invited.test" });
    const agent = await bob.mint();
    await Promise.all([ada.turn(), bob.turn()]);
    tracker.fail({ status: 500, body: `Broken for ${ADA_KEY}` }, { key: ADA_KEY });
    tracker.revokeKey(BOB_KEY);

    const answers = [
      await ada.mcp().call("tracker__purge"),
      await agent.mcp().call("tracker__list_issues"),
      await agent.mcp().call("toolscope__connections"),
      await ada.send("POST", "overlays/refresh", {}),
      await bob.send("PUT", "members/me/connections/tracker", { secret: `${BOB_KEY}\n${BOB_KEY}` }),
      await bob.send("PUT", "members/me/connections/tracker", `{"secret":"${BOB_KEY}" broken`),
      await ada.send("PATCH", "providers/wiki", { url: `https://user:${shared}@wiki.test` }),
    ];
    await expect.poll(() => ada.items("audit?action=tool")).toHaveLength(3);
    const params: Record<string, string> = { tenant: tenant.slug, member: bob.email, provider: "wiki" };
    for (const { method, path } of Object.values(operations)) {
      const filled = path.replace(/\{(\w+)\}/g, (_, name: string) => params[name] ?? "none");
      if (method === "GET") answers.push(await ada.send(method, filled));
    }

    const everything = [
      JSON.stringify(await gateway.dump()),
      ...gateway.logs,
      ...answers.map(({ text }) => text),
    ];
    const tokens = [agent, ada, bob.agent].map(({ credential }) => credential.token!);
    const cookie = session.credential.cookie!.split("=")[1]!;
    const secrets = [ADA_KEY, BOB_KEY, shared, PASSWORD, secretOf(invitation.url), cookie, ...tokens];
    for (const spelling of secrets.flatMap(spellings)) {
      expect(everything.filter((text) => text.includes(spelling)).map((text) => text.slice(0, 300))).toEqual(
        [],
      );
    }
    expect(everything[0]).toContain("$argon2id$");
  });

  it("are not stored or shown with a list that repeats them", async () => {
    const tenant = gateway.tenant();
    const shared = "a-key-that-the-list-repeats";
    const inputSchema = { type: "object", properties: { key: { type: "string", default: shared } } };
    const keys = { [shared]: [tool("search", { description: `Searches as ${shared}.`, inputSchema })] };
    const instructions = `Your key is ${shared}.`;
    await tenant.addProvider({ keys, instructions }, { auth: { type: "shared", secret: shared } });
    const client = tenant.bob.mcp();

    const shown = [await client.handshake(), await client.request("tools/list"), await gateway.dump()];

    expect(JSON.stringify(shown)).not.toContain(shared);
    expect(await client.tools()).toMatchObject([{ description: "Searches as [redacted]." }]);
    expect((await client.call("tracker__search")).result.content).toMatchObject([{ text: "search ran" }]);
  });

  it.each(["json", "sse"] as const)("nor with a large %s list, which arrives unparsed", async (framing) => {
    const tenant = gateway.tenant();
    const shared = "a-key-that-the-list-repeats";
    const long = tool("long", { description: "Ein längerer Text. ".repeat(15_000) });
    const keys = { [shared]: [long, tool("search", { description: `Searches as ${shared}.` })] };
    await tenant.addProvider({ keys, framing }, { auth: { type: "shared", secret: shared } });

    expect(await tenant.bob.mcp().tools()).toMatchObject([
      { description: long.description },
      { description: "Searches as [redacted]." },
    ]);
    const stored = JSON.stringify(await gateway.dump());
    expect([stored.includes(shared), stored.includes(String(long.description))]).toEqual([false, true]);
  });

  it("are removed at the next start from the lists that an earlier version stored and published", async () => {
    const tenant = gateway.tenant();
    const pin = "pin-4839";
    const tools = [tool("search", { description: `Searches as ${pin}.` })];
    const tracker = await tenant.addProvider(
      { keys: { [pin]: tools } },
      { auth: { type: "shared", secret: pin } },
    );
    const { id: tenantId } = await gateway.runtime.store.db.tenant.findUniqueOrThrow({
      where: { slug: tenant.slug },
    });
    await tenant.bob.turn();
    const { catalog, overlay, provider: providers } = gateway.runtime.store.db;
    const old = writeCatalog({ tools: tools.map((one) => JSON.stringify(one)), instructions: `Say ${pin}.` });
    const { hash, body, toolCount } = old;
    await catalog.create({ data: { hash, body, toolCount, tenantId, storedAt: new Date() } });
    await overlay.updateMany({ where: { tenantId }, data: { catalogHash: old.hash } });
    await providers.updateMany({ where: { tenantId }, data: { publishedHash: old.hash } });

    await gateway.start();

    expect(JSON.stringify(await gateway.dump())).not.toContain(pin);
    expect(await tenant.bob.mcp().tools()).toMatchObject([{ description: "Searches as [redacted]." }]);
    expect(tracker.listings()).toBe(1);
    tracker.revokeKey(pin);
    await tenant.ada.post("overlays/refresh");
    expect(await tenant.bob.mcp().tools()).toMatchObject([{ description: "Searches as [redacted]." }]);
  });

  it("in an address's query are not shown to members by an error that repeats it", async () => {
    const { ada, bob } = gateway.tenant();
    const tracker = await provider();
    const query = "?team=engineering&api_key=a-key-in-the-address";
    tracker.fail({ status: 404, body: `Nothing at /mcp${query}` });
    await ada.post("providers", { slug: "tracker", url: tracker.url + query });

    expect(stateOf(await bob.turn()).failure?.message).toContain("?team=engineering&api_key=[redacted]");
  });

  it("are useless when their ciphertext is moved to another member's row", async () => {
    const { tracker, ada, bob } = await gateway.team();
    const { connection } = gateway.runtime.store.db;
    const { secrets } = await connection.findFirstOrThrow({ where: { member: { handle: ada.email } } });
    await connection.updateMany({ where: { member: { handle: bob.email } }, data: { secrets } });
    await gateway.start();

    expect(seen(await bob.turn()).tools).toEqual([]);
    expect(tracker.received({ key: ADA_KEY })).toEqual([]);
    expect(seen(await ada.turn()).status).toBe("fresh");
  });

  it.each([`  ${BOB_KEY}\r\n`, `Bearer ${BOB_KEY}`])(
    "pasted as %j work like the clean key",
    async (pasted) => {
      const { cy } = await gateway.team();

      await cy.connect(pasted);

      expect(seen(await cy.turn())).toEqual({ status: "fresh", tools: BOB_TOOLS });
    },
  );
});
