import type { ApiClient } from "../../lib/entry/api/client";
import type { OAuthProvider } from "../../tests/fixtures/oauth-provider";
import type { Defer } from "../support/cleanup";
import { neighbourConfig, type Neighbour } from "../support/neighbour";
import type { Program } from "../support/program";
import { milliseconds, times, verdict } from "../support/report";

export const TENANT = "bench";
export const ADMIN = { email: "admin@bench.test", password: "the password of a throwaway admin" };
export const TOKEN = "the-manage-token-of-a-throwaway-benchmark-tenant";
export const USE_TOKEN = "the-use-token-of-a-throwaway-benchmark-tenant";

/** For ten times the job. What is over ten allows for sorting and for noise. */
const MOST_GROWTH = 15;
export const GROWTH_HEADINGS = ["Time", "Time at 10×", "Growth", `At most ${MOST_GROWTH}×`];

export interface Scene {
  readonly api: ApiClient;
  readonly origin: string;
  readonly upstream: string;
  /** Its authorization server is also the identity provider. */
  readonly oauth: OAuthProvider;
  /** The build's folder. */
  readonly root: string;
  /** For files, and where commands run. */
  readonly folder: string;
  /** 1 or 10. */
  readonly scale: number;
}

export type Work = () => Promise<unknown>;
/** Makes its input, and returns what is timed. */
export type Case = (scene: Scene) => Work | Promise<Work>;

export interface Watched {
  readonly took: number;
  /** The server's. */
  readonly cpu: number;
  /** The cells under `NEIGHBOUR_HEADINGS`. */
  readonly neighbour: string[];
}

export async function configOf(defer: Defer, providers: readonly object[] = []): Promise<object> {
  const tokens = [
    { name: "manage", access: "manage", secret: TOKEN },
    { name: "use", access: "use", secret: USE_TOKEN },
  ];
  const own = { slug: TENANT, members: [{ ...ADMIN, role: "admin", operator: true, tokens }], providers };
  return { tenants: [own, await neighbourConfig(defer)] };
}

export async function watched(program: Program, neighbour: Neighbour, work: Work): Promise<Watched> {
  const before = await program.usage();
  let took = NaN;
  const cells = await neighbour.during(async () => {
    const startedAt = performance.now();
    await work();
    took = performance.now() - startedAt;
  });
  return { took, cpu: (await program.usage()).cpuMilliseconds - before.cpuMilliseconds, neighbour: cells };
}

/** The cells under `GROWTH_HEADINGS`. */
export function growthCells(ordinary: number, tenfold: number): string[] {
  const growth = tenfold / ordinary;
  return [milliseconds(ordinary), milliseconds(tenfold), times(growth), verdict(growth <= MOST_GROWTH)];
}
