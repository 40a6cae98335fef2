// Decides which provider each of a pack's servers becomes.
import { isDeepStrictEqual } from "node:util";
import { parseOrRefuse, Problem } from "../../core/base/problem";
import { oneLine } from "../../core/base/text";
import { isShared } from "../../core/schemas/import-plan";
import { originOf } from "../../core/schemas/program";
import {
  isPerMember,
  providerDefinition,
  providerInput,
  secretFieldsOf,
  type ProviderDefinition,
  type ProviderInput,
  type SecretField,
} from "../../core/schemas/provider";
import { isHarmless } from "../../formats/client-config/harmless";
import { maskInlineValues } from "../../formats/client-config/inline-values";
import { secretsFor } from "../../formats/client-config/provider";
import { summaryOf } from "../../formats/client-config/read";
import { firstFitting, slugFor } from "../../formats/client-config/slugs";
import { offerOf, type Draft, type Offer } from "../../formats/packs/offer";
import type { Pack as PackRow, Profile, Provider as ProviderRow } from "../../store/generated/client";
import type { Keys } from "../../store/keys";
import { acceptSecrets } from "../credentials";
import { patched, wantedFrom } from "../providers";
import { changedFields, type WantedProvider } from "../save-providers";
import { definitionOf } from "../tenant-setup";
import { isOwnedBy, type KeptServer, type PackContents } from "./contents";

const givenFields = providerDefinition.pick({
  url: true,
  headers: true,
  command: true,
  args: true,
  env: true,
  auth: true,
});
type Given = Pick<ProviderDefinition, keyof typeof givenFields.shape>;
const GIVEN = givenFields.keyof().options;
const FIELD_WORDS: Record<string, string> = {
  url: "address",
  args: "arguments",
  auth: "credentials",
  secret: "shared secret",
};

export const OPERATORS_ONLY = "It would run on Toolscope's host, so only an operator can add or change it.";

export interface Ground {
  readonly keys: Keys;
  readonly installed: PackRow | undefined;
  readonly earlier: PackContents;
  readonly providers: readonly ProviderRow[];
  readonly profiles: readonly Profile[];
  /** The slugs that installed packs use, or will use again when a deleted provider is brought back. */
  readonly reserved: ReadonlySet<string>;
  /** The ids of the providers to which the installer has a connection that has not been rejected. */
  readonly connected: ReadonlySet<string>;
  readonly isOperator: boolean;
  readonly trusted: boolean;
}

interface Decision {
  /** The provider that it is already. */
  readonly row?: ProviderRow;
  /** Absent where nothing is to be written. */
  readonly wanted?: WantedProvider;
  readonly details: readonly string[];
  /** The connections that members have to it will no longer serve. */
  readonly disconnects?: boolean;
  readonly refusal?: string;
}

export interface ServerStep extends Decision {
  readonly offer: Offer;
  readonly kept: KeptServer;
  /** The provider as it will be. Absent where a new one is refused. */
  readonly definition: ProviderDefinition | undefined;
  /** The installer has a connection to it, which stays. */
  readonly staysConnected: boolean;
  /** What is stored as the installer's own connection. */
  readonly connection: Offer["ownSecrets"];
}

/** `redact` is left out: it is Toolscope's guess, and so no change that the pack made. */
function givenOf({ body }: Offer): KeptServer["given"] {
  const { url = null, headers = {}, command = null, args = [], env = {} } = body;
  const auth = { ...body.auth, fields: body.auth.fields?.map(({ redact, ...field }) => field) };
  return JSON.parse(JSON.stringify({ url, headers, command, args, env, auth })) as KeptServer["given"];
}

/** Where the choice was not recorded, it is what every member's calls have used so far. */
function sharedIn({ url, args, headers, env, auth }: Given): string[] {
  const values = Object.entries({ ...headers, ...env }).filter(([name, value]) => !isHarmless(name, value));
  const inline = maskInlineValues({ url: url ?? undefined, args }).found;
  const fields = auth.type === "shared" ? secretFieldsOf(auth) : [];
  return [
    ...values.map(([name]) => name),
    ...inline.map(({ name }) => name),
    ...fields.flatMap((field) => field.header ?? field.query ?? field.env ?? []),
  ];
}

/** A later version shares what the earlier one did, and in the same way, unless the installer chose anew. */
function offerAfter(was: KeptServer | undefined, draft: Draft, chosen?: readonly string[]): Offer {
  if (!was) return offerOf(draft, chosen ?? []);
  const given = givenFields.parse(was.given);
  return offerOf(draft, chosen ?? was.shared ?? sharedIn(given), { ...given.headers, ...given.env });
}

