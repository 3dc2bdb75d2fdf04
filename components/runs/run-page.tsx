"use client";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import Link from "next/link";
import { Fragment, type ReactNode, useEffect, useRef, useState } from "react";
import { isLive } from "@/core/outcomes";
import type { RunDetails } from "@/server/results/analysis/run-details";
import { earlyStopNote, HUGE_FROM_ROWS, queueNote, type RunSummary } from "@/core/summary";
import { ButtonLink } from "../ui/button";
import { formatDateTime, formatRelativeTime } from "../ui/format";
import { Page, PageHeader } from "../ui/page";
import { screenWords } from "../ui/screen-words";
import { Notice, QueryState } from "../ui/states";
import { httpStatusOf, useTRPC } from "../ui/trpc";
import { useIsSlow } from "../ui/use-is-slow";
import { PAGE_SIZE } from "./trajectory-table";
import { useTrajectoryQuery } from "./use-trajectory-query";
import { TrainingView } from "./training-view";
import { agentHref } from "./agent-href";
import { FIGURES_WAIT_MS, finishedCount, pollWhileLive } from "./live-run";
import { RunAnalysis } from "./run-analysis";
import { RunControls } from "./run-controls";
import { RunBadges, RunInWaiting } from "./run-in-waiting";
import { RunNotes } from "./run-notes";
import { RunProgress } from "./run-progress";
import { ScoresBar } from "./scores-bar";
import { useScore } from "./score-picker";
import { takesRules } from "@/core/run-record";
import { ScoreRules } from "./score-rules";
import { ONLY_WAITING } from "@/core/human";

/** A run at rest may still be resumed from the CLI or another tab, and a served agent's run grows. */
const AT_REST_POLL_MS = 10_000;

const isDeleted = (error: unknown): boolean => httpStatusOf(error) === 404;

function RunFacts({ run, details }: { run: RunSummary; details: RunDetails }): ReactNode {
  const [source, only] = run.data_sources.length === 1 ? [run.data_sources[0], details.sources[0]] : [];
  const linked = (text: string, href: string | null | undefined): ReactNode =>
    href ? (
      <Link href={href} className="link">
        {text}
      </Link>
    ) : (
      text
    );
  const imported = run.kind === "import" || run.kind === "traces";
  const facts = [
    source && !imported && linked(source.agent, only?.saved_agent && agentHref(only.saved_agent)),
    run.model,
    source
      ? linked(source.dataset, only?.dataset_id && `/datasets/${only.dataset_id}`)
      : `${run.data_sources.length} data sources`,
    source && !imported && `reward ${source.reward}`,
    details.parent && <>from {linked(details.parent.name, `/runs/${details.parent.run_id}`)}</>,
    details.held_out_by && <>tests an {linked("optimisation", `/optimizations/${details.held_out_by}`)}</>,
    run.sweep_id && <>in a {linked("sweep", `/sweeps/${run.sweep_id}`)}</>,
    run.author && `by ${run.author}`,
    <time key="time" title={formatDateTime(run.created_at)}>
      {formatRelativeTime(run.created_at)}
    </time>,
  ];
  return facts.filter(Boolean).map((fact, at) => (
    <Fragment key={at}>
      {at > 0 && " · "}
      {fact}
    </Fragment>
  ));
}

/** The other queries poll only while the run is live, so they need one more reading when it comes to rest. */
function useRefreshAtRest(run: RunSummary): void {
  const [trpc, cache] = [useTRPC(), useQueryClient()];
  const state = isLive(run) ? "live" : [run.status, finishedCount(run), run.running, run.waiting, run.cancelled].join();
  const seen = useRef(state);
  useEffect(() => {
    if (seen.current === state) return;
    seen.current = state;
    const filters = [
      trpc.runs.get,
      trpc.runs.overview,
      trpc.runs.breakdown,
      trpc.runs.details,
      trpc.runs.reviews,
      trpc.trajectories.list,
      trpc.training,
    ].map((each) => each.pathFilter());
    // A first reading that is still on its way would otherwise be kept, though it began before the change.
    for (const filter of filters) void cache.cancelQueries(filter).then(() => cache.invalidateQueries(filter));
  }, [state, cache, trpc]);
}

/** The analysis by the score in the URL. The header and the controls always speak of the run itself. */
function ViewedAnalysis({ run, details }: { run: RunSummary; details: RunDetails }): ReactNode {
  const [score] = useScore();
  const options = { enabled: score !== undefined, refetchInterval: pollWhileLive(run, 1000) };
  const viewed = useQuery(useTRPC().runs.get.queryOptions({ run_id: run.run_id, score }, options));
  if (score === undefined) return <RunAnalysis run={run} details={details} />;
  return (
    <QueryState query={viewed} rows={6}>
      {(byScore) => (
        <>
          {byScore.simulated && !run.simulated && (
            <Notice tone="accent">The simulated practice model gave this score.</Notice>
          )}
          <RunAnalysis key={score} run={byScore} details={details} />
        </>
      )}
    </QueryState>
  );
}

