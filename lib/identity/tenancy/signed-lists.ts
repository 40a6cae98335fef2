import { topics } from "../../store/changes";
import type { Member } from "../../store/generated/client";
import { idsOf } from "../../store/rows";
import type { Write } from "../../store/store";

/** As a definition is stored. Text that only looks like it costs one needless discovery. */
const SIGNS_IDENTITY = { definition: { contains: '"type":"signed-identity"' } };

/** A signed identity tells a provider the member's groups, so what it answered for their former ones no longer holds. */
export async function dropSignedLists(write: Write, members: readonly Member[]): Promise<void> {
  if (members.length === 0) return;
  const { db } = write;
  const tenantIds = [...new Set(members.map(({ tenantId }) => tenantId))];
  const signing = await db.provider.findMany({
    where: { tenantId: { in: tenantIds }, ...SIGNS_IDENTITY },
    select: { id: true },
  });
  if (signing.length === 0) return;
  const where = { ownerId: { in: idsOf(members) }, providerId: { in: idsOf(signing) } };
  const underWay = await db.discovery.deleteMany({ where });
  const overlays = await db.overlay.deleteMany({ where });
  const failures = await db.failure.deleteMany({ where });
  for (const { id } of members) {
    if (underWay.count > 0) write.touch(topics.evicted(id));
    if (overlays.count + failures.count > 0) write.touch(topics.owner(id));
  }
}
