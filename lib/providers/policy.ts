import { fieldProblem, invalid, managedByConfig } from "../core/base/problem";
import { refuseUnknownMarks, type MarkDefinition, type PolicyContents } from "../core/schemas/marks";
import type { Rule } from "../core/schemas/policy";
import { change, type Context } from "../identity/tenancy/principal";
import type { AuditedWrite } from "../store/audit/record";
import { insertRows } from "../store/bulk";
import { topics } from "../store/changes";
import type { PolicyVersion } from "../store/generated/client";
import { afterKey, mapPage, pageOf, type Page, type Paging } from "../store/paging";
import type { Db } from "../store/store";

export type SavedRules = Omit<PolicyVersion, "rules" | "marks"> & PolicyContents;

export interface CurrentPolicy extends PolicyContents {
  readonly version: number;
  readonly strategies: string[];
  readonly managed: boolean;
  readonly savedBy: string | null;
  readonly savedAt: Date | null;
}

const KEPT_VERSIONS = 200;

export const LATEST_POLICY = { orderBy: { version: "desc" }, take: 1 } as const;

/** Rules were checked when they were saved, and are not refused now: one that cannot be evaluated denies. */
export function rulesIn(saved: PolicyVersion | undefined): Rule[] {
  return JSON.parse(saved?.rules ?? "[]") as Rule[];
}

export function marksDefinedIn(saved: PolicyVersion | undefined): MarkDefinition[] {
  return JSON.parse(saved?.marks ?? "[]") as MarkDefinition[];
}

export async function readPolicy(db: Db, tenantId: string): Promise<CurrentPolicy> {
  const tenant = await db.tenant.findUniqueOrThrow({
    where: { id: tenantId },
    include: { policies: LATEST_POLICY },
  });
  const [latest] = tenant.policies;
  const { version = 0, savedBy = null, savedAt = null } = latest ?? {};
  return {
    rules: rulesIn(latest),
    marks: marksDefinedIn(latest),
    version,
    savedBy,
    savedAt,
    strategies: tenant.strategies,
    managed: tenant.policyManaged,
  };
}

/** The same rules and marks make no new version. Returns the policy as it then stands. */
export async function saveRules(
  write: AuditedWrite,
  tenantId: string,
  { rules, marks }: PolicyContents,
  savedBy: string,
  known?: CurrentPolicy,
): Promise<CurrentPolicy> {
  const current = known ?? (await readPolicy(write.db, tenantId));
  const texts = { rules: JSON.stringify(rules), marks: JSON.stringify(marks) };
  if (texts.rules === JSON.stringify(current.rules) && texts.marks === JSON.stringify(current.marks))
    return current;
  refuseUnknownMarks("rules", { rules, marks });
  const version = current.version + 1;
  await insertRows(write.db, "PolicyVersion", [{ tenantId, version, ...texts, savedBy, savedAt: write.now }]);
  if (version > KEPT_VERSIONS) {
    const where = { tenantId, version: { lte: version - KEPT_VERSIONS } };
    await write.db.policyVersion.deleteMany({ where });
  }
  write.touch(topics.policy(tenantId));
  await write.audit("policy.update", `version ${version}`, { rules: rules.length });
  return { ...current, rules, marks, version, savedBy, savedAt: write.now };
}

export function putPolicy(
  context: Context,
  input: { rules: Rule[]; marks?: MarkDefinition[]; version?: number; strategies?: string[] },
): Promise<CurrentPolicy> {
  const tenantId = context.tenant.id;
  return change(context, async (write) => {
    const current = await readPolicy(write.db, tenantId);
    if (current.managed) throw managedByConfig("The policy");
    if (input.version !== undefined && input.version !== current.version) {
      const message = `is outdated: ${current.savedBy ?? "somebody"} has since saved version ${current.version}`;
      throw fieldProblem("conflict", [{ field: "version", message }]);
    }
    if (input.strategies && input.strategies.join() !== current.strategies.join()) {
      throw invalid("strategies", "are among the tenant's settings: change them there");
    }
    const { rules, marks = current.marks } = input;
    return saveRules(write, tenantId, { rules, marks }, context.member.handle, current);
  });
}

export async function listPolicyVersions(
  { store, tenant }: Context,
  paging: Paging,
): Promise<Page<SavedRules>> {
  const after = afterKey(paging, (key) => /^\d{1,9}$/.test(key)).gt;
  const rows = await store.db.policyVersion.findMany({
    where: { tenantId: tenant.id, version: { lt: after === undefined ? undefined : Number(after) } },
    orderBy: { version: "desc" },
    take: paging.limit + 1,
  });
  return mapPage(
    pageOf(rows, paging, (row) => String(row.version)),
    (row) => ({ ...row, rules: rulesIn(row), marks: marksDefinedIn(row) }),
  );
}
