import { isDeepStrictEqual } from "node:util";
import { originOf, shownOriginOf } from "../core/schemas/program";
import type { ProviderDefinition } from "../core/schemas/provider";
import type { AuditedWrite } from "../store/audit/record";
import { insertRows, updateRows } from "../store/bulk";
import { topics } from "../store/changes";
import type { Provider as ProviderRow } from "../store/generated/client";
import { newId } from "../store/ids";
import type { Keys } from "../store/keys";
import { idsOf } from "../store/rows";
import { openSecrets, providerRow, sealSecrets, type Secrets } from "./credentials";
import { storeDocument } from "./openapi-documents";
import { detachFromPersonas } from "./packs/detach";
import { answerRequestsAt } from "./server-requests";
import { definitionOf } from "./tenant-setup";
import { sealClientKey } from "./tls";

/** A provider as it is to be. */
export interface WantedProvider {
  readonly slug: string;
  readonly definition: ProviderDefinition;
  readonly sharedSecrets: Secrets | undefined;
  readonly clientKey: Secrets | undefined;
  /** The text of an OpenAPI document that was uploaded with it. */
  readonly document: string | undefined;
  readonly disabled: boolean;
  readonly managed: boolean;
}

/** A change to any of these may change what the provider lists, or for whom. */
export const SEEN_BY_PROVIDER: readonly string[] = [
  "url",
  "openapi",
  "headers",
  "auth",
  "tls",
  "forwardScope",
  "relay",
  "revision",
  "secret",
];
const PROGRAM_FIELDS: readonly string[] = ["command", "args", "env", "cwd", "sandbox", "shared"];

export const UNPUBLISHED = { publishedHash: null, publishedAt: null, publishedBy: null };

export function changedFields(keys: Keys, before: ProviderRow, wanted: WantedProvider): string[] {
  const secret = openSecrets(keys, before.sharedSecrets, providerRow(before));
  const was = { ...definitionOf(before), secret, disabled: before.disabled, managed: before.managed };
  const is = {
    ...wanted.definition,
    secret: wanted.sharedSecrets,
    disabled: wanted.disabled,
    managed: wanted.managed,
  };
  const plain = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));
  const names = Object.keys(is) as (keyof typeof is)[];
  return names.filter((name) => !isDeepStrictEqual(plain(was[name]), plain(is[name])));
}

interface ProviderSave {
  readonly before: ProviderRow | undefined;
  readonly wanted: WantedProvider;
}

interface Owner {
  readonly keys: Keys;
  readonly tenantId: string;
}

function columnsOf(
  { keys, tenantId }: Owner,
  id: string,
  { definition, sharedSecrets, clientKey, disabled, managed }: WantedProvider,
): Pick<ProviderRow, "id" | "definition" | "sharedSecrets" | "clientKey" | "disabled" | "managed"> {
  return {
    id,
    definition: JSON.stringify(definition),
    sharedSecrets: sharedSecrets ? sealSecrets(keys, sharedSecrets, providerRow({ id, tenantId })) : null,
    clientKey: sealClientKey(keys, { id, tenantId }, clientKey),
    disabled,
    managed,
  };
}

/** A provider that is being written. */
interface Saved extends WantedProvider {
  readonly id: string;
}

async function addProviders(write: AuditedWrite, owner: Owner, added: readonly Saved[]): Promise<void> {
  if (added.length === 0) return;
  const { tenantId } = owner;
  await detachFromPersonas(
    write,
    tenantId,
    added.map(({ slug }) => slug),
  );
  const rows = added.map((wanted) => {
    return { ...columnsOf(owner, wanted.id, wanted), tenantId, slug: wanted.slug, createdAt: write.now };
  });
  await insertRows(write.db, "Provider", rows);
  write.touch(topics.tenant(tenantId));
  for (const { id, slug, definition, document } of added) {
    await storeDocument(write, id, definition.openapi, document);
    await write.audit("provider.create", slug, {
      origin: shownOriginOf(definition),
      auth: definition.auth.type,
    });
  }
}

