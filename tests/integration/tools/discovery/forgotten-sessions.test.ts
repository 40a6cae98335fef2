import { expect, it } from "vitest";
import { sseEvent } from "../../../fixtures/mcp";
import type { ReceivedRequest } from "../../../fixtures/provider";
import { jsonReply, type Reply } from "../../../fixtures/provider-protocol";
import { BOB_KEY, seen, useGateway } from "../../harness";
import type { McpAnswer } from "../../harness/mcp-client";

const gateway = useGateway();
const LIST_ISSUES = "tracker__list_issues";
const RAN = "list_issues ran";
type Refusal = (request: ReceivedRequest) => Reply;

/** An error is given whole, so that it fails the `expect` that names its case. */
const textOf = ({ result, text }: McpAnswer): string => result?.content[0].text ?? text;

const plain =
  (status: number, body = "", headers = {}): Refusal =>
  () => ({ status, body, headers });
const answered =
  (status: number, message: string, code = -32000): Refusal =>
  ({ id = null }) =>
    jsonReply(status, { jsonrpc: "2.0", id, error: { code, message } });

function afterProgress(refusal: Refusal): Refusal {
  const progress = sseEvent({ jsonrpc: "2.0", method: "notifications/progress", params: { progress: 1 } });
  return (request) => ({
    status: 200,
    headers: { "content-type": "text/event-stream" },
    body: progress + sseEvent(JSON.parse(refusal(request).body!)),
  });
}

async function setUp() {
  let refusal = plain(404);
  let runs = 0;
  const onCall = () => {
    runs += 1;
    return { result: { content: [{ type: "text", text: RAN }] } };
  };
  const onUnknownSession: Refusal = (request) => refusal(request);
  const { tracker, bob } = await gateway.team({}, { onUnknownSession, onCall });
  const call = () => bob.mcp().call(LIST_ISSUES);

  /** Begins a case with one call that has succeeded, and no earlier request on the provider's record. */
  async function begin(): Promise<void> {
    tracker.requests.length = 0;
    await call();
    runs = 0;
  }
  function forgetSessions(then: Refusal): void {
    refusal = then;
    tracker.forgetSessions();
  }
  const sessionsCalled = () => new Set(tracker.calls().map(({ headers }) => headers["mcp-session-id"])).size;
  const handshakes = () => tracker.received({ method: "initialize" }).length;
  return { tracker, bob, call, begin, forgetSessions, sessionsCalled, handshakes, runs: () => runs };
}

const CERTAINLY_NOT_RUN: [string, Refusal][] = [
  ["401 that names the session", plain(401, "Unauthorized: Session not found")],
  ["401 that blames the token", plain(401, "", { "www-authenticate": 'Bearer error="invalid_token"' })],
  ["403", answered(403, "Mcp-Session-Id principal mismatch", -32001)],
  ["400 in its own words", plain(400, "Bad Request")],
  ["400 with the request's id", answered(400, "Unknown Mcp-Session-Id header")],
  ["410", plain(410)],
  ["422", plain(422, "Unexpected message, expect initialize request")],
  ["500 from a proxy", plain(500, "Error POSTing to endpoint (HTTP 400): No valid session ID provided")],
  ["503", answered(503, "MCP session is unknown on this instance")],
  ["200 with an error", answered(200, "Session 1f3a not found", -32001)],
  [
    "200 that asks for a handshake",
    answered(200, 'method "tools/call" is invalid during session initialization', 0),
  ],
  ["200 that blames the parameters", answered(200, "Invalid request parameters", -32602)],
];

it("after a refusal that shows that nothing ran, calls run once each in one new session", async () => {
  const { bob, call, begin, forgetSessions, handshakes, runs } = await setUp();
  for (const [name, refusal] of CERTAINLY_NOT_RUN) {
    await begin();
    const before = handshakes();
    forgetSessions(refusal);

    const answers = await Promise.all([call(), call(), call()]);

    expect(answers.map(textOf), name).toEqual([RAN, RAN, RAN]);
    expect([runs(), handshakes() - before], name).toEqual([3, 1]);
    expect(seen(await bob.view()).status, name).toBe("fresh");
  }
});

const PERHAPS_RUN: [string, Refusal][] = [
  ["500 that says nothing", plain(500, "Cannot read properties of undefined")],
  ["502 from a balancer", plain(502)],
  ["session that has been terminated", answered(200, "Session terminated")],
  ["session that has expired", answered(200, "Session expired")],
  ["sign of life before the error", afterProgress(answered(200, "Session not found"))],
  ["stream that ends at once", plain(200, "", { "content-type": "text/event-stream" })],
];

it("after any other refusal, the call is not repeated, and the next has a new session", async () => {
  const { tracker, call, begin, forgetSessions, runs } = await setUp();
  for (const [name, refusal] of PERHAPS_RUN) {
    await begin();
    forgetSessions(refusal);

    const { result, error } = await call();

    expect([Boolean(error ?? result.isError), tracker.calls().length], name).toEqual([true, 2]);
    expect([textOf(await call()), runs()], name).toEqual([RAN, 1]);
  }
});

it("a tool's own error about some session is not repeated and ends none, whatever its status", async () => {
  const { tracker, call, begin, sessionsCalled } = await setUp();
  for (const status of [200, 400, 403, 404, 500]) {
    await begin();
    const id = Number(tracker.calls()[0]!.id) + 1;
    const error = { code: -32000, message: "Session not found" };
    tracker.fail({ status, body: JSON.stringify({ jsonrpc: "2.0", id, error }) }, { method: "tools/call" });

    expect((await call()).error?.message, `${status}`).toBe("Session not found");

    tracker.heal();
    expect([textOf(await call()), tracker.calls().length, sessionsCalled()], `${status}`).toEqual([
      RAN,
      3,
      1,
    ]);
  }
});

it("a session outlasts a time in which every request gets 400, 429 or 503", async () => {
  const { tracker, call, begin, sessionsCalled } = await setUp();
  for (const status of [400, 429, 503]) {
    await begin();
    tracker.fail({ status });
    await call();
    await call();

    tracker.heal();

    expect([textOf(await call()), tracker.calls().length, sessionsCalled()], `${status}`).toEqual([
      RAN,
      4,
      1,
    ]);
  }
});

it("a 401 that a new session gets too is a rejection", async () => {
  const { tracker, bob, call, begin } = await setUp();
  await begin();
  tracker.revokeKey(BOB_KEY);

  expect(textOf(await call())).toContain("rejected the credential");
  expect([seen(await bob.view()).status, tracker.calls().length]).toEqual(["rejected", 2]);
});
