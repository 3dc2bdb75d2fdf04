import { isLive } from "@/core/outcomes";
import { HUGE_FROM_ROWS, type RunHead, type RunSummary, type ScoredFigures, type ScoreSummary } from "@/core/summary";
import { priceSourceOf, type RunRecord, stoppedEarly } from "@/core/run-record";
import { type Digest, readDigests } from "@/server/store/run-digests";
import { getRun, listRuns, type RunQuery } from "@/server/store/runs";
import type { Store } from "@/server/store/store";
import type { RunFilter, RunNotes } from "@/core/run-notes";
import { readRunNotes } from "@/server/store/run-notes";
import { readQueue } from "@/server/runs/supervisor/run-queue";
import { passesFilter } from "./filter-runs";
import { loadRunTable } from "./load-run-table";
import { runFigures } from "./run-figures";
import { runOverview } from "./run-overview";
import { storeCategories } from "./metadata-column";
import { ordinalsWhere } from "./ordinals";
import { runDetails } from "./run-details";
import { giveWay } from "@/server/system/give-way";
import { isLargeAtRest, keepDigest, stampOf } from "./run-stamp";
import type { RunTable } from "./run-table";
import { scoreGroup, scoreRange } from "./task-scores";
import { tableByScore } from "./score-table";
import { declaredScores, viewRun } from "@/server/store/score-views";

interface Figures {
  whole: ScoredFigures;
  /** Empty when there is only one source. */
  sources: ScoredFigures[];
}

async function figuresOf(run: RunRecord, table: RunTable, primary: RunTable): Promise<Figures> {
  const { sources } = run.frozen;
  const parts = [undefined, ...(sources.length < 2 ? [] : sources.keys())];
  const rowsIn = (each: RunTable, source?: number): Uint32Array =>
    ordinalsWhere(each, source === undefined ? undefined : (at) => each.counts.source[at] === source);
  const scores = parts.map((): [string, ScoreSummary][] => []);
  for (const name of new Set([...declaredScores(run), ...[...primary.scores.keys()].sort()])) {
    const viewed = tableByScore(primary, run, name);
    for (const [at, source] of parts.entries()) {
      await giveWay();
      const rows = rowsIn(viewed, source);
      const { unit } = scoreRange(viewed, rows);
      if (rows.length > 0) scores[at]?.push([name, { ...scoreGroup(viewed, rows, unit), unit_scores: unit }]);
    }
  }
  const figures: ScoredFigures[] = [];
  for (const [at, source] of parts.entries())
    figures.push({ ...(await runFigures(table, rowsIn(table, source))), scores: Object.fromEntries(scores[at] ?? []) });
  return { whole: figures[0] as ScoredFigures, sources: figures.slice(1) };
}

export interface SummaryOptions {
  /** A screen is waiting, in a server that will still be there to finish the rest. */
  hurried?: boolean;
}

/** Whoever sees a large run end also readies its page. */
async function readyPage(store: Store, run: RunRecord, table: RunTable): Promise<void> {
  await runDetails(store, run);
  await runOverview(store, run);
  await storeCategories(store, run, table);
}

async function loadFigures(
  store: Store,
  run: RunRecord,
  digest: Digest | undefined,
  { hurried }: SummaryOptions,
): Promise<Figures> {
  if (digest?.stamp === stampOf(run)) return JSON.parse(Buffer.from(digest.content).toString()) as Figures;
  const { table, memo } = await loadRunTable(store, run);
  const primary = run.view ? (await loadRunTable(store, { ...run, view: undefined })).table : table;
  const figures = await memo("figures", () => figuresOf(run, table, primary));
  if (!isLive(run) && !run.view) await keepDigest(store, "summary", run, Buffer.from(JSON.stringify(figures)));
  if (isLargeAtRest(run)) {
    // If it fails, so will the page's own request, which has someone to tell.
    const readied = memo("readied", () => readyPage(store, run, table)).catch(() => undefined);
    if (!hurried) await readied;
  }
  return figures;
}

