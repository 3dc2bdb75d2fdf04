"use client";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { ChartLine } from "lucide-react";
import { parseAsInteger, useQueryState } from "nuqs";
import { type ReactNode, useEffect, useState } from "react";
import type { RunSummary } from "@/core/summary";
import type { TrainingCurve, TrainingStep } from "@/core/training";
import { pollWhileLive } from "./live-run";
import { meanFormat } from "./score-format";
import { useScore } from "./score-picker";
import { stopReasonLabel } from "./stop-reasons";
import { Button } from "../ui/button";
import { useConfirm } from "../ui/confirm";
import { formatNumber, formatPercent } from "../ui/format";
import { EmptyState, Notice, QueryState } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { EvaluationsDialog } from "./evaluations-dialog";
import { type Series, type StepAxis, StepChart } from "./step-chart";
import { StepGroups } from "./step-groups";

const POLL_MS = 2000;
/** An evaluation may be added, or end, after the training has. */
const AT_REST_POLL_MS = 10_000;

const pollMsOf = (run: RunSummary): number => pollWhileLive(run, POLL_MS) || AT_REST_POLL_MS;

function seriesOf(name: string, steps: TrainingStep[], valueOf: (step: TrainingStep) => number | null): Series {
  return { name, points: steps.map((each) => ({ step: each.step, value: valueOf(each) })) };
}

/** Each is a share of the step's trajectories that have ended. */
function stopSeries(steps: TrainingStep[]): Series[] {
  const share = (count: number, { trajectories, unfinished }: TrainingStep): number | null =>
    trajectories === unfinished ? null : count / (trajectories - unfinished);
  const reasons = new Set(["completed", ...steps.flatMap(({ stop_reasons }) => Object.keys(stop_reasons))]);
  const stops = [...reasons].map((reason) =>
    seriesOf(stopReasonLabel(reason), steps, (step) => share(step.stop_reasons[reason] ?? 0, step)),
  );
  if (steps.every(({ left_out }) => left_out === 0)) return stops;
  return [...stops, seriesOf("Left out", steps, (step) => share(step.left_out, step))];
}

interface ScoreChartProps {
  curve: TrainingCurve;
  axis: StepAxis;
  actions?: ReactNode;
}

function ScoreChart({ curve: { score, steps, evaluations, unit_scores }, axis, actions }: ScoreChartProps): ReactNode {
  // The mean of an evaluation that is under way is of its quickest tasks.
  const finished = evaluations.filter(({ status }) => status === "finished");
  const points = (of: Pick<TrainingStep, "step" | "mean" | "ci95">[]): Series["points"] =>
    of.map(({ step, mean, ci95 }) => ({ step, value: mean, ci95 }));
  const heldOut = [...new Set(finished.map(({ dataset }) => dataset))].map((name) => ({
    name: `Held out: ${name}`,
    points: points(finished.filter(({ dataset }) => dataset === name)),
    isSparse: true,
  }));
  return (
    <StepChart
      title={score ?? "Reward"}
      series={[{ name: "Training", points: points(steps) }, ...heldOut]}
      format={meanFormat(unit_scores)}
      spans={unit_scores ? [0, 1] : []}
      tall={score === null}
      {...{ axis, actions }}
    />
  );
}

function NamedScoreChart({ run, score, axis }: { run: RunSummary; score: string; axis: StepAxis }): ReactNode {
  const query = useQuery(
    useTRPC().training.steps.queryOptions({ run_id: run.run_id, score }, { refetchInterval: pollMsOf(run) }),
  );
  const { refetch } = query;
  const scored = run.scores[score]?.scored;
  useEffect(() => void refetch({ cancelRefetch: false }), [scored, refetch]);
  return <QueryState query={query}>{(curve) => <ScoreChart curve={curve} axis={axis} />}</QueryState>;
}

