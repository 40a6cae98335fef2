import { execFile, spawn } from "node:child_process";
import { on } from "node:events";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { folderOnPath } from "../../scripts/testing/programs.mjs";
import { commandLines, examplesIn, readPage } from "../fixtures/manual";
import { Caller, Gateway, PASSWORD, tenantConfig, tokenOf } from "./harness";
import { Folder } from "./harness/folder";

const EXAMPLE = "examples/agent-platform";
const HOST_TOKEN = tokenOf("platform", "operator", "host");
const gateway = new Gateway();

beforeAll(async () => {
  const config = parse(readFileSync(`${EXAMPLE}/toolscope.yaml`, "utf8"));
  // The harness writes the file to another folder.
  const [tracker] = config.tenants[0].providers;
  tracker.cwd = resolve(EXAMPLE, tracker.cwd);
  config.tenants.push(
    tenantConfig("acme", { providers: [tracker] }),
    tenantConfig("tutorial", { policy: [] }),
  );
  await gateway.start({ config, env: { HOST_TOKEN, ADMIN_PASSWORD: PASSWORD } });
});
afterAll(() => gateway.dispose());

async function outputOf(
  program: string,
  args: string[],
  { cwd, variables }: { cwd?: string; variables?: Record<string, string> } = {},
): Promise<string> {
  const tokens = { HOST_TOKEN, TOOLSCOPE_TOKEN: tokenOf("acme", "ada", "manage") };
  const env = {
    NODE_ENV: "production",
    PATH: process.env.PATH,
    TOOLSCOPE_URL: gateway.url,
    ...tokens,
    ...variables,
  } as const;
  return (await promisify(execFile)(program, args, { env, cwd })).stdout;
}

/** It only sets variables and sends requests to the server on its default address. */
function isRunnable(code: string): boolean {
  const isRequest = (line: string) => /^(curl |host\b|[A-Z_]+=\S+$)/.test(line);
  return code.includes("curl ") && !code.includes("https://") && commandLines(code).every(isRequest);
}

interface Transcript {
  readonly args: string[];
  readonly shown: RegExp;
}

/** A page's `$ node …` examples. In what they print, `…` stands for any text and a port for any port. */
function transcriptsOf(file: string): Transcript[] {
  const blocks = readPage(file).blocks.filter(({ language }) => language === "console");
  return blocks.map(({ code }) => {
    const [command, ...output] = code.split("\n");
    const literal = output.join("\n").replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
    const pattern = literal.replaceAll("…", ".+").replace(/:\d{4}\//g, ":\\d+/");
    return { args: command!.split(" ").slice(2), shown: new RegExp(`^${pattern}$`) };
  });
}

/** Starts a program for this test, and returns a function that reads the next line that it prints. */
function startProgram(args: string[]): () => Promise<string> {
  const child = spawn(process.execPath, args, { env: { NODE_ENV: "production", PORT: "0" } });
  onTestFinished(() => void child.kill());
  const lines = on(createInterface({ input: child.stdout }), "line");
  return async () => (await lines.next()).value[0];
}

it("the agent platform prints what docs/embedding.md shows", async () => {
  const [platform] = transcriptsOf("docs/embedding.md");

  expect(await outputOf(process.execPath, platform!.args)).toMatch(platform!.shown);
});

it("the tutorial's commands print what it shows, and only the approved write reaches the tracker", async () => {
  const [tracker, list, read, held, approved, heldAgain] = transcriptsOf("docs/tutorial.md");
  const nextTrackerLine = startProgram(tracker!.args);
  const greeting = await nextTrackerLine();
  expect(`${greeting}\n`).toMatch(tracker!.shown);

  // What the reader does in the dashboard.
  const admin = new Caller(gateway, "tutorial", { token: tokenOf("tutorial", "ada", "manage") });
  const url = /http\S+/.exec(greeting)![0];
  await admin.post("providers", { slug: "tracker", url, trusted: true, auth: { type: "per-user" } });
  await admin.put("members/me/connections/tracker", { secret: "tutorial-key" });
  const { secret } = await admin.post("members/me/tokens", { name: "Tutorial" });

  async function run({ args, shown }: Transcript): Promise<string> {
    const variables = { TOOLSCOPE_TENANT: "tutorial", TOOLSCOPE_TOKEN: secret };
    const output = await outputOf(process.execPath, args, { variables });
    expect(output.replace("/t/tutorial/", "/t/acme/")).toMatch(shown);
    return output;
  }

  await run(list!);
  await run(read!);
  const approval = /approvals\/[\w-]+/.exec(await run(held!))![0];
  await admin.post(approval, { decision: "once" });
  await run(approved!);
  await run(heldAgain!);

  expect(await nextTrackerLine()).toBe("Ran list_issues");
  expect(await nextTrackerLine()).toBe("Ran close_issue for APP-1");
});

it.skipIf(!folderOnPath("curl"))("the manual's curl examples succeed", async () => {
  const examples = examplesIn("sh").filter(({ code }) => isRunnable(code));
  const folder = await Folder.with({});
  // Whichever address an example names, the request goes to this test's server.
  const curl = `curl() { command curl --fail-with-body --connect-to ::${new URL(gateway.url).host} "$@"; }`;

  expect(examples.map(({ file }) => file)).toEqual(
    expect.arrayContaining(["docs/api.md", "docs/embedding.md"]),
  );
  for (const { file, code } of examples) {
    const script = `${curl}\n${code.replaceAll("http://127.0.0.1:3000", gateway.url)}`;
    await expect(outputOf("bash", ["-ec", script], { cwd: folder.path }), file).resolves.toBeTypeOf("string");
  }
});
