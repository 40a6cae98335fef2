import { batchedRead } from "../../store/batches";
import { Prisma, type Connection, type Failure, type OAuthTokens } from "../../store/generated/client";
import { asJson, rowsIn, type JsonRows, type Times } from "../../store/json-rows";
import type { Store } from "../../store/store";
import type { ScopedOverlay } from "./scope";

type Tokens = Pick<OAuthTokens, "sealed" | "wantedScopes">;
export type ConnectionRow = Omit<Connection, "createdAt"> & { oauth: Tokens | null };

/** One owner's rows that hold in one thread. A connection that is bound to it comes after the unbound one. */
export interface ScopeRows {
  readonly connections: readonly ConnectionRow[];
  readonly overlays: readonly ScopedOverlay[];
  readonly failures: readonly Failure[];
  /** Whether the owner has an overlay in any other thread. */
  readonly hasOtherThreads?: boolean;
}

interface Place {
  readonly ownerId: string;
  readonly thread: string;
}

/** With its bytes in base64. */
interface ConnectionJson extends Pick<Connection, "id" | "providerId" | "thread"> {
  readonly secrets: string;
  readonly sealed: string | null;
  readonly wantedScopes: string[] | null;
}

interface Found {
  readonly connections: JsonRows;
  readonly overlays: JsonRows;
  readonly failures: JsonRows;
  readonly hasOtherThreads: boolean;
}

const OVERLAY_TIMES: Times<ScopedOverlay> = { discoveredAt: true, dueAt: true, retryAt: true };
const FAILURE_TIMES: Times<Failure> = { failedAt: true, since: true, retryAt: true };

/** Every thread falls back on what has none. */
const HOLDS_IN_THREAD = Prisma.raw(`(thread = '' OR thread = place.name)`);
const CONNECTIONS = asJson(Prisma.sql`
  SELECT connection.id, "providerId", thread, encode(secrets, 'base64') AS secrets,
    encode(sealed, 'base64') AS sealed, "wantedScopes"
  FROM "Connection" connection LEFT JOIN "OAuthTokens" ON "connectionId" = connection.id
  WHERE "memberId" = place.owner AND ${HOLDS_IN_THREAD} ORDER BY thread`);
const OVERLAYS = asJson(Prisma.sql`
  SELECT "providerId", thread, "connectionId", "catalogHash", "discoveredAt", "dueAt", "retryAt", sources, "eraBound"
  FROM "Overlay" WHERE "ownerId" = place.owner AND ${HOLDS_IN_THREAD}`);
const FAILURES = asJson(Prisma.sql`
  SELECT * FROM "Failure" WHERE "ownerId" = place.owner AND ${HOLDS_IN_THREAD}`);

/** One statement for all of a tenant's scopes that are read at once. */
const find = batchedRead<Place, Found>(({ db }, places) => {
  const owners = places.map(({ ownerId }) => ownerId);
  const threads = places.map(({ thread }) => thread);
  return db.$queryRaw`
    SELECT ${CONNECTIONS} AS connections, ${OVERLAYS} AS overlays, ${FAILURES} AS failures,
      (SELECT true FROM "Overlay" WHERE "ownerId" = place.owner AND thread <> place.name LIMIT 1) IS NOT NULL
        AS "hasOtherThreads"
    FROM unnest(${owners}::uuid[], ${threads}::text[]) WITH ORDINALITY AS place(owner, name, position)
    ORDER BY position`;
});

function connectionOf(json: ConnectionJson, memberId: string): ConnectionRow {
  const { id, providerId, thread, secrets, sealed, wantedScopes } = json;
  const oauth =
    sealed === null ? null : { sealed: Buffer.from(sealed, "base64"), wantedScopes: wantedScopes ?? [] };
  return { id, memberId, providerId, thread, secrets: Buffer.from(secrets, "base64"), oauth };
}

export async function loadScopeRows(store: Store, tenantId: string, place: Place): Promise<ScopeRows> {
  const { connections, overlays, failures, hasOtherThreads } = await find(store, tenantId, place);
  return {
    connections: rowsIn<ConnectionJson>(connections, {}).map((json) => connectionOf(json, place.ownerId)),
    overlays: rowsIn<ScopedOverlay>(overlays, OVERLAY_TIMES),
    failures: rowsIn<Failure>(failures, FAILURE_TIMES),
    hasOtherThreads,
  };
}
