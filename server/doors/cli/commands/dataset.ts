import type { Command } from "commander";
import { jsonCommand, repeated, wholeNumber } from "../output";
import { lazy } from "./lazy";

/** For a file that cannot speak for itself. */
export function withFileFlags(command: Command): Command {
  return command
    .option("--format <format>", "jsonl, json, csv, tsv, parquet, xlsx or yaml")
    .option("--encoding <name>", "such as windows-1251 or shift_jis")
    .option("--rows-key <key>", "the key under which a JSON or YAML object keeps its rows")
    .option("--delimiter <character>", "of a CSV file")
    .option("--header-row <line>", "the line that holds the column names, or 0 if none does", wholeNumber)
    .option("--sheet <name>", "of an xlsx file");
}

function withSourceFlags(command: Command): Command {
  return withFileFlags(command)
    .option("--sha256 <hash>", "the checksum of a file that is given as a URL")
    .option("--subset <name>", "of a file that is given as hf://owner/name")
    .option("--split <name>", "likewise");
}

export function addDatasetCommands(program: Command): void {
  jsonCommand(program, "benchmarks [name]", "list the catalogue of benchmarks, or describe one").action(
    lazy(() => import("../actions/benchmarks"), "showBenchmarks"),
  );

  const dataset = program.command("dataset").description("look into dataset files, and store them");

  withSourceFlags(jsonCommand(dataset, "preview <file>", "count a file's rows, and show its columns and first rows"))
    .option("--limit <rows>", "how many rows to show", wholeNumber, 5)
    .action(lazy(() => import("../actions/dataset"), "previewFile"));

  withSourceFlags(jsonCommand(dataset, "add <file>", "store a file as a dataset, for the web app and for dataset.id"))
    .option("--name <name>", "by default, the file's")
    .option("--input-key <column>", "the input, for runs that name no columns")
    .option("--label-key <column>", "the label, likewise")
    .option("--tools-key <column>", "each row's tool definitions, likewise")
    .option("--hidden-key <column>", "a column that only the reward may see (repeatable)", repeated)
    .option("--choices-key <column>", "a list of options, or one option's column (repeatable)", repeated)
    .option("--label-is <kind>", "letter, index, index_from_1 or text")
    .option("--attachments-key <column>", "images and PDFs, which are stored with the rows (repeatable)", repeated)
    .action(lazy(() => import("../actions/dataset"), "addFile"));

  jsonCommand(dataset, "from-run <run>", "store the tasks of a run's trajectories as a dataset")
    .option("--filter <json>", `which trajectories, as in '{"correct": false}' (default: all)`)
    .option("--score <name>", "a further score for the filter to test")
    .option("--name <name>", "by default, after the run")
    .action(lazy(() => import("../actions/production"), "fromRun"));

  jsonCommand(dataset, "list", "list the stored datasets").action(
    lazy(() => import("../actions/dataset"), "listStored"),
  );
}
