import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { expect, onTestFinished } from "vitest";

export interface Exit {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** As in vitest.config.ts, the flags save a short-lived server CPU. */
export const FLAGS = ["--liftoff-only", "--no-turbofan", "--min-semi-space-size=16"];
export const NODE = [process.execPath, ...FLAGS];
const BIN = resolve("bin/toolscope.js");

/** The developer's own settings must not reach a command. Loading extra certificates would slow each start. */
export function environmentWith(env: Record<string, string>): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(TOOLSCOPE_|OTEL_|DATABASE_URL|NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY)/i.test(name),
  );
  return { ...Object.fromEntries(inherited), NODE_ENV: "production", ...env };
}

/** The `toolscope` command as a process. */
export class Program {
  stdout = "";
  stderr = "";
  readonly exit: Promise<Exit>;
  private readonly child: ChildProcess;

  constructor(
    args: string[],
    env: Record<string, string> = {},
    cwd?: string,
    [node, ...script] = [...NODE, BIN],
  ) {
    this.child = spawn(node!, [...script, ...args], {
      cwd,
      env: environmentWith(env),
      stdio: ["ignore", "pipe", "pipe"],
    });
    this.child.stdout!.setEncoding("utf8").on("data", (chunk: string) => (this.stdout += chunk));
    this.child.stderr!.setEncoding("utf8").on("data", (chunk: string) => (this.stderr += chunk));
    this.exit = once(this.child, "close").then(([code]) => ({
      code,
      stdout: this.stdout,
      stderr: this.stderr,
    }));
  }

  /** Waits until standard output matches. */
  async printed(pattern: RegExp): Promise<string> {
    const output = () => this.stdout + this.stderr;
    await expect
      .poll(() => this.child.exitCode !== null || pattern.test(this.stdout), { timeout: 150_000 })
      .toBe(true);
    expect(this.stdout, output()).toMatch(pattern);
    return pattern.exec(this.stdout)![0];
  }

  /** Waits until it serves. */
  async ready(): Promise<{ url: string }> {
    return { url: await this.printed(/http:\/\/127\.0\.0\.1:\d+(?=\D)/) };
  }

  stop(signal: NodeJS.Signals): Promise<Exit> {
    this.child.kill(signal);
    return this.exit;
  }
}

/** One that ends with the test at the latest. */
export class Command extends Program {
  constructor(...options: ConstructorParameters<typeof Program>) {
    super(...options);
    onTestFinished(async () => void (await this.stop("SIGKILL")));
  }
}

export function run(args: string[], env: Record<string, string> = {}, cwd?: string): Promise<Exit> {
  return new Command(args, env, cwd).exit;
}

/** Exit code 2, with the cause on standard error and no stack trace. */
export function expectBadInput(exit: Exit, cause: RegExp): void {
  expect(exit).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(cause) });
  expect(exit.stderr).not.toMatch(/^\s+at /m);
}

/** The error behind such an exit, for a test that runs the command's work in its own process. */
export function refusal(cause: RegExp): object {
  return {
    status: expect.toSatisfy((status) => status >= 400 && status < 500),
    message: expect.stringMatching(cause),
  };
}
