import { groupBy } from "../../../core/base/collections";
import { compareText } from "../../../core/base/text";
import { digestOf } from "../../../core/catalog/catalog";
import { LOCKOUT_SENTENCES, type CauseKind, type Lockout } from "../../../core/schemas/review";
import type { Context } from "../../../identity/tenancy/principal";
import { noSuchProvider } from "../../../providers/providers";
import { providerOf, type Provider } from "../../../providers/tenant-setup";
import type { Page, Paging } from "../../../store/paging";
import { HISTORY_DAYS } from "../../../tools/discovery/catalog-changes";
import { isTenantWide, type ScopedProvider } from "../../../tools/discovery/scope";
import type { View } from "../../../tools/view/view";
import { hidingOf, partOf } from "../access";
import { pageInMemory } from "../in-memory-page";
import { causeInList, causeInReach, keyRemoval } from "./absence";
import { whenOf, type Cause } from "./cause";
import { Evidence } from "./evidence";
import { causeInProfile, causeOfHiding } from "./hiding";
import { couldUseUntil } from "./possession";

interface Loss {
  readonly provider: string | null;
  readonly tools: string[];
  readonly cause: Cause;
}

/** One provider's tools, as far as this member has or had them, and what stands in the way of each. */
interface Inquiry {
  readonly scoped: ScopedProvider;
  /** Those that something may stand in the way of. */
  suspects(): Promise<readonly string[]>;
  wasListed(name: string, at: Date): boolean;
  causeOf(name: string): Promise<Cause | undefined>;
}

const DAY_MS = 86_400_000;

const LOCKING = {
  disabled: {
    kind: "member_disabled",
    action: "member.update",
    detail: { path: ["disabled"], equals: true },
  },
  paused: { kind: "member_disabled", action: "member.pause", detail: undefined },
  auditor: { kind: "auditor", action: "member.update", detail: { path: ["role"], equals: "auditor" } },
} satisfies Record<Lockout, { kind: CauseKind; action: string; detail: object | undefined }>;

async function ifLockedOut(evidence: Evidence): Promise<Cause | undefined> {
  const { lockout, member } = evidence;
  if (!lockout) return undefined;
  const { kind, action, detail } = LOCKING[lockout];
  const [record] = await evidence.records(action, member.handle, { detail });
  // Somebody who joined as an auditor, or was added disabled, has lost nothing.
  const isLoss = record !== undefined && record.at >= evidence.since;
  return { kind, sentence: LOCKOUT_SENTENCES[lockout], ...whenOf(record), isLoss };
}

function nameOf({ upstreamName }: { upstreamName: string }): string {
  return upstreamName;
}

async function intoEnabled(evidence: Evidence, scoped: ScopedProvider): Promise<Inquiry> {
  const part = await partOf(evidence, scoped);
  const { tools, hidden, byUpstreamName } = part.section.toolset;
  const history = evidence.historyOf(scoped.key);
  // The thread may have had a key of its own.
  const { thread } = scoped.scope;
  const former =
    scoped.key.thread === thread ? undefined : evidence.historyOf({ ...scoped.key, thread }).last;

  async function inView(name: string): Promise<Cause | undefined> {
    const hiding = hidingOf(part, name);
    if (hiding && hiding.reason !== "outside_profile") return causeOfHiding(evidence, part, history, hiding);
    if (byUpstreamName.has(name)) return causeInReach(evidence, scoped, history, name);
    if (former?.has(name) && !history.last.has(name)) return keyRemoval(evidence, scoped, [thread]);
    const inList = causeInList(part, history, name);
    if (scoped.overlay || inList.isLoss) return inList;
    return (await causeInReach(evidence, scoped, history, name)) ?? inList;
  }

  async function suspects(): Promise<string[]> {
    const listed = [...history.names, ...(former ?? [])];
    if (!scoped.credential || scoped.failure) return [...tools, ...hidden].map(nameOf).concat(listed);
    const withheld = (await evidence.view.partOf(scoped)).hidden.map(nameOf);
    return withheld.concat(listed.filter((name) => !byUpstreamName.has(name)));
  }

  // A tool that is only published was never within reach of somebody for whom nothing was listed.
  const isServed =
    scoped.overlay !== undefined || (isTenantWide(scoped.provider) && Boolean(scoped.credential));
  const unusable = new Set(hidden.map(nameOf));
  const wasOffered = (name: string): boolean =>
    history.knows(name) || (isServed && (byUpstreamName.has(name) || unusable.has(name)));
  return {
    scoped,
    suspects,
    wasListed: (name, at) => former?.has(name) === true || (wasOffered(name) && history.wasListed(name, at)),
    // Without a name, the question is about the provider as a whole.
    causeOf: (name) => (name === "" ? causeInReach(evidence, scoped, history, name) : inView(name)),
  };
}

