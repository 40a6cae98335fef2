import fc from "fast-check";
import { expect, it } from "vitest";
import { ADA_KEY, BOB_KEY, memberConfig, useGateway, type Caller } from "../../harness";
import { approvalIn, DELETE, READ, WRITE } from "../../tools/policy/support";

const auditorWithToken = (slug: string) => ({ ...memberConfig(slug, "cy", "member"), role: "auditor" });
const gateway = useGateway({
  everyTenant: (slug) => ({
    policy: undefined,
    members: [memberConfig(slug, "ada", "admin"), auditorWithToken(slug)],
  }),
});

const NAMES = ["delete_all", "read", "write"];
const CAN_CALL = ["allow", "ask", "ask_admin"];
const KEYS = { wide: ADA_KEY, narrow: BOB_KEY, revoked: "revoked-key", none: undefined };

const rule = fc.tuple(
  fc.record(
    {
      name: fc.constantFrom(...NAMES),
      role: fc.constantFrom("member", "admin"),
      destructive: fc.boolean(),
    },
    { requiredKeys: [] },
  ),
  fc.constantFrom<object>(
    { permission: "allow" },
    { permission: "deny" },
    { permission: "ask", approver: "admin" },
  ),
);
const world = fc.record({
  role: fc.constantFrom("member", "admin", "auditor", "member"),
  disabled: fc.constantFrom(false, false, false, true),
  provider: fc.constantFrom("tracker", "tracker", "wiki"),
  key: fc.constantFrom<keyof typeof KEYS>("wide", "narrow", "revoked", "none", "wide"),
  listedIn: fc.constantFrom("no thread", "a thread", "nowhere"),
  own: fc.record({
    upstreamName: fc.constantFrom(...NAMES),
    permission: fc.constantFrom("ask", "deny", null),
  }),
  rules: fc.array(rule, { maxLength: 3 }).map((rules) => rules.map(([match, says]) => ({ match, ...says }))),
});

const PLAIN = {
  role: "member",
  disabled: false,
  provider: "tracker",
  key: "wide",
  listedIn: "no thread",
  own: { upstreamName: "read", permission: null },
  rules: [],
};
const EXAMPLES = [
  { role: "auditor" },
  { disabled: true },
  { listedIn: "nowhere" },
  { key: "narrow", listedIn: "a thread" },
  { key: "revoked" },
  {
    role: "admin",
    own: { upstreamName: "read", permission: "deny" },
    rules: [{ match: { destructive: true }, permission: "ask", approver: "admin" }],
  },
].map((example) => [{ ...PLAIN, ...example }] as [any]);

