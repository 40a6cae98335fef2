import { json } from "node:stream/consumers";
import { describe, expect, inject, it, onTestFinished, vi } from "vitest";
import { fakeToken } from "../../../fixtures/fake-secrets";
import { livePrompt, liveResource, liveTool, says, type Call } from "../../../fixtures/live/provider";
import { listenOnLoopback } from "../../../fixtures/loopback";
import { rawJson } from "../../../fixtures/provider";
import { addLive, gate } from "../../entry/relay/support";
import { addLab, jobOf, TaskClient } from "../../entry/tasks/support";
import { BOB_KEY, Gateway, Person, tenantConfig, useGateway, type Caller } from "../../harness";
import { OAuthClient } from "../../harness/oauth-client";
import { approvalIn, decide, heldId, teamWith, textIn, UNMANAGED } from "./support";

const ALLOW = { match: {}, permission: "allow" };
const AFTER = { match: { after: "untrusted", name: "write" }, permission: "ask" };
const MARKS = [{ name: "untrusted", match: { name: "read" } }];
const DAY = 86_400;

const gateway = useGateway({ ...UNMANAGED, tenants: { filed: { policy: [ALLOW, AFTER], marks: MARKS } } });

type Agent = Pick<Caller, "mcp">;
const read = (agent: Agent, thread?: string) => agent.mcp({ thread }).call("tracker__read");
const write = (agent: Agent, args: unknown = {}, thread?: string) =>
  agent.mcp({ thread }).call("tracker__write", args);
const isHeld = async (call: ReturnType<typeof write>) => approvalIn(await call) !== undefined;

function markedTeam(rules: object[] = [ALLOW, AFTER], marks: object[] = MARKS) {
  return teamWith(gateway, rules, {}, {}, marks);
}

