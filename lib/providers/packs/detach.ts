import { without } from "../../core/base/collections";
import { qualifiedName } from "../../core/catalog/names";
import type { Write } from "../../store/store";
import { contentsOf } from "./contents";

/**
 * A persona names its providers by slug, and a slug can pass to an unrelated provider. So whenever a provider goes or
 * a new one comes, personas stop naming that slug, until their pack is installed again.
 */
export async function detachFromPersonas(
  { db }: Write,
  tenantId: string,
  slugs: readonly string[],
): Promise<void> {
  const packs = await db.pack.findMany({ where: { tenantId } });
  if (packs.length === 0) return;
  const globs = slugs.map((slug) => qualifiedName(slug, "*"));
  const personas = await db.profile.findMany({
    where: { tenantId, packId: { not: null }, managed: false, tools: { hasSome: globs } },
  });
  for (const { id, tools } of personas) {
    await db.profile.update({ where: { id }, data: { tools: without(tools, globs) } });
  }
  for (const pack of packs) {
    const contents = contentsOf(pack);
    const gone = contents.servers.filter(({ provider, deleted }) => !deleted && slugs.includes(provider));
    if (gone.length === 0) continue;
    for (const server of gone) server.deleted = true;
    await db.pack.update({ where: { id: pack.id }, data: { contents: JSON.stringify(contents) } });
  }
}
