import { z } from "zod";
import { PERMISSIONS } from "../../core/base/fields";
import {
  CONNECTIONS_TOOL,
  joinedName,
  providerSlugIn,
  qualifiedName,
  RESUME_TOOL,
} from "../../core/catalog/names";
import { isRecord } from "../../core/json/raw";
import { BUILT_IN_SLUG } from "../../core/schemas/provider";
import { DEFAULT_MAX_TOOL_NAME } from "../../core/schemas/tenant";
import { CALL_TOOL, SEARCH_MODE_TOOLS } from "../../core/search/names";
import type { Document } from "../input/document";
import { checkDocument } from "../input/placed";
import { fileProblem } from "../input/text-file";
import { SEPARATOR, spelled } from "./rules";

export const DEFAULT_CLIENT_ID = "toolscope";

/** A provider does have a tool that is hidden for one of these reasons, so a rule for it is not inert. */
const WITHHELD = ["denied", "requirement_unmet", "definition_changed"];
const JOINED_PATH = /^\/mcp\/[a-z0-9-]+(\/profiles\/[a-z0-9-]+)?\/?$/;

const inventoryTool = z.strictObject({
  name: z.string().describe("The name under which it is listed."),
  provider: z.string().optional(),
  upstreamName: z.string().optional(),
  denied: z.literal(true).optional().describe("Toolscope itself denies it."),
});
export type InventoryTool = z.output<typeof inventoryTool>;

const inventoryServer = z.strictObject({
  id: z.string().min(1),
  tools: z.array(inventoryTool).nullable().describe("Null where the host does not list them."),
  joined: z
    .strictObject({ providers: z.array(z.string()), maxToolName: z.int() })
    .optional()
    .describe("Present for a joined Toolscope endpoint."),
  search: z
    .enum(["tools_known", "tools_unknown"])
    .optional()
    .describe(
      "Present for an endpoint in search mode. A host's config shows only the tools that stay listed.",
    ),
});
export type InventoryServer = z.output<typeof inventoryServer>;

/** The live servers and their tools' names. It has no place for a URL, a header or an env value. */
export const inventory = z.strictObject({ servers: z.array(inventoryServer) });
export type Inventory = z.output<typeof inventory>;

const inProvider = { provider: z.string(), upstreamName: z.string() };

const memberView = z.object({
  providers: z.array(z.object({ slug: z.string() })),
  tools: z.array(
    z.object({
      name: z.string(),
      ...inProvider,
      permission: z.enum(PERMISSIONS),
      conditions: z.array(z.unknown()).readonly().optional(),
    }),
  ),
  hidden: z.array(z.object({ ...inProvider, name: z.string().optional(), reason: z.string() })),
  listing: z.string().optional(),
});
/** The part of the API's view that is read here. */
export type MemberView = z.output<typeof memberView>;

/** How a member's joined endpoint is attached to their client. */
export interface Attachment {
  readonly id?: string;
  /** The tenant's setting, for naming tools that are not listed. Default: what the listed names show. */
  readonly maxToolName?: number;
}

const hostTool = z.preprocess(
  (tool) => (typeof tool === "string" ? { name: tool } : tool),
  z.object({ name: z.string() }),
);
const hostServer = z.object({ url: z.unknown().optional(), tools: z.array(hostTool).optional() });
const hostConfig = z.object({ mcpServers: z.record(z.string().min(1), hostServer) });

/** A name that was cut is exactly as long as the limit. */
export function maxToolNameIn(tools: readonly InventoryTool[]): number {
  const cut = tools.find(
    ({ name, provider = "", upstreamName }) =>
      upstreamName !== undefined &&
      name.length < qualifiedName(provider, upstreamName).length &&
      name === joinedName(provider, upstreamName, name.length),
  );
  return (
    cut?.name.length ?? tools.reduce((max, { name }) => Math.max(max, name.length), DEFAULT_MAX_TOOL_NAME)
  );
}

