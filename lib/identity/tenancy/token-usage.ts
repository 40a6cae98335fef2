import { chunksOf } from "../../store/rows";
import type { Services } from "../../store/services";

/** Other tenants wait for each statement on the embedded store. */
const TOKENS_PER_STATEMENT = 100;

/** Notes when tokens were last used, and writes that later so that no request waits for it. */
export class TokenUsage {
  #pending = new Map<string, number>();

  constructor(private readonly services: Services) {}

  note(tokenId: string): void {
    this.#pending.set(tokenId, this.services.clock.now());
  }

  async flush(): Promise<void> {
    const uses = [...this.#pending].map(([id, at]) => ({ id, at }));
    this.#pending = new Map();
    for (const chunk of chunksOf(uses, TOKENS_PER_STATEMENT)) await this.#write(chunk);
  }

  async #write(uses: readonly { id: string; at: number }[]): Promise<void> {
    // A token that another write holds is skipped, since waiting for it could deadlock.
    await this.services.store.db.$executeRaw`
      UPDATE "Token" SET "lastUsedAt" = to_timestamp(free.at / 1000)
      FROM (
        SELECT token.id, used.at
        FROM json_to_recordset(${JSON.stringify(uses)}::text::json) AS used(id uuid, at float8)
        JOIN "Token" token ON token.id = used.id
        FOR UPDATE OF token SKIP LOCKED
      ) free
      WHERE "Token".id = free.id`;
  }
}
