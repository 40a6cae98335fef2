import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { z } from "zod";
import { parseOrRefuse } from "../../core/base/problem";
import { Bridge } from "../connect/bridge";
import { Endpoint } from "../connect/endpoint";
import { complain } from "./output";
import { stopRequested } from "./signals";
import { tokenVariable } from "./token";
import { optimizeOnlyHotWasm } from "./wasm";

const GOODBYE_MS = 3000;

const inputs = z.object({
  URL: z
    .url({
      protocol: /^https?$/,
      error: "must be an MCP endpoint, such as https://toolscope.example/mcp/acme",
      abort: true,
    })
    .transform((text) => new URL(text))
    .refine(
      (url) => !url.username && !url.password,
      "must not hold a user name or password: set TOOLSCOPE_TOKEN",
    )
    .refine((url) => url.pathname !== "/", "must be an endpoint, whose path is /mcp/ and the tenant"),
  TOOLSCOPE_TOKEN: tokenVariable,
});

export async function connect(address: string): Promise<void> {
  const given = parseOrRefuse(inputs, { URL: address, TOOLSCOPE_TOKEN: process.env.TOOLSCOPE_TOKEN });
  optimizeOnlyHotWasm();
  const { stdin: input, stdout: output } = process;
  output.on("error", () => undefined);
  const stopping = Promise.race([stopRequested(), once(output, "error")]);

  const bridge = new Bridge(new Endpoint(given.URL, given.TOOLSCOPE_TOKEN), {
    input,
    output,
    warn: complain,
  });
  const flushed = bridge.run(stopping).then(() => new Promise((resolve) => output.write("", resolve)));
  // A client that has asked it to stop may no longer be reading.
  await Promise.race([flushed, stopping.then(() => delay(GOODBYE_MS))]);
  process.exit(0);
}
