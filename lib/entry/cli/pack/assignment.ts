import path from "node:path";
import { invalid } from "../../../core/base/problem";
import { toAcpServer, type AcpServer } from "../../../formats/packs/acp-servers";
import { digestOfFiles } from "../../../formats/packs/files/tree";
import { findPersona } from "../../../formats/packs/pack";
import { usesPackFiles } from "../../../formats/packs/servers";
import { UNPACKED, type Contents } from "../../../formats/packs/workdir";
import { openLocalPack } from "./local";

export interface ApplyOptions {
  readonly persona: string;
  readonly workdir: string;
  readonly installed?: boolean;
  readonly member?: string;
  readonly json?: boolean;
}

/** All that one agent is to have, settled before anything is written. */
export interface Assignment extends Contents {
  readonly persona: string;
  readonly workdir: string;
  readonly servers: readonly AcpServer[];
  /** Of an installed persona, all of whose servers are behind that one endpoint. */
  readonly profile?: string;
  readonly warnings: readonly string[];
}

async function fromLocalPack(source: string, name: string, workdir: string): Promise<Assignment> {
  const pack = await openLocalPack(source);
  const persona = findPersona(pack, name);
  const { files } = pack;
  const mustUnpack =
    pack.folder === undefined && persona.servers.some((server) => usesPackFiles(server, files));
  const unpacked = mustUnpack ? { name: digestOfFiles(files).slice(0, 16), files } : undefined;
  const root = pack.folder ?? path.join(workdir, UNPACKED, unpacked?.name ?? "");

  const warnings = [...pack.warnings];
  const surroundings = {
    root,
    files,
    env: process.env,
    warn: (message: string) => void warnings.push(message),
  };
  return {
    persona: persona.name,
    workdir,
    servers: persona.servers.map((server) => toAcpServer(server, surroundings)),
    skills: persona.skills,
    foreignSkills: pack.skills.filter((skill) => !persona.skills.includes(skill)).map((skill) => skill.name),
    unpacked,
    warnings,
  };
}

async function fromServer(
  pack: string,
  { persona, member = "me" }: ApplyOptions,
  workdir: string,
): Promise<Assignment> {
  const { withApi } = await import("../remote");
  const taken = await withApi((api, tenant) =>
    api("getPersona", { tenant, member, pack, query: { persona } }),
  );
  const skills = taken.skills.map(({ name, files }) => ({
    name,
    files: new Map(
      files.map((file) => [
        file.path,
        { bytes: Buffer.from(file.base64, "base64"), executable: file.executable },
      ]),
    ),
  }));
  const warnings = taken.unconnected.map(
    ({ provider, fixUrl }) => `${provider} needs the member's own credential: ${fixUrl}`,
  );
  return {
    persona: taken.name,
    profile: taken.profile,
    workdir,
    servers: [],
    skills,
    foreignSkills: [],
    warnings,
  };
}

export function assign(source: string, options: ApplyOptions): Promise<Assignment> {
  // An unset shell variable must not come to mean the current folder.
  if (options.workdir.trim() === "") throw invalid("--workdir", "must not be empty");
  const workdir = path.resolve(options.workdir);
  return options.installed
    ? fromServer(source, options, workdir)
    : fromLocalPack(source, options.persona, workdir);
}
