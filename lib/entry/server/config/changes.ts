// How the store differs before and after a file is applied, in the file's own terms and without secrets.
import { isDeepStrictEqual } from "node:util";
import { structuredPatch } from "diff";
import { runAtOnce, type Steps } from "../../../core/base/steps";
import type { ConfigChange } from "../../api/contract/config";
import { mapSecrets } from "./secrets";
import type { Fields, Item, StoredTenant } from "./stored";
import { valueAt } from "./values";
import { yamlOf } from "./yaml-text";

const CONTEXT_LINES = 2;
/** Beyond it, finding the shortest difference would hold up other requests. */
const MAX_EDITS = 500;

function shown(fields: Fields, earlier: Fields): Steps<string> {
  const earlierTokens = (earlier.tokens ?? []) as Fields[];
  const masked = mapSecrets(fields, (secret, path) => {
    const isSame =
      path[0] === "tokens"
        ? earlierTokens.some((token) => token.secret === secret)
        : valueAt(earlier, path) === secret;
    const origin = path.at(-1) === "url" && URL.canParse(secret) ? `${new URL(secret).origin}/` : "";
    return `${origin}(${isSame ? "secret" : "new secret"})`;
  });
  return yamlOf(masked as Fields);
}

function* linesBetween(before: Fields, after: Fields): Steps<string[]> {
  const was = yield* shown(before, before);
  const is = yield* shown(after, before);
  yield;
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_EDITS };
  const patch = structuredPatch("", "", was, is, "", "", options);
  if (patch) return patch.hunks.flatMap(({ lines }, index) => (index > 0 ? [" ...", ...lines] : lines));
  const marked = (sign: string, text: string): string[] =>
    text.split("\n").flatMap((line) => (line === "" ? [] : sign + line));
  return [...marked("-", was), ...marked("+", is)];
}

function actionBetween(was: Item | undefined, is: Item | undefined): ConfigChange["action"] | undefined {
  // Every tenant has a policy, which is empty until somebody writes one.
  if (!was) return is?.kind === "policy" && !is.managed ? undefined : "create";
  if (!is) return "delete";
  if (was.disabled !== is.disabled) return is.disabled ? "disable" : "enable";
  if (!isDeepStrictEqual(was.fields, is.fields)) return "update";
  return was.managed && !is.managed ? "release" : undefined;
}

export interface ItemChange {
  readonly key: string;
  readonly action: ConfigChange["action"];
  readonly was: Item | undefined;
  readonly is: Item | undefined;
}

/** Becoming managed is no change by itself. */
export function changesBetween(before: StoredTenant | undefined, after: StoredTenant): ItemChange[] {
  const keys = new Set([...after.items.keys(), ...(before?.items.keys() ?? [])]);
  return [...keys].flatMap((key) => {
    const [was, is] = [before?.items.get(key), after.items.get(key)];
    const action = actionBetween(was, is);
    return action ? { key, action, was, is } : [];
  });
}

export function* describeChanges(changes: readonly ItemChange[]): Steps<ConfigChange[]> {
  const described: ConfigChange[] = [];
  for (const { key, action, was, is } of changes)
    described.push({ item: key, action, lines: yield* linesBetween(was?.fields ?? {}, is?.fields ?? {}) });
  return described;
}

export function sectionChanges(
  before: Record<string, Fields>,
  after: Record<string, Fields>,
): ConfigChange[] {
  return Object.entries(after).flatMap(([item, fields]) => {
    const earlier = before[item] ?? {};
    if (isDeepStrictEqual(earlier, fields)) return [];
    return { item, action: "update", lines: runAtOnce(linesBetween(earlier, fields)) };
  });
}
