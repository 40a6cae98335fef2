import type {
  AuthorizationServerMetadata,
  OAuthClientInformationFull,
  OAuthClientMetadata,
} from "@modelcontextprotocol/client";
import { oneLine } from "../../core/base/text";
import type { Egress } from "../egress/egress";
import { Fault, kindOfStatus } from "../fault";
import { fetchWithoutNulls } from "./guarded-fetch";
import { loadSdk } from "./metadata";
import type { OAuthClient } from "./token-endpoint";

export interface Registered {
  readonly client: OAuthClient;
  readonly expiresAt: Date | null;
}

interface ClientPlace {
  readonly tenant: string;
  readonly forHosted: boolean;
  readonly redirectUri: string;
}

interface Registering extends ClientPlace {
  readonly scopes: readonly string[];
}

/** How Toolscope describes itself, in a metadata document and in a dynamic registration. */
export function clientMetadata({ tenant, forHosted, redirectUri }: ClientPlace): OAuthClientMetadata {
  return {
    client_name: forHosted ? `An agent platform, through Toolscope (${tenant})` : `Toolscope (${tenant})`,
    redirect_uris: [redirectUri],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: "none",
    application_type: /^http:\/\/(localhost|127\.|\[::1\])/.test(redirectUri) ? "native" : "web",
  };
}

export async function clientFor(
  server: AuthorizationServerMetadata,
  given: { client_id: string; client_secret?: string | undefined },
): Promise<OAuthClient> {
  const sdk = await loadSdk();
  const authMethod = sdk.selectClientAuthMethod(given, server.token_endpoint_auth_methods_supported ?? []);
  return { id: given.client_id, secret: given.client_secret, authMethod };
}

/** 0 means never. Some servers say that with a number that is too large for a date. */
function expiryOf({ client_secret_expires_at: seconds = 0 }: OAuthClientInformationFull): Date | null {
  const date = new Date(seconds * 1000);
  return seconds > 0 && date.getUTCFullYear() <= 9999 ? date : null;
}

/** A server that lists none takes `client_secret_basic` by RFC 8414, but many of them take only public clients. */
function authMethodsAt({
  token_endpoint_auth_methods_supported: listed,
}: AuthorizationServerMetadata): string[] {
  const preferred = ["none", "client_secret_basic"];
  return listed ? [preferred.find((name) => listed.includes(name)) ?? "client_secret_post"] : preferred;
}

/** What to register as, best first. */
function wishesFor(server: AuthorizationServerMetadata, registering: Registering): OAuthClientMetadata[] {
  // Some servers allow a client only the scopes that it registered, and others refuse to register a provider's.
  const scopes = registering.scopes.length > 0 ? [registering.scopes.join(" "), undefined] : [undefined];
  return authMethodsAt(server).flatMap((method) =>
    scopes.map((scope) => ({ ...clientMetadata(registering), token_endpoint_auth_method: method, scope })),
  );
}

export async function register(
  egress: Egress,
  server: AuthorizationServerMetadata,
  registering: Registering,
): Promise<Registered> {
  const sdk = await loadSdk();
  const fetchFn = fetchWithoutNulls(egress, registering.tenant);
  let refusal: unknown;
  for (const wish of wishesFor(server, registering)) {
    try {
      // oxlint-disable-next-line typescript/no-deprecated -- Many servers still offer nothing else.
      const answer = await sdk.registerClient(server.issuer, {
        metadata: server,
        clientMetadata: wish,
        fetchFn,
      });
      return { client: await clientFor(server, answer), expiresAt: expiryOf(answer) };
    } catch (error) {
      refusal = error;
      if (!(error instanceof sdk.RegistrationRejectedError) || error.status !== 400) break;
    }
  }

  if (refusal instanceof Fault) throw refusal;
  if (!(refusal instanceof sdk.RegistrationRejectedError))
    throw new Fault("permanent", "Its answer to the registration cannot be read.");
  const { status, body } = refusal;
  const cause = `It refused to register Toolscope (HTTP ${status}: ${oneLine(body, 200) || "no reason"}).`;
  if (kindOfStatus(status) === "transient") throw new Fault("transient", cause);
  throw new Fault(
    "permanent",
    `${cause} An admin can have its vendor register a client with the redirect address ${registering.redirectUri}, ` +
      "and set auth.clientId.",
  );
}
