import type { z } from "zod";
import { Problem } from "../../../core/base/problem";
import type { ScratchBytes } from "../../../core/base/scratch-bytes";
import { indented } from "../../../core/json/canonical";
import { decodedSlicesOf, slicesOf, stringPieces, unindentedPieces } from "../../../core/json/pieces";
import type { RawJson } from "../../../core/json/raw";
import { EVERY_ARGUMENT } from "../../../core/policy/grants";
import { hints } from "../../../core/schemas/provider";
import type { Context } from "../../../identity/tenancy/principal";
import { readTenantSetup } from "../../../providers/tenant-setup";
import { prospectOf } from "../../../reports/review/prospects";
import type { ApprovalState } from "../../../store/generated/client";
import { mapPage, type Page } from "../../../store/paging";
import { loadArgumentBytes, previewOf } from "../../../tools/approvals/arguments";
import { marksOf } from "../../../tools/approvals/causes";
import { hasDecider, nobodyIn } from "../../../tools/approvals/deciders";
import { listGrants, revokeGrant } from "../../../tools/approvals/grants";
import {
  decideApproval,
  findApproval,
  lastApproved,
  listApprovals,
  listDecidable,
  listUndecided,
  outcomeOfCall,
  whyNotTheirs,
  type InboxQuery,
  type NamedApproval,
} from "../../../tools/approvals/inbox";
import { openNarrowing } from "../../../tools/approvals/narrowing";
import { fromToolColumn } from "../../../tools/approvals/tool-names";
import {
  discardUndelivered,
  listUndelivered,
  resendUndelivered,
} from "../../../tools/approvals/undelivered-events";
import { getWebhook, putWebhook, removeWebhook } from "../../../tools/approvals/webhook";
import { changeSince, differenceBetween, shownTo } from "../../../tools/view/differences";
import type { Views } from "../../../tools/view/views";
import type { ApprovalItem, approvalOperations, webhookOperations } from "../contract/approvals";
import type { Handlers } from "../handler";
import { withVerbatim } from "../verbatim";

type Item = z.input<typeof approvalOperations.listApprovals.output>["items"][number];
type Summary = z.input<typeof approvalOperations.getApprovalSummary.output>;
type Detail = z.input<typeof approvalOperations.getApproval.output>;
type Names = Pick<ApprovalItem, "member" | "provider" | "upstreamName">;

/** Indenting can make deeply nested arguments a hundred times as long. */
const INDENTED_UP_TO = 256 * 1024;

const STATUS_OF: Record<ApprovalState, ApprovalItem["status"]> = {
  pending: "pending",
  approved: "approved",
  granted: "approved",
  continuing: "used",
  used: "used",
  rejected: "rejected",
};

function namesOf({ member, provider, tool }: Pick<NamedApproval, "member" | "provider" | "tool">): Names {
  return { member: member.handle, provider: provider.slug, upstreamName: fromToolColumn(tool) };
}

async function statusOf(
  context: Context,
  views: Views,
  approval: NamedApproval,
): Promise<ApprovalItem["status"]> {
  const status = STATUS_OF[approval.state];
  if (status === "used" || status === "rejected") return status;
  // After `always`, the grant outlasts the approval.
  if (approval.expiresAt.getTime() <= context.clock.now())
    return approval.state === "granted" ? status : "expired";
  return (await changeSince(views, context.tenant, approval)) ? "void" : status;
}

type Judged = NamedApproval & Pick<ApprovalItem, "status">;
type Judge = (approvals: NamedApproval[]) => Promise<Judged[]>;

/** Gives approvals their status, and works each out once in a request. */
function judgeFor(context: Context, views: Views): Judge {
  const known = new Map<string, ApprovalItem["status"]>();
  return (approvals) =>
    Promise.all(
      approvals.map(async (approval) => {
        const key = `${approval.id} ${approval.state}`;
        const status = known.get(key) ?? (await statusOf(context, views, approval));
        known.set(key, status);
        return { ...approval, status };
      }),
    );
}

function voidAmong(approvals: Judged[]): string[] {
  return approvals.filter(({ status }) => status === "void").map(({ id }) => id);
}

/** The store cannot tell which open approvals are void, and those belong with the ended ones. */
async function readPage(context: Context, judge: Judge, query: InboxQuery): Promise<Page<Judged>> {
  const voidIds = query.status === "ended" ? voidAmong(await judge(await listUndecided(context))) : [];
  for (;;) {
    const { items, nextCursor } = await listApprovals(context, query, voidIds);
    const judged = await judge(items);
    const misplaced = query.status === "pending" ? voidAmong(judged) : [];
    if (misplaced.length === 0) return { items: judged, nextCursor };
    // Where one is void many may be, so all are found before the page is read again.
    voidIds.push(...misplaced, ...voidAmong(await judge(await listUndecided(context))));
  }
}

function present(context: Context, approval: Judged): Item {
  return {
    ...approval,
    ...namesOf(approval),
    name: approval.joinedName,
    thread: approval.thread || null,
    hints: hints.parse(approval.hints),
    canDecide: approval.status === "pending" && whyNotTheirs(context, approval) === undefined,
    url: context.links.approval(context.tenant.slug, approval.id),
    argumentsPreview: previewOf(context.store.keys, approval),
  };
}

