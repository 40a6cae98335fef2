import { describe, expect, it } from "vitest";
import { BOB_KEY, BOB_TOOLS, prefixed, seen, useGateway, type Caller } from "../../harness";
import { expectBadInput, run } from "../../harness/command";
import { runHere } from "../../harness/command-here";

const gateway = useGateway();

function envOf({ tenant, credential }: Caller) {
  return { TOOLSCOPE_URL: gateway.url, TOOLSCOPE_TENANT: tenant, TOOLSCOPE_TOKEN: credential.token! };
}

describe("from a shell", () => {
  it("tools lists the caller's tools, and with --json prints one value", async () => {
    const { bob } = await gateway.team();

    const [text, json] = await Promise.all([
      runHere(["tools"], envOf(bob.agent)),
      run(["tools", "--json"], envOf(bob)),
    ]);

    expect([text.code, json.code]).toEqual([0, 0]);
    for (const name of prefixed(BOB_TOOLS)) expect(text.stdout).toContain(name);
    expect(seen(JSON.parse(json.stdout))).toEqual({ status: "fresh", tools: BOB_TOOLS });
  });

  it("refresh and evict act on what their filters select", async () => {
    const { tracker, ada, bob } = await gateway.team();
    await Promise.all([ada.turn(), bob.turn()]);
    tracker.setKey(BOB_KEY, ["other"]);

    expect((await runHere(["refresh", "--member", bob.email], envOf(ada))).code).toBe(0);
    expect(seen(await bob.view()).tools).toEqual(["other"]);

    expect((await runHere(["evict", "--member", bob.email, "--provider", "tracker"], envOf(ada))).code).toBe(
      0,
    );
    expect(await ada.items("overlays")).toMatchObject([{ member: ada.email }]);
  });

  it("a missing setting is bad input", async () => {
    const { TOOLSCOPE_TOKEN, ...env } = envOf(gateway.tenant().bob);

    expectBadInput(await runHere(["tools"], env), /TOOLSCOPE_TOKEN/);
  });

  it("a refusal by the server fails with its reason and no stack trace", async () => {
    const { ida } = gateway.tenant();
    const { detail } = (await ida.send("POST", "overlays/evict", { provider: "tracker" })).body;

    const { code, stderr } = await runHere(["evict", "--provider", "tracker"], envOf(ida));

    expect(code).toBeGreaterThan(0);
    expect(stderr).toContain(detail);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});
