import { existsSync } from "node:fs";
import path from "node:path";
import { withUpstreamNames, type Inventory } from "../../../formats/projection/inventory";
import { ruleText } from "../../../formats/projection/rules";
import { verdictOnCall, type Verdict } from "../../../formats/projection/verdict";
import { messageOf } from "../output";
import { undecided } from "./hook-output";
import { readCommitted, readInventory, repositoryRoot, type InputOptions } from "./inputs";

const SETTINGS = path.join(".claude", "settings.json");

/** Only Toolscope knows whether a tool on its endpoint has been renamed, so it is asked where it can be. */
async function inventoryFor(name: string, options: InputOptions): Promise<Inventory> {
  // The client has listed the tool already, so nothing needs to be discovered.
  const inventory = await readInventory(options, false);
  const { TOOLSCOPE_URL, TOOLSCOPE_TOKEN } = process.env;
  const isBehindToolscope = inventory.servers.some(
    ({ id, joined }) => joined && name.startsWith(ruleText(id, "")),
  );
  if (options.inventory === undefined || !isBehindToolscope || !TOOLSCOPE_URL || !TOOLSCOPE_TOKEN)
    return inventory;
  const { liveView } = await import("./live-view");
  return withUpstreamNames(inventory, await liveView(false));
}

export async function guard(
  name: string,
  options: InputOptions,
  input: unknown,
): Promise<Verdict | undefined> {
  // A hook runs wherever the agent has gone, which may be another repository with other rules.
  const { CLAUDE_PROJECT_DIR: project } = process.env;
  if (project) process.chdir(project);
  const { settings = path.join(project && existsSync(SETTINGS) ? project : repositoryRoot(), SETTINGS) } =
    options;

  const call = { name, input };
  const committed = await readCommitted(settings);
  try {
    return verdictOnCall(call, committed, await inventoryFor(name, options), options.pin);
  } catch (error) {
    const byIdAlone = verdictOnCall(call, committed, { servers: [] }, options.pin);
    return byIdAlone?.permission === "deny" ? byIdAlone : undecided(messageOf(error));
  }
}
