// The home folder holds its user's keys and papers under names that nobody can list, so a program sees there only
// what it is known to need.
import { homedir } from "node:os";
import path from "node:path";
import { isWithin, linksTo, realPaths, statOf } from "./paths";

/** Where languages and their packages are installed. */
const RUNTIMES = [
  ...[".nvm", ".fnm", ".volta", ".nodenv", ".bun", ".deno", ".npm-global", ".node_modules", "node_modules"],
  ...[".pyenv", ".virtualenvs", ".conda", "miniconda3", "anaconda3", "miniforge3", "micromamba"],
  ...[".asdf", ".tool-versions", ".rbenv", ".gem/ruby", ".rustup", ".sdkman", ".dotnet", ".nuget/packages"],
  ...["bin", "lib", "pipx"].map((name) => `.local/${name}`),
  ...["pipx", "pnpm", "fnm", "mise", "virtualenvs", "uv/python", "uv/tools"].map(
    (name) => `.local/share/${name}`,
  ),
  ...[".config/uv/.python-version", "Library/Python", "Library/pnpm"],
];

/** These hold keys beside programs, so a program in one opens only its own part. */
const MIXED = [
  ...[".local", ".config", ".cache", ".npm", ".cargo", ".gem", ".docker"],
  ...[".claude", ".codex", ".cursor", "Library"],
];

/** Where the programs in a `bin` folder keep their other parts. */
const BESIDE_BIN = ["lib", "lib64", "libexec", "pyvenv.cfg"];
const BESIDE_SCRIPT = ["node_modules", "package.json"];

export function inHome(names: readonly string[]): string[] {
  return names.map((name) => path.join(homedir(), name));
}

export function runtimesInHome(): string[] {
  return inHome(RUNTIMES);
}

/** No more than this of a folder on `PATH`, since many tools keep their login next to their `bin`. */
export function installedAt(bin: string): string[] {
  return [bin, ...BESIDE_BIN.map((name) => path.join(path.dirname(bin), name))];
}

/** Code loads other files from around it, so it needs the whole folder of `common` that it is in. */
export function surroundingsOf(code: readonly string[], common: string): string[] {
  // A Python environment lies around the link to its interpreter, and not where that leads.
  const links = code.flatMap((file) => linksTo(file)).map((link) => link.path);
  const places = [...realPaths(code), ...links.filter((link) => statOf(link)?.isFile())]
    .filter((file) => file !== common && isWithin(file, common))
    .flatMap((file) => {
      const steps = path.relative(common, file).split(path.sep);
      const depth = MIXED.includes(steps[0] ?? "") ? 3 : 1;
      const names = steps.length === 1 ? [...steps, ...BESIDE_SCRIPT] : [path.join(...steps.slice(0, depth))];
      return names.map((name) => path.join(common, name));
    });
  return realPaths(places);
}
