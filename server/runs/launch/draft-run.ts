import { rewardRegistry } from "@/agents/rewards/base/reward-registry";
import { InputError } from "@/core/errors";
import type { HostContext } from "../host/host-context";
import { newId } from "@/server/system/ids";
import type { PluginFault } from "../plugins/load-plugins";
import { hashFile } from "../plugins/plugin-files";
import { deleteLooseRows, markLooseRows, unmarkLooseRows } from "../../store/delete-run";
import { mayHaveCommitted } from "../../store/store-faults";
import { createRun, type NewRun } from "../../store/runs";
import { requireStillThere } from "../../store/whole-reads";
import type { RunConfig } from "@/core/run-config";
import { type FrozenRun, rewardsOfRun, withConfig } from "@/core/run-record";
import { type PriceRow, readPrices } from "@/server/models/connections/prices";
import { sealLiterals } from "./seal-literals";

export type RunDraft = Omit<NewRun, "id" | "status" | "owner"> &
  Partial<Pick<NewRun, "status">> & { config: RunConfig | null };

export type DraftRequest = Pick<NewRun, "id" | "author" | "holding"> & { owner: string | null };

export function describeFault({ file, line, message }: PluginFault): string {
  return `The plugin ${file}${line === undefined ? "" : `, line ${line},`} did not load: ${message}`;
}

/** The code that a run is about to use: the host's plugins, and `files` that its agents load. */
export function freezeCode(
  { plugins }: HostContext,
  files: readonly string[] = [],
): Pick<FrozenRun, "code" | "plugins" | "agent_files"> {
  const hashes = [...plugins.files, ...(plugins.code ?? []), ...files].map((file): [string, string] => [
    file,
    hashFile(file) ?? "",
  ]);
  return { code: Object.fromEntries(hashes), plugins: plugins.files, agent_files: [...files] };
}

// A run's record is read with every list of runs, so it keeps only its own models' part of a long price list.
const MOST_PRICES_KEPT = 100;

function pricesFor(run: FrozenRun, rows: PriceRow[]): PriceRow[] {
  if (rows.length <= MOST_PRICES_KEPT) return rows;
  return rows.filter(({ model }) => model === "*" || run.models?.some(({ label }) => label === model));
}

function withRewardVersions(frozen: FrozenRun): FrozenRun {
  const versions = rewardsOfRun(frozen).map((name) => [name, rewardRegistry.find(name)?.version ?? 1] as const);
  return { ...frozen, reward_versions: Object.fromEntries(versions) };
}

/** `build` stores a run's work and describes it. The run appears only if that succeeds; otherwise nothing is left. */
export async function draftRun(
  { store, plugins, signal }: HostContext,
  { owner, author, id = newId(), holding }: DraftRequest,
  build: (runId: string) => Promise<RunDraft>,
): Promise<string> {
  await markLooseRows(store, id);
  let isWhole = false;
  try {
    const { config, frozen: built, ...draft } = await build(id);
    const frozen = { ...built, prices: pricesFor(built, await readPrices(store)) };
    signal.throwIfAborted();
    if (draft.parentId) await requireStillThere(store, draft.parentId);
    isWhole = true;
    await createRun(store, {
      status: "queued",
      ...draft,
      frozen: sealLiterals(store.home, frozen.origin, withRewardVersions(config ? withConfig(frozen, config) : frozen)),
      id,
      owner,
      author,
      holding,
    });
  } catch (error) {
    // The run may be there after all. If it is not, its rows go with those that crashes leave.
    if (!(isWhole && mayHaveCommitted(error))) await deleteLooseRows(store, id);
    // A name may be unknown only because its file did not load.
    if (error instanceof InputError) error.message = [error.message, ...plugins.faults.map(describeFault)].join("\n");
    throw error;
  }
  await unmarkLooseRows(store, id);
  return id;
}
