import { z } from "zod";

export const LOSS_KINDS = [
  "tools",
  "unaskedTools",
  "limitedTools",
  "withheldDefinitions",
  "unlistedProviders",
  "personas",
  "tokens",
  "clients",
  "shortenedTokens",
  "invitations",
  "connections",
  "sharedSecrets",
  "clientKeys",
  "grants",
  "approvals",
  "switches",
  "projections",
  "publishedCatalogs",
  "acceptedDefinitions",
] as const;
export type LossKind = (typeof LOSS_KINDS)[number];

export const loss = z.object({
  kind: z.enum(LOSS_KINDS),
  count: z.int(),
  names: z
    .array(z.string())
    .describe("The first few of the members, invitees, providers or personas concerned."),
  moreNames: z.int().describe("How many others are concerned."),
});
/** Something that a change would delete, revoke, or leave of no use. */
export type Loss = z.output<typeof loss>;
