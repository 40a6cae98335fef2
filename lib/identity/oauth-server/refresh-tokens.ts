// How refresh tokens rotate, and what it means when a spent one comes back.
import { createHmac } from "node:crypto";
import { z } from "zod";
import type { ConnectedClient, Prisma } from "../../store/generated/client";
import { hashSecret, randomSecret, type Keys } from "../../store/keys";

/** A client's requests may race, even from several addresses. */
const RACE_MS = 10_000;
/** A client's processes share its tokens, and each finds out by itself that the access token has expired. */
const CATCH_UP_MS = 3_600_000;
const MAX_RECENTLY_SPENT = 20;

const recentlySpent = z.array(z.object({ hash: z.string(), at: z.number() }));

/** A refresh token, and who sent it: their network and their program. */
export interface Presented {
  readonly token: string;
  readonly family: string;
  readonly sender: string;
}

export type Replay =
  | { readonly kind: "catch-up"; readonly current: string }
  | { readonly kind: "race" | "late" | "theft" };

/**
 * A refresh token is `tsr_FAMILY.SECRET`, and only the second half rotates.
 * So a spent one is recognised for as long as the client is connected, however old it is.
 */
export function familyOf(refreshToken: string): string | undefined {
  return /^tsr_([\w-]{43})\.[\w-]{43}$/.exec(refreshToken)?.[1];
}

export function firstToken(family: string): string {
  return `tsr_${family}.${randomSecret()}`;
}

/** Derived, so that it can be handed out again although only its hash is stored. */
export function successorOf(keys: Keys, client: ConnectedClient, family: string, spentHash: string): string {
  const secret = createHmac("sha256", keys.refreshTokens).update(`${client.id} ${family} ${spentHash}`);
  return `tsr_${family}.${secret.digest("base64url")}`;
}

/** The family is stored nowhere, so no address can be worked out from this. */
function senderHashOf({ family, sender }: Presented): string {
  return hashSecret(`${family} ${sender}`);
}

function spentWithinCatchUp(client: ConnectedClient, now: Date): z.output<typeof recentlySpent> {
  return recentlySpent.parse(client.recentlySpent).filter(({ at }) => now.getTime() - at < CATCH_UP_MS);
}

/** What to store when the client's current token is spent. */
export function spending(
  client: ConnectedClient,
  presented: Presented,
  now: Date,
): Prisma.ConnectedClientUpdateInput {
  const hash = hashSecret(presented.token);
  const spent = [...spentWithinCatchUp(client, now), { hash, at: now.getTime() }];
  return {
    replacedHash: hash,
    recentlySpent: spent.slice(-MAX_RECENTLY_SPENT),
    senderHash: senderHashOf(presented),
  };
}

/** For a token of the client's family that is not its current one. */
export function judgeReplay(keys: Keys, client: ConnectedClient, presented: Presented, now: Date): Replay {
  const { replacedHash, refreshHash, refreshedAt, senderHash } = client;
  const hash = hashSecret(presented.token);
  if (senderHashOf(presented) !== senderHash) {
    const isRace = hash === replacedHash && now.getTime() - Number(refreshedAt) < RACE_MS;
    return { kind: isRace ? "race" : "theft" };
  }
  const isRecent = spentWithinCatchUp(client, now).some((spent) => spent.hash === hash);
  const current = successorOf(keys, client, presented.family, replacedHash ?? "");
  // Under a new root key, the current token can no longer be derived.
  return isRecent && hashSecret(current) === refreshHash ? { kind: "catch-up", current } : { kind: "late" };
}
