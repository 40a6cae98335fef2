import { topics } from "../../store/changes";
import type { Prisma } from "../../store/generated/client";
import { idsOf } from "../../store/rows";
import type { Write } from "../../store/store";

/** Signs these browsers out, on every replica. Returns how many that was. */
export async function endSessions(write: Write, where: Prisma.BrowserSessionWhereInput): Promise<number> {
  const ended = await write.db.browserSession.findMany({ where, select: { id: true } });
  await write.db.browserSession.deleteMany({ where });
  for (const id of idsOf(ended)) write.touch(topics.browserSession(id));
  return ended.length;
}
