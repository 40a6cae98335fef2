/** What the cache gives: the value itself when it has it. Prisma's promises are not native ones, and do not count. */
export type Awaitable<Value> = Value | Promise<Value>;

/** Goes on at once with a value that is at hand. An `await` of it would cost a call about a kilobyte of garbage. */
export function andThen<Value, Result>(
  value: Awaitable<Value>,
  next: (value: Value) => Awaitable<Result>,
): Awaitable<Result> {
  return value instanceof Promise ? value.then(next) : next(value);
}
