import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError, messageOf, NotFoundError } from "@/core/errors";
import { redact } from "@/server/system/redact";
import { withSnapshot } from "@/server/store/snapshot";
import { openStore, type Store } from "@/server/store/store";
import { type StoreLocation } from "@/server/system/store-location";
import { checkDockerSandbox, checkLocalSandbox, checkPlugins } from "./check-agents";
import { checkAccess, checkToken } from "./check-access";
import { checkBuild, checkDisk, checkNode } from "./check-machine";
import { checkQueue } from "./check-queue";
import { checkConnections, checkSecrets, checkStore, describeStore, notCreated } from "./check-store";
import { fault, type Finding, type CheckResult } from "./finding";

type Verdicts = CheckResult | CheckResult[];

/** A check that breaks is a finding too, and the others still run. */
async function attempt(check: string, run: () => Verdicts | Promise<Verdicts>): Promise<Finding[]> {
  let verdicts: Verdicts;
  try {
    verdicts = await run();
  } catch (error) {
    verdicts = fault(`It could not be checked: ${messageOf(error).trim()}`, "Remove that cause, and run this again.");
  }
  return [verdicts]
    .flat()
    .map(({ status, message, fix }) => ({ check, status, message: redact(message), fix: fix && redact(fix) }));
}

function unreadable(location: StoreLocation, error: unknown): CheckResult {
  if (error instanceof NotFoundError) return notCreated(location);
  if (error instanceof InputError) return fault(`${describeStore(location)} cannot be used.`, error.message);
  const fix =
    location.databaseUrl === undefined
      ? "Check the file's permissions. If it is damaged, restore a backup into a new ROLLGRAPH_HOME."
      : "Start the database, or correct DATABASE_URL.";
  return fault(`${describeStore(location)} cannot be read: ${messageOf(error).trim() || "no answer"}`, fix);
}

async function examineStore(location: StoreLocation, scratch: Store, online: boolean): Promise<Finding[]> {
  const findings = async (state: CheckResult, store: Store): Promise<Finding[]> => [
    ...(await attempt("store", () => state)),
    ...(await attempt("connections", () => checkConnections(store, online))),
    ...(await attempt("secrets", () => checkSecrets(store))),
  ];
  // The connections of the environment need no store, so they are checked in any case.
  return withSnapshot(location, async (snapshot) => {
    const state = await checkStore(snapshot, location);
    return findings(state, state.isCurrent ? snapshot : scratch);
  }).catch((error: unknown) => findings(unreadable(location, error), scratch));
}

/** Only reads the store. Whatever needs one to write to gets a scratch store, and only `online` reaches model servers. */
export async function examine(location: StoreLocation, { online }: { online: boolean }): Promise<Finding[]> {
  const { home } = location;
  const scratch = await openStore({ home: await mkdtemp(join(tmpdir(), "rollgraph-doctor-")) });
  try {
    const findings = await Promise.all([
      attempt("node", checkNode),
      attempt("build", checkBuild),
      attempt("disk", () => checkDisk(home)),
      examineStore(location, scratch, online),
      attempt("queue", () => checkQueue(location)),
      attempt("plugins", () => checkPlugins(home, scratch)),
      attempt("local sandbox", () => checkLocalSandbox(scratch)),
      attempt("docker sandbox", checkDockerSandbox),
      attempt("token", checkToken),
      attempt("access", () => checkAccess(home)),
    ]);
    return findings.flat();
  } finally {
    await scratch.close();
    await rm(scratch.home, { recursive: true, force: true });
  }
}
