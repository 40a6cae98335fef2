// What the store holds, in the config file's own terms. The schemas say which fields those are.
import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { groupBy } from "../../../core/base/collections";
import { secretFieldsOf } from "../../../core/schemas/provider";
import { settings } from "../../../core/schemas/settings";
import { openSecrets, providerRow } from "../../../providers/credentials";
import { readPolicy } from "../../../providers/policy";
import { definitionOf } from "../../../providers/tenant-setup";
import { openClientKey } from "../../../providers/tls";
import type { TenantRows } from "../../../reports/losses/stock";
import type { Member, Provider, Tenant, Token } from "../../../store/generated/client";
import type { Keys } from "../../../store/keys";
import { INSTALLATION } from "../../../store/open";
import type { Db } from "../../../store/store";
import { openWebhook } from "../../../tools/approvals/webhook";
import { storedSignIn } from "../sign-in-settings";
import { keyOf, stateOf, type Kind } from "./ownership";
import { configFile } from "./schema";

export type Fields = Record<string, unknown>;

/** One thing that a file can define. */
export interface Item {
  readonly kind: Kind;
  readonly name?: string;
  /** With its secrets, and without the fields that have their defaults. A token's secret is its hash. */
  readonly fields: Fields;
  readonly managed: boolean;
  readonly disabled?: boolean;
  /** A pack added it, and still looks after it. */
  readonly ofPack?: boolean;
}

export interface StoredTenant {
  readonly row: Tenant;
  readonly rows: TenantRows;
  /** By key. */
  readonly items: ReadonlyMap<string, Item>;
}

const TENANT = configFile.shape.tenants.unwrap().element.shape;
const MEMBER = TENANT.members.unwrap().element.shape;
const TOKEN = MEMBER.tokens.unwrap().element.shape;
const PROVIDER = TENANT.providers.unwrap().element.shape;
const PROFILE = TENANT.profiles.unwrap().element.shape;

type Shape = Readonly<Record<string, z.ZodType>>;

const usualValues = new WeakMap<z.ZodType, unknown>();

/** What leaving a field out says. */
function usualValueOf(schema: z.ZodType): unknown {
  if (!usualValues.has(schema)) usualValues.set(schema, schema.safeParse(undefined).data);
  return usualValues.get(schema);
}

/** The fields of `shape` that `source` has under the same name, unless leaving one out says the same. */
function fieldsOf(shape: Shape, source: object): Fields {
  const fields: Fields = {};
  for (const [name, schema] of Object.entries(shape)) {
    const given = (source as Fields)[name];
    const value: unknown = typeof given === "object" ? JSON.parse(JSON.stringify(given)) : given;
    const usual = usualValueOf(schema);
    const isUsual = isDeepStrictEqual(value, usual) || (value === null && usual === undefined);
    if (value !== undefined && !isUsual) fields[name] = value;
  }
  return fields;
}

function providerFields(keys: Keys, row: Provider): Fields {
  const definition = definitionOf(row);
  const stored = openSecrets(keys, row.sharedSecrets, providerRow(row))?.secrets;
  // Every other type stores its secrets under the names of their fields.
  let secrets: Fields | undefined = stored;
  // One that a move has dropped is empty here, so that an export still asks for it.
  if (definition.auth.type === "client-credentials") secrets ??= { clientSecret: "" };
  if (definition.auth.type === "shared") {
    const named = secretFieldsOf(definition.auth).map(({ name }) => [name, stored?.[name] ?? ""] as const);
    secrets = named.length === 1 ? { secret: named[0]?.[1] } : { secrets: Object.fromEntries(named) };
  }
  return fieldsOf(PROVIDER, {
    ...definition,
    slug: row.slug,
    auth: { ...definition.auth, ...secrets },
    tls: definition.tls && { ...definition.tls, key: openClientKey(keys, row)?.secrets.key },
  });
}

function tokenFields(token: Token): Fields {
  return fieldsOf(TOKEN, { ...token, secret: token.hash, thread: token.thread || undefined });
}

/** Hosted members, service accounts, and tokens that people have minted, have no place in a file. */
async function readMembers(db: Db, tenant: Tenant, all: readonly Member[]): Promise<Item[]> {
  const tenantId = tenant.id;
  const operators = new Set(stateOf(tenant).operators);
  const members = all.filter(({ accountId }) => accountId !== null);
  const tokens = await db.token.findMany({
    where: { managed: true, revokedAt: null, member: { tenantId } },
    orderBy: [{ name: "asc" }, { id: "asc" }],
  });
  const byMember = groupBy(tokens, ({ memberId }) => memberId ?? "");
  return members.map((row) => {
    const { handle: email, managed, disabled } = row;
    const more = { email, operator: operators.has(email), tokens: byMember.get(row.id)?.map(tokenFields) };
    const fields = fieldsOf(MEMBER, { ...row, ...more });
    return { kind: "member", name: email, fields, managed, disabled };
  });
}

export async function readStoredTenant(db: Db, keys: Keys, row: Tenant): Promise<StoredTenant> {
  const ofTenant = { where: { tenantId: row.id }, orderBy: { slug: "asc" } } as const;
  const members = await db.member.findMany({ where: ofTenant.where, orderBy: { handle: "asc" } });
  const providers = await db.provider.findMany(ofTenant);
  const profiles = await db.profile.findMany(ofTenant);
  const webhook = await db.webhook.findUnique({ where: { tenantId: row.id } });
  const { rules, marks, managed: isPolicyManaged } = await readPolicy(db, row.id);
  const named = ({ slug, managed, packId }: Pick<Provider, "slug" | "managed" | "packId">) =>
    ({ name: slug, managed, ofPack: packId !== null && !managed }) as const;

  const items: Item[] = [
    { kind: "settings", fields: fieldsOf(TENANT, row), managed: row.managed },
    ...(await readMembers(db, row, members)),
  ];
  for (const provider of providers) {
    const fields = providerFields(keys, provider);
    items.push({ kind: "provider", ...named(provider), fields, disabled: provider.disabled });
  }
  for (const profile of profiles)
    items.push({ kind: "profile", ...named(profile), fields: fieldsOf(PROFILE, profile) });
  items.push({
    kind: "policy",
    fields: fieldsOf(TENANT, { marks: marks.length > 0 ? marks : undefined, policy: rules }),
    managed: isPolicyManaged,
  });
  if (webhook)
    items.push({
      kind: "webhook",
      fields: { webhook: openWebhook(keys, webhook) },
      managed: webhook.managed,
    });
  const byKey = new Map(items.map((item) => [keyOf(item.kind, item.name), item]));
  return { row, rows: { members, providers }, items: byKey };
}

/** The sections that belong to no tenant, by name. */
export async function readStoredSections(db: Db, keys: Keys): Promise<Record<string, Fields>> {
  const row = await db.installation.findUniqueOrThrow({ where: INSTALLATION });
  const stored = { ...settings.parse(row.settings), signIn: await storedSignIn(db, keys) };
  const sections = Object.entries(stored).map(([name, values]): [string, Fields] => {
    const { shape } = configFile.shape[name as keyof typeof stored].unwrap();
    return [name, fieldsOf(shape, values)];
  });
  return Object.fromEntries(sections);
}
