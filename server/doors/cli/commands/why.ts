import type { Command } from "commander";
import type * as Actions from "../actions/why";
import { jsonCommand, type JsonOption } from "../output";
import { withSpendFlags } from "./jobs";
import { lazy } from "./lazy";

const actions = (): Promise<typeof Actions> => import("../actions/why");

function withReaderFlags(command: Command): Command {
  return withSpendFlags(
    command
      .option("--model <model>", "a name, connection:name, or a model block; by default the run's")
      .option("--forecast", "only say what it would spend"),
  );
}

function addModeCommands(program: Command): void {
  const modes = program.command("modes").description("work with kept failure modes, by their id or an explained run's");
  jsonCommand(modes, "list", "list the kept modes").action(lazy(actions, "listModes"));
  jsonCommand(modes, "show <run>", "count a run's failures by mode, asking no model").action(
    lazy(actions, "showModes"),
  );
  jsonCommand(modes, "rename <id> <mode> <title>", "rename a mode").action(
    async (id: string, mode: string, title: string, flags: JsonOption) =>
      (await actions()).changeMode(id, { mode, title }, flags),
  );
  jsonCommand(modes, "merge <id> <mode> <into>", "merge a mode into another").action(
    async (id: string, mode: string, merge_into: string, flags: JsonOption) =>
      (await actions()).changeMode(id, { mode, merge_into }, flags),
  );
  jsonCommand(modes, "forget <id>", "stop keeping them").action(lazy(actions, "forgetModes"));
}

export function addWhyCommands(program: Command): void {
  jsonCommand(program, "failures <run>", "group a run's incorrect trajectories, and rank what goes with failure")
    .option("--score <name>", "go by this further score")
    .option("--source <name>", "only this data source")
    .action(lazy(actions, "failures"));
  withReaderFlags(
    jsonCommand(program, "scan <run>", "ask one question of every trajectory, and keep the answers as a score")
      .requiredOption("--as <name>", "the score's name")
      .option("--ask <question>", "a yes-or-no question for a model")
      .option("--pattern <regex>", "a regular expression")
      .option("--role <role>", "with --pattern: only assistant, tool, user or system messages")
      .option("--scanner <name>", "gave-up, false-success, test-tampering, refusal, doubtful-label, or a plugin's")
      .option("--replace", "drop the verdicts that the name already has"),
  ).action(lazy(actions, "scan"));
  withReaderFlags(
    jsonCommand(program, "explain <run>", "have a model name failure modes, and assign every failure to one").option(
      "--modes <id>",
      "apply kept modes, by their id or an explained run's",
    ),
  ).action(lazy(actions, "explain"));
  addModeCommands(program);
}
