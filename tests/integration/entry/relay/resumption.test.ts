import { request } from "node:http";
import { pipeline } from "node:stream";
import {
  Client as ClientV2,
  StreamableHTTPClientTransport as TransportV2,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, expect, it, onTestFinished } from "vitest";
import { elicit, liveTool, says, type Call, type Json } from "../../../fixtures/live/provider";
import { listenOnLoopback } from "../../../fixtures/loopback";
import { LIST_CHANGED, type Era } from "../../../fixtures/mcp";
import { useGateway } from "../../harness";
import { calling, comingBack } from "./resumption";
import { accepted, addLive, clientOf, ERAS, EVERYTHING, gate, lastOf, next, tell, textOf } from "./support";

const gateway = useGateway();
const WORK = { name: "wiki__work", _meta: { progressToken: "t" } };
const LEGACY = { era: "legacy", capabilities: EVERYTHING } as const;
const LOST = { error: { message: expect.stringContaining("no longer kept") } };

async function team(work: (call: Call) => Promise<Json>, era: Era = "legacy") {
  const tenant = gateway.tenant();
  await addLive(tenant, { tools: [liveTool("work", work)] }, { era });
  return { tenant, client: await clientOf(tenant.ada, LEGACY) };
}

/** A tool that reports twice, and once more when it is let finish. */
async function working(answer = "done") {
  const [finish, finished] = [gate(), gate()];
  const made = await team(async ({ progress }) => {
    await progress(1);
    await progress(2);
    await finish.opened;
    await progress(3);
    finished.open();
    return says(answer);
  });
  return { ...made, finish: () => (finish.open(), finished.opened) };
}

const counts = ({ messages }: { messages: Json[] }) =>
  messages.flatMap(({ params }) => params?.progress ?? []);

describe("a legacy client whose stream breaks", () => {
  it.each(["before", "after"])("and who comes back %s the call ends gets the rest", async (when) => {
    const large = "done ".repeat(40_000);
    const { client, finish } = await working(large);
    const first = await calling(client, WORK);
    await first.breakAfter(2);

    if (when === "after") await finish();
    const second = await comingBack(client, first.ids[0]);
    await finish();

    expect(await lastOf(second)).toMatchObject({ id: client.lastId, result: says(large) });
    expect(counts(second)).toEqual([2, 3]);
    expect((await comingBack(client, second.ids.at(-1))).status).toBe(204);
  });

  it("takes over from connections that still seem open", async () => {
    const { client, finish } = await working();
    const first = await calling(client, WORK);
    await expect.poll(() => first.ids).toHaveLength(2);

    const second = await comingBack(client, first.ids[1]);
    const third = await comingBack(client, first.ids[1]);
    await expect.poll(() => [first.ended, second.ended]).toEqual([true, true]);
    await finish();

    expect(textOf(await lastOf(third))).toBe("done");
    expect([counts(first), counts(second), counts(third)]).toEqual([[1, 2], [], [3]]);
  });

  it("is the only one who can come back to it", async () => {
    const { tenant, client, finish } = await working();
    const id = await (await calling(client, WORK)).breakAfter(1);
    await finish();
    const thief = tenant.bob.mcp(LEGACY);
    thief.sessionId = client.sessionId;

    expect((await comingBack(thief, id)).status).toBe(404);
    expect(textOf(await lastOf(await comingBack(client, id)))).toBe("done");
    const others = [await clientOf(tenant.bob, LEGACY), await clientOf(tenant.ada, LEGACY)];
    for (const stream of await Promise.all(others.map((other) => comingBack(other, id)))) {
      await lastOf(stream);
      expect(stream.messages).toMatchObject([LOST]);
    }
  });

  it.each(ERAS)("can still answer a %s provider's questions", async (era) => {
    const { client } = await team(async ({ ask }) => {
      const { one } = await ask({ one: elicit("First name?") });
      const { two } = await ask({ two: elicit("Last name?") });
      return says(`${one.content.name} ${two.content.name}`);
    }, era);
    const first = await calling(client, WORK);
    const id = await first.breakAfter(1);

    await tell(client, { id: first.messages[0].id, result: accepted("Ada") });
    const second = await comingBack(client, id);
    await tell(client, { id: (await next(second, "elicitation/create")).id, result: accepted("King") });

    expect(textOf(await lastOf(second))).toBe("Ada King");
  });

  it("and who stays away is no longer waited for, and the call runs on", async () => {
    let outcome: string | undefined;
    const { client } = await team(async ({ ask, progress }) => {
      const answer = await ask({ who: elicit("Who?") }).then(JSON.stringify, String);
      for (let count = 1; count <= 30; count++) await progress(count, { message: "x".repeat(100_000) });
      outcome = answer;
      return says("done");
    });
    const id = await (await calling(client, WORK)).breakAfter(1);

    await expect.poll(() => (gateway.advance(3), outcome)).toContain("did not answer");

    expect(textOf(await lastOf(await comingBack(client, id)))).toBe("done");
  });

  it("after a long silence has been given an id to come back with", async () => {
    const finish = gate();
    const { client } = await team(() => finish.opened.then(() => says("done")));
    let first: Awaited<ReturnType<typeof calling>> | undefined;
    void calling(client, { name: WORK.name }).then((stream) => (first = stream));

    await expect.poll(() => (gateway.advance(1), first)).toBeDefined();
    const id = await first!.breakAfter(1);
    finish.open();

    expect(textOf(await lastOf(await comingBack(client, id)))).toBe("done");
  });

  it("and who has cancelled is told that nothing more comes", async () => {
    const { client } = await working();
    const first = await calling(client, WORK);
    await expect.poll(() => first.ids).toHaveLength(2);

    await tell(client, { method: "notifications/cancelled", params: { requestId: client.lastId } });
    await lastOf(first);

    expect([(await comingBack(client, first.ids[1])).status, first.messages.length]).toEqual([204, 2]);
  });

  it("between calls hears that its lists may have changed", async () => {
    const { client } = await working();
    const first = await comingBack(client);

    const second = await comingBack(client, await first.breakAfter(1));

    expect(await next(second, LIST_CHANGED)).toBeDefined();
    expect(first.messages).toEqual([]);
  });
});

