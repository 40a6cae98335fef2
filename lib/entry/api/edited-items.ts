import { overrideOf } from "../../core/schemas/overrides";
import { threadFor, type Context } from "../../identity/tenancy/principal";
import { findProfileOfCaller } from "../../providers/profiles";
import { findProviderRow, sharedFingerprintOf } from "../../providers/providers";
import { definitionOf } from "../../providers/tenant-setup";
import { findProjection } from "../../reports/projections/saved";
import { fingerprintOf } from "../../store/keys";
import type { Db } from "../../store/store";
import type { ApiInput } from "./client";
import { operations, type OperationId, type Operations } from "./contract";
import type { Operation, ParamsOf } from "./contract/operation";
import { screenFor } from "./handlers/providers";

export interface EditedItem<Params = Record<string, string>> {
  /** Begins a sentence. */
  name(params: Params): string;
  /** Its fields as the API shows them to this caller, who may be told any of them. */
  read(db: Db, context: Context, params: Params, body: Record<string, unknown>): Promise<object | null>;
}

type WriteId = {
  [Id in OperationId]: Operations[Id]["method"] extends "PUT" | "PATCH" ? Id : never;
}[OperationId];

type EditId = {
  [Id in WriteId]: ApiInput<Id> extends { body: infer Body }
    ? "expected" extends keyof Body
      ? Id
      : never
    : never;
}[WriteId];

/** What each operation that takes `expected` compares it with. */
const EDITED_ITEMS: { [Id in EditId]: EditedItem<ParamsOf<Operations[Id]>> } = {
  updateTenant: {
    name: () => "This tenant",
    read: (db, { tenant }) => db.tenant.findUnique({ where: { id: tenant.id } }),
  },
  putMember: {
    name: ({ member }) => `The member ${member}`,
    read: (db, { tenant }, { member }) =>
      db.member.findUnique({ where: { tenantId_handle: { tenantId: tenant.id, handle: member } } }),
  },
  updateProvider: {
    name: ({ provider }) => `The provider ${provider}`,
    async read(db, context, { provider }) {
      const row = await findProviderRow(db, context.tenant.id, provider);
      const screen = await screenFor(context, db);
      const { slug, disabled } = row;
      return screen({ ...definitionOf(row), slug, disabled, fingerprint: sharedFingerprintOf(row) });
    },
  },
  putConnection: {
    name: ({ member, provider }) => `The connection of ${member} to ${provider}`,
    async read(db, context, { member, provider }, { thread }) {
      const connection = await db.connection.findFirst({
        where: {
          member: { tenantId: context.tenant.id, handle: member },
          provider: { slug: provider },
          thread: threadFor(context, typeof thread === "string" ? thread : null),
        },
      });
      return connection && { fingerprint: fingerprintOf(connection.secrets) };
    },
  },
  setOverride: {
    name: () => "This tool",
    async read(db, { tenant }, { provider }, { upstreamName }) {
      const { overrides } = definitionOf(await findProviderRow(db, tenant.id, provider));
      return { override: overrideOf(overrides, String(upstreamName)) };
    },
  },
  updateProfile: {
    name: ({ profile }) => `The profile ${profile}`,
    read: (db, context, { profile }) => findProfileOfCaller(db, context, profile),
  },
  updateProjection: {
    name: () => "This projection",
    async read(db, context, { id }) {
      const saved = await findProjection(context, id, db);
      const { pins } = await db.projection.findUniqueOrThrow({ where: { id }, select: { pins: true } });
      return { ...saved, thread: saved.thread || null, pins: JSON.parse(pins) as unknown };
    },
  },
  putWebhook: {
    name: () => "A webhook",
    async read(db, { tenant }) {
      const webhook = await db.webhook.findUnique({ where: { tenantId: tenant.id } });
      return webhook && { origin: webhook.origin, fingerprint: fingerprintOf(webhook.secrets) };
    },
  },
};

const BY_BODY = new Map<unknown, EditedItem>(
  Object.entries<EditedItem>(EDITED_ITEMS).map(([id, item]) => [operations[id as EditId].body, item]),
);

/** By its body, so that no operation can take an edit's `expected` and ignore it. */
export function editedBy({ body }: Operation): EditedItem | undefined {
  return BY_BODY.get(body);
}
