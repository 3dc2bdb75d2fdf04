import { accessSync, constants, existsSync, statfsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { bundlePath, packageRoot, packageVersion } from "@/server/system/package-root";
import { formatBytes } from "../format-bytes";
import { fault, ok, type CheckResult, warning } from "./finding";

const OLDEST_NODE = "20.19";
const TOO_LITTLE_BYTES = 100 * 2 ** 20;
const LITTLE_BYTES = 2 ** 30;

export function checkNode(version = process.versions.node): CheckResult {
  const found = `Node ${version} on ${process.platform} ${process.arch}.`;
  const isTooOld = version.localeCompare(OLDEST_NODE, "en", { numeric: true }) < 0;
  return isTooOld ? fault(found, `Install Node ${OLDEST_NODE} or later.`) : ok(found);
}

export function checkBuild(): CheckResult {
  const fix = `Run \`npm run build\` in ${packageRoot}.`;
  const missing = ["runner", "host", "job", "sdk"].map(bundlePath).find((file) => !existsSync(file));
  if (missing) return fault(`${missing} is missing, so no run can start.`, fix);
  if (!process.env.ROLLGRAPH_PAGES_URL && !existsSync(join(packageRoot, ".next", "BUILD_ID"))) {
    return warning("The web app is not built, so `rollgraph serve` cannot start.", fix);
  }
  return ok(`Rollgraph ${packageVersion()} in ${packageRoot}.`);
}

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

function isWritableFolder(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function checkDisk(home: string): CheckResult {
  const folder = nearestExisting(home);
  if (!isWritableFolder(folder)) {
    return fault(`${folder} is not a folder that this user can write to.`, "Set ROLLGRAPH_HOME to one that is.");
  }
  const { bavail, bsize } = statfsSync(folder);
  const free = bavail * bsize;
  const found = `${formatBytes(free)} free for ${home}.`;
  if (free >= LITTLE_BYTES) return ok(found);
  const fix = "A full disk pauses runs. Delete old runs, or move ROLLGRAPH_HOME to a larger disk.";
  return free < TOO_LITTLE_BYTES ? fault(found, fix) : warning(found, fix);
}
