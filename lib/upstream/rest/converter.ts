import { LRUCache } from "lru-cache";
import { Problem } from "../../core/base/problem";
import { formatBytes } from "../../core/base/text";
import { digestOf } from "../../core/catalog/catalog";
import type { Settings } from "../../core/schemas/settings";
import { PastLimit, ThreadPool } from "../../formats/input/thread-pool";
import type { Conversion, ConversionTask, Converted } from "./worker";

/** Members read these messages too, and a document's address may hold a key. */
export const DOCUMENT = "The OpenAPI document";

export interface KnownDocument {
  readonly digest: string;
  /** Asked only where the conversion is not at hand. */
  text(): Promise<string>;
}

/** As multiples of the largest listing and of the largest document. */
const CACHED_LISTINGS = 2;
const WAITING_DOCUMENTS = 2;

/** Long enough for a tenant's next document, which then does not wait for a thread to start. */
const IDLE_MS = 5000;

/** Turns OpenAPI documents into catalogs. A tenant's document is converted once, however often it is needed. */
export class Converter {
  readonly #threads: ThreadPool<ConversionTask, Conversion>;
  readonly #done: LRUCache<string, Conversion>;
  readonly #underWay = new Map<string, Promise<Conversion>>();
  readonly #queuedBytes = new Map<string, number>();

  constructor(private readonly settings: Settings) {
    const { openApiTimeout: seconds, openApiMemoryBytes: memoryBytes } = settings.limits;
    this.#threads = new ThreadPool({
      script: "openapi-worker.js",
      idleMs: IDLE_MS,
      limits: { seconds, memoryBytes },
    });
    this.#done = new LRUCache<string, Conversion>({
      max: 256,
      maxSize: CACHED_LISTINGS * settings.discovery.maxListingBytes,
      sizeCalculation: (conversion) => ("refusal" in conversion ? 1 : conversion.catalog.body.length),
    });
  }

  /** Throws an `invalid` problem for a document that cannot be used. */
  async convert(tenant: string, given: string | KnownDocument, name = DOCUMENT): Promise<Converted> {
    const document =
      typeof given === "string" ? { digest: digestOf(given), text: () => Promise.resolve(given) } : given;
    const key = `${tenant} ${document.digest} ${name}`;
    const conversion =
      this.#done.get(key) ?? (await (this.#underWay.get(key) ?? this.#start(key, tenant, document, name)));
    if ("refusal" in conversion) throw new Problem("invalid", conversion.refusal);
    return conversion;
  }

  close(): void {
    this.#threads.close();
  }

  #start(key: string, tenant: string, document: KnownDocument, name: string): Promise<Conversion> {
    const { discovery, limits } = this.settings;
    const converting = document
      .text()
      .then((text) => this.#enqueue(tenant, { name, text, parseLimits: limits, limits: discovery }))
      .then((conversion) => {
        this.#done.set(key, conversion);
        return conversion;
      })
      .finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, converting);
    return converting;
  }

  async #enqueue(tenant: string, task: ConversionTask): Promise<Conversion> {
    const maxBytes = WAITING_DOCUMENTS * this.settings.limits.openApiBytes;
    if ((this.#queuedBytes.get(tenant) ?? 0) >= maxBytes) {
      const detail = `This tenant has reached the limit of ${formatBytes(maxBytes)} of OpenAPI documents that wait to be read.`;
      throw new Problem("too_many", detail, { headers: { "retry-after": "10" } });
    }

    const bytes = Buffer.byteLength(task.text);
    this.#count(tenant, bytes);
    try {
      return await this.#threads.run(tenant, task);
    } catch (error) {
      if (!(error instanceof PastLimit)) throw error;
      const advice = "Leave out the operations that are not needed, or give it as JSON";
      throw new Problem(
        "invalid",
        `${task.name} could not be read within the limit of ${error.message}. ${advice}.`,
      );
    } finally {
      this.#count(tenant, -bytes);
    }
  }

  #count(tenant: string, change: number): void {
    const bytes = (this.#queuedBytes.get(tenant) ?? 0) + change;
    if (bytes > 0) this.#queuedBytes.set(tenant, bytes);
    else this.#queuedBytes.delete(tenant);
  }
}
