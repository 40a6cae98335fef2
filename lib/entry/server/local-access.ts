// While Toolscope is on loopback it trusts its callers as it would programs on this machine: they may read the
// metrics, and make it connect to other local ports. A proxy on the same machine would hand that to anybody.
import type { IncomingMessage } from "node:http";
import { Problem } from "../../core/base/problem";
import { isLoopbackHost } from "../../upstream/egress/guard";

export interface LocalAccess {
  /** Whether the listener and TOOLSCOPE_URL are both loopback. */
  readonly isLocal: boolean;
  /** False where TOOLSCOPE_URL has another port, and so names a proxy that is meant for this machine. */
  readonly hasOwnPort: boolean;
}

const ADDRESS_HEADERS = [
  ...["x-forwarded-for", "x-original-forwarded-for", "x-real-ip", "x-client-ip"],
  ...["cf-connecting-ip", "true-client-ip", "fly-client-ip", "x-envoy-external-address"],
];
const PROXY_HEADERS = [
  ...[...ADDRESS_HEADERS, "forwarded", "via", "tailscale-user-login"],
  ...["host", "proto", "port", "server", "scheme"].map((part) => `x-forwarded-${part}`),
];

/** The usual names, and those by which a container reaches its own machine. */
const LOCAL_NAME = /^(127\.0\.0\.1|([\w-]+\.)*localhost|host\.(docker|containers)\.internal)(:\d+)?$/i;

function namesThisMachine(host = ""): boolean {
  return LOCAL_NAME.test(host) || isLoopbackHost(host.replace(/:\d+$/, ""));
}

export function cameThroughProxy({ headers, httpVersion }: IncomingMessage): boolean {
  // Left to its defaults, nginx adds no header and rewrites Host, but it speaks HTTP/1.0.
  if (httpVersion === "1.0" || !namesThisMachine(headers.host)) return true;
  return PROXY_HEADERS.some((name) => headers[name] !== undefined);
}

function namesAnotherMachine({ headers }: IncomingMessage): boolean {
  const forwardedFor = Array.from(
    headers.forwarded?.matchAll(/for="?([^",;]*)/gi) ?? [],
    ([, hop = ""]) => hop,
  );
  const hops = ADDRESS_HEADERS.flatMap((name) => headers[name]?.toString().split(",") ?? []);
  const isLocal = (hop: string): boolean => isLoopbackHost(hop.trim()) || namesThisMachine(hop.trim());
  return !namesThisMachine(headers.host) || ![...hops, ...forwardedFor].every(isLocal);
}

/** The whole request is refused, since what it stored, such as a webhook, would reach local ports later. */
export function refuseIfProxied(request: IncomingMessage, { isLocal, hasOwnPort }: LocalAccess): void {
  if (!isLocal || !cameThroughProxy(request)) return;
  if (!hasOwnPort && !namesAnotherMachine(request)) return;
  throw new Problem(
    "forbidden",
    "This request came through a proxy or under another name, but Toolscope is set up for its own machine only. " +
      "Its operator must set TOOLSCOPE_URL to the address that people use.",
  );
}
