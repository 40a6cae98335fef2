// File rules in the terms of each system's sandbox. No variable is passed here, so no secret is on a command line.
import type { Access, FileRule, FileRules } from "./file-rules";
import { ancestorsOf, statOf } from "./paths";

export const IS_MAC = process.platform === "darwin";

function mountOf({ path, access, copy = path }: FileRule): string[] {
  if (access === "write") return ["--bind", path, path];
  if (access === "read") return ["--ro-bind", copy, path];
  return access === "none" && !statOf(path)?.isDirectory()
    ? ["--ro-bind", "/dev/null", path]
    : ["--tmpfs", path];
}

function remountOf({ path, access }: FileRule): string[] {
  const isSealed = access === "empty" || (access === "none" && statOf(path)?.isDirectory());
  return isSealed ? ["--remount-ro", path] : [];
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
    ...rules.flatMap(remountOf),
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
  // Nothing can be mounted here, so `TMPDIR` names another folder.
  temp: (place) => SEATBELT_RULES.empty(place),
  none: (place) =>
    `(deny file-read* file-write* file-link (subpath ${place}))
(deny network-outbound (remote unix-socket (subpath ${place})))`,
};

/** One file cannot stand in for another here, so a variable names the copy. */
function withoutCopy(rule: FileRule): FileRule[] {
  if (rule.copy === undefined) return [rule];
  return [
    { path: rule.path, access: "none" },
    { path: rule.copy, access: "read" },
  ];
}

/** Paths are parameters, so that no character in one can change the profile. */
export function seatbeltArgs({ rules: given, fixed }: FileRules): string[] {
  const rules = given.flatMap(withoutCopy);
  const opened = rules.filter(({ access }) => access === "read" || access === "write");
  const passed = [...new Set(opened.flatMap(({ path }) => ancestorsOf(path)))];
  const profile = [
    ...SEATBELT_BASE,
    ...rules.map(({ access }, index) => SEATBELT_RULES[access](`(param "RULE_${index}")`)),
    ...fixed.map((_, index) => `(deny file-write-unlink (literal (param "FIXED_${index}")))`),
    ...passed.map((_, index) => `(allow file-read-metadata (literal (param "PASSED_${index}")))`),
  ];
  return [
    ...rules.flatMap(({ path }, index) => ["-D", `RULE_${index}=${path}`]),
    ...fixed.flatMap((folder, index) => ["-D", `FIXED_${index}=${folder}`]),
    ...passed.flatMap((folder, index) => ["-D", `PASSED_${index}=${folder}`]),
    ...["-p", profile.join("\n"), "--"],
  ];
}
