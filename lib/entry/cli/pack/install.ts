import { readFile } from "node:fs/promises";
import path from "node:path";
import { Problem } from "../../../core/base/problem";
import { oneLine } from "../../../core/base/text";
import { parseShares } from "../../../formats/client-config/sharing";
import { toTarGz } from "../../../formats/packs/files/tar";
import type { LocalPack } from "../../../formats/packs/open";
import type { PackPlan } from "../../api/contract/packs";
import { describeSetting, HOW_TO_SHARE, isUnshared } from "../import/report";
import { warn } from "../output";
import { withApi } from "../remote";
import { openLocalPack } from "./local";

export interface InstallOptions {
  readonly check?: boolean;
  readonly set?: Readonly<Record<string, string>>;
  readonly share?: readonly string[];
  readonly trusted?: boolean;
  readonly json?: boolean;
}

function describe({ name, version, replaces, servers, changes, affected }: PackPlan): string[] {
  const losses = affected.total > 0 ? [`Members who lose a connection or a token: ${affected.total}.`] : [];
  return [
    `${name} ${version}${replaces === null ? "" : `, in place of ${replaces}`}`,
    ...changes.map((item) => `${item.change} ${item.kind} ${item.name}. ${item.details.join(" ")}`),
    ...(changes.length === 0 ? ["No persona, server or skill changes."] : losses),
    ...servers.flatMap(({ provider, settings }) =>
      settings.map((one) => `${provider}, ${describeSetting(one)}`),
    ),
    ...(servers.some(({ settings }) => settings.some(isUnshared)) ? [HOW_TO_SHARE] : []),
  ];
}

/** Compressing takes longer than anything else here, so an archive that is compressed already goes as it is. */
async function archiveOf(source: string, { folder, files }: LocalPack): Promise<Buffer> {
  const unpacked = [...files.values()].reduce((sum, { bytes }) => sum + bytes.length, 0);
  const given = folder === undefined ? await readFile(source) : undefined;
  return given && given.length <= unpacked ? given : toTarGz(files);
}

export async function install(source: string, options: InstallOptions): Promise<void> {
  const { check, set, trusted, json } = options;
  const pack = await openLocalPack(source);
  pack.warnings.forEach(warn);
  const name = oneLine(path.basename(path.resolve(source)), 200);
  const upload = {
    archive: { name, base64: (await archiveOf(source, pack)).toString("base64") },
    variables: set,
  };

  const { plan, endpoints } = await withApi(async (api, tenant) => {
    const first = await api("previewPack", { tenant, body: upload });
    // Personas may each have a server of one name, so a server goes by its provider's slug.
    const servers = first.servers.map(({ provider, settings }) => ({ name: provider, settings }));
    const share = options.share && parseShares(options.share, servers);
    const previewed = share ? await api("previewPack", { tenant, body: { ...upload, share } }) : first;
    if (previewed.refusals.length > 0) throw new Problem("invalid", previewed.refusals.join(" "));
    const body = { ...upload, share, trusted, plan: previewed.plan };
    const personas = check ? [] : (await api("installPack", { tenant, body })).personas;
    return {
      plan: previewed,
      endpoints: Object.fromEntries(personas.map((persona) => [persona.name, persona.endpoint])),
    };
  });

  const outcome = check ? "Nothing was installed." : `Installed as ${plan.slug}.`;
  const lines = [...describe(plan), outcome, ...Object.entries(endpoints).map((pair) => pair.join(": "))];
  console.log(
    json ? JSON.stringify({ ...plan, endpoints }) : lines.map((line) => oneLine(line, 2000)).join("\n"),
  );
}
