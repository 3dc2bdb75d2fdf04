import type { AnySignal } from "../base/light-signal";
import { InputError } from "../../core/errors";
import { parseInput } from "../../core/parse-input";
import type { HarborTask } from "../../core/harbor-task";
import type { HarborSession } from "../base/harbor-session";
import type { RunEnvironment } from "../base/run-environment";
import type { VisibleTask } from "../../core/task";
import type { EventLog } from "../../core/event-log";
import type { SandboxBackend, SandboxClient } from "../base/sandbox-client";
import { leaseSandbox } from "./lease-sandbox";
import { noneBackend } from "./none-backend";
import type { SandboxConfig } from "../../core/sandbox-config";
import { sandboxRegistry } from "./sandbox-registry";
import { checkTaskOptions, taskOptions } from "./set-up-task";
import type { SavedSandbox } from "./saved-sandbox";

export interface LeaseOptions {
  task: VisibleTask;
  /** The sandbox is then made as this task says. */
  harbor?: HarborTask;
  log: EventLog;
  signal: AnySignal;
  /** A snapshot to start from, in place of the task's files and set-up. */
  restore?: Uint8Array;
}

/** One attempt's sandbox, with the task's files and set-up in place. With type `none`, `id` is undefined. */
export interface SandboxLease {
  client: SandboxClient;
  id: string | undefined;
  harbor?: HarborSession;
  /** The sandbox that holds the agent's work: `id`, unless the agent left it unused and worked in one that it made. */
  workplace(): string | undefined;
  /** Logs the `workspace` event. Called when the agent has finished and before the reward starts. */
  recordDiff(): Promise<void>;
  /** For a trajectory that is about to wait. Undefined when only its commands can rebuild the sandbox. */
  save?(): Promise<SavedSandbox | undefined>;
  load?(saved: SavedSandbox): Promise<void>;
  /** Deletes the sandbox, and any other that the attempt made through `client`. Never throws. */
  release(): Promise<void>;
}

export interface SandboxPool {
  /** At launch: throws an InputError if the back end cannot work here, and returns warnings. */
  check(): Promise<string[]>;
  lease(options: LeaseOptions): Promise<SandboxLease>;
}

const NO_SANDBOX: SandboxLease = {
  client: noneBackend,
  id: undefined,
  workplace: () => undefined,
  recordDiff: async () => {},
  release: async () => {},
};

const NEEDED_METHODS = ["create", "execute", "delete"] as const;

function checked(backend: SandboxBackend, type: string): SandboxBackend {
  const missing = NEEDED_METHODS.filter((method) => typeof backend?.[method] !== "function");
  if (missing.length === 0) return backend;
  throw new InputError(`sandbox: the back end "${type}" has no method ${missing.join(", ")}.`);
}

/** The runner keeps to `max_sandboxes` by how many leases it takes. Clean-up goes through `run.once`. */
export function createSandboxPool(config: SandboxConfig, run: RunEnvironment): SandboxPool {
  const { type, ...block } = config;
  if (type === "none" && Object.keys(block).length === 0)
    return { check: async () => [], lease: async () => NO_SANDBOX };
  const entry = sandboxRegistry.get(type);
  const options = parseInput(entry.options, block, "sandbox");
  const forTasks = parseInput(taskOptions, block, "sandbox");
  const open = (): Promise<SandboxBackend> =>
    run.once(
      forTasks,
      async () => checked(await entry.open(options, run), type),
      (backend) => backend.close?.(),
    );
  return {
    async check() {
      checkTaskOptions(forTasks, run);
      return (await (await open()).check?.()) ?? [];
    },
    lease: async (leaseOptions) => leaseSandbox(await open(), config, forTasks, run, leaseOptions),
  };
}
