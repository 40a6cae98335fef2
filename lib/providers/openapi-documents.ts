import { invalid, Problem } from "../core/base/problem";
import { formatBytes } from "../core/base/text";
import { digestOf } from "../core/catalog/catalog";
import type { ProviderDefinition, ProviderPatch } from "../core/schemas/provider";
import type { Settings } from "../core/schemas/settings";
import type { OAuthScheme } from "../formats/openapi/oauth-scheme";
import type { Context } from "../identity/tenancy/principal";
import type { Store, Write } from "../store/store";
import type { DocumentSource, OpenApiUpstream } from "../upstream/rest/client";
import type { Converter } from "../upstream/rest/converter";
import type { Provider } from "./tenant-setup";

type Given = ProviderPatch["openapi"];

export function uploadIn(given: Given): string | undefined {
  return typeof given === "object" && given !== null && "document" in given ? given.document : undefined;
}

/** A definition names an uploaded document by its digest. */
export function asDefined(given: Exclude<Given, undefined>): ProviderDefinition["openapi"] {
  if (given === null || typeof given === "string" || "digest" in given) return given;
  return { digest: digestOf(given.document) };
}

/** Reads a document with `read`, and words what is wrong with it as being about the `openapi` field. */
export async function readGivenDocument<Read>(
  text: string,
  limits: Settings["limits"],
  read: () => Read | Promise<Read>,
): Promise<Read> {
  if (Buffer.byteLength(text) > limits.openApiBytes) {
    throw invalid("openapi", `is larger than the limit of ${formatBytes(limits.openApiBytes)}`);
  }
  if (text.includes("\0")) throw invalid("openapi", "is not text: save it as UTF-8");
  try {
    return await read();
  } catch (error) {
    throw error instanceof Problem && error.code === "invalid" ? invalid("openapi", error.message) : error;
  }
}

/** Done before the transaction, since a large document takes a while. Its first discovery finds it converted. */
export async function checkUpload(
  { tenant, settings }: Context,
  converter: Converter,
  given: Given,
): Promise<void> {
  const text = uploadIn(given);
  if (text !== undefined)
    await readGivenDocument(text, settings.limits, () => converter.convert(tenant.slug, text));
}

/** For a provider that has no stored document. */
export async function storeDocument(
  { db }: Write,
  providerId: string,
  openapi: ProviderDefinition["openapi"],
  text: string | undefined,
): Promise<void> {
  if (openapi === null || typeof openapi === "string") return;
  if (text === undefined)
    throw invalid("openapi.digest", "is not this provider's document: upload the document itself");
  await db.openApiDocument.createMany({ data: { providerId, digest: openapi.digest, text } });
}

/** Nothing for an MCP server. */
export function documentOf(
  { db }: Store,
  { id, definition: { openapi } }: Provider,
): DocumentSource | undefined {
  if (openapi === null) return undefined;
  if (typeof openapi === "string") return { url: openapi };
  const { digest } = openapi;
  // By digest too, so that a document uploaded meanwhile is never cached as this one.
  const text = async (): Promise<string> =>
    (await db.openApiDocument.findUniqueOrThrow({ where: { providerId: id, digest } })).text;
  return { digest, text };
}

/** Of a document as a form gives it, before its provider is saved. */
export async function oauthSchemeIn(
  context: Context,
  openApi: OpenApiUpstream,
  given: Given,
): Promise<OAuthScheme | null> {
  if (!given) return null;
  if (typeof given === "string") return schemeAt(context, openApi, { url: given });
  if ("document" in given) return schemeAt(context, openApi, given.document);
  const where = { digest: given.digest, provider: { tenantId: context.tenant.id } };
  const stored = await context.store.db.openApiDocument.findFirst({ where });
  return schemeAt(context, openApi, stored?.text);
}

export function oauthSchemeOf(
  context: Context,
  openApi: OpenApiUpstream,
  provider: Provider,
): Promise<OAuthScheme | null> {
  return schemeAt(context, openApi, documentOf(context.store, provider));
}

/** Null too for an MCP server, and for a document that cannot be had without a credential. */
async function schemeAt(
  { tenant, settings }: Context,
  openApi: OpenApiUpstream,
  source: DocumentSource | string | undefined,
): Promise<OAuthScheme | null> {
  if (!source) return null;
  try {
    const document =
      typeof source !== "string" && "url" in source
        ? await openApi.fetchDocument(tenant.slug, source.url, settings.discovery.timeout)
        : source;
    return (await openApi.converter.convert(tenant.slug, document)).oauth;
  } catch (error) {
    if (error instanceof Problem && error.code === "invalid") return null;
    throw error;
  }
}
