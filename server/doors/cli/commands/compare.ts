import { type Command, Option } from "commander";
import { REPORT_FORMATS } from "@/server/results/reports/report-formats";
import { withGateFlags } from "../gate-flags";
import { jsonCommand, type JsonOption, repeated, wholeNumber } from "../output";
import { lazy } from "./lazy";
import { NO_WORKER, SET_FLAG, withResumeFlags } from "./runs";

const SCORE_FLAG = ["--score <name>", "go by this further score, in place of the primary"] as const;

export function addCompareCommands(program: Command): void {
  jsonCommand(program, "compare", "compare two runs task by task, as B minus A")
    .argument("<a>", "the id of the run to measure against")
    .argument("<b>", "the id of the run with the change")
    .option("--flips <number>", "list this many of the tasks that flipped", wholeNumber, 10)
    .option(...SCORE_FLAG)
    .action(lazy(() => import("../actions/compare"), "compare"));

  jsonCommand(program, "leaderboard", "rank the runs on a dataset")
    .argument("[dataset]", "its name, id or hash; without it, list the datasets that have runs")
    .option(...SCORE_FLAG)
    .action(lazy(() => import("../actions/compare"), "showLeaderboard"));

  jsonCommand(
    program,
    "sweep",
    "run a config with every combination of agents, models and settings, and rank the results",
  )
    .argument("<config>", "a run config, YAML or JSON")
    .option("--agent <agent>", "a name, saved@version, graph or agent.yaml file, or a block; may be repeated", repeated)
    .option("--model <model>", "a model's name on the config's server, or a block; may be repeated", repeated)
    .option("--vary <key=one,two>", "the values to try for any field; may be repeated", repeated)
    .option("--stop-early", "take tasks in a seeded random order, and stop once one run is shown to be the best")
    .option(...SET_FLAG, repeated)
    .option(...SCORE_FLAG)
    .option(...NO_WORKER)
    .action(lazy(() => import("../actions/sweep"), "sweep"));

  withResumeFlags(
    jsonCommand(program, "resume-sweep", "go on with a sweep's runs").argument("<sweep>", "the sweep's id"),
  ).action(lazy(() => import("../actions/sweep"), "resume"));

  for (const verb of ["pause", "cancel"] as const) {
    jsonCommand(program, `${verb}-sweep`, `${verb} each of a sweep's runs that has not ended`)
      .argument("<sweep>", "the sweep's id")
      .action(async (id: string, flags: JsonOption) => (await import("../actions/sweep")).stop(verb, id, flags));
  }

  withGateFlags(
    jsonCommand(program, "report", "write a run's report or baseline, or hold it to a gate")
      .argument("<run>", "the run's id")
      .addOption(
        new Option("--format <format>", "what to print; markdown, unless a file is named").choices(REPORT_FORMATS),
      ),
  ).action(lazy(() => import("../actions/report"), "report"));
}
