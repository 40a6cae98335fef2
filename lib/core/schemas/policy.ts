import { z } from "zod";
import { label, word } from "../base/fields";
import { invalid } from "../base/problem";
import { argumentConditions } from "./argument-conditions";
import { globs } from "./globs";
import { hints } from "./provider";

export const STRATEGIES = ["method", "hints"] as const;
export type Strategy = (typeof STRATEGIES)[number];

/** `group` is anybody in a named group but the caller. */
export const APPROVERS = ["member", "admin", "group"] as const;
export type Approver = (typeof APPROVERS)[number];

export const RULE_PERMISSIONS = ["allow", "ask", "deny", "auto"] as const;

export const TOOL_FIELDS = [
  "provider",
  "name",
  "group",
  "method",
  "path",
  "entity",
  "parent",
  "scope",
  "verb",
  "action",
] as const;
export const CALLER_FIELDS = ["member", "memberGroup", "role"] as const;
export type TextField = (typeof TOOL_FIELDS)[number] | (typeof CALLER_FIELDS)[number];

const textFields = Object.fromEntries(
  [...TOOL_FIELDS, ...CALLER_FIELDS].map((field) => [field, globs.optional()]),
);

/** What is known of a tool and its caller before any call is made. */
export const toolMatch = z.strictObject({
  ...(textFields as Record<TextField, z.ZodOptional<typeof globs>>),
  ...hints.shape,
});

const match = toolMatch.extend({
  arguments: argumentConditions.optional(),
  contains: word(["secret"]).optional().describe("Holds when any argument has a recognisable credential."),
  after: globs.optional().describe("Holds when the conversation has a mark of this name."),
});
export type Match = z.output<typeof match>;

const approver = z.union([word(["member", "admin"]), z.strictObject({ group: label })], {
  error: "must be member, admin, or a group, as in { group: sre }",
});

export const QUOTA_PERIODS = ["minute", "hour", "day"] as const;

const quota = z.strictObject({ calls: z.int().min(1).max(1_000_000_000), per: word(QUOTA_PERIODS) });
export type Quota = z.output<typeof quota>;

export const PERIOD_MS: Record<Quota["per"], number> = { minute: 60_000, hour: 3_600_000, day: 86_400_000 };

export const rule = z
  .strictObject({
    match,
    permission: word(RULE_PERMISSIONS),
    approver: approver.optional().describe("Who decides a held call. Default: the member."),
    quota: quota.optional().describe("How many of the calls that this rule decides each member may make."),
    note: label.optional().describe("Shown wherever this rule is the reason."),
  })
  .refine(({ permission, approver }) => approver === undefined || permission === "ask", {
    path: ["approver"],
    error: "belongs only in a rule whose permission is ask",
  })
  .refine(({ permission, quota }) => quota === undefined || permission !== "deny", {
    path: ["quota"],
    error: "cannot be in a rule whose permission is deny",
  });
export type Rule = z.output<typeof rule>;

export const rules = z.array(rule);

/** Not a part of the schema, since the limit is a setting. */
export function refuseTooManyRules(field: string, given: readonly Rule[], limit: number): void {
  if (given.length > limit) throw invalid(field, `holds more than the limit of ${limit} rules`);
}

export const strategies = z.array(word(STRATEGIES)).max(STRATEGIES.length);
