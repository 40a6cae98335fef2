import type { Logger } from "pino";
import type { Clock } from "../../core/base/clock";
import type { DashboardBridge } from "../../core/base/dashboard-bridge";
import type { Links } from "../../core/base/links";
import type { Settings } from "../../core/schemas/settings";
import type { SignInSettings } from "../../core/schemas/sign-in";
import { ClientDocuments } from "../../identity/oauth-server/client-documents";
import { DailyCheck } from "../../identity/sso/daily-check";
import { IdentityProvider } from "../../identity/sso/identity-provider";
import { PasswordGate } from "../../identity/tenancy/passwords";
import { TokenUsage } from "../../identity/tenancy/token-usage";
import { TokenIssuer } from "../../providers/issued/token-issuer";
import { Revoker } from "../../providers/oauth/revocation";
import { TokenKeeper } from "../../providers/oauth/token-keeper";
import { Registry } from "../../providers/registry/registry";
import { CallLog } from "../../store/audit/call-log";
import { Cache } from "../../store/cache";
import { answerRollCalls } from "../../store/roll-call";
import type { Services } from "../../store/services";
import type { Store } from "../../store/store";
import { WebhookSender } from "../../tools/approvals/webhook-sender";
import { CallLimits } from "../../tools/calls/call-limits";
import { Calls } from "../../tools/calls/calls";
import { ContentRequests } from "../../tools/calls/content-requests";
import { Forwarder } from "../../tools/calls/forward";
import { Discovery } from "../../tools/discovery/discovery";
import { ProviderClient } from "../../tools/discovery/provider-client";
import { followRetirements } from "../../tools/discovery/retirement";
import { Embeddings } from "../../tools/search/embeddings";
import { ToolSearch } from "../../tools/search/tool-search";
import { personaSkills, type OwnResources } from "../../tools/view/skills";
import { Views } from "../../tools/view/views";
import { ViewWatches } from "../../tools/view/watch";
import type { Egress } from "../../upstream/egress/egress";
import type { EmbeddingsEndpoint } from "../../upstream/embeddings";
import { Upstream } from "../../upstream/mcp/client";
import { OpenApiUpstream } from "../../upstream/rest/client";
import type { Sandbox } from "../../upstream/stdio/sandbox/sandbox";
import type { ApiRuntime } from "../api/handler";
import { Gateway } from "../gateway/gateway";
import { createBridge } from "./bridge";
import { SentConfigs } from "./config/sent-configs";
import { Metrics } from "./metrics";
import type { StartTelemetry, Telemetry } from "./telemetry/telemetry";
import { Upkeep } from "./upkeep";

export interface RuntimeInputs {
  readonly store: Store;
  /** The data folder on either store, which holds the journal of calls. */
  readonly journalIn: string;
  readonly startTelemetry: StartTelemetry | undefined;
  readonly egress: Egress;
  readonly embeddings: EmbeddingsEndpoint | undefined;
  readonly sandbox: Sandbox;
  readonly links: Links;
  readonly settings: Settings;
  readonly signIn: SignInSettings;
  readonly clientDocuments: readonly string[] | undefined;
  readonly clock: Clock;
  readonly random: () => number;
  readonly log: Logger;
  readonly registryUrl: string | undefined;
}

export interface Runtime extends ApiRuntime {
  readonly store: Store;
  readonly cache: Cache;
  readonly gateway: Gateway;
  readonly ownResources: OwnResources[];
  readonly bridge: DashboardBridge;
  readonly upkeep: Upkeep;
  readonly metrics: Metrics;
  readonly telemetry: Telemetry | undefined;
  /** Ends background work and writes what is pending. The store stays open. */
  stop(): Promise<void>;
}

/** The composition root: every part is made here, once. */
export function createRuntime(inputs: RuntimeInputs): Runtime {
  const { store, egress, links, settings, signIn, clock, random, log } = inputs;
  const cache = new Cache(store.changes, settings.discovery.cacheBytes);
  const metrics = new Metrics();
  const services: Services = { store, cache, clock, links, log, settings, signIn, meter: metrics };
  const upstream = new Upstream(egress, settings, clock, inputs.sandbox);
  const openApi = new OpenApiUpstream(egress, settings, clock);
  const tokenKeeper = new TokenKeeper(services, egress);
  const revoker = new Revoker(services, egress);
  const identityProvider = signIn.oidc && new IdentityProvider(signIn.oidc, egress, clock);
  const tokenIssuer = new TokenIssuer({ ...services, identityProvider }, egress);
  const providerClient = new ProviderClient(services, upstream, openApi, tokenKeeper, tokenIssuer);
  const discovery = new Discovery(services, providerClient, random);
  // Each feature that serves resources of its own adds its source here.
  const ownResources: OwnResources[] = [personaSkills(services)];
  const views = new Views(services, discovery, ownResources);
  const callLog = new CallLog(services, inputs.journalIn);
  const telemetry = inputs.startTelemetry?.(services, callLog, metrics);
  const forwarder = new Forwarder(providerClient, discovery);
  const embeddings = inputs.embeddings && new Embeddings(services, egress, inputs.embeddings);
  const search = new ToolSearch(services, embeddings);
  const calls = new Calls(services, views, forwarder, callLog, search, telemetry?.tracer);
  const content = new ContentRequests(services, views, forwarder, callLog, telemetry?.tracer);
  const webhooks = new WebhookSender(services, egress);
  const callLimits = new CallLimits(services);
  const tokenUsage = new TokenUsage(services);
  const passwordGate = new PasswordGate(settings.limits.failedSignIns, store.keys);
  const dailyCheck = identityProvider && new DailyCheck(services, identityProvider);
  const upkeep = new Upkeep({
    services,
    discovery,
    tokenUsage,
    upstream,
    sandbox: inputs.sandbox,
    webhooks,
    revoker,
    tokenKeeper,
    dailyCheck,
  });

  metrics.gauge("cache_bytes", "Estimated size of the cache.", () => cache.size);
  metrics.gauge("store_statements", "SQL statements since the start.", () => store.queryCount);
  metrics.gauge("store_in_touch", "1 while this replica hears the others' changes.", () =>
    Number(store.inTouch),
  );
  metrics.gauge("unwritten_call_records", "Call records that wait to be written.", () => callLog.queued);

  followRetirements(services, upstream.sessions);
  answerRollCalls(services);
  store.messages.subscribe("rootsChanged", (session) => upstream.rootsChanged(session));

  return {
    ownResources,
    services,
    store,
    cache,
    discovery,
    sessions: upstream.sessions,
    views,
    calls,
    callLog,
    egress,
    callLimits,
    configs: new SentConfigs(services, openApi.converter),
    openApi,
    registry: inputs.registryUrl === undefined ? undefined : new Registry(egress, inputs.registryUrl),
    webhooks,
    tokenUsage,
    passwordGate,
    identityProvider,
    clientDocuments: new ClientDocuments(services, egress, inputs.clientDocuments),
    upkeep,
    metrics,
    telemetry,
    gateway: new Gateway({
      services,
      views,
      calls,
      callLimits,
      content,
      forwarder,
      tokenUsage,
      watches: new ViewWatches(services, views),
    }),
    bridge: createBridge(services, passwordGate, identityProvider),
    async stop() {
      discovery.stop();
      openApi.converter.close();
      await Promise.all([webhooks.stop(), tokenKeeper.stop(), revoker.stop()]);
      await upstream.close();
      await discovery.settled();
      await upkeep.stop();
      await callLog.close();
      await telemetry?.stop();
    },
  };
}
