import type { Command } from "commander";
import { anyNumber, jsonCommand, type JsonOption, wholeNumber } from "../output";
import { lazy } from "./lazy";

const actions = (): Promise<typeof import("../actions/jobs")> => import("../actions/jobs");

/** The flags that `budgetIn` reads. */
export function withBudgetFlags(command: Command): Command {
  return withSpendFlags(
    command.option("--max-trajectories <count>", "the most that the job may roll out", wholeNumber),
  );
}

/** For a job that rolls nothing out. */
export function withSpendFlags(command: Command): Command {
  return command
    .option("--max-cost <dollars>", "the most that it may spend", anyNumber)
    .option("--max-total-tokens <tokens>", "likewise, in tokens", wholeNumber);
}

export const REPEAT_TOOLS_FLAG = ["--repeat-tools", "let it call tools that act outside the sandbox"] as const;

export function addJobCommands(program: Command): void {
  const job = program.command("job").description("follow and steer long work on a run, such as blame");
  jsonCommand(job, "list [run]", "list the newest jobs").action(lazy(actions, "list"));
  const descriptions = { show: "show a job's progress and spend", pause: "pause a job", cancel: "end a job for good" };
  for (const name of ["show", "pause", "cancel"] as const) {
    jsonCommand(job, `${name} <job>`, descriptions[name]).action(async (id: string, flags: JsonOption) =>
      (await actions()).act(name, id, flags),
    );
  }
  withBudgetFlags(jsonCommand(job, "resume <job>", "go on with a paused job"))
    .option(...REPEAT_TOOLS_FLAG)
    .action(lazy(actions, "resume"));
}
