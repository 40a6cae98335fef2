import { randomUUID } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { PACKAGE_ROOT } from "../../../lib/core/base/package";
import { surroundingsOf } from "../../../lib/upstream/stdio/sandbox/home";
import { commandLines, HAS_SANDBOX, isRunning, KEY_IN_ENV } from "../../fixtures/stdio-provider";
import { ADA_KEY, BOB_KEY, Gateway, seen, stateOf, Tenant, tenantConfig, useGateway } from "../harness";
import { CONFIG_FILE } from "../harness/gateway";
import { createPreparedStorage } from "../harness/storage";
import { operated, program, said, withProgram } from "./stdio-team";

const PATIENT = { timeout: 50, turnBudget: 50 };
const IS_LINUX = process.platform === "linux";
const REFUSED = { error: expect.stringMatching(/^E(ACCES|BUSY|NOENT|PERM|ROFS|XDEV)$/) };
const DONE = { value: null };

afterEach(() => void vi.unstubAllEnvs());

/** By default in the checkout, which unlike the temp folder is read-only to a program. */
function scratch(parent = path.join(PACKAGE_ROOT, "test-results")): string {
  mkdirSync(parent, { recursive: true });
  const folder = realpathSync(mkdtempSync(path.join(parent, "toolscope-sandbox-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A file server with these folders in its arguments, and Bob's way to call `node:fs` in it. */
async function fileServer(tenant: Tenant, folders: string[] = [], more: object = {}) {
  const { definition } = program({ fileTools: true });
  const team = await withProgram(tenant, {}, { args: [...definition.args, ...folders], ...more });
  const fs = (call: string, ...args: unknown[]) => said(team.bob.mcp(), "fs", { call, args });
  return { ...team, fs };
}

async function ownGateway(gateway = new Gateway()): Promise<Tenant> {
  onTestFinished(() => gateway.dispose());
  await gateway.start({ config: { discovery: PATIENT, tenants: [tenantConfig("acme", operated("acme"))] } });
  return new Tenant(gateway, "acme");
}

it("shows a program the Python environment whose interpreter is a link out of the home folder", () => {
  const home = scratch();
  const interpreter = path.join(home, "tracker/.venv/bin/python");
  mkdirSync(path.dirname(interpreter), { recursive: true });
  symlinkSync("/bin/sh", interpreter);
  expect(surroundingsOf([interpreter], home)).toEqual([path.join(home, "tracker")]);
});

describe.skipIf(!HAS_SANDBOX)("a program in the sandbox", () => {
  const gateway = useGateway({ everyTenant: operated, discovery: PATIENT });

  function privateFiles() {
    const { folder, dataDir } = gateway.storage!;
    const kept = path.join(dataDir, "kept");
    mkdirSync(dataDir, { recursive: true });
    writeFileSync(kept, "private");
    writeFileSync(path.join(folder, ".env"), "private");
    return { folder, dataDir, kept, config: path.join(folder, CONFIG_FILE), env: path.join(folder, ".env") };
  }

  it("reaches neither the data folder nor the config file, though their folder is named", async () => {
    const { folder, dataDir, kept, config, env } = privateFiles();
    const { fs } = await fileServer(gateway.tenant(), [folder, dataDir, config]);
    const link = path.join(folder, "link");

    for (const file of [kept, config, env]) {
      expect(await fs("symlinkSync", file, link)).toEqual(DONE);
      for (const way of [file, link, `/proc/self/root${file}`, `/proc/1/root${file}`]) {
        expect(await fs("readFileSync", way, "utf8"), way).toEqual(REFUSED);
        expect(await fs("writeFileSync", way, "changed"), way).toEqual(REFUSED);
      }
      rmSync(link);
      expect(await fs("linkSync", file, link)).toEqual(REFUSED);
    }
    for (const moved of [dataDir, config, folder]) {
      expect(await fs("renameSync", moved, `${moved}-moved`), moved).toEqual(REFUSED);
    }
    expect(readFileSync(kept, "utf8")).toBe("private");
  });

  it("reads them once an operator sets sandbox: false", async () => {
    const { kept } = privateFiles();
    const { ada, fs } = await fileServer(gateway.tenant());
    expect(await fs("readFileSync", kept, "utf8")).toEqual(REFUSED);

    await ada.patch("providers/local", { sandbox: false });

    expect(await fs("readFileSync", kept, "utf8")).toEqual({ value: "private" });
  });

  it("does not read a config file that an editor replaced while it ran", async () => {
    const { config } = privateFiles();
    const { fs } = await fileServer(gateway.tenant());
    expect(await fs("readFileSync", config, "utf8")).toEqual(REFUSED);

    writeFileSync(`${config}.new`, readFileSync(config));
    renameSync(`${config}.new`, config);

    expect(await fs("readFileSync", config, "utf8")).toEqual(REFUSED);
  });

  it("cannot swap the link through which the server finds its data folder", async () => {
    const [own, parent] = [new Gateway(), scratch(tmpdir())];
    const storage = await createPreparedStorage();
    const link = path.join(parent, "link");
    symlinkSync(storage.folder, link);
    own.storage = { ...storage, dataDir: path.join(link, "data") };
    const { fs } = await fileServer(await ownGateway(own), [parent]);

    expect(await fs("unlinkSync", link)).toEqual(REFUSED);
    expect(await fs("writeFileSync", path.join(storage.dataDir, "new"), "")).toEqual(REFUSED);
  });

  it("writes to the folders that its definition names, moves files within them, and has the network", async () => {
    const [inArgs, inOption, inEnv, cwd] = [scratch(), scratch(), scratch(), scratch()];
    const { folder } = privateFiles();
    const more = { cwd, env: { STATE_FILE: path.join(inEnv, "state.json") } };
    const { bob, fs } = await fileServer(gateway.tenant(), [inArgs, `--root=${inOption}`, folder], more);

    for (const named of [inArgs, inOption, inEnv, cwd, folder]) {
      expect(await fs("writeFileSync", path.join(named, "note"), "text"), named).toEqual(DONE);
      expect(readFileSync(path.join(named, "note"), "utf8")).toBe("text");
    }
    mkdirSync(path.join(folder, "moved"));
    expect(await fs("renameSync", path.join(folder, "note"), path.join(folder, "moved/note"))).toEqual(DONE);
    expect(await said(bob.mcp(), "fetch", { url: `${gateway.url}/readyz` })).toBe(200);
  });

  it("changes nothing that runs at the next start, though it is named", async () => {
    const [home, bin] = [scratch(), scratch(tmpdir())];
    writeFileSync(path.join(home, ".npmrc"), "");
    vi.stubEnv("HOME", home);
    vi.stubEnv("PATH", `${process.env.PATH}:${bin}`);
    const code = ["", "dist", "node_modules/zod"].map((part) => path.join(PACKAGE_ROOT, part));
    const { ada, fs } = await fileServer(gateway.tenant());
    const mayWrite = (file: string) => fs("accessSync", file, 2);

    expect(await mayWrite(home)).toEqual(REFUSED);

    const { args } = await ada.get("providers/local");
    await ada.patch("providers/local", { args: [...args, "/", home, bin, ...code] });
    expect(await mayWrite(home)).toEqual(DONE);
    for (const file of [...code, bin, process.execPath, "/etc", path.join(home, ".npmrc")]) {
      expect(await mayWrite(file), file).toEqual(REFUSED);
    }
  });

  it("sees in the home folder only its code, what runs that, and what is named", async () => {
    const home = scratch();
    const at = (name: string) => path.join(home, name);
    const hidden = [
      ".ssh/id_ed25519",
      ".claude.json",
      ".config/gh/hosts.yml",
      ".cargo/credentials",
      ".gem/credentials",
      ".fly/config.yml",
      ".npm/_logs/debug.log",
      ".cache/huggingface/token",
      "papers/tax",
    ];
    const shown = [
      "dotfiles/npmrc",
      ".pyenv/python",
      ".cargo/bin/tool",
      ".fly/bin/fly",
      ".fly/lib/part",
      "src/lib/part",
      "papers/notes/a",
      ".kube/config",
      ".config/pnpm/rc",
      ".bunfig.toml",
    ];
    for (const name of [...hidden, ...shown, "src/server/main.js"]) {
      mkdirSync(path.dirname(at(name)), { recursive: true });
      writeFileSync(at(name), name);
    }
    symlinkSync("dotfiles/npmrc", at(".npmrc"));
    const planted = path.join(scratch(tmpdir()), "plugin.js");
    symlinkSync(at(".ssh/id_ed25519"), planted);
    vi.stubEnv("HOME", home);
    vi.stubEnv("PATH", `${process.env.PATH}:${at(".cargo/bin")}:${at(".fly/bin")}`);
    const named = [at("src/server/main.js"), at("papers/notes"), planted, "--endpoint=/mcp"];
    const { fs } = await fileServer(gateway.tenant(), named, { env: { KUBECONFIG: at(".kube/config") } });
    const read = (name: string) => fs("readFileSync", at(name), "utf8");

    for (const name of shown) expect(await read(name)).toEqual({ value: name });
    expect(await read(".npmrc")).toEqual({ value: "dotfiles/npmrc" });
    writeFileSync(at(".made-later"), "");
    for (const name of [...hidden, ".made-later"]) expect(await read(name), name).toEqual(REFUSED);
  });

  it("keeps its temp files and its cache from other members and other providers", async () => {
    vi.stubEnv("HOME", scratch());
    const tenant = gateway.tenant();
    const { ada, bob, fs } = await fileServer(tenant);
    await ada.post("providers", { slug: "other", ...program({ fileTools: true }).definition });
    const { env } = await said(bob.mcp(), "whoami");
    const temp = env.TMPDIR ?? "/tmp";
    const usual = IS_LINUX ? ["/tmp", "/var/tmp", path.join(env.HOME, ".cache")] : [];
    const notes = [temp, env.XDG_CACHE_HOME, ...usual].map((folder) =>
      path.join(folder, `${tenant.slug}-note`),
    );
    const ofOperator = path.join(scratch(tmpdir()), "note");
    writeFileSync(ofOperator, "text");

    for (const note of notes) {
      const read = { call: "readFileSync", args: [note, "utf8"] };
      expect(await fs("writeFileSync", note, "Bob's"), note).toEqual(DONE);
      expect(await said(bob.mcp(), "fs", read)).toEqual({ value: "Bob's" });
      expect(await said(ada.mcp(), "fs", read), note).toEqual(REFUSED);
      expect(await said(bob.mcp(), "fs", read, "other"), note).toEqual(REFUSED);
    }
    expect(await fs("readFileSync", ofOperator, "utf8")).toEqual(REFUSED);
    await ada.send("DELETE", "providers/other");
  });

  it("finds its cache again after a restart, until its member or provider is gone", async () => {
    const { ada, bob, cy, fs } = await fileServer(gateway.tenant());
    const cacheOf = async (member: typeof bob) => (await said(member.mcp(), "whoami")).env.XDG_CACHE_HOME;
    const caches = [await cacheOf(bob), await cacheOf(cy)];
    const note = path.join(caches[0], "note");
    await fs("writeFileSync", note, "kept");
    const ofOperator = path.resolve(caches[0], "../../of-the-operator");
    mkdirSync(ofOperator);
    const ofOtherStore = path.resolve(caches[0], "../../..", randomUUID(), randomUUID());
    mkdirSync(ofOtherStore, { recursive: true });
    const afterUpkeep = async () => {
      // Only the first of these is a whole sweep. The others look at this replica's own disk.
      await gateway.runtime.upkeep.runIfDue();
      return caches.map((cache) => existsSync(cache));
    };

    await bob.mcp().call("local__crash");
    expect(await afterUpkeep()).toEqual([true, true]);
    expect(await fs("readFileSync", note, "utf8")).toEqual({ value: "kept" });

    await gateway.runtime.store.db.member.delete({ where: { id: path.basename(caches[1]) } });
    expect(await afterUpkeep()).toEqual([true, false]);

    await ada.send("DELETE", "providers/local");
    expect(await afterUpkeep()).toEqual([false, false]);
    expect([ofOperator, ofOtherStore].map((folder) => existsSync(folder))).toEqual([true, true]);

    utimesSync(path.dirname(ofOtherStore), 0, 0);
    await afterUpkeep();
    expect(existsSync(ofOtherStore)).toBe(false);
  });

  it("keeps what bunx installs in the temp folder over a restart, for that member alone", async () => {
    const bunx = path.join(scratch(), "bunx");
    symlinkSync(process.execPath, bunx);
    const { ada, bob, fs } = await fileServer(gateway.tenant(), [], { command: bunx });
    const { env } = await said(bob.mcp(), "whoami");
    const note = path.join(env.TMPDIR ?? "/tmp", "note");
    await fs("writeFileSync", note, "kept");

    await bob.mcp().call("local__crash");

    expect(await fs("readFileSync", note, "utf8")).toEqual({ value: "kept" });
    expect(await said(ada.mcp(), "fs", { call: "readFileSync", args: [note] })).toEqual(REFUSED);
  });

  it("keeps what it writes to a named place in the temp folder, also one that is not there yet", async () => {
    const [inJson, inOption] = [
      path.join(scratch(tmpdir()), "a/note"),
      path.join(scratch(tmpdir()), "b/c/note"),
    ];
    const { fs } = await fileServer(gateway.tenant(), [
      JSON.stringify({ file: inJson }),
      `--file=${inOption}`,
    ]);

    for (const file of [inJson, inOption]) {
      await fs("writeFileSync", file, "text");
      expect(readFileSync(file, "utf8")).toBe("text");
    }
  });

  it.skipIf(!IS_LINUX)(
    "reads npm's settings without the operator's login, unless they are named",
    async () => {
      const settings = path.join(scratch(), ".npmrc");
      const registry = "registry=https://npm.acme.example/\n";
      const withLogin = `${registry}//npm.acme.example/:_authToken=of-the-operator\n`;
      writeFileSync(settings, registry);
      vi.stubEnv("HOME", path.dirname(settings));
      const { ada, fs } = await fileServer(gateway.tenant());
      const read = () => fs("readFileSync", settings, "utf8");
      expect(await read()).toEqual({ value: registry });

      writeFileSync(settings, withLogin);
      expect(await read()).toEqual({ value: registry });
      writeFileSync(`${settings}.new`, `${withLogin}fund=false\n`);
      renameSync(`${settings}.new`, settings);
      expect(await read()).toEqual({ value: `${registry}fund=false\n` });

      await ada.patch("providers/local", { env: { NPM_CONFIG_USERCONFIG: settings } });
      expect(await read()).toEqual({ value: `${withLogin}fund=false\n` });
    },
  );

  it.skipIf(!IS_LINUX)(
    "reads settings that have only its own variables, and the authority that they name",
    async () => {
      const home = scratch();
      const usable = "cafile=${HOME}/acme.pem\n//a.example/:_authToken=${KEY}\n";
      writeFileSync(path.join(home, ".npmrc"), `${usable}//b.example/:_authToken=\${NOT_GIVEN}\n`);
      for (const name of ["acme.pem", "key.pem"]) writeFileSync(path.join(home, name), name);
      vi.stubEnv("HOME", home);
      const { bob, fs } = await fileServer(gateway.tenant(), [], { auth: KEY_IN_ENV });
      await bob.connect(BOB_KEY, { provider: "local" });
      const read = (name: string) => fs("readFileSync", path.join(home, name), "utf8");

      expect(await read(".npmrc")).toEqual({ value: usable });
      expect(await read("acme.pem")).toEqual({ value: "acme.pem" });
      expect(await read("key.pem")).toEqual(REFUSED);
    },
  );

  it("gains no folder from a member's secret, or from a link that a program could have made", async () => {
    const [other, link] = [scratch(), path.join(scratch(tmpdir()), "link")];
    symlinkSync(other, link);
    const { bob, fs } = await fileServer(gateway.tenant(), [link], { auth: KEY_IN_ENV });
    await bob.connect(other, { provider: "local" });

    expect(await fs("writeFileSync", path.join(other, "note"), "")).toEqual(REFUSED);
  });

  it.skipIf(!IS_LINUX)("sees no process but its own, and has its key on no command line", async () => {
    const { ada, bob, fs } = await fileServer(gateway.tenant(), [], { auth: KEY_IN_ENV });
    await ada.connect(ADA_KEY, { provider: "local" });
    await bob.connect(BOB_KEY, { provider: "local" });
    await ada.turn();

    const { value: entries } = await fs("readdirSync", "/proc");

    expect(entries.filter((name: string) => /^\d+$/.test(name))).toEqual(["1", "2"]);
    const { value: environment } = await fs("readFileSync", "/proc/2/environ", "utf8");
    expect(environment).not.toContain(ADA_KEY);
    const wrappers = [...commandLines().values()].filter((line) => line.includes(gateway.storage!.dataDir));
    expect(wrappers.length).toBeGreaterThanOrEqual(2);
    expect(wrappers.join()).not.toMatch(new RegExp(`${ADA_KEY}|${BOB_KEY}`));
  });

  it.skipIf(!IS_LINUX)("names the signal that ended it, and leaves not even a daemon behind", async () => {
    const { bob } = await fileServer(gateway.tenant());
    const tree = await said(bob.mcp(), "children");
    expect(tree.filter(isRunning)).toHaveLength(3);

    const { result } = await bob.mcp().call("local__crash");

    expect(result.content[0].text).toContain("was ended by SIGKILL");
    await expect.poll(() => tree.filter(isRunning)).toEqual([]);
  });

  it("says so when its folder is hidden", async () => {
    const { bob } = await withProgram(gateway.tenant(), {}, { cwd: privateFiles().dataDir });

    expect(stateOf(await bob.turn(), "local").failure?.message).toContain("the sandbox hides its folder");
  });
});

it.skipIf(!IS_LINUX)(
  "without a sandbox a program starts only with sandbox: false, and both remedies are named",
  async () => {
    const bin = scratch(tmpdir());
    const tenant = await ownGateway();
    vi.stubEnv("PATH", bin);
    const { local, ada, bob, cy } = await withProgram(tenant, {}, { sandbox: undefined });
    const remedies = "An operator can install bubblewrap and allow user namespaces, or set sandbox: false";
    const failureWith = (cause: string) => ({
      status: "failed",
      failure: { message: expect.stringContaining(`(${cause}). ${remedies}`) },
    });

    expect(stateOf(await bob.turn(), "local")).toMatchObject(failureWith("bubblewrap is not installed"));

    const refusal = "bwrap: setting up uid map: Permission denied";
    writeFileSync(path.join(bin, "bwrap"), `#!/bin/sh\necho '${refusal}' >&2; exit 1`, { mode: 0o755 });
    expect(stateOf(await cy.turn(), "local")).toMatchObject(failureWith(refusal));
    expect(local.pids).toEqual([]);

    await ada.patch("providers/local", { sandbox: false });
    expect(seen(await bob.turn(), "local").status).toBe("fresh");
  },
);
