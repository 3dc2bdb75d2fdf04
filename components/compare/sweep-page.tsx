"use client";
import { useQuery } from "@tanstack/react-query";
import { List } from "lucide-react";
import type { ReactNode } from "react";
import { isLive } from "@/core/outcomes";
import { finishedCount } from "../runs/live-run";
import { ButtonLink } from "../ui/button";
import { formatCost, formatCount, formatNumber, formatRelativeTime } from "../ui/format";
import { Page, PageHeader } from "../ui/page";
import { Progress } from "../ui/progress";
import { Notice, QueryState } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { StandingsSection } from "./standings-section";
import { SweepControls } from "./sweep-controls";
import { screenWords } from "../ui/screen-words";
import { ScorePicker, useScore } from "../runs/score-picker";
import { earlyStopNote } from "@/core/summary";

const pollMs = (live: boolean | undefined): number => (live ? 1500 : 10_000);

export function SweepPage({ sweepId: sweep_id }: { sweepId: string }): ReactNode {
  const trpc = useTRPC();
  const [score] = useScore();
  const results = useQuery(
    trpc.compare.sweep.queryOptions(
      { sweep_id, score },
      { refetchInterval: ({ state }) => pollMs(state.data?.tables.some(({ entries }) => entries.some(isLive))) },
    ),
  );
  const { data: runs = [] } = useQuery(
    trpc.runs.list.queryOptions({ sweep_id }, { refetchInterval: ({ state }) => pollMs(state.data?.some(isLive)) }),
  );
  const done = runs.reduce((sum, run) => sum + finishedCount(run), 0);
  const total = runs.reduce((sum, run) => sum + run.trajectories - (run.stopped_early ? run.cancelled : 0), 0);
  const cost = runs.reduce(
    (sum, run) => sum + (run.cost ?? NaN) + (run.side.calls > 0 ? (run.side.cost ?? NaN) : 0),
    0,
  );
  const facts = [
    formatCount(runs.length, "run"),
    [...new Set(runs.flatMap((run) => run.data_sources.map((source) => source.dataset)))].join(", "),
    cost > 0 && `${formatCost(cost)} in all`,
    formatRelativeTime(runs[0]?.created_at),
  ];

  return (
    <Page className="max-w-7xl">
      <PageHeader
        crumbs={[{ label: "Runs", href: "/runs" }]}
        title="Sweep"
        description={runs.length > 0 && facts.filter(Boolean).join(" · ")}
        actions={
          <>
            <SweepControls sweepId={sweep_id} runs={runs} />
            <ScorePicker names={results.data?.scores ?? []} />
            <ButtonLink href={`/runs?${new URLSearchParams({ sweep: sweep_id })}`}>
              <List />
              List its runs
            </ButtonLink>
          </>
        }
      />
      {done < total && (
        <div className="flex items-center gap-4">
          <Progress label="Progress" value={done} max={total} className="flex-1" />
          <span className="text-xs text-muted tabular-nums">
            {formatNumber(done)} of {formatNumber(total)} done
          </span>
        </div>
      )}
      {[...new Set(runs.flatMap((run) => earlyStopNote(run) ?? []))].map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
      {runs.map(
        ({ run_id, name, status, message }) =>
          status === "paused" &&
          message && (
            <Notice key={run_id} tone="unscored" title={`${name} is paused`}>
              {screenWords(message)}
            </Notice>
          ),
      )}
      <QueryState query={results} rows={5}>
        {({ tables }) => tables.map((standings, at) => <StandingsSection key={at} standings={standings} />)}
      </QueryState>
    </Page>
  );
}
