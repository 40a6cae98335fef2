import { groupBy } from "../../core/base/collections";
import { batchedRead } from "../../store/batches";
import {
  Prisma,
  type Connection,
  type Failure,
  type OAuthTokens,
  type Overlay,
} from "../../store/generated/client";
import { given } from "./owner-writes";

type Tokens = Pick<OAuthTokens, "sealed" | "wantedScopes">;
type ConnectionColumns = Omit<Connection, "createdAt">;

/** One owner's rows that hold in one thread. A connection that is bound to it comes after the unbound one. */
export interface ScopeRows {
  readonly connections: readonly (ConnectionColumns & { oauth: Tokens | null })[];
  readonly overlays: readonly Overlay[];
  readonly failures: readonly Failure[];
}

interface Place {
  readonly ownerId: string;
  readonly thread: string;
}

/** Without a thread first, since every thread falls back on that. */
function namesOf({ ownerId, thread }: Place): string[] {
  return thread === "" ? [`${ownerId}:`] : [`${ownerId}:`, `${ownerId}:${thread}`];
}

function holdingAt<Row extends { thread: string }>(
  rows: readonly Row[],
  ownerOf: (row: Row) => string,
): (place: Place) => Row[] {
  const byName = groupBy(rows, (row) => `${ownerOf(row)}:${row.thread}`);
  return (place) => namesOf(place).flatMap((name) => byName.get(name) ?? []);
}

/** As JSON gives it, with its bytes in base64. */
interface ConnectionJson extends Omit<ConnectionColumns, "secrets"> {
  readonly secrets: string;
  readonly sealed: string | null;
  readonly wantedScopes: string[];
}

/** The columns of a row that hold a time, so that a new one cannot be forgotten. */
type Times<Row> = { [Column in keyof Row as Date extends Row[Column] ? Column : never]: true };

const OVERLAY_TIMES: Times<Overlay> = { discoveredAt: true, usedAt: true, dueAt: true, retryAt: true };
const FAILURE_TIMES: Times<Failure> = { failedAt: true, since: true, retryAt: true };

function withDates<Row>(json: Record<string, unknown>, times: Times<Row>): Row {
  for (const column of Object.keys(times)) {
    const time = json[column];
    if (typeof time === "string") json[column] = new Date(time);
  }
  return json as Row;
}

function connectionOf(json: ConnectionJson): ScopeRows["connections"][number] {
  const { id, memberId, providerId, thread, secrets, sealed, wantedScopes } = json;
  const oauth = sealed === null ? null : { sealed: Buffer.from(sealed, "base64"), wantedScopes };
  return { id, memberId, providerId, thread, secrets: Buffer.from(secrets, "base64"), oauth };
}

interface Found {
  readonly connections: ConnectionJson[] | null;
  readonly overlays: Record<string, unknown>[] | null;
  readonly failures: Record<string, unknown>[] | null;
}

/** One statement for all of a tenant's scopes that are read at once. */
export const loadScopeRows = batchedRead<Place, ScopeRows>(async ({ db }, places) => {
  const withUnbound = places.flatMap((place) => [place, { ownerId: place.ownerId, thread: "" }]);
  const wanted = Prisma.sql`SELECT "ownerId", thread FROM ${given(withUnbound)}`;
  const [found] = await db.$queryRaw<[Found]>`
    SELECT
      (SELECT json_agg(c) FROM (
        SELECT c.id, c."memberId", c."providerId", c.thread, encode(c.secrets, 'base64') AS secrets,
          encode(tokens.sealed, 'base64') AS sealed, COALESCE(tokens."wantedScopes", '{}') AS "wantedScopes"
        FROM "Connection" c LEFT JOIN "OAuthTokens" tokens ON tokens."connectionId" = c.id
        WHERE (c."memberId", c.thread) IN (${wanted})
      ) c) AS connections,
      (SELECT json_agg(o) FROM "Overlay" o WHERE ("ownerId", thread) IN (${wanted})) AS overlays,
      (SELECT json_agg(f) FROM "Failure" f WHERE ("ownerId", thread) IN (${wanted})) AS failures`;
  const connections = (found.connections ?? []).map(connectionOf);
  const overlays = (found.overlays ?? []).map((json) => withDates<Overlay>(json, OVERLAY_TIMES));
  const failures = (found.failures ?? []).map((json) => withDates<Failure>(json, FAILURE_TIMES));
  const connectionsAt = holdingAt(connections, ({ memberId }) => memberId);
  const overlaysAt = holdingAt(overlays, ({ ownerId }) => ownerId);
  const failuresAt = holdingAt(failures, ({ ownerId }) => ownerId);
  return places.map((place) => ({
    connections: connectionsAt(place),
    overlays: overlaysAt(place),
    failures: failuresAt(place),
  }));
});
