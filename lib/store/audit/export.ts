import type { AuditRecord } from "../generated/client";
import type { Services } from "../services";
import { listAudit, type AuditFilter } from "./list";
import { audited, type Author } from "./record";

/** Without it, Excel reads UTF-8 in the machine's own code page. */
const BYTE_ORDER_MARK = "\uFEFF";

// Where the list separator is a semicolon, Excel begins a new cell after each one, even between our quotes.
const BEFORE_FORMULA = /^(?=[\t\r\n])|(?<=^|;)(?=[\s"]*[=+\-@＝＋－＠])/g;

/** One RFC 4180 line. An apostrophe goes before whatever a spreadsheet would run as a formula. */
function csvLine(cells: readonly string[]): string {
  const quoted = cells.map((cell) => `"${cell.replace(BEFORE_FORMULA, "'").replaceAll('"', '""')}"`);
  return `${quoted.join(",")}\r\n`;
}

/** On the embedded store, each statement of another tenant waits for one batch. */
const BATCH_SIZE = 250;
const FIELDS = ["at", "actor", "action", "target", "outcome", "detail", "id"] as const;

type Batches = AsyncIterable<AuditRecord[]>;

/** Each batch is a query of its own, so a slow reader holds no connection. */
async function* batchesOf(services: Services, tenantId: string | null, filter: AuditFilter): Batches {
  let cursor: string | undefined;
  do {
    const page = await listAudit(services, tenantId, { ...filter, limit: BATCH_SIZE, cursor });
    yield page.items;
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
}

async function* asCsv(batches: Batches): AsyncIterable<string> {
  yield BYTE_ORDER_MARK + csvLine(FIELDS);
  for await (const records of batches) {
    const lines = records.map((record) => {
      const cells = { ...record, at: record.at.toISOString(), detail: JSON.stringify(record.detail) };
      return csvLine(FIELDS.map((field) => cells[field]));
    });
    yield lines.join("");
  }
}

async function* asJson(batches: Batches): AsyncIterable<string> {
  yield "[";
  let separator = "";
  for await (const records of batches) {
    let text = "";
    for (const record of records) {
      text += `${separator}\n${JSON.stringify(Object.fromEntries(FIELDS.map((field) => [field, record[field]])))}`;
      separator = ",";
    }
    yield text;
  }
  yield "\n]\n";
}

const WRITERS = { csv: asCsv, json: asJson };

/** Records the export, and returns its text, which is read from the store only as fast as it is taken. */
export async function exportAudit(
  services: Services,
  author: Author,
  { format, ...filter }: AuditFilter & { format: keyof typeof WRITERS },
): Promise<AsyncIterable<string>> {
  const { tenantId } = author;
  const begunAt = await services.store.write({ tenantId: tenantId ?? undefined }, async (write) => {
    await audited(write, author).audit("audit.export", format, { filter: { ...filter } });
    return write.now;
  });
  // Oldest first, an export of a busy log would otherwise never end.
  const until = filter.until && new Date(filter.until) < begunAt ? filter.until : begunAt.toISOString();
  return WRITERS[format](batchesOf(services, tenantId, { ...filter, until }));
}
