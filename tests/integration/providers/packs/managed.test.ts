import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { DESK, mcpJson } from "../../../fixtures/packs";
import { saved, scratch } from "../../../unit/formats/packs/support";
import { BOB_TOOLS, Caller, prefixed, useGateway } from "../../harness";
import { runHere } from "../../harness/command-here";
import { connectClient, SDK_AGENT } from "./acp";
import { envOf, toolsAt } from "./agents";

const gateway = useGateway({ tenants: { narrow: { profiles: [{ slug: "few", tools: ["a__*"] }] } } });

async function editor(): Promise<string[]> {
  const pack = await saved({ ...DESK, ".mcp.json": mcpJson({ toolscope: { command: "sh" } }) });
  return [pack, "--persona", "editor"];
}

function holderOf(server: any, tenant: string): Caller {
  return new Caller(gateway, tenant, { token: server.headers[0].value.replace("Bearer ", "") });
}

it("adds the managed server with the use token, which the agent does not inherit", async () => {
  const { bob } = await gateway.team();
  const token = bob.agent.credential.token!;
  const { newSession } = await connectClient(await editor(), SDK_AGENT, {
    ...envOf(bob.agent),
    COPY: token,
    OTHER: "kept",
  });

  const { params, env } = await newSession();

  const headers = [{ name: "Authorization", value: `Bearer ${token}` }];
  expect(params.mcpServers).toEqual([
    expect.objectContaining({ name: "spell" }),
    { type: "http", name: "toolscope", url: `${gateway.url}/mcp/${bob.tenant}`, headers },
  ]);
  expect(await toolsAt(params.mcpServers[1])).toEqual(prefixed(BOB_TOOLS));
  expect(env.OTHER).toBe("kept");
  expect(JSON.stringify(env)).not.toContain(token);
});

it("gives a use token in place of a manage token, and revokes it at the end", async () => {
  const { ada } = gateway.tenant();
  const { newSession, child, exit } = await connectClient(await editor(), SDK_AGENT, envOf(ada));

  const seen = await newSession();

  const holder = holderOf(seen.params.mcpServers[1], ada.tenant);
  expect(JSON.stringify(seen)).not.toContain(ada.credential.token);
  expect((await holder.get("members/me/token")).token).toMatchObject({
    access: "use",
    name: "pack run: editor",
  });
  child.kill("SIGTERM");
  await exit;
  expect(await holder.status("GET", "members/me/view")).toBe(401);
});

it("gives a hosted member's token in place of a host token", async () => {
  const { ada } = gateway.tenant();
  const host = await ada.mint({ access: "host" });
  await host.put("members/bot-1");
  const { newSession } = await connectClient(
    [...(await editor()), "--member", "bot-1"],
    SDK_AGENT,
    envOf(host),
  );

  const holder = holderOf((await newSession()).params.mcpServers[1], ada.tenant);

  expect((await holder.view()).scope.member).toBe("bot-1");
});

it("points a token that is bound to a profile at that profile", async () => {
  const bound = await gateway.tenant("narrow").bob.mint({ profile: "few" });
  const { newSession } = await connectClient(await editor(), SDK_AGENT, envOf(bound));

  expect((await newSession()).params.mcpServers[1].url).toBe(`${gateway.url}/mcp/narrow/profiles/few`);
});

it("starts nothing with a token that gives no use token", async () => {
  const { ada, ida } = gateway.tenant();
  const callers = [
    ida,
    await ada.mint({ access: "host" }),
    new Caller(gateway, ada.tenant, { token: "wrong" }),
  ];

  for (const caller of callers) {
    const workdir = join(await scratch(), "work");
    const args = ["pack", "run", ...(await editor()), "--workdir", workdir, "--", ...SDK_AGENT];

    expect(await runHere(args, envOf(caller))).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(/token|auditor/),
    });
    expect(existsSync(workdir)).toBe(false);
  }
});
