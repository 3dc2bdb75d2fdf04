import { Argument, type Command } from "commander";
import { jsonCommand, repeated, wholeNumber } from "../output";
import { lazy } from "./lazy";

export function addSampleCommands(program: Command): void {
  jsonCommand(
    program,
    "sample <run>",
    "draw a random sample to review, and give a score's error rates and corrected mean from its verdicts",
  )
    .option("--size <count>", "how many to review (default 100); a sample can grow", wholeNumber)
    .option("--seed <number>", "for the first draw (default 0)", wholeNumber)
    .option("--afresh", "draw again, to take in tasks that the run has gained")
    .option("--score <name>", "check this further score, in place of the primary")
    .option("--source <name>", "only this data source")
    .option(
      "--truth <claim>",
      "what the score claims: pass, fail or tag:NAME; by default pass, or a scan's name as a tag",
    )
    .action(lazy(() => import("../actions/sample"), "sample"));

  jsonCommand(program, "verdict", "give your own verdict on a trajectory")
    .argument("<trajectory>")
    .addArgument(new Argument("<verdict>").choices(["pass", "fail"]))
    .option("--tag <tag>", "add a tag; may be repeated", repeated)
    .option("--reviewer <name>", "your name, if others review too")
    .action(lazy(() => import("../actions/sample"), "verdict"));
}
