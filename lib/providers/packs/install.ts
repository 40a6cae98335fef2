import { Problem } from "../../core/base/problem";
import { qualifiedName } from "../../core/catalog/names";
import type { Placement } from "../../core/schemas/import-plan";
import type { AffectedMembers, InstalledServer, PackChange } from "../../core/schemas/pack";
import { dropped, withoutValue, type Placed } from "../../formats/client-config/placement";
import { summaryOf } from "../../formats/client-config/read";
import { sharingNotes } from "../../formats/client-config/sharing";
import type { Pack } from "../../formats/packs/pack";
import { change, type Context } from "../../identity/tenancy/principal";
import type { AuditedWrite } from "../../store/audit/record";
import { topics } from "../../store/changes";
import type { Pack as PackRow } from "../../store/generated/client";
import { newId } from "../../store/ids";
import type { Db } from "../../store/store";
import { replaceConnection } from "../connections";
import { acceptSecrets } from "../credentials";
import { deleteProfile, saveProfile } from "../profiles";
import { deleteProvider, findProviderRow } from "../providers";
import { saveProviders } from "../save-providers";
import { definitionOf } from "../tenant-setup";
import { whoIsAffected } from "./affected";
import { changesOf } from "./changes";
import { findPack, isOwnedBy, NO_CONTENTS, type PackContents } from "./contents";
import { ownedBy } from "./installed";
import { planPack, type Plan } from "./plan";
import { OPERATORS_ONLY, type ServerStep } from "./servers";
import { dropIfUnused, storeSkillFiles } from "./skill-files";
import type { UploadedPack } from "./upload";

interface PreviewedServer extends InstalledServer {
  readonly args: readonly string[];
  readonly settings: readonly Placement[];
  readonly notes: readonly string[];
}

interface Preview
  extends Pick<Pack, "id" | "name" | "version" | "description" | "warnings">, Omit<PackContents, "servers"> {
  readonly slug: string;
  readonly plan: string;
  readonly replaces: string | null;
  readonly servers: readonly PreviewedServer[];
  readonly variables: readonly string[];
  readonly changes: readonly PackChange[];
  readonly affected: AffectedMembers;
  readonly refusals: readonly string[];
}

interface InstallRequest {
  readonly plan?: string | undefined;
  readonly trusted: boolean;
}

/** A pack whose skills' files have been stored. */
type StoredPack = Pack & { readonly filesId: string };

function notesOn(step: ServerStep, installed: PackRow | undefined): string[] {
  const { offer, row, definition, connection, staysConnected } = step;
  if (row && !isOwnedBy(installed, row))
    return [`The tenant's own provider ${row.slug} serves it, and is left as it is.`];
  const { type } = (definition ?? offer.body).auth;
  const notes = offer.body.command === undefined ? [] : ["It runs on Toolscope's host."];
  if (offer.sharedSecrets && type === "shared")
    return [...notes, "Its secret is stored encrypted, and every member's calls use it."];
  if (connection) notes.push("Its values become your own connection.");
  else if (staysConnected && offer.ownSecrets)
    notes.push("You are connected to it already, and that connection stays.");
  else if (type === "per-user" && definition && offer.settings.some(({ use }) => use === "secret"))
    notes.push("Its values are not stored, since a connection also needs one that the pack lacks.");
  if (type === "per-user") notes.push("Each member connects with a key of their own.");
  if (type === "oauth") notes.push("Each member signs in to it.");
  return [...notes, ...sharingNotes(offer.settings)];
}

/** Where the value goes in this tenant, which may differ from where the pack alone would put it. */
function placedIn({ definition, connection }: ServerStep, setting: Placed): Placed {
  const type = definition?.auth.type;
  if (type === undefined) return setting;
  if (setting.use === "shared" && type !== "shared") return dropped(setting);
  if (setting.use !== "secret" || connection) return setting;
  return { ...setting, use: type === "per-user" ? "per-member" : "dropped" };
}

function previewOf(step: ServerStep, installed: PackRow | undefined): PreviewedServer {
  const { kept, offer } = step;
  const settings = offer.settings.map((setting) => withoutValue(placedIn(step, setting)));
  return { ...kept, args: summaryOf(offer.server).args, settings, notes: notesOn(step, installed) };
}

export async function previewPack(context: Context, uploaded: UploadedPack): Promise<Preview> {
  const { db } = context.store;
  const plan = await planPack(db, context, uploaded, false);
  const { slug, installed, contents, steps, dropped: gone, refusals, hash } = plan;
  const changes = await changesOf(db, plan, uploaded);
  const disconnected = steps.flatMap(({ row, disconnects }) => (row && disconnects ? row : []));
  const { id, name, version, description, warnings } = uploaded.pack;
  return {
    ...{ slug, id, name, version, description, warnings, changes, refusals },
    ...contents,
    plan: hash,
    replaces: installed?.version ?? null,
    servers: steps.map((step) => previewOf(step, installed)),
    variables: [...new Set(uploaded.offers.flatMap(({ variables }) => variables))],
    affected: await whoIsAffected(db, context, { ...gone, providers: [...gone.providers, ...disconnected] }),
  };
}