it.each(["1.x", "2.x", "stdio"])(
  "the official %s client gets its result through a proxy that cuts streams",
  async (kind) => {
    const { tenant, finish } = await working();
    const proxy = await listenOnLoopback((incoming, response) => {
      const { method, headers } = incoming;
      const outgoing = request(tenant.ada.mcp().url, { method, headers }, (answer) => {
        response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
        if (method !== "POST" || !answer.headers["content-type"]?.includes("stream"))
          return void pipeline(answer, response, () => undefined);
        answer.once("data", (chunk) =>
          response.write(chunk, () => (response.socket!.end(), answer.destroy())),
        );
      });
      pipeline(incoming, outgoing, () => undefined);
      if (headers["last-event-id"]) void finish();
    });
    onTestFinished(() => proxy.close());
    const token = tenant.ada.agent.credential.token!;
    const options = {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
      reconnectionOptions: {
        initialReconnectionDelay: 10,
        maxReconnectionDelay: 10,
        reconnectionDelayGrowFactor: 1,
        maxRetries: 2,
      },
    };
    const url = new URL(`/mcp/${tenant.slug}`, proxy.origin);
    const bridge = {
      command: process.execPath,
      args: ["bin/toolscope.js", "connect", url.href],
      env: { TOOLSCOPE_TOKEN: token },
    };
    const client: any = new (kind === "1.x" ? ClientV1 : ClientV2)({ name: "official", version: "1.0.0" });
    const Transport = kind === "1.x" ? TransportV1 : TransportV2;
    await client.connect(kind === "stdio" ? new StdioClientTransport(bridge) : new Transport(url, options));
    onTestFinished(() => client.close());
    const seen: number[] = [];
    const watching = { onprogress: ({ progress }: Json) => seen.push(progress) };

    const result = await client.callTool(
      { name: WORK.name },
      ...(kind === "1.x" ? [undefined, watching] : [watching]),
    );

    expect(result.content).toEqual(says("done").content);
    // The clients drop progress that arrives in one piece with the result.
    expect([[1], [1, 2], [1, 2, 3]]).toContainEqual(seen);
  },
);
