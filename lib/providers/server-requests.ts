// Members' requests for servers. Nothing here contacts the server or the registry.
import { z } from "zod";
import { invalid, Problem } from "../core/base/problem";
import type { NewServerRequest, RequestDecision } from "../core/schemas/server-request";
import { change, type Context } from "../identity/tenancy/principal";
import type { AuditedWrite } from "../store/audit/record";
import type { Prisma, ServerRequest } from "../store/generated/client";
import { newId } from "../store/ids";
import { beforeId, pageOf, type Page, type Paging } from "../store/paging";
import type { Db } from "../store/store";
import { SERVER_CATALOG } from "./server-catalog-entries";
import { readTenantSetup } from "./tenant-setup";

const REQUESTS_PER_MEMBER = 20;

const RELATIONS = {
  member: { select: { handle: true } },
  provider: { select: { slug: true, disabled: true } },
} as const;

export type FullRequest = Prisma.ServerRequestGetPayload<{ include: typeof RELATIONS }>;
type Wanted = Pick<ServerRequest, "source" | "server">;

interface Outcome {
  /** Absent for a refusal. */
  readonly provider?: { readonly id: string; readonly slug: string } | undefined;
  readonly note?: string | undefined;
}

/** One spelling for an address. Hosts and paths come out in ASCII, so none can pass for another. */
function normalized(url: string): string {
  const { origin, pathname, search } = new URL(url);
  return origin + pathname + search;
}

function isSameAddress(one: string, other: string): boolean {
  const bare = (url: string): string => normalized(url).replace(/\/(?=$|\?)/, "");
  return bare(one) === bare(other);
}

export function nameOfWanted({ source, server }: Wanted): string {
  const entry = source === "catalog" ? SERVER_CATALOG.find(({ slug }) => slug === server) : undefined;
  return entry?.name ?? server;
}

function addressOf({ source, server }: Wanted): string | undefined {
  if (source === "catalog") return SERVER_CATALOG.find(({ slug }) => slug === server)?.url;
  return source === "address" ? server : undefined;
}

function isAt(wanted: Wanted, url: string | null): boolean {
  const address = addressOf(wanted);
  return address !== undefined && url !== null && isSameAddress(address, url);
}

/** As for providers, the audit log gets only an address's origin. */
function auditTarget({ source, server }: Wanted): string {
  return source === "address" ? new URL(server).origin : server;
}

/** An address that the catalog knows is a request for that entry. */
function wantedIn({ source, server }: NewServerRequest): Wanted {
  if (source !== "address") return { source, server };
  const entry = SERVER_CATALOG.find(({ url }) => isSameAddress(url, server));
  return entry ? { source: "catalog", server: entry.slug } : { source, server: normalized(server) };
}

/** Only for the catalog's addresses, since members may not learn any other provider's. */
async function checkCatalogEntry(context: Context, wanted: Wanted): Promise<void> {
  if (addressOf(wanted) === undefined) throw invalid("server", "is not in the server catalog");
  const { providers } = await readTenantSetup(context, context.tenant.id);
  const present = [...providers.values()].find(({ definition }) => isAt(wanted, definition.url));
  if (present)
    throw new Problem(
      "conflict",
      `This server is here already, as ${present.definition.name}. See My tools.`,
    );
}

export async function askForServer(context: Context, input: NewServerRequest): Promise<FullRequest> {
  const wanted = wantedIn(input);
  if (wanted.source === "catalog") await checkCatalogEntry(context, wanted);
  const memberId = context.member.id;
  return change(context, async (write) => {
    const { db, now } = write;
    if (await db.serverRequest.count({ where: { memberId, ...wanted, state: "open" } }))
      throw new Problem("conflict", "You have asked for this server already, and no admin has decided yet.");
    await db.serverRequest.deleteMany({ where: { memberId, ...wanted } });
    if ((await db.serverRequest.count({ where: { memberId } })) >= REQUESTS_PER_MEMBER) {
      const remedy = "Withdraw or dismiss one on My tools.";
      throw new Problem("conflict", `A member can have ${REQUESTS_PER_MEMBER} requests. ${remedy}`);
    }
    const data = { ...wanted, id: newId(), tenantId: context.tenant.id, memberId, reason: input.reason };
    await write.audit("server-request.create", auditTarget(wanted), { source: wanted.source });
    return db.serverRequest.create({ data: { ...data, createdAt: now }, include: RELATIONS });
  });
}

