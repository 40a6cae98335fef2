import { expect, onTestFinished } from "vitest";
import { LiveProvider, type Json, type LiveOptions, type Offer } from "../../../fixtures/live/provider";
import type { Era } from "../../../fixtures/mcp";
import { BOTH_KEYS, type McpClient, type Person, type Tenant } from "../../harness";
import type { McpOptions, NoticeStream } from "../../harness/mcp-client";

export const ERAS: Era[] = ["legacy", "modern"];
/** A client's era, then a provider's. */
export const PAIRINGS = ERAS.flatMap((client) => ERAS.map((provider): [Era, Era] => [client, provider]));
export const EVERYTHING = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };

interface Setup extends Partial<Omit<LiveOptions, "offer">> {
  slug?: string;
  definition?: Json;
}

/** Adds a provider, by default a legacy one as "wiki". Unless `definition` sets its auth, Ada and Bob connect their keys. */
export async function addLive(
  tenant: Tenant,
  offer: Offer | LiveOptions["offer"],
  { slug = "wiki", era = "legacy", aside, definition = {} }: Setup = {},
): Promise<LiveProvider> {
  const offerFor = (key: string | undefined) => ({
    tools: [],
    ...(typeof offer === "function" ? offer(key) : offer),
  });
  const provider = await LiveProvider.start({ era, aside, offer: offerFor });
  onTestFinished(() => provider.close());
  const keys = definition.auth ? {} : BOTH_KEYS;
  await tenant.seed({ slug, url: provider.url, auth: { type: "per-user" }, ...definition }, { keys });
  return provider;
}

/** A client that has made its handshake. */
export async function clientOf(person: Pick<Person, "mcp">, options: McpOptions = {}): Promise<McpClient> {
  const client = person.mcp(options);
  await client.handshake();
  return client;
}

export function only(stream: NoticeStream, method: string): Json[] {
  return stream.messages.filter((message) => message.method === method);
}

export async function next(stream: NoticeStream, method: string, index = 0): Promise<Json> {
  await expect.poll(() => only(stream, method).length).toBeGreaterThan(index);
  return only(stream, method)[index]!;
}

export async function lastOf(stream: NoticeStream): Promise<Json> {
  await expect.poll(() => stream.ended).toBe(true);
  return stream.messages.at(-1);
}

/** A legacy client's message that is no request. */
export function tell(client: McpClient, message: Json) {
  return client.post(JSON.stringify({ jsonrpc: "2.0", ...message }));
}

export function accepted(name: string): Json {
  return { action: "accept", content: { name } };
}

export function textOf(answer: Json): string {
  return answer.result.content[0].text;
}

/** The params with which a modern client comes back, giving every question the same answer. */
export function answering(params: Json, { inputRequests, requestState }: Json, answer: Json): Json {
  const inputResponses = Object.fromEntries(Object.keys(inputRequests).map((key) => [key, answer]));
  return { ...params, inputResponses, requestState };
}

/** Holds a handler until the test lets it go. */
export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

/** Listens for updates of these resources, in the way of the client's era. */
export async function subscribed(client: McpClient, ...uris: string[]): Promise<NoticeStream> {
  const stream = await client.listen({ resourceSubscriptions: uris });
  if (client.sessionId)
    for (const uri of uris) expect((await client.request("resources/subscribe", { uri })).result).toEqual({});
  return stream;
}