function LoadedRun({ run, details, readAt }: { run: RunSummary; details: RunDetails; readAt: number }): ReactNode {
  useRefreshAtRest(run);
  return (
    <>
      <PageHeader
        crumbs={[{ label: "Runs", href: "/runs" }]}
        title={run.name}
        description={<RunFacts run={run} details={details} />}
        badges={<RunBadges run={run} />}
        actions={<RunControls run={run} details={details} />}
      />
      <RunNotes run={run} />
      {run.waiting > 0 && (
        <Notice
          tone="accent"
          action={
            <ButtonLink size="sm" href={`/inbox?run=${run.run_id}`}>
              Open in the Inbox
            </ButtonLink>
          }
        >
          {run.message === ONLY_WAITING ? ONLY_WAITING : "Part of this run waits for a person's answer."}
        </Notice>
      )}
      {run.message && run.message !== ONLY_WAITING && (
        <Notice tone={run.status === "finished" ? "neutral" : "unscored"}>{screenWords(run.message)}</Notice>
      )}
      {details.warnings.length > 0 && <Notice tone="unscored">{screenWords(details.warnings.join("\n"))}</Notice>}
      {run.kind === "fork" && (
        <Notice>
          These tries sit beside their originals, and never enter the score of the run that they came from.
        </Notice>
      )}
      {run.simulated && (
        <Notice
          tone="accent"
          action={
            <ButtonLink needs="admin" size="sm" href="/settings">
              Connect a real model
            </ButtonLink>
          }
        >
          These results come from the simulated practice model. They say nothing about a real one.
        </Notice>
      )}
      {run.queue && (
        <Notice
          action={
            <ButtonLink needs="admin" size="sm" href="/settings?tab=limits">
              Open the limits
            </ButtonLink>
          }
        >
          {queueNote(run.queue)}
        </Notice>
      )}
      {run.sequential && <Notice>{earlyStopNote(run)}</Notice>}
      {run.kind === "training" && <TrainingView run={run} />}
      {run.kind !== "training" && !run.stopped_early && finishedCount(run) < run.trajectories && (
        <RunProgress key={run.status} run={run} readAt={readAt} />
      )}
      <ScoresBar run={run} />
      {takesRules(run.kind) && <ScoreRules runId={run.run_id} />}
      <ViewedAnalysis run={run} details={details} />
    </>
  );
}

/** Asks for the first rows beside the summary, and not after it. */
function useFirstRowsEarly(runId: string): void {
  const [trpc, cache] = [useTRPC(), useQueryClient()];
  const { filter, sort, score } = useTrajectoryQuery();
  const [input] = useState({ run_id: runId, score, filter, sort, offset: 0, limit: PAGE_SIZE });
  useEffect(() => void cache.prefetchQuery(trpc.trajectories.list.queryOptions(input)), [cache, trpc, input]);
}

export function RunPage({ runId }: { runId: string }): ReactNode {
  const trpc = useTRPC();
  const summary = useQuery(
    trpc.runs.get.queryOptions(
      { run_id: runId },
      {
        refetchInterval: ({ state }) =>
          state.data !== undefined && !isDeleted(state.error) && (pollWhileLive(state.data, 1000) || AT_REST_POLL_MS),
      },
    ),
  );
  const details = useQuery(trpc.runs.details.queryOptions({ run_id: runId }));
  useFirstRowsEarly(runId);
  const isSlow = useIsSlow(
    (summary.isPending || details.isPending) && !summary.error && !details.error,
    FIGURES_WAIT_MS,
  );
  const head = useQuery(trpc.runs.head.queryOptions({ run_id: runId }, { enabled: isSlow })).data;
  if (isSlow && head && head.trajectories >= HUGE_FROM_ROWS) {
    return (
      <Page wide className="gap-4">
        <RunInWaiting run={head} />
      </Page>
    );
  }
  return (
    <Page wide className="gap-4">
      <QueryState
        query={{
          data: isDeleted(summary.error) ? undefined : summary.data,
          error: summary.error,
          refetch: summary.refetch,
        }}
        rows={6}
      >
        {(run) => (
          <QueryState query={details} rows={6}>
            {(loaded) => <LoadedRun run={run} details={loaded as RunDetails} readAt={summary.dataUpdatedAt} />}
          </QueryState>
        )}
      </QueryState>
    </Page>
  );
}