/** Personas can each have their own server of one name, so the name alone does not say which one it was. */
function pairWithEarlier(
  offers: readonly Draft[],
  { servers, personas }: PackContents,
): Map<Draft, KeptServer> {
  const isSame = (offer: Draft, server: KeptServer): boolean =>
    isDeepStrictEqual(server.given, givenOf(offerAfter(server, offer)));
  const sharesPersona = (offer: Draft, server: KeptServer): boolean =>
    personas.some(
      ({ name, providers }) => offer.personas.includes(name) && providers.includes(server.provider),
    );
  const isBoth = (offer: Draft, server: KeptServer): boolean =>
    isSame(offer, server) && sharesPersona(offer, server);

  const pairs = new Map<Draft, KeptServer>();
  const free = new Set(servers);
  for (const fits of [isBoth, isSame, sharesPersona, (): boolean => true]) {
    for (const offer of offers.filter((unpaired) => !pairs.has(unpaired))) {
      const match = [...free].find((server) => server.name === offer.server.name && fits(offer, server));
      if (match && free.delete(match)) pairs.set(offer, match);
    }
  }
  return pairs;
}

/** The pack's secrets as the installer's own connection to that provider, if it takes them. */
function connectionFor({ auth }: ProviderDefinition, offer: Offer): Offer["ownSecrets"] {
  return auth.type === "per-user" && !offer.sharedSecrets
    ? secretsFor(secretFieldsOf(auth), offer.settings)
    : undefined;
}

/** Members keep their connections, and policy its rules, where the tenant has this very server already. */
function servesAlready(row: ProviderRow, offer: Offer): boolean {
  const { body, sharedSecrets, ownSecrets } = offer;
  const { url, headers, openapi } = definitionOf(row);
  if (ownSecrets && !connectionFor(definitionOf(row), offer)) return false;
  const isSameAddress = url !== null && url.replace(/\/$/, "") === body.url?.replace(/\/$/, "");
  return isSameAddress && openapi === null && !sharedSecrets && isDeepStrictEqual(headers, body.headers);
}

function inputOf({ body, sharedSecrets }: Offer, slug: string): ProviderInput {
  return parseOrRefuse(providerInput, { ...body, slug, auth: { ...body.auth, secrets: sharedSecrets } });
}

function shownPlace(url: string | null): string {
  return maskInlineValues({ url: url ?? undefined, args: [] }).url ?? "a command";
}

/** Connections hold their values by field name, so the names stay where a version asks for nothing new. */
function withLiveNames(input: ProviderInput, live: ProviderDefinition): ProviderInput {
  if (input.auth.type !== "per-user" || live.auth.type !== "per-user") return input;
  const placeOf = ({ header, query, env }: SecretField): string | undefined =>
    header?.toLowerCase() ?? query ?? env;
  const names = new Map(secretFieldsOf(live.auth).map((field) => [placeOf(field), field.name]));
  const fields: SecretField[] = [];
  for (const field of secretFieldsOf(input.auth)) {
    const name = names.get(placeOf(field));
    if (name === undefined) return input;
    fields.push({ ...field, name });
  }
  return { ...input, auth: { ...input.auth, fields } };
}

/** Whether a connection that was made for the one is complete for the other. */
export function takesSameConnections(
  { auth: before }: ProviderDefinition,
  { auth: after }: ProviderDefinition,
): boolean {
  const names = secretFieldsOf(before).map(({ name }) => name);
  return before.type === after.type && secretFieldsOf(after).every(({ name }) => names.includes(name));
}

