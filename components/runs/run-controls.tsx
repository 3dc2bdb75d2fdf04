"use client";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import {
  Ban,
  Copy,
  Ellipsis,
  GitCompareArrows,
  Pause,
  Pencil,
  Play,
  Repeat,
  RotateCw,
  Scale,
  Trash2,
  Workflow,
} from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { isLive } from "@/core/outcomes";
import type { RunDetails } from "@/server/results/analysis/run-details";
import type { RunSummary } from "@/core/summary";
import { Button, ButtonLink } from "../ui/button";
import { useConfirm } from "../ui/confirm";
import { formatNumber } from "../ui/format";
import { Menu, MenuItem, MenuSeparator } from "../ui/menu";
import { useTRPC } from "../ui/trpc";
import { ReportMenu } from "./report-menu";
import { agentHref } from "./agent-href";
import { RenameDialog, RescoreDialog, ResumeDialog } from "./run-dialogs";
import { isOpenKind } from "@/core/run-record";

export function RunControls({ run, details }: { run: RunSummary; details: RunDetails }): ReactNode {
  const [trpc, cache, router, confirm] = [useTRPC(), useQueryClient(), useRouter(), useConfirm()];
  const [dialog, setDialog] = useState<"rename" | "rescore" | "resume" | "retry">();
  const target = { run_id: run.run_id };
  const refresh = (): Promise<void> => cache.invalidateQueries(trpc.runs.pathFilter());
  const pause = useMutation(trpc.runs.pause.mutationOptions({ onSettled: refresh }));
  const resume = useMutation(
    trpc.runs.resume.mutationOptions({ onSettled: refresh, onError: () => setDialog("resume") }),
  );
  const cancel = useMutation(trpc.runs.cancel.mutationOptions({ onSettled: refresh }));
  const retry = useMutation(
    trpc.runs.retryFailed.mutationOptions({ onSettled: refresh, onError: () => setDialog("retry") }),
  );
  const remove = useMutation(
    trpc.runs.delete.mutationOptions({
      onSuccess() {
        cache.removeQueries(trpc.runs.list.pathFilter());
        router.push("/runs");
      },
    }),
  );

  const recorded = run.kind === "import" || isOpenKind(run.kind);
  const live = isLive(run) && !recorded;
  const capped = details.max_cost !== null || details.max_total_tokens !== null;
  const agents = new Set(details.sources.flatMap((source) => source.saved_agent ?? []));
  const compared = details.parent ? `a=${details.parent.run_id}&b=${run.run_id}` : `b=${run.run_id}`;

  async function askToCancel(): Promise<void> {
    const description = `Finished trajectories keep their scores, and the others are not run${run.kind === "training" ? "" : " unless you resume it"}.`;
    if (await confirm({ title: "Cancel this run?", description, action: "Cancel the run" })) cancel.mutate(target);
  }
  async function askToDelete(): Promise<void> {
    const description = "Its trajectories, forks and your verdicts go too. This cannot be undone.";
    if (await confirm({ title: `Delete ${run.name}?`, description })) remove.mutate(target);
  }
  function closeDialog(): void {
    setDialog(undefined);
    resume.reset();
    void refresh();
  }
  const copyId = (): unknown =>
    navigator.clipboard?.writeText(run.run_id).then(() => toast(`Copied ${run.run_id}`)) ?? toast(run.run_id);
  const shared = { run, details, onClose: closeDialog };

  return (
    <>
      {live && (
        <Button needs="member" loading={pause.isPending} onClick={() => pause.mutate(target)}>
          <Pause />
          Pause
        </Button>
      )}
      {(run.status === "paused" || (run.status === "cancelled" && run.kind !== "rescore")) && (
        <Button
          needs="member"
          variant="primary"
          loading={resume.isPending}
          onClick={() => (capped ? setDialog("resume") : resume.mutate(target))}
        >
          <Play />
          Resume
        </Button>
      )}
      {(live || run.status === "paused") && (
        <Button needs="member" loading={cancel.isPending} onClick={askToCancel}>
          <Ban />
          Cancel
        </Button>
      )}
      {run.status === "finished" && run.failed > 0 && !recorded && !["rescore", "training"].includes(run.kind) && (
        <Button needs="member" loading={retry.isPending} onClick={() => retry.mutate(target)}>
          <RotateCw />
          Retry {formatNumber(run.failed)} failed
        </Button>
      )}
      {!live && run.scored > 0 && (
        <ButtonLink href={`/compare?${compared}`} prefetch={false}>
          <GitCompareArrows />
          Compare
        </ButtonLink>
      )}
      {!live && <ReportMenu run={run} />}
      <Menu
        trigger={
          <Button aria-label="More actions" className="px-2">
            <Ellipsis />
          </Button>
        }
      >
        {details.config_yaml !== null && !recorded && run.kind !== "training" && (
          <MenuItem needs="member" asChild>
            <Link href={`/runs/new?from=${run.run_id}`}>
              <Repeat />
              Launch again…
            </Link>
          </MenuItem>
        )}
        {[...agents].map((agent) => (
          <MenuItem key={agent} asChild>
            <Link href={agentHref(agent)}>
              <Workflow />
              Edit {agents.size > 1 ? agent : "the agent"}
            </Link>
          </MenuItem>
        ))}
        <MenuItem needs="member" disabled={live || run.status === "paused"} onSelect={() => setDialog("rescore")}>
          <Scale />
          Re-score…
        </MenuItem>
        <MenuItem needs="member" onSelect={() => setDialog("rename")}>
          <Pencil />
          Rename…
        </MenuItem>
        <MenuItem onSelect={copyId}>
          <Copy />
          Copy the id
        </MenuItem>
        <MenuSeparator needs="member" />
        <MenuItem needs="member" danger onSelect={askToDelete}>
          <Trash2 />
          Delete…
        </MenuItem>
      </Menu>
      {dialog === "rename" && <RenameDialog {...shared} />}
      {dialog === "rescore" && <RescoreDialog {...shared} />}
      {dialog === "resume" && <ResumeDialog {...shared} refusal={resume.error} />}
      {dialog === "retry" && <ResumeDialog {...shared} refusal={retry.error} retries />}
    </>
  );
}
