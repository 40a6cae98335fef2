import { groupBy } from "../../core/base/collections";
import { Problem } from "../../core/base/problem";
import type { InstalledSkill } from "../../core/schemas/pack";
import { isPerMember } from "../../core/schemas/provider";
import { findPersona } from "../../formats/packs/pack";
import type { Context, Member } from "../../identity/tenancy/principal";
import { topics } from "../../store/changes";
import type { Provider } from "../../store/generated/client";
import type { Services } from "../../store/services";
import { definitionOf } from "../tenant-setup";
import { contentsOf, findPack, providerFor } from "./contents";
import { stateOf } from "./installed";
import { readSkillFiles, type SkillFile } from "./skill-files";

interface Unconnected {
  readonly provider: string;
  readonly fixUrl: string;
}

export interface TakenSkill {
  readonly name: string;
  readonly files: readonly SkillFile[];
}

interface TakenPersona {
  readonly name: string;
  readonly profile: string;
  readonly unconnected: readonly Unconnected[];
  readonly skills: readonly TakenSkill[];
}

export interface ProfileSkills {
  readonly filesId: string;
  readonly skills: readonly InstalledSkill[];
}

async function unconnected(
  { store, tenant, token, links }: Context,
  member: Member,
  providers: readonly Provider[],
): Promise<Unconnected[]> {
  const thread = token?.thread ?? "";
  const connections = await store.db.connection.findMany({
    where: { memberId: member.id, thread: { in: ["", thread] } },
    select: { providerId: true },
  });
  return providers
    .filter((row) => isPerMember(definitionOf(row).auth.type))
    .filter(({ id }) => !connections.some(({ providerId }) => providerId === id))
    .map(({ slug }) => ({ provider: slug, fixUrl: links.connection(tenant.slug, slug, "") }));
}

/** An agent never starts with less than its persona declares, so a provider that is gone refuses it. */
export async function takePersona(
  context: Context,
  member: Member,
  packName: string,
  name: string,
): Promise<TakenPersona> {
  const { store, tenant, token } = context;
  const pack = await findPack(store.db, tenant.id, packName);
  const { personas, servers } = contentsOf(pack);
  const persona = findPersona({ id: pack.manifestId, personas }, name);
  if (token?.profile && token.profile !== persona.profile) {
    throw new Problem(
      "forbidden",
      `This token is bound to the profile ${token.profile}, not to ${persona.profile}.`,
    );
  }
  const providers = await store.db.provider.findMany({
    where: { tenantId: tenant.id, slug: { in: persona.providers } },
  });
  for (const slug of persona.providers) {
    const server = servers.find(({ provider }) => provider === slug);
    const state = stateOf(providerFor(pack, server, providers));
    if (state === "enabled") continue;
    const fix = state === "missing" ? "install the pack again" : "enable it";
    throw new Problem(
      "conflict",
      `The provider ${slug}, which ${persona.name} needs, is ${state}. An admin can ${fix}.`,
    );
  }

  const files = await readSkillFiles(store.db, pack.filesId, persona.skills);
  if (!files) throw new Problem("conflict", "The pack has just changed: try again.");
  const bySkill = groupBy(files, ({ skill }) => skill);
  const skills = persona.skills.map((skill) => ({ name: skill, files: bySkill.get(skill) ?? [] }));
  return {
    name: persona.name,
    profile: persona.profile,
    skills,
    unconnected: await unconnected(context, member, providers),
  };
}

/** Nothing where the profile is not a persona. */
export async function readProfileSkills(
  { store, cache }: Services,
  tenantId: string,
  slug: string,
): Promise<ProfileSkills | undefined> {
  return cache.read({ kind: "profile-skills", tenantId, id: slug }, async () => {
    const pack = await store.db.pack.findFirst({ where: { tenantId, profiles: { some: { slug } } } });
    const contents = pack && contentsOf(pack);
    const own = new Set(contents?.personas.find(({ profile }) => profile === slug)?.skills);
    const skills = contents?.skills.filter(({ name }) => own.has(name)) ?? [];
    const value = pack ? { filesId: pack.filesId, skills } : undefined;
    return { value, bytes: 100 + 4 * JSON.stringify(skills).length, topics: [topics.tenant(tenantId)] };
  });
}