async function summarize(context: Context, views: Views, approval: NamedApproval): Promise<Summary> {
  const item = present(context, { ...approval, status: await statusOf(context, views, approval) });
  const earlier = await lastApproved(context, approval);
  const sinceLastYes = earlier ? differenceBetween(earlier, approval) : null;
  const difference =
    item.status === "void" ? await changeSince(views, context.tenant, approval) : sinceLastYes;
  const { description = null } = JSON.parse(approval.definition) as { description?: string };
  const { obstacle, hasOwnAsk } = await prospectOf(context, views, approval);
  const outcome = item.status === "used" ? await outcomeOfCall(context, approval) : null;
  const isStuck = item.status === "pending" && !(await hasDecider(context.store.db, approval));
  return {
    ...item,
    description,
    difference: shownTo(context, difference),
    outcome,
    obstacle,
    noDecider: isStuck ? nobodyIn(approval.approverGroup) : null,
    marks: marksOf(approval),
    judgedArguments: approval.judged,
    hasOwnAsk,
  };
}

type ShownArguments = Record<"arguments" | "argumentsJson", Iterable<string>>;

function shownWhole(json: RawJson): ShownArguments {
  const shown = json.length > INDENTED_UP_TO ? unindentedPieces(slicesOf(json)) : [indented(json)];
  return { arguments: slicesOf(json), argumentsJson: stringPieces(shown) };
}

/** They never become one text. `argumentsJson` is sent last, and so releases them. */
function shownFromBytes(stored: ScratchBytes): ShownArguments {
  function* last(): Generator<string> {
    yield* stringPieces(unindentedPieces(decodedSlicesOf(stored.bytes)));
    stored.release();
  }
  return { arguments: decodedSlicesOf(stored.bytes), argumentsJson: last() };
}

async function show(
  context: Context,
  approval: NamedApproval,
  stored: ScratchBytes,
): Promise<ShownArguments> {
  // A rule that holds a call for its secret must not hand that to everybody who can read the approval.
  if (approval.judged.includes(EVERY_ARGUMENT)) {
    const { secrets } = await readTenantSetup(context, approval.tenantId);
    return shownWhole(await secrets.maskYielding(stored.takeText()));
  }
  const mayBeIndented = stored.bytes.length <= 3 * INDENTED_UP_TO;
  return mayBeIndented ? shownWhole(stored.takeText()) : shownFromBytes(stored);
}

async function readDetail(context: Context, views: Views, id: string): Promise<Detail> {
  const approval = await findApproval(context, id);
  const summary = await summarize(context, views, approval);
  const stored = await loadArgumentBytes(context, approval);
  return withVerbatim(
    { ...summary, arguments: {}, argumentsJson: "", argumentsDeleted: stored === undefined },
    stored ? await show(context, approval, stored) : shownWhole("{}"),
  );
}

export const approvalHandlers: Handlers<typeof approvalOperations> = {
  async listApprovals({ context, views, query }) {
    const judge = judgeFor(context, views);
    const decidable = await judge(await listDecidable(context));
    return {
      ...mapPage(await readPage(context, judge, query), (approval) => present(context, approval)),
      waiting: decidable.filter(({ status }) => status === "pending").length,
    };
  },

  async getApproval({ context, views, callLog, params }) {
    await callLog.flush();
    return readDetail(context, views, params.id);
  },

  async getApprovalSummary({ context, views, callLog, params }) {
    const approval = await findApproval(context, params.id);
    if (STATUS_OF[approval.state] === "used") await callLog.flush();
    return summarize(context, views, approval);
  },

  async decideApproval({ context, views, params, body }) {
    const approval = await findApproval(context, params.id);
    const isTheirs = whyNotTheirs(context, approval) === undefined;
    if (isTheirs && (await statusOf(context, views, approval)) === "void") {
      throw new Problem(
        "conflict",
        "The tool has changed since this call was held: the call has to be made again.",
      );
    }
    await decideApproval(context, approval, body.decision, body.arguments);
    return readDetail(context, views, params.id);
  },

  async listGrants({ context, views, query }) {
    const { items, nextCursor } = await listGrants(context, query);
    const presented = items.map(async (grant) => {
      const difference = await changeSince(views, context.tenant, grant);
      const { obstacle, asksBecause } = await prospectOf(context, views, grant);
      const overriddenBy = difference ? null : (obstacle ?? asksBecause);
      const ifUnchanged = overriddenBy === null ? ("active" as const) : ("overridden" as const);
      return {
        ...grant,
        ...namesOf(grant),
        arguments: openNarrowing(context.store.keys, grant),
        difference: shownTo(context, difference),
        status: difference ? ("void" as const) : ifUnchanged,
        overriddenBy,
      };
    });
    return { items: await Promise.all(presented), nextCursor };
  },

  revokeGrant: ({ context, params }) => revokeGrant(context, params.id),
};

export const webhookHandlers: Handlers<typeof webhookOperations> = {
  getWebhook: async ({ context }) => ({ webhook: await getWebhook(context) }),

  putWebhook: async ({ context, body }) => ({ secret: await putWebhook(context, body) }),

  removeWebhook: ({ context }) => removeWebhook(context),

  testWebhook: async ({ context, webhooks }) => ({ error: await webhooks.sendTest(context.tenant) }),

  listUndeliveredEvents: ({ context, query }) => listUndelivered(context, query),

  resendUndeliveredEvents: async ({ context, body }) => ({
    queued: await resendUndelivered(context, body.id),
  }),

  discardUndeliveredEvent: ({ context, params }) => discardUndelivered(context, params.id),
};