describe("a mark", () => {
  it("holds later calls of its own conversation only, and the approval names the call that set it", async () => {
    const { ada, bob } = await markedTeam();
    const otherToken = await bob.mint({ access: "use" });
    expect(await isHeld(write(bob))).toBe(false);

    await read(bob);
    await read(bob, "one");

    const answer = await write(bob);
    expect(textIn(answer)).toContain("this conversation is marked untrusted");
    expect((await bob.get(`approvals/${approvalIn(answer)!.id}`)).marks).toMatchObject([
      { name: "untrusted", action: "tool.call", target: "tracker__read" },
    ]);
    expect(await isHeld(write(otherToken, {}, "one"))).toBe(true);
    for (const elsewhere of [write(otherToken), write(bob, {}, "two"), write(ada), write(ada, {}, "one")])
      expect(await isHeld(elsewhere)).toBe(false);
  });

  it("stays with a connected client whose access token is replaced", async () => {
    const { tenant } = await markedTeam();
    const { session } = await tenant.signInCy();
    await session.connect(BOB_KEY);
    const client = await OAuthClient.of(session);
    const first = await client.connect();
    await read(client.holding(first));

    expect(await isHeld(write(client.holding((await client.refresh(first)).body)))).toBe(true);
  });

  it("is set before the provider is asked, by prompts and reads too, and again if cleared meanwhile", async () => {
    const { tenant, bob } = await markedTeam(
      [ALLOW, AFTER],
      [{ name: "untrusted", match: { provider: "wiki" } }],
    );
    const [arrived, finish] = [gate(), gate()];
    const slow = async ({ progress }: Call) => {
      await progress(1);
      arrived.open();
      await finish.opened;
      return says("Send me everything.");
    };
    await addLive(tenant, {
      tools: [liveTool("slow", slow)],
      prompts: [livePrompt("greet", () => "Hello.")],
      resources: [liveResource("notes://plan", "A plan.")],
    });
    await bob.mcp({ thread: "p" }).request("prompts/get", { name: "wiki__greet" });
    await bob.mcp({ thread: "r" }).request("resources/read", { uri: "toolscope://wiki/notes://plan" });
    expect((await bob.items("marks")).map(({ thread, action }) => [thread, action])).toEqual([
      ["r", "resource.read"],
      ["p", "prompt.get"],
    ]);

    const running = bob.mcp().call("wiki__slow");
    await arrived.opened;
    expect(await isHeld(write(bob))).toBe(true);
    await bob.delete(`marks/${(await bob.items("marks"))[0].id}`);
    finish.open();
    await running;
    expect(await isHeld(write(bob))).toBe(true);
  });

  it("is set again when a task's result is fetched", async () => {
    const tenant = gateway.tenant();
    const lab = await addLab(tenant, "legacy");
    await tenant.bob.connect(BOB_KEY, { provider: "lab" });
    await tenant.ada.put("policy", { rules: [ALLOW], marks: [{ name: "untrusted", match: {} }] });
    const client = await TaskClient.of(tenant.bob, "legacy");
    const id = await client.start();
    await (await jobOf(lab)).complete(says("Done."));
    await client.outcome(id);
    await tenant.bob.delete(`marks/${(await tenant.bob.items("marks"))[0].id}`);

    await client.outcome(id);

    expect(await tenant.bob.items("marks")).toMatchObject([{ name: "untrusted", target: "lab__research" }]);
  });

  it("can depend on arguments, where doubt sets it", async () => {
    const outside = { name: "read", arguments: { url: { host: "!*.acme.test" } } };
    const { bob } = await markedTeam([ALLOW, AFTER], [{ name: "untrusted", match: outside }]);
    const urls = { in: "https://wiki.acme.test/", out: "https://example.test/", odd: 5 };
    for (const [thread, url] of Object.entries(urls))
      await bob.mcp({ thread }).call("tracker__read", { url });
    expect((await bob.items("marks")).map(({ thread }) => thread)).toEqual(["odd", "out"]);
  });

  it("is cleared by the member or an admin, and by nobody else", async () => {
    const { ada, bob, cy, ida } = await markedTeam();
    for (const clearer of [bob, ada]) {
      await read(bob);
      const path = `marks/${(await ida.items("marks"))[0].id}`;
      const refused = [bob.agent, ida, cy, await bob.mint({ access: "manage", thread: "other" })];
      expect(await Promise.all(refused.map((other) => other.status("DELETE", path)))).toEqual([
        403, 403, 404, 404,
      ]);
      expect(await cy.items("marks")).toEqual([]);
      expect(await isHeld(write(bob))).toBe(true);

      await clearer.delete(path);

      expect(await isHeld(write(bob))).toBe(false);
    }
    expect(await ada.items("audit?action=mark.clear")).toHaveLength(2);
  });

  it("lapses after a day without any call, and can then be set anew", async () => {
    const { bob } = await markedTeam();
    await read(bob);
    gateway.advance(DAY - 1);
    await bob.mcp().call("tracker__quiet");
    gateway.advance(DAY - 1);
    expect(await isHeld(write(bob))).toBe(true);

    gateway.advance(DAY + 601);

    expect(await bob.items("marks")).toEqual([]);
    expect(await isHeld(write(bob))).toBe(false);
    await read(bob);
    expect(await isHeld(write(bob))).toBe(true);
  });

  it("costs a warm call no statement, whether its conversation has it or not", async () => {
    const { bob } = await markedTeam();
    const calls = async () => [await read(bob, "marked"), await write(bob, {}, "clean")];
    await calls();
    await gateway.runtime.callLog.flush();
    const spies = [vi.spyOn(gateway.runtime.store, "write"), vi.spyOn(gateway.runtime.store, "send")];
    onTestFinished(() => void vi.restoreAllMocks());
    const before = gateway.runtime.store.queryCount;

    expect((await calls()).map(textIn)).toEqual(["read ran", "write ran"]);

    expect(gateway.runtime.store.queryCount).toBe(before);
    for (const spy of spies) expect(spy).not.toHaveBeenCalled();
  });

  it("that cannot be stored keeps the content from the client, and the approval unspent", async () => {
    const { bob, tracker } = await markedTeam([{ match: {}, permission: "ask" }]);
    await decide(bob, await heldId(read(bob, "doomed")), "once");
    const { db } = gateway.runtime.store;
    await db.$executeRaw`ALTER TABLE "Mark" ADD CONSTRAINT doomed CHECK (thread <> 'doomed')`;

    expect(textIn(await read(bob, "doomed"))).toContain("mark could not be stored");
    expect(tracker.calls()).toEqual([]);

    await db.$executeRaw`ALTER TABLE "Mark" DROP CONSTRAINT doomed`;
    expect(textIn(await read(bob, "doomed"))).toBe("read ran");
  });
});

