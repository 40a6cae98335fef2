import { LRUCache } from "lru-cache";
import { FAILURE_KINDS } from "../../core/base/fields";
import { unionOf } from "../../core/schemas/oauth";
import { topics } from "../../store/changes";
import type { Services } from "../../store/services";
import type { Egress } from "../../upstream/egress/egress";
import { failedOf, type Failed } from "../../upstream/failed";
import { Fault, withTimeLimit } from "../../upstream/fault";
import { bearerCredential, type Credential } from "../credentials";
import { renew, type Renewal } from "./renewal";
import type { Tokens } from "./tokens";

/** The member's connection that the tokens belong to. */
interface TokenOwner {
  readonly scope: { readonly tenant: Renewal["tenant"]; readonly member: { readonly id: string } };
  readonly provider: Renewal["provider"];
  readonly key: { readonly tenantId: string; readonly ownerId: string; readonly connectionId: string | null };
  readonly credential: Pick<Credential, "oauth"> | undefined;
}

export type Send<Outcome> = (credential: Credential) => Promise<Outcome | Failed>;

/** After a failed early refresh, how long a token that is still valid is used without trying again. */
export const PAUSE_MS = 30_000;

export function isFailed(outcome: { kind: string }): outcome is Failed {
  return FAILURE_KINDS.some((kind) => kind === outcome.kind);
}

/** Keeps OAuth tokens fresh around whatever is sent with them. */
export class TokenKeeper {
  readonly #renewing = new Map<string, Promise<Tokens>>();
  readonly #pausedUntil = new LRUCache<string, number>({ max: 10_000 });
  readonly #stopping = new AbortController();

  constructor(
    private readonly services: Services,
    private readonly egress: Egress,
  ) {}

  /** `send` runs a second time only after a 401, which says that the first was not acted on. */
  async using<Outcome extends { kind: string }>(
    owner: TokenOwner,
    stored: Tokens,
    send: Send<Outcome>,
    waitSeconds: number,
  ): Promise<Outcome | Failed> {
    const renewed = (): Promise<Tokens> =>
      withTimeLimit(waitSeconds, undefined, () => this.#renew(owner, stored));
    try {
      const tokens = await this.#freshFor(owner, stored, renewed);
      let outcome = await send(this.#credentialOf(owner, tokens));
      const isUnauthorized = isFailed(outcome) && outcome.kind === "rejected" && outcome.status !== 403;
      if (isUnauthorized && tokens === stored && stored.refreshToken !== undefined) {
        outcome = await send(this.#credentialOf(owner, await renewed()));
      }
      if (isFailed(outcome) && outcome.challenge?.isInsufficientScope)
        await this.#noteWanted(owner, outcome.challenge.scopes);
      return outcome;
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      return { ...failedOf(error, [], this.services.clock), neverLeft: true };
    }
  }

  /** Waits for refreshes under way, whose answers hold the only valid refresh tokens. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await Promise.allSettled(this.#renewing.values());
  }

  #credentialOf(owner: TokenOwner, tokens: Tokens): Credential {
    const credential = bearerCredential(tokens);
    if (tokens.refreshToken === undefined) return credential;
    return {
      ...credential,
      renewed: async () => this.#credentialOf(owner, await this.#renew(owner, tokens)),
    };
  }

  async #freshFor({ key }: TokenOwner, stored: Tokens, renewed: () => Promise<Tokens>): Promise<Tokens> {
    const now = this.services.clock.now();
    const { renewAt = Infinity, expiresAt = Infinity, refreshToken } = stored;
    const connectionId = key.connectionId ?? "";
    if (now < renewAt || refreshToken === undefined) return stored;
    if (now < expiresAt && now < (this.#pausedUntil.get(connectionId) ?? 0)) return stored;
    try {
      return await renewed();
    } catch (error) {
      const isOutage = error instanceof Fault && error.kind !== "rejected";
      if (!isOutage || this.services.clock.now() >= expiresAt) throw error;
      this.#pausedUntil.set(connectionId, now + PAUSE_MS);
      return stored;
    }
  }

  #renew({ scope, provider, key }: TokenOwner, seen: Tokens): Promise<Tokens> {
    const connectionId = key.connectionId ?? "";
    return this.renew({ tenant: scope.tenant, memberId: scope.member.id, connectionId, provider, seen });
  }

  /** Shared by all who need it, and finished even if they all give up. */
  renew(renewal: Renewal): Promise<Tokens> {
    const renewalKey = `${renewal.connectionId}:${renewal.seen.renewals}`;
    let renewing = this.#renewing.get(renewalKey);
    if (!renewing) {
      renewing = renew(this.services, this.egress, renewal, this.#stopping.signal).finally(() =>
        this.#renewing.delete(renewalKey),
      );
      this.#renewing.set(renewalKey, renewing);
    }
    return renewing;
  }

  /** The member's next consent asks for these too. */
  async #noteWanted({ key, credential }: TokenOwner, scopes: readonly string[]): Promise<void> {
    if (scopes.every((scope) => credential?.oauth?.wantedScopes.includes(scope))) return;
    await this.services.store.write(key, async (write) => {
      const where = { id: key.connectionId ?? "" };
      const row = await write.db.oAuthTokens.findUnique({ where });
      await write.db.oAuthTokens.updateMany({
        where,
        data: { wantedScopes: unionOf(scopes, row?.wantedScopes) },
      });
      write.touch(topics.owner(key.ownerId));
    });
  }
}
