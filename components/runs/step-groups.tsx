"use client";
import { useInfiniteQuery, useMutation, useQueryClient } from "@tanstack/react-query";
import { X } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { Dropped, TrainingStep } from "@/core/training";
import { useScanNames } from "./use-scan-names";
import { listHref } from "./use-trajectory-query";
import { Badge } from "../ui/badge";
import { Button, IconButton } from "../ui/button";
import { Card } from "../ui/card";
import { useConfirm } from "../ui/confirm";
import { formatCount, formatNumber, formatScore } from "../ui/format";
import { OutcomeBadge } from "../ui/outcome-badge";
import { QueryState } from "../ui/states";
import { Table, Td, Th, Tr } from "../ui/table";
import { useTRPC } from "../ui/trpc";

const DROPPED: Record<Dropped, string> = { no_signal: "Dropped: no signal", surplus: "Dropped: not needed" };

interface StepGroupsProps {
  runId: string;
  step: TrainingStep;
  score: string | undefined;
  pollMs: number | false;
  onClose(): void;
}

export function StepGroups({ runId, step, score, pollMs, onClose }: StepGroupsProps): ReactNode {
  const [trpc, cache, confirm] = [useTRPC(), useQueryClient(), useConfirm()];
  const target = { run_id: runId, step: step.step };
  const query = useInfiniteQuery(
    trpc.training.groups.infiniteQueryOptions(
      { ...target, score },
      { getNextPageParam: (page) => page.next_cursor, refetchInterval: pollMs },
    ),
  );
  const isScan = useScanNames(runId, score !== undefined).some((name) => name === score);
  const cancel = useMutation(
    trpc.training.cancelStep.mutationOptions({ onSettled: () => cache.invalidateQueries(trpc.training.pathFilter()) }),
  );
  async function askToCancel(): Promise<void> {
    const description = "The trainer gets these groups with only the trajectories that have ended.";
    if (await confirm({ title: "Cancel this step's stragglers?", description, action: "Cancel them" }))
      cancel.mutate(target);
  }
  const facts = [
    formatCount(step.groups, "group"),
    `sampled by ${step.models.join(", ")}`,
    step.left_out > 0 && `${formatNumber(step.left_out)} left out`,
  ];
  const actions = (
    <>
      {step.unfinished > 0 && (
        <Button needs="member" size="sm" loading={cancel.isPending} onClick={askToCancel}>
          Cancel {formatCount(step.unfinished, "straggler")}
        </Button>
      )}
      <IconButton label="Hide the groups" onClick={onClose}>
        <X />
      </IconButton>
    </>
  );
  return (
    <Card flush title={`Step ${step.step}`} description={facts.filter(Boolean).join(" · ")} actions={actions}>
      <QueryState query={query}>
        {({ pages }) => (
          <Table bare label={`Groups of step ${step.step}`}>
            <thead>
              <Tr>
                <Th numeric>Row</Th>
                <Th>Task</Th>
                <Th>{score ?? "Rewards"}</Th>
              </Tr>
            </thead>
            <tbody>
              {pages
                .flatMap(({ items }) => items)
                .map(({ task, row, input, dropped, trajectories }) => (
                  <Tr key={task}>
                    <Td numeric className="w-0 text-muted">
                      {row}
                    </Td>
                    <Td className="w-2/5 max-w-0 truncate">{input}</Td>
                    <Td className="flex flex-wrap gap-1">
                      {trajectories.map(({ id, status, correct, score: value }) => (
                        <Link key={id} href={listHref(`/trajectories/${id}`, { score })} prefetch={false}>
                          {isScan && correct !== null ? (
                            <Badge tone={correct ? "accent" : "neutral"}>{correct ? "Yes" : "No"}</Badge>
                          ) : (
                            <OutcomeBadge status={status} correct={correct}>
                              {value === null ? undefined : formatScore(value)}
                            </OutcomeBadge>
                          )}
                        </Link>
                      ))}
                      {dropped && <Badge>{DROPPED[dropped]}</Badge>}
                    </Td>
                  </Tr>
                ))}
            </tbody>
          </Table>
        )}
      </QueryState>
      {query.hasNextPage && (
        <Button size="sm" className="m-3" loading={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          Show more
        </Button>
      )}
    </Card>
  );
}
