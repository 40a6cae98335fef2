import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { forEachYielding } from "../../core/base/steps";
import type { ToolText } from "../../core/search/tool-text";
import type { Services } from "../../store/services";
import type { Egress } from "../../upstream/egress/egress";
import { embed, type EmbeddingsEndpoint } from "../../upstream/embeddings";
import { Fault, faultOf, untilAborted } from "../../upstream/fault";

const WAIT_SECONDS = 2;
const BATCH_SECONDS = 60;
const PAUSE_MS = 30_000;
const BATCH_SIZE = 32;
/** Small models take 512 tokens, and some servers refuse more. A token can be as short as one byte. */
const MAX_TEXT_BYTES = 500;
const MAX_KEPT_BYTES = 128 * 2 ** 20;

/** The vectors of one view's tools. */
interface Job {
  readonly finished: Promise<void>;
  /** Until this aborts, a search waits for them. */
  readonly patience: AbortSignal;
  readonly vectors: Float32Array[];
}

function inputOf(text: string): string {
  // A cut can leave half of a character, which UTF-8 replaces.
  return Buffer.from(text).toString("utf8", 0, MAX_TEXT_BYTES);
}

function dot(left: Float32Array, right: Float32Array): number {
  if (left.length !== right.length) throw new Fault("permanent", "The embeddings differ in length.");
  let sum = 0;
  for (let index = 0; index < left.length; index += 1) sum += (left[index] ?? 0) * (right[index] ?? 0);
  return sum;
}

/** Compares a query with tools by an operator's embeddings endpoint. A search never fails for its sake. */
export class Embeddings {
  /** By tenant and text, so that a changed view sends only what is new. */
  readonly #known = new LRUCache<string, Float32Array>({
    maxSize: MAX_KEPT_BYTES,
    sizeCalculation: ({ byteLength }) => byteLength + 300,
  });
  readonly #jobs = new WeakMap<readonly ToolText[], Job>();
  /** By tenant, since one tenant's texts may be what the endpoint refuses. */
  readonly #pausedUntil = new Map<string, number>();

  constructor(
    private readonly services: Services,
    private readonly egress: Egress,
    private readonly endpoint: EmbeddingsEndpoint,
  ) {}

  /** One for each tool. Undefined while the endpoint is down or has yet to embed them all. */
  async similarities(
    tenantId: string,
    texts: readonly ToolText[],
    query: string,
  ): Promise<Float32Array | undefined> {
    if (texts.length === 0 || this.services.clock.now() < (this.#pausedUntil.get(tenantId) ?? 0))
      return undefined;
    const { finished, patience, vectors } = this.#jobs.get(texts) ?? this.#start(tenantId, texts);
    if (vectors.length < texts.length && !patience.aborted)
      await untilAborted(finished, patience).catch(() => undefined);
    if (vectors.length < texts.length) return undefined;

    try {
      const [asked = new Float32Array()] = await embed(
        this.egress,
        this.endpoint,
        [inputOf(query)],
        WAIT_SECONDS,
      );
      const similarities: number[] = [];
      await forEachYielding(vectors, (vector) => similarities.push(dot(vector, asked)));
      return new Float32Array(similarities);
    } catch (error) {
      this.#pause(tenantId, error);
      return undefined;
    }
  }

  #start(tenantId: string, texts: readonly ToolText[]): Job {
    const vectors: Float32Array[] = [];
    const finished = this.#fill(vectors, tenantId, texts).catch((error: unknown) => {
      this.#jobs.delete(texts);
      this.#pause(tenantId, error);
    });
    const job = { finished, patience: AbortSignal.timeout(WAIT_SECONDS * 1000), vectors };
    this.#jobs.set(texts, job);
    return job;
  }

  async #fill(vectors: Float32Array[], tenantId: string, texts: readonly ToolText[]): Promise<void> {
    const entries: { input: string; key: string; vector: Float32Array | undefined }[] = [];
    await forEachYielding(texts, ({ provider, name, description, argumentNames }) => {
      const input = inputOf(`${provider} ${name}: ${description} ${argumentNames}`);
      const key = `${tenantId} ${hash("sha256", input, "base64")}`;
      entries.push({ input, key, vector: this.#known.get(key) });
    });

    const missing = entries.filter(({ vector }) => !vector);
    for (let start = 0; start < missing.length; start += BATCH_SIZE) {
      const batch = missing.slice(start, start + BATCH_SIZE);
      const inputs = batch.map(({ input }) => input);
      const answers = await embed(this.egress, this.endpoint, inputs, BATCH_SECONDS);
      batch.forEach((entry, index) => {
        entry.vector = answers[index];
        this.#known.set(entry.key, entry.vector);
      });
    }
    for (const { vector } of entries) if (vector) vectors.push(vector);
  }

  #pause(tenantId: string, error: unknown): void {
    this.#pausedUntil.set(tenantId, this.services.clock.now() + PAUSE_MS);
    const cause = faultOf(error).message;
    this.services.log.warn({ cause }, "the embeddings endpoint failed, so searches rank by words alone");
  }
}
