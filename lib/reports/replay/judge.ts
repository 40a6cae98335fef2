// Puts recorded calls to a draft policy, with the same `decide` that the gateway asks.
import { groupBy } from "../../core/base/collections";
import type { Permission } from "../../core/base/fields";
import { qualifiedName } from "../../core/catalog/names";
import type { Tool } from "../../core/catalog/toolset";
import { isWidgetUri, splitJoinedUri } from "../../core/catalog/uris";
import { CallArguments } from "../../core/policy/arguments";
import type { CallFacts } from "../../core/policy/call-facts";
import { decide, decideContent, type Policy } from "../../core/policy/decide";
import type { Decision } from "../../core/policy/decision";
import { MarkRules } from "../../core/policy/marks";
import { factsOf, matchesCaller, matchesTool } from "../../core/policy/match";
import type { MarkDefinition } from "../../core/schemas/marks";
import type { Context } from "../../identity/tenancy/principal";
import type { Provider, TenantSetup } from "../../providers/tenant-setup";
import type { PayloadPart } from "../../store/audit/payloads";
import { CALL } from "../../store/audit/values";
import { loadStandingRows, SwitchesAndGrants, type StandingRows } from "../../tools/approvals/standing";
import { listsIn } from "../../tools/discovery/last-lists";
import { loadMemberCatalogs, type MemberCatalogs } from "../../tools/view/member-catalogs";
import { publishedRef, readToolset, type CatalogRef } from "../../tools/view/toolsets";
import type { RecordedCall } from "./recorded-calls";

export interface Draft extends Policy {
  readonly marks?: readonly MarkDefinition[] | undefined;
}

export interface Verdict {
  /** Undefined where it turns on something that was not recorded. */
  readonly permission: Permission | undefined;
  readonly rule?: number | undefined;
  /** Where the permission is undefined: the rules whose quota the call may have used. */
  readonly mayUse?: readonly number[];
}

interface Judged extends Verdict {
  /** The marks that the call matches, each with whether that is certain. */
  readonly sets: ReadonlyMap<string, boolean>;
}

/** What the draft makes of one member's calls to one tool, or to one provider's prompts and resources. */
export interface Case {
  /** Whether a call's own facts can matter. */
  readonly needsFacts: boolean;
  judge(sent: PayloadPart | undefined, marks: string[] | undefined): Promise<Judged>;
}

/** As at the gateway, a tool that is not even listed is denied whatever the call says. */
function settled(decision: Decision, facts: CallFacts): Decision {
  return decision.permission === "deny" ? decision : (decision.forCall?.(facts) ?? decision);
}

/** Several decisions come from several definitions of the tool, of which it is not known which the call had. */
function verdictOf(decisions: readonly Decision[]): Verdict {
  const [first] = decisions;
  const isSure = decisions.every(
    ({ permission, strictest }) => permission === first?.permission && strictest === permission,
  );
  if (!first || !isSure) return { permission: undefined };
  return { permission: first.permission, rule: first.conditions.length === 0 ? first.rule : undefined };
}

export class Judge {
  readonly #cases = new Map<string, Case | undefined>();
  readonly #marks: MarkRules;
  readonly #asksForSecrets: boolean;

  private constructor(
    private readonly context: Context,
    private readonly setup: TenantSetup,
    private readonly draft: Draft,
    private readonly members: ReadonlyMap<string, MemberCatalogs & StandingRows>,
  ) {
    this.#marks = new MarkRules(draft.marks ?? []);
    const rules = [...draft.rules, ...this.#marks.rules];
    this.#asksForSecrets = rules.some(({ match }) => match.contains !== undefined);
  }

  static async of(context: Context, setup: TenantSetup, draft: Draft): Promise<Judge> {
    const owners = await loadMemberCatalogs(context.store, setup);
    const rows = await loadStandingRows(context.store, { tenantId: setup.id });
    const switches = groupBy(rows.switches, ({ memberId }) => memberId);
    const grants = groupBy(rows.grants, ({ memberId }) => memberId);
    const members = owners.map((owner) => {
      const { id, handle } = owner.member;
      return [handle, { ...owner, switches: switches.get(id) ?? [], grants: grants.get(id) ?? [] }] as const;
    });
    return new Judge(context, setup, draft, new Map(members));
  }

  /** Undefined where the call's member, provider or tool is gone. */
  async caseOf({ at, actor, action, target, detail }: RecordedCall): Promise<Case | undefined> {
    const owner = this.members.get(actor);
    const provider = this.setup.providers.get(detail.provider);
    if (!owner || !provider) return undefined;
    const name = action === CALL ? (detail.tool ?? target) : "";
    // A grant counts from when it was given, or the call that asked for it would seem to have been allowed.
    const grants = owner.grants.filter(
      ({ providerId, createdAt }) => providerId === provider.id && createdAt <= at,
    );
    const key = JSON.stringify([actor, provider.slug, name, grants.length]);
    if (!this.#cases.has(key)) {
      const found =
        name === ""
          ? this.#contentCase(owner, provider)
          : await this.#toolCase({ ...owner, grants }, provider, name);
      this.#cases.set(key, found);
    }
    return this.#cases.get(key);
  }

  /** The marks that a call to this provider could set, whatever its tool was. */
  marksAbout(provider: string): string[] {
    const tool = { provider, name: "", hints: {} };
    return this.#marks.rules
      .filter((rule) => matchesTool({ ...rule, match: { provider: rule.match.provider } }, tool))
      .map(({ name }) => name);
  }

  #contentCase({ member }: MemberCatalogs, { slug }: Provider): Case {
    const { isServed, rule } = decideContent(this.draft, slug, member);
    const permission = isServed ? "allow" : "deny";
    const sets = new Map(this.#marks.setByContent(slug, member).map((name) => [name, true]));
    return { needsFacts: false, judge: () => Promise.resolve({ permission, rule, sets }) };
  }

  /** The member's lists, then those that they had until their key was rejected, then the published one. */
  async *#catalogsOf(owner: MemberCatalogs, provider: Provider): AsyncIterable<CatalogRef[]> {
    yield owner.catalogsOf(provider);
    const failures = await this.context.store.db.failure.findMany({
      where: { providerId: provider.id, ownerId: { in: [owner.member.id, this.setup.id] } },
      select: { lastLists: true },
    });
    yield failures.flatMap(listsIn).map(({ hash }) => ({ provider, source: "overlay", hash }));
    yield [publishedRef(provider)];
  }

