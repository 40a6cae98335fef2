import { fieldProblem, invalid, managedByConfig, Problem } from "../core/base/problem";
import { originOf } from "../core/schemas/program";
import {
  providerDefinition,
  secretFieldsOf,
  type ProviderInput,
  type ProviderPatch,
} from "../core/schemas/provider";
import { requireOperator } from "../identity/tenancy/operator-change";
import { change, type Context } from "../identity/tenancy/principal";
import type { AuditedWrite } from "../store/audit/record";
import { topics } from "../store/changes";
import type { Provider as ProviderRow } from "../store/generated/client";
import { fingerprintOf, type Keys } from "../store/keys";
import type { Db } from "../store/store";
import { checkAuthFields, exchangesForOtherName } from "./auth-fields";
import { acceptSecrets, credentialFrom, openSecrets, providerRow, type Secrets } from "./credentials";
import { withKeptSecrets } from "./kept-secrets";
import { checkLocation, replacedBy } from "./location";
import { wantedClientSecret } from "./oauth/client-secret";
import { asDefined, uploadIn } from "./openapi-documents";
import { detachFromPersonas } from "./packs/detach";
import { changedFields, saveProviders, SEEN_BY_PROVIDER, type WantedProvider } from "./save-providers";
import { answerRequests, findOpenRequest } from "./server-requests";
import { definitionOf } from "./tenant-setup";
import { openClientKey, tlsAt, wantedTls } from "./tls";

export const NAME_AUDIENCE =
  "set auth.audience or omitResource for token-exchange, or change how such a provider is reached";

export function noSuchProvider(slug: string): Problem {
  return new Problem("not_found", `There is no provider ${slug} in this tenant.`);
}

export async function findProviderRow(db: Db, tenantId: string, slug: string): Promise<ProviderRow> {
  const row = await db.provider.findUnique({ where: { tenantId_slug: { tenantId, slug } } });
  if (!row) throw noSuchProvider(slug);
  return row;
}

/** The key of a client certificate needs none, since another key comes with another certificate. */
export function sharedFingerprintOf({ sharedSecrets }: ProviderRow): string | null {
  return sharedSecrets && fingerprintOf(sharedSecrets);
}

/** Checks what no single field can tell. The shared secrets `kept`, and `keptKey`, may stay if none are given. */
export function wantedFrom(input: ProviderInput, kept?: Secrets, keptKey?: Secrets): WantedProvider {
  const { tls, clientKey } = wantedTls(input, keptKey);
  const definition = providerDefinition.parse({
    ...input,
    name: input.name ?? input.slug,
    openapi: asDefined(input.openapi),
    tls,
  });
  checkAuthFields(input);
  const { type, secret, secrets, clientId, clientSecret } = input.auth;
  const isGiven = secret !== undefined || secrets !== undefined;
  checkLocation(definition);

  const secretHeaders = secretFieldsOf(definition.auth).map(({ header }) => header?.toLowerCase());
  const clash = Object.keys(definition.headers).find((name) => secretHeaders.includes(name.toLowerCase()));
  if (clash) throw invalid(`headers.${clash}`, "is also the header of a secret field");

  const wanted = {
    slug: input.slug,
    definition,
    clientKey,
    document: uploadIn(input.openapi),
    disabled: false,
    managed: false,
  };
  if (type === "client-credentials" && clientSecret === undefined && !kept)
    throw invalid("auth.clientSecret", "is required");
  if (clientId !== undefined)
    return { ...wanted, sharedSecrets: wantedClientSecret(definition, clientSecret, kept) };
  if (type !== "shared") return { ...wanted, sharedSecrets: undefined };
  if (isGiven || !kept) return { ...wanted, sharedSecrets: acceptSecrets(definition, input.auth, "auth.") };
  const stillFits = credentialFrom({ origin: originOf(definition), definition }, kept);
  return { ...wanted, sharedSecrets: stillFits && kept };
}

