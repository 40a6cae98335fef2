// Someone who works only in threads has no overlay outside them, but the same key lists the same there.
import { isPerThread } from "../../core/schemas/provider";
import type { Overlay } from "../../store/generated/client";
import type { Db } from "../../store/store";
import type { ScopedOverlay, ScopedProvider } from "../../tools/discovery/scope";

/** One overlay for each of a member's providers and keys. */
export function readSiblings(db: Db, memberId: string): Promise<Overlay[]> {
  return db.$queryRaw`
    SELECT DISTINCT ON ("providerId", "connectionId") * FROM "Overlay" WHERE "ownerId" = ${memberId}::uuid`;
}

/** Adds the overlay that this scope's first turn would copy, or discover again. */
export function withSibling(scoped: ScopedProvider, siblings: readonly ScopedOverlay[]): ScopedProvider {
  const { key, overlay, credential, provider } = scoped;
  if (overlay || !credential || key.memberId === null || isPerThread(provider.definition)) return scoped;
  const isSibling = (row: ScopedOverlay): boolean =>
    row.providerId === key.providerId && row.connectionId === key.connectionId;
  return { ...scoped, overlay: siblings.find(isSibling) };
}
