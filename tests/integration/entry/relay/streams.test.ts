import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { elicit, liveTool, LOG_LEVELS, says, type Call, type Json } from "../../../fixtures/live/provider";
import { META, type Era } from "../../../fixtures/mcp";
import { ADA_KEY, useGateway, type McpClient } from "../../harness";
import {
  accepted,
  addLive,
  answering,
  clientOf,
  ERAS,
  EVERYTHING,
  gate,
  lastOf,
  next,
  only,
  PAIRINGS,
  tell,
  textOf,
} from "./support";

const PROGRESS = "notifications/progress";
const LOG = "notifications/message";
const WORK = { name: "wiki__work", _meta: { progressToken: "same" } };

/** The params of a call by a client that wants logs from this level up. */
async function loggingFrom(client: McpClient, era: Era, level: string): Promise<Json> {
  if (era === "modern") return { name: WORK.name, _meta: { [`${META}logLevel`]: level } };
  await client.request("logging/setLevel", { level });
  return { name: WORK.name };
}

describe("while a call runs", () => {
  const gateway = useGateway();

  describe.each(PAIRINGS)("a %s client of a %s provider", (era, providerEra) => {
    it("gets its own progress as it comes, though every caller chose the same token", async () => {
      const tenant = gateway.tenant();
      const seen = gate();
      const work = async ({ progress, params }: Call) => {
        await progress(1, { message: params.arguments.mark });
        await seen.opened;
        return says("done");
      };
      await addLive(tenant, { tools: [liveTool("work", work)] }, { era: providerEra });

      const streams = [tenant.ada, tenant.ada, tenant.bob].map(async (person, mark) => {
        const stream = await (
          await clientOf(person, { era })
        ).open("tools/call", { ...WORK, arguments: { mark } });
        await next(stream, PROGRESS);
        return stream;
      });
      const open = await Promise.all(streams);
      seen.open();

      for (const [mark, stream] of open.entries()) {
        expect(textOf(await lastOf(stream))).toBe("done");
        expect(only(stream, PROGRESS).map(({ params }) => params)).toEqual([
          { progressToken: "same", progress: 1, message: mark },
        ]);
      }
    });

    it("gets the logs from its own level up, without the credential", async () => {
      const tenant = gateway.tenant();
      const work = async ({ log, key }: Call) => {
        for (const level of LOG_LEVELS) await log(level, { key });
        return says("done");
      };
      await addLive(tenant, { tools: [liveTool("work", work)] }, { era: providerEra });
      const logsFrom = async (level: string) => {
        const client = await clientOf(tenant.ada, { era });
        const { notifications, text } = await client.request(
          "tools/call",
          await loggingFrom(client, era, level),
        );
        expect(text).not.toContain(ADA_KEY);
        return notifications.map(({ params }) => params.level);
      };

      expect(await logsFrom("alert")).toEqual(["alert", "emergency"]);
      expect(await logsFrom("debug")).toEqual(LOG_LEVELS);
      expect(await logsFrom("emergency")).toEqual(["emergency"]);
      if (era === "modern") expect((await tenant.ada.mcp().call(WORK.name)).notifications).toEqual([]);
    });

    it("cancels its own call at the provider, and no other with the same id", async () => {
      const tenant = gateway.tenant();
      const signals: Record<string, AbortSignal> = {};
      const finish = gate();
      const work = async ({ progress, params, cancelled }: Call) => {
        signals[params.arguments.mark] = cancelled;
        await progress(1);
        await finish.opened;
        return says("done");
      };
      await addLive(tenant, { tools: [liveTool("work", work)] }, { era: providerEra });
      const [mine, other] = [await clientOf(tenant.ada, { era }), await clientOf(tenant.ada, { era })];
      const stream = await mine.open("tools/call", { ...WORK, arguments: { mark: "mine" } });
      const others = await other.open("tools/call", { ...WORK, arguments: { mark: "other" } });

      if (era === "modern") stream.hangUp();
      else await tell(mine, { method: "notifications/cancelled", params: { requestId: mine.lastId } });

      await expect.poll(() => signals.mine!.aborted).toBe(true);
      expect((await lastOf(stream))?.id).toBeUndefined();
      finish.open();
      expect(textOf(await lastOf(others))).toBe("done");
      expect(signals.other!.aborted).toBe(false);
    });
  });

  it.each(ERAS)(
    "a %s client that does not read holds the provider back, and then loses nothing",
    async (era) => {
      const message = "x".repeat(100_000);
      let total = 600;
      const tenant = gateway.tenant();
      let sent = 0;
      const work = async ({ progress }: Call) => {
        while (sent < total) await progress(++sent, { message });
        return says("done");
      };
      await addLive(tenant, { tools: [liveTool("work", work)] }, { era });
      const response = await (await clientOf(tenant.ada, { era })).send("tools/call", WORK);

      for (let before = -1; before !== sent; await delay(200)) before = sent;
      expect(sent).toBeLessThan(total);
      total = sent + 10;

      const text = await response.text();
      expect([...text.matchAll(/"progress":(\d+)/g)].map((match) => Number(match[1]))).toEqual(
        Array.from({ length: total }, (_, index) => index + 1),
      );
      expect(text.slice(-200)).toContain("done");
    },
  );

  it("a modern client's later request gets a legacy provider's progress under its own token", async () => {
    const tenant = gateway.tenant();
    const work = async ({ ask, progress }: Call) => {
      await ask({ who: elicit("Who?") });
      await progress(2);
      return says("done");
    };
    await addLive(tenant, { tools: [liveTool("work", work)] });
    const client = tenant.ada.mcp({ capabilities: EVERYTHING });
    const { result } = await client.request("tools/call", WORK);

    const retry = answering({ ...WORK, _meta: { progressToken: 7 } }, result, accepted("Ada"));

    expect((await client.request("tools/call", retry)).notifications).toMatchObject([
      { params: { progressToken: 7, progress: 2 } },
    ]);
  });

  it("a legacy client that hangs up has not cancelled", async () => {
    const tenant = gateway.tenant();
    const gone = gate();
    let wasCancelled: boolean | undefined;
    const work = async ({ progress, cancelled }: Call) => {
      await progress(1);
      await gone.opened;
      wasCancelled = cancelled.aborted;
      return says("done");
    };
    await addLive(tenant, { tools: [liveTool("work", work), liveTool("other", () => says(""))] });
    const client = await clientOf(tenant.ada, { era: "legacy" });

    (await client.open("tools/call", WORK)).hangUp();
    await client.call("wiki__other");
    gone.open();

    await expect.poll(() => wasCancelled).toBe(false);
  });

  it("or after it, a legacy provider's log goes to its one caller, and to nobody once there are two", async () => {
    const tenant = gateway.tenant();
    const offer = { tools: [liveTool("work", () => says(""))] };
    const wiki = await addLive(tenant, offer, { definition: { auth: { type: "none" } } });
    const listening = async (...args: Parameters<typeof clientOf>) => {
      const client = await clientOf(...args);
      const stream = await client.listen();
      await client.call(WORK.name);
      return stream;
    };
    const [adas, bobs] = [
      await listening(tenant.ada, { era: "legacy" }),
      await listening(tenant.bob, { era: "legacy" }),
    ];
    await expect.poll(() => wiki.listeners).toBe(3);
    const [tenantWide, ofAda, ofBob] = wiki.sessions;
    const log = (session: typeof ofAda, data: string) =>
      session!.stream!.send({ method: LOG, params: { level: "info", data } });

    await log(tenantWide, "for nobody");
    await log(ofAda, "for Ada");
    await next(adas, LOG);
    const inThread = await listening(tenant.ada, { era: "legacy", thread: "other" });
    await log(ofAda, "for either");
    await ofAda!.ask({ method: "ping" });
    await log(ofBob, "for Bob");
    await next(bobs, LOG);

    const logs = [adas, inThread, bobs].map((stream) => only(stream, LOG).map(({ params }) => params.data));
    expect(logs).toEqual([["for Ada"], [], ["for Bob"]]);
  });
});

