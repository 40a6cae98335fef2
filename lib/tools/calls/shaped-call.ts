// What an override changes on the path of a call.
import { canonical } from "../../core/json/canonical";
import type { Tool } from "../../core/catalog/toolset";
import type { FoundTool, View } from "../view/view";
import { argumentsOf, type Call, type Handled } from "./call";
import { errorResult } from "./results";

const CHANGED =
  "The tool's fixed arguments have changed since this call was held, so it was not made. Make the call itself again.";

function refused(text: string): Handled {
  return { result: errorResult(text), outcome: "refused", cause: "It goes against a fixed argument." };
}

/** A held call names its tool as the provider does, since an override may have come or gone meanwhile. */
export async function underListedName(view: View, call: Call): Promise<Call> {
  const name = await view.newNameOf(call.name);
  return name === undefined ? call : { ...call, name };
}

/** Returns the client's headers to pass on. With fixed arguments there are none, since any could stand for one. */
export function checkedHeaders(tool: Tool, call: Call): Record<string, string> | undefined {
  const { fixed } = tool;
  if (!fixed) return call.checkHeaders?.(tool);
  const mirroredParams = tool.mirroredParams.filter(({ path: [name = ""] }) => !fixed.has(name));
  call.checkHeaders?.({ ...tool, mirroredParams });
  return undefined;
}

/** The call as it is approved and sent, in every round. */
export function withFixedArguments({ tool, scoped }: FoundTool, call: Call): Call | Handled {
  if (!tool.fixed) return call;
  const given = argumentsOf(call);
  const fixing = tool.fixed.applyTo(given, scoped.scope.member.handle);
  // What was approved is sent as it was, or not at all.
  if (call.resumes !== undefined)
    return "json" in fixing && canonical(fixing.json) === canonical(given) ? call : refused(CHANGED);
  if ("refused" in fixing)
    return refused(
      `The call was not made: an admin has fixed ${fixing.refused} for this tool. Leave it out.`,
    );
  const params = new Map(call.params).set("arguments", fixing.json);
  return { ...call, params };
}