interface Filter extends Paging {
  readonly state?: ServerRequest["state"] | undefined;
  readonly member?: string | undefined;
}

export async function listRequests(
  { store, tenant, member }: Context,
  filter: Filter,
): Promise<Page<FullRequest>> {
  const asked = filter.member === "me" ? member.handle : filter.member;
  const isMember = member.role === "member";
  if (isMember && asked !== undefined && asked !== member.handle)
    throw new Problem("forbidden", "Only admins and auditors see another member's requests.");
  const handle = isMember ? member.handle : asked;
  const rows = await store.db.serverRequest.findMany({
    where: { tenantId: tenant.id, state: filter.state, member: { handle }, id: beforeId(filter) },
    include: RELATIONS,
    orderBy: { id: "desc" },
    take: filter.limit + 1,
  });
  return pageOf(rows, filter, ({ id }) => id);
}

async function findRequest(
  db: Db,
  where: { id: string; tenantId: string; memberId?: string },
): Promise<ServerRequest> {
  const row = z.uuid().safeParse(where.id).success ? await db.serverRequest.findFirst({ where }) : null;
  if (!row) throw new Problem("not_found", "There is no such request. Its member may have withdrawn it.");
  return row;
}

/** Withdraws one's own open request, or dismisses the answer to it. */
export function removeRequest(context: Context, id: string): Promise<void> {
  return change(context, async (write) => {
    const request = await findRequest(write.db, {
      id,
      tenantId: context.tenant.id,
      memberId: context.member.id,
    });
    await write.db.serverRequest.delete({ where: { id } });
    const action = request.state === "open" ? "server-request.withdraw" : "server-request.dismiss";
    await write.audit(action, auditTarget(request), { source: request.source });
  });
}

/** A tenant's changes run one at a time, so of two admins only the first finds it open. */
export async function findOpenRequest(db: Db, tenantId: string, id: string): Promise<ServerRequest> {
  const request = await findRequest(db, { id, tenantId });
  if (request.state !== "open")
    throw new Problem("conflict", `An admin has already ${request.state} this server.`);
  return request;
}

/** Answers everyone who waits for the same server. */
export async function answerRequests(
  write: AuditedWrite,
  { tenantId, source, server }: Wanted & { tenantId: string },
  { provider, note }: Outcome,
): Promise<void> {
  const { count } = await write.db.serverRequest.updateMany({
    where: { tenantId, source, server, state: "open" },
    data: { state: provider ? "added" : "declined", providerId: provider?.id, note, decidedAt: write.now },
  });
  if (count === 0) return;
  const action = provider ? "server-request.add" : "server-request.decline";
  await write.audit(action, auditTarget({ source, server }), {
    source,
    members: count,
    provider: provider?.slug,
    note,
  });
}

/** A new provider answers the requests for its address, however it was added. */
export async function answerRequestsAt(
  write: AuditedWrite,
  tenantId: string,
  providers: readonly { id: string; slug: string; definition: { url: string | null } }[],
): Promise<void> {
  if (providers.length === 0) return;
  const open = await write.db.serverRequest.groupBy({
    by: ["tenantId", "source", "server"],
    where: { tenantId, state: "open" },
  });
  for (const wanted of open) {
    const provider = providers.find(({ definition }) => isAt(wanted, definition.url));
    if (provider) await answerRequests(write, wanted, { provider });
  }
}

export function decideRequest(
  context: Context,
  id: string,
  { provider: slug, note }: RequestDecision,
): Promise<void> {
  const tenantId = context.tenant.id;
  return change(context, async (write) => {
    const request = await findOpenRequest(write.db, tenantId, id);
    if (slug === undefined) return answerRequests(write, request, { note });
    const provider = await write.db.provider.findFirst({ where: { tenantId, slug, disabled: false } });
    if (!provider) throw invalid("provider", "is not an enabled provider of this tenant");
    return answerRequests(write, request, { provider, note });
  });
}
