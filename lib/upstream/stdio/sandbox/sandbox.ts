// Confines programs, with bubblewrap on Linux and sandbox-exec on macOS.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { oneLine } from "../../../core/base/text";
import { findOnPath } from "../../../formats/packs/programs";
import { Fault } from "../../fault";
import type { Program, SandboxNeeds } from "../../target";
import { inheritedVariables } from "../inherited";
import { sweepCaches, type FindExisting } from "./caches";
import { accessTo, fileRulesFor, type FileRules, type Needs } from "./file-rules";
import { inHome } from "./home";
import { rememberedPlaces, rememberPlaces } from "./member-places";
import { isInTemp, namedFolders, runsBunx } from "./named";
import { ownFiles } from "./own-files";
import { authoritiesInSettings } from "./package-settings";
import { makeFolders, realPaths, statOf } from "./paths";
import { bubblewrapArgs, IS_MAC, seatbeltArgs } from "./wrappers";

/** What no program may read or write. */
export interface PrivatePaths {
  readonly dataDir: string;
  readonly files: readonly string[];
}

export interface Confinement {
  /** The command line that the program's own follows. */
  readonly wrapper: readonly [string, ...string[]];
  /** They lead the program to the files that are its own. */
  readonly variables: Readonly<Record<string, string>>;
  hides(file: string): boolean;
  /** A mount covers one file and not its name, so a private file that was replaced since is uncovered. So is a new place for members' folders. */
  isOutdated(): boolean;
}

const TRIAL_MS = 20_000;
/** They lie beside the tools that uv has installed. */
const UV_LOGINS = [".local/share/uv/credentials"];
const CONTAINER_RUNNER = /(^|[\s/])(docker|podman)(\s|$)/;

/** Whoever reaches one of these can have a command run outside the sandbox. */
function controlSockets(commandLine: string): string[] {
  const user = process.getuid?.() ?? 0;
  const sessions = ["/run/dbus", "/run/systemd/private", `/tmp/tmux-${user}`];
  const engines = ["/var/run/docker.sock", "/run/containerd", "/run/podman", `/run/user/${user}`];
  return realPaths(CONTAINER_RUNNER.test(commandLine) ? sessions : [...sessions, ...engines]);
}

/** Members read this, so it names no path. */
function noSandbox(cause: string): Fault {
  const remedy = process.platform === "linux" ? "install bubblewrap and allow user namespaces" : "use Linux";
  return new Fault(
    "permanent",
    `The program was not started, since it cannot be sandboxed (${oneLine(cause.replace(/\/\S+/g, "…"), 110)}). ` +
      `An operator can ${remedy}, or set sandbox: false on this provider.`,
  );
}

function findSandbox(): string | undefined {
  return IS_MAC ? "/usr/bin/sandbox-exec" : findOnPath("bwrap", process.env);
}

/** It is tried first, since afterwards its failure could not be told from the program's. */
async function wrapperFor(command: string | undefined, rules: FileRules): Promise<Confinement["wrapper"]> {
  if (!IS_MAC && process.platform !== "linux") throw noSandbox("this system has no sandbox");
  if (command === undefined) throw noSandbox("bubblewrap is not installed");
  const args = IS_MAC ? seatbeltArgs(rules) : bubblewrapArgs(rules);
  const options = { env: {} as NodeJS.ProcessEnv, timeout: TRIAL_MS };
  await promisify(execFile)(command, [...args, "/bin/sh", "-c", ":"], options).catch((error: unknown) => {
    const { stderr } = error as { stderr?: string };
    throw noSandbox(stderr?.trim() || "the sandbox did not start");
  });
  return [command, ...args];
}

export function isSandboxAvailable(): Promise<boolean> {
  return wrapperFor(findSandbox(), { rules: [], fixed: [] }).then(
    () => true,
    () => false,
  );
}

function identitiesOf(files: readonly string[]): string {
  return files
    .map(statOf)
    .map((stat) => stat && `${stat.ino} ${stat.birthtimeNs}`)
    .join();
}

export class Sandbox {
  /** Kept from before any program has run that could put another on PATH. */
  #command: string | undefined;

  /** The folders that hold members' folders, each with its identity when it was last seen. */
  readonly #parents = new Map<string, string>();
  /** Grows when one of them is new, and so is not hidden from the programs that run. */
  #generation = 0;

  constructor(
    private readonly paths: PrivatePaths,
    private readonly parentsOfMemberFolders: () => Promise<string[]>,
  ) {}

  /** Before any program starts, since one without a sandbox may fill a folder that the others must not see. */
  async noteMemberFolders({ memberPaths }: Program): Promise<void> {
    const { dataDir } = this.paths;
    const named = [...(await this.parentsOfMemberFolders()), ...memberPaths.map(({ parent }) => parent)];
    await makeFolders([dataDir, ...named]);
    await rememberPlaces(dataDir, named);
    for (const parent of new Set([...named, ...(await rememberedPlaces(dataDir))])) {
      const identity = identitiesOf([parent]);
      if (this.#parents.get(parent) !== identity) this.#generation += 1;
      this.#parents.set(parent, identity);
    }
  }

  sweepCaches(findExisting: FindExisting): Promise<void> {
    return sweepCaches(this.paths.dataDir, findExisting);
  }

  /** Throws a fault that gives the remedies where there is no sandbox. */
  async confine(program: Program, { variables, readable, owner }: SandboxNeeds): Promise<Confinement> {
    const { command, args, cwd, memberPaths } = program;
    const { dataDir, files } = this.paths;
    const secret = [dataDir, ...files];
    const needs: Needs = {
      hidden: [...secret, ...inHome(UV_LOGINS), ...controlSockets([command, ...args].join(" "))],
      readable: [...readable, ...(await authoritiesInSettings()), ...memberPaths.map(({ parent }) => parent)],
      command,
      words: [...args, ...variables, cwd ?? "", ...memberPaths.map(({ own }) => own)],
      parentsOfMemberFolders: [...this.#parents.keys()],
      cwd: cwd ?? process.cwd(),
    };
    // The program could not make them itself, since its temp folder is not the machine's.
    await makeFolders([dataDir, ...namedFolders(needs).filter(isInTemp)]);

    const identities = identitiesOf(secret);
    const generation = this.#generation;
    const { common, settings } = fileRulesFor(needs);
    const settingsIdentities = identitiesOf(settings);
    const given = Object.keys({ ...inheritedVariables(), ...program.env });
    const own = await ownFiles(common, { dataDir, owner, settings, given, installsInTemp: runsBunx(needs) });
    this.#command ??= findSandbox();
    return {
      wrapper: await wrapperFor(this.#command, own.rules),
      variables: own.variables,
      hides: (file) => realPaths([file]).some((real) => accessTo(real, own.rules.rules) === "none"),
      isOutdated: () =>
        generation !== this.#generation ||
        identitiesOf(secret) !== identities ||
        identitiesOf(settings) !== settingsIdentities,
    };
  }
}