describe("the time that a call may take", () => {
  const gateway = useGateway({ limits: { callTimeout: 1, maxCallTime: 3 } });

  it.each(ERAS)(
    "is renewed by progress that a %s client has not asked for, and does not get",
    async (era) => {
      const tenant = gateway.tenant();
      const work = async ({ progress }: Call) => {
        for (let count = 1; count <= 24; count++) await progress(count).then(() => delay(50));
        return says("done");
      };
      await addLive(tenant, { tools: [liveTool("work", work)] }, { era });

      const answer = await (await clientOf(tenant.ada, { era })).call(WORK.name);

      expect(textOf(answer)).toBe("done");
      expect(answer.headers.get("content-type")).toContain("application/json");
    },
  );

  it("is renewed by progress and by a question, up to the cap", async () => {
    const tenant = gateway.tenant();
    const ended = new AbortController();
    onTestFinished(() => ended.abort());
    const cancellations: string[] = [];
    const endless = (name: string, step: (call: Call, count: number) => Promise<unknown>) =>
      liveTool(name, async (call) => {
        void once(call.cancelled, "abort").then(() => cancellations.push(name));
        for (let count = 1; !call.cancelled.aborted && !ended.signal.aborted; count++)
          await step(call, count).then(() => delay(50));
        return says("");
      });
    const tools = [
      endless("reporting", ({ progress }, count) => progress(count)),
      endless("logging", ({ log }) => log("info", "Still here.")),
      endless("asking", ({ ask }) => ask({ who: elicit("Who?") }).catch(() => undefined)),
    ];
    await addLive(tenant, { tools });
    const client = await clientOf(tenant.ada, { era: "legacy", capabilities: EVERYTHING });

    const answers = tools.map(({ name }) =>
      client.request("tools/call", { name: `wiki__${name}`, _meta: { progressToken: name } }),
    );

    const capped = "The call to wiki failed. Timed out after 3 s, the limit for a call that shows progress.";
    expect((await Promise.all(answers)).map(textOf)).toEqual([
      capped,
      "The call to wiki failed. Timed out after 1 s.",
      capped,
    ]);
    await expect.poll(() => cancellations.toSorted()).toEqual(["asking", "logging", "reporting"]);
  });
});
