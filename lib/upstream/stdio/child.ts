import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { lstat, mkdir } from "node:fs/promises";
import { constants } from "node:os";
import path from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { errorCode } from "../../core/base/problem";
import { variablesNotIn } from "../../core/schemas/program";
import { findOnPath, isProgram } from "../../formats/packs/programs";
import { Fault } from "../fault";
import type { Program } from "../target";
import { inheritedVariables } from "./inherited";
import type { MemberPath } from "./member-paths";
import { groupsBelow, hasOnlyZombies, signalGroups } from "./process-tree";
import { statOf } from "./sandbox/paths";
import type { Confinement, Sandbox } from "./sandbox/sandbox";

const DEFAULT_PATH = "/usr/bin:/bin";
const AFTER_END_OF_INPUT_MS = 500;
const AFTER_SIGTERM_MS = 1500;
const POLL_MS = 100;

function environmentOf({ env }: Program, confinement?: Confinement): NodeJS.ProcessEnv {
  const added = variablesNotIn(env, confinement?.variables ?? {});
  return { ...inheritedVariables(), ...added, ...env } as NodeJS.ProcessEnv;
}

/** Members read this, so it names no path and no argument. */
function cannotStart(cause: string): Fault {
  return new Fault("permanent", `The program could not be started: ${cause}.`);
}

/** A step at a time, since the program may have left a link in its folder, which must not be followed. */
async function makeFolder({ parent, needed }: MemberPath): Promise<void> {
  let folder = parent;
  try {
    await mkdir(parent, { recursive: true, mode: 0o700 });
    for (const step of path.relative(parent, needed).split(path.sep)) {
      folder = path.join(folder, step);
      const found = await lstat(folder).catch(() => undefined);
      if (found && !found.isDirectory()) return;
      await mkdir(folder, { recursive: true, mode: 0o700 });
    }
  } catch (error) {
    throw cannotStart(`the member's folder could not be made (${errorCode(error) ?? "unknown"})`);
  }
}

/** Checked beforehand, since a sandbox reports all of these as the exit code 1. */
function checkStartable(program: Program, confinement: Confinement | undefined): void {
  const { command, cwd } = program;
  if (cwd !== null && !statOf(cwd)?.isDirectory()) throw cannotStart("its folder does not exist");
  if (cwd !== null && confinement?.hides(cwd)) throw cannotStart("the sandbox hides its folder");
  if (program.memberPaths.some(({ own }) => confinement?.hides(own))) {
    throw cannotStart("the sandbox hides the member's folder");
  }
  const env = environmentOf(program);
  const folders = (env.PATH ?? DEFAULT_PATH).split(path.delimiter).map((one) => path.resolve(cwd ?? "", one));
  const file = /[\\/]/.test(command)
    ? path.resolve(cwd ?? "", command)
    : findOnPath(command, { PATH: folders.join(path.delimiter) });
  if (file === undefined || !statOf(file)) {
    throw cannotStart(`its command was not found${/\s/.test(command) ? " (arguments belong in args)" : ""}`);
  }
  if (!isProgram(file)) throw cannotStart("it may not be executed");
  if (confinement?.hides(file)) throw cannotStart("the sandbox hides its command");
}

function faultOfSpawn(error: unknown): Fault {
  const code = errorCode(error) ?? "unknown";
  const isLasting = code === "ENOENT" || code === "EACCES";
  return new Fault(isLasting ? "permanent" : "transient", `The program could not be started (${code}).`);
}

/** Like a shell, bubblewrap exits with 128 more than the signal that ended its program. */
function signalBehind(code: number | null): string | undefined {
  return Object.entries(constants.signals).find(([, number]) => number + 128 === code)?.[0];
}

async function untilGone(groups: number[], milliseconds: number): Promise<number[]> {
  const deadline = performance.now() + milliseconds;
  let left = signalGroups(groups, 0);
  while (left.length > 0 && performance.now() < deadline && !(await hasOnlyZombies(left))) {
    await delay(POLL_MS);
    left = signalGroups(left, 0);
  }
  return left;
}

/** A program that runs without a shell, as the leader of a process group of its own. */
export class Child {
  /** Settles with how it ended, such as "exited with code 1". */
  readonly exited: Promise<string>;
  #stopped: Promise<void> | undefined;

  private constructor(
    readonly process: ChildProcessWithoutNullStreams,
    readonly pid: number,
    readonly confinement: Confinement | undefined,
  ) {
    this.exited = new Promise((resolve) => {
      process.once("exit", (code, signal) => {
        const cause = signal ?? (confinement && signalBehind(code));
        resolve(cause ? `was ended by ${cause}` : `exited with code ${String(code)}`);
      });
    });
    // A broken pipe says nothing that the exit will not.
    for (const emitter of [process, process.stdin, process.stdout, process.stderr]) {
      emitter.on("error", () => undefined);
    }
  }

  static async start(program: Program, sandbox: Sandbox | undefined): Promise<Child> {
    if (program.sandbox && !sandbox) throw new Error("A program cannot be confined without a sandbox.");
    await sandbox?.noteMemberFolders(program);
    for (const memberPath of program.memberPaths) await makeFolder(memberPath);
    const confinement = program.sandbox ? await sandbox?.confine(program, program.sandbox) : undefined;
    checkStartable(program, confinement);
    const [command, ...args] = [...(confinement?.wrapper ?? []), program.command, ...program.args];
    try {
      const started = spawn(command, args, {
        cwd: program.cwd ?? undefined,
        env: environmentOf(program, confinement),
        detached: true,
      });
      if (started.pid !== undefined) return new Child(started, started.pid, confinement);
      const [error] = (await once(started, "error")) as unknown[];
      throw error;
    } catch (error) {
      throw faultOfSpawn(error);
    }
  }

  /** Ends it and all that it started: by closing its input, then with SIGTERM, then with SIGKILL. */
  stop(): Promise<void> {
    return (this.#stopped ??= this.#stopTree());
  }

  /** For when there is no time left to be polite. */
  kill(): void {
    signalGroups([this.pid], "SIGKILL");
    this.process.kill("SIGKILL");
  }

  async #stopTree(): Promise<void> {
    // Read first: once a parent has gone, nothing shows whose its children were.
    const groups = await groupsBelow(this.pid);
    this.process.stdin.end();
    await Promise.race([this.exited, delay(AFTER_END_OF_INPUT_MS)]);
    const stubborn = await untilGone(signalGroups(groups, "SIGTERM"), AFTER_SIGTERM_MS);
    signalGroups(stubborn, "SIGKILL");
    this.process.kill("SIGKILL");
    await Promise.race([this.exited, delay(AFTER_SIGTERM_MS, undefined, { ref: false })]);
  }
}