function IntakeNotice({ curve: { run_id, held } }: { curve: TrainingCurve }): ReactNode {
  const [trpc, cache, confirm] = [useTRPC(), useQueryClient(), useConfirm()];
  const onSettled = (): Promise<void> => cache.invalidateQueries();
  const release = useMutation(trpc.training.release.mutationOptions({ onSettled }));
  const close = useMutation(trpc.training.close.mutationOptions({ onSettled }));
  async function askToClose(): Promise<void> {
    const description = "The groups in flight finish. Its trainer can send no more rows, and this cannot be undone.";
    if (await confirm({ title: "Close this run?", description, action: "Close the run" })) close.mutate({ run_id });
  }
  async function askToRelease(): Promise<void> {
    const description = "If the trainer is still swapping weights, the model will be asked too soon.";
    if (await confirm({ title: "End the hold?", description, action: "Release" })) release.mutate({ run_id });
  }
  const action = (
    <div className="flex gap-2">
      {held && (
        <Button needs="member" size="sm" loading={release.isPending} onClick={askToRelease}>
          Release…
        </Button>
      )}
      <Button needs="member" size="sm" loading={close.isPending} onClick={askToClose}>
        Close…
      </Button>
    </div>
  );
  return (
    <Notice action={action}>
      {held ? "Its trainer is holding new requests back from the model." : "This run is open to rows from a trainer."}
    </Notice>
  );
}

function Curves({ run, curve }: { run: RunSummary; curve: TrainingCurve }): ReactNode {
  const [chosen, choose] = useQueryState("step", parseAsInteger);
  const [pointed, onPoint] = useState<number>();
  const [isLinking, setLinking] = useState(false);
  const [score] = useScore();
  const { steps, evaluations } = curve;
  const ends = [steps[0], steps.at(-1), evaluations[0], evaluations.at(-1)].flatMap((each) => each?.step ?? []);
  const axis: StepAxis = {
    steps: steps.map(({ step }) => step),
    underWay: steps.filter(({ unfinished }) => unfinished > 0).map(({ step }) => step),
    range: [Math.min(...ends), Math.max(...ends)],
    ...{ chosen: chosen ?? undefined, pointed, onPoint, onChoose: (step) => void choose(step) },
  };
  const step = steps.find((each) => each.step === chosen);
  const linking = (
    <Button needs="member" size="sm" onClick={() => setLinking(true)}>
      Held-out evaluations…
    </Button>
  );
  return (
    <>
      <ScoreChart curve={curve} axis={axis} actions={linking} />
      {step && (
        <StepGroups runId={run.run_id} step={step} score={score} pollMs={pollMsOf(run)} onClose={() => choose(null)} />
      )}
      <div className="grid grid-cols-3 gap-3">
        <StepChart
          title="Groups with no signal"
          series={[seriesOf("Equal rewards", steps, ({ no_signal }) => no_signal)]}
          {...{ axis, format: formatPercent, spans: [0, 1] }}
        />
        <StepChart
          title="Length"
          series={[seriesOf("Mean output tokens", steps, ({ output_tokens }) => output_tokens)]}
          {...{ axis, format: (tokens) => formatNumber(tokens, 1), spans: [0] }}
        />
        <StepChart
          title="Stop reasons by step"
          series={stopSeries(steps)}
          {...{ axis, format: formatPercent, spans: [0, 1] }}
        />
        {Object.keys(run.scores).map((name) => (
          <NamedScoreChart key={name} run={run} score={name} axis={axis} />
        ))}
      </div>
      {isLinking && <EvaluationsDialog curve={curve} onClose={() => setLinking(false)} />}
    </>
  );
}

/** A training run by step. A click on a step lists its groups. */
export function TrainingView({ run }: { run: RunSummary }): ReactNode {
  const query = useQuery(
    useTRPC().training.steps.queryOptions({ run_id: run.run_id }, { refetchInterval: pollMsOf(run) }),
  );
  return (
    <section aria-label="Training" className="flex flex-col gap-3">
      <QueryState query={query} rows={6}>
        {(curve) => (
          <>
            {curve.open && run.status !== "cancelled" && <IntakeNotice curve={curve} />}
            {curve.steps.length === 0 ? (
              <EmptyState
                icon={<ChartLine />}
                title="No steps"
                description="Each step that a trainer sends shows here."
              />
            ) : (
              <Curves run={run} curve={curve} />
            )}
          </>
        )}
      </QueryState>
      <h2 className="mt-2 font-semibold">All steps together</h2>
    </section>
  );
}
