import { applyTokenLifetime } from "../../../identity/tenancy/token-lifetime";
import { revokeEachToken } from "../../../identity/tenancy/tokens";
import { readPolicy, saveRules } from "../../../providers/policy";
import { deleteProfile, saveProfile } from "../../../providers/profiles";
import { wantedFrom } from "../../../providers/providers";
import { saveProviders } from "../../../providers/save-providers";
import { auditedInBulk, type AuditedWrite } from "../../../store/audit/record";
import { updateRows } from "../../../store/bulk";
import { topics } from "../../../store/changes";
import type { Tenant } from "../../../store/generated/client";
import { newId } from "../../../store/ids";
import type { Keys } from "../../../store/keys";
import { INSTALLATION } from "../../../store/open";
import { chunksOf, differs, idsOf } from "../../../store/rows";
import type { Store } from "../../../store/store";
import { deleteWebhook, saveWebhook } from "../../../tools/approvals/webhook";
import { storeSignIn } from "../sign-in-settings";
import {
  applyOperators,
  hashOf,
  hashPasswords,
  newPasswordsOf,
  releaseMembers,
  Roster,
  type PasswordHashes,
} from "./apply-members";
import {
  digestOfEntry,
  keyOf,
  operatorsIn,
  ownedBy,
  saveState,
  stateAfterStart,
  stateOf,
  type Owns,
  type Source,
} from "./ownership";
import { placed, type Config, type SECTIONS } from "./read";
import { withStoredValues } from "./restore";
import type { ConfigTenant } from "./schema";
import { valueAt } from "./values";

/** Has a space, so that it is nobody's handle. */
const ACTOR = "config file";

/** One application of a file, within its transaction. */
export interface Applying {
  readonly source: Source;
  readonly actor: string;
  readonly keys: Keys;
  readonly passwords: PasswordHashes;
  readonly inTenant: (id: string | null) => AuditedWrite;
}

type Contents = Pick<ConfigTenant, "members" | "providers" | "profiles" | "policy" | "marks" | "webhook">;

const NO_CONTENTS: Contents = { members: [], providers: [], profiles: [] };

function isPolicyAnothers(row: Tenant | undefined, source: Source): boolean {
  return row?.policyManaged === true && !ownedBy(source, stateOf(row))(keyOf("policy"), true);
}

async function applyTenantRow(
  write: AuditedWrite,
  id: string,
  before: Tenant | undefined,
  source: Source,
  { slug, name = slug, instructions, maxToolName, strategies, policy, ...tenant }: ConfigTenant,
): Promise<void> {
  const wanted = {
    name,
    instructions,
    maxToolName,
    strategies,
    secretPatterns: tenant.secretPatterns,
    memberCallsPerMinute: tenant.memberCallsPerMinute,
    tenantCallsPerMinute: tenant.tenantCallsPerMinute,
    maxTokenLifetime: tenant.maxTokenLifetime,
    recordPayloads: tenant.recordPayloads,
    // A sent file does not lock the tenant itself, which no operator could then delete.
    managed: source === "start" || (before?.managed ?? false),
    policyManaged: policy !== undefined || isPolicyAnothers(before, source),
  };
  if (before && !differs<Partial<Tenant>>(before, wanted)) return;

  await write.db.tenant.upsert({
    where: { id },
    create: { ...wanted, id, slug, createdAt: write.now },
    update: wanted,
    select: { id: true },
  });
  write.touch(topics.tenant(id));
  await write.audit(before ? "tenant.update" : "tenant.create", slug);
}

async function releaseProviders(
  write: AuditedWrite,
  tenantId: string,
  { providers }: Contents,
  owns: Owns,
): Promise<void> {
  const unnamed = await write.db.provider.findMany({
    where: { tenantId, slug: { notIn: providers.map(({ slug }) => slug) } },
  });
  const left = unnamed.filter(({ slug, managed }) => owns(keyOf("provider", slug), managed));
  await updateRows(
    write.db,
    "Provider",
    left.map(({ id }) => ({ id, disabled: true, managed: false })),
  );
  for (const { id, slug } of left) {
    write.touch(topics.tenant(tenantId), topics.retired(id));
    await write.audit("provider.update", slug, { fields: ["disabled", "managed"] });
  }
}