function intoDisabled(evidence: Evidence, provider: Provider): Inquiry {
  const scoped = evidence.view.state.scopedProviderOf(provider);
  const sentence = `${provider.definition.name} was disabled.`;
  return {
    scoped,
    suspects: () => Promise.resolve([...evidence.historyOf(scoped.key).last]),
    wasListed: () => true,
    async causeOf() {
      const edit = await evidence.editOf(provider.slug, "disabled");
      return { kind: "provider_disabled", sentence, ...whenOf(edit), isLoss: true };
    },
  };
}

export function disabledProviders(evidence: Evidence): Promise<Provider[]> {
  const { db, context } = evidence;
  return evidence.ofTenant("disabled providers", async () => {
    const rows = await db.provider.findMany({ where: { tenantId: context.tenant.id, disabled: true } });
    const bytes = rows.reduce((sum, { definition }) => sum + 4 * definition.length, 1);
    return { value: rows.map((row) => providerOf(context.store.keys, row)), bytes };
  });
}

/** A tool outside the profile is out of reach whatever else holds. */
async function causeThrough(
  evidence: Evidence,
  slug: string,
  inquiry: Inquiry,
  name: string,
): Promise<Cause | undefined> {
  const inProfile = name === "" ? undefined : await causeInProfile(evidence, slug, name);
  return inProfile ?? inquiry.causeOf(name);
}

/** Null where nothing stands in the way. It asks no provider. */
export async function findCause(
  context: Context,
  view: View,
  slug: string,
  name: string,
): Promise<Cause | null> {
  const evidence = await Evidence.gather(context, view, new Date(0));
  const ofMember = await ifLockedOut(evidence);
  if (ofMember) return ofMember;

  const provider = view.state.setup.providers.get(slug);
  if (provider) {
    const inquiry = await intoEnabled(evidence, view.state.scopedProviderOf(provider));
    return (await causeThrough(evidence, slug, inquiry, name)) ?? null;
  }
  const disabled = (await disabledProviders(evidence)).find((other) => other.slug === slug);
  if (disabled) return (await intoDisabled(evidence, disabled).causeOf(name)) ?? null;
  const [removal] = await evidence.records("provider.remove", slug);
  if (!removal) throw noSuchProvider(slug);
  return {
    kind: "provider_removed",
    sentence: `The provider ${slug} was removed.`,
    ...whenOf(removal),
    isLoss: true,
  };
}

async function lossesAt(evidence: Evidence, slug: string, inquiry: Inquiry): Promise<Loss[]> {
  const lost: { name: string; cause: Cause }[] = [];
  for (const name of [...new Set(await inquiry.suspects())].filter(Boolean).sort(compareText)) {
    const cause = await causeThrough(evidence, slug, inquiry, name);
    if (!cause?.isLoss || !cause.at || cause.at < evidence.since) continue;
    // What changed before the member joined, or before the tool came, took nothing away.
    if (cause.at < evidence.member.createdAt || !inquiry.wasListed(name, cause.at)) continue;
    if (await couldUseUntil(evidence, inquiry.scoped, name, { kind: cause.kind, at: cause.at }))
      lost.push({ name, cause });
  }
  return [...groupBy(lost, ({ cause }) => JSON.stringify(cause)).values()].flatMap((alike) =>
    alike.slice(0, 1).map(({ cause }) => ({ provider: slug, tools: alike.map(({ name }) => name), cause })),
  );
}

function newestFirst({ provider, cause }: Loss): string {
  const age = Number.MAX_SAFE_INTEGER - (cause.at?.getTime() ?? 0);
  return `${age} ${provider ?? ""} ${digestOf(JSON.stringify(cause))}`;
}

/** What a view had lately and has no longer, by cause. It asks no provider. */
export async function listLosses(context: Context, view: View, paging: Paging): Promise<Page<Loss>> {
  const evidence = await Evidence.gather(
    context,
    view,
    new Date(context.clock.now() - HISTORY_DAYS * DAY_MS),
  );
  const ofMember = await ifLockedOut(evidence);
  if (ofMember) {
    const everything = ofMember.isLoss ? [{ provider: null, tools: [], cause: ofMember }] : [];
    return pageInMemory(everything, paging, newestFirst);
  }

  const losses: Loss[] = [];
  for (const provider of view.state.setup.providers.values()) {
    const scoped = await evidence.scopedProviderOf(provider);
    losses.push(...(await lossesAt(evidence, provider.slug, await intoEnabled(evidence, scoped))));
  }
  for (const provider of await disabledProviders(evidence)) {
    losses.push(...(await lossesAt(evidence, provider.slug, intoDisabled(evidence, provider))));
  }
  return pageInMemory(losses, paging, newestFirst);
}
