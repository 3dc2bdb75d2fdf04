import { z } from "zod";
import { realSignal } from "../base/light-signal";
import { messageOf, PermanentError } from "../../core/errors";
import { describeIssues } from "../../core/parse-input";
import type { SandboxConfig } from "../../core/sandbox-config";
import type { RunEnvironment } from "../base/run-environment";
import type { SandboxBackend, SandboxClient } from "../base/sandbox-client";
import type { ShellCreateOptions, TaskEnvironment } from "./base/shell-backend";
import { TaskSession } from "./harbor/task-session";
import type { LeaseOptions, SandboxLease } from "./sandbox-pool";
import { setUpTask, type TaskOptions, unpack } from "./set-up-task";
import { diffWorkspaces, readWorkspace, type Workspace } from "./workspace-diff";
import { loadSandbox, type SavedSandbox, saveSandbox } from "./saved-sandbox";

/** A plugin's back end may leave out what it has nothing to say about. */
const resultSchema = z.object({
  stdout: z.string().default(""),
  stderr: z.string().default(""),
  exitCode: z.number(),
  timedOut: z.boolean().default(false),
  truncated: z.boolean().default(false),
});

export const NO_DIFF = "The workspace's diff is not shown.";

export async function leaseSandbox(
  backend: SandboxBackend,
  config: SandboxConfig,
  options: TaskOptions,
  run: RunEnvironment,
  { task, log, restore, harbor: harborTask, ...rest }: LeaseOptions,
): Promise<SandboxLease> {
  const signal = realSignal(rest.signal);
  const made = new Set<string>();
  const used: string[] = [];
  const sessions = new Set<string>();
  let released = false;
  let diffed = false;
  let baseline: Promise<Workspace> | undefined;
  const note = (kind: string, title: string): void => void log.add({ type: "note", kind, title });

  async function release(): Promise<void> {
    released = true;
    await Promise.allSettled([...made].map((each) => backend.delete(each)));
  }

  const create: SandboxClient["create"] = async (given) => {
    const created = await backend.create({ signal, onProgress: (title) => note("sandbox", title), ...given });
    made.add(created);
    if (!released) return created;
    await backend.delete(created);
    throw new Error("The attempt ended while its sandbox was being created.");
  };

  const image = task.metadata.docker_image;
  let id: string;
  let harbor: TaskSession | undefined;
  try {
    const createFor = (environment: TaskEnvironment): Promise<string> => create({ environment } as ShellCreateOptions);
    const setup = {
      backend,
      config,
      run,
      create: createFor,
      beforeChange,
      warn: (title: string) => note("warning", title),
    };
    harbor = harborTask && (await TaskSession.open(harborTask, setup, signal));
    id = harbor?.box.id ?? (await create(typeof image === "string" && image !== "" ? { image } : {}));
    // The whole system is no workspace to compare.
    diffed = harbor?.workdir === "/";
    await (restore ? unpack(backend, id, restore) : setUpTask({ backend, id, options, task, run, log, signal }));
  } catch (error) {
    await release();
    throw error;
  }

  /** The workspace is read just before the agent first changes it, so an unused sandbox costs nothing. */
  async function beforeChange(target: string): Promise<void> {
    harbor?.markUsed();
    if (used.at(-1) !== target) used.push(target);
    if (target === id && !diffed) await (baseline ??= readWorkspace(backend, id)).catch(() => {});
  }

  const client: SandboxClient = {
    create,
    async execute(target, command, given) {
      if (typeof command !== "string") throw new PermanentError("execute takes a sandbox's id, then one shell line.");
      await beforeChange(target);
      if (target === id && given?.session !== undefined) sessions.add(given.session);
      const { data, error } = resultSchema.safeParse(await backend.execute(target, command, given));
      if (error) throw new PermanentError(describeIssues(error, "The result of the sandbox's execute"));
      return data;
    },
    writeFile: (target, ...rest) => beforeChange(target).then(() => backend.writeFile(target, ...rest)),
    readFile: (...given) => backend.readFile(...given),
    snapshot: (...given) => backend.snapshot(...given),
    async delete(target) {
      if (target === id) await recordDiff();
      await backend.delete(target);
      made.delete(target);
    },
  };

  async function recordDiff(): Promise<void> {
    if (diffed) return;
    diffed = true;
    if (!baseline) return;
    try {
      log.add({ type: "workspace", ...(await diffWorkspaces(await baseline, await readWorkspace(backend, id))) });
    } catch (error) {
      note("warning", `${NO_DIFF} ${messageOf(error)}`);
    }
  }

  async function save(): Promise<SavedSandbox | undefined> {
    try {
      if (harbor) throw new Error("A Harbor task's work may lie anywhere in its container.");
      return await saveSandbox(backend, id, sessions);
    } catch (error) {
      note("warning", `The sandbox is not kept during the wait, so its commands will run again. ${messageOf(error)}`);
      return undefined;
    }
  }

  async function load(saved: SavedSandbox): Promise<void> {
    await beforeChange(id);
    for (const [name] of saved.sessions) sessions.add(name);
    await loadSandbox(backend, id, saved);
  }

  const workplace = (): string => (used.includes(id) ? id : (used.findLast((each) => made.has(each)) ?? id));
  return { client, id, harbor, workplace, recordDiff, save, load, release };
}