export async function createProvider(
  context: Context,
  input: ProviderInput,
  requestId?: string,
): Promise<void> {
  if (input.command !== null) await requireOperator(context.store.db, context, "add a stdio provider");
  const wanted = wantedFrom(input);
  if (exchangesForOtherName(input)) await requireOperator(context.store.db, context, NAME_AUDIENCE);
  const tenantId = context.tenant.id;
  return change(context, async (write) => {
    const request =
      requestId === undefined ? undefined : await findOpenRequest(write.db, tenantId, requestId);
    if (await write.db.provider.count({ where: { tenantId, slug: input.slug } })) {
      throw fieldProblem("conflict", [{ field: "slug", message: "is taken by another provider" }]);
    }
    await saveProviders(write, { keys: context.store.keys, tenantId }, [{ before: undefined, wanted }]);
    if (request)
      await answerRequests(write, request, {
        provider: await findProviderRow(write.db, tenantId, input.slug),
      });
  });
}

async function findEditable(db: Db, tenantId: string, slug: string): Promise<ProviderRow> {
  const row = await findProviderRow(db, tenantId, slug);
  if (row.managed) throw managedByConfig(`The provider ${slug}`);
  return row;
}

export function patched(keys: Keys, before: ProviderRow, patch: ProviderPatch): WantedProvider {
  const current = definitionOf(before);
  // A shared secret that a move has dropped may stay missing while other fields are edited.
  const needsSecret = current.auth.type === "shared" || current.auth.type === "client-credentials";
  const missing = needsSecret ? { origin: "", secrets: {} } : undefined;
  const kept = openSecrets(keys, before.sharedSecrets, providerRow(before)) ?? missing;
  const keptKey = openClientKey(keys, before);
  const input = { ...current, ...replacedBy(patch), ...patch, slug: before.slug };
  // Whoever moves it, a pack too, has to say that tokens for that audience may go to the new address.
  if (exchangesForOtherName(current) && input.url !== current.url && !patch.auth)
    throw invalid(
      "auth",
      "must be given again with a new url, since it says which service's tokens go there",
    );
  const tls = patch.tls === undefined ? tlsAt(input.url, current, keptKey) : patch.tls;
  const wanted = wantedFrom({ ...input, tls }, kept, keptKey);
  return { ...wanted, disabled: patch.disabled ?? before.disabled };
}

export function updateProvider(context: Context, slug: string, patch: ProviderPatch): Promise<void> {
  const { keys } = context.store;
  const tenantId = context.tenant.id;
  return change(context, async (write) => {
    const before = await findEditable(write.db, tenantId, slug);
    if (patch.slug !== undefined && patch.slug !== slug)
      throw invalid("slug", "never changes: change name instead");
    const current = definitionOf(before);
    if (current.command ?? patch.command) await requireOperator(write.db, context, "change a stdio provider");
    const stored = openSecrets(keys, before.sharedSecrets, providerRow(before));
    const wanted = patched(keys, before, withKeptSecrets(current, stored, patch));
    const isRedirected = changedFields(keys, before, wanted).some((field) =>
      SEEN_BY_PROVIDER.includes(field),
    );
    if (isRedirected && exchangesForOtherName(wanted.definition))
      await requireOperator(write.db, context, NAME_AUDIENCE);
    await saveProviders(write, { keys, tenantId }, [{ before, wanted }]);
  });
}

export async function deleteProvider(
  write: AuditedWrite,
  { id, tenantId, slug }: ProviderRow,
): Promise<void> {
  await write.db.provider.delete({ where: { id } });
  await detachFromPersonas(write, tenantId, [slug]);
  write.touch(topics.tenant(tenantId), topics.retired(id));
  write.send({ kind: "tokensLeft" });
  await write.audit("provider.remove", slug);
}

export function removeProvider(context: Context, slug: string): Promise<void> {
  return change(context, async (write) =>
    deleteProvider(write, await findEditable(write.db, context.tenant.id, slug)),
  );
}
