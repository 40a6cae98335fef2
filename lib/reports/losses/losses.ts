// What a change would take away, found by making it in a transaction that is rolled back.
import { LOSS_KINDS, type Loss } from "../../core/schemas/losses";
import { isPerMember } from "../../core/schemas/provider";
import { findTenant, type Operator } from "../../identity/tenancy/operator-change";
import type { Context } from "../../identity/tenancy/principal";
import { takesSameConnections } from "../../providers/packs/servers";
import { addressOf, providerOf, type Provider } from "../../providers/tenant-setup";
import type { Keys } from "../../store/keys";
import { rehearse, type Rehearsal } from "../../store/rehearsal";
import type { Services } from "../../store/services";
import type { Write } from "../../store/store";
import { listUnaccepted } from "../../tools/view/acceptance";
import { narrowingOf } from "./narrowing";
import { takeStock, type Stock, type Stranded, type TenantRows } from "./stock";
import { lossBetween, lossOf } from "./tally";

interface Stocks {
  readonly before: Stock;
  readonly after: Stock;
}

interface Edit {
  readonly was: Provider;
  readonly is: Provider;
}

function editsBetween(keys: Keys, before: Stock["providers"], after: Stock["providers"]): Edit[] {
  return [...after.values()].flatMap((row) => {
    const earlier = before.get(row.id);
    if (!earlier || earlier.definition === row.definition) return [];
    return { was: providerOf(keys, earlier), is: providerOf(keys, row) };
  });
}

function strandedBy(edits: readonly Edit[]): Stranded {
  const outdatesKeys = ({ was, is }: Edit): boolean =>
    isPerMember(was.definition.auth.type) && !takesSameConnections(was.definition, is.definition);
  return {
    connections: edits.filter(outdatesKeys).map(({ was }) => ({ providerId: was.id })),
    addresses: edits
      .filter(({ was, is }) => addressOf(was) !== addressOf(is))
      .map(({ was }) => ({ providerId: was.id, address: addressOf(was) })),
  };
}

/** Call it in the write that `before` was taken in, once that has done its work. */
function takeStockAfter(
  write: Write,
  keys: Keys,
  tenantId: string,
  before: Stock,
  rows?: TenantRows,
): Promise<Stock> {
  const strandedIn = (providers: Stock["providers"]): Stranded =>
    strandedBy(editsBetween(keys, before.providers, providers));
  return takeStock(write, tenantId, { rows, earlier: before, strandedIn });
}

function stocksAround(
  { store }: Services,
  tenantId: string,
  verb: (rehearsal: Rehearsal) => Promise<unknown>,
): Promise<Stocks> {
  return rehearse(verb, async (write, work) => {
    const before = await takeStock(write, tenantId);
    await work();
    return { before, after: await takeStockAfter(write, store.keys, tenantId, before) };
  });
}

function heldLosses({ before, after }: Stocks): Loss[] {
  return [...before.tallies].flatMap(([kind, tally]) =>
    lossBetween(kind, tally, after.tallies.get(kind) ?? new Map()),
  );
}

function personaLosses({ before, after }: Stocks): Loss[] {
  const narrowed = after.personas.filter(({ id, tools }) => {
    const earlier = before.personas.find((persona) => persona.id === id)?.tools ?? [];
    return earlier.some((glob) => !tools.includes(glob));
  });
  const names = narrowed.map(({ name }) => name);
  return lossOf("personas", narrowed.length, names);
}

async function withheldBy(context: Context, edits: readonly Edit[]): Promise<Loss[]> {
  let count = 0;
  const slugs: string[] = [];
  const unlisted: string[] = [];
  for (const { was, is } of edits) {
    if (was.definition.pinned || !is.definition.pinned) continue;
    const { total } = await listUnaccepted(context, is.slug, { limit: 1 });
    count += total;
    if (total > 0) slugs.push(is.slug);
    // An edit or an eviction drops the lists of a provider that is in use, and then there is nothing to count.
    else if ((await context.store.db.overlay.count({ where: { providerId: is.id } })) === 0)
      unlisted.push(is.slug);
  }
  return [
    ...lossOf("withheldDefinitions", count, slugs),
    ...lossOf("unlistedProviders", unlisted.length, unlisted),
  ];
}

function inOrder(losses: readonly Loss[]): Loss[] {
  return losses.toSorted((one, other) => LOSS_KINDS.indexOf(one.kind) - LOSS_KINDS.indexOf(other.kind));
}

/** What a write has deleted, revoked or left of no use since `before`. */
export async function heldLossesSince(
  write: Write,
  keys: Keys,
  tenantId: string,
  before: Stock,
  rows: TenantRows,
): Promise<Loss[]> {
  return inOrder(heldLosses({ before, after: await takeStockAfter(write, keys, tenantId, before, rows) }));
}

/** `verb` must make its change in one `change`, and do nothing before that which a rollback would not undo. */
export async function lossesOf(
  context: Context,
  verb: (rehearsing: Context) => Promise<unknown>,
): Promise<Loss[]> {
  const tenantId = context.tenant.id;
  const stocks = await stocksAround(context, tenantId, (rehearsal) => verb({ ...context, rehearsal }));
  const edits = editsBetween(context.store.keys, stocks.before.providers, stocks.after.providers);
  const edited = new Map(edits.map(({ is }) => [is.id, is]));
  return inOrder([
    ...heldLosses(stocks),
    ...personaLosses(stocks),
    ...(await withheldBy(context, edits)),
    ...(await narrowingOf(context, tenantId, stocks, edited)),
  ]);
}

/** The same for an operator's own place in a tenant. */
export async function operatorLossesOf(
  services: Services,
  operator: Operator,
  slug: string,
  verb: (rehearsing: Operator) => Promise<unknown>,
): Promise<Loss[]> {
  const { id } = await findTenant(services.store.db, { slug });
  const stocks = await stocksAround(services, id, (rehearsal) => verb({ ...operator, rehearsal }));
  return inOrder(heldLosses(stocks));
}