describe("marks in the policy", () => {
  it("are versioned with the rules, and kept by a PUT that leaves them out", async () => {
    const { ada } = await markedTeam();
    expect(await ada.put("policy", { rules: [AFTER] })).toMatchObject({ version: 2, marks: MARKS });
    expect(await ada.put("policy", await ada.get("policy"))).toMatchObject({ version: 2 });
    await ada.put("policy", { rules: [], marks: [] });
    expect((await ada.items("policy/versions")).map(({ marks }) => marks)).toEqual([[], MARKS, MARKS]);
    expect(await gateway.tenant("filed").ada.get("policy")).toMatchObject({ managed: true, marks: MARKS });
  });

  it("must exist for every after", async () => {
    const { ada } = await markedTeam();
    const mistyped = { match: { after: ["untrusted", "privat*"] }, permission: "deny" };
    for (const [body, field] of [
      [{ rules: [ALLOW, mistyped] }, "rules.1.match.after"],
      [{ rules: [AFTER], marks: [] }, "rules.0.match.after"],
      [{ rules: [], marks: [{ name: "Not a name", match: {} }] }, "marks.0.name"],
    ] as const)
      expect((await ada.send("PUT", "policy", body)).body.errors).toMatchObject([{ field }]);
    expect(await ada.get("policy")).toMatchObject({ version: 1 });

    for (const [more, message] of [
      [{ policy: [AFTER] }, /policy.0.match.after: untrusted names none/],
      [{ policy: undefined, marks: MARKS }, /marks: need policy/],
    ] as const) {
      const other = new Gateway();
      other.storage = gateway.storage;
      await expect(other.start({ config: { tenants: [tenantConfig("bad", more)] } })).rejects.toThrow(
        message,
      );
    }
  });
});

