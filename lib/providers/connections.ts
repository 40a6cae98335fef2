import { invalid, Problem } from "../core/base/problem";
import type { GivenSecrets } from "../core/schemas/provider";
import { dropConnections } from "../identity/tenancy/members";
import { change, type Context, type Member } from "../identity/tenancy/principal";
import type { AuditedWrite } from "../store/audit/record";
import { insertRows } from "../store/bulk";
import { newId } from "../store/ids";
import { fingerprintOf, type Keys } from "../store/keys";
import { mapPage, type Page } from "../store/paging";
import { by, containing, Keyset, type Sorted } from "../store/sorting";
import { acceptSecrets, connectionRow, sealSecrets, type Secrets } from "./credentials";
import { findProviderRow } from "./providers";
import { definitionOf } from "./tenant-setup";

export interface ConnectionAddress {
  readonly member: Member;
  readonly provider: string;
  readonly thread: string;
}

export interface ConnectionSummary {
  readonly provider: string;
  readonly thread: string;
  readonly createdAt: Date;
}

const AT_PLACE = `"memberId" = $1::uuid AND "providerId" = $2::uuid AND thread = $3`;
const DROP_DISCOVERED = `
  WITH overlays AS (DELETE FROM "Overlay" WHERE ${AT_PLACE}), failures AS (DELETE FROM "Failure" WHERE ${AT_PLACE})
  DELETE FROM "Discovery" WHERE ${AT_PLACE}`;

/** Stores a new version of a connection, and returns its id. */
export async function replaceConnection(
  write: AuditedWrite,
  keys: Keys,
  { member, provider, providerId, thread }: ConnectionAddress & { providerId: string },
  accepted: Secrets,
): Promise<string> {
  const place = { memberId: member.id, providerId, thread };
  const replaced = await dropConnections(write, place);
  // In its thread, this connection takes over from the unbound one.
  await write.db.$executeRawUnsafe(DROP_DISCOVERED, member.id, providerId, thread);

  const id = newId();
  const secrets = sealSecrets(keys, accepted, connectionRow({ id, ...place }));
  await insertRows(write.db, "Connection", [{ ...place, id, secrets, createdAt: write.now }]);
  const action = replaced ? "connection.replace" : "connection.create";
  await write.audit(action, provider, { member: member.handle, thread: thread || null });
  return id;
}

export function putConnection(
  context: Context,
  { member, provider, thread }: ConnectionAddress,
  given: GivenSecrets,
): Promise<ConnectionSummary> {
  return change(context, async (write) => {
    const row = await findProviderRow(write.db, context.tenant.id, provider);
    const definition = definitionOf(row);
    const { type } = definition.auth;
    if (type === "oauth")
      throw invalid("provider", "is connected by consent, not with a secret: POST to …/consent");
    if (type !== "per-user")
      throw invalid("provider", `takes no credential from members, since its auth is ${type}`);
    const address = { member, provider, thread, providerId: row.id };
    await replaceConnection(write, context.store.keys, address, acceptSecrets(definition, given));
    return { provider, thread, createdAt: write.now };
  });
}

export function removeConnection(
  context: Context,
  { member, provider, thread }: ConnectionAddress,
): Promise<void> {
  return change(context, async (write) => {
    const { id: providerId } = await findProviderRow(write.db, context.tenant.id, provider);
    const removed = await dropConnections(write, { memberId: member.id, providerId, thread });
    if (removed === 0) throw new Problem("not_found", `There is no such connection to ${provider}.`);
    await write.audit("connection.remove", provider, { member: member.handle, thread: thread || null });
  });
}

const ORDERS = {
  provider: [by.text("provider.slug"), by.text("thread")],
  createdAt: [by.time("createdAt"), by.id],
};

export async function listConnections(
  { store }: Context,
  member: Member,
  query: Sorted<typeof ORDERS> & { readonly search?: string | undefined },
): Promise<Page<ConnectionSummary & { fingerprint: string }>> {
  const keyset = new Keyset(ORDERS, query);
  const rows = await store.db.connection.findMany({
    ...keyset.find({ memberId: member.id }, containing(query.search, "provider.slug", "thread")),
    select: { id: true, thread: true, createdAt: true, secrets: true, provider: { select: { slug: true } } },
  });
  return mapPage(keyset.pageOf(rows), ({ provider, thread, createdAt, secrets }) => ({
    provider: provider.slug,
    thread,
    createdAt,
    fingerprint: fingerprintOf(secrets),
  }));
}
