import { z } from "zod";
import { text, thread } from "../../../core/base/fields";
import {
  address,
  AUTH_TYPES,
  givenSecrets,
  providerDefinition,
  providerInput,
  providerPatch,
  secretField,
  tlsInput,
} from "../../../core/schemas/provider";
import { expecting, fingerprint } from "./edits";
import { EVERY_ROLE, listOf, operation, paging, searchIn, sortBy, timestamp } from "./operation";

/** What every member may know of a provider. */
const providerSummary = z.object({
  slug: z.string(),
  name: z.string(),
  origin: z.string().describe("Where a member's secret is sent: an origin, or stdio: and a command."),
  authType: z.enum(AUTH_TYPES),
  secretFields: z.array(z.string()).describe("The names of the secrets that a connection needs."),
  endpoint: z.string().describe("The address of this provider's own MCP endpoint."),
  disabled: z.boolean(),
  managed: z.boolean(),
});

export type ProviderSummary = z.output<typeof providerSummary>;

const providerDetail = z.object({
  ...providerDefinition.shape,
  hasSharedSecret: z.boolean().describe("Whether a shared secret, or an OAuth client's, is stored."),
  fingerprint: fingerprint.nullable(),
  published: z.object({ at: timestamp, by: z.string() }).nullable(),
  connections: z.int(),
  overlays: z.int(),
  failures: z.int(),
  rejections: z.int().describe("Those of the failures that are rejections."),
});

const provider = providerSummary.extend(providerDetail.shape);
export type ProviderItem = z.output<typeof provider>;

const listedProvider = providerDetail.partial().extend(providerSummary.shape);
export type ListedProviderItem = z.output<typeof listedProvider>;

const publication = z.object({
  catalog: z.string().describe("Send this back to publish exactly what was previewed."),
  mode: z.enum(["merge", "replace"]),
  tools: z.array(
    z.object({
      name: z.string(),
      description: z.string().nullable(),
      change: z.enum(["added", "changed", "kept", "removed"]),
    }),
  ),
});
export type Publication = z.output<typeof publication>;

export const connection = z.object({
  provider: z.string(),
  thread: z.string().nullable(),
  createdAt: timestamp,
});
export type ConnectionItem = z.output<typeof connection>;

const inThread = { thread: thread.nullish() };

export const providerOperations = {
  listProviders: operation({
    method: "GET",
    path: "/tenants/{tenant}/providers",
    summary: "List providers; definitions and counts are for admins and auditors",
    callers: EVERY_ROLE,
    query: z.strictObject({
      ...paging,
      sort: sortBy(["slug", "createdAt"], "slug"),
      search: searchIn("the slug or the name"),
    }),
    output: listOf(listedProvider),
  }),
  createProvider: operation({
    method: "POST",
    path: "/tenants/{tenant}/providers",
    summary: "Add a provider",
    callers: ["admin"],
    query: z.strictObject({
      request: z.uuid().optional().describe("An open server request that this answers."),
    }),
    body: providerInput,
    takesDocument: true,
    output: provider,
    status: 201,
  }),
  getProvider: operation({
    method: "GET",
    path: "/tenants/{tenant}/providers/{provider}",
    summary: "Read a provider",
    callers: ["admin", "auditor"],
    output: provider,
  }),
  updateProvider: operation({
    method: "PATCH",
    path: "/tenants/{tenant}/providers/{provider}",
    summary: "Change a provider; a new origin drops its connections and its shared secret",
    callers: ["admin"],
    body: expecting(providerPatch, [...Object.keys(providerPatch.shape), "fingerprint"]),
    takesDocument: true,
    output: provider,
  }),
  removeProvider: operation({
    method: "DELETE",
    path: "/tenants/{tenant}/providers/{provider}",
    summary: "Remove a provider, with its connections and overlays",
    callers: ["admin"],
  }),
  inspectOpenApi: operation({
    method: "POST",
    path: "/tenants/{tenant}/openapi/inspect",
    summary: "Read an OpenAPI document, by its address or its text, without storing it",
    callers: ["admin"],
    body: z.strictObject({
      openapi: z.union([address, z.strictObject({ document: z.string() })]),
      tls: tlsInput.nullish().describe("For fetching the document."),
    }),
    takesDocument: true,
    output: z.object({
      title: z.string().nullable(),
      suggestedUrl: z.string().nullable(),
      signInUrl: z.string().nullable().describe("Where its OAuth scheme gets tokens, or its metadata."),
      suggestedFields: z.array(secretField).describe("For auth.fields, from its apiKey schemes."),
      operations: z.int(),
      warnings: z.array(z.string()),
    }),
  }),
  previewPublish: operation({
    method: "GET",
    path: "/tenants/{tenant}/providers/{provider}/publish",
    summary: "Preview what the tenant would see if the caller published their own overlay",
    callers: ["admin"],
    query: z.strictObject(inThread),
    output: publication,
  }),
  publish: operation({
    method: "POST",
    path: "/tenants/{tenant}/providers/{provider}/publish",
    summary: "Publish the caller's own overlay to the tenant",
    callers: ["admin"],
    body: z.strictObject({ ...inThread, catalog: z.string().max(128).optional() }),
    output: publication,
  }),
  withdraw: operation({
    method: "DELETE",
    path: "/tenants/{tenant}/providers/{provider}/publish",
    summary: "Withdraw what was published; declared tools stay",
    callers: ["admin"],
    query: z.strictObject({
      thread: inThread.thread.describe("Changes nothing: a provider has one published catalog."),
    }),
  }),
  listConnections: operation({
    method: "GET",
    path: "/tenants/{tenant}/members/{member}/connections",
    summary: "List a member's connections, without their secrets",
    callers: ["admin", "auditor", "self", "host"],
    query: z.strictObject({
      ...paging,
      sort: sortBy(["provider", "createdAt"], "-createdAt"),
      search: searchIn("the provider's slug or the thread"),
    }),
    output: listOf(connection.extend({ fingerprint })),
  }),
  putConnection: operation({
    method: "PUT",
    path: "/tenants/{tenant}/members/{member}/connections/{provider}",
    summary: "Store a member's credential; this does not discover",
    callers: ["self", "host"],
    confinedBy: ["thread"],
    body: expecting(
      z.strictObject({
        ...givenSecrets,
        ...inThread,
        origin: text(8192)
          .optional()
          .describe("The provider's origin as the member saw it. If it has changed, nothing is stored."),
      }),
      ["fingerprint"],
    ),
    output: connection,
  }),
  removeConnection: operation({
    method: "DELETE",
    path: "/tenants/{tenant}/members/{member}/connections/{provider}",
    summary: "Remove a member's credential; the thread is given in the query or the body",
    callers: ["self", "host"],
    confinedBy: ["thread"],
    query: z.strictObject(inThread),
    body: z.strictObject(inThread),
  }),
};