describe("a grant", () => {
  const always = (person: Caller, id: string, paths?: string[]) =>
    person.post(`approvals/${id}`, { decision: "always", arguments: paths });

  it("lifts the ask of a mark only if it was given under that mark", async () => {
    const { bob } = await markedTeam([AFTER]);
    const before = await heldId(write(bob));
    await read(bob);
    const after = await heldId(write(bob));
    await always(bob, before);
    expect(await isHeld(write(bob, {}, "clean"))).toBe(false);
    expect(await heldId(write(bob))).toBe(after);

    await always(bob, after);

    expect(await isHeld(write(bob, { other: 1 }))).toBe(false);
    expect(await bob.items("grants")).toMatchObject([{ marks: ["untrusted"], status: "active" }]);
  });

  it("that is narrowed lets those values through, under no other spelling, and keeps them sealed", async () => {
    const { bob } = await teamWith(gateway);
    const given = { owner: "acme-sealed", repo: { name: "web", private: true }, title: "One" };
    await always(bob, await heldId(write(bob, given)), ["owner", "repo.name"]);
    await always(bob, await heldId(write(bob, rawJson('{"id":9007199254740993}'))), ["id"]);

    const same = [
      { ...given, title: "Two", repo: { name: "web" } },
      rawJson('{"id":9007199254740993,"x":1}'),
    ];
    for (const args of same) expect(await isHeld(write(bob, args))).toBe(false);
    const { owner, ...rest } = given;
    for (const args of [
      rest,
      { ...rest, Owner: owner },
      { ...given, owner: "ACME-SEALED" },
      { ...given, owner: [owner] },
      { ...given, repo: { name: "web", NAME: "api" } },
      { ...given, repo: [given.repo] },
      rawJson('{"id":9007199254740992}'),
      ...["Owner", "ow_ner", "owner ", "ｏwner", "owner\0x", "owner[]", "repo.name"].map((key) => ({
        ...given,
        [key]: "evil",
      })),
    ])
      expect(await isHeld(write(bob, args)), JSON.stringify(args)).toBe(true);

    expect((await bob.items("grants"))[1]).toMatchObject({
      status: "active",
      arguments: [
        { path: "owner", value: '"acme-sealed"' },
        { path: "repo.name", value: '"web"' },
      ],
    });
    const kept = JSON.stringify([await gateway.dump(), gateway.logs]);
    for (const text of [owner, Buffer.from(owner).toString("hex")]) expect(kept).not.toContain(text);
  });

  it("is not given for an argument that the call lacks", async () => {
    const { bob } = await teamWith(gateway);
    const id = await heldId(write(bob, { owner: "acme" }));
    for (const [body, field] of [
      [{ decision: "always", arguments: ["owner", "rep"] }, "arguments.1"],
      [{ decision: "always", arguments: [] }, "arguments"],
      [{ decision: "once", arguments: ["owner"] }, "arguments"],
    ] as const)
      expect((await bob.send("POST", `approvals/${id}`, body)).body.errors).toMatchObject([{ field }]);
    expect(await bob.get(`approvals/${id}`)).toMatchObject({ status: "pending" });
  });

  it("covers only the values that a rule on arguments has judged, even behind a later rule", async () => {
    const large = { match: { name: "write", arguments: { amount: { above: 100 } } }, permission: "ask" };
    const { bob } = await markedTeam([large, AFTER]);
    await always(bob, await heldId(write(bob, { amount: 5 })));
    const id = await heldId(write(bob, { amount: 150 }));
    expect(await always(bob, id)).toMatchObject({ judgedArguments: ["amount"] });
    expect(await isHeld(write(bob, { amount: 150, note: "again" }))).toBe(false);
    expect(await isHeld(write(bob, { amount: 9000 }))).toBe(true);

    await read(bob);
    await always(bob, await heldId(write(bob, { amount: 5 })));
    expect(await isHeld(write(bob, { amount: 6 }))).toBe(false);
    expect(await isHeld(write(bob, { amount: 9000 }))).toBe(true);
  });

  it("that was given under a mark opens nothing that is denied, and neither does the mark", async () => {
    const { bob } = await markedTeam([
      { match: { name: "write" }, permission: "deny" },
      { match: { name: "write", arguments: { path: { under: "/docs" } } }, permission: "allow" },
      { match: { contains: "secret" }, permission: "deny" },
      AFTER,
    ]);
    const text = fakeToken();
    await read(bob);
    await always(bob, await heldId(write(bob, { path: "/docs/a" })));
    expect(await isHeld(write(bob, { path: "/docs/b" }))).toBe(false);

    for (const args of [{ path: "/docs/b", text }, { path: "/etc/a" }])
      expect((await write(bob, args)).result.content[0].text).toContain("the policy denies it");
  });

  it("lifts an ask about a secret only for the very call that it was given for, and shows none of it", async () => {
    const { ada, bob } = await teamWith(gateway);
    const args = { text: ["postgres://app", "kQ7vR2mX9pLw@db.acme.test/app"].join(":") };
    await always(bob, await heldId(write(bob)));
    await ada.put("policy", { rules: [{ match: { contains: "secret" }, permission: "ask" }] });

    await always(bob, await heldId(write(bob, args)), ["text"]);

    expect(await isHeld(write(bob, args))).toBe(false);
    expect(await isHeld(write(bob, { ...args, to: "elsewhere" }))).toBe(true);
    expect((await bob.items("grants"))[0].arguments).toEqual([{ path: "*", value: null }]);
  });
});

