import { mkdtemp, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { setFlagsFromString } from "node:v8";
import { invalid } from "../../core/base/problem";
import { createDemoCast } from "../demo/cast";
import { DemoClock, playDay } from "../demo/day";
import { playMarks } from "../demo/marks";
import { playPolicyHistory } from "../demo/policy";
import { playConversation, startRecording } from "../demo/records";
import { startDemoProviders } from "../demo/providers";
import { playSecrets } from "../demo/secrets";
import { finishDemo, setUpDemo } from "../demo/set-up";
import { startServer } from "../server/start";
import { stopRequested } from "./signals";

export async function demo({ port }: { port: number }): Promise<void> {
  // Optimizing the embedded store's WebAssembly costs a short-lived server more than it saves.
  setFlagsFromString("--liftoff-only");
  const stopping = stopRequested();
  const dataDir = await mkdtemp(path.join(os.tmpdir(), "toolscope-demo-"));
  const providers = await startDemoProviders();
  try {
    const cast = createDemoCast(providers);
    const configFile = path.join(dataDir, "config.json");
    await writeFile(configFile, JSON.stringify(cast.config));
    // None of the real environment applies, least of all DATABASE_URL.
    const env = { TOOLSCOPE_LOG_LEVEL: "warn" };
    const clock = new DemoClock();
    const server = await startServer({
      port,
      host: "127.0.0.1",
      dataDir,
      configFile,
      env,
      clock,
      dashboard: true,
    });
    try {
      // `fetch` refuses the same ports as browsers do, without saying so.
      await fetch(`${server.url}/healthz`).catch(() => {
        throw invalid("--port", "is one that browsers refuse to connect to: choose another");
      });
      console.error("Playing a day of sample work…");
      await setUpDemo(server.url, cast, providers);
      await startRecording(server.url, cast);
      await playDay({ url: server.url, cast, providers, clock });
      await finishDemo(server.url, cast);
      await playPolicyHistory(server.url, cast);
      await playMarks(server.url, cast);
      await playSecrets(server.url, cast, providers);
      await playConversation(server.url, cast);
      console.log(cast.describe(server.url));
      await stopping;
    } finally {
      await server.close();
    }
  } finally {
    await providers.close();
    await rm(dataDir, { recursive: true, force: true });
  }
  process.exit(0);
}