/** The view's hidden tools for these reasons, under the names that they would be listed by. */
export function hiddenTools(
  view: MemberView,
  reasons: readonly string[],
  maxToolName: number,
): InventoryTool[] {
  return view.hidden
    .filter(({ reason }) => reasons.includes(reason))
    .map(({ name, provider, upstreamName, reason }) => ({
      name: name ?? joinedName(provider, upstreamName, maxToolName),
      provider,
      upstreamName,
      ...(reason === "denied" && { denied: true }),
    }));
}

export function inventoryFromView(view: MemberView, attachment: Attachment = {}): Inventory {
  const listed = view.tools.map(({ name, provider, upstreamName }) => ({ name, provider, upstreamName }));
  const { id = DEFAULT_CLIENT_ID, maxToolName = maxToolNameIn(listed) } = attachment;
  const joined = { providers: view.providers.map(({ slug }) => slug), maxToolName };
  // The client's address may ask for search mode, which a view does not show.
  const builtIn = [CONNECTIONS_TOOL, RESUME_TOOL, ...SEARCH_MODE_TOOLS].map((name) => ({ name }));
  const tools = [...listed, ...hiddenTools(view, WITHHELD, maxToolName), ...builtIn];
  return {
    servers: [
      { id: spelled(id), tools, joined, ...(view.listing === "search" && { search: "tools_known" }) },
    ],
  };
}

function isJoinedEndpoint(url: unknown, names: readonly string[]): boolean {
  if (names.includes(CONNECTIONS_TOOL)) return true;
  const hasPath = typeof url === "string" && URL.canParse(url) && JOINED_PATH.test(new URL(url).pathname);
  return hasPath && names.length > 0 && names.every((name) => name.includes(SEPARATOR));
}

function isInSearchMode({ url, tools }: z.output<typeof hostServer>): boolean {
  if (tools?.some(({ name }) => name === CALL_TOOL)) return true;
  if (typeof url !== "string" || !URL.canParse(url)) return false;
  const { pathname, searchParams } = new URL(url);
  return pathname.startsWith("/mcp/") && searchParams.get("tools") === "search";
}

function serverFromHost(id: string, { url, tools }: z.output<typeof hostServer>): InventoryServer {
  const names = tools?.map(({ name }) => name) ?? [];
  if (!tools || !isJoinedEndpoint(url, names)) return { id, tools: tools ?? null };
  const listed = names.map((name) => ({ name, provider: providerSlugIn(name) }));
  const slugs = new Set(listed.flatMap(({ provider }) => provider ?? []));
  slugs.delete(BUILT_IN_SLUG);
  return { id, tools: listed, joined: { providers: [...slugs], maxToolName: maxToolNameIn(listed) } };
}

/** A host's config shows a tool that an override has renamed under its new name alone. A view knows the other. */
export function withUpstreamNames({ servers }: Inventory, view: MemberView): Inventory {
  const upstreamNames = new Map(view.tools.map(({ name, upstreamName }) => [name, upstreamName]));
  const completed = (tool: InventoryTool): InventoryTool => ({
    ...tool,
    upstreamName: tool.upstreamName ?? upstreamNames.get(tool.name),
  });
  return {
    servers: servers.map((server) =>
      server.joined ? { ...server, tools: server.tools?.map(completed) ?? null } : server,
    ),
  };
}

/** Reads a host's generated config, or a view that `toolscope tools --json` saved. */
export function inventoryFromDocument(document: Document, attachment: Attachment = {}): Inventory {
  if (!isRecord(document.value)) {
    throw fileProblem(document.file, undefined, "must be a host's config, with mcpServers at the top");
  }
  if ("scope" in document.value && !("mcpServers" in document.value)) {
    return inventoryFromView(checkDocument(document, memberView), attachment);
  }
  const { mcpServers } = checkDocument(document, hostConfig);
  const servers = Object.entries(mcpServers).map(([id, server]): InventoryServer => ({
    ...serverFromHost(spelled(id), server),
    ...(isInSearchMode(server) && { search: "tools_unknown" }),
  }));
  return { servers };
}
