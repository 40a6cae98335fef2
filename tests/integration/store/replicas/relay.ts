import { describe, expect, it, onTestFinished } from "vitest";
import { elicit, liveResource, liveTool, says, type Call } from "../../../fixtures/live/provider";
import {
  accepted,
  addLive,
  answering,
  clientOf,
  ERAS,
  EVERYTHING,
  lastOf,
  next,
  tell,
  textOf,
} from "../../entry/relay/support";
import { calling, comingBack } from "../../entry/relay/resumption";
import type { Tenant } from "../../harness";
import { Replica, type Pair } from "./pair";

const CALL = { name: "wiki__greet", _meta: { progressToken: "t" } };
const MODERN = { capabilities: EVERYTHING };

async function greet({ ask, progress }: Call) {
  const { one } = await ask({ one: elicit("First name?") });
  const { two } = await ask({ two: elicit("Last name?") });
  await progress(1);
  return says(`${one.content.name} ${two.content.name}`);
}

/** One legacy session of Ada's, as it comes in at each replica. */
async function sessionAtBoth(tenant: Tenant, second: Replica) {
  const here = await clientOf(tenant.ada, { era: "legacy", ...MODERN });
  const there = second.arrivalOf(tenant.ada).mcp({ era: "legacy" });
  there.sessionId = here.sessionId;
  return { here, there };
}

export function relayTests({ first, second }: Pair): void {
  it("a legacy client whose stream breaks gets the rest at another replica", async () => {
    const tenant = first.tenant();
    await addLive(tenant, { tools: [liveTool("greet", greet)] });
    const { here, there } = await sessionAtBoth(tenant, second);
    const broken = await calling(here, CALL);

    const stream = await comingBack(there, await broken.breakAfter(1));
    await tell(there, { id: broken.messages[0].id, result: accepted("Ada") });
    await tell(there, { id: (await next(stream, "elicitation/create")).id, result: accepted("King") });

    expect(textOf(await lastOf(stream))).toBe("Ada King");
    expect(stream.messages).toHaveLength(3);
  });

  describe.each(ERAS)("with a %s provider, at another replica", (era) => {
    it("a legacy client answers the questions of its call", async () => {
      const tenant = first.tenant();
      await addLive(tenant, { tools: [liveTool("greet", greet)] }, { era });
      const { here, there } = await sessionAtBoth(tenant, second);
      const stream = await here.open("tools/call", CALL);

      for (const [index, name] of ["Ada", "King"].entries()) {
        await tell(there, {
          id: (await next(stream, "elicitation/create", index)).id,
          result: accepted(name),
        });
      }

      expect(textOf(await lastOf(stream))).toBe("Ada King");
    });

    it("a modern client carries its call on, once, and gets its progress", async () => {
      const tenant = first.tenant();
      await addLive(tenant, { tools: [liveTool("greet", greet)] }, { era });
      const [here, there] = [tenant.ada.mcp(MODERN), second.arrivalOf(tenant.ada).mcp(MODERN)];
      const retry = answering(CALL, (await here.request("tools/call", CALL)).result, accepted("Ada"));

      const { result } = await there.request("tools/call", retry);
      const last = await there.request("tools/call", answering(CALL, result, accepted("King")));

      expect(textOf(last)).toBe("Ada King");
      expect(last.notifications).toMatchObject([{ params: { progressToken: "t", progress: 1 } }]);
      expect((await here.request("tools/call", retry)).error!.message).toContain("has been used");
      expect(JSON.stringify(await first.sql(`SELECT letter::text FROM "Letter" letter`))).not.toContain(
        Buffer.from("King").toString("hex"),
      );
    });

    it("a legacy client subscribes, sets its level and cancels", async () => {
      const tenant = first.tenant();
      let cancelled: AbortSignal | undefined;
      const wait = async (call: Call) => {
        ({ cancelled } = call);
        await call.log("debug", "Waiting.");
        return new Promise<never>(() => undefined);
      };
      const wiki = await addLive(
        tenant,
        { tools: [liveTool("greet", wait)], resources: [liveResource("notes://plan", "")] },
        { era },
      );
      const { here, there } = await sessionAtBoth(tenant, second);
      const notices = await here.listen();

      await there.request("logging/setLevel", { level: "debug" });
      await there.request("resources/subscribe", { uri: "toolscope://wiki/notes://plan" });
      await expect
        .poll(
          () => (
            wiki.announce("notifications/resources/updated", { uri: "notes://plan" }),
            notices.messages.at(-1)?.params
          ),
        )
        .toEqual({ uri: "toolscope://wiki/notes://plan" });
      await next(await here.open("tools/call", CALL), "notifications/message");
      await tell(there, { method: "notifications/cancelled", params: { requestId: here.lastId } });

      await expect.poll(() => cancelled!.aborted).toBe(true);
    });
  });
}

export function shutdownTest(first: Replica): void {
  it("in good order, a call that waits there is cancelled at its provider", async () => {
    const other = new Replica();
    await other.startBeside(first);
    onTestFinished(() => other.stop());
    const tenant = first.tenant();
    const wiki = await addLive(tenant, { tools: [liveTool("greet", greet)] });
    const { result } = await other.arrivalOf(tenant.ada).mcp(MODERN).request("tools/call", CALL);

    await other.stop();

    const { error } = await tenant.ada
      .mcp(MODERN)
      .request("tools/call", answering(CALL, result, accepted("Ada")));
    expect(error!.message).toContain("is gone");
    expect(wiki.received("notifications/cancelled")).toHaveLength(1);
  });
}
