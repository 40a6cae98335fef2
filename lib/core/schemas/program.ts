// The part of a provider's definition that only a stdio provider has.
import { z } from "zod";
import { compareText } from "../base/text";

export const SECRET_NAME = /key|token|secret|passw|credential/i;
const MIN_SECRET_LENGTH = 8;
const ABSOLUTE_PATH = /^([/\\]|[A-Za-z]:[/\\])/;

/** Whoever sets one of these chooses what the process runs. */
export const STEERING_VARIABLE =
  /^(PATH|HOME|SHELL|ENV|BASH_ENV|NODE_(OPTIONS|PATH)|PYTHON(PATH|HOME|STARTUP)|RUBY(OPT|LIB)|PERL5(OPT|LIB)|_?JAVA_(TOOL_)?OPTIONS|(LD|DYLD)_\w+)$/i;

function literal(maxLength: number): z.ZodString {
  return z
    .string({ error: "must be text: put it in quotes" })
    .max(maxLength)
    .refine((value) => !/[\0\p{Cs}]/u.test(value), "must not contain NUL or broken Unicode");
}

export const variableName = z
  .string()
  .regex(/^[A-Za-z_][\w.-]{0,127}$/, "must be the name of an environment variable");

export const programFields = {
  command: z
    .string({ error: "must be one program's name or path, with its arguments in args" })
    .trim()
    .min(1, "must not be empty")
    .max(4096)
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must be one line of text")
    .nullable()
    .describe(
      "Makes this a stdio provider, which only operators may add or change. It runs without a shell.",
    ),
  args: z.array(literal(32_768)).max(256),
  env: z.record(variableName, literal(32_768)).describe("Not secret: secrets go in auth."),
  cwd: literal(4096).min(1, "must not be empty").nullable(),
  sandbox: z.boolean().describe("False runs the program with all the rights of the server's user."),
  shared: z.boolean().describe("One process serves the whole tenant. It takes no member's own credential."),
};

export interface Location {
  readonly url: string | null;
  readonly command: string | null;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly cwd: string | null;
}

export function isAbsolutePath(path: string): boolean {
  return ABSOLUTE_PATH.test(path);
}

/** What a secret is given to. Arguments, variables and folder each decide what a command really runs. */
export function originOf({ url, command, args, env, cwd }: Location): string {
  if (url !== null) return new URL(url).origin;
  const variables = Object.entries(env).sort(([one], [other]) => compareText(one, other));
  return JSON.stringify([command, args, variables, cwd]);
}

export const STDIO_ORIGIN = "stdio:";

/** The origin as every member may see it: people do put passwords into arguments. */
export function shownOriginOf(location: Location): string {
  return location.command === null ? originOf(location) : STDIO_ORIGIN + location.command;
}

/** Values that belong in auth, by their names. They are kept out of a process's output all the same. */
export function likelySecrets(env: Location["env"]): string[] {
  return Object.entries(env)
    .filter(([name, value]) => SECRET_NAME.test(name) && value.length >= MIN_SECRET_LENGTH)
    .flatMap(([, value]) => value.split(/[\r\n]+/).filter((line) => line.length >= MIN_SECRET_LENGTH));
}

/** Some servers take their key in the address, which members are not shown but an error may repeat. */
export function likelySecretsInAddress(url: string): string[] {
  return likelySecrets(Object.fromEntries(new URL(url).searchParams));
}

/** Those that `env` does not set. Programs read many variables in either case, so its own replaces both. */
export function variablesNotIn(env: Location["env"], offered: Location["env"]): Record<string, string> {
  const own = Object.keys(env).map((name) => name.toUpperCase());
  return Object.fromEntries(Object.entries(offered).filter(([name]) => !own.includes(name.toUpperCase())));
}
