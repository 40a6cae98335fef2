// Prisma keeps the plan of each kind of query for one client, so each new server would compile them all again.
// @ts-expect-error -- It comes without types.
import { QueryCompiler } from "@prisma/client/runtime/query_compiler_fast_bg.postgresql.mjs";

type Plans = Map<string, unknown>;

const MAX_PLANS = 5000;
/** Its plan shows what else a plan depends on: the schema that the client was told to use. */
const PROBE = JSON.stringify({
  modelName: "Tenant",
  action: "findMany",
  query: { arguments: {}, selection: { id: true } },
});

const { compile } = QueryCompiler.prototype;
const byProbe = new Map<string, Plans>();
const byCompiler = new WeakMap<object, Plans>();

function plansOf(compiler: object): Plans {
  let plans = byCompiler.get(compiler);
  if (plans) return plans;
  const probed = JSON.stringify(compile.call(compiler, PROBE));
  plans = byProbe.get(probed) ?? new Map();
  byProbe.set(probed, plans);
  byCompiler.set(compiler, plans);
  return plans;
}

function compileOnce(this: object, request: string): unknown {
  // Prisma does not keep these either.
  if (request.includes('"action":"createMany')) return compile.call(this, request);
  const plans = plansOf(this);
  if (plans.size >= MAX_PLANS) plans.clear();
  if (!plans.has(request)) plans.set(request, compile.call(this, request));
  return plans.get(request);
}

/** Lets every server of this process use the plans that an earlier one has compiled. */
export function shareQueryPlans(): void {
  QueryCompiler.prototype.compile = compileOnce;
}
