import type { Command } from "commander";
import { jsonCommand, type JsonOption, repeated } from "../output";
import { REPEAT_TOOLS_FLAG, withBudgetFlags } from "./jobs";
import { lazy } from "./lazy";
import { SET_FLAG } from "./runs";

const actions = (): Promise<typeof import("../actions/optimize")> => import("../actions/optimize");

export function addOptimizeCommands(program: Command): void {
  jsonCommand(program, "optimize [config]", "search for a better agent, and test it on held-out tasks")
    .option("--run <id>", "start from this run's agent and tasks, in place of a config")
    .option("--node <id>", "change only this node")
    .option(...SET_FLAG, repeated)
    .option("--forecast", "only say what it would spend")
    .action(lazy(actions, "optimize"));

  const optimization = program.command("optimization").description("read, resume, save and delete optimisations");
  jsonCommand(optimization, "list", "list the newest").action(lazy(actions, "list"));
  for (const [name, description] of [
    ["show", "show one as it stands"],
    ["delete", "delete one, but not its held-out runs"],
  ] as const) {
    jsonCommand(optimization, `${name} <id>`, description).action(async (id: string, flags: JsonOption) =>
      (await actions())[name === "show" ? name : "remove"](id, flags),
    );
  }
  withBudgetFlags(jsonCommand(optimization, "resume <id>", "go on with a paused one"))
    .option(...REPEAT_TOOLS_FLAG)
    .action(lazy(actions, "resume"));
  jsonCommand(optimization, "save <id>", "save the winner as a version of its agent")
    .option("--as <name>", "make a new agent instead")
    .action(lazy(actions, "save"));

  jsonCommand(program, "results <agent>", "show a saved agent's score by version").action(lazy(actions, "results"));
}
