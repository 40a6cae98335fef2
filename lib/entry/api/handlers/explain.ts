import { readLockout } from "../../../identity/tenancy/lockout";
import type { Context } from "../../../identity/tenancy/principal";
import { noSuchProvider } from "../../../providers/providers";
import { withLockout } from "../../../reports/review/locked-out";
import { explain, type Explanation, type Sample } from "../../../tools/view/explain";
import { showsProvider } from "../../../tools/view/view-filter";
import type { Views } from "../../../tools/view/views";
import type { viewOperations } from "../contract/views";
import type { Handlers } from "../handler";
import { givenArgumentsOf } from "./call-tool";
import { scopeOf, viewFilterOf } from "./scope";

type ViewHandlers = Handlers<typeof viewOperations>;

interface Asked {
  readonly member: string;
  readonly thread?: string | undefined;
  readonly profile?: string | undefined;
  readonly provider: string;
  readonly upstreamName: string;
}

async function explanationOf(
  context: Context,
  views: Views,
  asked: Asked,
  sample?: Sample,
): Promise<Explanation> {
  const scope = await scopeOf(context, asked.member, asked.thread);
  const view = await views.asItStands(scope, await viewFilterOf(context, asked.profile, scope.member));
  const provider = view.state.setup.providers.get(asked.provider);
  // A token that is bound to a profile learns nothing of the providers outside it.
  const isConfined =
    Boolean(context.token?.profile) && !showsProvider(view.state.setup, view.viewFilter, asked.provider);
  if (!provider || isConfined) throw noSuchProvider(asked.provider);
  const explanation = await explain(view, view.state.scopedProviderOf(provider), asked.upstreamName, sample);
  return withLockout(explanation, await readLockout(context, scope.member));
}

export const explainTool: ViewHandlers["explainTool"] = ({ context, views, params, query }) =>
  explanationOf(context, views, { member: params.member, ...query });

export const explainCall: ViewHandlers["explainCall"] = ({ context, views, params, body, bodyText }) => {
  const json = givenArgumentsOf(context, body.arguments, bodyText);
  return explanationOf(
    context,
    views,
    { member: params.member, ...body },
    { arguments: json, marks: body.marks },
  );
};
