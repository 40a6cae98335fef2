import { forEachYielding } from "../../core/base/steps";
import type { Tool } from "../../core/catalog/toolset";
import { decide } from "../../core/policy/decide";
import { callerKeyOf } from "../../core/policy/match";
import { isPerMember, isPerThread, type Hints } from "../../core/schemas/provider";
import type { ToolAccess } from "../../core/schemas/review";
import type { Context } from "../../identity/tenancy/principal";
import type { Provider } from "../../providers/tenant-setup";
import type { Member as MemberRow, Prisma } from "../../store/generated/client";
import { afterKey, pageOf, type Page, type Paging } from "../../store/paging";
import { isTenantWide } from "../../tools/discovery/scope";
import { publishedRef, readToolset, type CatalogRef } from "../../tools/view/toolsets";
import { accessOf, type Part } from "./access";
import { formOf, guessedForm, type Form } from "./forms";
import { catalogsOf, MAX_CATALOGS } from "./known-tools";
import {
  membersMatching,
  review,
  showMember,
  findReviewedProvider,
  type ShownMember,
  type ReviewedProvider,
} from "./member-views";

type Caller = ShownMember<{ access: ToolAccess; reason: string }>;

/** Two cheap tests, which everybody who may be able to call the tool passes. Only those who pass get their views built. */
interface Sieve {
  readonly where: Prisma.MemberWhereInput;
  readonly passes: (member: MemberRow) => boolean;
}

const CAN_CALL: readonly ToolAccess[] = ["allow", "ask", "ask_admin", "ask_group", "depends"];
const MAX_BATCH = 2000;

/** For a tool that is in no stored list, and so could be of either kind. */
const EITHER_KIND: readonly Hints[] = [
  { readOnly: true, destructive: false, idempotent: true, openWorld: false },
  { readOnly: false, destructive: true, idempotent: false, openWorld: true },
];

/** Switches only tighten and no grant lifts a deny, so whom the rules deny every form of a tool cannot call it. */
function notDenied({ setup: { policy } }: ReviewedProvider, forms: readonly Form[]): Sieve["passes"] {
  const known = new Map<string, boolean>();
  return (caller) => {
    const callerKey = callerKeyOf(policy.rules, caller);
    const isOpen = (form: Form): boolean =>
      decide({ ...form, caller, policy, standing: {} }).permission !== "deny";
    const passes = known.get(callerKey) ?? forms.some(isOpen);
    known.set(callerKey, passes);
    return passes;
  };
}

/** Members with a key, or a scope, for which the provider has given no list. */
function withoutList({ id: providerId, definition }: Provider): Prisma.MemberWhereInput {
  if (isPerThread(definition)) return { overlays: { none: { providerId, thread: "" } } };
  return isPerMember(definition.auth.type)
    ? { connections: { some: { providerId, overlays: { none: {} } } } }
    : { overlays: { none: { providerId } } };
}

async function sieveFor(context: Context, subject: ReviewedProvider, name: string): Promise<Sieve> {
  const { setup, provider } = subject;
  const providerId = provider.id;
  const withCredential = isPerMember(provider.definition.auth.type)
    ? { connections: { some: { providerId } } }
    : {};
  const hashes = (await catalogsOf(context, [provider]))(provider);
  if (hashes.length === MAX_CATALOGS) return { where: withCredential, passes: () => true };

  const toolIn = async (ref: CatalogRef): Promise<Tool | undefined> =>
    (await readToolset(context, setup, ref)).byUpstreamName.get(name);
  const listed = new Map<string, Tool>();
  for (const hash of hashes) {
    const tool = await toolIn({ provider, source: "overlay", hash });
    if (tool) listed.set(hash, tool);
  }
  const published = await toolIn(publishedRef(provider));
  const tools = [...listed.values(), ...(published ? [published] : [])];
  const forms =
    tools.length > 0
      ? tools.map((tool) => formOf(provider, tool))
      : EITHER_KIND.map((hints) => guessedForm(provider, name, hints));

  const passes = notDenied(subject, forms);
  if (isTenantWide(provider)) {
    const isUnlisted = hashes.length > 0 && listed.size === 0 && !published;
    return { where: isUnlisted ? { id: { in: [] } } : {}, passes };
  }
  if (published) return { where: withCredential, passes };
  const withList = { overlays: { some: { providerId, catalogHash: { in: [...listed.keys()] } } } };
  return { where: { ...withCredential, AND: { OR: [withList, withoutList(provider)] } }, passes };
}

/** Those who pass, in order and at most `size` at a time. The fewer pass, the more are read at once. */
async function* candidates(
  context: Context,
  { where, passes }: Sieve,
  query: Paging & { search?: string },
  size: number,
): AsyncGenerator<MemberRow[]> {
  let handle = afterKey(query);
  for (let take = size; ; take = MAX_BATCH) {
    const rows = await context.store.db.member.findMany({
      where: { ...membersMatching(context, query.search), ...where, handle },
      orderBy: { handle: "asc" },
      take,
    });
    const passed: MemberRow[] = [];
    await forEachYielding(rows, (row) => {
      if (passes(row)) passed.push(row);
    });
    for (let start = 0; start < passed.length; start += size) yield passed.slice(start, start + size);
    if (rows.length < take) return;
    handle = { gt: rows.at(-1)?.handle };
  }
}

/** Without a list it takes a call to find out, and a review of who can call must not leave anybody out. */
function mayCall(part: Part, name: string): boolean {
  const access = accessOf(part, name);
  if (access !== "unobserved") return CAN_CALL.includes(access);
  return part.view.personal.switchesAndGrants.switchOf(part.scoped.provider, name) !== "deny";
}

function reasonOf({ section }: Part, name: string): string {
  const tool = section.toolset.byUpstreamName.get(name);
  if (!tool) return "No list is stored for them yet. They can call it if the provider lists it for them.";
  return section.decisionOf(tool).reasons.at(-1) ?? "";
}

export async function listCallers(
  context: Context,
  slug: string,
  query: Paging & { upstreamName: string; search?: string },
): Promise<Page<Caller>> {
  const { upstreamName: name, limit } = query;
  const subject = await findReviewedProvider(context, slug);
  const sieve = await sieveFor(context, subject, name);

  const callers: Caller[] = [];
  const show = (part: Part): { access: ToolAccess; reason: string } => ({
    access: accessOf(part, name),
    reason: reasonOf(part, name),
  });
  for await (const members of candidates(context, sieve, query, limit + 1)) {
    for (const { row, distinctViews: all } of await review(context, subject, members)) {
      const distinctViews = all.filter((part) => mayCall(part, name));
      if (distinctViews.length > 0) callers.push(showMember({ row, distinctViews }, show));
    }
    if (callers.length > limit) break;
  }
  return pageOf(callers, query, ({ member }) => member);
}
