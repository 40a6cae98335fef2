import {
  createRemoteJWKSet,
  customFetch,
  jwtVerify,
  type JWTVerifyGetKey,
  type JWTVerifyOptions,
} from "jose";
import * as oauth from "oauth4webapi";
import { z } from "zod";
import type { Clock } from "../../core/base/clock";
import type { SsoCallback } from "../../core/base/dashboard-bridge";
import { oneLine } from "../../core/base/text";
import { parseOrUndefined } from "../../core/json/raw";
import type { OidcSettings } from "../../core/schemas/sign-in";
import type { Egress } from "../../upstream/egress/egress";
import { guardedFetch } from "../../upstream/oauth/guarded-fetch";
import type { KeptTokens } from "./kept-tokens";
import { authorizationParameters } from "./offline-access";
import { claimIn, mapsClaim, personFrom, type Claims, type Person } from "./person";

const METADATA_LIFETIME_MS = 10 * 60_000;
/** The errors that are about the person. Any other is taken to be about Toolscope's client, or an outage. */
const REFUSALS = [
  "invalid_grant",
  "access_denied",
  "interaction_required",
  "login_required",
  "consent_required",
];

type RefreshToken = NonNullable<KeptTokens["refreshToken"]>;

export interface SignedIn {
  readonly person: Person;
  readonly tokens: KeptTokens;
  /** The identity provider's own session. */
  readonly sid: string | undefined;
}

export interface Renewed {
  readonly tokens: KeptTokens;
  /** Absent where the answer says nothing of groups and roles. */
  readonly person: Person | undefined;
}

/** No standard names a refresh token's lifetime. Keycloak says 0 for no end. */
const lifetime = z.coerce.number().positive().optional().catch(undefined);
const refreshTokenAnswer = z.object({
  refresh_token: z.string().min(1),
  refresh_expires_in: lifetime,
  refresh_token_expires_in: lifetime,
});

/** Some identity providers say `access_denied` of a wrong client secret too, but with 401. */
function isRefusal(status: number, answer: unknown): boolean {
  return [400, 403].includes(status) && z.object({ error: z.enum(REFUSALS) }).safeParse(answer).success;
}

/** What went wrong, for the operator. The library's errors also hold whole answers, which may have tokens in them. */
export function causeOf(error: unknown): string {
  if (error instanceof oauth.ResponseBodyError)
    return `The identity provider answered ${oneLine(error.error, 100)}.`;
  if (error instanceof oauth.WWWAuthenticateChallengeError) {
    return `The identity provider refused the client's credentials (HTTP ${error.status}).`;
  }
  return error instanceof Error ? oneLine(error.message, 300) : "The cause is unknown.";
}

/** The library escapes `-` and `.` too, which some identity providers do not undo. */
function basicAuthentication(secret: string): oauth.ClientAuth {
  return (_server, client, _body, headers) => {
    const pair = `${encodeURIComponent(client.client_id)}:${encodeURIComponent(secret)}`;
    headers.set("authorization", `Basic ${btoa(pair)}`);
  };
}

