// The long lists of a view's document, as JSON that is built and encoded once for all callers whose inputs are equal.
import { createHash } from "node:crypto";
import { z } from "zod";
import { pace } from "../../../core/base/pace";
import { Queues } from "../../../core/base/queues";
import { digestOf } from "../../../core/catalog/catalog";
import { tokensOf } from "../../../core/catalog/token-cost";
import type { TenantSetup } from "../../../providers/tenant-setup";
import type { TenantKey } from "../../../store/cache";
import type { Services } from "../../../store/services";
import { tokensInSearchMode } from "../../../tools/search/listing";
import type { ContentView } from "../../../tools/view/content";
import type { ProviderPart, View } from "../../../tools/view/view";
import { viewOperations } from "../contract/views";
import type { LargeFields } from "../tagged";
import { presentContent } from "./view-content";
import { hiddenRow, toolRow, type RowInputs } from "./view-rows";

/** What an answer needs of the lists even when they are not sent. */
interface Summary {
  readonly digest: string;
  readonly tokensByProvider: ReadonlyMap<string, number>;
  readonly searchTokens: number;
}

interface Lists {
  readonly summary: Summary;
  readonly fields: Record<keyof typeof LIST_PLACEHOLDERS, (Buffer | string)[]>;
  readonly bytes: number;
}

export const LIST_PLACEHOLDERS = { tools: [], hidden: [], prompts: [], resources: [], contentNotes: [] };

const toolRows = z.compile(viewOperations.getView.output.shape.tools);

const ROWS_AT_ONCE = 100;
const PROVIDER_BYTES = 200;

/** One at a time for each tenant, so that its fifty tabs wait in line for `pace` as one, and equal lists are built once. */
const builds = new Queues(1);

const editions = new WeakMap<TenantSetup, number>();
let lastEdition = 0;

/** A setup is read anew after any change to it, so this stands for all of its fields, also for future ones. */
function editionOf(setup: TenantSetup): number {
  const edition = editions.get(setup) ?? (lastEdition += 1);
  editions.set(setup, edition);
  return edition;
}

/** Names every input of the lists. It stays in this process: a caller sees only a digest of their own document. */
async function keyOf(content: ContentView, explains: boolean): Promise<string> {
  const { view } = content;
  const catalogs = view
    .scopedProviders()
    .map((scoped) => [scoped.overlay?.catalogHash, view.servesContent(scoped)]);
  const own = (await content.own()).map(({ definition }) => definition);
  const inputs = [editionOf(view.state.setup), view.viewFilter, view.listingKey(), catalogs, own, explains];
  return digestOf(JSON.stringify(inputs));
}

/** The rows' JSON without brackets, in pieces. As in any answer, the schema strips what it does not declare. */
async function piecesOf<Item>(
  schema: z.ZodType<unknown[]>,
  items: readonly Item[],
  rowOf: (item: Item) => unknown = (item) => item,
): Promise<Buffer[]> {
  const pieces: Buffer[] = [];
  for (let start = 0; start < items.length; start += ROWS_AT_ONCE) {
    const rows = items.slice(start, start + ROWS_AT_ONCE).map(rowOf);
    pieces.push(Buffer.from(JSON.stringify(schema.parse(rows)).slice(1, -1)));
    await pace();
  }
  return pieces;
}

function arrayOf(pieces: readonly Buffer[]): (Buffer | string)[] {
  return ["[", ...pieces.flatMap((piece, index) => (index === 0 ? [piece] : [",", piece])), "]"];
}

function rowInputsOf({ state, personal }: View, part: ProviderPart): RowInputs {
  const { provider } = part.scoped;
  return {
    setup: state.setup,
    provider,
    source: part.source,
    decisionOf: (tool) => part.decisionOf(tool),
    switchOf: (upstreamName) => personal.switchesAndGrants.switchOf(provider, upstreamName) ?? null,
  };
}

async function build(content: ContentView, explains: boolean): Promise<Lists> {
  const { view } = content;
  const { shape } = viewOperations.getView.output;
  const parts = await view.parts();
  const tools: Buffer[] = [];
  const hidden: Buffer[] = [];
  const tokensByProvider = new Map<string, number>();
  for (const part of parts) {
    const inputs = rowInputsOf(view, part);
    tools.push(...(await piecesOf(toolRows, part.tools, (tool) => toolRow(inputs, tool))));
    if (explains)
      hidden.push(...(await piecesOf(shape.hidden, part.hidden, (one) => hiddenRow(inputs, one))));
    const tokens = part.tools.reduce((sum, tool) => sum + tokensOf(tool), 0);
    tokensByProvider.set(inputs.provider.slug, tokens);
  }
  const { prompts, resources, contentNotes } = await presentContent(content, explains);
  const fields = {
    tools: arrayOf(tools),
    hidden: arrayOf(hidden),
    prompts: arrayOf(await piecesOf(shape.prompts, prompts)),
    resources: arrayOf(await piecesOf(shape.resources, resources)),
    contentNotes: arrayOf(await piecesOf(shape.contentNotes, contentNotes)),
  };

  const hash = createHash("sha256");
  let bytes = 0;
  for (const piece of Object.values(fields).flat()) {
    hash.update(piece);
    bytes += piece.length;
  }
  const searchTokens = tokensInSearchMode(view, parts);
  const summary = { digest: hash.digest("base64url"), tokensByProvider, searchTokens };
  return { summary, fields, bytes };
}

/** `explains` is false for an agent, which is not told what is kept from it. */
export async function readViewLists(
  { cache }: Services,
  content: ContentView,
  explains: boolean,
): Promise<Summary & LargeFields> {
  const tenantId = content.view.state.setup.id;
  const id = await keyOf(content, explains);
  const key: TenantKey = { kind: "view-lists", tenantId, id };
  const kept = (): Lists | undefined => cache.recall(key) as Lists | undefined;
  const buildUnlessKept = async (): Promise<Lists> => {
    const built = kept() ?? (await build(content, explains));
    return cache.remember(key, built.bytes, () => built);
  };
  let lists: Lists | undefined;
  const read = async (): Promise<Lists> =>
    (lists ??= kept() ?? (await builds.run(tenantId, buildUnlessKept)));

  // An entry of its own, so that the text, which an open page does not ask for again, can leave the cache.
  const summary = await cache.read({ kind: "view-summary", tenantId, id }, async () => {
    const value = (await read()).summary;
    return { value, bytes: PROVIDER_BYTES * (1 + value.tokensByProvider.size), topics: [] };
  });
  return { ...summary, read: async () => (await read()).fields };
}
