import type { Command } from "commander";
import { jsonCommand, wholeNumber } from "../output";
import { lazy } from "./lazy";

export function addWaitingCommands(program: Command): void {
  jsonCommand(program, "waiting [run]", "list the trajectories that wait for a person")
    .option("--limit <count>", "how many to list (default 50)", wholeNumber)
    .option("--offset <count>", "how many to skip", wholeNumber)
    .action(lazy(() => import("../actions/waiting"), "waiting"));

  jsonCommand(
    program,
    "answer <trajectory> <text>",
    "answer a waiting trajectory, with yes or no for a tool call, and go on with its run",
  )
    .option("--arguments <json>", "call the tool with these instead")
    .option("--number <number>", "only if this is still its question", wholeNumber)
    .action(lazy(() => import("../actions/waiting"), "answer"));
}
