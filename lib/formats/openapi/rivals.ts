// A path variable must not lead to another operation, which policy may judge otherwise: where there is
// `GET /notes/purge`, a service takes `GET /notes/{id}` with the id `purge` for that.
import { groupBy } from "../../core/base/collections";
import type { Operation } from "./operations";
import { VARIABLE } from "./parameters";

/** Without the names of variables, and in lower case, which many services do not tell apart. */
function segmentsOf(path: string): string[] {
  const [bare = ""] = path.split(/[?#]/);
  const segments = bare.replace(VARIABLE, "{}").toLowerCase().split("/");
  return segments.filter((segment) => segment !== "");
}

function isVariable(segment: string | undefined): boolean {
  return segment?.includes("{}") ?? false;
}

/** Where both fit a request, a service prefers the path that first has a word for the other's variable. */
function overtakes(other: readonly string[], own: readonly string[]): boolean {
  const first = own.findIndex((segment, index) => isVariable(segment) !== isVariable(other[index]));
  return isVariable(own[first]);
}

/** Paths by their segments, in which all variables are one. */
interface Branch {
  readonly next: Map<string, Branch>;
  readonly ends: string[][];
}

const ANY = "{}";

function treeOf(paths: readonly string[][]): Branch {
  const root: Branch = { next: new Map(), ends: [] };
  for (const segments of paths) {
    let branch = root;
    for (const segment of segments) {
      const key = isVariable(segment) ? ANY : segment;
      const next: Branch = branch.next.get(key) ?? { next: new Map(), ends: [] };
      branch.next.set(key, next);
      branch = next;
    }
    branch.ends.push(segments);
  }
  return root;
}

/** The paths that share a request with this one. Comparing it with every path would take minutes in a large document. */
function overlapping(root: Branch, own: readonly string[]): string[][] {
  let branches = [root];
  for (const segment of own) {
    branches = branches.flatMap(({ next }) =>
      isVariable(segment) ? [...next.values()] : [segment, ANY].flatMap((key) => next.get(key) ?? []),
    );
  }
  return branches.flatMap(({ ends }) => ends);
}

/** Gives the paths that would take over some of an operation's requests, if there are any. */
export function rivalsAmong(
  operations: readonly Operation[],
): (operation: Operation) => string[] | undefined {
  const kindOf = (method: string, segments: readonly string[]): string => `${method} ${segments.length}`;
  const split = operations.map(({ method, path }) => ({ method, segments: segmentsOf(path) }));
  const alike = groupBy(split, ({ method, segments }) => kindOf(method, segments));
  const trees = new Map<string, Branch>();

  return ({ method, path }) => {
    const own = segmentsOf(path);
    if (!own.some(isVariable)) return undefined;
    const kind = kindOf(method, own);
    const tree = trees.get(kind) ?? treeOf(alike.get(kind)?.map(({ segments }) => segments) ?? []);
    trees.set(kind, tree);
    const rivals = overlapping(tree, own).filter((other) => overtakes(other, own));
    return rivals.length > 0 ? rivals.map((other) => other.join("/")).sort() : undefined;
  };
}

/** Whether a request's path, with its variables filled, is that of a rival. */
export function leadsTo(rival: string, path: string): boolean {
  const given = segmentsOf(path);
  return rival.split("/").every((segment, index) => {
    return (
      isVariable(segment) ||
      segment === given[index] ||
      encodeURIComponent(segment).toLowerCase() === given[index]
    );
  });
}
