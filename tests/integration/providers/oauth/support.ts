import { onTestFinished } from "vitest";
import { consentAt, startOAuthProvider } from "../../../fixtures/oauth-provider";
import type { OidcOptions } from "../../../fixtures/oidc";
import type { Caller, SuiteGateway } from "../../harness";

export const HOUR = 3600;
export const CONNECTION = "members/me/connections/wiki";

/** A tenant with the OAuth provider "wiki", to which nobody has connected. */
export async function teamWithWiki(
  gateway: SuiteGateway,
  definition: Record<string, unknown> = {},
  options?: OidcOptions,
) {
  const wiki = await startOAuthProvider(options);
  onTestFinished(() => wiki.close());
  const tenant = gateway.tenant();
  await tenant.seed({ slug: "wiki", url: wiki.url, auth: { type: "oauth" }, ...definition });
  const callback = `${gateway.runtime.services.links.origin}/connect/${tenant.slug}/wiki/callback`;
  return { wiki, callback, tenant, ada: tenant.ada, bob: tenant.bob, cy: tenant.cy };
}

/** Begins a consent and gives it as `login`. Returns the query that the browser brings back to the dashboard. */
export async function consent(
  person: Caller,
  login: string,
  body = {},
  answer = "allow",
): Promise<URLSearchParams> {
  const { url } = await person.post(`${CONNECTION}/consent`, body);
  return (await consentAt(url, login, `${person.server.url}/t/`, answer)).searchParams;
}

export async function connect(person: Caller, login: string, body = {}): Promise<void> {
  await person.post(`${CONNECTION}/confirm`, { code: (await consent(person, login, body)).get("code") });
}

export async function textOf(person: Pick<Caller, "mcp">, tool = "read_page"): Promise<string> {
  const answer = await person.mcp().call(`wiki__${tool}`);
  return answer.result?.content[0].text ?? answer.text;
}
