import { Abort, type Signal } from "../../core/base/abort";
import type { Catalog } from "../../core/catalog/catalog";
import {
  byList,
  CONTENT_LISTS,
  LIST_NAMES,
  type Content,
  type ListFailure,
  type ListName,
} from "../../core/catalog/content";
import type { RawJson } from "../../core/json/raw";
import { otherExtensionsIn } from "../../core/mcp/extensions";
import { faultOf, withTimeLimit } from "../fault";
import { safeMessage } from "../redaction/redact";
import { readList, toolListOf, type ListLimits } from "./read-list";
import type { Session } from "./session";

/** The part of the time left that prompts and resources may take, so that they cannot time the tools out. */
const CONTENT_SHARE = 0.8;

async function listContent(
  session: Session,
  limits: ListLimits,
  seconds: number,
  outer: Signal,
): Promise<Content | undefined> {
  const { capabilities, target } = session;
  const offered = LIST_NAMES.filter((list) => capabilities[CONTENT_LISTS[list].feature]);
  const extensions = otherExtensionsIn(capabilities.extensions);
  if (offered.length === 0 && !extensions) return undefined;

  const listed = new Map<ListName, RawJson[]>();
  const listOne = async (name: ListName): Promise<ListFailure[]> => {
    // Many servers declare resources and know only one of the two lists.
    const list = { method: CONTENT_LISTS[name].method, key: name, isOptional: true };
    try {
      listed.set(
        name,
        await withTimeLimit(seconds, outer, (signal) => readList(session, list, limits, signal)),
      );
      return [];
    } catch (error) {
      const { kind, message } = faultOf(error);
      return [{ list: name, kind, message: safeMessage(message, target.secrets) }];
    }
  };
  const failures = (await Promise.all(offered.map(listOne))).flat();
  const offers = {
    resources: capabilities.resources !== undefined,
    subscriptions: capabilities.resources?.subscribe ?? false,
    // The first revision had completion, but no capability for it.
    completions: capabilities.completions !== undefined || session.revision === "2024-11-05",
    extensions,
  };
  return { offers, lists: byList((name) => listed.get(name) ?? []), failures };
}

/** All lists at once. It fails only if the tools do. `deadline` is on the scale of `performance.now()`. */
export async function listCatalog(
  session: Session,
  limits: ListLimits,
  deadline: number,
  signal: AbortSignal,
): Promise<Catalog> {
  const seconds = (Math.max(0, deadline - performance.now()) / 1000) * CONTENT_SHARE;
  const ended = new Abort();
  try {
    const [tools, content] = await Promise.all([
      readList(session, toolListOf(session), limits, signal),
      listContent(session, limits, seconds, ended),
    ]);
    return { tools, instructions: session.instructions, content };
  } finally {
    ended.abort();
  }
}
