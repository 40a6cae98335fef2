const INHERITED = ["PATH", "HOME", "TMPDIR", "TEMP", "TMP"];

/** All that a program gets of the server's environment. */
export function inheritedVariables(): Record<string, string | undefined> {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.includes(name)));
}
