"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { isLive } from "@/core/outcomes";
import type { RunComparison } from "@/server/results/compare/compare-runs";
import { Button } from "../ui/button";
import { Notice, QueryState } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { CostChart } from "./cost-chart";
import { FlipsCard } from "./flips-card";
import { ModesCard } from "./modes-card";
import { SetupDiff } from "./setup-diff";
import { SidesCard } from "./sides-card";
import { SourcesCard } from "./sources-card";
import { compareHref, type RunIds } from "./use-compare-query";
import { VerdictCard } from "./verdict-card";
import { useScore } from "../runs/score-picker";

const LIVE_POLL_MS = 2000;

/** Scores the older side again with its own reward. A new run then takes that side's place. */
function RescoreButton({
  comparison,
  run_id,
  score,
}: {
  comparison: RunComparison;
  run_id: string;
  score?: string;
}): ReactNode {
  const router = useRouter();
  const ids = { a: comparison.a.run_id, b: comparison.b.run_id };
  const side = ids.a === run_id ? "a" : "b";
  const rescore = useMutation(
    useTRPC().runs.rescore.mutationOptions({
      onSuccess: (made) =>
        router.push(
          score === undefined
            ? compareHref({ ...ids, [side]: made.run_id })
            : `/runs/${run_id}?${new URLSearchParams({ score })}`,
        ),
    }),
  );
  return (
    <Button
      needs="member"
      disabled={rescore.isPending || rescore.isSuccess}
      onClick={() => rescore.mutate({ run_id, as: score, replace: score !== undefined })}
    >
      Re-score {side.toUpperCase()}
      {score !== undefined && ", replacing its verdicts"}
    </Button>
  );
}

function LoadedComparison({ comparison }: { comparison: RunComparison }): ReactNode {
  const { a, b, pairs, notices, data_sources, config_changes, graph_changes } = comparison;
  const points = [
    { mark: "A", strong: false, run: a },
    { mark: "B", strong: true, run: b },
  ];
  return (
    <>
      <VerdictCard comparison={comparison} />
      {notices.map(({ code, message, rescore }) => (
        <Notice
          key={code}
          tone={code === "simulated" ? "accent" : code === "imported_ids" ? "neutral" : "unscored"}
          action={rescore && <RescoreButton comparison={comparison} {...rescore} />}
        >
          {message}
        </Notice>
      ))}
      {pairs > 0 && (
        <div className="flex gap-4 max-xl:flex-col">
          <SidesCard comparison={comparison} />
          <CostChart points={points} unit={comparison.unit_scores} className="flex-1" />
        </div>
      )}
      {data_sources.length > 0 && <SourcesCard comparison={comparison} />}
      {pairs > 0 && <ModesCard comparison={comparison} />}
      <section aria-label="What changed" className="my-2 flex flex-col gap-3">
        <h2 className="text-base font-semibold">What changed</h2>
        <SetupDiff config_changes={config_changes} graph_changes={graph_changes} />
      </section>
      {pairs > 0 && <FlipsCard comparison={comparison} />}
    </>
  );
}

export function ComparisonView(ids: RunIds): ReactNode {
  const [score] = useScore();
  const request = useTRPC().compare.runs.queryOptions(
    { ...ids, score },
    {
      refetchInterval: ({ state: { data } }) =>
        data !== undefined && (isLive(data.a) || isLive(data.b)) && LIVE_POLL_MS,
    },
  );
  return (
    <QueryState query={useQuery(request)} rows={6}>
      {(comparison) => <LoadedComparison comparison={comparison as RunComparison} />}
    </QueryState>
  );
}
