// A test's scenery, written in one transaction with the product's own writers, for a third of what requests cost.
// A test of adding a provider, connecting or saving rules makes those requests itself.
import { providerInput } from "../../../lib/core/schemas/provider";
import { operations } from "../../../lib/entry/api/contract";
import { acceptSecrets, connectionRow, sealSecrets } from "../../../lib/providers/credentials";
import { saveRules } from "../../../lib/providers/policy";
import { wantedFrom } from "../../../lib/providers/providers";
import { saveProviders } from "../../../lib/providers/save-providers";
import { auditedInBulk } from "../../../lib/store/audit/record";
import { insertRows } from "../../../lib/store/bulk";
import { topics } from "../../../lib/store/changes";
import { newId } from "../../../lib/store/ids";
import type { Store } from "../../../lib/store/store";

export interface Seed {
  /** As in `POST providers`. */
  readonly provider: Record<string, unknown>;
  /** The secret that each of these members connects to it. */
  readonly keys?: { readonly ada?: string; readonly bob?: string };
  /** As in `PUT policy`. */
  readonly policy?: { readonly rules: object[]; readonly marks?: object[] };
}

/** Its audit records are those that the members' `manage` tokens would leave. */
export async function writeSeed(store: Store, slug: string, seed: Seed): Promise<void> {
  const wanted = wantedFrom(providerInput.parse(seed.provider));
  const policy = seed.policy && operations.putPolicy.body.parse(seed.policy);
  const members = await store.db.member.findMany({
    where: { tenant: { slug } },
    select: { id: true, tenantId: true, handle: true },
  });
  const named = (name: string) => members.find(({ handle }) => handle === `${name}@${slug}.test`)!;
  const { tenantId, handle: admin } = named("ada");
  const { keys } = store;

  await store.write({ tenantId }, (write) =>
    auditedInBulk(write, async (by) => {
      const as = (actor: string) => by({ tenantId, actor, via: "manage" });
      const [providerId] = await saveProviders(as(admin), { keys, tenantId }, [
        { before: undefined, wanted },
      ]);

      const connections = [];
      for (const [name, secret] of Object.entries(seed.keys ?? {})) {
        const { id: memberId, handle } = named(name);
        const place = { id: newId(), memberId, providerId: providerId!, thread: "" };
        const secrets = sealSecrets(keys, acceptSecrets(wanted.definition, { secret }), connectionRow(place));
        connections.push({ ...place, secrets, createdAt: write.now });
        write.touch(topics.owner(memberId));
        await as(handle).audit("connection.create", wanted.slug, { member: handle, thread: null });
      }
      await insertRows(write.db, "Connection", connections);

      if (policy) await saveRules(as(admin), tenantId, { marks: [], ...policy }, admin);
    }),
  );
}
