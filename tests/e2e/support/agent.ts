import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Person, Team } from "./team";

/** The official client, at that endpoint. */
export async function connectAgent(url: string, headers: Record<string, string>): Promise<Client> {
  const client = new Client({ name: "agent", version: "1.0.0" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  return client;
}

/** The official client at the joined endpoint, with a new token of that person's. */
export async function agentOf(team: Team, { api }: Pick<Person, "api">): Promise<Client> {
  const { token } = (await api.mint()).credential;
  return connectAgent(`${api.server.url}/mcp/${team.slug}`, { authorization: `Bearer ${token}` });
}

export async function listedBy(client: Client): Promise<string[]> {
  const { tools } = await client.listTools();
  return tools.map(({ name }) => name).filter((name) => !name.startsWith("toolscope__"));
}

/** Makes a call that must be held, and returns the link to its page. */
export async function hold(
  client: Client,
  name: string,
  args: Record<string, unknown> = {},
): Promise<string> {
  const result = await client.callTool({ name, arguments: args });
  const approval = result._meta?.["toolscope/approval"] as { url: string } | undefined;
  if (!result.isError || !approval) throw new Error(`The call was not held: ${JSON.stringify(result)}`);
  return approval.url;
}