/** The requests to the operator's identity provider. next-auth would make them itself, past the egress guard. */
export class IdentityProvider {
  #known: { server: Promise<oauth.AuthorizationServer>; until: number } | undefined;
  #keys: { address: string; find: JWTVerifyGetKey } | undefined;
  readonly #client: oauth.Client;
  readonly #http = {
    // It is the egress guard that requires HTTPS, and knows the operator's exceptions.
    // oxlint-disable-next-line typescript/no-deprecated -- Marked so only to make it stand out.
    [oauth.allowInsecureRequests]: true,
    [oauth.customFetch]: (url: string, init: RequestInit) => guardedFetch(this.egress, "")(url, init),
  };

  constructor(
    readonly settings: OidcSettings,
    private readonly egress: Egress,
    private readonly clock: Clock,
  ) {
    this.#client = { client_id: settings.clientId };
  }

  async authorizationEndpoint(): Promise<string> {
    const { authorization_endpoint: endpoint = "" } = await this.#server();
    if (!/^https?:\/\//.test(endpoint)) throw new Error("Its metadata has no authorization_endpoint.");
    return endpoint;
  }

  async authorizationParameters(): Promise<Record<string, string>> {
    return authorizationParameters(this.settings, await this.#server());
  }

  /** Exchanges the code, and checks the ID token's issuer, audience, time, nonce and signature. */
  async identify(callback: SsoCallback, redirectUri: string): Promise<SignedIn> {
    const server = await this.#server();
    const answer = oauth.validateAuthResponse(
      server,
      this.#client,
      new URLSearchParams(callback.query),
      callback.state,
    );
    const response = await oauth.authorizationCodeGrantRequest(
      server,
      this.#client,
      this.#authentication(server),
      answer,
      redirectUri,
      callback.codeVerifier,
      this.#http,
    );
    const tokens = await oauth.processAuthorizationCodeResponse(server, this.#client, response, {
      expectedNonce: callback.nonce,
      requireIdToken: true,
    });
    await oauth.validateApplicationLevelSignature(server, response, this.#http);
    const idToken = oauth.getValidatedIdTokenClaims(tokens);
    if (!idToken) throw new Error("Its answer has no ID token.");

    const userInfo = await this.#userInfo(server, tokens, idToken.sub);
    return {
      person: personFrom(this.settings, idToken.sub, idToken, userInfo),
      tokens: this.#toKeep(tokens, this.#refreshTokenIn(tokens)),
      sid: typeof idToken.sid === "string" ? idToken.sid : undefined,
    };
  }

  /**
   * Returns nothing if the identity provider refuses the person, and throws if it gives no verdict.
   * `onRotated` gets a new refresh token before anything else can fail.
   */
  async refresh(
    subject: string,
    refreshToken: RefreshToken,
    onRotated: (next: RefreshToken) => Promise<void>,
  ): Promise<Renewed | undefined> {
    const server = await this.#server();
    const response = await this.requestToken("refresh_token", { refresh_token: refreshToken.value });
    const answer = parseOrUndefined(await response.clone().text());
    if (isRefusal(response.status, answer)) return undefined;
    const next = response.ok ? this.#refreshTokenIn(answer) : undefined;
    if (next) await onRotated(next);

    const tokens = await oauth.processRefreshTokenResponse(server, this.#client, response);
    const idToken = oauth.getValidatedIdTokenClaims(tokens);
    if (idToken) await oauth.validateApplicationLevelSignature(server, response, this.#http);
    if (idToken && idToken.sub !== subject) throw new Error("Its new ID token is for another subject.");
    const kept = this.#toKeep(tokens, next ?? refreshToken);
    if (!mapsClaim(this.settings)) return { tokens: kept, person: undefined };

    const userInfo = await this.#userInfo(server, tokens, subject);
    // The claim may be one that only ID tokens carry, and a refresh need not give one.
    const isKnown = idToken !== undefined || claimIn(userInfo, this.settings.claim) !== undefined;
    const person = isKnown ? personFrom(this.settings, subject, idToken ?? {}, userInfo) : undefined;
    return { tokens: kept, person };
  }

  /** The claims of a JWT that it has signed for Toolscope's client. */
  async verify(jwt: string, options: JWTVerifyOptions): Promise<Claims> {
    const { issuer, jwks_uri: address } = await this.#server();
    if (address === undefined) throw new Error("Its metadata has no jwks_uri.");
    if (this.#keys?.address !== address) {
      const find = createRemoteJWKSet(new URL(address), { [customFetch]: guardedFetch(this.egress, "") });
      this.#keys = { address, find };
    }
    const expected = { issuer, audience: this.settings.clientId, currentDate: new Date(this.clock.now()) };
    return (await jwtVerify(jwt, this.#keys.find, { ...options, ...expected })).payload;
  }

  /**
   * A grant at its token endpoint, as Toolscope's client. The answer is returned unread, whatever its status.
   * It throws if there is none.
   */
  async requestToken(grantType: string, parameters: Record<string, string>): Promise<Response> {
    const server = await this.#server();
    return oauth.genericTokenEndpointRequest(
      server,
      this.#client,
      this.#authentication(server),
      grantType,
      parameters,
      this.#http,
    );
  }

  #refreshTokenIn(answer: unknown): RefreshToken | undefined {
    const given = refreshTokenAnswer.safeParse(answer).data;
    if (!given) return undefined;
    const seconds = given.refresh_token_expires_in ?? given.refresh_expires_in;
    return { value: given.refresh_token, expiresAt: seconds && this.clock.now() + seconds * 1000 };
  }

  #toKeep(tokens: oauth.TokenEndpointResponse, refreshToken: RefreshToken | undefined): KeptTokens {
    const kept = { clientId: this.settings.clientId, refreshToken };
    const claims = oauth.getValidatedIdTokenClaims(tokens);
    if (!claims || tokens.id_token === undefined) return kept;
    // By its lifetime, since the two clocks may differ.
    const expiresAt = this.clock.now() + (claims.exp - claims.iat) * 1000;
    return { ...kept, idToken: { value: tokens.id_token, expiresAt } };
  }

  /** Empty where the ID token says all that is needed. */
  async #userInfo(
    server: oauth.AuthorizationServer,
    tokens: oauth.TokenEndpointResponse,
    subject: string,
  ): Promise<Claims> {
    if (!server.userinfo_endpoint || this.#isComplete(oauth.getValidatedIdTokenClaims(tokens) ?? {}))
      return {};
    const asked = await oauth.userInfoRequest(server, this.#client, tokens.access_token, this.#http);
    return oauth.processUserInfoResponse(server, this.#client, subject, asked);
  }

  #isComplete(idToken: Claims): boolean {
    const needed = ["email", "email_verified", ...(mapsClaim(this.settings) ? [this.settings.claim] : [])];
    return needed.every((name) => claimIn(idToken, name) !== undefined);
  }

  #authentication({
    token_endpoint_auth_methods_supported: methods,
  }: oauth.AuthorizationServer): oauth.ClientAuth {
    const { clientSecret } = this.settings;
    if (clientSecret === undefined) return oauth.None();
    const takesBasic = methods?.includes("client_secret_basic") ?? true;
    return takesBasic ? basicAuthentication(clientSecret) : oauth.ClientSecretPost(clientSecret);
  }

  /** A failure is not remembered, so sign-in is back as soon as the identity provider is. */
  #server(): Promise<oauth.AuthorizationServer> {
    if (this.#known && this.#known.until > this.clock.now()) return this.#known.server;
    const server = this.#discover();
    this.#known = { server, until: this.clock.now() + METADATA_LIFETIME_MS };
    server.catch(() => (this.#known = undefined));
    return server;
  }

  async #discover(): Promise<oauth.AuthorizationServer> {
    const issuer = new URL(this.settings.issuer);
    const response = await oauth.discoveryRequest(issuer, this.#http);
    if (response.status !== 200) {
      throw new Error(`Its /.well-known/openid-configuration answered HTTP ${response.status}.`);
    }
    return oauth.processDiscoveryResponse(issuer, response);
  }
}
