import type { RawJson } from "../core/json/raw";
import type { Relayable } from "../core/schemas/provider";
import type { ProviderAccess } from "./egress/access";
import type { MemberPath } from "./stdio/member-paths";

/** Whose cache a program uses. A shared program has no member. */
export interface CacheOwner {
  readonly tenantId: string;
  readonly providerId: string;
  readonly memberId: string | null;
}

export interface SandboxNeeds {
  /** The values that an operator set, which may name folders. */
  readonly variables: readonly string[];
  /** Files that Toolscope has written for the program. */
  readonly readable: readonly string[];
  readonly owner: CacheOwner;
}

/** What a stdio provider runs. `env` holds the credential too. */
export interface Program {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly cwd: string | null;
  /** Null runs it unconfined. */
  readonly sandbox: SandboxNeeds | null;
  readonly memberPaths: readonly MemberPath[];
  /** One process serves the whole tenant. */
  readonly isShared: boolean;
}

/** What shows that a provider leads back to an endpoint that serves it. */
export interface LoopCheck {
  /** The marks of such endpoints, which its list of tools must not hold. */
  readonly sources: readonly string[];
  readonly message: string;
}

/** A provider's notice that one of its lists has changed. */
export interface ListChange {
  /** It came in a session that holds a member's state, so it may be true of that session alone. */
  readonly isOfSession: boolean;
  /** A call seems to have changed the tools, so its caller is about to look for them. */
  readonly isEffectOfCall: boolean;
}

/** A provider as one credential reaches it. */
export interface Target {
  /** Equal only where the provider cannot tell the callers apart, and between two members only for a shared program. */
  readonly sessionKey: string;
  /** The provider, member and connection that it stands on. When one is retired, so is the session. */
  readonly dependsOn: readonly string[];
  readonly tenant: string;
  readonly providerId: string;
  /** The provider's, which grows with each change that it could notice. */
  readonly epoch: number;
  /** The handle of whoever it was first needed for. */
  readonly member: string;
  /** It has either this or a program. */
  readonly url: string | null;
  readonly program: Program | null;
  readonly headers: Readonly<Record<string, string>>;
  /** The credential, and whatever says who is calling. A session's are replaced when an OAuth token is renewed. */
  privateHeaders: Readonly<Record<string, string>>;
  /** For `Egress.with`. Absent where it has no TLS settings and no secret in the query. */
  readonly access?: ProviderAccess | undefined;
  /** Removed from errors, notifications and a program's output. */
  secrets: readonly string[];
  /** Those that are removed from everything else too. By default all. */
  withheld?: readonly string[] | undefined;
  /** The same with a newer OAuth token, for a 401 in the middle of a call. */
  renewed?: (() => Promise<Target>) | undefined;
  /** What it may ask of clients. A legacy session declares all of it when it begins. */
  readonly relayed: readonly Relayable[];
  /** The revision of MCP that an admin has set, in place of detection. */
  readonly revision?: string | null;
  readonly loop?: LoopCheck | undefined;
  /** The providers that the request has come through, ending with this one. A session has its latest caller's. */
  via?: RawJson | undefined;
  onListChanged(change: ListChange): void;
}

export function addressOf({ url }: Target): string {
  if (url === null) throw new Error("A stdio provider has no address.");
  return url;
}
