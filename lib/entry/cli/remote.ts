import { Readable } from "node:stream";
import { buffer, json as readJson } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { z } from "zod";
import { slug } from "../../core/base/fields";
import { parseOrRefuse, Problem } from "../../core/base/problem";
import { commandEgress } from "../../upstream/egress/command-egress";
import type { Egress } from "../../upstream/egress/egress";
import { Fault, faultOf, withTimeLimit } from "../../upstream/fault";
import { ApiError, createApiClient, type ApiClient, type ApiRequest, type ApiResponse } from "../api/client";
import type { ViewDocument } from "../api/contract/views";
import { table } from "./output";
import { tokenVariable } from "./token";
import { optimizeOnlyHotWasm } from "./wasm";

export interface RemoteOptions {
  readonly member?: string;
  readonly provider?: string;
  readonly thread?: string;
  readonly json?: boolean;
}

const JOB_POLL_MS = 500;
const REQUEST_SECONDS = 300;

const server = z.object({
  TOOLSCOPE_URL: z.url({ protocol: /^https?$/, error: "must be the server's address" }),
  TOOLSCOPE_TOKEN: tokenVariable,
});

const environment = z.object({
  TOOLSCOPE_URL: server.shape.TOOLSCOPE_URL,
  TOOLSCOPE_TENANT: slug,
  TOOLSCOPE_TOKEN: tokenVariable,
});

export function remoteSettings(
  tenant = process.env.TOOLSCOPE_TENANT,
): Record<"url" | "tenant" | "token", string> {
  const env = parseOrRefuse(environment, { ...process.env, TOOLSCOPE_TENANT: tenant });
  const url = new URL(env.TOOLSCOPE_URL).origin;
  return { url, token: env.TOOLSCOPE_TOKEN, tenant: env.TOOLSCOPE_TENANT };
}

/** `fetch` would pass by the proxy, and know of no private authority. It throws only Faults. */
function sendThrough(
  egress: Egress,
  url: string,
  { method, headers: all, body }: ApiRequest,
): Promise<ApiResponse> {
  const { authorization = "", ...headers } = all;
  const request = { tenant: "", url: new URL(url), method, headers, privateHeaders: { authorization }, body };
  return withTimeLimit(REQUEST_SECONDS, undefined, async (signal) => {
    const response = await egress.request({ ...request, signal, atMostOnce: true });
    const bytes = await buffer(response.body);
    // Not a `Response`, for which Node would load a second HTTP client.
    return { status: response.statusCode, statusText: "", json: () => readJson(Readable.from(bytes)) };
  }).catch((error: unknown) => {
    throw faultOf(error);
  });
}

export async function withApi<Result>(
  work: (api: ApiClient, tenant: string) => Promise<Result>,
  givenTenant?: string,
): Promise<Result> {
  const { tenant } = remoteSettings(givenTenant);
  return withServer((api) => work(api, tenant));
}

/** For operations whose path names no tenant. */
export async function withServer<Result>(work: (api: ApiClient) => Promise<Result>): Promise<Result> {
  const { TOOLSCOPE_URL: address, TOOLSCOPE_TOKEN: token } = parseOrRefuse(server, process.env);
  const url = new URL(address).origin;
  optimizeOnlyHotWasm();
  const egress = commandEgress(new URL(url));
  const api = createApiClient({ url, token, send: (to, request) => sendThrough(egress, to, request) });
  try {
    return await work(api);
  } catch (error) {
    if (error instanceof ApiError) {
      const { status, errors } = error.problem;
      throw new Problem(status < 500 ? "invalid" : "internal", error.message, { errors });
    }
    if (!(error instanceof Fault)) throw error;
    throw new Problem("unavailable", `Cannot reach ${url}. ${error.message}`);
  } finally {
    await egress.close();
  }
}

function describeView({ providers, tools: listed }: ViewDocument): string {
  const statuses = providers.map(({ slug: name, status, failure, fixUrl }) => [
    name,
    status,
    failure?.message ?? "",
    fixUrl ?? "",
  ]);
  const rows = listed.map(({ name, permission, conditions, description }) => [
    name,
    conditions.length > 0 ? "depends" : permission,
    description ?? "",
  ]);
  return [
    table([["PROVIDER", "STATUS", "CAUSE", "FIX"], ...statuses]),
    rows.length > 0 ? table([["TOOL", "PERMISSION", "DESCRIPTION"], ...rows]) : "No tools.",
  ].join("\n\n");
}

export async function tools({ member = "me", provider, thread, json }: RemoteOptions): Promise<void> {
  const view = await withApi((api, tenant) => api("runTurn", { tenant, member, body: { thread, provider } }));
  const isShown = (name: string): boolean => provider === undefined || name === provider;
  const providers = view.providers.filter((item) => isShown(item.slug));
  const shown: ViewDocument = {
    scope: view.scope,
    cannotCall: view.cannotCall,
    providers,
    estimatedTokens: providers.reduce((sum, { estimatedTokens }) => sum + estimatedTokens, 0),
    estimatedSearchTokens: view.estimatedSearchTokens,
    listing: view.listing,
    tools: view.tools.filter((item) => isShown(item.provider)),
    hidden: view.hidden.filter((item) => isShown(item.provider)),
    prompts: view.prompts.filter((item) => isShown(item.provider)),
    resources: view.resources.filter((item) => isShown(item.provider)),
    contentNotes: view.contentNotes.filter((item) => isShown(item.provider)),
  };
  console.log(json ? JSON.stringify(shown) : describeView(shown));
}

export async function refresh({ json, ...body }: RemoteOptions): Promise<void> {
  const result = await withApi(async (api, tenant) => {
    const { count, failed, job: begun } = await api("refresh", { tenant, body });
    let job = begun;
    while (job?.state === "running") {
      await delay(JOB_POLL_MS);
      job = await api("getJob", { tenant, id: job.id });
    }
    if (job?.state === "interrupted")
      throw new Problem("unavailable", `The server stopped after ${job.done} of ${count}.`);
    return { count, failed: job?.failed ?? failed };
  });
  console.log(json ? JSON.stringify(result) : `Refreshed ${result.count}, of which ${result.failed} failed.`);
}

export async function evict({ json, ...body }: RemoteOptions): Promise<void> {
  const result = await withApi((api, tenant) => api("evict", { tenant, body }));
  console.log(
    json ? JSON.stringify(result) : `Evicted overlays: ${result.overlays}; failures: ${result.failures}.`,
  );
}
