// A file that a tenant's admin sends may do only what the rest of the API lets them do.
import { isDeepStrictEqual } from "node:util";
import { managedByConfig, Problem } from "../../../core/base/problem";
import type { TenantRef } from "../../../identity/tenancy/principal";
import { exchangesForOtherName } from "../../../providers/auth-fields";
import { NAME_AUDIENCE } from "../../../providers/providers";
import { SEEN_BY_PROVIDER } from "../../../providers/save-providers";
import type { ItemChange } from "./changes";
import { isBeyondAdmins, keyOf, stateOf } from "./ownership";
import type { ProvidedMembers } from "./provided-members";
import { refusalAt, SECTIONS, type Config } from "./read";
import type { ConfigTenant } from "./schema";
import { isSealed } from "./secrets";
import { variableBehind } from "./stand-ins";
import type { Fields, StoredTenant } from "./stored";
import { textsIn, valueAt, type Path } from "./values";

function forbidden(path: Path, message: string): Problem {
  return refusalAt(undefined, "forbidden", path, message);
}

/** Says the same of a tenant that exists and of one that does not. */
export function refuseBeyondTenant({ tenants, written }: Config, own: TenantRef): void {
  const section = SECTIONS.find((name) => written[name] !== undefined);
  if (section) throw forbidden([section], "is the whole server's, and needs an operator's token");
  const index = tenants.findIndex(({ slug }) => slug !== own.slug);
  if (index >= 0) throw forbidden(["tenants", index, "slug"], `is not ${own.slug}, the tenant of this token`);
}

/** Whatever its value, so that the answer does not tell whether it is the stored one. */
function refuseSecrets({ row, items }: StoredTenant, key: string, given: unknown, at: Path): void {
  if (!isBeyondAdmins(stateOf(row), key, items.get(key)?.managed ?? false)) return;
  const secret = textsIn(given).find(({ text, path }) => isSealed(path) && !variableBehind(text));
  if (!secret) return;
  const message = `is managed by an operator's config file: leave the ${key} out, or write it as an export does`;
  throw refusalAt(undefined, "managed", [...at, ...secret.path], message);
}

function checkMembers(
  { members }: ConfigTenant,
  { items }: StoredTenant,
  provided: ProvidedMembers,
  at: Path,
): void {
  members.forEach(({ email, operator }, index) => {
    const stored = items.get(keyOf("member", email));
    const place = [...at, "members", index];
    if (!stored) {
      const remedy = "take them out of the file if they have left, or else invite them";
      throw forbidden([...place, "email"], `is not a member: ${remedy}`);
    }
    const source = provided.get(email);
    if (source)
      throw forbidden([...place, "email"], `follows ${source}, which a file would overrule: leave them out`);
    if (operator && !stored.fields.operator)
      throw forbidden([...place, "operator"], "needs an operator's token");
  });
}

function checkProviders({ providers }: ConfigTenant, stored: StoredTenant, at: Path): void {
  providers.forEach((provider, index) => {
    const key = keyOf("provider", provider.slug);
    const place = [...at, "providers", index];
    if (provider.command !== null || stored.items.get(key)?.fields.command !== undefined)
      throw forbidden(place, "only operators may add or change a stdio provider");
    refuseSecrets(stored, key, provider, place);
  });
}

function checkProfiles({ profiles }: ConfigTenant, { items }: StoredTenant, at: Path): void {
  const index = profiles.findIndex(({ slug }) => items.get(keyOf("profile", slug))?.ofPack);
  const message = "is a pack's persona: change it in the pack, or remove that";
  if (index >= 0) throw refusalAt(undefined, "conflict", [...at, "profiles", index, "slug"], message);
}

/** Checks what must be refused before anything is tried, and returns the file as it is to be applied. */
export function confinedToAdmin(config: Config, stored: StoredTenant, provided: ProvidedMembers): Config {
  const tenants = config.tenants.map((tenant, index) => {
    const at = ["tenants", index];
    checkMembers(tenant, stored, provided, at);
    checkProfiles(tenant, stored, at);
    checkProviders(tenant, stored, at);
    refuseSecrets(stored, keyOf("webhook"), { webhook: tenant.webhook }, at);

    // Settings that the server's own file manages need not be repeated.
    const settings = stored.row.managed ? (stored.items.get(keyOf("settings"))?.fields ?? {}) : {};
    const unsaid = Object.entries(settings).filter(
      ([name]) => valueAt(config.written, [...at, name]) === undefined,
    );
    // Their accounts exist, so a password could only be tried against one.
    const members = tenant.members.map((member) => ({ ...member, password: undefined }));
    return { ...tenant, ...Object.fromEntries(unsaid), members };
  });
  return { ...config, tenants };
}

function redirectsTokens(was: Fields | undefined, is: Fields): boolean {
  if (!exchangesForOtherName(is)) return false;
  return SEEN_BY_PROVIDER.some((field) => !isDeepStrictEqual(was?.[field], is[field]));
}

/** Judges what the file has done, so that no field and no side effect is overlooked. */
export function refuseAdminChanges({ row }: StoredTenant, changes: readonly ItemChange[]): void {
  const state = stateOf(row);
  for (const { key, was, is } of changes) {
    if (was && isBeyondAdmins(state, key, was.managed)) {
      const { message } = managedByConfig(was.kind === "settings" ? "This tenant" : `The ${key}`);
      throw new Problem("managed", `${message} That file is an operator's.`);
    }
    if (is?.kind === "provider" && redirectsTokens(was?.fields, is.fields))
      throw new Problem("forbidden", `Only operators may ${NAME_AUDIENCE}, as for the ${key}.`);
    if (
      is?.fields.tokens !== undefined &&
      JSON.stringify(is.fields.tokens) !== JSON.stringify(was?.fields.tokens)
    )
      throw new Problem("forbidden", `Only operators may define tokens in a file, as for the ${key}.`);
  }
}
