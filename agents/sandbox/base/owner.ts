import { createHash } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}

/** A process id means something only on one machine and in one namespace. */
function machine(): string {
  const namespace = orEmpty(() => readlinkSync("/proc/self/ns/pid"));
  return createHash("sha256")
    .update(hostname() + namespace)
    .digest("hex")
    .slice(0, 8);
}

/** `state` is a letter, as `ps` shows it. The start time tells a process from a later one with its id. Only Linux gives them. */
export function processStatus(pid: number): { state: string; started: string } {
  const stat = orEmpty(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return { state: fields[0] ?? "", started: fields[19] ?? "0" };
}

let tag: string | undefined;

/** Names this process, so that what it leaves behind can be found after it is killed. */
export function ownerTag(): string {
  return (tag ??= `${machine()}.${process.pid}.${processStatus(process.pid).started}`);
}

export function ownerIsDead(owner: string): boolean {
  const [, where, pid, started] = /^(\w+)\.(\d+)\.(\d+)/.exec(owner) ?? [];
  if (where !== machine()) return false;
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ESRCH") return true;
  }
  const status = processStatus(Number(pid));
  return status.state === "Z" || (status.started !== "0" && status.started !== started);
}
