"use client";
import { useQuery } from "@tanstack/react-query";
import { Activity, CircleDashed, TriangleAlert } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { QueueView, WorkerView } from "@/server/runs/control/list-workers";
import { Badge } from "../ui/badge";
import { Card, Stat } from "../ui/card";
import { CodeBlock } from "../ui/code-block";
import { formatCount, formatNumber, formatRelativeTime } from "../ui/format";
import { Page, PageHeader } from "../ui/page";
import { labelOf } from "../schema-form/json-schema";
import { Notice, QueryState } from "../ui/states";
import { numeric, Table, Td, Tr } from "../ui/table";
import { useTRPC } from "../ui/trpc";

const POLL_MS = 2000;
const ROLE_NAMES: Record<string, string> = { cli: "Command line" };

const runningOn = ({ alive, runs }: WorkerView): number =>
  alive ? runs.reduce((sum, { running }) => sum + running, 0) : 0;

/** A command line works only on its own run, and a server may have been told to leave the work to others. */
const takesWork = ({ alive, role, message }: WorkerView): boolean => alive && role !== "cli" && message === null;

function StateBadge({ worker }: { worker: WorkerView }): ReactNode {
  if (!worker.alive)
    return (
      <Badge tone="unscored">
        <TriangleAlert /> Not reporting
      </Badge>
    );
  if (runningOn(worker) > 0)
    return (
      <Badge tone="accent">
        <Activity /> Busy
      </Badge>
    );
  return (
    <Badge>
      <CircleDashed /> Idle
    </Badge>
  );
}

function WorkerRow({ worker }: { worker: WorkerView }): ReactNode {
  return (
    <Tr className="align-top">
      <Td>
        <div className="font-medium">{worker.host}</div>
        <div className="text-xs text-muted">
          {ROLE_NAMES[worker.role] ?? labelOf(worker.role)}, process {worker.pid}
        </div>
      </Td>
      <Td>
        <StateBadge worker={worker} />
      </Td>
      <Td className="w-1/2">
        {worker.runs.length === 0 && <span className="text-muted">{worker.message ?? "Nothing"}</span>}
        {worker.runs.map(({ run_id, name, pid, running, message }) => (
          <p key={`${run_id}:${pid}`} className="wrap-anywhere">
            <Link href={`/runs/${run_id}`} prefetch={false} className="link">
              {name}
            </Link>{" "}
            {message ? (
              <span className="text-unscored">· takes no work from it. {message}</span>
            ) : (
              <span className="text-muted">· {formatCount(running, "trajectory", "trajectories")}</span>
            )}
          </p>
        ))}
      </Td>
      <Td numeric className="text-muted">
        {formatRelativeTime(worker.started_at)}
      </Td>
      <Td numeric className="text-muted">
        {formatRelativeTime(worker.heartbeat_at)}
      </Td>
    </Tr>
  );
}

function WaitingRuns({ queue: { count, runs } }: { queue: QueueView }): ReactNode {
  const counted = formatCount(count, "run", "runs");
  return (
    <Card
      flush
      title="Waiting in the queue"
      description={runs.length < count ? `The first ${runs.length} of ${counted}` : counted}
    >
      <Table bare label="Waiting runs" columns={[numeric("Place", "w-16"), "Run", "Why it waits"]}>
        {runs.map(({ run_id, name, line, place, reason }) => (
          <Tr key={run_id} className="align-top">
            <Td numeric>{formatNumber(place)}</Td>
            <Td className="wrap-anywhere">
              <Link href={`/runs/${run_id}`} prefetch={false} className="link">
                {name}
              </Link>
              {line === "trials" && <span className="text-muted"> · in the queue of trials and forks</span>}
            </Td>
            <Td className="w-1/2 text-muted">{reason}</Td>
          </Tr>
        ))}
      </Table>
    </Card>
  );
}

export function WorkersPage(): ReactNode {
  const fleet = useQuery(useTRPC().workers.list.queryOptions(undefined, { refetchInterval: POLL_MS }));
  return (
    <Page>
      <PageHeader title="Workers" description="The processes that execute runs on this store." />
      <QueryState query={fleet}>
        {({ workers, queue, database, shared_queue }) => (
          <>
            <Card className="grid grid-cols-4 gap-4">
              <Stat label="Alive" value={formatNumber(workers.filter(({ alive }) => alive).length)} />
              <Stat
                label="Trajectories running"
                value={formatNumber(workers.reduce((sum, worker) => sum + runningOn(worker), 0))}
              />
              <Stat label="Database" value={database === "sqlite" ? "SQLite" : "PostgreSQL"} />
              <Stat label="Queue" value={shared_queue ? "Redis" : "Local"} />
            </Card>
            {!workers.some(takesWork) && (
              <Notice tone="unscored" title="No worker is running">
                Runs wait in the queue until one starts.
              </Notice>
            )}
            {workers.length > 0 && (
              <Table
                label="Workers"
                columns={["Machine", "State", "Working on", numeric("Started"), numeric("Last report")]}
              >
                {workers.map((worker) => (
                  <WorkerRow key={worker.id} worker={worker} />
                ))}
              </Table>
            )}
            {queue.count > 0 && <WaitingRuns queue={queue} />}
            <Card
              title="Add a machine"
              description={
                shared_queue
                  ? "Run this with the same database, Redis and secret key as this server."
                  : "Start this server with DATABASE_URL (PostgreSQL) and REDIS_URL, then run this on each machine."
              }
            >
              <CodeBlock text="DATABASE_URL=postgresql://… REDIS_URL=redis://… ROLLGRAPH_SECRET_KEY=… rollgraph worker" />
            </Card>
          </>
        )}
      </QueryState>
    </Page>
  );
}
