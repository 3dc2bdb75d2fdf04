import type { Command } from "commander";
import { jsonCommand, wholeNumber } from "../output";
import { REPEAT_TOOLS_FLAG, withBudgetFlags } from "./jobs";
import { lazy } from "./lazy";

export function addBlameCommands(program: Command): void {
  withBudgetFlags(
    jsonCommand(
      program,
      "blame <run>",
      "run incorrect trajectories on from their steps, to find where each lost its chance",
    )
      .option("--limit <count>", "how many to draw at random (default 50)", wholeNumber)
      .option(
        "--tries <count>",
        "the most tries from a step; three times that where it decides (default 10)",
        wholeNumber,
      )
      .option("--trajectory <id>", "examine only this one")
      .option("--forecast", "only say what it would spend"),
  )
    .option(...REPEAT_TOOLS_FLAG)
    .action(lazy(() => import("../actions/blame"), "blame"));
}
