import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { ADA_TOOLS, Gateway, seen, Tenant, tenantConfig } from "../../harness";
import { runHere } from "../../harness/command-here";
import type { Storage } from "../../harness/storage";

/** Text that a careless dump or SQL literal would change. */
export const AWKWARD = 'it\'s \\ "q" $$ \u2028 \n\r 😀 \\u0000';

/** Several slices when it is read, and in hexadecimal more than a restore's batch. */
const LARGE_BYTES = 600_000;

export function command(
  name: string[],
  { dataDir, env }: Storage,
  more: Record<string, string> = {},
  run = runHere,
) {
  return run([...name, "--data-dir", dataDir], { ...env, ...more });
}

export async function rootKeyOf({ dataDir, env }: Storage): Promise<string> {
  return env.TOOLSCOPE_SECRET ?? (await readFile(join(dataDir, "secret"), "utf8")).trim();
}

export function newGateway(): Gateway {
  const gateway = new Gateway();
  onTestFinished(() => gateway.dispose());
  return gateway;
}

/** A running server whose store has rows of many kinds, among them a large one and several encrypted ones. */
export async function usedGateway(more: Record<string, unknown> = {}, gateway = newGateway()) {
  const policy = [{ match: { name: "list_*" }, permission: "allow" }];
  await gateway.start({
    config: {
      ...more,
      tenants: [tenantConfig("acme", { instructions: AWKWARD, policy, recordPayloads: true })],
    },
  });
  const { ada, bob, tracker } = await new Tenant(gateway, "acme").withTracker();
  await ada.post("providers", {
    slug: "shared",
    url: tracker.url,
    auth: { type: "shared", secret: "a-shared-key" },
  });
  await bob.mcp().call("tracker__list_issues");
  await ada.mcp().call("tracker__purge", { text: AWKWARD, large: "x".repeat(LARGE_BYTES) });
  await gateway.runtime.callLog.flush();
  return { gateway, ada, bob };
}

/** Ada's token, her stored key and her held call's arguments all still work. */
export async function expectWhole(gateway: Gateway): Promise<void> {
  const { ada } = new Tenant(gateway, "acme");
  await ada.post("overlays/refresh", { provider: "tracker" });
  expect(seen(await ada.view())).toEqual({ status: "fresh", tools: ADA_TOOLS });
  const [{ id }] = await ada.items("approvals");
  expect((await ada.get(`approvals/${id}`)).arguments.text).toBe(AWKWARD);
  const [held] = await ada.items("audit?target=tracker__purge&outcome=held");
  expect((await ada.get(`audit/${held.id}/payload`)).arguments.text).toBe(AWKWARD);
}
