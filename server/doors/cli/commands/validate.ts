import type { Command } from "commander";
import { jsonCommand, repeated } from "../output";
import { lazy } from "./lazy";
import { SET_FLAG } from "./runs";

export function addValidateCommands(program: Command): void {
  jsonCommand(program, "validate", "check a graph, and print its faults or its hash")
    .argument("<graph>", "a graph config, as JSON or YAML")
    .action(lazy(() => import("../actions/validate"), "validate"));

  jsonCommand(
    program,
    "check",
    "find the tasks that their reference answer fails or doing nothing passes, and duplicates",
  )
    .argument("<config>", "a run config, YAML or JSON")
    .option("--reference-key <column>", "the reference answer, where it is not the label")
    .option("--with-judge", "let the reward call a model, twice for each task")
    .option(...SET_FLAG, repeated)
    .action(lazy(() => import("../actions/check"), "check"));
}