it("the matrix, who can call, Compare and the view agree with real calls, in every role and state", async () => {
  const tenant = gateway.tenant();
  const { ada } = tenant;
  const keys = { [ADA_KEY]: [DELETE, READ, WRITE], [BOB_KEY]: [READ] };
  const upstreams = {
    tracker: await tenant.addProvider({ keys }, { trusted: true }),
    wiki: await tenant.addProvider({ tools: [DELETE, READ, WRITE] }, { slug: "wiki", trusted: true }),
  };
  await ada.connect(ADA_KEY);
  await ada.turn();
  const { email, session: dee } = await tenant.join("dee");
  const met = new Set<string>();
  let serial = 0;

  /** Through a token that was minted while that was allowed. */
  async function realCall(agent: Caller, provider: keyof typeof upstreams, name: string): Promise<string> {
    const sent = upstreams[provider].calls().length;
    const answer = await agent.mcp().call(`${provider}__${name}`, { serial: serial++ });
    if (upstreams[provider].calls().length > sent) return "allow";
    const held = approvalIn(answer);
    if (!held) return "nothing";
    return (await ada.get(`approvals/${held.id}/summary`)).approver === "admin" ? "ask_admin" : "ask";
  }

  async function readPages(provider: string): Promise<Record<string, string>[]> {
    const matrix = await ada.get(`providers/${provider}/access?search=${email}`);
    const compared = await ada.items(`comparison?left=${email}&right=me&provider=${provider}`);
    const view = await ada.view(undefined, email);
    const state = view.providers.find(({ slug }) => slug === provider)!;
    const isOpen = !view.cannotCall && state.fixUrl === null;
    const rows = [];
    for (const name of NAMES) {
      const [caller] = await ada.items(`providers/${provider}/callers?upstreamName=${name}&search=${email}`);
      const tool = view.tools.find((one) => one.provider === provider && one.upstreamName === name);
      const asksAdmin = tool?.permission === "ask" && tool.approver === "admin";
      const ifUnlisted = isOpen && state.status === "undiscovered" ? "unobserved" : "nothing";
      rows.push({
        matrix: matrix.items[0]?.views[0].cells[matrix.tools.indexOf(name)] ?? "nothing",
        compare: compared.find((row) => row.upstreamName === name).left.access,
        callers: caller?.views[0].access ?? "nothing",
        view: isOpen && tool ? (asksAdmin ? "ask_admin" : tool.permission) : ifUnlisted,
      });
    }
    return rows;
  }

  const agrees = fc.asyncProperty(world, async ({ role, disabled, provider, key, listedIn, own, rules }) => {
    await ada.put(`members/${email}`, { role: "member", disabled: false });
    const agent = await dee.mint({ access: "use" });
    await dee.send("DELETE", "members/me/connections/tracker");
    if (KEYS[key]) await dee.connect(KEYS[key]);
    if (listedIn !== "nowhere") await dee.turn(listedIn === "a thread" ? "chat" : undefined);
    await dee.put("members/me/switches", { provider, ...own });
    await ada.put("policy", { rules });
    await ada.put(`members/${email}`, { role, disabled });

    for (const [index, pages] of (await readPages(provider)).entries()) {
      const real = await realCall(agent, provider, NAMES[index]!);
      for (const [page, access] of Object.entries(pages)) {
        met.add(access);
        // It promises nothing, and is true only of somebody for whom the provider has not listed.
        if (access === "unobserved") {
          expect([disabled, role === "auditor", key === "none"], page).toEqual([false, false, false]);
          if (page !== "view") expect(listedIn, page).toBe("nowhere");
        } else expect(CAN_CALL.includes(access) ? access : "nothing", `${page} ${NAMES[index]}`).toBe(real);
      }
    }
  });

  await fc.assert(agrees, { seed: 18, numRuns: 12, examples: EXAMPLES, endOnFailure: true });
  const states = ["cannot_call", "deny", "needs_key", "not_listed", "unobserved"];
  expect([...met]).toEqual(expect.arrayContaining([...CAN_CALL, ...states]));
});

it("an auditor whom the config file gives a use token is shown as able to call, as they are", async () => {
  const tenant = gateway.tenant();
  const { ada, cy } = tenant;
  const wiki = await tenant.addProvider({ tools: [READ] }, { slug: "wiki", trusted: true });
  const { email, session: other } = await tenant.join("eve", "auditor");
  await cy.mcp().call("wiki__read");

  expect(wiki.calls()).toHaveLength(1);
  const callers = await ada.items("providers/wiki/callers?upstreamName=read");
  expect(callers.map(({ member }) => member)).toEqual([ada.email, cy.email]);
  expect(await ada.get(`comparison?left=${cy.email}&right=${email}`)).toMatchObject({
    left: { tools: 1, cannotCall: null },
    right: { tools: 0, cannotCall: "auditor" },
  });
  const asked = "provider=wiki&upstreamName=read";
  expect(await other.get(`members/me/view/why?${asked}`)).toMatchObject({ result: "deny" });
  expect(await other.get(`members/me/view/cause?${asked}`)).toMatchObject({ cause: { kind: "auditor" } });
  expect(await other.items("members/me/losses")).toEqual([]);
  const allowedFor = async (caller: Caller) => (await caller.get("providers/wiki/trust")).trusted.allow;
  expect([await allowedFor(cy), await allowedFor(other)]).toEqual([1, 0]);
});

it("finds a tool's past calls under every name that it has had", async () => {
  const tenant = gateway.tenant();
  const { ada } = tenant;
  const long = `read.${"everything_".repeat(8)}`;
  await tenant.addProvider({ tools: [long, "write"] });
  const rename = (upstreamName: string, name: string) =>
    ada.put("providers/tracker/overrides", { upstreamName, override: { name } });
  const targetsOf = async (name: string) =>
    (await ada.items(`audit?sort=at&tool=tracker__${name}`)).map(({ target }) => target);
  const [shortened] = await ada.mcp().names();
  expect(await ada.items(`members/me/view/origins?name=${shortened}`)).toEqual([
    { provider: "tracker", upstreamName: long },
  ]);

  for (const name of [shortened!, "tracker__write"]) await ada.mcp().call(name);
  await rename("write", "save");
  await rename(long, "load");
  for (const name of ["tracker__load", "tracker__save"]) await ada.mcp().call(name);

  expect(await targetsOf(long)).toEqual([shortened, "tracker__load"]);
  expect(await targetsOf("write")).toEqual(["tracker__write", "tracker__save"]);
  expect(await targetsOf("save")).toEqual([]);
});