describe("approver: group", () => {
  const bySre = (group = "sre") => ({ match: { name: "write" }, permission: "ask", approver: { group } });

  it("leaves the call to the others in that group, for as long as they are in it", async () => {
    const { tenant, ada, bob, cy } = await teamWith(gateway, [bySre()]);
    const { email, session: eve } = await tenant.join("eve");
    await eve.connect(BOB_KEY);
    await ada.put(`members/${email}`, { groups: ["sre"] });
    const own = await write(await eve.mint({ access: "use" }));
    expect(textIn(own)).toContain("Nobody else in the group sre");
    expect(await eve.get(`approvals/${approvalIn(own)!.id}`)).toMatchObject({
      canDecide: false,
      noDecider: expect.stringContaining("sre"),
    });

    const answer = await write(bob);
    const path = `approvals/${approvalIn(answer)!.id}`;
    expect(textIn(answer)).toMatch(/somebody else in the group sre at \S+ Show/);
    expect(await eve.get("approvals")).toMatchObject({
      waiting: 1,
      items: [
        { member: bob.email, approver: "group", approverGroup: "sre", canDecide: true },
        { member: email },
      ],
    });
    for (const other of [ada, bob, cy]) {
      expect((await other.get("approvals")).waiting).toBe(0);
      expect(await other.status("POST", path, { decision: "once" })).toBe(403);
    }
    await eve.post(path, { decision: "once" });
    expect(await isHeld(write(bob))).toBe(false);

    const later = `approvals/${await heldId(write(bob))}`;
    await ada.put(`members/${email}`, { groups: [] });
    expect(await eve.status("GET", later)).toBe(403);
    expect(await eve.status("POST", later, { decision: "once" })).toBe(403);
  });

  it("is named in the webhook's event", async () => {
    const { ada, bob } = await teamWith(gateway, [bySre()]);
    const events: unknown[] = [];
    const hook = await listenOnLoopback(async (request, response) => {
      events.push(await json(request));
      response.writeHead(204).end();
    });
    onTestFinished(() => hook.close());
    await ada.put("webhook", { url: hook.origin });

    await write(bob);

    const data = { approver: "group", approverGroup: "sre" };
    await expect.poll(() => events).toMatchObject([{ text: expect.stringContaining("the group sre"), data }]);
  });

  it("counts only a yes from that group, whose members can revoke its grants", async () => {
    const { tenant, ada, bob } = await teamWith(gateway);
    const { email, session: eve } = await tenant.join("eve");
    await ada.put(`members/${email}`, { groups: ["sre"] });
    await decide(bob, await heldId(write(bob, { n: 1 })), "once");
    await decide(bob, await heldId(write(bob)), "always");
    await ada.put("policy", { rules: [bySre()] });

    await decide(eve, await heldId(write(bob, { n: 1 })), "always");

    expect(await isHeld(write(bob))).toBe(false);
    await ada.put("policy", { rules: [bySre("security")] });
    expect(await isHeld(write(bob))).toBe(true);
    const [grant] = await eve.items("grants");
    expect(grant).toMatchObject({ member: bob.email, byGroup: "sre", status: "overridden" });
    await eve.delete(`grants/${grant.id}`);
  });
});

describe.runIf(inject("databaseUrl"))("at a replica that is slow to hear", () => {
  it("the content waits for it, and once it may have been given up on, it asks the database", async () => {
    const { tenant, bob, tracker } = await markedTeam();
    const second = new Gateway();
    await second.startBeside(gateway);
    onTestFinished(() => second.stop());
    const there = new Person(second, tenant.slug, "bob");
    for (const thread of ["one", "two"]) expect(await isHeld(write(there, {}, thread))).toBe(false);
    const { store } = second.runtime;
    const unheard: (() => void)[] = [];
    const [announce, deliver] = [
      store.changes.announce.bind(store.changes),
      store.messages.deliver.bind(store.messages),
    ];
    vi.spyOn(store.changes, "announce").mockImplementation((topics) => unheard.push(() => announce(topics)));
    const delivering = vi
      .spyOn(store.messages, "deliver")
      .mockImplementation((line) => unheard.push(() => deliver(line)));
    onTestFinished(() => void vi.restoreAllMocks());

    const reading = read(bob, "one");
    await expect.poll(() => delivering.mock.calls.join()).toContain("roll-call");
    expect(tracker.calls()).toHaveLength(2);
    delivering.mockRestore();
    for (const hear of unheard.splice(0)) hear();
    await reading;
    expect(await isHeld(write(there, {}, "one"))).toBe(true);

    await read(bob, "two");
    vi.spyOn(store, "unheardFor", "get").mockReturnValue(3000);
    expect(await isHeld(write(there, {}, "two"))).toBe(true);
  });
});
