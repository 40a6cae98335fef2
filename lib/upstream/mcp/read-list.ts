import { forEachYielding } from "../../core/base/steps";
import { outlineIn, outlineOf, type HasJson } from "../../core/json/outline";
import { eachElementOf, membersOf, objectOf, type RawJson, type RawObject } from "../../core/json/raw";
import { marksIn, SOURCES } from "../../core/mcp/loops";
import { RPC_ERROR } from "../../core/mcp/protocol";
import { ByteBudget } from "../egress/byte-budget";
import { Fault, faultOf } from "../fault";
import { resultOf } from "./handshake";
import type { RequestOptions, Session } from "./session";

export interface ListLimits {
  readonly maxPages: number;
  readonly maxListingBytes: number;
}

export interface List {
  readonly method: string;
  /** The key that holds it in the result. */
  readonly key: string;
  /** Whether a provider that does not know the method has simply none. */
  readonly isOptional: boolean;
}

interface Page {
  readonly entries: RawJson[];
  readonly nextCursor: string | undefined;
}

/** A mark counts anywhere in the page, since a proxy that rebuilds the list keeps only the one in a description. */
function refuseLoop({ target: { loop } }: Session, page: readonly string[]): void {
  if (loop?.sources.some((mark) => page.some((part) => part.includes(mark))))
    throw new Fault("permanent", loop.message, { isLoop: true });
}

/** The text of one member of a result, and that of the others. A large list is not parsed for it. */
function partedAt(result: HasJson, key: string): [member: RawJson, others: RawJson] {
  const values = outlineIn(result)?.values;
  const whole = (outline: RawJson): RawJson => values?.whole(outline) ?? outline;
  const members = membersOf(outlineOf(result));
  const member = members.get(key) ?? "null";
  members.delete(key);
  return [whole(member), whole(objectOf(members))];
}

async function readPage(
  session: Session,
  { method, key }: List,
  cursor: string | undefined,
  options: RequestOptions,
): Promise<Page> {
  const params: RawObject = new Map(cursor === undefined ? [] : [["cursor", JSON.stringify(cursor)]]);
  const result = resultOf(method, await session.request(method, params, options));
  const { value } = result;
  const [list, others] = partedAt(result, key);
  if (!list.startsWith("[")) throw new Fault("permanent", `Not an MCP server: its list has no ${key} array.`);
  if (key === "tools") {
    refuseLoop(session, [list, others]);
    session.sources = marksIn(value._meta, SOURCES);
  }
  const nextCursor =
    typeof value.nextCursor === "string" && value.nextCursor !== "" ? value.nextCursor : undefined;
  const entries: RawJson[] = [];
  await forEachYielding(eachElementOf(list), (entry) => entries.push(entry));
  return { entries, nextCursor };
}

/** A provider that gave one page is there and speaks MCP, so its refusing a later one is taken as passing. */
function onLaterPage(fault: Fault, page: number): Fault {
  const { status, rpcError, retryAfter } = fault.facts;
  const isOurLimit = fault.kind === "permanent" && status === undefined && rpcError === undefined;
  if (fault.kind === "rejected" || isOurLimit) return fault;
  return new Fault("transient", `Page ${page} of the list failed. ${fault.message}`, { retryAfter });
}

export function toolListOf({ capabilities }: Session): List {
  return { method: "tools/list", key: "tools", isOptional: !capabilities.tools };
}

/** The whole list or a fault, never a part of it. */
export async function readList(
  session: Session,
  list: List,
  limits: ListLimits,
  signal: AbortSignal,
): Promise<RawJson[]> {
  const options = { signal, budget: new ByteBudget(limits.maxListingBytes) };
  const pages: RawJson[][] = [];
  const cursors = new Set<string>();
  let cursor: string | undefined;
  do {
    const page = await readPage(session, list, cursor, options).catch((error: unknown): Page => {
      const fault = faultOf(error);
      if (pages.length > 0) throw onLaterPage(fault, pages.length + 1);
      if (!list.isOptional || fault.facts.rpcError?.code !== RPC_ERROR.methodNotFound) throw fault;
      return { entries: [], nextCursor: undefined };
    });
    pages.push(page.entries);
    cursor = page.nextCursor;
    if (cursor === undefined) break;
    if (cursors.has(cursor)) throw new Fault("permanent", "The list never ends: a cursor was repeated.");
    cursors.add(cursor);
  } while (pages.length < limits.maxPages);

  if (cursor !== undefined)
    throw new Fault("permanent", `The list has more pages than the limit of ${limits.maxPages}.`);
  return pages.flat();
}
