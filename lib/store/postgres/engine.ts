import { Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import type { Logger } from "pino";
import { invalid, Problem } from "../../core/base/problem";
import type { Changes } from "../changes";
import type { Engine, SqlSession } from "../engine";
import { changingSchema } from "../migrations";
import { reportingOutages } from "../outage";
import { ReplicaChannel } from "./replica-channel";
import { findSchema, type Schema } from "./schema";
import { connectionOf, describeFailure } from "./tls";

type Rows = pg.QueryResult<Record<string, unknown>>;

const POOL_SIZE = 10;
const GOODBYE_MS = 2000;

// Whatever the server's defaults are. Prisma sends and reads times without their zone, and a write must see what
// was committed while it waited for its lock. A replica whose machine is lost closes no connection, and would keep
// its locks from the others for hours.
const SESSION_SETTINGS = `
  SET TIME ZONE 'UTC';
  SET DateStyle = 'ISO';
  SET default_transaction_isolation = 'read committed';
  SET idle_in_transaction_session_timeout = '30s'`;

/** SQL_ASCII keeps any bytes. The others lack characters, and one in a call's record would stop its whole batch. */
const ENCODINGS = ["UTF8", "SQL_ASCII"];

/** Every socket to the database. One that has fallen silent reports nothing, so it has to be ended from here. */
class Sockets {
  readonly #open = new Set<Socket>();

  readonly create = (): Socket => {
    const socket = new Socket();
    this.#open.add(socket);
    return socket.once("close", () => this.#open.delete(socket));
  };

  readonly destroyAll = (): void => {
    for (const socket of this.#open) socket.destroy();
  };
}

async function prepareSession(client: pg.ClientBase, schema: string): Promise<void> {
  // Whoever uses a connection learns of its loss from the query. Unheard, the event would end the process.
  client.on("error", () => undefined);
  await client.query(`${SESSION_SETTINGS}; SET search_path = ${pg.escapeIdentifier(schema)}`);
}

/** Returns the schema of a database that can hold the store. */
async function checkDatabase(options: pg.ClientConfig, url: string): Promise<Schema> {
  const client = new pg.Client(options).on("error", () => undefined);
  await client.connect();
  try {
    const { rows } = await client.query<{ server_encoding: string }>("SHOW server_encoding");
    const encoding = rows[0]?.server_encoding ?? "";
    if (!ENCODINGS.includes(encoding))
      throw invalid("DATABASE_URL", `names a database in ${encoding}: create one with ENCODING 'UTF8'`);
    return await findSchema(client, url);
  } finally {
    await client.end();
  }
}

function sessionOf(client: pg.ClientBase): SqlSession {
  return {
    async run(script) {
      const results = (await client.query(script)) as Rows | Rows[];
      return [results].flat().at(-1)?.rows ?? [];
    },
  };
}

export async function openPostgres(
  url: string,
  changes: Changes,
  log: Logger,
  trusted?: string[],
): Promise<Engine> {
  const sockets = new Sockets();
  const options: pg.ClientConfig = {
    ...connectionOf(url, trusted),
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    stream: sockets.create,
  };
  const replicas = new ReplicaChannel(options, changes, log, sockets.destroyAll);
  let schema: Schema;
  const onConnect = (client: pg.ClientBase): Promise<void> => prepareSession(client, schema.name);
  // oxlint-disable-next-line typescript/no-misused-promises -- The pool awaits it, though its types do not say so.
  const pool = new pg.Pool({ ...options, max: POOL_SIZE, onConnect });
  pool.on("error", (error) => log.debug({ err: error }, "an idle database connection was lost"));

  async function close(): Promise<void> {
    const goodbyes = Promise.all([replicas.close(), pool.end()]);
    await Promise.race([goodbyes, delay(GOODBYE_MS, undefined, { ref: false })]);
    sockets.destroyAll();
  }

  try {
    await replicas.start();
    schema = await checkDatabase(options, url);
  } catch (error) {
    await close();
    if (error instanceof Problem) throw error;
    throw new Problem("invalid", `DATABASE_URL: cannot connect to PostgreSQL ${describeFailure(error)}`);
  }

  return {
    adapter: reportingOutages(
      new PrismaPg(pool, { schema: schema.name }),
      () => replicas.backend === undefined,
    ),
    replicas,
    async withSession(work) {
      const client = await pool.connect();
      try {
        const session = sessionOf(client);
        const { preparation } = schema;
        if (preparation) await changingSchema(session, () => session.run(preparation));
        await work(session);
      } finally {
        client.release();
      }
    },
    close,
  };
}
