// File rules in the terms of each system's sandbox. No variable is passed here, so no secret is on a command line.
import type { Access, FileRule, FileRules } from "./file-rules";
import { statOf } from "./paths";

function mountOf({ path, access }: FileRule): string[] {
  if (access === "write") return ["--bind", path, path];
  if (access === "read") return ["--ro-bind", path, path];
  if (access === "empty") return ["--tmpfs", path];
  const isFolder = statOf(path)?.isDirectory();
  return isFolder ? ["--tmpfs", path, "--remount-ro", path] : ["--ro-bind", "/dev/null", path];
}

/** The program stays in bubblewrap's process group, and the end of that group ends its whole namespace. */
export function bubblewrapArgs({ rules, fixed, links = [] }: FileRules): string[] {
  // Root keeps only its access to other users' files, which no mount gives way to.
  const capabilities = process.getuid?.() === 0 ? ["--cap-drop", "ALL", "--cap-add", "CAP_DAC_OVERRIDE"] : [];
  return [
    ...["--unshare-pid", "--unshare-ipc", ...capabilities],
    ...["--ro-bind", "/", "/"],
    // A mount point cannot be renamed. The rules then cover these mounts, so files still move across them.
    ...fixed.flatMap((folder) => ["--ro-bind", folder, folder]),
    ...rules.flatMap(mountOf),
    ...links.flatMap(({ path, target }) => ["--symlink", target, path]),
    // Only now, since the mounts in them needed places.
    ...rules.flatMap(({ path, access }) => (access === "empty" ? ["--remount-ro", path] : [])),
    ...["--dev", "/dev", "--proc", "/proc", "--"],
  ];
}

/** In this language the last rule that matches decides. */
const SEATBELT_BASE = [
  "(version 1)",
  "(allow default)",
  "(deny process-info* signal mach-priv-task-port)",
  "(allow process-info* signal mach-priv-task-port (target same-sandbox))",
  '(deny sysctl-read (sysctl-name-regex #"procargs"))',
  // Each has the system start something outside the sandbox.
  "(deny appleevent-send lsopen job-creation)",
  "(deny file-write* file-link)",
  '(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))',
];

const SEATBELT_RULES: Record<Access, (place: string) => string> = {
  write: (place) => `(allow file-write* file-link file-read* (subpath ${place}))`,
  read: (place) => `(allow file-read* (subpath ${place}))
(deny file-write* file-link (subpath ${place}))`,
  empty: (place) => `(deny file-read-data file-write* file-link (subpath ${place}))`,
  none: (place) =>
    `(deny file-read* file-write* file-link (subpath ${place}))
(deny network-outbound (remote unix-socket (subpath ${place})))`,
};

/** Paths are parameters, so that no character in one can change the profile. */
export function seatbeltArgs({ rules, fixed }: FileRules): string[] {
  const profile = [
    ...SEATBELT_BASE,
    ...rules.map(({ access }, index) => SEATBELT_RULES[access](`(param "RULE_${index}")`)),
    ...fixed.map((_, index) => `(deny file-write-unlink (literal (param "FIXED_${index}")))`),
  ];
  return [
    ...rules.flatMap(({ path }, index) => ["-D", `RULE_${index}=${path}`]),
    ...fixed.flatMap((folder, index) => ["-D", `FIXED_${index}=${folder}`]),
    ...["-p", profile.join("\n"), "--"],
  ];
}
