import fc from "fast-check";
import { expect, it } from "vitest";
import { useGateway } from "../../harness";
import { approvalIn, decide, outcomesIn, teamWith, TOOLS, UNMANAGED } from "./support";

const gateway = useGateway(UNMANAGED);
const NAMES = TOOLS.map(({ name }) => name as string);

const match = fc.record(
  {
    name: fc.constantFrom<string | string[]>(...NAMES, "*e*", ["*", "!write"]),
    role: fc.constantFrom("member", "admin"),
    readOnly: fc.boolean(),
    destructive: fc.boolean(),
  },
  { requiredKeys: [] },
);
const effect = fc.constantFrom<object>(
  ...["allow", "ask", "deny", "auto"].map((permission) => ({ permission })),
  { permission: "ask", approver: "admin" },
);
const round = fc.record({
  rules: fc.array(
    fc.tuple(match, effect).map(([match, effect]) => ({ match, ...effect })),
    { maxLength: 4 },
  ),
  own: fc.record({
    upstreamName: fc.constantFrom(...NAMES),
    permission: fc.constantFrom("ask", "deny", null, null),
  }),
  granted: fc.constantFrom(...NAMES),
  revokes: fc.boolean(),
});

it("the list, the view, the explanation and the preview always agree with what a call does", async () => {
  const { ada, bob, tracker } = await teamWith(gateway);
  await bob.turn();
  const met = new Set<string>();
  let serial = 0;

  async function callOutcome(name: string): Promise<{ outcome: string; id?: string }> {
    const sent = tracker.calls().length;
    const answer = await bob.mcp().call(`tracker__${name}`, { serial: serial++ });
    if (tracker.calls().length > sent) return { outcome: "allow" };
    return answer.error?.code === -32602
      ? { outcome: "deny" }
      : { outcome: "ask", id: approvalIn(answer)!.id };
  }
  const permissions = async () => {
    const outcomes = outcomesIn(await bob.view());
    return NAMES.map((name) => outcomes[name]!.replace("denied", "deny"));
  };

  const agrees = fc.asyncProperty(round, async ({ rules, own, granted, revokes }) => {
    await bob.put("members/me/switches", { provider: "tracker", ...own });
    const before = await permissions();
    const { changes } = await ada.post("policy/preview", { rules });
    await ada.put("policy", { rules });
    const [listed, viewed] = [await bob.mcp().names(), await permissions()];

    for (const [index, name] of NAMES.entries()) {
      const why = await bob.get(`members/me/view/why?provider=tracker&upstreamName=${name}`);
      const change = changes.find(
        (entry: any) => entry.upstreamName === name && entry.members.includes(bob.email),
      );
      const { outcome, id } = await callOutcome(name);
      met.add(outcome);
      expect([why.result, viewed[index], change?.to.permission ?? before[index]]).toEqual([
        outcome,
        outcome,
        outcome,
      ]);
      expect(listed.includes(`tracker__${name}`)).toBe(outcome !== "deny");
      if (id && name === granted)
        await decide((await bob.get(`approvals/${id}`)).canDecide ? bob : ada, id, "always");
    }
    for (const { id } of revokes ? await bob.items("grants") : []) await bob.delete(`grants/${id}`);
  });

  await fc.assert(agrees, { seed: 3, numRuns: 10, endOnFailure: true });
  expect([...met].sort()).toEqual(["allow", "ask", "deny"]);
});
