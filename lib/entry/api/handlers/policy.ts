import { refuseTooManyRules } from "../../../core/schemas/policy";
import { readLockout } from "../../../identity/tenancy/lockout";
import { findMember } from "../../../identity/tenancy/members";
import { listPolicyVersions, putPolicy, readPolicy } from "../../../providers/policy";
import { noSuchProvider } from "../../../providers/providers";
import { listArguments } from "../../../reports/review/known-arguments";
import { replayCalls } from "../../../reports/replay/replay";
import { listSwitches, setSwitch } from "../../../tools/approvals/switches";
import { acceptDefinitions, listUnaccepted } from "../../../tools/view/acceptance";
import { previewPolicy } from "../../../tools/view/policy-preview";
import { tallyIf, type Tally } from "../../../tools/view/trust";
import type { policyOperations } from "../contract/policy";
import type { Handlers } from "../handler";
import { scopeOf } from "./scope";

const NO_TOOLS: Tally = { allow: 0, ask: 0, deny: 0, depends: 0 };

export const policyHandlers: Handlers<typeof policyOperations> = {
  getPolicy: ({ context }) => readPolicy(context.store.db, context.tenant.id),

  putPolicy({ context, body }) {
    refuseTooManyRules("rules", body.rules, context.settings.limits.policyRules);
    return putPolicy(context, body);
  },

  async previewPolicy({ context, callLog, body }) {
    refuseTooManyRules("rules", body.rules, context.settings.limits.policyRules);
    if (body.replay) await callLog.catchUp();
    const replay = body.replay && (await replayCalls(context, body, body.replay));
    return { ...(await previewPolicy(context, body)), replay };
  },

  listPolicyVersions: ({ context, query }) => listPolicyVersions(context, query),

  listArguments: async ({ context, body }) => ({ items: await listArguments(context, body.match) }),

  async compareTrust({ context, views, params, query }) {
    const scope = await scopeOf(context, context.member.handle, query.thread);
    const view = await views.asItStands(scope, { provider: params.provider, capabilities: [] });
    const [scoped] = view.scopedProviders();
    if (!scoped) throw noSuchProvider(params.provider);
    if (await readLockout(context, scope.member)) return { trusted: NO_TOOLS, untrusted: NO_TOOLS };
    const { setup } = view.state;
    return {
      trusted: await tallyIf(context, setup, scoped, true),
      untrusted: await tallyIf(context, setup, scoped, false),
    };
  },

  listUnaccepted: ({ context, params, query }) => listUnaccepted(context, params.provider, query),

  acceptDefinitions: async ({ context, params, body }) => ({
    count: await acceptDefinitions(context, params.provider, body.hashes),
  }),

  setSwitch: ({ context, body }) => setSwitch(context, body),

  listSwitches: async ({ context, params, query }) =>
    listSwitches(context, await findMember(context, params.member), query),
};
