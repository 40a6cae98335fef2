import { z } from "zod";
import { slug, thread, word } from "../../../core/base/fields";
import { marks } from "../../../core/schemas/marks";
import { rules, strategies, toolMatch } from "../../../core/schemas/policy";
import { PINNED_KINDS } from "../../../core/schemas/review";
import { effect } from "./effects";
import { listOf, operation, paging, timestamp } from "./operation";
import { replayInput, replayOutput } from "./replay";

const policy = z.object({
  rules,
  marks,
  version: z.int().describe("0 until the first save."),
  strategies: z.array(z.string()),
  managed: z.boolean(),
  savedBy: z.string().nullable(),
  savedAt: timestamp.nullable(),
});
export type PolicyDocument = z.output<typeof policy>;

const terms = z
  .string()
  .optional()
  .describe("Its conditions, approver and quota in words. Absent where the permission says all.");

const preview = z.object({
  changes: z.array(
    z.object({
      provider: z.string(),
      upstreamName: z.string(),
      from: effect,
      to: effect,
      fromTerms: terms,
      toTerms: terms,
      direction: z
        .enum(["gains", "loses", "differs"])
        .describe("differs: other conditions, another approver, or a quota over another period."),
      memberCount: z.int(),
      members: z.array(z.string()).describe("The first 20."),
    }),
  ),
  totalChanges: z.int().describe("changes holds the first 1,000."),
  rules: z.array(
    z.object({
      matches: z.int().describe("Tools that it matches for somebody."),
      decides: z.int().describe("Of those, the ones for which it is somebody's last match."),
      flag: z.enum(["matches_nothing", "always_overridden"]).nullable(),
    }),
  ),
  cautions: z
    .array(
      z.object({
        provider: z.string(),
        cause: z.enum(["untrusted", "no_hints"]),
        denied: z.int(),
        held: z.int(),
      }),
    )
    .describe("Tools that rules about hints deny or hold only for want of trust, or of hints."),
  replay: replayOutput,
});
export type PolicyPreview = z.output<typeof preview>;

const tally = z.object({ allow: z.int(), ask: z.int(), deny: z.int(), depends: z.int() });

const unaccepted = z.object({
  hash: z.string(),
  kind: z.enum(PINNED_KINDS),
  upstreamName: z.string().describe("The provider's own name, address or template for it."),
  definition: z.string().describe("Indented JSON."),
  previous: z.string().nullable().describe("The definition last accepted under that name."),
  overlays: z.int(),
});
export type UnacceptedDefinition = z.output<typeof unaccepted>;

export const policyOperations = {
  getPolicy: operation({
    method: "GET",
    path: "/tenants/{tenant}/policy",
    summary: "Read the rules",
    callers: ["admin", "auditor"],
    output: policy,
  }),
  putPolicy: operation({
    method: "PUT",
    path: "/tenants/{tenant}/policy",
    summary: "Replace the rules; the same rules change nothing",
    callers: ["admin"],
    takesLargeIntegers: true,
    body: z.strictObject({
      rules,
      marks: marks.optional().describe("Left out, the saved marks stay."),
      version: z
        .int()
        .optional()
        .describe("The version that was edited. If it is no longer the latest: 409."),
      ...policy.pick({ strategies: true, managed: true, savedBy: true }).partial().shape,
      savedAt: z
        .string()
        .nullish()
        .describe("Ignored, like the three before it, so that what was read can be put."),
    }),
    output: policy,
  }),
  previewPolicy: operation({
    method: "POST",
    path: "/tenants/{tenant}/policy/preview",
    summary: "Tell who would gain and lose which of the tools discovered so far, and which rules do nothing",
    callers: ["admin", "auditor"],
    takesLargeIntegers: true,
    body: z.strictObject({
      rules,
      marks: marks.optional(),
      strategies: strategies.optional(),
      replay: replayInput,
    }),
    output: preview,
  }),
  listPolicyVersions: operation({
    method: "GET",
    path: "/tenants/{tenant}/policy/versions",
    summary: "List the saved policies, newest first; to restore one, put its rules and marks",
    callers: ["admin", "auditor"],
    query: z.strictObject(paging),
    output: listOf(z.object({ version: z.int(), rules, marks, savedBy: z.string(), savedAt: timestamp })),
  }),
  listArguments: operation({
    method: "POST",
    path: "/tenants/{tenant}/policy/arguments",
    summary: "List the 200 commonest arguments of the tools that a rule would match",
    callers: ["admin", "auditor"],
    body: z.strictObject({ match: toolMatch }),
    output: z.object({
      items: z.array(z.object({ path: z.string(), type: z.string().nullable(), tools: z.int() })),
    }),
  }),
  compareTrust: operation({
    method: "GET",
    path: "/tenants/{tenant}/providers/{provider}/trust",
    summary: "Count the decisions on the caller's own tools of a provider, with and without trusting it",
    callers: ["admin", "auditor"],
    query: z.strictObject({ thread: thread.optional() }),
    output: z.object({ trusted: tally, untrusted: tally }),
  }),
  listUnaccepted: operation({
    method: "GET",
    path: "/tenants/{tenant}/providers/{provider}/definitions",
    summary:
      "List the tools, instructions, prompts and resources in anybody's overlay that no admin has accepted",
    callers: ["admin", "auditor"],
    query: z.strictObject(paging),
    output: listOf(unaccepted).extend({ total: z.int() }),
  }),
  acceptDefinitions: operation({
    method: "POST",
    path: "/tenants/{tenant}/providers/{provider}/definitions",
    summary: "Accept definitions, so that a pinned provider lists them",
    callers: ["admin"],
    body: z.strictObject({ hashes: z.array(z.string().max(64)).min(1).max(10_000) }),
    output: z.object({ count: z.int() }),
  }),
  setSwitch: operation({
    method: "PUT",
    path: "/tenants/{tenant}/members/{member}/switches",
    summary: "Tighten one tool for oneself; null follows the policy again",
    callers: ["self"],
    body: z.strictObject({
      provider: slug,
      upstreamName: z.string().min(1).max(512),
      permission: word(["ask", "deny"]).nullable(),
    }),
  }),
  listSwitches: operation({
    method: "GET",
    path: "/tenants/{tenant}/members/{member}/switches",
    summary: "List a member's own switches",
    callers: ["admin", "auditor", "self"],
    query: z.strictObject(paging),
    output: listOf(
      z.object({ provider: z.string(), upstreamName: z.string(), permission: z.enum(["ask", "deny"]) }),
    ),
  }),
};
