// The home folder holds its user's keys and papers under names that nobody can list, so a program sees there only
// what it is known to need.
import { homedir } from "node:os";
import path from "node:path";
import { isWithin, linksTo, realPaths, statOf } from "./paths";

/** Where languages and their packages are installed, and the settings without which none could be fetched. */
const RUNTIMES = [
  ...[".nvm", ".fnm", ".volta", ".nodenv", ".bun", ".deno", ".npm-global", ".node_modules", "node_modules"],
  ...[".pyenv", ".virtualenvs", ".conda", "miniconda3", "anaconda3", "miniforge3", "micromamba"],
  ...[".asdf", ".tool-versions", ".rbenv", ".gem/ruby", ".rustup", ".sdkman", ".dotnet", ".nuget/packages"],
  ...["bin", "lib", "pipx"].map((name) => `.local/${name}`),
  ...["pipx", "pnpm", "fnm", "mise", "virtualenvs"].map((name) => `.local/share/${name}`),
  ...["uv", "pip", "mise"].map((name) => `.config/${name}`),
  ...[".npmrc", ".pip", ".gitconfig", "Library/Python", "Library/pnpm"],
];

/** These hold keys beside programs, so a program in one opens only its own part. */
const MIXED = [".local", ".config", ".cargo", ".gem", ".docker", ".claude", ".codex", ".cursor", "Library"];

/** Where the programs in a `bin` folder keep their other parts. */
const BESIDE_BIN = ["lib", "lib64", "libexec", "pyvenv.cfg"];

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

/** Code loads other files from around it, so it needs the whole folder of `home` that it is in. */
export function surroundingsOf(code: readonly string[], home: string): string[] {
  // A Python environment lies around the link to its interpreter, and not where that leads.
  const links = code.flatMap((file) => linksTo(file)).map((link) => link.path);
  const folders = [...realPaths(code), ...links.filter((link) => statOf(link)?.isFile())]
    .filter((file) => file !== home && isWithin(file, home))
    .map((file) => {
      const steps = path.relative(home, file).split(path.sep);
      const depth = MIXED.includes(steps[0] ?? "") ? 3 : 1;
      return path.join(home, ...steps.slice(0, depth));
    });
  return realPaths(folders);
}
