"use client";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Ban, Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { isLive } from "@/core/outcomes";
import type { RunSummary } from "@/core/summary";
import { Button } from "../ui/button";
import { useConfirm } from "../ui/confirm";
import { useTRPC } from "../ui/trpc";

export function SweepControls({ sweepId, runs }: { sweepId: string; runs: readonly RunSummary[] }): ReactNode {
  const [trpc, cache, confirm] = [useTRPC(), useQueryClient(), useConfirm()];
  const target = { sweep_id: sweepId };
  const onSettled = (): Promise<unknown> =>
    Promise.all([trpc.runs.pathFilter(), trpc.compare.sweep.pathFilter()].map((each) => cache.invalidateQueries(each)));
  const pause = useMutation(trpc.runs.pauseSweep.mutationOptions({ onSettled }));
  const resume = useMutation(trpc.runs.resumeSweep.mutationOptions({ onSettled }));
  const cancel = useMutation(trpc.runs.cancelSweep.mutationOptions({ onSettled }));
  const live = runs.some(isLive);
  const [paused, cancelled] = ["paused", "cancelled"].map((wanted) => runs.some(({ status }) => status === wanted));

  async function askToCancel(): Promise<void> {
    const description = "Finished trajectories keep their scores, and the others are not run unless you resume it.";
    if (await confirm({ title: "Cancel this sweep?", description, action: "Cancel the sweep" })) cancel.mutate(target);
  }

  return (
    <>
      {live && (
        <Button needs="member" loading={pause.isPending} onClick={() => pause.mutate(target)}>
          <Pause />
          Pause
        </Button>
      )}
      {(paused || (cancelled && !live)) && (
        <Button needs="member" variant="primary" loading={resume.isPending} onClick={() => resume.mutate(target)}>
          <Play />
          Resume
        </Button>
      )}
      {(live || paused) && (
        <Button needs="member" loading={cancel.isPending} onClick={askToCancel}>
          <Ban />
          Cancel
        </Button>
      )}
    </>
  );
}
