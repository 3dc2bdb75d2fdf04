import pRetry from "p-retry";
import { InputError, messageOf } from "@/core/errors";

/** How long a write waits for another process that holds its lock and does nothing with it. */
export function lockWaitS(): number {
  return Number(process.env.ROLLGRAPH_LOCK_WAIT_S) || 10;
}

/** Nothing was written, and the same write will work once the other process goes on or ends. */
export class StoreLockedError extends Error {
  override name = "StoreLockedError";

  constructor(file: string) {
    super(
      `Another process has kept the store ${file} locked for over ${lockWaitS()} s. It may be a rollgraph command that was suspended, as by Ctrl+Z: resume it (fg) or end it, and try again.`,
    );
  }
}

export function isDiskFull(error: unknown): boolean {
  return /disk is full|SQLITE_FULL|No space left/i.test(messageOf(error));
}

/** Whether a write that threw this may have taken effect, as when a connection breaks during the commit. */
export function mayHaveCommitted(error: unknown): boolean {
  return !(error instanceof InputError || error instanceof StoreLockedError || isDiskFull(error));
}

// By their words, since the driver throws plain errors, and a host passes on only the message.
const AWAY = [
  /Connection terminated|Server has closed the connection|Can't reach database server|and is not queryable/,
  /^(ConnectionClosed|DatabaseNotReachable|SocketTimeout|TooManyConnections)$/,
  /the database system is|terminating connection|too many clients|timeout exceeded when trying to connect/,
  /Unable to start a transaction in the given time|deadlock detected|has kept the store .* locked/,
  /database or disk is full|SQLITE_FULL|could not (extend|write to) file/,
];

/** The store is away, locked or full: no fault of the request, which may work when it is sent again. */
export function isStoreFault(error: unknown): boolean {
  return !(error instanceof InputError) && AWAY.some((words) => words.test(messageOf(error)));
}

/** Tries again for about 5 s. `use` must be safe to repeat, since a write whose answer was lost has taken effect. */
export function withStoreRetries<Result>(use: () => Promise<Result>): Promise<Result> {
  return pRetry(use, {
    retries: 4,
    minTimeout: 100,
    factor: 4,
    maxTimeout: 3000,
    // It outwaits a process that is suspended with the lock, and so keeps the results that have been paid for.
    shouldConsumeRetry: ({ error }) => !(error instanceof StoreLockedError),
  });
}
