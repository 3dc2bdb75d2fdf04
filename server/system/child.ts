import { type ChildProcess, fork } from "node:child_process";
import { bundlePath } from "./package-root";
import type { StoreLocation } from "./store-location";
import { watchForBlocking } from "./watchdog";

const KEPT_ERROR_CHARS = 1500;

/** How long user code may hold a process's event loop before the process is ended. */
export function blockLimitS(): number {
  return Number(process.env.ROLLGRAPH_BLOCK_LIMIT_S) || 20;
}

export interface ChildEnd {
  /** `killed`: by a signal from outside, which says nothing about the work. */
  how: "done" | "crashed" | "blocked" | "killed";
  /** Reads after "the process": `exited with code 3`. */
  description: string;
}

const FINISHED: ChildEnd = { how: "done", description: "finished" };

export interface Child<Sent> {
  readonly pid: number;
  readonly ended: Promise<ChildEnd>;
  send(message: Sent): void;
  kill(): void;
}

/** What `serveParent` sends besides the child's own messages. */
export type Envelope<Message> =
  { pulse: true } | { done: true } | { becomes: Entry } | { fatal: string } | { message: Message };

function describeEnd(code: number | null, signal: string | null, fatal: string | undefined): ChildEnd {
  if (fatal !== undefined) return { how: "crashed", description: `crashed: ${fatal.slice(0, KEPT_ERROR_CHARS)}` };
  if (signal === null) return { how: "crashed", description: `exited with code ${code}` };
  return { how: ["SIGKILL", "SIGTERM"].includes(signal) ? "killed" : "crashed", description: `was ended by ${signal}` };
}

export type Entry = "host" | "runner" | "job";

function forkEntry(entry: Entry, { home, databaseUrl }: StoreLocation, flags: string[] = []): ChildProcess {
  return fork(bundlePath(entry), {
    env: { ...process.env, ROLLGRAPH_HOME: home, DATABASE_URL: databaseUrl ?? "" },
    execArgv: [
      ...flags,
      ...process.execArgv.filter((flag) => /^--(max-old-space-size|cpu-prof|enable-source-maps)/.test(flag)),
    ],
    // What plugins print goes to standard error, since standard output may be a command's JSON.
    stdio: ["ignore", 2, 2, "ipc"],
  });
}

const spares = new Map<string, ChildProcess>();
const keyOf = (entry: Entry, { home, databaseUrl }: StoreLocation): string =>
  JSON.stringify([entry, home, databaseUrl]);

/** It becomes the next child of its kind. One that is never used ends with this process. */
function keepSpare(entry: Entry, location: StoreLocation, child: ChildProcess): void {
  const key = keyOf(entry, location);
  spares.set(key, child);
  const forget = (): boolean => spares.get(key) === child && spares.delete(key);
  child.once("error", forget).once("disconnect", forget).unref();
  child.channel?.unref();
  process.once("exit", () => forget() && child.kill("SIGKILL"));
}

const LEAN_FLAGS = [
  // These save 20 MiB and more: undici's WebAssembly parser stays unoptimised, and the young heap small.
  ...["--liftoff-only", "--max-semi-space-size=8"],
  // Optimising takes a quarter of a short run's CPU, much of it for inlining that does not pay.
  ...["--max-inlined-bytecode-size=60", "--no-parallel-scavenge"],
];

/** Has a command's host load while the command does. No user's code runs in it for long, so V8 is tuned to ours. */
export function loadHostAhead(location: StoreLocation): void {
  keepSpare("host", location, forkEntry("host", location, LEAN_FLAGS));
}

function takeSpare(entry: Entry, location: StoreLocation): ChildProcess | undefined {
  const child = spares.get(keyOf(entry, location));
  spares.delete(keyOf(entry, location));
  child?.ref();
  child?.channel?.ref();
  return child;
}

/** Starts a built entry point, and ends it if its event loop stops turning. */
export function startChild<Sent, Received>(
  entry: Entry,
  location: StoreLocation,
  onMessage: (message: Received) => void,
): Child<Sent> {
  const child = takeSpare(entry, location) ?? forkEntry(entry, location);
  let verdict: ChildEnd | undefined;
  let fatal: string | undefined;
  const watchdog = watchForBlocking(child.pid ?? 0, blockLimitS(), (wasSuspended) => {
    const description = `was ${wasSuspended ? "suspended" : "blocked"} for more than ${blockLimitS()} s (ROLLGRAPH_BLOCK_LIMIT_S)`;
    verdict ??= { how: wasSuspended ? "killed" : "blocked", description };
    child.kill("SIGKILL");
  });

  const ended = new Promise<ChildEnd>((resolve) => {
    child.on("message", (envelope: Envelope<Received>) => {
      watchdog.pulse();
      if ("message" in envelope) onMessage(envelope.message);
      else if ("fatal" in envelope) fatal = envelope.fatal;
      else if ("done" in envelope) verdict = FINISHED;
      else if ("becomes" in envelope) {
        keepSpare(envelope.becomes, location, child.removeAllListeners("message"));
        resolve(FINISHED);
      }
    });
    child.on(
      "error",
      (error) => child.pid ?? resolve({ how: "crashed", description: `could not start: ${error.message}` }),
    );
    child.on("close", (code, signal) => resolve(verdict ?? describeEnd(code, signal, fatal)));
  }).finally(watchdog.stop);

  return {
    pid: child.pid ?? 0,
    ended,
    send: (message) => void (child.connected && child.send({ message }, () => undefined)),
    kill: () => void child.kill("SIGKILL"),
  };
}
