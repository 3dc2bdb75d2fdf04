import { renameSync, rmSync } from "node:fs";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import Libsql from "libsql";
import { AttemptClock } from "@/agents/base/attempt-clock";
import { InputError, messageOf } from "@/core/errors";
import { isRecord } from "@/core/json";
import { type Database, loadedOnFirstCall, type Reader, type SqlValue, type Transaction } from "./database";
import { isDiskFull, lockWaitS, StoreLockedError } from "./store-faults";

const BUSY = Symbol("busy");
const QUICK_TRIES = 10;
const INCREMENTAL = 2;
/** A page that is moved goes through the log first, so this bounds the room that freeing room takes. */
const VACUUM_PAGES = 1024;
const CACHED_STATEMENTS = 200;

type Statement = Libsql.Statement<[SqlValue[]]>;

/** Prepares each text once. A statement that fails is not used again. */
function statementCache(
  connection: Libsql.Database,
): <Result>(sql: string, use: (statement: Statement) => Result) => Result {
  const statements = new Map<string, Statement>();
  return (sql, use) => {
    if (statements.size >= CACHED_STATEMENTS) statements.clear();
    let statement = statements.get(sql);
    if (!statement) statements.set(sql, (statement = connection.prepare<[SqlValue[]]>(sql)));
    try {
      return use(statement);
    } catch (error) {
      statements.delete(sql);
      throw error;
    }
  };
}

export function readerOn(file: string, connection: Libsql.Database): Reader {
  const withStatement = statementCache(connection);
  return {
    dialect: "sqlite",
    prisma: loadedOnFirstCall(async () => (await import("./sqlite-models")).modelsOn(file, connection)),
    // Prisma guesses a computed column's type from its first row, and would cut 0.5 to 0 after a whole number.
    async query<Row>(sql: string, parameters: readonly SqlValue[] = []): Promise<Row[]> {
      return withStatement(sql, (statement) => statement.all([...parameters]) as Row[]);
    },
  };
}

/** Runs SQL that needs the write lock. SQLite's own waiting would block the event loop, so a busy lock is awaited here. */
function lockWaiter(file: string, connection: Libsql.Database): (sql: string) => Promise<void> {
  // Kept from one write to the next, so that those in the queue do not each wait as long again.
  let stuck: { version: string; clock: AttemptClock } | undefined;
  function waitedMs(): number {
    // It changes when another process commits, which shows that the lock is busy and not stuck.
    const version = JSON.stringify(orBusy(() => connection.prepare("PRAGMA data_version").all()));
    if (stuck === undefined || stuck.version !== version) stuck = { version, clock: new AttemptClock() };
    return stuck.clock.now();
  }
  return async (sql) => {
    for (let tries = 1; orBusy(() => connection.exec(sql)) === BUSY; tries++) {
      if (tries > QUICK_TRIES && waitedMs() > lockWaitS() * 1000) throw new StoreLockedError(file);
      await sleep(Math.min(2 ** tries, 20) * (0.5 + Math.random() / 2));
    }
    stuck = undefined;
  };
}

function orBusy<Result>(use: () => Result): Result | typeof BUSY {
  try {
    return use();
  } catch (error) {
    if (isRecord(error) && String(error.code).startsWith("SQLITE_BUSY")) return BUSY;
    throw error;
  }
}

/**
 * Reads and writes have a connection each, and writes wait in one queue. Prisma's own transactions are not used:
 * on libsql each of them leaks a connection.
 */
export async function openSqlite(file: string): Promise<Database> {
  const writing = new Libsql(file, { timeout: 0 });
  const whenUnlocked = lockWaiter(file, writing);
  const pragma = (name: string): unknown => writing.prepare(`PRAGMA ${name}`).pluck().all()[0];
  // Setting it takes the write lock, which a command that only reads must not need.
  if (orBusy(() => pragma("auto_vacuum")) !== INCREMENTAL) await whenUnlocked("PRAGMA auto_vacuum = INCREMENTAL");
  await whenUnlocked("PRAGMA journal_mode = WAL");
  // The write that fills the log waits for the disk, so the log may grow to four times SQLite's own 1,000 pages.
  await whenUnlocked(
    "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 67108864",
  );
  const reading = new Libsql(file, { timeout: 10_000 });
  reading.exec("PRAGMA query_only = ON; PRAGMA cache_size = -32000");

  const writer = readerOn(file, writing);
  const withStatement = statementCache(writing);
  const transaction: Transaction = Object.assign(writer, {
    // Prisma copies every parameter several times over, and a large import's memory went on those copies.
    execute: async (sql: string, parameters: readonly SqlValue[] = []): Promise<number> =>
      withStatement(sql, (statement) => statement.run([...parameters]).changes),
  });

  let queue: Promise<unknown> = Promise.resolve();
  function enqueue<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = queue.then(work);
    queue = result.catch(() => undefined);
    return result;
  }

  async function inTransaction<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    await whenUnlocked("BEGIN IMMEDIATE");
    try {
      const result = await work(transaction);
      writing.exec("COMMIT");
      return result;
    } catch (error) {
      if (writing.inTransaction) writing.exec("ROLLBACK");
      throw error;
    }
  }

  /** Cuts up to so many free pages off the file, and empties the log. Returns whether there is more to cut. */
  async function shrinkBy(pages: number): Promise<boolean> {
    pragma("wal_checkpoint(TRUNCATE)");
    const free = Number(pragma("freelist_count"));
    // The pragma frees a page for each step, and only `all` steps to the end.
    await inTransaction(async () => pragma(`incremental_vacuum(${pages})`));
    pragma("wal_checkpoint(TRUNCATE)");
    const left = Number(pragma("freelist_count"));
    return left > 0 && left < free;
  }

  return Object.assign(readerOn(file, reading), {
    write: <Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> =>
      enqueue(() => inTransaction(work)),
    async reclaimSpace(): Promise<void> {
      for (let pages = VACUUM_PAGES; ;) {
        try {
          if (!(await enqueue(() => shrinkBy(pages)))) return;
          pages = Math.min(pages * 2, VACUUM_PAGES);
        } catch (error) {
          if (!isDiskFull(error) || pages === 1) throw error;
          pages = Math.ceil(pages / 8);
        }
        await nextTurn();
      }
    },
    close: (): Promise<void> =>
      enqueue(async () => {
        reading.close();
        writing.close();
      }),
  });
}

/** A consistent copy of a store's file, made while it may be in use. It takes its name only once it is whole. */
export function copySqlite(file: string, copy: string): void {
  const unfinished = `${file}.unfinished-copy`;
  const discard = (): void => ["", "-journal"].forEach((end) => rmSync(unfinished + end, { force: true }));
  const connection = new Libsql(file, { timeout: 10_000 });
  try {
    discard();
    connection.prepare("VACUUM INTO ?").run([unfinished]);
    renameSync(unfinished, copy);
  } catch (error) {
    discard();
    throw new InputError(`The store could not be copied to ${copy}, and was left untouched: ${messageOf(error)}`);
  } finally {
    connection.close();
  }
}
