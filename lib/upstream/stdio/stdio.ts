import { finished } from "node:stream/promises";
import { setTimeout as delay } from "node:timers/promises";
import { slicesOfAll } from "../../core/json/pieces";
import { onOneLine, type RawJson } from "../../core/json/raw";
import { LISTEN } from "../../core/mcp/protocol";
import { ByteBudget } from "../egress/byte-budget";
import { Fault } from "../fault";
import type { Answer } from "../mcp/exchange";
import { readMessageLines, type Receive } from "../mcp/messages";
import { SharedChannel } from "../mcp/shared-channel";
import type { TransportOwner, Outgoing, OutgoingRequest, Transport } from "../mcp/transport";
import type { Program, Target } from "../target";
import type { Child } from "./child";
import type { Holder, Processes, ProcessRecord } from "./processes";
import { isUnaddressed } from "./shared-process";

export interface StdioLimits {
  readonly idleSeconds: number;
  readonly maxMessageBytes: number;
}

interface Running {
  readonly child: Child;
  readonly record: ProcessRecord;
}

const MAX_UNREAD_BYTES = 32 * 2 ** 20;
/** The exit and the end of the output are reported in either order. */
const LAST_WORDS_MS = 500;

/** A message on each line of a process's standard input and output. The first one starts it. */
export class Stdio implements Transport, Holder {
  readonly isShared = true;
  readonly isStateful = true;
  readonly target: Target;
  idleSince: number | undefined;

  readonly #channel: SharedChannel;
  #running: Promise<Running> | undefined;
  #stopped: Promise<void> | undefined;
  #inUse = 0;
  #answeredAt = performance.now();
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly processes: Processes,
    private readonly program: Program,
    private readonly owner: TransportOwner,
    private readonly limits: StdioLimits,
  ) {
    this.target = owner.target;
    this.#channel = new SharedChannel(owner.receive);
  }

  get isStopping(): boolean {
    return this.#stopped !== undefined;
  }

  async request(request: OutgoingRequest): Promise<Answer> {
    const isWork = request.method !== LISTEN;
    if (isWork) this.#use(1);
    try {
      const { child } = await this.#started();
      // The request then counts as not sent, and goes to a new process.
      if (child.confinement?.isOutdated()) void this.stop("was stopped to renew its sandbox");
      const answer = await this.#channel.request(request, () => this.#write(child, request.json));
      this.#answeredAt = performance.now();
      return answer;
    } finally {
      if (isWork) this.#use(-1);
    }
  }

  async send(json: RawJson): Promise<void> {
    const { child } = await this.#started();
    this.#write(child, json);
  }

  hold(): () => void {
    this.#use(1);
    return () => this.#use(-1);
  }

  close(): Promise<void> {
    return this.stop("was stopped");
  }

  stop(why: string, fault = new Fault("transient", `The process ${why}.`)): Promise<void> {
    if (!this.#stopped) {
      this.#stopped = this.#release(why);
      clearTimeout(this.#idleTimer);
      this.#channel.end(fault);
      this.owner.onLost();
    }
    return this.#stopped;
  }

  /** Idle time counts from its last answer, so that retries do not keep a hung process alive. */
  #use(change: 1 | -1): void {
    this.#inUse += change;
    clearTimeout(this.#idleTimer);
    this.idleSince = this.#inUse === 0 ? this.#answeredAt : undefined;
    if (this.#inUse > 0 || this.isStopping) return;
    const stop = (): void => void this.stop("was stopped when idle");
    const left = this.#answeredAt + this.limits.idleSeconds * 1000 - performance.now();
    this.#idleTimer = setTimeout(stop, Math.max(0, left)).unref();
  }

  #started(): Promise<Running> {
    this.#channel.assertOpen();
    return (this.#running ??= this.processes.start(this, this.program).then((running) => {
      void this.#watch(running);
      return running;
    }));
  }

  #write({ process: { stdin } }: Child, json: Outgoing): void {
    if (stdin.writableLength > MAX_UNREAD_BYTES) {
      throw new Fault("transient", "The process has stopped reading its input.");
    }
    if (typeof json === "string") {
      stdin.write(`${onOneLine(json)}\n`);
      return;
    }
    for (const piece of slicesOfAll(json)) stdin.write(Buffer.from(onOneLine(piece)));
    stdin.write("\n");
  }

  async #watch({ child, record: { output } }: Running): Promise<void> {
    const { stdout, stderr } = child.process;
    stderr.setEncoding("utf8").on("data", (text: string) => output.write(text));
    const budget = new ByteBudget(this.limits.maxMessageBytes);
    const onNoise = (line: string): void => output.add(`[not a message, on stdout] ${line}`);
    const receive: Receive = (message) =>
      this.program.isShared && isUnaddressed(message)
        ? output.add(`[for no one member] ${message.json}`)
        : this.#channel.receive(message);
    const read = readMessageLines(stdout, budget, receive, onNoise).catch((error: unknown) => {
      if (error instanceof Fault) void this.stop("was stopped for too large a message", error);
    });

    await Promise.race([read, child.exited]);
    const lastWords = delay(LAST_WORDS_MS, "closed its output", { ref: false });
    await Promise.race([read, lastWords]);
    const how = await Promise.race([child.exited, lastWords]);
    await this.stop(how, new Fault("transient", `The process ${how}.`, { hasExited: true }));
  }

  async #release(how: string): Promise<void> {
    const running = await this.#running?.catch(() => undefined);
    if (running) {
      const { stdout, stderr, stdin } = running.child.process;
      await running.child.stop();
      await finished(stderr, { signal: AbortSignal.timeout(LAST_WORDS_MS) }).catch(() => undefined);
      running.record.output.end();
      for (const pipe of [stdin, stdout, stderr]) pipe.destroy();
    }
    this.processes.release(this, running && { record: running.record, how });
  }
}