async function dropAll(write: AuditedWrite, { providers, profiles }: Plan["dropped"]): Promise<void> {
  for (const profile of profiles) await deleteProfile(write, profile);
  for (const provider of providers) await deleteProvider(write, provider);
}

async function savePack(
  { db, now }: AuditedWrite,
  { tenant, member }: Context,
  pack: StoredPack,
  plan: Plan,
): Promise<string> {
  const id = plan.installed?.id ?? newId();
  const { name, version, description, filesId } = pack;
  const data = {
    filesId,
    name,
    version,
    description,
    contents: JSON.stringify(NO_CONTENTS),
    installedBy: member.handle,
    installedAt: now,
  };
  const identity = { id, tenantId: tenant.id, slug: plan.slug, manifestId: pack.id };
  await db.pack.upsert({ where: { id }, create: { ...identity, ...data }, update: data });
  return id;
}

async function connectInstaller(
  write: AuditedWrite,
  { member, tenant, store }: Context,
  { connection: secrets, kept }: ServerStep,
): Promise<void> {
  if (!secrets) return;
  const row = await findProviderRow(write.db, tenant.id, kept.provider);
  const address = { providerId: row.id, thread: "", member, provider: row.slug };
  await replaceConnection(write, store.keys, address, acceptSecrets(definitionOf(row), { secrets }));
}

async function carryOut(write: AuditedWrite, context: Context, pack: StoredPack, plan: Plan): Promise<void> {
  const tenantId = context.tenant.id;
  const packId = await savePack(write, context, pack, plan);
  await dropAll(write, plan.dropped);
  const saves = plan.steps.flatMap(({ row, wanted }) => (wanted ? { before: row, wanted } : []));
  await saveProviders(write, { keys: context.store.keys, tenantId }, saves);
  const slugs = saves.map(({ wanted }) => wanted.slug);
  await write.db.provider.updateMany({ where: { tenantId, slug: { in: slugs } }, data: { packId } });
  // Only now, since adding a provider detaches its slug from every pack.
  await write.db.pack.update({ where: { id: packId }, data: { contents: JSON.stringify(plan.contents) } });
  for (const step of plan.steps) await connectInstaller(write, context, step);
  for (const { profile: slug, displayName: name, providers, instructions } of plan.contents.personas) {
    const tools = providers.map((provider) => qualifiedName(provider, "*"));
    const isManaged = await write.db.profile.count({ where: { tenantId, slug, managed: true } });
    if (!isManaged)
      await saveProfile(write, tenantId, { slug, name, tools, instructions: instructions || null }, false);
    await write.db.profile.updateMany({ where: { tenantId, slug }, data: { packId } });
  }
  write.touch(topics.tenant(tenantId));
  const detail = { id: pack.id, version: pack.version, replaces: plan.installed?.version };
  await write.audit(plan.installed ? "pack.upgrade" : "pack.install", plan.slug, detail);
}

async function acceptedPlan(
  db: Db,
  context: Context,
  uploaded: UploadedPack,
  request: InstallRequest,
): Promise<Plan> {
  const plan = await planPack(db, context, uploaded, request.trusted);
  if (plan.refusals.length > 0) {
    const isBarred = plan.steps.some(({ refusal }) => refusal === OPERATORS_ONLY);
    throw new Problem(isBarred ? "forbidden" : "invalid", plan.refusals.slice(0, 5).join(" "));
  }
  if (request.plan !== undefined && request.plan !== plan.hash) {
    throw new Problem("conflict", "The pack or the tenant has changed since the preview. Preview it again.");
  }
  return plan;
}

/** The skills' files are stored first, and one transaction then does the rest. It returns the pack's slug. */
export async function installPack(
  context: Context,
  uploaded: UploadedPack,
  request: InstallRequest,
): Promise<string> {
  const filesId = newId();
  // What an install takes away does not depend on the files.
  const storesFiles = !context.rehearsal;
  if (storesFiles) await acceptedPlan(context.store.db, context, uploaded, request);
  let isCommitting = false as boolean;
  try {
    if (storesFiles)
      await storeSkillFiles(context, { tenantId: context.tenant.id, filesId }, uploaded.pack.skills);
    const { slug, installed } = await change(context, async (write) => {
      const plan = await acceptedPlan(write.db, context, uploaded, request);
      await carryOut(write, context, { ...uploaded.pack, filesId }, plan);
      isCommitting = true;
      return plan;
    });
    if (installed) await dropIfUnused(context, installed.filesId);
    return slug;
  } catch (error) {
    // A commit that reports a failure may yet take effect, so its files are left to the sweep.
    if (!isCommitting) await dropIfUnused(context, filesId);
    throw error;
  }
}

export async function removePack(context: Context, name: string): Promise<void> {
  const filesId = await change(context, async (write) => {
    const pack = await findPack(write.db, context.tenant.id, name);
    await dropAll(write, await ownedBy(write.db, pack));
    await write.db.pack.delete({ where: { id: pack.id } });
    write.touch(topics.tenant(context.tenant.id));
    await write.audit("pack.remove", pack.slug, { id: pack.manifestId, version: pack.version });
    return pack.filesId;
  });
  await dropIfUnused(context, filesId);
}
