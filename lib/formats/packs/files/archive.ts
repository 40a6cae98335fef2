import { Problem } from "../../../core/base/problem";
import { oneLine } from "../../../core/base/text";
import { Budget, type Entry, type PackFiles, type PackLimits } from "./entries";
import { MANIFEST, pathProblem } from "./paths";
import { tarEntries, tarGzEntries } from "./tar";
import { filesOf } from "./tree";

/** The content decides the format. A plain tar is what some browsers make of a tar.gz that they download. */
async function entriesOf(source: string, archive: Buffer, limits: PackLimits): Promise<Entry[]> {
  const budget = new Budget(source, limits);
  // Loaded late, since a command on a pack in a folder would spend much of its time on that library.
  if (archive.toString("latin1", 0, 2) === "PK") return (await import("./zip")).zipEntries(archive, budget);
  if (archive.toString("hex", 0, 2) === "1f8b") return tarGzEntries(archive, budget, limits);
  if (archive.toString("latin1", 257, 262) === "ustar") return tarEntries(archive, budget);
  throw pathProblem(source, "is not a zip or tar.gz archive");
}

/** Archivers usually wrap the pack in a folder, so its root is wherever the topmost manifest is. */
function rootOf(source: string, entries: readonly Entry[]): string {
  const depthOf = (root: string): number => root.split("/").length;
  const [root, second] = entries
    .filter(({ path }) => path === MANIFEST || path.endsWith(`/${MANIFEST}`))
    .map(({ path }) => path.slice(0, -MANIFEST.length))
    .sort((left, right) => depthOf(left) - depthOf(right));
  if (root === undefined) {
    throw pathProblem(source, `has no ${MANIFEST}: check that hidden folders went into the archive`);
  }
  if (second !== undefined && second !== root && depthOf(second) === depthOf(root)) {
    throw pathProblem(source, `holds more than one pack: ${oneLine(`${root} and ${second}`, 300)}`);
  }
  return root;
}

/** Unpacks into memory: nothing in an archive ever names a place on disk. */
export async function readArchive(source: string, archive: Buffer, limits: PackLimits): Promise<PackFiles> {
  const entries = await entriesOf(source, archive, limits).catch((error: unknown) => {
    if (error instanceof Problem || !(error instanceof Error)) throw error;
    throw pathProblem(source, `is damaged, or not a zip or tar.gz archive: ${oneLine(error.message, 80)}`);
  });
  const root = rootOf(source, entries);
  const inside = entries
    .filter(({ path }) => path.startsWith(root))
    .map((entry) => ({ ...entry, path: entry.path.slice(root.length) }));
  return filesOf(source, inside, limits);
}
