// Steps in between Prisma and its driver. Prisma's own query events would serialize every parameter.
import type {
  SqlDriverAdapterFactory,
  SqlQuery,
  SqlQueryable,
  Transaction,
} from "@prisma/driver-adapter-utils";
import { Queues } from "../core/base/queues";

export interface Step {
  readonly isStatement: boolean;
  readonly isInTransaction: boolean;
}

export type Interceptor = <Result>(run: () => Promise<Result>, step: Step) => Promise<Result>;

/** Passes each statement, script and start of a transaction through `around`. `rewrite` gets those that return no rows. */
export function intercept(
  factory: SqlDriverAdapterFactory,
  around: Interceptor,
  rewrite = (query: SqlQuery): SqlQuery => query,
): SqlDriverAdapterFactory {
  const { provider, adapterName } = factory;
  const statements = (target: SqlQueryable, isInTransaction: boolean): SqlQueryable => {
    const step: Step = { isStatement: true, isInTransaction };
    // Prisma asks for several relations at once, and pg warns if they queue up on one connection.
    const turns = isInTransaction ? new Queues(1) : undefined;
    const inTurn = <Result>(run: () => Promise<Result>): Promise<Result> => turns?.run("", run) ?? run();
    return {
      provider,
      adapterName,
      queryRaw: (query) => inTurn(() => around(() => target.queryRaw(query), step)),
      executeRaw: (query) => around(() => target.executeRaw(rewrite(query)), step),
    };
  };
  const transaction = (target: Transaction): Transaction => ({
    ...statements(target, true),
    options: target.options,
    commit: () => target.commit(),
    rollback: () => target.rollback(),
  });
  const other: Step = { isStatement: false, isInTransaction: false };

  return {
    provider,
    adapterName,
    async connect() {
      const adapter = await factory.connect();
      return {
        ...statements(adapter, false),
        getConnectionInfo: adapter.getConnectionInfo?.bind(adapter),
        executeScript: (script) => around(() => adapter.executeScript(script), other),
        startTransaction: (level) => around(() => adapter.startTransaction(level), other).then(transaction),
        dispose: () => adapter.dispose(),
      };
    },
  };
}
