"use client";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { isLive } from "@/core/outcomes";
import type { RunHead, RunSummary } from "@/core/summary";
import { type RouterInputs, useTRPC } from "../ui/trpc";
import { useIsSlow } from "../ui/use-is-slow";
import { FIGURES_WAIT_MS } from "./live-run";

interface RunList {
  /** A huge run that has yet to be added up comes without figures, so that it does not hold back the others. */
  data: RunHead[] | undefined;
  /** The same runs, once all have their figures. */
  summaries: RunSummary[] | undefined;
  isPlaceholderData: boolean;
  error: unknown;
  refetch: () => unknown;
}

export function useRunList(input: RouterInputs["runs"]["listSoFar"]): RunList {
  const trpc = useTRPC();
  const { data, isPending, isPlaceholderData, error, refetch } = useQuery(
    trpc.runs.list.queryOptions(input, {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => (state.data?.some(isLive) ? 1500 : 10_000),
    }),
  );
  const isSlow = useIsSlow(isPending, FIGURES_WAIT_MS);
  const soFar = useQuery(trpc.runs.listSoFar.queryOptions(input, { enabled: isSlow, gcTime: 0 })).data;
  return { data: data ?? (isSlow ? soFar : undefined), summaries: data, isPlaceholderData, error, refetch };
}