interface Edited extends Saved {
  readonly before: ProviderRow;
  readonly fields: string[];
}

function outdatesLists({ fields }: Edited): boolean {
  return fields.some((field) => SEEN_BY_PROVIDER.includes(field) || PROGRAM_FIELDS.includes(field));
}

/** Returns how many connections each has lost, by its id. */
async function dropConnectionsAt(
  write: AuditedWrite,
  moved: readonly Edited[],
): Promise<Map<string, number>> {
  const counts = new Map(moved.map(({ id }) => [id, 0]));
  if (moved.length === 0) return counts;
  const where = { providerId: { in: idsOf(moved) } };
  const held = await write.db.connection.groupBy({ by: "providerId", where, _count: true });
  for (const { providerId, _count: count } of held) counts.set(providerId, count);
  if ((await write.db.connection.deleteMany({ where })).count > 0) write.send({ kind: "tokensLeft" });
  return counts;
}

async function editProviders(write: AuditedWrite, owner: Owner, edited: readonly Edited[]): Promise<void> {
  const { db } = write;
  const patches = edited.map((edit) => {
    const { id, before, definition } = edit;
    // What an MCP server listed is no operation, and the other way round.
    const hasChangedKind = (definitionOf(before).openapi === null) !== (definition.openapi === null);
    const epoch = before.epoch + (outdatesLists(edit) ? 1 : 0);
    const columns = columnsOf(owner, id, edit);
    // Sealed anew, the same secret would get another fingerprint.
    if (columns.sharedSecrets && !edit.fields.includes("secret"))
      columns.sharedSecrets = before.sharedSecrets;
    return { ...columns, epoch, ...(hasChangedKind ? UNPUBLISHED : {}) };
  });
  await updateRows(db, "Provider", patches);

  const outdated = edited.filter(outdatesLists);
  if (outdated.length > 0) {
    const where = { providerId: { in: idsOf(outdated) } };
    await db.discovery.deleteMany({ where });
    await db.overlay.deleteMany({ where });
    await db.failure.deleteMany({ where });
  }
  const moved = edited.filter(
    ({ before, definition }) => originOf(definition) !== originOf(definitionOf(before)),
  );
  const dropped = await dropConnectionsAt(write, moved);

  for (const edit of edited) {
    const { id, slug, definition, fields } = edit;
    write.touch(topics.tenant(owner.tenantId));
    if (outdatesLists(edit) || edit.disabled || definition.command !== null) write.touch(topics.retired(id));
    if (fields.includes("openapi")) {
      await db.openApiDocument.deleteMany({ where: { providerId: id } });
      await storeDocument(write, id, definition.openapi, edit.document);
    }
    await write.audit("provider.update", slug, { fields, droppedConnections: dropped.get(id) });
  }
}

/**
 * Creates or changes providers, and drops whatever that outdates. It writes nothing where nothing differs, and only
 * an uploaded document takes statements of its own. Returns the ids of those that are new.
 */
export async function saveProviders(
  write: AuditedWrite,
  owner: Owner,
  saves: readonly ProviderSave[],
): Promise<string[]> {
  const added = saves.flatMap(({ before, wanted }) => (before ? [] : { ...wanted, id: newId() }));
  const edited = saves.flatMap(({ before, wanted }) => {
    const fields = before ? changedFields(owner.keys, before, wanted) : [];
    return before && fields.length > 0 ? { ...wanted, id: before.id, before, fields } : [];
  });
  await addProviders(write, owner, added);
  await editProviders(write, owner, edited);
  const arrived = [
    ...added,
    ...edited.filter(({ before, fields }) => before.disabled || fields.includes("url")),
  ];
  await answerRequestsAt(
    write,
    owner.tenantId,
    arrived.filter(({ disabled }) => !disabled),
  );
  return idsOf(added);
}
