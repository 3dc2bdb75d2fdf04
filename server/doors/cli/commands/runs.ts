import type { Command } from "commander";
import { loadHostAhead } from "@/server/system/child";
import { locationFromEnvironment } from "@/server/system/store-location";
import type * as Actions from "../actions/runs";
import { withGateFlags } from "../gate-flags";
import { anyNumber, jsonCommand, type JsonOption, repeated, wholeNumber } from "../output";
import { lazy } from "./lazy";

const actions = (): Promise<typeof Actions> => import("../actions/runs");
export const SET_FLAG = ["--set <key=value>", "override a field of the config; may be repeated"] as const;
export const NO_WORKER = [
  "--no-worker",
  "with REDIS_URL: only watch, and leave the work to `rollgraph worker` processes",
] as const;

export function withResumeFlags(command: Command): Command {
  return command
    .option("--retry-failed", "also try the failed trajectories again")
    .option("--force", "go on although the run's code has changed")
    .option("--max-cost <dollars>", "a new cap on cost", anyNumber)
    .option("--max-total-tokens <number>", "a new cap on tokens", wholeNumber)
    .option(...NO_WORKER);
}

export function addRunCommands(program: Command): void {
  withGateFlags(
    jsonCommand(program, "run", "run an agent over a dataset and score it")
      .argument("<config>", "a run config, YAML or JSON")
      .option(...SET_FLAG, repeated)
      .option("--stop-early", "with --no-worse-than: take tasks in a seeded random order, and stop once it is settled")
      .option(...NO_WORKER),
  ).action(async (file: string, options: Actions.RunOptions) => {
    loadHostAhead(locationFromEnvironment());
    await (await actions()).run(file, options);
  });

  withGateFlags(
    withResumeFlags(
      jsonCommand(program, "resume", "take a run over and go on with what has no result").argument(
        "<run>",
        "the run's id",
      ),
    ),
  ).action(lazy(actions, "resume"));

  withGateFlags(
    jsonCommand(
      program,
      "rescore",
      "score a run's trajectories with another reward, as a new run or a further score; no agent is called",
    )
      .argument("<run>", "the run's id")
      .option("--reward <name>", "a reward's name, or its whole block as YAML or JSON; by default the run's own")
      .option("--as <name>", "add it to this same run, as a further score of that name")
      .option("--replace", "with --as: drop the verdicts that the name already has")
      .option("--sandbox <type>", "a sandbox's type or block, in place of the run's")
      .option("--model <block>", "a model block for a judge, in place of the run's")
      .option(...NO_WORKER),
  ).action(lazy(actions, "rescore"));

  jsonCommand(program, "remove-score", "take a further score from a run")
    .argument("<run>", "the run's id")
    .argument("<name>", "the score's name")
    .action(lazy(actions, "dropScore"));

  jsonCommand(program, "fork", "run a trajectory again, from its start or from a step")
    .argument("<trajectory>", "the trajectory's id")
    .option("--at <step>", "replay up to this step (an event's seq)", wholeNumber)
    .option("--content <text>", "put this text in place of the message at that step")
    .option("--count <number>", "how many times", wholeNumber, 1)
    .option(...NO_WORKER)
    .action(lazy(actions, "fork"));

  jsonCommand(program, "runs", "list the runs, newest first")
    .option("--limit <number>", "at most this many", wholeNumber)
    .option("--agent <name>", "only this agent, as name or name@version")
    .option("--dataset <name>", "only on this dataset")
    .option("--model <name>", "only with this model")
    .option("--author <name>", "only by this user")
    .option("--tag <tag>", "only with this tag")
    .option("--search <words>", "only with these words in its name, set-up, tags or note")
    .action(lazy(actions, "list"));

  jsonCommand(program, "tag <run> [tags...]", "add tags to a run, or set its note")
    .option("--remove <tag>", "take this tag off; may be repeated", repeated)
    .option("--note <text>", "replace the note")
    .action(lazy(() => import("../actions/tag"), "tag"));

  for (const [verb, description] of [
    ["pause", "pause a run; trajectories under way start again on resume"],
    ["cancel", "cancel a run or a trial, keeping its results"],
    ["delete", "delete a run and give its space back"],
  ] as const) {
    jsonCommand(program, verb, description)
      .argument("<run>", "the run's id")
      .action(async (runId: string, options: JsonOption) => (await actions()).control(verb, runId, options));
  }
}
