// PGlite's own `query` parses, describes and plans a statement each time, which is over half of a small one's cost.
import { parse, protocol, types, type PGlite, type QueryOptions, type Results } from "@electric-sql/pglite";

export type Messages = Awaited<ReturnType<PGlite["execProtocolStream"]>>;

export interface Statement {
  readonly sql: string;
  readonly params: readonly unknown[];
  readonly options?: QueryOptions | undefined;
}

interface Prepared {
  readonly name: string;
  readonly paramTypes: number[];
  readonly description: Messages;
}

/** A plan suits its tables as they were, and nothing tells this PostgreSQL that they have grown. */
const KEPT_MS = 10_000;
const MOST_KEPT = 200;
const SMALL = { params: 64, items: 10, length: 4096 };
const UNNAMED = "";

const { serialize } = protocol;

/** One that carries many rows needs a plan of its own. */
export function isSmall({ params }: Statement): boolean {
  const fits = (param: unknown): boolean => {
    if (Array.isArray(param)) return param.length <= SMALL.items && param.every(fits);
    return typeof param === "string" || param instanceof Uint8Array ? param.length <= SMALL.length : true;
  };
  return params.length <= SMALL.params && params.every(fits);
}

/** PGlite and Prisma's adapter both convert bytes one by one, at some 70 bytes of memory for each. */
function parseBytes(text: string): Uint8Array {
  // Not `Buffer.from`, whose small results share 8 KB that would all be copied to the other thread.
  const bytes = new Uint8Array((text.length - 2) / 2);
  Buffer.from(bytes.buffer).write(text.slice(2), "hex");
  return bytes;
}

/** The caller must have the database to itself until each method has returned. */
export class Statements {
  readonly #kept = new Map<string, Prepared>();
  #keptSince = 0;
  #lastName = 0;

  constructor(private readonly database: PGlite) {}

  async run<Row>(statement: Statement): Promise<Results<Row>> {
    const prepared = await this.prepare(statement);
    // Whatever the types say, a value that is left as bytes is sent in binary.
    const values = this.valuesOf(statement, prepared) as string[];
    const bind = serialize.bind({ statement: prepared.name, values });
    return this.resultsOf(statement, prepared, await this.#send(bind, serialize.execute(), serialize.sync()));
  }

  script(text: string): Promise<Messages> {
    return this.#send(serialize.query(text));
  }

  async prepare(statement: Statement): Promise<Prepared> {
    const { sql } = statement;
    if (!isSmall(statement)) return this.#prepareAs(UNNAMED, sql);
    if (this.#kept.size >= MOST_KEPT || performance.now() - this.#keptSince > KEPT_MS) await this.#forget();
    const prepared = this.#kept.get(sql) ?? (await this.#prepareAs(`s${++this.#lastName}`, sql));
    this.#kept.set(sql, prepared);
    return prepared;
  }

  valuesOf({ params }: Statement, { paramTypes }: Prepared): (string | Uint8Array | null)[] {
    return params.map((param, index) => {
      const type = paramTypes[index] ?? 0;
      if (param === null || param === undefined) return null;
      if (type === types.BYTEA) return param as Uint8Array;
      return (this.database.serializers[type] ?? String)(param);
    });
  }

  resultsOf<Row>({ options }: Statement, { description }: Prepared, rows: Messages): Results<Row> {
    const reading = { ...options, parsers: { ...options?.parsers, [types.BYTEA]: parseBytes } };
    return parse.parseResults(description.concat(rows), this.database.parsers, reading)[0] as Results<Row>;
  }

  async #prepareAs(name: string, text: string): Promise<Prepared> {
    const description = await this.#send(
      serialize.parse({ name, text }),
      serialize.describe({ type: "S", name }),
      serialize.sync(),
    );
    return { name, paramTypes: parse.parseDescribeStatementResults(description), description };
  }

  async #forget(): Promise<void> {
    const closings = [...this.#kept.values()].map(({ name }) => serialize.close({ type: "S", name }));
    this.#kept.clear();
    this.#keptSince = performance.now();
    await this.#send(...closings, serialize.sync());
  }

  #send(...messages: Uint8Array[]): Promise<Messages> {
    return this.database.execProtocolStream(Buffer.concat(messages), { syncToFs: false });
  }
}