/** Only what the pack itself has changed is written, so that what an admin has set stays. */
function upgrade(offer: Offer, was: KeptServer, row: ProviderRow, { keys, trusted }: Ground): Decision {
  const [given, live] = [givenOf(offer), definitionOf(row)];
  const input = withLiveNames(inputOf(offer, row.slug), live);
  const hasChangedKind = (input.url === null) !== (live.url === null);
  const bringsSecret = offer.sharedSecrets !== undefined && live.auth.type === "shared";
  const changed = GIVEN.filter(
    (field) =>
      hasChangedKind ||
      (field === "auth" && bringsSecret) ||
      !isDeepStrictEqual(was.given[field], given[field]),
  );
  const patch = Object.fromEntries(changed.map((field) => [field, input[field]]));
  const moves = originOf({ ...live, ...patch }) !== originOf(live);
  // An operator lifted the sandbox for the program that was, and not for whatever the pack brings next.
  const wanted = patched(keys, row, moves ? { ...patch, trusted, sandbox: true } : patch);

  const fields = changedFields(keys, row, wanted).filter(
    (field) => field !== "trusted" && field !== "sandbox",
  );
  if (fields.length === 0) return { row, details: [] };
  const details = [`Changes its ${fields.map((field) => FIELD_WORDS[field] ?? field).join(", ")}.`];
  if (fields.includes("url")) details.push(`From ${shownPlace(live.url)} to ${shownPlace(input.url)}.`);
  if (moves && !live.sandbox) details.push("It runs in the sandbox again.");
  if (moves && live.auth.type !== "none")
    details.push("Credentials that were given for it until now are deleted.");
  const outdatesKeys = isPerMember(live.auth.type) && !takesSameConnections(live, wanted.definition);
  if (outdatesKeys && !moves) details.push("The connections that members have made no longer fit it.");
  return { row, wanted, details, disconnects: moves || outdatesKeys };
}

function decide(offer: Offer, was: KeptServer | undefined, slug: string, ground: Ground): Decision {
  const row = ground.providers.find((provider) => provider.slug === slug);
  if (offer.obstacle) return { row, details: [], refusal: offer.obstacle };
  try {
    if (offer.ownSecrets)
      acceptSecrets(wantedFrom(inputOf(offer, slug)).definition, { secrets: offer.ownSecrets });
    if (!row) {
      const name =
        slug === slugFor(offer.server.name)
          ? offer.body.name
          : oneLine(`${offer.body.name} (${offer.personas.join(", ")})`, 200);
      return { wanted: wantedFrom({ ...inputOf(offer, slug), name, trusted: ground.trusted }), details: [] };
    }
    return was && isOwnedBy(ground.installed, row) ? upgrade(offer, was, row, ground) : { row, details: [] };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { row, details: [], refusal: error.message };
  }
}

function needsOperator({ row, wanted }: Decision): boolean {
  const wasProgram = row !== undefined && definitionOf(row).command !== null;
  return wanted !== undefined && (wasProgram || wanted.definition.command !== null);
}

export function planServers(drafts: readonly Draft[], ground: Ground): ServerStep[] {
  const { installed, providers } = ground;
  const pairs = pairWithEarlier(drafts, ground.earlier);
  const planned = new Set<string>();
  const isFree = (slug: string): boolean =>
    !planned.has(slug) && !ground.reserved.has(slug) && !providers.some((row) => row.slug === slug);

  const slugOf = (offer: Offer, was: KeptServer | undefined): string => {
    const row = providers.find(({ slug }) => slug === was?.provider);
    if (row && row.packId === installed?.id) return row.slug;
    const usable = [...(row ? [row] : []), ...providers].filter(
      ({ slug, packId }) => packId === null && !planned.has(slug),
    );
    const existing = usable.find((provider) => servesAlready(provider, offer));
    if (existing) return existing.slug;
    if (was && !row) return was.provider;

    const plain = slugFor(offer.server.name);
    const isVariant =
      !isFree(plain) &&
      drafts.some((other) => other.server !== offer.server && other.server.name === offer.server.name);
    return firstFitting(
      isVariant ? slugFor(`${offer.server.name} ${offer.personas.join(" ")}`) : plain,
      isFree,
    );
  };

  return drafts.map((draft) => {
    const was = pairs.get(draft);
    const offer = offerAfter(was, draft, draft.chosen);
    const shared = offer.settings.filter(isShared).map((setting) => setting.name);
    const provider = slugOf(offer, was);
    planned.add(provider);
    const decision = decide(offer, was, provider, ground);
    const { name, url, command } = summaryOf(offer.server);
    const transport = url === null ? "stdio" : "http";
    const isBarred = needsOperator(decision) && !ground.isOperator;
    const { row, wanted, disconnects } = decision;
    const definition = wanted?.definition ?? (row && definitionOf(row));
    const staysConnected = row !== undefined && !disconnects && ground.connected.has(row.id);
    return {
      ...decision,
      offer,
      definition,
      staysConnected,
      connection:
        definition && offer.ownSecrets && !staysConnected ? connectionFor(definition, offer) : undefined,
      kept: { name, provider, transport, address: url ?? command ?? "", given: givenOf(offer), shared },
      refusal: isBarred ? OPERATORS_ONLY : decision.refusal,
    };
  });
}
