import { writeFile } from "node:fs/promises";
import path from "node:path";
import { PACKAGE_ROOT } from "../../lib/core/base/package";
import { temporaryFolder, type Defer } from "./cleanup";
import { Program, type ProgramOptions } from "./program";

export const ROOT_KEY = "a root key for throwaway benchmark stores";

/** Starts the built `toolscope serve`, dashboard included. Without `databaseUrl` it uses the embedded store. */
export async function startToolscope(
  defer: Defer,
  config: object,
  databaseUrl?: string,
  root = PACKAGE_ROOT,
  { keptFolder, under }: { keptFolder?: string } & Pick<ProgramOptions, "under"> = {},
): Promise<Program> {
  const folder = keptFolder ?? (await temporaryFolder(defer));
  const configFile = path.join(folder, "config.json");
  await writeFile(configFile, JSON.stringify(config));
  const program = await Program.start({
    script: path.join(root, "bin/toolscope.js"),
    args: (port) => [
      "serve",
      "--port",
      port,
      "--data-dir",
      path.join(folder, "data"),
      "--config",
      configFile,
    ],
    env: databaseUrl ? { DATABASE_URL: databaseUrl, TOOLSCOPE_SECRET: ROOT_KEY } : {},
    under,
    readyPath: "/readyz",
  });
  defer(() => program.stop());
  // Rendering a page changes the process, and every real one has rendered some.
  await (await fetch(`${program.url}/sign-in`)).text();
  return program;
}
