import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtemp, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, it } from "vitest";
import { STATUSES } from "../../lib/core/base/fields";
import { Command, expectBadInput, NODE } from "../integration/harness/command";
import { signInByForm } from "../integration/harness/form-sign-in";
import { expectPage } from "./page";

let project: string;
let installed: string;
let packed: string[];

async function npm(args: string[], cwd: string): Promise<string> {
  // What `npm test` tells its children would point this npm back at the checkout.
  const env = Object.entries(process.env).filter(
    ([name]) => !/^npm_(config_local_prefix|package_)/.test(name),
  );
  const options = { cwd, env: Object.fromEntries(env) as NodeJS.ProcessEnv, maxBuffer: 2 ** 24 };
  return (await promisify(execFile)("npm", args, { ...options, shell: process.platform === "win32" })).stdout;
}

beforeAll(async () => {
  project = await mkdtemp(join(tmpdir(), "toolscope-install-"));
  installed = join(project, "node_modules/toolscope");
  const [tarball] = JSON.parse(await npm(["pack", "--json", "--pack-destination", project], "."));
  packed = tarball.files.map(({ path }: { path: string }) => path);
  await writeFile(join(project, "package.json"), "{}");
  await npm(["install", "--prefer-offline", "--no-audit", "--no-fund", `./${tarball.filename}`], project);
});
afterAll(() => rm(project, { recursive: true, force: true }));

function toolscope(args: string[], env: Record<string, string> = {}): Command {
  return new Command(args, env, project, [...NODE, join(project, "node_modules/.bin/toolscope")]);
}

it("holds no source, source map or path of this machine, and installs no browser library", async () => {
  expect(packed).toContain("config.schema.json");
  expect(packed.filter((path) => /\.(map|tsx?)$|^(lib|tests|bench)\/|stamp|cache/.test(path))).toEqual([]);
  const naming: string[] = [];
  for (const path of packed) {
    const text = await readFile(join(installed, path), "utf8");
    if ([`"${process.cwd()}"`, `"${process.cwd()}/`].some((name) => text.includes(name))) naming.push(path);
  }
  expect(naming).toEqual([]);
  const needless = ["lucide-react", "recharts", "radix-ui", "@tanstack", "typescript", "prisma"];
  expect(needless.filter((name) => existsSync(join(project, "node_modules", name)))).toEqual([]);
});

it("serves its setup page, keeps its store and a private root key in the working folder, and refuses a second server there", async () => {
  const dataDir = join(project, ".toolscope");
  const first = toolscope(["serve", "--port", "0"]);
  const { url } = await first.ready();

  await expectPage(await first.printed(/http\S+\/setup#\S+/));
  expect(existsSync(join(dataDir, "store"))).toBe(true);
  const keyFiles = (await readdir(dataDir)).filter((name) => /key|secret/.test(name));
  expect(keyFiles).toHaveLength(1);
  expect((await stat(join(dataDir, keyFiles[0]!))).mode & 0o777).toBe(0o600);

  expectBadInput(await toolscope(["serve", "--port", "0", "--data-dir", dataDir]).exit, new RegExp(dataDir));
  expect((await fetch(`${url}/readyz`)).status).toBe(200);
  await fetch(`${url}/api/auth/session`, { headers: { cookie: "next-auth.session-token=unreadable" } });
  const { code, stdout, stderr } = await first.stop("SIGINT");
  expect(code).toBe(0);
  expect(stdout).toMatch(/^Toolscope is running at \S+\n\n[^\n]+\n\S+\n$/);
  expect(stderr).toContain("JWT_SESSION_ERROR");
  for (const line of stderr.trim().split("\n")) expect(JSON.parse(line)).toHaveProperty("level");
});

it("runs the demo, which shows every status, a stdio program and an OpenAPI service, and leaves DATABASE_URL alone", async () => {
  const demo = toolscope(["demo", "--port", "0"], { DATABASE_URL: "postgresql://127.0.0.1:1/none" });
  const server = await demo.ready();
  const [, email, , password] = (await demo.printed(/Email: +\S+ +Password: \S+/)).split(/ +/);
  const admin = await signInByForm(server, email!, password!, "acme");

  await expectPage(`${server.url}/t/acme/tools`, admin.credential.cookie);
  const members = await admin.items("members");
  const views = await Promise.all(members.map(({ member }) => admin.view(undefined, member)));
  const statuses = new Set(views.flatMap((view) => view.providers.map(({ status }) => status)));
  expect([...statuses].sort()).toEqual([...STATUSES].sort());
  expect((await admin.get("overview")).providers).toContainEqual(
    expect.objectContaining({ provider: "jotter", health: "answering" }),
  );
  expect(await admin.items("projections")).toMatchObject([
    {
      outcomes: { aligned: 1, ambiguous: 1, unresolved: 1 },
      unenforcedDenies: ["mcp__Pager__page_everyone"],
    },
  ]);
  expect((await admin.post("overlays/refresh", { member: "me", provider: "tracker" })).failed).toBe(0);
  const providers = async () => (await admin.turn()).tools.map(({ provider }) => provider);
  await expect.poll(providers, { timeout: 30_000 }).toEqual(expect.arrayContaining(["jotter", "warehouse"]));
  expect((await demo.stop("SIGTERM")).code).toBe(0);
});
