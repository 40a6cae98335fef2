import { invalid } from "../../../core/base/problem";
import { shownOriginOf } from "../../../core/schemas/program";
import { secretFieldsOf, type ProviderDefinition } from "../../../core/schemas/provider";
import { findMember } from "../../../identity/tenancy/members";
import { actsAsOperator } from "../../../identity/tenancy/operator-change";
import { threadFor, type Context } from "../../../identity/tenancy/principal";
import { listConnections, putConnection, removeConnection } from "../../../providers/connections";
import { withExactTools } from "../../../providers/declared-schemas";
import { checkUpload, readGivenDocument } from "../../../providers/openapi-documents";
import {
  countForProviders,
  definitionsIn,
  findProviders,
  type ProviderCounts,
} from "../../../providers/provider-list";
import {
  createProvider,
  findProviderRow,
  removeProvider,
  sharedFingerprintOf,
  updateProvider,
} from "../../../providers/providers";
import { definitionOf } from "../../../providers/tenant-setup";
import { trialAccess } from "../../../providers/tls";
import type { Provider as ProviderRow } from "../../../store/generated/client";
import { mapPage } from "../../../store/paging";
import type { Db } from "../../../store/store";
import { previewPublish, publish, withdraw } from "../../../tools/discovery/publish";
import type { providerOperations, ProviderSummary } from "../contract/providers";
import type { Handlers } from "../handler";
import { withNullThread } from "./scope";

interface Detail extends ProviderSummary, ProviderDefinition, ProviderCounts {
  readonly hasSharedSecret: boolean;
  readonly fingerprint: string | null;
  readonly published: { at: Date; by: string } | null;
}

const HIDDEN = "[hidden]";
const UNUSED: ProviderCounts = { connections: 0, overlays: 0, failures: 0, rejections: 0 };

function summaryOf(
  { links, tenant }: Context,
  row: ProviderRow,
  definition: ProviderDefinition,
): ProviderSummary {
  const { name, auth } = definition;
  return {
    slug: row.slug,
    name,
    origin: shownOriginOf(definition),
    authType: auth.type,
    secretFields: secretFieldsOf(auth).map((field) => field.name),
    endpoint: links.endpoint(tenant.slug, row.slug),
    disabled: row.disabled,
    managed: row.managed,
  };
}

function detailOf(
  context: Context,
  row: ProviderRow,
  definition: ProviderDefinition,
  counts: ProviderCounts,
): Detail {
  const { publishedAt: at, publishedBy: by } = row;
  const published = at && by !== null ? { at, by } : null;
  return {
    ...summaryOf(context, row, definition),
    ...definition,
    ...counts,
    hasSharedSecret: row.sharedSecrets !== null,
    fingerprint: sharedFingerprintOf(row),
    published,
  };
}

/** People do put passwords into arguments and variables, and only operators need to see those. */
export async function screenFor(
  context: Context,
  db: Db = context.store.db,
): Promise<<Shown extends ProviderDefinition>(detail: Shown) => Shown> {
  const isOperator = await actsAsOperator(db, context);
  return (detail) => {
    if (isOperator) return detail;
    const env = Object.fromEntries(Object.keys(detail.env).map((name) => [name, HIDDEN]));
    return { ...detail, args: detail.args.map(() => HIDDEN), env };
  };
}

async function readDetail(context: Context, slug: string, known?: ProviderCounts): Promise<Detail> {
  const row = await findProviderRow(context.store.db, context.tenant.id, slug);
  const counts = known ?? (await countForProviders(context, [row]))(row.id);
  const screen = await screenFor(context);
  return screen(detailOf(context, row, definitionOf(row), counts));
}

export const providerHandlers: Handlers<typeof providerOperations> = {
  async listProviders({ context, query }) {
    const page = await findProviders(context, query);
    const parsed = await definitionsIn(context);
    if (context.member.role === "member") return mapPage(page, (row) => summaryOf(context, row, parsed(row)));
    const countsOf = await countForProviders(context, page.items, { mayLag: true });
    const screen = await screenFor(context);
    return mapPage(page, (row) => screen(detailOf(context, row, parsed(row), countsOf(row.id))));
  },

  async createProvider({ context, openApi, query, body, bodyText }) {
    await checkUpload(context, openApi.converter, body.openapi);
    await createProvider(context, withExactTools(body, bodyText), query.request);
    return readDetail(context, body.slug, UNUSED);
  },

  getProvider: ({ context, params }) => readDetail(context, params.provider),

  async updateProvider({ context, openApi, params, body, bodyText }) {
    await checkUpload(context, openApi.converter, body.openapi);
    await updateProvider(context, params.provider, withExactTools(body, bodyText));
    return readDetail(context, params.provider);
  },

  removeProvider: ({ context, params }) => removeProvider(context, params.provider),

  async inspectOpenApi({ context, openApi, body }) {
    const { discovery, limits } = context.settings;
    const { openapi, tls } = body;
    const text =
      typeof openapi === "string"
        ? await openApi.fetchDocument(
            context.tenant.slug,
            openapi,
            discovery.timeout,
            trialAccess(openapi, tls),
          )
        : openapi.document;
    // A relative server address counts from the document's own.
    const name = typeof openapi === "string" ? openapi : undefined;
    const { title, suggestedUrl, suggestedFields, oauth, catalog, warnings } = await readGivenDocument(
      text,
      limits,
      () => openApi.converter.convert(context.tenant.slug, text, name),
    );
    return {
      title,
      suggestedUrl,
      suggestedFields,
      signInUrl: oauth?.tokenUrl ?? oauth?.metadataUrl ?? null,
      operations: catalog.toolCount,
      warnings,
    };
  },

  previewPublish: ({ context, params, query }) =>
    previewPublish(context, params.provider, query.thread ?? ""),

  publish: ({ context, params, body }) => publish(context, params.provider, body.thread ?? "", body.catalog),

  withdraw: ({ context, params }) => withdraw(context, params.provider),

  async listConnections({ context, params, query }) {
    return mapPage(
      await listConnections(context, await findMember(context, params.member), query),
      withNullThread,
    );
  },

  async putConnection({ context, params, body }) {
    const member = await findMember(context, params.member);
    const address = { member, provider: params.provider, thread: threadFor(context, body.thread) };
    return withNullThread(await putConnection(context, address, body));
  },

  async removeConnection({ context, params, query, body }) {
    if (query.thread && body.thread && query.thread !== body.thread)
      throw invalid("thread", "is given twice");
    const member = await findMember(context, params.member);
    const thread = threadFor(context, body.thread ?? query.thread);
    await removeConnection(context, { member, provider: params.provider, thread });
  },
};
