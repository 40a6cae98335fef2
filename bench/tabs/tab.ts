import { setTimeout as delay } from "node:timers/promises";
import { isView, type Poll } from "./browser";

export interface Traffic {
  requests: number;
  /** Of bodies. */
  bytes: number;
  views: number;
  /** Views that were answered with 304. */
  unchanged: number;
}

/** The page reads this again when its view has changed. */
const BESIDE_VIEW = /\/losses\?/;

/** Makes a real tab's requests for one member, without the cost of a browser. */
export class Tab {
  readonly #tags = new Map<string, string>();
  #awaited: { text: string; resolve: () => void } | undefined;

  constructor(
    private readonly origin: string,
    private readonly cookie: string,
    private readonly traffic: Traffic,
  ) {}

  /** `phase`, from 0 to 1, is how far into each period this tab was opened. */
  async run(polls: readonly Poll[], phase: number, signal: AbortSignal): Promise<void> {
    const beside = polls.filter(({ path }) => BESIDE_VIEW.test(path));
    const isOpenAfter = (ms: number): Promise<boolean> => delay(ms, true, { signal }).catch(() => false);
    const keepPolling = async ({ path, everyMs }: Poll): Promise<void> => {
      let next = isOpenAfter(phase * everyMs);
      while (await next) {
        const isNew = await this.read(path);
        next = isOpenAfter(everyMs);
        if (isNew) await Promise.all(beside.map((poll) => this.read(poll.path)));
      }
    };
    await Promise.all(polls.map(keepPolling));
  }

  untilViewHas(text: string): Promise<void> {
    return new Promise((resolve) => (this.#awaited = { text, resolve }));
  }

  /** Returns whether the answer has a new tag. */
  async read(path: string): Promise<boolean> {
    const held = this.#tags.get(path);
    const response = await fetch(this.origin + path, {
      headers: { cookie: this.cookie, ...(held && { "if-none-match": held }) },
    });
    const body = Buffer.from(await response.arrayBuffer());
    if (response.status >= 400) throw new Error(`${path} answered ${response.status}: ${body.toString()}`);
    this.traffic.requests += 1;
    this.traffic.bytes += body.length;
    if (!isView(path)) return false;

    this.traffic.views += 1;
    if (response.status === 304) this.traffic.unchanged += 1;
    if (this.#awaited && body.includes(this.#awaited.text)) this.#awaited.resolve();
    const tag = response.headers.get("etag");
    if (tag) this.#tags.set(path, tag);
    return tag !== null && tag !== held;
  }
}
