import { json } from "node:stream/consumers";
import { afterAll, beforeEach, describe, expect, it } from "vitest";
import { embeddingsFromEnvironment } from "../../../../lib/entry/server/embeddings-settings";
import { listenOnLoopback } from "../../../fixtures/loopback";
import { tool } from "../../../fixtures/provider";
import { ADA_KEY, useGateway } from "../../harness";
import { teamWith, UNMANAGED } from "../policy/support";
import { found, SEARCH_MODE } from "./support";

const KEY = "the-key-for-embeddings";
let received: { url?: string; authorization?: string; model: string; input: string[] }[];
let failure: { status: number; body: unknown } | undefined;

// To this model, an "Eule" is an owl.
const service = await listenOnLoopback(async (request, response) => {
  const body = (await json(request)) as { model: string; input: string[] };
  received.push({ url: request.url, authorization: request.headers.authorization, ...body });
  // As llama.cpp does with a small model, for which each of these characters is a token.
  if (body.input.some((text) => (text.match(/[猫,]/g) ?? []).length > 510)) {
    response.writeHead(500).end();
    return;
  }
  const data = body.input.map((text, index) => ({
    index,
    embedding: /owl|eule/i.test(text) ? [3, 0] : [0, 2],
  }));
  response.writeHead(failure?.status ?? 200).end(JSON.stringify(failure?.body ?? { data: data.reverse() }));
});
afterAll(() => service.close());
beforeEach(() => {
  received = [];
  failure = undefined;
});

const env = {
  TOOLSCOPE_EMBEDDINGS_URL: `${service.origin}/v1`,
  TOOLSCOPE_EMBEDDINGS_MODEL: "small",
  TOOLSCOPE_EMBEDDINGS_KEY: KEY,
};
const gateway = useGateway({ ...UNMANAGED, env });

async function team() {
  const keys = { [ADA_KEY]: [tool("bats"), tool("hidden"), tool("owls")] };
  const { ada } = await teamWith(gateway, [{ match: { name: "hidden" }, permission: "deny" }], {}, { keys });
  return { ada, client: ada.mcp(SEARCH_MODE) };
}

describe("an embeddings endpoint", () => {
  it("finds what words cannot, and is sent each visible definition once", async () => {
    const { ada, client } = await team();

    expect(await found(client, "Eule")).toEqual(["tracker__owls"]);
    expect(received[0]).toMatchObject({
      url: "/v1/embeddings",
      authorization: `Bearer ${KEY}`,
      model: "small",
    });
    expect(received[0]!.input).toEqual([expect.stringContaining("bats"), expect.stringContaining("owls")]);

    await ada.put("policy", { rules: [] });
    expect((await found(client, "Eule tracker__bats"))[0]).toBe("tracker__bats");
    expect(received.slice(2).map(({ input }) => input)).toEqual([
      [expect.stringContaining("hidden")],
      ["Eule tracker__bats"],
    ]);
  });

  it("is sent no more of a definition or a query than a small model takes", async () => {
    const owls = { ...tool("owls"), description: "猫".repeat(900) };
    const { ada } = await teamWith(gateway, [], {}, { keys: { [ADA_KEY]: [tool("bats"), owls] } });

    expect(await found(ada.mcp(SEARCH_MODE), `Eule${",".repeat(900)}`)).toEqual(["tracker__owls"]);
  });

  it.each([
    { status: 401, body: { error: `Wrong key ${KEY}` } },
    { status: 200, body: { data: [{ embedding: [KEY] }, { embedding: [] }] } },
  ])("is left alone for a while after the answer %j, and words rank", async (answer) => {
    const { client } = await team();
    failure = answer;

    expect([await found(client, "bats"), await found(client, "Eule")]).toEqual([["tracker__bats"], []]);
    expect(received).toHaveLength(1);
    expect(gateway.logs.join()).toContain("embeddings endpoint failed");
    expect(gateway.logs.join()).not.toContain(KEY);

    failure = undefined;
    gateway.advance(30);
    expect(await found(client, "Eule")).toEqual(["tracker__owls"]);
    failure = answer;
    expect(await found(client, "bats")).toEqual(["tracker__bats"]);
  });

  it("needs both an address and a model, and takes the whole address too", () => {
    const whole = `${service.origin}/v1/embeddings?version=1`;
    expect(embeddingsFromEnvironment({ ...env, TOOLSCOPE_EMBEDDINGS_URL: whole })?.url.href).toBe(whole);
    expect(() => embeddingsFromEnvironment({ ...env, TOOLSCOPE_EMBEDDINGS_MODEL: "" })).toThrow(/_MODEL/);
    expect(() => embeddingsFromEnvironment({ ...env, TOOLSCOPE_EMBEDDINGS_URL: "" })).toThrow(/_URL/);
  });
});
