import { digestOf } from "../../core/catalog/catalog";
import type { InstalledPersona } from "../../core/schemas/pack";
import { firstFitting, slugFor } from "../../formats/client-config/slugs";
import { isSameName, serverProblem, type Pack } from "../../formats/packs/pack";
import { actsAsOperator } from "../../identity/tenancy/operator-change";
import type { Context } from "../../identity/tenancy/principal";
import type { Pack as PackRow, Profile, Provider } from "../../store/generated/client";
import type { Db } from "../../store/store";
import { NOT_REJECTED } from "../rejected-keys";
import { contentsOf, isOwnedBy, NO_CONTENTS, type PackContents } from "./contents";
import { planServers, type Ground, type ServerStep } from "./servers";
import type { UploadedPack } from "./upload";

/** What installing would do. The preview shows it, and installing carries out the very same. */
export interface Plan {
  readonly slug: string;
  readonly installed: PackRow | undefined;
  readonly earlier: PackContents;
  readonly contents: PackContents;
  readonly steps: readonly ServerStep[];
  /** The pack's until now, and no longer in it. */
  readonly dropped: { readonly providers: readonly Provider[]; readonly profiles: readonly Profile[] };
  readonly refusals: readonly string[];
  readonly hash: string;
}

/** A persona keeps its profile, and so its address and its tokens, from version to version. */
function planPersonas(
  pack: Pack,
  packSlug: string,
  steps: readonly ServerStep[],
  { installed, earlier, profiles }: Ground,
): InstalledPersona[] {
  const taken = new Set(profiles.map(({ slug }) => slug));
  const isFree = (slug: string): boolean => !taken.has(slug);
  return pack.personas.map(({ name, displayName, description, instructions, skills }) => {
    const plain = slugFor(name, "persona");
    const was = earlier.personas.find((persona) => isSameName(persona.name, name));
    const own = profiles.find(({ slug, packId }) => slug === was?.profile && packId === installed?.id);
    const profile =
      own?.slug ?? firstFitting(isFree(plain) ? plain : slugFor(`${plain} ${packSlug}`), isFree);
    taken.add(profile);
    const providers = steps
      .filter(({ offer }) => offer.personas.includes(name))
      .map(({ kept }) => kept.provider);
    return {
      name,
      displayName,
      description,
      instructions,
      profile,
      providers,
      skills: skills.map((skill) => skill.name),
    };
  });
}

export async function planPack(
  db: Db,
  context: Context,
  uploaded: UploadedPack,
  trusted: boolean,
): Promise<Plan> {
  const { pack, offers, skills } = uploaded;
  const ofTenant = { where: { tenantId: context.tenant.id }, orderBy: { slug: "asc" } } as const;
  const packs = await db.pack.findMany(ofTenant);
  const providers = await db.provider.findMany(ofTenant);
  const profiles = await db.profile.findMany(ofTenant);
  const connections = await db.connection.findMany({
    where: { memberId: context.member.id, thread: "", ...NOT_REJECTED },
    select: { providerId: true },
  });
  const connected = new Set(connections.map(({ providerId }) => providerId));
  const isOperator = await actsAsOperator(db, context);

  const installed = packs.find(({ manifestId }) => manifestId === pack.id);
  const earlier = installed ? contentsOf(installed) : NO_CONTENTS;
  const isFree = (slug: string): boolean =>
    !packs.some((other) => other.slug === slug || other.manifestId === slug);
  const slug = installed?.slug ?? firstFitting(slugFor(pack.name, "pack"), isFree);
  const ground = {
    keys: context.store.keys,
    installed,
    earlier,
    providers,
    profiles,
    reserved: new Set(packs.flatMap((row) => contentsOf(row).servers.map(({ provider }) => provider))),
    connected,
    isOperator,
    trusted,
  };
  const steps = planServers(offers, ground);
  const personas = planPersonas(pack, slug, steps, ground);
  const contents = { personas, servers: steps.map(({ kept }) => kept), skills };

  const dropped = {
    providers: providers.filter(
      (row) => isOwnedBy(installed, row) && !steps.some((step) => step.row === row),
    ),
    profiles: profiles.filter(
      (row) => isOwnedBy(installed, row) && !personas.some(({ profile }) => profile === row.slug),
    ),
  };
  const refusals = steps.flatMap(({ offer, refusal }) =>
    refusal ? serverProblem(offer.declared, refusal).message : [],
  );
  const effects = steps.map(({ row, details }) => [row !== undefined, details]);
  const hash = digestOf(JSON.stringify([uploaded.digest, installed?.filesId, slug, contents, effects]));
  return { slug, installed, earlier, contents, steps, dropped, refusals, hash };
}
