import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import type { Tool } from "@modelcontextprotocol/client";
import { SampleAuthorizationServer } from "./authorization-server";
import { answerOf, textResult, type SampleServer } from "./sample-server";
import { DEMO_TOOLS, type DemoService } from "./tools";
import { serveWarehouse } from "./warehouse";

/** Real MCP servers on loopback, one for each sample service, whose lists depend on the key. */
export interface DemoProviders {
  urlOf(service: DemoService | "website" | "warehouse"): string;
  revoke(key: string): void;
  takeDown(service: DemoService): void;
  bringBack(service: DemoService): void;
  /** Changes what one key lists from now on. */
  alter(service: DemoService, key: string, change: (tools: Tool[]) => Tool[]): void;
  close(): Promise<void>;
}

/** About how long each takes over a call, so that there are latencies to tell apart. */
const MILLISECONDS: Record<string, number> = { tracker: 6, code: 12, metrics: 8 };

/** The sample services know no such thing. */
export const MISSING = "APP-404";

const TRIAGE = {
  name: "triage",
  description: "Sorts the open issues by urgency.",
  arguments: [{ name: "label", required: false }],
};
const GUIDE = { uri: "guides://labels", mimeType: "text/markdown" };

const TRACKER_CONTENT: SampleServer["methods"] = {
  "prompts/list": () => ({ prompts: [TRIAGE] }),
  "prompts/get": ({ arguments: { label = "any label" } }) => {
    const content = { type: "text", text: `Sort the open issues with ${String(label)} by urgency.` };
    return { messages: [{ role: "user", content }] };
  },
  "resources/list": () => ({
    resources: [{ ...GUIDE, name: "Labelling guide", description: "How issues are labelled." }],
  }),
  "resources/templates/list": () => ({ resourceTemplates: [] }),
  "resources/read": () => ({ contents: [{ ...GUIDE, text: "Give each issue one area and one priority." }] }),
};

function serverWith(service: string, tools: Tool[]): SampleServer {
  return {
    name: service,
    tools,
    methods: service === "tracker" ? TRACKER_CONTENT : undefined,
    async call({ name, arguments: args }) {
      await pause((MILLISECONDS[service] ?? 0) * (0.5 + Math.random()));
      if (!tools.some((tool) => tool.name === name))
        return textResult("This key does not give that tool.", true);
      if (Object.values(args).includes(MISSING)) return textResult(`There is no ${MISSING}.`, true);
      return textResult(`The sample ${service} received ${name} with ${JSON.stringify(args)}.`);
    },
  };
}

async function serve(
  server: SampleServer,
  request: http.IncomingMessage,
  response: http.ServerResponse,
): Promise<void> {
  const answer = await answerOf(server, await text(request));
  response.writeHead(answer === undefined ? 202 : 200, { "content-type": "application/json" }).end(answer);
}

export async function startDemoProviders(): Promise<DemoProviders> {
  const revoked = new Set<string>();
  const down = new Set<string>();
  const lists = new Map<string, Tool[]>();
  for (const [service, toolsByKey] of Object.entries<Record<string, Tool[]>>(DEMO_TOOLS)) {
    for (const [key, tools] of Object.entries(toolsByKey)) lists.set(`${service} ${key}`, tools);
  }

  const signIn = new SampleAuthorizationServer();

  const server = http.createServer((request, response) => {
    if (signIn.owns(request.url ?? "")) {
      signIn.handle(request, response).catch(() => response.writeHead(400).end());
      return;
    }
    const service = request.url?.split("/")[1] ?? "";
    const presented = request.headers.authorization?.replace("Bearer ", "") ?? "";
    const key = service === "notes" ? (signIn.accountOf(presented) ?? "") : presented;
    const tools = lists.get(`${service} ${key}`);
    const refuse = (status: number, message: string): void => {
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ message }));
    };
    if (service === "website")
      response.writeHead(200, { "content-type": "text/html" }).end("<h1>Welcome</h1>");
    else if (service === "warehouse") serveWarehouse(request, response);
    else if (down.has(service)) refuse(503, "Down for maintenance.");
    else if (revoked.has(key)) refuse(401, "This key has been revoked.");
    else if (tools)
      serve(serverWith(service, tools), request, response).catch(() =>
        refuse(400, "This is no request of MCP."),
      );
    else refuse(401, "This key is not known.");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;

  return {
    urlOf: (service) => `http://127.0.0.1:${port}/${service}/${service === "warehouse" ? "v1" : "mcp"}`,
    revoke: (key) => void revoked.add(key),
    takeDown: (service) => void down.add(service),
    bringBack: (service) => void down.delete(service),
    alter(service, key, change) {
      const name = `${service} ${key}`;
      lists.set(name, change(lists.get(name) ?? []));
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
