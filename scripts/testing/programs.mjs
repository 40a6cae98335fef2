import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { getPriority, setPriority } from "node:os";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";

export const isRoot = process.getuid?.() === 0;

const LOWEST_PRIORITY = 19;
const interruption = new AbortController();

/** Makes a signal end the current program instead of this process, so that the callers can clean up. */
export function catchInterrupts() {
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interruption.abort());
}

/**
 * @param {string} program
 * @returns {string | undefined} The folder on PATH that holds it.
 */
export function folderOnPath(program) {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.find((folder) => existsSync(join(folder, program)));
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnOptions} [options]
 * @returns {Promise<boolean>} Whether it exited with 0.
 */
export async function succeeds(program, args, options = {}) {
  const child = spawn(program, args, { stdio: "inherit", signal: interruption.signal, ...options });
  await once(child, "exit");
  return child.exitCode === 0;
}

/**
 * Runs an installed package's command.
 * @param {string[]} command
 * @param {Record<string, string | undefined>} [env] Added to this process's environment.
 */
export function npx(command, env = {}) {
  // On Windows npx is a batch file, which only a shell can start.
  const shell = process.platform === "win32";
  return succeeds("npx", ["--no", "--", ...command], { env: { ...process.env, ...env }, shell });
}

/**
 * Runs a script beside others, and so prints its output only once it has ended.
 * @param {string[]} args For Node.
 * @param {object} options
 * @param {Record<string, string | undefined>} [options.env] Added to this process's environment.
 * @param {number} options.niceness The higher, the more it leaves the CPU to the others.
 * @returns {Promise<boolean>} Whether it exited with 0.
 */
export async function succeedsBeside(args, { env, niceness }) {
  const child = spawn(process.execPath, args, {
    stdio: ["ignore", "pipe", "pipe"],
    env: { ...process.env, ...env },
    signal: interruption.signal,
  });
  if (child.pid !== undefined) setPriority(child.pid, Math.min(getPriority() + niceness, LOWEST_PRIORITY));
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  process.stdout.write(stdout + stderr);
  return child.exitCode === 0;
}