async function deleteProfilesThatLeft(
  write: AuditedWrite,
  tenantId: string,
  { profiles }: Contents,
  owns: Owns,
): Promise<void> {
  const left = await write.db.profile.findMany({
    where: { tenantId, slug: { notIn: profiles.map(({ slug }) => slug) } },
  });
  for (const profile of left) {
    if (owns(keyOf("profile", profile.slug), profile.managed)) await deleteProfile(write, profile);
  }
}

async function revokeTokensThatLeft(
  write: AuditedWrite,
  tenantId: string,
  { members }: Contents,
  owns: Owns,
): Promise<void> {
  const staying = new Set(members.flatMap(({ tokens }) => tokens.map(hashOf)));
  const named = new Set(members.map(({ email }) => email));
  // Not with `notIn`, which Prisma cannot split where it has more values than one statement takes.
  const managed = await write.db.token.findMany({
    where: { managed: true, revokedAt: null, member: { tenantId } },
    select: { id: true, name: true, hash: true, member: { select: { handle: true } } },
  });
  const left = managed
    .map(({ member, ...token }) => ({ ...token, handle: member?.handle ?? "" }))
    .filter(
      ({ hash, handle }) => !staying.has(hash) && (named.has(handle) || owns(keyOf("member", handle), true)),
    );
  for (const tokens of chunksOf(left)) {
    const revoked = await revokeEachToken(write, { id: { in: idsOf(tokens) } });
    const counts = new Map(revoked.map(({ id, count }) => [id, count]));
    for (const { id, name, handle } of tokens)
      await write.audit("token.revoke", handle, { id, name, revoked: counts.get(id) });
  }
}

/** Rules that leave the file stay in force, so that no deny is lifted by an omission. */
async function releaseWhatLeft(
  write: AuditedWrite,
  row: Tenant,
  source: Source,
  contents: Contents,
): Promise<void> {
  const tenantId = row.id;
  const owns = ownedBy(source, stateOf(row));
  const emails = new Set(contents.members.map(({ email }) => email));
  await releaseMembers(write, tenantId, emails, owns);
  // Only operators define tokens.
  if (source !== "admin") await revokeTokensThatLeft(write, tenantId, contents, owns);
  await releaseProviders(write, tenantId, contents, owns);
  await deleteProfilesThatLeft(write, tenantId, contents, owns);
  if (contents.webhook) return;
  const webhook = await write.db.webhook.findUnique({ where: { tenantId } });
  if (webhook && owns(keyOf("webhook"), webhook.managed)) await deleteWebhook(write, webhook);
}

async function saveContents(
  write: AuditedWrite,
  { keys, actor }: Applying,
  tenantId: string,
  contents: Contents,
): Promise<void> {
  const { providers, profiles, webhook, policy } = contents;
  const rows = providers.length > 0 ? await write.db.provider.findMany({ where: { tenantId } }) : [];
  const stored = new Map(rows.map((row) => [row.slug, row]));
  const current = policy && (await readPolicy(write.db, tenantId));
  const saves = providers.map((provider) => ({
    before: stored.get(provider.slug),
    wanted: { ...wantedFrom(provider), managed: true },
  }));
  await saveProviders(write, { keys, tenantId }, saves);
  for (const profile of profiles) await saveProfile(write, tenantId, profile, true);
  if (webhook) await saveWebhook(write, { keys, tenantId }, webhook, true);
  if (policy)
    await saveRules(write, tenantId, { rules: policy, marks: contents.marks ?? [] }, actor, current);
}

export async function applySections(
  { inTenant, keys }: Applying,
  { discovery, limits, store, signIn }: Pick<Config, (typeof SECTIONS)[number]>,
): Promise<void> {
  const write = inTenant(null);
  await write.db.installation.update({
    where: INSTALLATION,
    data: { settings: { discovery, limits, store } },
  });
  await storeSignIn(write, keys, signIn);
}

