import path from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { commandLines, isRunning, KEY_IN_ENV } from "../../fixtures/stdio-provider";
import { BOB_KEY, Gateway, seen, stateOf, Tenant, tenantConfig, useGateway, type Person } from "../harness";
import { operated, program, said, withProgram } from "./stdio-team";

const PATIENT = { timeout: 50, turnBudget: 50 };

async function expectEnded(pids: (number | string)[]): Promise<void> {
  for (const pid of pids)
    await expect.poll(() => isRunning(pid), { message: `${pid} has ended` }).toBe(false);
  expect(pids.filter(isRunning)).toEqual([]);
}

describe("on a server with room for two processes", () => {
  const gateway = useGateway({ everyTenant: operated, discovery: PATIENT, limits: { processes: 2 } });

  // The tree has a child that ignores SIGTERM, and another in a session of its own.
  it("the whole tree ends when its provider is edited", async () => {
    const { ada, bob } = await withProgram(gateway.tenant(), { stubborn: true });
    const tree = await said(bob.mcp(), "children");
    expect(tree.filter(isRunning)).toHaveLength(3);

    await ada.patch("providers/local", { name: "Renamed" });

    await expectEnded(tree);
  });

  it("a process that exits takes its group with it", async () => {
    const { bob } = await withProgram(gateway.tenant());
    const [leader, child, daemon] = await said(bob.mcp(), "children");
    onTestFinished(() => {
      for (const [pid, line] of commandLines()) if (line.includes(daemon)) process.kill(pid, "SIGKILL");
    });

    expect((await bob.mcp().call("local__exit")).result.isError).toBe(true);

    await expectEnded([leader, child]);
  });

  it.each<[string, (ada: Person, host: Person) => Promise<unknown>]>([
    ["its provider is deleted", (ada) => ada.delete("providers/local")],
    ["its provider is disabled", (ada) => ada.patch("providers/local", { disabled: true })],
    ["its member is removed", (_, host) => host.delete("members/guest")],
    ["its key is replaced", (_, host) => host.connect("another", { provider: "local", member: "guest" })],
  ])("a process ends when %s, and a call under way is answered", async (_, change) => {
    const { local, ada } = await withProgram(gateway.tenant(), {}, { auth: KEY_IN_ENV });
    const host = (await ada.mint({ access: "host" })) as Person;
    await host.put("members/guest");
    await host.connect(BOB_KEY, { provider: "local", member: "guest" });
    const call = (await host.mint({}, "guest")).mcp().call("local__hold");
    await expect.poll(() => local.received("tools/call")).toHaveLength(1);

    await change(ada, host);

    expect((await call).result.content[0].text).toMatch(/local.*was stopped/);
    await expectEnded(local.pids);
  });

  it("the idlest makes room for a third, and a busy one never does", async () => {
    const { local, ada, bob, cy } = await withProgram(gateway.tenant());
    await ada.turn();
    await bob.turn();
    await cy.turn();
    expect(local.pids.map(isRunning)).toEqual([false, true, true]);

    const held = [bob, cy].map((person) => person.mcp().call("local__hold", { label: "done" }));
    await expect.poll(() => local.received("tools/call")).toHaveLength(2);
    const { result } = await ada.mcp().call("local__whoami");

    expect(result.content[0].text).toContain("limit of 2 processes");
    await Promise.all([bob, cy].map((person) => said(person.mcp(), "release")));
    expect((await Promise.all(held)).map((answer) => answer.result.content[0].text)).toEqual([
      '"done"',
      '"done"',
    ]);
    expect(local.pids).toHaveLength(3);
  });

  it("a process that starts after its turn has returned is listed without another turn", async () => {
    const { local, bob } = await withProgram(gateway.tenant(), { gated: true }, { timeout: 0.2 });

    expect(stateOf(await bob.turn("one"), "local")).toMatchObject({
      status: "unreachable",
      failure: { message: "The process is still starting." },
    });
    local.open();

    await expect.poll(async () => seen(await bob.view("one"), "local").status).toBe("fresh");
    expect(local.pids).toHaveLength(1);
  });
});

async function ownGateway(limits: object, more: object = {}): Promise<{ gateway: Gateway; tenant: Tenant }> {
  const gateway = new Gateway();
  onTestFinished(() => gateway.dispose());
  const tenants = [tenantConfig("acme", { ...operated("acme"), ...more })];
  await gateway.start({ config: { discovery: PATIENT, limits, tenants } });
  return { gateway, tenant: new Tenant(gateway, "acme") };
}

it("a process that does not start in time is ended, and that is the failure shown", async () => {
  const { tenant } = await ownGateway({ processStart: 1 });
  const { ada, bob } = await withProgram(tenant, { gated: true }, { timeout: 0.1 });

  await bob.turn();

  const failure = async () => stateOf(await bob.view(), "local").failure?.message;
  await expect.poll(failure).toBe("The process did not start within 1 s.");
  await expectEnded((await ada.items("providers/local/processes")).map(({ pid }) => pid));
});

it("a process from the config file outlasts a long call, ends when idle, starts again, and ends at shutdown", async () => {
  const local = program();
  const { gateway, tenant } = await ownGateway(
    { processIdle: 0.5 },
    { providers: [{ slug: "local", ...local.definition, cwd: "." }] },
  );
  const { ada, bob } = tenant;
  const held = bob.mcp().call("local__hold", { label: "done" });
  await expect.poll(() => local.received("tools/call")).toHaveLength(1);

  const idle = await said(ada.mcp(), "whoami");
  await expectEnded([idle.pid]);
  const tree = await said(bob.mcp(), "children");
  await said(bob.mcp(), "release");

  expect((await held).result.content[0].text).toBe('"done"');
  expect(path.basename(idle.cwd)).toMatch(/^toolscope-/);
  const again = await said(ada.mcp(), "children");
  await gateway.start({});
  expect([...tree, ...again].filter(isRunning)).toEqual([]);
});
