import { z } from "zod";
import { joinedName } from "../../core/catalog/names";
import { readTenantSetup } from "../../providers/tenant-setup";
import type { Services } from "../../store/services";
import { findInScope } from "../approvals/admission";
import { loadArguments } from "../approvals/arguments";
import { fromToolColumn } from "../approvals/tool-names";
import type { Scope } from "../discovery/scope";
import { ALREADY_USED } from "./approval-results";
import { parsedArgumentsOf, type Call } from "./call";
import { errorResult, type CallResult } from "./results";

const resumeArguments = z.object({ id: z.string().trim().toLowerCase().pipe(z.uuid()) });

export const NO_LONGER_LISTED = errorResult("The tool that this approval is for is no longer listed here.");

/** The call that `toolscope__resume` stands for, or why there is none. Another scope's id is just an unknown one. */
export async function storedCall(services: Services, scope: Scope, resume: Call): Promise<Call | CallResult> {
  const id = resumeArguments.safeParse(parsedArgumentsOf(resume)).data?.id;
  const approval = id === undefined ? null : await findInScope(services, scope, id);
  if (!approval)
    return errorResult("There is no approval with that id here. Give the id from the held call's result.");
  if (approval.expiresAt.getTime() <= services.clock.now()) {
    return errorResult("That approval has expired. Make the call itself again to ask for a new one.");
  }

  const { providers, maxToolName } = await readTenantSetup(services, scope.tenant.id);
  const provider = [...providers.values()].find((enabled) => enabled.id === approval.providerId);
  if (!provider) return NO_LONGER_LISTED;
  const json = await loadArguments(services, approval);
  if (json === undefined) return ALREADY_USED;
  return {
    ...resume,
    name: joinedName(provider.slug, fromToolColumn(approval.tool), maxToolName),
    params: new Map(resume.params).set("arguments", json),
    // The request's headers mirror the arguments of the built-in tool.
    checkHeaders: undefined,
    resumes: approval.id,
  };
}
