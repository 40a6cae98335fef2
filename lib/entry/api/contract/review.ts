import { z } from "zod";
import { memberRef, ROLES, slug, STATUSES, thread } from "../../../core/base/fields";
import { CAUSE_KINDS, LOCKOUTS, TOOL_ACCESSES } from "../../../core/schemas/review";
import { listOf, operation, paging, searchIn, timestamp } from "./operation";

const MAX_COLUMNS = 100;

const access = z
  .enum(TOOL_ACCESSES)
  .describe(
    "not_listed: the provider's list for them lacks it. unobserved: there is no such list. cannot_call: an auditor, or disabled.",
  );

const upstreamName = z.string().min(1).max(1024);
const memberSearch = searchIn("the email, id or name; or a whole group");
const toolSearch = searchIn("a tool's name");

const reviewed = z.object({
  member: z.string(),
  name: z.string().nullable(),
  role: z.enum(ROLES),
  groups: z.array(z.string()),
  moreViews: z.int().describe("How many further views were left out."),
});

const distinctView = z.object({
  thread: z.string().nullable(),
  otherThreads: z.int().describe("How many other threads have the same view."),
  status: z.enum(STATUSES),
});

const matrixRow = reviewed.extend({
  views: z
    .array(distinctView.extend({ cells: z.array(access).describe("In the order of tools.") }))
    .describe("The view without a thread, then each that differs from it."),
});
export type MatrixRow = z.output<typeof matrixRow>;

const caller = reviewed.extend({ views: z.array(distinctView.extend({ access, reason: z.string() })) });
export type CallerItem = z.output<typeof caller>;

const comparedSide = z.object({
  access,
  estimatedTokens: z.int().nullable().describe("Null where a client is not shown the tool."),
});

const comparedTool = z.object({
  provider: z.string(),
  upstreamName: z.string(),
  left: comparedSide,
  right: comparedSide,
  accessDiffers: z.boolean().describe("Also where only the conditions, or the approving group, differ."),
  definitionsDiffer: z.boolean(),
});
export type ComparedTool = z.output<typeof comparedTool>;

const comparedView = z.object({
  tools: z.int(),
  estimatedTokens: z.int(),
  disabled: z.boolean(),
  cannotCall: z.enum(LOCKOUTS).nullable(),
});
export type ComparedView = z.output<typeof comparedView>;

const cause = z.object({
  kind: z.enum(CAUSE_KINDS),
  sentence: z.string(),
  detail: z.string().nullable().default(null).describe("The provider's own words, or a rule's note."),
  at: timestamp.nullable().describe("When it changed, or when a discovery first saw that. Null if unknown."),
  by: z.string().nullable().default(null),
  policyVersion: z.int().nullable().default(null),
  rule: z.int().nullable().default(null).describe("The denying rule's index in today's policy, from 0."),
});
export type CauseDocument = z.output<typeof cause>;

const loss = z.object({
  provider: z.string().nullable().describe("Null where everything is lost."),
  tools: z.array(z.string()).describe("Upstream names."),
  cause,
});
export type LossItem = z.output<typeof loss>;

const scope = { thread: thread.optional(), profile: slug.optional() };

export const reviewOperations = {
  getAccessMatrix: operation({
    method: "GET",
    path: "/tenants/{tenant}/providers/{provider}/access",
    summary: "List members with what each can do with each of a provider's tools",
    callers: ["admin", "auditor"],
    query: z.strictObject({
      ...paging,
      search: memberSearch,
      toolSearch,
      toolOffset: z.coerce.number<number>().int().min(0).default(0),
      toolLimit: z.coerce.number<number>().int().min(1).max(MAX_COLUMNS).default(MAX_COLUMNS),
    }),
    output: listOf(matrixRow).extend({
      provider: z.string(),
      tools: z.array(z.string()),
      totalTools: z.int(),
    }),
  }),
  listCallers: operation({
    method: "GET",
    path: "/tenants/{tenant}/providers/{provider}/callers",
    summary:
      "List the members who can call a tool, at once or after an approval, in any thread, and those without a list yet",
    callers: ["admin", "auditor"],
    query: z.strictObject({ ...paging, upstreamName, search: memberSearch }),
    output: listOf(caller),
  }),
  compareViews: operation({
    method: "GET",
    path: "/tenants/{tenant}/comparison",
    summary: "Compare the views of two members or two threads, differences first",
    callers: ["admin", "auditor"],
    query: z.strictObject({
      ...paging,
      left: memberRef,
      leftThread: thread.optional(),
      right: memberRef,
      rightThread: thread.optional(),
      provider: slug.optional(),
      search: toolSearch,
    }),
    output: listOf(comparedTool).extend({
      total: z.int(),
      differences: z.int(),
      left: comparedView,
      right: comparedView,
    }),
  }),
  searchTools: operation({
    method: "GET",
    path: "/tenants/{tenant}/tools",
    summary: "Find tools by name, among those declared, published or listed for anybody",
    callers: ["admin", "auditor"],
    query: z.strictObject({ ...paging, search: toolSearch, provider: slug.optional() }),
    output: listOf(z.object({ provider: z.string(), upstreamName: z.string() })),
  }),
  listLosses: operation({
    method: "GET",
    path: "/tenants/{tenant}/members/{member}/losses",
    summary: "List the tools that a member has lost in the last 30 days, by cause, newest first",
    callers: ["admin", "auditor", "self", "host"],
    confinedBy: ["thread"],
    query: z.strictObject({ ...paging, ...scope }),
    output: listOf(loss),
  }),
  findToolOrigins: operation({
    method: "GET",
    path: "/tenants/{tenant}/members/{member}/view/origins",
    summary: "Find the providers that have or had a tool of this name for a member",
    callers: ["admin", "auditor", "self", "host"],
    confinedBy: ["thread"],
    query: z.strictObject({
      thread: thread.optional(),
      name: z.string().max(1024).default("").describe("The provider's own name for it, or a client's."),
    }),
    output: z.object({
      items: z.array(z.object({ provider: z.string(), upstreamName: z.string() })),
      removedProviders: z.array(z.string()).describe("Those that were removed since the member joined."),
    }),
  }),
  getCause: operation({
    method: "GET",
    path: "/tenants/{tenant}/members/{member}/view/cause",
    summary: "Say why a member cannot use a tool, since when, and by whose change",
    callers: ["admin", "auditor", "self", "host"],
    confinedBy: ["thread"],
    query: z.strictObject({ ...scope, provider: slug, upstreamName: z.string().max(1024).default("") }),
    output: z.object({ cause: cause.nullable().describe("Null where nothing stands in the way.") }),
  }),
};
