import { setFlagsFromString } from "node:v8";
import { startServer } from "../server/start";
import { stopRequested } from "./signals";
import { optimizeOnlyHotWasm } from "./wasm";

export interface ServeOptions {
  readonly port: number;
  readonly host: string;
  readonly dataDir: string;
  readonly config?: string;
}

export async function serve({ config, ...options }: ServeOptions): Promise<void> {
  // Optimizing Prisma's WebAssembly, which seldom runs, leaves some 80 MB resident. The embedded store's is worth it.
  if (process.env.DATABASE_URL) setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");
  else optimizeOnlyHotWasm();
  const stopping = stopRequested();
  const server = await startServer({
    ...options,
    configFile: config,
    env: { ...process.env },
    dashboard: true,
  });
  const lines = [`Toolscope is running at ${server.runtime.services.links.origin}`];
  if (server.setupUrl) lines.push("", "Open this one-time link to become the operator:", server.setupUrl);
  // Audit records then have standard output to themselves, and the one-time link stays out of their archive.
  if (server.runtime.telemetry?.usesStdout) process.stderr.write(`${lines.join("\n")}\n`);
  else console.log(lines.join("\n"));

  await stopping;
  await server.close();
  process.exit(0);
}
