// Applies a file that came through the API, inside its transaction, and finds what that has changed.
import { invalid, Problem } from "../../../core/base/problem";
import { compareText } from "../../../core/base/text";
import { accountOf } from "../../../identity/tenancy/authenticate";
import { outdatedAccess } from "../../../identity/tenancy/principal";
import { auditedInBulk, type AuditedWrite } from "../../../store/audit/record";
import type { Keys } from "../../../store/keys";
import type { Services } from "../../../store/services";
import type { Db, Write } from "../../../store/store";
import type { Sender } from "../../api/configs";
import type { ConfigChange } from "../../api/contract/config";
import { confinedToAdmin, refuseAdminChanges } from "./admin-limits";
import { applySections, applyTenants, type Applying } from "./apply";
import { applyOperators, type PasswordHashes } from "./apply-members";
import { changesBetween, sectionChanges, type ItemChange } from "./changes";
import { operatorsIn, saveState, stateAfterApply, stateOf } from "./ownership";
import { readProvidedMembers } from "./provided-members";
import { SECTIONS, type Config } from "./read";
import { withStoredValues } from "./restore";
import { configFile } from "./schema";
import { readStoredSections, readStoredTenant, type StoredTenant } from "./stored";

export interface Job {
  readonly services: Services;
  readonly sender: Sender;
  readonly config: Config;
  readonly passwords: PasswordHashes;
}

export interface TenantOutcome {
  readonly before: StoredTenant | undefined;
  readonly after: StoredTenant;
  readonly changes: ItemChange[];
}

export interface Outcome {
  readonly server: ConfigChange[];
  readonly tenants: TenantOutcome[];
}

export function hasChanges({ server, tenants }: Outcome): boolean {
  return server.length > 0 || tenants.some(({ changes }) => changes.length > 0);
}

export function authorOfSender({ operator, context }: Sender): { actor: string; via: string | undefined } {
  if (operator) return { actor: operator.email, via: operator.bearer?.token?.name };
  return { actor: context.member.handle, via: context.token?.name };
}

/** Those of a file's tenants that exist, by slug. */
type StoredTenants = ReadonlyMap<string, StoredTenant>;

export async function readTenants(db: Db, keys: Keys, { tenants }: Config): Promise<StoredTenants> {
  const rows = await db.tenant.findMany({ where: { slug: { in: tenants.map(({ slug }) => slug) } } });
  const stored = new Map<string, StoredTenant>();
  for (const row of rows) stored.set(row.slug, await readStoredTenant(db, keys, row));
  return stored;
}

async function saveStates(
  db: Db,
  { sender, config }: Job,
  before: ReadonlyMap<string, StoredTenant | undefined>,
): Promise<void> {
  for (const entry of config.tenants) {
    const row = await db.tenant.findUnique({ where: { slug: entry.slug } });
    if (!row) continue;
    const wasManaged = (key: string): boolean => before.get(entry.slug)?.items.get(key)?.managed ?? false;
    const source = sender.operator ? "operator" : "admin";
    await saveState(db, row, stateAfterApply(stateOf(row), source, entry, wasManaged));
  }
}

/** For a file that changes nothing. What it names must still go when a later one leaves it out. */
export function noteOwnership({ db }: Write, job: Job, { tenants }: Outcome): Promise<void> {
  return saveStates(db, job, new Map(tenants.map(({ before, after }) => [after.row.slug, before])));
}

/** A section that the file leaves out stays as it is. */
async function applyGivenSections(
  applying: Applying,
  { services }: Job,
  config: Config,
): Promise<ConfigChange[]> {
  if (SECTIONS.every((name) => config.written[name] === undefined)) return [];
  const write = applying.inTenant(null);
  const before = await readStoredSections(write.db, applying.keys);
  const given = SECTIONS.filter((name) => config.written[name] !== undefined);
  const wanted = configFile.parse({
    ...before,
    ...Object.fromEntries(given.map((name) => [name, config[name]])),
  });
  if (!wanted.signIn.passwords && !wanted.signIn.oidc && services.signIn.source !== "environment")
    throw invalid("signIn.passwords", "can be false only with single sign-on: set signIn.oidc");
  await applySections(applying, wanted);
  return sectionChanges(before, await readStoredSections(write.db, applying.keys));
}

function hasAdmin(tenant: StoredTenant | undefined): boolean {
  const items = [...(tenant?.items.values() ?? [])];
  return items.some(
    ({ kind, fields, disabled }) => kind === "member" && fields.role === "admin" && !disabled,
  );
}

async function applyAsOperator(applying: Applying, job: Job, config: Config): Promise<ConfigChange[]> {
  const write = applying.inTenant(null);
  await applyOperators(write, config.tenants.flatMap(operatorsIn));
  if (
    (await write.db.account.count({ where: { OR: [{ operator: true }, { operatorByConfig: true }] } })) === 0
  )
    throw new Problem("conflict", "The file would leave the server without an operator.");
  return applyGivenSections(applying, job, config);
}

async function applyAndCompare(applying: Applying, job: Job, stored: StoredTenants): Promise<Outcome> {
  const { keys, inTenant } = applying;
  const { db } = inTenant(null);
  const { operator, context } = job.sender;
  // The request may have waited behind the file that took this away.
  if (operator && !accountOf(await db.account.findUniqueOrThrow({ where: { id: operator.id } })).operator)
    throw outdatedAccess();

  const own = context && stored.get(context.tenant.slug);
  const permitted = own
    ? confinedToAdmin(job.config, own, await readProvidedMembers(db, job.services.signIn, own.row))
    : job.config;
  const config = await withStoredValues(db, keys, permitted);
  await applyTenants(applying, config);
  await saveStates(db, job, stored);
  const server = operator ? await applyAsOperator(applying, job, config) : [];

  const tenants: TenantOutcome[] = [];
  for (const [slug, after] of await readTenants(db, keys, config)) {
    const before = stored.get(slug);
    const changes = changesBetween(before, after);
    if (own) refuseAdminChanges(own, changes);
    if (hasAdmin(before) && !hasAdmin(after))
      throw new Problem("conflict", `The file would leave the tenant ${slug} without an admin.`);
    if (changes.length > 0)
      await inTenant(after.row.id).audit("config.apply", slug, { changes: changes.length });
    tenants.push({ before, after, changes });
  }
  tenants.sort((one, other) => compareText(one.after.row.slug, other.after.row.slug));
  if (operator) {
    const detail = { tenants: tenants.length, sections: server.map(({ item }) => item) };
    await inTenant(null).audit("config.apply", "config file", detail);
  }
  return { server, tenants };
}

/** `stored` must have been read in this write. */
export function applySent(write: Write, job: Job, stored: StoredTenants): Promise<Outcome> {
  const author = authorOfSender(job.sender);
  const source = job.sender.operator ? "operator" : "admin";
  return auditedInBulk(write, (by) => {
    const inTenant = (tenantId: string | null): AuditedWrite => by({ ...author, tenantId });
    const { keys } = job.services.store;
    const applying = { source, actor: author.actor, keys, passwords: job.passwords, inTenant } as const;
    return applyAndCompare(applying, job, stored);
  });
}
