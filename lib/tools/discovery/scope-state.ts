import { isPerMember, isPerThread } from "../../core/schemas/provider";
import {
  bearerCredential,
  connectionRow,
  credentialFrom,
  openSecrets,
  type Credential,
  type Secrets,
} from "../../providers/credentials";
import { openTokens } from "../../providers/oauth/tokens";
import { readTenantSetup, type Provider, type TenantSetup } from "../../providers/tenant-setup";
import { topics } from "../../store/changes";
import type { Failure, Overlay } from "../../store/generated/client";
import type { Keys } from "../../store/keys";
import type { Services } from "../../store/services";
import { isTenantWide, type DiscoveryKey, type Scope, type ScopedProvider } from "./scope";
import { loadScopeRows, type ScopeRows } from "./scope-rows";

export type { ScopeRows };

interface OpenConnection {
  readonly id: string;
  readonly thread: string;
  readonly secrets: Secrets | undefined;
  /** For a connection that was made by consent. */
  readonly bearer: Credential | undefined;
  /** What it last came to, so that calls do not each build it again. */
  built?: { readonly provider: Provider; readonly credential: Credential | undefined };
}

/** What is stored for one owner and thread, by provider id. */
interface Records {
  readonly connections: ReadonlyMap<string, OpenConnection>;
  readonly overlays: ReadonlyMap<string, Overlay>;
  /** Those without a thread. For a tenant-wide provider, they hold in every thread. */
  readonly threadless: ReadonlyMap<string, Overlay>;
  /** By provider id and thread. */
  readonly failures: ReadonlyMap<string, Failure>;
}

const ROW_BYTES = 1200;

function overlaysIn(overlays: readonly Overlay[], thread: string): Map<string, Overlay> {
  return new Map(overlays.filter((row) => row.thread === thread).map((row) => [row.providerId, row]));
}

export function recordsOf(keys: Keys, { connections, overlays, failures }: ScopeRows, thread = ""): Records {
  const opened = connections.map((row): [string, OpenConnection] => {
    const secrets = openSecrets(keys, row.secrets, connectionRow(row));
    const tokens = row.oauth && openTokens(keys, row.id, row.oauth.sealed);
    const bearer = tokens ? bearerCredential(tokens, row.oauth?.wantedScopes) : undefined;
    return [row.providerId, { id: row.id, thread: row.thread, secrets, bearer }];
  });
  return {
    connections: new Map(opened),
    overlays: overlaysIn(overlays, thread),
    threadless: overlaysIn(overlays, ""),
    failures: new Map(failures.map((row) => [`${row.providerId}:${row.thread}`, row])),
  };
}

function readRecords(
  { store, cache }: Services,
  tenantId: string,
  ownerId: string,
  thread: string,
): Records | Promise<Records> {
  return cache.read({ kind: "records", tenantId, id: `${ownerId}:${thread}` }, async () => {
    const { connections, overlays, failures } = await loadScopeRows(store, tenantId, { ownerId, thread });
    const value = recordsOf(store.keys, { connections, overlays, failures }, thread);
    const secretBytes = connections.reduce(
      (sum, row) => sum + row.secrets.length + 2 * (row.oauth?.sealed.length ?? 0),
      0,
    );
    const boundBytes = 2 * overlays.flatMap(({ eraBound }) => eraBound).join().length;
    return {
      value,
      bytes:
        ROW_BYTES * (1 + connections.length + overlays.length + failures.length) + secretBytes + boundBytes,
      topics: [
        topics.besidePolicy(tenantId),
        topics.owner(ownerId),
        ...["", thread].map((name) => topics.thread(ownerId, name)),
      ],
    };
  });
}

function credentialOf(provider: Provider, connection: OpenConnection): Credential | undefined {
  const { secrets, bearer } = connection;
  if (provider.definition.auth.type === "oauth")
    return secrets?.origin === provider.origin ? bearer : undefined;
  if (connection.built?.provider !== provider) {
    connection.built = { provider, credential: credentialFrom(provider, secrets) };
  }
  return connection.built.credential;
}

/** All that is known for one scope at one moment. */
export class ScopeState {
  constructor(
    readonly scope: Scope,
    readonly setup: TenantSetup,
    private readonly own: Records,
    private readonly tenantWide: Records,
    /** The change tick from before it was read. */
    readonly readAt: number,
  ) {}

  /** The thread that this scope's connection to a provider is bound to, if it is. */
  boundThreadOf(providerId: string): string {
    return this.own.connections.get(providerId)?.thread ?? "";
  }

  scopedProviderOf(provider: Provider): ScopedProvider {
    const { scope } = this;
    const { auth } = provider.definition;
    const isShared = isTenantWide(provider);
    const memberId = isShared && !this.#hasOwnList(provider) ? null : scope.member.id;
    const records = memberId ? this.own : this.tenantWide;
    const connection = isPerMember(auth.type) ? records.connections.get(provider.id) : undefined;
    const credential = connection ? credentialOf(provider, connection) : provider.commonCredential;

    const key: DiscoveryKey = {
      tenantId: scope.tenant.id,
      ownerId: memberId ?? scope.tenant.id,
      memberId,
      providerId: provider.id,
      connectionId: connection?.id ?? null,
      thread: isPerThread(provider.definition) ? scope.thread : (connection?.thread ?? ""),
    };
    const ifOfThisVersion = <Row extends Overlay | Failure>(row: Row | undefined): Row | undefined =>
      credential && row?.connectionId === key.connectionId ? row : undefined;
    const overlay = ifOfThisVersion((isShared ? records.threadless : records.overlays).get(provider.id));
    const { failures } = records;
    const failure =
      failures.size > 0 ? ifOfThisVersion(failures.get(`${provider.id}:${key.thread}`)) : undefined;
    return { scope, provider, credential, key, overlay, failure };
  }

  /** Whether the member's session with a tenant-wide provider has come to list something else. */
  #hasOwnList({ id }: Provider): boolean {
    const { threadless, failures } = this.own;
    return threadless.has(id) || (failures.size > 0 && failures.has(`${id}:`));
  }
}

/** Reads nothing from the database while nothing in this scope has changed. */
export async function readScopeState(services: Services, scope: Scope): Promise<ScopeState> {
  const readAt = services.store.changes.tick;
  const tenantId = scope.tenant.id;
  const setup = await readTenantSetup(services, tenantId);
  const own = await readRecords(services, tenantId, scope.member.id, scope.thread);
  const tenantWide = await readRecords(services, tenantId, tenantId, "");
  return new ScopeState(scope, setup, own, tenantWide, readAt);
}
