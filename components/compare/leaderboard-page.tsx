"use client";
import { skipToken, useQuery } from "@tanstack/react-query";
import { Trophy } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { isLive } from "@/core/outcomes";
import type { RankedDataset } from "@/server/results/compare/leaderboard";
import { NewRunLink } from "../runs/new-run-link";
import { formatCount } from "../ui/format";
import { Options, Select } from "../ui/input";
import { Page, PageHeader } from "../ui/page";
import { EmptyState, Notice, QueryState } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { StandingsSection } from "./standings-section";
import { ScorePicker, useScore } from "../runs/score-picker";

const LIVE_POLL_MS = 3000;

function optionText({ name, version, hash, runs }: RankedDataset, all: readonly RankedDataset[]): string {
  const hasNamesake = all.some((other) => other.name === name && other.hash !== hash);
  const which = version ? `version ${version}` : hash.slice(0, 8);
  return `${name}${hasNamesake ? ` (${which})` : ""} · ${formatCount(runs, "run")}`;
}

export function LeaderboardPage(): ReactNode {
  const trpc = useTRPC();
  const [asked, setAsked] = useQueryState("dataset");
  const [score] = useScore();
  const datasets = useQuery(trpc.compare.datasets.queryOptions());
  const all = datasets.data ?? [];
  const dataset = asked ?? all[0]?.hash;
  const board = useQuery(
    trpc.compare.leaderboard.queryOptions(dataset && all.length > 0 ? { dataset, score } : skipToken, {
      refetchInterval: ({ state }) => !!state.data?.tables.some(({ entries }) => entries.some(isLive)) && LIVE_POLL_MS,
    }),
  );
  const chosen = board.data?.dataset.hash ?? dataset;
  const picker = all.length > 0 && (
    <Select aria-label="Dataset" className="w-72" value={chosen} onChange={({ target }) => setAsked(target.value)}>
      {!all.some(({ hash }) => hash === chosen) && <option value={chosen}>Choose a dataset</option>}
      <Options of={all.map((each) => [each.hash, optionText(each, all)])} />
    </Select>
  );

  return (
    <Page className="max-w-7xl">
      <PageHeader
        crumbs={[{ label: "Compare", href: "/compare" }]}
        title="Leaderboard"
        description="Runs are ranked together when they had the same tasks, labels and reward."
        actions={
          <>
            <ScorePicker names={board.data?.scores ?? []} />
            {picker}
          </>
        }
      />
      <QueryState query={datasets}>
        {({ length }) =>
          length === 0 ? (
            <EmptyState
              icon={<Trophy />}
              title="No runs to rank yet"
              description="Every dataset that has a run gets a leaderboard."
              action={<NewRunLink />}
            />
          ) : (
            <QueryState query={board} rows={5}>
              {({ tables, runs_left_out: older, runs_without_score: lacking }) => (
                <>
                  {older > 0 && <Notice>This leaves out {formatCount(older, "older run")}.</Notice>}
                  {lacking > 0 && <Notice>This leaves out {formatCount(lacking, "run")} without that score.</Notice>}
                  {tables.map((standings, at) => (
                    <StandingsSection key={at} standings={standings} />
                  ))}
                </>
              )}
            </QueryState>
          )
        }
      </QueryState>
    </Page>
  );
}
