import { CommanderError } from "commander";
import { Problem } from "../../core/base/problem";
import { complain, messageOf } from "./output";
import { program } from "./program";

const BAD_INPUT = 2;

/** Returns the exit code of a command that was cut short. One that runs to its end sets `process.exitCode` itself. */
export async function runCommand(args: readonly string[]): Promise<number | undefined> {
  try {
    await program.parseAsync(args, { from: "user" });
    return undefined;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_INPUT;
    complain(messageOf(error));
    return error instanceof Problem && error.status < 500 ? BAD_INPUT : 1;
  }
}
