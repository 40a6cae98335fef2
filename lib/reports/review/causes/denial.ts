// Which change made `decide` say deny: the records are undone, newest first, until it says something else.
import { without } from "../../../core/base/collections";
import type { Tool } from "../../../core/catalog/toolset";
import { decide } from "../../../core/policy/decide";
import type { Decision } from "../../../core/policy/decision";
import { factsOf, type CallerFacts } from "../../../core/policy/match";
import type { Rule } from "../../../core/schemas/policy";
import { rulesIn } from "../../../providers/policy";
import type { Provider } from "../../../providers/tenant-setup";
import { EVERY_OTHER_TOOL } from "../../../tools/approvals/switches";
import { auditTargetOf } from "../../../tools/approvals/tool-names";
import type { Form } from "../forms";
import { whenOf, type Cause } from "./cause";
import { memberChange, type Evidence } from "./evidence";

type Place = Pick<CallerFacts, "role" | "groups">;

type Change = { readonly at: Date; readonly by: string } & (
  | { readonly version: number }
  | { readonly before: Place }
);

const MAX_SWITCH_RECORDS = 1000;
const SAVE_BYTES = 250;

function savesIn(evidence: Evidence): Promise<Change[]> {
  return evidence.ofTenant("saves", async () => {
    const versions = await evidence.db.policyVersion.findMany({
      where: { tenantId: evidence.member.tenantId },
      select: { version: true, savedAt: true, savedBy: true },
      orderBy: { version: "desc" },
    });
    const value = versions.map(({ version, savedAt, savedBy }) => ({ at: savedAt, by: savedBy, version }));
    return { value, bytes: 1 + SAVE_BYTES * value.length };
  });
}

async function movesIn(evidence: Evidence): Promise<Change[]> {
  const moves = await evidence.ofMember("moves", async () => {
    const { handle, createdAt } = evidence.member;
    const records = await evidence.records("member.update", handle, { at: { gte: createdAt } });
    const value = records.flatMap(({ at, actor, detail }) => {
      const before = memberChange.safeParse(detail).data?.before;
      return before ? [{ at, by: actor, before }] : [];
    });
    return { value, bytes: SAVE_BYTES * value.length + 2 * JSON.stringify(value).length };
  });
  // The cache hears nothing of the sweep that takes their records.
  const { clock, settings } = evidence.context;
  const keptSince = clock.now() - (settings.store.keepChanges ?? Infinity) * 1000;
  return moves.filter(({ at }) => at.getTime() >= keptSince);
}

/** The policy's versions and the member's changes of role or groups, newest first. */
function changesIn(evidence: Evidence): Promise<Change[]> {
  return evidence.once("changes", async () => {
    const changes = [...(await movesIn(evidence)), ...(await savesIn(evidence))];
    const recent = changes.filter(({ at }) => at >= evidence.since);
    return recent.sort((left, right) => right.at.getTime() - left.at.getTime());
  });
}

/** Nothing for a version that is no longer kept. */
function rulesOf(evidence: Evidence, version: number): Promise<Rule[] | undefined> {
  return evidence.ofTenant(`rules ${version}`, async () => {
    if (version === 0) return { value: [], bytes: 0 };
    const where = { tenantId_version: { tenantId: evidence.member.tenantId, version } };
    const saved = await evidence.db.policyVersion.findUnique({ where });
    return { value: saved ? rulesIn(saved) : undefined, bytes: 1 + 4 * (saved?.rules.length ?? 0) };
  });
}

function describeMove(before: Place, after: Place): string {
  const named = (groups: string[]): string => `the group${groups.length > 1 ? "s" : ""} ${groups.join(", ")}`;
  const [joined, left] = [without(after.groups, before.groups), without(before.groups, after.groups)];
  const moves = [
    joined.length > 0 && `joining ${named(joined)}`,
    left.length > 0 && `leaving ${named(left)}`,
    before.role !== after.role && `a change of role from ${before.role} to ${after.role}`,
  ];
  return moves.filter(Boolean).join(" and ");
}

