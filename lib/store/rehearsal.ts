import type { Topic } from "./changes";
import type { ReplicaMessage } from "./messages";
import type { Write } from "./store";

/** Takes the place of a verb's write. It ends by throwing, so nothing is committed and the verb goes no further. */
export type Rehearsal = (write: Write, work: (write: Write) => Promise<unknown>) => Promise<never>;

/** Looks at the transaction before and after it calls `work`. */
type Observer<Finding> = (write: Write, work: () => Promise<unknown>) => Promise<Finding>;

class RolledBack extends Error {}

function ignore(): void {
  // What did not happen outdates no cache and wakes nobody.
}

/** Runs a verb through its first write, rolls that back, and returns what was observed. A refusal is thrown as usual. */
export async function rehearse<Finding>(
  verb: (rehearsal: Rehearsal) => Promise<unknown>,
  observe: Observer<Finding>,
): Promise<Finding> {
  let observed: { finding: Finding } | undefined;
  try {
    await verb(async (write, work) => {
      const silent = { ...write, touch: ignore, send: ignore };
      observed = { finding: await observe(silent, () => work(silent)) };
      throw new RolledBack();
    });
  } catch (error) {
    if (!(error instanceof RolledBack)) throw error;
  }
  if (!observed) throw new Error("The verb made no write that could be rehearsed.");
  return observed.finding;
}

/** Does a part of a write, and undoes it unless `keeps` accepts its result. Only what is kept is announced. */
export async function tentatively<Result>(
  write: Write,
  work: (write: Write) => Promise<Result>,
  keeps: (result: Result) => boolean,
): Promise<Result> {
  const touched: Topic[][] = [];
  const sent: ReplicaMessage[] = [];
  await write.db.$executeRaw`SAVEPOINT tentative`;
  const result = await work({
    ...write,
    touch: (...topics) => void touched.push(topics),
    send: (message) => void sent.push(message),
  });
  if (keeps(result)) {
    for (const topics of touched) write.touch(...topics);
    for (const message of sent) write.send(message);
  } else {
    await write.db.$executeRaw`ROLLBACK TO SAVEPOINT tentative`;
  }
  return result;
}
