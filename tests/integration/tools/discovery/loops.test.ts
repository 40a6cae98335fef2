import { json } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { listenOnLoopback } from "../../../fixtures/loopback";
import { tool } from "../../../fixtures/provider";
import { textOf } from "../../entry/relay/support";
import { NEGATIVE_TTL, seen, stateOf, TTL, useGateway, type Tenant } from "../../harness";
import { operated } from "../../upstream/stdio-team";

const SEARCH = { tools: ["search"] };
const LOOP = { status: "failed", tools: [], failure: "permanent" };
const DECLARED = { tools: [{ name: "search", inputSchema: { type: "object" } }] };

const gateway = useGateway({
  extraTenants: 2,
  discovery: { timeout: 30, turnBudget: 30 },
  tenants: {
    operated: operated("operated"),
    neighbour: {},
  },
});

function tokenOf({ bob }: Tenant): string {
  return bob.agent.credential.token!;
}

/** Adds one of `behind`'s endpoints to `tenant` as a provider. */
function link(
  tenant: Tenant,
  slug: string,
  behind: Tenant,
  { path = "", url = behind.bob.mcp({ path }).url, ...more }: Record<string, any> = {},
) {
  return tenant.ada.post("providers", {
    slug,
    url,
    auth: { type: "shared", secret: tokenOf(behind) },
    ...more,
  });
}

/** Another address for an endpoint, with its token. It passes on only the headers that MCP needs. */
async function proxyTo(
  destination: () => [Tenant, string],
  edit = (message: any): unknown => message,
): Promise<string> {
  const proxy = await listenOnLoopback(async (request, response) => {
    const message = await json(request);
    const [tenant, path] = destination();
    const mirrored = Object.entries(request.headers).filter(([name]) => name.startsWith("mcp-"));
    const answer = await tenant.bob
      .mcp({ path })
      .fetch("POST", JSON.stringify(message), Object.fromEntries(mirrored) as any);
    if (answer.headers.get("content-type") !== "application/json") {
      await answer.body?.cancel();
      return response.writeHead(404).end();
    }
    return response
      .writeHead(answer.status, { "content-type": "application/json" })
      .end(JSON.stringify(edit(await answer.json())));
  });
  onTestFinished(() => proxy.close());
  return `${proxy.origin}/mcp`;
}

async function expectLoop(tenant: Tenant, slug = "self"): Promise<void> {
  const view = await tenant.bob.turn();
  expect(seen(view, slug)).toEqual(LOOP);
  expect(stateOf(view, slug).failure?.message).toContain(
    `loop: ${slug} leads back to an endpoint of ${tenant.slug}`,
  );
}

