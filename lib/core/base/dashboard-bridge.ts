export const SESSION_SECONDS = 14 * 86_400;

/** Set by the server on every request that it hands to Next, whatever the client sent. */
export const CLIENT_ADDRESS_HEADER = "x-toolscope-client-address";

export type SignInResult =
  | {
      readonly kind: "signed-in";
      readonly sessionId: string;
      readonly email: string;
      readonly browserProof?: string;
    }
  | { readonly kind: "wrong" }
  | { readonly kind: "paused" }
  | { readonly kind: "too-many"; readonly retryAfterSeconds: number };

export interface SignedInAccount {
  readonly email: string;
  readonly operator: boolean;
  readonly tenants: readonly {
    slug: string;
    name: string;
    role: "admin" | "auditor" | "member";
    suspended: boolean;
  }[];
}

/** next-auth's id of the identity provider, which ends the redirect address. */
export const SSO_ID = "oidc";

export const SSO_INTENTS = ["invitation", "reset", "identity"] as const;

/** The one-time link that a single sign-on is to redeem. */
export interface SsoIntent {
  readonly kind: (typeof SSO_INTENTS)[number];
  readonly link: string;
}

export type SsoRefusalCode =
  | "unavailable"
  | "denied"
  | "expired"
  | "no_account"
  | "unverified"
  | "link_first"
  | "other_address"
  | "identity_taken"
  | "account_taken"
  | "dead_link";

export type SsoResult =
  | Extract<SignInResult, { kind: "signed-in" }>
  | { readonly kind: "refused"; readonly code: SsoRefusalCode };

/** The identity provider's answer, and what the browser's cookies have kept since it set out. */
export interface SsoCallback {
  readonly query: string;
  readonly state: string;
  readonly nonce: string;
  readonly codeVerifier: string;
  readonly sealedIntent: string | undefined;
  readonly cookieHeader: string | undefined;
}

export interface SsoBridge {
  readonly name: string;
  readonly clientId: string;
  readonly scope: string;
  /** Nothing while the identity provider cannot be reached. */
  authorizationEndpoint(): Promise<string | undefined>;
  /** The scope, and whatever else asks for a refresh token. */
  authorizationParameters(): Promise<Record<string, string> | undefined>;
  /** A cookie's value, which counts only for the sign-in with this `state`. Nothing if `asked` is no intent. */
  sealIntent(asked: unknown, state: string): string | undefined;
  finish(callback: SsoCallback): Promise<SsoResult>;
}

/** All that pages and next-auth need of the server. The next-auth JWT carries the session id as `sid`. */
export interface DashboardBridge {
  readonly origin: string;
  readonly passwords: boolean;
  readonly sso: SsoBridge | undefined;
  logAuthError(code: string): void;
  signIn(
    email: string,
    password: string,
    clientAddress: string,
    browserProof?: string,
  ): Promise<SignInResult>;
  signOut(sessionId: string): Promise<void>;
  /** Who a request's Cookie header signs in, if anyone. */
  accountFor(cookieHeader: string | undefined): Promise<SignedInAccount | undefined>;
}

// Next loads its own copies of modules, so the one instance is reached through a global.
const BRIDGE = Symbol.for("toolscope.dashboard-bridge");
const holder = globalThis as { [BRIDGE]?: DashboardBridge };

export function setDashboardBridge(bridge: DashboardBridge): void {
  holder[BRIDGE] = bridge;
}

export function dashboardBridge(): DashboardBridge {
  const bridge = holder[BRIDGE];
  if (!bridge) throw new Error("The dashboard runs only inside `toolscope serve`.");
  return bridge;
}