/** Whether the rules, and the member's role and groups, denied the tool just before `at`. */
export async function wasDeniedBefore(evidence: Evidence, form: Form, at: Date): Promise<boolean> {
  const { setup, scope } = evidence.view.state;
  let caller: CallerFacts = scope.member;
  let { rules } = setup.policy;
  for (const change of await changesIn(evidence)) {
    if (change.at <= at) break;
    if ("before" in change) caller = { ...caller, ...change.before };
    else rules = (await rulesOf(evidence, change.version - 1)) ?? rules;
  }
  return decide({ ...form, caller, policy: { ...setup.policy, rules }, standing: {} }).permission === "deny";
}

export async function bySwitch(
  evidence: Evidence,
  { slug }: Provider,
  { upstreamName }: Pick<Tool, "upstreamName">,
): Promise<Cause> {
  const { tenantId, handle } = evidence.member;
  const records = await evidence.once("switches", () =>
    evidence.db.auditRecord.findMany({
      where: { tenantId, action: "switch.set", actor: handle },
      orderBy: [{ at: "desc" }, { id: "desc" }],
      take: MAX_SWITCH_RECORDS,
    }),
  );
  const name = auditTargetOf(slug, upstreamName);
  const names = [name, auditTargetOf(slug, EVERY_OTHER_TOOL)];
  const record = names.map((one) => records.find(({ target }) => target === one)).find(Boolean);
  return {
    kind: "switch",
    sentence: "Turned off by the member's own switch.",
    ...whenOf(record),
    isLoss: true,
  };
}

async function byDeclaration(evidence: Evidence, { slug, definition }: Provider): Promise<Cause> {
  const edit = await evidence.editOf(slug, "tools");
  const [creation] = await evidence.records("provider.create", slug);
  const sentence = `Declared as deny in the settings of ${definition.name}.`;
  return { kind: "declared", sentence, ...whenOf(edit ?? creation), isLoss: edit !== undefined };
}

/** For a tool that is denied now. */
export async function causeOfDenial(evidence: Evidence, provider: Provider, tool: Tool): Promise<Cause> {
  const { policy } = evidence.view.state.setup;
  const about = { tool: factsOf(provider.slug, tool), declared: tool.declared?.permission, standing: {} };
  let caller: CallerFacts = evidence.view.state.scope.member;
  let rules = policy.rules;
  const decideThen = (): Decision => decide({ ...about, caller, policy: { ...policy, rules } });

  const { permission, rule } = decideThen();
  if (permission !== "deny") return bySwitch(evidence, provider, tool);
  const denying = rule === undefined ? undefined : rules[rule];
  const isByRule = rule !== undefined && denying?.permission === "deny";
  const declared =
    !isByRule && about.declared === "deny" ? await byDeclaration(evidence, provider) : undefined;
  const denied = isByRule ? `Denied by rule ${rule + 1}` : "Denied";
  const facts = isByRule ? { rule, detail: denying.note } : {};

  for (const change of await changesIn(evidence)) {
    const { at, by } = change;
    if (declared?.at && declared.at >= at) break;
    const found = { ...facts, at, by, isLoss: true };
    if ("before" in change) {
      const move = describeMove(change.before, caller);
      caller = { ...caller, ...change.before };
      if (decideThen().permission !== "deny")
        return { ...found, kind: "group", sentence: `${denied} since ${move}.` };
      continue;
    }
    const earlier = await rulesOf(evidence, change.version - 1);
    if (!earlier) break;
    rules = earlier;
    if (decideThen().permission === "deny") continue;
    const sentence = `${denied} since version ${change.version} of the policy.`;
    return { ...found, kind: "policy", sentence, policyVersion: change.version };
  }
  const sentence = `${denied} in every version of the policy that is kept.`;
  return declared ?? { ...facts, kind: "policy", sentence, at: null, isLoss: false };
}
