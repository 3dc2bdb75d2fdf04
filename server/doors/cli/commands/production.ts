import type { Command } from "commander";
import { anyNumber, jsonCommand, wholeNumber } from "../output";
import { lazy } from "./lazy";

export function addProductionCommands(program: Command): void {
  jsonCommand(
    program,
    "rule <run> [name]",
    "list, make or change the rules that score traces or served conversations as they come",
  )
    .option("--reward <reward>", "a name, or a block in JSON or YAML")
    .option("--sample <share>", "the share of trajectories to score (at first 1)", anyNumber)
    .option("--max-cost <dollars>", "the most that it may spend in all (at first 5)", anyNumber)
    .option("--max-total-tokens <tokens>", "likewise, in tokens", wholeNumber)
    .option("--only-new", "leave the trajectories that the run already has")
    .option("--stop", "stop it, until it is next changed")
    .action(lazy(() => import("../actions/production"), "rule"));

  jsonCommand(program, "trend <run> <score>", "show a further score over time").action(
    lazy(() => import("../actions/production"), "trend"),
  );
}
