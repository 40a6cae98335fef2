import type { Era } from "../../core/mcp/protocol";
import { isPersonal } from "../../core/schemas/provider";
import type { Member, TenantRef } from "../../identity/tenancy/principal";
import type { Credential } from "../../providers/credentials";
import type { Provider } from "../../providers/tenant-setup";
import type { Failure, Overlay } from "../../store/generated/client";

export interface Scope {
  readonly tenant: TenantRef;
  readonly member: Member;
  /** Empty for no thread, which is a value of its own. */
  readonly thread: string;
  /** For a request from a Toolscope, which may be this one: the marks of the providers that it came through. */
  readonly via?: readonly string[];
  /** For a request from an MCP client. */
  readonly era?: Era;
}

/** Scopes with equal keys are those that the provider cannot tell apart. They share a discovery and a failure. */
export interface DiscoveryKey {
  readonly tenantId: string;
  /** The member's id, or the tenant's where all members look the same. */
  readonly ownerId: string;
  readonly memberId: string | null;
  readonly providerId: string;
  readonly connectionId: string | null;
  readonly thread: string;
}

/** As much of an overlay as a request needs. */
export type ScopedOverlay = Pick<
  Overlay,
  | "providerId"
  | "thread"
  | "connectionId"
  | "catalogHash"
  | "discoveredAt"
  | "dueAt"
  | "retryAt"
  | "sources"
  | "eraBound"
>;

/** A member's key that has not been decrypted, since nothing has been sent with it yet. */
export interface SealedKey {
  readonly oauth?: undefined;
  /** Nothing if its stored bytes are damaged. From then on it counts as absent. */
  readonly open: () => Credential | undefined;
}

/** One provider as it stands for one scope. */
export interface ScopedProvider {
  readonly scope: Scope;
  readonly provider: Provider;
  /** Absent where one is needed and none is stored. */
  readonly credential: Credential | SealedKey | undefined;
  readonly key: DiscoveryKey;
  readonly overlay: ScopedOverlay | undefined;
  readonly failure: Failure | undefined;
}

/** A program is only if it is shared. Otherwise each member has a process of their own, whose list may change for them alone. */
export function isTenantWide({ definition }: Provider): boolean {
  if (definition.shared) return true;
  return !isPersonal(definition.auth.type) && !definition.forwardScope && definition.command === null;
}

/** For a provider that cannot tell members apart. With a member, it is for what that member's own session lists. */
export function sharedKeyOf({ tenant }: Scope, provider: Provider, memberId: string | null): DiscoveryKey {
  const ownerId = memberId ?? tenant.id;
  return { tenantId: tenant.id, ownerId, memberId, providerId: provider.id, connectionId: null, thread: "" };
}

export function openCredentialOf({ credential }: ScopedProvider): Credential | undefined {
  return credential && "open" in credential ? credential.open() : credential;
}

/** Returns undefined if none is stored, or the provider has rejected it. */
export function usableCredentialOf(scoped: ScopedProvider): Credential | undefined {
  return scoped.failure?.kind === "rejected" ? undefined : openCredentialOf(scoped);
}

export function overlayThreadOf({ scope, provider }: ScopedProvider): string {
  return isTenantWide(provider) ? "" : scope.thread;
}

export function keyText({ key, provider }: ScopedProvider): string {
  return `${key.providerId}:${provider.epoch}:${key.ownerId}:${key.connectionId ?? ""}:${key.thread}`;
}
