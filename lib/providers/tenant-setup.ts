import { compareText } from "../core/base/text";
import { digestOf } from "../core/catalog/catalog";
import type { Policy } from "../core/policy/decide";
import { MarkRules } from "../core/policy/marks";
import { strategies, type Rule } from "../core/schemas/policy";
import { originOf } from "../core/schemas/program";
import { providerDefinition, type ProviderDefinition } from "../core/schemas/provider";
import { secretPatterns } from "../core/schemas/secrets";
import { secretDetectorFor, type SecretDetector } from "../core/secrets/detect";
import { refuseIfSuspended } from "../identity/tenancy/principal";
import type { Cache, Loaded } from "../store/cache";
import { topics } from "../store/changes";
import type { PolicyVersion, Provider as ProviderRow } from "../store/generated/client";
import type { Keys } from "../store/keys";
import type { Services } from "../store/services";
import type { Db } from "../store/store";
import type { ProviderAccess } from "../upstream/egress/access";
import { commonCredentialOf, openSecrets, providerRow, type Credential } from "./credentials";
import { clientSecretIn } from "./oauth/client-secret";
import { LATEST_POLICY, marksDefinedIn, rulesIn } from "./policy";
import { accessOf, openClientKey } from "./tls";

export interface Provider {
  readonly id: string;
  readonly slug: string;
  readonly definition: ProviderDefinition;
  /** Differs whenever the definition does. */
  readonly digest: string;
  readonly epoch: number;
  readonly origin: string;
  readonly publishedHash: string | null;
  /** What everyone sends, unless auth is per-user or the shared secret is missing. */
  readonly commonCredential: Credential | undefined;
  /** Of a pre-registered OAuth client. */
  readonly clientSecret: string | undefined;
  /** Its own TLS settings, if it has any. */
  readonly access?: ProviderAccess | undefined;
}

export interface Profile {
  readonly slug: string;
  readonly name?: string;
  readonly tools: readonly string[];
  readonly listing?: string;
  readonly keep?: readonly string[];
  readonly instructions: string | null;
}

/** What admins have accepted of one provider. */
export interface Accepted {
  readonly hashes: ReadonlySet<string>;
  /** Those among them that say nothing of the tool's other text. */
  readonly definitionOnly: ReadonlySet<string>;
}

/** What a tenant's admins have set up, as the gateway needs it. */
export interface TenantSetup {
  readonly id: string;
  readonly slug: string;
  readonly instructions: string | null;
  readonly maxToolName: number;
  readonly memberCallsPerMinute: number | null;
  readonly tenantCallsPerMinute: number | null;
  readonly recordPayloads: boolean;
  readonly policyVersion: number;
  /** The enabled ones, by slug and in its order. */
  readonly providers: ReadonlyMap<string, Provider>;
  readonly profiles: ReadonlyMap<string, Profile>;
  readonly policy: Policy;
  /** Differs whenever the policy does. */
  readonly policyKey: string;
  /** Absent where the tenant defines no mark. */
  readonly marks?: MarkRules | undefined;
  /** Knows the tenant's own patterns too. */
  readonly secrets: SecretDetector;
  /** For pinned providers, by id. */
  readonly accepted: ReadonlyMap<string, Accepted>;
}

/** Where calls go. A yes to a tool holds for this address, or this program, only. */
export function addressOf({ definition, origin }: Provider): string {
  return definition.url ?? digestOf(origin);
}

export function definitionOf(row: ProviderRow): ProviderDefinition {
  return providerDefinition.parse(JSON.parse(row.definition));
}

export function providerOf(keys: Keys, row: ProviderRow): Provider {
  const definition = definitionOf(row);
  const origin = originOf(definition);
  const stored = openSecrets(keys, row.sharedSecrets, providerRow(row));
  return {
    id: row.id,
    slug: row.slug,
    definition,
    digest: digestOf(row.definition),
    epoch: row.epoch,
    origin,
    publishedHash: row.publishedHash,
    commonCredential: commonCredentialOf({ origin, definition }, stored),
    clientSecret: clientSecretIn(definition, stored),
    access: accessOf(row.id, origin, { tls: definition.tls, clientKey: openClientKey(keys, row) }),
  };
}

export async function loadAccepted(db: Db, providerId: string): Promise<Accepted> {
  const select = { hash: true, definitionOnly: true } as const;
  const rows = await db.acceptedDefinition.findMany({ where: { providerId }, select });
  return {
    hashes: new Set(rows.map(({ hash }) => hash)),
    definitionOnly: new Set(rows.filter(({ definitionOnly }) => definitionOnly).map(({ hash }) => hash)),
  };
}

export async function loadTenantSetup(
  { db, keys }: { db: Db; keys: Keys },
  tenantId: string,
  readRules = rulesIn,
): Promise<Loaded<TenantSetup>> {
  const tenant = await db.tenant.findUniqueOrThrow({
    where: { id: tenantId },
    include: { providers: { where: { disabled: false } }, profiles: true, policies: LATEST_POLICY },
  });
  // For work that passed a door before the suspension.
  refuseIfSuspended(tenant);
  const rows = tenant.providers.toSorted((left, right) => compareText(left.slug, right.slug));
  const providers = rows.map((row) => providerOf(keys, row));
  const accepted = new Map<string, Accepted>();
  for (const { id, definition } of providers) {
    if (definition.pinned) accepted.set(id, await loadAccepted(db, id));
  }

  const [saved] = tenant.policies;
  const marks = marksDefinedIn(saved);
  const value: TenantSetup = {
    id: tenant.id,
    slug: tenant.slug,
    instructions: tenant.instructions,
    maxToolName: tenant.maxToolName,
    memberCallsPerMinute: tenant.memberCallsPerMinute,
    tenantCallsPerMinute: tenant.tenantCallsPerMinute,
    recordPayloads: tenant.recordPayloads,
    policyVersion: saved?.version ?? 0,
    providers: new Map(providers.map((provider) => [provider.slug, provider])),
    profiles: new Map(tenant.profiles.map((profile) => [profile.slug, profile])),
    policy: { strategies: strategies.parse(tenant.strategies), rules: readRules(saved) },
    policyKey: `${saved?.version ?? 0}:${tenant.strategies.join()}`,
    marks: marks.length > 0 ? new MarkRules(marks) : undefined,
    secrets: secretDetectorFor(secretPatterns.parse(tenant.secretPatterns)),
    accepted,
  };
  const texts = [...rows.map((row) => row.definition), JSON.stringify(tenant.profiles), saved?.rules ?? ""];
  const characters = texts.reduce((sum, text) => sum + text.length, 0);
  const hashes = [...accepted.values()].reduce((sum, ofProvider) => sum + ofProvider.hashes.size, 0);
  return { value, bytes: 1000 + 4 * characters + 100 * hashes, topics: [topics.tenant(tenantId)] };
}

/** What has been compiled for the rules hangs on these objects, and so outlasts an edit of a provider or a profile. */
function keptRules(cache: Cache, saved: PolicyVersion | undefined): Rule[] {
  if (!saved) return [];
  const key = { kind: "rules", tenantId: saved.tenantId, id: digestOf(saved.rules) } as const;
  return cache.remember(key, 4 * saved.rules.length, () => rulesIn(saved));
}

export function readTenantSetup(
  { store, cache }: Services,
  tenantId: string,
): TenantSetup | Promise<TenantSetup> {
  return cache.read({ kind: "setup", tenantId, id: "" }, () =>
    loadTenantSetup(store, tenantId, (saved) => keptRules(cache, saved)),
  );
}
