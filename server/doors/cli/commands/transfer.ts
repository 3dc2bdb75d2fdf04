import type { Command } from "commander";
import { anyNumber, jsonCommand } from "../output";
import { withFileFlags } from "./dataset";
import { lazy } from "./lazy";

export function addTransferCommands(program: Command): void {
  program
    .command("export <run>")
    .description("write a run's trajectories to standard output")
    .option("--format <format>", "jsonl, csv, sft, dpo, rl, atif or atif-harbor", "jsonl")
    .option("-o, --output <file>", "write to a file instead")
    .option("--filter <json>", `which trajectories, as in '{"correct": false, "tool": "bash"}'`)
    .option("--score <name>", "a further score for the filter to test, and for sft, dpo and rl to train on")
    .option("--min-reward <score>", "sft: the least score to keep (default: the correct trajectories)", anyNumber)
    .option("--for <trainer>", "sft, dpo: write the lines as trl or openai reads them")
    .option("--all-attempts", "sft: also keep what a graph sent back or outvoted")
    .option("--drop-equal", "rl: leave out the groups whose rewards are all equal")
    .option("--no-events", "jsonl: leave out the event log")
    .option("--json", "changes nothing: an export is always lines")
    .action(lazy(() => import("../actions/export"), "exportToFile"));

  withFileFlags(
    jsonCommand(
      program,
      "import <file>",
      "make a run of trajectories: our own jsonl, ATIF, OTLP JSON, an Inspect AI log, or rows of chats or of replies",
    )
      .option("--name <name>", "by default, the file's")
      .option("--messages-key <key>", "where a row keeps its messages")
      .option("--output-key <key>", "where a row keeps the reply, if that is kept apart")
      .option("--reward-key <key>", "where a row keeps its score")
      .option("--pass-mark <score>", "the lowest score that passes; needed unless scores go from 0 to 1")
      .option("--task-key <key>", "what the rollouts of one task have in common")
      .option("--label-key <key>", "where a row keeps the expected answer, for scoring it again"),
  ).action(lazy(() => import("../actions/import"), "importFile"));
}
