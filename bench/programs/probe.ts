// Loaded into each measured process. It keeps the process on loopback, and tells what the process has used.
import { existsSync, writeFileSync } from "node:fs";
import net from "node:net";
import { isMainThread } from "node:worker_threads";

export interface Usage {
  /** User and system time of all threads. */
  readonly cpuMilliseconds: number;
  readonly residentBytes: number;
  /** The most that was resident since the start or, on Linux, since "forget peak". */
  readonly peakBytes: number;
  /** The main thread's heap, with its buffers. */
  readonly heapBytes: number;
}

export type ProbeCommand = "usage" | "collect garbage" | "forget peak";

const LOOPBACK = "127.0.0.1";
const CLEAR_REFS = "/proc/self/clear_refs";

function stayOnLoopback(): void {
  // oxlint-disable-next-line typescript/unbound-method -- It is applied to its server below.
  const listen = net.Server.prototype.listen as (...args: unknown[]) => net.Server;
  net.Server.prototype.listen = function (this: net.Server, ...args: unknown[]) {
    const namesNoHost = typeof args[0] === "number" && typeof args[1] !== "string";
    return listen.apply(this, namesNoHost ? [args[0], LOOPBACK, ...args.slice(1)] : args);
  };
  const { fetch } = globalThis;
  globalThis.fetch = (input, init) => {
    const { hostname } = new URL(input instanceof Request ? input.url : input);
    return hostname === LOOPBACK
      ? fetch(input, init)
      : Promise.reject(new Error("Only loopback is allowed."));
  };
}

function answer(command: ProbeCommand): void {
  if (command === "collect garbage") globalThis.gc?.();
  if (command === "forget peak" && existsSync(CLEAR_REFS)) writeFileSync(CLEAR_REFS, "5");
  const { user, system } = process.cpuUsage();
  const { rss, heapUsed, arrayBuffers } = process.memoryUsage();
  const usage: Usage = {
    cpuMilliseconds: (user + system) / 1000,
    residentBytes: rss,
    peakBytes: process.resourceUsage().maxRSS * 1024,
    heapBytes: heapUsed + arrayBuffers,
  };
  process.send?.(usage);
}

if (isMainThread) {
  stayOnLoopback();
  process.on("message", answer);
  process.on("disconnect", () => process.exit(1));
}