/** Applies the file's entries, but for those `passedOver`. It leaves the tenants' states to the caller. */
export async function applyTenants(
  applying: Applying,
  { tenants, document }: Config,
  passedOver: ReadonlySet<string> = new Set(),
): Promise<void> {
  const { inTenant, source, passwords } = applying;
  const { db } = inTenant(null);
  const rows = await db.tenant.findMany({ where: { slug: { in: tenants.map(({ slug }) => slug) } } });
  const stored = new Map(rows.map((row) => [row.slug, row]));
  const everyone = tenants.flatMap(({ slug, members }) => (passedOver.has(slug) ? [] : members));
  const roster = await Roster.read(db, everyone, passwords, source);
  const applied: { id: string; tenantIndex: number; tenant: ConfigTenant }[] = [];
  for (const [tenantIndex, tenant] of tenants.entries()) {
    if (passedOver.has(tenant.slug)) continue;
    const before = stored.get(tenant.slug);
    const id = before?.id ?? newId();
    await applyTenantRow(inTenant(id), id, before, source, tenant);
    if (before) await releaseWhatLeft(inTenant(id), before, source, tenant);
    await saveContents(inTenant(id), applying, id, tenant).catch((error: unknown) => {
      throw placed(document, ["tenants", tenantIndex], error);
    });
    applied.push({ id, tenantIndex, tenant });
  }

  await roster.readTokens(db, everyone);
  for (const { id, tenantIndex, tenant } of applied) {
    for (const [index, member] of tenant.members.entries()) {
      await roster.apply(inTenant(id), id, member).catch((error: unknown) => {
        throw placed(document, ["tenants", tenantIndex, "members", index], error);
      });
    }
  }
  await roster.save(inTenant(null));
  for (const { id, tenant } of applied) await applyTokenLifetime(inTenant(id), id, tenant.maxTokenLifetime);
}

async function releaseTenant(write: AuditedWrite, row: Tenant): Promise<void> {
  await releaseWhatLeft(write, row, "start", NO_CONTENTS);
  const data = { managed: false, policyManaged: isPolicyAnothers(row, "start") };
  await write.db.tenant.update({ where: { id: row.id }, data });
  await saveState(write.db, row, stateAfterStart(stateOf(row)));
  await write.audit("tenant.update", row.slug, { managed: false });
}

async function applyAtStart(applying: Applying, given: Config): Promise<string[]> {
  const { inTenant, keys } = applying;
  const { db } = inTenant(null);
  const entries = new Map(
    given.tenants.map((tenant, index) => {
      const digest = digestOfEntry(valueAt(given.written, ["tenants", index]), tenant);
      return [tenant.slug, { tenant, digest }];
    }),
  );
  // A replica that merely restarts must not undo what was applied since, such as a leaver's removal.
  const outdated = (await db.tenant.findMany()).filter((row) => {
    const { superseded, startDigest } = stateOf(row);
    return superseded && startDigest !== undefined && startDigest === entries.get(row.slug)?.digest;
  });
  const passedOver = new Set(outdated.map(({ slug }) => slug));

  const config = await withStoredValues(db, keys, given, passedOver);
  await applySections(applying, config);
  await applyTenants(applying, config, passedOver);
  for (const row of await db.tenant.findMany()) {
    const entry = entries.get(row.slug);
    if (passedOver.has(row.slug)) continue;
    if (entry) await saveState(db, row, stateAfterStart(stateOf(row), entry.tenant, entry.digest));
    else if (row.managed) await releaseTenant(inTenant(row.id), row);
  }
  const applied = config.tenants.filter(({ slug }) => !passedOver.has(slug));
  await applyOperators(inTenant(null), applied.flatMap(operatorsIn));
  return [...passedOver];
}

/** Makes the store say what the file says, in one transaction. Returns the tenants that a later apply has outdated. */
export async function applyConfig(store: Store, config: Config): Promise<string[]> {
  const everyone = config.tenants.flatMap(({ members }) => members);
  const passwords = await hashPasswords(await newPasswordsOf(store.db, everyone));
  return store.write({}, (write) =>
    auditedInBulk(write, (by) => {
      const inTenant = (tenantId: string | null): AuditedWrite => by({ tenantId, actor: ACTOR });
      return applyAtStart({ source: "start", actor: ACTOR, keys: store.keys, passwords, inTenant }, config);
    }),
  );
}
