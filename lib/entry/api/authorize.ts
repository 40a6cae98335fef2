import type { IncomingMessage } from "node:http";
import { Problem } from "../../core/base/problem";
import {
  authenticateToken,
  bearerIn,
  principalIn,
  type TokenPrincipal,
} from "../../identity/tenancy/authenticate";
import { cachedSessionIn, sessionIn, type BrowserSession } from "../../identity/tenancy/browser-sessions";
import type { Operator } from "../../identity/tenancy/operator-change";
import { isEmail, type PresentedToken, type Principal } from "../../identity/tenancy/principal";
import { isServiceAccount } from "../../identity/tenancy/service-accounts";
import type { Db } from "../../store/store";
import { unauthenticated } from "../http/respond";
import type { CallerKind, Operation } from "./contract/operation";
import type { ApiRuntime, Authorized } from "./handler";
import { checkParam, type Route } from "./routes";

type Identity =
  | { readonly bearer: TokenPrincipal; readonly session?: never }
  | { readonly session: BrowserSession; readonly bearer?: never };

const ONLY_OPERATORS = "Only operators may do this.";

function forbidden(detail: string): Problem {
  return new Problem("forbidden", detail);
}

/** Browsers name the origin of every write, so a request with neither header is from no page at all. */
function refuseOtherOrigins({ method, headers }: IncomingMessage, ownOrigin: string): void {
  if (method === "GET") return;
  const { origin, host } = headers;
  const site = headers["sec-fetch-site"];
  const isOwn =
    origin === undefined || origin === ownOrigin || (URL.canParse(origin) && new URL(origin).host === host);
  if (!isOwn || (site !== undefined && site !== "same-origin" && site !== "none")) {
    throw forbidden("This request came from another origin.");
  }
}

async function identify(
  { services, tokenUsage }: ApiRuntime,
  http: IncomingMessage,
  { operation, params }: Route,
): Promise<Identity> {
  const secret = bearerIn(http.headers.authorization);
  if (secret !== undefined) {
    const bearer = await authenticateToken(services, secret);
    if (!bearer) throw unauthenticated("The token is wrong, has expired or has been revoked.");
    if (bearer.token.audience !== null) throw unauthenticated("This token works only at its MCP endpoint.");
    if (bearer.token.access === "scim") throw forbidden("A scim token works only at /scim/v2.");
    tokenUsage.note(bearer.token.id);
    return { bearer };
  }
  const readSession = operation.method === "GET" ? cachedSessionIn : sessionIn;
  const session = await readSession(services, http.headers.cookie, params.tenant);
  if (!session) throw unauthenticated("Sign in, or send a token as Authorization: Bearer.");
  refuseOtherOrigins(http, services.links.origin);
  return { session };
}

function checkBinding(token: PresentedToken | undefined, { confinedBy = [] }: Operation): void {
  if (token?.thread && !confinedBy.includes("thread"))
    throw forbidden("A token bound to a thread cannot do this.");
  if (token?.profile && !confinedBy.includes("profile"))
    throw forbidden("A token bound to a profile cannot do this.");
}

/** Whether the caller acts for the member in the path: a host for a hosted member, an admin for a service account. */
async function isHostOf(db: Db, { tenant, member, token }: Principal, handle: string): Promise<boolean> {
  if (member.role !== "admin" || token?.access === "use" || isEmail(handle)) return false;
  const isService = await isServiceAccount(db, tenant.id, handle);
  if (token?.access === "host") return !isService;
  // What a bound token made for a service account would outlast its thread or profile.
  return isService && !token?.thread && !token?.profile;
}

/** `handle` is the member in the path, if there is one. */
function callerKindsOf({ member, token }: Principal, handle: string | undefined): CallerKind[] {
  const isSelf = handle === member.handle;
  if (token?.access === "use") return isSelf ? ["use"] : [];
  if (token?.access === "host") return member.role === "admin" && handle === undefined ? ["any-host"] : [];
  if (!isSelf) return [member.role];
  return [member.role, member.role === "auditor" ? "self-auditor" : "self"];
}

function whyNot({ member, token }: Principal, { callers }: Operation): string {
  if (callers.includes("operator") && callers.includes("admin")) return "This needs an admin's manage token.";
  if (callers.includes("operator")) return ONLY_OPERATORS;
  if (token?.access === "use")
    return "A use token reaches only the MCP endpoints, and its own turns and view.";
  if (token?.access === "host") return "A host token acts only on hosted members, and only as the API lists.";
  if (member.role === "auditor") return "An auditor reads everything and changes nothing.";
  if (callers.includes("admin")) return "This needs the admin role.";
  return "Members do this only for themselves, a host token for hosted members, and admins for service accounts.";
}

async function authorizeInTenant(
  { services }: ApiRuntime,
  { bearer, session }: Identity,
  { operation, params }: Route,
): Promise<Pick<Authorized, "context">> {
  const slug = checkParam("tenant", params.tenant ?? "");
  const principal = bearer ?? session.principal ?? (await principalIn(services, session.account, slug));
  if (principal?.tenant.slug !== slug) throw new Problem("not_found", "There is no such tenant.");

  const named = params.member === undefined ? undefined : checkParam("member", params.member);
  const handle = named === "me" ? principal.member.handle : named;
  const { callers } = operation;
  const isAllowed =
    callerKindsOf(principal, handle).some((kind) => callers.includes(kind)) ||
    (callers.includes("host") &&
      handle !== undefined &&
      (await isHostOf(services.store.db, principal, handle)));
  if (!isAllowed) throw forbidden(whyNot(principal, operation));
  checkBinding(principal.token, operation);
  const { tenant, member, token } = principal;
  return { context: { ...services, tenant, member, token, sessionId: session?.id } };
}

function operatorIn({ bearer, session }: Identity): Operator | undefined {
  const account = session?.account ?? (bearer?.token.access === "manage" ? bearer.account : undefined);
  return account?.operator ? { ...account, bearer, sessionId: session?.id } : undefined;
}

/** The one place that decides who may call an operation, from its declaration. */
export async function authorize(
  runtime: ApiRuntime,
  http: IncomingMessage,
  route: Route,
): Promise<Partial<Authorized>> {
  const { callers } = route.operation;
  if (callers.includes("anyone")) {
    refuseOtherOrigins(http, runtime.services.links.origin);
    return {};
  }
  const identity = await identify(runtime, http, route);
  const operator = callers.includes("operator") ? operatorIn(identity) : undefined;
  if (operator) {
    checkBinding(identity.bearer?.token, route.operation);
    return { operator };
  }
  // Also for an operator's route, so that another tenant is a 404 there too.
  if (route.params.tenant !== undefined) return authorizeInTenant(runtime, identity, route);
  // Where the path names no tenant, an admin's token acts in its own.
  if (callers.includes("admin") && identity.bearer) {
    const params = { tenant: identity.bearer.tenant.slug };
    return authorizeInTenant(runtime, identity, { ...route, params });
  }
  if (callers.includes("operator")) throw forbidden(ONLY_OPERATORS);
  if (!identity.session) throw forbidden("This needs a browser session, not a token.");
  return { session: identity.session };
}
