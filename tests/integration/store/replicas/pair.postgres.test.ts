// Two processes on one database. The second is costly to start, so the tests of every feature share it.
import { describe, expect, it } from "vitest";
import { FormBrowser } from "../../../fixtures/form-browser";
import { BOB_TOOLS, PASSWORD, seen } from "../../harness";
import { approvalTests } from "./approvals";
import { changeTests } from "./changes";
import { discoveryTests, untilWaiting } from "./discovery";
import { teamAt, useReplicas } from "./pair";
import { relayTests, shutdownTest } from "./relay";

const pair = useReplicas();
const { first, second } = pair;

describe("discovery", () => discoveryTests(pair));
describe("approvals", () => approvalTests(pair));
describe("relaying", () => relayTests(pair));
describe("a second replica", () => changeTests(pair));

it("a stranger at the same address cannot lock out a browser that has signed in before", async () => {
  const { email } = await first.tenant().join("eve");
  const [own, strangers] = [1, 2].map(() => new FormBrowser({ stopAt: second.url }));
  const isLimited = async (browser: FormBrowser, password: string) => {
    const { csrfToken } = JSON.parse((await browser.open(`${second.url}/api/auth/csrf`)).text);
    const form = { csrfToken, email, password };
    return (await browser.submit(`${second.url}/api/auth/callback/credentials`, form)).status === 429;
  };
  await isLimited(own!, PASSWORD);

  for (const expected of [false, false, true]) expect(await isLimited(strangers!, "a guess")).toBe(expected);

  expect([await isLimited(own!, PASSWORD), await isLimited(strangers!, PASSWORD)]).toEqual([false, true]);
});

describe("when another replica ends", () => {
  it("by kill -9 in mid-discovery, the first asks the provider itself", async () => {
    const { tracker, bob, bobThere } = await teamAt(pair);
    const hold = tracker.hold();
    const lost = bobThere.turn().catch(() => "lost");
    await hold.arrived;
    const turn = bob.turn();
    await untilWaiting(first, bob);

    await second.stop();
    hold.release();

    expect(seen(await turn)).toEqual({ status: "fresh", tools: BOB_TOOLS });
    expect([await lost, tracker.listings()]).toEqual(["lost", 2]);
  });

  shutdownTest(first);
});
