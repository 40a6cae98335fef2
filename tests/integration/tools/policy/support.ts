import { expect } from "vitest";
import type { ViewDocument } from "../../../../lib/entry/api/contract/views";
import { tool, type ProviderOptions } from "../../../fixtures/provider";
import { ADA_KEY, BOB_KEY, type Person, type SuiteGateway } from "../../harness";
import type { McpAnswer } from "../../harness/mcp-client";

export const READ = tool("read", { annotations: { readOnlyHint: true } });
export const WRITE = tool("write", { annotations: { readOnlyHint: false, destructiveHint: false } });
export const DELETE = tool("delete_all", { annotations: { destructiveHint: true } });
export const TOOLS = [DELETE, tool("quiet"), READ, WRITE];

export const APPROVAL_LIFETIME = 900;

/** The policy is left to the API. */
export const UNMANAGED = { everyTenant: { policy: undefined } };

/** Ada and Bob each have `TOOLS` of a trusted "tracker", under these rules. */
export function teamWith(
  gateway: SuiteGateway,
  rules: object[] = [],
  definition: Record<string, unknown> = {},
  options: ProviderOptions = {},
  marks: object[] = [],
) {
  const keys = { [ADA_KEY]: TOOLS, [BOB_KEY]: TOOLS };
  const policy = rules.length > 0 ? { rules, marks } : undefined;
  return gateway.team({ trusted: true, ...definition }, { keys, ...options }, policy);
}

/** Each tool's permission, or why it is hidden, by upstream name. */
export function outcomesIn({ tools, hidden }: ViewDocument): Record<string, string> {
  const listed = tools.map(({ upstreamName, permission }) => [upstreamName, permission]);
  return Object.fromEntries([...listed, ...hidden.map(({ upstreamName, reason }) => [upstreamName, reason])]);
}

export function approvalIn({
  result,
}: Pick<McpAnswer, "result">): { id: string; url: string; expiresAt: string } | undefined {
  return result?._meta?.["toolscope/approval"];
}

/** The id of the approval that holds this call. */
export async function heldId(call: Promise<McpAnswer>): Promise<string> {
  const answer = await call;
  expect(approvalIn(answer), answer.text).toBeDefined();
  return approvalIn(answer)!.id;
}

export function textIn({ result }: Pick<McpAnswer, "result">): string {
  return result.content[0].text;
}

export function decide(person: Pick<Person, "post">, id: string, decision: string): Promise<any> {
  return person.post(`approvals/${id}`, { decision });
}
