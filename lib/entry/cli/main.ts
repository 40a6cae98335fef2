import { runCommand } from "./run";

const exitCode = await runCommand(process.argv.slice(2));
if (exitCode !== undefined) process.exit(exitCode);