  /** There can be one for each of the member's threads. */
  async #definitionsOf(owner: MemberCatalogs, provider: Provider, name: string): Promise<Tool[]> {
    const upstreamName = name.slice(qualifiedName(provider.slug, "").length);
    const tools: Tool[] = [];
    for await (const refs of this.#catalogsOf(owner, provider)) {
      for (const ref of refs) {
        const tool = (await readToolset(this.context, this.setup, ref)).byUpstreamName.get(upstreamName);
        if (tool) tools.push(tool);
      }
      if (tools.length > 0) break;
    }
    return tools;
  }

  async #toolCase(
    owner: MemberCatalogs & StandingRows,
    provider: Provider,
    name: string,
  ): Promise<Case | undefined> {
    const tools = await this.#definitionsOf(owner, provider, name);
    const [first] = tools;
    if (!first) return undefined;
    const caller = owner.member;
    const own = new SwitchesAndGrants(owner);
    const asked = tools.map((tool) => ({
      tool: factsOf(provider.slug, tool),
      declared: tool.declared?.permission,
      caller,
      policy: this.draft,
      standing: own.of(provider, tool),
    }));
    const decisions = asked.map(decide);
    const setBy = (facts: CallFacts): Judged["sets"] => {
      const sure = asked.map(({ tool }) => this.#marks.surelySetByCall(tool, caller, facts));
      const possible = asked.flatMap(({ tool }) => this.#marks.setByCall(tool, caller, facts));
      return new Map(possible.map((mark) => [mark, sure.every((names) => names.includes(mark))]));
    };
    const dependsOnCall = decisions.some(({ forCall }) => forCall !== undefined);
    const mayUse = this.draft.rules.flatMap((rule, index) =>
      rule.quota && matchesCaller(rule, caller) && asked.some(({ tool }) => matchesTool(rule, tool))
        ? index
        : [],
    );
    const setByAny = setBy({});
    const marksNeedFacts = [...setByAny.values()].includes(false);
    return {
      needsFacts: marksNeedFacts || dependsOnCall,
      judge: async (sent, marks) => {
        const facts = await this.#factsOf(first, caller.handle, sent, marks);
        const verdict = verdictOf(decisions.map((decision) => settled(decision, facts)));
        const sets = marksNeedFacts ? setBy(facts) : setByAny;
        // Two rules can give the same permission, and only one of them have a quota.
        const isQuotaOpen = mayUse.length > 0 && dependsOnCall && !(facts.arguments && facts.marks);
        if (verdict.permission === undefined || (isQuotaOpen && verdict.permission !== "deny"))
          return { permission: undefined, mayUse, sets };
        return { ...verdict, sets };
      },
    };
  }

  /** What is masked or cut is not what the gateway judged, so it counts as unknown. */
  async #factsOf(
    { fixed }: Tool,
    handle: string,
    sent: PayloadPart | undefined,
    marks: string[] | undefined,
  ): Promise<CallFacts> {
    if (sent?.holdsSecret) return { marks, holdsSecret: () => true };
    if (!sent || sent.isMasked || sent.isCut) return { marks };
    const judged = fixed?.applyTo(sent.json, handle) ?? sent;
    if (!("json" in judged)) return { marks };
    // A fixed argument, or a pattern that is newer than the record, can still make it one.
    const holdsSecret = this.#asksForSecrets && (await this.setup.secrets.holdsSecretYielding(judged.json));
    return { marks, arguments: new CallArguments(judged.json), holdsSecret: () => holdsSecret };
  }
}

/** An extension's request and a widget follow from the provider's tools, and have no rule of their own. */
export function hasOwnDecision({ action, target }: RecordedCall): boolean {
  if (action === "resource.read") return !isWidgetUri(splitJoinedUri(target)?.upstreamUri ?? target);
  return action !== "extension.request";
}