describe("a provider that leads back to an endpoint that serves it", () => {
  it("fails at once and for good, and adds nothing to the list", async () => {
    const tenant = gateway.tenant();
    await tenant.addProvider(SEARCH);
    await link(tenant, "self", tenant);
    await link(tenant, "again", tenant);

    for (let round = 0; round < 3; round += 1) {
      await expectLoop(tenant);
      await expectLoop(tenant, "again");
      expect(await tenant.bob.mcp().names()).toEqual(["tracker__search"]);
      gateway.advance(TTL + NEGATIVE_TTL);
      await tenant.ada.post("overlays/refresh");
    }
  });

  it("fails through its own endpoint or a profile, and its declared tools cannot be called", async () => {
    const tenant = gateway.tenant();
    await tenant.ada.post("profiles", { slug: "all", tools: ["*"] });
    await link(tenant, "self", tenant, { path: "/providers/self", ...DECLARED });
    await link(tenant, "other", tenant, { path: "/profiles/all" });

    await expectLoop(tenant, "other");
    expect(textOf(await tenant.bob.mcp().call("self__search"))).toMatch(
      /^The call to self failed. This is a loop/,
    );
  });

  it.each(["", "/profiles/all"])("fails behind a proxy that builds its own list of %j", async (path) => {
    const tenant = gateway.tenant();
    await tenant.ada.post("profiles", { slug: "all", tools: ["*"] });
    // With this tool, the list is large and arrives unparsed.
    const own = tool("own", { description: "x".repeat(200_000) });
    const url = await proxyTo(
      () => [tenant, path],
      ({ result, ...rest }) => ({
        ...rest,
        result: result && { ...result, tools: result.tools?.concat(own), _meta: undefined },
      }),
    );
    await tenant.ada.post("providers", { slug: "self", url });

    await expectLoop(tenant);
  });

  it("fails behind toolscope connect", async () => {
    const tenant = gateway.tenant("operated");
    const auth = {
      type: "shared",
      secret: tokenOf(tenant),
      fields: [{ name: "token", env: "TOOLSCOPE_TOKEN" }],
    };
    const args = [`${process.cwd()}/bin/toolscope.js`, "connect", tenant.bob.mcp().url];
    await tenant.ada.post("providers", {
      slug: "self",
      command: process.execPath,
      args,
      cwd: process.cwd(),
      auth,
    });
    onTestFinished(() => tenant.ada.delete("providers/self"));

    await expectLoop(tenant);
  });

  it("is named by the address test, with or without a token", async () => {
    const [tenant, other] = [gateway.tenant(), gateway.tenant()];
    const inspect = ({ bob }: Tenant) => tenant.ada.post("mcp/inspect", { url: bob.mcp().url });

    expect(await inspect(tenant)).toMatchObject({
      finding: "loop",
      problem: expect.stringContaining("This is a loop"),
    });
    const url = await proxyTo(() => [tenant, ""]);
    expect(await tenant.ada.post("mcp/inspect", { url })).toMatchObject({ finding: "loop" });
    expect(await inspect(other)).toMatchObject({ finding: "needs_oauth" });
  });

  it("stops a call that comes back, where the loop was closed after the last discovery", async () => {
    const tenant = gateway.tenant();
    const tracker = await tenant.addProvider(SEARCH);
    let path = "/providers/tracker";
    await tenant.ada.post("providers", { slug: "self", url: await proxyTo(() => [tenant, path]) });
    expect(textOf(await tenant.bob.mcp().call("self__search"))).toBe("search ran");

    path = "/providers/self";

    expect(textOf(await tenant.bob.mcp().call("self__search"))).toContain("This is a loop");
    expect(tracker.calls()).toHaveLength(1);
    await expect.poll(async () => seen(await tenant.bob.turn(), "self")).toEqual(LOOP);
  });
});

describe("an endpoint that makes no loop", () => {
  it("can be a provider: another provider's, a profile's without it, and another tenant's", async () => {
    const [tenant, other] = [gateway.tenant(), gateway.tenant("neighbour")];
    await tenant.addProvider(SEARCH);
    await tenant.ada.post("profiles", { slug: "some", tools: ["tracker__*"] });
    await link(tenant, "one", tenant, { path: "/providers/tracker" });
    await link(tenant, "some", tenant, { path: "/profiles/some" });
    await link(other, "back", tenant, { path: "/providers/tracker" });
    await link(tenant, "other", other);

    for (const name of ["one__search", "some__tracker__search", "other__back__search"])
      expect(textOf(await tenant.bob.mcp().call(name))).toBe("search ran");
  });

  it("is not taken for one because it echoes a request's marks, nor for others when a member repeats them", async () => {
    const tenant = gateway.tenant();
    const tracker = await tenant.addProvider(SEARCH);
    await tenant.bob.turn();
    const _meta = tracker.received({ method: "tools/list" })[0]!.params!._meta;
    tracker.setTools([{ name: "search", inputSchema: { type: "object" }, _meta }]);
    await tenant.ada.post("overlays/refresh");

    expect(
      textOf(await tenant.bob.mcp().request("tools/call", { name: "tracker__search", _meta })),
    ).toContain("loop");
    expect(textOf(await tenant.cy.mcp().call("tracker__search"))).toBe("search ran");
  });
});

describe("two Toolscopes", () => {
  const second = useGateway();

  it("work one in front of the other, and the link that would close a loop is the one that fails", async () => {
    const [front, back] = [gateway.tenant(), second.tenant()];
    await back.addProvider(SEARCH);
    await link(front, "back", back);
    const names = await front.bob.mcp().names();

    await link(back, "front", front);
    await expectLoop(back, "front");
    await front.ada.post("overlays/refresh");
    await back.ada.post("overlays/refresh");

    await expectLoop(back, "front");
    expect(await front.bob.mcp().names()).toEqual(names);
    expect(textOf(await front.bob.mcp().call("back__tracker__search"))).toBe("search ran");
  });

  it("break a loop whose links were both added before any discovery", async () => {
    const [one, other] = [gateway.tenant(), second.tenant()];
    await Promise.all([link(one, "other", other), link(other, "one", one)]);

    await expectLoop(one, "other");
    expect(await one.bob.mcp().names()).toEqual([]);
  });
});