function toSummary(run: RunRecord, notes: RunNotes, { whole, sources }: Figures): RunSummary {
  // Each trace is a task, and `run.tasks` also counts those that have expired.
  const tasks = run.kind === "traces" ? whole.trajectories : run.tasks;
  return {
    run_id: run.id,
    ...(run.view && { score: run.view.score }),
    name: run.name,
    kind: run.kind,
    status: run.status,
    message: run.message,
    stopped_early: stoppedEarly(run),
    sequential: run.frozen.stop_early !== undefined,
    tasks,
    ...whole,
    model: run.frozen.model_label,
    simulated: run.frozen.simulated,
    price_source: priceSourceOf(run.frozen),
    author: run.author,
    ...notes,
    parent_id: run.parentId,
    sweep_id: run.sweepId,
    created_at: run.createdAt,
    started_at: run.startedAt,
    finished_at: run.finishedAt,
    data_sources: run.frozen.sources.map((source, at) => ({
      name: source.name,
      tasks: sources.length === 0 ? tasks : source.tasks,
      rollouts: source.rollouts,
      dataset: source.dataset.name,
      dataset_hash: source.dataset.hash,
      agent: source.agent_label,
      reward: source.reward_name,
      ...(sources[at] ?? whole),
    })),
  };
}

async function addQueuePlaces(store: Store, summaries: readonly RunSummary[]): Promise<void> {
  const queued = summaries.filter(({ status }) => status === "queued");
  const queue = queued.length > 0 ? await readQueue(store) : undefined;
  for (const summary of queued) if (queue?.has(summary.run_id)) summary.queue = queue.get(summary.run_id);
}

async function summarizeRuns(store: Store, runs: readonly RunRecord[], options: SummaryOptions): Promise<RunSummary[]> {
  const atRest = runs.filter((run) => !isLive(run)).map((run) => run.id);
  const digests = await readDigests(store, "summary", atRest);
  const notesOf = await readRunNotes(store);
  const summaries: RunSummary[] = [];
  for (const run of runs)
    summaries.push(toSummary(run, notesOf(run.id), await loadFigures(store, run, digests.get(run.id), options)));
  await addQueuePlaces(store, summaries);
  return summaries;
}

export async function summarizeRun(
  store: Store,
  runId: string,
  score?: string,
  options: SummaryOptions = {},
): Promise<RunSummary> {
  const run = await viewRun(store, runId, score);
  const digest = isLive(run) || run.view ? undefined : (await readDigests(store, "summary", [run.id])).get(run.id);
  const notesOf = await readRunNotes(store, run.id);
  const summary = toSummary(run, notesOf(run.id), await loadFigures(store, run, digest, options));
  await addQueuePlaces(store, [summary]);
  return summary;
}

function toHead({ frozen, ...run }: RunRecord, { tags, note }: RunNotes): RunHead {
  const { name, kind, status, message, author, tasks } = run;
  return {
    ...{ run_id: run.id, name, kind, status, message, author, tags, note, tasks, trajectories: run.total },
    ...{ model: frozen.model_label, simulated: frozen.simulated, created_at: run.createdAt },
    data_sources: frozen.sources.map((each) => ({
      name: each.name,
      dataset: each.dataset.name,
      agent: each.agent_label,
    })),
  };
}

export async function runHead(store: Store, runId: string): Promise<RunHead> {
  return toHead(await getRun(store, runId), (await readRunNotes(store, runId))(runId));
}

async function findRuns(store: Store, query: RunQuery & RunFilter): Promise<RunRecord[]> {
  const { limit = Infinity, offset = 0, kinds, parentId, sweepId, ...filter } = query;
  if (!Object.values(filter).some(Boolean)) return listRuns(store, query);
  const notesOf = await readRunNotes(store);
  const all = await listRuns(store, { kinds, parentId, sweepId });
  return all.filter((run) => passesFilter(run, notesOf(run.id), filter)).slice(offset, offset + limit);
}

/** Newest first, without trials and forks. */
export async function listRunSummaries(
  store: Store,
  query: RunQuery & RunFilter = {},
  options: SummaryOptions = {},
): Promise<RunSummary[]> {
  return summarizeRuns(store, await findRuns(store, query), options);
}

/** The same list at once: a huge run whose figures are not stored has only its head. */
export async function listRunsSoFar(store: Store, query: RunQuery & RunFilter): Promise<(RunSummary | RunHead)[]> {
  const runs = await findRuns(store, query);
  const huge = runs.filter((run) => run.total >= HUGE_FROM_ROWS);
  const digests = await readDigests(
    store,
    "summary",
    huge.map(({ id }) => id),
  );
  const slow = new Set(huge.filter((run) => digests.get(run.id)?.stamp !== stampOf(run)));
  const quick = await summarizeRuns(
    store,
    runs.filter((run) => !slow.has(run)),
    { hurried: true },
  );
  const notesOf = await readRunNotes(store);
  return runs.map((run) => quick.find(({ run_id }) => run_id === run.id) ?? toHead(run, notesOf(run.id)));
}
