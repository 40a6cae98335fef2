import { describeLoop, markOf, SOURCES, VIA } from "../../core/mcp/loops";
import { encodeHeaderValue } from "../../core/mcp/mirrored-headers";
import { isAbsolutePath, likelySecrets, likelySecretsInAddress } from "../../core/schemas/program";
import { relayedBy } from "../../core/schemas/provider";
import { mayHoldKey, mayNameKey } from "../../formats/client-config/secrets";
import type { Credential } from "../../providers/credentials";
import type { Provider } from "../../providers/tenant-setup";
import { keysAmong } from "../../upstream/redaction/redact";
import { forMember } from "../../upstream/stdio/member-paths";
import type { ListChange, LoopCheck, Program, Target } from "../../upstream/target";
import type { Scope, ScopedProvider } from "./scope";

function scopeHeaders(scope: Scope): Record<string, string> {
  const member = { "toolscope-member": encodeHeaderValue(scope.member.handle) };
  return scope.thread ? { ...member, "toolscope-thread": scope.thread } : member;
}

function programOf(
  { id: providerId, definition }: Provider,
  credential: Credential,
  { tenant, member }: Scope,
): Program | null {
  const { command, shared: isShared } = definition;
  if (command === null) return null;
  const { args, env, cwd, memberPaths } = forMember(definition, member);
  const owner = { tenantId: tenant.id, providerId, memberId: isShared ? null : member.id };
  const sandbox = definition.sandbox ? { variables: Object.values(env), readable: [], owner } : null;
  return { command, args, cwd, env: { ...env, ...credential.env }, sandbox, memberPaths, isShared };
}

interface Redacted {
  readonly secrets: readonly string[];
  readonly withheld: readonly string[];
}

/** By provider and credential. Redaction is compiled once for each array, so calls must get the same ones. */
const redactedFor = new WeakMap<Provider, WeakMap<object, Redacted>>();

/** A variable such as `KEYCLOAK_URL` or `TOKEN_DIR` only sounds secret, and results need its value. */
function isLocation(value: string): boolean {
  return isAbsolutePath(value) || /^https?:\/\/[^@?]*$/.test(value);
}

/** A member's own short value, such as a user name beside a key, is no secret from them and may be in any result. */
export function secretsOf(provider: Provider, credential: Credential): Redacted {
  const identity = credential.oauth?.tokens ?? credential;
  const known = redactedFor.get(provider)?.get(identity);
  if (known) return known;

  const { url, env, auth } = provider.definition;
  const guessed =
    url === null
      ? keysAmong(likelySecrets(env)).filter((value) => !isLocation(value))
      : likelySecretsInAddress(url);
  const secrets = [...credential.secrets, ...guessed];
  const given =
    auth.type === "shared" ? credential.secrets : keysAmong(credential.sensitive ?? credential.secrets);
  // `KEYCLOAK_REALM` sounds secret only by a part of a word.
  const settings = url === null ? Object.entries(env) : [...new URL(url).searchParams];
  const plain = settings.flatMap(([name, value]) => (mayNameKey(name) || mayHoldKey(value) ? [] : value));
  const withheld = [...given, ...keysAmong(guessed).filter((value) => !plain.includes(value))];
  const made = { secrets, withheld: withheld.length === secrets.length ? secrets : withheld };
  const byCredential = redactedFor.get(provider) ?? new WeakMap<object, Redacted>();
  redactedFor.set(provider, byCredential.set(identity, made));
  return made;
}

interface Marks extends LoopCheck {
  readonly via: string;
  /** That mark as a list in JSON, for a request that has come through no other. */
  readonly onlyVia: string;
}

const marksFor = new WeakMap<Provider, Marks>();

function marksOf({ tenant }: Scope, provider: Provider): Marks {
  let marks = marksFor.get(provider);
  if (!marks) {
    const sources = [markOf(SOURCES, tenant.id), markOf(SOURCES, provider.id)];
    const via = markOf(VIA, provider.id);
    marks = {
      sources,
      message: describeLoop(tenant.slug, provider.slug),
      via,
      onlyVia: JSON.stringify([via]),
    };
    marksFor.set(provider, marks);
  }
  return marks;
}

/** Whether the request that this scope makes was itself sent to this provider, and has come back. */
export function hasComeThrough(scope: Scope, provider: Provider): boolean {
  return scope.via?.includes(marksOf(scope, provider).via) ?? false;
}

/** A shared program's one session is the tenant's, whoever calls. */
function ownerOf({ provider, key }: ScopedProvider, sessionOwnerId: string): string {
  return provider.definition.shared ? key.tenantId : sessionOwnerId;
}

/** It leaves out whose overlay the caller has, so that a member who gets one of their own keeps their session. */
export function upstreamSessionKeyOf(scoped: ScopedProvider, sessionOwnerId: string): string {
  const { key, provider } = scoped;
  const owner = ownerOf(scoped, sessionOwnerId);
  return `${owner}:${key.providerId}:${provider.epoch}:${key.connectionId ?? ""}:${key.thread}`;
}

/** `sessionOwnerId` is the member for a call, even where discovery is shared by the tenant. */
export function targetOf(
  scoped: ScopedProvider,
  credential: Credential,
  sessionOwnerId: string,
  onListChanged: (change: ListChange) => void,
): Target {
  const { provider, key } = scoped;
  const { renewed, query } = credential;
  const loop = marksOf(scoped.scope, provider);
  const { secrets, withheld } = secretsOf(provider, credential);
  return {
    sessionKey: upstreamSessionKeyOf(scoped, sessionOwnerId),
    dependsOn: key.connectionId
      ? [provider.id, sessionOwnerId, key.connectionId]
      : [provider.id, ownerOf(scoped, sessionOwnerId)],
    tenant: scoped.scope.tenant.slug,
    providerId: provider.id,
    epoch: provider.epoch,
    member: scoped.scope.member.handle,
    url: provider.definition.url,
    program: programOf(provider, credential, scoped.scope),
    headers: provider.definition.headers,
    privateHeaders: provider.definition.forwardScope
      ? { ...credential.headers, ...scopeHeaders(scoped.scope) }
      : credential.headers,
    access: query ? { origin: provider.origin, tls: provider.access?.tls, query } : provider.access,
    secrets,
    withheld,
    renewed: renewed && (async () => targetOf(scoped, await renewed(), sessionOwnerId, onListChanged)),
    relayed: relayedBy(provider.definition),
    revision: provider.definition.revision,
    loop,
    via: scoped.scope.via ? JSON.stringify([...scoped.scope.via, loop.via]) : loop.onlyVia,
    onListChanged,
  };
}
