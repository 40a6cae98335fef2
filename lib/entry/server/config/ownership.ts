// Up to three files speak of one tenant. What each has defined is noted, so that none removes another's.
import { z } from "zod";
import { digestOf } from "../../../core/catalog/catalog";
import type { Tenant } from "../../../store/generated/client";
import { differs } from "../../../store/rows";
import type { Db } from "../../../store/store";
import type { ConfigTenant } from "./schema";

/** Whose file is applied: that of `serve --config`, or one that an operator or a tenant's admin has sent. */
export type Source = "start" | "operator" | "admin";

export type Kind = "settings" | "member" | "provider" | "profile" | "policy" | "webhook";

const configState = z.object({
  /** By key. What is managed and has no claim belongs to the start. */
  claims: z.record(z.string(), z.enum(["operator", "admin"])).default({}),
  /** The members whom a file makes operators. */
  operators: z.array(z.string()).default([]),
  /** Of the tenant's entry at the last start that applied one. */
  startDigest: z.string().optional(),
  /** An operator has applied a file since then. */
  superseded: z.boolean().default(false),
});
export type ConfigState = z.output<typeof configState>;

export function stateOf(row: Pick<Tenant, "configState"> | undefined): ConfigState {
  return configState.parse(row?.configState ?? {});
}

export async function saveState(db: Db, row: Tenant, state: ConfigState): Promise<void> {
  if (!differs(stateOf(row), state)) return;
  await db.tenant.updateMany({ where: { id: row.id }, data: { configState: state } });
}

export function keyOf(kind: Kind, name?: string): string {
  return name === undefined ? kind : `${kind} ${name}`;
}

function keysIn({ members, providers, profiles, policy, webhook }: ConfigTenant): string[] {
  return [
    ...members.map(({ email }) => keyOf("member", email)),
    ...providers.map(({ slug }) => keyOf("provider", slug)),
    ...profiles.map(({ slug }) => keyOf("profile", slug)),
    ...(policy ? [keyOf("policy")] : []),
    ...(webhook ? [keyOf("webhook")] : []),
  ];
}

function ownerOf({ claims }: ConfigState, key: string, managed: boolean): Source | undefined {
  return claims[key] ?? (managed ? "start" : undefined);
}

/** Whether leaving something out of this file removes it. */
export type Owns = (key: string, managed: boolean) => boolean;

/** An operator's file also stands in for that of the start, which is how that is changed without a restart. */
export function ownedBy(source: Source, state: ConfigState): Owns {
  return (key, managed) => {
    const owner = ownerOf(state, key, managed);
    return owner === source || (source === "operator" && owner === "start");
  };
}

/** The API refuses a tenant's admin any change to these, and so does an apply. */
export function isBeyondAdmins(state: ConfigState, key: string, managed: boolean): boolean {
  return managed && ownerOf(state, key, managed) !== "admin";
}

export function operatorsIn({ members }: Pick<ConfigTenant, "members">): string[] {
  return members.filter(({ operator }) => operator).map(({ email }) => email);
}

/** `entry` is absent for a tenant that has left the file. */
export function stateAfterStart(before: ConfigState, entry?: ConfigTenant, digest?: string): ConfigState {
  const named = new Set(entry && keysIn(entry));
  const claims = Object.fromEntries(Object.entries(before.claims).filter(([key]) => !named.has(key)));
  const staying = before.operators.filter((email) => claims[keyOf("member", email)] === "operator");
  const operators = [...staying, ...(entry ? operatorsIn(entry) : [])];
  return { claims, operators, startDigest: digest, superseded: false };
}

export function stateAfterApply(
  before: ConfigState,
  source: Exclude<Source, "start">,
  entry: ConfigTenant,
  wasManaged: (key: string) => boolean,
): ConfigState {
  const claims = Object.fromEntries(Object.entries(before.claims).filter(([, owner]) => owner !== source));
  for (const key of keysIn(entry)) {
    const managed = wasManaged(key);
    const staysAnothers =
      source === "admin" ? isBeyondAdmins(before, key, managed) : ownerOf(before, key, managed) === "start";
    if (!staysAnothers) claims[key] = source;
  }
  if (source === "admin") return { ...before, claims };
  return { ...before, claims, operators: operatorsIn(entry), superseded: true };
}

/** A shorter secret could be found from the digest by trying. */
const UNGUESSABLE_LENGTH = 32;

/** Of an entry as it is written, so that a later version's defaults do not change it, and of the files that it names. */
export function digestOfEntry(written: unknown, { providers }: ConfigTenant): string {
  const files = providers.map(({ openapi, tls }) => [openapi, tls?.ca, tls?.certificate]);
  const text = JSON.stringify([written, files], (key, value: unknown) => {
    if (typeof value === "bigint") return String(value);
    if (key === "password") return undefined;
    if (!/secrets?$/i.test(key) || value === null || value === undefined) return value;
    const secrets: unknown[] = typeof value === "object" ? Object.values(value) : [value];
    return secrets.filter((secret) => String(secret).length >= UNGUESSABLE_LENGTH);
  });
  return digestOf(text);
}
