// The ways of signing in, each through every redirect and request that a browser makes, but without its pages.
import { hash, randomUUID } from "node:crypto";
import { createApiClient } from "../../lib/entry/api/client";
import { FormBrowser, type Landing } from "../../tests/fixtures/form-browser";
import { consentAt } from "../../tests/fixtures/oauth-provider";
import { expectIn, initialize, listTools } from "../support/mcp";
import { listOf } from "./inputs";
import { ADMIN, TENANT as tenant, type Case, type Scene } from "./scene";

const CLIENT = { clientId: "toolscope", clientSecret: "the secret of a throwaway client" };
const GROUPS = listOf(20, (index) => `team${index}`);

export function signInConfig(issuer: string): object {
  const groups = Object.fromEntries(GROUPS.map((group) => [group, group]));
  return { oidc: { issuer, ...CLIENT, tenants: [{ tenant, domains: ["sso.test"], groups }] } };
}

async function submitSignIn(
  browser: FormBrowser,
  origin: string,
  path: string,
  fields = {},
): Promise<Landing> {
  const { csrfToken } = JSON.parse((await browser.open(`${origin}/api/auth/csrf`)).text) as {
    csrfToken: string;
  };
  return browser.submit(`${origin}/api/auth/${path}`, { ...fields, csrfToken, json: "true" });
}

/** Returns the session's cookie. */
async function signInWithPassword({ origin }: Scene): Promise<string> {
  const browser = new FormBrowser();
  await submitSignIn(browser, origin, "callback/credentials", ADMIN);
  expectIn(browser.cookieFor(origin), "session");
  return browser.cookieFor(origin);
}

async function signOn({ origin, oauth: { oidc } }: Scene): Promise<void> {
  const login = randomUUID();
  oidc.people.set(login, { email: `${login}@sso.test`, email_verified: true, groups: GROUPS });
  const browser = new FormBrowser({ stopAt: `${origin}/end` });
  const begun = await submitSignIn(browser, origin, "signin/oidc", { callbackUrl: `${origin}/end` });
  const page = await browser.open((JSON.parse(begun.text) as { url: string }).url);
  await browser.submit(page.url, { login });
  expectIn(browser.cookieFor(origin), "session");
}

async function postFor(field: string, url: string, body: URLSearchParams | Blob): Promise<string> {
  const answer = await (await fetch(url, { method: "POST", body })).text();
  expectIn(answer, `"${field}"`);
  return (JSON.parse(answer) as Record<string, string>)[field] ?? "";
}

async function authorizeClient({ origin }: Scene, cookie: string): Promise<void> {
  const person = createApiClient({
    url: origin,
    send: (url, request) => fetch(url, { ...request, headers: { ...request.headers, cookie, origin } }),
  });
  const [redirect_uri, code_verifier] = [`${origin}/end`, randomUUID() + randomUUID()];
  const metadata = {
    client_name: "Agent",
    redirect_uris: [redirect_uri],
    token_endpoint_auth_method: "none",
  };
  const registration = new Blob([JSON.stringify(metadata)], { type: "application/json" });
  const client_id = await postFor("client_id", `${origin}/oauth/register`, registration);

  const path = `/mcp/${tenant}/providers/writing`;
  const query = new URLSearchParams({
    ...{ response_type: "code", client_id, redirect_uri, resource: origin + path },
    code_challenge: hash("sha256", code_verifier, "base64url"),
    code_challenge_method: "S256",
  }).toString();
  await person("inspectAuthorization", { body: { query } });
  const { redirectTo } = await person("decideAuthorization", { body: { query, allow: true } });
  const code = new URL(redirectTo).searchParams.get("code") ?? "";

  const form = { grant_type: "authorization_code", client_id, redirect_uri, code, code_verifier };
  const token = await postFor("access_token", `${origin}/oauth/token`, new URLSearchParams(form));
  await listTools(await initialize({ origin, path, headers: { authorization: `Bearer ${token}` } }), 1);
}

async function connectProvider({ api, origin }: Scene, provider: string): Promise<void> {
  const me = { tenant, member: "me" };
  const { url } = await api("beginConsent", { ...me, provider, body: {} });
  const returned = await fetch(await consentAt(url, "ada", origin), { redirect: "manual" });
  const code = new URL(returned.headers.get("location") ?? "").searchParams.get("code") ?? "";
  await api("confirmConsent", { ...me, provider, body: { code } });
  expectIn(JSON.stringify(await api("runTurn", { ...me, body: { provider } })), `${provider}__read_page`);
}

function repeated({ scale }: Scene, once: (turn: number) => Promise<unknown>): () => Promise<void> {
  return async () => {
    for (let turn = 0; turn < scale; turn += 1) await once(turn);
  };
}

export const SIGN_INS: Record<string, Case> = {
  "Sign in with a password, once": (scene) => repeated(scene, () => signInWithPassword(scene)),
  "Single sign-on of a new person in 20 groups, once": async (scene) => {
    await scene.oauth.oidc.addClient({
      client_id: CLIENT.clientId,
      client_secret: CLIENT.clientSecret,
      redirect_uris: [`${scene.origin}/api/auth/callback/oidc`],
    });
    return repeated(scene, () => signOn(scene));
  },
  "A client's OAuth registration, consent, token and first list, once": async (scene) => {
    const cookie = await signInWithPassword(scene);
    return repeated(scene, () => authorizeClient(scene, cookie));
  },
  "A provider's OAuth connection and first list, once": async (scene) => {
    const slugAt = (turn: number): string => `oauth${scene.scale}x${turn}`;
    for (const slug of listOf(scene.scale, slugAt))
      await scene.api("createProvider", {
        tenant,
        body: { slug, url: scene.oauth.url, auth: { type: "oauth" } },
      });
    return repeated(scene, (turn) => connectProvider(scene, slugAt(turn)));
  },
};
