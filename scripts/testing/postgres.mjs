import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import {
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { folderOnPath, isRoot } from "./programs.mjs";

const DEBIAN_VERSIONS = "/usr/lib/postgresql";
const SETTINGS = [
  "unix_socket_directories=",
  // Nothing here has to survive a crash.
  "fsync=off",
  "full_page_writes=off",
  "synchronous_commit=off",
  "wal_level=minimal",
  "max_wal_senders=0",
  // Each of the tests' servers may take 12, and a machine with many cores runs many at once.
  "max_connections=500",
];

/** @returns {string | undefined} The folder of PostgreSQL's server programs. */
export function findPostgres() {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS) : [];
  const newestFirst = versions.sort((a, b) => Number(b) - Number(a));
  const folders = [folderOnPath("initdb"), ...newestFirst.map((name) => join(DEBIAN_VERSIONS, name, "bin"))];
  // Client-only packages fill the same folders.
  return folders.find((folder) => folder !== undefined && existsSync(join(folder, "postgres")));
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

/** PostgreSQL refuses to run as root. */
function unprivilegedUser() {
  if (!isRoot) return undefined;
  /** @param {string} flag */
  const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: idOf("-u"), gid: idOf("-g") };
}

/**
 * Runs `work` beside a throwaway cluster on loopback.
 * @template Result
 * @param {string} programs From `findPostgres`.
 * @param {(url: string) => Promise<Result>} work
 * @returns {Promise<Result>}
 */
export async function withCluster(programs, work) {
  const user = unprivilegedUser();
  const folder = mkdtempSync(join(tmpdir(), "toolscope-postgres-"));
  const data = join(folder, "data");
  const log = join(folder, "log");
  const password = randomUUID();
  const port = await freePort();

  /** @type {(program: string, args: string[]) => void} */
  const run = (program, args) => {
    execFileSync(join(programs, program), ["-D", data, ...args], { ...user, cwd: folder, stdio: "pipe" });
  };

  try {
    writeFileSync(join(folder, "password"), password, { mode: 0o600 });
    if (user) for (const name of [".", "password"]) chownSync(join(folder, name), user.uid, user.gid);
    run("initdb", [
      "-U",
      "toolscope",
      "--pwfile=password",
      "-A",
      "scram-sha-256",
      "-E",
      "UTF8",
      "--no-locale",
      "-N",
    ]);
    const settings = `-p ${port} -h 127.0.0.1 ${SETTINGS.map((setting) => `-c ${setting}`).join(" ")}`;
    try {
      run("pg_ctl", ["-l", log, "-o", settings, "-w", "start"]);
    } catch (cause) {
      throw new Error(`PostgreSQL did not start:\n${readFileSync(log, "utf8")}`, { cause });
    }
    return await work(`postgresql://toolscope:${password}@127.0.0.1:${port}/postgres`);
  } finally {
    if (existsSync(join(data, "postmaster.pid"))) run("pg_ctl", ["-m", "immediate", "-w", "stop"]);
    rmSync(folder, { recursive: true, force: true });
  }
}
