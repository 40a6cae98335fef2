import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import type { RawJson } from "../../core/json/raw";
import { declarationOf } from "../../core/mcp/client-features";
import { CLIENT_CAPABILITIES, type ClientCapability } from "../../core/mcp/protocol";
import type { Services } from "../../store/services";
import type { Identity } from "./authenticate";

/** What a legacy client said at its handshake. The id carries it, signed, so any replica can serve the session. */
export interface ClientSession {
  readonly revision: string;
  readonly capabilities: readonly ClientCapability[];
}

export interface SignedSession extends ClientSession {
  readonly clientName: string | undefined;
  /** Its capabilities as a provider is told them. */
  readonly declared: RawJson;
  readonly binding: string;
  /** Names the session in notes and messages. */
  readonly key: string;
  readonly expiresAt: number;
}

/** Another caller's id, a made-up one and an expired one are all unknown alike. */
export type FoundSession = SignedSession | "unknown";

export const LIFETIME_SECONDS = 7 * 86_400;
const SESSION_BYTES = 600;

function bindingOf({ scope, endpoint }: Identity): string {
  return `${scope.tenant.id}/${scope.member.id}/${scope.thread}/${endpoint.provider ?? ""}/${endpoint.profile ?? ""}`;
}

function sign({ store }: Services, identity: Identity, content: string): string {
  return createHmac("sha256", store.keys.sessionSigning)
    .update(`${bindingOf(identity)}/${content}`)
    .digest("base64url");
}

export function issueSessionId(
  services: Services,
  identity: Identity,
  session: ClientSession,
  clientName = "",
): string {
  const flags = CLIENT_CAPABILITIES.map((name) => (session.capabilities.includes(name) ? "1" : "0")).join("");
  const expiresAt = Math.floor(services.clock.now() / 1000) + LIFETIME_SECONDS;
  const name = Buffer.from(clientName).toString("base64url");
  const content = [session.revision, flags, expiresAt, randomBytes(12).toString("base64url"), name].join(".");
  return `${content}.${sign(services, identity, content)}`;
}

function verified(services: Services, identity: Identity, id: string): SignedSession | undefined {
  const split = id.lastIndexOf(".");
  const content = id.slice(0, split);
  const key = id.slice(split + 1);
  const given = Buffer.from(key);
  const expected = Buffer.from(sign(services, identity, content));
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;

  const [revision = "", flags = "", expiresAt, , name = ""] = content.split(".");
  const capabilities = CLIENT_CAPABILITIES.filter((_, index) => flags[index] === "1");
  return {
    key,
    revision,
    capabilities,
    clientName: Buffer.from(name, "base64url").toString() || undefined,
    declared: declarationOf(capabilities),
    binding: bindingOf(identity),
    expiresAt: Number(expiresAt) * 1000,
  };
}

export function findSession(
  services: Services,
  identity: Identity,
  id: string | string[] | undefined,
): FoundSession | undefined {
  if (typeof id !== "string") return undefined;
  const key = { kind: "session", tenantId: identity.scope.tenant.id, id } as const;
  const session = services.cache.remember(key, SESSION_BYTES, () => verified(services, identity, id));
  const isOwn = session?.binding === bindingOf(identity);
  return isOwn && session.expiresAt > services.clock.now() ? session : "unknown";
}
