import { onTestFinished } from "vitest";
import { StdioProvider, type Behaviour } from "../../fixtures/stdio-provider";
import { memberConfig, type McpClient, type Tenant } from "../harness";

/** The members of a tenant whose Ada is an operator, and whose Cy is an admin who is not. */
export function operated(slug: string): Record<string, unknown> {
  const ada = { ...memberConfig(slug, "ada", "admin"), operator: true };
  const others = Object.entries({ bob: "member", cy: "admin", ida: "auditor" });
  return { members: [ada, ...others.map(([name, role]) => memberConfig(slug, name, role))] };
}

export function program(behaviour: Behaviour = {}): StdioProvider {
  const made = new StdioProvider(behaviour);
  onTestFinished(() => made.remove());
  return made;
}

/** Adds the fixture as "local", until the test ends. */
export async function withProgram(tenant: Tenant, behaviour: Behaviour = {}, definition: object = {}) {
  const local = program(behaviour);
  const { ada, bob, cy, ida } = tenant;
  await tenant.seed({ slug: "local", ...local.definition, ...definition });
  onTestFinished(async () => void (await ada.send("DELETE", "providers/local")));
  return { local, tenant, ada, bob, cy, ida };
}

/** What one of the fixture's tools said. */
export async function said(
  client: McpClient,
  tool: string,
  args: unknown = {},
  provider = "local",
): Promise<any> {
  const { result, text } = await client.call(`${provider}__${tool}`, args);
  if (!result || result.isError) throw new Error(text);
  return JSON.parse(result.content[0].text);
}
