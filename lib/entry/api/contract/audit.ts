import { z } from "zod";
import { text, word } from "../../../core/base/fields";
import {
  EVERY_ROLE,
  listOf,
  operation,
  paging,
  searchIn,
  sortBy,
  streamedFile,
  timestamp,
} from "./operation";

const record = z.object({
  id: z.uuid(),
  at: timestamp,
  actor: z.string(),
  action: z.string(),
  target: z.string(),
  outcome: z.string(),
  detail: z.record(z.string(), z.unknown()),
});
export type AuditItem = z.output<typeof record>;

export const instant = z.iso.datetime({ offset: true }).refine((at) => {
  const year = new Date(at).getUTCFullYear();
  return year >= 1 && year <= 9999;
}, "must be in the years 1 to 9999");

const recordedWord = text(64).trim().toLowerCase();

const filter = {
  sort: sortBy(["at"], "-at"),
  search: searchIn("the actor, action or target"),
  id: z.uuid().optional(),
  conversation: z.uuid().optional().describe("A call's record: only the calls of its conversation."),
  actor: text(254).optional(),
  action: recordedWord.optional().describe("A whole action, or its first part, such as overlay."),
  target: text(512).optional(),
  tool: text(2048)
    .optional()
    .describe("Only the calls of the tool with this full name, whatever it was called then."),
  outcome: recordedWord.optional(),
  since: instant.optional(),
  until: instant.optional(),
};

export const MEDIA_TYPES = { csv: "text/csv", json: "application/json" } as const;

const listing = {
  query: z.strictObject({ ...paging, ...filter }),
  output: listOf(record).extend({
    searchedTo: timestamp
      .nullable()
      .describe("Set where a search stopped at this time with its page not full. nextCursor carries it on."),
  }),
};

const choices = z.object({ actions: z.array(z.string()), outcomes: z.array(z.string()) });

const exporting = {
  query: z.strictObject({ format: word(["csv", "json"]).default("csv"), ...filter }),
  output: streamedFile,
  download: { [MEDIA_TYPES.csv]: z.string(), [MEDIA_TYPES.json]: z.array(record) },
};

const parts = z.array(z.enum(["arguments", "result"]));

const payload = z.object({
  arguments: z.unknown().describe("As the client sent them."),
  result: z.unknown().describe("As the client got it. Null if it got none."),
  argumentsJson: z.string().describe("Indented, for readers whose parser would round large numbers."),
  resultJson: z.string(),
  masked: parts.describe("Those in which secrets were replaced."),
  cut: parts.describe("Those whose end is missing."),
});
export type PayloadItem = z.output<typeof payload>;

export const auditOperations = {
  listAudit: operation({
    method: "GET",
    path: "/tenants/{tenant}/audit",
    summary: "List the tenant's changes and calls, newest first",
    callers: ["admin", "auditor"],
    ...listing,
  }),
  getAuditChoices: operation({
    method: "GET",
    path: "/tenants/{tenant}/audit/choices",
    summary: "Name the actions and outcomes that the tenant's log can be filtered by",
    callers: ["admin", "auditor"],
    output: choices,
  }),
  exportAudit: operation({
    method: "GET",
    path: "/tenants/{tenant}/audit/export",
    summary: "Download every matching record as CSV or JSON; the export is itself recorded",
    callers: ["admin", "auditor"],
    ...exporting,
  }),
  getPayload: operation({
    method: "GET",
    path: "/tenants/{tenant}/audit/{id}/payload",
    summary: "Read a call's arguments and result; the reading is itself recorded",
    callers: ["admin", "auditor"],
    output: payload,
  }),
  getRecording: operation({
    method: "GET",
    path: "/tenants/{tenant}/recording",
    summary: "Tell whose calls' arguments and results are recorded, and for how long",
    callers: EVERY_ROLE,
    output: z.object({
      all: z.boolean().describe("The tenant's own recordPayloads."),
      providers: z.array(z.object({ slug: z.string(), name: z.string() })).describe("Those with their own."),
      keptFor: z.number().nullable().describe("Seconds. Null is for ever."),
    }),
  }),
  listAccountAudit: operation({
    method: "GET",
    path: "/audit",
    summary: "List the changes that belong to no tenant, such as password resets",
    callers: ["operator"],
    ...listing,
  }),
  getAccountAuditChoices: operation({
    method: "GET",
    path: "/audit/choices",
    summary: "Name the actions and outcomes among the changes that belong to no tenant",
    callers: ["operator"],
    output: choices,
  }),
  exportAccountAudit: operation({
    method: "GET",
    path: "/audit/export",
    summary: "Download the changes that belong to no tenant as CSV or JSON",
    callers: ["operator"],
    ...exporting,
  }),
};
